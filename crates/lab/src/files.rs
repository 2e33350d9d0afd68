//! Files that are never left half written, and errors that name them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// Writes a file beside `path`, and then puts it in that one's place. A pipe or a device is
/// written to as it is.
///
/// # Errors
/// If it cannot be written, in which case any file that was there is untouched.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    if path.exists() && !path.is_file() {
        let written = File::create(path).and_then(|mut file| write(&mut file));
        return written.map_err(cannot("write", path));
    }
    let mut draft = Draft::beside(path)?;
    write(&mut draft.out).map_err(cannot("write", path))?;
    draft.replace()
}

/// A file in the writing, under a name of its own. If it is dropped, it is gone.
pub struct Draft {
    /// Where to write.
    pub out: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl Draft {
    /// A draft of the file at `path` or, if that is a link, of the file that it leads to.
    ///
    /// # Errors
    /// If its folder cannot be written in.
    pub fn beside(path: &Path) -> Result<Self, Error> {
        let path = path
            .canonicalize()
            .ok()
            .filter(|_| path.is_symlink())
            .unwrap_or_else(|| path.to_owned());
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made as any file is, so that it gets the usual permissions, or those of the one before.
        let file = tempfile::Builder::new().make_in(folder, |name| {
            let file = File::create_new(name)?;
            path.metadata()
                .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
                .map(|()| file)
        });
        Ok(Self { out: BufWriter::new(file.map_err(cannot("write", &path))?), path })
    }

    /// Puts the draft in the file's place.
    ///
    /// # Errors
    /// If it cannot be written, in which case any file that was there is untouched.
    pub fn replace(self) -> Result<(), Error> {
        let path = &self.path.clone();
        self.finish()
            .and_then(|file| Ok(file.persist(path).map(drop)?))
            .map_err(cannot("write", path))
    }

    /// Takes the place unless a file is there already.
    pub(crate) fn offer(self) -> Result<(), Error> {
        let path = &self.path.clone();
        match self.finish().and_then(|file| Ok(file.persist_noclobber(path)?)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                Err(cannot("write", path)(error))
            }
            _ => Ok(()),
        }
    }

    fn finish(self) -> io::Result<NamedTempFile> {
        let file = self.out.into_inner()?;
        file.as_file().sync_all().map(|()| file)
    }
}

pub(crate) fn cannot(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let help = match error.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => {
                "the disk is full. What was finished is kept: make room, and give the same command again"
            }
            _ => "check the path and its permissions",
        };
        Error::bad(format_args!("cannot {verb} `{}`: {error}", path.display()), help)
    }
}
