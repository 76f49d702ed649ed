//! The search, the statistics, the divergences and the solvers.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use intdim::calibration::{Ball, Request, Sampler, uniform_ball};
use intdim::estimators::angles::danco::Statistics;
use intdim::estimators::distances::mind_kl;
use intdim::exec::Control;
use intdim::geometry::angles::{self, VonMises};
use intdim::geometry::ratios::{Divergence, Likelihood};
use intdim::neighbors::{Backend, Blocked, Graph, KdTree, Scan, SearchOptions, Tiled};
use intdim::numeric::random::stream;
use intdim::numeric::solve::minimum;
use intdim::points::Points;
use intdim::simd::InstructionSet;

const K: usize = 10;
const BALL: Ball = Ball { n_points: 2500, dimension: 24, k: K };

fn ratios(seed: u64) -> Vec<f64> {
    let request = Request { size: BALL.n_points, with_angles: false, sampler: None, seed };
    BALL.sample(request, &Control::default()).unwrap().ratios
}

fn search(criterion: &mut Criterion) {
    let best = &Blocked(InstructionSet::best());
    let tiled = &Tiled::new(InstructionSet::best());
    let cases: [(_, &dyn Backend, _, _); 8] = [
        ("kd-tree", &KdTree, 100_000, 2),
        ("blocked", best, 100_000, 2),
        ("blocked", best, 20_000, 8),
        ("blocked", best, 2500, 96),
        ("tiled", tiled, 2500, 96),
        ("tiled", tiled, 5000, 768),
        ("portable", &Blocked(InstructionSet::Portable), 2500, 96),
        ("scan", &Scan, 2500, 96),
    ];
    for (name, backend, n_rows, width) in cases {
        let values = uniform_ball(n_rows, width, &mut stream(0, &[]));
        let points = Points::euclidean(&values[..], width).unwrap();
        let options = SearchOptions { backend, ..SearchOptions::new(K + 1) };
        criterion.bench_function(&format!("search/{name}/{n_rows}x{width}"), |bencher| {
            bencher.iter(|| Graph::build(&points, &options, &Control::default()).unwrap());
        });
    }
}

fn statistics(criterion: &mut Criterion) {
    let control = Control::default();
    let values = uniform_ball(2500, 96, &mut stream(0, &[]));
    let points = Points::euclidean(&values[..], 96).unwrap();
    let graph = Graph::build(&points, &SearchOptions::new(K), &control).unwrap();
    criterion.bench_function("statistics/angles/2500x96", |bencher| {
        bencher.iter(|| {
            angles::distributions(&points, &graph.indices, &graph.distances, K, &control).unwrap()
        });
    });
    for sampler in [Sampler::Whole, Sampler::Direct] {
        criterion.bench_function(&format!("statistics/ball/{sampler:?}"), |bencher| {
            bencher.iter(|| Statistics::of_ball(BALL, 2500, Some(sampler), 0, &control).unwrap());
        });
    }
}

fn divergences(criterion: &mut Criterion) {
    let distances = Divergence::new(K);
    criterion.bench_function("divergences/distances", |bencher| {
        bencher.iter(|| distances.between(black_box(10.0), black_box(11.0)));
    });
    let distributions = [VonMises { nu: 1.4, tau: 12.0 }, VonMises { nu: 1.35, tau: 30.0 }];
    criterion.bench_function("divergences/angles", |bencher| {
        bencher.iter(|| black_box(distributions[0]).divergence(black_box(distributions[1])));
    });
    let (data, reference) = (ratios(0), ratios(1));
    criterion.bench_function("divergences/samples", |bencher| {
        bencher.iter(|| mind_kl::divergence(&data, &reference).unwrap());
    });
}

fn solvers(criterion: &mut Criterion) {
    let likelihood = Likelihood::new(&ratios(0), K).unwrap();
    criterion.bench_function("solvers/likelihood", |bencher| bencher.iter(|| likelihood.maximum()));
    let distances = Divergence::new(K);
    criterion.bench_function("solvers/golden sections", |bencher| {
        bencher.iter(|| minimum(|d| distances.between(black_box(10.3), d), (10.0, 11.0)));
    });
}

fn quick() -> Criterion {
    let second = Duration::from_secs(1);
    Criterion::default().sample_size(10).warm_up_time(second / 2).measurement_time(2 * second)
}

criterion_group!(name = benches; config = quick(); targets = search, statistics, divergences, solvers);
criterion_main!(benches);
