//! A fork goes on exactly as its episode would, and a twist changes only what it names.

use consa_engine::{Episode, Twist};
use consa_mind::Steer;

use crate::catalog::CATALOG;
use crate::scene::Scene;

fn digest(mut episode: Episode, frames: u32) -> String {
    while episode.ending().is_none() && episode.frame() < frames {
        episode.step().unwrap();
    }
    episode.summary().unwrap().digest
}

/// Every world and case, made small.
fn scenes() -> impl Iterator<Item = (String, Scene)> {
    CATALOG.worlds().flat_map(|world| {
        let small = match world {
            "crowd" => "agents=60",
            "commitments" => "teams=2 rounds=3",
            _ => "",
        };
        let cases = Scene::shipped(world).set(small).world().cases.clone().into_iter().take(2);
        let cases = cases.map(move |(case, _)| (case.clone(), Scene::shipped(world).case(&case)));
        let all = [("lossy".to_owned(), Scene::shipped(world).set("radio.loss=0.2"))].into_iter();
        all.chain(cases).map(move |(name, scene)| (format!("{world} {name}"), scene.set(small)))
    })
}

#[test]
fn an_episode_that_is_forked_again_and_again_ends_as_it_would_have() {
    for (name, scene) in scenes() {
        let (mut episode, mut spare, frames) = (scene.episode(), None, 600);
        while episode.ending().is_none() && episode.frame() < frames {
            episode.step().unwrap();
            if episode.frame() < 40 || episode.frame().is_multiple_of(3) {
                let fork = episode.fork(spare).unwrap();
                spare = Some(std::mem::replace(&mut episode, fork));
            }
        }
        assert_eq!(digest(episode, frames), digest(scene.episode(), frames), "{name}");
    }
}

#[test]
fn each_domain_meets_other_luck_in_another_future_and_the_same_in_the_same() {
    for world in ["battlefield", "soccer", "search"] {
        let mut past = Scene::shipped(world).episode();
        (0..20).for_each(|_| past.step().unwrap());
        let [own, one, again, two] = [None, Some(1), Some(1), Some(2)].map(|future| {
            let mut fork = past.fork(None).unwrap();
            future.into_iter().for_each(|future| fork.twist(&Twist::LuckAfterTurns(future)));
            digest(fork, 150)
        });
        assert!(one == again && one != two && one != own, "{world}");
    }
}

#[test]
fn decisions_have_numbers_of_their_own_and_only_another_choice_changes_the_run() {
    let (scene, mut decisions) = (Scene::shipped("proceed").set("radio.loss=0.2"), Vec::new());
    let mut episode = scene.episode();
    while episode.ending().is_none() {
        episode.step().unwrap();
        decisions.extend(episode.decisions().map(|(agent, it)| (agent, it.clone())));
    }
    let plain = episode.summary().unwrap().digest;
    let numbers = std::collections::BTreeSet::from_iter(decisions.iter().map(|it| it.1.number));
    assert!(numbers.len() == decisions.len() && numbers.len() > 10);
    assert_eq!(digest(scene.threads(3).episode(), u32::MAX), plain);
    for (agent, decision) in decisions.iter().step_by(2) {
        for &choice in decision.choices {
            let mut episode = Scene::shipped("proceed").set("radio.loss=0.2").episode();
            episode.twist(&Twist::Steer(*agent, Steer::One(decision.number, choice)));
            assert_eq!(
                digest(episode, u32::MAX) == plain,
                choice == decision.taken,
                "{decision:?}"
            );
        }
    }
}
