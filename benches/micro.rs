//! The small operations that a turn is made of. Run it with `cargo bench --bench micro`.

use consa::World;
use consa_logic::{
    Belief, BeliefBase, Bindings, Changing, Clause, Frame, Key, Origin, Program, Reasoner, Term,
    Variables, parse_clauses, parse_term, sym, term,
};
use divan::{Bencher, black_box};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

fn read(text: &str) -> Term {
    parse_term(text, &mut Variables::default()).expect("it is a term").term
}

/// `at(Thing, Place)` for so many things, of which the places change.
fn holding(things: u32) -> (Program, BeliefBase) {
    let rules = parse_clauses("together(A, B) :- at(A, Place), at(B, Place), A \\= B.").into_iter();
    let clauses: Vec<Clause> =
        rules.map(|rule| Clause::generated(rule.expect("it is a rule").0.term)).collect();
    let changing = (Key::new(sym!("at"), 2), Changing { subject: vec![true, false], lapses: None });
    let (program, mut beliefs) = (
        Program::new(&clauses, [changing]).expect("it is a program"),
        BeliefBase::new(sym!("self")),
    );
    for thing in 0..things {
        beliefs.believe(
            &program,
            Belief::new(term!("at", thing, thing / 2), Origin::Initial, Frame(0)),
        );
    }
    (program, beliefs)
}

#[divan::bench]
fn parse() -> Term {
    read(black_box("near(Me, Other) :- position(Me, [X, Y]), distance([X, Y], Other, D), D < 1000"))
}

#[divan::bench]
fn unify(bencher: Bencher<'_, '_>) {
    let (pattern, fact) = (read("bid(A, _, Who, Price, 1)"), read("bid(lot, 7, ann, 40, 1)"));
    bencher.bench(|| Bindings::can_unify(black_box(&pattern), &fact));
}

#[divan::bench(args = [10, 1000])]
fn replace_a_reading(bencher: Bencher<'_, '_>, things: u32) {
    let ((program, mut beliefs), mut frame) = (holding(things), 0);
    bencher.bench_local(|| {
        frame += 1;
        beliefs.believe(
            &program,
            Belief::new(term!("at", frame % things, frame), Origin::Perceived, Frame(frame)),
        );
        beliefs.take_changes().count()
    });
}

#[divan::bench(args = [10, 1000])]
fn prove_by_a_rule(bencher: Bencher<'_, '_>, things: u32) {
    let ((program, beliefs), goal) = (holding(things), read("together(4, Other)"));
    bencher.bench(|| Reasoner::new(&program, &beliefs, Frame(0)).best(&goal, &goal));
}

/// A frame in which so many agents each wake, and do next to nothing.
#[divan::bench(args = [0, 22, 1000])]
fn wake(bencher: Bencher<'_, '_>, agents: u32) {
    let text = format!(
        r#"World(format: 1, agents: [(name: "a", count: {agents}, intends: [While("true", Pause(1))])])"#
    );
    let mut episode = World::from_text("wake", &text)
        .load()
        .and_then(|world| world.start(1))
        .expect("it is a world");
    bencher.bench_local(|| episode.step());
}
