//! Neighbourhoods from whole balls, as the thesis draws them.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Ball, Request, Sample};
use crate::exec::Control;
use crate::geometry::angles;
use crate::neighbors::{Block, Exclusion, Fastest, search};
use crate::numeric::random::{Stream, stream};
use crate::points::{Points, norm};
use crate::{Result, memory};

/// Row-major points, uniform in the unit ball.
pub fn uniform_ball(n_points: usize, dimension: usize, random: &mut Stream) -> Vec<f64> {
    let mut values = vec![0.0; n_points * dimension];
    for point in values.chunks_exact_mut(dimension) {
        point.fill_with(|| random.sample(StandardNormal));
        let scale = random.random::<f64>().powf(1.0 / dimension as f64) / norm(point);
        point.iter_mut().for_each(|value| *value *= scale);
    }
    values
}

/// Pools as many balls as the request takes.
pub(super) fn sample(ball: Ball, request: Request, control: &Control) -> Result<Sample> {
    let Ball { n_points, dimension, k } = ball;
    memory::require(8.0 * n_points as f64 * dimension as f64, || "a reference ball".to_owned())?;
    let everyone: Vec<usize> = (0..n_points).collect();
    let mut random = stream(request.seed, &[dimension, n_points, k]);
    let mut sample = Sample::default();
    while sample.ratios.len() < request.size {
        let values = uniform_ball(n_points, dimension, &mut random);
        let points = Points::euclidean(&values[..], dimension)?;
        let block = Block::new(&points, &everyone);
        let lists = search(block, block, k + 1, Exclusion::default(), &Fastest, control)?;
        sample.ratios.extend(lists.distances.chunks_exact(k + 1).map(|radii| radii[0] / radii[k]));
        if request.with_angles {
            let (neighbors, radii) =
                (without_last(&lists.rows, k), without_last(&lists.distances, k));
            sample.angles.extend(angles::distributions(&points, &neighbors, &radii, k, control)?);
        }
    }
    Ok(sample)
}

fn without_last<T: Copy>(lists: &[T], k: usize) -> Vec<T> {
    lists.chunks_exact(k + 1).flat_map(|list| &list[..k]).copied().collect()
}
