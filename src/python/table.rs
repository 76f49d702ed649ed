//! Text tables. Python's own threads each take some lines, so these only release the GIL.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::arrays::{Matrix, Vector, indices};
use crate::table::{Lines, Notation};

#[pyfunction]
pub fn split_cells(
    py: Python,
    text: &str,
    first: usize,
    delimiter: u8,
) -> PyResult<Vec<(usize, Vec<String>)>> {
    Ok(py.detach(|| Lines { text, first, delimiter }.split())?)
}

#[pyfunction]
pub fn parse_lines<'py>(
    py: Python<'py>,
    text: &str,
    first: usize,
    delimiter: u8,
    width: usize,
    decimal: u8,
) -> PyResult<(Matrix<'py, f64>, Vector<'py, isize>, Vector<'py, isize>)> {
    let notation = Notation::new(decimal)?;
    let table = py.detach(|| Lines { text, first, delimiter }.numbers(width, &notation))?;
    let values = table.values.into_pyarray(py).reshape([table.lines.len(), width])?;
    Ok((values, indices(py, table.lines), indices(py, table.empty_lines)))
}

#[pyfunction]
pub fn parse_cells(py: Python, cells: Vec<PyBackedStr>, decimal: u8) -> PyResult<Vector<f64>> {
    let notation = Notation::new(decimal)?;
    Ok(Vec::from_iter(cells.iter().map(|cell| notation.parse(cell.trim()))).into_pyarray(py))
}
