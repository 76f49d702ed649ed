//! Vector instructions, chosen at run time.
//!
//! An algorithm is written once, as a [`Kernel`] over the [`Simd`] trait. A value of a type that
//! implements the trait is proof that the processor has its instructions, so kernels are safe code.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

/// The number of points that one vector operation serves.
pub const LANES: usize = 16;

/// Two consecutive integer coordinates of one point. Some operations read it as bytes or as bits.
pub type Pair = [i16; 2];

/// The same two coordinates of [`LANES`] points: one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Strip(pub [Pair; LANES]);

/// A value that starts a cache line, so that no vector in it straddles two.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

#[cfg(target_arch = "x86_64")]
const BITS_IN_NIBBLE: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// Integer operations on [`LANES`] points at once.
pub trait Simd: Copy {
    /// A [`Pair`] in each lane.
    type Pairs: Copy;
    /// An `i32` in each lane.
    type Sums: Copy;
    /// The numbers of single points and of strips whose sums fill half of the registers.
    const TILE: [usize; 2];

    /// Loads a pair into each lane.
    fn load(self, strip: &Strip) -> Self::Pairs;
    /// Repeats one pair in every lane.
    fn splat(self, pair: Pair) -> Self::Pairs;
    /// `x - clamp(x, low, high)` for each coordinate.
    fn outside(self, x: Self::Pairs, low: Self::Pairs, high: Self::Pairs) -> Self::Pairs;
    /// `|a - b|` for each coordinate.
    fn gap(self, a: Self::Pairs, b: Self::Pairs) -> Self::Pairs;
    /// `min(gap, length - gap)` for each coordinate.
    fn shorter_way(self, gap: Self::Pairs, length: Self::Pairs) -> Self::Pairs;
    /// `sums + a[0] * b[0] + a[1] * b[1]` in each lane.
    fn add_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums;
    /// The same for the four bytes of each lane, which are unsigned in `a` and signed in `b`.
    fn add_byte_products(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums;
    /// Adds the number of bits in which `a` and `b` differ, in each lane.
    fn add_differing_bits(self, sums: Self::Sums, a: Self::Pairs, b: Self::Pairs) -> Self::Sums;
    /// Loads an integer into each lane.
    fn load_sums(self, values: &[i32; LANES]) -> Self::Sums;
    /// The integers of all lanes.
    fn store_sums(self, sums: Self::Sums) -> [i32; LANES];
    /// The larger integer in each lane.
    fn max(self, a: Self::Sums, b: Self::Sums) -> Self::Sums;
    /// A mask whose bit `i` says whether `a > b` in lane `i`.
    fn greater(self, a: Self::Sums, b: Self::Sums) -> u16;
}

/// An algorithm over any [`Simd`].
pub trait Kernel {
    /// What the algorithm returns.
    type Output;
    /// Runs it. This and all that it calls must be `#[inline(always)]`, or it is compiled for the
    /// baseline processor.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    /// AVX-512 F, BW and VNNI.
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(avx512::Avx512<true>),
    /// AVX-512 F and BW.
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512<false>),
    /// AVX2 and AVX-VNNI.
    #[cfg(target_arch = "x86_64")]
    Avx2Vnni(avx2::Avx2<true>),
    /// AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2<false>),
    /// Arm's NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    /// Plain Rust.
    Portable,
}

impl InstructionSet {
    /// All that this processor has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let detected = [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512Vnni),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2Vnni),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(Self::Neon),
            Some(Self::Portable),
        ];
        detected.into_iter().flatten()
    }

    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// The products of 16-bit and of 8-bit integers that a core adds up in a cycle, roughly.
    pub fn products_per_cycle(self) -> [f64; 2] {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(_) => [50.0, 100.0],
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Vnni(_) => [28.0, 56.0],
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) | Self::Avx2(_) => [28.0, 24.0],
            _ => [12.0, 10.0],
        }
    }

    /// Runs a kernel with these instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        macro_rules! enter {
            ($simd:ident) => {
                $simd.enter(
                    #[inline(always)]
                    || kernel.run($simd),
                )
            };
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(simd) => enter!(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => enter!(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Vnni(simd) => enter!(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => enter!(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => kernel.run(simd),
            Self::Portable => kernel.run(portable::Portable),
        }
    }
}

/// Lets the compiler use wide vectors for the plain loops of an `#[inline(always)]` closure.
///
/// Rust neither reorders nor fuses float operations, so the result has the same bits everywhere.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = avx512::Avx512::<false>::detect() {
        return simd.enter(work);
    } else if let Some(simd) = avx2::Avx2::<false>::detect() {
        return simd.enter(work);
    }
    work()
}

/// Starts to load a value into the cache, where the processor has a stable way to ask for that.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_beyond(value, 0);
}

/// The same for whatever lies so many values after this one.
#[inline(always)]
pub fn prefetch_beyond<T>(value: &T, count: usize) {
    let address = std::ptr::from_ref(value).wrapping_add(count);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to load up to so many cache lines of a slice.
#[inline(always)]
pub fn prefetch_start<T>(values: &[T], n_lines: usize) {
    values.iter().step_by(64 / size_of::<T>()).take(n_lines).for_each(prefetch);
}

/// Clears the lowest set bit, and returns its position.
#[inline(always)]
pub fn take_bit(mask: &mut u64) -> usize {
    let position = mask.trailing_zeros() as usize;
    *mask &= *mask - 1;
    position
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    /// Every operation once, on values that differ in each lane and reach a sketch's extremes.
    struct Exercise(i32);

    impl Kernel for Exercise {
        type Output = ([[i32; LANES]; 5], u16);

        fn run<S: Simd>(self, simd: S) -> Self::Output {
            let value = |i: usize| ((self.0 + i as i32) * 7919 % 32_001 - 16_000) as i16;
            let x = simd.load(&Strip(from_fn(|lane| [value(lane), value(3 * lane + 50)])));
            let gap = simd.outside(x, simd.splat([-9000, 100]), simd.splat([-20, 7000]));
            let start = simd.load_sums(&from_fn(|lane| i32::from(value(5 * lane)) * 1000));
            let sums = simd.add_products(start, gap, simd.splat([value(70), value(90)]));
            let other = simd.splat([value(11).wrapping_mul(5), value(13).wrapping_mul(7)]);
            let around = simd.gap(x, simd.splat([value(17), value(19)]));
            let around = simd.shorter_way(around, simd.splat([32_000, 20_000]));
            let all = [
                sums,
                simd.max(sums, start),
                simd.add_products(start, around, simd.splat([1, 3])),
                simd.add_byte_products(start, other, x),
                simd.add_differing_bits(start, other, x),
            ];
            (all.map(|sums| simd.store_sums(sums)), simd.greater(sums, start))
        }
    }

    #[test]
    fn every_instruction_set_matches_plain_rust() {
        for instructions in InstructionSet::available() {
            for seed in 0..1000 {
                let expected = InstructionSet::Portable.run(Exercise(seed));
                assert_eq!(instructions.run(Exercise(seed)), expected, "{instructions:?}");
            }
        }
    }
}
