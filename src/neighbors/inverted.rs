//! The back end for sparse rows: an inverted index, so that work goes only to shared columns.
//!
//! Before its root or its division, a distance is a sum of `term(a - b)` over the columns. That is
//! the two rows' own totals, less `term(a) + term(b) - term(a - b)` in each column that they share.
//! This form cancels, so it only filters, with a margin for its rounding.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::NeighborLists;
use super::backend::{Backend, Task};
use super::lists::List;
use super::within::{BATCH, PairSummary, Pairs};
use crate::numeric::stats;
use crate::points::{Metric, Points, Sparse};
use crate::simd::{prefetch_start, take_bit, vectorized};
use crate::{Error, Result, memory};

/// Rows in one index. Their sums stay in the fastest cache.
const CHUNK: usize = 4096;
/// The shared sum of a *stranger*, a row with none of the query's columns. Adding 0 changes its sign.
const STRANGER: f64 = -0.0;

pub(super) fn suits(sparse: &Sparse) -> bool {
    sparse.metric() != Metric::Chebyshev
}

/// An inverted index, for sparse data.
#[derive(Clone, Copy, Debug)]
pub struct Inverted;

impl Backend for Inverted {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let (queries, rows) = match (task.queries.points, task.rows.points) {
            (Points::Sparse(queries), Points::Sparse(rows)) if suits(rows) => (queries, rows),
            _ => {
                return Err(Error::Invalid(
                    "the inverted index needs sparse data and a sum".into(),
                ));
            }
        };
        let terms = Terms::new([queries, rows]);
        let (k, n_chunks) = (lists.k, task.rows.len().div_ceil(CHUNK));
        task.control.expect(task.queries.len() * (n_chunks - 1));
        for positions in task.rows.members.chunks(CHUNK) {
            let index = Index::new(rows, positions, &terms)?;
            lists.lists().enumerate().with_max_len(64).try_for_each(|(query, mut list)| {
                let limit = terms.sum_for(task.reach(query).min(list.reach()));
                index.offer(
                    task,
                    (queries, task.queries.members[query]),
                    (k, limit),
                    &terms,
                    &mut list,
                );
                task.control.advance(1)
            })?;
        }
        Ok(())
    }
}

/// Each pair belongs to its earlier row.
pub(super) fn summarize_pairs<T: PairSummary>(pairs: &Pairs<T>, sparse: &Sparse) -> Result<T> {
    let (members, control) = (pairs.task.rows.members, pairs.task.control);
    let terms = Terms::new([sparse, sparse]);
    let limit = terms.sum_for(pairs.radius);
    let firsts = (0..members.len()).step_by(CHUNK);
    // Each chunk also meets the queries of all chunks before it.
    control.expect(firsts.clone().sum());
    firsts.zip(members.chunks(CHUNK)).try_fold(pairs.empty.clone(), |total, (first, positions)| {
        let index = Index::new(sparse, positions, &terms)?;
        let of_chunk = pairs.in_parallel(first + positions.len(), |member, summary| {
            let query = index.overlaps(sparse.row(members[member]), &terms);
            let later = (member + 1).saturating_sub(first)..positions.len();
            let survivors = Vec::from_iter(
                later.filter(|&row| query.bounds(row).0 <= limit).map(|row| positions[row]),
            );
            survivors
                .chunks(BATCH)
                .for_each(|batch| pairs.measure(members[member], batch, summary));
            control.advance(1)
        })?;
        Ok(total.merge(of_chunk))
    })
}

/// A metric's sum, in units that keep it finite.
struct Terms {
    metric: Metric,
    /// A power of two, so that dividing by it makes no two values equal.
    unit: f64,
    n_features: f64,
}

impl Terms {
    fn new(sets: [&Sparse; 2]) -> Self {
        let values = sets.into_iter().flat_map(|set| (0..set.n_rows()).flat_map(|i| set.row(i).1));
        let largest = values.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let metric = sets[0].metric();
        let unit = if metric == Metric::Hamming { 1.0 } else { largest.log2().ceil().exp2() };
        Self { metric, unit, n_features: sets[0].n_features() as f64 }
    }

    fn total(&self, values: &[f64]) -> f64 {
        let term = |value: f64| match self.metric {
            Metric::Euclidean => value * value,
            Metric::Hamming => 1.0,
            _ => value.abs(),
        };
        values.iter().fold(0.0, |sum, value| sum + term(value / self.unit))
    }

    /// Whether true distances from a row with this total neither underflow nor overflow.
    fn is_ordinary(&self, total: f64) -> bool {
        total > 1e-100 && (1e-50..1e50).contains(&self.unit)
    }

    fn sum_for(&self, distance: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => (distance / self.unit).powi(2),
            Metric::Hamming => distance * self.n_features,
            _ => distance / self.unit,
        }
    }
}

/// One query, and what it shares with each row of an index.
struct Overlaps<'a> {
    totals: &'a [f64],
    shared: [f64; CHUNK],
    own: f64,
    rounding: f64,
}

impl Overlaps<'_> {
    /// The least and the most that the sum between the query and a row can be.
    #[inline]
    fn bounds(&self, row: usize) -> (f64, f64) {
        let totals = self.own + self.totals[row];
        let (sum, margin) = (totals - self.shared[row], self.rounding * totals + 1e-290);
        (sum - margin, sum + margin)
    }

    #[inline]
    fn is_stranger(&self, row: usize) -> bool {
        self.shared[row].to_bits() == STRANGER.to_bits()
    }

    /// The rows that are no strangers.
    fn acquaintances(&self) -> Vec<usize> {
        let mut rows = Vec::new();
        for first in (0..self.totals.len()).step_by(64) {
            let is_known = |mask, bit| {
                mask | u64::from(!self.is_stranger(first % CHUNK / 64 * 64 + bit)) << bit
            };
            let mut mask = vectorized(
                #[inline(always)]
                || (0..64).fold(0, is_known),
            );
            while mask != 0 {
                rows.push(first + take_bit(&mut mask));
            }
        }
        rows
    }
}

/// The entries of a chunk of rows, by column.
struct Index<'a> {
    positions: &'a [usize],
    columns: HashMap<u32, Range<usize>>,
    members: Vec<u16>,
    values: Vec<f64>,
    totals: Vec<f64>,
    most_entries: usize,
    /// The rows by their totals, then by position, and where each run of equal totals starts.
    by_total: Vec<usize>,
    runs: Vec<usize>,
}

impl<'a> Index<'a> {
    fn new(rows: &Sparse, positions: &'a [usize], terms: &Terms) -> Result<Self> {
        let sizes = positions.iter().map(|&position| rows.row(position).0.len());
        memory::require(64.0 * sizes.clone().sum::<usize>() as f64, || {
            "the inverted index".into()
        })?;
        let mut entries: Vec<(u32, u16, f64)> = Vec::new();
        for (member, &position) in (0..).zip(positions) {
            let (columns, values) = rows.row(position);
            entries.extend(
                columns
                    .iter()
                    .zip(values)
                    .map(|(&column, value)| (column, member, value / terms.unit)),
            );
        }
        entries.par_sort_unstable_by_key(|&(column, member, _)| (column, member));
        let mut columns = HashMap::default();
        let mut start = 0;
        for run in entries.chunk_by(|a, b| a.0 == b.0) {
            columns.insert(run[0].0, start..start + run.len());
            start += run.len();
        }
        let totals =
            Vec::from_iter(positions.iter().map(|&position| terms.total(rows.row(position).1)));
        let mut by_total = Vec::from_iter(0..positions.len());
        by_total.sort_unstable_by_key(|&row| (totals[row].to_bits(), positions[row]));
        let starts_run = |&i: &usize| {
            i == 0 || i == by_total.len() || totals[by_total[i - 1]] != totals[by_total[i]]
        };
        Ok(Self {
            positions,
            runs: (0..=by_total.len()).filter(starts_run).collect(),
            by_total,
            totals,
            columns,
            members: entries.iter().map(|entry| entry.1).collect(),
            values: entries.iter().map(|entry| entry.2).collect(),
            most_entries: sizes.max().unwrap_or(0),
        })
    }

    /// Sums over the columns that a query shares with each row.
    fn overlaps(&self, query: (&[u32], &[f64]), terms: &Terms) -> Overlaps<'_> {
        let shared = match terms.metric {
            Metric::Euclidean => self.shared(query, terms.unit, |a, b| 2.0 * a * b),
            Metric::Hamming => self.shared(query, terms.unit, |a, b| 1.0 + f64::from(a == b)),
            _ => self.shared(query, terms.unit, |a, b| a.abs() + b.abs() - (a - b).abs()),
        };
        // Each addition, here or in a true distance, errs by at most epsilon times the totals.
        let rounding = 8.0 * f64::EPSILON * (query.0.len() + self.most_entries + 4) as f64;
        Overlaps { totals: &self.totals, shared, own: terms.total(query.1), rounding }
    }

    /// Measures the rows whose lower bound is within both the limit and the k-th upper bound.
    fn offer(
        &self,
        task: &Task,
        (queries, query): (&Sparse, usize),
        (k, mut limit): (usize, f64),
        terms: &Terms,
        list: &mut List,
    ) {
        let overlaps = self.overlaps(queries.row(query), terms);
        let is_allowed = |&row: &usize| task.allows(query, self.positions[row]);
        // A full row's distances, and tiny ones, are summed in ways that strangers need not share.
        let skips_strangers = !queries.is_full(query) && terms.is_ordinary(overlaps.own);
        let mut rows = match skips_strangers {
            true => overlaps.acquaintances(),
            false => Vec::from_iter(0..self.positions.len()),
        };
        rows.retain(|row| overlaps.bounds(*row).0 <= limit && is_allowed(row));
        if rows.len() > k {
            let mut highs = Vec::from_iter(rows.iter().map(|&row| overlaps.bounds(row).1));
            limit = limit.min(stats::order_statistic(&mut highs, k - 1));
            rows.retain(|&row| overlaps.bounds(row).0 <= limit);
        }
        task.measure(query, &Vec::from_iter(rows.iter().map(|&row| self.positions[row])), list);
        if !skips_strangers {
            return;
        }
        // Strangers with equal totals are equally far, so of each such run only the first can count.
        for run in self.runs.windows(2).map(|ends| &self.by_total[ends[0]..ends[1]]) {
            let mut strangers = run
                .iter()
                .copied()
                .filter(|&row| overlaps.is_stranger(row))
                .filter(is_allowed)
                .peekable();
            let Some(&first) = strangers.peek() else { continue };
            if overlaps.bounds(first).0 > limit.min(terms.sum_for(list.reach())) {
                return;
            }
            let distance =
                task.queries.points.distance_to(query, task.rows.points, self.positions[first]);
            strangers
                .take(k)
                .for_each(|row| list.offer(task.rows.first_row + self.positions[row], distance));
        }
    }

    fn shared(
        &self,
        query: (&[u32], &[f64]),
        unit: f64,
        overlap: impl Fn(f64, f64) -> f64,
    ) -> [f64; CHUNK] {
        let mut sums = [STRANGER; CHUNK];
        // Columns lie at random addresses, so each is asked for well before its turn.
        let look_up = |column| self.columns.get(column).cloned().unwrap_or_default();
        let columns: Vec<Range<usize>> = query.0.iter().map(look_up).collect();
        for (i, value) in query.1.iter().enumerate() {
            let ahead = columns.get(i + 3).cloned().unwrap_or_default();
            prefetch_start(&self.members[ahead.clone()], 4);
            prefetch_start(&self.values[ahead], 16);
            let (entries, a) = (columns[i].clone(), value / unit);
            for (&member, &b) in self.members[entries.clone()].iter().zip(&self.values[entries]) {
                sums[usize::from(member) % CHUNK] += overlap(a, b) + 0.0;
            }
        }
        sums
    }
}
