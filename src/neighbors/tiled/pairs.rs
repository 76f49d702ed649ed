//! The order in which pairs are met, so that threads need no locks.
//!
//! In a graph of a set on itself, each pair is met once for both of its rows. Each half of the set
//! first meets itself. Then their halves meet two at a time, and cross over.

use std::any::type_name;

use rayon::prelude::*;

use super::code::{CHUNK, Code, Encoded, PANEL};
use super::meeting::{Meeting, Side};
use super::shortlist::{CLOSED, Rules, Shortlist};
use super::sweep::{MAX_ROWS, Sweep};
use crate::Result;
use crate::neighbors::{NeighborLists, Task};
use crate::simd::InstructionSet;

/// Shortlists are settled in so many waves, of which each can use the distances of those before.
const WAVES: usize = 8;
const CYCLES_WORTH_SHARING: f64 = 1000.0;

/// Fills the lists. Returns the queries that it leaves open: those that would have taken over
/// `most_distances` true distances, or for which a likely upper bound proved wrong.
pub fn search<C: Code>(
    code: &C,
    task: &Task,
    lists: &mut NeighborLists,
    most_distances: usize,
    instructions: InstructionSet,
) -> Result<Vec<usize>> {
    let (k, n_queries, is_mutual) = (lists.k, task.queries.len(), task.queries.is(&task.rows));
    let rows =
        &*task.prepared(type_name::<C>(), || Encoded::new(code, &task.rows, task.control))?;
    let others =
        (!is_mutual).then(|| Encoded::new(code, &task.queries, task.control)).transpose()?;
    let shares_distances =
        is_mutual && task.rows.points.cycles_per_distance() > CYCLES_WORTH_SHARING;
    let rules = &Rules { task, k, stretch: code.stretch(), most_distances, shares_distances };

    let mut limits = Vec::from_iter((0..n_queries).map(|query| rules.limit_for(task.reach(query))));
    limits.resize(n_queries.next_multiple_of(PANEL), CLOSED);
    let mut shortlists: Vec<Shortlist> = (lists.lists().zip(task.queries.members))
        .map(|(list, &position)| Shortlist::new(position, list, k))
        .collect();
    // Each thread should have several blocks, and the sums of long rows need room in the cache.
    let block = (n_queries / (2 * rayon::current_num_threads()))
        .clamp(2 * PANEL, if code.n_words() > CHUNK { MAX_ROWS / 2 } else { MAX_ROWS })
        .next_multiple_of(PANEL);
    let search =
        Search { code, queries: others.as_ref().unwrap_or(rows), rows, rules, instructions, block };
    // Each pair of the padded blocks is a step of progress.
    task.control.expect(n_queries.next_multiple_of(PANEL) * rows.n_rows.next_multiple_of(PANEL));
    let everyone = Side { first: 0, limits: &mut limits, shortlists: &mut shortlists };
    if is_mutual { search.among(everyone) } else { search.with_all_rows(everyone) }?;

    let n_waves = if shares_distances { WAVES } else { 1 };
    let size = n_queries.div_ceil(n_waves);
    for (first, limits) in (0..n_queries).step_by(size).zip(limits.chunks_mut(size)) {
        let (earlier, wave) = shortlists.split_at_mut(first);
        wave.par_iter_mut().zip(limits).try_for_each(|(shortlist, limit)| {
            shortlist.settle(limit, rules, earlier);
            task.control.advance(1)
        })?;
    }
    shortlists.into_par_iter().for_each(drop);
    // Every row whose lower bound is within the last limit was measured.
    let reaches = lists.distances.chunks_exact(k).map(|list| list[k - 1]);
    let is_open = |&(query, reach): &(usize, f64)| {
        limits[query] < rules.limit_for(task.reach(query).min(reach))
    };
    Ok(reaches.enumerate().filter(is_open).map(|(query, _)| query).collect())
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
        // The first sweep meets its pairs twice, which for long rows outweighs a good first limit.
        if side.len() <= if self.code.n_words() > 8 * CHUNK { PANEL } else { self.block } {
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
        let mut meeting = Meeting::new(self.rules, queries, as_queries);
        let (queries, rows) = ((self.queries, range), (self.rows, rows));
        self.instructions.run(Sweep {
            code: self.code,
            caution: self.code.caution(),
            queries,
            rows,
            collector: &mut meeting,
        });
        meeting.deliver();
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
