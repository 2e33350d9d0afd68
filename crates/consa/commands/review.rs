//! `consa why`, `consa report` and `consa replay`, which all start from a log.

use std::io::Write;
use std::path::PathBuf;

use consa_view::{Log, Notation, Replayed};

use super::game::with_truth;
use super::output::{Output, is_same_file};
use super::{Failure, remark};
use crate::catalog::CATALOG;

/// Explain a belief, an utterance or an action in a log, or why it did not come about
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa run lights --log lights.jsonl
  consa why lights.jsonl --agent harry 'switch_on(bluelight)'
  consa why lights.jsonl --agent bob --frame 5 'on(redlight)'
  consa why discharge.jsonl --format argdown")]
pub(crate) struct Why {
    /// A file that `run --log` wrote
    log: PathBuf,
    /// A belief, a plan, a role, an action or a speech act. Variables match anything
    #[arg(allow_hyphen_values = true, required_unless_present = "format")]
    term: Option<String>,
    /// Whose it is
    #[arg(long, required_unless_present = "format")]
    agent: Option<String>,
    /// Ask as of the end of this frame [default: the last time that it was so]
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// If that frame has several of TERM, such as one reply to two teammates: which, from 1
    #[arg(long, value_name = "K", requires = "frame", conflicts_with = "format")]
    nth: Option<usize>,
    /// Write the last dispute, or the last over TERM, for another tool
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Argdown,
    Aif,
}

/// Make the page that `run --report` makes, from a log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  consa report run.jsonl --out run.html")]
pub(crate) struct Report {
    /// A file that `run --log` wrote
    log: PathBuf,
    /// The page to write [default: the log's name, ending in .html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// For a log of `robocup`: the server's game log, which shows where everyone truly was
    #[arg(long, value_name = "FILE")]
    rcg: Option<PathBuf>,
}

/// Run a log's episode again, and confirm its digest or name the first frame that differs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  consa replay run.jsonl")]
pub(crate) struct Replay {
    /// A file that `run --log` wrote
    log: PathBuf,
}

pub(super) fn open(path: &std::path::Path) -> Result<Log, Failure> {
    let log = Log::read(path).map_err(Failure::bad_input)?;
    // A game has no end.
    if log.digest().is_none() && !log.is_driven() {
        remark(format_args!(
            "warning: this log stops short of the episode's end, in frame {}",
            log.last_frame()
        ));
    }
    Ok(log)
}

/// The same, for a log whose episode is to be run again.
pub(super) fn open_to_repeat(path: &std::path::Path) -> Result<Log, Failure> {
    let log = open(path)?;
    let what = match (log.is_from_elsewhere(), log.is_driven()) {
        (true, _) => "a match on a server, which cannot be played again",
        (_, true) => "an episode that a program took part in, which only that program can repeat",
        _ => return Ok(log),
    };
    let help = "`why` and `report` can read it";
    Err(Failure::bad_input(format!("error: `{}` is of {what}\n  help: {help}", path.display())))
}

impl Why {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let log = open(&self.log)?;
        let world = log.world(&CATALOG).map_err(Failure::bad_input)?;
        let (library, term) = (&world.library, self.term.as_deref());
        let export = |notation| consa_view::export(&log, library, self.frame, term, notation);
        let answer = match self.format {
            Some(Format::Argdown) => export(Notation::Argdown),
            Some(Format::Aif) => export(Notation::Aif),
            None => consa_view::why(
                &log,
                library,
                &self.agent.unwrap_or_default(),
                (self.frame, self.nth),
                term.unwrap_or_default(),
            ),
        };
        Ok(out.write_all(answer.map_err(Failure::bad_input)?.as_bytes())?)
    }
}

impl Report {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let (log, path) =
            (open(&self.log)?, self.out.unwrap_or_else(|| self.log.with_extension("html")));
        let world = log.world(&CATALOG).map_err(Failure::bad_input)?;
        let log = self.rcg.as_deref().map(|rcg| with_truth(&log, rcg)).transpose()?.unwrap_or(log);
        let is_input =
            |path: &_| self.rcg.iter().chain([&self.log]).any(|it| is_same_file(path, it));
        let mut page = Output::create(&path, is_input)?;
        page.write(|page| consa_view::write_page(&log, &world.library, page))?;
        page.finish()?;
        Ok(writeln!(out, "Wrote {}.", path.display())?)
    }
}

impl Replay {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let log = open_to_repeat(&self.log)?;
        let world = log.world(&CATALOG).map_err(Failure::bad_input)?;
        match (consa_view::replay(&log, world.into())?, log.digest()) {
            (Replayed::Same, Some(digest)) => Ok(writeln!(
                out,
                "The same, for all {} frames: digest {digest}.",
                log.last_frame()
            )?),
            (Replayed::Same, None) => Ok(writeln!(out, "The same, as far as the log goes.")?),
            (Replayed::Differs { frame, logged, replayed, version }, _) => {
                let replayed = replayed.as_deref().unwrap_or("nothing more");
                writeln!(
                    out,
                    "The first difference is in frame {frame}.\n  logged:   {logged}\n  replayed: {replayed}"
                )?;
                let is_ours = version == env!("CARGO_PKG_VERSION");
                let help = if is_ours {
                    String::new()
                } else {
                    format!(
                        "\n  help: runs repeat within one version, and consa {version} wrote this log"
                    )
                };
                Err(Failure::failed(format!("error: the episode does not repeat its log{help}")))
            }
        }
    }
}
