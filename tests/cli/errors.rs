//! Bad input gets its place, its cause and a remedy.

use expect_test::expect;

use crate::Folder;

#[test]
fn all_of_a_worlds_mistakes_are_reported_together() {
    let world = r#"World(format: 1,
    rules: r"
        ready(A) :- fuelled(A) armed(A).
        fuelled(a).
    ",
    plans: [Team(head: "patrol", achieved: "\\+ feulled(a)", body: Do("patorl"))],
    agents: [(name: "ada")],
    teams: [(name: "crew", members: ["aba"], intends: "patrol")],
)"#;
    let output = Folder::new().with("w.ron", world).consa(&["check", "w.ron"]);
    assert_eq!(output.status, 2);
    expect![[r#"
        error: expected an operator or a full stop, found `armed`
         --> w.ron:3:32
          |
        3 |         ready(A) :- fuelled(A) armed(A).
          |                                ^^^^^
          |
          = help: end each clause with `.`, and join goals with `,`

        error: there is no action, speech act or plan `patorl/0`
         --> w.ron:6:72
          |
        6 |     plans: [Team(head: "patrol", achieved: "\\+ feulled(a)", body: Do("patorl"))],
          |                                                                        ^^^^^^
          |
          = help: did you mean `patrol/0`?

        error: there is no agent or team called `aba`
         --> w.ron:8:39
          |
        8 |     teams: [(name: "crew", members: ["aba"], intends: "patrol")],
          |                                       ^^^
          |
          = help: did you mean `ada`?

        warning: nothing defines `feulled/1`
         --> w.ron:6:49
          |
        6 |     plans: [Team(head: "patrol", achieved: "\\+ feulled(a)", body: Do("patorl"))],
          |                                                 ^^^^^^^
          |
          = help: did you mean `fuelled/1`?
    "#]]
    .assert_eq(&output.stderr);
}

/// Each world has `§` where its error should point.
#[test]
fn each_mistake_has_its_place_and_its_remedy() {
    for (fields, remedy) in [
        (r#"§agnets: []"#, "did you mean `agents`?"),
        (r#"agents: [(name: "a", intends: [§Sequence([])])]"#, "is not a kind of step"),
        (r#"agents: [(name: "a"), (name: "§a")]"#, "two agents called `a`"),
        (r#"agents: [(name: "a", count: §1000000000)]"#, "a whole number from 0 to 200000"),
        (
            r#"agents: [(name: "é", count: "param(§pilot)")], params: { "pilots": 1 }"#,
            "did you mean `pilots`?",
        ),
        (r#"agents: [(name: "a", intends: [Do("§inform(b, p)")])]"#, "no agent or team called `b`"),
        (r#"agents: [(name: "a", believes: "§p :- q.")]"#, "only facts"),
        (
            r#"agents: [(name: "a", intends: [Role(name: "§r", does: Pause(1))])]"#,
            "only in a team's body",
        ),
        (r#"params: { "a": 1, "§a": 2 }"#, "given twice"),
        (r#"phrases: { "§X": "{X} m" }"#, "bare variable"),
        (r#"agents: [(name: "m"), (name: "§m", count: 2)]"#, "is taken"),
        (r#"agents: [(name: "m", count: 2), (name: "§m")]"#, "is taken"),
        (
            r#"agents: [(name: "m", count: 2)], teams: [(name: "§t", count: 2, members: ["m"]), (name: "t1", members: ["m"])]"#,
            "is taken",
        ),
        (r#"events: [(happens: Change("§at(Cat, yard)"))]"#, "`Cat` gets no value"),
        (r#"events: [(happens: Drop(act: "§infrom"))]"#, "did you mean `inform`?"),
        (
            r#"domain: Tabletop(actions: [(head: "go(Place)", effects: ["§at(Plce)"])])"#,
            "did you mean `Place`?",
        ),
        (r#"teams: [(name: "t", members: [], intends: §["job"])]"#, "one team plan"),
        (r#"plans: [Plan(head: "p", body: Do("§propose(Me, p)"))]"#, "only a team plan"),
        (r#"settings: { "radio.loss": §1.5 }"#, "a number from 0 to 1"),
        (r#"settings: { "radio.loss": §0,3 }"#, "a point, not a comma: `0.3`"),
        (
            r#"domain: Tabletop(actions: [(head: "a", chance: §0,25)])"#,
            "a point, not a comma: `0.25`",
        ),
        (r#"invariants: { "a": "true", "§a": "true" }"#, "given twice"),
        (r#"events: [(happens: Noise(frames: 9, loss: §1.5))]"#, "a number from 0 to 1"),
        (
            r#"agents: [(name: "§a", count: 200000, believes: "a. b. c. d. e. f. g. h. i. j. k.")]"#,
            "more than 2000000 facts",
        ),
        (r#"settings: { "radio.loss": §NaN }"#, "a number from 0 to 1"),
        (r#"settings: { "radio.range": §1e999 }"#, "too large"),
        (r#"settings: { "§radio.los": 0 }"#, "did you mean `radio.loss`?"),
        (r#"settings: { "teamwork.policy": §alway }"#, "did you mean `always`?"),
        (r#"domain: §Battlefeild()"#, "did you mean `Battlefield`?"),
        (r#"domain: Tabletop(actions: [(head: "a", §take: 1)])"#, "did you mean `takes`?"),
        (r#"domain: Tabletop(actions: [(head: "a", chance: §2)])"#, "a number from 0 to 1"),
        (r#"rules: "§p :- \\+ q. q :- p.""#, "a cycle through negation"),
        (r#"rules: "a(\"é\"). p :- 1 §<= 2.""#, "write `=<`"),
        (r#"rules: "§hihg :: p.""#, "write `low`, `medium` or `high`"),
        (r#"uses: ["§w.ron"]"#, "a cycle of `uses`"),
        (r#"uses: ["§gone.ron"]"#, "cannot read `gone.ron`"),
        (r#"teams: [(name: "t", members: ["§t"])]"#, "contains itself"),
        (r#"events: [(happens: Destroy("§nobody"))]"#, "no agent or team"),
        (r#"phrases: { "p(Thing)": "the §{Thign}" }"#, "did you mean `Thing`?"),
        (
            r#"plans: [Team(head: "p", body: All([Role(name: "scout", does: Pause(1)), Role(name: "b", after: ["§scuot"], does: Pause(1))]))]"#,
            "did you mean `scout`?",
        ),
        (
            r#"plans: [Team(head: "p", body: All([Role(name: "a", after: ["b"], does: Pause(1)), Role(name: "b", after: ["§a"], does: Pause(1))]))]"#,
            "a cycle of role dependencies",
        ),
    ] {
        let column = fields.chars().position(|c| c == '§').unwrap() + 1;
        let output = Folder::new()
            .with("w.ron", format!("World(format: 1,\n{})", fields.replace('§', "")))
            .consa(&["run", "w.ron"]);
        let is_right = output.status == 2
            && output.stderr.contains(&format!("w.ron:2:{column}\n"))
            && output.stderr.contains(remedy);
        assert!(is_right && output.stdout.is_empty(), "{fields}\n{}", output.stderr);
    }
}

#[test]
fn bad_arguments_and_files_are_bad_input() {
    let deep = format!("World(format: 1, about: {}", "[".repeat(100_000));
    let folder = Folder::new()
        .with("empty.ron", "")
        .with("p.pl", "p.")
        .with("new.ron", "World(format: 2)")
        .with("deep.ron", deep)
        .with("latin.ron", b"World(about: \"\xe9\")");
    for (args, remedy) in [
        (&["run", "battlefeild"][..], "did you mean `battlefield`?"),
        (&["run", "battlefield", "--case", "jamed"], "did you mean `jammed`?"),
        (&["run", "battlefield", "--set", "pilot=5"], "did you mean `pilots`?"),
        (&["run", "battlefield", "--set", "pilots=3"], "Value >= 4"),
        (&["run", "battlefield", "--set", "radio.loss=0,3"], "with a point, not a comma"),
        (&["run", "battlefield", "--set", "pilots"], "NAME=VALUE"),
        (&["run", "battlefield", "--log", "no/such/folder"], "cannot write"),
        (&["run", "empty.ron"], "is empty"),
        (&["run", "new.ron"], "use a newer consa"),
        (&["run", "deep.ron"], "levels deep"),
        (&["run", "latin.ron"], "line 1 is not valid UTF-8"),
        (&["query", "empty.ron", "p"], "is empty"),
        (&["query", "p.pl", "p("], "expected a term"),
    ] {
        let output = folder.consa(args);
        assert!(
            output.status == 2 && output.stderr.contains(remedy) && output.stderr.len() < 2_000,
            "{args:?}\n{}",
            output.stderr
        );
    }
}

#[test]
fn runaway_reasoning_and_bad_arithmetic_stop_with_their_place() {
    let world = |step: &str, fields: &str| {
        format!("World(format: 1, agents: [(name: \"a\", intends: [{step}])],\n{fields})")
    };
    let folder = Folder::new()
        .with("n.pl", "n(z).\nn(s(X)) :- n(X).")
        .with("calls.ron", world(r#"Do("p")"#, r#"plans: [Plan(head: "p", body: Do("p"))]"#))
        .with(
            "spins.ron",
            world(r#"Do("p")"#, r#"believes: "n(0).", changing: [(fact: "n(_)")], plans: [Plan(head: "p", body: While("n(N)", Believe("n(N + 1)")))]"#),
        )
        .with("hoards.pl", "long(L) :- findall(X, between(1, 40000, X), L).\np(M) :- long(L), between(1, 9999, N), append(L, [N], M).")
        .with("asks.ron", r#"World(format: 1, agents: [(name: "a", intends: [ForAll("between(1, 10001, N)", Do("request(b, p(N))"))]), (name: "b")],
            plans: [Plan(head: "p(_)", body: Pause(9))])"#)
        .with("divides.ron", world(r#"Test("p")"#, r#"rules: "p :- 1 / 0 > 1.""#));
    for (args, place, cause) in [
        (&["query", "n.pl", "n(X)"][..], "n.pl:2:", "runaway reasoning"),
        (&["query", "hoards.pl", "p(_)"], "hoards.pl:2:", "terms were held at once"),
        (&["run", "asks.ron"], "(b, frame 2)", "commitments were held at once"),
        (&["run", "calls.ron"], "calls.ron:2:", "nested more than 200 deep"),
        (&["run", "spins.ron"], "spins.ron:2:", "runaway reasoning"),
        (&["run", "divides.ron"], "divides.ron:2:", "division by zero"),
    ] {
        let output = folder.consa(args);
        assert!(
            output.status == 1 && output.stderr.contains(place) && output.stderr.contains(cause),
            "{args:?}\n{}",
            output.stderr
        );
    }
}

#[test]
fn likely_slips_draw_warnings() {
    let world = r#"World(format: 1, rules: "strong(a).", plans: [
        Plan(head: "lift(_)", body: Pause(1)),
        Team(head: "move(Thing)", body: Role(name: "r", needs: "strong(Me)", does: Do("lift(Thng)"))),
    ], expect: ["took(_, rr)"])"#;
    let output = Folder::new().with("w.ron", world).consa(&["check", "w.ron"]);
    assert!(
        output.status == 0
            && output.stderr.contains("nothing of `Who`")
            && output.stderr.contains("no plan has a role `rr`")
            && output.stderr.contains("did you mean `Thing`?"),
        "{}",
        output.stderr
    );
}

#[test]
fn a_goal_that_can_never_hold_draws_one_warning() {
    let world = |fields: &str| {
        format!(
            r#"World(format: 1, uses: ["consa:mechanisms/vickrey.ron"], rules: "order(o1).", {fields}, domain: Tabletop(
                state: "dark. lit. stock(nails).", senses: [(fact: "lit")], actions: [(head: "pick(_)", requires: "dark", effects: ["~stock(_)"])]))"#
        )
    };
    let intends = |step: &str| world(&format!(r#"agents: [(name: "ada", intends: [{step}])]"#));
    let never = |goal: &str| world(&format!(r#"invariants: {{ "i": "~{goal}" }}"#));
    for (world, words) in [
        (never("holds(_, _)"), "only ever an agent's belief"),
        (never("episode(stuck)"), "no ending `stuck`"),
        (never("acted(_, pik(_))"), "did you mean `pick/1`?"),
        (never("achieved(work)"), "no plan `work/0`"),
        (never("measure(mesages, 0)"), "did you mean `messages`?"),
        (never("measure(frames, 0)"), "`now(Frames)`"),
        (intends(r#"Wait("lit, dark")"#), "`dark/0` is in the world's state, but nothing"),
        (intends(r#"Wait("alive(ada)")"#), "history, which no agent knows"),
        (intends(r#"Wait("ada")"#), "`Who = ada`"),
        (intends(r#"Do("run_auction(a, dutch, [], _)")"#), "no mechanism `dutch`"),
        (intends(r#"Do("run_auction(a, vickrey, [notise = 1], _)")"#), "did you mean `notice`?"),
        (intends(r#"Do("bid_in(a, ada, truthfull, _)")"#), "did you mean `truthful`?"),
        (intends("Pause(1)").replace("~stock", "~order"), "no effect can take away"),
    ] {
        let output = Folder::new().with("w.ron", &world).consa(&["check", "w.ron"]);
        let found = (
            output.status,
            output.stderr.matches("warning:").count(),
            output.stderr.contains(words),
        );
        assert_eq!(found, (0, 1, true), "{world}\n{}", output.stderr);
    }
}

#[test]
fn what_only_looks_like_a_slip_draws_no_warning() {
    let world = r#"World(format: 1, draws: { "die": [1, 6] }, rules: "at(depot, yard). delay(3). moved :- acted(a, go). check(moved).",
        domain: Tabletop(state: "at(a, hall).", senses: [(fact: "drawn(die, _)")],
            actions: [(head: "go", utility: "pgoal(_)", effects: ["~at(Me, _)", "repaired(pump)"])]),
        plans: [Plan(head: "wait(N)", body: Test("delay(N)"))],
        agents: [(name: "a", intends: [Seq([Wait("drawn(die, _)"), Do("wait(N)"), Pause("N"), Do("go")])])],
        expect: ["repaired(pump)", "forall(check(Goal), Goal)"])"#;
    Folder::new().with("w.ron", world).ok(&["test", "w.ron"]);
}

#[test]
fn a_failed_expectation_shows_what_is_so() {
    let world = r#"World(format: 1, domain: Tabletop(state: "at(cat, mat). at(dog, yard)."), measures: { "n": 2 }, cases: {
        "value": (expect: ["measure(n, 1)"]), "part": (expect: ["at(cat, P), at(dog, P)"]),
        "denial": (expect: ["~at(_, yard)"]), "sum": (expect: ["measure(n, N), N > 5"]),
        "modal": (expect: ["eventually(at(cow, barn))"]) })"#;
    let folder = Folder::new().with("w.ron", world);
    for (case, words) in [
        ("value", "what is so: measure(n,2)\n"),
        ("part", "what is so: at(dog,yard)\n"),
        ("denial", "what is so: at(dog,yard)\n"),
        ("modal", "does not hold"),
        ("sum", "it fails at `2 > 5`"),
    ] {
        let output = folder.consa(&["test", "w.ron", "--case", case]);
        assert!(
            output.stdout.ends_with("0 passed, 1 failed\n") && output.stderr.contains(words),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_log_never_replaces_the_world() {
    let folder = Folder::new().with("w.ron", "World(format: 1)");
    assert_eq!(
        (folder.consa(&["run", "w.ron", "--log", "./w.ron"]).status, folder.read("w.ron").as_str()),
        (2, "World(format: 1)")
    );
}

#[test]
fn what_cannot_be_as_it_was_meant_is_refused_with_its_cause() {
    let role = |keep| {
        format!(
            r#"plans: [Team(head: "t", body: Role(name: "r", keep: ["{keep}"], does: Pause(1)))]"#
        )
    };
    for (fields, cause) in [
        (r#"settings: {"radio.loss": "1%"}"#.to_owned(), "`0.01` for 1%"),
        (r#"params: {"share": "50 %"}"#.to_owned(), "`0.01` for 1%"),
        (r#"expect: ["X is 7 % 2"]"#.to_owned(), "write `mod`"),
        (r#"rules: r"path('C:\data').""#.to_owned(), r"`\d` is not an escape"),
        (r#"rules: "strong(Ada).""#.to_owned(), "for the name, write `ada`"),
        (r#"believes: "heavy(Piano).""#.to_owned(), "`Piano` is a variable"),
        (r#"domain: Tabletop(state: "at(Box, hall).")"#.to_owned(), "`Box` is a variable"),
        (r#"rules: "p :- assertz(q).""#.to_owned(), "Prolog's `assertz/1` is not supplied"),
        (
            r#"expect: [r"\+ maplist(same_length([]), [])"]"#.to_owned(),
            "`same_length/2` is not supplied",
        ),
        (r#"settings: {"radio.range": 50}"#.to_owned(), "`radio.range` needs places"),
        (
            r#"events: [(happens: Jam(frames: 5, at: [0, 0], radius: 9))]"#.to_owned(),
            "an area needs places",
        ),
        (role("apart(5)"), "`apart` needs places"),
        (format!("domain: Plane(size: 9), {}", role("apart(far)")), "with a number of metres"),
    ] {
        let world = format!(r#"World(format: 1, agents: [(name: "ada")], {fields})"#);
        let output = Folder::new().with("w.ron", world).consa(&["check", "w.ron"]);
        assert!(output.status == 2 && output.stderr.contains(cause), "{fields}\n{}", output.stderr);
    }
}

#[test]
fn a_goal_that_its_reader_cannot_answer_draws_a_warning() {
    let soccer = r#"uses: ["consa:soccer.ron"]"#;
    for (fields, cause) in [
        (
            r#"agents: [(name: "ada")], expect: ["lost(Ada)"]"#.to_owned(),
            "for the name, write `ada`",
        ),
        (r#"rules: "likes(Anyone, cake).""#.to_owned(), "write `_` or `_Anyone`"),
        (
            format!(
                r#"{soccer}, rules: "busy(_) :- passes(_, 9).", plans: [Plan(head: "p", body: Wait("busy(a)"))]"#
            ),
            "`passes/2` is worked out for measures",
        ),
        (
            format!(r#"{soccer}, events: [(when: "catches(left, 1)", happens: Jam(frames: 1))]"#),
            "`catches/2` is not kept up to date",
        ),
        (format!(r#"{soccer}, expect: ["mode(play_on)"]"#), "only ever an agent's belief"),
        (
            r#"agents: [(name: "a")], settings: {"radio.hearing": 1}"#.to_owned(),
            "only a shared channel",
        ),
    ] {
        let world = format!("World(format: 1, {fields})");
        let output = Folder::new().with("w.ron", world).consa(&["check", "w.ron"]);
        assert!(output.status == 0 && output.stderr.contains(cause), "{fields}\n{}", output.stderr);
    }
}

#[test]
fn a_mistake_in_a_map_or_a_quantity_is_named() {
    for (fields, message) in [
        ("map: ()", "a map has either a `size` or a `grid`"),
        (r#"map: (grid: "..\n.")"#, "row 2 of the grid has 1 cells, and the first has 2"),
        (r#"map: (grid: "..\n.x")"#, "no area has the `x` in row 2"),
        (
            r#"map: (grid: "..", areas: [(name: "w", shape: Cells("w"))])"#,
            "no cell of this map is `w`",
        ),
        (
            r#"map: (size: 9, areas: [(name: "w", shape: Circle([1, 1], 2), blocks: [sihgt])])"#,
            "did you mean `sight`?",
        ),
        (r#"map: (size: 9, bodies: [(at: [10, 1])])"#, "`[10,1]` is off the map or in an obstacle"),
        (r#"map: (size: 9, bodies: [(at: "dock")])"#, "there is no area `dock`"),
        (r#"map: (size: 9, things: [(name: "a")])"#, "the name `a` is taken"),
        (r#"map: (size: [9, 8], wraps: true)"#, "a map that wraps is a square"),
        (
            r#"quantities: [(fact: "charge(a, 5)")]"#,
            "a quantity is a fact whose last argument is its level",
        ),
        (
            r#"quantities: [(fact: "fuel(L)")], senses: [(fact: "fuel(_)", wrong: 0.1)]"#,
            "a level or a place is read as it is",
        ),
    ] {
        let world =
            format!(r#"World(format: 1, domain: Tabletop({fields}), agents: [(name: "a")])"#);
        let output = Folder::new().with("w.ron", &world).consa(&["check", "w.ron"]);
        assert!(
            output.status == 2 && output.stderr.contains(message),
            "{fields}\n{}",
            output.stderr
        );
    }
}

#[test]
fn a_slip_in_a_world_with_a_map_draws_a_warning_or_an_error() {
    let level = r#"fact: "fuel(Who, L)", most: 9"#;
    for (laws, step, message) in [
        (String::new(), r#"Wait("inside(Me, bya)")"#, "did you mean `bay`?"),
        (String::new(), r#"Wait("inside(bay, Me)")"#, "write `inside(Body, Area)`"),
        (String::new(), r#"Do("go_to(bya)")"#, "there is no place `bya`"),
        (String::new(), r#"Wait("moving(Me)")"#, "nothing lets an agent know it"),
        (format!("quantities: [({level})]"), "Pause(1)", "nothing has the quantity `fuel/2`"),
        (
            format!(r#"quantities: [({level}, when: "agent(Who)", rate: "moving(Woh)")]"#),
            "Pause(1)",
            "`Woh` is used only once",
        ),
        (
            format!(r#"quantities: [({level}, when: "agent(Who)", starts: 10)]"#),
            "Pause(1)",
            "not a number from 0 to 9",
        ),
        (
            r#"state: "position(a, [1, 1]).""#.to_owned(),
            "Pause(1)",
            "there is no room for `a` at `[1,1]`",
        ),
    ] {
        let map = r#"size: 9, areas: [(name: "bay", shape: Circle([1, 1], 2), blocks: [motion])]"#;
        let world = format!(
            r#"World(format: 1, domain: Tabletop(map: ({map}), {laws}), agents: [(name: "a", intends: [{step}])])"#
        );
        let output = Folder::new().with("w.ron", &world).consa(&["run", "w.ron"]);
        assert!(output.stderr.contains(message), "{world}\n{}", output.stderr);
    }
}
