//! Measuring decisions: a run, and forks of it in which one goes another way under the same luck.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Twist};
use consa_logic::{Frame, Reasoner};
use consa_mind::{Advice, AgentId, Choice, Decision, DecisionKind, Steer, word};
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::fit::Sample;
use super::inputs::{Input, Inputs, Reading};
use crate::bench::{Forks, Spare, advance, finish};

/// An experiment on a kind of decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Arm {
    /// One decision goes another way, which shows in what situations that pays.
    One,
    /// All of a run's do. Some choices pay only if teammates make them together, and some gain too
    /// little to be seen one at a time.
    Every,
}

/// A kind of decision, by which findings are ordered.
pub(super) type Kind = DecisionKind;

/// How a policy is surveyed.
pub(super) struct Survey<'a> {
    /// The world with the policy, and as it was before anything was learned.
    pub(super) world: &'a Arc<Blueprint>,
    pub(super) original: &'a Blueprint,
    pub(super) frames: u32,
    /// By agent: whether its decisions are to be learned.
    pub(super) learners: &'a [bool],
    pub(super) inputs: &'a Inputs,
    /// The measure's place, and the sign that makes more of it better.
    pub(super) aim: (usize, f64),
    /// The chance that each experiment is wanted. One that is not listed is.
    pub(super) interest: BTreeMap<(Kind, Arm), f64>,
    /// The kinds for which the policy has rules.
    pub(super) advised: Vec<Kind>,
    /// The most episodes for one seed.
    pub(super) quota: u64,
}

/// What one seed has shown.
pub(super) struct Findings {
    pub(super) runs: u64,
    /// How many decisions of each kind it had.
    pub(super) counts: Vec<(Kind, usize)>,
    pub(super) results: Vec<Finding>,
}

/// What one experiment has shown.
pub(super) struct Finding {
    pub(super) kind: Kind,
    pub(super) arm: Arm,
    /// Its first worth is that of the run as it was.
    pub(super) sample: Sample,
    /// What the agent believed at its decision, or at the first of them.
    pub(super) readings: Vec<(Input, Reading)>,
}

/// A decision, with its frame and its agent.
type Moment = (u32, AgentId, Decision);

/// What is to be tried from a moment on.
struct Experiment {
    arm: Arm,
    moment: Moment,
    choices: Vec<Choice>,
    /// How many decisions of its kind the run has. One that is picked from many stands for them all.
    peers: usize,
}

impl Survey<'_> {
    pub(super) fn run(&self, spare: &mut Spare, seed: u64) -> Result<Findings, String> {
        let mut moments = BTreeMap::<Kind, Vec<Moment>>::new();
        let measures = spare.with_episode(self.world, seed, self.frames, |episode, _| {
            while episode.ending().is_none() {
                advance(episode, episode.frame() + 1)?;
                for (agent, decision) in episode.decisions() {
                    if decision.heeds_advice && self.learners[agent.index()] {
                        let moment = (episode.frame(), agent, decision.clone());
                        moments.entry(decision.kind()).or_default().push(moment);
                    }
                }
            }
            finish(episode)
        })?;
        let counts = moments.iter().map(|(kind, all)| (kind.clone(), all.len())).collect();
        let (experiments, base) = (self.choose(&moments, seed), self.worth(&measures));
        let runs = 1 + experiments.iter().map(|it| it.choices.len() as u64).sum::<u64>();
        let mut results = Vec::new();
        if !experiments.is_empty() {
            spare.with_episode(self.world, seed, self.frames, |episode, forks| {
                for experiment in experiments {
                    advance(episode, experiment.moment.0 - 1)?;
                    results.extend(self.carry_out(episode, forks, &experiment, base)?);
                }
                Ok::<(), String>(())
            })?;
        }
        Ok(Findings { runs, counts, results })
    }

    fn worth(&self, measures: &[f64]) -> f64 {
        self.aim.1 * measures[self.aim.0]
    }

    /// Some experiments, in the order of their frames. All share the first run's luck, so no two are
    /// of one kind and arm, or that luck would count twice. Whether one is wanted does not depend on how
    /// the run went, or its samples would favour some outcomes.
    fn choose(&self, moments: &BTreeMap<Kind, Vec<Moment>>, seed: u64) -> Vec<Experiment> {
        let (mut random, mut wanted) = (Pcg64::seed_from_u64(seed), Vec::new());
        for ((kind, all), arm) in moments.iter().cartesian_product([Arm::One, Arm::Every]) {
            let interest = self.interest.get(&(kind.clone(), arm)).copied().unwrap_or(1.0);
            let rank = random.random::<f64>() / interest;
            let (moment, changed) = match arm {
                Arm::One => {
                    let place = random.random_range(0..all.len());
                    (&all[place], &all[place..=place])
                }
                Arm::Every => (&all[0], &all[..]),
            };
            let is_change = |&choice: &Choice| changed.iter().any(|it| it.2.taken != choice);
            let choices = moment.2.choices.iter().copied().filter(is_change).collect();
            wanted.push((
                rank,
                Experiment { arm, moment: moment.clone(), choices, peers: all.len() },
            ));
        }
        wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = self.quota - 1;
        let affordable = wanted.into_iter().take_while(|(rank, it)| {
            let rest = left.checked_sub(it.choices.len() as u64);
            left = rest.unwrap_or(0);
            *rank < 1.0 && rest.is_some()
        });
        affordable.map(|it| it.1).sorted_by_key(|it| it.moment.0).collect()
    }

    fn carry_out(
        &self,
        episode: &Episode,
        forks: &mut Forks,
        &Experiment { arm, moment: (frame, agent, ref decision), ref choices, peers }: &Experiment,
        base: f64,
    ) -> Result<Option<Finding>, String> {
        // Only a run whose decisions differed has had every choice to try.
        let own = Some(decision.taken).filter(|it| !choices.contains(it));
        let (mut worths, mut situation) = (vec![(own, base)], None);
        for &choice in choices {
            let steer = match arm {
                Arm::One => Steer::One(decision.number, choice),
                Arm::Every => Steer::Every(decision.kind(), choice),
            };
            let fork = forks.of(episode, &Twist::Steer(agent, steer.clone()))?;
            for place in self.learners.iter().positions(|&it| it && arm == Arm::Every) {
                fork.twist(&Twist::Steer(AgentId(place as u32), steer.clone()));
            }
            let name = self.world.library.roster.name(agent);
            let failed = |reason| {
                format!("{reason}, had {name} chosen `{}` in frame {frame}", choice.name())
            };
            advance(fork, frame).map_err(failed)?;
            situation = situation.or_else(|| fork.situation().cloned());
            worths.push((Some(choice), self.worth(&finish(fork).map_err(failed)?)));
        }
        let Some(beliefs) = situation else { return Ok(None) };
        let library = &self.original.library;
        let reasoner = Reasoner::new(&library.program, &beliefs, Frame(frame));
        let mut readings = self.inputs.read(decision, reasoner);
        let asked = (&decision.plan, &decision.occasion);
        let advice = Advice::first(&library.advice, reasoner, asked, decision.choices);
        let fallback = advice.ok().flatten().map_or(decision.stated, |(choice, _)| choice);
        let is_as_it_was = own.is_none() && !self.advised.contains(&decision.kind());
        let fallback = Some(fallback).filter(|_| !is_as_it_was);
        let weight = if arm == Arm::One { peers as f64 } else { 1.0 };
        // What all did says nothing of what the first should do alone.
        readings.retain(|(it, _)| arm == Arm::One || it.goal.name() != Some(word::me::name()));
        let sample = Sample { fallback, worths, weight };
        Ok(Some(Finding { kind: decision.kind(), arm, sample, readings }))
    }
}
