//! Each of the engine's invariants is tripped by a defect that is planted for it, and not without.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::Request;
use consa_logic::{Belief, Origin, sym};
use consa_mind::{AgentId, Input, word};

use crate::domains::tabletop::TABLETOP;
use crate::runtime::episode::Episode;
use crate::world::components::{Beliefs, Commitments, Endpoint, Id, Inbox, Roles};
use crate::world::domain::Catalog;
use crate::world::event::{Log, What};
use crate::world::phase::Phase;
use crate::world::setup::Setup;

const CATALOG: Catalog = Catalog {
    prelude: include_str!("../../../../../config/prelude.ron"),
    defaults: include_str!("../../../../../config/defaults.ron"),
    files: &[
        ("protocols/market.ron", include_str!("../../../../../config/protocols/market.ron")),
        (
            "protocols/strategies.ron",
            include_str!("../../../../../config/protocols/strategies.ron"),
        ),
        ("protocols/sealed.ron", include_str!("../../../../../config/protocols/sealed.ron")),
    ],
    domains: &[TABLETOP],
};

const ADA: AgentId = AgentId(0);
const BO: AgentId = AgentId(1);
const CY: AgentId = AgentId(2);

/// Ada leads, and Bo is the only one fit to dig at first.
fn crew(more: &str) -> String {
    format!(
        r#"settings: {{ "teamwork.policy": always, "stress.settle": 100, "radio.duplicate": 1 }}, frames: 600,
        rules: "price(bo, 1). price(cy, 2).",
        plans: [Team(head: "job", body: Role(name: "digger", needs: "price(Who, Cost)", cost: "Cost", does: Pause(30)))],
        agents: [(name: "ada"), (name: "bo"), (name: "cy")],
        teams: [(name: "crew", members: ["ada", "bo", "cy"], intends: "job")], {more}"#
    )
}

fn violations(fields: &str, plant: impl FnOnce(&mut Schedule)) -> Vec<String> {
    let files = vec![("w.ron".to_owned(), format!("World(format: 1, {fields})"))];
    let world = CATALOG.load(&Request { world: "w".into(), files, ..Request::default() });
    let world = Arc::new(world.unwrap_or_else(|report| panic!("{report}")));
    let mut episode = Episode::new(world.clone(), 1, world.frames, 1).unwrap();
    plant(&mut episode.schedule);
    let mut found = Vec::new();
    while episode.ending().is_none() {
        episode.step().unwrap();
        for event in episode.events() {
            if let What::Violated { invariant, about } = &event.what {
                found.push(format!("{invariant} {} {about}", event.agent.unwrap()));
            }
        }
    }
    found
}

/// Plants a defect between an agent's radio and its mind.
#[track_caller]
fn trips<M>(fields: &str, defect: impl IntoSystem<(), (), M>, expected: &str) {
    assert_eq!(violations(fields, |_| {}), [""; 0]);
    let found = violations(fields, |frame| {
        frame.add_systems(
            IntoSystem::into_system(defect).after(Phase::Deliver).before(Phase::Monitor),
        );
    });
    assert!(found.iter().any(|violation| violation.starts_with(expected)), "{found:?}");
}

#[test]
fn a_member_who_is_never_told_of_the_end() {
    let defect = |log: Res<Log>, mut inboxes: Query<(&mut Inbox, &Id)>| {
        for (mut inbox, &Id(agent)) in &mut inboxes {
            match (agent, log.now.0) {
                (ADA | BO, 10) => inbox.0.inputs.push(Input::Unreachable(CY)),
                (CY, 10..) => inbox.0.inputs.clear(),
                _ => {}
            }
        }
    };
    trips(&crew(""), defect, "1 cy still_committed(job)");
}

#[test]
fn an_agreement_that_is_put_down_to_another() {
    let deafen = |log: Res<Log>, mut inboxes: Query<(&mut Inbox, &Id)>| {
        let deaf = inboxes.iter_mut().filter(|(_, id)| id.0 == CY && log.now.0 < 100);
        deaf.for_each(|(mut inbox, _)| inbox.0.inputs.clear());
    };
    let forge = |log: Res<Log>, mut outboxes: Query<(&mut Endpoint, &Id)>| {
        for (mut outbox, _) in outboxes.iter_mut().filter(|(_, id)| id.0 == BO && log.now.0 < 5) {
            outbox.0.outbox.iter_mut().for_each(|message| Arc::get_mut(message).unwrap().from = CY);
        }
    };
    let found = violations(&crew(""), |frame| {
        frame.add_systems((
            deafen.after(Phase::Deliver).before(Phase::Monitor),
            forge.after(Phase::Deliberate).before(Phase::Act),
        ));
    });
    assert_eq!(found[0], "2 ada never_believed(cy,jpg(job))");
}

#[test]
fn a_holder_who_forgets_its_role() {
    let defect =
        |log: Res<Log>, mut minds: Query<(&mut Inbox, &mut Roles, &mut Commitments, &Id)>| {
            for (mut inbox, mut roles, mut commitments, _) in
                minds.iter_mut().filter(|(.., id)| id.0 == BO && log.now.0 > 10)
            {
                (*inbox, *roles, *commitments) = Default::default();
            }
        };
    trips(&crew(""), defect, "3 ada misstaffed(digger)");
}

#[test]
fn a_repair_that_nobody_answers() {
    let defect = |mut inboxes: Query<&mut Inbox>| {
        let is_repair = |input: &Input| matches!(input, Input::Heard(message) if message.utterance.content().to_string().contains("repair"));
        inboxes.iter_mut().for_each(|mut inbox| inbox.0.inputs.retain(|input| !is_repair(input)));
    };
    trips(
        &crew(r#"events: [(at: 10, happens: Destroy("bo"))]"#),
        defect,
        "4 ada still_committed(repair(digger))",
    );
}

#[test]
fn a_transport_that_forgets_what_it_has_delivered() {
    let defect = |log: Res<Log>, mut links: Query<&mut Endpoint>| {
        if log.events.iter().any(|event| {
            event.agent == Some(sym!("bo")) && matches!(event.what, What::Heard { .. })
        }) {
            // Ada, whose first message is then never acknowledged, sends it again.
            links.iter_mut().skip(1).for_each(|mut links| *links = Endpoint::default());
        }
    };
    trips(&crew(""), defect, "5 bo heard_twice");
}

#[test]
fn a_mechanism_that_sells_to_everyone() {
    let stall = |bids: &str| {
        format!(
            r#"uses: ["consa:protocols/sealed.ron"], believes: "worth(cup, 1, 5).",
            rules: "sealed(mine). outcome(mine, A, sold(Buyer, 1, Price)) :- {bids}(A, Bids), member(at(Buyer, Price), Bids).",
            agents: [(name: "host", intends: [Do("run_auction(cup, mine, [expects = 2], _)")]),
                     (name: "b", count: 2, intends: [Do("bid_in(cup, host, truthful, _)")])]"#
        )
    };
    assert_eq!(violations(&stall("leading"), |_| {}), [""; 0]);
    assert_eq!(
        violations(&stall("ranked"), |_| {}),
        ["5 host sold_twice(cup,[sold(b1,1,5),sold(b2,1,5)])"]
    );
}

#[test]
fn members_who_take_no_notice_of_contact() {
    let defect = |mut inboxes: Query<&mut Inbox>, log: Res<Log>| {
        inboxes.iter_mut().filter(|_| log.now.0 > 190).for_each(|mut inbox| inbox.0.inputs.clear());
    };
    let fields = r#"settings: { "stress.settle": 100 }, frames: 600,
        plans: [Team(head: "job", body: Role(name: "digger", needs: "Who = bo", does: Pause(300)))],
        agents: [(name: "ada", intends: [Pause(500)]), (name: "bo")],
        teams: [(name: "crew", members: ["ada", "bo"], intends: "job")],
        events: [(at: 5, happens: Partition(agents: "bo", frames: 200))]"#;
    trips(fields, defect, "6 ada still_without(job,bo)");
}

/// Ada is cut off, and each side takes the other for lost, though no sensor or teammate has said so.
fn writes_off_the_far_side(
    log: Res<Log>,
    setup: Res<Setup>,
    mut minds: Query<(&mut Beliefs, &mut Inbox, &Id)>,
) {
    for (mut beliefs, mut inbox, &Id(agent)) in minds.iter_mut().filter(|_| log.now.0 == 10) {
        let other = if agent == ADA { sym!("bo") } else { sym!("ada") };
        beliefs.0.believe(
            &setup.library.program,
            Belief::new(word::lost(other), Origin::Perceived, log.now),
        );
        beliefs.0.take_changes().for_each(drop);
        inbox.0.alarm = true;
    }
}

#[test]
fn two_sides_that_each_end_the_plan_for_good() {
    let fields = r#"plans: [Team(head: "job", achieved: "dry", irrelevant: "late", body: Each(Pause(300)))],
        agents: [(name: "ada"), (name: "bo")], teams: [(name: "crew", members: ["ada", "bo"], intends: "job")],
        events: [
            (at: 5, happens: Partition(agents: "bo", frames: 200)),
            (at: 20, happens: Perceive("ada", "dry")), (at: 20, happens: Perceive("bo", "late")),
        ]"#;
    trips(fields, writes_off_the_far_side, "6 bo differs(job,irrelevant,achieved)");
}

#[test]
fn a_member_who_is_passed_over_for_good() {
    let fields = r#"plans: [Team(head: "job", body: Each(If("Me = ada", Pause(20), Pause(300))))],
        agents: [(name: "ada"), (name: "bo")], teams: [(name: "crew", members: ["ada", "bo"], intends: "job")],
        events: [(at: 100, happens: Partition(agents: "bo", frames: 1))]"#;
    let defect = |log: Res<Log>,
                  setup: Res<Setup>,
                  mut minds: Query<(&mut Beliefs, &mut Inbox, &Id)>| {
        let Some((mut beliefs, mut inbox, _)) = minds.iter_mut().find(|it| it.2.0 == ADA) else {
            return;
        };
        let (program, lost) = (&setup.library.program, word::lost(sym!("bo")));
        match log.now.0 {
            10 => beliefs.0.believe(program, Belief::new(lost, Origin::Perceived, log.now)),
            50 => beliefs.0.withdraw(program, &lost, |_| true),
            _ => return,
        }
        beliefs.0.take_changes().for_each(drop);
        inbox.0.alarm = true;
    };
    trips(fields, defect, "6 bo undone(job)");
}
