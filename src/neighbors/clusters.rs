//! Clusters so tight, against the whole data, that integers cannot tell their rows apart.
//!
//! Each is searched by itself, in a frame of its own. A list is final if its reach lies within the
//! ball that was searched, by the triangle inequality.

use rayon::prelude::*;

use super::probe::{CLOSE, Probe};
use super::{Backend, Block, NeighborLists, Task};
use crate::Result;

/// Distances that differ by less than this fraction of the data's size are hard to rank.
const RESOLUTION: f64 = 1e-3;

/// The lists of the queries in tight clusters are filled by `backend`. Returns the other queries.
pub(super) fn search(
    task: &Task,
    probe: &Probe,
    backend: &dyn Backend,
    lists: &mut NeighborLists,
) -> Result<Option<Vec<usize>>> {
    let (radius, resolution) = (CLOSE * probe.far, RESOLUTION * probe.far);
    let close = Vec::from_iter(probe.radii.iter().filter(|radii| radii[2] < radius));
    let n_unresolved = close.iter().filter(|radii| radii[2] - radii[0] < resolution / 2.0).count();
    // On a curve a few are so by chance.
    if n_unresolved < (close.len() / 10).max(3) {
        return Ok(None);
    }
    let is_mutual = task.queries.is(&task.rows);
    let mut is_done = vec![false; task.queries.len()];
    let mut leaders: Vec<usize> = Vec::new();
    for (&leader, _) in probe.positions.iter().zip(&probe.radii).filter(|(_, r)| r[0] < radius) {
        if leaders.iter().any(|&other| task.rows.points.distance(leader, other) < radius) {
            continue;
        }
        leaders.push(leader);
        let to_rows = distances_from(task, leader, &task.rows);
        let to_others = (!is_mutual).then(|| distances_from(task, leader, &task.queries));
        let to_queries = to_others.as_ref().unwrap_or(&to_rows);
        let is_wanted = |&query: &usize| !is_done[query] && to_queries[query] <= 1.5 * radius;
        let queries = Vec::from_iter((0..to_queries.len()).filter(is_wanted));
        let rows = Vec::from_iter((0..to_rows.len()).filter(|&row| to_rows[row] <= 2.0 * radius));
        // The ball must shrink, or the search within it might never end.
        if rows.len() <= lists.k || 20 * rows.len() > 19 * task.rows.len() {
            continue;
        }
        let found = task.search_part(&queries, Some(&rows), lists.k, backend)?;
        for (i, &query) in queries.iter().enumerate() {
            let reach = found.distances[(i + 1) * lists.k - 1].min(task.reach(query));
            if to_queries[query] + reach < 1.99 * radius {
                lists.copy_list(query, &found, i);
                is_done[query] = true;
            }
        }
    }
    let rest = Vec::from_iter((0..is_done.len()).filter(|&query| !is_done[query]));
    task.control.advance(is_done.len() - rest.len())?;
    Ok(Some(rest))
}

/// From one of the task's rows to each member of a block.
fn distances_from(task: &Task, position: usize, block: &Block) -> Vec<f64> {
    let mut distances = vec![0.0; block.len()];
    (distances.par_chunks_mut(1024).zip(block.members.par_chunks(1024))).for_each(
        |(out, members)| task.rows.points.distances_to(position, block.points, members, out),
    );
    distances
}
