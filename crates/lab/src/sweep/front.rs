//! The front: the points that no other beats both in an outcome and in messages, each with a config.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::Manifest;
use super::design::{CASE, NO_CASE};
use super::rows::line;
use super::summary::{Figures, cells};
use crate::files::{cannot, replace_file};
use crate::{Config, Error};

/// The points on the front, those with the fewest messages first. Of equals, the first is kept.
pub(super) fn find(
    manifest: &Manifest,
    figures: &[Figures],
    (aim, sign): (usize, f64),
) -> Vec<u64> {
    let means = (0..).zip(figures).filter_map(|(point, own)| {
        Some((own.estimates[manifest.messages()?]?.mean, sign * own.estimates[aim]?.mean, point))
    });
    let ordered = means.sorted_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut best = f64::NEG_INFINITY;
    let is_better = |&(_, outcome, _): &(f64, f64, u64)| {
        let before = best;
        best = best.max(outcome);
        outcome > before
    };
    ordered.filter(is_better).map(|it| it.2).collect()
}

/// Where a point's config goes, within the directory.
pub(crate) fn config_path(point: u64) -> String {
    format!("front/{}.ron", point + 1)
}

fn config(manifest: &Manifest, point: u64) -> String {
    let names = manifest.vary.0.iter().map(|axis| axis.name.clone());
    let (cases, set): (Vec<_>, _) =
        names.zip(manifest.vary.values(point)).partition(|it| manifest.varies_case && it.0 == CASE);
    let varied = cases.into_iter().map(|(_, case)| case).find(|case| case != NO_CASE);
    let case = varied.or(manifest.case.clone()).map(|case| format!(", with --case {case}"));
    let comments = vec![
        format!(
            "The varied values of one point of a sweep of {}{}.",
            manifest.world,
            case.unwrap_or_default()
        ),
        "Give any --case, --config and --set that the sweep had beside it.".to_owned(),
    ];
    Config { comments, set, rules: Vec::new() }.to_string()
}

/// Writes `front.csv` and the configs. Those of an earlier front go, unless they have been edited.
pub(super) fn write(
    manifest: &Manifest,
    folder: &Path,
    (front, aim): (&[u64], usize),
    figures: &[Figures],
) -> Result<(), Error> {
    let home = folder.join("front");
    fs::create_dir_all(&home).map_err(cannot("make", &home))?;
    for path in fs::read_dir(&home).map_err(cannot("read", &home))?.flatten().map(|it| it.path()) {
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok());
        let point = number.and_then(|it| it.checked_sub(1)).filter(|it| !front.contains(it));
        if point.is_some_and(|it| fs::read_to_string(&path).ok() == Some(config(manifest, it))) {
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
    }
    for (point, path) in front.iter().map(|&it| (it, folder.join(config_path(it)))) {
        if !path.exists() {
            replace_file(&path, |out| out.write_all(config(manifest, point).as_bytes()))?;
        }
    }
    replace_file(&folder.join("front.csv"), |out| {
        let own = ["messages", "measure", "mean", "low", "high", "config"].map(String::from);
        out.write_all(&line(manifest.varied_columns().chain(own)))?;
        front.iter().try_for_each(|&point| {
            let estimates = &figures[point as usize].estimates;
            let [messages, ..] = cells(manifest.messages().and_then(|it| estimates[it]));
            let own = [messages, manifest.measures[aim].clone()].into_iter();
            let own = own.chain(cells(estimates[aim])).chain([config_path(point)]);
            out.write_all(&line(manifest.vary.values(point).into_iter().chain(own)))
        })
    })
}
