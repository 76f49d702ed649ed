//! Precomputed distances.

use super::Rounding;
use super::values::Values;
use crate::Result;
use crate::error::ensure;

/// The distances between all pairs of rows.
#[derive(Clone, Copy, Debug)]
pub struct DistanceMatrix<'a> {
    values: Values<'a>,
    n_rows: usize,
    condensed: bool,
    /// Stands in for the size of the coordinates, which sets their rounding error.
    typical_distance: f64,
}

impl<'a> DistanceMatrix<'a> {
    /// Checks the shape, and that every value is finite.
    ///
    /// `values` is the square matrix, or its upper triangle by rows without the diagonal. Only
    /// that triangle is ever used, so rounding cannot make distances asymmetric.
    pub fn new(values: Values<'a>, n_rows: usize) -> Result<Self> {
        let condensed = values.len() != n_rows * n_rows;
        ensure!(
            !condensed || 2 * values.len() + n_rows == n_rows * n_rows,
            "{} values are not the distances between {n_rows} points",
            values.len()
        );
        let mut matrix = Self { values, n_rows, condensed, typical_distance: 0.0 };
        values.check(|index| matrix.locate(index))?;
        let mut from_first: Vec<f64> = (1..n_rows).map(|j| matrix.get(0, j)).collect();
        from_first.retain(|&distance| distance > 0.0);
        from_first.sort_unstable_by(f64::total_cmp);
        matrix.typical_distance = from_first.get(from_first.len() / 2).copied().unwrap_or(0.0);
        Ok(matrix)
    }

    /// The number of points.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The distance between points `i` and `j`. One that rounding made negative is 0.
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        if i == j { 0.0 } else { self.values.get(self.index(i.min(j), i.max(j))).max(0.0) }
    }

    #[inline]
    fn index(&self, low: usize, high: usize) -> usize {
        let left_out = if self.condensed { (low + 1) * (low + 2) / 2 } else { 0 };
        low * self.n_rows + high - left_out
    }

    fn locate(&self, index: usize) -> (usize, usize) {
        if !self.condensed {
            return (index / self.n_rows, index % self.n_rows);
        }
        let last = self.n_rows - 1;
        let row = (0..last).find(|&row| self.index(row, last) >= index).unwrap_or(last);
        (row, last - (self.index(row, last) - index))
    }

    pub(super) fn rounding(&self, i: usize, j: usize) -> Option<Rounding> {
        Rounding::of_distance(self.get(i, j), self.typical_distance)
    }
}
