//! Intrinsic dimension estimation on a fast exact neighbour search.
//!
//! The modules are layers: each uses only those declared before it. Parallel work runs on the
//! ambient rayon pool, and gives the same bits for every thread count.
//!
//! ```
//! use intdim::estimators::distances::mind_ml;
//! use intdim::exec::Control;
//! use intdim::neighbors::{Graph, SearchOptions};
//! use intdim::points::Points;
//!
//! let values = intdim::calibration::uniform_ball(1000, 3, &mut intdim::numeric::random::stream(0, &[]));
//! let points = Points::euclidean(&values[..], 3)?;
//! let graph = Graph::build(&points, &SearchOptions::new(11), &Control::default())?;
//! let ratios: Vec<f64> = graph.distances.chunks(11).map(|r| r[0] / r[10]).collect();
//! assert_eq!(mind_ml::integer_dimension(&ratios, 10, 100)?, 3);
//! # Ok::<(), intdim::Error>(())
//! ```

mod error;
pub mod exec;
pub mod memory;
pub mod simd;

pub mod table;

pub mod points;

pub mod numeric;

pub mod neighbors;

pub mod geometry;

pub mod calibration;

pub mod estimators;

#[cfg(feature = "python")]
mod python;

pub use error::{Error, Result};
