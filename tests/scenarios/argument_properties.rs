//! Debates over random belief bases.

use consa_engine::{Agents, Beliefs, Setup};
use consa_logic::{Frame, Reasoner, Term};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::scene::Scene;

const STRENGTHS: [&str; 3] = ["low", "medium", "high"];

/// `a1` proposes to end the plan, if it believes `claim`.
fn debate(beliefs: &[String], rules: &str, claim: &str) -> Scene {
    let agents: Vec<String> = (1..)
        .zip(beliefs)
        .map(|(n, held)| format!(r#"(name: "a{n}", believes: "{held}")"#))
        .collect();
    let members: Vec<String> = (1..=beliefs.len()).map(|n| format!("a{n}")).collect();
    Scene::new(&format!(
        r#"agents: [{}], teams: [(name: "crew", members: {members:?}, intends: "job")], rules: r"{rules}",
        plans: [Team(head: "job", achieved: "jpg(job), Me = a1, {claim}", overdue: 0, body: Pause(900))]"#,
        agents.join(", ")
    ))
}

/// Whether each agent can prove `claim` when the episode is over.
fn holders(scene: &Scene, claim: &str) -> Vec<bool> {
    let mut episode = scene.episode();
    while episode.ending().is_none() {
        episode.step().unwrap();
    }
    let claim: Term = consa_logic::parse_term(claim, &mut Default::default()).unwrap().term;
    let (world, program) = (episode.world(), &episode.world().resource::<Setup>().library.program);
    let holds = |(_, entity)| {
        Reasoner::new(program, &world.get::<Beliefs>(entity).unwrap().0, Frame(0))
            .holds(&claim)
            .unwrap()
    };
    world.resource::<Agents>().all().map(holds).collect()
}

#[test]
fn every_negotiation_ends_and_an_achieved_one_leaves_the_members_agreed() {
    let rules = r"p :- a, b. medium :: p :- c, \+ d. ~p :- e. low :: ~p :- f. a :- g. ~a :- h. ~e :- i. ~h :- c.";
    let (mut resolved, mut long) = (0, 0);
    for seed in 0..600 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let mut base = |facts: &[&str]| -> String {
            let held: Vec<_> = facts.iter().filter(|_| rng.random_bool(0.3)).collect();
            let mut atoms = std::collections::BTreeSet::new();
            let held: Vec<_> = held
                .into_iter()
                .filter(|fact| atoms.insert(fact.trim_start_matches('~')))
                .collect();
            held.into_iter()
                .map(|fact| format!("{} :: {fact}. ", STRENGTHS.choose(rng).unwrap()))
                .collect()
        };
        let mut beliefs = vec![base(&["a", "c", "i"]) + "low :: g. b."];
        beliefs.extend(
            (0..1 + seed % 4)
                .map(|_| base(&["~b", "c", "~c", "d", "e", "f", "~g", "h", "~h", "i", "b"])),
        );
        let scene = debate(&beliefs, rules, "p")
            .set(["", "radio.loss=0.3 radio.duplicate=0.2 radio.delay=4"][seed as usize / 4 % 2])
            .seed(seed);
        let run = scene.run();
        assert_eq!(run.flaw(), None, "seed {seed}: {beliefs:?}\n{}", run.transcript);
        assert_eq!(run.measure("negotiations"), run.measure("resolved"), "seed {seed}");
        long += usize::from(run.of_kind("argued").count() >= 3);
        if run.measure("resolved") > 0.0 {
            resolved += 1;
            let holders = holders(&scene, "p");
            assert!(
                holders.iter().all(|&holds| holds == holders[0]),
                "seed {seed}: {beliefs:?} {holders:?}\n{}",
                run.transcript
            );
        }
    }
    assert!(resolved > 250 && long > 80, "{resolved} debates, {long} of three arguments or more");
}

#[test]
fn a_lone_strictly_stronger_claim_wins_whoever_speaks_first() {
    for (size, strong) in (2..=4).flat_map(|size| (0..size).map(move |strong| (size, strong))) {
        for (weaker, stronger) in [(0, 1), (0, 2), (1, 2)] {
            let held = |agent| {
                if agent == strong {
                    format!("{} :: p.", STRENGTHS[stronger])
                } else {
                    format!("{} :: ~p.", STRENGTHS[weaker])
                }
            };
            let scene = debate(
                &(0..size).map(held).collect::<Vec<_>>(),
                "",
                if strong == 0 { "p" } else { "~p" },
            );
            assert_eq!(
                (holders(&scene, "p"), holders(&scene, "~p")),
                (vec![true; size], vec![false; size]),
                "{size} {strong} {weaker} {stronger}"
            );
        }
    }
}

#[test]
fn a_relayed_report_never_outweighs_its_own_source() {
    for (told, now) in STRENGTHS.into_iter().flat_map(|told| STRENGTHS.map(|now| (told, now))) {
        // The source tells the relay, and then changes its mind before the relay acts on it.
        let world = format!(
            r#"rules: "{now} :: ~p :- recanted.", agents: [
                (name: "relay"),
                (name: "source", believes: "{told} :: p.", intends: [Seq([Do("inform(relay, p)"), Forget("p"), Believe("recanted")])]),
            ], teams: [(name: "crew", members: ["relay", "source"], intends: "job")],
            plans: [Team(head: "job", achieved: "now(T), T > 9, p", body: Pause(60))]"#
        );
        let run = Scene::new(&world).run();
        assert!(run.list("believed", "agent fact strength").contains(&format!("relay p {told}")));
        assert_eq!(
            run.is_clean().of_kind("reopened").count(),
            2,
            "told {told}, now {now}\n{}",
            run.transcript
        );
    }
}
