//! The values that a world has before it is tuned.

use consa_engine::Blueprint;
use consa_logic::Term;
use itertools::Itertools;

use super::{Knob, Values};

/// The values which, set in order, leave the world as it is. They are the knobs' own, and those of
/// any team that setting a knob would override.
pub(super) fn values(world: &Blueprint, knobs: &[Knob]) -> Values {
    let all = world.values().collect_vec();
    // A team's setting has the value of everybody's, unless it was set later.
    let source = |knob: &Knob| {
        all.iter().rposition(|(name, _)| [&knob.name, without_team(&knob.name)].contains(name))
    };
    let mut kept: Vec<(&str, &Term)> = Vec::new();
    for (place, &(name, value)) in all.iter().enumerate() {
        let overrides = kept.iter().any(|(earlier, _)| without_team(earlier) == without_team(name));
        if overrides && knobs.iter().all(|knob| knob.name != name) {
            kept.push((name, value));
        }
        let heirs = knobs.iter().filter(|knob| source(knob) == Some(place));
        kept.extend(heirs.map(|knob| (knob.name.as_str(), value)));
    }
    kept.into_iter().map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

/// A setting's name has one dot, and a second if a team's name is in front.
fn without_team(name: &str) -> &str {
    name.rmatch_indices('.').nth(1).map_or(name, |(dot, _)| &name[dot + 1..])
}
