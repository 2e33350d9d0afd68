//! The physics and vision, against recordings of the real server (see recordings/README.md).

use approx::assert_abs_diff_eq;

use super::*;

fn rows(csv: &str) -> impl Iterator<Item = Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect())
}

fn numbers<const N: usize>(cells: &[&str]) -> [f64; N] {
    std::array::from_fn(|place| cells[place].parse().unwrap())
}

fn scene([x, y, vx, vy, body]: [f64; 5], [ball_x, ball_y, ball_vx, ball_vy]: [f64; 4]) -> Pitch {
    let mut pitch = Pitch::new(None);
    let mover = Mover { vel: point(vx, vy), ..Mover::at(point(x, y)) };
    pitch.players[0] = Player { is_active: true, mover, body, ..pitch.players[0] };
    pitch.ball = Mover { vel: point(ball_vx, ball_vy), ..Mover::at(point(ball_x, ball_y)) };
    pitch
}

#[test]
fn every_trajectory_is_followed_from_its_start() {
    let (mut pitch, mut cases) = (Pitch::new(None), 0);
    for row in rows(include_str!("../../recordings/trajectories.csv")) {
        let (player, ball): ([f64; 5], [f64; 4]) = (numbers(&row[3..]), numbers(&row[12..]));
        let words: Vec<&str> = row[2].split(' ').collect();
        let mut orders = [Orders::default(); 2 * ELEVEN];
        orders[0].command = match (words[0], &words[1..]) {
            ("start", _) => {
                (pitch, cases) = (scene(player, ball), cases + 1);
                continue;
            }
            ("none", _) => None,
            ("turn", rest) => Some(Command::Turn(numbers::<1>(rest)[0])),
            ("dash", rest) => {
                Some(numbers(rest)).map(|[power, direction]| Command::Dash { power, direction })
            }
            (_, rest) => {
                Some(numbers(rest)).map(|[power, direction]| Command::Kick { power, direction })
            }
        };
        pitch.step(&orders);
        println!("{row:?}");
        let own = &pitch.players[0];
        for (mover, recorded) in [(own.mover, &player[..4]), (pitch.ball, &ball[..])] {
            assert_abs_diff_eq!(
                [mover.pos.x, mover.pos.y, mover.vel.x, mover.vel.y][..],
                recorded,
                epsilon = 1e-4
            );
        }
        assert_abs_diff_eq!(wrap(own.body - player[4]), 0.0, epsilon = 1e-3);
        let [level, effort, recovery, reserve] = numbers(&row[8..]);
        assert_abs_diff_eq!(
            [own.stamina.effort, own.stamina.recovery][..],
            [effort, recovery][..],
            epsilon = 1e-6
        );
        assert_abs_diff_eq!(own.stamina.level, level, epsilon = 0.01);
        assert_abs_diff_eq!(own.stamina.reserve, reserve, epsilon = 0.51);
    }
    assert_eq!(cases, 21);
}

#[test]
fn every_sighting_is_as_the_server_reported_it() {
    let mut changes = 0;
    for row in rows(include_str!("../../recordings/vision.csv")) {
        println!("{row:?}");
        let ([x, y, body], mut sight) = (numbers(&row[1..]), Sight::default());
        let mut pitch = scene([x, y, 0.0, 0.0, body], numbers(&row[4..]));
        pitch.players[0].view = [("narrow", View::Narrow), ("wide", View::Wide)]
            .into_iter()
            .find(|view| view.0 == row[0])
            .map_or(View::Normal, |view| view.1);
        // Whether the changes are seen is a matter of luck, so it looks until it has had both kinds.
        let looks: Vec<Option<Seen>> = (0..2000)
            .map(|seed| {
                let mut pitch = Pitch { luck: Some(Luck(seed)), ..pitch.clone() };
                assert!(pitch.see(0, &mut sight));
                sight.ball
            })
            .collect();
        let Some(seen) = looks
            .iter()
            .find(|seen| seen.is_none_or(|seen| seen.change.is_none() == row[11].is_empty()))
            .unwrap()
        else {
            assert_eq!(row[8], "unseen");
            continue;
        };
        assert_eq!(if seen.is_in_cone { "b" } else { "B" }, row[8]);
        assert_abs_diff_eq!(
            [seen.distance, seen.direction][..],
            numbers::<2>(&row[9..])[..],
            epsilon = 1e-9
        );
        if let Some(change) = seen.change {
            assert_abs_diff_eq!(
                <[f64; 2]>::from(change)[..],
                numbers::<2>(&row[11..])[..],
                epsilon = 1e-9
            );
            changes += 1;
        }
    }
    assert!(changes > 20);
}

#[test]
fn flags_and_lines_are_seen_as_on_the_server() {
    use crate::protocol::Report;

    let truth: Vec<Vec<&str>> = rows(include_str!("../../recordings/player.csv")).collect();
    let (mut same, mut different, mut last) = (0, 0, 0);
    for line in include_str!("../../recordings/player.txt").lines() {
        let Some(Report::See(time, real)) = Report::read(&line.as_bytes()[2..], [None; 2]) else {
            continue;
        };
        let Some(row) =
            truth.iter().find(|row| row[0] == time.to_string() && time > last && time != 80)
        else {
            continue;
        };
        let ([x, y, _, _, body, neck, width], mut own) = (numbers(&row[5..]), Sight::default());
        let mut pitch = scene([x, y, 0.0, 0.0, body], [0.0; 4]);
        pitch.players[0].neck = neck;
        pitch.players[0].view = [View::Narrow, View::Normal, View::Wide][width as usize / 60 - 1];
        assert!(pitch.see(0, &mut own));
        assert_eq!(
            (own.flags.len(), own.lines.len()),
            (real.flags.len(), real.lines.len()),
            "{line}"
        );
        for (real, own) in [(real.flags, own.flags), (real.lines, own.lines)] {
            for (which, seen) in real {
                let (_, mine) = own.iter().find(|it| it.0 == which).unwrap();
                let is_same = (mine.distance - seen.distance).abs() < 1e-6
                    && (mine.direction - seen.direction) % 180.0 == 0.0;
                *if is_same { &mut same } else { &mut different } += 1;
            }
        }
        last = time;
    }
    // The game log's figures are rounded, so a few fall on the other side of a step.
    assert!(same > 1000 && different * 200 < same, "{same} and {different}");
}

#[test]
fn players_see_out_of_step_with_each_other() {
    let sees_next = |seed| {
        let mut pitch = Pitch { luck: Some(Luck(seed)), ..scene([0.0; 5], [9.0; 4]) };
        assert!(pitch.see(0, &mut Sight::default()));
        pitch.step(&Default::default());
        pitch.see(0, &mut Sight::default())
    };
    assert!((160..240).contains(&(0..400).filter(|&seed| sees_next(seed)).count()));
}

#[test]
fn a_player_behind_is_felt_within_three_metres() {
    let sensed = |x: f64| {
        let (mut pitch, mut sight) = (scene([0.0; 5], [9.0; 4]), Sight::default());
        pitch.players[12] =
            Player { is_active: true, mover: Mover::at(point(x, 0.0)), ..pitch.players[12] };
        pitch.see(0, &mut sight);
        Vec::from_iter(sight.players.iter().map(|it| (it.side, it.shirt)))
    };
    assert_eq!(
        [-3.1, -2.9, 2.9].map(sensed),
        [vec![], vec![(None, None)], vec![(Some(Side::Right), Some(1))]]
    );
}
