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
    /// The edges at each point, from the previous point's end up to its own.
    ends: Vec<usize>,
    others: Vec<u32>,
    lengths: Vec<f64>,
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
    pub fn new(indices: &[usize], distances: &[f64], k: usize) -> Result<Self> {
        let n_points = indices.len() / k;
        ensure!(u32::try_from(n_points).is_ok(), "paths need fewer than 2^32 points");
        let is_one_way =
            |(entry, &other): (usize, &usize)| !indices[other * k..][..k].contains(&(entry / k));
        let one_way: Vec<bool> = indices.par_iter().enumerate().map(is_one_way).collect();
        let mut ends = vec![k; n_points];
        indices
            .iter()
            .zip(&one_way)
            .for_each(|(&other, &is_one_way)| ends[other] += usize::from(is_one_way));
        // From each point's count to its start. Adding its edges then moves that to its end.
        let n_edges =
            ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut graph = Self { ends, others: vec![0; n_edges], lengths: vec![0.0; n_edges] };
        for (entry, (&other, &length)) in indices.iter().zip(distances).enumerate() {
            graph.add(entry / k, other, length);
            if one_way[entry] {
                graph.add(other, entry / k, length);
            }
        }
        Ok(graph)
    }

    fn add(&mut self, point: usize, other: usize, length: f64) {
        let end = &mut self.ends[point];
        (self.others[*end], self.lengths[*end]) = (other as u32, length);
        *end += 1;
    }

    /// The other end and the length of each edge at a point.
    fn edges(&self, point: usize) -> impl Iterator<Item = (usize, f64)> {
        let start = point.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        (start..self.ends[point]).map(|edge| (self.others[edge] as usize, self.lengths[edge]))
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
            self.edges(point).for_each(|(other, step)| frontier.push(length + step, other));
            Some((length, point))
        })
    }

    /// The edge lengths of the minimum spanning forest of `members`, under the paths' lengths.
    ///
    /// Each point belongs to its nearest member. The forest needs only paths that cross straight
    /// from one member's region to another's, so no table of all distances is made.
    pub fn forest_lengths(&self, members: &[usize]) -> Vec<f64> {
        let owners = self.nearest_members(members);
        let mut bridges = Vec::with_capacity(self.others.len() / 2);
        for (point, &(depth, owner)) in owners.iter().enumerate() {
            for (other, step) in self.edges(point) {
                let (other_depth, other_owner) = owners[other];
                if owner < other_owner {
                    bridges.push((depth + step + other_depth, [owner as u32, other_owner as u32]));
                }
            }
        }
        bridges.sort_unstable_by_key(|&(length, _)| length.to_bits());
        let mut parents: Vec<usize> = (0..members.len()).collect();
        let joins = |(length, ends): (f64, [u32; 2])| {
            let [first, second] = ends.map(|end| root(&mut parents, end as usize));
            parents[second] = first;
            (first != second).then_some(length)
        };
        // Collecting by value would keep the whole of that vector.
        bridges.iter().copied().filter_map(joins).collect()
    }

    /// Each point's distance to the nearest of `members`, and that member's index among them.
    fn nearest_members(&self, members: &[usize]) -> Vec<(f64, usize)> {
        let mut owners = vec![(f64::INFINITY, usize::MAX); self.ends.len()];
        let mut frontier = Frontier::default();
        for (index, &member) in members.iter().enumerate() {
            owners[member] = (0.0, index);
            frontier.push(0.0, member);
        }
        while let Some((length, point)) = frontier.pop_shortest() {
            if length > owners[point].0 {
                continue;
            }
            for (other, step) in self.edges(point) {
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
