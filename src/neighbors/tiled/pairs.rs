//! The order in which pairs are met, so that threads need no locks.
//!
//! In a graph of a set on itself, each pair is met once for both of its rows. Each half of the set
//! first meets itself. Then their halves meet two at a time, and cross over.

use rayon::prelude::*;

use super::code::{CHUNK, Code, Encoded, PANEL};
use super::shortlist::{CLOSED, Rules, Shortlist, WIDENING};
use super::sweep::{Collector, MAX_ROWS, Sweep};
use crate::Result;
use crate::neighbors::{NeighborLists, Task};
use crate::simd::InstructionSet;

/// Fills the lists. Returns the queries that would have taken over `budget` true distances.
pub fn search<C: Code>(
    code: &C,
    task: &Task,
    lists: &mut NeighborLists,
    budget: usize,
    instructions: InstructionSet,
) -> Result<Vec<usize>> {
    let (k, n_queries, is_mutual) = (lists.k, task.queries.len(), task.queries.is(&task.rows));
    let rows = &Encoded::new(code, &task.rows, task.control)?;
    let others =
        (!is_mutual).then(|| Encoded::new(code, &task.queries, task.control)).transpose()?;
    let rules = &Rules { task, k, stretch: code.stretch(), budget };

    let mut limits = Vec::from_iter((0..n_queries).map(|query| rules.limit_for(task.reach(query))));
    limits.resize(n_queries.next_multiple_of(PANEL), CLOSED);
    let mut shortlists: Vec<Shortlist> = (lists.lists().zip(task.queries.members))
        .map(|(list, &position)| Shortlist::new(position, list, k))
        .collect();
    // Each thread should have several blocks, and the sums of long rows need room in the cache.
    let block = (n_queries / (2 * rayon::current_num_threads()))
        .clamp(4 * PANEL, if code.n_words() > CHUNK { MAX_ROWS / 2 } else { MAX_ROWS })
        .next_multiple_of(PANEL);
    let search =
        Search { code, queries: others.as_ref().unwrap_or(rows), rows, rules, instructions, block };
    // Each pair of the padded blocks is a step of progress.
    task.control.expect(n_queries.next_multiple_of(PANEL) * rows.n_rows.next_multiple_of(PANEL));
    let everyone = Side { first: 0, limits: &mut limits, shortlists: &mut shortlists };
    if is_mutual { search.among(everyone) } else { search.with_all_rows(everyone) }?;

    (shortlists.into_par_iter().zip(&mut limits)).try_for_each(|(mut shortlist, limit)| {
        shortlist.settle(limit, rules);
        task.control.advance(1)
    })?;
    Ok((0..n_queries).filter(|&query| limits[query] == CLOSED).collect())
}

/// Consecutive queries, in whole panels. Those that pad the last panel have no shortlist.
struct Side<'a, 'b> {
    first: usize,
    limits: &'a mut [f32],
    shortlists: &'a mut [Shortlist<'b>],
}

impl<'b> Side<'_, 'b> {
    fn len(&self) -> usize {
        self.limits.len()
    }

    fn halves(&mut self) -> [Side<'_, 'b>; 2] {
        let middle = self.len() / (2 * PANEL) * PANEL;
        let (limits, shortlists) =
            (self.limits.split_at_mut(middle), self.shortlists.split_at_mut(middle));
        [
            Side { first: self.first, limits: limits.0, shortlists: shortlists.0 },
            Side { first: self.first + middle, limits: limits.1, shortlists: shortlists.1 },
        ]
    }

    /// Offers a row to one of these queries, if it is within the limit.
    #[inline(always)]
    fn offer(&mut self, query: usize, member: usize, bounds: [f32; 2], rules: &Rules) {
        let limit = &mut self.limits[query - self.first];
        if bounds[0] <= *limit {
            self.shortlists[query - self.first].offer(member, bounds, limit, rules);
        }
    }
}

struct Search<'a, C> {
    code: &'a C,
    queries: &'a Encoded,
    rows: &'a Encoded,
    rules: &'a Rules<'a>,
    instructions: InstructionSet,
    block: usize,
}

impl<C: Code> Search<'_, C> {
    /// Queries that are not the rows.
    fn with_all_rows(&self, mut queries: Side) -> Result<()> {
        if queries.len() > self.block {
            let [a, b] = queries.halves();
            return both(|| self.with_all_rows(a), || self.with_all_rows(b));
        }
        let end = self.rows.n_rows.next_multiple_of(PANEL);
        (0..end)
            .step_by(MAX_ROWS)
            .try_for_each(|first| self.sweep(&mut queries, first..end.min(first + MAX_ROWS), None))
    }

    /// All pairs within one side.
    fn among(&self, mut side: Side) -> Result<()> {
        if side.len() <= self.block {
            let rows = side.first..side.first + side.len();
            return self.sweep(&mut side, rows, None);
        }
        let [a, b] = side.halves();
        both(|| self.among(a), || self.among(b))?;
        let [mut a, mut b] = side.halves();
        self.between(&mut a, &mut b)
    }

    /// All pairs with a row from each side.
    fn between<'b>(&self, a: &mut Side<'_, 'b>, b: &mut Side<'_, 'b>) -> Result<()> {
        if a.len().max(b.len()) <= self.block {
            return self.sweep(a, b.first..b.first + b.len(), Some(b));
        }
        let ([mut p, mut q], [mut r, mut s]) = (a.halves(), b.halves());
        both(|| self.between(&mut p, &mut r), || self.between(&mut q, &mut s))?;
        both(|| self.between(&mut p, &mut s), || self.between(&mut q, &mut r))
    }

    fn sweep<'b>(
        &self,
        queries: &mut Side<'_, 'b>,
        rows: std::ops::Range<usize>,
        as_queries: Option<&mut Side<'_, 'b>>,
    ) -> Result<()> {
        let n_pairs = queries.len() * rows.len() * (1 + usize::from(as_queries.is_some()));
        let is_closed = |side: &Side| side.limits.iter().all(|&limit| limit == CLOSED);
        if is_closed(queries) && as_queries.as_deref().is_none_or(is_closed) {
            return self.rules.task.control.advance(n_pairs);
        }
        let range = queries.first..queries.first + queries.len();
        self.instructions.run(Sweep {
            code: self.code,
            queries: (self.queries, range),
            rows: (self.rows, rows),
            collector: &mut Meeting { rules: self.rules, queries, rows: as_queries },
        });
        self.rules.task.control.advance(n_pairs)
    }
}

fn both(
    a: impl FnOnce() -> Result<()> + Send,
    b: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    let (a, b) = rayon::join(a, b);
    a.and(b)
}

/// The shortlists of a sweep's queries, and of its rows if they want the queries in turn.
struct Meeting<'a, 'q, 'r, 'b> {
    rules: &'a Rules<'a>,
    queries: &'a mut Side<'q, 'b>,
    rows: Option<&'a mut Side<'r, 'b>>,
}

impl Collector for Meeting<'_, '_, '_, '_> {
    #[inline(always)]
    fn limits(&self, query: usize) -> (f32, &[f32]) {
        let own = self.queries.limits[query - self.queries.first];
        (own, self.rows.as_ref().map_or(&[CLOSED; MAX_ROWS], |rows| rows.limits))
    }

    #[inline(always)]
    fn wanted(&self) -> usize {
        self.rules.task.exclusion.most_rows().saturating_add(self.rules.k)
    }

    #[inline(always)]
    fn preview(&mut self, query: usize, upper: f32) {
        self.queries.limits[query - self.queries.first] = upper * WIDENING;
    }

    #[inline(always)]
    fn collect(&mut self, query: usize, row: usize, bounds: [f32; 2]) {
        let task = self.rules.task;
        let positions = task.queries.members.get(query).zip(task.rows.members.get(row));
        if positions.is_some_and(|(&from, &to)| task.allows(from, to)) {
            self.queries.offer(query, row, bounds, self.rules);
            if let Some(rows) = &mut self.rows {
                rows.offer(row, query, bounds, self.rules);
            }
        }
    }
}
