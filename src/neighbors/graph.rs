//! The neighbour graph of a data set's distinct rows.

use rayon::prelude::*;

use super::{Backend, Block, Distinct, Exclusion, Fastest, NeighborLists, search};
use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::points::Points;

/// What to search for, and how.
#[derive(Clone, Copy)]
pub struct SearchOptions<'a> {
    /// The fewest neighbours that will do.
    pub needed: usize,
    /// The neighbours to find, if the data has so many.
    pub wanted: usize,
    /// The rows that cannot be a point's neighbours.
    pub exclusion: Exclusion,
    /// How to search.
    pub backend: &'a dyn Backend,
}

impl SearchOptions<'_> {
    /// The `k` nearest other points, by the fastest back end.
    pub fn new(k: usize) -> Self {
        Self { needed: k, wanted: k, exclusion: Exclusion::default(), backend: &Fastest }
    }
}

/// The `k` nearest neighbours of each distinct row.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    /// The graph's points.
    pub distinct: Distinct,
    /// Each point's neighbouring points, the nearest first, one list after another.
    pub indices: Vec<usize>,
    /// The distances to those neighbours.
    pub distances: Vec<f64>,
}

impl Graph {
    /// Sets the duplicates aside and searches the rest.
    pub fn build(points: &Points, options: &SearchOptions, control: &Control) -> Result<Self> {
        let mut graph = Self::of(points, Distinct::find(points, control)?, options, control)?;
        let lists = (&graph.indices[..], &graph.distances[..], graph.n_neighbors());
        if lists.2 == 0 || !graph.distinct.merge_neighbors(points, lists, control)? {
            return Ok(graph);
        }
        drop((graph.indices, graph.distances));
        Self::of(points, graph.distinct, options, control)
    }

    /// The length of each list.
    pub fn n_neighbors(&self) -> usize {
        self.indices.len() / self.distinct.rows.len()
    }

    fn of(
        points: &Points,
        distinct: Distinct,
        options: &SearchOptions,
        control: &Control,
    ) -> Result<Self> {
        let SearchOptions { needed, wanted, exclusion, backend } = *options;
        let (n_points, n_rows) = (distinct.rows.len(), points.n_rows());
        let purpose = match needed {
            0 => "a dimension needs".to_owned(),
            _ => format!("{needed} neighbours need"),
        };
        ensure!(
            n_points > needed.max(1),
            "X has {n_points} distinct rows (n_samples={n_rows}), but {purpose} at least {}",
            needed.max(1).saturating_add(1)
        );
        let k = wanted.min(n_points.saturating_sub(exclusion.most_rows())).max(needed);
        if k == 0 {
            return Ok(Self { distinct, indices: Vec::new(), distances: Vec::new() });
        }
        let block = Block::new(points, &distinct.rows);
        let NeighborLists { rows: mut indices, distances, .. } =
            search(block, block, k, exclusion, backend, control)?;
        ensure!(
            exclusion.window == 0 || !indices.contains(&NeighborLists::NO_ROW),
            "X has {n_points} distinct rows, too few for {k} neighbours that are over {} steps away",
            exclusion.window
        );
        if n_points < n_rows {
            indices.par_iter_mut().for_each(|index| *index = distinct.point_of_row[*index]);
        }
        Ok(Self { distinct, indices, distances })
    }
}
