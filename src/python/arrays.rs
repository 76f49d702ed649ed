//! NumPy's arrays, of any layout, as slices and back.
//!
//! NumPy counts in signed integers and Rust in unsigned ones. Both have the same bits, so -1 is
//! [`NO_ROW`](crate::neighbors::NeighborLists::NO_ROW), and any other negative index fails a
//! bounds check.

use std::borrow::Cow;

use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

/// An argument of type `np.float64`.
#[derive(FromPyObject)]
pub struct Floats<'py>(PyReadonlyArrayDyn<'py, f64>);

/// An argument of type `np.intp`.
#[derive(FromPyObject)]
pub struct Indices<'py>(PyReadonlyArrayDyn<'py, isize>);

impl Floats<'_> {
    pub fn values(&self) -> Cow<'_, [f64]> {
        row_major(&self.0)
    }

    pub fn width(&self) -> usize {
        self.0.shape().last().copied().unwrap_or(1)
    }
}

impl Indices<'_> {
    pub fn values(&self) -> Cow<'_, [usize]> {
        match row_major(&self.0) {
            Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
            Cow::Owned(values) => Cow::Owned(bytemuck::cast_vec(values)),
        }
    }

    pub fn width(&self) -> usize {
        self.0.shape().last().copied().unwrap_or(1)
    }
}

fn row_major<'a, T: Element + Copy>(array: &'a PyReadonlyArrayDyn<T>) -> Cow<'a, [T]> {
    match array.as_slice() {
        Ok(values) if array.is_c_contiguous() => Cow::Borrowed(values),
        _ => Cow::Owned(array.as_array().as_standard_layout().iter().copied().collect()),
    }
}

pub fn indices(py: Python, values: Vec<usize>) -> Vector<isize> {
    bytemuck::cast_vec(values).into_pyarray(py)
}

/// Each list's rows, and their distances.
pub type Lists<'py> = (Matrix<'py, isize>, Matrix<'py, f64>);

pub fn lists(
    py: Python,
    rows: Vec<usize>,
    distances: Vec<f64>,
    shape: [usize; 2],
) -> PyResult<Lists> {
    Ok((indices(py, rows).reshape(shape)?, distances.into_pyarray(py).reshape(shape)?))
}
