//! Patches of the data at any scale, and their shapes.

use rayon::prelude::*;

use super::spectra;
use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::points::Points;

/// Once the wanted ranks are this close together, one sort beats a selection for each.
const DENSE_RANKS: usize = 8;

/// A distance from some centre, and the row that lies there.
pub type Neighbor = (f64, usize);

/// For each centre, its neighbours among `rows` at the given `ranks`. The nearest has rank 0.
///
/// Rows up to `window` steps from the centre do not count, and ties go to the lower row. Each
/// centre costs a pass over the rows, however high the ranks are, so this suits a few centres.
pub fn neighbors_at_ranks(
    points: &Points,
    rows: &[usize],
    centers: &[usize],
    ranks: &[usize],
    window: usize,
    control: &Control,
) -> Result<Vec<Vec<Neighbor>>> {
    ensure!(ranks.is_sorted_by(|a, b| a < b), "the ranks must ascend");
    control.expect(centers.len());
    let around = |distances: &mut Vec<f64>, &center: &usize| {
        points.distances_to(center, points, rows, distances);
        let mut others: Vec<Neighbor> =
            distances.iter().copied().zip(rows.iter().copied()).collect();
        others.retain(|&(_, row)| row.abs_diff(center) > window);
        ensure!(ranks.last() < Some(&others.len()), "row {center} has too few neighbours");
        place_ranks(&mut others, ranks, 0);
        control.advance(1).map(|()| ranks.iter().map(|&rank| others[rank]).collect())
    };
    centers.par_iter().map_init(|| vec![0.0; rows.len()], around).collect()
}

/// Puts at each of `ranks` what a sort would put there. `neighbors` starts at the rank `first`.
fn place_ranks(neighbors: &mut [Neighbor], ranks: &[usize], first: usize) {
    // Distances are not negative, so their bits sort as they do.
    let key = |&(distance, row): &Neighbor| u128::from(distance.to_bits()) << 64 | row as u128;
    if ranks.is_empty() {
        return;
    }
    if neighbors.len() <= DENSE_RANKS * ranks.len() {
        return neighbors.sort_unstable_by_key(key);
    }
    let middle = first + neighbors.len() / 2;
    let pivot = ranks.partition_point(|&rank| rank < middle).min(ranks.len() - 1);
    let (nearer, _, farther) = neighbors.select_nth_unstable_by_key(ranks[pivot] - first, key);
    place_ranks(nearer, &ranks[..pivot], first);
    place_ranks(farther, &ranks[pivot + 1..], ranks[pivot] + 1);
}

/// The principal components of some rows.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The root mean square distance from the centroid.
    pub spread: f64,
    /// Each component's fraction of the variance, in descending order. There is one for each row.
    /// Some are negative if the distances are not Euclidean.
    pub fractions: Vec<f64>,
}

impl Shape {
    fn of(rows: &[usize], (scatter, unit): (Vec<f64>, f64)) -> Result<Self> {
        let total: f64 = scatter.iter().sum();
        ensure!(total > 0.0, "the {} rows of a patch are all equal", rows.len());
        let mut fractions: Vec<f64> = scatter.iter().rev().map(|part| part / total).collect();
        fractions.resize(rows.len(), 0.0);
        Ok(Self { spread: unit * (total / rows.len() as f64).sqrt(), fractions })
    }
}

/// The shape of each patch.
pub fn shapes(points: &Points, patches: &[&[usize]], control: &Control) -> Result<Vec<Shape>> {
    let batches = patches
        .chunk_by(|a, b| a.len() == b.len())
        .flat_map(|scale| scale.chunks(spectra::batch_length(points, scale[0].len())));
    let of_batch = |batch: &[&[usize]]| {
        let scatters = batch.iter().zip(spectra::scatters(points, batch)?);
        scatters.map(|(rows, scatter)| Shape::of(rows, scatter)).collect()
    };
    measure_batches(&Vec::from_iter(batches), control, of_batch)
}

/// In parallel, from the last batch. That has the largest patches, and the others run beside it.
pub(super) fn measure_batches<T: Send>(
    batches: &[&[&[usize]]],
    control: &Control,
    measure: impl Fn(&[&[usize]]) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let of_batch = |batch: &&[&[usize]]| {
        ensure!(batch.iter().all(|rows| rows.len() > 1), "each patch needs at least two rows");
        control.check().and_then(|()| measure(batch))
    };
    let descending = batches.par_iter().rev().with_max_len(1);
    let found: Vec<Vec<T>> = descending.map(of_batch).collect::<Result<_>>()?;
    Ok(found.into_iter().rev().flatten().collect())
}
