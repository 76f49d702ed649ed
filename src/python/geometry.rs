//! Bindings of [`crate::geometry`].

use numpy::{IntoPyArray, PyArray3, PyArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Floats, Indices, Lists, Matrix, Vector, indices, lists};
use super::context::Context;
use super::points::Points;
use crate::Result;
use crate::exec::Control;
use crate::geometry::angles::VonMises;
use crate::geometry::geodesics::UndirectedGraph;
use crate::geometry::patches::Shape;
use crate::geometry::ratios::Divergence;
use crate::geometry::spanning::SpanningTrees;
use crate::geometry::unbending::Component;
use crate::geometry::{pairs, patches, spectra, table, unbending};
use crate::neighbors::{Block, Exclusion};

/// The attributes of a whole `NeighborGraph`.
#[derive(FromPyObject)]
pub struct Graph<'py> {
    rows: Indices<'py>,
    indices: Indices<'py>,
    distances: Floats<'py>,
    theiler: usize,
}

impl Graph<'_> {
    pub fn with_trees<T: Send>(
        &self,
        points: &Points,
        context: &Context,
        work: impl FnOnce(&SpanningTrees, &Control) -> Result<T> + Send,
    ) -> PyResult<T> {
        let trees = SpanningTrees {
            points: points.view(),
            rows: &self.rows.values(),
            indices: &self.indices.values(),
            distances: &self.distances.values(),
            exclusion: Exclusion { window: self.theiler },
        };
        context.run(|control| work(&trees, control))
    }

    fn with_paths<T: Send>(
        &self,
        context: &Context,
        work: impl FnOnce(&UndirectedGraph, &Control) -> Result<T> + Send,
    ) -> PyResult<T> {
        let (k, indices) = (self.indices.width(), self.indices.values());
        let distances = self.distances.values();
        context.run(|control| work(&UndirectedGraph::new(&indices, &distances, k)?, control))
    }
}

#[pyfunction]
pub fn distance_divergence(d1: f64, d2: f64, k: usize) -> f64 {
    Divergence::new(k).between(d1, d2)
}

#[pyfunction]
pub fn angle_divergence(nu1: f64, tau1: f64, nu2: f64, tau2: f64) -> f64 {
    VonMises { nu: nu1, tau: tau1 }.divergence(VonMises { nu: nu2, tau: tau2 })
}

#[pyfunction]
pub fn count_pairs<'py>(
    points: &Points,
    rows: Indices,
    radii: Floats,
    window: usize,
    context: Context<'py>,
) -> PyResult<(Vector<'py, isize>, Vector<'py, f64>)> {
    let (py, rows, radii) = (context.py(), rows.values(), radii.values());
    let block = Block::new(points.view(), &rows);
    let sums = context.run(|control| pairs::count(block, &radii, Exclusion { window }, control))?;
    Ok((indices(py, sums.counts), sums.smoothed.into_pyarray(py)))
}

#[pyfunction]
pub fn distance_table<'py>(points: &Points, context: Context<'py>) -> PyResult<Matrix<'py, f64>> {
    let distances = context.run(|control| table::distances(points.view(), control))?;
    distances.into_pyarray(context.py()).reshape([points.view().n_rows(); 2])
}

#[pyfunction]
pub fn local_spectra<'py>(
    points: &Points,
    groups: Indices,
    context: Context<'py>,
) -> PyResult<Matrix<'py, f64>> {
    let (points, size, groups) = (points.view(), groups.width(), groups.values());
    let deviations = context.run(|control| spectra::deviations(points, &groups, size, control))?;
    deviations
        .into_pyarray(context.py())
        .reshape([groups.len() / size, spectra::length(points, size)])
}

#[pyfunction]
pub fn neighbors_at_ranks<'py>(
    points: &Points,
    centers: Indices,
    rows: Indices,
    ranks: Indices,
    window: usize,
    context: Context<'py>,
) -> PyResult<Lists<'py>> {
    let (centers, rows, ranks) = (centers.values(), rows.values(), ranks.values());
    let found = context.run(|control| {
        patches::neighbors_at_ranks(points.view(), &rows, &centers, &ranks, window, control)
    })?;
    let (distances, rows) = found.into_iter().flatten().unzip();
    lists(context.py(), rows, distances, [centers.len(), ranks.len()])
}

/// Measures the patches of all scales at once, and gives the results for each scale.
///
/// A scale has the rows of one patch in each of its rows.
fn measure_scales<T: Send>(
    scales: &[Indices],
    context: &Context,
    measure: impl FnOnce(&[&[usize]], &Control) -> Result<Vec<T>> + Send,
) -> PyResult<Vec<Vec<T>>> {
    let members = Vec::from_iter(scales.iter().map(|scale| (scale.values(), scale.width())));
    let patches = Vec::from_iter(members.iter().flat_map(|(rows, size)| rows.chunks(*size)));
    let mut found = context.run(|control| measure(&patches, control))?.into_iter();
    let counts = members.iter().map(|(rows, size)| rows.len() / size);
    Ok(counts.map(|count| found.by_ref().take(count).collect()).collect())
}

/// For each scale: the spread of each patch, and the fractions of its variance.
#[pyfunction]
pub fn patch_shapes<'py>(
    points: &Points,
    scales: Vec<Indices>,
    context: Context<'py>,
) -> PyResult<Vec<(Vector<'py, f64>, Matrix<'py, f64>)>> {
    let (py, points) = (context.py(), points.view());
    let found =
        measure_scales(&scales, &context, |rows, control| patches::shapes(points, rows, control))?;
    let of_scale = |(shapes, scale): (Vec<Shape>, &Indices)| {
        let spreads = Vec::from_iter(shapes.iter().map(|shape| shape.spread));
        let fractions = Vec::from_iter(shapes.into_iter().flat_map(|shape| shape.fractions));
        let fractions = fractions.into_pyarray(py).reshape([spreads.len(), scale.width()])?;
        Ok((spreads.into_pyarray(py), fractions))
    };
    found.into_iter().zip(&scales).map(of_scale).collect()
}

/// For each scale: a matrix with the axes patch, component, and variance or remainder.
#[pyfunction]
pub fn unbent_components<'py>(
    points: &Points,
    scales: Vec<Indices>,
    context: Context<'py>,
) -> PyResult<Vec<Bound<'py, PyArray3<f64>>>> {
    let points = points.view();
    let found = measure_scales(&scales, &context, |rows, control| {
        unbending::components(points, rows, control)
    })?;
    let of_scale = |patches: Vec<Vec<Component>>| {
        let values = patches.iter().flatten().flat_map(|each| [each.variance, each.remainder]);
        let shape = [patches.len(), patches.first().map_or(0, Vec::len), 2];
        Vec::from_iter(values).into_pyarray(context.py()).reshape(shape)
    };
    found.into_iter().map(of_scale).collect()
}

#[pyfunction]
pub fn tree_ends<'py>(
    points: &Points,
    graph: Graph,
    context: Context<'py>,
) -> PyResult<Vector<'py, isize>> {
    let tree = graph.with_trees(points, &context, |trees, control| {
        trees.tree(&Vec::from_iter(0..trees.rows.len()), control)
    })?;
    Ok(indices(context.py(), tree.iter().flat_map(|edge| [edge.source, edge.target]).collect()))
}

#[pyfunction]
pub fn geodesic_distances<'py>(
    graph: Graph,
    sources: Indices,
    k: usize,
    context: Context<'py>,
) -> PyResult<Matrix<'py, f64>> {
    let (rows, window, sources) = (graph.rows.values(), graph.theiler, sources.values());
    let lengths = graph.with_paths(&context, |paths, control| {
        paths.nearest(&sources, k, (&rows, window), control)
    })?;
    lengths.into_pyarray(context.py()).reshape([sources.len(), k])
}

#[pyfunction]
pub fn geodesic_forests<'py>(
    graph: Graph,
    members: Indices,
    sizes: Indices,
    context: Context<'py>,
) -> PyResult<Vec<Vector<'py, f64>>> {
    let (members, sizes) = (members.values(), sizes.values());
    let forests = graph.with_paths(&context, |paths, control| {
        paths.nested_forest_lengths(&members, &sizes, control)
    })?;
    Ok(forests.into_iter().map(|lengths| lengths.into_pyarray(context.py())).collect())
}
