//! The eigenvalues of many small symmetric matrices, one matrix in each lane of a vector.
//!
//! A small matrix by itself keeps the processor waiting for divisions. Here Householder's reduction
//! and Pal, Walker and Kahan's QL iteration run on [`BATCH`] at once. No lane affects another, so a
//! matrix gives the same bits in any company.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use std::hint::black_box;
use std::ops::{Add, Div, Mul, Sub};

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::{Mat, Par, Spec};

use crate::simd::vectorized;
use crate::{Error, Result};

/// The matrices that take as long as one.
pub const BATCH: usize = 8;
/// A batch of larger ones leaves the cache, so faer reduces those one at a time.
pub const LARGEST_ORDER: usize = 128;
/// An eigenvalue takes two or three.
const MOST_ITERATIONS: usize = 60;

/// Those of each matrix, ascending, to about 1e-15 of the largest.
///
/// Only lower triangles are read. All must be of one order, with entries whose squares fit.
pub fn of_each(matrices: &[Mat<f64>]) -> Result<Vec<Vec<f64>>> {
    let mut all = Vec::with_capacity(matrices.len());
    for batch in matrices.chunks(BATCH) {
        let (mut diagonal, mut squares) = match batch[0].nrows() {
            order @ ..=LARGEST_ORDER => vectorized(
                #[inline(always)]
                || tridiagonalize(&mut pack(batch), order),
            ),
            _ => tridiagonalize_in_turn(batch),
        };
        let is_done = vectorized(
            #[inline(always)]
            || diagonalize(&mut diagonal, &mut squares),
        );
        if !is_done {
            return Err(Error::Internal("no eigenvalues found".into()));
        }
        all.extend((0..batch.len()).map(|lane| {
            let mut values = Vec::from_iter(diagonal.iter().map(|each| each.0[lane]));
            values.sort_unstable_by(f64::total_cmp);
            values
        }));
    }
    Ok(all)
}

/// The lower triangles by columns, with rows and columns in reverse. That makes row `i` the
/// `i + 1` values from `i (i + 1) / 2` on. Spare lanes hold zeros.
fn pack(batch: &[Mat<f64>]) -> Vec<Lanes> {
    let order = batch[0].nrows();
    let mut packed = vec![ZERO; order * (order + 1) / 2];
    for (i, column) in (0..order).rev().enumerate() {
        for (lane, matrix) in batch.iter().enumerate() {
            let values = matrix.col_as_slice(column)[column..].iter().rev();
            packed[i * (i + 1) / 2..].iter_mut().zip(values).for_each(|(out, &x)| out.0[lane] = x);
        }
    }
    packed
}

/// The diagonal, and the square of what lies between each entry of it and the next.
#[inline(always)]
fn tridiagonalize(packed: &mut [Lanes], order: usize) -> (Vec<Lanes>, Vec<Lanes>) {
    let (mut diagonal, mut squares) = (vec![ZERO; order], vec![ZERO; order]);
    let mut image = vec![ZERO; order];
    for i in (0..order).rev() {
        let (rest, row) = packed.split_at_mut(i * (i + 1) / 2);
        diagonal[i] = row[i];
        if i == 0 {
            break;
        }
        // The reflection along `normal` leaves one entry of the row beside the diagonal.
        let (normal, image) = (&mut row[..i], &mut image[..i]);
        let (square, last) = (dot(normal, normal), normal[i - 1]);
        let length = square.zip(last, |square, last| square.sqrt().copysign(last));
        (squares[i - 1], normal[i - 1]) = (square, last + length);
        // A row that is next to nothing needs none, and would bring in subnormal numbers.
        let scale = (square + last * length).map(|x| if x > 1e-100 { x.recip() } else { 0.0 });

        for j in 0..i {
            let (row, own) = (&rest[j * (j + 1) / 2..][..=j], normal[j]);
            let mut sum = row[j] * own;
            for l in 0..j {
                // Left to itself, the compiler gathers vectors across this loop.
                black_box(());
                sum = sum + row[l] * normal[l];
                image[l] = image[l] + row[l] * own;
            }
            image[j] = sum;
        }
        let along = dot(normal, image) * scale * Lanes([0.5; BATCH]);
        for j in 0..i {
            black_box(());
            image[j] = (image[j] - along * normal[j]) * scale;
            let (row, own, its_image) = (&mut rest[j * (j + 1) / 2..][..=j], normal[j], image[j]);
            for l in 0..=j {
                black_box(());
                row[l] = row[l] - (own * image[l] + its_image * normal[l]);
            }
        }
    }
    (diagonal, squares)
}

/// The same by faer, for large matrices.
fn tridiagonalize_in_turn(batch: &[Mat<f64>]) -> (Vec<Lanes>, Vec<Lanes>) {
    let order = batch[0].nrows();
    let (mut diagonal, mut squares) = (vec![ZERO; order], vec![ZERO; order]);
    let mut scratch =
        MemBuffer::new(tridiag_in_place_scratch::<f64>(order, Par::Seq, Spec::default()));
    for (lane, mut matrix) in batch.iter().cloned().enumerate() {
        let (mut reflections, stack) = (Mat::zeros(1, order - 1), MemStack::new(&mut scratch));
        tridiag_in_place(matrix.as_mut(), reflections.as_mut(), Par::Seq, stack, Spec::default());
        (0..order).for_each(|i| diagonal[i].0[lane] = matrix[(i, i)]);
        (1..order).for_each(|i| squares[i - 1].0[lane] = matrix[(i, i - 1)].powi(2));
    }
    (diagonal, squares)
}

/// Leaves the eigenvalues in `diagonal`. Returns whether all converged.
#[inline(always)]
fn diagonalize(diagonal: &mut [Lanes], squares: &mut [Lanes]) -> bool {
    let mut size = ZERO;
    for i in 0..diagonal.len() {
        size = size.zip(diagonal[i] * diagonal[i] + squares[i], f64::max);
    }
    let negligible = size * Lanes([f64::EPSILON * f64::EPSILON; BATCH]);
    for first in 0..diagonal.len() {
        for iteration in 0.. {
            let is_open = squares[first] - negligible;
            if is_open.0.iter().all(|&excess| excess <= 0.0) {
                break;
            } else if iteration == MOST_ITERATIONS {
                return false;
            }
            iterate(&mut diagonal[first..], &mut squares[first..], is_open, negligible);
        }
    }
    true
}

/// One QL step without square roots, in the lanes where `is_open` is positive.
#[inline(always)]
fn iterate(diagonal: &mut [Lanes], squares: &mut [Lanes], is_open: Lanes, negligible: Lanes) {
    // Wilkinson's shift: the eigenvalue of the first two rows that is nearer to their first entry.
    let half_gap = (diagonal[1] - diagonal[0]) * Lanes([0.5; BATCH]);
    let root = (half_gap * half_gap + squares[0]).zip(half_gap, |x, sign| x.sqrt().copysign(sign));
    let shift = diagonal[0] - is_open.select(squares[0] / (half_gap + root), ZERO);

    // `cosine` and `sine` are the squares of those of each rotation.
    let (mut cosine, mut sine, last) = (ONE, ZERO, diagonal.len() - 1);
    let mut gamma = diagonal[last] - shift;
    let mut pivot = gamma * gamma;
    for i in (0..last).rev() {
        let coupling = (squares[i] - negligible).select(squares[i], ZERO);
        let total = pivot + coupling;
        squares[i + 1] = is_open.select(sine * total, squares[i + 1]);
        let (earlier_cosine, earlier_gamma) = (cosine, gamma);
        // Where the matrix splits, there is nothing to rotate.
        (cosine, sine) =
            (coupling.select(pivot / total, ONE), coupling.select(coupling / total, ZERO));
        gamma = cosine * (diagonal[i] - shift) - sine * earlier_gamma;
        diagonal[i + 1] = is_open.select(earlier_gamma + (diagonal[i] - gamma), diagonal[i + 1]);
        let is_regular = cosine - Lanes([1e-200; BATCH]);
        pivot = is_regular.select(gamma * gamma / cosine, earlier_cosine * coupling);
    }
    squares[0] = is_open.select(sine * pivot, squares[0]);
    diagonal[0] = is_open.select(shift + gamma, diagonal[0]);
}

#[inline(always)]
fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = ZERO;
    for i in 0..a.len() {
        black_box(());
        sum = sum + a[i] * b[i];
    }
    sum
}

/// A value for each matrix of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; BATCH]);

const ZERO: Lanes = Lanes([0.0; BATCH]);
const ONE: Lanes = Lanes([1.0; BATCH]);

impl Lanes {
    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..BATCH {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |value, _| function(value))
    }

    /// `yes` where this is positive, and `no` elsewhere.
    #[inline(always)]
    fn select(mut self, yes: Self, no: Self) -> Self {
        for lane in 0..BATCH {
            let (yes, no) = (yes.0[lane], no.0[lane]);
            self.0[lane] = if self.0[lane] > 0.0 { yes } else { no };
        }
        self
    }
}

macro_rules! in_each_lane {
    ($($operator:ident::$method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }
    )*};
}
in_each_lane!(Add::add, Sub::sub, Mul::mul, Div::div);

#[cfg(test)]
mod tests {
    use faer::Side;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Full, of low rank, graded over 30 decades, split, with equal eigenvalues, and empty.
    fn awkward(order: usize, rng: &mut ChaCha8Rng) -> Vec<Mat<f64>> {
        let random = Mat::from_fn(order, order, |_, _| rng.random::<f64>() - 0.5);
        let (full, thin) = (&random + random.transpose(), random.subcols(0, order.min(2)));
        let grade = |i: usize| 1e-15f64.powf(i as f64 / order as f64);
        let of = |entry: &dyn Fn(usize, usize) -> f64| Mat::from_fn(order, order, entry);
        vec![
            thin * thin.transpose(),
            of(&|i, j| full[(i, j)] * grade(i) * grade(j)),
            of(&|i, j| full[(i, j)] * grade(order - i) * grade(order - j)),
            of(&|i, j| if i % 3 == j % 3 { full[(i, j)] } else { 0.0 }),
            of(&|i, j| f64::from(i == j) - 1.0 / order as f64),
            of(&|i, j| f64::from(i.abs_diff(j) == 1)),
            of(&|i, j| {
                if i == j { i.abs_diff(order / 2) as f64 } else { f64::from(i.abs_diff(j) == 1) }
            }),
            of(&|i, j| full[(i, j)].round()),
            of(&|_, _| 0.0),
            full.clone(),
        ]
    }

    #[test]
    fn they_are_faers_in_any_company() {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for order in (1..50).chain([100, LARGEST_ORDER, 200]) {
            let matrices = awkward(order, rng);
            for (matrix, found) in matrices.iter().zip(of_each(&matrices).unwrap()) {
                let expected = matrix.self_adjoint_eigenvalues(Side::Lower).unwrap();
                let tolerance = 8.0 * order as f64 * f64::EPSILON * matrix.norm_l2();
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance));
                assert_eq!(of_each(std::slice::from_ref(matrix)).unwrap(), [found]);
            }
        }
    }
}
