//! Coordinates in compressed sparse rows.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rounding;
use super::metric::{DenseGaps, Gaps, Metric};
use super::values::Values;
use crate::Result;
use crate::error::ensure;
use crate::simd::{prefetch_start, vectorized};

/// A row is *full* if one in so many of its values is not zero.
const FULL: usize = 32;
/// Cache lines of the next row that are asked for while one is measured.
const PREFETCHED_LINES: usize = 64;

/// Finite sparse coordinates and their metric.
#[derive(Clone, Copy, Debug)]
pub struct Sparse<'a> {
    offsets: &'a [usize],
    columns: &'a [u32],
    values: &'a [f64],
    n_features: usize,
    metric: Metric,
}

impl<'a> Sparse<'a> {
    /// Checks the structure and every value.
    ///
    /// Row `i` has its entries at `offsets[i]..offsets[i + 1]`: no zeros, columns ascending.
    pub fn new(
        offsets: &'a [usize],
        columns: &'a [u32],
        values: &'a [f64],
        n_features: usize,
        metric: Metric,
    ) -> Result<Self> {
        let sparse = Self { offsets, columns, values, n_features, metric };
        let is_canonical = |i| {
            let (columns, values) = sparse.row(i);
            columns.is_sorted_by(|a, b| a < b)
                && columns.last().is_none_or(|&last| (last as usize) < n_features)
                && !values.contains(&0.0)
        };
        ensure!(
            offsets.first() == Some(&0)
                && offsets.is_sorted()
                && offsets.last() == Some(&values.len())
                && columns.len() == values.len()
                && (0..sparse.n_rows()).into_par_iter().all(is_canonical),
            "the sparse matrix is malformed"
        );
        Values::F64(values).check(|index| {
            (offsets.partition_point(|&offset| offset <= index) - 1, columns[index] as usize)
        })?;
        Ok(sparse)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn n_features(&self) -> usize {
        self.n_features
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The columns and values of the entries of row `i`.
    #[inline]
    pub fn row(&self, i: usize) -> (&'a [u32], &'a [f64]) {
        let entries = self.offsets[i]..self.offsets[i + 1];
        (&self.columns[entries.clone()], &self.values[entries])
    }

    pub(super) fn count_varying_columns(&self, rows: &[usize]) -> usize {
        // For each column: its first value, and how many rows hold that value.
        let mut firsts: HashMap<u32, (f64, usize)> = HashMap::default();
        for (columns, values) in rows.iter().map(|&row| self.row(row)) {
            for (&column, &value) in columns.iter().zip(values) {
                let (first, count) = firsts.entry(column).or_insert((value, 0));
                *count += usize::from(*first == value);
            }
        }
        firsts.values().filter(|&&(_, count)| count < rows.len()).count()
    }

    /// The fraction of the values that are not zero.
    pub fn density(&self) -> f64 {
        self.values.len() as f64 / (self.n_rows() as f64 * self.n_features as f64)
    }

    /// Whether row `i` has so many entries that it is best compared to its like as a dense row.
    #[inline]
    pub fn is_full(&self, i: usize) -> bool {
        FULL * self.row(i).0.len() >= self.n_features
    }

    /// Writes out row `i`, zeros included.
    pub(super) fn expand<'b>(&self, i: usize, out: &'b mut Vec<f64>) -> &'b [f64] {
        let (columns, values) = self.row(i);
        out.clear();
        out.resize(self.n_features, 0.0);
        columns.iter().zip(values).for_each(|(&column, &value)| out[column as usize] = value);
        out
    }

    pub(super) fn distances_to(&self, i: usize, other: &Sparse, rows: &[usize], out: &mut [f64]) {
        let (mut own, mut theirs) = (Vec::new(), Vec::new());
        for (index, (out, &j)) in out.iter_mut().zip(rows).enumerate() {
            if let Some((columns, values)) = rows.get(index + 1).map(|&next| other.row(next)) {
                prefetch_start(columns, PREFETCHED_LINES / 2);
                prefetch_start(values, PREFETCHED_LINES);
            }
            *out = if self.is_full(i) && other.is_full(j) {
                if own.is_empty() {
                    self.expand(i, &mut own);
                }
                let gaps = DenseGaps(&own, other.expand(j, &mut theirs));
                vectorized(
                    #[inline(always)]
                    || self.metric.distance(gaps, self.n_features),
                )
            } else {
                self.metric.distance(SparseGaps(self.row(i), other.row(j)), self.n_features)
            };
        }
    }

    pub(super) fn rounding(&self, i: usize, j: usize) -> Option<Rounding> {
        let coordinates = aligned(self.row(i), self.row(j))
            .map(|(column, a, b)| (column as usize, a - b, a.abs().max(b.abs())));
        Rounding::of(coordinates, self.n_rows(), |row, column| {
            let (columns, values) = self.row(row);
            columns.binary_search(&(column as u32)).map_or(0.0, |at| values[at])
        })
    }
}

/// The gaps between two sparse rows.
#[derive(Clone, Copy)]
struct SparseGaps<'a>((&'a [u32], &'a [f64]), (&'a [u32], &'a [f64]));

impl Gaps for SparseGaps<'_> {
    /// The columns that only one row has are summed apart. So for rows that share none, the result
    /// depends on their own sums alone, and not on how their columns interleave.
    #[inline(always)]
    fn reduce(self, term: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
        let (mut first, mut second, mut shared) = (0.0, 0.0, 0.0);
        for (_, a, b) in aligned(self.0, self.1) {
            let term_if = |is_in: bool| select_unpredictable(is_in, term(a - b), 0.0);
            first = combine(first, term_if(b == 0.0));
            second = combine(second, term_if(a == 0.0));
            shared = combine(shared, term_if((a != 0.0) & (b != 0.0)));
        }
        combine(combine(first, second), shared)
    }
}

/// Each column where either of two rows has an entry, and their values there.
#[inline(always)]
fn aligned(
    a: (&[u32], &[f64]),
    b: (&[u32], &[f64]),
) -> impl Iterator<Item = (u32, f64, f64)> + Clone {
    let (mut i, mut j) = (0, 0);
    std::iter::from_fn(move || {
        let (column, order) = match (a.0.get(i), b.0.get(j)) {
            (Some(a), Some(b)) => (*a.min(b), a.cmp(b)),
            (Some(&a), None) => (a, Ordering::Less),
            (None, Some(&b)) => (b, Ordering::Greater),
            (None, None) => return None,
        };
        // The order is unpredictable, so it becomes a factor and not a branch.
        let value = |values: &[f64], at: usize, present: bool| {
            values.get(at).map_or(0.0, |value| value * f64::from(present))
        };
        let entry = (column, value(a.1, i, order.is_le()), value(b.1, j, order.is_ge()));
        i += usize::from(order.is_le());
        j += usize::from(order.is_ge());
        Some(entry)
    })
}
