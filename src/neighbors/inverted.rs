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
use crate::simd::prefetch_start;
use crate::{Error, Result, memory};

/// Rows in one index. Their sums stay in the fastest cache.
const CHUNK: usize = 4096;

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
            lists.lists().zip(task.queries.members).with_max_len(64).try_for_each_init(
                Vec::new,
                |bounds, (mut list, &query)| {
                    index.bounds(queries.row(query), &terms, bounds);
                    offer(task, query, positions, bounds, k, &terms, &mut list);
                    task.control.advance(1)
                },
            )?;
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
            let mut bounds = Vec::new();
            index.bounds(sparse.row(members[member]), &terms, &mut bounds);
            let later = positions.iter().zip(bounds).skip((member + 1).saturating_sub(first));
            let survivors: Vec<usize> = later
                .filter(|&(_, (low, _))| low <= limit)
                .map(|(&position, _)| position)
                .collect();
            survivors
                .chunks(BATCH)
                .for_each(|batch| pairs.measure(members[member], batch, summary));
            control.advance(1)
        })?;
        Ok(total.merge(of_chunk))
    })
}

/// Measures the rows whose lower bound is within both the list's reach and the k-th upper bound.
fn offer(
    task: &Task,
    query: usize,
    positions: &[usize],
    bounds: &[(f64, f64)],
    k: usize,
    terms: &Terms,
    list: &mut List,
) {
    let within = |limit: f64| {
        let rows = positions.iter().zip(bounds);
        rows.filter(move |&(&position, &(low, _))| low <= limit && task.allows(query, position))
    };
    let mut limit = terms.sum_for(list.reach());
    let mut highs: Vec<f64> = within(limit).map(|(_, &(_, high))| high).collect();
    if highs.len() > k {
        limit = limit.min(stats::order_statistic(&mut highs, k - 1));
    }
    let survivors: Vec<usize> = within(limit).map(|(&position, _)| position).collect();
    task.measure(query, &survivors, list);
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
        values.iter().map(|value| term(value / self.unit)).sum()
    }

    fn sum_for(&self, distance: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => (distance / self.unit).powi(2),
            Metric::Hamming => distance * self.n_features,
            _ => distance / self.unit,
        }
    }
}

/// The entries of a chunk of rows, by column.
struct Index {
    columns: HashMap<u32, Range<usize>>,
    members: Vec<u16>,
    values: Vec<f64>,
    totals: Vec<f64>,
    most_entries: usize,
}

impl Index {
    fn new(rows: &Sparse, positions: &[usize], terms: &Terms) -> Result<Self> {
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
        Ok(Self {
            columns,
            members: entries.iter().map(|entry| entry.1).collect(),
            values: entries.iter().map(|entry| entry.2).collect(),
            totals: positions.iter().map(|&position| terms.total(rows.row(position).1)).collect(),
            most_entries: sizes.max().unwrap_or(0),
        })
    }

    /// Writes a lower and an upper bound on the sum between the query and each row.
    fn bounds(&self, query: (&[u32], &[f64]), terms: &Terms, out: &mut Vec<(f64, f64)>) {
        let shared = match terms.metric {
            Metric::Euclidean => self.shared(query, terms.unit, |a, b| 2.0 * a * b),
            Metric::Hamming => self.shared(query, terms.unit, |a, b| 1.0 + f64::from(a == b)),
            _ => self.shared(query, terms.unit, |a, b| a.abs() + b.abs() - (a - b).abs()),
        };
        let own = terms.total(query.1);
        // Each addition, here or in a true distance, errs by at most epsilon times the totals.
        let rounding = 8.0 * f64::EPSILON * (query.0.len() + self.most_entries + 4) as f64;
        out.clear();
        out.extend(self.totals.iter().zip(shared).map(|(total, shared)| {
            let (sum, margin) = (own + total - shared, rounding * (own + total) + 1e-290);
            (sum - margin, sum + margin)
        }));
    }

    fn shared(
        &self,
        query: (&[u32], &[f64]),
        unit: f64,
        overlap: impl Fn(f64, f64) -> f64,
    ) -> [f64; CHUNK] {
        let mut sums = [0.0; CHUNK];
        // Columns lie at random addresses, so each is asked for well before its turn.
        let look_up = |column| self.columns.get(column).cloned().unwrap_or_default();
        let columns: Vec<Range<usize>> = query.0.iter().map(look_up).collect();
        for (i, value) in query.1.iter().enumerate() {
            let ahead = columns.get(i + 3).cloned().unwrap_or_default();
            prefetch_start(&self.members[ahead.clone()], 4);
            prefetch_start(&self.values[ahead], 16);
            let (entries, a) = (columns[i].clone(), value / unit);
            for (&member, &b) in self.members[entries.clone()].iter().zip(&self.values[entries]) {
                sums[usize::from(member) % CHUNK] += overlap(a, b);
            }
        }
        sums
    }
}
