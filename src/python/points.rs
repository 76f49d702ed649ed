//! Checked data that the core holds between calls.

use std::sync::OnceLock;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use super::arrays::{Indices, Vector};
use super::context::Context;
use crate::Result;
use crate::exec::Control;
use crate::neighbors::{Occurrences, occurrences};
use crate::points::{self, Dense, DistanceMatrix, Sparse, Values};

#[derive(FromPyObject)]
enum AnyFloats<'py> {
    F32(PyReadonlyArrayDyn<'py, f32>),
    F64(PyReadonlyArrayDyn<'py, f64>),
}

impl AnyFloats<'_> {
    fn values(&self) -> PyResult<Values<'_>> {
        Ok(match self {
            Self::F32(array) => array.as_slice()?.into(),
            Self::F64(array) => array.as_slice()?.into(),
        })
    }
}

/// The tuples that the constructor takes. Their lengths tell them apart.
#[derive(FromPyObject)]
enum Layout<'py> {
    /// The coordinates, the number of features, the norm and the period.
    Dense(AnyFloats<'py>, usize, String, Option<PyReadonlyArray1<'py, f64>>),
    /// The offsets, the columns, the values, the number of features and the norm.
    Sparse(
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f64>,
        usize,
        String,
    ),
    /// The distances and the number of rows.
    Matrix(AnyFloats<'py>, usize),
}

impl Layout<'_> {
    fn check(&self, context: &Context) -> PyResult<points::Points<'_>> {
        match self {
            Self::Dense(values, n_features, norm, period) => {
                let (values, norm) = (values.values()?, norm.parse()?);
                let period = period.as_ref().map(|period| period.as_slice()).transpose()?;
                context.run(|_| {
                    Dense::new(values, *n_features, norm, period).map(points::Points::Dense)
                })
            }
            Self::Sparse(offsets, columns, values, n_features, norm) => {
                let (offsets, columns) = (offsets.as_slice()?, columns.as_slice()?);
                let (values, norm) = (values.as_slice()?, norm.parse()?);
                context.run(|_| {
                    Sparse::new(offsets, columns, values, *n_features, norm)
                        .map(points::Points::Sparse)
                })
            }
            Self::Matrix(values, n_rows) => {
                let values = values.values()?;
                context.run(|_| DistanceMatrix::new(values, *n_rows).map(points::Points::Matrix))
            }
        }
    }
}

/// The base of `intdim._data.points.Points`. Its values are checked once, when it is made.
#[pyclass(frozen, subclass, module = "intdim._core")]
pub struct Points {
    view: points::Points<'static>,
    /// Owns the arrays that `view` borrows.
    _layout: Py<PyAny>,
    occurrences: OnceLock<Vec<Occurrences>>,
}

impl Points {
    pub fn view(&self) -> &points::Points<'_> {
        &self.view
    }

    /// The distinct rows, which several searches of one block share.
    pub fn occurrences(&self, control: &Control) -> Result<&[Occurrences]> {
        if let Some(known) = self.occurrences.get() {
            return Ok(known);
        }
        let found = occurrences(self.view(), control)?;
        Ok(self.occurrences.get_or_init(|| found))
    }
}

#[pymethods]
impl Points {
    #[new]
    fn new(layout: Bound<PyAny>, context: Context) -> PyResult<Self> {
        let arrays: Layout = layout.extract()?;
        let checked = arrays.check(&context)?;
        // SAFETY: the slices point into the arrays of the tuple `layout`, which cannot change and
        // lives as long as this object. NumPy moves no array that is referred to, and `view`
        // lends the slices for no longer than the object lives.
        let view =
            unsafe { std::mem::transmute::<points::Points, points::Points<'static>>(checked) };
        Ok(Self { view, _layout: layout.unbind(), occurrences: OnceLock::new() })
    }

    #[getter]
    fn n_rows(&self) -> usize {
        self.view.n_rows()
    }

    fn pair_distances<'py>(
        &self,
        first: Indices,
        second: Indices,
        context: Context<'py>,
    ) -> PyResult<Vector<'py, f64>> {
        let (first, second) = (first.values(), second.values());
        let distances =
            context.run(|control| self.view.pair_distances(&first, &second, control))?;
        Ok(distances.into_pyarray(context.py()))
    }

    fn count_varying_columns(&self, py: Python, rows: Indices) -> Option<usize> {
        let rows = rows.values();
        py.detach(|| self.view.count_varying_columns(&rows))
    }
}
