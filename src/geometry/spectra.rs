//! How far a group of rows spreads along each of its principal axes.

use faer::{Mat, Side};
use rayon::prelude::*;

use crate::error::ensure;
use crate::exec::Control;
use crate::numeric::linalg::lower_gram;
use crate::points::{Dense, Points};
use crate::{Error, Result, memory};

/// The length of the spectrum of `size` rows: the most axes that they can span.
pub fn length(points: &Points, size: usize) -> usize {
    flat(points).map_or(usize::MAX, Dense::n_features).min(size.saturating_sub(1))
}

/// The standard deviations along the principal axes of each group, the largest first.
///
/// `groups` holds `size` rows of `points` for each group, and the result [`length`] values. They
/// come from eigenvalues, so those below 1e-7 of the largest are rounding error. Without Euclidean
/// coordinates, the axes are those of classical scaling.
pub fn deviations(
    points: &Points,
    groups: &[usize],
    size: usize,
    control: &Control,
) -> Result<Vec<f64>> {
    ensure!(size > 1 && groups.len().is_multiple_of(size), "each group needs at least two rows");
    let (n_groups, length) = (groups.len() / size, length(points, size));
    let per_thread = 4.0 * size as f64 * flat(points).map_or(size, Dense::n_features) as f64;
    let n_values = n_groups as f64 * length as f64
        + per_thread * n_groups.min(rayon::current_num_threads()) as f64;
    memory::require(8.0 * n_values, || format!("the spectra of groups of {size} rows"))?;

    control.expect(n_groups);
    let mut spectra = vec![0.0; n_groups * length];
    spectra.par_chunks_mut(length).zip(groups.par_chunks(size)).try_for_each(|(out, rows)| {
        let (eigenvalues, unit) = scatter(points, rows)?;
        for (out, eigenvalue) in out.iter_mut().zip(eigenvalues.iter().rev()) {
            *out = unit * (eigenvalue.max(0.0) / (size - 1) as f64).sqrt();
        }
        control.advance(1)
    })?;
    Ok(spectra)
}

/// The sums of squares along the principal axes of `rows`, in ascending order, and their unit of
/// length. Some are negative if the distances are not Euclidean.
pub(super) fn scatter(points: &Points, rows: &[usize]) -> Result<(Vec<f64>, f64)> {
    let (products, unit) = match flat(points) {
        Some(dense) => products_from_coordinates(dense, rows),
        None => products_from_distances(points, rows),
    };
    let eigenvalues = (products.self_adjoint_eigenvalues(Side::Lower))
        .map_err(|error| Error::Internal(format!("no eigenvalues found: {error:?}")))?;
    Ok((eigenvalues, unit))
}

fn flat<'a>(points: &'a Points<'a>) -> Option<&'a Dense<'a>> {
    let Points::Dense(dense) = points else { return None };
    dense.is_flat().then_some(dense)
}

/// The lower half of the smaller of the centred rows' two Gram matrices, and its unit of length.
fn products_from_coordinates(dense: &Dense, rows: &[usize]) -> (Mat<f64>, f64) {
    let (offsets, unit) = centered_offsets(dense, rows);
    let tall = if offsets.nrows() > rows.len() { offsets.as_ref() } else { offsets.transpose() };
    (lower_gram(tall), unit)
}

/// A column for each of `rows`, about their mean, and the unit of length that it is in.
pub(super) fn centered_offsets(dense: &Dense, rows: &[usize]) -> (Mat<f64>, f64) {
    let mut offsets = Mat::zeros(dense.n_features(), rows.len());
    for (j, &row) in rows.iter().enumerate() {
        dense.row(row).copy_to(offsets.col_as_slice_mut(j));
    }
    // Moving to the first row is exact where the data has a large offset; the mean is not.
    let first = offsets.col(0).to_owned();
    offsets.col_iter_mut().for_each(|mut offset| offset -= &first);
    let unit = rescale(&mut offsets);
    center(&mut offsets);
    (offsets, unit)
}

/// A Gram matrix and its unit, by centring the squared distances twice.
fn products_from_distances(points: &Points, rows: &[usize]) -> (Mat<f64>, f64) {
    let size = rows.len();
    let mut upper = Mat::zeros(size, size);
    for (j, &row) in rows.iter().enumerate() {
        points.distances_to(row, points, &rows[..j], &mut upper.col_as_slice_mut(j)[..j]);
    }
    let unit = rescale(&mut upper);
    let mut products = Mat::from_fn(size, size, |i, j| -0.5 * upper[(i.min(j), i.max(j))].powi(2));
    center(&mut products);
    let mut products = products.transpose().to_owned();
    center(&mut products);
    (products, unit)
}

/// Divides by the largest entry, so that no square overflows or vanishes, and returns it.
fn rescale(matrix: &mut Mat<f64>) -> f64 {
    let unit = matrix.norm_max().max(f64::MIN_POSITIVE);
    *matrix *= faer::Scale(unit.recip());
    unit
}

/// Subtracts the mean column from each column.
fn center(matrix: &mut Mat<f64>) {
    let mut mean = faer::Col::<f64>::zeros(matrix.nrows());
    matrix.col_iter().for_each(|column| mean += column);
    mean *= faer::Scale(1.0 / matrix.ncols() as f64);
    matrix.col_iter_mut().for_each(|mut column| column -= &mean);
}
