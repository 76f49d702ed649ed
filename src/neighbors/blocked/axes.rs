//! The axes of a sketch: roughly the leading principal components, and as many as pay.
//!
//! Fewer axes make each pair cheaper, but let more rows through to a true distance. A trial on a
//! sample counts those rows. Costs are in processor cycles, and matter only as ratios.

use faer::{Mat, MatRef};

use super::sketch::FAITHFUL_LOSS;
use crate::Result;
use crate::exec::Control;
use crate::numeric::{linalg, stats};

const MAX_AXES: usize = 256;
const MAX_SAMPLE: usize = 2048;
/// Values in the sample, which bounds its memory when rows are very long.
const MAX_SAMPLE_VALUES: usize = 1 << 23;
const TRIAL_QUERIES: usize = 16;

pub const CYCLES_PER_SKETCH_PRODUCT: f64 = 1.0 / 28.0;
const CYCLES_PER_FLOAT_PRODUCT: f64 = 1.0 / 6.0;

fn cycles_per_true_distance(width: usize) -> f64 {
    80.0 + width as f64
}

/// The sizes of a search for which axes may pay.
pub struct Plan {
    pub sample_size: usize,
    n_axes: usize,
    n_rows: usize,
    n_queries: usize,
    k: usize,
}

impl Plan {
    /// `None` if finding and applying axes would cost too much of what they could save.
    pub fn new(
        n_rows: usize,
        n_queries: usize,
        width: usize,
        k: usize,
        most_axes: usize,
    ) -> Option<Self> {
        let sample_size = (n_rows / 16).min(MAX_SAMPLE).min(MAX_SAMPLE_VALUES / width);
        let sample_size = sample_size.min(most_axes.saturating_mul(8).max(MAX_SAMPLE / 4));
        let n_axes = width.min(MAX_AXES.min(most_axes)).min(sample_size / 2);
        let finding = (3 * sample_size + 4 * n_axes) * n_axes * width;
        let without = n_rows as f64 * n_queries as f64 * width as f64 * CYCLES_PER_SKETCH_PRODUCT;
        let pays =
            width > 4 && n_axes >= 4 && 8.0 * finding as f64 * CYCLES_PER_FLOAT_PRODUCT < without;
        pays.then_some(Self { sample_size, n_axes, n_rows, n_queries, k })
    }

    /// The cheapest axes for a sample with a row in each column, or `None` if none beat its own.
    pub fn best_axes(&self, sample: MatRef<f64>, control: &Control) -> Result<Option<Mat<f64>>> {
        let width = sample.nrows();
        // One step of subspace iteration, started from rows of the data. The trial uses the
        // other half of the sample, which the axes would otherwise flatter.
        let half = |parity| {
            Mat::from_fn(width, sample.ncols() / 2, |feature, i| sample[(feature, 2 * i + parity)])
        };
        let (training, trial) = (half(0), half(1));
        let start = Mat::from_fn(width, self.n_axes, |feature, axis| {
            training[(feature, axis * training.ncols() / self.n_axes)]
        });
        let loadings = linalg::multiply_in_parallel(training.transpose(), start.as_ref());
        control.check()?;
        let axes = linalg::orthonormalize(linalg::multiply_in_parallel(
            training.as_ref(),
            loadings.as_ref(),
        ));
        control.check()?;
        if axes.ncols() == 0 {
            return Ok(None);
        }

        let survival = self.survival(&trial, axes.as_ref());
        let projection = width as f64 * CYCLES_PER_FLOAT_PRODUCT / self.n_queries as f64;
        let cycles_per_pair = |n_axes: usize| {
            n_axes as f64 * (CYCLES_PER_SKETCH_PRODUCT + projection)
                + survival[n_axes - 1] * cycles_per_true_distance(width)
        };
        let cheapest = (1..=axes.ncols())
            .filter(|n_axes| n_axes.is_multiple_of(2) || *n_axes == axes.ncols())
            .min_by(|&a, &b| cycles_per_pair(a).total_cmp(&cycles_per_pair(b)))
            .unwrap_or(axes.ncols());
        // Bounding boxes exclude more along principal axes, which is worth a small surcharge.
        let pays = cycles_per_pair(cheapest) < 1.1 * width as f64 * CYCLES_PER_SKETCH_PRODUCT;
        Ok(pays.then(|| axes.subcols(0, cheapest).to_owned()))
    }

    /// For each number of axes, the fraction of pairs that would get a true distance only because
    /// the other axes were dropped.
    fn survival(&self, trial: &Mat<f64>, axes: MatRef<f64>) -> Vec<f64> {
        let n = trial.ncols();
        let projected = linalg::multiply_in_parallel(axes.transpose(), trial.as_ref());
        // The sample is sparser than the data, so this rank errs towards a larger radius.
        // Rank 0 is the query itself.
        let rank = (self.k * n / self.n_rows).clamp(1, n - 1);
        let mut survivors = vec![0usize; axes.ncols()];
        let queries: Vec<usize> = (0..n).step_by(n.div_ceil(TRIAL_QUERIES)).collect();
        let lengths: Vec<f64> =
            (0..n).map(|j| linalg::dot(trial.col_as_slice(j), trial.col_as_slice(j))).collect();
        for &query in &queries {
            let squared = |j| {
                lengths[query] + lengths[j]
                    - 2.0 * linalg::dot(trial.col_as_slice(query), trial.col_as_slice(j))
            };
            let distances: Vec<f64> = (0..n).map(squared).collect();
            let reach = stats::order_statistic(&mut distances.clone(), rank);
            for j in (0..n).filter(|&j| j != query) {
                let mut partial = 0.0;
                for (axis, survivors) in survivors.iter_mut().enumerate() {
                    partial += (projected[(axis, query)] - projected[(axis, j)]).powi(2);
                    // Once nothing is missing, the sketch alone ranks the row.
                    if partial > reach || distances[j] - partial < FAITHFUL_LOSS.powi(2) {
                        break;
                    }
                    *survivors += 1;
                }
            }
        }
        // While a query's limit is still falling, several times as many rows get through.
        let pairs = (queries.len() * n) as f64;
        survivors.iter().map(|&count| 3.0 * count as f64 / pairs).collect()
    }
}
