//! The vector operations in AVX2: two registers of eight lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{LANES, Pair, Simd, Strip};

/// Proof that the processor has AVX2, and the bit counting that came with it. With `VNNI` it also
/// has AVX-VNNI, which multiplies and adds in one step.
#[derive(Clone, Copy, Debug)]
pub struct Avx2<const VNNI: bool>(());

impl<const VNNI: bool> Avx2<VNNI> {
    #[inline(always)]
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
            && (!VNNI || is_x86_feature_detected!("avxvnni")))
        .then_some(Self(()))
    }

    /// Calls `work` in a function that is compiled for these instructions.
    #[inline(always)]
    pub(super) fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn plain<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,avxvnni,bmi1,popcnt")]
        fn with_vnni<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves the features.
        unsafe { if VNNI { with_vnni(work) } else { plain(work) } }
    }
}

/// Evaluates an expression for both registers, with `i` as the index. A closure would not be
/// compiled for AVX2 unless it is inlined.
macro_rules! each {
    ($i:ident => $value:expr) => {
        [
            {
                let $i = 0;
                $value
            },
            {
                let $i = 1;
                $value
            },
        ]
    };
}

/// Hides a running sum from the optimiser, which would regroup the additions of an unrolled loop
/// until they no longer fit in the sixteen registers.
#[inline]
#[target_feature(enable = "avx2")]
fn pinned(mut sum: __m256i) -> __m256i {
    // SAFETY: the template is a comment.
    unsafe {
        std::arch::asm!("/* {} */", inout(ymm_reg) sum, options(nomem, nostack, preserves_flags))
    };
    sum
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Pairs = [__m256i; 2];
    type Sums = [__m256i; 2];
    const TILE: [usize; 2] = [4, 1];

    #[inline(always)]
    fn load(self, strip: &Strip) -> Self::Pairs {
        cast(strip.0)
    }

    #[inline(always)]
    fn splat(self, pair: Pair) -> Self::Pairs {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_set1_epi32(cast(pair)); 2] }
    }

    #[inline(always)]
    fn outside(self, x: Self::Pairs, low: Self::Pairs, high: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let inside = each!(i => _mm256_min_epi16(_mm256_max_epi16(x[i], low[i]), high[i]));
            each!(i => _mm256_sub_epi16(x[i], inside[i]))
        }
    }

    #[inline(always)]
    fn gap(self, a: Self::Pairs, b: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX2.
        unsafe { each!(i => _mm256_abs_epi16(_mm256_sub_epi16(a[i], b[i]))) }
    }

    #[inline(always)]
    fn shorter_way(self, gap: Self::Pairs, length: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX2.
        unsafe { each!(i => _mm256_min_epi16(gap[i], _mm256_sub_epi16(length[i], gap[i]))) }
    }

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX2, and AVX-VNNI where it is used.
        unsafe {
            match VNNI {
                true => each!(i => _mm256_dpwssd_avx_epi32(sums[i], a[i], b[i])),
                false => {
                    each!(i => pinned(_mm256_add_epi32(sums[i], _mm256_madd_epi16(a[i], b[i]))))
                }
            }
        }
    }

    #[inline(always)]
    fn add_byte_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX2, and AVX-VNNI where it is used.
        unsafe {
            if VNNI {
                return each!(i => _mm256_dpbusd_avx_epi32(sums[i], a[i], b[i]));
            }
            let low_a = each!(i => _mm256_and_si256(a[i], _mm256_set1_epi16(0xff)));
            let low_b = each!(i => _mm256_srai_epi16::<8>(_mm256_slli_epi16::<8>(b[i])));
            let high_a = each!(i => _mm256_srli_epi16::<8>(a[i]));
            let high_b = each!(i => _mm256_srai_epi16::<8>(b[i]));
            self.add_products(self.add_products(sums, low_a, low_b), high_a, high_b)
        }
    }

    #[inline(always)]
    fn add_differing_bits(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (table, nibble) = (cast([super::BITS_IN_NIBBLE; 2]), _mm256_set1_epi8(0xf));
            let bits = each!(i => _mm256_xor_si256(a[i], b[i]));
            let counts = each!(i => _mm256_add_epi8(
                _mm256_shuffle_epi8(table, _mm256_and_si256(bits[i], nibble)),
                _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16::<4>(bits[i]), nibble)),
            ));
            let pairs = each!(i => _mm256_maddubs_epi16(counts[i], _mm256_set1_epi8(1)));
            self.add_products(sums, pairs, self.splat([1, 1]))
        }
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
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_max_epi32(a[0], b[0]), _mm256_max_epi32(a[1], b[1])] }
    }

    #[inline(always)]
    fn greater(self, a: Self::Sums, b: Self::Sums) -> u16 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let low = _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(a[0], b[0])));
            let high = _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(a[1], b[1])));
            (low | high << 8) as u16
        }
    }
}
