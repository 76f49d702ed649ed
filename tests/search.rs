//! Every back end that this machine can run, against a naive search.

use intdim::exec::Control;
use intdim::neighbors::{
    Backend, Block, Blocked, Exclusion, Fastest, Inverted, KdTree, NeighborLists, Scan, Task,
    Tiled, TopK, occurrences, search,
};
use intdim::numeric::random::{Stream, stream};
use intdim::points::{Dense, Metric, Points, Sparse, Values};
use intdim::simd::InstructionSet;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Data that strains one part of the search or another.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Gaussian,
    /// Many ties and copies.
    SmallIntegers,
    /// A subspace, which the sketch keeps whole with few axes.
    Flat,
    /// A decaying spectrum, which the sketch cuts short.
    Decaying,
    /// Clusters far smaller than the sketch can resolve.
    TightClusters,
    /// Rows that the sketch must clip.
    HeavyTails,
    FarFromOrigin,
    /// Columns that hardly vary, but for a few rows.
    IdleColumns,
    /// Two values, but for a few entries.
    Binary,
}

const KINDS: [Kind; 9] = [
    Kind::Gaussian,
    Kind::SmallIntegers,
    Kind::Flat,
    Kind::Decaying,
    Kind::TightClusters,
    Kind::HeavyTails,
    Kind::FarFromOrigin,
    Kind::IdleColumns,
    Kind::Binary,
];

const METRICS: [Metric; 4] =
    [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev, Metric::Hamming];

fn normals(count: usize, random: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

fn draw(kind: Kind, n_rows: usize, width: usize, seed: u64) -> Vec<f64> {
    let random = &mut stream(seed, &[]);
    let anchors = normals(3 * width, random);
    let mut values = normals(n_rows * width, random);
    for row in values.chunks_mut(width) {
        let (weights, cluster) = (normals(3, random), random.random_range(0..3));
        for (j, value) in row.iter_mut().enumerate() {
            *value = match kind {
                Kind::Gaussian => *value,
                Kind::SmallIntegers => value.round(),
                Kind::Flat => (0..3).map(|i| weights[i] * anchors[i * width + j]).sum(),
                Kind::Decaying => *value * 0.7f64.powi(j as i32),
                Kind::TightClusters => anchors[cluster * width + j] + 1e-5 * *value,
                Kind::HeavyTails => *value / weights[0].powi(3),
                Kind::FarFromOrigin => *value + 1e8,
                Kind::IdleColumns if j % 2 == 0 || weights[0] > 2.5 => *value,
                Kind::IdleColumns => 1e-2 * *value,
                Kind::Binary => f64::from(*value > 0.0) + f64::from(*value > 3.5),
            };
        }
    }
    values
}

/// The textbook formulas, in plain order.
fn naive_distance(a: &[f64], b: &[f64], metric: Metric, period: Option<&[f64]>) -> f64 {
    let gaps = a.iter().zip(b).enumerate().map(|(j, (a, b))| {
        let gap = (a - b).abs();
        period.map_or(gap, |period| gap.min(period[j] - gap))
    });
    match metric {
        Metric::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Manhattan => gaps.sum(),
        Metric::Chebyshev => gaps.fold(0.0, f64::max),
        Metric::Hamming => gaps.filter(|&gap| gap > 0.0).count() as f64 / a.len() as f64,
    }
}

/// Sorts all rows for each query.
fn naive_search(points: &Points, queries: &[usize], k: usize, window: usize) -> NeighborLists {
    let mut lists = NeighborLists { k, rows: Vec::new(), distances: Vec::new() };
    for &query in queries {
        let others = (0..points.n_rows()).filter(|row| row.abs_diff(query) > window);
        let mut all: Vec<_> = others.map(|row| (points.distance(query, row), row)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.resize(k, (f64::INFINITY, NeighborLists::NO_ROW));
        lists.distances.extend(all.iter().map(|entry| entry.0));
        lists.rows.extend(all.iter().map(|entry| entry.1));
    }
    lists
}

/// A back end from outside the crate, which proposes every row twice.
struct Wasteful;

impl Backend for Wasteful {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> intdim::Result<()> {
        let members = Vec::from_iter((0..task.rows.len()).rev().chain(0..task.rows.len()));
        task.offer(0, &vec![members; task.queries.len()], lists);
        Ok(())
    }
}

fn backends(dense: &Dense) -> Vec<Box<dyn Backend>> {
    let mut backends: Vec<Box<dyn Backend>> =
        vec![Box::new(Fastest), Box::new(Scan), Box::new(Wasteful)];
    for instructions in InstructionSet::available() {
        backends.push(Box::new(Tiled { tries_bytes: false, ..Tiled::new(instructions) }));
        if dense.is_flat() {
            backends.push(Box::new(Tiled::new(instructions)));
        }
    }
    backends.push(Box::new(Tiled { negligible: 0.5, ..Tiled::new(InstructionSet::best()) }));
    if dense.metric() != Metric::Hamming {
        backends.extend(InstructionSet::available().map(|set| Box::new(Blocked(set)) as _));
    }
    if dense.is_flat() && dense.n_features() <= 3 {
        backends.push(Box::new(KdTree));
    }
    backends
}

fn check_every_backend(dense: Dense, k: usize, window: usize) {
    let points = Points::Dense(dense);
    let all: Vec<usize> = (0..points.n_rows()).collect();
    let expected = naive_search(&points, &all, k, window);
    let block = Block::new(&points, &all);
    for (i, backend) in backends(&dense).iter().enumerate() {
        let found = search(block, block, k, Exclusion { window }, &**backend, &Control::default());
        assert!(found.unwrap() == expected, "back end {i} differs from the naive search");
    }
}

fn euclidean(values: Values<'_>, width: usize) -> Dense<'_> {
    Dense::new(values, width, Metric::Euclidean, None).unwrap()
}

fn kinds() -> impl Strategy<Value = Kind> {
    prop::sample::select(&KINDS[..])
}

fn widths() -> impl Strategy<Value = usize> {
    prop_oneof![1..4usize, 4..70usize]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn euclidean_neighbours_are_exact(
        kind in kinds(), n_rows in 1..400usize, width in widths(), k in 1..40usize,
        window in prop_oneof![3 => Just(0usize), 1 => 1..30usize], single: bool, seed: u64,
    ) {
        let values = draw(kind, n_rows, width, seed);
        let rounded: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        let values = if single { Values::F32(&rounded) } else { Values::F64(&values) };
        check_every_backend(euclidean(values, width), k, window);
    }

    #[test]
    fn other_metrics_and_periods_are_exact(
        kind in kinds(), n_rows in 2..300usize, width in 1..20usize, k in 1..12usize,
        metric in prop::sample::select(&METRICS[..]),
        periodic: bool, seed: u64,
    ) {
        let mut values = draw(kind, n_rows, width, seed);
        let lengths: Vec<f64> = (0..width).map(|j| [3.0, f64::INFINITY, 1e9][j % 3]).collect();
        let period = periodic.then_some(&lengths[..]);
        for (value, length) in values.iter_mut().zip(period.unwrap_or_default().iter().cycle()) {
            *value = if length.is_finite() { value.rem_euclid(*length) } else { *value };
        }
        let dense = Dense::new(Values::F64(&values), width, metric, period).unwrap();
        let expected = naive_distance(&values[..width], &values[width..2 * width], metric, period);
        prop_assert!((Points::Dense(dense).distance(0, 1) - expected).abs() <= 1e-14 * expected);
        check_every_backend(dense, k, 0);
    }

    #[test]
    fn sparse_neighbours_are_exact(
        n_rows in 2..300usize, width in prop_oneof![8..100usize, 100..3000usize], most_entries in 1..8usize,
        metric in prop::sample::select(&METRICS[..]), k in 1..20usize, window in 0..3usize,
        has_ties: bool, seed: u64,
    ) {
        let random = &mut stream(seed, &[]);
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let mut expanded = vec![0.0; n_rows * width];
        for row in expanded.chunks_mut(width) {
            let n_entries = if random.random_bool(0.05) { width / 8 } else { random.random_range(0..=most_entries) };
            for _ in 0..n_entries {
                row[random.random_range(0..width)] = if has_ties { 0.1 } else { random.sample(StandardNormal) };
            }
            columns.extend((0..width as u32).filter(|&j| row[j as usize] != 0.0));
            values.extend(row.iter().filter(|&&value| value != 0.0));
            offsets.push(values.len());
        }
        let points = Points::Sparse(Sparse::new(&offsets, &columns, &values, width, metric).unwrap());
        let distance = naive_distance(&expanded[..width], &expanded[width..2 * width], metric, None);
        prop_assert!((points.distance(0, 1) - distance).abs() <= 1e-14 * distance);

        let all = Vec::from_iter(0..n_rows);
        let (block, expected) = (Block::new(&points, &all), naive_search(&points, &all, k, window));
        let backends: [&dyn Backend; 3] = [&Fastest, &Tiled::new(InstructionSet::best()), &Inverted];
        for backend in &backends[..if metric == Metric::Chebyshev { 2 } else { 3 }] {
            let found = search(block, block, k, Exclusion { window }, *backend, &Control::default());
            prop_assert!(found.unwrap() == expected);
        }
    }

    #[test]
    fn lists_from_separate_blocks_merge_into_the_whole(
        kind in kinds(), width in widths(), k in 1..20usize, window in 0..4usize,
        block_size in 1..200usize, seed: u64,
    ) {
        let values = draw(kind, 300, width, seed);
        let dense = euclidean(Values::F64(&values), width);
        let (whole, queries) = (Points::Dense(dense), Vec::from_iter((0..300).step_by(4)));
        let (choices, control) = (backends(&dense), Control::default());
        let mut merged = NeighborLists::empty(queries.len(), k, &control).unwrap();
        for (i, chunk) in values.chunks(block_size * width).enumerate().rev() {
            let points = Points::euclidean(chunk, width).unwrap();
            let members = Vec::from_iter(0..points.n_rows());
            let rows = Block { points: &points, members: &members, first_row: i * block_size };
            let (queries, backend) = (Block::new(&whole, &queries), &*choices[i % choices.len()]);
            merged.merge(&search(queries, rows, k, Exclusion { window }, backend, &control).unwrap(), |_| true).unwrap();
        }
        prop_assert!(merged == naive_search(&whole, &queries, k, window));
    }

    #[test]
    fn a_row_that_repeats_across_blocks_is_listed_once_and_counted(
        width in 1..4usize, k in 1..20usize, block_size in 1..200usize, seed: u64,
    ) {
        let values = draw(Kind::SmallIntegers, 300, width, seed);
        let rows = Vec::from_iter(values.chunks(width));
        let (queries, control) = (Points::euclidean(&values[..10 * width], width).unwrap(), Control::default());
        let mut top = TopK::new(10, k, &control).unwrap();
        let choices = backends(&euclidean(Values::F64(&values), width));
        for (i, chunk) in values.chunks(block_size * width).enumerate() {
            let block = Points::euclidean(chunk, width).unwrap();
            let distinct = occurrences(&block, &control).unwrap();
            top.search_block(&queries, (&block, i * block_size), &distinct, &*choices[i % choices.len()], &control).unwrap();
        }
        for query in 0..10 {
            let firsts = (0..300).filter(|&row| !rows[..row].contains(&rows[row]));
            let mut expected = Vec::from_iter(firsts.map(|row| (row, naive_distance(rows[query], rows[row], Metric::Euclidean, None))));
            expected.sort_by(|a, b| a.1.total_cmp(&b.1));
            expected.truncate(k);
            prop_assert_eq!(&Vec::from_iter(top.lists.of(query)), &expected);
            let own = top.listed.iter().find(|each| each.first_row == expected[0].0).unwrap();
            prop_assert_eq!(own.count, rows.iter().filter(|&&row| row == rows[query]).count());
        }
    }
}

/// Only sets of this size get principal axes, and deep trees.
#[test]
fn large_sets_are_exact() {
    for (kind, width) in KINDS.into_iter().zip([2, 9, 60, 50, 5, 3, 20, 40, 33]) {
        let values = draw(kind, 2600, width, 1);
        check_every_backend(euclidean(Values::F64(&values), width), 11, 0);
    }
}

/// Their codes have several chunks, and their shortlists share true distances.
#[test]
fn long_rows_are_exact() {
    for (kind, width) in KINDS.into_iter().zip([4200, 1030, 1300, 513, 1025, 2100, 600, 1500, 8300])
    {
        let values = draw(kind, 200, width, 3);
        for metric in METRICS {
            check_every_backend(
                Dense::new(Values::F64(&values), width, metric, None).unwrap(),
                7,
                1,
            );
        }
    }
}

/// Every value is at the limit of the integers, so any sum that can overflow does.
#[test]
fn rows_at_opposite_corners_are_exact() {
    let (width, random) = (1100, &mut stream(4, &[]));
    let mut values = Vec::new();
    for row in 0..150 {
        let size = if row % 50 < 3 { 1e3 } else { 1.0 } * if row % 2 == 0 { 1.0 } else { -1.0 };
        values.extend((0..width).map(|_| 2e3 + size * random.random_range(0.99..1.0)));
    }
    for (metric, length) in
        METRICS.into_iter().flat_map(|metric| [(metric, None), (metric, Some(4e3))])
    {
        let period = length.map(|length| vec![length; width]);
        let dense = Dense::new(Values::F64(&values), width, metric, period.as_deref()).unwrap();
        check_every_backend(dense, 80, 0);
    }
}

/// Clusters within clusters, of unequal sizes, in a diffuse cloud, with fewer rows than a list.
#[test]
fn nested_clusters_are_exact() {
    let (width, random) = (12, &mut stream(5, &[]));
    let anchors = normals(7 * width, random);
    let mut values = normals(4000 * width, random);
    for (row, values) in values.chunks_mut(width).enumerate().filter(|(row, _)| row % 11 != 0) {
        let (outer, inner) = (if row < 30 { 6 } else { row % 3 }, 3 + row / 1500);
        for (j, value) in values.iter_mut().enumerate() {
            *value = anchors[outer * width + j] + 1e-4 * anchors[inner * width + j] + 1e-9 * *value;
        }
    }
    for (k, window) in [(5, 0), (40, 3)] {
        check_every_backend(euclidean(Values::F64(&values), width), k, window);
    }
}

#[test]
fn a_power_of_two_changes_no_neighbour() {
    for (width, exponent) in [(2, 900), (2, -900), (12, 900), (12, -900)] {
        let values = draw(Kind::SmallIntegers, 200, width, 2);
        let scale = 2f64.powi(exponent);
        let scaled: Vec<f64> = values.iter().map(|value| value * scale).collect();
        let [plain, extreme] =
            [&values, &scaled].map(|values| euclidean(Values::F64(values), width));
        for row in 0..200 {
            let expected = scale * Points::Dense(plain).distance(0, row);
            assert_eq!(Points::Dense(extreme).distance(0, row), expected);
        }
        check_every_backend(extreme, 5, 0);
    }
}
