//! Differences that float32 arithmetic can cause.

/// The relative change that storing a value in float32 a few times can make.
const STORED: f64 = 2.0 * f32::EPSILON as f64;
/// The same for a long computation, relative to the row's largest value.
const ACCUMULATED: f64 = 2e-5;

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

    /// Without coordinates, a typical distance stands in for their size.
    pub fn of_distance(distance: f64, typical: f64) -> Option<Self> {
        Self::of(std::iter::once((distance, typical)))
    }

    /// From each coordinate's gap and size.
    pub(super) fn of(coordinates: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let (mut is_stored, mut widest, mut largest) = (true, 0f64, 0f64);
        for (gap, size) in coordinates {
            is_stored &= gap.abs() <= STORED * size;
            (widest, largest) = (widest.max(gap.abs()), largest.max(size));
        }
        if is_stored {
            Some(Self::Stored)
        } else {
            (widest <= ACCUMULATED * largest).then_some(Self::Accumulated)
        }
    }
}
