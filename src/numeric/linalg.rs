//! Dense matrix operations. Nearly all run on the calling thread, so they suit rayon tasks.

use std::hint::black_box;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, ColRef, Mat, MatMut, MatRef, Par, Side};

use crate::simd::vectorized;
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
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    // Seeing the order below, the compiler would shuffle lanes inside the loop above.
    black_box(sums).iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The squared length of a vector.
///
/// faer's norms pass through subnormal numbers, which are slow on Intel's cores.
pub fn square(vector: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || dot(vector, vector),
    )
}

/// The length of a vector, at any magnitude.
pub fn norm(vector: &[f64]) -> f64 {
    let square = square(vector);
    if (1e-250..1e250).contains(&square) {
        square.sqrt()
    } else {
        ColRef::from_slice(vector).norm_l2()
    }
}

/// The dot product of each of the first columns of a matrix with a vector.
///
/// This and [`add_columns`] are for matrices so small that faer's dispatch takes longer.
pub fn dot_columns(matrix: &Mat<f64>, vector: &[f64], out: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            for (j, out) in out.iter_mut().enumerate() {
                *out = dot(matrix.col_as_slice(j), vector);
            }
        },
    );
}

/// Adds the first columns of a matrix to `out`, each times `factor` and its weight.
pub fn add_columns(matrix: &Mat<f64>, weights: &[f64], factor: f64, out: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            // Four at a time spare three of four stores.
            let (fours, n) = (weights.as_chunks::<4>().0, out.len());
            for (four, &[p, q, r, s]) in fours.iter().enumerate() {
                let column = |j: usize| &matrix.col_as_slice(4 * four + j)[..n];
                let (a, b, c, d) = (column(0), column(1), column(2), column(3));
                for i in 0..n {
                    out[i] += factor * ((p * a[i] + q * b[i]) + (r * c[i] + s * d[i]));
                }
            }
            for (j, weight) in weights.iter().enumerate().skip(4 * fours.len()) {
                let weight = factor * weight;
                for (out, value) in out.iter_mut().zip(matrix.col_as_slice(j)) {
                    *out += weight * value;
                }
            }
        },
    );
}

/// Orthonormal columns that span the given ones in the same order, by Gram and Schmidt's method.
///
/// A column that adds nothing but rounding error is dropped, so flat data gets few.
pub fn orthonormalize(mut columns: Mat<f64>) -> Mat<f64> {
    let mut rank = 0;
    let (mut column, mut dots) = (vec![0.0; columns.nrows()], vec![0.0; columns.ncols()]);
    for j in 0..columns.ncols() {
        column.copy_from_slice(columns.col_as_slice(j));
        let before = norm(&column);
        let mut length = before;
        // A second pass removes what cancellation left of the first, if there was much.
        for _ in 0..2 {
            if length > 1e-12 * before {
                dot_columns(&columns, &column, &mut dots[..rank]);
                add_columns(&columns, &dots[..rank], -1.0, &mut column);
                length = norm(&column);
            }
            if length > 0.5 * before {
                break;
            }
        }
        if length > 1e-12 * before {
            let (out, scale) = (columns.col_as_slice_mut(rank).iter_mut(), length.recip());
            out.zip(&column).for_each(|(out, value)| *out = value * scale);
            rank += 1;
        }
    }
    columns.truncate(columns.nrows(), rank);
    columns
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
