use std::sync::Arc;

use consa_logic::{Frame, Strength, Term};

use super::{Forum, Sitting, case_for};
use crate::context::fixture::{A, B, Fixture, SITE, read};
use crate::wire::{Debate, Dispute, JointId};

/// `a` claims that it is safe, since it is dry, and `b` has seen otherwise. Gives the verdict, and the two.
fn dispute(dry: Strength, wet: Strength) -> (Option<Term>, [Fixture; 2]) {
    let rules = "safe :- dry.";
    let mut agents = [
        Fixture::new(A, rules).perceiving("dry", dry),
        Fixture::new(B, rules).perceiving("~dry", wet),
    ];
    let team = agents[0].team("resolve_joint_conflict(safe)", &[B, A]);
    let case = agents[0].at(1, |cx| case_for(cx, &read("safe"))).unwrap().unwrap();
    let mut dispute = Dispute::new(None, Arc::new(case), Frame(9));
    let sitting = Sitting { team: &team, about: None };
    for frame in 1..6 {
        for agent in agents.iter_mut().rev() {
            agent.at(frame, |cx| sitting.sit(cx, &mut dispute, SITE)).unwrap();
        }
    }
    assert_eq!(
        dispute.moves.len(),
        if wet < dry { 1 } else { 2 },
        "only what may matter is said, once"
    );
    (agents[1].roles.reflected.first().map(|agreed| agreed.args()[1].clone()), agents)
}

#[test]
fn a_claim_is_upheld_only_if_it_is_the_stronger_and_both_then_believe_the_verdict() {
    let strengths = [Strength::Low, Strength::Medium, Strength::High];
    for (dry, wet) in strengths.into_iter().flat_map(|dry| strengths.map(|wet| (dry, wet))) {
        let (verdict, agents) = dispute(dry, wet);
        assert_eq!(
            verdict,
            Some(read(if dry > wet { "upheld" } else { "rejected" })),
            "{dry:?} {wet:?}"
        );
        if dry != wet {
            assert_eq!(
                agents.map(|agent| agent.believes("safe")),
                [dry > wet; 2],
                "{dry:?} {wet:?}"
            );
        }
    }
}

#[test]
fn a_leader_with_no_remedy_to_offer_fails() {
    let mut a = Fixture::new(A, "");
    let team = a.team("resolve_role_conflict(a, b, apart(9))", &[A, B]);
    let forum = Forum { team: &team, about: None, remedy: &|_| Ok(None) };
    let result = a.at(1, |cx| Debate::new(JointId(1), 0).step(cx, &forum, SITE));
    assert_eq!(result, Ok(Some(Err(read("no_remedy")))));
}
