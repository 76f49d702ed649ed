//! Differences that float32 arithmetic can cause.

/// The relative change that storing a value in float32 a few times can make.
const STORED: f64 = 2.0 * f32::EPSILON as f64;
/// The same for a long computation, whose errors do not shrink with a value that happens to be
/// small. It is relative to the row's largest value, or to its column's usual size if that is less.
const ACCUMULATED: f64 = 2e-5;
/// A column's values usually differ by over this many times their rounding.
const SPREAD: f64 = 100.0;
/// Rows that show a column's usual size and spread.
const SAMPLE: usize = 16;

/// How two rows could be the same but for rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounding {
    /// Each value was rounded.
    Stored,
    /// The row was computed twice, as an embedding is in batches of different sizes.
    Accumulated,
}

impl Rounding {
    /// How far the next row must be from two rows at `distance`, for the two to be duplicates.
    ///
    /// Accumulated rounding is wide enough to hold true neighbours on a long curve, so it asks for
    /// more.
    pub fn clearance(self, distance: f64) -> f64 {
        match self {
            Self::Stored => 100.0 * distance,
            Self::Accumulated => 10_000.0 * distance,
        }
    }

    /// The widest gap that rounding explains in a row whose values have at most this size.
    pub(super) fn widest_gap(size: f64) -> f64 {
        1.001 * ACCUMULATED * size
    }

    /// Without coordinates, a typical distance stands in for their size.
    pub fn of_distance(distance: f64, typical: f64) -> Option<Self> {
        Self::of(std::iter::once((0, distance, typical)), 1, |_, _| typical)
    }

    /// From each coordinate's column, gap and size. `value_at` takes a row and a column.
    pub(super) fn of(
        coordinates: impl Iterator<Item = (usize, f64, f64)> + Clone,
        n_rows: usize,
        value_at: impl Fn(usize, usize) -> f64,
    ) -> Option<Self> {
        let (mut is_stored, mut widest, mut largest) = (true, 0f64, 0f64);
        for (_, gap, size) in coordinates.clone() {
            is_stored &= gap.abs() <= STORED * size;
            (widest, largest) = (widest.max(gap.abs()), largest.max(size));
        }
        if widest > ACCUMULATED * largest {
            return None;
        }
        // A large column must not excuse a difference in a small one, and nor must one far row.
        let suits_its_column = |(column, gap, size): (usize, f64, f64)| {
            let sizes = (0..SAMPLE).map(|i| value_at(i * n_rows / SAMPLE, column).abs());
            let excuses = |size: f64| gap.abs() <= ACCUMULATED * size;
            // An offset excuses nothing if the column's other values lie about as close.
            let is_as_close = |other: &f64| {
                let difference = (other - size).abs();
                ![0.0, gap.abs()].contains(&difference) && difference <= SPREAD * gap.abs()
            };
            let is_small =
                excuses(size) || sizes.clone().filter(|&s| excuses(s)).count() > SAMPLE / 8;
            is_small && sizes.filter(is_as_close).count() <= SAMPLE / 2
        };
        let kind = if is_stored { Self::Stored } else { Self::Accumulated };
        coordinates.filter(|&(_, gap, _)| gap != 0.0).all(suits_its_column).then_some(kind)
    }
}
