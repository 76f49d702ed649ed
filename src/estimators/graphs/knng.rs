//! The lengths of the neighbour graphs of subsamples, read from the graph of the whole sample.

use rayon::prelude::*;

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;

/// Lists that are longer than needed, so that they still serve once some points are gone.
#[derive(Clone, Copy, Debug)]
pub struct Edges<'a> {
    /// The neighbours, the nearest first, one list after another.
    pub indices: &'a [usize],
    /// The weight of the edge to each.
    pub weights: &'a [f64],
    /// The length of each list.
    pub width: usize,
}

impl Edges<'_> {
    /// For each size, `k` sums over the lists: of the edges to the first, second and later
    /// neighbours that remain. Point `i` remains if `order[i]` is below the size.
    ///
    /// A list that runs out repeats its last edge.
    pub fn sums_in_subsamples(
        &self,
        order: &[usize],
        sizes: &[usize],
        k: usize,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let width = self.width;
        ensure!((1..=width).contains(&k), "k must be between 1 and the length of the lists");
        let mut sums = vec![0.0; sizes.len() * k];
        sums.par_chunks_mut(k).zip(sizes).try_for_each(|(sums, &size)| {
            for (indices, weights) in self.indices.chunks(width).zip(self.weights.chunks(width)) {
                let mut remaining = indices.iter().zip(weights).filter(|(j, _)| order[**j] < size);
                for sum in sums.iter_mut() {
                    *sum += remaining.next().map_or(weights[width - 1], |(_, &weight)| weight);
                }
            }
            control.check()
        })?;
        Ok(sums)
    }
}
