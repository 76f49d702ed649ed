//! DANCo: the dimension of the ball whose distances and angles are most like the data's.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::Result;
use crate::calibration::{Ball, Request, Sampler};
use crate::error::ensure;
use crate::estimators::candidates::{Choice, Simulation};
use crate::exec::Control;
use crate::geometry::angles::VonMises;
use crate::geometry::ratios::{Divergence, Likelihood};
use crate::numeric::solve::{Scan, minimum};

/// A line has no distribution of angles, so comparisons start here.
pub const FIRST_CANDIDATE: usize = 2;

/// The three numbers that DANCo compares between the data and a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// The maximum likelihood dimension of the ratios.
    pub d_ml: f64,
    /// The mean distribution of the angles.
    pub angles: VonMises,
}

impl Statistics {
    /// From the ratio and the distribution of angles of each neighbourhood.
    pub fn new(ratios: &[f64], distributions: &[VonMises], k: usize) -> Result<Self> {
        Ok(Self {
            d_ml: Likelihood::new(ratios, k)?.maximum(),
            angles: VonMises::mean(distributions),
        })
    }

    /// Of a ball, from at least `size` simulated neighbourhoods.
    pub fn of_ball(
        ball: Ball,
        size: usize,
        sampler: Option<Sampler>,
        seed: u64,
        control: &Control,
    ) -> Result<Self> {
        let sample = ball.sample(Request { size, with_angles: true, sampler, seed }, control)?;
        Self::new(&sample.ratios, &sample.angles, ball.k)
    }

    fn towards(self, other: Self, fraction: f64) -> Self {
        let mix = |a: f64, b: f64| a + fraction * (b - a);
        let (from, to) = (self.angles, other.angles);
        let angles = VonMises { nu: mix(from.nu, to.nu), tau: mix(from.tau, to.tau) };
        Self { d_ml: mix(self.d_ml, other.d_ml), angles }
    }
}

/// The comparison of one data set with reference balls.
#[derive(Clone, Copy, Debug)]
pub struct Danco {
    /// The data's statistics.
    pub data: Statistics,
    /// The `k` that they were measured with.
    pub k: usize,
    /// Whether the answer may lie between integers.
    pub fractional: bool,
    /// Whether to ignore the mean angle, which unequal amplitudes disturb.
    pub profiled: bool,
}

impl Danco {
    /// Simulates a ball for each candidate that could win.
    pub fn simulate(&self, simulation: Simulation, control: &Control) -> Result<Choice> {
        let distances = Divergence::new(self.k);
        if let Some(choice) = self.without_angles(&distances, simulation.max_dimension) {
            return Ok(choice);
        }
        let size = simulation.sample_size();
        let mut references = BTreeMap::new();
        // Sampling error adds about `1 / size` to the divergence of the true ball.
        let noise = 10.0 / size as f64;
        let divergences = simulation.scan(FIRST_CANDIDATE, self.data.d_ml, noise, |dimension| {
            let ball = Ball { n_points: simulation.n_points, dimension, k: self.k };
            let reference = Statistics::of_ball(ball, size, None, simulation.seed, control)?;
            references.insert(dimension, reference);
            Ok(self.divergence(&distances, reference))
        })?;
        Ok(self.choose(&distances, divergences, |dimension| references.get(&dimension).copied()))
    }

    /// Compares with known statistics, one for each dimension from [`FIRST_CANDIDATE`] to the cap.
    pub fn look_up(&self, references: &[Statistics]) -> Result<Choice> {
        let is_usable =
            |s: &Statistics| s.d_ml > 0.0 && s.angles.tau > 0.0 && s.angles.nu.is_finite();
        ensure!(references.iter().all(is_usable), "reference statistics must be positive numbers");
        let distances = Divergence::new(self.k);
        if let Some(choice) =
            self.without_angles(&distances, references.len() + FIRST_CANDIDATE - 1)
        {
            return Ok(choice);
        }
        let divergence =
            |(i, &reference)| (i + FIRST_CANDIDATE, self.divergence(&distances, reference));
        let divergences = Scan(references.par_iter().enumerate().map(divergence).collect());
        let reference =
            |dimension: usize| references.get(dimension.checked_sub(FIRST_CANDIDATE)?).copied();
        Ok(self.choose(&distances, divergences, reference))
    }

    /// The thesis answers from distances alone when they say less than two dimensions.
    fn without_angles(&self, distances: &Divergence, max_dimension: usize) -> Option<Choice> {
        let d_ml = self.data.d_ml;
        (d_ml < FIRST_CANDIDATE as f64 || max_dimension < FIRST_CANDIDATE).then(|| {
            let dimension = if self.fractional { d_ml } else { d_ml.round().max(1.0) };
            let candidates = 1..=max_dimension.min(FIRST_CANDIDATE);
            Choice {
                dimension: dimension.min(max_dimension as f64),
                divergences: Scan(
                    candidates.map(|d| (d, distances.between(d_ml, d as f64))).collect(),
                ),
            }
        })
    }

    fn divergence(&self, distances: &Divergence, mut reference: Statistics) -> f64 {
        if self.profiled {
            reference.angles.nu = self.data.angles.nu;
        }
        distances.between(self.data.d_ml, reference.d_ml)
            + self.data.angles.divergence(reference.angles)
    }

    /// The best candidate, or the best point on the lines from its statistics to its neighbours'.
    fn choose(
        &self,
        distances: &Divergence,
        divergences: Scan,
        reference: impl Fn(usize) -> Option<Statistics>,
    ) -> Choice {
        let (best, lowest) = divergences.lowest();
        let mut choice = (best as f64, lowest);
        for other in [best - 1, best + 1].into_iter().filter(|_| self.fractional) {
            let (Some(from), Some(to)) = (reference(best), reference(other)) else { continue };
            let along = |fraction: f64| self.divergence(distances, from.towards(to, fraction));
            let fraction = minimum(along, (0.0, 1.0));
            if along(fraction) < choice.1 && fraction > 1e-6 {
                choice = (best as f64 + fraction * (other as f64 - best as f64), along(fraction));
            }
        }
        Choice { dimension: choice.0, divergences }
    }
}
