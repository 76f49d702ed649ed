//! MiND_KL: the dimension of the ball whose ratios `r(1) / r(k + 1)` are most like the data's.

use rayon::prelude::*;

use crate::Result;
use crate::calibration::{Ball, Request};
use crate::error::ensure;
use crate::estimators::candidates::{Choice, MAX_SAMPLE, Simulation};
use crate::exec::Control;
use crate::geometry::ratios::Likelihood;

/// Compares the data's ratios with those of simulated balls.
pub fn choose(
    ratios: &[f64],
    k: usize,
    simulation: Simulation,
    control: &Control,
) -> Result<Choice> {
    let start = Likelihood::new(ratios, k)?.maximum();
    let data = Data::new(ratios)?;
    let size = simulation.sample_size();
    // One reference sample leaves the divergence so noisy that answers scatter between seeds.
    let repeats = MAX_SAMPLE.div_ceil(size);
    let request =
        Request { size: repeats * size, with_angles: false, sampler: None, seed: simulation.seed };
    // About three standard deviations of the estimated divergence.
    let noise = 4.0 / ((repeats * size.min(ratios.len())) as f64).sqrt();
    let divergences = simulation.scan(1, start, noise, |dimension| {
        let ball = Ball { n_points: simulation.n_points, dimension, k };
        let references = ball.sample(request, control)?.ratios;
        let samples = references.par_chunks_exact(size).take(repeats);
        let divergences: Vec<f64> =
            samples.map(|sample| data.divergence(sample.to_vec())).collect();
        Ok(divergences.iter().sum::<f64>() / repeats as f64)
    })?;
    Ok(Choice { dimension: divergences.lowest().0 as f64, divergences })
}

/// `KL(data, reference)` for two samples of numbers, by Wang, Kulkarni and Verdu's estimator.
pub fn divergence(data: &[f64], reference: &[f64]) -> Result<f64> {
    ensure!(!reference.is_empty(), "the reference sample is empty");
    Ok(Data::new(data)?.divergence(reference.to_vec()))
}

struct Data {
    sorted: Vec<f64>,
    /// The mean log distance from a value to the nearest other value.
    ln_spacing: f64,
}

impl Data {
    fn new(values: &[f64]) -> Result<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        // Mutual neighbours can share a ratio. This term is the same for every candidate, so
        // measuring to the nearest different value keeps it finite and changes no choice.
        let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
        ensure!(runs.len() > 1, "all points have the same ratio of distances, as on a lattice");
        let ln_gap = |i: usize| {
            let adjacent = [i.wrapping_sub(1), i + 1].map(|j| runs.get(j));
            nearest(runs[i][0], adjacent.map(|run| run.map(|run| &run[0]))).ln()
        };
        let total: f64 = (0..runs.len()).map(|i| runs[i].len() as f64 * ln_gap(i)).sum();
        Ok(Self { ln_spacing: total / sorted.len() as f64, sorted })
    }

    fn divergence(&self, mut reference: Vec<f64>) -> f64 {
        reference.sort_unstable_by(f64::total_cmp);
        let ln_gap = |&value: &f64| {
            let above = reference.partition_point(|&other| other < value);
            let gap = nearest(value, [above.wrapping_sub(1), above].map(|j| reference.get(j)));
            gap.max(f64::MIN_POSITIVE).ln()
        };
        let n = self.sorted.len() as f64;
        let mean_ln_gap = self.sorted.iter().map(ln_gap).sum::<f64>() / n;
        (reference.len() as f64 / (n - 1.0)).ln() + mean_ln_gap - self.ln_spacing
    }
}

fn nearest(value: f64, others: [Option<&f64>; 2]) -> f64 {
    others.into_iter().flatten().map(|other| (other - value).abs()).fold(f64::INFINITY, f64::min)
}
