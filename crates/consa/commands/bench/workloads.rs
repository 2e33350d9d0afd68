//! What is measured. Each is an ordinary world or file of clauses.

use std::fmt::Write;

pub(super) struct Workload {
    pub(super) name: &'static str,
    /// What its rate counts.
    pub(super) unit: &'static str,
    pub(super) work: Work,
}

pub(super) enum Work {
    /// The shipped world of the same name.
    World { set: fn() -> Vec<String>, units: Units },
    Query {
        clauses: fn() -> String,
        goal: &'static str,
        /// How many times it is asked, so that the whole takes long enough to time.
        times: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Units {
    Measure(&'static str),
    AgentSteps,
    Frames,
    Episodes,
}

const fn world(
    name: &'static str,
    unit: &'static str,
    units: Units,
    set: fn() -> Vec<String>,
) -> Workload {
    Workload { name, unit, work: Work::World { set, units } }
}

pub(super) const WORKLOADS: [Workload; 8] = [
    world("commitments", "commitments", Units::Measure("commitments"), Vec::new),
    world("auction", "bids", Units::Measure("bids"), || {
        let values: Vec<u32> = (1..=100).map(|bidder| 10 * bidder).collect();
        vec![
            "mechanism=japanese".to_owned(),
            format!("values={values:?}"),
            "radio.reliable=true".to_owned(),
        ]
    }),
    Workload {
        name: "closure",
        unit: "answers",
        work: Work::Query { clauses: chain, goal: "path(X, Y)", times: 1 },
    },
    Workload {
        name: "join",
        unit: "answers",
        work: Work::Query { clauses: relations, goal: "r(X, Y), s(Y, Z)", times: 200 },
    },
    world("crowd", "agent-steps", Units::AgentSteps, Vec::new),
    world("couriers", "agent-steps", Units::AgentSteps, Vec::new),
    world("soccer", "matches", Units::Episodes, Vec::new),
    world("firing-line", "frames", Units::Frames, || vec!["pilots=1000".to_owned()]),
];

fn chain() -> String {
    let rules = "path(X, Y) :- edge(X, Y).\npath(X, Z) :- path(X, Y), edge(Y, Z).\n".to_owned();
    (1..1000).fold(rules, |mut text, node| {
        let _ = writeln!(text, "edge({node}, {}).", node + 1);
        text
    })
}

/// Each `r` matches one `s`, in a scattered order.
fn relations() -> String {
    (0..5000).fold(String::new(), |mut text, row| {
        let _ = writeln!(text, "r({row}, {}). s({row}, {}).", row * 7 % 5000, row * 3);
        text
    })
}
