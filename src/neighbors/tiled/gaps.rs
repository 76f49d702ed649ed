//! Distances that are no dot products, from the gaps between 16-bit coordinates.

use super::code::{Code, Summary};
use crate::neighbors::frame::Frame;
use crate::points::{Metric, Values};
use crate::simd::{LANES, Pair, Simd};

/// The norm of a [`Differences`].
pub const EUCLIDEAN: u8 = Metric::Euclidean as u8;
pub const MANHATTAN: u8 = Metric::Manhattan as u8;
pub const CHEBYSHEV: u8 = Metric::Chebyshev as u8;

/// The widest gap that 16 bits hold, with room for rounding.
const WIDEST: f64 = 32_000.0;

/// Offsets from the frame's centre, in one unit, and clipped to a box.
///
/// With `WRAPS`, every column is a circle: of its period, or else of the box's side. Clipping then
/// shrinks the far arc of a longer column to a point, which can only shorten a gap.
pub struct Differences<'a, const NORM: u8, const WRAPS: bool> {
    center: &'a [f64],
    period: Option<&'a [f64]>,
    scale: f64,
    side: f64,
    /// The length of each circle.
    lengths: Vec<Pair>,
    error: f32,
}

impl<'a, const NORM: u8, const WRAPS: bool> Differences<'a, NORM, WRAPS> {
    pub fn new(frame: &'a Frame, period: Option<&'a [f64]>) -> Self {
        let width = frame.center.len() as f64;
        // How much longer a distance can be than its widest gap, and the longest that a sum holds.
        let (diagonal, longest) = match NORM {
            EUCLIDEAN => (width.sqrt(), 2f64.powi(15)),
            MANHATTAN => (width, 2f64.powi(30)),
            _ => (1.0, WIDEST),
        };
        // A gap on a circle is at most half its length.
        let side = WIDEST.min(if WRAPS { 2.0 } else { 1.0 } * longest / diagonal).floor().max(2.0);
        let scale = (side / (4.0 * frame.radius)).min(f64::MAX);
        let mut lengths = vec![[side as i16; 2]; frame.center.len().div_ceil(2)];
        let mut longest_period = 0f64;
        for (out, length) in lengths.as_flattened_mut().iter_mut().zip(period.unwrap_or_default()) {
            *out = (length * scale).min(side).round() as i16;
            longest_period = longest_period.max(if length.is_finite() { *length } else { 0.0 });
        }
        // A coordinate is rounded, and so is a circle's length, of which each row takes half the
        // blame. Wrapping adds an error in float64.
        let in_column = if WRAPS { 0.76 + 1e-15 * longest_period * scale } else { 0.51 };
        let error = (diagonal * in_column).min(1e15) as f32;
        Self { center: &frame.center, period, scale, side, lengths, error }
    }
}

impl<const NORM: u8, const WRAPS: bool> Code for Differences<'_, NORM, WRAPS> {
    const IS_SQUARED: bool = NORM == EUCLIDEAN;
    type Total = i32;

    fn n_words(&self) -> usize {
        self.lengths.len()
    }

    fn stretch(&self) -> f64 {
        self.scale
    }

    #[inline(always)]
    fn encode(&self, row: Values, words: &mut [Pair], _: &mut Vec<f32>) -> Summary {
        let (half, mut is_whole) = (self.side / 2.0, true);
        for (j, (out, center)) in words.as_flattened_mut().iter_mut().zip(self.center).enumerate() {
            let (mut offset, length) =
                (row.get(j) - center, self.period.map_or(f64::INFINITY, |p| p[j]));
            if offset.abs() > length / 2.0 {
                offset -= length.copysign(offset);
            }
            offset *= self.scale;
            // On a shortened circle, rows beyond a quarter could meet the wrong way round.
            is_whole &= offset.abs() <= if WRAPS { half / 2.0 } else { half }
                || length * self.scale <= self.side;
            *out = offset.clamp(-half, half).round_ties_even() as i16;
        }
        let doubt = if is_whole { 0.0 } else { f32::INFINITY };
        Summary { error: self.error, doubt, ..Summary::default() }
    }

    #[inline(always)]
    fn add_term<S: Simd>(
        &self,
        simd: S,
        sums: S::Sums,
        [a, b]: [S::Pairs; 2],
        index: usize,
    ) -> S::Sums {
        let mut gap = simd.gap(a, b);
        if WRAPS {
            gap = simd.shorter_way(gap, simd.splat(self.lengths[index]));
        }
        match NORM {
            EUCLIDEAN => simd.add_products(sums, gap, gap),
            MANHATTAN => simd.add_products(sums, gap, simd.splat([1, 1])),
            _ => {
                let zero = simd.load_sums(&[0; LANES]);
                let first = simd.add_products(zero, gap, simd.splat([1, 0]));
                simd.max(simd.max(sums, first), simd.add_products(zero, gap, simd.splat([0, 1])))
            }
        }
    }

    #[inline(always)]
    fn add_chunk(total: i32, sum: i32) -> i32 {
        if NORM == CHEBYSHEV { total.max(sum) } else { total + sum }
    }

    #[inline(always)]
    fn measure(total: i32, _: Summary, _: Summary) -> f32 {
        total as f32
    }
}
