//! The rows that could still be among one query's neighbours.
//!
//! The k-th smallest upper bound so far is the query's limit. True distances wait until the end,
//! since most rows that come within a limit are left behind by it.

use crate::neighbors::Task;
use crate::neighbors::lists::List;
use crate::simd::prefetch;

/// The limit of a query that wants no more rows.
pub const CLOSED: f32 = f32::NEG_INFINITY;
/// Limits are widened by this factor, which covers the rounding of the bounds in float32.
pub const WIDENING: f32 = 1.0 + 16.0 * f32::EPSILON;
/// Upper bounds that move in one instruction, on any processor.
const STEP: usize = 4;

/// What the shortlists of a search share.
pub struct Rules<'a> {
    pub task: &'a Task<'a>,
    pub k: usize,
    /// A true distance of 1, in the units of the bounds.
    pub stretch: f64,
    /// A query that needs more true distances than this is given up.
    pub most_distances: usize,
    /// Whether the queries are the rows, and so long that looking a distance up beats computing it.
    pub shares_distances: bool,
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
    /// The `k` smallest upper bounds, descending, and then zeros.
    uppers: Vec<f32>,
    waiting: Vec<Candidate>,
    n_measured: usize,
    /// True distances that the rows at these positions may want in turn.
    known: Vec<(usize, f64)>,
}

impl<'a> Shortlist<'a> {
    /// The shortlist of the query at `position`, whose result goes to `list`.
    pub fn new(position: usize, list: List<'a>, k: usize) -> Self {
        let mut uppers = vec![0.0; k.next_multiple_of(STEP) + 1];
        uppers[..k].fill(f32::INFINITY);
        let waiting = Vec::with_capacity(4 * k + 20);
        Self { position, list, uppers, waiting, n_measured: 0, known: Vec::new() }
    }

    /// Starts to load what an offer needs.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.uppers[0]);
        self.waiting.last().map(prefetch);
    }

    /// Takes a row, and lowers the limit if it can.
    #[inline(always)]
    pub fn offer(&mut self, member: u32, [lower, upper]: [f32; 2], limit: &mut f32, rules: &Rules) {
        self.waiting.push(Candidate { lower, member });
        let upper = upper * WIDENING;
        if upper < *limit {
            *limit = limit.min(replace_largest(&mut self.uppers, upper));
        }
        if self.waiting.len() == self.waiting.capacity() {
            self.make_room(limit, rules);
        }
    }

    #[inline(never)]
    fn make_room(&mut self, limit: &mut f32, rules: &Rules) {
        retain(&mut self.waiting, *limit);
        if self.waiting.len() >= rules.crowd() {
            self.settle(limit, rules, &[]);
        }
        self.waiting.reserve_exact(self.waiting.len() / 2);
    }

    /// Gives the waiting rows their true distances, unless that is over the budget: then the
    /// limit is [`CLOSED`], and the list is empty. `earlier` are the shortlists of the first rows.
    pub fn settle(&mut self, limit: &mut f32, rules: &Rules, earlier: &[Self]) {
        let mut waiting = std::mem::take(&mut self.waiting);
        retain(&mut waiting, *limit);
        // The likeliest rows come first, as their true distances rule out many of the rest.
        if waiting.len() > rules.k {
            let key = |candidate: &Candidate| candidate.lower.max(0.0).to_bits();
            let rest = waiting.len() - rules.k;
            waiting.select_nth_unstable_by_key(rest, |each| std::cmp::Reverse(key(each)));
            self.measure(&waiting[rest..], limit, rules, earlier);
            waiting.truncate(rest);
            retain(&mut waiting, *limit);
        }
        self.measure(&waiting, limit, rules, earlier);
        waiting.clear();
        self.waiting = waiting;
    }

    fn measure(
        &mut self,
        candidates: &[Candidate],
        limit: &mut f32,
        rules: &Rules,
        earlier: &[Self],
    ) {
        self.n_measured += candidates.len();
        if self.n_measured > rules.most_distances {
            *limit = CLOSED;
            return self.list.clear();
        }
        let Task { queries, rows, .. } = rules.task;
        let mut positions = Vec::with_capacity(candidates.len());
        for member in candidates.iter().map(|each| each.member as usize) {
            match earlier.get(member).and_then(|other| other.distance_to(self.position)) {
                Some(distance) => self.list.offer(rows.first_row + rows.members[member], distance),
                None => positions.push(rows.members[member]),
            }
        }
        if rules.shares_distances {
            let mut distances = vec![0.0; positions.len()];
            queries.points.distances_to(self.position, rows.points, &positions, &mut distances);
            self.list.offer_many(rows.first_row, &positions, &distances);
            let room = rules.crowd().saturating_sub(self.known.len());
            self.known.extend(positions.into_iter().zip(distances).take(room));
        } else {
            rules.task.measure(self.position, &positions, &mut self.list);
        }
        *limit = limit.min(rules.limit_for(self.list.reach()));
    }

    fn distance_to(&self, position: usize) -> Option<f64> {
        self.known.iter().find(|known| known.0 == position).map(|known| known.1)
    }
}

/// Puts a value in its place among descending ones, instead of the first, which it returns anew.
///
/// Unlike a heap, this takes no unpredictable branch. The value must be less than the first.
#[inline(always)]
fn replace_largest(values: &mut [f32], value: f32) -> f32 {
    for first in (0..values.len() - 1).step_by(STEP) {
        let old: [f32; STEP + 1] = values[first..][..STEP + 1].try_into().expect("a whole window");
        let new: [f32; STEP] = std::array::from_fn(|i| {
            let larger = if old[i + 1] > value { old[i + 1] } else { value };
            if larger < old[i] { larger } else { old[i] }
        });
        values[first..][..STEP].copy_from_slice(&new);
    }
    values[0]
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
