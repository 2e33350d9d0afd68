//! `consa run`.

use std::io::{self, Write};
use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Transcript};

use super::interrupt::is_interrupted;
use super::records::Wanted;
use super::{Changes, Failure, remark, summary};

/// Run one episode, and print its transcript and summary
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa run battlefield
  consa run battlefield --case scout-down --seed 7 --report run.html
  consa run battlefield --set radio.loss=0.3 --set teamwork.policy=always --json
  consa run soccer --set right_style=chase --rcg match.rcg
  consa run crew.ron --log crew.jsonl")]
pub(crate) struct Run {
    /// A shipped world's name, or a file's path
    world: String,
    /// Apply one of the world's cases
    #[arg(long)]
    case: Option<String>,
    /// The same seed gives the same episode [default: the case's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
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
    #[command(flatten)]
    records: Wanted,
    #[command(flatten)]
    changes: Changes,
}

impl Run {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let world = Arc::new(self.changes.load(&self.world, self.case.as_deref())?);
        remark(&world.warnings);
        let seed = self.seed.unwrap_or(world.seeds.start);
        let mut episode = Episode::new(
            world.clone(),
            seed,
            self.frames.unwrap_or(world.frames),
            self.threads.into(),
        )?;
        let mut records = self.records.open(&world, &mut episode)?;
        // Whoever reads the transcript may stop early, and the files must be whole all the same.
        let mut shown = if self.json { Ok(()) } else { self.introduce(&world, seed, out) };
        let mut transcript = Transcript::new(&world, &mut *out, self.verbose);
        let mut stepped = Ok(());
        while episode.ending().is_none()
            && if records.is_empty() { shown.is_ok() } else { !is_interrupted() }
        {
            stepped = episode.step();
            records.frame(&mut episode)?;
            shown = shown
                .and_then(|()| if self.json { Ok(()) } else { transcript.write(episode.events()) });
        }
        let summary = episode.ending().map(|_| stepped.and_then(|()| episode.summary()));
        records.close(&world, &episode, summary.as_ref().and_then(|it| it.as_ref().ok()))?;
        shown.and_then(|()| transcript.finish())?;
        let summary = summary.ok_or(Failure::Interrupted)?.map_err(Failure::failed)?;
        if self.json {
            writeln!(out, "{}", summary::to_json(&world, seed, &episode, &summary))
        } else {
            summary::write(&episode, &summary, out)
        }?;
        summary::verdict(&summary)
    }

    fn introduce(&self, world: &Blueprint, seed: u64, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", format!("{}, seed {seed}. {}", world.name, world.about).trim_end())?;
        for (case, about) in world.cases.iter().filter(|(case, _)| Some(case) == self.case.as_ref())
        {
            writeln!(out, "{}", format!("Case {case}. {about}").trim_end())?;
        }
        writeln!(out, "\nframe")
    }
}
