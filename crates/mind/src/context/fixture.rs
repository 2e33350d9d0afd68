//! One agent's context, for tests of a protocol alone. The agents are `a`, `b` and `c`.

use std::sync::Arc;

use consa_logic::{
    Belief, BeliefBase, Clause, Frame, Key, Origin, Place, Program, Strength, Sym, Term, Variables,
    parse_clauses, parse_term,
};

use super::cx::{Cx, Draft, Kept};
use super::roles::Roles;
use super::site::Site;
use crate::explain::{Effect, Note};
use crate::program::{
    Act, AgentId, ArgumentPolicy, Callee, Library, LinkSettings, MindSettings, Node, NodeId, Plan,
    PlanKind, Policy, Step, Teamwork, Template, variable,
};
use crate::wire::{JointId, Message, Team};

pub(crate) const A: AgentId = AgentId(0);
pub(crate) const B: AgentId = AgentId(1);
pub(crate) const C: AgentId = AgentId(2);
pub(crate) const SITE: Site = Site { path: 7, stack: 7 };

const TEAM_PLANS: [&str; 4] =
    ["job", "form_team(J)", "resolve_joint_conflict(C)", "resolve_role_conflict(A, B, C)"];

pub(crate) struct Fixture {
    pub(crate) me: AgentId,
    pub(crate) library: Library,
    pub(crate) settings: MindSettings,
    pub(crate) beliefs: BeliefBase,
    pub(crate) roles: Roles,
    pub(crate) kept: Kept,
    /// What the last step gave out.
    pub(crate) effects: Vec<Effect>,
    pub(crate) drafts: Vec<Draft>,
}

/// A term, whose variables are numbered as a plan's are.
pub(crate) fn read(text: &str) -> Term {
    parse_term(text, &mut Variables(variable::NAMES.map(String::from).into())).unwrap().term
}

impl Fixture {
    /// An agent that always speaks and argues, and asks again after 10 frames.
    pub(crate) fn new(me: AgentId, rules: &str) -> Self {
        let clause = |(parsed, Variables(names)): (consa_logic::Parsed, _)| Clause {
            term: parsed.term,
            names,
            place: Place::default(),
        };
        let clauses =
            Vec::from_iter(parse_clauses(rules).into_iter().map(|it| clause(it.unwrap())));
        let mut library =
            Library { program: Program::new(&clauses, []).unwrap(), ..Library::default() };
        ["a", "b", "c"].into_iter().for_each(|name| _ = library.roster.add(Sym::new(name)));
        for (head, means) in [
            ("inform(T, X)", "inform(T, X)"),
            ("request(T, X)", "request(T, X)"),
            ("winner(T, X)", "inform(T, won(X))"),
        ] {
            let (head, means, says) = (read(head), read(means), Template::default());
            library.callees.insert(Key::of(&head).unwrap(), vec![Callee::Act(library.acts.len())]);
            library.acts.push(Act {
                head,
                variables: 8,
                means,
                requires: None,
                effects: Vec::new(),
                best_effort: false,
                says,
            });
        }
        library.nodes.push(Node {
            step: Step::Seq(Vec::new()),
            variables: read("v"),
            place: Place::default(),
            stretch: None,
        });
        for head in TEAM_PLANS.map(read) {
            library
                .callees
                .insert(Key::of(&head).unwrap(), vec![Callee::Team(library.plans.len())]);
            let team = Some(Teamwork { kind: PlanKind::of(&head), ..Teamwork::default() });
            let (mentions_team, requires, achieved, unachievable, irrelevant, effects, utility) =
                Default::default();
            let (variables, body) = (9, NodeId::at(0));
            library.plans.push(Plan {
                head,
                variables,
                mentions_team,
                requires,
                achieved,
                unachievable,
                irrelevant,
                effects,
                utility,
                body,
                team,
            });
        }
        let settings = MindSettings {
            policy: Policy::Always,
            threshold: 1.0,
            repair: true,
            overdue: 10,
            steps: 100_000,
            argument_policy: ArgumentPolicy::Always,
            argument_threshold: 1.0,
            link: LinkSettings { delay: 1, ..LinkSettings::default() },
            hearsay: Strength::High,
        };
        let (beliefs, (roles, kept, effects, drafts)) =
            (BeliefBase::new(library.roster.name(me)), Default::default());
        Self { me, library, settings, beliefs, roles, kept, effects, drafts }
    }

    pub(crate) fn perceiving(mut self, fact: &str, strength: Strength) -> Self {
        self.beliefs.believe(
            &self.library.program,
            Belief::new(read(fact), Origin::Perceived, Frame(0)).at(strength),
        );
        self
    }

    /// A team for one of the plans, led by its first member.
    pub(crate) fn team(&self, head: &str, members: &[AgentId]) -> Team {
        Team::new(
            JointId(SITE.path),
            None,
            self.library.team_plan(&read(head)).unwrap(),
            read(head),
            members.into(),
        )
    }

    pub(crate) fn at<T>(&mut self, frame: u32, step: impl FnOnce(&mut Cx<'_>) -> T) -> T {
        self.effects.clear();
        let parts = (&mut self.beliefs, &mut self.roles, &mut self.kept);
        let mut cx = Cx::new(
            (self.me, Frame(frame)),
            (&self.library, &self.settings),
            parts,
            &mut self.effects,
        );
        let result = step(&mut cx);
        self.drafts = cx.drafts;
        result
    }

    pub(crate) fn believes(&self, goal: &str) -> bool {
        consa_logic::Reasoner::new(&self.library.program, &self.beliefs, Frame(0))
            .holds(&read(goal))
            .unwrap()
    }

    pub(crate) fn sent(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.effects
            .iter()
            .filter_map(|it| if let Effect::Send(message) = it { Some(message) } else { None })
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = &Note> {
        self.effects
            .iter()
            .filter_map(|it| if let Effect::Note(note) = it { Some(note) } else { None })
    }

    /// What the last step sent or drafted, each as `hearers: content`.
    pub(crate) fn said(&self) -> Vec<String> {
        let sent = self.sent().map(|message| (&message.to, &message.utterance.call));
        let all = sent.chain(self.drafts.iter().map(|draft| (&draft.to, &draft.primitive)));
        all.map(|(to, call)| format!("{}: {}", self.library.roster.list(to), call.args()[1]))
            .collect()
    }
}
