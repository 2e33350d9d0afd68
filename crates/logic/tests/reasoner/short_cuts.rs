//! Indexes and pruning, which must save steps and change no answer.

use consa_logic::*;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{answers, ask, clauses, program, term};

fn believing(program: &Program, facts: impl Iterator<Item = String>) -> BeliefBase {
    let mut beliefs = BeliefBase::new(Sym::new("ada"));
    facts.for_each(|it| {
        beliefs.believe(program, Belief::new(term(&it), Origin::Perceived, Frame(0)))
    });
    beliefs
}

const FORMS: [&str; 8] = [
    "p(#)",
    "bel(bo, p(#))",
    "bel(cy, bel(bo, p(#)))",
    "mb(ada, bo, p(#))",
    "mb(crew, p(#))",
    "always(p(#))",
    "eventually(p(#))",
    "bel(bo, always(p(#)))",
];

#[test]
fn many_modal_facts_entail_what_each_does_alone() {
    let others = (0..20).map(|n| format!("in_team(x{n}, rest).")).join(" ");
    let program = program(&format!("in_team(bo, crew). {others} in_team(cy, crew)."));
    let facts = || (0..40).map(|n| FORMS[n % 8].replace('#', &n.to_string()));
    let (all, mut entailed) = (believing(&program, facts()), 0);
    for ((n, fact), form) in facts().enumerate().cartesian_product(FORMS) {
        let goal = form.replace('#', &n.to_string());
        let alone = answers(&program, &believing(&program, [fact].into_iter()), &goal);
        assert_eq!(answers(&program, &all, &goal), alone, "{goal}");
        entailed += u32::from(!alone.is_empty());
    }
    assert!(entailed > 80, "{entailed}");
    assert_eq!(
        answers(&program, &all, "bel(Who, p(4))"),
        "bel(bo,p(4)) medium; bel(cy,p(4)) medium"
    );
}

#[test]
fn one_of_thousands_of_facts_is_found_in_a_few_steps() {
    let program = program("");
    let facts = (0..2_000).flat_map(|n| [format!("mb(ada, bo, seen({n}))"), format!("todo({n})")]);
    let beliefs = believing(&program, facts);
    let reasoner = Reasoner { budget: 20, ..Reasoner::new(&program, &beliefs, Frame(0)) };
    for (goal, found) in [("bel(bo, seen(1500))", "bel(bo,seen(1500))"), ("todo(N)", "todo(0)")] {
        let best = reasoner.best(&term(goal), &term(goal)).unwrap().unwrap();
        assert_eq!(best.instance.to_string(), found);
    }
}

#[test]
fn the_best_answer_is_the_first_of_the_strongest() {
    let (mut random, mut later) = (Pcg64::seed_from_u64(1), 0);
    for _ in 0..300 {
        let mut clause = |form: &str| {
            let strength = ["low", "medium", "high"].choose(&mut random).unwrap();
            format!("{strength} :: {}.", form.replace('#', &random.random_range(0..4).to_string()))
        };
        let forms = [
            "p(#)",
            "p(#)",
            "p(#)",
            "q(#)",
            "q(#)",
            "s(#)",
            "r(X) :- q(X)",
            "r(#)",
            "~r(X) :- s(X)",
        ];
        let text = forms.map(&mut clause).join(" ");
        let (program, beliefs) = (program(&text), BeliefBase::new(Sym::new("ada")));
        let reasoner = Reasoner::new(&program, &beliefs, Frame(0));
        for goal in [
            "p(X)",
            "p(X), q(Y), X \\= Y",
            "p(X) ; r(X)",
            "p(X), \\+ r(X)",
            "p(X), (q(X) -> Y = 1 ; s(Y))",
        ] {
            let goal = term(goal);
            let all = reasoner.all(&goal, &goal).unwrap();
            let most = all.iter().map(|it| it.strength).max();
            let best = reasoner.best(&goal, &goal).unwrap();
            assert_eq!(best.as_ref().map(|it| it.strength), most, "{text} {goal}");
            let Some(best) = best else { continue };
            // `all` keeps an answer where it was first found, however weak it then was.
            let place = all.iter().position(|it| it.instance == best.instance).unwrap();
            let is_ordered = goal.name() != Some(Sym::new(";"));
            assert!(
                !is_ordered || all[..place].iter().all(|it| it.strength < best.strength),
                "{text} {goal}"
            );
            later += u32::from(place > 0);
        }
    }
    assert!(later > 100, "{later}");
}

#[test]
fn of_many_readings_of_one_matter_the_weightiest_is_seen() {
    let at = (Key::new(Sym::new("at"), 2), Changing { subject: vec![true, false], lapses: None });
    let program = Program::new(&[], [at]).unwrap();
    for seed in 0..20 {
        let (mut random, mut beliefs) =
            (Pcg64::seed_from_u64(seed), BeliefBase::new(Sym::new("ada")));
        let mut latest = [None; 15];
        for frame in 0..60 {
            let (teller, place) = (random.random_range(0..15), random.random_range(0..4));
            let strength = *[Strength::Low, Strength::Medium].choose(&mut random).unwrap();
            let source = Sym::new(&format!("a{teller}"));
            let (fact, origin) =
                (term(&format!("at(box, {place})")), Origin::Told { by: source, source });
            beliefs.believe(&program, Belief::new(fact, origin, Frame(frame)).at(strength));
            latest[teller] = Some((strength, frame, place));
            let (strength, _, place) = latest.iter().flatten().max().unwrap();
            assert_eq!(
                answers(&program, &beliefs, "at(box, X)"),
                format!("at(box,{place}) {strength}")
            );
        }
    }
}

#[test]
fn a_fact_bears_on_a_goal_only_through_its_rules() {
    let text = "wet(X) :- damp(X). ~wet(X) :- dry(X).";
    let (program, goal) = (program(text), term("wet(porch)"));
    let may_bear = program.sieve_for(&goal);
    let facts = ["damp(porch)", "bel(bo, dry(porch))", "~wet(porch)", "damp(hall)", "lit(porch)"];
    assert_eq!(facts.map(|it| may_bear(&term(it))), [true, true, true, false, false]);
    assert_eq!(ask(&format!("{text} damp(hall). lit(porch)."), "wet(porch)"), "");
}

#[test]
fn the_best_answer_does_not_turn_on_proofs_or_on_where_a_cycle_is_entered() {
    let program =
        program("low :: w(0). q(X) :- p(X). q(X) :- r(X). p(1). r(X) :- q(X). p(X) :- r(X). r(2).");
    let beliefs = BeliefBase::new(Sym::new("ada"));
    let reasoner = Reasoner::new(&program, &beliefs, Frame(0));
    for (goal, value) in
        [("w(X) ; w(_), p(X), X > 5 ; q(X)", 2), ("X = 1 ; (w(7) -> X = 2 ; X is Y + 1)", 1)]
    {
        for reasoner in [reasoner, reasoner.explaining()] {
            let best = reasoner.best(&Term::Var(0), &term(goal)).unwrap().unwrap();
            assert_eq!(best.instance, Term::Int(value), "{goal}");
        }
    }
}

#[test]
fn an_agenda_has_every_goal_due_whose_answers_have_changed_and_few_others() {
    let changing = [("at", [true, false]), ("owner", [false, true])].map(|(name, subject)| {
        (Key::new(Sym::new(name), 2), Changing { subject: subject.into(), lapses: None })
    });
    let program = Program::new(
        &clauses("q(X) :- p(Y), X is Y + 1. ~r(1). ~q(X) :- at(X, 2). s(X) :- owner(X, _), r(X)."),
        changing,
    )
    .unwrap();
    let asked = [
        "p(#)",
        "~p(#)",
        "q(#)",
        "r(#)",
        "at(#, 1)",
        "owner(#, 1)",
        "s(#)",
        "at(_, #)",
        "bel(bo, p(#))",
        "at(#, X), \\+ p(#)",
    ];
    let goals = Vec::from_iter(
        asked.iter().cartesian_product(0..6).map(|(it, n)| it.replace('#', &n.to_string())),
    );
    let told =
        ["p(#)", "~p(#)", "r(#)", "at(#, 1)", "at(#, 2)", "owner(#, 1)", "mb(ada, bo, p(#))"];
    let rare = ["p(_)", "(p(#) ; r(2))", "defeated(p(#))", "better(r(#), _)"];
    let (mut changed, mut roused) = (0, 0);
    for seed in 0..40 {
        let (mut random, mut beliefs) =
            (Pcg64::seed_from_u64(seed), believing(&program, [].into_iter()));
        let (mut agenda, mut known) = (Agenda::new(goals.len()), vec![String::new(); goals.len()]);
        for (item, goal) in goals.iter().enumerate() {
            let mut cue = Cue::default();
            cue.add(&program, &term(goal));
            agenda.set_cue(item, cue);
        }
        for _ in 0..40 {
            let touched = beliefs.take_touched();
            agenda.rouse(Frame(0), touched.topics);
            agenda.rouse_for(&touched);
            for (item, goal) in goals.iter().enumerate() {
                let now = answers(&program, &beliefs, goal);
                let is_new = std::mem::replace(&mut known[item], now.clone()) != now;
                let is_due = agenda.first_due(item..item + 1).is_some();
                assert!(is_due || !is_new, "seed {seed}: {goal}");
                (changed, roused) = (changed + u32::from(is_new), roused + u32::from(is_due));
                agenda.put_off(item, Frame::NEVER);
            }
            let forms = if random.random_bool(0.04) { &rare[..] } else { &told };
            let form = forms.choose(&mut random).unwrap();
            let fact = term(&form.replace('#', &random.random_range(0..6).to_string()));
            let (by, frame) =
                (Sym::new(["bo", "cy"].choose(&mut random).unwrap()), random.random_range(0..3));
            match random.random_bool(0.3) {
                true => beliefs.withdraw(&program, &fact, |_| true),
                false => beliefs.believe(
                    &program,
                    Belief::new(fact, Origin::Told { by, source: by }, Frame(frame)),
                ),
            }
        }
    }
    assert!(changed > 1_000 && roused < 40 * 40 * goals.len() as u32 / 3, "{changed} {roused}");
}
