//! Negotiations over a role constraint.

use consa_logic::{Frame, Key, Point, Stop, Strength, Term, Topics, sym, term};

use super::spacing::{Blip, Spacing, remedy};
use crate::economy::appraisal::OPENING;
use crate::explain::reason::Ground;
use crate::interpreter::scope::mix;
use crate::interpreter::timer::backed_off;
use crate::interpreter::turn::Turn;
use crate::wire::argument::{Argument, Claim};
use crate::wire::argument::{Debate, Matter};
use crate::wire::replica::{JointId, Replica};
use crate::{AgentId, HeldRole};

/// How soon an agent looks again at a teammate who is too near but still moving.
const GLANCE: u32 = 3;

/// How an agent's negotiations with one teammate have gone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Quarrel {
    serial: u32,
    /// How many in a row have come to nothing, and when it may try again.
    failures: u32,
    retry_at: Frame,
}

impl Turn<'_> {
    fn blip(&self, agent: AgentId) -> Option<Blip> {
        self.radar?.show(agent)
    }

    fn distance(&self, a: Point, b: Point) -> f64 {
        self.library.program.space.distance(a, b)
    }

    fn is_quarrel(replica: &Replica) -> bool {
        replica
            .debate
            .as_ref()
            .is_some_and(|debate| matches!(debate.matter, Matter::Constraint { .. }))
    }

    /// Whether the agent is in a negotiation over a constraint, other than `besides`. It can
    /// make only one move at a time.
    pub(crate) fn is_quarrelling(&self, besides: Option<JointId>) -> bool {
        self.state.joints.iter().any(|joint| {
            Some(joint.replica.id) != besides
                && Self::is_quarrel(&joint.replica)
                && (joint.committed || besides.is_none())
        })
    }

    /// Whether a negotiation must be declined because the agent is in another.
    pub(crate) fn is_double_booked(&self, id: JointId) -> bool {
        Self::is_quarrel(&self.joint(id).replica) && self.is_quarrelling(Some(id))
    }

    /// Opens a negotiation over a breached constraint, with the nearest teammate who is at rest.
    pub(crate) fn mind_constraints(&mut self) -> Result<(), Stop> {
        let mut constraints = self.roles.held.iter().flat_map(|role| &role.constraints);
        if constraints.all(|keep| keep.term.name() == Some(sym!("clear_of"))) {
            return Ok(());
        }
        self.state.watch |= Topics::of(Key::new(sym!("breach"), 3));
        let Some(own) = self.blip(self.me) else { return Ok(()) };
        let is_left_alone = |quarrel: &Quarrel| quarrel.retry_at == Frame::NEVER;
        if self.is_quarrelling(None) && !self.state.quarrels.values().any(is_left_alone) {
            return Ok(());
        }
        let me = self.name(self.me);
        let busy = term!("busy", &me);
        let mut breaches = Vec::new();
        for HeldRole { joint, constraints, .. } in &self.roles.held {
            for constraint in constraints.iter().filter(|constraint| {
                Spacing::of(&constraint.term).is_some_and(|it| it.is_among_team)
            }) {
                let known = self.beliefs.of(Key::new(sym!("breach"), 3)).map(|it| it.fact.args());
                let own = known.filter(|it| it[0] == me && it[1] == constraint.term);
                let others = own.filter_map(|it| self.library.roster.id(&it[2]));
                breaches.extend(others.filter_map(|other| {
                    Some((self.blip(other)?, other, *joint, constraint.term.clone()))
                }));
            }
        }
        // A breach that was not worth arguing over is left alone for as long as it lasts.
        for (other, quarrel) in self.state.quarrels.iter_mut().filter(|(_, it)| is_left_alone(it)) {
            if breaches.iter().all(|breach| breach.1 != *other) {
                quarrel.retry_at = self.now;
            }
        }
        if breaches.is_empty() || self.is_quarrelling(None) {
            return Ok(());
        }
        self.state.watch |= self.library.program.topics(&busy);
        if self.reasoner().holds(&busy)? {
            return Ok(());
        }
        // The bits of a distance order as it does.
        breaches.sort_by_cached_key(|it| self.distance(it.0.position, own.position).to_bits());
        for (blip, other, about, constraint) in breaches {
            let is_absent = self.state.misses(other);
            let quarrel = self.state.quarrels.entry(other).or_default();
            let is_unready = blip.is_moving || own.is_moving || is_absent;
            if is_unready {
                // The later agent leaves the first word to the earlier, so that openings seldom cross.
                let glances = if self.me < other { 1 } else { 3 };
                quarrel.retry_at = quarrel.retry_at.max(self.now + glances * GLANCE);
            }
            let quarrel = *quarrel;
            if is_unready {
                self.wake_by(self.now + GLANCE);
            }
            if quarrel.retry_at > self.now {
                self.wake_by(quarrel.retry_at);
                continue;
            }
            let pair = [self.me.min(other), self.me.max(other)];
            let head =
                term!("resolve_role_conflict", self.name(pair[0]), self.name(pair[1]), &constraint);
            if !self.worth_arguing(about, OPENING, 2, &head)? {
                self.state.quarrels.entry(other).or_default().retry_at = Frame::NEVER;
                continue;
            }
            // Both name it alike, so two openings that cross are one, which the earlier agent leads.
            let id = JointId(mix(
                mix(mix(pair[0].0.into(), pair[1].0.into()), quarrel.serial.into()),
                head.fingerprint(),
            ));
            let mark = self.trail.mark();
            self.because(|turn| {
                let breach = term!("breach", turn.name(turn.me), &constraint, turn.name(other));
                turn.proving(Ground::Found, &breach, &breach)
            });
            self.open_debate(
                id,
                &head,
                pair.into(),
                Debate::new(about, Matter::Constraint { serial: quarrel.serial }, Vec::new()),
            );
            self.trail.back_to(mark, true);
            break;
        }
        Ok(())
    }

    /// Waits before trying a teammate again, the longer the more often that has come to nothing.
    fn put_off(&mut self, other: AgentId, serial: u32, is_mended: bool) {
        let (me, now) = (self.me, self.now);
        let quarrel = self.state.quarrels.entry(other).or_default();
        quarrel.serial = quarrel.serial.max(serial);
        quarrel.failures = if is_mended { 0 } else { quarrel.failures + 1 };
        // Unequal waits keep a ring of agents from asking each other in step for ever.
        let wait = backed_off(4, quarrel.failures.into(), 6);
        quarrel.retry_at = now + wait + (mix(me.0.into(), now.0.into()) % u64::from(wait)) as u32;
    }

    /// Remembers how a negotiation over a constraint went.
    pub(crate) fn note_quarrel(&mut self, replica: &Replica, is_mended: bool) {
        if let Some(&Debate { matter: Matter::Constraint { serial }, .. }) =
            replica.debate.as_deref()
            && let Some(&other) = replica.members.iter().find(|&&member| member != self.me)
        {
            self.put_off(other, serial + 1, is_mended);
        }
    }

    /// Believes `settled(A, B)` if the two are seen to be far enough apart before any remedy is agreed.
    pub(crate) fn watch_quarrel(&mut self, id: JointId) {
        let replica = &self.joint(id).replica;
        let (Some(debate), [a, b, constraint], &[first, second]) =
            (&replica.debate, replica.head.args(), &replica.members[..])
        else {
            return;
        };
        let gap = self
            .blip(first)
            .zip(self.blip(second))
            .map(|(first, second)| self.distance(first.position, second.position));
        let is_agreed =
            !debate.accepted.is_empty() && debate.floor.last().is_some_and(|last| last.is_for);
        if !is_agreed
            && gap.zip(Spacing::of(constraint)).is_some_and(|(gap, spacing)| gap >= spacing.least)
        {
            self.reflect(term!("settled", a, b));
        }
    }

    /// Takes the floor with the best remedy that is left, if there is one.
    pub(crate) fn offer_remedy(&mut self, id: JointId) -> Result<bool, Stop> {
        let (replica, debate) = (&self.joint(id).replica, self.debate(id));
        let (Some(spacing), &[a, b]) =
            (replica.head.args().last().and_then(Spacing::of), &replica.members[..])
        else {
            return Ok(false);
        };
        let (Some(at_a), Some(at_b)) = (self.blip(a), self.blip(b)) else { return Ok(false) };
        let can_move = |agent| term!("can_move", self.name(agent));
        let is_free =
            |agent| self.reasoner().holds(&term!("~", can_move(agent))).map(|pinned| !pinned);
        let team = self.find_joint(debate.about).map_or(&[][..], |joint| &joint.replica.members);
        let others: Vec<Point> = team
            .iter()
            .filter(|&&other| other != a && other != b)
            .filter_map(|&other| Some(self.blip(other)?.position))
            .collect();
        let Some(moves) = remedy(
            [(a, at_a.position, is_free(a)?), (b, at_b.position, is_free(b)?)],
            &others,
            spacing,
            self.library.program.space,
        ) else {
            return Ok(false);
        };
        let describe = |&(mover, spot): &(AgentId, Point)| {
            let from = if mover == a { at_a } else { at_b };
            term!(
                "move",
                self.name(mover),
                Term::list(spot.map(Term::from)),
                self.distance(from.position, spot).round()
            )
        };
        let mut proposal = Argument::chain(
            self.me,
            &[term!("remedy", Term::list(moves.iter().map(describe)))],
            Strength::Low,
        );
        // The proposer only assumes that the other can move.
        proposal.claims.extend(moves.iter().map(|&(mover, _)| Claim {
            fact: can_move(mover),
            strength: Strength::Low,
            depth: 1,
            datum: None,
        }));
        let is_new = debate.is_new(&proposal);
        if is_new {
            self.take_floor(id, proposal);
        }
        Ok(is_new)
    }
}
