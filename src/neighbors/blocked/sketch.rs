//! Short integer vectors whose distances bound the true ones from below.
//!
//! A row is scaled, pulled into a ball, projected on orthonormal axes and rounded. Periodic
//! columns are first bent into circles. Only the scaling and the rounding can lengthen a distance,
//! so for any two rows, whatever the centre, the scale and the axes,
//!
//! ```text
//! sketch distance <= stretch * true distance + slack
//! ```
//!
//! A row is *faithful* if it lost next to nothing on the way. Between two such rows also
//!
//! ```text
//! stretch * true distance <= sketch distance + slack
//! ```

use std::f64::consts::TAU;

use faer::{Mat, MatMut, MatRef};

use super::axes;
use crate::Result;
use crate::exec::Control;
use crate::neighbors::frame::{bulk_size, rough_median};
use crate::neighbors::select::NO_LIMIT;
use crate::numeric::linalg;
use crate::numeric::stats::spread_sample;
use crate::points::{Dense, Metric, Values, norm};
use crate::simd::{Pair, vectorized};

/// The longest sketch. Differences then fit in 16 bits, and squared distances are under [`NO_LIMIT`].
const RADIUS: f64 = 16_000.0;
/// The length that the projection may take from a faithful row.
pub const FAITHFUL_LOSS: f64 = 0.1;
/// Rows that decide the scale.
const SCALE_SAMPLE: usize = 128;

pub struct Sketcher {
    center: Vec<f64>,
    scale: f64,
    /// One axis in each column. Without them, a sketch keeps the row's own coordinates.
    axes: Option<Mat<f64>>,
    stretch: f64,
    slack: f64,
    keeps_distances: bool,
}

impl Sketcher {
    /// Suits the sketch to the given rows. A poor fit costs time, never exactness.
    pub fn fit(
        dense: &Dense,
        members: &[usize],
        (n_queries, k, most_axes): (usize, usize, usize),
        control: &Control,
    ) -> Result<Self> {
        let n_periodic =
            dense.period().map_or(0, |period| period.iter().filter(|p| p.is_finite()).count());
        let width = dense.n_features() + n_periodic;
        let center = median_row(dense, members, width);
        let scale = (RADIUS / enclosing_radius(dense, members, &center)).min(f64::MAX);
        let longest_diagonal = match dense.metric() {
            Metric::Chebyshev => (dense.n_features() as f64).sqrt(),
            _ => 1.0,
        };
        let mut sketcher = Self {
            center,
            scale,
            axes: None,
            stretch: scale * longest_diagonal,
            slack: 0.0,
            keeps_distances: dense.metric() == Metric::Euclidean && n_periodic == 0,
        };
        if let Some(plan) = axes::Plan::new(members.len(), n_queries, width, k, most_axes) {
            let sample: Vec<usize> = spread_sample(members, plan.sample_size).collect();
            let mut rows = vec![0.0; sample.len() * width];
            for (&row, out) in sample.iter().zip(rows.chunks_exact_mut(width)) {
                sketcher.place(dense, row, out);
            }
            let rows = MatRef::from_column_major_slice(&rows, width, sample.len());
            sketcher.axes = plan.best_axes(rows, control)?;
        }
        // Rounding moves each of two rows by up to half a unit in each coordinate. The last term
        // is far more than float64's own errors.
        sketcher.slack = (sketcher.n_coordinates() as f64).sqrt() + 2.0 * FAITHFUL_LOSS + 0.01;
        Ok(sketcher)
    }

    fn n_coordinates(&self) -> usize {
        self.axes.as_ref().map_or(self.center.len(), Mat::ncols)
    }

    /// The length of a sketch.
    pub fn n_pairs(&self) -> usize {
        self.n_coordinates().div_ceil(2)
    }

    /// The largest squared sketch distance of two rows that are at most `distance` apart.
    #[inline]
    pub fn limit_for_distance(&self, distance: f64) -> i32 {
        limit(self.stretch * distance + self.slack)
    }

    /// The same for the distance of two faithful rows with this squared sketch distance.
    #[inline]
    pub fn limit_for_sketch(&self, squared: i32) -> i32 {
        // The walk may report one less than the squared distance.
        limit((f64::from(squared) + 1.0).sqrt() + 2.0 * self.slack)
    }

    /// Writes the sketches of some rows, and whether each is faithful.
    pub fn sketch(
        &self,
        dense: &Dense,
        rows: &[usize],
        sketches: &mut [Pair],
        faithful: &mut [bool],
        scratch: &mut Vec<f64>,
    ) {
        let (width, n_coordinates) = (self.center.len(), self.n_coordinates());
        let sketches = sketches.as_flattened_mut().chunks_exact_mut(2 * self.n_pairs());
        let Some(axes) = &self.axes else {
            scratch.resize(width, 0.0);
            for ((&row, sketch), faithful) in rows.iter().zip(sketches).zip(faithful) {
                *faithful = self.place(dense, row, scratch).is_some();
                round(scratch, sketch);
            }
            return;
        };
        scratch.resize(rows.len() * (width + n_coordinates), 0.0);
        let (placed, projected) = scratch.split_at_mut(rows.len() * width);
        let lengths: Vec<Option<f64>> = (rows.iter().zip(placed.chunks_exact_mut(width)))
            .map(|(&row, out)| self.place(dense, row, out))
            .collect();
        linalg::multiply_into(
            MatMut::from_column_major_slice_mut(projected, n_coordinates, rows.len()),
            axes.transpose(),
            MatRef::from_column_major_slice(placed, width, rows.len()),
        );
        for (i, (projected, sketch)) in
            projected.chunks_exact(n_coordinates).zip(sketches).enumerate()
        {
            faithful[i] = lengths[i].is_some_and(|squared| {
                squared - linalg::dot(projected, projected) <= FAITHFUL_LOSS.powi(2)
            });
            round(projected, sketch);
        }
    }

    /// Centres and scales a row, and pulls it into the ball. Returns its squared length if its
    /// distances to other such rows are still the true ones.
    fn place(&self, dense: &Dense, row: usize, out: &mut [f64]) -> Option<f64> {
        vectorized(
            #[inline(always)]
            || {
                embed(dense.row(row), dense.period(), out);
                for (value, center) in out.iter_mut().zip(&self.center) {
                    // A first clip, to a box, keeps the squares finite.
                    *value = ((*value - center) * self.scale).clamp(-RADIUS, RADIUS);
                }
                let squared = linalg::dot(out, out);
                if squared < RADIUS * RADIUS {
                    return self.keeps_distances.then_some(squared);
                }
                let shrink = RADIUS / squared.sqrt();
                out.iter_mut().for_each(|value| *value *= shrink);
                None
            },
        )
    }
}

/// About the least distance that sketches of these rows tell from zero. They have no period.
pub fn resolution(dense: &Dense, members: &[usize]) -> f64 {
    let center = median_row(dense, members, dense.n_features());
    2.0 * (center.len() as f64).sqrt() * enclosing_radius(dense, members, &center) / RADIUS
}

#[inline]
fn limit(sketch_distance: f64) -> i32 {
    ((sketch_distance * sketch_distance + 1.0) as i32).min(NO_LIMIT)
}

/// Copies a row. A periodic column becomes two: a circle whose chords are at most its arcs.
#[inline(always)]
fn embed(row: Values, period: Option<&[f64]>, out: &mut [f64]) {
    row.copy_to(out);
    let Some(period) = period else { return };
    let (own, extra) = out.split_at_mut(period.len());
    let periodic = own.iter_mut().zip(period).filter(|(_, length)| length.is_finite());
    for ((value, &length), extra) in periodic.zip(extra) {
        // `cos - 1` by the half angle keeps its precision where the arc is short.
        let (sin, cos) = (*value / length * TAU / 2.0).sin_cos();
        let diameter = 2.0 * length / TAU;
        (*value, *extra) = (diameter * sin * cos, diameter * sin * sin);
    }
}

fn round(values: &[f64], out: &mut [i16]) {
    // Adding this leaves the nearest integer in the low bits, and unlike a cast it uses vectors.
    const SHIFT: f64 = (3u64 << 51) as f64;
    vectorized(
        #[inline(always)]
        || out.iter_mut().zip(values).for_each(|(out, x)| *out = (x + SHIFT).to_bits() as i16),
    );
}

fn embedded(dense: &Dense, row: usize, width: usize) -> Vec<f64> {
    let mut embedded = vec![0.0; width];
    embed(dense.row(row), dense.period(), &mut embedded);
    embedded
}

fn median_row(dense: &Dense, members: &[usize], width: usize) -> Vec<f64> {
    rough_median(members, &|row| embedded(dense, row, width))
}

/// A radius that holds nearly all rows, and that a few far ones cannot blow up.
fn enclosing_radius(dense: &Dense, members: &[usize], center: &[f64]) -> f64 {
    let from_center = |row: usize| {
        let mut row = embedded(dense, row, center.len());
        row.iter_mut().zip(center).for_each(|(value, center)| *value -= center);
        norm(&row)
    };
    let mut lengths: Vec<f64> = spread_sample(members, SCALE_SAMPLE).map(from_center).collect();
    let radius = 1.5 * bulk_size(&mut lengths);
    // Bent columns carry rounding errors of their own, which must stay far below one unit.
    let longest_period =
        dense.period().into_iter().flatten().filter(|p| p.is_finite()).fold(0.0, |a, &b| b.max(a));
    if radius > 0.0 { radius.max(1e-8 * longest_period) } else { longest_period.max(1.0) }
}
