//! Gathering a directory's rows into `runs.csv`, and summing them up.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::{fs, io};

use itertools::{Itertools, izip};

use super::Manifest;
use super::folder::{hold, row_files};
use super::rows::{Row, line};
use crate::files::{Draft, cannot, replace_file};
use crate::statistics::Tally;
use crate::{Error, Estimate, report};

/// How many points are summed up in one reading of the rows.
const AT_ONCE: u64 = 100_000;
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
    last: u64,
    /// Each measure over the whole sweep.
    pub(crate) overall: Vec<Tally>,
}

type Rows<'m> = Box<dyn Iterator<Item = Result<Row, Error>> + 'm>;

/// Puts the shards' rows into `runs.csv` in order, and writes `summary.csv` and `report.html`.
///
/// # Errors
/// If the directory is not a sweep's, is in use or damaged, or two rows for one run differ. Then
/// no row is lost.
pub fn merge(folder: &Path) -> Result<Merged, Error> {
    let (manifest, _hold) = (Manifest::read(folder)?, hold(folder, true)?);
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
    summarise(&manifest, folder, &merged).map(|()| merged)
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

    /// One point's estimates. A measure is a rate only if it is one at every point.
    fn estimates(&self, tallies: &[Tally]) -> Vec<Option<Estimate>> {
        tallies.iter().zip(&self.overall).map(|(own, all)| own.estimate(all.is_rate())).collect()
    }
}

/// For each of some points: how many runs failed, and each measure's tally.
fn tally(
    manifest: &Manifest,
    folder: &Path,
    points: Range<u64>,
) -> Result<Vec<(u64, Vec<Tally>)>, Error> {
    let mut tallies = vec![
        (0, vec![Tally::default(); manifest.measures.len()]);
        (points.end - points.start) as usize
    ];
    for row in manifest.read_rows(&folder.join("runs.csv"))? {
        let Row { run, measures, .. } = row?;
        let place = manifest.locate(run).1.checked_sub(points.start);
        match (place.and_then(|place| tallies.get_mut(place as usize)), measures) {
            (Some((_, own)), Some(measures)) => {
                own.iter_mut().zip(measures).for_each(|(tally, value)| tally.add(value))
            }
            (Some((failed, _)), None) => *failed += 1,
            (None, _) => {}
        }
    }
    Ok(tallies)
}

fn summarise(manifest: &Manifest, folder: &Path, merged: &Merged) -> Result<(), Error> {
    // A half-finished sweep of a vast grid has reached only its first points.
    let reached = manifest.points().min(merged.last);
    let first = tally(manifest, folder, 0..reached.min(AT_ONCE))?;
    replace_file(&folder.join("summary.csv"), |out| {
        let varied = manifest.columns().into_iter().skip(3).take(manifest.vary.0.len());
        out.write_all(&line(
            varied.chain(["measure", "count", "mean", "low", "high", "failed"].map(String::from)),
        ))?;
        for start in (0..reached).step_by(AT_ONCE as usize) {
            let later = (start > 0)
                .then(|| tally(manifest, folder, start..reached.min(start + AT_ONCE)))
                .transpose()
                .map_err(io::Error::other)?;
            for (point, (failed, tallies)) in (start..).zip(later.as_ref().unwrap_or(&first)) {
                let measures = izip!(&manifest.measures, tallies, merged.estimates(tallies));
                for (name, tally, estimate) in measures.filter(|it| it.1.count + failed > 0) {
                    let figures = estimate
                        .map_or([None; 3], |it| [Some(it.mean), it.low, it.high])
                        .map(|figure| figure.map_or_else(String::new, |figure| figure.to_string()));
                    let cells = [
                        manifest.vary.values(point),
                        vec![name.clone(), tally.count.to_string()],
                        figures.into(),
                        vec![failed.to_string()],
                    ];
                    out.write_all(&line(cells.concat()))?;
                }
            }
        }
        Ok(())
    })?;
    let estimates = first.iter().map(|(_, tallies)| merged.estimates(tallies)).collect_vec();
    replace_file(&folder.join("report.html"), |out| {
        out.write_all(report::page(manifest, &estimates, merged).as_bytes())
    })
}
