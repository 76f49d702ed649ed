//! The rows that could still be among one query's neighbours.
//!
//! Most rows that enter a top-k list leave it again. Between faithful rows the sketch alone
//! bounds the k-th distance from above, so true distances wait until the end, when about k rows
//! are left. Other rows get theirs at once, because nothing else could lower the limit.

use super::sketch::Sketcher;
use super::tree::{LEAF, Tree};
use super::walk::{Candidates, Collector};
use crate::neighbors::backend::Task;
use crate::neighbors::lists::List;
use crate::neighbors::select::{NO_LIMIT, bound_on_kth};
use crate::simd::{LANES, Simd};

/// What the shortlists of a search share.
pub struct Context<'a> {
    pub task: &'a Task<'a>,
    pub k: usize,
    pub sketcher: &'a Sketcher,
    pub query_tree: &'a Tree,
    pub row_tree: &'a Tree,
}

impl Context<'_> {
    /// So many waiting rows are worth the selection that lowers the limit.
    fn crowd(&self) -> usize {
        2 * self.k + 8
    }

    /// The entries that a query needs: for a crowd, one more leaf, and padding.
    pub fn capacity(&self) -> usize {
        (self.crowd() + LEAF + LANES).next_multiple_of(LANES)
    }
}

/// The rows that wait for their true distance.
pub struct Waiting<'a> {
    pub squared: &'a mut [i32],
    pub positions: &'a mut [usize],
    pub len: usize,
}

impl Waiting<'_> {
    #[inline(always)]
    fn bound_on_kth<S: Simd>(&mut self, simd: S, k: usize) -> i32 {
        self.squared[self.len..][..LANES].fill(NO_LIMIT);
        bound_on_kth(simd, &self.squared.as_chunks().0[..self.len.div_ceil(LANES)], k)
    }

    /// Drops the rows beyond the limit, without a branch.
    #[inline(always)]
    fn retain(&mut self, limit: i32) {
        let (squared, positions) = (&mut self.squared[..self.len], &mut self.positions[..self.len]);
        let mut kept = 0;
        for i in 0..squared.len() {
            let value = squared[i];
            (squared[kept], positions[kept]) = (value, positions[i]);
            kept += usize::from(value <= limit);
        }
        self.len = kept;
    }
}

pub struct Shortlist<'a, 'b> {
    context: &'a Context<'a>,
    position: usize,
    is_faithful: bool,
    limit: i32,
    list: &'a mut List<'b>,
    waiting: Waiting<'a>,
    /// The true distances so far.
    pub n_measured: usize,
}

impl<'a, 'b> Shortlist<'a, 'b> {
    /// The shortlist of the query in `slot`, whose result goes to `list`.
    pub fn new(
        context: &'a Context,
        slot: usize,
        list: &'a mut List<'b>,
        waiting: Waiting<'a>,
    ) -> Self {
        let (position, is_faithful) =
            (context.query_tree.positions[slot], context.query_tree.is_faithful(slot));
        let reach = context.task.reach(context.query_tree.members[slot]);
        let limit = context.sketcher.limit_for_distance(reach);
        Self { context, position, is_faithful, limit, list, waiting, n_measured: 0 }
    }

    /// Lowers the limit to what `k` faithful rows within this squared sketch distance allow.
    #[inline(always)]
    fn follow_sketch(&mut self, squared: i32) {
        self.limit = self.limit.min(self.context.sketcher.limit_for_sketch(squared));
    }

    #[inline(always)]
    fn follow_list(&mut self) {
        self.limit = self.limit.min(self.context.sketcher.limit_for_distance(self.list.reach()));
    }

    #[inline(always)]
    fn tighten<S: Simd>(&mut self, simd: S) {
        let bound = self.waiting.bound_on_kth(simd, self.context.k);
        self.follow_sketch(bound);
        self.waiting.retain(self.limit);
    }

    /// Gives the waiting rows their true distances.
    #[inline(always)]
    fn settle(&mut self) {
        let positions = &self.waiting.positions[..std::mem::take(&mut self.waiting.len)];
        self.n_measured += positions.len();
        self.context.task.measure(self.position, positions, self.list);
    }

    #[inline(never)]
    fn measure_at_once(&mut self, candidates: Candidates) {
        let Context { task, row_tree, .. } = self.context;
        for (slot, squared) in candidates {
            let position = row_tree.positions[slot];
            if squared <= self.limit && task.allows(self.position, position) {
                let distance =
                    task.queries.points.distance_to(self.position, task.rows.points, position);
                self.list.offer(task.rows.first_row + position, distance);
                self.n_measured += 1;
                self.follow_list();
            }
        }
    }
}

impl Collector for Shortlist<'_, '_> {
    #[inline(always)]
    fn limit(&self) -> i32 {
        self.limit
    }

    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, candidates: Candidates) {
        let Context { task, row_tree, .. } = self.context;
        let unfaithful = if self.is_faithful {
            row_tree.leaf(candidates.leaf).summary.unfaithful
        } else {
            u64::MAX
        };
        // As locals, these need not be loaded again after each store.
        let (task, query, in_slots) = (**task, self.position, &row_tree.positions[..]);
        let (distances, positions) = (&mut *self.waiting.squared, &mut *self.waiting.positions);
        let mut len = self.waiting.len;
        for (slot, squared) in candidates.only(!unfaithful) {
            let position = in_slots[slot];
            (distances[len], positions[len]) = (squared, position);
            len += usize::from(task.allows(query, position));
        }
        self.waiting.len = len;
        if len >= self.context.crowd() {
            self.tighten(simd);
            // Ties, or rows closer together than the sketch resolves, must not pile up.
            if self.waiting.len >= self.context.crowd() {
                self.settle();
                self.follow_list();
            }
        }
        if !candidates.only(unfaithful).is_empty() {
            self.measure_at_once(candidates.only(unfaithful));
        }
    }

    #[inline(always)]
    fn preview<S: Simd>(&mut self, simd: S, squared: &[[i32; LANES]]) {
        if self.context.k <= List::FEW {
            self.list.prefetch();
        }
        if self.is_faithful {
            self.follow_sketch(bound_on_kth(simd, squared, self.wanted()));
        }
    }

    #[inline(always)]
    fn wanted(&self) -> usize {
        self.context.task.exclusion.most_rows().saturating_add(self.context.k)
    }

    #[inline(always)]
    fn close<S: Simd>(&mut self, simd: S) {
        let k = self.context.k;
        if self.waiting.len > k + 2 + k / 16 {
            self.tighten(simd);
        }
        self.settle();
    }
}
