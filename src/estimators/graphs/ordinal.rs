//! The statistics of ECap and EDP, which read only who is whose neighbour.
//!
//! `B(i, m)` is the set of vertices within `m` directed steps of `i`, with `i` itself.

use rayon::prelude::*;

use crate::Result;
use crate::error::ensure;
use crate::exec::Control;

/// The sizes of two sets around a vertex `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BallSizes {
    /// `B(i, 2)`.
    pub two_steps: usize,
    /// The smallest intersection of `B(i, 1)` with the `B(j, 1)` of a neighbour `j`.
    pub least_overlap: usize,
}

/// The sizes around some vertices. `indices` holds `k` distinct other vertices for each vertex.
pub fn ball_sizes(
    indices: &[usize],
    k: usize,
    vertices: &[usize],
    control: &Control,
) -> Result<Vec<BallSizes>> {
    ensure!(k > 0, "k must be at least 1");
    let n_vertices = indices.len() / k;
    let ball = |vertex: usize| indices[vertex * k..][..k].iter().copied().chain([vertex]);
    // `marks` has each vertex's latest visit as `2 * turn + steps`, so it is never cleared.
    let measure = |marks: &mut Vec<usize>, (turn, &vertex): (usize, &usize)| {
        let (one_step, two_steps) = (2 * turn + 1, 2 * turn + 2);
        ball(vertex).for_each(|near| marks[near] = one_step);
        let mut sizes = BallSizes { two_steps: k + 1, least_overlap: k + 1 };
        for neighbor in ball(vertex).take(k) {
            let mut overlap = 0;
            for reached in ball(neighbor) {
                let mark = &mut marks[reached];
                let is_new = *mark != one_step && *mark != two_steps;
                overlap += usize::from(*mark == one_step);
                sizes.two_steps += usize::from(is_new);
                *mark = if is_new { two_steps } else { *mark };
            }
            sizes.least_overlap = sizes.least_overlap.min(overlap);
        }
        control.advance(1).map(|()| sizes)
    };
    control.expect(vertices.len());
    // Each piece needs marks for all vertices, so there are only a few pieces for each thread.
    let piece = vertices.len().div_ceil(4 * rayon::current_num_threads()).max(1);
    let turns = vertices.par_iter().enumerate().with_min_len(piece);
    turns.map_init(|| vec![0; n_vertices], measure).collect()
}
