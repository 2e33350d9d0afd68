//! Files that a command writes as it goes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use consa_lab::Draft;

use super::Failure;
use super::interrupt::is_interrupted;

/// A file in the writing.
pub(super) enum Output<'p> {
    /// A file that is there already stays as it is until the new one is whole.
    Replacing(&'p Path, Draft),
    /// A new file can be watched as it grows, and a pipe or a device cannot be replaced.
    Direct(&'p Path, BufWriter<File>),
}

impl<'p> Output<'p> {
    /// `is_input` says which files must not be written over.
    pub(super) fn create(
        path: &'p Path,
        is_input: impl Fn(&Path) -> bool,
    ) -> Result<Self, Failure> {
        refuse_input(path, is_input)?;
        // From here on, the first Ctrl-C only asks to stop.
        is_interrupted();
        if path.is_file() {
            return Ok(Self::Replacing(path, Draft::beside(path).map_err(Failure::bad_input)?));
        }
        let file = File::create(path).map_err(|error| Failure::cannot_write(path, error))?;
        Ok(Self::Direct(path, BufWriter::new(file)))
    }

    pub(super) fn write(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (path, result) = match self {
            Self::Replacing(path, draft) => (path, write(&mut draft.out)),
            Self::Direct(path, file) => (path, write(file)),
        };
        result.map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::cannot_write(path, error),
        })
    }

    pub(super) fn finish(mut self) -> Result<(), Failure> {
        self.write(|out| out.flush())?;
        match self {
            Self::Replacing(_, draft) => draft.replace().map_err(Failure::bad_input),
            Self::Direct(..) => Ok(()),
        }
    }
}

pub(super) fn refuse_input(path: &Path, is_input: impl Fn(&Path) -> bool) -> Result<(), Failure> {
    if is_input(path) {
        return Err(Failure::cannot_write(path, "it is one of the files that were read"));
    }
    Ok(())
}

/// Whether two paths name one file, which need not exist yet.
pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    place(a) == place(b)
}
