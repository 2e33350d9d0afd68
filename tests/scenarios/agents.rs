//! Agents as plain values, with no ECS and no actors.

use consa_engine::Blueprint;
use consa_logic::{Frame, Term};
use consa_mind::{Agent, AgentId, Event, Output, Ticket};

use crate::scene::Scene;

/// Bo is the cheaper digger, and is lost at the work.
pub(crate) const CREW: &str = r#"
    domain: Host(skills: ["dig"]),
    rules: "price(bo, 1). price(cy, 2).",
    plans: [Team(head: "job", body: Role(name: "digger", needs: "price(Who, Cost)", cost: "Cost", does: Seq([Pause(30), Do("dig")])))],
    phrases: { "job": "dig the trench" },
    events: [(at: 10, happens: Destroy("bo"))],
"#;

/// Drives a world's agents for some frames, and gives their events. Each packet and each action takes
/// one frame. `tap` sees a packet before its receiver does, and `is_lost` says who has been lost by when.
pub(crate) fn drive(
    world: &Blueprint,
    frames: u32,
    is_lost: impl Fn(AgentId, Frame) -> bool,
    mut tap: impl FnMut(&Agent, &[u8], Frame),
) -> Vec<(Frame, AgentId, Event)> {
    let ids = (0..world.agents.len() as u32).map(AgentId);
    let mut agents = Vec::from_iter(ids.clone().map(|id| world.agent(id)));
    let (mut air, mut actions) =
        (Vec::<(AgentId, Vec<u8>)>::new(), Vec::<(AgentId, Ticket, Term)>::new());
    let mut events = Vec::new();
    for now in (1..=frames).map(Frame) {
        for (to, bytes) in air.drain(..) {
            tap(&agents[to.index()], &bytes, now);
            agents[to.index()].receive(&bytes);
        }
        for (id, ticket, action) in actions.drain(..) {
            agents[id.index()].finish(ticket, Ok(action));
        }
        for (id, agent) in ids.clone().zip(&mut agents) {
            if agent.deadline() <= now && !is_lost(id, now) {
                agent.advance(now).unwrap();
            }
            while let Some(output) = agent.poll() {
                match output {
                    Output::Shout(_) => unreachable!("it has no limit on bits"),
                    Output::Packet(to, bytes) => air.push((to, bytes)),
                    Output::Start(ticket, action) => actions.push((id, ticket, action)),
                    Output::Cancel(ticket) => actions.retain(|it| (it.0, it.1) != (id, ticket)),
                    Output::Event(event) => events.push((now, id, event)),
                }
            }
        }
    }
    events
}

#[test]
fn three_agents_repair_a_role_and_do_in_each_frame_what_they_do_in_an_episode() {
    let scene = Scene::team(&["ada", "bo", "cy"], CREW);
    let world = scene.world();
    let events = drive(&world, 300, |id, now| id == AgentId(1) && now >= Frame(10), |_, _, _| {});
    let told = Vec::from_iter(events.iter().filter_map(|(now, id, event)| {
        let name = world.library.roster.name(*id);
        match event {
            Event::Said((_, message)) => {
                Some(format!("{now} {name} {}", world.library.sentence(name, &message.utterance)))
            }
            Event::Note(note) => Some(format!("{now} {name} {}", <&str>::from(note))),
            _ => None,
        }
    }));
    let milestones = ["bo took", "ada vacant", "cy repaired", "cy took", "cy ended"];
    let places = milestones.map(|it| told.iter().rposition(|line| line.ends_with(it)));
    assert!(places[0].is_some() && places.is_sorted(), "{told:#?}");

    let mut episode = scene.episode();
    let mut expected = Vec::new();
    while episode.ending().is_none() {
        episode.step().unwrap();
        expected.extend(episode.events().iter().filter_map(|event| {
            let (now, name) = (event.frame, event.agent?);
            match &event.what {
                consa_engine::What::Said { utterance, .. } => {
                    Some(format!("{now} {name} {}", world.library.sentence(name, utterance)))
                }
                consa_engine::What::Mind(note) => {
                    Some(format!("{now} {name} {}", <&str>::from(note)))
                }
                _ => None,
            }
        }));
    }
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    assert_eq!(sorted(told), sorted(expected));
}
