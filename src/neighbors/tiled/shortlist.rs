//! The rows that could still be among one query's neighbours.
//!
//! The k-th smallest upper bound so far is the query's limit. True distances wait until the end,
//! since most rows that come within a limit are left behind by it.

use std::collections::BinaryHeap;

use crate::neighbors::Task;
use crate::neighbors::lists::List;

/// The limit of a query that wants no more rows.
pub const CLOSED: f32 = f32::NEG_INFINITY;
/// Limits are widened by this factor, which covers the rounding of the bounds in float32.
pub const WIDENING: f32 = 1.0 + 16.0 * f32::EPSILON;

/// What the shortlists of a search share.
pub struct Rules<'a> {
    pub task: &'a Task<'a>,
    pub k: usize,
    /// A true distance of 1, in the units of the bounds.
    pub stretch: f64,
    /// A query that needs more true distances than this is given up.
    pub budget: usize,
}

impl Rules<'_> {
    pub fn limit_for(&self, distance: f64) -> f32 {
        (distance * self.stretch) as f32 * WIDENING
    }

    /// The most rows that wait. Ties, or rows that the code cannot tell apart, must not pile up.
    fn crowd(&self) -> usize {
        8 * self.k + 256
    }
}

/// A member of the rows, and a lower bound on its distance.
#[derive(Clone, Copy)]
struct Candidate {
    lower: f32,
    member: u32,
}

pub struct Shortlist<'a> {
    position: usize,
    list: List<'a>,
    /// The `k` smallest upper bounds, as bits, which sort as they do.
    uppers: BinaryHeap<u32>,
    waiting: Vec<Candidate>,
    n_measured: usize,
}

impl<'a> Shortlist<'a> {
    /// The shortlist of the query at `position`, whose result goes to `list`.
    pub fn new(position: usize, list: List<'a>, k: usize) -> Self {
        let (uppers, waiting) = (BinaryHeap::with_capacity(k), Vec::with_capacity(4 * k + 20));
        Self { position, list, uppers, waiting, n_measured: 0 }
    }

    /// Takes a row whose lower bound is within `limit`, and lowers that if it can.
    #[inline(always)]
    pub fn offer(
        &mut self,
        member: usize,
        [lower, upper]: [f32; 2],
        limit: &mut f32,
        rules: &Rules,
    ) {
        self.waiting.push(Candidate { lower, member: member as u32 });
        let upper = upper * WIDENING;
        if upper < *limit {
            if self.uppers.len() < rules.k {
                self.uppers.push(upper.to_bits());
            } else if let Some(mut largest) = self.uppers.peek_mut() {
                *largest = upper.to_bits();
            }
            if let Some(&largest) = self.uppers.peek().filter(|_| self.uppers.len() == rules.k) {
                *limit = limit.min(f32::from_bits(largest));
            }
        }
        if self.waiting.len() == self.waiting.capacity() {
            self.make_room(limit, rules);
        }
    }

    #[inline(never)]
    fn make_room(&mut self, limit: &mut f32, rules: &Rules) {
        retain(&mut self.waiting, *limit);
        if self.waiting.len() >= rules.crowd() {
            self.settle(limit, rules);
        }
        self.waiting.reserve_exact(self.waiting.len() / 2);
    }

    /// Gives the waiting rows their true distances, unless that is over the budget: then the
    /// limit is [`CLOSED`], and the list is empty.
    pub fn settle(&mut self, limit: &mut f32, rules: &Rules) {
        let mut waiting = std::mem::take(&mut self.waiting);
        retain(&mut waiting, *limit);
        // The likeliest rows come first, as their true distances rule out many of the rest.
        if waiting.len() > rules.k {
            let key = |candidate: &Candidate| candidate.lower.max(0.0).to_bits();
            let rest = waiting.len() - rules.k;
            waiting.select_nth_unstable_by_key(rest, |each| std::cmp::Reverse(key(each)));
            self.measure(&waiting[rest..], limit, rules);
            waiting.truncate(rest);
            retain(&mut waiting, *limit);
        }
        self.measure(&waiting, limit, rules);
        waiting.clear();
        self.waiting = waiting;
    }

    fn measure(&mut self, candidates: &[Candidate], limit: &mut f32, rules: &Rules) {
        self.n_measured += candidates.len();
        if self.n_measured > rules.budget {
            *limit = CLOSED;
            return self.list.clear();
        }
        let members = rules.task.rows.members;
        let positions = Vec::from_iter(candidates.iter().map(|each| members[each.member as usize]));
        rules.task.measure(self.position, &positions, &mut self.list);
        *limit = limit.min(rules.limit_for(self.list.reach()));
    }
}

/// Drops the rows beyond the limit, without a branch.
fn retain(waiting: &mut Vec<Candidate>, limit: f32) {
    let mut kept = 0;
    for i in 0..waiting.len() {
        waiting[kept] = waiting[i];
        kept += usize::from(waiting[i].lower <= limit);
    }
    waiting.truncate(kept);
}
