//! How a call into the engine ends badly: with an error, a panic or Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;

pyo3::import_exception!(consa._errors, Error);
pyo3::import_exception!(consa._errors, Panic);

/// How often a long call looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(20);
/// That of a main thread, so that whatever the command can run, this can.
const STACK: usize = 8 << 20;

/// An error on its way to Python.
pub(crate) struct Failure(PyErr);

impl Failure {
    /// A mistake in a call, after which all else can go on.
    pub(crate) fn slip(problem: impl std::fmt::Display, remedy: &str) -> Self {
        let text = format!("error: {problem}\n  = help: {remedy}");
        Self(Error::new_err((text, None::<String>, None::<u32>, None::<u32>, remedy.to_owned())))
    }
}

impl From<consa::Error> for Failure {
    fn from(error: consa::Error) -> Self {
        let place = error.place();
        Self(Error::new_err((
            error.to_string(),
            place.map(|it| it.0.to_owned()),
            place.map(|it| it.1),
            place.map(|it| it.2),
            error.remedy().map(str::to_owned),
            error.is_fatal(),
        )))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Does `work`. A panic becomes `consa.Panic`, since PyO3's own gets past `except Exception`.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> PyResult<T> {
    let result = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Panic::new_err(message.to_owned())
    });
    Ok(result??)
}

/// Does long `work` on a thread of its own, with the interpreter's lock released. Python handles signals
/// meanwhile, and if a handler raises, `work`'s flag is set and that is what comes of the call.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let stop = &AtomicBool::new(false);
    let wait = || {
        std::thread::scope(|scope| {
            let (running, ended) = channel::<()>();
            let worker = std::thread::Builder::new().stack_size(STACK);
            let worker = worker.spawn_scoped(scope, move || (work(stop), running).0);
            let (worker, mut signalled) = (worker.map_err(PyErr::from)?, Ok(()));
            while signalled.is_ok() && ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                signalled = Python::attach(|py| py.check_signals());
            }
            stop.store(true, Ordering::Relaxed);
            let result = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            signalled.map_err(Failure).and(result)
        })
    };
    guarded(|| py.detach(wait))
}
