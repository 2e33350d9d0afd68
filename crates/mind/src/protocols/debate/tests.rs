use std::sync::Arc;

use consa_logic::{Strength, Term};

use super::{Forum, Input, argument_for};
use crate::context::fixture::{A, B, Fixture, SITE, read};
use crate::wire::{Debate, JointId, Matter};

/// `a` claims that it is safe, since it is dry, and `b` has seen otherwise. Gives the verdict, and the two.
fn dispute(dry: Strength, wet: Strength) -> (Option<Term>, [Fixture; 2]) {
    let rules = "safe :- dry.";
    let mut agents = [
        Fixture::new(A, rules).perceiving("dry", dry),
        Fixture::new(B, rules).perceiving("~dry", wet),
    ];
    let team = agents[0].team("resolve_joint_conflict(safe)", &[B, A]);
    let case = agents[0].at(1, |cx| argument_for(cx, &read("safe"))).unwrap().unwrap();
    let mut debate = Debate::new(JointId(1), Matter::Proposal { epoch: 0 }, vec![Arc::new(case)]);
    let forum = Forum { team: &team, about: None, remedy: &|_| Ok(None) };
    for frame in 1..6 {
        for agent in agents.iter_mut().rev() {
            agent.at(frame, |cx| debate.step(cx, &forum, Input::Tick(SITE))).unwrap();
        }
    }
    assert!(debate.floor.len() <= 2, "no argument is made twice");
    let verdict =
        agents.iter().find_map(|agent| Some(agent.roles.reflected.first()?.args()[1].clone()));
    (verdict, agents)
}

#[test]
fn only_a_stronger_objection_overturns_a_claim_and_both_then_believe_the_winner() {
    let strengths = [Strength::Low, Strength::Medium, Strength::High];
    for (dry, wet) in strengths.into_iter().flat_map(|dry| strengths.map(|wet| (dry, wet))) {
        let (verdict, agents) = dispute(dry, wet);
        assert_eq!(
            verdict,
            Some(read(if wet > dry { "rejected" } else { "upheld" })),
            "{dry:?} {wet:?}"
        );
        assert_eq!(agents.map(|agent| agent.believes("safe")), [wet <= dry; 2], "{dry:?} {wet:?}");
    }
}

#[test]
fn a_leader_with_no_remedy_to_offer_fails() {
    let mut a = Fixture::new(A, "");
    let team = a.team("resolve_role_conflict(a, b, apart(9))", &[A, B]);
    let mut debate = Debate::new(JointId(1), Matter::Constraint { serial: 0 }, Vec::new());
    let forum = Forum { team: &team, about: None, remedy: &|_| Ok(None) };
    let result = a.at(1, |cx| debate.step(cx, &forum, Input::Tick(SITE)));
    assert_eq!(result, Ok(Some(Err(read("no_remedy")))));
}
