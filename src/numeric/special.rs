//! Special functions.

use pxfm::{f_i0e, f_i1e, f_lnbeta};

/// The harmonic number `1 + 1/2 + ... + 1/n`.
pub fn harmonic(n: usize) -> f64 {
    (1..=n).map(|i| 1.0 / i as f64).sum()
}

/// `log(1 - exp(-t))` for positive `t`, accurate at both ends.
pub fn ln_one_minus_exp(t: f64) -> f64 {
    if t < std::f64::consts::LN_2 { (-(-t).exp_m1()).ln() } else { (-(-t).exp()).ln_1p() }
}

/// `log(exp(a) + exp(b))`.
pub fn ln_add_exp(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

/// `log I0(x) - x`, which stays finite where the Bessel function overflows.
pub fn ln_scaled_bessel_i0(x: f64) -> f64 {
    f_i0e(x).ln()
}

/// `I1(x) / I0(x)`.
pub fn bessel_ratio(x: f64) -> f64 {
    f_i1e(x) / f_i0e(x)
}

/// The fraction of a unit ball or sphere that lies beyond a plane.
#[derive(Clone, Copy, Debug)]
pub struct Cap {
    /// The fraction is `I(1 - height^2; shape, 1/2) / 2`, a regularised incomplete beta function.
    shape: f64,
    ln_beta: f64,
}

impl Cap {
    /// Caps of the solid ball in `dimension` dimensions.
    pub fn of_ball(dimension: f64) -> Self {
        let shape = (dimension + 1.0) / 2.0;
        Self { shape, ln_beta: f_lnbeta(shape, 0.5) }
    }

    /// Caps of the surface of that ball, for a dimension above 1.
    pub fn of_sphere(dimension: f64) -> Self {
        Self::of_ball(dimension - 2.0)
    }

    /// The logarithm of the fraction whose first coordinate exceeds `height`.
    ///
    /// In many dimensions the fraction itself underflows, which rules out library routines.
    pub fn ln_fraction(&self, height: f64) -> f64 {
        let height = height.clamp(-1.0, 1.0);
        let (a, x) = (self.shape, (1.0 - height) * (1.0 + height));
        let ln_front = a * x.ln() + height.abs().ln() - self.ln_beta;
        if x > (a + 1.0) / (a + 2.5) {
            let slab = ln_front.exp() * beta_fraction(0.5, a, height * height);
            return (0.5 - slab.copysign(height)).ln();
        }
        let ln_smaller = ln_front + (beta_fraction(a, 0.5, x) / (2.0 * a)).ln();
        if height > 0.0 { ln_smaller } else { ln_one_minus_exp(-ln_smaller) }
    }
}

/// The continued fraction `1 / (1 + d1 / (1 + d2 / ...))` of the incomplete beta function
/// (DLMF 8.17.22). It converges quickly for `x < (a + 1) / (a + b + 2)`.
fn beta_fraction(a: f64, b: f64, x: f64) -> f64 {
    // Numerators and denominators of the last two convergents; the last denominator is 1.
    let (mut previous_top, mut previous_bottom, mut top) = (0.0, 1.0, 1.0);
    for m in (0..1000).map(f64::from) {
        let n = a + 2.0 * m;
        let odd = -(a + m) * (a + b + m) * x / (n * (n + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((n + 1.0) * (n + 2.0));
        let (middle_top, middle_bottom) = (top + odd * previous_top, 1.0 + odd * previous_bottom);
        let unit = 1.0 / (middle_bottom + even);
        let next = (middle_top + even * top) * unit;
        if (next - top).abs() <= 1e-13 * next {
            return next;
        }
        (previous_top, previous_bottom, top) = (middle_top * unit, middle_bottom * unit, next);
    }
    top
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fraction by Simpson's rule over the polar angle, relative to the integrand at the plane.
    fn integrated_ln_fraction(dimension: f64, height: f64) -> f64 {
        let ln_integral = |end: f64| {
            let peak = end.min(std::f64::consts::FRAC_PI_2).sin();
            let (steps, step) = (200_000, end / 200_000.0);
            let weight = |i| if i == steps { 1.0 } else { f64::from(2 + 2 * (i % 2)) };
            let value = |i| ((f64::from(i) * step).sin().abs() / peak).powf(dimension);
            let sum: f64 = (1..=steps).map(|i| weight(i) * value(i)).sum();
            (sum * step / 3.0).ln() + dimension * peak.ln()
        };
        ln_integral(height.acos()) - ln_integral(std::f64::consts::PI)
    }

    #[test]
    fn caps_match_numerical_integration() {
        for dimension in [1.0, 2.0, 3.0, 20.0, 300.0, 2000.0] {
            for height in [-0.9, -0.2, -0.01, 0.0, 0.03, 0.3, 0.75, 0.999] {
                let error = Cap::of_ball(dimension).ln_fraction(height)
                    - integrated_ln_fraction(dimension, height);
                assert!(error.abs() < 1e-8, "d = {dimension}, height {height}: off by {error}");
            }
        }
    }
}
