//! `consa run`.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use consa_engine::load::Blueprint;
use consa_engine::{Episode, Journal, Transcript};
use consa_soccer::GameLog;

use super::{Changes, Failure, remark, summary};

/// Run one episode, and print its transcript and summary
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa run battlefield
  consa run battlefield --case scout-down --seed 7
  consa run battlefield --set radio.loss=0.3 --set teamwork.policy=always --json
  consa run soccer --set right_style=chase --rcg match.rcg
  consa run crew.ron --log crew.jsonl")]
pub(crate) struct Run {
    /// A shipped world's name, or a file's path
    world: String,
    /// Apply one of the world's cases
    #[arg(long)]
    case: Option<String>,
    /// The same seed gives the same episode
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after this many frames [default: the world's own limit]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Spread agents' turns over this many threads. The result is the same
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
    /// Print the summary alone, as JSON
    #[arg(long)]
    json: bool,
    /// Also show every action and commitment in the transcript
    #[arg(long, short, conflicts_with = "json")]
    verbose: bool,
    /// Write every event to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write a soccer world's game log to this file, for RoboCup's own tools
    #[arg(long, value_name = "FILE")]
    rcg: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

/// A log being written.
struct LogFile<'a>(&'a Path, BufWriter<File>);

impl Run {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let world = Arc::new(self.changes.load(&self.world, self.case.as_deref())?);
        remark(&world.warnings);
        let mut episode = Episode::new(
            world.clone(),
            self.seed,
            self.frames.unwrap_or(world.frames),
            self.threads.into(),
        )?;
        let game = self.rcg.as_deref().map(|path| {
            let help = "run it without `--rcg`";
            let not_soccer = || {
                format!(
                    "error: `{}` is not a soccer world, so it has no game log\n  help: {help}",
                    world.name
                )
            };
            let (game, opening) =
                GameLog::begin(episode.world()).ok_or_else(|| Failure::bad_input(not_soccer()))?;
            if self.log.as_deref() == Some(path) {
                return Err(Failure::bad_input("error: `--log` and `--rcg` name the same file"));
            }
            let mut file = LogFile::create(path, &world)?;
            file.write([opening.trim_end()]).map(|()| (game, file))
        });
        let mut game = game.transpose()?;
        let mut log = self.log.as_deref().map(|path| LogFile::create(path, &world)).transpose()?;
        let mut journal = None;
        if let Some(log) = &mut log {
            let (opened, lines) = Journal::open(&mut episode);
            journal = Some(opened);
            log.write(lines)?;
        }
        // Whoever reads the transcript may stop early, and the log must be whole all the same.
        let mut shown = if self.json { Ok(()) } else { self.introduce(&world, out) };
        let mut transcript = Transcript::new(&world, &mut *out, self.verbose);
        let mut stepped = Ok(());
        while episode.ending().is_none() && (shown.is_ok() || log.is_some() || game.is_some()) {
            stepped = episode.step();
            if let (Some(log), Some(journal)) = (&mut log, &mut journal) {
                log.write(journal.frame(&mut episode))?;
            }
            if let Some((game, file)) = &mut game {
                file.write([game.cycle(episode.world()).trim_end()])?;
            }
            shown = shown
                .and_then(|()| if self.json { Ok(()) } else { transcript.write(episode.events()) });
        }
        log.into_iter().chain(game.map(|(_, file)| file)).try_for_each(LogFile::finish)?;
        shown.and_then(|()| transcript.finish())?;
        let summary = stepped.and_then(|()| episode.summary()).map_err(Failure::failed)?;
        if self.json {
            writeln!(out, "{}", summary::to_json(&world, self.seed, &summary))
        } else {
            summary::write(episode.ending(), &summary, out)
        }?;
        summary::verdict(&summary)
    }

    fn introduce(&self, world: &Blueprint, out: &mut impl Write) -> io::Result<()> {
        writeln!(
            out,
            "{}",
            format!("{}, seed {}. {}", world.name, self.seed, world.about).trim_end()
        )?;
        for (case, about) in world.cases.iter().filter(|(case, _)| Some(case) == self.case.as_ref())
        {
            writeln!(out, "{}", format!("Case {case}. {about}").trim_end())?;
        }
        writeln!(out, "\nframe")
    }
}

impl<'a> LogFile<'a> {
    fn create(path: &'a Path, world: &Blueprint) -> Result<Self, Failure> {
        if world.was_read_from(path) {
            return Err(Self::failure(
                path,
                &io::Error::other("the world was read from that file"),
            ));
        }
        File::create(path)
            .map(|file| Self(path, BufWriter::new(file)))
            .map_err(|error| Self::failure(path, &error))
    }

    fn write(&mut self, lines: impl IntoIterator<Item = impl Display>) -> Result<(), Failure> {
        lines
            .into_iter()
            .try_for_each(|line| writeln!(self.1, "{line}"))
            .map_err(|error| Self::failure(self.0, &error))
    }

    fn finish(mut self) -> Result<(), Failure> {
        self.1.flush().map_err(|error| Self::failure(self.0, &error))
    }

    fn failure(path: &Path, error: &io::Error) -> Failure {
        Failure::bad_input(format!("error: cannot write the log `{}`: {error}", path.display()))
    }
}
