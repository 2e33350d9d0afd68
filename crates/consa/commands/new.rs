//! `consa new`.

use std::fs::File;
use std::io::{ErrorKind, Write};

use consa_load::suggest;

use super::Failure;
use crate::catalog::CATALOG;

const STARTER: &str = include_str!("../../../config/starter.ron");

/// Write NAME.ron, a commented world that runs from any folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  consa new crew\n  consa new raid --from battlefield")]
pub(crate) struct New {
    /// The new world's name
    name: String,
    /// Start from a copy of this shipped world
    #[arg(long, value_name = "WORLD")]
    from: Option<String>,
}

impl New {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let text = match &self.from {
            None => STARTER,
            Some(world) => CATALOG.file(&format!("{world}.ron")).ok_or_else(|| {
                let help = suggest(world, CATALOG.worlds(), "shipped worlds");
                Failure::bad_input(format!(
                    "error: there is no shipped world `{world}`\n  = help: {help}"
                ))
            })?,
        };
        let path = format!("{}.ron", self.name.strip_suffix(".ron").unwrap_or(&self.name));
        File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
            |error| match error.kind() {
                ErrorKind::AlreadyExists => Failure::bad_input(format!(
                    "error: `{path}` exists already\n  = help: choose another name"
                )),
                _ => Failure::cannot_write(&path, error),
            },
        )?;
        Ok(writeln!(out, "Wrote {path}. Give it to `consa run` or `consa test`.")?)
    }
}
