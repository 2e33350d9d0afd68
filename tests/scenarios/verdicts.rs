//! A team's verdict on random disputes, against the oracle's on all that its members hold.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::oracle::{Datum, Rule, contrary, standing};
use crate::scene::{Run, Scene};

const STRENGTHS: [&str; 3] = ["low", "medium", "high"];
const QUICK_SHARE: Range<u64> = 0..400;
/// Seeds past the quick share that have found defects.
const ONCE_FAILED: [u64; 4] = [560, 2905, 3421, 3803];
const LOSSY: &str = "radio.loss=0.3 radio.duplicate=0.3 radio.delay=4";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Occasion {
    Start,
    End,
    /// Whoever believes the claim announces the end.
    Ends,
    Inform,
}

struct Dispute {
    members: usize,
    /// As they are written, and for each value of their variables.
    text: String,
    rules: Vec<Rule>,
    data: Vec<Datum>,
    claim: String,
    /// A datum that its holder has passed on, and to whom.
    rumour: Option<(usize, usize)>,
}

/// Whether a predicate depends on its own absence.
fn is_unstratified(rules: &[Rule]) -> bool {
    let name = |literal: &str| literal.split('(').next().unwrap().to_owned();
    rules.iter().any(|rule| {
        let mut reached = BTreeSet::from_iter(rule.absent.iter().map(|it| name(it)));
        for other in rules.iter().cycle().take(rules.len().pow(2)) {
            if reached.contains(&name(&other.head)) {
                reached.extend(other.premises.iter().chain(&other.absent).map(|it| name(it)));
            }
        }
        reached.contains(&name(&rule.head))
    })
}

impl Dispute {
    /// One in which at least one member believes the claim.
    fn new(seed: u64) -> Self {
        let rng = &mut Pcg64::seed_from_u64(seed);
        std::iter::repeat_with(|| Self::draw(rng, seed))
            .find(|it| !it.proposers().is_empty())
            .unwrap()
    }

    fn draw(rng: &mut Pcg64, seed: u64) -> Self {
        let (members, atoms, is_open, changes) =
            (rng.random_range(2..=6), rng.random_range(4..=8), seed % 3 == 1, seed % 5 == 2);
        let atom = |n: usize| if is_open { format!("p{n}(X)") } else { format!("p{n}") };
        let literal = |rng: &mut Pcg64, among: Range<usize>| {
            let atom = atom(rng.random_range(among));
            if rng.random_bool(0.4) { contrary(&atom) } else { atom }
        };
        let mut rules = Vec::<Rule>::new();
        for _ in 0..rng.random_range(2..10) {
            // Half are chains, in which each rule attacks or supports one that came before.
            let earlier = rules.choose(rng).and_then(|it| {
                it.premises.iter().chain([&it.head]).collect_vec().choose(rng).map(|&it| it.clone())
            });
            let head = match earlier.filter(|it| seed.is_multiple_of(2) && !it.starts_with("level"))
            {
                _ if rules.is_empty() => atom(0),
                Some(target) if rng.random_bool(0.75) => contrary(&target),
                Some(target) => target,
                None => literal(rng, 0..atoms - 1),
            };
            let mut premises =
                Vec::from_iter((0..rng.random_range(1..=2)).map(|_| literal(rng, 1..atoms)));
            premises.extend(
                (changes && rng.random_bool(0.4))
                    .then(|| format!("level({})", rng.random_range(1..4))),
            );
            let absent = Vec::from_iter(rng.random_bool(0.3).then(|| literal(rng, 0..atoms)));
            rules.push(Rule {
                head,
                strength: *[0, 1, 2, 2].choose(rng).unwrap(),
                premises,
                absent,
            });
            if is_unstratified(&rules) {
                rules.pop();
            }
        }
        let write = |it: &Rule| {
            let absent = it.absent.iter().map(|it| format!(r"\+ {it}"));
            format!(
                "{} :: {} :- {}.",
                STRENGTHS[it.strength],
                it.head,
                it.premises.iter().cloned().chain(absent).join(", ")
            )
        };
        let (text, values) =
            (rules.iter().map(write).join(" "), if is_open { &["a", "b"][..] } else { &["a"] });
        let instance = |(rule, value): (&Rule, &&str)| {
            let bind = |all: &[String]| Vec::from_iter(all.iter().map(|it| it.replace('X', value)));
            Rule {
                head: rule.head.replace('X', value),
                strength: rule.strength,
                premises: bind(&rule.premises),
                absent: bind(&rule.absent),
            }
        };
        let rules = Vec::from_iter(rules.iter().cartesian_product(values).map(instance));
        let mut data = Vec::<Datum>::new();
        for member in 0..members {
            for _ in 0..rng.random_range(0..5) {
                let used = rules.choose(rng).and_then(|it| {
                    it.premises
                        .iter()
                        .chain(&it.absent)
                        .collect_vec()
                        .choose(rng)
                        .map(|&it| it.clone())
                });
                let any = literal(rng, 0..atoms).replace('X', values.choose(rng).unwrap());
                let fact = used.filter(|_| rng.random_bool(0.7)).unwrap_or(any);
                let matter = |it: &str| {
                    if it.starts_with("level") { "level".to_owned() } else { it.replace('~', "") }
                };
                if data.iter().all(|it| it.member != member || matter(&it.fact) != matter(&fact)) {
                    // What is perceived is of medium strength.
                    let (strength, frame) = match fact.starts_with("level") && rng.random_bool(0.7)
                    {
                        true => (1, rng.random_range(1..4)),
                        false => (rng.random_range(0..3), 0),
                    };
                    data.push(Datum { member, fact, strength, frame });
                }
            }
        }
        let is_plain = |&it: &usize| {
            data[it].frame == 0 && rules.iter().all(|rule| rule.head != data[it].fact)
        };
        let rumour = (0..data.len())
            .filter(is_plain)
            .collect_vec()
            .choose(rng)
            .filter(|_| seed % 7 == 3)
            .map(|&it| (it, rng.random_range(0..members)));
        Self { members, text, rules, data, claim: atom(0).replace('X', "a"), rumour }
    }

    fn stands(&self) -> bool {
        standing(&self.rules, &self.data, true).contains(&self.claim)
    }

    /// Those who believe the claim from their own evidence, and hear no rumour.
    fn proposers(&self) -> Vec<usize> {
        let own =
            |member| Vec::from_iter(self.data.iter().filter(|it| it.member == member).cloned());
        let believes = |&it: &usize| standing(&self.rules, &own(it), true).contains(&self.claim);
        (0..self.members)
            .filter(believes)
            .filter(|&it| self.rumour.is_none_or(|(_, hearer)| hearer != it))
            .collect()
    }

    /// The team's verdict is whether anyone does `yes`. In a report, all must agree on that.
    fn world(&self, occasion: Occasion, proposer: usize, order: &[usize], patience: u32) -> String {
        let claim = &self.claim;
        let agent = |&member: &usize| {
            let own = self.data.iter().filter(|it| it.member == member && it.frame == 0);
            let believes =
                own.map(|it| format!("{} :: {}.", STRENGTHS[it.strength], it.fact)).join(" ");
            let rumour = self
                .rumour
                .filter(|&(datum, to)| self.data[datum].member == member && to != member);
            let mut intends = Vec::from_iter(rumour.map(|(datum, to)| {
                format!(r#"Try(Do("shout(m{to}, {})"))"#, self.data[datum].fact)
            }));
            if occasion == Occasion::Inform {
                intends.push(format!(
                    r#"Seq([Pause({patience}), If("{claim}", Do("work(yes, 1)"), Seq([]))])"#
                ));
                intends.extend(
                    (member == proposer)
                        .then(|| format!(r#"Seq([Pause(10), Do("inform(crew, {claim})")])"#)),
                );
            }
            format!(
                r#"(name: "m{member}", believes: "{believes}", intends: [{}])"#,
                intends.join(", ")
            )
        };
        let seen = self.data.iter().filter(|it| it.frame > 0);
        let events = seen
            .map(|it| {
                format!(
                    r#"(at: {}, happens: Perceive("m{}", "{}")),"#,
                    it.frame, it.member, it.fact
                )
            })
            .join(" ");
        let (finder, mut members) = (
            if occasion == Occasion::Ends { "crew".to_owned() } else { format!("m{proposer}") },
            order.to_vec(),
        );
        let plans = match occasion {
            Occasion::Start => {
                members.sort_by_key(|&it| it != proposer);
                format!(
                    r#"Team(head: "job", body: Seq([Wait("go"), Do("act")])), Team(head: "act", requires: "{claim}", body: Do("work(yes, 1)"))"#
                )
            }
            Occasion::Inform => r#"Team(head: "job", body: Seq([]))"#.to_owned(),
            _ => format!(
                r#"Team(head: "job", body: Seq([Do("watch"), Do("work(yes, 1)")])),
                Team(head: "watch", achieved: "go, me(Who), may_find(Who), {claim}", body: Seq([Pause({patience}), Fail("nothing")]))"#
            ),
        };
        format!(
            r#"rules: r"{} may_find(Who) :- Who = {finder} ; in_team(Who, {finder}).", changing: [(fact: "level(_)")], frames: 5000,
            agents: [{}],
            teams: [(name: "crew", members: [{}], intends: "job")], plans: [{plans}],
            events: [{events} (at: 30, happens: Perceive("{finder}", "go"))]"#,
            self.text,
            order.iter().map(agent).join(",\n"),
            members.iter().map(|it| format!(r#""m{it}""#)).join(", "),
        )
    }
}

/// `CONSA_SEEDS=FROM..TO` runs other seeds than the quick share.
fn seeds() -> Range<u64> {
    let range = std::env::var("CONSA_SEEDS").ok();
    let ends = range.as_ref().map(|range| range.split_once("..").unwrap());
    ends.map_or(QUICK_SHARE, |(from, to)| from.parse().unwrap()..to.parse().unwrap())
}

/// Each seed has a proposer, an order of members and an occasion of its own, which `variant` changes.
fn check(settings: &str, variant: u64) -> Vec<(Dispute, Run)> {
    let (mut wrong, mut runs) = (Vec::new(), Vec::new());
    for seed in seeds().chain(ONCE_FAILED) {
        let (dispute, rng) = (Dispute::new(seed), &mut Pcg64::seed_from_u64(seed ^ variant << 32));
        let occasion = *[Occasion::Start, Occasion::End, Occasion::Ends, Occasion::Inform]
            .choose(rng)
            .unwrap();
        let (proposer, mut order) =
            (*dispute.proposers().choose(rng).unwrap(), Vec::from_iter(0..dispute.members));
        order.shuffle(rng);
        let world = dispute.world(
            occasion,
            proposer,
            &order,
            if settings.contains("loss") { 500 } else { 120 },
        );
        let run = Scene::new(&world).set(settings).seed(seed).run();
        let (agreed, expected) =
            (run.of_kind("acted").count(), if dispute.stands() { dispute.members } else { 0 });
        let labels_differ = run.of_kind("judged").any(|it| {
            let mut arguments = it["arguments"].as_array().unwrap().iter();
            arguments.any(|argument| {
                argument["status"] == "accepted" && argument["claim"] == it["claim"]
            }) != it["upheld"]
        });
        if agreed != expected || run.flaw().is_some() || labels_differ {
            let story = format!(
                "seed {seed}: {agreed} act, not {expected}. {:?} {labels_differ}\n{world}\n{}",
                run.flaw(),
                run.transcript
            );
            wrong.push((seed, story));
        }
        runs.push((dispute, Run { transcript: String::new(), ..run }));
    }
    if let Some((_, shortest)) = wrong.iter().min_by_key(|(_, story)| story.len()) {
        panic!(
            "seeds {:?} went wrong. The shortest is {shortest}",
            wrong.iter().map(|it| it.0).collect_vec()
        );
    }
    runs
}

#[test]
fn the_verdict_is_the_pooled_one_and_less_is_said_than_everything() {
    let runs = check("argument.policy=always", 0);
    let share = |test: &dyn Fn(&(Dispute, Run)) -> bool| {
        runs.iter().filter(|it| test(it)).count() * 100 / runs.len()
    };
    let is_decided_by_a_tie =
        |it: &Dispute| standing(&it.rules, &it.data, false).contains(&it.claim) != it.stands();
    let [rejected, argued, asked, tied] = [
        share(&|it| !it.0.stands()),
        share(&|it| it.1.measure("negotiations") > 0.0),
        share(&|it| it.1.of_kind("argued").any(|it| it["reply"] == "ask")),
        share(&|it| is_decided_by_a_tie(&it.0)),
    ];
    println!(
        "{rejected}% rejected, {argued}% argued, {asked}% with a question, {tied}% decided by a tie-break"
    );
    assert!((20..80).contains(&rejected) && asked > 3 && tied > 0);
    // In the naive protocol, each member tells all the others every datum that the rules or the claim mention.
    let naive = |Dispute { members, text, claim, data, .. }: &Dispute| {
        let is_mentioned = |it: &&Datum| {
            format!("{text} {claim}")
                .contains(it.fact.trim_start_matches('~').split('(').next().unwrap())
        };
        [*members, members * (members - 1), data.iter().filter(is_mentioned).count()]
    };
    let ours = |run: &Run| {
        let sittings = run.of_kind("judged").map(|it| &it["instance"]).collect_vec();
        let said =
            run.of_kind("said").filter(|it| sittings.contains(&&it["instance"])).collect_vec();
        let heard = said.iter().map(|it| it["to"].as_array().unwrap().len()).sum();
        [said.len(), heard, run.of_kind("argued").count()]
    };
    let mean = |counts: Vec<[usize; 3]>| {
        [0, 1, 2].map(|at| counts.iter().map(|it| it[at]).sum::<usize>() as f64 / runs.len() as f64)
    };
    let (ours, naive) = (
        mean(runs.iter().map(|it| ours(&it.1)).collect()),
        mean(runs.iter().map(|it| naive(&it.0)).collect()),
    );
    println!("messages, hearings and things said: {ours:.1?}, against {naive:.1?}");
    assert!(ours[2] < naive[2] / 2.0);
}

#[test]
fn so_it_is_whoever_proposes_in_any_order_over_a_bad_radio() {
    check(&format!("argument.policy=always {LOSSY}"), 1);
}

#[test]
fn so_it_is_with_the_default_policy() {
    check("", 2);
}

/// With `CONSA_DISPUTES=FILE`, writes disputes and the oracle's answers for `tests/pyarg.py` to check.
#[test]
fn the_oracle_finds_no_claim_standing_beside_its_contrary() {
    let mut answers = seeds().map(Dispute::new).filter(|it| !it.text.contains("level")).map(
        |Dispute { rules, data, .. }| {
            let standing = standing(&rules, &data, false);
            assert!(standing.iter().all(|claim| !standing.contains(&contrary(claim))));
            serde_json::json!({"rules": rules, "data": data, "standing": standing})
        },
    );
    let lines = answers.join("\n");
    if let Ok(path) = std::env::var("CONSA_DISPUTES") {
        std::fs::write(path, lines).unwrap();
    }
}

const FLIGHT: &str = r#"rules: "fly :- clear. ~fly :- icing. ~icing :- warm.",
    plans: [Team(head: "job", requires: "fly", body: Do("work(flight, 1)"))],"#;

fn flight(beliefs: &[&str], more: &str) -> Run {
    let agent = |(n, facts)| format!(r#"(name: "m{n}", believes: "{facts}")"#);
    let names = (0..beliefs.len()).map(|n| format!(r#""m{n}""#)).join(", ");
    let agents = beliefs.iter().enumerate().map(agent).join(", ");
    let team = format!(r#"teams: [(name: "crew", members: [{names}], intends: "job")]"#);
    let run = Scene::new(&format!(
        "{} agents: [{agents}], {team}",
        FLIGHT.replace("warm.", &format!("warm. {more}"))
    ))
    .run();
    run.is_clean();
    run
}

#[test]
fn what_cannot_change_the_verdict_costs_no_message() {
    let messages = |beliefs: &[&str]| flight(beliefs, "").measure("messages");
    let unopposed = messages(&["high :: clear.", "", ""]);
    for idle in ["low :: icing.", "warm.", "clear.", "medium :: ~clear.", "hungry."] {
        assert_eq!(messages(&["high :: clear.", idle, ""]), unopposed, "{idle}");
    }
    assert!(messages(&["high :: clear.", "high :: icing.", ""]) > unopposed);
}

#[test]
fn packets_grow_in_step_with_a_team_that_shares_an_objection() {
    let each = |members: usize| {
        let run = flight(&[vec!["clear."], vec!["high :: icing."; members - 1]].concat(), "");
        assert_eq!(run.of_kind("acted").count(), 0);
        run.measure("transmissions") / members as f64
    };
    assert!(each(160) < 1.5 * each(20), "{} against {}", each(160), each(20));
}

#[test]
fn at_equal_strength_the_worlds_preference_counts_before_numbers() {
    let flies = |more| flight(&["clear.", "icing.", "icing."], more).of_kind("acted").count();
    assert_eq!([flies(""), flies("better(clear, icing).")], [0, 3]);
}

#[test]
fn an_aggregate_is_worked_out_over_what_all_have_tabled() {
    let verdict = |beliefs: &[&str], body: &str| {
        let run = flight(beliefs, &format!("~fly :- {body}."));
        (run.of_kind("acted").count(), run.transcript.contains("the load of b is 6"))
    };
    let heavy = "aggregate_all(sum(W), load(_, W), S), S > 10";
    assert_eq!(verdict(&["low :: clear.", "load(a, 6).", "load(b, 6)."], heavy), (0, true));
    assert_eq!(verdict(&["low :: clear.", "load(a, 6).", ""], heavy).0, 3);
    let many = "findall(C, load(C, _), [_, _ | _])";
    assert_eq!(verdict(&["low :: clear.", "load(a, 1). load(b, 6).", ""], many), (0, true));
}

#[test]
fn a_disjunction_that_one_holds_is_put_together_with_a_denial_that_another_does() {
    let flies = |beliefs: &[&str]| flight(beliefs, "").of_kind("acted").count();
    assert_eq!(flies(&["low :: clear.", "(icing ; fog).", "~fog."]), 0);
    assert_eq!(flies(&["low :: clear.", "(icing ; fog). ~fog.", ""]), 0);
    assert_eq!(flies(&["low :: clear.", "(icing ; fog).", ""]), 3);
}

/// Three members, of whom the second objects, and the third may hold what answers that.
fn under_faults(body: &str, answer: &str, events: &str) -> Scene {
    Scene::new(&format!(
        r#"rules: "fly :- clear. ~fly :- icing. ~icing :- warm.", plans: [Team(head: "job", {body})],
        agents: [(name: "ann", believes: "low :: clear."), (name: "bo", believes: "icing."), (name: "cy", believes: "{answer}")],
        teams: [(name: "crew", members: ["ann", "bo", "cy"], intends: "job")], events: [{events}]"#
    ))
}

const TAKE_OFF: &str = r#"requires: "fly", body: Do("work(flight, 1)")"#;

#[test]
fn a_member_who_missed_the_proposal_still_weighs_it() {
    let scene =
        under_faults(TAKE_OFF, "", r#"(at: 1, happens: Drop(from: "ann", to: "bo", times: 2))"#);
    let run = scene.set("radio.broadcast=true").run();
    assert_eq!(run.is_clean().of_kind("acted").count(), 0, "{}", run.transcript);
}

#[test]
fn an_objector_who_was_cut_off_does_not_fail_a_plan_that_the_team_would_uphold() {
    for (at, frames) in itertools::iproduct!(1..5, [41, 42, 43, 44, 70]) {
        let cut = format!(r#"(at: {at}, happens: Partition(agents: "bo", frames: {frames}))"#);
        let run = under_faults(TAKE_OFF, "high :: warm.", &cut).run();
        assert_eq!(run.is_clean().of_kind("acted").count(), 3, "{}", run.transcript);
    }
}

#[test]
fn a_verdict_on_a_report_is_weighed_again_when_a_member_comes_back() {
    let bodies = ["Pause(300)", "Pause(1)"]
        .map(|rest| format!(r#"body: By("ann", Seq([Do("inform(crew, fly)"), {rest}]))"#));
    for (body, who, at) in itertools::iproduct!(&bodies, ["bo", "cy"], 3..9) {
        let cut = format!(r#"(at: {at}, happens: Partition(agents: "{who}", frames: 70))"#);
        let run =
            under_faults(body, "", &format!(r#"{cut}], expect: [r"\+ believes(_, fly)""#)).run();
        run.is_clean();
    }
}
