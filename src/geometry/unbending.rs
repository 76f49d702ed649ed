//! Principal components that do not count curvature as dimensions.
//!
//! Each component is the leading direction of what a polynomial in the earlier ones leaves
//! unexplained. On a smooth patch of dimension d, only noise is left after d of them.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::patches::measure_batches;
use super::spectra::centered_offsets;
use crate::exec::Control;
use crate::numeric::linalg::{add_columns, multiply, norm, orthonormalize, square};
use crate::points::{Dense, Points, Values};
use crate::{Error, Result};

/// So many components enter the polynomial up to degree 3, and later ones up to degree 2. Cubic
/// terms matter for curves and sheets, whose patches must be long to rise above noise.
const CUBIC_COMPONENTS: usize = 2;
/// The cost grows with the fourth power of this number.
const MOST_COMPONENTS: usize = 22;
/// The polynomial may have this many terms for each row.
const TERMS_PER_ROW: f64 = 0.45;
/// Only equal variances need more steps, and then any direction among them serves.
const POWER_STEPS: usize = 12;

/// What is unexplained just before a component joins the polynomial, per degree of freedom.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    /// The variance along the component.
    pub variance: f64,
    /// The variance along it and all remaining directions.
    pub remainder: f64,
}

/// The components of each patch. Their number depends on its size and the columns alone.
pub fn components(
    points: &Points,
    patches: &[&[usize]],
    control: &Control,
) -> Result<Vec<Vec<Component>>> {
    let Points::Dense(dense) = points else {
        return Err(Error::Internal("unbending needs dense coordinates".into()));
    };
    measure_batches(&Vec::from_iter(patches.chunks(1)), control, |one| {
        Ok(vec![unbend(dense, one[0])])
    })
}

fn unbend(dense: &Dense, rows: &[usize]) -> Vec<Component> {
    let (offsets, unit) = centered_offsets(dense, rows);
    let most_terms = (TERMS_PER_ROW * rows.len() as f64) as usize;
    let mut fit = Regression::new(offsets.transpose().to_owned(), most_terms);
    let mut scores: Vec<Vec<f64>> = Vec::new();
    let mut found = Vec::new();
    let mut n_terms = 1;
    loop {
        let mut score = vec![0.0; rows.len()];
        add_columns(&fit.residuals, &leading_axis(&fit.scatter), 1.0, &mut score);
        let per_degree = unit * unit / (rows.len() - n_terms) as f64;
        let total: f64 =
            (0..dense.n_features()).map(|j| square(fit.residuals.col_as_slice(j))).sum();
        found.push(Component {
            variance: square(&score) * per_degree,
            remainder: total * per_degree,
        });
        rescale(&mut score);
        scores.push(score);

        let terms = terms_of_last(&scores);
        n_terms += terms.ncols();
        let is_last = found.len() == MOST_COMPONENTS.min(dense.n_features());
        if is_last || n_terms > most_terms {
            return found;
        }
        fit.explain(terms);
    }
}

/// The monomials that the last of `scores` adds to the polynomial, one in each column.
fn terms_of_last(scores: &[Vec<f64>]) -> Mat<f64> {
    let last = scores.len() - 1;
    let mut monomials = vec![vec![last]];
    monomials.extend((0..=last).map(|i| vec![i, last]));
    if last < CUBIC_COMPONENTS {
        monomials.extend((0..=last).flat_map(|i| (i..=last).map(move |j| vec![i, j, last])));
    }
    let mut terms = Mat::full(scores[0].len(), monomials.len(), 1.0);
    for (j, factors) in monomials.into_iter().enumerate() {
        for factor in factors {
            let term = terms.col_as_slice_mut(j).iter_mut();
            term.zip(&scores[factor]).for_each(|(term, score)| *term *= score);
        }
    }
    terms
}

/// By the power method, from the column that has the most variance.
fn leading_axis(scatter: &Mat<f64>) -> Vec<f64> {
    let by_variance = |&i: &usize, &j: &usize| scatter[(i, i)].total_cmp(&scatter[(j, j)]);
    let first = (0..scatter.ncols()).max_by(by_variance).unwrap_or(0);
    let (mut axis, mut earlier) =
        (scatter.col_as_slice(first).to_vec(), vec![0.0; scatter.ncols()]);
    for _ in 0..POWER_STEPS {
        rescale(&mut axis);
        std::mem::swap(&mut axis, &mut earlier);
        axis.fill(0.0);
        add_columns(scatter, &earlier, 1.0, &mut axis);
    }
    let length = norm(&axis).max(f64::MIN_POSITIVE);
    Vec::from_iter(axis.iter().map(|value| value / length))
}

/// Divides by the largest entry.
fn rescale(vector: &mut [f64]) {
    let scale = Values::F64(vector).largest_size().max(f64::MIN_POSITIVE).recip();
    vector.iter_mut().for_each(|value| *value *= scale);
}

/// A least-squares fit of all columns, to which terms are added a few at a time.
struct Regression {
    /// Orthonormal columns that span the terms so far, and the constant.
    basis: Mat<f64>,
    residuals: Mat<f64>,
    /// The products of the residuals' columns.
    scatter: Mat<f64>,
}

impl Regression {
    fn new(centered: Mat<f64>, most_terms: usize) -> Self {
        let n = centered.nrows();
        let mut basis = Mat::full(n, 1, (n as f64).sqrt().recip());
        basis.reserve(n, most_terms);
        Self {
            basis,
            scatter: multiply(centered.transpose(), centered.as_ref()),
            residuals: centered,
        }
    }

    fn explain(&mut self, mut terms: Mat<f64>) {
        project_out(&mut terms, self.basis.as_ref());
        let terms = orthonormalize(terms);
        let weights = project_out(&mut self.residuals, terms.as_ref());
        matmul(&mut self.scatter, Accum::Add, weights.transpose(), &weights, -1.0, Par::Seq);

        let (n, known) = self.basis.shape();
        self.basis.resize_with(n, known + terms.ncols(), |_, _| 0.0);
        self.basis.subcols_mut(known, terms.ncols()).copy_from(terms);
    }
}

/// Removes from `columns` their parts along an orthonormal `basis`, and returns their weights.
fn project_out(columns: &mut Mat<f64>, basis: MatRef<f64>) -> Mat<f64> {
    let weights = multiply(basis.transpose(), columns.as_ref());
    matmul(columns, Accum::Add, basis, &weights, -1.0, Par::Seq);
    weights
}
