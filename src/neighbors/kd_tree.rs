//! The back end on kiddo's kd-tree.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::backend::{Backend, Task};
use super::lists::List;
use super::{Block, Exclusion, NeighborLists};
use crate::error::ensure;
use crate::points::{Dense, Points};
use crate::{Error, Result, memory};

const MAX_FEATURES: usize = 3;
/// The tree must return every excluded row too, so wide windows are better served elsewhere.
const MAX_WINDOW: usize = 4;
const PACKET: usize = 256;

pub(super) fn suits(dense: &Dense, exclusion: Exclusion) -> bool {
    supports(dense) && exclusion.window <= MAX_WINDOW
}

fn supports(dense: &Dense) -> bool {
    dense.n_features() <= MAX_FEATURES && dense.is_flat()
}

/// A kd-tree, for Euclidean data with up to three features.
#[derive(Clone, Copy, Debug)]
pub struct KdTree;

impl Backend for KdTree {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let (queries, rows) = match (task.queries.points, task.rows.points) {
            (Points::Dense(queries), Points::Dense(rows)) if supports(rows) => (queries, rows),
            _ => {
                return Err(Error::Invalid(format!(
                    "the kd-tree needs dense Euclidean data with at most {MAX_FEATURES} features"
                )));
            }
        };
        ensure!(u32::try_from(task.rows.len()).is_ok(), "the kd-tree holds fewer than 2^32 rows");
        memory::require(100.0 * task.rows.len() as f64, || "the kd-tree".to_owned())?;
        // kiddo cycles through the axes blindly, so a constant column would waste levels. Leaving
        // it out can only shorten distances, which the certificate allows for.
        match rows.varying_columns(task.rows.members)[..] {
            [] => search_columns(task, queries, rows, [0], lists),
            [x] => search_columns(task, queries, rows, [x], lists),
            [x, y] => search_columns(task, queries, rows, [x, y], lists),
            _ => search_columns(task, queries, rows, [0, 1, 2], lists),
        }
    }
}

fn search_columns<const D: usize>(
    task: &Task,
    queries: &Dense,
    rows: &Dense,
    columns: [usize; D],
    lists: &mut NeighborLists,
) -> Result<()> {
    let unit = unit([queries, rows]);
    let locate = |dense: &Dense, block: &Block, member: usize| {
        let row = dense.row(block.members[member]);
        columns.map(|column| row.get(column) / unit)
    };
    let entries: Vec<[f64; D]> = (0..task.rows.len())
        .into_par_iter()
        .map(|member| locate(rows, &task.rows, member))
        .collect();
    let tree = ImmutableKdTree::<f64, D>::new_from_slice_parallel(&entries)
        .map_err(|error| Error::Internal(format!("cannot build the kd-tree: {error}")))?;
    drop(entries);

    // In the tree's own order, consecutive queries visit the same leaves.
    let order: Vec<usize> = if task.queries.is(&task.rows) {
        tree.iter().map(|(member, _)| member as usize).collect()
    } else {
        (0..task.queries.len()).collect()
    };
    let first_count = task.n_nearest(lists.k + 1);

    // kiddo rounds differently and promises no order for ties. So a list counts only once the
    // farthest row that the tree returned is clearly beyond the list's reach.
    let fill = |query: usize, list: &mut List, positions: &mut Vec<usize>| {
        let point = locate(queries, &task.queries, query);
        let mut count = NonZero::new(first_count).unwrap_or(NonZero::<usize>::MIN);
        loop {
            task.control.check()?;
            let found = tree.query(&point).nearest_n::<SquaredEuclidean<f64>>(count).execute();
            positions.clear();
            positions
                .extend(found.iter().map(|neighbor| task.rows.members[neighbor.item as usize]));
            positions.retain(|&position| task.allows(task.queries.members[query], position));
            task.measure(task.queries.members[query], positions, list);
            let farthest = found.last().map_or(0.0, |neighbor| neighbor.distance);
            let is_certain = farthest > (list.reach() / unit).powi(2) * (1.0 + 1e-12) + 1e-290;
            if is_certain || count.get() >= task.rows.len() {
                return Ok(());
            }
            list.clear();
            count = count.saturating_add(count.get());
        }
    };
    lists
        .lists_in(&order)
        .chunks(PACKET)
        .zip(order.par_chunks(PACKET))
        .with_max_len(1)
        .try_for_each(|(mut lists, queries)| {
            lists.iter().for_each(List::prefetch);
            let mut positions = Vec::new();
            queries
                .iter()
                .zip(&mut lists)
                .try_for_each(|(&query, list)| fill(query, list, &mut positions))?;
            task.control.advance(queries.len())
        })
}

/// A power of two that brings the largest coordinate to about 1e140: squares cannot overflow, and
/// have the most room before they underflow.
fn unit(sets: [&Dense; 2]) -> f64 {
    let largest_in = |dense: &Dense| {
        let in_row = |i| (0..dense.n_features()).map(move |column| dense.row(i).get(column).abs());
        (0..dense.n_rows()).flat_map(in_row).fold(0.0, f64::max)
    };
    let largest = largest_in(sets[0]).max(largest_in(sets[1]));
    2f64.powi((largest.log2().max(-500.0) - 465.0) as i32)
}
