//! How readings replace, outweigh, support and outlast each other.

use consa_logic::*;

use crate::{answers, term};

struct Agent(Program, BeliefBase);

impl Agent {
    /// `at(Thing, Place)` changes, and lapses after 10 frames.
    fn new() -> Self {
        let at = (
            Key::new(Sym::new("at"), 2),
            Changing { subject: vec![true, false], lapses: Some(10) },
        );
        Self(Program::new(&[], [at]).unwrap(), BeliefBase::new(Sym::new("ada")))
    }

    fn takes(&mut self, belief: Belief) -> &mut Self {
        self.1.believe(&self.0, belief);
        self
    }

    fn ask(&self, goal: &str) -> String {
        answers(&self.0, &self.1, goal).replace(" medium", "")
    }

    fn conflicts(&mut self) -> usize {
        self.1.take_changes().filter(|change| matches!(change, Change::Contested { .. })).count()
    }
}

fn seen(fact: &str, frame: u32) -> Belief {
    Belief::new(term(fact), Origin::Perceived, Frame(frame))
}

fn told(fact: &str, by: &str, source: &str, frame: u32) -> Belief {
    Belief::new(
        term(fact),
        Origin::Told { by: Sym::new(by), source: Sym::new(source) },
        Frame(frame),
    )
}

#[test]
fn a_newer_reading_from_one_source_replaces_the_older() {
    let mut ada = Agent::new();
    ada.takes(seen("at(box, hall), at(key, hall), open", 1))
        .takes(seen("at(box, yard), ~open", 3))
        .takes(seen("at(box, shed)", 2));
    assert_eq!(
        [ada.ask("at(X, Y)"), ada.ask("open"), ada.ask("~open")],
        ["at(key,hall); at(box,yard)", "", "~open"]
    );
    assert_eq!(ada.conflicts(), 0);
}

#[test]
fn readings_from_different_sources_conflict_and_the_stronger_prevails() {
    let mut ada = Agent::new();
    ada.takes(seen("safe", 1).at(Strength::High)).takes(told("~safe", "bo", "bo", 5));
    assert_eq!(
        (ada.ask("safe"), ada.ask("~safe"), ada.conflicts()),
        ("safe high".into(), String::new(), 1)
    );
    ada.1.withdraw(&ada.0, &term("safe"), |_| true);
    assert_eq!(ada.ask("~safe"), "~safe");
}

#[test]
fn later_news_of_a_changing_fact_is_no_conflict_unless_the_fact_is_in_view() {
    let mut ada = Agent::new();
    ada.takes(seen("at(box, hall)", 1)).takes(told("at(box, yard)", "bo", "bo", 5));
    assert_eq!((ada.ask("at(box, X)"), ada.conflicts()), ("at(box,yard)".into(), 0));
    ada.takes(Belief { in_view: true, ..seen("at(key, hall)", 1) }).takes(told(
        "at(key, yard)",
        "bo",
        "bo",
        5,
    ));
    assert_eq!((ada.ask("at(key, X)"), ada.conflicts()), ("at(key,hall)".into(), 1));
}

#[test]
fn a_report_that_comes_back_round_is_not_new_evidence() {
    let mut ada = Agent::new();
    ada.takes(told("p", "bo", "ada", 1))
        .takes(told("q", "bo", "bo", 1))
        .takes(told("q", "cy", "bo", 1));
    assert_eq!((ada.ask("p"), ada.1.take_changes().count()), (String::new(), 1));
}

#[test]
fn a_changing_fact_out_of_view_lapses_to_unknown() {
    let mut ada = Agent::new();
    ada.takes(seen("at(box, hall), ~at(cat, hall), colour(box, red)", 2))
        .takes(Belief { in_view: true, ..seen("at(key, hall)", 2) });
    ada.1.lapse(&ada.0, Frame(11));
    assert_eq!(ada.1.iter().count(), 4);
    ada.1.lapse(&ada.0, Frame(12));
    assert_eq!(
        ada.1.iter().map(|belief| belief.fact.to_string()).collect::<Vec<_>>(),
        ["at(key,hall)", "colour(box,red)"]
    );
}

#[test]
fn withdrawing_a_fact_withdraws_what_rested_on_it() {
    let mut ada = Agent::new();
    let resting = |fact, on| Belief { support: Some([term(on)].into()), ..seen(fact, 1) };
    ada.takes(seen("a, d", 1))
        .takes(resting("b", "a"))
        .takes(resting("c", "b"))
        .takes(seen("~a", 2));
    assert_eq!([ada.ask("b"), ada.ask("c"), ada.ask("d")], ["", "", "d"]);
}

#[test]
fn rolling_back_restores_every_belief_in_order() {
    let mut ada = Agent::new();
    for n in 0..30 {
        ada.takes(seen(&format!("at(t{n}, hall)"), 1));
    }
    ada.takes(told("at(t3, yard)", "bo", "bo", 2));
    let (before, checkpoint) = (ada.ask("at(X, Y)"), ada.1.checkpoint());
    ada.takes(seen("at(t3, shed), at(t4, hall), new", 3));
    ada.1.withdraw(&ada.0, &term("at(_, hall)"), |_| true);
    assert_eq!(ada.ask("at(X, Y)"), "at(t3,shed)");
    ada.1.roll_back(&ada.0, checkpoint);
    assert_eq!(
        (ada.ask("at(X, Y)"), ada.ask("at(t9, Y)"), ada.ask("new")),
        (before, "at(t9,hall)".into(), String::new())
    );
}

#[test]
fn a_belief_that_outweighs_its_own_support_is_withdrawn() {
    let mut ada = Agent::new();
    let denial = told("~p", "bo", "bo", 2).at(Strength::High);
    ada.takes(seen("p", 1)).takes(Belief { support: Some([term("p")].into()), ..denial });
    assert_eq!([ada.ask("p"), ada.ask("~p")], ["p", ""]);
}
