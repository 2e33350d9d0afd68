//! `consa robocup`.

use std::io::Write;
use std::net::ToSocketAddrs;
use std::path::PathBuf;
use std::sync::Arc;

use consa_engine::{Episode, Transcript};
use consa_soccer::{Away, Entry, Outcome, Trouble};
use serde_json::json;

use super::interrupt::is_interrupted;
use super::records::Wanted;
use super::{Changes, Failure, count, remark, summary};

/// Play one team of a soccer world on a running RoboCup server, until the match ends
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa robocup soccer --log match.jsonl
  consa robocup soccer --team right --set right_style=chase --json
  consa robocup soccer --name Consa --player 7")]
pub(crate) struct Robocup {
    /// A shipped world's name, or a file's path
    world: String,
    /// Which of the world's sides plays. The server chooses its end
    #[arg(long, default_value = "left")]
    team: String,
    /// The team's name on the server [default: the side's]
    #[arg(long)]
    name: Option<String>,
    /// The server's name or address
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Its port for players
    #[arg(long, default_value_t = 6000, value_parser = clap::value_parser!(u16).range(1..))]
    port: u16,
    /// Run only the player with this shirt. Start a team's players in order
    #[arg(long, value_name = "N")]
    player: Option<usize>,
    /// Apply one of the world's cases
    #[arg(long)]
    case: Option<String>,
    /// Print the summary alone, as JSON
    #[arg(long)]
    json: bool,
    /// Also show every shout, action and commitment in the transcript
    #[arg(long, short, conflicts_with = "json")]
    verbose: bool,
    /// Write every event to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
}

impl From<Trouble> for Failure {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Gone(_) | Trouble::Stopped(_) => Self::failed(trouble),
            _ => Self::bad_input(trouble),
        }
    }
}

impl Robocup {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let world = Arc::new(self.changes.load(&self.world, self.case.as_deref())?);
        remark(&world.warnings);
        // The server listens on IPv4 alone.
        let addresses = (self.host.as_str(), self.port).to_socket_addrs().into_iter().flatten();
        let server = addresses.min_by_key(|it| it.is_ipv6()).ok_or_else(|| {
            Failure::bad_input(format!("error: there is no host `{}`", self.host))
        })?;
        let (mut episode, player) = (Episode::elsewhere(world.clone())?, self.player);
        let lineup =
            Entry { team: &self.team, name: self.name.as_deref(), player }.line_up(&mut episode)?;
        if !world.script.is_empty() {
            remark("warning: the world's events do not happen on a server");
        }
        let wanted = Wanted::only_log(self.log.clone());
        let mut records = wanted.open(&world, &mut episode)?;
        // From here on, Ctrl-C has the players say goodbye.
        is_interrupted();
        let mut away = Away::join(lineup, server, self.log.is_some())?;
        if let Some(shirt) = away.other_shirt {
            remark(format_args!(
                "warning: the server gave this player shirt {shirt}, so it plays as that one\n  help: start the players in order"
            ));
        }

        if !self.json {
            remark(format_args!("Joined {server}, and waiting for the kick-off."));
        }

        // The match goes on even if nobody reads the transcript.
        let (mut transcript, mut shown) =
            (Transcript::new(&world, &mut *out, self.verbose), Ok(()));
        let mut played = Ok(false);
        while episode.ending().is_none() && played.is_ok() && !is_interrupted() {
            played = away.record(&mut episode);
            if matches!(played, Ok(true)) {
                records.frame(&mut episode)?;
                let show = |()| {
                    transcript.write(episode.events()).and_then(|()| transcript.flush_output())
                };
                shown = if self.json { shown } else { shown.and_then(show) };
            }
        }
        let mut summary =
            episode.ending().map(|_| episode.summary()).transpose().map_err(Failure::failed)?;
        // It takes two to make a negotiation.
        let is_known =
            |name: &str| player.is_none() || !["negotiations", "resolved"].contains(&name);
        summary
            .iter_mut()
            .for_each(|it| it.measures.retain(|measure| is_known(measure.0.as_str())));
        records.close(&world, &episode, summary.as_ref())?;
        let finished = shown.and_then(|()| transcript.finish());
        played?;
        let (summary, out) = (summary.ok_or(Failure::Interrupted)?, finished?);
        let &Outcome { goals: [scored, conceded], cycles, missed } = away.outcome();
        if self.json {
            let measures = summary.measures_as_json();
            let result = json!({
                "goals_for": scored, "goals_against": conceded, "cycles": cycles, "missed_cycles": missed, "measures": measures,
            });
            return Ok(writeln!(out, "{result}")?);
        }
        let cycles = count(cycles as usize, "cycle");
        writeln!(
            out,
            "\nScored {scored} and conceded {conceded} in {cycles}, of which {missed} were missed."
        )?;
        Ok(summary::write_measures(&summary, out)?)
    }
}
