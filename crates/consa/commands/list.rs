//! `consa list`.

use std::io::Write;

use consa_load::Request;

use super::Failure;
use crate::catalog::CATALOG;

/// List the shipped worlds, or one world's parameters and cases
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  consa list\n  consa list battlefield")]
pub(crate) struct List {
    /// A shipped world's name, or a file's path
    world: Option<String>,
}

impl List {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let load = |world: &str| {
            CATALOG
                .load(&Request { world: world.to_owned(), ..Request::default() })
                .map_err(Failure::bad_input)
        };
        let Some(world) = &self.world else {
            let worlds = CATALOG.worlds().map(|name| Ok((name.to_owned(), load(name)?.about)));
            return table(out, "", &worlds.collect::<Result<Vec<_>, Failure>>()?);
        };
        let world = load(world)?;
        writeln!(out, "{}: {}", world.name, world.about)?;
        let params: Vec<_> = world
            .params
            .iter()
            .map(|(name, value, about)| (format!("{name}={value}"), about.clone()))
            .collect();
        for (heading, rows) in [("Parameters", &params), ("Cases", &world.cases)] {
            if !rows.is_empty() {
                writeln!(out, "\n{heading}:")?;
                table(out, "  ", rows)?;
            }
        }
        Ok(())
    }
}

fn table(out: &mut impl Write, margin: &str, rows: &[(String, String)]) -> Result<(), Failure> {
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().min(40);
    Ok(rows.iter().try_for_each(|(name, about)| {
        writeln!(out, "{}", format!("{margin}{name:width$}  {about}").trim_end())
    })?)
}
