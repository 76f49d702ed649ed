//! A centre and a size for some rows, which a few far ones cannot move.

use super::Block;
use crate::numeric::stats::{self, spread_sample};
use crate::points::Values;

/// Rows that decide the centre: a power of three.
const CENTER_SAMPLE: usize = 27;
/// Values that decide the size. Long rows differ little in it, so a few are enough.
const SIZE_SAMPLE: usize = 1 << 13;

/// Where integer coordinates have their zero, and how far they must reach.
pub(crate) struct Frame {
    pub center: Vec<f64>,
    /// Nearly all rows are within this of the centre, in every column.
    pub radius: f64,
}

impl Frame {
    /// A poor frame costs time, never exactness.
    pub fn of(block: &Block) -> Self {
        let (points, width) = (block.points, block.points.n_features());
        let center = rough_median(block.members, &|position| {
            let mut row = vec![0.0; width];
            points.coordinates(position, &mut Vec::new()).copy_to(&mut row);
            row
        });
        let (mut row, mut expanded) = (vec![0.0; width], Vec::new());
        let widest_gap = |position: usize| {
            points.coordinates(position, &mut expanded).copy_to(&mut row);
            row.iter_mut().zip(&center).for_each(|(x, center)| *x = (*x - center).abs());
            for (gap, length) in row.iter_mut().zip(points.period().unwrap_or_default()) {
                *gap = gap.min(length - *gap);
            }
            Values::F64(&row).largest_size()
        };
        let sample = spread_sample(block.members, (SIZE_SAMPLE / width).max(9));
        let radius = bulk_size(&mut Vec::from_iter(sample.map(widest_gap)));
        Self { center, radius: if radius > 1e-290 { radius } else { 1.0 } }
    }
}

/// About the median of each column, from a sample of the rows.
pub(super) fn rough_median(rows: &[usize], read: &impl Fn(usize) -> Vec<f64>) -> Vec<f64> {
    ninther(&Vec::from_iter(spread_sample(rows, CENTER_SAMPLE)), read)
}

/// Tukey's median of three medians of three, and so on.
fn ninther(rows: &[usize], read: &impl Fn(usize) -> Vec<f64>) -> Vec<f64> {
    if rows.len() < 3 {
        return read(rows[0]);
    }
    let third = |i| ninther(&rows[i * rows.len() / 3..(i + 1) * rows.len() / 3], read);
    let (mut medians, second, last) = (third(0), third(1), third(2));
    let ordered = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
    for ((a, &b), &c) in medians.iter_mut().zip(&second).zip(&last) {
        let (low, high) = ordered(*a, b);
        *a = ordered(low, ordered(high, c).0).1;
    }
    medians
}

/// A size that nearly all are within, unless they are far beyond the usual one.
pub(super) fn bulk_size(sizes: &mut [f64]) -> f64 {
    stats::quantile(sizes, 0.98).min(10.0 * stats::median(sizes))
}
