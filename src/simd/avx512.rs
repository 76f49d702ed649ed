//! The vector operations in AVX-512: one register of sixteen lanes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{LANES, Pair, Simd, Strip};

/// Proof that the processor has AVX-512 BW, which includes F, and all that AVX2 needs. With `VNNI`
/// it also has the instructions that multiply and add in one step.
#[derive(Clone, Copy, Debug)]
pub struct Avx512<const VNNI: bool>(());

impl<const VNNI: bool> Avx512<VNNI> {
    #[inline(always)]
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512bw")
            && (!VNNI || is_x86_feature_detected!("avx512vnni"))
            && super::avx2::Avx2::<false>::detect().is_some())
        .then_some(Self(()))
    }

    /// Calls `work` in a function that is compiled for these instructions.
    #[inline(always)]
    pub(super) fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512bw,bmi1,popcnt")]
        fn plain<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx512bw,avx512vnni,bmi1,popcnt")]
        fn with_vnni<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves the features.
        unsafe { if VNNI { with_vnni(work) } else { plain(work) } }
    }
}

impl<const VNNI: bool> Simd for Avx512<VNNI> {
    type Pairs = __m512i;
    type Sums = __m512i;
    const TILE: [usize; 2] = [4, 4];

    #[inline(always)]
    fn load(self, strip: &Strip) -> Self::Pairs {
        cast(strip.0)
    }

    #[inline(always)]
    fn splat(self, pair: Pair) -> Self::Pairs {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_set1_epi32(cast(pair)) }
    }

    #[inline(always)]
    fn outside(self, x: Self::Pairs, low: Self::Pairs, high: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_sub_epi16(x, _mm512_min_epi16(_mm512_max_epi16(x, low), high)) }
    }

    #[inline(always)]
    fn gap(self, a: Self::Pairs, b: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_abs_epi16(_mm512_sub_epi16(a, b)) }
    }

    #[inline(always)]
    fn shorter_way(self, gap: Self::Pairs, length: Self::Pairs) -> Self::Pairs {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_min_epi16(gap, _mm512_sub_epi16(length, gap)) }
    }

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX-512 F and BW, and VNNI where it is used.
        unsafe {
            match VNNI {
                true => _mm512_dpwssd_epi32(sums, a, b),
                false => _mm512_add_epi32(sums, _mm512_madd_epi16(a, b)),
            }
        }
    }

    #[inline(always)]
    fn add_byte_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX-512 F and BW, and VNNI where it is used.
        unsafe {
            if VNNI {
                return _mm512_dpbusd_epi32(sums, a, b);
            }
            let low = _mm512_srai_epi16::<8>(_mm512_slli_epi16::<8>(b));
            let sums = self.add_products(sums, _mm512_and_si512(a, _mm512_set1_epi16(0xff)), low);
            self.add_products(sums, _mm512_srli_epi16::<8>(a), _mm512_srai_epi16::<8>(b))
        }
    }

    #[inline(always)]
    fn add_differing_bits(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums {
        // SAFETY: `self` proves AVX-512 F and BW.
        unsafe {
            let (table, nibble) = (cast([super::BITS_IN_NIBBLE; 4]), _mm512_set1_epi8(0xf));
            let low = _mm512_and_si512(_mm512_xor_si512(a, b), nibble);
            let high = _mm512_xor_si512(_mm512_srli_epi16::<4>(a), _mm512_srli_epi16::<4>(b));
            let counts = _mm512_add_epi8(
                _mm512_shuffle_epi8(table, low),
                _mm512_shuffle_epi8(table, _mm512_and_si512(high, nibble)),
            );
            self.add_byte_products(sums, counts, _mm512_set1_epi8(1))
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
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_max_epi32(a, b) }
    }

    #[inline(always)]
    fn greater(self, a: Self::Sums, b: Self::Sums) -> u16 {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_cmpgt_epi32_mask(a, b) }
    }
}
