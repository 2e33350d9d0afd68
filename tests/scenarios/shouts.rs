//! Teamwork on a shared channel of few bits.

use consa_logic::Frame;
use consa_mind::{AgentId, Event, Note, Output, Shout};

use crate::scene::{Run, Scene};

const TERSE: &str = "radio.broadcast=true radio.hearing=1 radio.bits=";

fn crew(job: &str, bits: u32) -> Scene {
    let plans = format!(
        r#"plans: [Team(head: "job", body: Seq([Role(name: "hand", needs: r"Who \= a", does: Do("work({job}, 40)")), Do("work(tidying, 2)")]))],
        events: [(when: "took(b, hand)", after: 5, happens: Destroy("b")), (when: "lost(b)", happens: Perceive("crew", "lost(b)"))]"#
    );
    Scene::team(&["a", "b", "c", "d"], &plans).set(&format!("{TERSE}{bits}"))
}

fn deeds(run: &Run) -> Vec<String> {
    let mut deeds = Vec::from_iter(run.list("acted", "agent action").split("; ").map(String::from));
    deeds.sort();
    deeds
}

#[test]
fn a_start_a_repair_and_an_end_get_through_in_any_number_of_bits() {
    let free = crew("digging", 0).run();
    for bits in [32, 45, 61] {
        let run = crew("digging", bits).run();
        assert_eq!(deeds(run.is_clean()), deeds(&free), "{bits} bits\n{}", run.transcript);
        assert_eq!((run.measure("repairs"), run.of_kind("garbled").count()), (1.0, 0));
        // Nothing else passes between them, and nobody says more than its bits.
        assert!(run.of_kind("transmitted").all(|it| it["packet"] == "shouts"));
        let turns = run.list("shouted", "frame agent");
        assert!(itertools::Itertools::all_unique(&mut turns.split("; ")));
    }
}

#[test]
fn the_shipped_worlds_reach_their_goals_in_ten_characters_on_a_bad_radio() {
    for world in ["lights", "discharge", "auction", "formation", "rescue", "warehouse"] {
        for run in Scene::shipped(world)
            .set(&format!("{TERSE}61 radio.loss=0.05 radio.duplicate=0.1"))
            .runs()
            .take(2)
        {
            assert_eq!(run.is_finished().of_kind("garbled").count(), 0, "{world}");
        }
    }
}

#[test]
fn talk_is_priced_by_its_length() {
    let cost = |bits| {
        let run = Scene::shipped("discharge").set(&format!("{TERSE}{bits}")).run();
        run.of_kind("appraised").next().unwrap()["cost"].as_f64().unwrap()
    };
    let [free, roomy, tight] = [0, 61, 32].map(cost);
    assert!(free <= roomy && roomy < tight, "{free}, {roomy}, {tight}");
}

#[test]
fn a_shout_from_another_world_or_from_nowhere_is_not_taken_for_a_message() {
    let [own, other] = ["digging", "hauling"].map(|job| {
        let episode = crew(job, 61).episode();
        episode.world().resource::<consa_engine::Setup>().clone()
    });
    let outputs = |agent: &mut consa_mind::Agent, frame| {
        agent.advance(Frame(frame)).unwrap();
        Vec::from_iter(std::iter::from_fn(|| agent.poll()))
    };
    let hears = |shout| {
        let mut hearer = own.agent(AgentId(1));
        hearer.hear(AgentId(0), Frame(1), shout);
        let events = outputs(&mut hearer, 2);
        let is_garbled =
            events.iter().any(|it| matches!(it, Output::Event(Event::Note(Note::Garbled { .. }))));
        (events.iter().any(|it| matches!(it, Output::Event(Event::Heard { .. }))), is_garbled)
    };
    let first = |world: &consa_engine::Setup| {
        let mut said = outputs(&mut world.agent(AgentId(0)), 1).into_iter();
        said.find_map(|it| if let Output::Shout(shout) = it { Some(shout) } else { None }).unwrap()
    };
    assert_eq!([&own, &other].map(|it| hears(first(it))), [(true, false), (false, true)]);
    let noise = (0..2000_u64).filter_map(|it| {
        Shout::read(&format!("{:010}", it.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 31))
    });
    assert_eq!(noise.filter(|&shout| hears(shout).0).count(), 0);
}
