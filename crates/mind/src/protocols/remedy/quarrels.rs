//! Choosing when, and with whom, to negotiate over a breached constraint.

use std::collections::BTreeMap;

use consa_logic::{Frame, Stop, Term, Topics};

use super::radar::{Blip, Radar};
use crate::context::{Cx, HeldRole, backed_off};
use crate::economy::{OPENING, worth_arguing};
use crate::program::{AgentId, Spacing, mix, word};
use crate::wire::{Debate, JointId, Team};

/// How soon an agent looks again at a teammate who is too near but still moving.
const GLANCE: u32 = 3;

/// How an agent's negotiations with each teammate have gone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quarrels(BTreeMap<AgentId, Quarrel>);

#[derive(Clone, Copy, Debug, Default)]
struct Quarrel {
    /// How many the two have had.
    serial: u32,
    /// How many in a row have come to nothing.
    failures: u32,
    /// When it may try again. That is never, while a breach lasts that was not worth arguing over.
    retry_at: Frame,
}

pub(crate) enum Input<'i> {
    /// A pass has found the agent's roles.
    Tick {
        radar: Option<&'i Radar>,
        /// Whether the agent is in such a negotiation already. It can make one move at a time.
        is_engaged: &'i dyn Fn() -> bool,
        /// The team of a plan in which it holds a role.
        team_of: &'i dyn Fn(JointId) -> Option<&'i Team>,
    },
    /// The negotiation of this number with a teammate is over.
    Ended { other: AgentId, serial: u32, is_mended: bool },
}

/// A negotiation that the agent is to propose.
pub(crate) struct Opening {
    pub(crate) id: JointId,
    pub(crate) head: Term,
    pub(crate) pair: [AgentId; 2],
    pub(crate) debate: Debate,
    /// The belief that calls for it.
    pub(crate) breach: Term,
}

struct Breach {
    other: AgentId,
    blip: Blip,
    joint: JointId,
    constraint: Term,
}

impl Quarrels {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives a negotiation to open, with the nearest teammate who is too near and at rest.
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        input: Input<'_>,
    ) -> Result<Option<Opening>, Stop> {
        let (radar, is_engaged, team_of) = match input {
            Input::Tick { radar, is_engaged, team_of } => (radar, is_engaged, team_of),
            Input::Ended { other, serial, is_mended } => {
                self.put_off(cx, other, serial + 1, is_mended);
                return Ok(None);
            }
        };
        let mut constraints = cx.roles.held.iter().flat_map(|role| &role.constraints);
        if constraints.all(|keep| keep.term.name() == Some(word::clear_of::name())) {
            return Ok(None);
        }
        cx.watch(Topics::of(word::breach::key()));
        let Some((radar, own)) = radar.and_then(|it| Some((it, it.show(cx.me)?))) else {
            return Ok(None);
        };
        let is_left_alone = |quarrel: &Quarrel| quarrel.retry_at == Frame::NEVER;
        if is_engaged() && !self.0.values().any(is_left_alone) {
            return Ok(None);
        }
        let mut breaches = breaches(cx, radar);
        for (other, quarrel) in self.0.iter_mut().filter(|(_, it)| is_left_alone(it)) {
            if breaches.iter().all(|breach| breach.other != *other) {
                quarrel.retry_at = cx.now;
            }
        }
        if breaches.is_empty() || is_engaged() {
            return Ok(None);
        }
        let (busy, space) = (word::busy(cx.own_name()), cx.library.program.space);
        cx.watch(cx.library.program.topics(&busy));
        if cx.holds(&busy)? {
            return Ok(None);
        }
        // The bits of a distance order as it does.
        breaches.sort_by_cached_key(|it| space.distance(it.blip.position, own.position).to_bits());
        for breach in breaches {
            if let Some(opening) = self.open(cx, &breach, own, team_of(breach.joint))? {
                return Ok(Some(opening));
            }
        }
        Ok(None)
    }

    /// The negotiation over one breach, if the time is right and it is worth its cost.
    fn open(
        &mut self,
        cx: &mut Cx<'_>,
        &Breach { other, blip, joint, ref constraint }: &Breach,
        own: Blip,
        team: Option<&Team>,
    ) -> Result<Option<Opening>, Stop> {
        let quarrel = self.0.entry(other).or_default();
        if blip.is_moving || own.is_moving || cx.misses(other) {
            // The later agent leaves the first word to the earlier, so that openings seldom cross.
            let glances = if cx.me < other { 1 } else { 3 };
            quarrel.retry_at = quarrel.retry_at.max(cx.now + glances * GLANCE);
            cx.wake_by(cx.now + GLANCE);
        }
        if quarrel.retry_at > cx.now {
            cx.wake_by(quarrel.retry_at);
            return Ok(None);
        }
        let pair @ [first, second] = [cx.me.min(other), cx.me.max(other)];
        let head = word::resolve_role_conflict(cx.name(first), cx.name(second), constraint);
        if !worth_arguing(cx, team, OPENING, 2, &head)? {
            quarrel.retry_at = Frame::NEVER;
            return Ok(None);
        }
        // Both name it alike, so two openings that cross are one, which the earlier agent leads.
        let occasion = mix(mix(first.0.into(), second.0.into()), quarrel.serial.into());
        let id = JointId(mix(occasion, head.fingerprint()));
        let debate = Debate::new(joint, quarrel.serial);
        let breach = word::breach(cx.own_name(), constraint, cx.name(other));
        Ok(Some(Opening { id, head, pair, debate, breach }))
    }

    /// Waits before trying a teammate again, the longer the more often that has come to nothing.
    fn put_off(&mut self, cx: &Cx<'_>, other: AgentId, serial: u32, is_mended: bool) {
        let quarrel = self.0.entry(other).or_default();
        quarrel.serial = quarrel.serial.max(serial);
        quarrel.failures = if is_mended { 0 } else { quarrel.failures + 1 };
        // Unequal waits keep a ring of agents from asking each other in step for ever.
        let wait = backed_off(4, quarrel.failures.into(), 6);
        let extra = mix(cx.me.0.into(), cx.now.0.into()) % u64::from(wait);
        quarrel.retry_at = cx.now + wait + extra as u32;
    }
}

/// The agent's breaches of spacing with teammates who are on its radar.
fn breaches(cx: &Cx<'_>, radar: &Radar) -> Vec<Breach> {
    let (me, mut breaches) = (cx.own_name(), Vec::new());
    for &HeldRole { joint, ref constraints, .. } in &cx.roles.held {
        let terms = constraints.iter().map(|keep| &keep.term);
        for constraint in terms.filter(|it| Spacing::of(it).is_some_and(|it| it.is_among_team)) {
            let known = cx.beliefs.of(word::breach::key()).map(|it| it.fact.args());
            let own = known.filter(|it| it[0] == me && it[1] == *constraint);
            breaches.extend(own.filter_map(|it| cx.library.roster.id(&it[2])).filter_map(
                |other| {
                    Some(Breach {
                        other,
                        blip: radar.show(other)?,
                        joint,
                        constraint: constraint.clone(),
                    })
                },
            ));
        }
    }
    breaches
}
