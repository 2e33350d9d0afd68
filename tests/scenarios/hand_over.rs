//! Model-checks group messages and the change of initiator, on three real minds.
//!
//! The bounds: two stages and the end; a new best bid after each stage; every order of delivery
//! that keeps each link in order, as the transport does; one agent lost at any moment, with any
//! part of what it had sent; and each survivor learning of that at any later moment. No time-out
//! runs, and nobody is wrongly taken for lost.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_logic::{BeliefBase, Frame, Sym, Term};
use consa_mind::{AgentId, Commitments, Effect, Input, Message, Mind, Note, Roles, Viewpoint};
use stateright::{Checker, Model, Property};

use crate::scene::Scene;

/// Each result names whoever settled it, so that results from two initiators differ.
const WORLD: &str = r#"
    agents: [(name: "a"), (name: "b"), (name: "c")],
    rules: "
        candidacy(_, 1) :- me(b), minuted(_, first(_)).
        candidacy(_, 2) :- me(c), minuted(_, second(_)).
    ",
    plans: [
        Plan(head: "open", body: Do("propose([a, b, c], form_team(job))")),
        Team(head: "form_team(Job)", quorum: 1, policy: always, basic: true, body: Do("confer(Job)")),
        Plan(head: "stage(_, [], _, settle(first(Me)))", body: Seq([])),
        Plan(head: "stage(_, [_], _, settle(second(Me)))", body: Seq([])),
        Plan(head: "stage(_, [Second, First], _, act([], plan(First, Second)))", body: Seq([])),
    ],
"#;

struct Discussion {
    world: Arc<Blueprint>,
    openers: usize,
    may_lose_one: bool,
}

#[derive(Clone, Debug)]
struct Agent {
    /// A hash of its inputs so far, of which a mind is a function.
    history: u64,
    beliefs: BeliefBase,
    commitments: Commitments,
    roles: Roles,
    depths: BTreeMap<Term, u32>,
    formed: Option<String>,
    has_joined: bool,
}

/// The messages in flight, each with a hash of its sender's history.
type Link = VecDeque<(u64, Arc<Message>)>;

#[derive(Clone, Debug)]
struct State {
    agents: [Arc<Agent>; 3],
    /// By sender and then hearer.
    links: [[Link; 3]; 3],
    lost: Option<usize>,
    knows_of_loss: [bool; 3],
    has_overclaimed: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Action {
    Deliver(usize, usize),
    Lose(usize),
    Notice(usize),
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.agents.iter().for_each(|agent| agent.history.hash(hasher));
        self.links.iter().flatten().for_each(|link| link.len().hash(hasher));
        (self.lost, self.knows_of_loss, self.has_overclaimed).hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        hash(self) == hash(other)
    }
}

impl State {
    fn survivors(&self) -> impl Iterator<Item = &Agent> {
        (0..3).filter(|&agent| Some(agent) != self.lost).map(|agent| &*self.agents[agent])
    }

    fn is_at_rest(&self) -> bool {
        self.links.iter().flatten().all(VecDeque::is_empty)
            && (0..3).all(|agent| {
                self.lost.is_none_or(|lost| lost == agent || self.knows_of_loss[agent])
            })
    }

    fn has_formed(&self, result: &str) -> bool {
        self.survivors().all(|agent| agent.formed.as_deref() == Some(result))
    }
}

impl Discussion {
    fn turn(&self, state: &mut State, who: usize, input: Option<(u64, Input)>) {
        let (agent, mut effects) = (Arc::make_mut(&mut state.agents[who]), Vec::new());
        agent.history = hash((agent.history, input.as_ref().map(|input| input.0)));
        let (me, library) = (AgentId(who as u32), &self.world.library);
        let mind = Mind {
            view: Viewpoint { me, now: Frame(1), library, settings: self.world.mind_settings(me) },
            beliefs: &mut agent.beliefs,
            commitments: &mut agent.commitments,
            roles: &mut agent.roles,
            radar: None,
        };
        mind.turn(&Vec::from_iter(input.map(|input| input.1)), &mut effects).unwrap();
        agent.beliefs.take_changes().for_each(drop);
        agent.commitments.commit(&mut Default::default());
        for (number, effect) in effects.into_iter().enumerate() {
            match effect {
                Effect::Send(message) => {
                    for hearer in message
                        .to
                        .iter()
                        .map(|hearer| hearer.index())
                        .filter(|&hearer| Some(hearer) != state.lost)
                    {
                        state.links[who][hearer].push_back((
                            hash((state.agents[who].history, number)),
                            message.clone(),
                        ));
                    }
                }
                Effect::Note(note) => self.take_note(state, who, note),
                _ => {}
            }
        }
    }

    fn take_note(&self, state: &mut State, who: usize, note: Note) {
        if let Note::Knows { fact, depth, among, .. } = &note {
            let depth_at = |name: &Sym| {
                let other = self.world.library.roster.id(&(*name).into()).unwrap();
                state.agents[other.index()].depths.get(fact).copied()
            };
            state.has_overclaimed |=
                !among.iter().all(|other| depth_at(other).is_some_and(|known| known + 1 >= *depth));
        }
        let agent = Arc::make_mut(&mut state.agents[who]);
        match note {
            Note::Knows { fact, depth, .. } => {
                agent
                    .depths
                    .entry(fact)
                    .and_modify(|known| *known = depth.max(*known))
                    .or_insert(depth);
            }
            Note::Formed { initiator, plan, .. } => {
                agent.formed = Some(format!("{initiator}: {plan}"))
            }
            Note::Committed { .. } => agent.has_joined = true,
            _ => {}
        }
    }
}

impl Model for Discussion {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        let library = &self.world.library;
        let open = library.plans.iter().position(|plan| plan.head == Term::atom("open")).unwrap();
        let agents = [0, 1, 2].map(|who| {
            let (mut commitments, roles, depths, formed, has_joined): (Commitments, _, _, _, _) =
                Default::default();
            if who < self.openers {
                commitments.intend(open);
            }
            let beliefs = BeliefBase::new(library.roster.names()[who]);
            Arc::new(Agent {
                history: who as u64,
                beliefs,
                commitments,
                roles,
                depths,
                formed,
                has_joined,
            })
        });
        let (links, lost, knows_of_loss, has_overclaimed) = Default::default();
        let mut state = State { agents, links, lost, knows_of_loss, has_overclaimed };
        (0..3).for_each(|who| self.turn(&mut state, who, None));
        vec![state]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        for who in 0..3 {
            actions.extend(
                (0..3)
                    .filter(|&to| !state.links[who][to].is_empty())
                    .map(|to| Action::Deliver(who, to)),
            );
            match state.lost {
                None if self.may_lose_one => actions.push(Action::Lose(who)),
                Some(lost) if lost != who && !state.knows_of_loss[who] => {
                    actions.push(Action::Notice(who))
                }
                _ => {}
            }
        }
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut state = state.clone();
        match action {
            Action::Deliver(from, to) => {
                let (id, message) = state.links[from][to].pop_front()?;
                self.turn(&mut state, to, Some((id, Input::Heard(message))));
            }
            Action::Lose(who) => {
                state.lost = Some(who);
                state.links.iter_mut().for_each(|links| links[who].clear());
            }
            Action::Notice(who) => {
                let lost = state.lost?;
                state.links[lost][who].clear();
                state.knows_of_loss[who] = true;
                self.turn(&mut state, who, Some((0, Input::Unreachable(AgentId(lost as u32)))));
            }
        }
        Some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let mut properties = vec![
            Property::always("nobody claims more knowledge than there is", |_, state: &State| {
                !state.has_overclaimed
            }),
            Property::always("survivors never differ on the result", |_, state: &State| {
                let mut results = state.survivors().filter_map(|agent| agent.formed.as_ref());
                results.next().is_none_or(|first| results.all(|other| other == first))
            }),
            Property::always(
                "at rest, all have the result, unless none heard of the job",
                |_, state: &State| {
                    !state.is_at_rest()
                        || state
                            .survivors()
                            .all(|agent| agent.formed.is_some() && agent.commitments.is_idle())
                        || state.survivors().all(|agent| !agent.has_joined)
                },
            ),
            Property::sometimes("the place is handed on twice", |_, state: &State| {
                state.has_formed("c: plan(first(a),second(b))")
            }),
        ];
        if self.may_lose_one {
            properties.extend([
                Property::sometimes(
                    "a successor goes on from the lost one's message",
                    |_, state: &State| state.has_formed("c: plan(first(a),second(a))"),
                ),
                Property::sometimes("a successor starts afresh", |_, state: &State| {
                    state.has_formed("c: plan(first(b),second(b))")
                }),
            ]);
        }
        properties
    }
}

fn check(openers: usize, may_lose_one: bool) -> usize {
    let model = Discussion { world: Scene::new(WORLD).world(), openers, may_lose_one };
    let checker = model.checker().spawn_dfs().join();
    checker.assert_properties();
    checker.unique_state_count()
}

#[test]
fn survivors_agree_whoever_is_lost_and_whenever() {
    expect_test::expect!["2272349"].assert_eq(&check(1, true).to_string());
}

#[test]
fn two_who_open_at_once_hold_one_discussion() {
    expect_test::expect!["304346"].assert_eq(&check(2, false).to_string());
}
