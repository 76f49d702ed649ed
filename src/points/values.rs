//! Numbers in either float width.

use std::ops::Range;

use rayon::prelude::*;

use crate::simd::{prefetch_start, vectorized};
use crate::{Error, Result};

/// Larger values could make a distance overflow.
const LARGEST: f64 = 1e290;

/// Borrowed floats. Arithmetic on them is always float64.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

/// Evaluates an expression on the slice inside [`Values`], once for each width.
macro_rules! with_slice {
    ($values:expr, $slice:ident => $body:expr) => {
        match $values {
            Values::F32($slice) => $body,
            Values::F64($slice) => $body,
        }
    };
}
pub(crate) use with_slice;

/// Converts either width to float64.
#[inline(always)]
pub(crate) fn widen(value: impl Into<f64>) -> f64 {
    value.into()
}

impl<'a> From<&'a [f32]> for Values<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::F32(values)
    }
}

impl<'a> From<&'a [f64]> for Values<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::F64(values)
    }
}

impl Values<'_> {
    pub(super) fn len(&self) -> usize {
        with_slice!(self, values => values.len())
    }

    /// The value at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> f64 {
        with_slice!(self, values => widen(values[index]))
    }

    #[inline(always)]
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        with_slice!(*self, values => values[range].into())
    }

    /// The largest absolute value.
    pub(crate) fn largest_size(&self) -> f64 {
        // The bits of sizes sort as they do, and unlike floats let the loop use vectors.
        f64::from_bits(with_slice!(*self, values => vectorized(
            #[inline(always)]
            || values.iter().fold(0, |most, &value| widen(value).abs().to_bits().max(most))
        )))
    }

    /// Starts to load the values.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        with_slice!(self, values => prefetch_start(values, usize::MAX));
    }

    /// Writes the values to `out`.
    #[inline(always)]
    pub fn copy_to(&self, out: &mut [f64]) {
        with_slice!(*self, values => {
            out.iter_mut().zip(values).for_each(|(out, &value)| *out = widen(value));
        });
    }

    /// Fails at the first value that is not a usable number. `locate` gives its row and column.
    pub(super) fn check(&self, locate: impl Fn(usize) -> (usize, usize)) -> Result<()> {
        let Some(index) = with_slice!(self, values => first_unusable(values)) else {
            return Ok(());
        };
        let value = self.get(index);
        let (row, column) = locate(index);
        let what = match value {
            _ if value.is_nan() => "NaN".to_owned(),
            _ if value.is_infinite() => "infinity".to_owned(),
            _ => format!("{value:e}, which is beyond the limit of {LARGEST:e},"),
        };
        Err(Error::InvalidRow {
            before: format!("X contains {what} at "),
            row,
            after: format!(", column {column} (counting from 0)"),
        })
    }
}

fn first_unusable<T: Copy + Into<f64> + Sync>(values: &[T]) -> Option<usize> {
    const CHUNK: usize = 1 << 16;
    let usable = |&value: &T| widen(value).abs() <= LARGEST;
    let chunk = values.par_chunks(CHUNK).position_first(|chunk| {
        // No early exit inside a chunk, so that the loop can use vectors.
        vectorized(
            #[inline(always)]
            || !chunk.iter().fold(true, |all, value| all & usable(value)),
        )
    })?;
    (chunk * CHUNK..values.len()).find(|&index| !usable(&values[index]))
}
