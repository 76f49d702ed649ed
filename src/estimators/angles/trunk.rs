//! Trunk's angles.

use crate::geometry::sides::Sides;
use crate::numeric::linalg::dot;

/// Below this squared sine, a neighbour leaves the span of the nearer ones by rounding alone.
const ROUNDING: f64 = 1e-10;

/// The angle between each neighbour and the span of the nearer ones. The first is a right angle.
pub fn angles(sides: &Sides) -> Vec<f64> {
    // Cholesky's method: each neighbour that widens the span, and its coordinates in the span.
    let mut basis: Vec<(usize, Vec<f64>)> = Vec::new();
    let angle = |(i, radius): (usize, &f64)| {
        let mut own = Vec::with_capacity(basis.len() + 1);
        for (axis, (j, other)) in basis.iter().enumerate() {
            own.push((sides.product(i, *j) - dot(&own, &other[..axis])) / other[axis]);
        }
        let squared_sine = (1.0 - dot(&own, &own) / (radius * radius)).max(0.0);
        if squared_sine > ROUNDING {
            own.push(radius * squared_sine.sqrt());
            basis.push((i, own));
        }
        squared_sine.sqrt().asin()
    };
    sides.radii.iter().enumerate().map(angle).collect()
}
