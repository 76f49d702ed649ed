//! Approximate graphs by recursive Lanczos bisection (Chen, Fang and Saad, JMLR 10, 2009).
//!
//! ```text
//! graph(rows):
//!     if the rows are few, search them exactly
//!     sort them along their leading principal component, and cut them into parts
//!     merge the graphs of the parts
//!     refine: offer each row its neighbours' neighbours
//! ```
//!
//! The paper keeps a hash table of the distances that it has computed. Here the refinement skips
//! pairs that share a part, which that part's own graph has dealt with.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::{Backend, Block, Exclusion, Fastest, NeighborLists, Task, search};
use crate::error::ensure;
use crate::exec::Control;
use crate::numeric::linalg;
use crate::numeric::stats::spread_sample;
use crate::points::{Dense, Points};
use crate::simd::vectorized;
use crate::{Error, Result};

/// The exact search of this many rows costs about as much as one level of dividing and refining.
const LEAF: usize = 4096;
/// Rows that decide the direction of a cut.
const SAMPLE: usize = 256;
const LANCZOS_STEPS: usize = 5;
/// The paper refines once. A second round follows only the new links, and costs little.
const REFINEMENTS: usize = 2;

/// How the rows near a cut get their neighbours from the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// Two halves, and a third part that straddles the cut.
    Glue,
    /// Two parts that both reach across the cut.
    Overlap,
}

/// An approximate search.
#[derive(Clone, Copy, Debug)]
pub struct Bisection {
    /// How to divide.
    pub division: Division,
    /// The fraction of the rows that lie in the common region, in `(0, 0.5]`.
    pub alpha: f64,
}

impl Backend for Bisection {
    /// Finds most of the nearest. The queries must be the rows themselves, in ascending order.
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let (Task { rows: block, exclusion, control, .. }, k) = (*task, lists.k);
        ensure!(task.queries.is(&block), "an approximate search cannot use sampled queries");
        ensure!(
            self.alpha > 0.0 && self.alpha <= 0.5,
            "alpha must lie in (0, 0.5], not {}",
            self.alpha
        );
        let dense = match block.points {
            Points::Dense(dense) if dense.period().is_none() => dense,
            _ => {
                return Err(Error::Invalid(
                    "an approximate search needs dense coordinates without a period".into(),
                ));
            }
        };
        let leaf = LEAF.max(exclusion.most_rows().saturating_add(k).saturating_mul(8));
        let recursion = Recursion { bisection: *self, block, dense, k, exclusion, leaf, control };
        control.expect(recursion.rows_in_leaves(block.len()) - block.len());
        *lists = recursion.graph(block.members)?;
        rename(lists, |member| block.first_row + block.members[member]);
        Ok(())
    }
}

impl Bisection {
    /// The parts of `n` sorted rows.
    fn parts(self, n: usize) -> Vec<Range<usize>> {
        let (middle, margin) = (n / 2, (self.alpha * n as f64 / 2.0).ceil() as usize);
        match self.division {
            Division::Glue => vec![0..middle, middle..n, middle - margin..middle + margin],
            Division::Overlap => vec![0..middle + margin, middle - margin..n],
        }
    }
}

struct Recursion<'a> {
    bisection: Bisection,
    block: Block<'a>,
    dense: &'a Dense<'a>,
    k: usize,
    exclusion: Exclusion,
    leaf: usize,
    control: &'a Control,
}

impl Recursion<'_> {
    fn rows_in_leaves(&self, n: usize) -> usize {
        if n <= self.leaf {
            return n;
        }
        self.bisection.parts(n).into_iter().map(|part| self.rows_in_leaves(part.len())).sum()
    }

    /// The graph of the rows at ascending `positions`. Its lists hold indices into `positions`.
    fn graph(&self, positions: &[usize]) -> Result<NeighborLists> {
        if positions.len() <= self.leaf {
            let block = Block::new(self.block.points, positions);
            let mut lists =
                search(block, block, self.k, self.exclusion, &Fastest, &self.control.unreported())?;
            rename(&mut lists, |position| positions.partition_point(|&other| other < position));
            return self.control.advance(positions.len()).map(|()| lists);
        }
        let order = self.sorted_along_leading_component(positions)?;
        let mut lists = NeighborLists::empty(positions.len(), self.k, self.control)?;
        // A bit for each part that a row is in.
        let mut parts_of = vec![0u8; positions.len()];
        for (number, part) in self.bisection.parts(positions.len()).into_iter().enumerate() {
            let mut members = order[part].to_vec();
            members.par_sort_unstable();
            members.iter().for_each(|&member| parts_of[member] |= 1 << number);
            let found =
                self.graph(&Vec::from_iter(members.iter().map(|&member| positions[member])))?;
            lists.lists().enumerate().for_each(|(member, mut list)| {
                let Ok(i) = members.binary_search(&member) else { return };
                for (other, distance) in found.of(i) {
                    list.offer_again(members[other], distance);
                }
            });
        }
        self.refine(positions, &parts_of, &mut lists)?;
        Ok(lists)
    }

    /// Offers each row its neighbours' neighbours from other parts, along the links that are new.
    fn refine(
        &self,
        positions: &[usize],
        parts_of: &[u8],
        lists: &mut NeighborLists,
    ) -> Result<()> {
        let is_apart = |a: usize, b: usize| parts_of[a] & parts_of[b] == 0;
        let mut is_new = vec![true; lists.rows.len()];
        for _ in 0..REFINEMENTS {
            // Reading from a copy keeps the result independent of the order of the work.
            let before = lists.clone();
            let links = |member: usize| {
                before.of(member).map(|link| link.0).zip(&is_new[member * self.k..])
            };
            lists.lists().enumerate().try_for_each_init(
                Vec::new,
                |candidates, (member, mut list)| {
                    candidates.clear();
                    for (neighbor, &is_first_new) in links(member) {
                        let untried = links(neighbor).filter(|&(other, &is_second_new)| {
                            (is_first_new || is_second_new) && is_apart(member, other)
                        });
                        candidates.extend(untried.map(|(other, _)| other));
                    }
                    candidates.sort_unstable();
                    candidates.dedup();
                    for &other in &*candidates {
                        let (a, b) = (positions[member], positions[other]);
                        if self.exclusion.allows(a, b) {
                            list.offer_again(other, self.block.points.distance(a, b));
                        }
                    }
                    self.control.check()
                },
            )?;
            // A distance across the cut serves both of its ends.
            let across = |a: usize| {
                lists
                    .of(a)
                    .filter(move |&(b, _)| is_apart(a, b))
                    .map(move |(b, distance)| (b, a, distance))
            };
            let reversed: Vec<_> =
                (0..positions.len()).into_par_iter().flat_map_iter(across).collect();
            reversed.into_iter().for_each(|(member, other, distance)| {
                lists.list(member).offer_again(other, distance)
            });

            let was_linked =
                |index: usize| before.of(index / self.k).any(|link| link.0 == lists.rows[index]);
            is_new =
                (0..lists.rows.len()).into_par_iter().map(|index| !was_linked(index)).collect();
        }
        Ok(())
    }

    /// Indices into `positions`.
    fn sorted_along_leading_component(&self, positions: &[usize]) -> Result<Vec<usize>> {
        let direction = self.leading_component(positions)?;
        let project = |row: &mut Vec<f64>, (member, &position): (usize, &usize)| {
            let along = vectorized(
                #[inline(always)]
                || {
                    self.dense.row(position).copy_to(row);
                    linalg::dot(row, &direction)
                },
            );
            self.control.check().map(|()| (along, member))
        };
        let buffer = || vec![0.0; direction.len()];
        let mut keys: Vec<(f64, usize)> =
            positions.par_iter().enumerate().map_init(buffer, project).collect::<Result<_>>()?;
        keys.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(keys.into_iter().map(|(_, member)| member).collect())
    }

    fn leading_component(&self, positions: &[usize]) -> Result<Vec<f64>> {
        let width = self.dense.n_features();
        let mut sample = Mat::zeros(width, SAMPLE);
        for (i, position) in spread_sample(positions, SAMPLE).enumerate() {
            self.dense.row(position).copy_to(sample.col_as_slice_mut(i));
        }
        let mean = sample.col_iter().fold(faer::Col::<f64>::zeros(width), |sum, row| sum + row)
            / SAMPLE as f64;
        // Rows of length 1 cannot overflow, and a far one cannot take over the direction.
        for mut row in sample.col_iter_mut() {
            row -= &mean;
            let length = row.norm_l2().max(f64::MIN_POSITIVE);
            row /= length;
        }
        linalg::leading_singular_vector(sample.as_ref(), LANCZOS_STEPS)
    }
}

fn rename(lists: &mut NeighborLists, name: impl Fn(usize) -> usize + Sync) {
    let found = lists.rows.par_iter_mut().filter(|row| **row != NeighborLists::NO_ROW);
    found.for_each(|row| *row = name(*row));
}
