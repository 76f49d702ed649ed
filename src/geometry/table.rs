//! All Euclidean distances at once, from a Gram matrix.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use crate::exec::Control;
use crate::neighbors::{Block, Frame};
use crate::points::{Dense, Points};
use crate::simd::vectorized;
use crate::{Error, Result, memory};

/// The rows and the columns of one product. Both sides then stay in the cache.
const ROWS: usize = 256;
const COLUMNS: usize = 192;
/// A squared distance under this fraction of the two squared lengths has lost too many digits.
const CANCELLED: f64 = 1e-3;

/// The square matrix of distances, each good to about 12 digits.
pub fn distances(points: &Points, control: &Control) -> Result<Vec<f64>> {
    let dense = match points {
        Points::Dense(dense) if dense.is_flat() => dense,
        _ => return Err(Error::Internal("a Gram matrix needs Euclidean coordinates".into())),
    };
    let n = dense.n_rows();
    memory::require(12.0 * (n * n) as f64, || format!("the distances between {n} rows"))?;
    let frame = Frame::of(&Block::new(points, &Vec::from_iter(0..n)));
    let n_bands = n.div_ceil(ROWS);
    let band = |i: usize| i * ROWS..n.min((i + 1) * ROWS);
    let pairs = Vec::from_iter((0..n_bands).flat_map(|i| (0..=i).map(move |j| (i, j))));
    control.expect(pairs.len());
    let blocks: Vec<Mat<f64>> = (pairs.par_iter().with_max_len(1))
        .map(|&(i, j)| products(dense, &frame, [band(i), band(j)], control))
        .collect::<Result<_>>()?;

    let product = |i: usize, j: usize| {
        let (i, j) = (i.max(j), i.min(j));
        blocks[i / ROWS * (i / ROWS + 1) / 2 + j / ROWS][(i % ROWS, j % ROWS)]
    };
    let squares = Vec::from_iter((0..n).map(|i| product(i, i)));
    let (mut distances, unit) = (memory::filled(n * n, 0.0, control)?, unit(&frame));
    distances.par_chunks_mut(n).enumerate().try_for_each(|(i, row)| {
        for (j, out) in row.iter_mut().enumerate().filter(|&(j, _)| j != i) {
            let both = squares[i] + squares[j];
            let square = both - 2.0 * product(i, j);
            // Overflow and underflow fail this test too.
            let is_good = square > CANCELLED * both && square.is_normal() && square > 1e-200;
            *out = if is_good { square.sqrt() * unit } else { points.distance(i, j) };
        }
        control.check()
    })?;
    Ok(distances)
}

/// A power of two, so that whole numbers keep their exact products and their ties.
fn unit(frame: &Frame) -> f64 {
    frame.radius.log2().ceil().exp2()
}

/// The dot products of two bands of rows, about the frame's centre.
fn products(
    dense: &Dense,
    frame: &Frame,
    bands: [Range<usize>; 2],
    control: &Control,
) -> Result<Mat<f64>> {
    let mut products = Mat::zeros(bands[0].len(), bands[1].len());
    let mut offsets = bands.clone().map(|band| Mat::zeros(COLUMNS, band.len()));
    let (n_sides, scale) = (if bands[0] == bands[1] { 1 } else { 2 }, unit(frame).recip());
    for (chunk, center) in frame.center.chunks(COLUMNS).enumerate() {
        let columns = chunk * COLUMNS..chunk * COLUMNS + center.len();
        for (band, offsets) in bands.iter().zip(&mut offsets).take(n_sides) {
            for (i, row) in band.clone().enumerate() {
                let out = offsets.col_as_slice_mut(i);
                dense.row((row + 4).min(band.end - 1)).slice(columns.clone()).prefetch();
                vectorized(
                    #[inline(always)]
                    || {
                        dense.row(row).slice(columns.clone()).copy_to(out);
                        out.iter_mut()
                            .zip(center)
                            .for_each(|(x, center)| *x = (*x - center) * scale);
                    },
                );
            }
        }
        let [a, b] = [0, n_sides - 1].map(|side| offsets[side].subrows(0, center.len()));
        // Of a band with itself, only the lower half is read.
        let (full, lower) = (BlockStructure::Rectangular, BlockStructure::TriangularLower);
        let part = if n_sides == 1 { lower } else { full };
        matmul(&mut products, part, Accum::Add, a.transpose(), full, b, full, 1.0, Par::Seq);
        control.check()?;
    }
    control.advance(1).map(|()| products)
}
