//! The command line: which command is meant, and its exit status.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};

use clap::{CommandFactory, Parser, Subcommand};

use super::{
    Failure, LAUNCHER, bench, check, game, learn, list, new, play, query, review, robocup, run,
    stadium, stress, sweep, test, tune, whatif,
};

/// An engine for teams of agents: declare the plan, roles and rules, and it supplies the teamwork.
#[derive(Parser)]
#[command(
    name = "consa",
    version,
    after_help = "\
Examples:
  consa run battlefield             Fly the helicopter mission
  consa run soccer --report a.html  Play a match, and write a page that replays it
  consa new crew                    Write crew.ron, a small world to start from
  consa test crew.ron               Check that each of its cases turns out as expected

Exit status: 0 done; 1 a failed expectation or invariant, runaway reasoning or an arithmetic
error; 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write the engine's own diagnostics to standard error, from this level up: warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL")]
    trace: Option<tracing::Level>,
}

#[derive(Subcommand)]
enum Command {
    List(list::List),
    New(new::New),
    Check(check::Check),
    Test(test::Test),
    Run(run::Run),
    Why(review::Why),
    Report(review::Report),
    Replay(review::Replay),
    Whatif(whatif::WhatIf),
    Play(play::Play),
    Robocup(robocup::Robocup),
    Stadium(stadium::Stadium),
    Game(game::Game),
    Sweep(sweep::Sweep),
    Merge(sweep::Merge),
    Tune(tune::Tune),
    Learn(learn::Learn),
    Stress(stress::Stress),
    Bench(bench::Bench),
    Query(query::Query),
    /// Print a script with which a shell completes consa's commands and flags
    #[command(after_help = "Example:\n  source <(consa completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Is the `consa` command, and gives its exit status. `launcher` is the words that start this program
/// in another process, and `arguments` are those that followed them.
///
/// It owns the process: it prints, takes over Ctrl-C, and exits if the arguments are bad.
pub fn command(launcher: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    LAUNCHER.get_or_init(|| launcher);
    let cli = Cli::parse_from(["consa".into()].into_iter().chain(arguments));
    if let Some(level) = cli.trace {
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_writer(io::stderr)
            .without_time()
            .init();
    }
    let out = &mut BufWriter::new(io::stdout().lock());
    let result = match cli.command {
        Command::List(command) => command.execute(out),
        Command::New(command) => command.execute(out),
        Command::Check(command) => command.execute(out),
        Command::Test(command) => command.execute(out),
        Command::Run(command) => command.execute(out),
        Command::Why(command) => command.execute(out),
        Command::Report(command) => command.execute(out),
        Command::Replay(command) => command.execute(out),
        Command::Whatif(command) => command.execute(out),
        Command::Learn(command) => command.execute(out),
        Command::Play(command) => command.execute(out),
        Command::Robocup(command) => command.execute(out),
        Command::Stadium(command) => command.execute(out),
        Command::Game(command) => command.execute(out),
        Command::Sweep(command) => command.execute(out),
        Command::Merge(command) => command.execute(out),
        Command::Tune(command) => command.execute(out),
        Command::Stress(command) => command.execute(out),
        Command::Bench(command) => command.execute(out),
        Command::Query(command) => command.execute(out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "consa", &mut script);
            out.write_all(&script).map_err(Failure::from)
        }
    };
    let flushed = out.flush().map_err(Failure::from);
    result.and(flushed).map_or_else(Failure::report, |()| 0)
}
