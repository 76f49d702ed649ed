//! Single neighbourhoods of an N-point ball, drawn exactly without drawing the N points.
//!
//! 1. The centre lies at `s = u^(1/d)` from the origin.
//! 2. With `F(r)` the fraction of the ball within `r` of the centre, the radii are `F^-1` of the
//!    smallest of `N - 1` uniform numbers.
//! 3. At radius `r`, a neighbour's direction is uniform on the part of the sphere inside the ball:
//!    its cosine with the inward axis is at least `(s^2 + r^2 - 1) / (2 s r)`.

use rand::RngExt;
use rand_distr::{ChiSquared, Distribution, Exp1, Open01, StandardNormal};
use rayon::prelude::*;

use super::{Ball, Request, Sample};
use crate::exec::Control;
use crate::geometry::angles::VonMises;
use crate::numeric::random::{Stream, stream};
use crate::numeric::solve::increasing_root;
use crate::numeric::special::{Cap, ln_add_exp, ln_one_minus_exp};
use crate::{Result, memory};

/// Neighbourhoods that share a random stream.
const BATCH: usize = 64;

pub(super) fn sample(ball: Ball, request: Request, control: &Control) -> Result<Sample> {
    memory::require(48.0 * request.size as f64, || "the reference neighbourhoods".to_owned())?;
    let shape = Shape::new(ball.dimension);
    let n_batches = request.size.div_ceil(BATCH);
    control.expect(n_batches * BATCH);
    let draw_batch = |batch: usize| {
        // Balls of different sizes must not share a stream, and a key has room for three numbers.
        let task = [ball.dimension, ball.n_points, ball.k * n_batches + batch];
        let mut random = stream(request.seed, &task);
        let mut sample = Sample::default();
        for _ in 0..BATCH {
            shape.draw(ball, request.with_angles, &mut random, &mut sample);
            control.advance(1)?;
        }
        Ok(sample)
    };
    let batches: Vec<Sample> =
        (0..n_batches).into_par_iter().map(draw_batch).collect::<Result<_>>()?;
    Ok(Sample {
        ratios: batches.iter().flat_map(|batch| &batch.ratios).copied().collect(),
        angles: batches.iter().flat_map(|batch| &batch.angles).copied().collect(),
    })
}

/// The unit ball of one dimension.
struct Shape {
    dimension: usize,
    ball_cap: Cap,
    sphere_cap: Cap,
}

impl Shape {
    fn new(dimension: usize) -> Self {
        let d = dimension as f64;
        Self { dimension, ball_cap: Cap::of_ball(d), sphere_cap: Cap::of_sphere(d.max(2.0)) }
    }

    fn draw(&self, ball: Ball, with_angles: bool, random: &mut Stream, sample: &mut Sample) {
        let s = random.sample::<f64, _>(Open01).powf(1.0 / self.dimension as f64);
        let mut radii = Vec::with_capacity(ball.k + 1);
        // Renyi's representation: the order statistics of exponentials have independent steps.
        let mut exponential = 0.0;
        for rank in 0..=ball.k {
            exponential += random.sample::<f64, _>(Exp1) / (ball.n_points - 1 - rank) as f64;
            if with_angles || rank == 0 || rank == ball.k {
                let previous = radii.last().copied().unwrap_or(0.0);
                radii.push(self.radius(s, ln_one_minus_exp(exponential), previous));
            }
        }
        sample.ratios.push(radii[0] / radii[radii.len() - 1]);
        if with_angles {
            sample.angles.push(VonMises::fit(&self.cosines(s, &radii[..ball.k], random)));
        }
    }

    /// The radius around a centre at `s` that holds a given fraction of the ball.
    fn radius(&self, s: f64, ln_fraction: f64, at_least: f64) -> f64 {
        let d = self.dimension as f64;
        let unbounded = (ln_fraction / d).exp();
        if unbounded <= 1.0 - s {
            return unbounded;
        }
        if self.dimension == 1 {
            return 2.0 * unbounded - (1.0 - s);
        }
        // The two spheres meet in a plane, which cuts a cap from each ball.
        let equation = |r: f64| {
            let (cosine, ln_volume) = (least_cosine(s, r), d * r.ln());
            let outer_cap = self.ball_cap.ln_fraction(s - r * cosine);
            let ln_inside = ln_add_exp(outer_cap, ln_volume + self.ball_cap.ln_fraction(cosine));
            let slope = d / r * (ln_volume + self.sphere_cap.ln_fraction(cosine) - ln_inside).exp();
            (ln_inside - ln_fraction, slope)
        };
        // Newton's last step squares the error that the tolerance allows.
        let low = unbounded.max(at_least);
        increasing_root(equation, (low, 1.0 + s), low, 1e-4 / d)
    }

    /// The cosines of the angles between neighbours at these radii.
    fn cosines(&self, s: f64, radii: &[f64], random: &mut Stream) -> Vec<f64> {
        let mut directions: Vec<Vec<f64>> = Vec::with_capacity(radii.len());
        let mut cosines = Vec::with_capacity(radii.len() * radii.len() / 2);
        for &r in radii {
            let direction = self.direction(least_cosine(s, r), directions.len(), random);
            let dot =
                |other: &Vec<f64>| other.iter().zip(&direction).map(|(a, b)| a * b).sum::<f64>();
            cosines.extend(directions.iter().map(dot));
            directions.push(direction);
        }
        cosines
    }

    /// A unit vector whose first coordinate is at least `least`, and which is otherwise isotropic.
    ///
    /// The earlier directions span few axes, so all the other axes fold into one, whose squared
    /// coordinate is chi-squared (Bartlett's decomposition).
    fn direction(&self, least: f64, n_earlier: usize, random: &mut Stream) -> Vec<f64> {
        let across = self.dimension - 1;
        let mut direction = Vec::with_capacity(n_earlier + 2);
        direction.push(0.0);
        direction
            .extend((0..n_earlier.min(across)).map(|_| random.sample::<f64, _>(StandardNormal)));
        if across > n_earlier {
            direction.push(chi_squared(across - n_earlier, random).sqrt());
        }
        let along = self.axial_cosine(least, random);
        let scale = ((1.0 - along * along) / direction.iter().map(|x| x * x).sum::<f64>()).sqrt();
        direction.iter_mut().for_each(|x| *x *= scale);
        direction[0] = along;
        direction
    }

    /// The first coordinate of a uniform unit vector, given that it is at least `least`.
    fn axial_cosine(&self, least: f64, random: &mut Stream) -> f64 {
        let across = self.dimension - 1;
        let is_common = least * (self.dimension as f64).sqrt() < 0.7;
        loop {
            if is_common {
                let z: f64 = random.sample(StandardNormal);
                let cosine = z / (z * z + chi_squared(across, random)).sqrt();
                if cosine >= least {
                    return cosine;
                }
            } else {
                // The squared sine has a power law times `1 / cosine` as its density.
                let power = random.random::<f64>().powf(2.0 / across as f64);
                let cosine = (1.0 - (1.0 - least * least) * power).sqrt();
                if random.random::<f64>() * cosine <= least {
                    return cosine;
                }
            }
        }
    }
}

fn least_cosine(s: f64, r: f64) -> f64 {
    ((r * r - (1.0 - s) * (1.0 + s)) / (2.0 * s * r)).min(1.0)
}

fn chi_squared(degrees: usize, random: &mut Stream) -> f64 {
    ChiSquared::new(degrees as f64).expect("the degrees are positive").sample(random)
}
