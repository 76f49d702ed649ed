//! The vector operations in plain Rust: their definition, and the path of last resort.

use std::array::from_fn;

use bytemuck::cast;

use super::{LANES, Pair, Simd, Strip};

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Simd for Portable {
    type Pairs = [Pair; LANES];
    type Sums = [i32; LANES];
    const TILE: [usize; 2] = [2, 1];

    #[inline(always)]
    fn load(self, strip: &Strip) -> Self::Pairs {
        strip.0
    }

    #[inline(always)]
    fn splat(self, pair: Pair) -> Self::Pairs {
        [pair; LANES]
    }

    #[inline(always)]
    fn outside(self, x: Self::Pairs, low: Self::Pairs, high: Self::Pairs) -> Self::Pairs {
        from_fn(|i| from_fn(|j| x[i][j] - x[i][j].max(low[i][j]).min(high[i][j])))
    }

    #[inline(always)]
    fn gap(self, a: Self::Pairs, b: Self::Pairs) -> Self::Pairs {
        from_fn(|i| from_fn(|j| (a[i][j] - b[i][j]).abs()))
    }

    #[inline(always)]
    fn shorter_way(self, gap: Self::Pairs, length: Self::Pairs) -> Self::Pairs {
        from_fn(|i| from_fn(|j| gap[i][j].min(length[i][j] - gap[i][j])))
    }

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        let product = |i: usize, j: usize| i32::from(a[i][j]) * i32::from(b[i][j]);
        from_fn(|i| sums[i] + (product(i, 0) + product(i, 1)))
    }

    #[inline(always)]
    fn add_byte_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        let (a, b): ([[u8; 4]; LANES], [[i8; 4]; LANES]) = (cast(a), cast(b));
        from_fn(|i| (0..4).fold(sums[i], |sum, j| sum + i32::from(a[i][j]) * i32::from(b[i][j])))
    }

    #[inline(always)]
    fn add_differing_bits(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        let (a, b): ([u32; LANES], [u32; LANES]) = (cast(a), cast(b));
        from_fn(|i| sums[i] + (a[i] ^ b[i]).count_ones() as i32)
    }

    #[inline(always)]
    fn load_sums(self, values: &[i32; LANES]) -> Self::Sums {
        *values
    }

    #[inline(always)]
    fn store_sums(self, sums: Self::Sums) -> [i32; LANES] {
        sums
    }

    #[inline(always)]
    fn max(self, a: Self::Sums, b: Self::Sums) -> Self::Sums {
        from_fn(|i| a[i].max(b[i]))
    }

    #[inline(always)]
    fn greater(self, a: Self::Sums, b: Self::Sums) -> u16 {
        (0..LANES).fold(0, |mask, i| mask | u16::from(a[i] > b[i]) << i)
    }
}
