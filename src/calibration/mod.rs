//! Reference samples of known dimension: neighbourhoods in a uniform ball.

mod direct;
mod whole;

pub use whole::uniform_ball;

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::geometry::angles::VonMises;

/// `n_points` uniform points in a ball, seen through neighbourhoods of `k + 1` points.
#[derive(Clone, Copy, Debug)]
pub struct Ball {
    /// The number of points, which sets how much the boundary shows.
    pub n_points: usize,
    /// The dimension.
    pub dimension: usize,
    /// Angles are among the first `k` neighbours, and the ratio is `r(1) / r(k + 1)`.
    pub k: usize,
}

/// How neighbourhoods are drawn. Both ways give the same distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampler {
    /// Draws all points of a ball, and searches them.
    Whole,
    /// Draws one neighbourhood at a time, at a cost that does not depend on the number of points.
    Direct,
}

/// What to draw.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The least number of neighbourhoods.
    pub size: usize,
    /// Whether angles are needed as well as ratios.
    pub with_angles: bool,
    /// `None` chooses the faster.
    pub sampler: Option<Sampler>,
    /// The seed. Each ball has its own stream.
    pub seed: u64,
}

/// Measurements of neighbourhoods.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// `r(1) / r(k + 1)` of each.
    pub ratios: Vec<f64>,
    /// The distribution of the angles in each, if requested.
    pub angles: Vec<VonMises>,
}

impl Ball {
    /// Draws neighbourhoods.
    pub fn sample(self, request: Request, control: &Control) -> Result<Sample> {
        let Self { n_points, dimension, k } = self;
        ensure!(
            dimension > usize::from(request.with_angles)
                && k > 0
                && n_points > k + 1
                && request.size > 0,
            "cannot draw {k} neighbours among {n_points} points in {dimension} dimensions"
        );
        match request.sampler.unwrap_or_else(|| self.faster_sampler(request)) {
            Sampler::Whole => whole::sample(self, request, control),
            Sampler::Direct => direct::sample(self, request, control),
        }
    }

    /// Compares rough costs, in nanoseconds.
    fn faster_sampler(self, request: Request) -> Sampler {
        let (n, d, k) = (self.n_points as f64, self.dimension as f64, self.k as f64);
        let (radii, pairs) = if request.with_angles { (k + 1.0, k * k / 2.0) } else { (2.0, 0.0) };
        let whole = n * d / 80.0 + 15.0 * d + 150.0 * k + pairs * (10.0 + d / 5.0);
        let direct = 2000.0 * radii + 20.0 * pairs;
        let size = request.size as f64;
        if whole * n.max(size) < direct * size { Sampler::Whole } else { Sampler::Direct }
    }
}
