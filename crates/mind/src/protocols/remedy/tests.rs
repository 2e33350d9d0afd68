use consa_logic::{Place, Space, Strength, Sym};

use super::{Blip, Input, Quarrels, Radar};
use crate::context::HeldRole;
use crate::context::fixture::{A, B, C, Fixture, read};
use crate::program::{AgentId, ArgumentPolicy, Logic, NodeId};
use crate::wire::JointId;

/// `a` must keep 100 from `b`, who is 60 away, and from `c`, who is 30 away.
fn crowded() -> Fixture {
    let a = Fixture::new(A, "").perceiving("breach(a, apart(100), b)", Strength::High);
    let mut a = a.perceiving("breach(a, apart(100), c)", Strength::High);
    let (team, constraints) =
        ([A, B, C].into(), vec![Logic { term: read("apart(100)"), place: Place::default() }]);
    a.roles.held.push(HeldRole {
        rounds: Default::default(),
        name: Sym::new("gunner"),
        joint: JointId(1),
        team,
        constraints,
        node: NodeId::at(0),
    });
    a
}

/// With whom it opens a negotiation in this frame.
fn opens(
    a: &mut Fixture,
    quarrels: &mut Quarrels,
    frame: u32,
    moving: Option<AgentId>,
) -> Option<AgentId> {
    let blip = |(agent, x)| Some(Blip { position: [x, 0.0], is_moving: moving == Some(agent) });
    let radar =
        Radar::new([(A, 0.0), (B, 60.0), (C, -30.0)].map(blip).into(), A, 500.0, Space::Flat);
    let input = Input::Tick { radar: Some(&radar), is_engaged: &|| false, team_of: &|_| None };
    a.at(frame, |cx| quarrels.step(cx, input)).unwrap().map(|opening| opening.pair[1])
}

#[test]
fn it_opens_with_the_nearest_who_is_at_rest_and_only_while_it_is_at_rest_itself() {
    let opened = [None, Some(C), Some(A)]
        .map(|moving| opens(&mut crowded(), &mut Quarrels::default(), 1, moving));
    assert_eq!(opened, [Some(C), Some(B), None]);
}

#[test]
fn after_a_negotiation_that_came_to_nothing_it_tries_another_teammate_for_a_while() {
    let (mut a, mut quarrels) = (crowded(), Quarrels::default());
    a.at(1, |cx| quarrels.step(cx, Input::Ended { other: C, serial: 0, is_mended: false }))
        .unwrap();
    assert_eq!([8, 17].map(|frame| opens(&mut a, &mut quarrels, frame, None)), [Some(B), Some(C)]);
}

#[test]
fn a_breach_that_is_not_worth_an_argument_is_weighed_once() {
    let (mut a, mut quarrels) = (crowded(), Quarrels::default());
    a.settings.argument_policy = ArgumentPolicy::Never;
    let weighed =
        [1, 50].map(|frame| (opens(&mut a, &mut quarrels, frame, None), a.notes().count()));
    assert_eq!(weighed, [(None, 2), (None, 0)]);
}
