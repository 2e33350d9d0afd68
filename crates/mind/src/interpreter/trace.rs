//! The reasons that steps give for as long as they are in hand, and the stacks that those make.

use consa_logic::{Term, deep};

use super::memos::State;
use super::scope::{Scope, mix, part};
use super::turn::Turn;
use crate::explain::reason::Trail;
use crate::{Effect, Ground, Line, NodeId, Reason, ReasonId, Step, Trace};

/// The most messages heard beforehand that a reason lists.
const MAX_PROMPTS: usize = 8;

impl Turn<'_> {
    pub(crate) fn is_tracing(&self) -> bool {
        self.state.reasons.is_some() && !self.agenda.is_rehearsing()
    }

    /// Gives a reason that holds for this moment only, under the one in force, and puts it in force.
    pub(crate) fn because(&mut self, reason: impl FnOnce(&Self) -> Reason) {
        let Some(count) = self.state.reasons.filter(|_| self.is_tracing()) else { return };
        self.state.reasons = Some(count + 1);
        let id = count * self.library.roster.names().len() as u64 + u64::from(self.me.0);
        let reason = reason(self);
        let under = reason.under.or(self.trail.at.reason);
        self.effects.push(Effect::Trace(Box::new(Trace::Reason(Reason { id, under, ..reason }))));
        self.trail.at.reason = Some(id);
    }

    /// The same for a reason that lasts as long as the step at `key` is reached.
    pub(crate) fn while_at(
        &mut self,
        key: u64,
        scope: &Scope,
        reason: impl FnOnce(&Self) -> Reason,
    ) {
        if self.is_tracing() && !self.resume_reason(key) {
            self.because(reason);
            let id = self.trail.at.reason.expect("it has just been given");
            self.remember(mix(key, part::TRACE), scope, State::Traced(id));
        }
    }

    /// Puts the reason that the step at `key` gave back in force, if it gave one.
    pub(crate) fn resume_reason(&mut self, key: u64) -> bool {
        let Some(&State::Traced(id)) = self.recall(mix(key, part::TRACE)) else { return false };
        self.trail.at.reason = Some(id);
        true
    }

    /// After a step that is done: what it tested or waited for is a reason for the steps that follow.
    pub(crate) fn resume_gate(&mut self, node: NodeId, scope: &Scope) {
        let step = &self.library.node(node).step;
        let is_gate = match step {
            Step::Wait(_) | Step::If(_, _, None) => true,
            Step::Inquire(inquiry) => inquiry.otherwise.is_none(),
            Step::Within(..) | Step::Seq(_) | Step::Choice(_) | Step::Together(..) => {
                return step
                    .parts()
                    .into_iter()
                    .for_each(|part| deep(|| self.resume_gate(part, scope)));
            }
            _ => false,
        };
        if is_gate {
            self.resume_reason(mix(scope.key_of(node), part::TEST));
        }
    }

    /// As [`Self::while_at`], for a commitment, which is also a line of its stack.
    pub(crate) fn committed_at(
        &mut self,
        key: u64,
        scope: &Scope,
        is_plan: bool,
        reason: impl FnOnce(&Self) -> Reason,
    ) {
        if !self.is_tracing() {
            return;
        }
        self.while_at(key, scope, reason);
        let Trail { at, lines, .. } = &mut self.trail;
        at.plan = if is_plan { lines.len() } else { at.plan };
        lines.extend(at.reason.map(|id| Line(at.depth, id, Vec::new())));
        at.depth += 1;
    }

    /// A reason that is a goal, with its proof if the agent has one now.
    pub(crate) fn proving(&self, ground: Ground, about: &Term, goal: &Term) -> Reason {
        let answer = self.reasoner().explaining().best(goal, goal).ok().flatten();
        Reason::new(ground, about.clone())
            .proved_by(answer.as_ref().map_or(&[], |answer| &answer.proofs))
    }

    /// Gives a test's result as the reason for what follows it. In a team's body that may be another's word.
    pub(crate) fn trace_test(
        &mut self,
        key: u64,
        scope: &Scope,
        holds: bool,
        goal: impl FnOnce() -> Term,
    ) {
        self.while_at(mix(key, part::TEST), scope, |turn| {
            let goal = goal();
            let own = match holds {
                true => turn.proving(Ground::Found, &goal, &goal),
                false => Reason::new(Ground::NotFound, goal),
            };
            match scope.work {
                crate::interpreter::scope::Work::Team(id, _) if !turn.leads(id) => {
                    Reason { from: turn.joint(id).news_from, ..own }
                }
                _ => own,
            }
        });
    }

    /// Records the reason in force as that for a belief or an action.
    pub(crate) fn trace_basis(&mut self, term: impl FnOnce(&Self) -> Vec<Term>) {
        if let Some(reason) = self.trail.at.reason {
            let bases = term(self).into_iter().map(|term| Trace::Basis(term, reason));
            self.effects.extend(bases.map(|basis| Effect::Trace(Box::new(basis))));
        }
    }

    /// The reason for saying something now.
    pub(crate) fn trace_utterance(&mut self, about: &Term) -> Option<ReasonId> {
        let before = self.trail.at;
        self.because(|turn| {
            let is_reply = before.reason.is_some_and(|reason| turn.trail.heard.contains(&reason));
            let after =
                turn.trail.heard.iter().copied().take(if is_reply { 0 } else { MAX_PROMPTS });
            Reason {
                after: after.collect(),
                ..Reason::new(Ground::Says, about.name().map_or(about.clone(), Term::from))
            }
        });
        std::mem::replace(&mut self.trail.at, before).reason
    }

    pub(crate) fn trace_stacks(&mut self) {
        if self.is_tracing() {
            let mut walked = std::mem::take(&mut self.trail.walked);
            let lines = |key| {
                (
                    key,
                    walked
                        .extract_if(.., |(stack, _)| *stack == key)
                        .next()
                        .map(|(_, lines)| lines),
                )
            };
            let stacks =
                self.state.stacks.iter().map(|stack| self.key_of(stack)).map(lines).collect();
            self.effects.push(Effect::Trace(Box::new(Trace::Stacks(stacks))));
        }
    }
}
