//! Summaries of samples.

use rayon::prelude::*;

/// The value with `fraction` of the sample below it. Reorders the sample, which must not be empty.
pub fn quantile(sample: &mut [f64], fraction: f64) -> f64 {
    let rank = ((sample.len() as f64 * fraction) as usize).min(sample.len() - 1);
    order_statistic(sample, rank)
}

/// The value with `rank` others below it. Reorders the sample.
pub fn order_statistic(sample: &mut [f64], rank: usize) -> f64 {
    *sample.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The upper median. Reorders the sample, which must not be empty.
pub fn median(sample: &mut [f64]) -> f64 {
    quantile(sample, 0.5)
}

/// Sums `terms` over the items in parallel, in fixed blocks so that threads change no bit.
pub fn sums<T: Sync, const N: usize>(
    items: &[T],
    terms: impl Fn(&T) -> [f64; N] + Sync,
) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|i| a[i] + b[i]);
    let blocks: Vec<[f64; N]> =
        items.par_chunks(1024).map(|block| block.iter().map(&terms).fold([0.0; N], add)).collect();
    blocks.into_iter().fold([0.0; N], add)
}

/// Up to `size` items, evenly spread over the slice.
pub fn spread_sample<T: Copy>(items: &[T], size: usize) -> impl Iterator<Item = T> {
    let size = size.min(items.len());
    (0..size).map(move |i| items[i * items.len() / size])
}
