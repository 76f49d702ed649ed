//! A checked view of the data, and the one definition of the distance between two rows.

mod dense;
mod matrix;
mod metric;
mod rounding;
mod sparse;
mod values;

pub use dense::Dense;
pub use matrix::DistanceMatrix;
pub use metric::{Metric, norm};
pub use rounding::Rounding;
pub use sparse::Sparse;
pub use values::Values;
pub(crate) use values::{widen, with_slice};

use rayon::prelude::*;

use crate::Result;
use crate::exec::Control;

/// Rows with a distance between them.
#[derive(Clone, Copy, Debug)]
pub enum Points<'a> {
    /// Coordinates in a row-major array.
    Dense(Dense<'a>),
    /// Coordinates in compressed sparse rows.
    Sparse(Sparse<'a>),
    /// No coordinates, but every distance.
    Matrix(DistanceMatrix<'a>),
}

impl<'a> Points<'a> {
    /// Row-major coordinates under the Euclidean metric.
    pub fn euclidean(values: impl Into<Values<'a>>, n_features: usize) -> Result<Self> {
        Dense::new(values.into(), n_features, Metric::Euclidean, None).map(Self::Dense)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.n_rows(),
            Self::Sparse(sparse) => sparse.n_rows(),
            Self::Matrix(matrix) => matrix.n_rows(),
        }
    }

    /// The number of columns, which for distances is that of the rows.
    pub fn n_features(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.n_features(),
            Self::Sparse(sparse) => sparse.n_features(),
            Self::Matrix(matrix) => matrix.n_rows(),
        }
    }

    /// The metric, if there are coordinates.
    pub fn metric(&self) -> Option<Metric> {
        match self {
            Self::Dense(dense) => Some(dense.metric()),
            Self::Sparse(sparse) => Some(sparse.metric()),
            Self::Matrix(_) => None,
        }
    }

    /// The period of each column, if any has one.
    pub fn period(&self) -> Option<&'a [f64]> {
        if let Self::Dense(dense) = self { dense.period() } else { None }
    }

    /// Every coordinate of row `i`. A sparse row is written out to `expanded`.
    ///
    /// # Panics
    /// If there are no coordinates.
    pub fn coordinates<'b>(&'b self, i: usize, expanded: &'b mut Vec<f64>) -> Values<'b> {
        match self {
            Self::Dense(dense) => dense.row(i),
            Self::Sparse(sparse) => Values::F64(sparse.expand(i, expanded)),
            Self::Matrix(_) => panic!("a distance matrix has no coordinates"),
        }
    }

    /// Roughly what a distance to a random row costs.
    pub fn cycles_per_distance(&self) -> f64 {
        // A sparse row is first written out.
        let per_feature = if matches!(self, Self::Sparse(_)) { 2.0 } else { 0.8 };
        40.0 + per_feature * self.n_features() as f64
    }

    /// The distance between rows `i` and `j`.
    #[inline]
    pub fn distance(&self, i: usize, j: usize) -> f64 {
        self.distance_to(i, self, j)
    }

    /// The distance from row `i` to row `j` of `other`.
    #[inline]
    pub fn distance_to(&self, i: usize, other: &Points, j: usize) -> f64 {
        let mut distance = [0.0];
        self.distances_to(i, other, &[j], &mut distance);
        distance[0]
    }

    /// Writes the distances from row `i` to some rows of `other`, by direct float64 differences.
    ///
    /// # Panics
    /// If the two are not [comparable](Self::is_comparable).
    pub fn distances_to(&self, i: usize, other: &Points, rows: &[usize], out: &mut [f64]) {
        match (self, other) {
            (Self::Dense(a), Points::Dense(b)) => a.distances_to(i, b, rows, out),
            (Self::Sparse(a), Points::Sparse(b)) => a.distances_to(i, b, rows, out),
            (Self::Matrix(matrix), Points::Matrix(_)) => {
                out.iter_mut().zip(rows).for_each(|(out, &j)| *out = matrix.get(i, j));
            }
            _ => panic!("points of different kinds have no distance"),
        }
    }

    /// The distance between `first[i]` and `second[i]` for each `i`.
    pub fn pair_distances(
        &self,
        first: &[usize],
        second: &[usize],
        control: &Control,
    ) -> Result<Vec<f64>> {
        let mut distances = vec![0.0; first.len()];
        (first, second, &mut distances).into_par_iter().try_for_each(|(&i, &j, distance)| {
            *distance = self.distance(i, j);
            control.check()
        })?;
        Ok(distances)
    }

    /// The number of columns that hold more than one value in some rows, if there are columns.
    pub fn count_varying_columns(&self, rows: &[usize]) -> Option<usize> {
        match self {
            Self::Dense(dense) => Some(dense.varying_columns(rows).len()),
            Self::Sparse(sparse) => Some(sparse.count_varying_columns(rows)),
            Self::Matrix(_) => None,
        }
    }

    /// Whether the rows of `other` lie in the same space, under the same metric.
    pub fn is_comparable(&self, other: &Points) -> bool {
        match (self, other) {
            (Self::Dense(a), Points::Dense(b)) => {
                (a.n_features(), a.metric(), a.period()) == (b.n_features(), b.metric(), b.period())
            }
            (Self::Sparse(a), Points::Sparse(b)) => {
                (a.n_features(), a.metric()) == (b.n_features(), b.metric())
            }
            (Self::Matrix(_), Points::Matrix(_)) => std::ptr::eq(self, other),
            _ => false,
        }
    }

    /// Whether row `i` could have a [rounding](Self::rounding) with one this far away. It is quick.
    pub fn may_be_rounded(&self, i: usize, distance: f64) -> bool {
        !matches!(self, Self::Dense(dense) if distance > dense.rounding_reach(i))
    }

    /// How much rounding to float32 it takes to explain the difference of rows `i` and `j`.
    pub fn rounding(&self, i: usize, j: usize) -> Option<Rounding> {
        match self {
            Self::Dense(dense) => dense.rounding(i, j),
            Self::Sparse(sparse) => sparse.rounding(i, j),
            Self::Matrix(matrix) => matrix.rounding(i, j),
        }
    }
}
