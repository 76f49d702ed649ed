//! The choice of the fastest exact back end. Costs are in cycles for each query, and only their
//! ratios matter.

use super::blocked::Budget;
use super::probe::Probe;
use super::{Backend, Block, Inverted, KdTree, NeighborLists, Scan, Task, search};
use super::{blocked, clusters, inverted, kd_tree, tiled};
use crate::Result;
use crate::numeric::stats::{self, spread_sample};
use crate::points::{Dense, Metric, Points};
use crate::simd::InstructionSet;

const TRIAL_QUERIES: usize = 5;

/// Whichever exact back end is the fastest for the data at hand.
#[derive(Clone, Copy, Debug)]
pub struct Fastest;

impl Backend for Fastest {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        // With so few rows or queries, building an index costs more than it saves.
        let is_tiny = task.rows.len() <= 64 || task.queries.len() <= TRIAL_QUERIES;
        match task.rows.points {
            _ if is_tiny => return Scan.propose(task, lists),
            Points::Matrix(_) => return Scan.propose(task, lists),
            Points::Dense(dense)
                if kd_tree::suits(dense, task.exclusion) && is_crowded(task, dense, lists.k)? =>
            {
                return KdTree.propose(task, lists);
            }
            Points::Sparse(sparse) if !tiled::suits(sparse) => {
                let backend: &dyn Backend = if inverted::suits(sparse) { &Inverted } else { &Scan };
                return backend.propose(task, lists);
            }
            _ => {}
        }
        let whole = TreeOrTiles(Probe::of(task, lists.k)?);
        match clusters::search(task, &whole.0, self, lists)? {
            Some(rest) => task.redo(&rest, &whole, lists).and(task.control.advance(rest.len())),
            None => whole.propose(task, lists),
        }
    }
}

/// The tree of [`blocked`] where a trial shows that it pays, and [`tiled`] otherwise.
struct TreeOrTiles(Probe);

impl Backend for TreeOrTiles {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let (probe, instructions) = (&self.0, InstructionSet::best());
        let tiles = tiled::Plan::new(task, probe, instructions);
        if let Points::Dense(dense) = task.rows.points
            && dense.metric() != Metric::Hamming
            && blocked::propose_within(
                Budget { cycles: tiles.cycles, dimension: probe.dimension },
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

/// Whether the neighbours of a few queries lie too close for the blocked search's sketch to tell
/// them apart, as on a long curve or in tight clusters.
fn is_crowded(task: &Task, dense: &Dense, k: usize) -> Result<bool> {
    let trial: Vec<usize> = spread_sample(task.queries.members, TRIAL_QUERIES).collect();
    let queries = Block { members: &trial, ..task.queries };
    let lists = search(queries, task.rows, k, task.exclusion, &Scan, &task.control.unreported())?;
    let mut reaches: Vec<f64> = lists.distances.chunks_exact(k).map(|list| list[k - 1]).collect();
    Ok(stats::quantile(&mut reaches, 0.25) < blocked::resolution(dense, task.rows.members))
}
