//! The dot products between a few queries and a leaf.
//!
//! With `score = q . r - |r|^2 / 2`, the squared distance is `|q|^2 - 2 score`. So testing a row
//! against a query's limit takes one dot product and one comparison.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use super::tree::{GROUPS, LEAF, Leaf};
use crate::simd::{LANES, Pair, Simd, Strip};

/// Queries that share each load of a strip. Their sums fill half of the registers.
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
pub fn score<S: Simd>(
    simd: S,
    rows: Leaf,
    mut queries: [&[Pair]; TILE],
    scores: &mut [PerSlot; TILE],
) {
    let (n_pairs, n_groups) = (queries[0].len(), S::TILE[1]);
    for i in 0..TILE {
        queries[i] = &queries[i][..n_pairs];
    }
    for first in (0..GROUPS / n_groups).map(|part| part * n_groups) {
        let mut strips: [&[Strip]; GROUPS] = [&[]; GROUPS];
        let mut sums = [[simd.load_sums(&[0; LANES]); TILE]; GROUPS];
        for j in 0..n_groups {
            strips[j] = &rows.group(first + j)[..n_pairs];
            sums[j] = [simd.load_sums(&rows.summary.offsets[first + j]); TILE];
        }
        for pair in 0..n_pairs {
            for i in 0..TILE {
                let query = simd.splat(queries[i][pair]);
                for j in 0..n_groups {
                    sums[j][i] = simd.add_products(sums[j][i], simd.load(&strips[j][pair]), query);
                }
            }
        }
        for i in 0..TILE {
            for j in 0..n_groups {
                scores[i][first + j] = simd.store_sums(sums[j][i]);
            }
        }
    }
}
