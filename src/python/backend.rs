//! The back ends that Python can choose: the crate's own by name, or an object of its own.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Indices, indices};
use super::points::Points;
use crate::error::ensure;
use crate::neighbors::{
    Backend, Bisection, Blocked, Division, Fastest, Inverted, KdTree, NeighborLists, Scan, Task,
    Tiled,
};
use crate::simd::InstructionSet;
use crate::{Error, Result};

/// Queries in one call of a Python back end. Ctrl-C acts between calls.
const PACKET: usize = 512;

#[derive(FromPyObject)]
pub enum Method {
    /// The name, and the `alpha` of a bisection.
    Named(String, f64),
    /// An `intdim._search.backends.Backend`.
    Object(Py<PyAny>),
}

impl Method {
    pub fn backend(
        self,
        queries: &Bound<Points>,
        rows: &Bound<Points>,
    ) -> PyResult<Box<dyn Backend>> {
        let (name, alpha) = match self {
            Self::Named(name, alpha) => (name, alpha),
            Self::Object(object) => {
                let [queries, rows] = [queries, rows].map(|points| points.clone().unbind());
                return Ok(Box::new(InPython { object, queries, rows }));
            }
        };
        Ok(match name.as_str() {
            "exact" => Box::new(Fastest),
            "kd_tree" => Box::new(KdTree),
            "blocked" => Box::new(Blocked(InstructionSet::best())),
            "tiled" => Box::new(Tiled::new(InstructionSet::best())),
            "inverted" => Box::new(Inverted),
            "scan" => Box::new(Scan),
            "glue" => Box::new(Bisection { division: Division::Glue, alpha }),
            "overlap" => Box::new(Bisection { division: Division::Overlap, alpha }),
            _ => return Err(PyValueError::new_err(format!("unknown method {name:?}"))),
        })
    }
}

struct InPython {
    object: Py<PyAny>,
    queries: Py<Points>,
    rows: Py<Points>,
}

impl Backend for InPython {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let index = in_python(|py| {
            self.object.call_method1(
                py,
                "build",
                (&self.rows, indices(py, task.rows.members.to_vec())),
            )
        })?;
        let (n_nearest, mut open) = (task.n_nearest(lists.k), Vec::new());
        for (packet, queries) in task.queries.members.chunks(PACKET).enumerate() {
            let (proposals, width) = in_python(|py| {
                let arguments = (&self.queries, indices(py, queries.to_vec()), n_nearest);
                let found: Indices = index.bind(py).call_method1("query", arguments)?.extract()?;
                Ok((found.values().into_owned(), found.width()))
            })?;
            ensure!(proposals.len() == queries.len() * width, "the back end left out a query");
            let distinct = |i: usize| {
                let mut members = proposals[i * width..][..width].to_vec();
                members.retain(|&member| member != NeighborLists::NO_ROW);
                members.sort_unstable();
                members.dedup();
                ensure!(
                    (members.is_empty() || members.len() >= n_nearest)
                        && members.iter().all(|&j| j < task.rows.len()),
                    "the back end must propose {n_nearest} of its {} rows to each query, or none",
                    task.rows.len()
                );
                Ok(members)
            };
            let proposals: Vec<_> = (0..queries.len()).map(distinct).collect::<Result<_>>()?;
            let first = packet * PACKET;
            task.offer(first, &proposals, lists);
            open.extend((0..queries.len()).filter(|&i| proposals[i].is_empty()).map(|i| first + i));
            task.control.advance(queries.len())?;
        }
        task.redo(&open, &Fastest, lists)
    }
}

fn in_python<T>(call: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    Python::attach(call).map_err(|error| Error::Backend(Box::new(error)))
}
