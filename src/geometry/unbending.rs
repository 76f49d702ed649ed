//! Principal components that do not count curvature as dimensions.
//!
//! Each component is the leading direction of what a polynomial in the earlier ones leaves
//! unexplained. On a smooth patch of dimension d, only noise is left after d of them.

use faer::linalg::matmul::matmul;
use faer::{Accum, Col, Mat, MatRef, Par, unzip, zip};

use super::patches::measure_each;
use super::spectra::centered_offsets;
use crate::exec::Control;
use crate::numeric::linalg::{multiply, norm, orthonormalize};
use crate::points::{Dense, Points};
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
    measure_each(patches, control, |rows| Ok(unbend(dense, rows)))
}

fn unbend(dense: &Dense, rows: &[usize]) -> Vec<Component> {
    let (offsets, unit) = centered_offsets(dense, rows);
    let most_terms = (TERMS_PER_ROW * rows.len() as f64) as usize;
    let mut fit = Regression::new(offsets.transpose().to_owned(), most_terms);
    let mut scores: Vec<Col<f64>> = Vec::new();
    let mut found = Vec::new();
    let mut n_terms = 1;
    loop {
        let score = &fit.residuals * leading_axis(fit.scatter.as_ref());
        let per_degree = unit * unit / (rows.len() - n_terms) as f64;
        let total = fit.residuals.squared_norm_l2();
        let along = score.squared_norm_l2();
        found.push(Component { variance: along * per_degree, remainder: total * per_degree });
        scores.push(&score / score.norm_max().max(f64::MIN_POSITIVE));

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
fn terms_of_last(scores: &[Col<f64>]) -> Mat<f64> {
    let last = scores.len() - 1;
    let mut monomials = vec![vec![last]];
    monomials.extend((0..=last).map(|i| vec![i, last]));
    if last < CUBIC_COMPONENTS {
        monomials.extend((0..=last).flat_map(|i| (i..=last).map(move |j| vec![i, j, last])));
    }
    let mut terms = Mat::full(scores[0].nrows(), monomials.len(), 1.0);
    for (mut term, factors) in terms.col_iter_mut().zip(monomials) {
        for factor in factors {
            zip!(&mut term, &scores[factor]).for_each(|unzip!(term, score)| *term *= score);
        }
    }
    terms
}

/// By the power method, from the column that has the most variance.
fn leading_axis(scatter: MatRef<f64>) -> Col<f64> {
    let by_variance = |&i: &usize, &j: &usize| scatter[(i, i)].total_cmp(&scatter[(j, j)]);
    let mut axis = scatter.col((0..scatter.ncols()).max_by(by_variance).unwrap_or(0)).to_owned();
    for _ in 0..POWER_STEPS {
        axis = scatter * (&axis / axis.norm_max().max(f64::MIN_POSITIVE));
    }
    &axis / norm(axis.as_ref()).max(f64::MIN_POSITIVE)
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
        self.basis.resize_with(n, known + terms.ncols(), |i, j| terms[(i, j - known)]);
    }
}

/// Removes from `columns` their parts along an orthonormal `basis`, and returns their weights.
fn project_out(columns: &mut Mat<f64>, basis: MatRef<f64>) -> Mat<f64> {
    let weights = multiply(basis.transpose(), columns.as_ref());
    matmul(columns, Accum::Add, basis, &weights, -1.0, Par::Seq);
    weights
}
