//! Kégl's greedy packings.

use rayon::prelude::*;

use crate::Result;
use crate::exec::Control;
use crate::points::Points;

/// Centres are measured this many at a time, since the first that is near ends the search.
const BATCH: usize = 32;

/// For each radius, how many of `rows` are farther than it from all that were taken before them.
pub fn sizes(
    points: &Points,
    rows: &[usize],
    radii: &[f64],
    control: &Control,
) -> Result<Vec<usize>> {
    let size = |&radius: &f64| {
        let (mut centers, mut buffer) = (Vec::new(), [0.0; BATCH]);
        for &row in rows {
            control.check()?;
            let is_covered = centers.chunks(BATCH).any(|batch: &[usize]| {
                let distances = &mut buffer[..batch.len()];
                points.distances_to(row, points, batch, distances);
                distances.iter().any(|&distance| distance <= radius)
            });
            if !is_covered {
                centers.push(row);
            }
        }
        Ok(centers.len())
    };
    radii.par_iter().map(size).collect()
}
