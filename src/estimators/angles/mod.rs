//! Estimators on the directions to a point's neighbours.

pub mod abid;
pub mod danco;
pub mod ess;
pub mod simplicial;
pub mod trunk;
pub mod voting;
