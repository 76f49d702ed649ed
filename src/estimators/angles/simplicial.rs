//! A point as a convex combination of its neighbours, by Wolfe's method for the nearest point of a
//! polytope. The vertices in use stay affinely independent, so they form a simplex.

use faer::Mat;
use faer::linalg::solvers::Solve;

use crate::geometry::sides::Sides;

/// A vertex must promise to lower the squared error by this fraction of the squared radius.
const LEAST_GAIN: f64 = 1e-4;
/// The method ends by itself on Euclidean distances. This bounds it on any others.
const MOST_STEPS_PER_NEIGHBOR: usize = 10;

/// The weight of each neighbour in the best reconstruction of the point.
pub fn weights(sides: &Sides) -> Vec<f64> {
    let k = sides.radii.len();
    let mut simplex = vec![(0, 1.0)];
    for _ in 0..MOST_STEPS_PER_NEIGHBOR * k {
        let along_error = |j| simplex.iter().map(|&(i, w)| w * sides.product(i, j)).sum();
        let products: Vec<f64> = (0..k).map(along_error).collect();
        let squared_error: f64 = simplex.iter().map(|&(i, w)| w * products[i]).sum();
        let best = (0..k).min_by(|&a, &b| products[a].total_cmp(&products[b]));
        let Some(vertex) = best.filter(|&j| squared_error - products[j] > LEAST_GAIN) else {
            break;
        };
        simplex.push((vertex, 0.0));
        while let Some(leaving) = move_towards_flat(sides, &mut simplex) {
            simplex.swap_remove(leaving);
        }
    }
    let mut weights = vec![0.0; k];
    simplex.iter().for_each(|&(vertex, weight)| weights[vertex] = weight);
    weights
}

/// Moves the weights towards the best ones of any sign. Returns the index of one that reaches 0.
fn move_towards_flat(sides: &Sides, simplex: &mut [(usize, f64)]) -> Option<usize> {
    let n = simplex.len();
    // Adding 1 makes the matrix regular, and only scales the solution.
    let gram = Mat::from_fn(n, n, |a, b| 1.0 + sides.product(simplex[a].0, simplex[b].0));
    let solution = gram.partial_piv_lu().solve(Mat::<f64>::ones(n, 1));
    let total = solution.sum();
    let target = |index: usize| solution[(index, 0)] / total;
    let blocking = (0..n)
        .filter(|&index| target(index) < 0.0)
        .map(|index| (simplex[index].1 / (simplex[index].1 - target(index)), index))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let step = blocking.map_or(1.0, |(step, _)| step);
    for (index, (_, weight)) in simplex.iter_mut().enumerate() {
        *weight += step * (target(index) - *weight);
    }
    blocking.map(|(_, index)| index)
}
