//! The promises that the engine makes of every run, checked against the ground truth.
//!
//! 1. No live member stays committed to a plan that its team has ended.
//! 2. Nobody gains, by talk, a mutual belief that a teammate never held, or claims that others
//!    know more than they do.
//! 3. Each role has the holders that its leader counts on, or the plan has failed.
//! 4. Every repair, negotiation and forming of a team ends.
//! 5. No message takes effect twice, and no item is sold twice.
//! 6. The live members of a plan agree on how it ended.
//!
//! 1, 3, 4 and 6 are judged `stress.settle` frames after the last fault. The only excuse for 1, 3 or 6
//! is a logged decision to stay silent.

mod agreement;
pub(crate) mod declared;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use consa_logic::{Frame, Sym, Term, sym, term};
use consa_mind::{AgentId, JointId, Note, Outcome, PlanKind, word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::agreement::Agreement;
use crate::net::radio::Radio;
use crate::world::components::{Agents, Beliefs, Endpoint, Roles};
use crate::world::event::{Event, Invariant, Log, What};
use crate::world::setup::Setup;
use crate::world::truth::Tallies;

/// How many frames apart the slow invariants are judged.
const PERIOD: u32 = 32;

#[derive(Resource, Clone, Default)]
pub(crate) struct Checker {
    instances: FxHashMap<JointId, Box<Instance>>,
    last_fault: Frame,
    /// When each agent last stated, gained or dropped each fact.
    held: FxHashMap<(Sym, u64), Frame>,
    /// Each message that has not reached all its hearers: when it was said, and those hearers, last first.
    awaited: FxHashMap<u64, (Frame, SmallVec<[Sym; 4]>)>,
    /// No message from this number on has been given up as lost.
    forgotten: u64,
    /// The roles that are staffed otherwise than their leader thinks, and since when.
    misstaffed: BTreeMap<(JointId, Sym), Frame>,
    agreement: Agreement,
    /// The forming of a team that each agent last took part in.
    forming: FxHashMap<Sym, JointId>,
}

#[derive(Clone)]
struct Instance {
    plan: Term,
    /// Whoever has ever been committed to it.
    members: FxHashMap<Sym, Standing>,
    is_tallied: bool,
    /// When it began or last got on, and when a member first ended it for the team.
    began: Frame,
    ended: Option<Frame>,
    is_excused: bool,
    /// If it is the forming of a team: the deepest that each member has known each fact to be known.
    /// Each auction that one has closed is among these, at no depth.
    depths: FxHashMap<(Sym, u64), u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Committed,
    /// It is alive, and has ended the plan for the team.
    Ended,
    Out,
}

/// The ground truth that the checker reads.
#[derive(SystemParam)]
pub(crate) struct Inspection<'w, 's> {
    agents: Res<'w, Agents>,
    setup: Res<'w, Setup>,
    radio: Res<'w, Radio>,
    minds: Query<'w, 's, (&'static Beliefs, &'static Roles, &'static Endpoint)>,
}

type Violation = (Sym, u8, Term);

impl Instance {
    fn has(&self, standing: Standing) -> bool {
        self.members.values().any(|&member| member == standing)
    }

    /// An end that only lost members knew of can be told to nobody, and so binds nobody.
    fn lose(&mut self, member: Sym) {
        let standing = self
            .members
            .get_mut(&member)
            .map(|standing| std::mem::replace(standing, Standing::Out));
        if standing == Some(Standing::Ended) && !self.has(Standing::Ended) {
            self.ended = None;
        }
    }
}

impl Checker {
    pub(crate) fn check_frame(
        &mut self,
        log: &mut Log,
        world: &Inspection<'_, '_>,
        tallies: &mut Tallies,
    ) {
        let (now, mut achieved) = (log.now, Vec::new());
        let holds = |agent: Sym, fact: &Term| {
            let Some(id) = world.setup.library.roster.id(&agent.into()) else { return false };
            world.minds.get(world.agents.entity(id)).is_ok_and(|(beliefs, ..)| {
                world.setup.reasoner(id, &beliefs.0, now).holds(fact).unwrap_or(false)
            })
        };
        let mut violations: Vec<Violation> = log
            .events
            .iter()
            .filter_map(|event| self.observe(event, &holds, &mut achieved))
            .collect();
        if world.setup.history.contains(&sym!("times_achieved")) {
            for (plan, change) in achieved {
                let times = tallies.times_achieved.entry(plan).or_default();
                *times = times.saturating_add_signed(change);
            }
        }
        if now.0.is_multiple_of(PERIOD) {
            if world.is_disrupted(now) {
                self.last_fault = now;
            }
            let settle = world.setup.settle;
            violations.extend(self.judge_plans(now, settle));
            violations.extend(self.judge_ends(now, Some(settle)));
            violations.extend(self.judge_roles(&world.misstaffed(now), now, settle));
        }
        report(violations, log);
    }

    /// Whether the run has gone on long enough after its last fault for every invariant to be judged.
    pub(crate) fn has_settled(&self, now: Frame, settle: u32) -> bool {
        now.since(self.last_fault) >= settle.saturating_add(PERIOD)
    }

    /// Judges an episode in which nothing more can happen.
    pub(crate) fn check_end(&mut self, log: &mut Log) {
        report(self.judge_plans(log.now, 0), log);
        report(self.judge_ends(log.now, None), log);
    }

    fn instance(&mut self, id: JointId, plan: &Term, now: Frame) -> &mut Instance {
        self.instances.entry(id).or_insert_with(|| {
            Box::new(Instance {
                plan: plan.clone(),
                members: FxHashMap::default(),
                is_tallied: false,
                began: now,
                ended: None,
                is_excused: false,
                depths: FxHashMap::default(),
            })
        })
    }

    /// Whether an agent was still to hear a message, as far as is remembered.
    fn cross_off(&mut self, message: u64, hearer: Sym) -> bool {
        let Some((_, hearers)) = self.awaited.get_mut(&message) else {
            return message < self.forgotten;
        };
        let place = hearers.iter().rposition(|&awaited| awaited == hearer);
        let was_awaited = place.map(|place| hearers.remove(place)).is_some();
        if hearers.is_empty() {
            self.awaited.remove(&message);
        }
        was_awaited
    }

    /// `achieved` gains the plan, if the event is the first to end it so for its team or the last to withdraw that.
    fn observe(
        &mut self,
        event: &Event,
        holds: &impl Fn(Sym, &Term) -> bool,
        achieved: &mut Vec<(Term, i64)>,
    ) -> Option<Violation> {
        let (agent, now) = (event.agent?, event.frame);
        self.agreement.observe(agent, event);
        match &event.what {
            What::Said { to, message, .. } => {
                self.awaited.insert(*message, (now, to.iter().rev().copied().collect()));
            }
            What::Heard { message, .. } => {
                return (!self.cross_off(*message, agent))
                    .then(|| (agent, 5, term!("heard_twice", *message as f64)));
            }
            What::Believed(belief) if belief.source().is_some() => {
                self.held.insert((agent, belief.fact.fingerprint()), now);
            }
            What::Forgot { fact, .. } => {
                self.held.insert((agent, fact.fingerprint()), now);
            }
            What::Mind(Note::Shared { fact, with }) => {
                let believed = |other: Sym, part: &Term| {
                    self.held.contains_key(&(other, part.fingerprint())) || holds(other, part)
                };
                let doubter = with.iter().find(|&&other| {
                    !fact.operands(sym!(",")).iter().all(|part| believed(other, part))
                })?;
                return Some((agent, 2, term!("never_believed", *doubter, fact)));
            }
            What::Mind(Note::Vouched { fact }) => self.held.extend(
                fact.operands(sym!(",")).iter().map(|part| ((agent, part.fingerprint()), now)),
            ),
            What::Mind(Note::Began { plan, instance, agreed }) => {
                let record = self.instance(*instance, plan, now);
                let doubter = agreed.iter().find(|member| !record.members.contains_key(member))?;
                return Some((agent, 2, term!("never_believed", *doubter, word::jpg(plan))));
            }
            What::Mind(Note::Knows { fact, depth, among, instance }) => {
                let Instance { depths, began, .. } = &mut **self.instances.get_mut(instance)?;
                self.forming.insert(agent, *instance);
                // A discussion has only so many group messages, and each shows that it is getting on.
                if !depths.contains_key(&(agent, fact.fingerprint())) {
                    *began = now;
                }
                let knows_enough = |other: &&Sym| {
                    depths
                        .get(&(**other, fact.fingerprint()))
                        .is_some_and(|known| known + 1 >= *depth)
                };
                let doubter = among.iter().find(|other| !knows_enough(other)).copied();
                let deepest = depths.entry((agent, fact.fingerprint())).or_default();
                *deepest = (*deepest).max(*depth);
                return Some((agent, 2, term!("never_knew", doubter?, fact, *depth)));
            }
            What::Mind(Note::Closed { auction, items, outcome, .. }) => {
                // So too has its allocation only so many auctions.
                let forming = self.forming.get(&agent).and_then(|id| self.instances.get_mut(id));
                if let Some(Instance { depths, began, .. }) = forming.map(|it| &mut **it)
                    && depths.insert((agent, auction.fingerprint()), 0).is_none()
                {
                    *began = now;
                }
                return is_oversold(outcome, items.as_ref())
                    .then(|| (agent, 5, term!("sold_twice", auction, outcome)));
            }
            What::Mind(Note::Committed { plan, instance, .. }) => {
                self.instance(*instance, plan, now).members.insert(agent, Standing::Committed);
            }
            What::Mind(Note::Withdrawn { plan, instance, .. }) => {
                let record = self.instances.get_mut(instance)?;
                record.lose(agent);
                record.began = now;
                if record.ended.is_none() && std::mem::take(&mut record.is_tallied) {
                    achieved.push((plan.clone(), -1));
                }
            }
            What::Mind(Note::Ended { plan, instance, alone, outcome, .. }) => {
                let record = self.instance(*instance, plan, now);
                record.members.insert(agent, if *alone { Standing::Out } else { Standing::Ended });
                record.ended = record.ended.or((!alone).then_some(now));
                if !alone
                    && *outcome == Outcome::Achieved
                    && !std::mem::replace(&mut record.is_tallied, true)
                {
                    achieved.push((plan.clone(), 1));
                }
            }
            What::Mind(Note::Weighed { plan, instance, weighing, .. }) if !weighing.speak => {
                self.instance(*instance, plan, now).is_excused = true
            }
            What::Mind(Note::Assumed { plan, instance, .. }) => {
                self.instance(*instance, plan, now).is_excused = true
            }
            What::Lost { .. } => {
                self.last_fault = now;
                self.instances.values_mut().for_each(|record| record.lose(agent));
            }
            What::Unreachable { .. } | What::Panicked { .. } => self.last_fault = now,
            _ => {}
        }
        None
    }

    fn judge_plans(&mut self, now: Frame, settle: u32) -> Vec<Violation> {
        let last_fault = self.last_fault;
        let has_settled = |since: Frame| now.since(since.max(last_fault)) >= settle;
        let mut violations = Vec::new();
        for (&id, record) in &mut self.instances {
            let invariant = match record.ended {
                Some(ended) if !record.is_excused && has_settled(ended) => 1,
                None if must_end(&record.plan) && has_settled(record.began) => 4,
                _ => continue,
            };
            for (&agent, standing) in &mut record.members {
                // Nobody tells one who is taken to be lost that a plan is over.
                let is_excused = invariant == 1 && self.agreement.has_given_up(agent);
                if *standing == Standing::Committed && !is_excused {
                    *standing = Standing::Out;
                    violations
                        .push((id, (agent, invariant, term!("still_committed", &record.plan))));
                }
            }
        }
        self.instances.retain(|&id, record| {
            now.since(record.ended.unwrap_or(record.began)) < settle
                || self.agreement.is_open(id)
                || record.has(Standing::Committed)
        });
        if now.0.is_multiple_of(32 * PERIOD) {
            self.held.retain(|_, &mut when| !has_settled(when));
            for (message, _) in self.awaited.extract_if(|_, (said, _)| now.since(*said) >= settle) {
                self.forgotten = self.forgotten.max(message + 1);
            }
        }
        violations.sort();
        violations.into_iter().map(|(_, violation)| violation).collect()
    }

    /// With no time to `settle`, it is the end of the episode.
    fn judge_ends(&mut self, now: Frame, settle: Option<u32>) -> Vec<Violation> {
        let has_settled = |since: Frame| Some(now.since(since.max(self.last_fault))) >= settle;
        let is_excused = |id| self.instances.get(&id).is_none_or(|record| record.is_excused);
        let found = self.agreement.judge(settle.map(|_| &has_settled as _), is_excused);
        found.into_iter().map(|(agent, about)| (agent, 6, about)).collect()
    }

    fn judge_roles(
        &mut self,
        misstaffed: &[(Sym, JointId, Sym)],
        now: Frame,
        settle: u32,
    ) -> Vec<Violation> {
        let before = std::mem::take(&mut self.misstaffed);
        let mut violations = Vec::new();
        for &(leader, id, role) in misstaffed
            .iter()
            .filter(|(_, id, _)| self.instances.get(id).is_none_or(|record| !record.is_excused))
        {
            let mut since = before.get(&(id, role)).copied().unwrap_or(now);
            if since != Frame::NEVER && now.since(since.max(self.last_fault)) >= settle {
                violations.push((leader, 3, term!("misstaffed", role)));
                since = Frame::NEVER;
            }
            self.misstaffed.insert((id, role), since);
        }
        violations
    }
}

fn report(violations: Vec<Violation>, log: &mut Log) {
    for (agent, number, about) in violations {
        log.write(agent, What::Violated { invariant: Invariant::Engine(number), about });
    }
}

/// Whether a plan is one of the protocols that invariant 4 is about.
fn must_end(plan: &Term) -> bool {
    PlanKind::of(plan) != PlanKind::Ordinary
}

/// Whether an auction's outcome sells more units than it had, or awards one task twice.
fn is_oversold(outcome: &Term, items: Option<&Term>) -> bool {
    let outcome = outcome.as_list().unwrap_or_default();
    let seconds = |name| outcome.iter().filter_map(move |item| Some(&item.split::<3>(name)?[1]));
    let sold: f64 = seconds(word::sold::name()).filter_map(Term::as_f64).sum();
    let mut tasks = BTreeSet::new();
    items.and_then(Term::as_f64).is_some_and(|items| sold > items)
        || !seconds(word::awarded::name()).all(|task| tasks.insert(task))
}

impl Inspection<'_, '_> {
    /// Whether the radio is disrupted, or two living agents are still out of touch.
    fn is_disrupted(&self, now: Frame) -> bool {
        let mut links = self.agents.living().filter_map(|(_, entity)| self.minds.get(entity).ok());
        self.radio.is_disrupted(now)
            || links.any(|(.., links)| links.0.unreachable().any(|peer| self.agents.is_alive(peer)))
    }

    /// Whether an agent waits on one who is dead, because the world has it excuse that one's silence.
    fn bears_with_the_dead(&self, agent: AgentId, awaited: &[AgentId], now: Frame) -> bool {
        let Ok((beliefs, ..)) = self.minds.get(self.agents.entity(agent)) else { return false };
        awaited.iter().filter(|&&it| !self.agents.is_alive(it)).any(|&dead| {
            let excuse = word::excused(self.agents.name(dead));
            self.setup.reasoner(agent, &beliefs.0, now).holds(&excuse) == Ok(true)
        })
    }

    /// Each role, with its leader, that has too few at work in it or more than were given it.
    fn misstaffed(&self, now: Frame) -> Vec<(Sym, JointId, Sym)> {
        let roles = || {
            self.agents
                .living()
                .filter_map(|(agent, entity)| Some((agent, &self.minds.get(entity).ok()?.1.0)))
        };
        let mut at_work = FxHashMap::<(JointId, Sym), usize>::default();
        for held in roles().flat_map(|(_, roles)| &roles.held) {
            *at_work.entry((held.joint, held.name)).or_default() += 1;
        }
        let (mut found, mut staffed) = (Vec::new(), Vec::new());
        for (leader, roles) in roles() {
            staffed.clone_from(&roles.staffed);
            staffed.sort_unstable();
            for posts in staffed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                let (id, role, ..) = posts[0];
                let (most, least) =
                    posts.iter().fold((0, 0), |sum, it| (sum.0 + it.2, sum.1 + it.3));
                if !(least..=most).contains(at_work.get(&(id, role)).unwrap_or(&0))
                    && !self.bears_with_the_dead(leader, &roles.watched, now)
                {
                    found.push((self.agents.name(leader), id, role));
                }
            }
        }
        found
    }
}
