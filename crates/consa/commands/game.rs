//! `consa game`, and reading a game log.

use std::io::Write;
use std::path::{Path, PathBuf};

use consa_soccer::{Figures, Joined, Recording};
use consa_view::Log;
use serde_json::json;

use super::{Failure, remark};

/// Give the goals, passes and possession of a soccer match, from either server's game log
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa run soccer --rcg match.rcg && consa game match.rcg
  consa game server.rcg --log match.jsonl --json")]
pub(crate) struct Game {
    /// A text game log
    rcg: PathBuf,
    /// What `robocup --log` wrote in that match, to say how well the players knew their places
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

fn read(path: &Path) -> Result<Recording, Failure> {
    let name = path.display();
    let bytes = std::fs::read(path)
        .map_err(|error| Failure::bad_input(format!("error: cannot read `{name}`: {error}")))?;
    let recording =
        Recording::read(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|(line, cause)| {
            let help = if line == 1 {
                "\n  help: give the `.rcg` file of a match, uncompressed"
            } else {
                ""
            };
            Failure::bad_input(format!("error: {name}:{line}: {cause}{help}"))
        })?;
    if !recording.is_whole {
        remark(format_args!("warning: `{name}` stops short of the final whistle"));
    }
    Ok(recording)
}

fn join(recording: &Recording, log: &Log) -> Result<Joined, Failure> {
    recording.join(log.text()).map_err(|cause| Failure::bad_input(format!("error: {cause}")))
}

/// A real match's log, with the truth from its game log.
pub(super) fn with_truth(log: &Log, rcg: &Path) -> Result<Log, Failure> {
    Log::parse("the joined log", join(&read(rcg)?, log)?.log).map_err(Failure::failed)
}

impl Game {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let recording = read(&self.rcg)?;
        let log = self.log.as_deref().map(super::review::open).transpose()?;
        let error = log.map(|log| join(&recording, &log)).transpose()?.map(|it| it.place_error);
        let Figures { goals, passes, possession, cycles } = recording.figures();
        if self.json {
            let mut result = json!({"cycles": cycles, "teams": recording.names, "goals": goals, "passes": passes, "possession": possession});
            error.inspect(|&error| result["place_error"] = error.into());
            return Ok(writeln!(out, "{result}")?);
        }
        writeln!(out, "{:16} goals  passes  possession", format!("{cycles} cycles"))?;
        for (side, name) in recording.names.iter().enumerate() {
            let (name, share) = (name.replace(char::is_control, " "), 100.0 * possession[side]);
            writeln!(out, "{name:16} {:5} {:7} {share:10.0}%", goals[side], passes[side])?;
        }
        let sentence =
            |error| writeln!(out, "\nA player's mean error in its own place was {error:.3} m.");
        Ok(error.map_or(Ok(()), sentence)?)
    }
}
