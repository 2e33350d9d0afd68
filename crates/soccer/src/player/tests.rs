//! A player's picture, against a recording of the real server (see recordings/README.md).

use consa_logic::{Sym, Term, term};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::{Model, perform};
use crate::geometry::{point, wrap};
use crate::protocol::{Reply, Report, Request, Whistle};
use crate::server::{Mode, Penalty, Physique, Side};

const RECORDING: &str = include_str!("../../recordings/player.txt");

/// Hands a model a datagram, and gives the time if that begins a step.
fn take(model: &mut Model, datagram: &[u8]) -> Option<u32> {
    match Report::read(datagram, [None, Some("Right")])? {
        Report::Type(10, physique) => model.retype(10, physique),
        Report::See(_, sight) => model.look(&sight),
        Report::Referee(_, Whistle::Mode(mode)) => model.hear_referee(mode),
        Report::Body(time, sense) => {
            model.feel(&sense);
            return Some(time);
        }
        _ => {}
    }
    None
}

#[test]
fn a_player_on_the_right_knows_its_type_its_place_and_the_ball() {
    let rows = include_str!("../../recordings/player.csv").lines().skip(1);
    let mut truth = rows
        .map(|row| Vec::from_iter(row.split(',').map(|it| it.parse::<f64>().unwrap())))
        .peekable();
    let (mut model, mut time) = (Model::new(Side::Right, 10, false), 0);
    let [mut place, mut face, mut ball, mut ball_vel]: [Vec<f64>; 4] = Default::default();
    for line in RECORDING.lines() {
        let Some(Request::Reply(reply)) =
            line.strip_prefix("> ").and_then(|it| Request::read(it.as_bytes()))
        else {
            time = take(&mut model, &line.as_bytes()[2..]).unwrap_or(time);
            continue;
        };
        model.last_command = reply.orders.command.map(|command| (command, model.mode));
        if let Some(row) = truth.next_if(|row| row[0] <= time.into()).filter(|row| row[0] > 0.0) {
            place.push(model.pos.distance(-point(row[5], row[6])));
            face.push(wrap(model.body + model.neck + 180.0 - row[9] - row[10]).abs());
            if model.ball_distance() < 10.0 && model.ball.age == 0 {
                ball.push(model.ball.pos.distance(-point(row[1], row[2])));
                ball_vel.push(model.ball.vel.distance(-point(row[3], row[4])));
            }
        }
    }
    assert!(model.physique != Physique::STANDARD && place.len() > 150 && ball.len() > 20);
    let means = [place, face, ball, ball_vel]
        .map(|errors| errors.iter().sum::<f64>() / errors.len() as f64);
    assert!(means.iter().zip([0.08, 1.5, 0.2, 0.15]).all(|(&mean, most)| mean < most), "{means:?}");
}

#[test]
fn both_sides_of_a_shoot_out_face_the_same_goal() {
    let shooting_to = |turn: Side| {
        let mut model = Model::new(Side::Left, 10, false);
        model.shoot_out = Side::Left;
        model.hear_referee(Mode::Penalty(Penalty::Setup, turn));
        (model.seen_ball(), model.is_in_duel())
    };
    // The spot is 42.5 m from the left goal. Shirt 11 shoots first.
    assert_eq!(Side::BOTH.map(shooting_to), [true, false].map(|it| (Some(point(-10.0, 0.0)), it)));
}

/// `CONSA_MUTANTS=5000 cargo test -p consa-soccer damaged` tries more.
#[test]
fn no_damaged_datagram_stops_a_player_or_spoils_its_commands() {
    const SCRAPS: [&str; 16] = [
        "(",
        ")",
        "\"",
        " ",
        "\0",
        "-",
        "0",
        "1e9",
        "-1e9",
        "1e999",
        "nan",
        "inf",
        "4294967295",
        "12",
        "é",
        "(((((((((",
    ];
    let (runs, mates) = (
        std::env::var("CONSA_MUTANTS").map_or(12, |it| it.parse().unwrap()),
        [Sym::new("mate"); 11],
    );
    let skills: [Term; 9] = [
        term!("chase_ball"),
        term!("keep_goal"),
        term!("shoot"),
        term!("clear"),
        term!("shield"),
        term!("dribble", 20.0),
        term!("mark_zone", 9.0, 3.0),
        term!("find_space", 6.0),
        term!("take_post", 9.0, 9.0, 0.5, 0.5),
    ];
    for seed in 0..runs {
        let (mut rng, mut model) =
            (rand_pcg::Pcg32::seed_from_u64(seed), Model::new(Side::Right, 10, seed % 2 == 0));
        for line in RECORDING.lines().filter_map(|line| line.strip_prefix("< ")) {
            let mut words = Vec::from_iter(
                line.split_inclusive([' ', '(', ')']).map(|it| it.as_bytes().to_vec()),
            );
            for _ in 0..rng.random_range(0..3) {
                let (place, scrap) =
                    (rng.random_range(0..words.len()), SCRAPS.choose(&mut rng).unwrap().as_bytes());
                let (word, end) = (words[place].clone(), words[place].last().copied());
                words[place] = match rng.random_range(0..6) {
                    0 => Vec::new(),
                    1 => words.choose(&mut rng).unwrap().clone(),
                    2 => [&word, &[rng.random()][..]].concat(),
                    _ => [scrap, end.as_slice()].concat(),
                };
            }
            take(&mut model, &words.concat());
            model.take_stock(0, 6000);
            model.can_kick().then(|| model.options(&mates));
            let (orders, _) = perform(&mut model, skills.choose_multiple(&mut rng, 3), &mates);
            let reply = Request::Reply(Reply { orders, ..Reply::default() }).to_string();
            assert!(
                Request::read(reply.as_bytes()).is_some() && model.pos.is_finite(),
                "seed {seed}: {reply}"
            );
        }
    }
}
