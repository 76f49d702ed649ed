//! Selection among bounds on distances, without the unpredictable branches of a heap.

use std::hint::select_unpredictable;

use crate::simd::{LANES, Simd};

/// More than any value that counts.
pub const NO_LIMIT: i32 = 5 << 28;

/// A value that at least `k` of the values are within, and few more. It is [`NO_LIMIT`] unless `k`
/// of them are below that.
#[inline(always)]
pub fn bound_on_kth<S: Simd>(simd: S, values: &[[i32; LANES]], k: usize) -> i32 {
    let (mut lowest, mut highest) = ([NO_LIMIT; LANES], [0; LANES]);
    for chunk in values {
        for lane in 0..LANES {
            lowest[lane] = lowest[lane].min(chunk[lane]);
            highest[lane] = highest[lane].max(if chunk[lane] < NO_LIMIT { chunk[lane] } else { 0 });
        }
    }
    let (mut low, mut high) = (NO_LIMIT, 0);
    for lane in 0..LANES {
        (low, high) = (low.min(lowest[lane]), high.max(highest[lane]));
    }
    if count_within(simd, values, high) < k {
        return NO_LIMIT;
    }
    while low < high {
        let middle = low + (high - low) / 2;
        let count = count_within(simd, values, middle);
        if count.wrapping_sub(k) <= 1 + k / 32 {
            return middle;
        }
        (low, high) = select_unpredictable(count < k, (middle + 1, high), (low, middle));
    }
    high
}

#[inline(always)]
fn count_within<S: Simd>(simd: S, values: &[[i32; LANES]], limit: i32) -> usize {
    let limit = simd.load_sums(&[limit; LANES]);
    let mut beyond = 0;
    for chunk in values {
        beyond += simd.greater(simd.load_sums(chunk), limit).count_ones() as usize;
    }
    values.len() * LANES - beyond
}
