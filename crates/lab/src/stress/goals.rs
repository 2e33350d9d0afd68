//! The goals that an episode has reached, by which liveness is judged.

use std::collections::{BTreeMap, BTreeSet};

use consa_engine::{Event, What};
use consa_logic::{Sym, Term, term};
use consa_mind::{JointId, Note, Outcome, PlanKind};

#[derive(Default)]
pub(super) struct Goals {
    /// Each team plan that is no part of another, with the members who hold it achieved.
    plans: BTreeMap<JointId, (Term, BTreeSet<Sym>)>,
    /// The plan of each team that was formed, and its job.
    jobs: BTreeMap<Term, Term>,
    /// The auctions that sold or awarded something.
    sales: BTreeSet<Term>,
    has_teams: bool,
    /// How many actions have failed by chance.
    pub(super) mishaps: u32,
}

impl Goals {
    pub(super) fn take(&mut self, Event { agent, what, .. }: &Event) {
        match what {
            What::Mind(Note::Committed { plan, instance, is_outermost: true }) => {
                self.has_teams = true;
                if PlanKind::of(plan) == PlanKind::Ordinary {
                    self.plans.entry(*instance).or_insert_with(|| (plan.clone(), BTreeSet::new()));
                }
            }
            What::Mind(Note::Ended { instance, outcome: Outcome::Achieved, .. }) => {
                self.plans.entry(*instance).and_modify(|(_, holders)| holders.extend(*agent));
            }
            What::Mind(Note::Withdrawn { instance, .. }) => {
                self.plans.entry(*instance).and_modify(|it| it.1.retain(|it| Some(*it) != *agent));
            }
            What::Mind(Note::Formed { job, plan, .. }) => {
                self.jobs.insert(plan.clone(), job.clone());
            }
            What::Mind(Note::Closed { auction, outcome, .. })
                if outcome.items().next().is_some() =>
            {
                self.sales.insert(auction.clone());
            }
            What::Failed { cause, .. } if *cause == term!("bad_luck") => self.mishaps += 1,
            _ => {}
        }
    }

    /// Each as a goal over the episode's history. Who did what, or paid how much, is left open.
    pub(super) fn reached(&self) -> BTreeSet<String> {
        let achieved = self.plans.values().filter(|(_, holders)| !holders.is_empty());
        let plans = achieved.map(|(plan, _)| match self.jobs.get(plan) {
            Some(job) => format!("formed({job}, _, _, Plan), achieved(Plan)"),
            None => format!("achieved({plan})"),
        });
        // Where there are teams, an auction is only a means.
        let sales = self.sales.iter().filter(|_| !self.has_teams);
        plans.chain(sales.map(|it| format!("auctioned({it}, [_ | _], _)"))).collect()
    }
}
