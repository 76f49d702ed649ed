//! The walk with a fixed limit, which finds all pairs within a radius.

use std::cell::RefCell;

use super::sketch::Sketcher;
use super::tree::{LEAF, Tree};
use super::walk::{Candidates, Collector, Walk};
use crate::Result;
use crate::neighbors::within::{BATCH, PairSummary, Pairs};
use crate::points::Dense;
use crate::simd::{InstructionSet, LANES, Simd};

/// The sketch is planned as for a search of this many neighbours.
const TYPICAL_NEIGHBORS: usize = 20;

pub(in crate::neighbors) fn summarize_pairs<T: PairSummary>(
    pairs: &Pairs<T>,
    dense: &Dense,
) -> Result<T> {
    let (block, control) = (&pairs.task.rows, pairs.task.control);
    let sketcher =
        Sketcher::fit(dense, block.members, (block.len(), TYPICAL_NEIGHBORS, usize::MAX), control)?;
    let tree = &Tree::build(&sketcher, dense, block, control)?;
    let limit = sketcher.limit_for_distance(pairs.radius);
    pairs.in_parallel(block.len().div_ceil(LEAF), |packet, summary| {
        let summary = &RefCell::new(summary);
        let mut balls: Vec<Ball<T>> = (packet * LEAF..block.len().min((packet + 1) * LEAF))
            .map(|slot| Ball { pairs, tree, summary, slot, limit, waiting: Vec::new() })
            .collect();
        InstructionSet::best().run(Walk::new(tree.leaf(packet), tree, &mut balls, control))?;
        control.advance(balls.len())
    })
}

/// The rows around one query. Each pair belongs to the row in the lower slot.
struct Ball<'a, 'b, T> {
    pairs: &'a Pairs<'a, T>,
    tree: &'a Tree,
    summary: &'a RefCell<&'b mut T>,
    slot: usize,
    limit: i32,
    /// The positions of the rows that wait for their true distance.
    waiting: Vec<usize>,
}

impl<T: PairSummary> Ball<'_, '_, T> {
    #[inline(never)]
    fn settle(&mut self) {
        let query = self.tree.positions[self.slot];
        self.pairs.measure(query, &self.waiting, &mut self.summary.borrow_mut());
        self.waiting.clear();
    }
}

impl<T: PairSummary> Collector for Ball<'_, '_, T> {
    #[inline(always)]
    fn limit(&self) -> i32 {
        self.limit
    }

    #[inline(always)]
    fn collect<S: Simd>(&mut self, _: S, candidates: Candidates) {
        if self.waiting.len() + LEAF > BATCH {
            self.settle();
        }
        for (slot, _) in candidates {
            if slot > self.slot {
                self.waiting.push(self.tree.positions[slot]);
            }
        }
    }

    #[inline(always)]
    fn preview<S: Simd>(&mut self, _: S, _: &[[i32; LANES]]) {}

    fn wanted(&self) -> usize {
        0
    }

    #[inline(always)]
    fn close<S: Simd>(&mut self, _: S) {
        self.settle();
    }
}
