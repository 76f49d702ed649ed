//! Tensor voting with ball votes.

use faer::{Mat, Side};

use crate::geometry::sides::Sides;

/// The eigenvalues of the sum of `w u u'`, the largest first, or NaN if none are found.
///
/// A neighbour in the direction `u` votes `w (I - u u')`, so the sum of the votes has the same
/// gaps. The weighted directions' Gram matrix has these eigenvalues, and needs no coordinates.
pub fn spectrum(sides: &Sides) -> Vec<f64> {
    let k = sides.radii.len();
    let scales: Vec<f64> = sides.radii.iter().map(|r| (-0.5 * r * r).exp() / r).collect();
    let gram = Mat::from_fn(k, k, |i, j| scales[i] * scales[j] * sides.product(i, j));
    let mut values = gram.self_adjoint_eigenvalues(Side::Lower).unwrap_or(vec![f64::NAN; k]);
    values.reverse();
    values
}
