//! `--rcg`.

use crate::Folder;

/// The numbers in a line, in order.
fn figures(line: &str) -> Vec<f64> {
    line.split([' ', '(', ')']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn show_n_of_a_drill_is_the_state_after_command_n() {
    let folder = Folder::new();
    let commands = "commands=[dash(100,0), dash(100,0), none, kick(50,90), turn(60)]";
    folder.ok(&["run", "drill", "--set", commands, "--set", "ball=[2.4,0,0,0]", "--rcg", "d.rcg"]);
    let log = folder.read("d.rcg");
    let shows: Vec<Vec<f64>> =
        log.lines().filter(|line| line.starts_with("(show")).map(figures).collect();
    // Time; the ball's x, y, vx, vy; shirt and type; the player's x, y, vx, vy, body.
    let player_x: Vec<f64> = shows.iter().map(|show| show[7]).collect();
    assert_eq!(player_x, [0.6, 1.44, 1.776, 1.9104, 1.96416]);
    assert_eq!((shows[2][2], shows[4][0]), (0.0, 5.0));
    approx::assert_abs_diff_eq!(
        shows[3][2],
        0.027 * 50.0 * (1.0 - (0.624 - 0.385) / 0.7 / 4.0),
        epsilon = 1e-6
    );
    approx::assert_abs_diff_eq!(shows[4][11], 60.0 / (1.0 + 5.0 * 0.05376), epsilon = 1e-5);
}

#[test]
fn a_match_has_the_servers_records_in_the_servers_order() {
    let folder = Folder::new();
    let summary = folder.json(&[
        "run",
        "soccer",
        "--set",
        "cycles=900",
        "--set",
        "right_style=chase",
        "--rcg",
        "m.rcg",
    ]);
    let log = folder.read("m.rcg");
    let kinds: Vec<&str> =
        log.lines().map(|line| line.trim_start_matches('(').split(' ').next().unwrap()).collect();
    assert_eq!(kinds[..4], ["ULG6", "server_param", "player_param", "player_type"]);
    assert_eq!(kinds[20..24], ["player_type", "playmode", "team", "show"]);
    assert_eq!(kinds[kinds.len() - 4..], ["playmode", "show", "msg", "team"]);
    for (time, show) in (1..).zip(log.lines().filter(|line| line.starts_with("(show"))) {
        // A player has 2 numbers for who it is, 6 for its motion, 3 for its view, 4 for stamina and 12 counts.
        assert_eq!(
            (figures(show)[0], figures(show).len(), show.matches("0x").count()),
            (f64::from(time), 5 + 22 * 27, 22)
        );
    }
    let goals = &summary["measures"]["goals_left"];
    assert!(
        log.ends_with(&format!("(team 900 Left Right {goals} 0)\n"))
            && log.contains(" kick_off_r)")
    );
    assert_eq!(log.matches(" goal_l)").count(), goals.as_u64().unwrap() as usize);
}

#[test]
fn a_world_that_is_not_soccer_or_a_command_that_is_none_is_refused() {
    let folder = Folder::new();
    for args in [
        &["run", "lights", "--rcg", "x.rcg"][..],
        &["run", "drill", "--set", "commands=[fly(3)]"],
        &["run", "drill", "--set", "ball=[1,2]"],
    ] {
        assert_eq!(folder.consa(args).status, 2, "{args:?}");
    }
    assert!(!folder.0.path().join("x.rcg").exists());
}
