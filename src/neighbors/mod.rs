//! The exact neighbour search, and the graph that is built on it.
//!
//! All searches pass one seam. A [`Backend`] only *proposes* rows, and [`TopK`] decides which are
//! kept: by [`Points::distance_to`](crate::points::Points::distance_to), with ties going to the
//! lower row. So all exact back ends give the same bits.

mod backend;
mod bisection;
mod block;
mod blocked;
mod clusters;
mod duplicates;
mod fastest;
mod frame;
mod graph;
mod inverted;
mod kd_tree;
mod lists;
mod memo;
pub mod near_duplicates;
mod probe;
mod scan;
mod select;
mod tiled;
mod top_k;
mod within;

pub use backend::{Backend, Task};
pub use bisection::{Bisection, Division};
pub use block::{Block, Exclusion};
pub use blocked::Blocked;
pub use duplicates::{Distinct, Occurrences, occurrences};
pub use fastest::Fastest;
pub(crate) use frame::Frame;
pub use graph::{Graph, SearchOptions};
pub use inverted::Inverted;
pub use kd_tree::KdTree;
pub use lists::NeighborLists;
pub use memo::Memo;
pub use scan::Scan;
pub use tiled::Tiled;
pub use top_k::{TopK, search, search_prepared};
pub use within::{PairSummary, summarize_pairs};
