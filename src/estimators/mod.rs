//! The estimators, in families by what they read. Families never use each other.

pub mod candidates;

pub mod angles;
pub mod distances;
pub mod fractal;
pub mod graphs;
