//! Choosing among candidate dimensions by comparing the data with simulated balls.

use crate::numeric::solve::Scan;

const MIN_SAMPLE: usize = 2000;
pub(super) const MAX_SAMPLE: usize = 10_000;

/// The outcome of a search over dimensions.
#[derive(Debug)]
pub struct Choice {
    /// The dimension with the least divergence.
    pub dimension: f64,
    /// The divergence of each candidate that was tried.
    pub divergences: Scan,
}

/// How candidates are compared with simulated balls.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// The number of points in the data, and so in each ball.
    pub n_points: usize,
    /// The largest candidate.
    pub max_dimension: usize,
    /// Whether to try even the candidates that cannot win.
    pub full_scan: bool,
    /// The seed of the balls.
    pub seed: u64,
}

impl Simulation {
    /// Neighbourhoods drawn for each candidate: as many as the data has, but enough to be steady
    /// and few enough to be quick.
    pub(super) fn sample_size(&self) -> usize {
        self.n_points.clamp(MIN_SAMPLE, MAX_SAMPLE)
    }

    pub(super) fn scan(
        &self,
        first: usize,
        start: f64,
        noise: f64,
        divergence: impl FnMut(usize) -> crate::Result<f64>,
    ) -> crate::Result<Scan> {
        let candidates = first..=self.max_dimension.max(first);
        if self.full_scan {
            Scan::full(candidates, divergence)
        } else {
            Scan::around_minimum(candidates, start.round() as usize, noise, divergence)
        }
    }
}
