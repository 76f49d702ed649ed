//! How many pairs of rows lie within each of some radii.

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;
use crate::neighbors::{Block, Exclusion, PairSummary, summarize_pairs};

/// Squares are summed as multiples of its inverse, since sums of integers have no order.
const FIXED_POINT: f64 = (1u64 << 52) as f64;

/// Sums over the pairs at a distance `r <= h`, for each radius `h`.
#[derive(Clone, Debug, PartialEq)]
pub struct PairCounts {
    /// The number of pairs.
    pub counts: Vec<usize>,
    /// The sum of the kernel `1 - (r / h)^2`.
    pub smoothed: Vec<f64>,
}

/// Counts each allowed pair once. The radii must be positive and ascend.
pub fn count(
    block: Block,
    radii: &[f64],
    exclusion: Exclusion,
    control: &Control,
) -> Result<PairCounts> {
    ensure!(
        !radii.is_empty() && radii.is_sorted() && radii.iter().all(|&h| h > 0.0 && h.is_finite()),
        "the radii must be positive and finite, and ascend"
    );
    let empty = Shells { radii, sums: vec![(0, 0); radii.len()] };
    let shells = summarize_pairs(block, radii[radii.len() - 1], exclusion, &empty, control)?;

    let (mut count, mut squares, mut inner) = (0, 0.0, 0.0);
    let accumulate = |(&radius, (own_count, own_squares)): (&f64, (usize, u128))| {
        count += own_count;
        squares = squares * (inner / radius).powi(2) + own_squares as f64 / FIXED_POINT;
        inner = radius;
        (count, (count as f64 - squares).max(0.0))
    };
    let (counts, smoothed) = radii.iter().zip(shells.sums).map(accumulate).unzip();
    Ok(PairCounts { counts, smoothed })
}

/// The pairs between each radius `h` and the one before: their number, and the sum of `(r / h)^2`.
#[derive(Clone)]
struct Shells<'a> {
    radii: &'a [f64],
    sums: Vec<(usize, u128)>,
}

impl PairSummary for Shells<'_> {
    #[inline]
    fn add(&mut self, distance: f64) {
        let shell = self.radii.partition_point(|&radius| radius < distance);
        let (count, squares) = &mut self.sums[shell];
        *count += 1;
        *squares += u128::from(((distance / self.radii[shell]).powi(2) * FIXED_POINT) as u64);
    }

    fn merge(mut self, other: Self) -> Self {
        for (own, other) in self.sums.iter_mut().zip(other.sums) {
            *own = (own.0 + other.0, own.1 + other.1);
        }
        self
    }
}
