//! Sketches, sorted into a balanced tree and packed for the vector units.

use std::ops::Range;

use rayon::prelude::*;

use super::sketch::Sketcher;
use crate::exec::Control;
use crate::neighbors::Block;
use crate::points::Dense;
use crate::simd::{LANES, Pair, Strip, prefetch};
use crate::{Result, memory};

/// The rows in a leaf: one for each bit of a mask.
pub const LEAF: usize = 64;
/// The groups of [`LANES`] rows in a leaf.
pub const GROUPS: usize = LEAF / LANES;
/// Splits and bounding boxes use this many leading pairs of coordinates.
pub const BOX_PAIRS: usize = 8;
/// Rows that are sketched together.
const BATCH: usize = 48;
/// Rows that decide along which axis a node is split.
const SPLIT_SAMPLE: usize = 32;

/// The corners of a box around some sketches.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: [Pair; BOX_PAIRS],
    pub high: [Pair; BOX_PAIRS],
}

impl Bounds {
    const EMPTY: Self = Self { low: [[i16::MAX; 2]; BOX_PAIRS], high: [[i16::MIN; 2]; BOX_PAIRS] };

    #[inline]
    fn include(&mut self, point: &[Pair]) {
        let corners = self.low.as_flattened_mut().iter_mut().zip(self.high.as_flattened_mut());
        for ((low, high), &value) in corners.zip(point.as_flattened()) {
            (*low, *high) = (value.min(*low), value.max(*high));
        }
    }
}

/// A node's box, and the plane between its children.
#[derive(Clone, Copy)]
pub struct Node {
    pub bounds: Bounds,
    pub axis: usize,
    pub split: i16,
}

/// A node: its index in [`Tree::nodes`], and the leaves below it.
#[derive(Clone)]
pub struct Subtree {
    pub node: usize,
    pub leaves: Range<usize>,
}

impl Subtree {
    /// The lower and the upper child, unless this is a leaf.
    #[inline]
    pub fn children(&self) -> Option<[Self; 2]> {
        let half = self.leaves.len() / 2;
        let middle = self.leaves.start + half;
        (half > 0).then_some([
            Self { node: self.node + 1, leaves: self.leaves.start..middle },
            Self { node: self.node + 2 * half, leaves: middle..self.leaves.end },
        ])
    }
}

/// What the walk needs to know of a leaf's rows besides their coordinates.
#[derive(Clone, Copy)]
pub struct LeafSummary {
    /// Minus half of each squared length, rounded up. An unused slot has the lowest integer.
    pub offsets: [[i32; LANES]; GROUPS],
    pub squared_lengths: [i32; LEAF],
    /// A bit for each row that is not faithful.
    pub unfaithful: u64,
}

/// The rows of one leaf.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    strips: &'a [Strip],
    pub summary: &'a LeafSummary,
}

impl<'a> Leaf<'a> {
    /// The coordinates of one group of rows, a strip for each pair.
    #[inline(always)]
    pub fn group(&self, group: usize) -> &'a [Strip] {
        let n_pairs = self.strips.len() / GROUPS;
        &self.strips[group * n_pairs..][..n_pairs]
    }
}

/// A block's sketches. A *slot* is a position in the tree's order.
pub struct Tree {
    /// The block's member in each slot.
    pub members: Vec<usize>,
    /// That member's position.
    pub positions: Vec<usize>,
    /// In depth-first order.
    pub nodes: Vec<Node>,
    strips: Vec<Strip>,
    summaries: Vec<LeafSummary>,
    n_pairs: usize,
}

impl Tree {
    pub fn build(
        sketcher: &Sketcher,
        dense: &Dense,
        block: &Block,
        control: &Control,
    ) -> Result<Self> {
        let (n_rows, n_pairs) = (block.len(), sketcher.n_pairs());
        let n_leaves = n_rows.div_ceil(LEAF);
        let bytes = n_rows as f64 * (8.0 * n_pairs as f64 + 48.0);
        memory::require(bytes, || format!("the search index of {n_rows} rows"))?;

        let mut sketches = memory::filled(n_rows * n_pairs, [0; 2], control)?;
        let mut faithful = vec![false; n_rows];
        let outputs = sketches.par_chunks_mut(BATCH * n_pairs).zip(faithful.par_chunks_mut(BATCH));
        block.members.par_chunks(BATCH).zip(outputs).try_for_each_init(
            Vec::new,
            |scratch, (rows, (sketches, faithful))| {
                sketcher.sketch(dense, rows, sketches, faithful, scratch);
                control.check()
            },
        )?;
        let sketches = Sketches { values: &sketches, n_pairs };

        let mut order: Vec<Entry> = (0..n_rows as i64).map(Entry).collect();
        let mut nodes = vec![Node { bounds: Bounds::EMPTY, axis: 0, split: 0 }; 2 * n_leaves - 1];
        sketches.arrange(&mut order, &mut nodes, control)?;
        let members: Vec<usize> = order.into_iter().map(Entry::member).collect();

        let mut strips = memory::filled(n_leaves * GROUPS * n_pairs, Strip::default(), control)?;
        let summaries = (strips.par_chunks_mut(GROUPS * n_pairs).zip(members.par_chunks(LEAF)))
            .map(|(strips, members)| {
                control.check().map(|()| sketches.pack(members, &faithful, strips))
            })
            .collect::<Result<_>>()?;
        let positions = members.par_iter().map(|&member| block.members[member]).collect();
        Ok(Self { members, positions, nodes, strips, summaries, n_pairs })
    }

    pub fn root(&self) -> Subtree {
        Subtree { node: 0, leaves: 0..self.summaries.len() }
    }

    /// The most leaves in a *part*: a subtree that is worth scoring whole.
    ///
    /// Longer sketches suggest more dimensions, in which neighbours are spread over more leaves.
    /// A part must also stay in the cache.
    pub fn leaves_in_part(&self) -> usize {
        (2 * self.n_pairs).min(2048 / self.n_pairs).max(1)
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: usize) -> Leaf<'_> {
        let size = GROUPS * self.n_pairs;
        Leaf { strips: &self.strips[leaf * size..][..size], summary: &self.summaries[leaf] }
    }

    #[inline(always)]
    pub fn is_faithful(&self, slot: usize) -> bool {
        self.summaries[slot / LEAF].unfaithful >> (slot % LEAF) & 1 == 0
    }
}

/// A member under a 16-bit key, in one integer so that sorting is cheap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(i64);

impl Entry {
    fn member(self) -> usize {
        (self.0 & ((1 << 48) - 1)) as usize
    }

    fn key(self) -> i16 {
        (self.0 >> 48) as i16
    }

    fn with_key(self, key: i16) -> Self {
        Self(i64::from(key) << 48 | self.member() as i64)
    }
}

/// Sketches in the block's order.
struct Sketches<'a> {
    values: &'a [Pair],
    n_pairs: usize,
}

impl Sketches<'_> {
    #[inline]
    fn of(&self, member: usize) -> &[Pair] {
        &self.values[member * self.n_pairs..][..self.n_pairs]
    }

    /// Sorts the entries into leaves by splitting at medians, and fills in their subtree.
    fn arrange(&self, entries: &mut [Entry], nodes: &mut [Node], control: &Control) -> Result<()> {
        control.check()?;
        let (node, below) = nodes.split_first_mut().expect("a subtree has a root");
        let subtree = Subtree { node: 0, leaves: 0..entries.len().div_ceil(LEAF) };
        let Some([lower, upper]) = subtree.children() else {
            entries.iter().for_each(|entry| node.bounds.include(self.of(entry.member())));
            return Ok(());
        };
        node.axis = self.widest_axis(entries);
        for entry in entries.iter_mut() {
            *entry = entry.with_key(self.of(entry.member()).as_flattened()[node.axis]);
        }
        let middle = lower.leaves.len() * LEAF;
        node.split = entries.select_nth_unstable(middle).1.key();

        let (lower_entries, upper_entries) = entries.split_at_mut(middle);
        let (lower_nodes, upper_nodes) = below.split_at_mut(upper.node - 1);
        let (lower_done, upper_done) = rayon::join(
            || self.arrange(lower_entries, lower_nodes, control),
            || self.arrange(upper_entries, upper_nodes, control),
        );
        for child in [&lower_nodes[0], &upper_nodes[0]] {
            node.bounds.include(&child.bounds.low[..self.n_pairs.min(BOX_PAIRS)]);
            node.bounds.include(&child.bounds.high[..self.n_pairs.min(BOX_PAIRS)]);
        }
        lower_done.and(upper_done)
    }

    /// The leading coordinate with the largest variance in a sample of the entries.
    fn widest_axis(&self, entries: &[Entry]) -> usize {
        let mut moments = [(0i64, 0i64); 2 * BOX_PAIRS];
        for i in 0..SPLIT_SAMPLE {
            let sketch = self.of(entries[i * entries.len() / SPLIT_SAMPLE].member());
            for ((sum, squares), &value) in moments.iter_mut().zip(sketch.as_flattened()) {
                *sum += i64::from(value);
                *squares += i64::from(value).pow(2);
            }
        }
        let variance =
            |&axis: &usize| SPLIT_SAMPLE as i64 * moments[axis].1 - moments[axis].0.pow(2);
        (0..2 * self.n_pairs.min(BOX_PAIRS)).max_by_key(variance).unwrap_or(0)
    }

    fn pack(&self, members: &[usize], faithful: &[bool], strips: &mut [Strip]) -> LeafSummary {
        let mut summary = LeafSummary {
            offsets: [[i32::MIN; LANES]; GROUPS],
            squared_lengths: [0; LEAF],
            unfaithful: 0,
        };
        members.iter().for_each(|&member| prefetch(&self.of(member)[0]));
        for (i, &member) in members.iter().enumerate() {
            let sketch = self.of(member);
            for (strip, &pair) in strips[i / LANES * self.n_pairs..].iter_mut().zip(sketch) {
                strip.0[i % LANES] = pair;
            }
            let squared = sketch.as_flattened().iter().map(|&value| i32::from(value).pow(2)).sum();
            summary.squared_lengths[i] = squared;
            summary.offsets[i / LANES][i % LANES] = -(squared / 2);
            summary.unfaithful |= u64::from(!faithful[member]) << i;
        }
        summary
    }
}
