//! The reasons that steps give for as long as they are in hand, and what they say that they wait for.

use consa_logic::Term;

use super::cx::{Cx, Watch};
use super::site::{Site, part};
use crate::explain::{Effect, Ground, Line, Reason, Trace, Trail};
use crate::program::{AgentId, word};
use crate::wire::ReasonId;

/// The most messages heard beforehand that a reason lists.
const MAX_PROMPTS: usize = 8;

/// An account that has been put aside.
pub(crate) struct Suspended(Option<u64>, Option<Vec<Term>>);

impl Cx<'_> {
    pub(crate) fn is_tracing(&self) -> bool {
        self.kept.reasons.is_some()
    }

    /// Gives no reasons and lists no waits, until [`Self::resume_account`].
    pub(crate) fn suspend_account(&mut self) -> Suspended {
        Suspended(self.kept.reasons.take(), self.trail.waits.take())
    }

    pub(crate) fn resume_account(&mut self, Suspended(reasons, waits): Suspended) {
        (self.kept.reasons, self.trail.waits) = (reasons, waits);
    }

    /// Gives a reason that holds for this moment only, under the one in force, and puts it in force.
    pub(crate) fn because(&mut self, reason: impl FnOnce(&Self) -> Reason) {
        let Some(count) = self.kept.reasons else { return };
        self.kept.reasons = Some(count + 1);
        let id = count * self.library.roster.names().len() as u64 + u64::from(self.me.0);
        // An account changes nothing, not even which branches fall asleep.
        let is_restless = self.is_restless.get();
        let reason = reason(self);
        self.is_restless.set(is_restless);
        let under = reason.under.or(self.trail.at.reason);
        self.effects.push(Effect::Trace(Box::new(Trace::Reason(Reason { id, under, ..reason }))));
        self.trail.at.reason = Some(id);
    }

    /// The same for a reason that lasts as long as a site is reached.
    pub(crate) fn while_at(&mut self, site: Site, reason: impl FnOnce(&Self) -> Reason) {
        if self.is_tracing() && !self.resume_reason(site) {
            self.because(reason);
            let id = self.trail.at.reason.expect("it has just been given");
            self.kept.watches.remember(site.at(part::TRACE), Watch::Traced(id));
        }
    }

    /// Puts the reason that was given at a site back in force, if one was.
    pub(crate) fn resume_reason(&mut self, site: Site) -> bool {
        let Some(&Watch::Traced(id)) = self.kept.watches.recall(site.at(part::TRACE)) else {
            return false;
        };
        self.trail.at.reason = Some(id);
        true
    }

    /// As [`Self::while_at`], for a commitment, which is also a line of its stack.
    pub(crate) fn committed_at(
        &mut self,
        site: Site,
        is_plan: bool,
        reason: impl FnOnce(&Self) -> Reason,
    ) {
        if !self.is_tracing() {
            return;
        }
        self.while_at(site, reason);
        let Trail { at, lines, .. } = &mut self.trail;
        at.plan = if is_plan { lines.len() } else { at.plan };
        lines.extend(at.reason.map(|id| Line(at.depth, id, Vec::new())));
        at.depth += 1;
    }

    /// Gives a call that is under way as a line of its stack.
    pub(crate) fn doing(&mut self, site: Site, call: &Term) {
        self.committed_at(site, false, |_| Reason::new(Ground::Doing, call.clone()));
    }

    /// A reason that is a goal, with its proof if the agent has one now.
    pub(crate) fn proving(&self, ground: Ground, about: &Term, goal: &Term) -> Reason {
        let answer = self.reasoner().explaining().best(goal, goal).ok().flatten();
        Reason::new(ground, about.clone())
            .proved_by(answer.as_ref().map_or(&[], |answer| &answer.proofs))
    }

    /// Records the reason in force as that for a belief or an action.
    pub(crate) fn trace_basis(&mut self, term: impl FnOnce(&Self) -> Vec<Term>) {
        if let Some(reason) = self.trail.at.reason {
            let bases = term(self).into_iter().map(|term| Trace::Basis(term, reason));
            self.effects.extend(bases.map(|basis| Effect::Trace(Box::new(basis))));
        }
    }

    /// The reason for saying something now.
    pub(super) fn trace_utterance(&mut self, about: &Term) -> Option<ReasonId> {
        let before = self.trail.at;
        self.because(|cx| {
            let is_reply = before.reason.is_some_and(|reason| cx.trail.heard.contains(&reason));
            let after = cx.trail.heard.iter().copied().take(if is_reply { 0 } else { MAX_PROMPTS });
            Reason {
                after: after.collect(),
                ..Reason::new(Ground::Says, about.name().map_or(about.clone(), Term::from))
            }
        });
        std::mem::replace(&mut self.trail.at, before).reason
    }

    /// Says what the step in hand waits for, if that is being asked.
    #[inline]
    pub(crate) fn note_wait(&mut self, describe: impl FnOnce(&Self) -> Term) {
        if self.trail.waits.is_some() {
            let wait = describe(self);
            self.trail.waits.get_or_insert_default().push(wait);
        }
    }

    /// The same, for something that teammates are to do, if there are any.
    #[inline]
    pub(crate) fn note_wait_on(&mut self, whom: &[AgentId], work: impl FnOnce(&Self) -> Term) {
        if !whom.is_empty() {
            self.note_wait(|cx| word::waits_on(cx.library.roster.list(whom), work(cx)));
        }
    }
}
