//! The back end for many features: a blocked brute force on a 16-bit sketch of the data.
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
//!
//! Where boxes exclude nothing, this is a cache-blocked matrix product with the selection fused in.
//! A graph of a set on itself then scores each pair only once (mutual).

mod axes;
mod mutual;
mod score;
mod select;
mod shortlist;
mod sketch;
mod tree;
mod walk;
mod within;

use rayon::prelude::*;

use self::axes::{CYCLES_PER_SKETCH_PRODUCT, cycles_per_true_distance};
use self::shortlist::{Context, Shortlist, Waiting};
use self::sketch::Sketcher;
pub(super) use self::sketch::resolution;
use self::tree::{LEAF, Subtree, Tree};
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
        let instructions = self.0;
        let (queries, rows) = match (task.queries.points, task.rows.points) {
            (Points::Dense(queries), Points::Dense(rows)) if rows.metric() != Metric::Hamming => {
                (queries, rows)
            }
            _ => {
                return Err(Error::Invalid(
                    "the blocked search needs dense data and a norm".into(),
                ));
            }
        };
        let k = lists.k;
        let sketcher = Sketcher::fit(rows, task.rows.members, task.queries.len(), k, task.control)?;
        let row_tree = Tree::build(&sketcher, rows, &task.rows, task.control)?;
        let other_tree = (!task.queries.is(&task.rows))
            .then(|| Tree::build(&sketcher, queries, &task.queries, task.control))
            .transpose()?;
        let query_tree = other_tree.as_ref().unwrap_or(&row_tree);

        let context = Context { task, k, sketcher: &sketcher, query_tree, row_tree: &row_tree };
        let mut lists = lists.lists_in(&query_tree.members);
        let is_mutual = other_tree.is_none()
            && mutual_pays(&context, instructions, &mut lists, rows.n_features())?;
        // Tasks of one packet leave no thread idle at the end.
        lists.par_chunks_mut(LEAF).enumerate().with_max_len(1).try_for_each(
            |(packet, lists)| {
                let scope = if is_mutual { row_tree.part_of(packet) } else { row_tree.root() };
                search_packet(&context, instructions, packet, scope, lists)?;
                task.control.advance(if is_mutual { 0 } else { lists.len() })
            },
        )?;
        if is_mutual { mutual::across_parts(&context, instructions, lists) } else { Ok(()) }
    }
}

/// Fills the lists of one packet from a subtree. Returns the fraction of the pairs that it scored.
fn search_packet(
    context: &Context,
    instructions: InstructionSet,
    packet: usize,
    scope: Subtree,
    lists: &mut [List],
) -> Result<f64> {
    let capacity = context.capacity();
    let (mut squared, mut positions) = (vec![0; LEAF * capacity], vec![0; LEAF * capacity]);
    let waiting = (squared.chunks_exact_mut(capacity).zip(positions.chunks_exact_mut(capacity)))
        .map(|(squared, positions)| Waiting { squared, positions, len: 0 });
    let mut shortlists: Vec<Shortlist> = (lists.iter_mut().zip(waiting).enumerate())
        .map(|(i, (list, waiting))| Shortlist::new(context, packet * LEAF + i, list, waiting))
        .collect();
    let Context { query_tree, row_tree, task, .. } = context;
    instructions.run(
        Walk::new(query_tree.leaf(packet), row_tree, &mut shortlists, task.control).within(scope),
    )
}

/// Whether scoring each pair once saves more than its extra true distances cost. One packet's
/// walk shows how many pairs the bounding boxes would leave.
fn mutual_pays(
    context: &Context,
    instructions: InstructionSet,
    lists: &mut [List],
    width: usize,
) -> Result<bool> {
    let tree = context.row_tree;
    let (n_leaves, packet) = (tree.root().leaves.len(), tree.root().leaves.len() / 3);
    let n_parts = n_leaves as f64 / tree.part_of(packet).leaves.len() as f64;
    let all_pairs =
        (lists.len() * 2 * context.sketcher.n_pairs()) as f64 * CYCLES_PER_SKETCH_PRODUCT;
    // A list that has seen one part changes about k times for each e-fold of rows after it.
    let true_distances = 2.0 * context.k as f64 * n_parts.ln() * cycles_per_true_distance(width);
    let mutual = all_pairs * (0.55 + 0.5 / n_parts) + true_distances;
    if mutual >= all_pairs || tree.leaf(packet).summary.unfaithful.count_ones() > 8 {
        return Ok(false);
    }
    let trial = &mut lists[packet * LEAF..][..LEAF];
    let fraction = search_packet(context, instructions, packet, tree.root(), trial)?;
    trial.iter_mut().for_each(List::clear);
    Ok(mutual < fraction * all_pairs)
}
