//! The distribution of `rho = r(1) / r(k + 1)`, the nearest distance over the farthest.
//!
//! For `k` points uniform in a `d`-ball its density is `g(rho) = k d rho^(d-1) (1 - rho^d)^(k-1)`.

use crate::Result;
use crate::error::ensure;
use crate::numeric::solve::increasing_root;
use crate::numeric::special::{harmonic, ln_one_minus_exp};
use crate::numeric::stats::sums;

/// The likelihood of a dimension, given a sample of ratios.
#[derive(Clone, Debug)]
pub struct Likelihood {
    /// `-log rho` for each ratio.
    logs: Vec<f64>,
    k: usize,
}

impl Likelihood {
    /// Checks that the ratios lie in `(0, 1]`, and are not all 1.
    pub fn new(ratios: &[f64], k: usize) -> Result<Self> {
        ensure!(k > 0, "k must be at least 1");
        ensure!(
            ratios.iter().all(|&ratio| ratio > 0.0 && ratio <= 1.0),
            "ratios of neighbour distances must lie in (0, 1]"
        );
        ensure!(
            ratios.iter().any(|&ratio| ratio < 1.0),
            "every point's neighbours are tied in distance, so the likelihood has no maximum"
        );
        Ok(Self { logs: ratios.iter().map(|ratio| -ratio.ln()).collect(), k })
    }

    /// The log-likelihood, up to a constant.
    pub fn ln(&self, d: f64) -> f64 {
        let others = (self.k - 1) as f64;
        // As rho tends to 1, log(1 - rho^d) tends to log d plus a constant.
        let ln_outside = |t: f64| if t > 0.0 { ln_one_minus_exp(d * t) } else { d.ln() };
        let [sum] = sums(&self.logs, |&t| [others * ln_outside(t) - d * t]);
        self.logs.len() as f64 * d.ln() + sum
    }

    /// The dimension of greatest likelihood. There is one, because the logarithm is concave.
    pub fn maximum(&self) -> f64 {
        let (n, others) = (self.logs.len() as f64, (self.k - 1) as f64);
        let [total] = sums(&self.logs, |&t| [t]);
        // Minus d times the score, and its slope, with x / (e^x - 1) for x = -d log rho.
        let equation = |d: f64| {
            let [value, slope] = sums(&self.logs, |&t| {
                let x = d * t;
                let fraction = if x > 1e-8 { x / (x.exp() - 1.0) } else { 1.0 };
                [fraction, fraction * (1.0 - x - fraction) / d]
            });
            (d * total - n - others * value, total - others * slope)
        };
        let unit = n / total;
        increasing_root(equation, (unit, unit * self.k as f64), unit * harmonic(self.k), 1e-8)
    }
}

/// The Kullback-Leibler divergence between two such distributions of the same `k`.
///
/// The closed form is an alternating sum that cancels to nonsense from `k` of about 40. With
/// `q = d2 / d1` and `u ~ Beta(1, k)` it equals
/// `(q - 1) H(k) - log q - (k - 1) / k - (k - 1) E[log(1 - u^q)]`.
#[derive(Clone, Debug)]
pub struct Divergence {
    k: f64,
    harmonic: f64,
    /// Values of `-log u` and their weights in the expectation.
    nodes: Vec<(f64, f64)>,
}

impl Divergence {
    /// Prepares the expectation: the trapezoidal rule in `log(-log u)`, where the integrand dies
    /// away so quickly that the rule is exact to rounding.
    pub fn new(k: usize) -> Self {
        let (harmonic, k) = (harmonic(k), k as f64);
        let step = 0.3 / (1.0 + k.ln());
        let nodes = (0..)
            .map(|i| (4.0 - f64::from(i) * step).exp())
            .map(|t| (t, step * k * t * ((k - 1.0) * ln_one_minus_exp(t) - t).exp()))
            .take_while(|&(t, weight)| t > 1.0 || weight > 1e-18)
            .collect();
        Self { k, harmonic, nodes }
    }

    /// `KL(g(d1), g(d2))`.
    pub fn between(&self, d1: f64, d2: f64) -> f64 {
        let (q, others) = (d2 / d1, self.k - 1.0);
        let expectation: f64 =
            self.nodes.iter().map(|(t, weight)| weight * ln_one_minus_exp(q * t)).sum();
        (q - 1.0) * self.harmonic - q.ln() - others / self.k - others * expectation
    }
}
