//! Thordsen and Schubert's angle-based intrinsic dimensionality.

use crate::geometry::sides::Sides;

/// The mean squared cosine of the angles that distinct neighbours make at the point.
pub fn mean_squared_cosine(sides: &Sides) -> f64 {
    let k = sides.radii.len();
    let mut sum = 0.0;
    for (i, &a) in sides.radii.iter().enumerate() {
        for (&square, &b) in sides.squares(i).iter().zip(&sides.radii) {
            sum += ((a * a + b * b - square) / (2.0 * a * b)).powi(2).min(1.0);
        }
    }
    sum / (k * (k - 1) / 2) as f64
}
