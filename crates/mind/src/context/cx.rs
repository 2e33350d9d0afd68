//! The context of one turn, and the agent's beliefs within it.

use std::cell::Cell;
use std::sync::LazyLock;

use consa_logic::{
    Belief, BeliefBase, Bindings, Frame, Key, Origin, Reasoner, Stop, Strength, Sym, Term, Topics,
    modal, sym,
};
use thin_vec::ThinVec;

use super::courtesy::Courtesy;
use super::doubt::Doubt;
use super::fan::Fans;
use super::memos::Memos;
use super::roles::Roles;
use super::wake::{Pass, WakeCondition};
use crate::explain::{Effect, Steer, Trail};
use crate::program::{AgentId, Library, Logic, MindSettings, Quantity};
use crate::wire::{Group, JointId, Lineage, Move, ReasonId};

/// One agent's view of one moment.
pub(crate) struct Cx<'a> {
    pub(crate) me: AgentId,
    pub(crate) now: Frame,
    pub(crate) library: &'a Library,
    pub(crate) settings: &'a MindSettings,
    pub(crate) beliefs: &'a mut BeliefBase,
    /// Its roles, which each pass over its teams finds anew, and what the last such pass found.
    pub(crate) roles: &'a mut Roles,
    pub(crate) former_roles: Roles,
    pub(crate) pass: Pass,
    /// Whether the branch being walked depends on something that would not rouse it.
    pub(super) is_restless: Cell<bool>,
    pub(crate) doubt: Doubt,
    pub(crate) effects: &'a mut Vec<Effect>,
    pub(crate) drafts: Vec<Draft>,
    pub(crate) trail: Trail,
    pub(crate) kept: &'a mut Kept,
}

/// What the context keeps from one turn to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kept {
    pub(crate) presence: Presence,
    /// How many reasons it has given, if it is to give them.
    pub(crate) reasons: Option<u64>,
    /// How many decisions to speak or argue it has taken.
    pub(crate) decisions: u32,
    pub(crate) steer: Option<Box<Steer>>,
    pub(crate) watches: Memos<Watch>,
    /// Most agents never need these.
    pub(crate) courtesy: Option<Box<Courtesy>>,
    pub(super) fans: Option<Box<Fans>>,
}

/// Whom the agent is out of touch with.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presence {
    /// The teammates whom it goes on without.
    pub(crate) absent: Group,
    /// Those of them who only do not answer, and may come back.
    pub(crate) silent: Group,
    /// Those whom a teammate has had evidence to call lost.
    pub(crate) reported_lost: Group,
    /// Each call that has yet to be answered: to whom, and when.
    pub(crate) called: ThinVec<(AgentId, Frame)>,
    /// Where it was when it last heard each teammate, the latest last; or under its own name, where it
    /// began. There is none for one whom it has gone back for in vain.
    pub(crate) links: ThinVec<(AgentId, Option<Term>)>,
}

/// A timer, a trigger or a reason, which lasts for as long as each pass comes to its site.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Watch {
    /// When something falls due, and how many times it has.
    Due(Frame, u32),
    /// The goal with this fingerprint had no answer, and can gain one only through these topics.
    Unmet(u64, Topics),
    /// The reason that the step has given.
    Traced(ReasonId),
    /// The site has been reached before.
    Seen,
}

/// A team message that waits for the end of the turn, when it is given the latest replicas.
pub(crate) struct Draft {
    pub(crate) subject: JointId,
    pub(crate) step: Move,
    pub(crate) to: Vec<AgentId>,
    pub(crate) primitive: Term,
    /// The act to say it with, where several fit.
    pub(crate) preferred: Option<Sym>,
    pub(crate) asides: Vec<Term>,
    pub(crate) facts: Vec<Belief>,
    /// The joint commitments whose replicas it carries, parents first.
    pub(crate) about: Lineage,
    pub(crate) lost: ThinVec<AgentId>,
    pub(crate) reason: Option<ReasonId>,
}

impl Kept {
    #[inline]
    pub(crate) fn courtesy(&self) -> &Courtesy {
        static NONE: LazyLock<Courtesy> = LazyLock::new(Courtesy::default);
        self.courtesy.as_deref().unwrap_or_else(|| &NONE)
    }

    pub(crate) fn courtesy_mut(&mut self) -> &mut Courtesy {
        self.courtesy.get_or_insert_default()
    }

    /// The stacks of the work that it does of its own accord: tidying up, and giving way.
    pub(crate) fn errands(&self) -> impl Iterator<Item = u64> {
        self.courtesy.iter().flat_map(|it| {
            let guards = it.guards.iter().map(|it| it.site.stack);
            guards.chain(it.concessions.iter().map(|it| it.site.stack))
        })
    }

    #[inline]
    pub(crate) fn is_giving_way(&self) -> bool {
        self.courtesy.as_ref().is_some_and(|it| !it.concessions.is_empty())
    }
}

impl<'a> Cx<'a> {
    pub(crate) fn new(
        (me, now): (AgentId, Frame),
        (library, settings): (&'a Library, &'a MindSettings),
        (beliefs, roles, kept): (&'a mut BeliefBase, &'a mut Roles, &'a mut Kept),
        effects: &'a mut Vec<Effect>,
    ) -> Self {
        let pass = Pass {
            changed: Topics::NONE,
            wake: WakeCondition::NEVER,
            awaited: None,
            again: true,
            is_social: false,
            is_paused: false,
            is_tidying: false,
        };
        let (former_roles, is_restless, doubt, drafts, trail) = Default::default();
        Self {
            me,
            now,
            library,
            settings,
            beliefs,
            roles,
            former_roles,
            pass,
            is_restless,
            doubt,
            effects,
            drafts,
            trail,
            kept,
        }
    }

    pub(crate) fn name(&self, agent: AgentId) -> Term {
        self.library.roster.name(agent).into()
    }

    pub(crate) fn own_name(&self) -> Term {
        self.beliefs.owner().into()
    }

    pub(crate) fn reasoner(&self) -> Reasoner<'_> {
        self.is_restless.set(true);
        self.unnoted_reasoner()
    }

    /// The same, for a question whose answer cannot change how a step goes without the step being woken.
    pub(super) fn unnoted_reasoner(&self) -> Reasoner<'_> {
        Reasoner {
            budget: self.settings.steps,
            ..Reasoner::new(&self.library.program, self.beliefs, self.now)
        }
    }

    pub(crate) fn holds(&self, goal: &Term) -> Result<bool, Stop> {
        self.reasoner().holds(goal)
    }

    /// The best value for the first variable of `goal`.
    pub(crate) fn value_of(&self, goal: Term) -> Result<Option<Term>, Stop> {
        Ok(self.reasoner().best(&Term::Var(0), &goal)?.map(|answer| answer.instance))
    }

    pub(crate) fn figure(
        &self,
        quantity: Option<&Quantity>,
        env: &Bindings,
    ) -> Result<Option<f64>, Stop> {
        let Some(quantity) = quantity else { return Ok(None) };
        quantity
            .value(if quantity.is_fixed() { self.unnoted_reasoner() } else { self.reasoner() }, env)
    }

    /// Whether an optional condition holds, binding its variables if so.
    pub(crate) fn meets(
        &self,
        condition: Option<&Logic>,
        env: &mut Bindings,
    ) -> Result<bool, Stop> {
        condition.map_or(Ok(true), |condition| condition.bind(self.reasoner(), env))
    }

    /// Asks something of the beliefs that the agent would have if it took `fact` in.
    pub(crate) fn supposing<T>(
        &mut self,
        fact: &Term,
        strength: Strength,
        ask: impl FnOnce(Reasoner<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let checkpoint = self.beliefs.checkpoint();
        self.suppose(Belief::new(fact.clone(), Origin::Concluded, self.now).at(strength));
        let answer = ask(self.reasoner());
        self.beliefs.roll_back(&self.library.program, checkpoint);
        answer
    }

    /// Believes something that is to be rolled back, and so is given no reason.
    pub(crate) fn suppose(&mut self, belief: Belief) {
        self.beliefs.believe(&self.library.program, belief);
    }

    pub(crate) fn believe(&mut self, belief: Belief) {
        let most = if belief.source().is_some() { self.settings.hearsay } else { Strength::High };
        let strength = belief.strength.min(most);
        self.trace_basis(|cx| {
            let literals = modal::normalise(&belief.fact, cx.beliefs.owner());
            literals.operands(sym!(",")).into_iter().map(Term::canonical).collect()
        });
        self.beliefs.believe(&self.library.program, belief.at(strength));
    }

    pub(crate) fn conclude(&mut self, fact: Term) {
        self.believe(Belief::new(fact, Origin::Concluded, self.now));
    }

    /// Concludes a fact with the highest strength.
    pub(crate) fn know(&mut self, fact: Term) {
        self.believe(Belief::new(fact, Origin::Concluded, self.now).at(Strength::High));
    }

    /// Withdraws the beliefs that match.
    pub(crate) fn forget(&mut self, pattern: &Term) {
        self.beliefs.withdraw(&self.library.program, pattern, |_| true);
    }

    /// Whether some rule or plan reads a predicate.
    pub(crate) fn is_read(&self, key: Key) -> bool {
        self.library.read.contains(&key)
    }

    /// Believes a fact about the agent's own commitments, for as long as each pass repeats it.
    pub(crate) fn reflect(&mut self, fact: Term) {
        self.pass.is_social = true;
        if !self.former_roles.reflected.contains(&fact) {
            self.know(fact.clone());
        }
        self.roles.reflected.push(fact);
    }

    /// Withdraws the facts that the last pass reflected and this one did not.
    pub(crate) fn drop_stale_reflections(&mut self) {
        for fact in std::mem::take(&mut self.former_roles.reflected) {
            if !self.roles.reflected.contains(&fact) {
                let is_own = |belief: &Belief| belief.origin == Origin::Concluded;
                self.beliefs.withdraw(&self.library.program, &fact, is_own);
            }
        }
    }
}
