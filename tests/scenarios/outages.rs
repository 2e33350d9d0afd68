//! Model-checks partition and healing on three whole agents, with their real transports and timers.
//!
//! The bounds: an outage cuts any set of the three links. It begins at any packet, and heals at any
//! later one, or at the latest when both sides have long had nothing to send but probes.
//! `CONSA_DELAYS=1` also holds back any one link's packets by a frame, at any time.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_logic::{Frame, Term};
use consa_mind::{Agent, AgentId, Event, Note, Outcome, Output, Ticket};
use stateright::{Checker, Model, Property};

use crate::scene::Scene;

const LONGEST_OUTAGE: u32 = 120;
const LAST_FRAME: Frame = Frame(600);
const ACTION_TAKES: u32 = 6;

struct Outages {
    world: Arc<Blueprint>,
    delays: u32,
    /// Whether the work has been done as the plan asks, given who has finished which actions.
    is_done: fn(&[(usize, String)]) -> bool,
    /// The kinds of note that some run must come to.
    reaches: &'static [&'static str],
}

#[derive(Clone, Debug)]
struct State {
    /// The choices so far, of which the rest is a function.
    choices: Vec<(Frame, Choice)>,
    now: Frame,
    agents: [Arc<Agent>; 3],
    air: Vec<(usize, usize, Arc<[u8]>)>,
    under_way: Vec<(Frame, usize, Ticket, Term)>,
    done: Vec<(usize, String)>,
    /// Each agent's end of `job`, and whether that is firm. One who missed the whole plan has none.
    ends: [Option<(Outcome, bool)>; 3],
    notes: BTreeSet<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Choice {
    Pass,
    /// A bit for each link, by the agent who is not on it.
    Cut(u8),
    Heal,
    Delay(usize, usize),
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.now, &self.choices).hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (self.now, &self.choices) == (other.now, &other.choices)
    }
}

impl State {
    /// The links that are cut, and since when.
    fn outage(&self) -> Option<(u8, Frame)> {
        self.choices.iter().fold(None, |outage, &(frame, choice)| match choice {
            Choice::Cut(links) => Some((links, frame)),
            Choice::Heal => None,
            _ => outage,
        })
    }

    fn crosses(&self, links: u8) -> bool {
        self.air.iter().any(|&(from, to, _)| is_among(links, from, to))
    }

    fn next_frame(&self) -> Frame {
        let deadlines = self.agents.iter().map(|agent| agent.deadline());
        let arrival = self.air.first().map(|_| self.now + 1);
        deadlines.chain(self.under_way.iter().map(|it| it.0)).chain(arrival).min().unwrap()
    }

    fn advance(&mut self, delayed: Option<(usize, usize)>) {
        let (now, cut) = (self.next_frame(), self.outage().map_or(0, |it| it.0));
        self.now = now;
        for (from, to, bytes) in self.air.extract_if(.., |it| Some((it.0, it.1)) != delayed) {
            if !is_among(cut, from, to) {
                Arc::make_mut(&mut self.agents[to]).receive(&bytes);
            }
        }
        for (_, who, ticket, action) in self.under_way.extract_if(.., |it| it.0 <= now) {
            self.done.push((who, action.to_string()));
            Arc::make_mut(&mut self.agents[who]).finish(ticket, Ok(action));
        }
        for who in 0..3 {
            if self.agents[who].deadline() <= now {
                Arc::make_mut(&mut self.agents[who]).advance(now).unwrap();
                while let Some(output) = Arc::make_mut(&mut self.agents[who]).poll() {
                    self.take(who, output);
                }
            }
        }
    }

    fn take(&mut self, who: usize, output: Output) {
        match output {
            Output::Shout(_) => unreachable!("it has no limit on bits"),
            Output::Packet(to, bytes) => self.air.push((who, to.index(), bytes.into())),
            Output::Start(ticket, action) => {
                self.under_way.push((self.now + ACTION_TAKES, who, ticket, action))
            }
            Output::Cancel(ticket) => self.under_way.retain(|it| (it.1, it.2) != (who, ticket)),
            Output::Event(Event::Note(note)) => {
                self.notes.insert((&note).into());
                match note {
                    Note::Ended { plan, outcome, without, .. } if plan == Term::atom("job") => {
                        self.ends[who] = Some((outcome, without.is_empty()))
                    }
                    Note::Withdrawn { plan, .. } if plan == Term::atom("job") => {
                        self.ends[who] = None
                    }
                    _ => {}
                }
            }
            Output::Event(_) => {}
        }
    }

    fn firm_ends(&self) -> impl Iterator<Item = Outcome> {
        self.ends.iter().flatten().filter(|it| it.1).map(|it| it.0)
    }
}

fn is_among(links: u8, from: usize, to: usize) -> bool {
    links >> (3 - from - to) & 1 == 1
}

impl Model for Outages {
    type State = State;
    type Action = Choice;

    fn init_states(&self) -> Vec<State> {
        let agents = [0, 1, 2].map(|who| Arc::new(self.world.agent(AgentId(who))));
        let (choices, now, air, under_way, done, ends, notes) = Default::default();
        vec![State { choices, now, agents, air, under_way, done, ends, notes }]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Choice>) {
        if state.next_frame() > LAST_FRAME {
            return;
        }
        let count = |is: fn(&Choice) -> bool| state.choices.iter().filter(|it| is(&it.1)).count();
        match state.outage() {
            Some((_, since)) if state.next_frame().since(since) > LONGEST_OUTAGE => {
                return actions.push(Choice::Heal);
            }
            Some((links, _)) => actions.extend(state.crosses(links).then_some(Choice::Heal)),
            None if count(|it| *it == Choice::Heal) > 0 => {}
            None => actions.extend((1..8).filter(|&it| state.crosses(it)).map(Choice::Cut)),
        }
        if count(|it| matches!(it, Choice::Delay(..))) < self.delays as usize {
            let cut = state.outage().map_or(0, |it| it.0);
            let links = BTreeSet::from_iter(state.air.iter().map(|it| (it.0, it.1)));
            let open = links.into_iter().filter(|&(from, to)| !is_among(cut, from, to));
            actions.extend(open.map(|(from, to)| Choice::Delay(from, to)));
        }
        actions.push(Choice::Pass);
    }

    fn next_state(&self, state: &State, choice: Choice) -> Option<State> {
        let mut state = state.clone();
        state.choices.extend((choice != Choice::Pass).then_some((state.now, choice)));
        state.advance(if let Choice::Delay(from, to) = choice { Some((from, to)) } else { None });
        Some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always("no firm end is a failure", |_, state: &State| {
                state.firm_ends().all(|it| it == Outcome::Achieved)
            }),
            Property::always(
                "a firm success has the work behind it",
                |model: &Self, state: &State| {
                    state.firm_ends().count() == 0 || (model.is_done)(&state.done)
                },
            ),
            Property::always("all succeed, and come to rest", |_, state: &State| {
                let next = state.next_frame();
                next <= LAST_FRAME
                    || next == Frame::NEVER
                        && state.firm_ends().count() > 0
                        && state.ends.iter().flatten().all(|it| it.0 == Outcome::Achieved)
                        && state.agents.iter().all(|it| it.commitments().is_idle())
            }),
            Property::always("at rest, the work is done", |model: &Self, state: &State| {
                state.next_frame() < Frame::NEVER || (model.is_done)(&state.done)
            }),
            Property::sometimes("the rare path is reached", |model: &Self, state: &State| {
                model.reaches.iter().all(|it| state.notes.contains(it))
            }),
        ]
    }
}

fn check(plans: &str, reaches: &'static [&str], is_done: fn(&[(usize, String)]) -> bool) {
    let fields = format!(r#"domain: Host(skills: ["work", "leave"]), plans: [{plans}]"#);
    let scene = Scene::team(&["a", "b", "c"], &fields).set("radio.retries=2 teamwork.overdue=8");
    let delays = std::env::var("CONSA_DELAYS").map_or(0, |it| it.parse().unwrap());
    let model = Outages { world: scene.world(), delays, is_done, reaches };
    let checker = model.checker().spawn_dfs().join();
    if let Some((name, path)) = checker.discoveries().into_iter().find(|it| !it.0.contains("rare"))
    {
        let State { choices, done, ends, .. } = path.last_state();
        panic!("not so: {name}. {choices:?} {done:?} {ends:?}");
    }
    checker.assert_properties();
    println!("{} states", checker.unique_state_count());
}

fn count(done: &[(usize, String)], action: &str) -> usize {
    BTreeSet::from_iter(done.iter().filter(|it| it.1 == action).map(|it| it.0)).len()
}

#[test]
fn a_plan_starts_for_all_and_is_not_achieved_while_a_part_is_undone() {
    check(r#"Team(head: "job", body: Do("work"))"#, &["withdrawn"], |done| {
        count(done, "work") == 3
    });
}

#[test]
fn an_end_that_one_member_finds_reaches_all_and_they_go_on() {
    let plans = r#"Team(head: "job", body: Seq([Do("search"), Do("leave")])),
        Team(head: "search", achieved: "found", body: Each(If("Me = c", Seq([Do("work"), Believe("found")]), Wait("found"))))"#;
    check(plans, &["withdrawn"], |done| count(done, "work") == 1 && count(done, "leave") == 3);
}

#[test]
fn a_leader_is_succeeded_and_comes_back() {
    let plans = r#"Team(head: "job", body: Seq([By("Leader", Do("work")), Role(name: "last", does: Do("leave"))]))"#;
    check(plans, &["succeeded"], |done| count(done, "work") > 0 && count(done, "leave") > 0);
}

#[test]
fn a_role_is_repaired_and_its_holder_comes_back() {
    let plans =
        r#"Team(head: "job", body: Role(name: "hand", needs: r"Who \= a", does: Do("work")))"#;
    check(plans, &["repaired"], |done| count(done, "work") > 0);
}

#[test]
fn a_role_that_is_done_once_is_done_exactly_once() {
    let plans = r#"Team(head: "job", body: Role(name: "hand", once: true, needs: r"Who \= a", does: Do("work")))"#;
    check(plans, &["succeeded"], |done| done.len() == 1);
}
