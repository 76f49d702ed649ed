//! The counts behind Di Noia and others' adaptive binomial estimator.

use rayon::prelude::*;

/// No neighbourhood is smaller.
const SMALLEST: usize = 3;

/// For each point: k*, and how many neighbours lie within `ratio` times the distance to the k*-th.
///
/// k* is the first k at which the point and its neighbour k + 1 differ in density: where the
/// likelihood ratio `-2 k ln(4 V V' / (V + V')^2)` of their k-neighbour volumes passes
/// `threshold`. Each list has `width` entries.
pub fn counts(
    (indices, distances, width): (&[usize], &[f64], usize),
    dimension: f64,
    threshold: f64,
    ratio: f64,
) -> (Vec<usize>, Vec<usize>) {
    // The statistic is 4 k ln cosh(d ln(r / r') / 2), so the test is a limit on r / r'.
    let limit = |k: usize| (2.0 * (threshold / (4 * k) as f64).exp().acosh() / dimension).exp();
    let limits: Vec<f64> = (0..width).map(limit).collect();
    let count = |(neighbors, radii): (&[usize], &[f64])| {
        let differs = |&k: &usize| {
            let (own, other) = (radii[k - 1], distances[neighbors[k] * width + k - 1]);
            own.max(other) > limits[k] * own.min(other)
        };
        let size = (SMALLEST..width).find(differs).unwrap_or(width);
        (size, radii.partition_point(|&radius| radius < ratio * radii[size - 1]))
    };
    indices.par_chunks(width).zip(distances.par_chunks(width)).map(count).unzip()
}
