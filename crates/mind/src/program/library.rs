//! All that agents share: rules, plans, actions, speech acts and phrases.

use std::sync::{Arc, OnceLock};

use consa_logic::{Key, Lexicon, Program, Term, Topics};
use rustc_hash::{FxHashMap, FxHashSet};

use super::act::{Act, ActIndex, Persons, Phrase};
use super::advice::Advice;
use super::code::Code;
use super::holds::Holds;
use super::plan::{Action, Node, NodeId, Plan, PlanId, Role, Step, Teamwork};
use super::roster::{AgentId, Roster};
use super::sums::Sums;
use super::word;

/// A compiled world, as minds see it.
#[derive(Debug, Default)]
pub struct Library {
    /// The rules and given facts.
    pub program: Program,
    /// The rules that say when to talk, in the order in which they are tried.
    pub advice: Vec<Advice>,
    /// The agents.
    pub roster: Roster,
    /// The plans.
    pub plans: Vec<Plan>,
    /// The steps of all plans.
    pub nodes: Vec<Node>,
    /// What bodies can do.
    pub actions: Vec<Action>,
    /// The speech acts.
    pub acts: Vec<Act>,
    /// Worked out from `acts` when first needed.
    pub acts_by_meaning: OnceLock<ActIndex>,
    /// Worked out when a packet is first encoded or decoded.
    pub codebook: OnceLock<Codebook>,
    /// Whether any agent has `radio.bits`.
    pub is_terse: bool,
    /// If so, the code that it speaks in, once the world has been rehearsed. Until then speech is of any length.
    pub code: OnceLock<Code>,
    /// English for terms. Later ones win ties.
    pub phrases: Vec<Phrase>,
    /// Worked out when a variable is first put into English.
    pub persons: OnceLock<Persons>,
    /// What each name can call, in the order written.
    pub callees: FxHashMap<Key, Vec<Callee>>,
    /// Every predicate that some rule or plan reads.
    pub read: FxHashSet<Key>,
    /// Every predicate of which an agent may come to believe more than the rules say.
    pub mutable: FxHashSet<Key>,
    /// Whether any of the world's own goals may have an agent look at the time.
    pub reads_clock: bool,
    /// Whether the precondition of any action or plan does.
    pub means_read_clock: bool,
    /// Which arithmetic in effects, beliefs and calls is worked out.
    pub sums: Sums,
    /// All that `absent/1` depends on.
    pub absence: Topics,
    /// Whether anything is said to be `always` so, without which no goal is impossible.
    pub speaks_of_always: bool,
    /// How one agent's work can stand in another's way.
    pub holds: Holds,
}

/// A world's names, numbered, and a hash of the world that every packet starts with.
#[derive(Debug)]
pub struct Codebook {
    pub(crate) lexicon: Arc<Lexicon>,
    pub(crate) fingerprint: [u8; 4],
}

/// What a `Do` step can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// An individual plan.
    Plan(PlanId),
    /// A team plan.
    Team(PlanId),
    /// An action, by its place in [`Library::actions`].
    Action(usize),
    /// A speech act, by its place in [`Library::acts`].
    Act(usize),
    /// A step that the mind itself takes.
    Builtin(Builtin),
}

/// The steps of the protocols that plans cannot express.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `take_over(Role)`: the one step of repair that changes who holds a role.
    TakeOver,
    /// `argue(Agreed)`: the argumentation stage of a negotiation.
    Argue,
    /// `confer(Job)`: a member's part in forming a team.
    Confer,
    /// `run_auction(Auction, Mechanism, Terms, Outcome)`.
    Host,
    /// `bid_in(Auction, Host, Strategy, Outcome)`.
    Bid,
    /// `get_through(Want)`: what one who gives way asks of the other, so as to hear when it may go on.
    GetThrough,
}

impl Builtin {
    /// Each, with what calls it.
    pub fn all() -> impl Iterator<Item = (Key, Self)> {
        [
            (word::take_over::key(), Self::TakeOver),
            (word::argue::key(), Self::Argue),
            (word::confer::key(), Self::Confer),
            (word::run_auction::key(), Self::Host),
            (word::bid_in::key(), Self::Bid),
            (word::get_through::key(), Self::GetThrough),
        ]
        .into_iter()
    }
}

impl Library {
    /// What `call` may mean.
    pub fn callees(&self, call: &Term) -> &[Callee] {
        let key = call.name().map(|name| Key::new(name, call.args().len() as u32));
        key.and_then(|key| self.callees.get(&key)).map_or(&[], Vec::as_slice)
    }

    /// The team plan that `call` names, if it names one.
    pub fn team_plan(&self, call: &Term) -> Option<PlanId> {
        match self.callees(call) {
            [Callee::Team(plan)] => Some(*plan),
            _ => None,
        }
    }

    pub(crate) fn teamwork(&self, plan: PlanId) -> &Teamwork {
        self.plans[plan].team.as_ref().expect("a joint commitment is to a team plan")
    }

    /// Whether a predicate's facts change with time: it is declared so, or is among the effects of an action or a plan.
    pub(crate) fn may_change(&self, key: Key) -> bool {
        let effects = self
            .actions
            .iter()
            .map(|it| &it.effects)
            .chain(self.plans.iter().map(|it| &it.effects));
        self.program.changing(key).is_some()
            || effects.flatten().filter_map(Key::of).any(|it| it.positive() == key.positive())
    }

    /// Whether a request is a question: one to say something back, which needs no other reply.
    pub(crate) fn is_question(&self, asker: AgentId, action: &Term) -> bool {
        matches!(self.callees(action), [Callee::Act(_), ..])
            && action.args().first() == Some(&self.roster.name(asker).into())
    }

    /// The plans, actions and acts that have something like `goal` among their effects.
    pub(crate) fn means_to<'l>(&'l self, goal: &'l Term) -> impl Iterator<Item = Callee> + 'l {
        let can_be_done_alone = |plan: &Plan| {
            plan.team
                .as_ref()
                .is_none_or(|team| !team.has_turns && team.quorum.is_none_or(|least| least < 2))
        };
        let plans =
            self.plans.iter().enumerate().filter(move |(_, plan)| can_be_done_alone(plan)).map(
                |(id, plan)| {
                    (
                        if plan.team.is_some() { Callee::Team(id) } else { Callee::Plan(id) },
                        &plan.effects,
                    )
                },
            );
        let actions =
            self.actions.iter().enumerate().map(|(id, it)| (Callee::Action(id), &it.effects));
        let acts = self.acts.iter().enumerate().map(|(id, it)| (Callee::Act(id), &it.effects));
        plans.chain(actions).chain(acts).filter_map(|(callee, effects)| {
            effects.iter().any(|effect| effect.name() == goal.name()).then_some(callee)
        })
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub(crate) fn role(&self, id: NodeId) -> &Role {
        match &self.node(id).step {
            Step::Role(role) => role,
            other => unreachable!("{other:?} is not a role"),
        }
    }
}
