//! Any bytes are a packet that an agent can take a turn on, or one that it drops.
#![no_main]

use std::sync::LazyLock;

use consa_engine::{Catalog, TABLETOP};
use consa_load::Request;
use consa_logic::Frame;
use consa_mind::{Agent, AgentId, Output};

const CATALOG: Catalog = Catalog {
    prelude: include_str!("../config/prelude.ron"),
    defaults: include_str!("../config/defaults.ron"),
    files: &[("starter.ron", include_str!("../config/starter.ron"))],
    domains: &[TABLETOP],
};

/// Each agent of the starter world as it was when a packet reached it, with that packet.
static MOMENTS: LazyLock<Vec<(Agent, Vec<u8>)>> = LazyLock::new(|| {
    let request = Request {
        world: "starter".into(),
        set: vec!["reasoner.steps=5000".into()],
        ..Request::default()
    };
    let world = CATALOG.load(&request).unwrap_or_else(|report| panic!("{report}"));
    let mut agents =
        Vec::from_iter((0..world.agents.len() as u32).map(|id| world.agent(AgentId(id))));
    let mut moments = Vec::new();
    for (now, id) in (1..40).flat_map(|now| (0..world.agents.len()).map(move |id| (now, id))) {
        agents[id].advance(Frame(now)).expect("the starter world runs");
        while let Some(output) = agents[id].poll() {
            match output {
                Output::Packet(to, bytes) => {
                    moments.push((agents[to.index()].clone(), bytes.clone()));
                    agents[to.index()].receive(&bytes);
                }
                Output::Start(ticket, action) => agents[id].finish(ticket, Ok(action)),
                _ => {}
            }
        }
    }
    moments
});

// The input is laid over a real packet, so that the search starts from sound ones.
libfuzzer_sys::fuzz_target!(|input: (u8, u16, &[u8])| {
    let (moment, cut, changes) = input;
    let (mut agent, mut bytes) = MOMENTS[usize::from(moment) % MOMENTS.len()].clone();
    bytes.resize(bytes.len().saturating_sub(cut.into()).max(changes.len()), 0);
    bytes.iter_mut().zip(changes).for_each(|(byte, change)| *byte ^= change);
    agent.receive(&bytes);
    _ = [40, 41, 200].into_iter().try_for_each(|now| agent.advance(Frame(now)));
});
