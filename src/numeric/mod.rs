//! Special functions, solvers, linear algebra and random streams.

pub mod eigenvalues;
pub mod linalg;
pub mod random;
pub mod solve;
pub mod special;
pub mod stats;
