//! The seam that every search passes, and the choice of the fastest back end.

use super::lists::List;
use super::{Block, Blocked, Exclusion, Inverted, KdTree, NeighborLists, Scan, search};
use super::{blocked, inverted, kd_tree};
use crate::Result;
use crate::exec::Control;
use crate::numeric::stats::{self, spread_sample};
use crate::points::{Dense, Points};
use crate::simd::InstructionSet;

const TRIAL_QUERIES: usize = 5;

/// A way to find the rows that may be among each query's nearest.
pub trait Backend: Sync {
    /// Fills the empty `lists`, through [`Task::offer`].
    ///
    /// The result is exact if each query is offered its [`Task::n_nearest`] nearest rows, and any
    /// that tie with the last of them. Further rows do no harm.
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()>;
}

/// One search, as a back end sees it.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// The points whose neighbours are wanted.
    pub queries: Block<'a>,
    /// The points among which to find them.
    pub rows: Block<'a>,
    pub(super) exclusion: Exclusion,
    /// Takes one step of progress for each query.
    pub control: &'a Control,
}

impl Task<'_> {
    /// How many of a query's nearest rows are sure to hold `k` that may be its neighbours.
    pub fn n_nearest(&self, k: usize) -> usize {
        k.saturating_add(self.exclusion.most_rows()).min(self.rows.len())
    }

    /// Proposes members of `rows` to a member of `queries`, once. They may repeat or be excluded.
    pub fn offer(&self, query: usize, members: &[usize], lists: &mut NeighborLists) {
        let position = self.queries.members[query];
        let mut positions = Vec::from_iter(members.iter().map(|&member| self.rows.members[member]));
        positions.retain(|&other| self.allows(position, other));
        positions.sort_unstable();
        positions.dedup();
        self.measure(position, &positions, &mut lists.list(query));
    }

    /// Whether a row may be a query's neighbour. Both are positions in their blocks' points.
    #[inline(always)]
    pub(super) fn allows(&self, query: usize, position: usize) -> bool {
        self.exclusion.allows(self.queries.first_row + query, self.rows.first_row + position)
    }

    /// Offers the rows at some positions to a query's list, at their true distances.
    pub(super) fn measure(&self, query: usize, positions: &[usize], list: &mut List) {
        let measure = |distances: &mut [f64]| {
            self.queries.points.distances_to(query, self.rows.points, positions, distances);
        };
        if positions.len() <= List::FEW {
            let mut distances = [f64::INFINITY; List::FEW];
            measure(&mut distances);
            list.offer_few(self.rows.first_row, positions, &distances);
        } else {
            let mut distances = vec![0.0; positions.len()];
            list.prefetch();
            measure(&mut distances);
            list.offer_many(self.rows.first_row, positions, &distances);
        }
    }
}

/// Whichever exact back end is the fastest for the data at hand.
#[derive(Clone, Copy, Debug)]
pub struct Fastest;

impl Backend for Fastest {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        // With so few rows or queries, building an index costs more than it saves.
        let is_tiny = task.rows.len() <= 64 || task.queries.len() <= TRIAL_QUERIES;
        let backend: &dyn Backend = match task.rows.points {
            _ if is_tiny => &Scan,
            Points::Dense(dense)
                if kd_tree::suits(dense, task.exclusion) && is_crowded(task, dense, lists.k)? =>
            {
                &KdTree
            }
            Points::Dense(dense) if blocked::suits(dense) => &Blocked(InstructionSet::best()),
            Points::Sparse(sparse) if inverted::suits(sparse) => &Inverted,
            _ => &Scan,
        };
        backend.propose(task, lists)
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
