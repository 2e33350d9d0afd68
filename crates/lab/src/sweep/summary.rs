//! Summing a directory's rows up, point by point.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::path::Path;

use itertools::{Itertools, izip};

use super::reading::Baseline;
use super::rows::{Row, line};
use super::{Manifest, Merged, front};
use crate::files::replace_file;
use crate::statistics::Tally;
use crate::{Error, Estimate, report};

/// How many points are summed up in one reading of the rows.
const AT_ONCE: u64 = 100_000;

/// What one point came to, measure by measure.
pub(crate) struct Figures {
    count: u64,
    failed: u64,
    pub(crate) estimates: Vec<Option<Estimate>>,
    /// How many seeds it shares with its baseline, and the changes from that. A baseline has none.
    pairs: u64,
    pub(crate) changes: Vec<Option<Estimate>>,
}

#[derive(Clone)]
struct Tallies {
    failed: u64,
    own: Vec<Tally>,
    changes: Vec<Tally>,
}

/// An estimate's mean and interval.
pub(super) fn cells(estimate: Option<Estimate>) -> [String; 3] {
    let figures = estimate.map_or([None; 3], |it| [Some(it.mean), it.low, it.high]);
    figures.map(|figure| figure.map_or_else(String::new, |figure| figure.to_string()))
}

fn figures(
    (manifest, merged): (&Manifest, &Merged),
    folder: &Path,
    baseline: Option<&Baseline>,
    points: Range<u64>,
) -> Result<Vec<Figures>, Error> {
    let blank = vec![Tally::default(); manifest.measures.len()];
    let blank = Tallies { failed: 0, own: blank.clone(), changes: blank };
    let mut tallies = vec![blank; (points.end - points.start) as usize];
    let base_of = |point| baseline.map(|it| it.of(point, &manifest.vary)).filter(|&it| it != point);
    let bases = BTreeSet::from_iter(points.clone().filter_map(base_of));
    // The rows are in order, so those of one seed stand together.
    let seed_of = |row: &Result<Row, Error>| row.as_ref().map_or(0, |it| manifest.locate(it.run).0);
    for (_, rows) in &manifest.read_rows(&folder.join("runs.csv"))?.chunk_by(seed_of) {
        let mut runs = BTreeMap::new();
        for row in rows {
            let Row { run, measures, .. } = row?;
            let point = manifest.locate(run).1;
            if points.contains(&point) || bases.contains(&point) {
                runs.insert(point, measures);
            }
        }
        for (&point, measures) in runs.range(points.clone()) {
            let Tallies { failed, own, changes } = &mut tallies[(point - points.start) as usize];
            *failed += u64::from(measures.is_none());
            let measures = measures.iter().flatten();
            own.iter_mut().zip(measures.clone()).for_each(|(tally, &value)| tally.add(value));
            let base = base_of(point).and_then(|base| runs.get(&base)?.as_ref());
            for (tally, new, old) in izip!(changes, measures, base.into_iter().flatten()) {
                tally.add(new - old);
            }
        }
    }
    // A measure is a rate only if it is one at every point.
    let sum_up = |Tallies { failed, own, changes }: Tallies| Figures {
        count: own[0].count,
        failed,
        estimates: izip!(&own, &merged.overall)
            .map(|(it, all)| it.estimate(all.is_rate()))
            .collect(),
        pairs: changes[0].count,
        changes: izip!(&changes, &merged.overall).map(|(it, all)| it.change(all)).collect(),
    };
    Ok(tallies.into_iter().map(sum_up).collect())
}

/// Writes `summary.csv`, any front, and `report.html`.
pub(super) fn write(manifest: &Manifest, folder: &Path, merged: &Merged) -> Result<(), Error> {
    // A half-finished sweep of a vast grid has reached only its first points.
    let (reached, baseline) =
        (manifest.points().min(merged.last), manifest.reading.baseline(&manifest.vary)?);
    let from = |start: u64| {
        figures((manifest, merged), folder, baseline.as_ref(), start..reached.min(start + AT_ONCE))
    };
    let first = from(0)?;
    replace_file(&folder.join("summary.csv"), |out| {
        let own = ["measure", "count", "mean", "low", "high", "failed"].into_iter();
        let paired = baseline.iter().flat_map(|_| ["pairs", "change", "change_low", "change_high"]);
        out.write_all(&line(manifest.varied_columns().chain(own.chain(paired).map(String::from))))?;
        for start in (0..reached).step_by(AT_ONCE as usize) {
            let later = (start > 0).then(|| from(start)).transpose().map_err(io::Error::other)?;
            let points = (start..).zip(later.as_ref().unwrap_or(&first));
            for (point, it) in points.filter(|(_, it)| it.count + it.failed > 0) {
                for (name, &estimate, &change) in
                    izip!(&manifest.measures, &it.estimates, &it.changes)
                {
                    let mut row = manifest.vary.values(point);
                    row.extend([name.clone(), it.count.to_string()]);
                    row.extend(cells(estimate).into_iter().chain([it.failed.to_string()]));
                    if baseline.is_some() {
                        row.extend([it.pairs.to_string()].into_iter().chain(cells(change)));
                    }
                    out.write_all(&line(row))?;
                }
            }
        }
        Ok(())
    })?;
    let aim = manifest.reading.aim(&manifest.measures)?;
    let front = aim.map(|aim| (front::find(manifest, &first, aim), aim.0));
    let front = front.as_ref().map(|(points, aim)| (&points[..], *aim));
    front.into_iter().try_for_each(|front| front::write(manifest, folder, front, &first))?;
    replace_file(&folder.join("report.html"), |out| {
        out.write_all(report::page(manifest, &first, merged, front).as_bytes())
    })
}
