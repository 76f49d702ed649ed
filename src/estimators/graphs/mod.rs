//! Estimators on the shape and the length of a graph of the points.

pub mod knng;
pub mod ordinal;
pub mod ph;
