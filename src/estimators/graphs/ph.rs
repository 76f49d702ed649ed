//! The persistent homology dimension in degree 0, where the intervals are a spanning tree's edges.

use rand::seq::index;
use rayon::prelude::*;

use crate::Result;
use crate::exec::Control;
use crate::geometry::spanning::SpanningTrees;
use crate::numeric::random;

/// `ln(sum of length^alpha)` for the tree of a random subset of `members`, for each of `sizes`.
pub fn log_lengths(
    trees: &SpanningTrees,
    members: &[usize],
    (sizes, alpha, seed): (&[usize], f64, u64),
    control: &Control,
) -> Result<Vec<f64>> {
    control.expect(sizes.len());
    let log_length = |(task, &size): (usize, &usize)| {
        let chosen = index::sample(&mut random::stream(seed, &[task]), members.len(), size);
        let mut subset: Vec<usize> = chosen.iter().map(|i| members[i]).collect();
        subset.sort_unstable();
        let tree = trees.tree(&subset, control)?;
        // In units of the longest edge, no power can overflow.
        let unit = tree.iter().map(|edge| edge.length).fold(0.0, f64::max);
        let sum: f64 = tree.iter().map(|edge| (edge.length / unit).powf(alpha)).sum();
        control.advance(1).map(|()| sum.ln() + alpha * unit.ln())
    };
    sizes.par_iter().enumerate().map(log_length).collect()
}
