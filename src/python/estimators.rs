//! Bindings of [`crate::estimators`], but for those that compare candidates.

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Floats, Indices, Matrix, Vector, indices};
use super::context::Context;
use super::geometry::Graph;
use super::points::Points;
use crate::estimators::angles::{abid, ess, simplicial, trunk, voting};
use crate::estimators::distances::{abide, tle};
use crate::estimators::fractal::{packing, takens};
use crate::estimators::graphs::{knng, ordinal, ph};
use crate::geometry::sides;
use crate::neighbors::{Block, Exclusion};

type Counts<'py> = Vector<'py, isize>;

#[pyfunction]
pub fn shape_statistics<'py>(
    points: &Points,
    neighbors: Indices,
    radii: Floats,
    statistic: &str,
    context: Context<'py>,
) -> PyResult<Vector<'py, f64>> {
    let statistic = match statistic {
        "abid" => abid::mean_squared_cosine,
        "ess_a" => ess::mean_sine,
        "ess_b" => ess::mean_cosine,
        "tle" => tle::dimension,
        _ => return Err(PyValueError::new_err(format!("unknown statistic {statistic:?}"))),
    };
    let lists = (&*neighbors.values(), &*radii.values(), radii.width());
    let values =
        context.run(|control| sides::statistics(points.view(), lists, statistic, control))?;
    Ok(values.into_pyarray(context.py()))
}

#[pyfunction]
pub fn shape_profiles<'py>(
    points: &Points,
    neighbors: Indices,
    radii: Floats,
    profile: &str,
    context: Context<'py>,
) -> PyResult<Matrix<'py, f64>> {
    let profile = match profile {
        "simplicial" => simplicial::weights,
        "trunk" => trunk::angles,
        "voting" => voting::spectrum,
        _ => return Err(PyValueError::new_err(format!("unknown profile {profile:?}"))),
    };
    let lists = (&*neighbors.values(), &*radii.values(), radii.width());
    let values =
        context.run(|control| sides::statistics(points.view(), lists, profile, control))?;
    values.concat().into_pyarray(context.py()).reshape([values.len(), lists.2])
}

#[pyfunction]
pub fn abide_counts<'py>(
    neighbors: Indices,
    distances: Floats,
    test: (f64, f64, f64),
    context: Context<'py>,
) -> PyResult<(Counts<'py>, Counts<'py>)> {
    let (k, neighbors, distances) = (distances.width(), neighbors.values(), distances.values());
    let (neighbor, radius) =
        (|i: usize, j: usize| neighbors[i * k + j], |i: usize, j: usize| distances[i * k + j]);
    let (sizes, inner) =
        context.run(|_| Ok(abide::counts([neighbors.len() / k, k], neighbor, radius, test)))?;
    Ok((indices(context.py(), sizes), indices(context.py(), inner)))
}

/// The same from half the memory: an entry is a neighbour, and the bits of a float32 distance.
#[pyfunction]
pub fn abide_counts_compact<'py>(
    entries: PyReadonlyArray3<u32>,
    test: (f64, f64, f64),
    context: Context<'py>,
) -> PyResult<(Counts<'py>, Counts<'py>)> {
    let entries = entries.as_array();
    let neighbor = |i: usize, j: usize| entries[(i, j, 0)] as usize;
    let radius = |i: usize, j: usize| f64::from(f32::from_bits(entries[(i, j, 1)]));
    let shape = [entries.dim().0, entries.dim().1];
    let (sizes, inner) = context.run(|_| Ok(abide::counts(shape, neighbor, radius, test)))?;
    Ok((indices(context.py(), sizes), indices(context.py(), inner)))
}

#[pyfunction]
pub fn sum_log_ratios(
    points: &Points,
    rows: Indices,
    cutoff: f64,
    window: usize,
    context: Context,
) -> PyResult<(usize, f64)> {
    let rows = rows.values();
    let block = Block::new(points.view(), &rows);
    context.run(|control| takens::log_ratios(block, cutoff, Exclusion { window }, control))
}

#[pyfunction]
pub fn packing_sizes(
    points: &Points,
    rows: Indices,
    radii: Floats,
    context: Context,
) -> PyResult<Vec<usize>> {
    let (rows, radii) = (rows.values(), radii.values());
    context.run(|control| packing::sizes(points.view(), &rows, &radii, control))
}

#[pyfunction]
pub fn ball_sizes<'py>(
    neighbors: Indices,
    vertices: Indices,
    context: Context<'py>,
) -> PyResult<(Counts<'py>, Counts<'py>)> {
    let (k, neighbors, vertices) = (neighbors.width(), neighbors.values(), vertices.values());
    let sizes = context.run(|control| ordinal::ball_sizes(&neighbors, k, &vertices, control))?;
    let (two_steps, overlaps) =
        sizes.iter().map(|sizes| (sizes.two_steps, sizes.least_overlap)).unzip();
    Ok((indices(context.py(), two_steps), indices(context.py(), overlaps)))
}

#[pyfunction]
pub fn subsample_edge_sums<'py>(
    neighbors: Indices,
    weights: Floats,
    order: Indices,
    sizes: Indices,
    k: usize,
    context: Context<'py>,
) -> PyResult<Vector<'py, f64>> {
    let (width, order, sizes) = (neighbors.width(), order.values(), sizes.values());
    let edges = knng::Edges { indices: &neighbors.values(), weights: &weights.values(), width };
    let sums = context.run(|control| edges.sums_in_subsamples(&order, &sizes, k, control))?;
    Ok(sums.into_pyarray(context.py()))
}

#[pyfunction]
pub fn log_tree_lengths<'py>(
    points: &Points,
    graph: Graph,
    members: Indices,
    sizes: Indices,
    alpha: f64,
    seed: u64,
    context: Context<'py>,
) -> PyResult<Vector<'py, f64>> {
    let (members, sizes) = (members.values(), sizes.values());
    let logs = graph.with_trees(points, &context, |trees, control| {
        ph::log_lengths(trees, &members, (&sizes, alpha, seed), control)
    })?;
    Ok(logs.into_pyarray(context.py()))
}
