//! The seam that every search passes.

use std::any::Any;
use std::sync::Arc;

use rayon::prelude::*;

use super::lists::List;
use super::{Block, Exclusion, Memo, NeighborLists};
use crate::Result;
use crate::error::ensure;
use crate::exec::Control;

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
    /// For each query, a distance beyond which no row is wanted, if that is known.
    pub(super) reaches: Option<&'a [f64]>,
    /// What earlier searches have built on these rows, if later ones may follow.
    pub(super) memo: Option<&'a Memo>,
    /// Takes one step of progress for each query.
    pub control: &'a Control,
}

impl Task<'_> {
    /// Each query's `k` nearest rows. Those beyond its [reach](Self::reach) may be missing.
    pub(super) fn run(&self, k: usize, backend: &dyn Backend) -> Result<NeighborLists> {
        ensure!(
            self.queries.points.is_comparable(self.rows.points),
            "the queries and the rows differ in their features or their metric"
        );
        let mut lists = NeighborLists::empty(self.queries.len(), k, self.control)?;
        if !self.queries.is_empty() && !self.rows.is_empty() {
            self.control.expect(self.queries.len());
            backend.propose(self, &mut lists)?;
        }
        Ok(lists)
    }

    /// The same for some members of the queries, among some members of the rows or all of them.
    pub(super) fn search_part(
        &self,
        queries: &[usize],
        rows: Option<&[usize]>,
        k: usize,
        backend: &dyn Backend,
    ) -> Result<NeighborLists> {
        let positions = |block: &Block, members: &[usize]| {
            Vec::from_iter(members.iter().map(|&member| block.members[member]))
        };
        let memo = self.memo.filter(|_| rows.is_none());
        let reaches = Vec::from_iter(queries.iter().map(|&query| self.reach(query)));
        let (queries, rows) =
            (positions(&self.queries, queries), rows.map(|rows| positions(&self.rows, rows)));
        let rows = Block { members: rows.as_deref().unwrap_or(self.rows.members), ..self.rows };
        let is_mutual = self.queries.is(&self.rows) && queries == rows.members;
        let queries = if is_mutual { rows } else { Block { members: &queries, ..self.queries } };
        let control = &self.control.unreported();
        Task { queries, rows, reaches: Some(&reaches), memo, control, ..*self }.run(k, backend)
    }

    /// Replaces the lists of some queries with what `backend` finds.
    pub fn redo(
        &self,
        queries: &[usize],
        backend: &dyn Backend,
        lists: &mut NeighborLists,
    ) -> Result<()> {
        let found = self.search_part(queries, None, lists.k, backend)?;
        queries.iter().enumerate().for_each(|(i, &query)| lists.copy_list(query, &found, i));
        Ok(())
    }

    /// Something that depends on the rows alone, from the memo if there is one.
    pub(super) fn prepared<T: Any + Send + Sync>(
        &self,
        name: &'static str,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        match self.memo {
            Some(memo) => memo.part(name, build),
            None => build().map(Arc::new),
        }
    }

    /// The queries that share the cost of what is [prepared](Self::prepared).
    pub(super) fn n_sharing(&self) -> usize {
        self.memo.map_or(self.queries.len(), Memo::n_queries)
    }

    /// The distance beyond which a member of `queries` wants no row.
    #[inline]
    pub fn reach(&self, query: usize) -> f64 {
        self.reaches.map_or(f64::INFINITY, |reaches| reaches[query])
    }

    /// How many of a query's nearest rows are sure to hold `k` that may be its neighbours.
    pub fn n_nearest(&self, k: usize) -> usize {
        k.saturating_add(self.exclusion.most_rows()).min(self.rows.len())
    }

    /// Proposes members of `rows` to each member of `queries` from `first` on, once. They may
    /// repeat or be excluded.
    pub fn offer(&self, first: usize, proposals: &[Vec<usize>], lists: &mut NeighborLists) {
        let queries = lists.lists().zip(self.queries.members).skip(first);
        queries.zip(proposals).for_each(|((mut list, &position), members)| {
            let mut positions =
                Vec::from_iter(members.iter().map(|&member| self.rows.members[member]));
            positions.retain(|&other| self.allows(position, other));
            positions.sort_unstable();
            positions.dedup();
            self.measure(position, &positions, &mut list);
        });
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
