//! Sweeps: every point of a grid on every seed, into a directory that can be resumed and shared.

mod design;
mod folder;
mod front;
mod manifest;
mod merge;
mod reading;
mod rows;
mod shard;
mod stretch;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use fixedbitset::FixedBitSet;

pub use self::design::{Design, Trial};
use self::folder::{hold, row_files};
pub(crate) use self::front::config_path;
pub(crate) use self::manifest::Manifest;
pub use self::merge::{Merged, merge};
pub use self::reading::Reading;
use self::rows::Appender;
pub use self::shard::Shard;
pub(crate) use self::summary::Figures;
use crate::Error;
use crate::files::cannot;

/// A sweep whose directory is ready.
pub struct Sweep {
    design: Design,
    folder: PathBuf,
}

impl Sweep {
    /// Makes `folder` this sweep's, or checks that it is.
    ///
    /// # Errors
    /// Bad input, or a directory that holds another sweep.
    pub fn open(mut design: Design, reading: Reading, folder: &Path) -> Result<Self, Error> {
        design.manifest.reading = reading;
        design.manifest.claim(folder)?;
        Ok(Self { design, folder: folder.to_owned() })
    }

    /// How many runs the whole sweep has.
    pub fn runs(&self) -> u64 {
        self.design.manifest.runs()
    }

    /// Does the runs that the directory lacks: all of them, or one shard's. `progress` is told
    /// how many of those are done, and out of how many, first before any is run. Gives how many
    /// failed.
    ///
    /// # Errors
    /// If the directory is in use, damaged or cannot be written, or the world's files change.
    pub fn run(
        &self,
        shard: Option<Shard>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<u64, Error> {
        let (manifest, _hold) = (&self.design.manifest, hold(&self.folder, shard.is_none())?);
        let path = match shard {
            None => self.folder.join("runs.csv"),
            Some(Shard { index, count }) => {
                let shards = self.folder.join("shards");
                fs::create_dir_all(&shards).map_err(cannot("make", &shards))?;
                shards.join(format!("{index}-of-{count}{}", manifest.shard_suffix()))
            }
        };
        let (mut appender, mut present) = (Appender::open(path, manifest)?, FixedBitSet::new());
        let (shard, mut done, mut failed) = (shard.unwrap_or(Shard { index: 1, count: 1 }), 0, 0);
        for path in row_files(&self.folder, manifest)? {
            for row in manifest.read_rows(&path)? {
                let run = row?.run;
                done += u64::from(!present.contains(run as usize) && shard.has(run, manifest));
                present.grow_and_insert(run as usize);
            }
        }
        let total = shard.size(manifest);
        progress(done, total);
        let due = (1..=manifest.runs())
            .filter(|&run| shard.has(run, manifest) && !present.contains(run as usize));
        self.design.run(due, &AtomicBool::new(false), |run, outcome| {
            appender.add(&manifest.row(run, &outcome))?;
            (done, failed) = (done + 1, failed + u64::from(outcome.is_err()));
            progress(done, total);
            Ok(())
        })?;
        Ok(failed)
    }
}
