//! The dot products between a few queries and a leaf.
//!
//! With `score = q . r - |r|^2 / 2`, the squared distance is `|q|^2 - 2 score`. So testing a row
//! against a query's limit takes one dot product and one comparison.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use super::tree::{GROUPS, LEAF, Leaf};
use crate::simd::{LANES, Pair, Simd, Strip};

/// Queries that share each load of a strip. Their sums fill half of AVX2's registers.
pub const TILE: usize = 4;

/// An integer for each row of a leaf, or for each query of a packet.
pub type PerSlot = [[i32; LANES]; GROUPS];

/// The sketches of a leaf, one after another, as queries need them.
pub struct Queries {
    sketches: Vec<Pair>,
    n_pairs: usize,
}

impl Queries {
    pub fn of(leaf: Leaf) -> Self {
        let n_pairs = leaf.group(0).len();
        let mut sketches = Vec::with_capacity(LEAF * n_pairs);
        for slot in 0..LEAF {
            sketches.extend(leaf.group(slot / LANES).iter().map(|strip| strip.0[slot % LANES]));
        }
        Self { sketches, n_pairs }
    }

    #[inline(always)]
    pub fn get(&self, query: usize) -> &[Pair] {
        &self.sketches[query * self.n_pairs..][..self.n_pairs]
    }

    #[inline(always)]
    pub fn tile(&self, [a, b, c, d]: [usize; TILE]) -> [&[Pair]; TILE] {
        [self.get(a), self.get(b), self.get(c), self.get(d)]
    }
}

/// Scores a leaf's rows for each query of a tile. Most time is spent here.
#[inline(always)]
pub fn score<S: Simd>(simd: S, rows: Leaf, queries: [&[Pair]; TILE], scores: &mut [PerSlot; TILE]) {
    const UNROLL: usize = 4;
    let n_pairs = queries[0].len();
    let n_chunks = n_pairs / UNROLL;
    let mut chunks: [&[[Pair; UNROLL]]; TILE] = [&[]; TILE];
    for i in 0..TILE {
        chunks[i] = &queries[i].as_chunks().0[..n_chunks];
    }
    for group in 0..GROUPS {
        let strips = &rows.group(group)[..n_pairs];
        let strip_chunks: &[[Strip; UNROLL]] = &strips.as_chunks().0[..n_chunks];
        let mut sums = [simd.load_sums(&rows.summary.offsets[group]); TILE];
        for chunk in 0..n_chunks {
            for pair in 0..UNROLL {
                let strip = simd.load(&strip_chunks[chunk][pair]);
                for i in 0..TILE {
                    sums[i] = simd.add_products(sums[i], strip, simd.splat(chunks[i][chunk][pair]));
                }
            }
        }
        for pair in n_chunks * UNROLL..n_pairs {
            let strip = simd.load(&strips[pair]);
            for i in 0..TILE {
                sums[i] = simd.add_products(sums[i], strip, simd.splat(queries[i][pair]));
            }
        }
        for i in 0..TILE {
            scores[i][group] = simd.store_sums(sums[i]);
        }
    }
}
