//! What it takes for a crowd to spread out, as docs/argument.md reports it.
//!
//! Run it with `cargo bench --bench crowding`.

use consa::{Error, Summary, World};

const SEEDS: u32 = 10;

fn main() -> Result<(), Error> {
    println!("| pilots | loss | least separation | negotiations | messages | frames |");
    println!("|---|---|---|---|---|---|");
    for (pilots, loss) in
        [20, 50, 100, 200].into_iter().flat_map(|pilots| [(pilots, 0.0), (pilots, 0.2)])
    {
        let world =
            World::named("firing-line").set("pilots", pilots).set("radio.loss", loss).load()?;
        let runs =
            (1..=SEEDS).map(|seed| world.run(seed.into())).collect::<Result<Vec<Summary>, _>>()?;
        let figures = |name| runs.iter().map(move |run| run.measure(name).unwrap_or(f64::NAN));
        let mean = |name| figures(name).sum::<f64>() / f64::from(SEEDS);
        let least = figures("separation").fold(f64::INFINITY, f64::min);
        let frames = runs.iter().map(|run| run.frames).sum::<u32>() / SEEDS;
        println!(
            "| {pilots} | {loss} | {least:.1} | {:.0} | {:.0} | {frames} |",
            mean("negotiations"),
            mean("messages")
        );
    }
    Ok(())
}
