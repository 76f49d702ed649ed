//! One packet of queries on its way through the tree.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use std::array::from_fn;
use std::ops::Range;

use super::score::{PerSlot, Queries, TILE, score};
use super::tree::{BOX_PAIRS, Bounds, GROUPS, LEAF, Leaf, Subtree, Tree};
use crate::Result;
use crate::exec::Control;
use crate::neighbors::select::NO_LIMIT;
use crate::simd::{Kernel, LANES, Simd, take_bit};

/// Some rows of a leaf, and their sketch distances from one query.
#[derive(Clone, Copy)]
pub struct Candidates<'a> {
    pub leaf: usize,
    /// A bit for each row.
    mask: u64,
    squared_length: i32,
    scores: &'a PerSlot,
}

impl Candidates<'_> {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.mask == 0
    }

    /// Those whose bit is set in `mask`.
    #[inline(always)]
    pub fn only(self, mask: u64) -> Self {
        Self { mask: self.mask & mask, ..self }
    }
}

impl Iterator for Candidates<'_> {
    /// The row's slot, and its squared sketch distance or one less.
    type Item = (usize, i32);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.mask == 0 {
            return None;
        }
        let i = take_bit(&mut self.mask);
        Some((self.leaf * LEAF + i, self.squared_length - 2 * self.scores.as_flattened()[i]))
    }
}

/// Receives the rows that may be near one query.
pub trait Collector {
    /// The largest squared sketch distance that is still of interest.
    fn limit(&self) -> i32;
    /// Takes the rows of one leaf that are within the limit.
    fn collect<S: Simd>(&mut self, simd: S, candidates: Candidates);
    /// Hears the squared sketch distances of some faithful rows, before they are collected.
    fn preview<S: Simd>(&mut self, simd: S, squared: &[[i32; LANES]]);
    /// How many of the nearest rows it takes to set a limit.
    fn wanted(&self) -> usize;
    /// Hears that no more rows will come.
    fn close<S: Simd>(&mut self, simd: S);
}

/// Gives each query's collector every row within its limit.
pub struct Walk<'a, C> {
    packet: Leaf<'a>,
    queries: Queries,
    limits: PerSlot,
    tree: &'a Tree,
    collectors: &'a mut [C],
    control: &'a Control,
}

impl<'a, C: Collector> Walk<'a, C> {
    /// There is a collector for each query of the packet.
    pub fn new(
        packet: Leaf<'a>,
        tree: &'a Tree,
        collectors: &'a mut [C],
        control: &'a Control,
    ) -> Self {
        let mut limits = PerSlot::default();
        for (limit, collector) in limits.as_flattened_mut().iter_mut().zip(&*collectors) {
            *limit = collector.limit();
        }
        Self { packet, queries: Queries::of(packet), limits, tree, collectors, control }
    }

    /// The mean of the packet in the leading coordinates.
    fn center(&self) -> [i16; 2 * BOX_PAIRS] {
        let mut sums = [0; 2 * BOX_PAIRS];
        for query in (0..self.collectors.len()).map(|query| self.queries.get(query)) {
            sums.iter_mut().zip(query.as_flattened()).for_each(|(sum, &x)| *sum += i32::from(x));
        }
        from_fn(|axis| (sums[axis] / self.collectors.len() as i32) as i16)
    }

    /// The active queries whose limit reaches the box.
    #[inline(always)]
    fn reaching<S: Simd>(&self, simd: S, bounds: &Bounds, mut active: u64) -> u64 {
        for group in 0..GROUPS {
            let strips = self.packet.group(group);
            let mut squared = simd.load_sums(&[0; LANES]);
            for pair in 0..strips.len().min(BOX_PAIRS) {
                let (low, high) = (simd.splat(bounds.low[pair]), simd.splat(bounds.high[pair]));
                let gap = simd.outside(simd.load(&strips[pair]), low, high);
                squared = simd.add_products(squared, gap, gap);
            }
            let beyond = simd.greater(squared, simd.load_sums(&self.limits[group]));
            active &= !(u64::from(beyond) << (group * LANES));
        }
        active
    }

    /// The part of the tree around the packet, which is searched first, and whole.
    fn home(&self, center: &[i16]) -> Subtree {
        let most_leaves = self.tree.leaves_in_part();
        let mut subtree = self.tree.root();
        while let Some([near, _]) =
            self.children(&subtree, center).filter(|_| subtree.leaves.len() > most_leaves)
        {
            subtree = near;
        }
        subtree
    }

    /// A subtree's children, the one nearer to `center` first.
    #[inline(always)]
    fn children(&self, subtree: &Subtree, center: &[i16]) -> Option<[Subtree; 2]> {
        let (node, [lower, upper]) = (&self.tree.nodes[subtree.node], subtree.children()?);
        Some(if center[node.axis] < node.split { [lower, upper] } else { [upper, lower] })
    }

    /// Compares all queries with some leaves, before any has a limit.
    ///
    /// Row by row, most rows would pass. So all are scored first, and the best score in each slot
    /// of a leaf gives a limit that few rows pass.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, leaves: Range<usize>, mut active: u64) -> Result<()> {
        let mut scores = vec![[PerSlot::default(); TILE]; leaves.len()];
        let mut tops = vec![simd.load_sums(&[0; LANES]); leaves.len()];
        // With three times as many slots as rows wanted, few of the best rows share a slot.
        let n_sets =
            self.collectors[0].wanted().saturating_mul(3).div_ceil(LEAF).clamp(1, leaves.len());
        let mut previews = vec![PerSlot::default(); n_sets];
        let has_unfaithful = |leaf| u64::from(self.tree.leaf(leaf).summary.unfaithful != 0);
        let unfaithful =
            leaves.clone().rev().fold(0, |mask, leaf| mask << 1 | has_unfaithful(leaf));
        while active != 0 {
            self.control.check()?;
            let (tile, size) = take_tile(&mut active);
            let sketches = self.queries.tile(tile);
            for j in 0..scores.len() {
                score(simd, self.tree.leaf(leaves.start + j), sketches, &mut scores[j]);
            }
            for i in 0..size {
                let length = self.packet.summary.squared_lengths[tile[i]];
                for (set, squared) in previews.iter_mut().enumerate() {
                    let mut best = [simd.load_sums(&[(length - NO_LIMIT) / 2 - 1; LANES]); GROUPS];
                    for j in set * scores.len() / n_sets..(set + 1) * scores.len() / n_sets {
                        tops[j] = best_of(simd, &scores[j][i]);
                        if unfaithful >> j & 1 == 0 {
                            for group in 0..GROUPS {
                                best[group] =
                                    simd.max(best[group], simd.load_sums(&scores[j][i][group]));
                            }
                        }
                    }
                    for group in 0..GROUPS {
                        let best = simd.store_sums(best[group]);
                        for lane in 0..LANES {
                            squared[group][lane] = length - 2 * best[lane];
                        }
                    }
                }
                self.collectors[tile[i]].preview(simd, previews.as_flattened());
                self.update_limit(tile[i]);
                let mut hits = 0u64;
                let cut = self.cut(simd, tile[i]);
                for j in 0..tops.len() {
                    hits |= u64::from(simd.greater(tops[j], cut) != 0) << j;
                }
                while hits != 0 {
                    let j = take_bit(&mut hits);
                    self.deliver(simd, tile[i], leaves.start + j, &scores[j][i]);
                }
            }
        }
        Ok(())
    }

    /// Compares the active queries with the rows of a leaf.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        leaf: usize,
        mut active: u64,
        scores: &mut [PerSlot; TILE],
    ) {
        while active != 0 {
            let (tile, size) = take_tile(&mut active);
            score(simd, self.tree.leaf(leaf), self.queries.tile(tile), scores);
            let mut hits = 0;
            for i in 0..TILE {
                hits |= u64::from(
                    simd.greater(best_of(simd, &scores[i]), self.cut(simd, tile[i])) != 0,
                ) << i;
            }
            hits &= (1 << size) - 1;
            while hits != 0 {
                let i = take_bit(&mut hits);
                self.deliver(simd, tile[i], leaf, &scores[i]);
            }
        }
    }

    /// The score that a row must exceed to be within a query's limit.
    #[inline(always)]
    fn cut<S: Simd>(&self, simd: S, query: usize) -> S::Sums {
        let room = self.packet.summary.squared_lengths[query] - self.limits.as_flattened()[query];
        simd.load_sums(&[(room >> 1) - 1; LANES])
    }

    #[inline(always)]
    fn deliver<S: Simd>(&mut self, simd: S, query: usize, leaf: usize, scores: &PerSlot) {
        let cut = self.cut(simd, query);
        let mut mask = 0;
        for group in 0..GROUPS {
            mask |= u64::from(simd.greater(simd.load_sums(&scores[group]), cut)) << (group * LANES);
        }
        let squared_length = self.packet.summary.squared_lengths[query];
        self.collectors[query].collect(simd, Candidates { leaf, mask, squared_length, scores });
        self.update_limit(query);
    }

    #[inline(always)]
    fn update_limit(&mut self, query: usize) {
        self.limits.as_flattened_mut()[query] = self.collectors[query].limit();
    }
}

impl<C: Collector> Kernel for Walk<'_, C> {
    /// The number of pairs that were scored.
    type Output = Result<usize>;

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) -> Result<usize> {
        let center = self.center();
        let everyone = u64::MAX >> (LEAF - self.collectors.len());
        let home = self.home(&center);
        let mut visits = home.leaves.len() * self.collectors.len();
        self.start(simd, home.leaves, everyone)?;

        let mut scores = [PerSlot::default(); TILE];
        let mut stack = vec![(self.tree.root(), everyone)];
        while let Some((subtree, active)) = stack.pop() {
            let active = self.reaching(simd, &self.tree.nodes[subtree.node].bounds, active);
            if active == 0 || subtree.node == home.node {
                continue;
            }
            if let Some([near, far]) = self.children(&subtree, &center) {
                stack.push((far, active));
                stack.push((near, active));
            } else {
                self.control.check()?;
                visits += active.count_ones() as usize;
                self.visit(simd, subtree.leaves.start, active, &mut scores);
            }
        }
        for collector in &mut *self.collectors {
            self.control.check()?;
            collector.close(simd);
        }
        Ok(visits * LEAF)
    }
}

/// The best score in each lane. It shows cheaply that a leaf has nothing for a query, as most do.
#[inline(always)]
fn best_of<S: Simd>(simd: S, scores: &PerSlot) -> S::Sums {
    let mut best = simd.load_sums(&scores[0]);
    for group in 1..GROUPS {
        best = simd.max(best, simd.load_sums(&scores[group]));
    }
    best
}

/// The next active queries, and their number. A tile that is not full repeats its first.
#[inline(always)]
fn take_tile(active: &mut u64) -> ([usize; TILE], usize) {
    let size = TILE.min(active.count_ones() as usize);
    let mut tile = [active.trailing_zeros() as usize; TILE];
    for i in 0..TILE {
        if *active != 0 {
            tile[i] = take_bit(active);
        }
    }
    (tile, size)
}
