//! `consa play`.

mod person;
mod program;

use std::io::{self, Write};
use std::sync::Arc;

use consa_engine::play::{self, Choice};
use consa_engine::{Blueprint, Episode, Event, Summary};

use super::{Changes, Failure, remark, summary};

/// Take an agent's place in a tabletop world
#[derive(clap::Args)]
#[command(after_help = "\
Answer with a plain reply (ok, yes, no, you will), a choice's number, or some of its words.
`?` lists all that you can say or do, and `look` what you believe. End of input leaves the team.

Examples:
  consa play lights --as bob
  consa play lights --as harry --set volunteers=false
  consa play lights --as bob --json")]
pub(crate) struct Play {
    /// A shipped world's name, or a file's path
    world: String,
    /// The agent whose place to take
    #[arg(long = "as", value_name = "AGENT")]
    agent: String,
    /// Apply one of the world's cases
    #[arg(long)]
    case: Option<String>,
    /// The same seed and the same choices give the same episode [default: the case's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Talk to a program, in JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
}

/// Whoever makes the agent's choices.
trait Player {
    fn show(&mut self, events: &[Event], out: &mut impl Write) -> io::Result<()>;

    /// Gives nothing once the input has ended.
    fn choose(
        &mut self,
        play: &play::Play,
        choices: &[Choice],
        out: &mut impl Write,
    ) -> Result<Option<Choice>, Failure>;

    fn conclude(
        &mut self,
        episode: &Episode,
        summary: &Summary,
        out: &mut impl Write,
    ) -> io::Result<()>;
}

impl Play {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let world: Arc<Blueprint> = Arc::new(self.changes.load(&self.world, self.case.as_deref())?);
        remark(&world.warnings);
        let seed = self.seed.unwrap_or(world.seeds.start);
        let episode = Episode::new(world.clone(), seed, world.frames, 1)?;
        let play = play::Play::new(world.clone(), episode, &self.agent)
            .map_err(|error| Failure::bad_input(format!("error: {error}")))?;
        if self.json {
            converse(play, program::Program { world: &world, seed }, out)
        } else {
            let person = person::Person::greet(&world, play.name(), out)?;
            converse(play, person, out)
        }
    }
}

fn converse(
    mut play: play::Play,
    mut player: impl Player,
    out: &mut impl Write,
) -> Result<(), Failure> {
    loop {
        player.show(&play.advance().map_err(Failure::failed)?, out)?;
        if play.episode().ending().is_some() {
            break;
        }
        let choices = play.choices().map_err(Failure::failed)?;
        match player.choose(&play, &choices, out)? {
            Some(choice) => play.choose(&choice),
            None => play.leave(),
        }
    }
    let summary = play.episode().summary().map_err(Failure::failed)?;
    player.conclude(play.episode(), &summary, out)?;
    summary::verdict(&summary)
}

/// The next line of standard input, which need not be valid UTF-8.
fn read_line() -> io::Result<Option<String>> {
    let line = io::BufRead::split(io::stdin().lock(), b'\n').next().transpose()?;
    Ok(line.map(|bytes| {
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned()
    }))
}
