//! The back end for data of low dimension, in any number of features: a tree of 16-bit sketches.
//!
//! ```text
//! sketch every row, so that sketch distances are lower bounds on true ones     (sketch, axes)
//! sort the sketches into a tree with 64 rows in a leaf                         (tree)
//! for each packet of 64 queries, walk the tree, nearest leaves first:          (walk)
//!     drop the queries whose limit does not reach the node's bounding box
//!     at a leaf, compute the sketch distances from the remaining queries
//!     give the rows within a query's limit to its shortlist, which lowers the limit
//! compute true distances for the rows that are still on a shortlist            (shortlist)
//! ```

mod axes;
mod score;
mod shortlist;
mod sketch;
mod tree;
mod walk;
mod within;

use rayon::prelude::*;

use self::axes::CYCLES_PER_SKETCH_PRODUCT;
use self::shortlist::{Context, Shortlist, Waiting};
use self::sketch::Sketcher;
pub(super) use self::sketch::resolution;
use self::tree::{LEAF, Tree};
use self::walk::Walk;
pub(super) use self::within::summarize_pairs;
use super::NeighborLists;
use super::backend::{Backend, Task};
use super::lists::List;
use crate::points::{Dense, Metric, Points};
use crate::simd::InstructionSet;
use crate::{Error, Result};

/// With more features than this, a Euclidean bound excludes too little under another norm.
const MAX_FEATURES_OF_OTHER_NORMS: usize = 16;
/// A trial takes so many packets, and so many queries of each.
const TRIAL: [usize; 2] = [4, 8];
/// What it takes to sketch one value, and to sort a row into the tree and walk there.
const CYCLES_PER_VALUE: f64 = 4.0;
const CYCLES_PER_ROW: f64 = 600.0;
/// What it takes to score a pair, besides its products.
const CYCLES_PER_PAIR: f64 = 0.4;

pub(super) fn suits(dense: &Dense) -> bool {
    match dense.metric() {
        Metric::Euclidean => true,
        Metric::Manhattan | Metric::Chebyshev => dense.n_features() <= MAX_FEATURES_OF_OTHER_NORMS,
        Metric::Hamming => false,
    }
}

/// Blocks of integer dot products, for dense data under a norm.
#[derive(Clone, Copy, Debug)]
pub struct Blocked(pub InstructionSet);

impl Backend for Blocked {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        propose_within(Budget::ANY, task, lists, self.0).map(drop)
    }
}

/// What a search may cost, and what is known of its data.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// For each query, besides the true distances to its neighbours.
    pub cycles: f64,
    pub dimension: f64,
}

impl Budget {
    const ANY: Self = Self { cycles: f64::INFINITY, dimension: 1.0 };

    /// Data of many dimensions has its variance spread over far more axes still.
    fn likely_coordinates(self) -> f64 {
        self.dimension * (self.dimension / 2.0).max(3.0)
    }

    /// The longest sketch that a search of so many rows can afford.
    fn most_coordinates(self, n_rows: usize, building: f64) -> f64 {
        // The rows in the leaves that a query reaches. Trials give about this growth.
        let scored = (100.0 * 1.75f64.powf(self.dimension)).min(n_rows as f64);
        ((self.cycles - building) / scored - CYCLES_PER_PAIR) / CYCLES_PER_SKETCH_PRODUCT
    }
}

/// Fills the lists, unless that looks like more than the budget. Says if it did.
pub(super) fn propose_within(
    budget: Budget,
    task: &Task,
    lists: &mut NeighborLists,
    instructions: InstructionSet,
) -> Result<bool> {
    let (queries, rows) = match (task.queries.points, task.rows.points) {
        (Points::Dense(queries), Points::Dense(rows)) if rows.metric() != Metric::Hamming => {
            (queries, rows)
        }
        _ => return Err(Error::Invalid("the blocked search needs dense data and a norm".into())),
    };
    let (k, is_mutual) = (lists.k, task.queries.is(&task.rows));
    let n_sketches =
        if is_mutual { 1.0 } else { 1.0 + task.rows.len() as f64 / task.n_sharing() as f64 };
    let building = n_sketches * (CYCLES_PER_ROW + CYCLES_PER_VALUE * rows.n_features() as f64);
    // A tree may prove useless, so it is tried only where it costs a small part of the other way.
    let most = budget.most_coordinates(task.rows.len(), building);
    if 4.0 * building > budget.cycles
        || most < budget.likely_coordinates().min(rows.n_features() as f64)
    {
        return Ok(false);
    }
    let sketcher = task.prepared("sketcher", || {
        Sketcher::fit(rows, task.rows.members, (task.n_sharing(), k, most as usize), task.control)
    })?;
    if 2.0 * sketcher.n_pairs() as f64 > most + 1.0 {
        return Ok(false);
    }
    let per_pair = CYCLES_PER_PAIR + (2 * sketcher.n_pairs()) as f64 * CYCLES_PER_SKETCH_PRODUCT;
    let row_tree =
        task.prepared("tree", || Tree::build(&sketcher, rows, &task.rows, task.control))?;
    let other_tree = (!is_mutual)
        .then(|| Tree::build(&sketcher, queries, &task.queries, task.control))
        .transpose()?;
    let query_tree = other_tree.as_ref().unwrap_or(&row_tree);
    let context = &Context { task, k, sketcher: &sketcher, query_tree, row_tree: &row_tree };
    let cycles = || task.prepared("trial", || trial(context, instructions, per_pair));
    if budget.cycles.is_finite() && *cycles()? > budget.cycles {
        return Ok(false);
    }
    // Tasks of one packet leave no thread idle at the end.
    let packets = lists.lists_in(&query_tree.members).chunks(LEAF);
    packets.enumerate().with_max_len(1).try_for_each(|(packet, mut lists)| {
        search_packet(context, instructions, packet, &mut lists)?;
        task.control.advance(lists.len())
    })?;
    Ok(true)
}

/// The cycles that each of a few queries takes.
fn trial(context: &Context, instructions: InstructionSet, per_pair: f64) -> Result<f64> {
    let Context { task, k, .. } = *context;
    let [n_packets, size] = [TRIAL[0], TRIAL[1].min(task.queries.len())];
    let cycles_of = |i: usize| {
        let packet = (2 * i + 1) * (task.queries.len() / LEAF) / (2 * n_packets);
        let mut lists = NeighborLists::empty(size, k, task.control)?;
        let mut lists: Vec<List> = lists.lists().collect();
        let [scored, measured] = search_packet(context, instructions, packet, &mut lists)?;
        let wasted = measured.saturating_sub(size * k);
        Ok(scored as f64 * per_pair + wasted as f64 * task.rows.points.cycles_per_distance())
    };
    let total: Result<f64> = (0..n_packets).into_par_iter().map(cycles_of).sum();
    Ok(total? / (n_packets * size) as f64)
}

/// Fills the lists of a packet's first queries. Returns how many pairs it scored, and measured.
fn search_packet(
    context: &Context,
    instructions: InstructionSet,
    packet: usize,
    lists: &mut [List],
) -> Result<[usize; 2]> {
    let capacity = context.capacity();
    let (mut squared, mut positions) = (vec![0; LEAF * capacity], vec![0; LEAF * capacity]);
    let waiting = (squared.chunks_exact_mut(capacity).zip(positions.chunks_exact_mut(capacity)))
        .map(|(squared, positions)| Waiting { squared, positions, len: 0 });
    let mut shortlists: Vec<Shortlist> = (lists.iter_mut().zip(waiting).enumerate())
        .map(|(i, (list, waiting))| Shortlist::new(context, packet * LEAF + i, list, waiting))
        .collect();
    let Context { query_tree, row_tree, task, .. } = context;
    let walk = Walk::new(query_tree.leaf(packet), row_tree, &mut shortlists, task.control);
    let scored = instructions.run(walk)?;
    Ok([scored, shortlists.iter().map(|shortlist| shortlist.n_measured).sum()])
}
