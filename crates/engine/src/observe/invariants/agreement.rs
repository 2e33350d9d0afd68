//! Invariant 6: once faults have healed, the live members of a plan hold the same outcome for it.
//! None of them holds an end that rests on a live teammate's absence, and the plan has not
//! succeeded while one's share of it is undone.

use std::collections::BTreeSet;

use consa_logic::{Frame, Sym, Term, term};
use consa_mind::{JointId, Note, Outcome, PlanKind, word};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::world::event::{Event, What};

#[derive(Clone, Default)]
pub(super) struct Agreement {
    plans: FxHashMap<JointId, Box<Ends>>,
    lost: BTreeSet<Sym>,
    /// The agents whom a sensor or a teammate has called lost, rightly or not.
    given_up: BTreeSet<Sym>,
}

#[derive(Clone)]
struct Ends {
    plan: Term,
    /// When a member last came to one, or withdrew it.
    since: Frame,
    held: Vec<End>,
    /// Each member whose end rests on a teammate's absence, with that teammate.
    without: Vec<(Sym, Sym)>,
    is_in_role: bool,
}

#[derive(Clone)]
struct End {
    member: Sym,
    outcome: Outcome,
    is_premature: bool,
}

impl Agreement {
    pub(super) fn observe(&mut self, agent: Sym, Event { what, frame, .. }: &Event) {
        match what {
            What::Mind(Note::Ended {
                plan,
                instance,
                outcome,
                without,
                alone: false,
                is_undone,
                is_in_role,
                ..
            }) if PlanKind::of(plan) == PlanKind::Ordinary => {
                let blank = || Ends {
                    plan: plan.clone(),
                    since: *frame,
                    held: Vec::new(),
                    without: Vec::new(),
                    is_in_role: false,
                };
                let ends = self.plans.entry(*instance).or_insert_with(|| Box::new(blank()));
                let is_premature = *is_undone && *outcome == Outcome::Achieved;
                ends.since = *frame;
                ends.is_in_role |= is_in_role;
                ends.held.reserve_exact(usize::from(ends.held.len() < 8));
                ends.held.push(End { member: agent, outcome: *outcome, is_premature });
                ends.without.extend(without.iter().map(|&absent| (agent, absent)));
            }
            What::Mind(Note::Withdrawn { instance, .. }) => {
                self.plans.entry(*instance).and_modify(|it| {
                    it.held.retain(|end| end.member != agent);
                    it.without.retain(|&(member, _)| member != agent);
                });
            }
            What::Believed(belief) => {
                self.given_up
                    .extend(belief.fact.split(word::lost::name()).and_then(|[who]| who.name()));
            }
            What::Lost { .. } => _ = self.lost.insert(agent),
            _ => {}
        }
    }

    /// Whether anyone has believed an agent lost, rightly or not.
    pub(super) fn has_given_up(&self, agent: Sym) -> bool {
        self.given_up.contains(&agent)
    }

    /// Whether a plan has ends that have yet to be judged.
    pub(super) fn is_open(&self, id: JointId) -> bool {
        self.plans.contains_key(&id)
    }

    /// Judges, and then forgets, each plan that has had time to settle. With no `has_settled`, that
    /// is each whose ends rest on nobody who is alive.
    pub(super) fn judge(
        &mut self,
        has_settled: Option<&dyn Fn(Frame) -> bool>,
        is_excused: impl Fn(JointId) -> bool,
    ) -> Vec<(Sym, Term)> {
        let is_due = |_: &JointId, ends: &mut Box<Ends>| match has_settled {
            Some(has_settled) => has_settled(ends.since),
            None => ends.without.iter().all(|(_, absent)| self.lost.contains(absent)),
        };
        let mut violations = Vec::new();
        for (id, ends) in self.plans.extract_if(is_due) {
            let Ends { plan, held, without, is_in_role, .. } = *ends;
            let is_excused = is_in_role || is_excused(id);
            let is_live = |agent: &Sym| !self.lost.contains(agent);
            let counted_on = held.iter().filter(|End { member, .. }| {
                is_live(member) && !is_excused && !self.given_up.contains(member)
            });
            let best = counted_on.clone().map(|end| end.outcome).max();
            let missed = without.iter().filter(|it| is_live(&it.0) && is_live(&it.1));
            for &(member, absent) in missed.dedup_by(|a, b| a.0 == b.0) {
                violations.push((id, member, term!("still_without", &plan, absent)));
            }
            for End { member, outcome, is_premature, .. } in counted_on {
                if let Some(best) = best.filter(|best| best != outcome) {
                    violations.push((
                        id,
                        *member,
                        term!("differs", &plan, outcome.term(), best.term()),
                    ));
                } else if *is_premature {
                    violations.push((id, *member, term!("undone", &plan)));
                }
            }
        }
        violations.sort();
        violations.into_iter().map(|(_, member, about)| (member, about)).collect()
    }
}
