//! Merging the rows that lie within given radii of each other.
//!
//! Lists come as their rows, their ascending distances and their length.

use rayon::prelude::*;

use super::Distinct;
use crate::Result;
use crate::exec::Control;
use crate::points::Points;

/// As in groups of about 20. A larger one is merged through its members' own lists.
const MOST_LINKS_PER_ROW: usize = 10;

/// Merges each point, which has the list of the same number, with the neighbours within its radius.
pub fn around_points(
    (neighbors, distances, k): (&[usize], &[f64], usize),
    radii: &[f64],
) -> Distinct {
    let links = radii.iter().enumerate().flat_map(|(point, &radius)| {
        let n_within = distances[point * k..][..k].partition_point(|&distance| distance <= radius);
        neighbors[point * k..][..n_within].iter().map(move |&other| (point, other))
    });
    Distinct::linked(radii.len(), &Vec::from_iter(links))
}

/// Merges rows of a list that lie close to each other. Each list has two radii: one around its
/// first row, and one around any other.
pub fn within_lists(
    points: &Points,
    (rows, distances, k): (&[usize], &[f64], usize),
    radii: &[f64],
    control: &Control,
) -> Result<Distinct> {
    let links_of = |((rows, distances), radii): ((&[usize], &[f64]), &[f64])| {
        let (mut links, mut gaps) = (Vec::new(), vec![0.0; k]);
        for (i, &row) in rows.iter().enumerate() {
            control.check()?;
            let radius = radii[i.min(1)];
            // By the triangle inequality, rows that close are about equally far from the query.
            let end = distances.partition_point(|&distance| distance <= distances[i] + radius);
            let later = &rows[i + 1..end];
            points.distances_to(row, points, later, &mut gaps);
            let close = later.iter().zip(&gaps).filter(|&(_, &gap)| gap <= radius);
            links.extend(close.map(|(&other, _)| (row, other)));
        }
        // A dense part of the data, which a far query sees, is no group of near-duplicates.
        if links.len() > MOST_LINKS_PER_ROW * k {
            links.retain(|&(row, _)| row == rows[0]);
        }
        Ok(links)
    };
    let lists = rows.par_chunks(k).zip(distances.par_chunks(k)).zip(radii.par_chunks(2));
    let links: Vec<Vec<(usize, usize)>> = lists.map(links_of).collect::<Result<_>>()?;
    Ok(Distinct::linked(points.n_rows(), &links.concat()))
}
