//! Gathering a directory's rows into `runs.csv`.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::{fs, io};

use itertools::Itertools;

use super::folder::{hold, row_files};
use super::rows::{Row, line};
use super::{Manifest, Reading, summary};
use crate::Error;
use crate::files::{Draft, cannot};
use crate::statistics::Tally;

/// How many gaps are named.
const NAMED: usize = 8;

/// What a merge found.
#[derive(Debug, Default)]
pub struct Merged {
    /// The runs that have a row.
    pub runs: u64,
    /// Those of them that failed.
    pub failed: u64,
    /// Those of them that breached an invariant.
    pub violated: u64,
    /// The rows that repeated another, and were dropped.
    pub duplicates: u64,
    /// The runs that have no row.
    pub missing: u64,
    /// The first few stretches of those.
    pub gaps: Vec<RangeInclusive<u64>>,
    /// The highest run that has a row.
    pub(super) last: u64,
    /// Each measure over the whole sweep.
    pub(crate) overall: Vec<Tally>,
}

type Rows<'m> = Box<dyn Iterator<Item = Result<Row, Error>> + 'm>;

/// Puts the shards' rows into `runs.csv` in order, and writes `summary.csv` and `report.html`.
///
/// # Errors
/// If the directory is not a sweep's, is in use or damaged, or two rows for one run differ. Then
/// no row is lost.
pub fn merge(folder: &Path, reading: &Reading) -> Result<Merged, Error> {
    let (manifest, _hold) = (Manifest::read(folder)?, hold(folder, true)?);
    let manifest = manifest.read_as(reading, folder)?;
    let (files, runs) = (row_files(folder, &manifest)?, folder.join("runs.csv"));
    let (mut sources, mut is_tidy) = (Vec::<Rows<'_>>::new(), files == [runs.clone()]);
    for path in &files {
        let rows = manifest.read_rows(path)?;
        if rows.process_results(|rows| rows.map(|row| row.run).is_sorted_by(|a, b| a < b))? {
            sources.push(Box::new(manifest.read_rows(path)?));
        } else {
            // A gap was filled late, or somebody has sorted the file. Only then is one held in memory.
            let rows: Vec<Row> = manifest.read_rows(path)?.try_collect()?;
            sources.push(Box::new(rows.into_iter().sorted_by_key(|row| row.run).map(Ok)));
            is_tidy = false;
        }
    }
    let run_of = |row: &Result<Row, Error>| row.as_ref().map_or(0, |row| row.run);
    let rows = sources.into_iter().kmerge_by(|a, b| run_of(a) < run_of(b));
    let merged = if is_tidy {
        gather(rows, &manifest, &mut io::sink(), &runs)?
    } else {
        let mut draft = Draft::beside(&runs)?;
        let merged = gather(rows, &manifest, &mut draft.out, &runs)?;
        draft.replace()?;
        files
            .iter()
            .filter(|path| **path != runs)
            .try_for_each(|path| fs::remove_file(path).map_err(cannot("remove", path)))?;
        // It stays if anything else has been put there.
        let _ = fs::remove_dir(folder.join("shards"));
        merged
    };
    summary::write(&manifest, folder, &merged).map(|()| merged)
}

/// Writes sorted rows without their duplicates, and counts what is missing.
fn gather(
    rows: impl Iterator<Item = Result<Row, Error>>,
    manifest: &Manifest,
    out: &mut impl io::Write,
    path: &Path,
) -> Result<Merged, Error> {
    let overall = vec![Tally::default(); manifest.measures.len()];
    let (mut merged, mut before) = (Merged { overall, ..Merged::default() }, Vec::new());
    out.write_all(&line(manifest.columns())).map_err(cannot("write", path))?;
    for row in rows {
        let Row { run, measures, line } = row?;
        if run == merged.last && line != before {
            let [a, b] = [before, line].map(|line| String::from_utf8_lossy(&line).into_owned());
            let message =
                format!("run {run} has duplicate rows that differ:\n  {a}  {}", b.trim_end());
            return Err(Error::bad(message, "delete both, and sweep again"));
        } else if run == merged.last {
            merged.duplicates += 1;
            continue;
        }
        merged.note_gap(merged.last + 1..run);
        (merged.runs, merged.failed) =
            (merged.runs + 1, merged.failed + u64::from(measures.is_none()));
        for (tally, &value) in merged.overall.iter_mut().zip(measures.iter().flatten()) {
            tally.add(value);
        }
        let violations = measures.and_then(|measures| measures.last().copied());
        merged.violated += u64::from(violations.is_some_and(|count| count > 0.0));
        out.write_all(&line).map_err(cannot("write", path))?;
        (merged.last, before) = (run, line);
    }
    merged.note_gap(merged.last + 1..manifest.runs().saturating_add(1));
    Ok(merged)
}

impl Merged {
    fn note_gap(&mut self, gap: Range<u64>) {
        self.missing += gap.end - gap.start;
        if !gap.is_empty() && self.gaps.len() < NAMED {
            self.gaps.push(gap.start..=gap.end - 1);
        }
    }
}
