//! How far a group of rows spreads along each of its principal axes.

use faer::Mat;
use rayon::prelude::*;

use crate::error::ensure;
use crate::exec::Control;
use crate::numeric::eigenvalues;
use crate::numeric::linalg::lower_gram;
use crate::points::{Dense, Points, Values};
use crate::simd::vectorized;
use crate::{Result, memory};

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
    let batch = batch_length(points, size);
    let batches = spectra.par_chunks_mut(batch * length).zip(groups.par_chunks(batch * size));
    batches.try_for_each(|(out, rows)| {
        let groups = Vec::from_iter(rows.chunks(size));
        for (out, (eigenvalues, unit)) in out.chunks_mut(length).zip(scatters(points, &groups)?) {
            for (out, eigenvalue) in out.iter_mut().zip(eigenvalues.iter().rev()) {
                *out = unit * (eigenvalue.max(0.0) / (size - 1) as f64).sqrt();
            }
        }
        control.advance(groups.len())
    })?;
    Ok(spectra)
}

/// How many groups of `size` rows to give [`scatters`] at a time.
pub(super) fn batch_length(points: &Points, size: usize) -> usize {
    // Large matrices gain little, and their memory counts.
    if length(points, size) < eigenvalues::LARGEST_ORDER { eigenvalues::BATCH } else { 1 }
}

/// For some groups of one size: the sums of squares along the principal axes, in ascending order,
/// and their unit of length. Some are negative if the distances are not Euclidean.
pub(super) fn scatters(points: &Points, groups: &[&[usize]]) -> Result<Vec<(Vec<f64>, f64)>> {
    let products_of = |rows: &&[usize]| match flat(points) {
        Some(dense) => products_from_coordinates(dense, rows),
        None => products_from_distances(points, rows),
    };
    let (products, units): (Vec<_>, Vec<_>) = groups.par_iter().map(products_of).unzip();
    Ok(eigenvalues::of_each(&products)?.into_iter().zip(units).collect())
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
    let (mut first, mut mean) = (vec![0.0; offsets.nrows()], vec![0.0; offsets.nrows()]);
    // Moving to the first row is exact where the data has a large offset; the mean is not.
    dense.row(rows[0]).copy_to(&mut first);
    let unit = vectorized(
        #[inline(always)]
        || {
            let mut unit = f64::MIN_POSITIVE;
            for (j, &row) in rows.iter().enumerate() {
                let offset = offsets.col_as_slice_mut(j);
                dense.row(row).copy_to(offset);
                for ((x, first), mean) in offset.iter_mut().zip(&first).zip(&mut mean) {
                    *x -= first;
                    *mean += *x;
                }
                unit = unit.max(Values::F64(offset).largest_size());
            }
            // In this unit, no square overflows or vanishes.
            let (scale, weight) = (unit.recip(), (rows.len() as f64).recip());
            for j in 0..rows.len() {
                let offset = offsets.col_as_slice_mut(j).iter_mut();
                offset.zip(&mean).for_each(|(x, sum)| *x = (*x - sum * weight) * scale);
            }
            unit
        },
    );
    (offsets, unit)
}

/// The lower half of a Gram matrix and its unit, by centring the squared distances twice.
fn products_from_distances(points: &Points, rows: &[usize]) -> (Mat<f64>, f64) {
    let (size, mut unit) = (rows.len(), f64::MIN_POSITIVE);
    let mut lower = Mat::zeros(size, size);
    for (j, &row) in rows.iter().enumerate() {
        let column = &mut lower.col_as_slice_mut(j)[j + 1..];
        points.distances_to(row, points, &rows[j + 1..], column);
        unit = unit.max(Values::F64(column).largest_size());
    }
    let (scale, mut means) = (unit.recip(), vec![0.0; size]);
    for j in 0..size {
        let column = &mut lower.col_as_slice_mut(j)[j..];
        column.iter_mut().for_each(|x| *x = -0.5 * (*x * scale).powi(2));
        means[j] += column.iter().sum::<f64>();
        means[j..].iter_mut().zip(&*column).for_each(|(sum, x)| *sum += x);
    }
    means.iter_mut().for_each(|sum| *sum /= size as f64);
    let overall = means.iter().sum::<f64>() / size as f64;
    for j in 0..size {
        let column = lower.col_as_slice_mut(j)[j..].iter_mut();
        column.zip(&means[j..]).for_each(|(x, mean)| *x += overall - means[j] - mean);
    }
    (lower, unit)
}
