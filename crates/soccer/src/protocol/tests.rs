//! The protocol, against a recording of the real server (see recordings/README.md).

use super::*;
use crate::server::{Mode, Restart, Side};

const TEAMS: Teams<'_> = [None, Some("Right")];

fn recorded(direction: &str) -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../../recordings/player.txt").lines();
    lines.filter_map(move |line| line.strip_prefix(direction))
}

fn read(text: &str) -> Option<Report> {
    Report::read(text.as_bytes(), TEAMS)
}

#[test]
fn all_that_the_server_sent_is_read_and_the_simulator_writes_what_reads_the_same() {
    for line in recorded("< ") {
        let report = read(line).expect(line);
        if let Report::See(_, sight) = &report {
            let things = sight.flags.len()
                + sight.lines.len()
                + sight.players.len()
                + sight.ball.iter().len();
            assert_eq!(
                things,
                line.matches("((").count()
                    - line.matches("((F)").count()
                    - line.matches("((G)").count()
            );
        }
        assert_eq!(read(&report.write([Some("Left"), Some("Right")])), Some(report), "{line}");
    }
    let rules = Rules { is_synched: true, cycles: 160, say_size: 10, coach_port: Some(6002) };
    let opening = Vec::from_iter(recorded("< ").take(2).filter_map(read));
    assert_eq!(
        opening,
        [Report::Welcome(Side::Right, 10, Mode::BeforeKickOff), Report::Rules(rules)]
    );
}

#[test]
fn what_a_player_sent_is_written_as_it_was_read() {
    for line in recorded("> ") {
        assert_eq!(Request::read(line.as_bytes()).unwrap().to_string(), line);
    }
}

#[test]
fn every_play_mode_of_the_server_has_a_meaning() {
    let sided = "kick_off kick_in free_kick corner_kick goal_kick goal offside penalty_kick foul_charge foul_push \
        foul_multiple_attack foul_ballout back_pass free_kick_fault catch_fault indirect_free_kick penalty_setup \
        penalty_ready penalty_taken penalty_miss penalty_score illegal_defense";
    let whistle = |word: &str| match read(&format!("(hear 7 referee {word})")) {
        Some(Report::Referee(7, whistle)) => Some(whistle),
        _ => None,
    };
    for (name, side) in sided.split(' ').flat_map(|name| Side::BOTH.map(|side| (name, side))) {
        let Some(Whistle::Mode(mode)) = whistle(&format!("{name}_{}", side.letter())) else {
            panic!("{name}")
        };
        assert_eq!(mode.name(), (name, Some(side)));
    }
    for word in
        "before_kick_off time_over play_on drop_ball first_half_over pause human_judge".split(' ')
    {
        assert!(whistle(word).is_some(), "{word}");
    }
    assert_eq!(
        ["goal_r_12", "goal_kick_r", "red_card_l_5", "yellow_card_l_5", "time_up"].map(whistle),
        [
            Some(Whistle::Goal(Side::Right, 12)),
            Some(Whistle::Mode(Mode::Restart(Restart::GoalKick, Side::Right))),
            Some(Whistle::RedCard(Side::Left, 4)),
            None,
            None
        ]
    );
}

#[test]
fn only_what_the_server_says_is_a_teammates_is_heard() {
    assert_eq!(
        read(r#"(hear 9 -30 our 4 "a (b) 1")"#),
        Some(Report::Heard(9, 3, "a (b) 1".into()))
    );
    for line in [
        r#"(hear 9 -30 opp "0123456789")"#,
        r#"(hear 9 -30 opp "our 4 x")"#,
        r#"(hear 9 self "0123456789")"#,
        r#"(hear 9 online_coach_left "our")"#,
        r#"(hear 9 -30 opp "referee")"#,
    ] {
        assert_eq!(read(line), Some(Report::Aside), "{line}");
    }
}
