//! What `consa run` writes besides its transcript: a log, a report and a game log.

use std::path::{Path, PathBuf};

use consa_engine::{Blueprint, Episode, Journal, Summary};
use consa_soccer::GameLog;
use consa_view::{Log, write_page};
use serde_json::Value;

use super::Failure;
use super::output::{Output, is_same_file};

/// The flags that ask for them.
#[derive(clap::Args)]
pub(super) struct Wanted {
    /// Write every event to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write a page that replays and explains the episode
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a soccer world's game log to this file, for RoboCup's own tools
    #[arg(long, value_name = "FILE")]
    rcg: Option<PathBuf>,
}

/// The files in the writing.
pub(super) struct Records<'a> {
    journal: Option<Journal>,
    log: Option<Output<'a>>,
    /// With the log's text so far, which it is made from at the end.
    report: Option<(Output<'a>, String)>,
    game: Option<(Output<'a>, GameLog)>,
}

impl Wanted {
    pub(super) fn only_log(log: Option<PathBuf>) -> Self {
        Self { log, report: None, rcg: None }
    }

    /// Opens the files, for an episode that has not begun.
    pub(super) fn open(
        &self,
        world: &Blueprint,
        episode: &mut Episode,
    ) -> Result<Records<'_>, Failure> {
        let named = [("--log", &self.log), ("--report", &self.report), ("--rcg", &self.rcg)];
        for ((first, a), (second, b)) in [(0, 1), (0, 2), (1, 2)].map(|(a, b)| (named[a], named[b]))
        {
            if a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| is_same_file(a, b)) {
                return Err(Failure::bad_input(format!(
                    "error: `{first}` and `{second}` name the same file"
                )));
            }
        }
        let create = |path| Output::create(path, |path: &Path| world.was_read_from(path));
        let game = self.rcg.as_deref().map(|path| {
            let game = GameLog::begin(episode.world()).ok_or_else(|| {
                Failure::bad_input(format!(
                    "error: `{}` is not a soccer world, so it has no game log\n  help: run it without `--rcg`",
                    world.name
                ))
            })?;
            create(path).map(|file| (file, game))
        });
        let mut records = Records {
            game: game.transpose()?,
            log: self.log.as_deref().map(create).transpose()?,
            report: self
                .report
                .as_deref()
                .map(create)
                .transpose()?
                .map(|file| (file, String::new())),
            journal: None,
        };
        if self.log.is_some() || self.report.is_some() {
            let (journal, lines) = Journal::open(episode);
            records.journal = Some(journal);
            records.log(&lines)?;
        }
        Ok(records)
    }
}

impl Records<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.journal.is_none() && self.game.is_none()
    }

    /// Adds the frame that has just run.
    pub(super) fn frame(&mut self, episode: &mut Episode) -> Result<(), Failure> {
        if let Some((file, game)) = &mut self.game {
            file.write(|out| writeln!(out, "{}", game.cycle(episode.world()).trim_end()))?;
        }
        let lines = self.journal.as_mut().map(|journal| journal.frame(episode.world_mut()));
        self.log(&lines.unwrap_or_default())
    }

    fn log(&mut self, lines: &[Value]) -> Result<(), Failure> {
        let text = Journal::text(lines);
        self.report.iter_mut().for_each(|(_, kept)| *kept += &text);
        self.log.iter_mut().try_for_each(|file| file.write(|out| out.write_all(text.as_bytes())))
    }

    /// Ends the files. An episode that was cut short has no summary.
    pub(super) fn close(
        mut self,
        world: &Blueprint,
        episode: &Episode,
        summary: Option<&Summary>,
    ) -> Result<(), Failure> {
        self.log(summary.map(|summary| Journal::close(episode, summary)).as_slice())?;
        self.log.into_iter().chain(self.game.map(|(file, _)| file)).try_for_each(Output::finish)?;
        let Some((mut file, text)) = self.report else { return Ok(()) };
        let log = Log::parse("the log", text).map_err(Failure::failed)?;
        file.write(|out| write_page(&log, &world.library, out))?;
        file.finish()
    }
}
