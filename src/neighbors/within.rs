//! All pairs of rows within a radius, without ever holding them all.

use rayon::prelude::*;

use super::backend::Task;
use super::{Block, Exclusion, blocked, inverted};
use crate::Result;
use crate::exec::Control;
use crate::points::Points;

/// Rows whose true distances from one query are computed together.
pub(super) const BATCH: usize = 256;

/// A summary of distances. They come in no fixed order, so it must not depend on the order.
pub trait PairSummary: Clone + Send + Sync {
    /// Takes the distance of one pair.
    fn add(&mut self, distance: f64);
    /// The summary of the distances of both.
    fn merge(self, other: Self) -> Self;
}

/// Gives a copy of `empty` the distance of each allowed pair that is at most `radius` apart, once.
pub fn summarize_pairs<T: PairSummary>(
    block: Block,
    radius: f64,
    exclusion: Exclusion,
    empty: &T,
    control: &Control,
) -> Result<T> {
    let task = Task { queries: block, rows: block, exclusion, reaches: None, memo: None, control };
    let pairs = Pairs { task, radius, empty };
    control.expect(block.len());
    match block.points {
        Points::Dense(dense) if blocked::suits(dense) && block.len() > BATCH => {
            blocked::summarize_pairs(&pairs, dense)
        }
        Points::Sparse(sparse) if inverted::suits(sparse) => {
            inverted::summarize_pairs(&pairs, sparse)
        }
        _ => pairs.in_parallel(block.len(), |member, summary| pairs.scan(member, summary)),
    }
}

/// One pass over the pairs, as the back ends see it.
pub(super) struct Pairs<'a, T> {
    pub task: Task<'a>,
    pub radius: f64,
    pub empty: &'a T,
}

impl<T: PairSummary> Pairs<'_, T> {
    /// Runs each of `n_parts` parts of the work, and merges their summaries.
    pub fn in_parallel(
        &self,
        n_parts: usize,
        run: impl Fn(usize, &mut T) -> Result<()> + Sync,
    ) -> Result<T> {
        let empty = || self.empty.clone();
        (0..n_parts)
            .into_par_iter()
            .try_fold(empty, |mut summary, part| run(part, &mut summary).map(|()| summary))
            .try_reduce(empty, |a, b| Ok(a.merge(b)))
    }

    /// Adds those pairs of the query and up to [`BATCH`] rows that count.
    pub fn measure(&self, query: usize, positions: &[usize], summary: &mut T) {
        let (points, mut distances) = (self.task.rows.points, [0.0; BATCH]);
        points.distances_to(query, points, positions, &mut distances);
        for (&position, &distance) in positions.iter().zip(&distances) {
            if distance <= self.radius && self.task.allows(query, position) {
                summary.add(distance);
            }
        }
    }

    fn scan(&self, member: usize, summary: &mut T) -> Result<()> {
        let members = self.task.rows.members;
        for later in members[member + 1..].chunks(BATCH) {
            self.task.control.check()?;
            self.measure(members[member], later, summary);
        }
        self.task.control.advance(1)
    }
}
