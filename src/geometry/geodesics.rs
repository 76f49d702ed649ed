//! Distances along the edges of a neighbour graph, which follow a manifold where it folds.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use rayon::prelude::*;

use super::spanning::root;
use crate::Result;
use crate::error::ensure;
use crate::exec::Control;

/// A neighbour graph whose edges run both ways.
#[derive(Debug)]
pub struct UndirectedGraph {
    /// The other end and the length of each edge at each point.
    edges: Vec<Vec<(usize, f64)>>,
}

/// The ends of paths that wait to be extended. Lengths are not negative, so their bits sort too.
#[derive(Default)]
struct Frontier(BinaryHeap<Reverse<(u64, usize)>>);

impl Frontier {
    fn push(&mut self, length: f64, point: usize) {
        self.0.push(Reverse((length.to_bits(), point)));
    }

    fn pop_shortest(&mut self) -> Option<(f64, usize)> {
        self.0.pop().map(|Reverse((bits, point))| (f64::from_bits(bits), point))
    }
}

impl UndirectedGraph {
    /// `indices` and `distances` hold `k` neighbours for each point.
    pub fn new(indices: &[usize], distances: &[f64], k: usize) -> Self {
        let mut edges = vec![Vec::new(); indices.len() / k];
        for (entry, (&other, &length)) in indices.iter().zip(distances).enumerate() {
            let point = entry / k;
            edges[point].push((other, length));
            if !indices[other * k..][..k].contains(&point) {
                edges[other].push((point, length));
            }
        }
        Self { edges }
    }

    /// For each of `sources`, the lengths of the shortest paths to its `k` nearest points.
    ///
    /// Points whose `rows` are up to `window` apart do not count. A list that runs short ends in
    /// infinite lengths.
    pub fn nearest(
        &self,
        sources: &[usize],
        k: usize,
        (rows, window): (&[usize], usize),
        control: &Control,
    ) -> Result<Vec<f64>> {
        ensure!(k > 0, "k must be at least 1");
        control.expect(sources.len());
        let mut lists = vec![f64::INFINITY; sources.len() * k];
        lists.par_chunks_mut(k).zip(sources).try_for_each(|(list, &source)| {
            let reached = self.walk_from(source);
            let allowed = reached.filter(|&(_, point)| rows[point].abs_diff(rows[source]) > window);
            list.iter_mut().zip(allowed).for_each(|(out, (length, _))| *out = length);
            control.advance(1)
        })?;
        Ok(lists)
    }

    /// Dijkstra's order of the points, with their distances. It visits only as many as are taken.
    fn walk_from(&self, source: usize) -> impl Iterator<Item = (f64, usize)> {
        let (mut frontier, mut settled) = (Frontier::default(), HashSet::new());
        frontier.push(0.0, source);
        std::iter::from_fn(move || {
            let (length, point) = std::iter::from_fn(|| frontier.pop_shortest())
                .find(|&(_, point)| settled.insert(point))?;
            self.edges[point].iter().for_each(|&(other, step)| frontier.push(length + step, other));
            Some((length, point))
        })
    }

    /// The edge lengths of the minimum spanning forest of `members`, under the paths' lengths.
    ///
    /// Each point belongs to its nearest member. The forest needs only paths that cross straight
    /// from one member's region to another's, so no table of all distances is made.
    pub fn forest_lengths(&self, members: &[usize]) -> Vec<f64> {
        let owners = self.nearest_members(members);
        let mut bridges = Vec::new();
        for (edges, &(depth, owner)) in self.edges.iter().zip(&owners) {
            for &(other, step) in edges {
                let (other_depth, other_owner) = owners[other];
                if owner < other_owner {
                    bridges.push((depth + step + other_depth, [owner, other_owner]));
                }
            }
        }
        bridges.sort_unstable_by_key(|&(length, _)| length.to_bits());
        let mut parents: Vec<usize> = (0..members.len()).collect();
        let joins = |(length, ends): (f64, [usize; 2])| {
            let [first, second] = ends.map(|end| root(&mut parents, end));
            parents[second] = first;
            (first != second).then_some(length)
        };
        bridges.into_iter().filter_map(joins).collect()
    }

    /// Each point's distance to the nearest of `members`, and that member's index among them.
    fn nearest_members(&self, members: &[usize]) -> Vec<(f64, usize)> {
        let mut owners = vec![(f64::INFINITY, usize::MAX); self.edges.len()];
        let mut frontier = Frontier::default();
        for (index, &member) in members.iter().enumerate() {
            owners[member] = (0.0, index);
            frontier.push(0.0, member);
        }
        while let Some((length, point)) = frontier.pop_shortest() {
            for &(other, step) in &self.edges[point] {
                if length + step < owners[other].0 {
                    owners[other] = (length + step, owners[point].1);
                    frontier.push(length + step, other);
                }
            }
        }
        owners
    }

    /// [`Self::forest_lengths`] of the first so many of `members`, for each of `sizes`.
    pub fn nested_forest_lengths(
        &self,
        members: &[usize],
        sizes: &[usize],
        control: &Control,
    ) -> Result<Vec<Vec<f64>>> {
        let forest =
            |&size: &usize| control.check().map(|()| self.forest_lengths(&members[..size]));
        sizes.par_iter().map(forest).collect()
    }
}
