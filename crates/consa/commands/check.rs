//! `consa check`.

use std::io::Write;

use super::{Changes, Failure, count};

/// Validate worlds and their cases, without running them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  consa check crew.ron\n  consa check battlefield --set pilots=12"
)]
pub(crate) struct Check {
    /// Shipped worlds' names, or files' paths
    #[arg(required = true, value_name = "WORLD")]
    worlds: Vec<String>,
    #[command(flatten)]
    changes: Changes,
}

impl Check {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut errors = String::new();
        for world in &self.worlds {
            match self.changes.load_with_cases(world) {
                Ok(variants) => {
                    let agents = count(variants[0].library.roster.names().len(), "agent");
                    writeln!(
                        out,
                        "{world}: ok, with {agents} and {}",
                        count(variants.len() - 1, "case")
                    )?;
                }
                Err(Failure::BadInput(report)) => errors += &report,
                Err(other) => return Err(other),
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(Failure::BadInput(errors)) }
    }
}
