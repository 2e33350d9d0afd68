//! Failures as a world file, whose cases replay them.

use std::io::{self, Write};
use std::path::Path;

use consa_load::{FORMAT, quoted};
use itertools::Itertools;

use super::{Finding, Stress};

impl Stress {
    /// Writes a world that uses this one and has a case for each finding. It is to be kept at `path`.
    ///
    /// # Errors
    /// If `out` cannot be written to.
    pub fn write_cases(
        &self,
        findings: &[Finding],
        path: &Path,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let world = self.world();
        writeln!(
            out,
            "// Failures that `consa stress` found. To keep one as a test, move its case into the world."
        )?;
        writeln!(
            out,
            "World(\n    format: {FORMAT},\n    uses: [{}],",
            quoted(self.seen_from(path)?)
        )?;
        let frames = findings.iter().map(|finding| finding.frames).max();
        if let Some(frames) = frames.filter(|&frames| frames != world.frames) {
            writeln!(out, "    frames: {},", frames.max(1))?;
        }
        if !world.rules.is_empty() {
            writeln!(out, "    rules: {},", quoted(world.rules.iter().rev().join("\n")))?;
        }
        // Of two values for one name, the later wins.
        let latest: Vec<_> = world.changes.iter().rev().unique_by(|(name, _)| name).collect();
        let set = latest
            .iter()
            .rev()
            .map(|(name, value)| format!("{}: {}", quoted(name), quoted(value)))
            .join(", ");
        writeln!(out, "    cases: {{")?;
        for Finding { name, account, faults, seed, case, missed, .. } in findings {
            writeln!(
                out,
                "        {}: (\n            about: {},",
                quoted(name),
                quoted(format_args!("Under stress, {account}."))
            )?;
            if let Some(case) = case {
                writeln!(out, "            like: {},", quoted(case))?;
            }
            if !set.is_empty() {
                writeln!(out, "            set: {{ {set} }},")?;
            }
            if let Some(goal) = missed {
                let invariant = quoted(format_args!("forall(episode(_), ({goal}))"));
                writeln!(
                    out,
                    "            invariants: {{ {}: {invariant} }},",
                    quoted(format_args!("{name}-{seed}"))
                )?;
            }
            writeln!(out, "            seed: {seed},\n            events: [")?;
            faults.iter().try_for_each(|fault| writeln!(out, "                {fault},"))?;
            writeln!(out, "            ],\n        ),")?;
        }
        writeln!(out, "    }},\n)")
    }

    /// The world, as `uses` names it in a file at `path`.
    fn seen_from(&self, path: &Path) -> io::Result<String> {
        let world = &self.bench.request.world;
        if self.bench.catalog.worlds().any(|shipped| shipped == world) {
            return Ok(format!("consa:{world}.ron"));
        }
        let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
        // A link's own folder is where its `uses` start from, so only the folder is resolved.
        let world = std::path::absolute(world)?;
        let home = world.with_file_name("").canonicalize()?;
        let relative = pathdiff::diff_paths(&home, folder).unwrap_or(home);
        Ok(relative.join(world.file_name().unwrap_or_default()).display().to_string())
    }
}
