//! The two samplers of balls, against an independent simulation and against each other.

use intdim::calibration::{Ball, Request, Sampler};
use intdim::estimators::angles::danco::Statistics;
use intdim::estimators::distances::mind_kl;
use intdim::exec::Control;
use intdim::numeric::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// N, d, k and the mean (d_ml, nu, tau) from a plain NumPy simulation, good to about 0.5%.
const REFERENCES: [(usize, usize, usize, [f64; 3]); 8] = [
    (2500, 2, 10, [1.98, 1.553, 1.75]),
    (2500, 10, 10, [8.78, 1.427, 12.03]),
    (2500, 70, 10, [39.2, 1.232, 141.3]),
    (500, 200, 10, [67.8, 1.141, 496.0]),
    (250, 8, 5, [6.90, 1.400, 12.68]),
    (10_000, 30, 20, [22.28, 1.325, 45.5]),
    (1_000_000, 20, 10, [17.76, 1.452, 24.5]),
    (1_000_000_000, 20, 10, [18.79, 1.506, 22.4]),
];

#[test]
fn both_samplers_give_the_reference_statistics() {
    for (n_points, dimension, k, expected) in REFERENCES {
        let ball = Ball { n_points, dimension, k };
        let samplers = [Sampler::Direct, Sampler::Whole];
        for &sampler in &samplers[..if n_points <= 10_000 { 2 } else { 1 }] {
            let found =
                Statistics::of_ball(ball, 30_000, Some(sampler), 0, &Control::default()).unwrap();
            for (found, expected) in
                [found.d_ml, found.angles.nu, found.angles.tau].iter().zip(expected)
            {
                assert!(
                    (found / expected - 1.0).abs() < 0.015,
                    "{ball:?}, {sampler:?}: {found} for {expected}"
                );
            }
        }
    }
}

#[test]
fn ratios_alone_have_the_same_law_from_both_samplers() {
    for (n_points, dimension) in [(12, 1), (12, 3), (40, 1000)] {
        let mean = |sampler| {
            let request =
                Request { size: 20_000, with_angles: false, sampler: Some(sampler), seed: 0 };
            let sample =
                Ball { n_points, dimension, k: 10 }.sample(request, &Control::default()).unwrap();
            sample.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / sample.ratios.len() as f64
        };
        assert!((mean(Sampler::Direct) / mean(Sampler::Whole) - 1.0).abs() < 0.02);
    }
}

#[test]
fn the_sample_divergence_matches_that_of_two_normal_laws() {
    let mut random = stream(0, &[]);
    let mut normal = |count, mean: f64, deviation: f64| -> Vec<f64> {
        (0..count).map(|_| mean + deviation * random.sample::<f64, _>(StandardNormal)).collect()
    };
    let found = mind_kl::divergence(&normal(100_000, 0.0, 1.0), &normal(50_000, 1.0, 2.0)).unwrap();
    let expected = 2f64.ln() + (1.0 + 1.0) / 8.0 - 0.5;
    assert!((found - expected).abs() < 0.02, "{found} for {expected}");
}
