//! `--set` and `--config`, and loading a world with them.

use std::path::PathBuf;

use consa_engine::Blueprint;
use consa_load::Request;

use super::{Failure, remark};
use crate::catalog::CATALOG;

/// The flags of every command that loads a world.
#[derive(clap::Args)]
pub(super) struct Changes {
    /// Set a world's parameter or a dotted setting. Later ones win
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Read parameters and settings from a config file. `--set` wins over it
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
}

impl Changes {
    pub(super) fn request(&self, world: &str, case: Option<&str>) -> Request {
        Request {
            world: world.to_owned(),
            case: case.map(str::to_owned),
            configs: self.config.clone(),
            set: self.set.clone(),
            ..Request::default()
        }
    }

    /// The flags that would make the same changes in another process.
    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
        let configs = self.config.iter().map(|path| format!("--config={}", path.display()));
        configs.chain(self.set.iter().map(|pair| format!("--set={pair}")))
    }

    pub(super) fn load(&self, world: &str, case: Option<&str>) -> Result<Blueprint, Failure> {
        CATALOG.load(&self.request(world, case)).map_err(Failure::bad_input)
    }

    /// A world as it is, then with each of its cases.
    pub(super) fn load_with_cases(&self, world: &str) -> Result<Vec<Blueprint>, Failure> {
        let mut variants = vec![self.load(world, None)?];
        for (case, _) in variants[0].cases.clone() {
            variants.push(self.load(world, Some(&case))?);
        }
        let mut warnings = variants[0].warnings.clone();
        for warning in variants.iter().flat_map(|variant| &variant.warnings.diagnostics) {
            if !warnings.diagnostics.contains(warning) {
                warnings.diagnostics.push(warning.clone());
            }
        }
        remark(warnings);
        Ok(variants)
    }
}
