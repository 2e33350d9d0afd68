//! `consa test`.

use std::io::Write;
use std::sync::Arc;

use consa_engine::{Blueprint, Episode, What};

use super::{Changes, Failure, remark, summary};

/// Run every case of each world, and check its expectations and invariants
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  consa test battlefield\n  consa test crew.ron --set radio.loss=0.3"
)]
pub(crate) struct Test {
    /// Shipped worlds' names, or files' paths
    #[arg(required = true, value_name = "WORLD")]
    worlds: Vec<String>,
    /// Run only this case
    #[arg(long)]
    case: Option<String>,
    #[command(flatten)]
    changes: Changes,
}

impl Test {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let load = |world: &String| match &self.case {
            Some(case) => self
                .changes
                .load(world, Some(case))
                .inspect(|it| remark(&it.warnings))
                .map(|it| vec![it]),
            None => self.changes.load_with_cases(world),
        };
        let worlds: Result<Vec<_>, _> = self.worlds.iter().map(load).collect();
        let (mut passed, mut failed) = (0, 0);
        for variant in worlds?.into_iter().flatten().map(Arc::new) {
            let complaints = variant
                .seeds
                .clone()
                .map(|seed| complaints(&variant, seed))
                .find(|found| !found.is_empty());
            let case =
                variant.case.as_ref().map_or_else(String::new, |case| format!(" --case {case}"));
            writeln!(
                out,
                "{:6}  {}{case}",
                if complaints.is_some() { "FAILED" } else { "ok" },
                variant.name
            )?;
            out.flush()?;
            *if complaints.is_some() { &mut failed } else { &mut passed } += 1;
            complaints.into_iter().flatten().for_each(remark);
        }
        writeln!(out, "\n{passed} passed, {failed} failed")?;
        if failed == 0 { Ok(()) } else { Err(Failure::failed("")) }
    }
}

/// What is wrong with one episode.
fn complaints(blueprint: &Arc<Blueprint>, seed: u64) -> Vec<String> {
    let mut found = Vec::new();
    let mut run = || -> Result<(), Box<dyn std::error::Error>> {
        let mut episode = Episode::new(blueprint.clone(), seed, blueprint.frames, 1)?;
        while episode.ending().is_none() {
            episode.step()?;
            for event in episode.events() {
                if let What::Violated { invariant, about } = &event.what {
                    let who = event.agent.map_or("the run", |agent| agent.as_str());
                    found.push(format!("error: {who} violated invariant {invariant} in frame {} of seed {seed}: {about}", event.frame));
                }
            }
        }
        let summary = episode.summary()?;
        found.extend(episode.unmet_expectations().iter().map(ToString::to_string));
        if !found.is_empty() {
            found.extend(summary::unfinished(&episode, &summary));
        }
        Ok(())
    };
    let stopped = run().err();
    found.into_iter().chain(stopped.map(|error| error.to_string())).collect()
}
