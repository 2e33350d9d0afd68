//! Copies of one attempt at a plan merge alike in any order, in any grouping, and any number of times.
//!
//! The copies are random, but for one thing that holds of real ones: an agent casts one ballot for
//! one value. So each value here follows from its ballot.

use consa_logic::{Frame, Strength, Term, term};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::program::{NodeId, Outcome};
use crate::wire::{Ballot, Cast, End, Footing, Group, JointId, Phase, Rounds};

fn agent(random: &mut Pcg64) -> AgentId {
    AgentId(random.random_range(0..3))
}

fn ballot(random: &mut Pcg64) -> Ballot {
    Ballot { term: random.random_range(0..2), agent: agent(random) }
}

fn value(ballot: Ballot) -> Term {
    term!("value", ballot.term, ballot.agent.0)
}

fn end(random: &mut Pcg64, settled: bool) -> Arc<End> {
    let (announcer, frame) = (ballot(random), Frame(random.random_range(0..2)));
    let outcome = [Outcome::Achieved, Outcome::Unachievable][random.random_range(0..2)];
    let (cause, result) = (value(announcer), term!("job"));
    let without = Group::from_iter(random.random_bool(0.3).then_some(announcer.agent));
    Arc::new(End {
        outcome,
        cause,
        result,
        argument: None,
        is_by_roles: true,
        frame,
        announcer,
        settled,
        resumes: Phase::Running,
        is_unheard: !without.is_empty() && random.random(),
        without,
    })
}

fn progress(random: &mut Pcg64) -> Progress {
    let mut progress = Progress::default();
    for _ in 0..random.random_range(0..8) {
        let (mut rounds, ballot) = (Rounds::new(), ballot(random));
        let round = random.random_range(0..3);
        rounds.push(round, round == 2);
        let result = if random.random() { Ok(value(ballot)) } else { Err(value(ballot)) };
        let footing = if random.random() { Footing::Firm } else { Footing::Provisional };
        match (random.random_range(0..6), (NodeId::at(0), &rounds)) {
            (0, at) => progress.set_decision(at, footing, ballot, [value(ballot)].into()),
            (1, at) => progress.set_count(at, random.random_range(0..3)),
            (2, at) => progress.set_cast(at, footing, Cast::new(ballot, [ballot.agent].into())),
            (3, at) => progress.set_verdict(at, footing, result),
            (4, at) => progress.set_part(agent(random), at, footing, result),
            _ => progress.set_ending((NodeId::at(1), &rounds), footing, end(random, true)),
        }
    }
    progress
}

fn business(random: &mut Pcg64, kind: u64) -> Business {
    let (last, length) = (ballot(random), random.random_range(0..3));
    match kind {
        0 => Business::Nothing,
        1 => {
            let argument = Arc::new(Argument::chain(last.agent, &[value(last)], Strength::Low));
            let mut debate = Debate { floor: vec![argument; length], ..Debate::new(JointId(1), 0) };
            debate.accepted.add(agent(random));
            Business::Debate(Box::new(debate))
        }
        2 => {
            let argument =
                |it: Ballot| Arc::new(Argument::chain(it.agent, &[value(it)], Strength::Low));
            let mut dispute = Dispute::new(None, argument(last), Frame(length as u32));
            (0..length).for_each(|_| dispute.add(argument(ballot(random))));
            dispute.note_answer(agent(random), dispute.edition());
            Business::Dispute(Box::new(dispute))
        }
        _ => Business::Formation(Arc::new(GroupMessage {
            serial: (length as u32, last),
            news: value(last),
            ..GroupMessage::first(0, last)
        })),
    }
}

fn replica(random: &mut Pcg64, kind: u64) -> Replica {
    let mut team = Team::new(JointId(0), None, 0, term!("job"), [0, 1, 2].map(AgentId).into());
    team.lead = ballot(random);
    for group in [&mut team.declined, &mut team.left] {
        group.add_all(&Vec::from_iter((0..random.random_range(0..2)).map(|_| agent(random))));
    }
    for recruit in (0..random.random_range(0..3)).map(|_| AgentId(3 + agent(random).0)) {
        team.admit(recruit);
        team.recruits.add(recruit);
    }
    let stage = match random.random_range(0..7) {
        number @ 0..4 => {
            [Stage::Pending, Stage::Proposed, Stage::Tacit, Stage::Running][number].clone()
        }
        number => Stage::Ended(end(random, number == 4)),
    };
    Replica {
        stage,
        progress: progress(random),
        proviso: Proviso {
            serial: random.random_range(0..2),
            absent: Group::from_iter([agent(random)]),
        },
        business: business(random, kind),
        ..Replica::new(team)
    }
}

fn merged(own: &Replica, other: &Replica) -> Replica {
    let mut own = own.clone();
    own.merge(other);
    own
}

/// All of a replica but the order of its recruits.
fn shown(replica: &Replica) -> String {
    let (mut replica, mut members) = (replica.clone(), replica.team.members.to_vec());
    members[3..].sort();
    replica.team.members = members.into();
    format!("{replica:#?}")
}

#[test]
fn merging_is_commutative_associative_and_idempotent() {
    for seed in 0..1_500 {
        let mut random = Pcg64::seed_from_u64(seed);
        let [a, b, c] = [(); 3].map(|()| replica(&mut random, seed % 4));
        let both = merged(&a, &b);
        assert_eq!(shown(&both), shown(&merged(&b, &a)), "seed {seed}");
        assert_eq!(shown(&merged(&both, &c)), shown(&merged(&a, &merged(&b, &c))), "seed {seed}");
        let mut again = both.clone();
        assert!(![&a, &b, &both].into_iter().any(|known| again.merge(known)), "seed {seed}");
        assert_eq!(shown(&again), shown(&both), "seed {seed}");
    }
}

#[test]
fn but_recruits_keep_the_order_of_hearing_and_grounds_outlive_their_leader() {
    let [first, second] = [3, 4].map(|recruit| {
        let mut team =
            Team::new(JointId(0), None, 0, term!("job"), [0, recruit].map(AgentId).into());
        team.recruits.add(AgentId(recruit));
        Replica::new(team)
    });
    assert_eq!(*merged(&first, &second).team.members, [0, 3, 4].map(AgentId));
    assert_eq!(*merged(&second, &first).team.members, [0, 4, 3].map(AgentId));

    let grounds = Some(Arc::new(Argument::chain(AgentId(0), &[term!("dry")], Strength::Low)));
    let (proposed, mut succeeded) = (Replica { grounds, ..first.clone() }, first);
    succeeded.team.lead = succeeded.team.lead.next(AgentId(3));
    assert!(merged(&proposed, &succeeded).grounds.is_some());
    assert!(merged(&succeeded, &proposed).grounds.is_none());
}
