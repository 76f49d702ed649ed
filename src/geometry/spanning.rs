//! Minimum spanning trees of many subsets, from one neighbour graph.
//!
//! Borůvka's method joins each component to the nearest other one, round after round. A point's
//! list usually holds its nearest point in another component. Where it does not, the list's last
//! distance is a lower bound, and only points whose bound could beat their component's best edge
//! are searched again. So the tree is exact, however short the lists are.

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::neighbors::{Block, Exclusion, Fastest, search};
use crate::points::Points;

/// The component of a point that is not in the subset.
const ABSENT: usize = usize::MAX;

/// A neighbour graph, and the points that it was built on.
#[derive(Clone, Copy, Debug)]
pub struct SpanningTrees<'a> {
    /// The data.
    pub points: &'a Points<'a>,
    /// The row of each point, in ascending order.
    pub rows: &'a [usize],
    /// Each point's nearest points, one list after another.
    pub indices: &'a [usize],
    /// The distances to those points.
    pub distances: &'a [f64],
    /// The rows that no edge may join.
    pub exclusion: Exclusion,
}

/// An edge of a tree.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The distance between its ends.
    pub length: f64,
    /// The point at one end.
    pub source: usize,
    /// The point at the other.
    pub target: usize,
}

impl Edge {
    const NONE: Self = Self { length: f64::INFINITY, source: ABSENT, target: ABSENT };

    fn offer(&mut self, length: f64, source: usize, target: usize) {
        if length < self.length {
            *self = Self { length, source, target };
        }
    }
}

impl SpanningTrees<'_> {
    /// The edges of the tree of `members`, which are points in ascending order.
    pub fn tree(&self, members: &[usize], control: &Control) -> Result<Vec<Edge>> {
        let mut component = vec![ABSENT; self.rows.len()];
        members.iter().enumerate().for_each(|(label, &point)| component[point] = label);
        let mut n_components = members.len();
        let mut tree = Vec::with_capacity(members.len());
        while n_components > 1 {
            control.check()?;
            let edges = self.shortest_edges(members, &component, n_components, control)?;
            let mut parents: Vec<usize> = (0..n_components).collect();
            for (source, edge) in edges.iter().enumerate().filter(|(_, e)| e.target != ABSENT) {
                let ends = [source, component[edge.target]].map(|end| root(&mut parents, end));
                // Edges can only close a cycle if they are equally long, so any of them may go.
                if ends[0] != ends[1] {
                    parents[ends[0].max(ends[1])] = ends[0].min(ends[1]);
                    tree.push(*edge);
                }
            }
            let before = std::mem::replace(&mut n_components, renumber(&mut parents));
            ensure!(
                n_components < before,
                "no tree joins {} points by edges between rows that are over {} steps apart",
                members.len(),
                self.exclusion.window
            );
            members.iter().for_each(|&point| component[point] = parents[component[point]]);
        }
        Ok(tree)
    }

    /// The shortest edge out of each component but the largest, which would cost the most.
    fn shortest_edges(
        &self,
        members: &[usize],
        component: &[usize],
        n_components: usize,
        control: &Control,
    ) -> Result<Vec<Edge>> {
        let k = self.indices.len() / self.rows.len();
        let mut sizes = vec![0_usize; n_components];
        members.iter().for_each(|&point| sizes[component[point]] += 1);
        let largest = (0..n_components).max_by_key(|&label| sizes[label]);

        let mut edges = vec![Edge::NONE; n_components];
        let mut doubtful = Vec::new();
        for &point in members.iter().filter(|&&point| Some(component[point]) != largest) {
            let own = component[point];
            let is_foreign = |&other: &usize| ![own, ABSENT].contains(&component[other]);
            match self.indices[point * k..][..k].iter().position(is_foreign) {
                Some(rank) => {
                    let entry = point * k + rank;
                    edges[own].offer(self.distances[entry], point, self.indices[entry]);
                }
                None => doubtful.push(point),
            }
        }
        doubtful
            .retain(|&point| self.distances[point * k + k - 1] < edges[component[point]].length);
        self.search_again(&doubtful, members, component, &mut edges, control)?;
        Ok(edges)
    }

    /// Offers each doubtful point's nearest member of another component.
    ///
    /// The doubtful components get codes from 1 up, and all others 0. Two codes differ in some
    /// bit, so a search across each bit covers every pair that matters, in few searches.
    fn search_again(
        &self,
        doubtful: &[usize],
        members: &[usize],
        component: &[usize],
        edges: &mut [Edge],
        control: &Control,
    ) -> Result<()> {
        let (mut codes, mut n_codes) = (vec![0_usize; edges.len()], 0_usize);
        for &point in doubtful {
            if codes[component[point]] == 0 {
                n_codes += 1;
                codes[component[point]] = n_codes;
            }
        }
        let point_at = |row: usize| self.rows.binary_search(&row);
        for bit in 0..usize::BITS - n_codes.leading_zeros() {
            let rows_with = |points: &[usize], side: usize| -> Vec<usize> {
                let has_side = |&&point: &&usize| (codes[component[point]] >> bit) & 1 == side;
                points.iter().filter(has_side).map(|&point| self.rows[point]).collect()
            };
            for side in 0..2 {
                let (queries, others) = (rows_with(doubtful, side), rows_with(members, 1 - side));
                let [from, to] = [&queries, &others].map(|rows| Block::new(self.points, rows));
                let found = search(from, to, 1, self.exclusion, &Fastest, &control.unreported())?;
                for ((&query, &row), &length) in
                    queries.iter().zip(&found.rows).zip(&found.distances)
                {
                    if let (Ok(source), Ok(target)) = (point_at(query), point_at(row)) {
                        edges[component[source]].offer(length, source, target);
                    }
                }
            }
        }
        Ok(())
    }
}

/// The root of a node in a forest. It halves the path on the way.
pub(super) fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

/// Replaces each node's parent, which is never after it, by its tree's number. Returns the count.
fn renumber(parents: &mut [usize]) -> usize {
    let mut n_trees = 0;
    for node in 0..parents.len() {
        if parents[node] == node {
            parents[node] = n_trees;
            n_trees += 1;
        } else {
            parents[node] = parents[parents[node]];
        }
    }
    n_trees
}
