//! A sweep's speed, and what a second core adds, for docs/lab.md.
//!
//! Run it with `cargo bench --bench lab`.

#![expect(clippy::disallowed_types, reason = "it times whole processes")]

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

const SEEDS: u32 = 2_000;
const POINTS: u32 = 20;

fn seconds(threads: u32) -> Result<f64, Box<dyn Error>> {
    let (folder, mut sweep) = (tempfile::tempdir()?, Command::new(env!("CARGO_BIN_EXE_consa")));
    sweep.args([
        "sweep",
        "escort",
        "--vary=teamwork.policy=silent,always,selective,watchful",
        "--vary=observability=0:1:0.25",
    ]);
    sweep
        .args([format!("--seeds={SEEDS}"), format!("--threads={threads}")])
        .arg("--out")
        .arg(folder.path());
    let start = Instant::now();
    assert!(sweep.stdout(Stdio::null()).status()?.success());
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let (one, two) = (seconds(1)?, seconds(2)?);
    println!(
        "escort: {:.0} episodes a second on one core, and {:.2} times as many on two",
        f64::from(SEEDS * POINTS) / one,
        one / two
    );
    Ok(())
}
