//! Coordinates in compressed sparse rows.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::Rounding;
use super::metric::{ListedGaps, Metric};
use super::values::Values;
use crate::Result;
use crate::error::ensure;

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
                && (0..sparse.n_rows()).all(is_canonical),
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

    pub(super) fn distance_to(&self, i: usize, other: &Sparse, j: usize) -> f64 {
        let gaps = || aligned(self.row(i), other.row(j)).map(|(_, a, b)| a - b);
        self.metric.distance(ListedGaps(gaps), self.n_features)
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
