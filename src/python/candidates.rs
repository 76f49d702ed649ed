//! Bindings of MiND and DANCo, which compare candidate dimensions.

use pyo3::prelude::*;

use super::arrays::{Floats, Indices};
use super::context::Context;
use super::points::Points;
use crate::calibration::{Ball, Sampler};
use crate::estimators::angles::danco::{Danco, Statistics};
use crate::estimators::candidates::{Choice, Simulation};
use crate::estimators::distances::{mind_kl as kl, mind_ml as ml};
use crate::geometry::angles::{self, VonMises};

/// `d_ml`, `nu` and `tau`.
type Triple = (f64, f64, f64);
/// The dimension, the candidates and their divergences.
type Outcome = (f64, Vec<usize>, Vec<f64>);

fn to_statistics((d_ml, nu, tau): Triple) -> Statistics {
    Statistics { d_ml, angles: VonMises { nu, tau } }
}

fn to_triple(statistics: Statistics) -> Triple {
    (statistics.d_ml, statistics.angles.nu, statistics.angles.tau)
}

fn to_outcome(choice: Choice) -> Outcome {
    let (candidates, divergences) = choice.divergences.0.into_iter().unzip();
    (choice.dimension, candidates, divergences)
}

/// A tuple of the fields of [`Simulation`].
fn simulation(object: &Bound<PyAny>) -> PyResult<Simulation> {
    let (n_points, max_dimension, full_scan, seed) = object.extract()?;
    Ok(Simulation { n_points, max_dimension, full_scan, seed })
}

/// A tuple of the fields of [`Danco`].
fn comparison(object: &Bound<PyAny>) -> PyResult<Danco> {
    let (data, k, fractional, profiled) = object.extract()?;
    Ok(Danco { data: to_statistics(data), k, fractional, profiled })
}

#[pyfunction]
pub fn mind_ml(
    ratios: Floats,
    k: usize,
    max_dimension: usize,
    fractional: bool,
    context: Context,
) -> PyResult<f64> {
    let ratios = ratios.values();
    context.run(|_| {
        if fractional {
            ml::fractional_dimension(&ratios, k, max_dimension)
        } else {
            Ok(ml::integer_dimension(&ratios, k, max_dimension)? as f64)
        }
    })
}

#[pyfunction]
pub fn mind_kl(
    ratios: Floats,
    k: usize,
    #[pyo3(from_py_with = simulation)] simulation: Simulation,
    context: Context,
) -> PyResult<Outcome> {
    let ratios = ratios.values();
    context.run(|control| kl::choose(&ratios, k, simulation, control)).map(to_outcome)
}

#[pyfunction]
pub fn danco_statistics(
    points: &Points,
    neighbors: Indices,
    radii: Floats,
    ratios: Floats,
    context: Context,
) -> PyResult<Triple> {
    let k = neighbors.width();
    let (neighbors, radii, ratios) = (neighbors.values(), radii.values(), ratios.values());
    context.run(|control| {
        let distributions = angles::distributions(points.view(), &neighbors, &radii, k, control)?;
        Statistics::new(&ratios, &distributions, k).map(to_triple)
    })
}

#[pyfunction]
pub fn danco_simulate(
    #[pyo3(from_py_with = comparison)] comparison: Danco,
    #[pyo3(from_py_with = simulation)] simulation: Simulation,
    context: Context,
) -> PyResult<Outcome> {
    context.run(|control| comparison.simulate(simulation, control)).map(to_outcome)
}

#[pyfunction]
pub fn danco_look_up(
    #[pyo3(from_py_with = comparison)] comparison: Danco,
    references: Floats,
    context: Context,
) -> PyResult<Outcome> {
    let references = references.values();
    let (rows, _) = references.as_chunks::<3>();
    let references: Vec<Statistics> = rows.iter().map(|&row| to_statistics(row.into())).collect();
    context.run(|_| comparison.look_up(&references)).map(to_outcome)
}

#[pyfunction]
pub fn ball_statistics(
    ball: (usize, usize, usize),
    size: usize,
    direct: bool,
    seed: u64,
    context: Context,
) -> PyResult<Triple> {
    let ball = Ball { n_points: ball.0, dimension: ball.1, k: ball.2 };
    let sampler = if direct { Sampler::Direct } else { Sampler::Whole };
    context
        .run(|control| Statistics::of_ball(ball, size, Some(sampler), seed, control))
        .map(to_triple)
}
