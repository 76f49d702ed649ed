//! Coordinates in a row-major array.

use super::Rounding;
use super::metric::{DenseGaps, Metric, PeriodicGaps, euclidean_to_each, shorter_way};
use super::values::{Values, with_slice};
use crate::Result;
use crate::error::ensure;
use crate::simd::{prefetch_start, vectorized};

/// Cache lines of a row after which the processor follows on by itself.
const PREFETCHED_LINES: usize = 6;

/// Finite row-major coordinates and their metric.
#[derive(Clone, Copy, Debug)]
pub struct Dense<'a> {
    values: Values<'a>,
    n_features: usize,
    metric: Metric,
    period: Option<&'a [f64]>,
}

impl<'a> Dense<'a> {
    /// Checks the shape and every value.
    ///
    /// `period` has an entry for each column, infinite where the column does not wrap around.
    /// The values of a column that does must lie in `0..=period`.
    pub fn new(
        values: Values<'a>,
        n_features: usize,
        metric: Metric,
        period: Option<&'a [f64]>,
    ) -> Result<Self> {
        ensure!(
            n_features > 0 && values.len().is_multiple_of(n_features),
            "{} values do not make rows of {n_features} features",
            values.len()
        );
        values.check(|index| (index / n_features, index % n_features))?;
        if let Some(period) = period {
            ensure!(
                period.len() == n_features && period.iter().all(|&length| length > 0.0),
                "period needs a positive length for each of the {n_features} columns"
            );
            let is_wrapped = |(index, &length): (usize, &f64)| {
                length.is_infinite() || (0.0..=length).contains(&values.get(index))
            };
            ensure!(
                (0..values.len()).zip(period.iter().cycle()).all(is_wrapped),
                "periodic values must lie between 0 and their period"
            );
        }
        Ok(Self { values, n_features, metric, period })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.values.len() / self.n_features
    }

    /// The number of columns.
    pub fn n_features(&self) -> usize {
        self.n_features
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The period of each column, if any has one.
    pub fn period(&self) -> Option<&'a [f64]> {
        self.period
    }

    /// Whether the space is Euclidean, with no period.
    pub fn is_flat(&self) -> bool {
        self.metric == Metric::Euclidean && self.period.is_none()
    }

    /// The coordinates of row `i`.
    #[inline(always)]
    pub fn row(&self, i: usize) -> Values<'a> {
        self.values.slice(i * self.n_features..(i + 1) * self.n_features)
    }

    /// The columns that hold more than one value in some rows.
    pub fn varying_columns(&self, rows: &[usize]) -> Vec<usize> {
        let mut constant: Vec<usize> = (0..self.n_features).collect();
        for pair in rows.windows(2) {
            let (previous, row) = (self.row(pair[0]), self.row(pair[1]));
            constant.retain(|&column| row.get(column) == previous.get(column));
            if constant.is_empty() {
                break;
            }
        }
        (0..self.n_features).filter(|column| constant.binary_search(column).is_err()).collect()
    }

    pub(super) fn distances_to(&self, i: usize, other: &Dense, rows: &[usize], out: &mut [f64]) {
        with_slice!(self.row(i), a => with_slice!(other.values, b => self.between(a, b, rows, out)));
    }

    #[inline(always)]
    fn between<A, B>(&self, a: &[A], others: &[B], rows: &[usize], out: &mut [f64])
    where
        A: Copy + Into<f64>,
        B: Copy + Into<f64>,
    {
        let row = |j: usize| &others[j * a.len()..][..a.len()];
        // The rows lie at random addresses. Asking for the start of each lets their loads overlap.
        for &j in rows {
            prefetch_start(row(j), PREFETCHED_LINES);
        }
        vectorized(
            #[inline(always)]
            || {
                if let Some(period) = self.period {
                    for (out, &j) in out.iter_mut().zip(rows) {
                        *out = self.metric.distance(PeriodicGaps(a, row(j), period), a.len());
                    }
                    return;
                }
                let fours = if self.metric == Metric::Euclidean { rows.as_chunks().0 } else { &[] };
                for (out, &[p, q, r, s]) in out.as_chunks_mut().0.iter_mut().zip(fours) {
                    *out = euclidean_to_each(a, [row(p), row(q), row(r), row(s)]);
                }
                let done = 4 * fours.len();
                for (out, &j) in out[done..].iter_mut().zip(&rows[done..]) {
                    *out = self.metric.distance(DenseGaps(a, row(j)), a.len());
                }
            },
        );
    }

    pub(super) fn rounding_reach(&self, i: usize) -> f64 {
        let periods = self.period.unwrap_or_default().iter().copied().filter(|p| p.is_finite());
        let size = periods.fold(self.row(i).largest_size(), f64::max);
        Rounding::widest_gap(size) * self.metric.diagonal(self.n_features)
    }

    pub(super) fn rounding(&self, i: usize, j: usize) -> Option<Rounding> {
        let (first, second) = (self.row(i), self.row(j));
        let coordinates = (0..self.n_features).map(|column| {
            let (a, b) = (first.get(column), second.get(column));
            match self.period.map(|period| period[column]).filter(|length| length.is_finite()) {
                // Wrapping hides how large the value was when it was rounded.
                Some(length) => (column, shorter_way(a - b, length), length),
                None => (column, a - b, a.abs().max(b.abs())),
            }
        });
        Rounding::of(coordinates, self.n_rows(), |row, column| self.row(row).get(column))
    }
}
