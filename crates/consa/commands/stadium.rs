//! `consa stadium`.

use std::io::Write;
use std::path::PathBuf;

use super::interrupt::is_interrupted;
use super::output::Output;
use super::{Failure, count};

/// Serve one match on consa's own soccer simulator, to players on this machine who speak RoboCup's protocol
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  consa stadium --rcg match.rcg &
  consa robocup soccer --team right --json &
  consa robocup soccer")]
pub(crate) struct Stadium {
    /// The port for players, on 127.0.0.1. With 0, any that is free
    #[arg(long, default_value_t = 6000)]
    port: u16,
    /// Kick off once this many have joined
    #[arg(long, value_name = "N", default_value_t = 22, value_parser = clap::value_parser!(u8).range(1..=22))]
    players: u8,
    /// The length of the match
    #[arg(long, value_name = "N", default_value_t = 6000, value_parser = clap::value_parser!(u32).range(20..=1_000_000))]
    cycles: u32,
    /// The seed of the noise
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Take a tenth of a second for each cycle, and wait for nobody
    #[arg(long)]
    real_time: bool,
    /// Write the game log to this file
    #[arg(long, value_name = "FILE")]
    rcg: Option<PathBuf>,
}

impl Stadium {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let stadium =
            consa_soccer::Stadium::open(self.port, self.cycles, self.seed, !self.real_time);
        let mut stadium = stadium.map_err(|error| {
            Failure::bad_input(format!(
                "error: cannot open port {}: {error}\n  help: give another `--port`",
                self.port
            ))
        })?;
        let mut file =
            self.rcg.as_deref().map(|path| Output::create(path, |_| false)).transpose()?;
        writeln!(
            out,
            "Waiting for {} at {}",
            count(self.players.into(), "player"),
            stadium.address()?
        )?;
        out.flush()?;
        while !is_interrupted() && stadium.admit()? < self.players.into() {}
        if is_interrupted() {
            return Err(Failure::Interrupted);
        }
        while let Some(lines) = (!is_interrupted()).then(|| stadium.step()).flatten() {
            file.iter_mut()
                .try_for_each(|file| file.write(|out| out.write_all(lines.as_bytes())))?;
        }
        file.map_or(Ok(()), Output::finish)?;
        if is_interrupted() { Err(Failure::Interrupted) } else { Ok(()) }
    }
}
