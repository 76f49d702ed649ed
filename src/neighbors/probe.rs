//! What the neighbours within a small sample say about those among all rows.

use super::{Block, Exclusion, NeighborLists, Scan, Task, search};
use crate::Result;
use crate::numeric::stats::{self, spread_sample};

/// The length of the sample's lists.
const RANKS: usize = 4;
/// Rows within this fraction of the size of the data lie in one cluster.
pub const CLOSE: f64 = 1.0 / 24.0;
const MIN_SAMPLE: usize = 12;
const MAX_SAMPLE: usize = 700;

/// The distances in a sample of the root of the number of rows. That costs one for each row.
pub(super) struct Probe {
    /// The positions of the sample.
    pub positions: Vec<usize>,
    /// Their nearest distances within the sample, ascending.
    pub radii: Vec<[f64; RANKS]>,
    /// The usual distance between two rows, and one that few pairs exceed.
    pub usual: f64,
    pub far: f64,
    /// The dimension that the sample shows, and with it the usual distance to a k-th neighbour.
    pub dimension: f64,
    pub reach: f64,
    k: f64,
    n_rows: f64,
}

impl Probe {
    /// There must be at least [`MIN_SAMPLE`] rows.
    pub fn of(task: &Task, k: usize) -> Result<Self> {
        let (points, n_rows) = (task.rows.points, task.rows.len());
        let size = n_rows.isqrt().min(n_rows / 32).clamp(MIN_SAMPLE, MAX_SAMPLE);
        let positions = Vec::from_iter(spread_sample(task.rows.members, size));
        let (sample, control) = (Block::new(points, &positions), &task.control.unreported());
        let NeighborLists { distances, .. } =
            search(sample, sample, RANKS, Exclusion::default(), &Scan, control)?;
        let radii: Vec<[f64; RANKS]> = distances.as_chunks().0.to_vec();

        // The golden ratio pairs rows at all offsets, however the data is sorted.
        let partner =
            |i: usize| (i + 1 + ((i as f64 * 0.618).fract() * (size - 1) as f64) as usize) % size;
        let mut apart =
            Vec::from_iter((0..size).map(|i| points.distance(positions[i], positions[partner(i)])));
        let mut growths = Vec::from_iter(radii.iter().map(|r| (r[RANKS - 1] / r[0]).ln()));
        // The median of the logarithm of the fourth radius over the first is 1.58 / d.
        let dimension =
            (1.58 / stats::median(&mut growths)).max(1.0).min(points.n_features() as f64);
        let last = stats::median(&mut Vec::from_iter(radii.iter().map(|r| r[RANKS - 1])));
        let (k, n_rows) = (k as f64, n_rows as f64);
        Ok(Self {
            usual: stats::median(&mut apart),
            far: stats::quantile(&mut apart, 0.9),
            reach: last * (k / n_rows * size as f64 / RANKS as f64).powf(dimension.recip()),
            positions,
            radii,
            dimension,
            k,
            n_rows,
        })
    }

    /// The dimension that a tree would meet. Many small clusters show only as a few close pairs,
    /// and a tree parts them as it would points on a line.
    pub fn dimension_for_tree(&self) -> f64 {
        let n_close = self.radii.iter().filter(|radii| radii[0] < CLOSE * self.far).count();
        if n_close >= 6 { 1.0 } else { self.dimension }
    }

    /// The usual number of rows that are less than `margin` beyond a query's k-th neighbour.
    pub fn rows_within(&self, margin: f64) -> f64 {
        (self.k * (1.0 + margin / self.reach).powf(self.dimension)).min(self.n_rows)
    }
}
