//! `manifest.json`: which experiment a directory holds.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::{fs, io};

use consa_engine::Blueprint;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::reading::Reading;
use crate::files::{Draft, cannot, replace_file};
use crate::{Error, Grid};

/// The version of the sweep directory's format.
const FORMAT: u64 = 1;
pub(super) const FILE: &str = "manifest.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    format: u64,
    version: String,
    pub(crate) world: String,
    pub(crate) about: String,
    pub(crate) case: Option<String>,
    /// Every parameter and setting that is not varied.
    pub(crate) fixed: BTreeMap<String, String>,
    frames: Option<u32>,
    /// A hash of the text of the world's files.
    pub(super) files: String,
    pub(crate) vary: Grid,
    pub(crate) seeds: u64,
    pub(crate) measures: Vec<String>,
    /// Whether the axis `case` goes through the world's cases, and is no parameter of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) varies_case: bool,
    #[serde(default, skip_serializing_if = "Reading::is_empty")]
    pub(crate) reading: Reading,
}

/// A hash of a world's files that is the same wherever they lie, and however their lines end.
pub(super) fn fingerprint(world: &Blueprint) -> String {
    let mut hash = Xxh3::new();
    world.world_texts().flat_map(str::lines).for_each(|line| line.trim_end().hash(&mut hash));
    format!("{:016x}", hash.finish())
}

impl Manifest {
    pub(super) fn new(world: &Blueprint, frames: Option<u32>, vary: Grid, seeds: u64) -> Self {
        let fixed = world.values().filter(|(name, _)| vary.0.iter().all(|axis| axis.name != *name));
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            world: world.name.clone(),
            about: world.about.clone(),
            case: world.case.clone(),
            fixed: fixed.map(|(name, value)| (name.to_owned(), value.to_string())).collect(),
            frames,
            files: fingerprint(world),
            measures: world.measure_names().map(String::from).collect(),
            vary,
            seeds,
            varies_case: false,
            reading: Reading::default(),
        }
    }

    /// What ends the name of each shard's file, so that another sweep's cannot be merged in.
    pub(super) fn shard_suffix(&self) -> String {
        let identity =
            serde_json::to_vec(&Self { seeds: 0, reading: Reading::default(), ..self.clone() })
                .expect("it is plain data");
        format!(".{:08x}.csv", xxh3_64(&identity) as u32)
    }

    pub(crate) fn points(&self) -> u64 {
        self.vary.points().unwrap_or(u64::MAX)
    }

    pub(crate) fn runs(&self) -> u64 {
        self.points().saturating_mul(self.seeds)
    }

    /// A run's seed and point. Runs count from 1, and go through every point before the next seed.
    pub(crate) fn locate(&self, run: u64) -> (u64, u64) {
        ((run - 1) / self.points() + 1, (run - 1) % self.points())
    }

    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        let text = fs::read_to_string(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::bad(
                format_args!("`{}` has no {FILE}", folder.display()),
                "name a directory that `consa sweep --out` made",
            ),
            _ => cannot("read", &path)(error),
        })?;
        let damaged = |error| {
            Error::bad(
                format_args!("`{}` is damaged: {error}", path.display()),
                "restore it, or sweep into a new directory",
            )
        };
        let value: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
        if value["format"] != FORMAT {
            let message = format!(
                "`{}` is in format {}, and this consa reads format {FORMAT}",
                path.display(),
                value["format"]
            );
            return Err(Error::bad(message, "use the version of consa that it names"));
        }
        serde_json::from_value(value).map_err(damaged)
    }

    /// Makes the directory this experiment's, or checks that it is. More seeds extend it.
    pub(super) fn claim(&self, folder: &Path) -> Result<(), Error> {
        self.check_reading()?;
        let path = folder.join(FILE);
        fs::create_dir_all(folder).map_err(cannot("make", folder))?;
        let foreign = ["runs.csv", "summary.csv", "report.html"]
            .into_iter()
            .find(|name| folder.join(name).exists());
        if !path.exists() {
            if let Some(name) = foreign {
                return Err(Error::bad(
                    format_args!("`{}` has a {name}, but no {FILE}", folder.display()),
                    "sweep into another directory",
                ));
            }
            // Shards that start together all try, and one succeeds.
            let mut draft = Draft::beside(&path)?;
            self.write(&mut draft.out).map_err(cannot("write", &path))?;
            draft.offer()?;
        }
        let held = Self::read(folder)?;
        let differences = held.differences(self);
        if !differences.is_empty() {
            let message = format!(
                "`{}` holds another sweep:\n  {}",
                folder.display(),
                differences.join("\n  ")
            );
            return Err(Error::bad(
                message,
                "give the command that made it, with as many seeds or more, or choose another `--out`",
            ));
        }
        let wanted = Self { reading: self.reading.or(&held.reading), ..self.clone() };
        let is_same = wanted.seeds == held.seeds && wanted.reading == held.reading;
        if is_same { Ok(()) } else { replace_file(&path, |out| wanted.write(out)) }
    }

    fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string_pretty(self)?)
    }

    fn check_reading(&self) -> Result<(), Error> {
        self.reading.baseline(&self.vary).and(self.reading.aim(&self.measures)).map(drop)
    }

    /// The same sweep, with any new way to read it, which its directory then keeps.
    pub(super) fn read_as(self, reading: &Reading, folder: &Path) -> Result<Self, Error> {
        let manifest = Self { reading: reading.or(&self.reading), ..self };
        manifest.check_reading()?;
        if !reading.is_empty() {
            replace_file(&folder.join(FILE), |out| manifest.write(out))?;
        }
        Ok(manifest)
    }

    /// The place of the measure `messages`.
    pub(crate) fn messages(&self) -> Option<usize> {
        self.measures.iter().position(|name| name == "messages")
    }

    fn differences(&self, wanted: &Self) -> Vec<String> {
        let or_none = |value: Option<String>| value.unwrap_or_else(|| "not set".to_owned());
        let facets = |it: &Self| {
            [
                ("the version of consa", it.version.clone()),
                ("the world", it.world.clone()),
                ("the case", or_none(it.case.clone())),
                ("`--vary`", it.vary.0.iter().join(" ")),
                ("`--frames`", or_none(it.frames.map(|frames| frames.to_string()))),
            ]
            .map(|(what, value)| (what.to_owned(), value))
        };
        let mut pairs: Vec<_> = facets(self)
            .into_iter()
            .zip(facets(wanted))
            .map(|((what, there), (_, here))| (what, there, here))
            .collect();
        if self.world == wanted.world
            && self.vary.0.iter().map(|axis| &axis.name).eq(wanted
                .vary
                .0
                .iter()
                .map(|axis| &axis.name))
        {
            let names = self.fixed.keys().merge(wanted.fixed.keys()).dedup();
            pairs.extend(names.map(|name| {
                (
                    format!("`{name}`"),
                    or_none(self.fixed.get(name).cloned()),
                    or_none(wanted.fixed.get(name).cloned()),
                )
            }));
            pairs.push((
                "the hash of the world's files".to_owned(),
                self.files.clone(),
                wanted.files.clone(),
            ));
        }
        pairs.push((
            "`--seeds`".to_owned(),
            self.seeds.to_string(),
            wanted.seeds.min(self.seeds).to_string(),
        ));
        let differing = pairs.into_iter().filter(|(_, there, here)| there != here);
        differing
            .map(|(what, there, here)| format!("{what} is {there} there, and {here} here"))
            .collect()
    }
}
