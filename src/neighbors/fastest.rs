//! The choice of the fastest exact back end. Costs are in cycles for each query, and only their
//! ratios matter.

use super::blocked::Budget;
use super::probe::Probe;
use super::{Backend, Blocked, Inverted, KdTree, NeighborLists, Scan, Task};
use super::{blocked, clusters, inverted, kd_tree, tiled};
use crate::Result;
use crate::points::{Metric, Points};
use crate::simd::InstructionSet;

/// With so few rows or queries, building an index costs more than it saves.
const FEW_ROWS: usize = 64;
const FEW_QUERIES: usize = 5;
/// With so few rows and features, any search takes less time than the choice of one.
const ROWS_WITHOUT_PROBE: usize = 256;

/// Whichever exact back end is the fastest for the data at hand.
#[derive(Clone, Copy, Debug)]
pub struct Fastest;

impl Backend for Fastest {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let is_tiny = task.rows.len() <= FEW_ROWS || task.n_sharing() <= FEW_QUERIES;
        // The kd-tree, the inverted index and the clusters are not kept in a memo.
        let are_few = task.queries.len() <= FEW_QUERIES;
        match task.rows.points {
            _ if is_tiny => return Scan.propose(task, lists),
            Points::Matrix(_) => return Scan.propose(task, lists),
            Points::Dense(dense)
                if task.rows.len() <= ROWS_WITHOUT_PROBE
                    && blocked::suits(dense)
                    && dense.n_features() <= ROWS_WITHOUT_PROBE =>
            {
                return Blocked(InstructionSet::best()).propose(task, lists);
            }
            Points::Sparse(sparse) if !tiled::suits(sparse) => {
                let backend: &dyn Backend =
                    if inverted::suits(sparse) && !are_few { &Inverted } else { &Scan };
                return backend.propose(task, lists);
            }
            _ => {}
        }
        let probe = &*task.prepared("probe", || Probe::of(task, lists.k))?;
        if are_few {
            return TreeOrTiles(probe).propose(task, lists);
        }
        // On a long curve, neighbours lie too close for a sketch.
        if let Points::Dense(dense) = task.rows.points
            && kd_tree::suits(dense, task.exclusion)
            && probe.reach < blocked::resolution(dense, task.rows.members)
        {
            return KdTree.propose(task, lists);
        }
        let whole = TreeOrTiles(probe);
        match clusters::search(task, probe, self, lists)? {
            Some(rest) => task.redo(&rest, &whole, lists).and(task.control.advance(rest.len())),
            None => whole.propose(task, lists),
        }
    }
}

/// The tree of [`blocked`] where a trial shows that it pays, and [`tiled`] otherwise.
struct TreeOrTiles<'a>(&'a Probe);

impl Backend for TreeOrTiles<'_> {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let (probe, instructions) = (self.0, InstructionSet::best());
        let tiles = tiled::Plan::new(task, probe, instructions);
        if let Points::Dense(dense) = task.rows.points
            && dense.metric() != Metric::Hamming
            && blocked::propose_within(
                Budget { cycles: tiles.cycles, dimension: probe.dimension_for_tree() },
                task,
                lists,
                instructions,
            )?
        {
            return Ok(());
        }
        tiles.backend.propose(task, lists)
    }
}
