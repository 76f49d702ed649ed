//! What a search works on.

use crate::points::Points;

/// Some rows of a data set. Its members are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The part of the data set that is in memory.
    pub points: &'a Points<'a>,
    /// The *position* of each member: its row within `points`.
    pub members: &'a [usize],
    /// The number, in the whole data set, of the first row of `points`.
    pub first_row: usize,
}

impl<'a> Block<'a> {
    /// Rows of a data set that is in memory as a whole.
    pub fn new(points: &'a Points<'a>, members: &'a [usize]) -> Self {
        Self { points, members, first_row: 0 }
    }

    /// Queries from elsewhere. Their numbers lie beyond those of all rows, so they exclude none.
    pub(super) fn of_outsiders(points: &'a Points<'a>, members: &'a [usize]) -> Self {
        Self { points, members, first_row: usize::MAX / 2 }
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether both are the very same view, so that one index serves both.
    pub(super) fn is(&self, other: &Block) -> bool {
        std::ptr::eq(self.points, other.points) && std::ptr::eq(self.members, other.members)
    }
}

/// Which rows cannot be a query's neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exclusion {
    /// Rows up to this many steps from the query's own are left out. 0 leaves out only that row.
    pub window: usize,
}

impl Exclusion {
    /// The most rows that one query can lose.
    pub(super) fn most_rows(self) -> usize {
        self.window.saturating_mul(2).saturating_add(1)
    }

    /// Whether two rows may be neighbours.
    #[inline]
    pub fn allows(self, row: usize, other: usize) -> bool {
        row.abs_diff(other) > self.window
    }
}
