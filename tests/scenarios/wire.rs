//! Packets as bytes.

use std::collections::BTreeMap;

use consa_logic::Frame;
use consa_mind::{Agent, AgentId, Envelope, Event, Flaw, Note, Numbered, Output};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::agents::{CREW, drive};
use crate::catalog::CATALOG;
use crate::scene::Scene;

fn crew() -> Scene {
    Scene::team(&["ada", "bo", "cy"], CREW)
}

fn flaw_of(agent: &mut Agent, bytes: &[u8]) -> Option<Flaw> {
    agent.receive(bytes);
    match agent.poll()? {
        Output::Event(Event::Note(Note::Garbled { flaw })) => Some(flaw),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_shipped_world_runs_the_same_over_bytes() {
    for name in CATALOG.worlds() {
        let summary = |wire: bool| {
            let small = match name {
                "crowd" => "agents=50",
                "commitments" => "teams=1 rounds=3",
                _ => "",
            };
            let world = Scene::shipped(name)
                .set(&format!("{small} radio.loss=0.1 radio.wire={wire}"))
                .world();
            let frames = world.frames.min(if name == "soccer" { 200 } else { 600 });
            let mut episode = consa_engine::Episode::new(world, 1, frames, 1).unwrap();
            while episode.ending().is_none() {
                episode.step().unwrap();
            }
            let summary = episode.summary().unwrap();
            let measure =
                |name| summary.measures.iter().find(|it| it.0.as_str() == name).unwrap().1;
            (measure("transmissions"), measure("bytes"), summary.digest)
        };
        let ((packets, none, plain), (_, bytes, encoded)) = (summary(false), summary(true));
        assert_eq!((encoded, none), (plain, 0.0), "{name}");
        // A shout of 61 bits takes 8 bytes.
        let least = if Scene::shipped(name).world().library.is_terse { 8.0 } else { 9.0 };
        assert!(bytes >= least * packets, "{name}: {bytes} bytes in {packets} packets");
    }
}

#[test]
fn bytes_are_a_measure_only_where_the_setting_is_named() {
    let own = || {
        Scene::team(
            &["ada", "bo"],
            r#"plans: [Team(head: "job", body: Pause(1))], measures: { "bytes": "3" },"#,
        )
    };
    assert_eq!(
        own().run().summary.measures.iter().filter(|it| it.0.as_str() == "bytes").count(),
        1
    );
    assert!(!crew().world().measure_names().any(|name| name == "bytes"));
}

#[test]
fn the_manual_gives_the_sizes_of_typical_packets() {
    let (world, mut sizes) = (crew().world(), Vec::new());
    drive(
        &world,
        300,
        |id, now| id == AgentId(1) && now >= Frame(10),
        |_, bytes, _| {
            let Envelope { from, packet, .. } = Envelope::decode(bytes, &world.library).unwrap();
            let said = |(_, it): &Numbered| {
                world.library.sentence(world.library.roster.name(from), &it.utterance)
            };
            let what = packet
                .payload()
                .map_or("an acknowledgement".to_owned(), |it| format!("\"{}\"", said(it)));
            sizes.push(format!("| {what} | {} |", bytes.len()));
        },
    );
    let manual = include_str!("../../docs/architecture.md");
    let rows = manual.lines().skip_while(|line| *line != "| packet | bytes |").skip(2);
    let rows = Vec::from_iter(rows.take_while(|line| !line.is_empty()));
    assert!(
        rows.len() > 3 && rows.iter().all(|row| sizes.iter().any(|it| it == row)),
        "{sizes:#?}"
    );
}

#[test]
fn a_bad_packet_is_dropped_with_its_flaw() {
    let (world, mut packets) = (crew().world(), Vec::new());
    drive(&world, 2, |_, _| false, |_, bytes, _| packets.push(bytes.to_vec()));
    let (proposal, mut bo) = (&packets[0], world.agent(AgentId(1)));
    let with =
        |place: usize, byte: u8| [&proposal[..place], &[byte], &proposal[place + 1..]].concat();
    assert_eq!(flaw_of(&mut bo, proposal), None);
    assert_eq!(flaw_of(&mut bo, &with(0, 1)), Some(Flaw::OtherVersion));
    assert_eq!(flaw_of(&mut bo, &with(5, 3)), Some(Flaw::Unsound), "there is no fourth agent");
    assert_eq!(flaw_of(&mut bo, &[&proposal[..], &[0]].concat()), Some(Flaw::Malformed));
    assert_eq!(flaw_of(&mut bo, &vec![1; 2 << 20]), Some(Flaw::TooLong));
    assert_eq!(flaw_of(&mut world.agent(AgentId(2)), proposal), Some(Flaw::Misdelivered));
    (0..proposal.len())
        .for_each(|cut| assert_eq!(flaw_of(&mut bo, &proposal[..cut]), Some(Flaw::Malformed)));
    for change in [("price(cy, 2)", "price(cy, 3)"), ("Pause(30)", "Pause(31)")] {
        let other = Scene::team(&["ada", "bo", "cy"], &CREW.replace(change.0, change.1)).world();
        assert_eq!(flaw_of(&mut other.agent(AgentId(1)), proposal), Some(Flaw::OtherWorld));
    }
    let commented = Scene::team(&["ada", "bo", "cy"], &format!("// A remark.\n{CREW}"))
        .set("radio.loss=0.5")
        .world();
    assert_eq!(flaw_of(&mut commented.agent(AgentId(1)), proposal), None);
}

/// `CONSA_MUTANTS` makes this as long a search as one likes.
#[test]
fn no_change_to_a_packet_makes_its_receiver_panic() {
    let mutants = std::env::var("CONSA_MUTANTS").map_or(12, |count| count.parse().unwrap());
    let (mut random, mut outcomes) = (Pcg64::seed_from_u64(1), BTreeMap::<&str, u32>::new());
    let shipped = ["formation", "auction", "proceed", "enemy-position", "lights", "rescue"]
        .map(Scene::shipped);
    for world in [crew()].into_iter().chain(shipped).map(|scene| scene.world()) {
        drive(
            &world,
            150,
            |id, now| id == AgentId(1) && now > Frame(12),
            |agent, bytes, now| {
                let is_message =
                    Envelope::decode(bytes, &world.library).unwrap().packet.payload().is_some();
                for _ in (0..mutants).filter(|_| is_message) {
                    let (mut agent, mut bytes) = (agent.clone(), bytes.to_vec());
                    let place = random.random_range(5..bytes.len());
                    match random.random_range(0..4) {
                        0 => bytes[place] = random.random_range(0..8),
                        1 => bytes[place] ^= 1 << random.random_range(0..8),
                        2 => drop(bytes.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f])),
                        _ => drop(bytes.remove(place)),
                    }
                    while agent.poll().is_some() {}
                    let flaw = flaw_of(&mut agent, &bytes);
                    *outcomes.entry(flaw.map_or("taken", Into::into)).or_default() += 1;
                    // A message that is sound may still be false, or ask for runaway reasoning.
                    _ = [now, now + 1, now + 100]
                        .into_iter()
                        .take_while(|_| flaw.is_none())
                        .try_for_each(|it| agent.advance(it));
                }
            },
        );
    }
    assert!(["taken", "malformed", "unsound"].iter().all(|it| outcomes[it] > 100), "{outcomes:?}");
}
