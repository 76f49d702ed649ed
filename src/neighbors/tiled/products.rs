//! Euclidean distances from dot products of 8-bit or 16-bit integers.
//!
//! Each row is rounded in a unit of its own, and its error is the length of what was rounded off.
//! So a far row costs the others no precision.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use std::hint::black_box;

use bytemuck::cast_slice_mut;

use super::code::{CHUNK, Code, Summary};
use crate::neighbors::frame::Frame;
use crate::points::{Values, widen, with_slice};
use crate::simd::{LANES, Pair, Simd};

/// Coordinates are clipped to so many radii of the frame, so that squares fit in float32.
const LARGEST: f64 = 1e10;
/// The least that a row's largest coordinate counts as, so that no product underflows.
const SMALLEST: f32 = 1e-10;
/// More than the relative error that float32 gives a row on its way to being rounded.
const FLOAT_ERROR: f32 = 4e-6;
/// The longest that a chunk of 16-bit integers may be, for dot products to fit in 31 bits.
const LONGEST_CHUNK: f32 = 46_000.0;

/// Four coordinates in a word, after a rotation that evens out their sizes.
///
/// Columns that hardly vary are left out. That can only shorten a distance, and adds to the doubt.
pub struct Bytes<'a> {
    placing: Placing<'a>,
    /// The columns that are kept, ascending.
    columns: Vec<u32>,
}

/// Two coordinates in a word.
pub struct Shorts<'a>(Placing<'a>);

impl<'a> Bytes<'a> {
    /// With more, a dot product may not fit in 31 bits.
    pub const MAX_FEATURES: usize = 1 << 17;
    /// A row's usual error, as a fraction of its distance from the centre.
    pub const USUAL_ERROR: f64 = 0.008;

    pub fn new(frame: &'a Frame, columns: Vec<u32>) -> Self {
        let mut placing = Placing::new(frame);
        // Random signs keep the rotation from gathering a smooth row in a few coordinates.
        let mut rest = columns.iter();
        for n_vectors in powers_of_two(columns.len().div_ceil(LANES)) {
            for &column in rest.by_ref().take(n_vectors * LANES) {
                let hash = (u64::from(column) + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let sign = if hash >> 63 == 0 { 1.0 } else { -1.0 };
                placing.factors[column as usize] *= sign / (n_vectors as f64).sqrt();
            }
        }
        Self { placing, columns }
    }

    /// Leaves only the kept columns in a placed row. Returns the squared length of the others.
    #[inline(always)]
    fn narrow(&self, row: &mut Vec<f32>) -> f32 {
        if self.columns.len() == self.placing.factors.len() {
            return 0.0;
        }
        let width = row.len();
        row.resize(width + self.columns.len().next_multiple_of(LANES), 0.0);
        let (all, kept) = row.split_at_mut(width);
        for (out, &column) in kept.iter_mut().zip(&self.columns) {
            *out = std::mem::take(&mut all[column as usize]);
        }
        let dropped = squared_length(all);
        row.drain(..width);
        dropped
    }
}

impl<'a> Shorts<'a> {
    /// As for [`Bytes`].
    pub const USUAL_ERROR: f64 = 1.6e-4;

    pub fn new(frame: &'a Frame) -> Self {
        Self(Placing::new(frame))
    }
}

impl Code for Bytes<'_> {
    const IS_SQUARED: bool = true;
    type Total = i32;

    fn n_words(&self) -> usize {
        self.columns.len().next_multiple_of(LANES) / 4
    }

    /// What was rounded off points in a random direction, so little of it lies along any one.
    fn caution(&self) -> f32 {
        (4.5 / (self.columns.len() as f32).sqrt()).min(1.0)
    }

    fn stretch(&self) -> f64 {
        self.placing.frame.radius.recip()
    }

    #[inline(always)]
    fn encode(&self, row: Values, words: &mut [Pair], scratch: &mut Vec<f32>) -> Summary {
        let is_whole = self.placing.place(row, scratch);
        let dropped = self.narrow(scratch);
        let mut rest = scratch.as_chunks_mut().0;
        for n_vectors in powers_of_two(rest.len()) {
            let block;
            (block, rest) = rest.split_at_mut(n_vectors);
            hadamard(block);
        }
        let scale = f32::from(i8::MAX) / largest(scratch);
        let summary =
            round(scratch, scale, is_whole, cast_slice_mut(words), |integer| integer as i8);
        Summary { doubt: summary.doubt + 2.0 * dropped, ..summary }
    }

    /// The instruction wants one side unsigned, so queries add 128 to each byte.
    #[inline(always)]
    fn for_query(word: Pair) -> Pair {
        bytemuck::cast(bytemuck::cast::<Pair, u32>(word) ^ 0x8080_8080)
    }

    #[inline(always)]
    fn add_term<S: Simd>(
        &self,
        simd: S,
        sums: S::Sums,
        [a, b]: [S::Pairs; 2],
        _: usize,
    ) -> S::Sums {
        simd.add_byte_products(sums, a, b)
    }

    #[inline(always)]
    fn add_chunk(total: i32, sum: i32) -> i32 {
        total.wrapping_add(sum)
    }

    #[inline(always)]
    fn measure(total: i32, query: Summary, row: Summary) -> f32 {
        squared_distance(total.wrapping_sub(row.offset) as f32, query, row)
    }
}

impl Code for Shorts<'_> {
    const IS_SQUARED: bool = true;
    type Total = f32;

    fn n_words(&self) -> usize {
        self.0.width() / 2
    }

    fn stretch(&self) -> f64 {
        self.0.frame.radius.recip()
    }

    #[inline(always)]
    fn encode(&self, row: Values, words: &mut [Pair], scratch: &mut Vec<f32>) -> Summary {
        let is_whole = self.0.place(row, scratch);
        let mut scale = f32::from(i16::MAX) / largest(scratch);
        for chunk in scratch.chunks(2 * CHUNK) {
            scale = scale.min(LONGEST_CHUNK / squared_length(chunk).sqrt());
        }
        round(scratch, scale, is_whole, words.as_flattened_mut(), |integer| integer as i16)
    }

    #[inline(always)]
    fn add_term<S: Simd>(
        &self,
        simd: S,
        sums: S::Sums,
        [a, b]: [S::Pairs; 2],
        _: usize,
    ) -> S::Sums {
        simd.add_products(sums, a, b)
    }

    #[inline(always)]
    fn add_chunk(total: f32, sum: i32) -> f32 {
        total + sum as f32
    }

    #[inline(always)]
    fn measure(total: f32, query: Summary, row: Summary) -> f32 {
        squared_distance(total, query, row)
    }
}

#[inline(always)]
fn squared_distance(product: f32, query: Summary, row: Summary) -> f32 {
    (query.square + row.square) - product * row.unit * (2.0 * query.unit)
}

/// How rows become offsets from the frame's centre, in float32.
struct Placing<'a> {
    frame: &'a Frame,
    factors: Vec<f64>,
}

impl<'a> Placing<'a> {
    fn new(frame: &'a Frame) -> Self {
        Self { frame, factors: vec![frame.radius.recip(); frame.center.len()] }
    }

    /// Rows are padded with zeros to whole vectors.
    fn width(&self) -> usize {
        self.factors.len().next_multiple_of(LANES)
    }

    /// Returns whether nothing was clipped. Clipping can only shorten a distance.
    #[inline(always)]
    fn place(&self, row: Values, out: &mut Vec<f32>) -> bool {
        let n = self.factors.len();
        out.resize(self.width(), 0.0);
        out[n..].fill(0.0);
        let (out, center, mut is_whole) = (&mut out[..n], &self.frame.center[..n], true);
        with_slice!(row, row => {
            let row = &row[..n];
            for j in 0..n {
                let offset = (widen(row[j]) - center[j]) * self.factors[j];
                is_whole &= offset.abs() < LARGEST;
                out[j] = offset.clamp(-LARGEST, LARGEST) as f32;
            }
        });
        is_whole
    }
}

/// The powers of two that add up to `n`, the largest first.
#[inline(always)]
fn powers_of_two(n: usize) -> impl Iterator<Item = usize> {
    (0..=n.ilog2()).rev().map(|bit| 1 << bit).filter(move |power| n & power != 0)
}

/// Walsh and Hadamard's transform within each lane. It lengthens all by the root of their number.
#[inline(always)]
fn hadamard(vectors: &mut [[f32; LANES]]) {
    let mut half = 1;
    while half < vectors.len() {
        for both in vectors.chunks_exact_mut(2 * half) {
            let (lower, upper) = both.split_at_mut(half);
            for (a, b) in lower.iter_mut().zip(upper) {
                // Left to itself, the compiler gathers vectors across this loop.
                black_box(());
                let (x, y) = (*a, *b);
                for lane in 0..LANES {
                    (a[lane], b[lane]) = (x[lane] + y[lane], x[lane] - y[lane]);
                }
            }
        }
        half *= 2;
    }
}

#[inline(always)]
fn largest(values: &[f32]) -> f32 {
    // The bits of sizes sort as they do, and unlike floats let the loop use vectors.
    f32::from_bits(values.iter().fold(SMALLEST.to_bits(), |most, x| most.max(x.abs().to_bits())))
}

#[inline(always)]
fn squared_length(values: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for vector in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            sums[lane] += vector[lane] * vector[lane];
        }
    }
    black_box(sums).iter().sum()
}

/// Writes the nearest integers to `scale * values`, and leaves the rest in `values`.
#[inline(always)]
fn round<T>(
    values: &mut [f32],
    scale: f32,
    is_whole: bool,
    out: &mut [T],
    narrow: impl Fn(i32) -> T,
) -> Summary {
    // Adding this leaves the nearest integer in the low bits, and unlike a cast it uses vectors.
    const SHIFT: f32 = (3 << 22) as f32;
    let (mut sum, mut square, mut lost) = (0i32, 0.0, 0.0);
    for (values, out) in values.chunks_mut(2 * CHUNK).zip(out.chunks_mut(2 * CHUNK)) {
        let mut in_chunk = 0;
        for (value, out) in values.iter_mut().zip(out) {
            let shifted = *value * scale + SHIFT;
            let integer = shifted.to_bits() as i32 - SHIFT.to_bits() as i32;
            (*out, *value) = (narrow(integer), *value * scale - (shifted - SHIFT));
            (sum, in_chunk) = (sum.wrapping_add(integer), in_chunk + integer * integer);
        }
        square += f64::from(in_chunk);
        lost += f64::from(squared_length(values));
    }
    let unit = scale.recip();
    let square = (square * f64::from(unit).powi(2)) as f32;
    // A measure adds and multiplies in float32, once for each chunk and a few times more.
    let margin = (values.len() / (2 * CHUNK) + 8) as f32 * f32::EPSILON * square;
    Summary {
        error: 1.001 * unit * lost.sqrt() as f32 + FLOAT_ERROR * (square.sqrt() + SMALLEST),
        doubt: if is_whole { 2.0 * margin } else { f32::INFINITY },
        unit,
        square: square - margin,
        offset: sum.wrapping_mul(128),
    }
}
