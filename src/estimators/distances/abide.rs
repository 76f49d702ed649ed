//! The counts behind Di Noia and others' adaptive binomial estimator.

use rayon::prelude::*;

/// No neighbourhood is smaller.
const SMALLEST: usize = 3;

/// For each point: k*, and how many neighbours lie within `ratio` times the distance to the k*-th.
///
/// k* is the first k at which the point and its neighbour k + 1 differ in density: where the
/// likelihood ratio `-2 k ln(4 V V' / (V + V')^2)` of their k-neighbour volumes passes
/// `threshold`. Each list has `width` entries, which `neighbor` and `radius` give by point and rank.
pub fn counts(
    [n_points, width]: [usize; 2],
    neighbor: impl Fn(usize, usize) -> usize + Sync,
    radius: impl Fn(usize, usize) -> f64 + Sync,
    (dimension, threshold, ratio): (f64, f64, f64),
) -> (Vec<usize>, Vec<usize>) {
    // The statistic is 4 k ln cosh(d ln(r / r') / 2), so the test is a limit on r / r'.
    let limit = |k: usize| (2.0 * (threshold / (4 * k) as f64).exp().acosh() / dimension).exp();
    let (limits, ranks): (Vec<f64>, Vec<usize>) = (0..width).map(|k| (limit(k), k)).unzip();
    let count = |point: usize| {
        let differs = |&k: &usize| {
            let (own, other) = (radius(point, k - 1), radius(neighbor(point, k), k - 1));
            own.max(other) > limits[k] * own.min(other)
        };
        let size = (SMALLEST..width).find(differs).unwrap_or(width);
        let inner = ratio * radius(point, size - 1);
        (size, ranks.partition_point(|&rank| radius(point, rank) < inner))
    };
    (0..n_points).into_par_iter().map(count).unzip()
}
