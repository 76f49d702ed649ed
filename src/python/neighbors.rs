//! Bindings of [`crate::neighbors`].

use std::borrow::Cow;

use bytemuck::{cast_slice, pod_collect_to_vec};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple, PyType};
use rayon::prelude::*;

use super::arrays::{Floats, Indices, Lists, Vector, indices, lists};
use super::backend::Method;
use super::context::Context;
use super::points::Points;
use crate::exec::Control;
use crate::neighbors::{
    self, Block, Distinct, Exclusion, Fastest, Graph, Occurrences, SearchOptions, near_duplicates,
    search, search_prepared,
};

/// The row of each point, and the point of each row.
type Numbering<'py> = (Vector<'py, isize>, Vector<'py, isize>);

fn numbering(py: Python, distinct: Distinct) -> Numbering {
    (indices(py, distinct.rows), indices(py, distinct.point_of_row))
}

#[pyfunction]
pub fn build_graph<'py>(
    points: &Bound<Points>,
    needed: usize,
    wanted: usize,
    window: usize,
    method: Method,
    context: Context<'py>,
) -> PyResult<(Lists<'py>, Numbering<'py>)> {
    let (py, backend) = (context.py(), &*method.backend(points, points)?);
    let options = SearchOptions { needed, wanted, exclusion: Exclusion { window }, backend };
    let points = points.get().view();
    let graph = context.run(|control| Graph::build(points, &options, control))?;
    let shape = [graph.distinct.rows.len(), graph.n_neighbors()];
    Ok((lists(py, graph.indices, graph.distances, shape)?, numbering(py, graph.distinct)))
}

#[pyfunction]
pub fn nearest<'py>(
    points: &Points,
    queries: Indices,
    rows: Indices,
    k: usize,
    window: usize,
    context: Context<'py>,
) -> PyResult<Lists<'py>> {
    let (queries, rows) = (queries.values(), rows.values());
    let [queries, rows] = [&queries, &rows].map(|members| Block::new(points.view(), members));
    let exclusion = Exclusion { window };
    let found = context.run(|control| search(queries, rows, k, exclusion, &Fastest, control))?;
    lists(context.py(), found.rows, found.distances, [queries.len(), k])
}

/// [`neighbors::Memo`]. A copy starts empty.
#[pyclass(frozen, module = "intdim._core")]
pub struct Memo(neighbors::Memo);

#[pymethods]
impl Memo {
    #[new]
    fn new() -> Self {
        Self(neighbors::Memo::default())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Bound<'py, PyTuple>) {
        (py.get_type::<Self>(), PyTuple::empty(py))
    }
}

#[pyfunction]
pub fn nearest_prepared<'py>(
    queries: &Bound<Points>,
    prepared: (Bound<Points>, Indices, Bound<Memo>),
    k: usize,
    method: Method,
    context: Context<'py>,
) -> PyResult<Lists<'py>> {
    let (points, rows, memo) = &prepared;
    let (backend, members) = (&*method.backend(queries, points)?, rows.values());
    let (queries, rows) = (queries.get().view(), Block::new(points.get().view(), &members));
    let rows = (rows, &memo.get().0);
    let found = context.run(|control| search_prepared(queries, rows, k, backend, control))?;
    lists(context.py(), found.rows, found.distances, [queries.n_rows(), k])
}

#[pyfunction]
pub fn rank_candidates<'py>(
    query_rows: Indices,
    rows: Indices,
    distances: Floats,
    k: usize,
    window: usize,
    context: Context<'py>,
) -> PyResult<Lists<'py>> {
    let (width, query_rows) = (rows.width(), query_rows.values());
    let (rows, distances) = (rows.values(), distances.values());
    let found = context.run(|control| {
        let mut top = neighbors::TopK::new(query_rows.len(), k, control)?;
        top.offer(&query_rows, (&rows, &distances, width), Exclusion { window });
        Ok(top.lists)
    })?;
    lists(context.py(), found.rows, found.distances, [query_rows.len(), k])
}

#[pyfunction]
pub fn distinct_rows<'py>(
    points: &Points,
    suspects: Indices,
    context: Context<'py>,
) -> PyResult<Numbering<'py>> {
    let (points, suspects) = (points.view(), suspects.values());
    let distinct = context.run(|control| {
        let mut distinct = Distinct::find(points, control)?;
        distinct.merge_among(points, suspects.as_chunks().0, control).map(|()| distinct)
    })?;
    Ok(numbering(context.py(), distinct))
}

#[pyfunction]
pub fn distinct_in_lists<'py>(
    rows: Indices,
    distances: Floats,
    context: Context<'py>,
) -> PyResult<Numbering<'py>> {
    let (k, rows, distances) = (rows.width(), rows.values(), distances.values());
    let distinct = context.run(|_| Ok(Distinct::find_in_lists((&rows, &distances, k))))?;
    Ok(numbering(context.py(), distinct))
}

#[pyfunction]
pub fn merge_within<'py>(
    neighbors: Indices,
    distances: Floats,
    radii: Floats,
    context: Context<'py>,
) -> PyResult<Numbering<'py>> {
    let (lists, radii) =
        ((&*neighbors.values(), &*distances.values(), distances.width()), radii.values());
    Ok(numbering(context.py(), context.run(|_| Ok(near_duplicates::around_points(lists, &radii)))?))
}

#[pyfunction]
pub fn merge_listed<'py>(
    points: &Points,
    rows: Indices,
    distances: Floats,
    radii: Floats,
    context: Context<'py>,
) -> PyResult<Numbering<'py>> {
    let (lists, radii) =
        ((&*rows.values(), &*distances.values(), distances.width()), radii.values());
    let distinct = context
        .run(|control| near_duplicates::within_lists(points.view(), lists, &radii, control))?;
    Ok(numbering(context.py(), distinct))
}

/// [`neighbors::TopK`], for data that is seen a block at a time.
#[pyclass(module = "intdim._core")]
pub struct TopK(neighbors::TopK);

#[pymethods]
impl TopK {
    #[new]
    fn new(n_queries: usize, k: usize) -> PyResult<Self> {
        Ok(Self(neighbors::TopK::new(n_queries, k, &Control::default())?))
    }

    /// A thinning of `t` looks at one distinct row in `2^t`. The fingerprint decides which, so the
    /// choice does not depend on where the blocks are cut.
    fn search(
        &mut self,
        queries: &Bound<Points>,
        block: &Bound<Points>,
        first_row: usize,
        thinning: u32,
        method: Method,
        context: Context,
    ) -> PyResult<()> {
        let backend = &*method.backend(queries, block)?;
        let (queries, block) = (queries.get().view(), block.get());
        context.run(|control| {
            let all = block.occurrences(control)?;
            let is_chosen = |each: &&Occurrences| each.fingerprint.leading_zeros() >= thinning;
            let distinct: Cow<[Occurrences]> = match thinning {
                0 => all.into(),
                _ => all.par_iter().filter(is_chosen).copied().collect::<Vec<_>>().into(),
            };
            self.0.search_block(queries, (block.view(), first_row), &distinct, backend, control)
        })
    }

    fn merge(&mut self, later: &Self, context: Context) -> PyResult<()> {
        context.run(|_| self.0.merge(later.0.clone()))
    }

    fn lists<'py>(&self, py: Python<'py>) -> PyResult<Lists<'py>> {
        let found = self.0.lists.clone();
        lists(py, found.rows, found.distances, self.__getnewargs__().into())
    }

    /// How often each listed row occurs, in the order of the rows.
    fn counts<'py>(&self, py: Python<'py>) -> Vector<'py, isize> {
        let mut listed = self.0.listed.clone();
        listed.sort_unstable_by_key(|each| each.first_row);
        indices(py, listed.iter().map(|each| each.count).collect())
    }

    // A cluster's workers send their lists to each other as pickles.
    fn __getnewargs__(&self) -> (usize, usize) {
        (self.0.lists.rows.len() / self.0.lists.k, self.0.lists.k)
    }

    fn __getstate__<'py>(&self, py: Python<'py>) -> [Bound<'py, PyBytes>; 3] {
        let words =
            |each: &Occurrences| [each.fingerprint, each.first_row as u64, each.count as u64];
        let (lists, listed) = (&self.0.lists, Vec::from_iter(self.0.listed.iter().map(words)));
        [cast_slice(&lists.rows), cast_slice(&lists.distances), cast_slice(&listed)]
            .map(|bytes| PyBytes::new(py, bytes))
    }

    fn __setstate__(&mut self, state: [Bound<PyBytes>; 3]) {
        let [rows, distances, listed] = state.each_ref().map(|part| part.as_bytes());
        self.0.lists.rows = pod_collect_to_vec(rows);
        self.0.lists.distances = pod_collect_to_vec(distances);
        self.0.listed = (pod_collect_to_vec::<u8, [u64; 3]>(listed).into_iter())
            .map(|[fingerprint, row, count]| Occurrences {
                fingerprint,
                first_row: row as usize,
                count: count as usize,
            })
            .collect();
    }
}
