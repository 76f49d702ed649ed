//! The one owner of the rules for a list: which rows may be in it, how often, and in what order.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Backend, Block, Exclusion, Memo, NeighborLists, Occurrences, Task};
use crate::Result;
use crate::exec::Control;
use crate::points::Points;

/// Each query's `k` nearest rows so far. It lives across the blocks of a data set.
#[derive(Clone, Debug)]
pub struct TopK {
    /// The rows and their distances.
    pub lists: NeighborLists,
    /// For data that is seen a block at a time: how often each listed row has occurred.
    ///
    /// There is no table of all rows, and none is needed. If a row is in no list, a later
    /// duplicate of it is as far from every query, and loses the tie.
    pub listed: Vec<Occurrences>,
}

/// Finds each query's `k` nearest among `rows`.
pub fn search(
    queries: Block,
    rows: Block,
    k: usize,
    exclusion: Exclusion,
    backend: &dyn Backend,
    control: &Control,
) -> Result<NeighborLists> {
    Task { queries, rows, exclusion, reaches: None, memo: None, control }.run(k, backend)
}

/// The same for queries that are not among the rows. `memo` keeps the index for later ones.
pub fn search_prepared(
    queries: &Points,
    (rows, memo): (Block, &Memo),
    k: usize,
    backend: &dyn Backend,
    control: &Control,
) -> Result<NeighborLists> {
    let everyone = Vec::from_iter(0..queries.n_rows());
    let (queries, exclusion) = (Block::of_outsiders(queries, &everyone), Exclusion::default());
    memo.add_queries(queries.len());
    Task { queries, rows, exclusion, reaches: None, memo: Some(memo), control }.run(k, backend)
}

impl TopK {
    /// Lists with no row in them yet.
    pub fn new(n_queries: usize, k: usize, control: &Control) -> Result<Self> {
        Ok(Self { lists: NeighborLists::empty(n_queries, k, control)?, listed: Vec::new() })
    }

    /// Takes in the next block of a data set, whose rows are numbered from `first_row`.
    ///
    /// Only the rows in `distinct`, which ascend, are searched. No row is excluded, not even a
    /// query's own: which row stands for a query is known only after the last block, when
    /// [`Self::offer`] applies.
    pub fn search_block(
        &mut self,
        queries: &Points,
        (rows, first_row): (&Points, usize),
        distinct: &[Occurrences],
        backend: &dyn Backend,
        control: &Control,
    ) -> Result<()> {
        let everyone = Vec::from_iter(0..queries.n_rows());
        let queries = Block::of_outsiders(queries, &everyone);
        let members = Vec::from_iter(distinct.iter().map(|each| each.first_row));
        let block = Block { points: rows, members: &members, first_row };
        // Only a row within a list's reach can enter it, or repeat one that it holds.
        let reaches: Vec<f64> = self.lists.lists().map(|list| list.reach()).collect();
        let exclusion = Exclusion::default();
        let task =
            Task { queries, rows: block, exclusion, reaches: Some(&reaches), memo: None, control };
        let mut lists = task.run(self.lists.k, backend)?;
        lists.lists().zip(&reaches).for_each(|(mut list, &reach)| list.truncate(reach));
        let found: HashSet<usize> = lists.rows.iter().copied().collect();
        let listed = found.into_iter().filter_map(|row| {
            let member = members.binary_search(&(row - first_row)).ok()?;
            Some(Occurrences { first_row: row, ..distinct[member] })
        });
        self.merge(Self { listed: listed.collect(), lists })
    }

    /// Takes in what the same queries found in later rows.
    pub fn merge(&mut self, later: Self) -> Result<()> {
        let mut known: HashMap<u64, Occurrences> =
            self.listed.iter().map(|&each| (each.fingerprint, each)).collect();
        let mut repeats = HashSet::default();
        for each in later.listed {
            let first = known.entry(each.fingerprint).or_insert(Occurrences { count: 0, ..each });
            first.count += each.count;
            if first.first_row != each.first_row {
                repeats.insert(each.first_row);
            }
        }
        self.lists.merge(&later.lists, |row| !repeats.contains(&row))?;
        let found: HashSet<usize> = self.lists.rows.iter().copied().collect();
        self.listed = known.into_values().filter(|each| found.contains(&each.first_row)).collect();
        Ok(())
    }

    /// Takes in candidates from elsewhere, `width` for each query, which the lists do not hold yet.
    ///
    /// They may come in any order, repeat, and include [`NeighborLists::NO_ROW`] or rows that the
    /// exclusion forbids. `query_rows` has the row of each query.
    pub fn offer(
        &mut self,
        query_rows: &[usize],
        (rows, distances, width): (&[usize], &[f64], usize),
        exclusion: Exclusion,
    ) {
        let candidates = rows.par_chunks(width).zip(distances.par_chunks(width)).zip(query_rows);
        self.lists.lists().zip(candidates).for_each_init(
            Vec::<(usize, f64)>::new,
            |allowed, (mut list, ((rows, distances), &own))| {
                allowed.clear();
                allowed.extend(rows.iter().copied().zip(distances.iter().copied()));
                allowed
                    .retain(|&(row, _)| row != NeighborLists::NO_ROW && exclusion.allows(own, row));
                allowed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
                allowed.dedup_by_key(|&mut (row, _)| row);
                allowed.sort_by(|a, b| a.1.total_cmp(&b.1));
                allowed.iter().for_each(|&(row, distance)| list.offer(row, distance));
            },
        );
    }
}
