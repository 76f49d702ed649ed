//! Johnsson, Soneson and Fontes's expected simplex skewness, for triangles.
//!
//! Both statistics are means over pairs of vectors from the neighbours' centroid, weighted by the
//! product of their lengths.

use crate::geometry::sides::Sides;

/// ESSa: the mean sine.
pub fn mean_sine(sides: &Sides) -> f64 {
    weighted_mean(sides, |weight, dot| (weight * weight - dot * dot).max(0.0).sqrt())
}

/// ESSb: the mean absolute cosine.
pub fn mean_cosine(sides: &Sides) -> f64 {
    weighted_mean(sides, |_, dot| dot.abs())
}

/// `term` takes the product of two vectors' lengths, and their dot product.
fn weighted_mean(sides: &Sides, term: impl Fn(f64, f64) -> f64) -> f64 {
    let lengths = distances_to_centroid(sides);
    let (mut terms, mut weights) = (0.0, 0.0);
    for (i, &a) in lengths.iter().enumerate() {
        for (&square, &b) in sides.squares(i).iter().zip(&lengths) {
            terms += term(a * b, (a * a + b * b - square) / 2.0);
            weights += a * b;
        }
    }
    terms / weights
}

/// By double centring, as in classical scaling.
fn distances_to_centroid(sides: &Sides) -> Vec<f64> {
    let k = sides.radii.len();
    let mut sums = vec![0.0; k];
    for i in 1..k {
        sums[i] = sides.squares(i).iter().sum();
        sums.iter_mut().zip(sides.squares(i)).for_each(|(sum, square)| *sum += square);
    }
    let variance = sums.iter().sum::<f64>() / (2 * k * k) as f64;
    sums.iter().map(|sum| (sum / k as f64 - variance).max(0.0).sqrt()).collect()
}
