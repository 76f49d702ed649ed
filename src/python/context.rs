//! Running Rust work from Python: threads, signals, progress and errors.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::exec::{self, Control};
use crate::{Error, Result, memory};

pyo3::import_exception!(intdim._errors, RowError);

/// The threads of one computation.
#[pyclass(frozen, module = "intdim._core")]
pub struct ThreadPool(rayon::ThreadPool);

#[pymethods]
impl ThreadPool {
    #[new]
    fn new(n_threads: usize) -> PyResult<Self> {
        Ok(Self(exec::thread_pool(n_threads)?))
    }
}

/// The attributes of `intdim._context.Context`.
#[derive(FromPyObject)]
pub struct Context<'py> {
    pool: Bound<'py, ThreadPool>,
    /// Takes the steps that are done and the steps in all.
    report: Py<PyAny>,
}

impl<'py> Context<'py> {
    pub fn py(&self) -> Python<'py> {
        self.pool.py()
    }

    /// Runs `work` without the GIL. An exception from a signal handler cancels it, and is raised.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Control) -> Result<T> + Send) -> PyResult<T> {
        let (pool, report) = (&self.pool.get().0, &self.report);
        let mut interruption = None;
        let watch = |control: &Control| {
            if interruption.is_some() {
                return;
            }
            let poll =
                |py: Python| py.check_signals().and_then(|()| report.call1(py, control.progress()));
            if let Some(Err(error)) = Python::try_attach(poll) {
                control.cancel();
                interruption = Some(error);
            }
        };
        let outcome = self.py().detach(|| exec::run(pool, work, watch));
        interruption.map_or_else(|| Ok(outcome?), Err)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Invalid(_) => PyValueError::new_err(message),
            Error::InvalidRow { before, row, after } => RowError::new_err((before, row, after)),
            Error::Backend(error) => {
                error.downcast().map_or_else(|_| PyRuntimeError::new_err(message), |error| *error)
            }
            Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
            Error::Cancelled => PyKeyboardInterrupt::new_err(message),
            Error::Internal(_) => PyRuntimeError::new_err(message),
        }
    }
}

#[pyfunction]
pub fn require_memory(n_bytes: f64, what: String) -> PyResult<()> {
    Ok(memory::require(n_bytes, || what)?)
}

#[pyfunction]
pub fn release_memory() {
    memory::release();
}

/// The cores that the process's affinity and its own cgroup allow.
#[pyfunction]
pub fn available_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
