//! The results that docs/soccer.md reports.
//!
//! Run it with `cargo bench --bench soccer`.

use consa::{Error, World};
use consa_lab::Estimate;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Error> {
    println!(
        "| match | seeds | won, drawn, lost by the left | goals | goal difference | passes | messages |"
    );
    println!("|---|---|---|---|---|---|---|");
    row("`team` v `chase`", 10, "right_style", "chase")?;
    row("`chase` v `team`", 10, "left_style", "chase")?;
    for policy in ["selective", "never", "always"] {
        row(&format!("`{policy}` v `selective`"), 20, "left.argument.policy", policy)?;
    }
    Ok(())
}

fn row(label: &str, seeds: u32, name: &str, value: &str) -> Result<(), Error> {
    let world = World::named("soccer").set(name, value).load()?;
    let runs = (1..=seeds).map(|seed| world.run(seed.into())).collect::<Result<Vec<_>, _>>()?;
    let count = f64::from(seeds);
    let all =
        |name: &'static str| runs.iter().map(move |run| run.measure(name).unwrap_or(f64::NAN));
    let mean = |name| all(name).sum::<f64>() / count;
    assert_eq!(mean("violations"), 0.0);
    let lead = Estimate::of(all("goal_difference")).expect("there are seeds");
    let [won, drawn, lost] = [1, 0, -1]
        .map(|sign| all("goal_difference").filter(|&own| (own as i32).signum() == sign).count());
    println!(
        "| {label} | {seeds} | {won}, {drawn}, {lost} | {:.1} | {:+.2} ± {:.2} | {:.0} | {:.0} |",
        mean("goals_left") + mean("goals_right"),
        lead.mean,
        lead.high.map_or(f64::NAN, |high| high - lead.mean),
        mean("passes_left") + mean("passes_right"),
        mean("messages"),
    );
    Ok(())
}
