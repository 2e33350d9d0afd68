//! The CPU time of a battlefield mission, and the outcomes that docs/battlefield.md reports.
//!
//! Run it with `cargo bench --bench mission`.

use consa::{Error, Setup, Summary, World};
use cpu_time::ProcessTime;

const SEEDS: u32 = 100;
/// Shortly after the scouts set out.
const SCOUT_LOST_AT: u32 = 150;

fn main() -> Result<(), Error> {
    let mission = || World::named("battlefield");
    let scout_lost = || mission().set("scout_lost_at", SCOUT_LOST_AT);
    println!("Means over seeds 1 to {SEEDS}. CPU time includes loading the world.\n");
    println!(
        "| battlefield | success | survivors | messages | negotiations | resolved | frames | violations | CPU ms | worst CPU ms |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    row("defaults", &mission())?;
    row("scout lost, repair off", &scout_lost().set("teamwork.repair", false))?;
    for policy in ["selective", "always", "silent"] {
        row(&format!("scout lost, `{policy}`"), &scout_lost().set("teamwork.policy", policy))?;
    }
    Ok(())
}

fn row(label: &str, setup: &Setup) -> Result<(), Error> {
    let timed = |seed: u32| -> Result<(Summary, f64), Error> {
        let start = ProcessTime::now();
        let summary = setup.load()?.run(seed.into())?;
        Ok((summary, 1e3 * start.elapsed().as_secs_f64()))
    };
    let runs = (1..=SEEDS).map(timed).collect::<Result<Vec<_>, _>>()?;
    let mean = |figure: &dyn Fn(&(Summary, f64)) -> f64| {
        runs.iter().map(figure).sum::<f64>() / f64::from(SEEDS)
    };
    let measure = |name: &str| mean(&|(summary, _)| summary.measure(name).unwrap_or(f64::NAN));
    println!(
        "| {label} | {:.0}% | {:.1} | {:.0} | {:.2} | {:.2} | {:.0} | {} | {:.1} | {:.1} |",
        100.0 * measure("success"),
        measure("survivors"),
        measure("messages"),
        measure("negotiations"),
        measure("resolved"),
        mean(&|(summary, _)| summary.frames.into()),
        measure("violations"),
        mean(&|&(_, cpu)| cpu),
        runs.iter().map(|&(_, cpu)| cpu).fold(0.0, f64::max),
    );
    Ok(())
}
