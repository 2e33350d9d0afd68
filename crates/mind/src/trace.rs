//! A mind's account of itself: the reason for each deed, word and conclusion, and its stacks.
//!
//! It is kept only when asked for, and nothing that a mind decides depends on it. Reasons link to
//! each other by numbers that are unique in an episode, and a message carries the number of the
//! reason for saying it, so a chain of them crosses from one agent to another.

use std::sync::Arc;

use consa_logic::{Basis, Proof, Strength, Term, deep};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::memos::State;
use crate::scope::{Scope, mix, part};
use crate::turn::Turn;
use crate::{Effect, NodeId, PlanId, Step};

/// The most steps of one proof, and the most messages heard beforehand, that a reason lists.
const MAX_PROOF: usize = 120;
const MAX_PROMPTS: usize = 8;

/// A reason's number.
pub type ReasonId = u64;

/// One part of the account. docs/log.md describes the fields.
#[derive(Clone, Debug)]
pub enum Trace {
    /// A reason, given once, before anything that rests on it.
    Reason(Reason),
    /// The reason for a belief or an action of this turn.
    Basis(Term, ReasonId),
    /// The stacks that the agent has, each with its lines if this turn walked it.
    Stacks(Vec<(u64, Option<Vec<Line>>)>),
}

/// Something that an agent was committed to, or had found, when it acted.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs, reason = "the fields are the log's, and are described with it")]
pub struct Reason {
    pub id: ReasonId,
    pub ground: Ground,
    pub about: Term,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<ReasonId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<ReasonId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<ReasonId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proof: Vec<ProofStep>,
}

/// The kinds of reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// One of the agent's own intentions, which it had from the start.
    Intention,
    /// Its team's standing plan.
    Standing,
    /// Any other joint commitment.
    Joint,
    /// A teammate's request.
    Errand,
    /// An individual plan.
    Plan,
    /// A goal to achieve.
    Goal,
    /// A named role.
    Role,
    /// Its share of a team's step.
    Part,
    /// A test came out true.
    Found,
    /// A test did not.
    NotFound,
    /// A plan's escape condition came to hold.
    Over,
    /// It has an argument for a claim.
    Argument,
    /// It waits for a goal to be believed.
    Waiting,
    /// An action or a speech act is under way.
    Doing,
    /// Its radio gave up on a teammate.
    Radio,
    /// An utterance, which its hearers' reasons refer to.
    Says,
}

/// A step of a proof: its depth, claim and strength, what kind of step it is, and the belief or
/// rule that it uses.
#[derive(Clone, Debug, Serialize)]
pub struct ProofStep(pub u32, pub Term, pub Strength, pub &'static str, pub String);

/// A commitment in a stack: its depth, its reason, and if it is to a plan, the steps in hand.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line(pub u32, pub ReasonId, pub Vec<usize>);

/// Where in its reasons a turn is.
#[derive(Default)]
pub(crate) struct Trail {
    pub(crate) at: Mark,
    lines: Vec<Line>,
    walked: Vec<(u64, Vec<Line>)>,
    /// The messages that this turn has heard.
    pub(crate) heard: Vec<ReasonId>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    /// The reason for whatever is done now.
    pub(crate) reason: Option<ReasonId>,
    depth: u32,
    /// The line of the plan whose steps are being walked.
    plan: usize,
    lines: usize,
}

impl Reason {
    pub(crate) fn new(ground: Ground, about: Term) -> Self {
        let (id, plan, under, from, after, proof) = Default::default();
        Self { id, ground, about: about.canonical(), plan, under, from, after, proof }
    }

    pub(crate) fn proved_by(self, proofs: &[Arc<Proof>]) -> Self {
        Self { proof: ProofStep::of(proofs), ..self }
    }
}

impl ProofStep {
    /// Proofs as a list, each claim before its premises. Mere arithmetic and matching are left out.
    pub fn of(proofs: &[Arc<Proof>]) -> Vec<Self> {
        let mut steps = Vec::new();
        Self::add(proofs, 0, &mut steps, &mut FxHashSet::default());
        steps
    }

    fn add<'p>(
        proofs: &'p [Arc<Proof>],
        depth: u32,
        steps: &mut Vec<Self>,
        seen: &mut FxHashSet<&'p Term>,
    ) {
        for proof in proofs {
            let (kind, detail) = match &proof.basis {
                _ if steps.len() >= MAX_PROOF || !seen.insert(&proof.claim) => continue,
                Basis::Fact(belief) if belief.origin == consa_logic::Origin::Given => {
                    ("given", String::new())
                }
                Basis::Fact(belief) => ("belief", belief.fact.to_string()),
                Basis::Rule(rule) => ("rule", rule.to_string()),
                Basis::Absence if proof.is_of_a_missing_fact() => ("absence", String::new()),
                Basis::Absence | Basis::Meaning | Basis::Computed => {
                    deep(|| Self::add(&proof.premises, depth, steps, seen));
                    continue;
                }
            };
            steps.push(Self(depth, proof.claim.canonical(), proof.strength, kind, detail));
            deep(|| Self::add(&proof.premises, depth + 1, steps, seen));
        }
    }
}

impl Trail {
    pub(crate) fn mark(&self) -> Mark {
        Mark { lines: self.lines.len(), ..self.at }
    }

    /// Comes back out of a commitment, whose lines stay only if it is still in hand.
    pub(crate) fn back_to(&mut self, mark: Mark, is_in_hand: bool) {
        if !is_in_hand {
            self.lines.truncate(mark.lines);
        }
        self.at = mark;
    }

    /// Notes that a step of the innermost plan is in hand.
    pub(crate) fn hold(&mut self, node: NodeId) {
        if let Some(Line(_, _, steps)) = self.lines.get_mut(self.at.plan) {
            steps.push(node.index());
        }
    }

    /// Keeps the lines of the stack that has just been walked.
    pub(crate) fn end_stack(&mut self, stack: u64) {
        self.at = Mark::default();
        if !self.lines.is_empty() {
            self.walked.retain(|(walked, _)| *walked != stack);
            self.walked.push((stack, std::mem::take(&mut self.lines)));
        }
    }
}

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
                crate::scope::Work::Team(id, _) if !turn.leads(id) => {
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
