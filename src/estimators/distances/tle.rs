//! Amsaleg and others' tight local estimator.

use crate::geometry::sides::Sides;

/// Measurements under this fraction of the radius are left out: their logarithm has no bound.
const SMALLEST: f64 = 1e-4;

/// The likeliest dimension, given the distances from the point and between its neighbours.
///
/// Each ordered pair of neighbours gives two measurements: one from the first to the second, and
/// one from the first's reflection through the point.
pub fn dimension(sides: &Sides) -> f64 {
    let (mut count, mut log_sum) = (0_usize, 0.0);
    let mut record = |s: f64, t: f64| {
        if s >= SMALLEST && t >= SMALLEST {
            count += 2;
            log_sum += (s * t).ln();
        }
    };
    for (i, &radius) in sides.radii.iter().enumerate() {
        record(radius, radius);
        for (&square, &other) in sides.squares(i).iter().zip(&sides.radii) {
            let (a, b) = (radius * radius, other * other);
            let reflected = (2.0 * (a + b) - square).max(0.0);
            record(adjusted(a, b, square), adjusted(a, b, reflected));
            record(adjusted(b, a, square), adjusted(b, a, reflected));
        }
    }
    count as f64 / log_sum.abs()
}

/// The factor by which the unit ball must shrink towards `q` for its surface to reach `v`.
///
/// The arguments are the squares of `|q|`, `|v|` and `|q - v|`. This root of the quadratic is
/// written so that it also holds where `q` lies on the surface.
#[inline]
fn adjusted(q: f64, v: f64, between: f64) -> f64 {
    let lean = q + between - v;
    2.0 * between / ((lean * lean + 4.0 * between * (1.0 - q)).sqrt() + lean)
}
