//! The library as a host uses it: stepped by hand, and as a Bevy plugin.

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::{Entity, IntoScheduleConfigs, MessageReader, Query, ResMut, Resource};
use bevy_ecs::system::RunSystemOnce;
use consa::bevy::{Agent, ConsaPlugin, ConsaSystems, Minds, Restart};
use consa::{Body, Control, Error, Event, Log, Setup, Stage, Term, World};
use rand::{Rng, SeedableRng};

/// Two of four dig for 30 frames, three times over.
fn quarry() -> Setup {
    let text = r#"World(format: 1, domain: Host(skills: ["dig(Find)"], percepts: ["rain"]), settings: { "radio.loss": 0.2 },
        plans: [Team(head: "job", irrelevant: "rain", body: Repeat(3, Role(name: "digger", holders: 2, does: Do("dig(_)"))))],
        agents: [(name: "m", count: 4)], teams: [(name: "crew", members: ["m"], intends: "job")])"#;
    World::from_text("quarry.ron", text)
}

#[derive(Resource, Default)]
struct Heard(Vec<String>);

fn game(setup: Setup) -> App {
    let dig = |minds: Minds, mut bodies: Query<&mut Body>| {
        for mut body in &mut bodies {
            body.actions_mut()
                .iter_mut()
                .filter(|action| minds.frame() >= action.started() + 30)
                .for_each(|action| action.succeed());
        }
    };
    let listen = |mut events: MessageReader<Event>,
                  mut errors: MessageReader<Error>,
                  mut heard: ResMut<Heard>| {
        heard
            .0
            .extend(events.read().map(Event::to_json).chain(errors.read().map(Error::to_string)));
    };
    let mut app = App::new();
    app.add_plugins(ConsaPlugin::new(setup.load().unwrap())).init_resource::<Heard>();
    app.add_systems(FixedUpdate, (dig, listen).in_set(ConsaSystems::Act));
    app
}

fn tick(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.world_mut().run_schedule(FixedUpdate));
}

fn heard(app: &App) -> &[String] {
    &app.world().resource::<Heard>().0
}

fn enlist(app: &mut App, number: usize) -> Entity {
    app.world_mut().spawn(Agent::named(format!("m{number}"))).id()
}

fn by_hand(setup: Setup, frames: u32) -> Vec<String> {
    let world = setup.load().unwrap();
    let (mut episode, mut events) = (world.start(1).unwrap(), Vec::new());
    for frame in 1..=frames {
        episode.step().unwrap();
        events.extend(episode.events().map(|event| event.to_json()));
        for agent in world.agents() {
            let actions = episode.body(agent).unwrap().actions_mut();
            actions
                .iter_mut()
                .filter(|action| frame >= action.started() + 30)
                .for_each(|action| action.succeed());
        }
    }
    events
}

#[test]
fn a_game_gives_the_same_events_at_any_display_rate_as_stepping_by_hand() {
    let expected = by_hand(quarry(), 240);
    assert_eq!(expected.iter().filter(|event| event.contains(r#""kind":"acted""#)).count(), 6);
    for (displayed, fixed) in [(1, 1), (5, 1), (1, 4)] {
        let mut app = game(quarry());
        // What the display does takes entities too.
        app.add_systems(Update, |world: &mut bevy_ecs::world::World| _ = world.spawn_empty());
        for number in [3, 1, 4, 2] {
            (0..displayed).for_each(|_| app.update());
            enlist(&mut app, number);
        }
        for _ in 0..240 / fixed {
            (0..displayed).for_each(|_| app.update());
            tick(&mut app, fixed);
        }
        assert_eq!(heard(&app), expected);
    }
}

#[test]
fn it_runs_and_is_dropped_inside_a_hosts_tokio_runtime() {
    let expected = (by_hand(quarry(), 100), World::named("lights").load().unwrap().run(1).unwrap());
    for mut builder in
        [tokio::runtime::Builder::new_current_thread(), tokio::runtime::Builder::new_multi_thread()]
    {
        builder.build().unwrap().block_on(async {
            let mut app = game(quarry());
            (1..=4).for_each(|number| _ = enlist(&mut app, number));
            tick(&mut app, 100);
            assert_eq!(
                (heard(&app).to_vec(), World::named("lights").load().unwrap().run(1).unwrap()),
                expected
            );
        });
    }
}

#[test]
fn agents_come_and_go_at_any_time_and_all_finish() {
    for seed in 0..60 {
        let (mut random, mut app) = (rand_pcg::Pcg32::seed_from_u64(seed), game(quarry()));
        let mut present: [Option<Entity>; 4] = [None; 4];
        for _ in 0..10 {
            let number = random.random_range(0..4);
            match present[number].take() {
                Some(entity) if random.random() => _ = app.world_mut().despawn(entity),
                Some(entity) => _ = app.world_mut().entity_mut(entity).remove::<Agent>(),
                None => present[number] = Some(enlist(&mut app, number + 1)),
            }
            tick(&mut app, [0, 1, 5, 60][random.random_range(0..4)]);
        }
        tick(&mut app, 2500);
        let busy = move |minds: Minds| {
            present
                .into_iter()
                .flatten()
                .filter(|&it| minds.get(it).unwrap().commitments().count() > 0)
                .count()
        };
        let trouble: Vec<_> = heard(&app)
            .iter()
            .filter(|line| line.contains("error") || line.contains("panicked"))
            .cloned()
            .collect();
        assert_eq!(
            (app.world_mut().run_system_once(busy).unwrap(), trouble),
            (0, vec![]),
            "seed {seed}"
        );
    }
}

#[test]
fn a_wrong_or_repeated_name_is_an_error_that_stops_nobody_else() {
    let mut app = game(quarry());
    [1, 1, 7].into_iter().for_each(|number| _ = enlist(&mut app, number));
    tick(&mut app, 3);
    let all = heard(&app).join("\n");
    for words in ["another entity is `m1` already", "has no agent `m7`", "Let us job"] {
        assert_eq!(all.matches(words).count(), 1, "{words}\n{all}");
    }
}

#[test]
fn a_budget_of_turns_is_shared_round_the_ring() {
    let text = r#"World(format: 1, domain: Host(skills: ["step"]), agents: [(name: "m", count: 10, intends: [While("true", Do("step"))])])"#;
    let world = World::from_text("w", text).set("frame.turns", 3).load().unwrap();
    let (mut episode, mut turns) =
        (world.start(1).unwrap(), std::collections::BTreeMap::<String, u32>::new());
    for _ in 0..100 {
        episode.step().unwrap();
        let started: Vec<Event> =
            episode.events().filter(|event| event.kind() == "started").collect();
        assert_eq!(started.len(), 3);
        started
            .iter()
            .for_each(|event| *turns.entry(event.agent().unwrap().into()).or_default() += 1);
        world.agents().for_each(|agent| {
            episode
                .body(agent)
                .unwrap()
                .actions_mut()
                .iter_mut()
                .for_each(|action| action.succeed())
        });
    }
    assert_eq!(Vec::from_iter(turns.into_values()), [30; 10]);
    assert_eq!(
        World::named("battlefield")
            .set("frame.turns", 2)
            .load()
            .unwrap()
            .run(1)
            .unwrap()
            .measure("violations"),
        Some(0.0)
    );
}

#[test]
fn a_host_reads_minds_sends_percepts_and_destroys_agents() {
    let mut episode = quarry().set("radio.loss", 0).load().unwrap().start(1).unwrap();
    (0..5).for_each(|_| episode.step().unwrap());
    let mind = episode.mind("m2").unwrap();
    assert_eq!(
        (Vec::from_iter(mind.roles()), Vec::from_iter(mind.commitments())),
        (vec!["digger"], vec!["job".into()])
    );
    assert_eq!(
        mind.ask(&"numbered(m3, m, N)".parse().unwrap()).unwrap()[0].arg(2),
        Some(3.0.into())
    );

    assert!(episode.destroy("m3") && !episode.destroy("m9"));
    episode.body("m4").unwrap().perceive("rain".into());
    while !episode.is_over() {
        episode.step().unwrap();
    }
    assert!(episode.mind("m1").unwrap().beliefs().any(|fact| fact == Term::from("rain")));
    assert!(episode.body("m3").is_none() && episode.body("m2").unwrap().actions().is_empty());
    // With no host, each skill succeeds at once.
    assert!(quarry().load().unwrap().run(1).unwrap().frames < 100);
}

#[test]
fn what_the_world_does_not_know_is_left_out_with_an_error() {
    let mut episode = quarry().set("radio.loss", 0).load().unwrap().start(1).unwrap();
    (0..5).for_each(|_| episode.step().unwrap());
    for (fact, words) in [
        ("rian".into(), "did you mean `rain/0`?"),
        (Term::new("rain", [1.into()]), "no predicate `rain/1`"),
        (3.into(), "no predicate `3`"),
        ("lost(Who)".parse().unwrap(), "it has a variable"),
    ] {
        episode.body("m1").unwrap().perceive(fact);
        let error = episode.step().unwrap_err();
        assert!(!error.is_fatal() && error.to_string().contains(words), "{error}");
    }
    episode.body("m1").unwrap().actions_mut()[0].succeed_as("gold".into());
    assert!(episode.step().unwrap_err().to_string().contains("as `gold`"));
    assert_eq!((episode.frame(), episode.mind("m1").unwrap().beliefs().count()), (10, 0));

    let body = episode.body("m1").unwrap();
    body.perceive(!Term::from("rain"));
    body.actions_mut()[0].succeed_as(Term::new("dig", ["gold".into()]));
    episode.step().unwrap();
    let field = |kind, name| episode.events().find(|event| event.kind() == kind)?.field(name);
    assert_eq!(field("acted", "action"), "dig(gold)".parse().ok());
    assert_eq!(field("believed", "fact"), "~rain".parse().ok());
}

#[test]
fn an_events_kind_and_fields_are_the_logs() {
    let mut episode = World::named("rescue").load().unwrap().start(1).unwrap();
    while !episode.is_over() {
        episode.step().unwrap();
        for event in episode.events() {
            let line: serde_json::Value = serde_json::from_str(&event.to_json()).unwrap();
            assert_eq!(event.field("instance"), line["instance"].as_str().map(Term::from));
            let hearers = event.field("to").and_then(|to| to.as_list()).map(|to| to.len());
            assert_eq!(
                (line["kind"].as_str(), line["to"].as_array().map(Vec::len)),
                (Some(event.kind()), hearers)
            );
        }
    }
}

#[test]
fn a_restart_is_a_new_game_with_the_same_entities() {
    let mut app = game(quarry().set("radio.loss", 0.5));
    let first = enlist(&mut app, 1);
    (2..=4).for_each(|number| _ = enlist(&mut app, number));
    tick(&mut app, 50);
    app.world_mut().write_message(Restart::new(World::named("lights").load().unwrap(), 1));
    tick(&mut app, 1);
    assert!(heard(&app).last().unwrap().contains("bodies of its own"));

    app.world_mut().write_message(Restart::new(quarry().load().unwrap(), 1));
    app.world_mut().insert_resource(Heard::default());
    (0..5).for_each(|_| app.update());
    tick(&mut app, 120);
    assert_eq!(heard(&app), by_hand(quarry(), 120));
    let found =
        app.world_mut().run_system_once(|minds: Minds| (minds.entity("m1"), minds.entity("m9")));
    assert_eq!(found.unwrap(), (Some(first), None));
}

#[test]
fn a_fork_goes_on_as_its_episode_would_until_it_is_given_another_choice_or_other_luck() {
    let world = World::named("escort").set("observability", 0.0).set("radar", 3.0).load().unwrap();
    let mut past = world.start(1).unwrap();
    (0..5).for_each(|_| past.step().unwrap());
    let finish = |mut episode: consa::Episode| {
        while !episode.is_over() {
            episode.step().unwrap();
        }
        episode.summary().unwrap()
    };
    let (same, mut silent) = (past.fork().unwrap(), past.fork().unwrap());
    assert!(silent.choose("escort", 1, "silent") && !silent.choose("escort", 1, "shout"));
    assert_eq!(finish(silent).measure("reward"), Some(1.4));
    assert_eq!(finish(same), finish(past));

    let past = quarry().load().unwrap().start(1).unwrap();
    let [one, again, two] = [1, 1, 2].map(|future| {
        let mut fork = past.fork().unwrap();
        fork.change_luck(future);
        (0..30).for_each(|_| fork.step().unwrap());
        fork.summary().unwrap().digest
    });
    assert!(one == again && one != two);
}

/// The keeper must unlock a door to open it, and only a neighbour who is near sees that.
fn lodge(map: &str) -> Setup {
    let text = format!(
        r#"World(format: 1, domain: Host({map} facts: ["knock(Door)"], state: "key(brass).",
            actions: [(head: "unlock(Door)", requires: "key(Key)", effects: ["unlocked(Door)", "~key(Key)"], takes: 9),
                      (head: "open(Door)", requires: "unlocked(Door)", effects: ["opened(Door)"], seen_by: "Who = neighbour")],
            senses: [(fact: "knock(_)", when: "Me = keeper"), (fact: "key(_)")]),
        agents: [(name: "keeper", intends: [Seq([Wait("knock(Door)"), Achieve("opened(Door)")])]), (name: "neighbour")],
        events: [(when: "opened(Door)", happens: Change("~knock(Door)"))],
        cases: {{ "visit": (events: [(at: 3, happens: Change("knock(gate)"))]) }},
        measures: {{ "opened": "count(opened(_))", "keys": "count(key(_))", "knocks": "count(knock(_))" }})"#
    );
    World::from_text("lodge.ron", &text)
}

const MAPS: [&str; 2] = ["", "map: (size: 50),"];

#[test]
fn a_hosts_actions_have_preconditions_and_effects_and_its_facts_are_sensed_and_measured() {
    for map in MAPS {
        let world = lodge(map).load().unwrap();
        assert_eq!(world.warnings(), "");
        let (mut episode, mut done) = (world.start(1).unwrap().with_log(), Vec::new());
        episode.stage().change("knock(gate)".parse().unwrap());
        episode.stage().place("gate", [4.0, 5.0]);
        for _ in 0..6 {
            episode.step().unwrap();
            for action in episode.body("keeper").unwrap().actions_mut() {
                done.push((action.started(), action.term().to_string()));
                action.succeed();
            }
        }
        // The host, and not `takes`, says how long each lasts.
        assert_eq!(done, [(1, "unlock(gate)".into()), (2, "open(gate)".into())]);
        let seen = episode.mind("neighbour").unwrap().answers(&"opened(Door)".parse().unwrap());
        assert_eq!(seen.unwrap(), [[Term::from("gate")]]);
        let log = Log::parse(episode.log().unwrap()).unwrap();
        assert!(log.text().contains(r#""gate":[4,5]"#) && log.text().contains(r#""driven":true"#));
        assert!(log.why("keeper", "unlock(gate)", None).unwrap().contains("opened"));
        let own =
            |summary: consa::Summary| Vec::from_iter(summary.measures[..3].iter().map(|it| it.1));
        assert_eq!(own(episode.summary().unwrap()), [1.0, 0.0, 0.0]);

        // With no host it is a tabletop.
        let alone = lodge(map).case("visit").load().unwrap().run(1).unwrap();
        assert_eq!((alone.frames, alone.measure("opened")), (13, Some(1.0)));
    }
}

#[test]
fn what_a_stage_cannot_take_is_left_out_with_an_error() {
    let mut episode = lodge("").load().unwrap().start(1).unwrap();
    episode.stage().change("knok(gate)".parse().unwrap());
    episode.stage().place("keeper", [0.0, 0.0]);
    let error = episode.step().unwrap_err();
    assert!(!error.is_fatal() && error.to_string().contains("did you mean `knock/1`?"), "{error}");
    assert_eq!(error.remedy(), Some("give its place to its body"));
    let mut soccer = World::named("drill").load().unwrap().start(1).unwrap();
    soccer.stage().change("goals(left, 9)".parse().unwrap());
    assert!(soccer.step().unwrap_err().to_string().contains("cannot make that change"));
}

#[test]
fn a_game_has_laws_and_writes_a_log_that_explains_those_who_come_late() {
    for map in MAPS {
        let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
        let (path, world) = (folder.path().join("game.jsonl"), lodge(map).load().unwrap());
        app.add_plugins(ConsaPlugin::new(world.clone()).with_log(&path));
        let work = |mut bodies: Query<&mut Body>| {
            for mut body in &mut bodies {
                body.place([7.0, 8.0]);
                body.actions_mut().iter_mut().for_each(|action| action.succeed());
            }
        };
        app.add_systems(FixedUpdate, work.in_set(ConsaSystems::Act));
        for door in ["gate", "hatch"] {
            tick(&mut app, 2);
            let keeper = app.world_mut().spawn(Agent::named("keeper")).id();
            let mut stage = app.world_mut().resource_mut::<Stage>();
            stage.change(Term::new("knock", [door.into()]));
            stage.change("key(iron)".parse().unwrap());
            tick(&mut app, 5);
            app.world_mut().despawn(keeper);
        }
        // A restart leaves the old log as it is.
        app.world_mut().write_message(Restart::new(world, 2));
        tick(&mut app, 3);
        let log = Log::read(&path).unwrap();
        for (door, other) in [("gate", "hatch"), ("hatch", "gate")] {
            let why = log.why("keeper", &format!("unlock({door})"), None).unwrap();
            assert!(why.contains("opened") && !why.contains(other), "{why}");
        }
        assert!(log.text().contains(r#""keeper":[7,8]"#) && log.page().contains("lodge"));
    }
}

#[test]
fn to_follow_every_agents_own_mind_and_measure_every_frame_changes_nothing() {
    for name in
        ["battlefield", "airlift", "warehouse", "rescue", "escort", "firing-line", "discharge"]
    {
        let world = World::named(name).set("radio.loss", 0.1).load().unwrap();
        let run = |control: Option<Control>| {
            let (mut episode, mut decisions) = (world.start(3).unwrap().with_frames(250), 0);
            world
                .agents()
                .zip(control.iter().cycle())
                .for_each(|(it, &how)| assert!(episode.take_over(it, how)));
            while !episode.is_over() {
                episode.think().unwrap();
                if episode.frame() % 40 == 7 {
                    episode = episode.fork().unwrap();
                }
                let before = decisions;
                for agent in world.agents() {
                    let Some(mut driver) = episode.driver(agent) else { continue };
                    decisions += usize::from(driver.decision().is_some());
                    driver.follow();
                }
                if decisions == before {
                    episode.step().unwrap();
                    control.inspect(|_| _ = episode.summary_so_far().unwrap());
                }
            }
            (episode.summary().unwrap(), decisions)
        };
        let ((own, _), (talk, decisions)) = (run(None), run(Some(Control::Talk)));
        assert!(own == talk && decisions > 0, "{name}: {decisions}");
        assert_eq!(run(Some(Control::Actions)).0.measures, own.measures, "{name}");
    }
}

#[test]
fn a_driven_agents_plan_goes_on_only_once_its_own_action_is_done() {
    let text = r#"World(format: 1, domain: Tabletop(actions: [(head: "dig(Hole)", takes: 3), (head: "rest")]),
        agents: [(name: "m", intends: [Seq([Do("dig(a)"), Do("dig(b)")])])])"#;
    let mut episode = World::from_text("w", text).load().unwrap().start(1).unwrap();
    episode.take_over("m", Control::Actions);
    let mut story = Vec::new();
    for order in "dig(b) on on dig(a) stop dig(a) dig(a) follow follow dig(b) on on".split(' ') {
        assert!(!episode.is_over() && episode.driver("m").is_none());
        episode.think().unwrap();
        let mut driver = episode.driver("m").unwrap();
        match order {
            "on" => driver.carry_on(),
            "stop" => driver.stop(),
            "follow" => driver.follow(),
            call => driver.perform(&call.parse().unwrap()).unwrap(),
        }
        episode.step().unwrap();
        let deed =
            |it: Event| Some(format!("{} {} {}", it.frame(), it.kind(), it.field("action")?));
        story.extend(episode.events().filter_map(deed));
    }
    assert_eq!(
        story.join(", "),
        "1 started dig(b), 3 acted dig(b), 4 started dig(a), 5 cancelled dig(a), 6 started dig(a), 8 acted dig(a), 9 started dig(b), 11 acted dig(b)"
    );
    assert_eq!(episode.ending(), Some("finished"));
}
