//! Takens's likelihood of the distances below a cut-off.

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::neighbors::{Block, Exclusion, PairSummary, summarize_pairs};

/// Logarithms are summed as multiples of its inverse, since sums of integers have no order.
const FIXED_POINT: f64 = (1u64 << 48) as f64;

/// The number of allowed pairs at a distance `r <= cutoff`, and their sum of `ln(cutoff / r)`.
pub fn log_ratios(
    block: Block,
    cutoff: f64,
    exclusion: Exclusion,
    control: &Control,
) -> Result<(usize, f64)> {
    ensure!(cutoff > 0.0 && cutoff.is_finite(), "the cut-off must be positive and finite");
    let empty = LogRatios { cutoff, count: 0, sum: 0 };
    let total = summarize_pairs(block, cutoff, exclusion, &empty, control)?;
    Ok((total.count, total.sum as f64 / FIXED_POINT))
}

#[derive(Clone)]
struct LogRatios {
    cutoff: f64,
    count: usize,
    sum: u128,
}

impl PairSummary for LogRatios {
    #[inline]
    fn add(&mut self, distance: f64) {
        self.count += 1;
        self.sum += u128::from(((self.cutoff / distance).ln() * FIXED_POINT) as u64);
    }

    fn merge(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, ..self }
    }
}
