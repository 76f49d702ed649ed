//! Estimators on the distances to a point's neighbours.

pub mod abide;
pub mod mind_kl;
pub mod mind_ml;
pub mod tle;
