//! Text tables. Python's own threads each take some lines, so these only release the GIL.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::arrays::{Matrix, Vector, indices};
use crate::table::{self, Lines, Notation};

type LineNumbers<'py> = Vector<'py, isize>;
/// The fields of [`crate::table::Numbers`].
type Numbers<'py> =
    (Matrix<'py, f64>, LineNumbers<'py>, LineNumbers<'py>, LineNumbers<'py>, Matrix<'py, isize>);

#[pyfunction]
pub fn count_lines(text: &str) -> usize {
    table::count_lines(text)
}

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
) -> PyResult<Numbers<'py>> {
    let notation = Notation::new(decimal)?;
    let table = py.detach(|| Lines { text, first, delimiter }.numbers(width, &notation))?;
    Ok((
        table.values.into_pyarray(py).reshape([table.lines.len(), width])?,
        indices(py, table.lines),
        indices(py, table.empty_lines),
        indices(py, table.blank_lines),
        indices(py, table.counts).reshape([2, width])?,
    ))
}

#[pyfunction]
pub fn parse_cells(py: Python, cells: Vec<PyBackedStr>, decimal: u8) -> PyResult<Vector<f64>> {
    let notation = Notation::new(decimal)?;
    Ok(Vec::from_iter(cells.iter().map(|cell| notation.parse(cell.trim()))).into_pyarray(py))
}
