//! How differences in coordinates add up to a distance.

use std::str::FromStr;

use crate::simd::prefetch_beyond;
use crate::{Error, Result};

/// How far ahead of their use the values of a row are asked for, in eights.
const PREFETCHED_CHUNKS: usize = 16;

/// A distance between rows of coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The root of the sum of squared differences.
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
    /// The largest absolute difference.
    Chebyshev,
    /// The fraction of coordinates that differ.
    Hamming,
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "euclidean" => Ok(Self::Euclidean),
            "manhattan" => Ok(Self::Manhattan),
            "chebyshev" => Ok(Self::Chebyshev),
            "hamming" => Ok(Self::Hamming),
            _ => Err(Error::Invalid(format!("unknown metric {name:?}"))),
        }
    }
}

/// The differences between the coordinates of two rows.
pub(super) trait Gaps: Copy {
    /// Combines `term(gap)` over all gaps, starting from zero. Zero gaps may be left out.
    fn reduce(self, term: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64;
}

impl Metric {
    /// The longest that a distance can be, against the widest of its gaps.
    pub fn diagonal(self, n_features: usize) -> f64 {
        match self {
            Self::Euclidean => (n_features as f64).sqrt(),
            Self::Manhattan => n_features as f64,
            Self::Chebyshev => 1.0,
            Self::Hamming => f64::INFINITY,
        }
    }

    #[inline(always)]
    pub(super) fn distance(self, gaps: impl Gaps, n_features: usize) -> f64 {
        match self {
            Self::Euclidean => euclidean(gaps),
            Self::Manhattan => gaps.reduce(f64::abs, add),
            Self::Chebyshev => gaps.reduce(f64::abs, larger),
            Self::Hamming => gaps.reduce(|gap| f64::from(gap != 0.0), add) / n_features as f64,
        }
    }
}

#[inline(always)]
fn add(a: f64, b: f64) -> f64 {
    a + b
}

/// `f64::max` without its rule for NaN, which keeps loops from using vectors.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn euclidean(gaps: impl Gaps) -> f64 {
    root(gaps.reduce(square, add), gaps)
}

/// The Euclidean distances from one row to several. The bits are those of one at a time, but the
/// processor can work on the others while each sum waits for its last term.
#[inline(always)]
pub(super) fn euclidean_to_each<A: Copy + Into<f64>, B: Copy + Into<f64>, const N: usize>(
    a: &[A],
    rows: [&[B]; N],
) -> [f64; N] {
    let mut distances = reduce_dense(a, rows, |gap, _| square(gap), add);
    for (distance, b) in distances.iter_mut().zip(rows) {
        *distance = root(*distance, DenseGaps(a, b));
    }
    distances
}

#[inline(always)]
fn square(gap: f64) -> f64 {
    gap * gap
}

#[inline(always)]
fn root(squares: f64, gaps: impl Gaps) -> f64 {
    if (1e-280..f64::INFINITY).contains(&squares) { squares.sqrt() } else { rescaled(gaps) }
}

/// The Euclidean distance where squares would overflow or underflow.
#[cold]
fn rescaled(gaps: impl Gaps) -> f64 {
    let largest = gaps.reduce(f64::abs, larger);
    // A power of two changes no digit, so ties stay ties.
    let unit = 2f64.powi(if largest > 1.0 { 600 } else { -600 });
    gaps.reduce(|gap| (gap / unit).powi(2), add).sqrt() * unit
}

/// The gaps between two dense rows.
#[derive(Clone, Copy)]
pub(super) struct DenseGaps<'a, A, B>(pub &'a [A], pub &'a [B]);

impl<A: Copy + Into<f64>, B: Copy + Into<f64>> Gaps for DenseGaps<'_, A, B> {
    #[inline(always)]
    fn reduce(self, term: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
        reduce_dense(self.0, [self.1], |gap, _| term(gap), combine)[0]
    }
}

/// The gaps between two dense rows, the shorter way round the period of each column.
#[derive(Clone, Copy)]
pub(super) struct PeriodicGaps<'a, A, B>(pub &'a [A], pub &'a [B], pub &'a [f64]);

impl<A: Copy + Into<f64>, B: Copy + Into<f64>> Gaps for PeriodicGaps<'_, A, B> {
    #[inline(always)]
    fn reduce(self, term: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
        let period = &self.2[..self.0.len()];
        let chunks = period.as_chunks::<8>().0;
        let length = |[chunk, lane]: [usize; 2]| {
            chunks.get(chunk).map_or_else(|| period[8 * chunk + lane], |chunk| chunk[lane])
        };
        reduce_dense(self.0, [self.1], |gap, at| term(shorter_way(gap, length(at))), combine)[0]
    }
}

/// The gap between two points of a circle of the given length.
#[inline(always)]
pub(super) fn shorter_way(gap: f64, length: f64) -> f64 {
    let (direct, around) = (gap.abs(), length - gap.abs());
    if direct < around { direct } else { around }
}

/// [`Gaps::reduce`] between `a` and each of some rows. `term` also gets the column, divided by 8.
///
/// Eight running sums fill the vector registers. The order is fixed, and is NumPy's for rows of up
/// to 128 features.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn reduce_dense<A: Copy + Into<f64>, B: Copy + Into<f64>, const N: usize>(
    a: &[A],
    rows: [&[B]; N],
    term: impl Fn(f64, [usize; 2]) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> [f64; N] {
    let chunks = a.as_chunks::<8>().0;
    let mut totals = [0.0; N];
    if !chunks.is_empty() {
        let mut others: [&[[B; 8]]; N] = [&[]; N];
        for i in 0..N {
            others[i] = &rows[i].as_chunks().0[..chunks.len()];
        }
        let mut sums = [[0.0; 8]; N];
        for chunk in 0..chunks.len() {
            for i in 0..N {
                // The processor's own prefetching stops at the end of each page.
                prefetch_beyond(&others[i][chunk], PREFETCHED_CHUNKS);
                for lane in 0..8 {
                    let gap = chunks[chunk][lane].into() - others[i][chunk][lane].into();
                    sums[i][lane] = combine(sums[i][lane], term(gap, [chunk, lane]));
                }
            }
        }
        // Seeing the order below, the compiler would shuffle lanes inside the loop above.
        let sums = std::hint::black_box(sums);
        for i in 0..N {
            let [p, q, r, s, t, u, v, w] = sums[i];
            let halves =
                [combine(combine(p, q), combine(r, s)), combine(combine(t, u), combine(v, w))];
            totals[i] = combine(halves[0], halves[1]);
        }
    }
    for column in 8 * chunks.len()..a.len() {
        for i in 0..N {
            let gap = a[column].into() - rows[i][column].into();
            totals[i] = combine(totals[i], term(gap, [chunks.len(), column % 8]));
        }
    }
    totals
}

/// Gaps that an iterator yields, combined in order.
#[derive(Clone, Copy)]
pub(super) struct ListedGaps<F>(pub F);

impl<F: Fn() -> I + Copy, I: Iterator<Item = f64>> Gaps for ListedGaps<F> {
    #[inline(always)]
    fn reduce(self, term: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
        self.0().map(term).fold(0.0, combine)
    }
}

/// The Euclidean length of a vector, at any magnitude.
pub fn norm(vector: &[f64]) -> f64 {
    euclidean(ListedGaps(|| vector.iter().copied()))
}
