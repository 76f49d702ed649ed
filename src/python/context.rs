//! Running Rust work from Python: threads, signals, progress and errors.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::exec::{self, Control};
use crate::{Error, Result, memory};

pyo3::import_exception!(intdim._errors, RowError);

/// The threads of one computation.
#[pyclass(frozen, module = "intdim._core")]
pub struct ThreadPool {
    threads: rayon::ThreadPool,
    /// Reaches all that the workers compute, since they cannot see signals.
    workers: Control,
}

#[pymethods]
impl ThreadPool {
    #[new]
    fn new(n_threads: usize) -> PyResult<Self> {
        Ok(Self { threads: exec::thread_pool(n_threads)?, workers: Control::default() })
    }

    /// [`exec::with_workers`], for Python's functions. `work` must catch its own exceptions.
    fn with_workers(
        &self,
        py: Python,
        n_workers: usize,
        work: Py<PyAny>,
        lead: Py<PyAny>,
    ) -> PyResult<Py<PyAny>> {
        let work = || {
            Python::attach(|py| work.call0(py).map_or_else(|e| e.write_unraisable(py, None), drop));
        };
        let lead = || Python::attach(|py| lead.call0(py));
        py.detach(|| exec::with_workers(&self.threads, n_workers, work, lead))
    }

    /// Makes the workers' calls of the core raise `KeyboardInterrupt`, now and from now on.
    fn cancel_workers(&self) {
        self.workers.cancel();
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
        let (ThreadPool { threads: pool, workers }, report) = (self.pool.get(), &self.report);
        if pool.current_thread_index().is_some() {
            return Ok(self.py().detach(|| exec::run_here(work, &workers.unreported()))?);
        }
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
