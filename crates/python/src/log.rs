//! Asking why of a log, and drawing it.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::guard::guarded;

#[pyclass(module = "consa._core", frozen)]
pub(crate) struct Log(consa::Log);

#[pymethods]
impl Log {
    #[new]
    fn new(py: Python<'_>, text: String) -> PyResult<Self> {
        guarded(|| Ok(Self(py.detach(|| consa::Log::parse(text))?)))
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        guarded(|| Ok(Self(py.detach(|| consa::Log::read(path))?)))
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn why(&self, py: Python<'_>, agent: &str, term: &str, frame: Option<u32>) -> PyResult<String> {
        guarded(|| Ok(py.detach(|| self.0.why(agent, term, frame))?))
    }

    fn page(&self, py: Python<'_>) -> PyResult<String> {
        guarded(|| Ok(py.detach(|| self.0.page())))
    }
}
