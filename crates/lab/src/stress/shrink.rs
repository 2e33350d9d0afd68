//! Making a failure small: the fewest of its faults, and each of those at its mildest.

use consa_load::{Fault, Happening};
use consa_logic::Term;
use itertools::Itertools;

use super::trial::{Problem, Trial};
use crate::bench::Spare;

/// The smallest that any of these trials can be made and still have the problem, and what goes wrong in it.
pub(super) fn shrink<'w>(
    trials: impl Iterator<Item = Trial<'w>>,
    problem: &Problem,
) -> (Trial<'w>, String) {
    let mut spare = Spare::default();
    let mut attempt = |trial: &Trial<'w>, faults: Vec<Fault>| {
        let trial = Trial { faults, ..trial.clone() };
        let account = trial.run(&mut spare).problems.remove(problem)?;
        Some((trial, account))
    };
    let mut best: Option<(Trial<'w>, String)> = None;
    for trial in trials {
        // Subsets come in order of size, and the last is the failure itself.
        let least = best.as_ref().map_or(usize::MAX, |(best, _)| best.faults.len());
        let mut fewer =
            trial.faults.iter().cloned().powerset().take_while(|faults| faults.len() < least);
        best = fewer.find_map(|faults| attempt(&trial, faults)).or(best);
    }
    let mut best = best.expect("a run repeats");
    while let Some(better) =
        milder(&best.0.faults).into_iter().find_map(|faults| attempt(&best.0, faults))
    {
        best = better;
    }
    best
}

/// Each way to do with one fault less, or to make one of them milder.
fn milder(faults: &[Fault]) -> Vec<Vec<Fault>> {
    let mut found: Vec<Vec<Fault>> = faults
        .iter()
        .cloned()
        .combinations(faults.len().saturating_sub(1))
        .filter(|_| !faults.is_empty())
        .collect();
    for (position, fault) in faults.iter().enumerate() {
        for happens in weaker(&fault.happens) {
            let mut faults = faults.to_vec();
            faults[position].happens = happens;
            found.push(faults);
        }
    }
    found
}

fn weaker(happening: &Happening) -> Vec<Happening> {
    use Happening::{Drop, Jam, Noise, Panic, Partition};
    let less = |amount: u32| {
        [1, amount / 2, amount - amount.div_ceil(8)]
            .into_iter()
            .filter(move |less| (1..amount).contains(less))
            .dedup()
    };
    match happening {
        Panic(who, turns) => less(*turns).map(|turns| Panic(who.clone(), turns)).collect(),
        Jam(frames, area) => less(*frames).map(|frames| Jam(frames, *area)).collect(),
        Drop(patterns, times) => less(*times).map(|times| Drop(patterns.clone(), times)).collect(),
        Noise(frames, noise) => less(*frames).map(|frames| Noise(frames, *noise)).collect(),
        Partition(who, frames) => {
            let side = who.as_list().unwrap_or_default();
            let smaller = side
                .iter()
                .copied()
                .cloned()
                .combinations(side.len().saturating_sub(1))
                .filter(|side| !side.is_empty());
            smaller
                .map(|side| Partition(Term::list(side), *frames))
                .chain(less(*frames).map(|frames| Partition(who.clone(), frames)))
                .collect()
        }
        _ => Vec::new(),
    }
}
