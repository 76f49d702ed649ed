//! The vector operations in NEON: four registers of four lanes.
//!
//! NEON multiplies and widens lane by lane, so the two coordinates of a pair are kept in
//! separate registers.

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;
use std::array::from_fn;

use bytemuck::cast;

use super::{LANES, Pair, Simd, Strip};

/// Proof that the processor has NEON.
#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl Simd for Neon {
    /// Indexed by the half of the lanes, then by the coordinate.
    type Pairs = [[int16x8_t; 2]; 2];
    type Sums = [int32x4_t; 4];
    const TILE: [usize; 2] = [4, 1];

    #[inline(always)]
    fn load(self, strip: &Strip) -> Self::Pairs {
        let halves: [[int16x8_t; 2]; 2] = cast(strip.0);
        // SAFETY: `self` proves NEON.
        halves.map(|[a, b]| unsafe { [vuzp1q_s16(a, b), vuzp2q_s16(a, b)] })
    }

    #[inline(always)]
    fn splat(self, pair: Pair) -> Self::Pairs {
        // SAFETY: `self` proves NEON.
        unsafe { [[vdupq_n_s16(pair[0]), vdupq_n_s16(pair[1])]; 2] }
    }

    #[inline(always)]
    fn outside(self, x: Self::Pairs, low: Self::Pairs, high: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves NEON.
        let outside = |x, low, high| unsafe { vsubq_s16(x, vminq_s16(vmaxq_s16(x, low), high)) };
        from_fn(|i| from_fn(|j| outside(x[i][j], low[i][j], high[i][j])))
    }

    #[inline(always)]
    fn gap(self, a: Self::Pairs, b: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves NEON.
        from_fn(|i| from_fn(|j| unsafe { vabdq_s16(a[i][j], b[i][j]) }))
    }

    #[inline(always)]
    fn shorter_way(self, gap: Self::Pairs, length: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves NEON.
        let shorter = |gap, length| unsafe { vminq_s16(gap, vsubq_s16(length, gap)) };
        from_fn(|i| from_fn(|j| shorter(gap[i][j], length[i][j])))
    }

    #[inline(always)]
    fn add_products(self, mut sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        for half in 0..2 {
            for (a, b) in a[half].into_iter().zip(b[half]) {
                // SAFETY: `self` proves NEON.
                unsafe {
                    sums[2 * half] = vmlal_s16(sums[2 * half], vget_low_s16(a), vget_low_s16(b));
                    sums[2 * half + 1] = vmlal_high_s16(sums[2 * half + 1], a, b);
                }
            }
        }
        sums
    }

    #[inline(always)]
    fn add_byte_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves NEON.
        unsafe {
            let low_a = a.map(|half| half.map(|a| vandq_s16(a, vdupq_n_s16(0xff))));
            let low_b = b.map(|half| half.map(|b| vshrq_n_s16::<8>(vshlq_n_s16::<8>(b))));
            let high_a = a.map(|half| half.map(|a| cast(vshrq_n_u16::<8>(cast(a)))));
            let high_b = b.map(|half| half.map(|b| vshrq_n_s16::<8>(b)));
            self.add_products(self.add_products(sums, low_a, low_b), high_a, high_b)
        }
    }

    #[inline(always)]
    fn add_differing_bits(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves NEON.
        let count = |a, b| unsafe { vpaddlq_s8(vcntq_s8(cast(veorq_s16(a, b)))) };
        let counts = from_fn(|i| from_fn(|j| count(a[i][j], b[i][j])));
        self.add_products(sums, counts, self.splat([1, 1]))
    }

    #[inline(always)]
    fn load_sums(self, values: &[i32; LANES]) -> Self::Sums {
        cast(*values)
    }

    #[inline(always)]
    fn store_sums(self, sums: Self::Sums) -> [i32; LANES] {
        cast(sums)
    }

    #[inline(always)]
    fn max(self, a: Self::Sums, b: Self::Sums) -> Self::Sums {
        // SAFETY: `self` proves NEON.
        from_fn(|i| unsafe { vmaxq_s32(a[i], b[i]) })
    }

    #[inline(always)]
    fn greater(self, a: Self::Sums, b: Self::Sums) -> u16 {
        let bits: [uint32x4_t; 4] = cast(from_fn::<u32, LANES, _>(|lane| 1 << lane));
        // SAFETY: `self` proves NEON.
        unsafe {
            let [p, q, r, s] = from_fn(|i| vandq_u32(vcgtq_s32(a[i], b[i]), bits[i]));
            vaddvq_u32(vorrq_u32(vorrq_u32(p, q), vorrq_u32(r, s))) as u16
        }
    }
}
