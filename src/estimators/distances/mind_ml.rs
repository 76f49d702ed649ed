//! MiND_ML: the dimension under which the ratios `r(1) / r(k + 1)` are most likely.

use crate::Result;
use crate::geometry::ratios::Likelihood;

/// The thesis's MLk, and for `k = 1` its ML1.
pub fn fractional_dimension(ratios: &[f64], k: usize, max_dimension: usize) -> Result<f64> {
    Ok(Likelihood::new(ratios, k)?.maximum().min(max_dimension as f64))
}

/// The thesis's MLi.
pub fn integer_dimension(ratios: &[f64], k: usize, max_dimension: usize) -> Result<usize> {
    let likelihood = Likelihood::new(ratios, k)?;
    // The log-likelihood is concave, so the best integer lies next to its maximum.
    let below = likelihood.maximum().floor().max(1.0);
    let best = if likelihood.ln(below + 1.0) > likelihood.ln(below) { below + 1.0 } else { below };
    Ok((best as usize).min(max_dimension))
}
