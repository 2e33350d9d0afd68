//! Reading any number of files side by side.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

/// Some of a file's bytes. The file is open only during each read, because a merge may read more
/// shards at once than a process may hold open.
pub(super) struct Stretch {
    pub(super) path: PathBuf,
    pub(super) unread: Range<u64>,
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Range { start, end } = self.unread;
        if start == end {
            return Ok(0);
        }
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(start))?;
        let length = file.take(end - start).read(buffer)?;
        self.unread.start += length as u64;
        Ok(length)
    }
}
