//! `consa robocup`, over loopback UDP against `consa stadium` and against servers that misbehave.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::{Folder, Output, words};

/// Two a side, who repair a role and so must talk. It is quick to rehearse.
const PAIRS: &str = r#"World(format: 1, frames: 40,
    domain: Soccer(left: (players: "l"), right: (players: "r"), cycles: 40),
    agents: [(name: "l", count: 2), (name: "r", count: 2)],
    teams: [(name: "home", members: ["l"], intends: "play"), (name: "guests", members: ["r"], intends: "play")],
    plans: [Team(head: "play", body: Seq([Wait("time_left(Left), Left < 30, stamina(Me, _), goals(left, 0)"), Do("find_ball")]))],
)"#;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A stadium, and its port.
fn stadium(folder: &Folder, flags: &str) -> (Running, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_consa"));
    command.args(words(&format!("stadium --port 0 {flags}"))).current_dir(folder.0.path());
    let (mut child, mut line) =
        (Running(command.stdout(Stdio::piped()).spawn().unwrap()), String::new());
    BufReader::new(child.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
    (child, line.trim().rsplit(':').next().unwrap().to_owned())
}

fn together<const N: usize>(folder: &Folder, port: &str, lines: [&str; N]) -> [Output; N] {
    std::thread::scope(|scope| {
        let play = |line| {
            scope.spawn(move || folder.consa(&words(&format!("robocup {line} --port {port}"))))
        };
        lines.map(play).map(|thread| thread.join().unwrap())
    })
}

fn events(folder: &Folder, log: &str, kind: &str) -> Vec<Value> {
    let lines = Vec::from_iter(
        folder.read(log).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    lines.into_iter().filter(|line| line["kind"] == kind).collect()
}

#[test]
fn a_team_beats_a_chase_and_its_log_explains_it_beside_the_truth() {
    let folder = Folder::new();
    let (mut server, port) = stadium(&folder, "--cycles 700 --rcg m.rcg");
    let lines = [
        "soccer --team right --log m.jsonl --json",
        "soccer --set left_style=chase --set cycles=20",
    ];
    let [team, chase] = together(&folder, &port, lines);
    assert_eq!((team.status, chase.status), (0, 0), "{}{}", team.stderr, chase.stderr);
    assert!(server.0.wait().unwrap().success());
    let (result, game) = (
        serde_json::from_str::<Value>(&team.stdout).unwrap(),
        folder.json(&words("game m.rcg --log m.jsonl")),
    );
    let (scored, side) = (&result["goals_for"], usize::from(game["teams"][1] == "Right"));
    assert!(scored.as_u64() > result["goals_against"].as_u64(), "{result}");
    assert_eq!((&result["cycles"], &result["missed_cycles"]), (&700.into(), &0.into()));
    assert_eq!([scored, scored], [&game["goals"][side], &result["measures"]["goals_right"]]);
    assert!(
        chase.stdout.contains(&format!("conceded {scored} in 700 cycles"))
            && chase.stdout.contains("GOAL for right")
    );
    assert!(game["place_error"].as_f64().is_some_and(|it| (0.01..0.1).contains(&it)), "{game}");
    // Only a game log knows of passes.
    assert!(
        game["passes"][side].as_u64() > Some(0) && result["measures"].get("passes_right").is_none()
    );

    // The leader's proposal reached r2 as shouts, and is still the cause of what r2 did.
    let why = folder.ok(&words("why m.jsonl --agent r2 agree(_,_) --frame 15"));
    assert!(why.contains("r3") && why.contains("Let us hold the back line"), "{why}");
    folder.ok(&words("report m.jsonl --rcg m.rcg"));
    let again = folder.consa(&words("replay m.jsonl"));
    assert!(again.status == 2 && again.stderr.contains("cannot be played again"));
    folder.ok(&words("run soccer --set cycles=700 --set left_style=chase --rcg other.rcg --json"));
    assert_eq!(folder.consa(&words("report m.jsonl --rcg other.rcg")).status, 2);
}

#[test]
fn players_in_processes_of_their_own_talk_in_real_time_beside_a_copy_of_their_team() {
    let folder = Folder::new().with("w.ron", PAIRS);
    let (_server, port) = stadium(&folder, "--players 4 --cycles 40 --real-time");
    let lines = [
        "w.ron --player 1 --log a.jsonl",
        "w.ron --player 2 --log b.jsonl",
        "w.ron --name Copy --team home",
    ];
    assert!(together(&folder, &port, lines).iter().all(|it| it.status == 0));
    for (log, other) in [("a.jsonl", "b.jsonl"), ("b.jsonl", "a.jsonl")] {
        let (heard, said) = (events(&folder, log, "heard"), events(&folder, other, "said"));
        assert!(
            !heard.is_empty() && heard.len() <= said.len() && heard[0]["from"] == said[0]["agent"]
        );
        assert!(
            events(&folder, log, "garbled").is_empty()
                && events(&folder, log, "committed").len() == 1
        );
        folder.ok(&["report", log]);
        let stranger =
            folder.consa(&["why", log, "--agent", said[0]["agent"].as_str().unwrap(), "play"]);
        assert!(stranger.status == 2 && stranger.stderr.contains("has no account of"));
    }
}

/// Runs a team of the pairs against a server that answers each datagram so.
fn against(answers: impl Fn(usize) -> Vec<String> + Send) -> (Output, Folder) {
    let (folder, socket) =
        (Folder::new().with("w.ron", PAIRS), UdpSocket::bind("127.0.0.1:0").unwrap());
    socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let port = socket.local_addr().unwrap().port().to_string();
    let [output] = std::thread::scope(|scope| {
        scope.spawn(move || {
            for answers in (0..).map(answers).take_while(|it| !it.is_empty()) {
                let Ok((_, from)) = socket.recv_from(&mut [0; 8192]) else { break };
                answers.iter().for_each(|answer| _ = socket.send_to(answer.as_bytes(), from));
            }
        });
        together(&folder, &port, ["w.ron --player 1 --log m.jsonl"])
    });
    (output, folder)
}

#[test]
fn a_server_that_is_absent_full_or_of_another_version_is_named() {
    for (answer, message) in [
        ("(error no_more_team)", "already has two other teams"),
        (
            "(error no_more_player_or_goalie_or_illegal_client_version)",
            "will not take player 1 of `Left`",
        ),
        ("(error illegal_client_version)", "does not speak version 19"),
        ("HTTP/1.1 400", "does not speak version 19"),
        ("", "no server answers at 127.0.0.1:"),
    ] {
        let (output, _) = against(|turn| {
            Vec::from_iter((turn == 0 && !answer.is_empty()).then(|| answer.to_owned()))
        });
        assert!(
            output.status == 2 && output.stderr.contains(message),
            "{answer}: {}",
            output.stderr
        );
    }
}

#[test]
fn rubbish_does_not_stop_a_player_and_a_server_that_goes_leaves_the_log() {
    let recording = include_str!("../../crates/soccer/recordings/player.txt");
    let turns = Vec::from_iter(recording.split("\n> ").map(|turn| turn.split("\n< ").skip(1)));
    let (output, folder) = against(|turn| {
        let own = |line: &str| line.replace("(init r 11", "(init r 1");
        let rubbish = [
            "(see 1 ((b) nan",
            "\u{1b}[2J",
            "(sense_body x)",
            "(hear 3 0 our 1 \"0000000003\")",
            "",
        ]
        .map(String::from);
        Vec::from_iter(turns[turn].clone().map(own).chain(rubbish).filter(|_| turn < 40))
    });
    assert!(
        output.status == 1 && output.stderr.contains("the server went away in cycle 3"),
        "{}",
        output.stderr
    );
    assert!(events(&folder, "m.jsonl", "scene").last().unwrap()["frame"].as_u64() > Some(30));
}

#[test]
fn a_team_that_cannot_play_is_refused_before_anything_is_sent() {
    let folder = Folder::new().with("w.ron", PAIRS);
    for (line, message) in [
        ("lights", "is not a soccer world"),
        ("w.ron --team visitors", "has no side `visitors`"),
        ("w.ron --player 3", "its shirts are 1 to 2"),
        ("w.ron --name a(b", "does not take `a(b` as a name"),
        ("w.ron --set radio.bits=0", "only ten characters"),
    ] {
        let output = folder.consa(&words(&format!("robocup {line} --port 9")));
        assert!(output.status == 2 && output.stderr.contains(message), "{line}: {}", output.stderr);
    }
}

#[test]
fn a_game_log_has_the_figures_that_its_run_measured() {
    let folder = Folder::new();
    let run = folder.json(&words(
        "run soccer --set cycles=600 --set radio.bits=0 --set right_style=chase --rcg m.rcg",
    ));
    let (game, own) = (folder.json(&words("game m.rcg")), &run["measures"]);
    assert_eq!(game["goals"], serde_json::json!([own["goals_left"], own["goals_right"]]));
    let [logged, measured] =
        [&game["passes"][0], &own["passes_left"]].map(|it| it.as_f64().unwrap());
    assert!(
        (logged - measured).abs() <= 1.0 && game["possession"][0].as_f64() > Some(0.5),
        "{game} {own}"
    );
    let cut = Folder::new()
        .with("cut.rcg", &folder.read("m.rcg")[..90_000])
        .consa(&words("game cut.rcg"));
    assert!(cut.status == 0 && cut.stderr.contains("stops short of the final whistle"));
    let output =
        Folder::new().with("x.rcg", "ULG6\n(show 1 ((b)\n(show 2)\n").consa(&words("game x.rcg"));
    assert!(output.status == 2 && output.stderr.contains("x.rcg:2: this line is broken"));
}

#[test]
fn a_stadium_turns_away_those_who_come_after_the_kick_off() {
    let folder = Folder::new().with("w.ron", PAIRS);
    let (_server, port) = stadium(&folder, "--players 1 --real-time");
    let [output] = together(&folder, &port, ["w.ron"]);
    assert!(
        output.status == 2 && output.stderr.contains("will not take player 2"),
        "{}",
        output.stderr
    );
}
