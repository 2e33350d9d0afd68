//! A sweep's directory: its files of rows, and the locks on them.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Manifest, manifest};
use crate::Error;
use crate::files::cannot;

/// `runs.csv`, and then the shards' files, as far as there are any.
pub(super) fn row_files(folder: &Path, manifest: &Manifest) -> Result<Vec<PathBuf>, Error> {
    let shards = folder.join("shards");
    let entries = shards
        .exists()
        .then(|| fs::read_dir(&shards))
        .transpose()
        .map_err(cannot("read", &shards))?;
    let paths = entries
        .into_iter()
        .flatten()
        .map_ok(|entry| entry.path())
        .collect::<Result<BTreeSet<_>, _>>();
    let is_csv =
        |path: &PathBuf| path.extension().is_some_and(|kind| kind == "csv") && path.is_file();
    let (runs, suffix) = (folder.join("runs.csv"), manifest.shard_suffix());
    let paths = paths.map_err(cannot("read", &shards))?.into_iter().filter(is_csv).collect_vec();
    if let Some(foreign) = paths.iter().find(|path| !path.to_string_lossy().ends_with(&suffix)) {
        return Err(Error::bad(
            format_args!(
                "`{}` is a shard of another sweep: this one's end in `{suffix}`",
                foreign.display()
            ),
            format_args!(
                "move it out. To see what differs, compare the two sweeps' {}",
                manifest::FILE
            ),
        ));
    }
    Ok(Some(runs).into_iter().filter(is_csv).chain(paths).collect())
}

/// Keeps others from merging the directory, or with `alone` from using it at all, until dropped.
pub(super) fn hold(folder: &Path, alone: bool) -> Result<File, Error> {
    open_locked(&folder.join(".lock"), alone, folder)
}

/// Opens a file to read and add to, and locks it. `guarded` is what the lock is for.
pub(super) fn open_locked(path: &Path, alone: bool, guarded: &Path) -> Result<File, Error> {
    let file = File::options().read(true).append(true).create(true).open(path);
    let file = file.map_err(cannot("write", path))?;
    match if alone { file.try_lock() } else { file.try_lock_shared() } {
        Err(TryLockError::WouldBlock) => Err(Error::bad(
            format_args!("another consa is at work in `{}`", guarded.display()),
            "wait for it to finish",
        )),
        // Some clusters' file systems have no locks, and a sweep needs none to be right.
        _ => Ok(file),
    }
}
