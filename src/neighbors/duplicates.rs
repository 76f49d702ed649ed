//! Which rows are duplicates of others.
//!
//! Rows are duplicates when they are equal. They are also duplicates when they differ by no more
//! than float32 rounding and are far closer to each other than to any other row. The second
//! condition keeps precise data with a large offset whole.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hasher};
use std::ops::Add;

use bytemuck::Pod;
use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::{Block, Exclusion, Fastest, search};
use crate::error::ensure;
use crate::exec::Control;
use crate::numeric::stats::spread_sample;
use crate::points::{Points, Rounding, Values, widen, with_slice};
use crate::simd::vectorized;
use crate::{Result, memory};

/// Rows that are hashed between two checks for cancelling.
const BATCH: usize = 256;

/// The rows that are no duplicate of an earlier row. Each is called a *point*.
#[derive(Clone, Debug, PartialEq)]
pub struct Distinct {
    /// The row of each point, ascending.
    pub rows: Vec<usize>,
    /// The point of each row: its own, or that of the row that it repeats.
    pub point_of_row: Vec<usize>,
}

impl Distinct {
    /// Finds the duplicates that need no search: equal rows, and rows that are equal in float32.
    pub fn find(points: &Points, control: &Control) -> Result<Self> {
        let (equal, alike) = match points {
            Points::Matrix(_) => (zero_distances(points, control)?, Vec::new()),
            _ => hash_links(points, control)?,
        };
        let mut distinct = Self::linked(points.n_rows(), &equal);
        let to_points =
            |&(a, b): &(usize, usize)| (distinct.point_of_row[a], distinct.point_of_row[b]);
        let alike: Links = alike.iter().map(to_points).filter(|(a, b)| a != b).collect();
        distinct.merge_rounded(points, &alike, control)?;
        Ok(distinct)
    }

    /// Finds the duplicates in lists without points, as those in a distance matrix are found.
    ///
    /// Each row has `k` neighbours, the nearest first. A short list ends in infinite distances.
    pub fn find_in_lists((neighbors, distances, k): (&[usize], &[f64], usize)) -> Self {
        let duplicates_of = |(a, (list, radii)): (usize, (&[usize], &[f64]))| {
            let radii = &radii[..radii.partition_point(|radius| radius.is_finite())];
            let typical = radii.last().copied().unwrap_or(0.0);
            let clearances = (radii.iter()).map_while(|&radius| {
                Some(Rounding::of_distance(radius, typical)?.clearance(radius))
            });
            let n_equal = radii.partition_point(|&radius| radius == 0.0);
            let count = count_isolated(clearances, radii).max(n_equal);
            Vec::from_iter(list[..count].iter().map(|&b| (a, b)))
        };
        let lists = neighbors.par_chunks(k).zip(distances.par_chunks(k)).enumerate();
        Self::linked(neighbors.len() / k, &lists.flat_map_iter(duplicates_of).collect::<Links>())
    }

    /// One point for each group of rows that the links connect.
    pub(super) fn linked(n_rows: usize, links: &[(usize, usize)]) -> Self {
        let mut distinct =
            Self { rows: (0..n_rows).collect(), point_of_row: (0..n_rows).collect() };
        distinct.merge(links);
        distinct
    }

    /// Finds the remaining duplicates among some pairs of rows.
    pub fn merge_among(
        &mut self,
        points: &Points,
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<()> {
        let close = pairs.par_iter().filter(|&&[a, b]| {
            points.may_be_rounded(a, points.distance(a, b)) && points.rounding(a, b).is_some()
        });
        let links = close.map(|&[a, b]| (self.point_of_row[a], self.point_of_row[b]));
        let links: Links = links.filter(|(a, b)| a != b).collect();
        self.merge_rounded(points, &links, control).map(drop)
    }

    /// Finds the remaining duplicates among each point's `k` neighbours. Says if there were any.
    pub(super) fn merge_neighbors(
        &mut self,
        points: &Points,
        (neighbors, distances, k): (&[usize], &[f64], usize),
        control: &Control,
    ) -> Result<bool> {
        let rows = &self.rows;
        let far =
            spread_sample(rows, 16).map(|row| points.distance(rows[0], row)).fold(0.0, f64::max);
        let duplicates_of = |a: usize| {
            let (list, radii) = (&neighbors[a * k..][..k], &distances[a * k..][..k]);
            let clearances = list.iter().map_while(|&b| clearance(points, rows[a], rows[b]));
            list[..count_isolated(clearances, radii)].iter().map(move |&b| (a, b))
        };
        let is_suspect = |&a: &usize| {
            50.0 * distances[a * k] <= far && points.may_be_rounded(rows[a], distances[a * k])
        };
        let links: Links = (0..rows.len())
            .into_par_iter()
            .filter(is_suspect)
            .flat_map_iter(duplicates_of)
            .collect();
        self.merge_rounded(points, &links, control)
    }

    /// Merges each group of linked points that is within rounding of its first, and isolated.
    fn merge_rounded(
        &mut self,
        points: &Points,
        links: &[(usize, usize)],
        control: &Control,
    ) -> Result<bool> {
        if links.is_empty() {
            return Ok(false);
        }
        let rows = &self.rows;
        let leader = first_connected(rows.len(), links);
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for point in (0..rows.len()).filter(|&point| leader[point] != point) {
            groups.entry(leader[point]).or_default().push(point);
        }
        let clearance_of = |first: usize, others: &[usize]| {
            let widen = |most: f64, &other: &usize| {
                Some(most.max(clearance(points, rows[first], rows[other])?))
            };
            others.iter().try_fold(0.0, widen)
        };
        groups.retain(|&first, others| clearance_of(first, others).is_some());

        let leaders: Vec<usize> = groups.keys().map(|&first| rows[first]).collect();
        let stays = |&point: &usize| leader[point] == point || !groups.contains_key(&leader[point]);
        let rest: Vec<usize> = (0..rows.len()).filter(stays).map(|point| rows[point]).collect();
        let (leaders, rest) = (Block::new(points, &leaders), Block::new(points, &rest));
        let next = search(leaders, rest, 1, Exclusion::default(), &Fastest, control)?;

        let mut duplicates = Vec::new();
        for ((&first, others), &gap) in groups.iter().zip(&next.distances) {
            if gap.is_finite() && clearance_of(first, others).is_some_and(|needed| needed <= gap) {
                duplicates.extend(others.iter().map(|&other| (first, other)));
            }
        }
        self.merge(&duplicates);
        Ok(!duplicates.is_empty())
    }

    /// Makes one point of each group of linked points.
    fn merge(&mut self, links: &[(usize, usize)]) {
        if links.is_empty() {
            return;
        }
        let mut renamed = first_connected(self.rows.len(), links);
        let mut rows = Vec::new();
        for point in 0..renamed.len() {
            if renamed[point] == point {
                renamed[point] = rows.len();
                rows.push(self.rows[point]);
            } else {
                renamed[point] = renamed[renamed[point]];
            }
        }
        self.rows = rows;
        self.point_of_row.iter_mut().for_each(|point| *point = renamed[*point]);
    }
}

type Links = Vec<(usize, usize)>;

/// How far the next row must be for two rows to be duplicates, if rounding explains their distance.
fn clearance(points: &Points, a: usize, b: usize) -> Option<f64> {
    Some(points.rounding(a, b)?.clearance(points.distance(a, b)))
}

/// How many neighbours have a clearance: 0 if the list itself shows that they are not isolated.
fn count_isolated(clearances: impl Iterator<Item = f64>, radii: &[f64]) -> usize {
    let (count, needed) =
        clearances.fold((0, 0.0), |(count, needed), next| (count + 1, next.max(needed)));
    if radii.get(count).is_none_or(|&next| needed <= next) { count } else { 0 }
}

/// The rows that hold the same values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Occurrences {
    /// A hash of the values, by which other blocks recognise them.
    pub fingerprint: u64,
    /// The first of the rows.
    pub first_row: usize,
    /// Their number.
    pub count: usize,
}

/// The distinct values of a block of rows, in the order of their first rows.
pub fn occurrences(points: &Points, control: &Control) -> Result<Vec<Occurrences>> {
    ensure!(!matches!(points, Points::Matrix(_)), "a distance matrix cannot be searched in blocks");
    let hashed = hashed_rows(points, &Vec::from_iter(0..points.n_rows()), |value| value, control)?;
    let mut distinct = memory::filled(points.n_rows(), Occurrences::default(), control)?;
    for run in hashed.chunk_by(|a, b| a.0 == b.0) {
        let first_row = run.iter().fold(usize::MAX, |first, &(_, row)| first.min(row));
        distinct[first_row] = Occurrences { fingerprint: run[0].0, first_row, count: run.len() };
    }
    distinct.retain(|each| each.count > 0);
    Ok(distinct)
}

/// Links each row to the first later row at no distance from it.
fn zero_distances(points: &Points, control: &Control) -> Result<Links> {
    let n_rows = points.n_rows();
    let link = |i| {
        control
            .check()
            .map(|()| (i + 1..n_rows).find(|&j| points.distance(i, j) == 0.0).map(|j| (i, j)))
    };
    (0..n_rows).into_par_iter().map(link).filter_map(Result::transpose).collect()
}

/// Links between equal rows, and between other rows that are equal in float32.
fn hash_links(points: &Points, control: &Control) -> Result<(Links, Links)> {
    let all: Vec<usize> = (0..points.n_rows()).collect();
    let alike = chains(hashed_rows(points, &all, |value| value as f32, control)?);
    let mut suspects: Vec<usize> = alike.iter().flat_map(|&(a, b)| [a, b]).collect();
    suspects.sort_unstable();
    suspects.dedup();
    let mut equal = chains(hashed_rows(points, &suspects, |value| value, control)?);
    equal.retain(|&(a, b)| points.distance(a, b) == 0.0);
    Ok((equal, alike))
}

/// Links that chain up the rows with equal hashes.
fn chains(hashed: Vec<(u64, usize)>) -> Links {
    hashed
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| (pair[0].1, pair[1].1))
        .collect()
}

/// Each row after the hash of its converted values, in the order of the hashes.
fn hashed_rows<T: Pod + Add<Output = T> + Send>(
    points: &Points,
    rows: &[usize],
    convert: impl Fn(f64) -> T + Sync,
    control: &Control,
) -> Result<Vec<(u64, usize)>> {
    let hash = |converted: &mut Vec<T>, row: usize| {
        let (columns, values) = match points {
            Points::Dense(dense) => (&[][..], dense.row(row)),
            Points::Sparse(sparse) => (sparse.row(row).0, Values::F64(sparse.row(row).1)),
            Points::Matrix(_) => unreachable!("a matrix has no coordinates to hash"),
        };
        with_slice!(values, values => vectorized(
            #[inline(always)]
            || {
                converted.resize(values.len(), T::zeroed());
                for (out, &value) in converted.iter_mut().zip(values) {
                    // Adding 0 gives -0 the bits of 0.
                    *out = convert(widen(value)) + T::zeroed();
                }
            }
        ));
        for (column, &length) in points.period().unwrap_or_default().iter().enumerate() {
            if values.get(column) == length {
                converted[column] = T::zeroed();
            }
        }
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(bytemuck::cast_slice(columns));
        hasher.write(bytemuck::cast_slice(converted));
        hasher.finish()
    };
    let mut keys = vec![(0, 0); rows.len()];
    keys.par_chunks_mut(BATCH).zip(rows.par_chunks(BATCH)).try_for_each(|(keys, rows)| {
        let mut buffer = Vec::new();
        keys.iter_mut().zip(rows).for_each(|(key, &row)| *key = (hash(&mut buffer, row), row));
        control.check()
    })?;
    keys.par_sort_unstable_by_key(|&(hash, _)| hash);
    Ok(keys)
}

/// For each vertex, the lowest vertex that the links connect it to.
fn first_connected(n_vertices: usize, links: &[(usize, usize)]) -> Vec<usize> {
    let mut parent: Vec<usize> = (0..n_vertices).collect();
    let root = |parent: &mut [usize], mut vertex: usize| {
        while parent[vertex] != vertex {
            parent[vertex] = parent[parent[vertex]];
            vertex = parent[vertex];
        }
        vertex
    };
    for &(a, b) in links {
        let (a, b) = (root(&mut parent, a), root(&mut parent, b));
        parent[a.max(b)] = a.min(b);
    }
    (0..n_vertices).map(|vertex| root(&mut parent, vertex)).collect()
}
