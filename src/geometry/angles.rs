//! The angles that a point's neighbours make at it, summed up as a von Mises distribution.

use rayon::prelude::*;

use crate::Result;
use crate::exec::Control;
use crate::numeric::special::{bessel_ratio, ln_scaled_bessel_i0};
use crate::numeric::stats;
use crate::points::Points;

/// A neighbourhood this many times as concentrated as the median is degenerate, like the end of a
/// filament, where all angles are 0. Its concentration has no bound, and would swamp the mean.
const DEGENERATE: f64 = 50.0;

/// A von Mises distribution: the normal distribution of the circle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VonMises {
    /// The mean direction.
    pub nu: f64,
    /// The concentration.
    pub tau: f64,
}

impl VonMises {
    /// Fits the distribution to angles in `0..=pi`, given by their cosines.
    #[inline]
    pub fn fit(cosines: &[f64]) -> Self {
        let (mut cos, mut sin) = (0.0, 0.0);
        for cosine in cosines.iter().map(|cosine| cosine.clamp(-1.0, 1.0)) {
            cos += cosine;
            sin += (1.0 - cosine * cosine).sqrt();
        }
        let resultant = (cos * cos + sin * sin).sqrt() / cosines.len() as f64;
        Self { nu: sin.atan2(cos), tau: concentration(resultant) }
    }

    /// The circular mean of `nu` and the mean of `tau`, without degenerate neighbourhoods.
    pub fn mean(fits: &[Self]) -> Self {
        let limit =
            DEGENERATE * stats::median(&mut fits.iter().map(|fit| fit.tau).collect::<Vec<_>>());
        let [count, sin, cos, tau] = stats::sums(fits, |fit| {
            if fit.tau <= limit { [1.0, fit.nu.sin(), fit.nu.cos(), fit.tau] } else { [0.0; 4] }
        });
        Self { nu: sin.atan2(cos), tau: tau / count }
    }

    /// `KL(self, other)`, in terms that neither overflow nor cancel when `tau` is large.
    pub fn divergence(self, other: Self) -> f64 {
        let resultant = bessel_ratio(self.tau);
        let versine = 2.0 * ((other.nu - self.nu) / 2.0).sin().powi(2);
        ln_scaled_bessel_i0(other.tau) - ln_scaled_bessel_i0(self.tau)
            + (1.0 - resultant) * (other.tau - self.tau)
            + resultant * other.tau * versine
    }
}

/// Fisher's approximation to the inverse of `I1 / I0`.
fn concentration(resultant: f64) -> f64 {
    let eta = resultant.min(1.0 - f64::EPSILON);
    match eta {
        ..0.53 => 2.0 * eta + eta.powi(3) + 5.0 * eta.powi(5) / 6.0,
        ..0.85 => -0.4 + 1.39 * eta + 0.43 / (1.0 - eta),
        _ => 1.0 / (eta * (1.0 - eta) * (3.0 - eta)),
    }
}

/// The distribution of the angles between each point's `k` neighbours.
///
/// `neighbors` holds `k` rows of `points` for each point, and `radii` the distances to them.
/// The law of cosines needs distances alone, so this serves every kind of [`Points`].
pub fn distributions(
    points: &Points,
    neighbors: &[usize],
    radii: &[f64],
    k: usize,
    control: &Control,
) -> Result<Vec<VonMises>> {
    control.expect(neighbors.len() / k);
    let distribution = |cosines: &mut Vec<f64>, (neighbors, radii): (&[usize], &[f64])| {
        cosines.resize(k * (k - 1) / 2, 0.0);
        for i in 1..k {
            control.check()?;
            let sides = &mut cosines[i * (i - 1) / 2..][..i];
            points.distances_to(neighbors[i], points, &neighbors[..i], sides);
            for (side, radius) in sides.iter_mut().zip(radii) {
                // In units of the longer radius, no square can overflow.
                let (short, opposite) = (radius / radii[i], *side / radii[i]);
                *side = (1.0 + short * short - opposite * opposite) / (2.0 * short);
            }
        }
        control.advance(1).map(|()| VonMises::fit(cosines))
    };
    neighbors.par_chunks(k).zip(radii.par_chunks(k)).map_init(Vec::new, distribution).collect()
}
