//! The nearest rows found so far.

use std::slice::from_raw_parts_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::ensure;
use crate::exec::Control;
use crate::simd::{self, vectorized};
use crate::{Result, memory};

/// The most rows whose indices fit in a byte.
const BATCH: usize = 256;

/// For each query, its `k` nearest rows in order of distance, then of row.
///
/// Where fewer were found, a list ends in [`NeighborLists::NO_ROW`] at infinite distance.
#[derive(Clone, Debug, PartialEq)]
pub struct NeighborLists {
    /// The length of each list.
    pub k: usize,
    /// The rows, one list after another.
    pub rows: Vec<usize>,
    /// The distances to those rows.
    pub distances: Vec<f64>,
}

impl NeighborLists {
    /// Marks an entry in a list for which no row was found.
    pub const NO_ROW: usize = usize::MAX;

    /// Lists with no row in them yet.
    pub fn empty(n_queries: usize, k: usize, control: &Control) -> Result<Self> {
        ensure!(k > 0, "a search needs at least one neighbour");
        let bytes = n_queries as f64 * (16.0 * k as f64 + size_of::<List>() as f64);
        memory::require(bytes, || format!("{k} neighbours for each of {n_queries} rows"))?;
        let rows = memory::filled(n_queries * k, Self::NO_ROW, control)?;
        let distances = memory::filled(n_queries * k, f64::INFINITY, control)?;
        Ok(Self { k, rows, distances })
    }

    /// Takes in the wanted rows of the lists that the same queries got from other rows.
    pub fn merge(&mut self, other: &Self, is_wanted: impl Fn(usize) -> bool + Sync) -> Result<()> {
        ensure!(
            (self.k, self.rows.len()) == (other.k, other.rows.len()),
            "only lists of the same queries and length can be merged"
        );
        let others = other.rows.par_chunks(other.k).zip(other.distances.par_chunks(other.k));
        self.lists().zip(others).for_each(|(mut list, (rows, distances))| {
            let wanted = rows.iter().zip(distances).filter(|&(&row, _)| is_wanted(row));
            wanted.for_each(|(&row, &distance)| list.offer(row, distance));
        });
        Ok(())
    }

    /// The rows that were found for one query, with their distances.
    pub fn of(&self, query: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = query * self.k..(query + 1) * self.k;
        entries
            .map(|index| (self.rows[index], self.distances[index]))
            .take_while(|&(row, _)| row != Self::NO_ROW)
    }

    /// Replaces a query's list with that of query `source` in `other`.
    pub(super) fn copy_list(&mut self, query: usize, other: &Self, source: usize) {
        let (list, entries) = (self.list(query), source * other.k..(source + 1) * other.k);
        list.rows.copy_from_slice(&other.rows[entries.clone()]);
        list.distances.copy_from_slice(&other.distances[entries]);
    }

    /// One query's list.
    pub(super) fn list(&mut self, query: usize) -> List<'_> {
        let entries = query * self.k..(query + 1) * self.k;
        List {
            rows: &mut self.rows[entries.clone()],
            distances: &mut self.distances[entries],
            found: 0,
        }
    }

    /// Each query's list.
    pub(super) fn lists(&mut self) -> impl IndexedParallelIterator<Item = List<'_>> {
        let chunks = self.rows.par_chunks_mut(self.k).zip(self.distances.par_chunks_mut(self.k));
        chunks.map(|(rows, distances)| List { rows, distances, found: 0 })
    }

    /// The lists of the queries in `order`, which names each query once.
    pub(super) fn lists_in<'a>(
        &'a mut self,
        order: &'a [usize],
    ) -> impl IndexedParallelIterator<Item = List<'a>> {
        let (k, mut is_named) =
            (self.k, vec![false; self.rows.len().min(self.distances.len()) / self.k]);
        assert!(order.iter().all(|&query| !std::mem::replace(&mut is_named[query], true)));
        // Sorting a vector of all lists would take a tenth of a search in few features.
        let (rows, distances) =
            (AtomicPtr::new(self.rows.as_mut_ptr()), AtomicPtr::new(self.distances.as_mut_ptr()));
        order.par_iter().map(move |&query| {
            // SAFETY: the assertion shows that the lists exist and that none is lent twice, and
            // `self` stays borrowed for as long as they live.
            unsafe {
                List {
                    rows: from_raw_parts_mut(rows.load(Relaxed).add(query * k), k),
                    distances: from_raw_parts_mut(distances.load(Relaxed).add(query * k), k),
                    found: 0,
                }
            }
        })
    }
}

/// One query's list.
pub(super) struct List<'a> {
    rows: &'a mut [usize],
    distances: &'a mut [f64],
    /// How many entries are known to be taken, which spares a search through the empty ones.
    found: usize,
}

impl List<'_> {
    /// The most rows in one call of [`offer_few`](Self::offer_few).
    pub const FEW: usize = 16;

    /// The distance beyond which a row cannot get in.
    #[inline]
    pub fn reach(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// Keeps the row if it is among the nearest. No row may be offered twice.
    #[inline]
    pub fn offer(&mut self, row: usize, distance: f64) {
        let last = self.rows.len() - 1;
        if (distance, row) >= (self.distances[last], self.rows[last]) {
            return;
        }
        while self.found < last && self.rows[self.found] != NeighborLists::NO_ROW {
            self.found += 1;
        }
        let mut index = self.found;
        while index > 0 && (distance, row) < (self.distances[index - 1], self.rows[index - 1]) {
            self.rows[index] = self.rows[index - 1];
            self.distances[index] = self.distances[index - 1];
            index -= 1;
        }
        self.rows[index] = row;
        self.distances[index] = distance;
    }

    /// Offers a row that the list may hold already.
    pub fn offer_again(&mut self, row: usize, distance: f64) {
        if !self.rows.contains(&row) {
            self.offer(row, distance);
        }
    }

    /// Offers the rows `first_row + positions`.
    pub fn offer_many(&mut self, first_row: usize, positions: &[usize], distances: &[f64]) {
        for (positions, distances) in positions.chunks(BATCH).zip(distances.chunks(BATCH)) {
            let order = rough_order(distances);
            let mut rows = order[..positions.len()]
                .iter()
                .map(|&i| (first_row + positions[usize::from(i)], distances[usize::from(i)]));
            if self.rows[0] == NeighborLists::NO_ROW {
                self.fill(&mut rows);
            }
            rows.for_each(|(row, distance)| self.offer(row, distance));
        }
    }

    /// Fills an empty list from rows that are nearly in order.
    #[inline]
    fn fill(&mut self, rows: impl Iterator<Item = (usize, f64)>) {
        let mut farthest = -1.0;
        for (index, (row, distance)) in (0..self.rows.len()).zip(rows) {
            if distance > farthest {
                (self.rows[index], self.distances[index], farthest) = (row, distance, distance);
            } else {
                self.found = index;
                self.offer(row, distance);
            }
        }
    }

    /// The same for a few rows. Unused entries of `distances` are infinite.
    pub fn offer_few(
        &mut self,
        first_row: usize,
        positions: &[usize],
        distances: &[f64; List::FEW],
    ) {
        // A row's rank is the number of nearer rows, which takes no unpredictable branch.
        let mut ranks = [0usize; List::FEW];
        vectorized(
            #[inline(always)]
            || {
                for &other in &distances[..positions.len()] {
                    // Left to itself, the compiler makes vectors of this loop, not of the next.
                    std::hint::black_box(());
                    for i in 0..Self::FEW {
                        ranks[i] += usize::from(other < distances[i]);
                    }
                }
            },
        );
        let n = positions.len();
        let has_ties = 2 * ranks[..n].iter().sum::<usize>() + n != n * n;
        let is_direct = !has_ties && self.rows[0] == NeighborLists::NO_ROW;
        for ((&position, &distance), rank) in positions.iter().zip(distances).zip(ranks) {
            if !is_direct {
                self.offer(first_row + position, distance);
            } else if rank < self.rows.len() {
                (self.rows[rank], self.distances[rank]) = (first_row + position, distance);
            }
        }
    }

    /// Starts to load the list, whose address is random when queries are sorted.
    #[inline]
    pub fn prefetch(&self) {
        for index in (0..self.rows.len()).step_by(8).chain([self.rows.len() - 1]) {
            simd::prefetch(&self.rows[index]);
            simd::prefetch(&self.distances[index]);
        }
    }

    /// Forgets the rows beyond a distance.
    pub fn truncate(&mut self, reach: f64) {
        let kept = self.distances.partition_point(|&distance| distance <= reach);
        self.rows[kept..].fill(NeighborLists::NO_ROW);
        self.distances[kept..].fill(f64::INFINITY);
        self.found = 0;
    }

    /// Forgets every row.
    pub fn clear(&mut self) {
        self.truncate(f64::NEG_INFINITY);
    }
}

/// The indices of up to [`BATCH`] distances, in the order of their leading digits.
///
/// A rank is the number of smaller keys. Counting those in vectors beats a sort's branches.
fn rough_order(distances: &[f64]) -> [u8; BATCH] {
    const WIDTH: usize = 32;
    let (mut keys, mut order) = ([0; BATCH], [0; BATCH]);
    let n = distances.len();
    // Distances are not negative, so their bits sort. The index in the last byte breaks ties.
    let (least, most) = distances.iter().fold((u64::MAX, 0), |(least, most), distance| {
        (least.min(distance.to_bits()), most.max(distance.to_bits()))
    });
    let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(23);
    vectorized(
        #[inline(always)]
        || {
            for (index, (key, distance)) in keys.iter_mut().zip(distances).enumerate() {
                *key = (((distance.to_bits() - least) >> shift) << 8 | index as u64) as i32;
            }
            for (chunk, first) in keys.as_chunks::<WIDTH>().0.iter().zip((0..n).step_by(WIDTH)) {
                let mut ranks = [0i32; WIDTH];
                for &other in &keys[..n] {
                    // Left to itself, the compiler makes vectors of this loop, not of the next.
                    let other = std::hint::black_box(other);
                    for i in 0..WIDTH {
                        ranks[i] += i32::from(other < chunk[i]);
                    }
                }
                for (index, rank) in (first..n).zip(ranks) {
                    order[rank as u8 as usize] = index as u8;
                }
            }
        },
    );
    order
}
