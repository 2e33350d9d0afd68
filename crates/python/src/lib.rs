//! The native part of the Python package, `consa._core`. It uses the facade and nothing behind it.
//!
//! It holds what needs Rust's types or speed. All that users see is in the Python beside it, and
//! `consa/_core.pyi` gives the types of what is here.

mod encoder;
mod episode;
mod guard;
mod log;
mod term;
mod world;

use std::ffi::OsString;

use pyo3::prelude::*;

use crate::guard::guarded;

/// A mind makes and drops many small terms, which this does faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Is the `consa` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| consa::command(launcher, arguments))
}

/// Panics as a fault in the engine would, so that what comes of one can be tested.
#[pyfunction]
fn panic(message: &str) -> PyResult<()> {
    guarded(|| panic!("{message}"))
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(panic, module)?)?;
    module.add_function(wrap_pyfunction!(encoder::outline, module)?)?;
    module.add_class::<encoder::Encoder>()?;
    module.add_class::<episode::Episode>()?;
    module.add_class::<log::Log>()?;
    module.add_class::<term::Term>()?;
    module.add_class::<world::World>()
}
