//! Terms, and the Python values that stand for them.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyList, PyMapping, PyString, PyTuple};

use crate::guard::{Failure, guarded};

/// How deeply a term that is built in Python may nest.
const MAX_DEPTH: usize = 100;

/// A fact, a goal or an action: a name with arguments.
///
/// `Term("at", "crate", [3, 4])` is `at(crate, [3, 4])`. A string among the arguments is a name,
/// whatever it holds, so text from a user is never read as logic. `~term` says that it is not so.
#[pyclass(module = "consa", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Term(pub(crate) consa::Term);

#[pymethods]
impl Term {
    #[new]
    #[pyo3(signature = (name, *args))]
    fn new(name: &str, args: &Bound<'_, PyTuple>) -> PyResult<Self> {
        let args = args.iter().map(|arg| term_of(&arg, MAX_DEPTH - 1));
        Ok(Self(consa::Term::new(name, args.collect::<PyResult<Vec<_>>>()?)))
    }

    /// Reads a term as a world file would write it.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        guarded(|| Ok(Self(text.parse()?)))
    }

    /// Its name, unless it is a number, a list or a variable.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// Its arguments, each a number, a string, a list or a term.
    #[getter]
    fn args<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.args().map(|it| value_of(py, it)).collect::<PyResult<Vec<_>>>()?)
    }

    /// Whether it has no variable.
    #[getter]
    fn is_ground(&self) -> bool {
        self.0.is_ground()
    }

    #[classattr]
    fn __match_args__() -> (&'static str, &'static str) {
        ("name", "args")
    }

    fn __invert__(&self) -> Self {
        Self(!self.0.clone())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Term.parse({})", PyString::new(py, &self.__str__()).repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("parse")?, (self.__str__(),)))
    }
}

/// A fact, a goal or an action that is given to a call: a term, or its text.
pub(crate) fn read(given: &Bound<'_, PyAny>) -> Result<consa::Term, Failure> {
    match given.cast::<Term>() {
        Ok(term) => Ok(term.get().0.clone()),
        Err(_) => Ok(given.cast::<PyString>().map_err(PyErr::from)?.to_str()?.parse()?),
    }
}

fn fits_within(term: &consa::Term, depth: usize) -> bool {
    let mut parts = term.as_list().into_iter().flatten().chain(term.args());
    depth > 0 && parts.all(|part| fits_within(&part, depth - 1))
}

/// The term that an argument stands for.
fn term_of(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<consa::Term> {
    let too_deep = || PyValueError::new_err(format!("a term nests at most {MAX_DEPTH} deep"));
    if depth == 0 {
        Err(too_deep())
    } else if let Ok(term) = value.cast::<Term>() {
        Some(&term.get().0).filter(|it| fits_within(it, depth)).cloned().ok_or_else(too_deep)
    } else if let Ok(name) = value.cast::<PyString>() {
        Ok(name.to_str()?.into())
    } else if value.is_instance_of::<PyBool>() {
        Ok(value.is_truthy()?.to_string().into())
    } else if value.hasattr("tolist")? {
        // NumPy's arrays and scalars.
        term_of(&value.call_method0("tolist")?, depth - 1)
    } else if let Ok(whole) = value.extract::<i64>() {
        Ok(whole.into())
    } else if let Ok(number) = value.extract::<f64>() {
        Ok(number.into())
    } else if value.hasattr("__getitem__")?
        && !value.is_instance_of::<PyBytes>()
        && value.cast::<PyMapping>().is_err()
    {
        let items = value.try_iter()?.map(|item| term_of(&item?, depth - 1));
        Ok(consa::Term::list(items.collect::<PyResult<Vec<_>>>()?))
    } else {
        let kind = value.get_type().name()?;
        Err(PyTypeError::new_err(format!(
            "a term's argument is a string, a number, a list or a term, and not {kind}"
        )))
    }
}

/// A number, a name or a list as Python's own, and anything else as a [`Term`].
pub(crate) fn value_of(py: Python<'_>, term: consa::Term) -> PyResult<Bound<'_, PyAny>> {
    value_within(py, term, MAX_DEPTH)
}

fn value_within(py: Python<'_>, term: consa::Term, depth: usize) -> PyResult<Bound<'_, PyAny>> {
    if let Some(whole) = term.as_integer() {
        whole.into_bound_py_any(py)
    } else if let Some(number) = term.as_number() {
        number.into_bound_py_any(py)
    } else if let Some(name) = term.name().filter(|_| term.args().len() == 0) {
        name.into_bound_py_any(py)
    } else if let Some(items) = term.as_list().filter(|_| depth > 0) {
        let items = items.into_iter().map(|item| value_within(py, item, depth - 1));
        PyList::new(py, items.collect::<PyResult<Vec<_>>>()?).map(Bound::into_any)
    } else {
        Term(term).into_bound_py_any(py)
    }
}
