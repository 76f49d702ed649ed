//! Dense matrix operations. Nearly all run on the calling thread, so they suit rayon tasks.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, ColRef, Mat, MatMut, MatRef, Par, Side};

use crate::{Error, Result};

/// Writes `a * b` to `out`.
pub fn multiply_into(out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    matmul(out, Accum::Replace, a, b, 1.0, Par::Seq);
}

/// `a * b`.
pub fn multiply(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    multiply_into(product.as_mut(), a, b);
    product
}

/// `a * b`, with fixed bands of rows shared among the threads.
pub fn multiply_in_parallel(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    fn fill(out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
        if a.nrows() < 96 || a.nrows() * a.ncols() * b.ncols() < 1 << 22 {
            return multiply_into(out, a, b);
        }
        let half = a.nrows() / 2;
        let (out, a) = (out.split_at_row_mut(half), a.split_at_row(half));
        rayon::join(|| fill(out.0, a.0, b), || fill(out.1, a.1, b));
    }
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    fill(product.as_mut(), a, b);
    product
}

/// The lower triangle of `matrix^T * matrix`, with zeros above it.
pub fn lower_gram(matrix: MatRef<f64>) -> Mat<f64> {
    let mut gram = Mat::zeros(matrix.ncols(), matrix.ncols());
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let left = matrix.transpose();
    triangular::matmul(&mut gram, lower, Accum::Replace, left, full, matrix, full, 1.0, Par::Seq);
    gram
}

/// The dot product of two vectors.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The length of a vector.
///
/// faer's `norm_l2` passes through subnormal numbers, which are slow on Intel's cores, so it only
/// serves where squares would overflow or vanish.
pub fn norm(vector: ColRef<f64>) -> f64 {
    let square = vector.squared_norm_l2();
    if (1e-250..1e250).contains(&square) { square.sqrt() } else { vector.norm_l2() }
}

/// Orthonormal columns that span the given ones in the same order, by Gram and Schmidt's method.
///
/// A column that adds nothing but rounding error is dropped, so flat data gets few.
pub fn orthonormalize(mut columns: Mat<f64>) -> Mat<f64> {
    let mut rank = 0;
    let mut dots = Mat::zeros(columns.ncols(), 1);
    for j in 0..columns.ncols() {
        let before = norm(columns.col(j));
        let (done, rest) = columns.split_at_col_mut(j);
        let (basis, mut column) = (done.subcols(0, rank), rest.subcols_mut(0, 1));
        let mut length = before;
        // The second pass removes what cancellation left of the first.
        for _ in 0..2 {
            if length > 1e-12 * before {
                multiply_into(dots.subrows_mut(0, rank), basis.transpose(), column.as_ref());
                matmul(column.as_mut(), Accum::Add, basis, dots.subrows(0, rank), -1.0, Par::Seq);
                length = norm(column.as_ref().col(0));
            }
        }
        if length > 1e-12 * before {
            for i in 0..columns.nrows() {
                columns[(i, rank)] = columns[(i, j)] / length;
            }
            rank += 1;
        }
    }
    columns.subcols(0, rank).to_owned()
}

/// The eigenvalues of a symmetric matrix in ascending order, and an eigenvector in each column.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let eigen = (matrix.self_adjoint_eigen(Side::Lower))
        .map_err(|error| Error::Internal(format!("no eigenvalues found: {error:?}")))?;
    Ok((eigen.S().column_vector().iter().copied().collect(), eigen.U().to_owned()))
}

/// About the leading left singular vector, by some steps of Lanczos's method: the best vector in
/// the Krylov space of the first column. It is zero if that column is.
pub fn leading_singular_vector(matrix: MatRef<f64>, steps: usize) -> Result<Vec<f64>> {
    let mut krylov = Mat::zeros(matrix.nrows(), steps);
    krylov.col_mut(0).copy_from(matrix.col(0));
    for step in 1..steps {
        let loadings = multiply(matrix.transpose(), krylov.subcols(step - 1, 1));
        multiply_into(krylov.subcols_mut(step, 1), matrix, loadings.as_ref());
    }
    let basis = orthonormalize(krylov);
    let Some(last) = basis.ncols().checked_sub(1) else { return Ok(vec![0.0; matrix.nrows()]) };
    let loadings = multiply(matrix.transpose(), basis.as_ref());
    let (_, vectors) = symmetric_eigen(multiply(loadings.transpose(), loadings.as_ref()).as_ref())?;
    Ok(multiply(basis.as_ref(), vectors.subcols(last, 1)).col_as_slice(0).to_vec())
}
