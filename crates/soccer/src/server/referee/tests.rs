//! The laws, and the commands that no recording covers.

use approx::assert_abs_diff_eq;
use consa_engine::Luck;

use super::super::{Command, ELEVEN, Orders};
use super::*;
use Side::{Left, Right};

struct Game(Pitch, Referee);

/// Play is on. Each player is its place on the pitch, and where it stands.
fn game(ball: [f64; 2], players: &[(usize, [f64; 2])]) -> Game {
    let mut pitch = Pitch::new(None);
    pitch.ball = Mover::at(ball.into());
    for &(index, place) in players {
        let player = &mut pitch.players[index];
        player.body = 180.0 * (index / ELEVEN) as f64;
        (player.is_active, player.is_goalie, player.mover) =
            (true, index % ELEVEN == 0, Mover::at(place.into()));
    }
    let referee = Referee::new(&pitch, Some(3000));
    Game(pitch, referee)
}

impl Game {
    fn cycle(&mut self, commands: &[(usize, Command)]) -> &mut Self {
        let mut orders = [Orders::default(); 2 * ELEVEN];
        commands.iter().for_each(|&(index, command)| orders[index].command = Some(command));
        self.0.step(&orders);
        self.1.rule(&mut self.0, &mut Vec::new());
        self
    }

    fn kick(&mut self, index: usize, power: f64, direction: f64) -> &mut Self {
        self.cycle(&[(index, Command::Kick { power, direction })])
    }

    fn wait_until(&mut self, is_so: impl Fn(&Pitch) -> bool) -> &mut Self {
        (0..200).find(|_| is_so(&self.0) || is_so(&self.cycle(&[]).0)).unwrap();
        self
    }

    /// The next mode, and where the ball is then.
    fn next_call(&mut self) -> (Mode, [f64; 2]) {
        let before = self.0.mode;
        self.wait_until(|pitch| pitch.mode != before);
        (self.0.mode, self.0.ball.pos.round().into())
    }

    fn wait_for_ball(&mut self, index: usize) -> &mut Self {
        self.wait_until(|pitch| pitch.ball.pos.distance(pitch.players[index].mover.pos) < 1.05)
    }
}

#[test]
fn a_ball_that_leaves_the_pitch_gives_a_goal_or_the_right_restart() {
    let call = |player: usize, y: f64, direction: f64| {
        game([45.0, y], &[(player, [44.5, y])]).kick(player, 100.0, direction).next_call()
    };
    assert_eq!(call(1, 6.0, 0.0).0, Mode::Goal(Left));
    assert_eq!(call(1, 8.0, 0.0), (Mode::Restart(Restart::GoalKick, Right), [47.0, 9.0]));
    assert_eq!(call(12, -8.0, 180.0), (Mode::Restart(Restart::CornerKick, Left), [52.0, -33.0]));
    assert_eq!(call(1, 30.0, 90.0), (Mode::Restart(Restart::KickIn, Right), [45.0, 34.0]));
}

#[test]
fn the_side_that_conceded_kicks_off_with_everyone_in_their_own_half() {
    let mut game = game([45.0, 0.0], &[(1, [44.5, 0.0]), (12, [3.0, 0.0])]);
    game.kick(1, 100.0, 0.0).next_call();
    assert_eq!(
        (game.next_call(), game.1.goals),
        ((Mode::Restart(Restart::KickOff, Right), [0.0, 0.0]), [1, 0])
    );
    let scorer = game.0.players[1].mover.pos;
    assert!(scorer.x < 0.0 && scorer.length() > 9.14, "{scorer}");
}

#[test]
fn only_one_who_was_beyond_the_second_last_opponent_is_offside() {
    let received = |defender: f64| {
        let players =
            [(1, [9.5, 0.0]), (2, [25.0, 0.6]), (11, [50.0, 0.0]), (12, [defender, 20.0])];
        let mut game = game([10.0, 0.0], &players);
        game.kick(1, 60.0, 0.0).wait_for_ball(2).kick(2, 10.0, 0.0);
        (game.0.mode, game.1.passes)
    };
    assert_eq!(received(24.0), (Mode::Foul(Foul::Offside, Left), [0, 0]));
    assert_eq!(received(26.0), (Mode::PlayOn, [1, 0]));
}

#[test]
fn a_catch_gives_a_free_kick_unless_it_is_outside_the_area_or_from_a_teammate() {
    let caught = |kicker: usize, x: f64| {
        let mut game = game([x - 10.0, 0.0], &[(kicker, [x - 10.5, 0.0]), (11, [x, 0.4])]);
        game.0.players[kicker].body = 0.0;
        game.kick(kicker, 40.0, 0.0).wait_for_ball(11).cycle(&[(11, Command::Catch(20.0))]).0.mode
    };
    assert_eq!(caught(1, 48.0), Mode::Restart(Restart::FreeKick, Right));
    assert_eq!(caught(1, 30.0), Mode::Foul(Foul::CatchFault, Right));
    assert_eq!(caught(12, 48.0), Mode::Foul(Foul::BackPass, Right));
}

#[test]
fn a_taker_may_not_run_on_and_kick_again_and_opponents_may_not_kick_at_all() {
    let mut game = game([0.0, 0.0], &[(1, [-0.5, 0.0]), (12, [0.6, 0.0])]);
    game.0.mode = Mode::Restart(Restart::FreeKick, Left);
    game.kick(12, 100.0, 0.0);
    assert_eq!((game.0.ball.pos, game.0.players[12].mover.pos.round().x), (Point::ZERO, 9.0));
    game.kick(1, 8.0, 0.0)
        .cycle(&[(1, Command::Dash { power: 60.0, direction: 0.0 })])
        .kick(1, 50.0, 0.0);
    assert_eq!(game.0.mode, Mode::Foul(Foul::FreeKickFault, Left));
}

#[test]
fn an_untaken_restart_is_dropped_and_half_time_restores_stamina() {
    let mut game = game([0.0, 34.0], &[(1, [0.0, 30.0])]);
    game.0.mode = Mode::Restart(Restart::KickIn, Left);
    assert_eq!((game.next_call().0, game.0.time), (Mode::PlayOn, 100));
    (game.0.time, game.0.players[1].stamina.reserve) = (2999, 5.0);
    assert_eq!(
        (game.cycle(&[]).0.mode, game.0.players[1].stamina.reserve),
        (Mode::BeforeKickOff, 130_600.0)
    );
    assert_eq!(game.next_call().0, Mode::Restart(Restart::KickOff, Right));
}

#[test]
fn tackles_succeed_as_often_as_the_formula_says_and_hold_the_tackler_for_ten_cycles() {
    let wins = (0..4000).filter(|&seed| {
        let mut game = game([1.7, 0.9], &[(1, [0.0, 0.0])]);
        game.0.luck = Some(Luck(seed));
        game.cycle(&[(1, Command::Tackle(0.0))]).0.ball.vel != Point::ZERO
    });
    assert_abs_diff_eq!(wins.count() as f64 / 4000.0, 1.0 - 0.377_149 - 0.139_314, epsilon = 0.025);
    let mut game = game([30.0, 0.0], &[(1, [0.0, 0.0])]);
    game.cycle(&[(1, Command::Tackle(0.0))]);
    let dash = [(1, Command::Dash { power: 100.0, direction: 0.0 })];
    assert_eq!((2..20).find(|_| game.cycle(&dash).0.players[1].mover.pos.x > 0.0), Some(11));
}

#[test]
fn players_who_overlap_are_parted_about_their_midpoint() {
    let mut game = game([30.0, 0.0], &[(1, [0.0, 0.0]), (12, [1.0, 0.0])]);
    game.cycle(&[(1, Command::Dash { power: 100.0, direction: 0.0 })]);
    let [runner, other] = [1, 12].map(|index| game.0.players[index].mover);
    assert_abs_diff_eq!(
        [runner.pos.x, other.pos.x, runner.vel.x][..],
        [0.5, 1.1, -0.024][..],
        epsilon = 1e-6
    );
}

#[test]
fn offside_is_judged_before_the_runner_moves_and_the_kick_is_on_the_line() {
    let received = |runner: f64| {
        let players = [(1, [1.5, 0.0]), (2, [runner, 0.6]), (11, [50.0, 0.0]), (12, [10.0, 20.0])];
        let mut game = game([2.0, 0.0], &players);
        let dash = Command::Dash { power: 100.0, direction: 0.0 };
        game.cycle(&[(1, Command::Kick { power: 60.0, direction: 0.0 }), (2, dash)]);
        game.wait_for_ball(2).kick(2, 10.0, 0.0);
        game
    };
    assert_eq!(received(9.8).0.mode, Mode::PlayOn);
    let mut late = received(20.0);
    assert_eq!(late.next_call(), (Mode::Restart(Restart::FreeKick, Right), [10.0, 1.0]));
    assert!(late.0.players[2].mover.pos.x < 1.0);
}

#[test]
fn a_back_pass_gives_an_indirect_kick_where_it_was_caught_even_if_the_goalie_first_trapped_it() {
    let mut game = game([36.0, 3.0], &[(12, [35.5, 3.0]), (11, [46.0, 3.4]), (1, [30.0, 20.0])]);
    game.0.players[12].body = 0.0;
    game.kick(12, 40.0, 0.0)
        .wait_for_ball(11)
        .kick(11, 15.0, 0.0)
        .cycle(&[(11, Command::Catch(20.0))]);
    assert_eq!(game.0.mode, Mode::Foul(Foul::BackPass, Right));
    assert_eq!(game.next_call(), (Mode::Restart(Restart::IndirectFreeKick, Left), [45.0, 3.0]));
    // It cannot go straight in.
    game.0.players[1].mover.pos = game.0.ball.pos - point(0.5, 0.0);
    assert_eq!(game.kick(1, 100.0, 0.0).next_call().0, Mode::Restart(Restart::GoalKick, Right));
}

#[test]
fn a_fault_or_a_drop_ball_in_a_penalty_area_goes_to_its_corner() {
    let mut fault = game([-46.0, 2.0], &[(1, [-46.5, 2.0])]);
    fault.0.mode = Mode::Restart(Restart::FreeKick, Left);
    fault
        .kick(1, 8.0, 0.0)
        .cycle(&[(1, Command::Dash { power: 60.0, direction: 0.0 })])
        .kick(1, 50.0, 0.0);
    assert_eq!(fault.next_call(), (Mode::Restart(Restart::FreeKick, Right), [-36.0, 20.0]));
    let mut stuck = game([45.0, -3.0], &[(1, [36.0, -19.0])]);
    stuck.wait_until(|pitch| pitch.time == 100);
    assert_eq!(stuck.0.ball.pos.round(), point(36.0, -20.0));
    assert_abs_diff_eq!(
        stuck.0.players[1].mover.pos.distance(stuck.0.ball.pos),
        9.45,
        epsilon = 1e-9
    );
}

#[test]
fn a_goalie_dives_to_the_ball_and_carries_it() {
    let mut game = game([-47.4, 0.8], &[(0, [-48.0, 0.0])]);
    let goalie = game.cycle(&[(0, Command::Catch(50.0))]).0.players[0];
    assert_abs_diff_eq!(
        [goalie.mover.pos.distance(point(-48.0, 0.0)), goalie.body][..],
        [0.615, 53.13][..],
        epsilon = 0.01
    );
    game.cycle(&[(0, Command::Dash { power: 100.0, direction: 0.0 })]);
    assert_abs_diff_eq!(game.0.ball.pos.distance(point(-47.4, 0.8)), 0.6, epsilon = 1e-6);
    assert_eq!(game.0.mode, Mode::Restart(Restart::FreeKick, Left));
}

#[test]
fn a_player_stays_within_five_metres_of_the_pitch_and_cannot_run_before_a_kick_off() {
    let run = |mode| {
        let mut game = game([0.0, 0.0], &[(1, [-9.0, 33.0])]);
        (game.0.mode, game.0.players[1].body) = (mode, 90.0);
        let cycles = if mode == Mode::PlayOn { 20 } else { 3 };
        (0..cycles)
            .for_each(|_| _ = game.cycle(&[(1, Command::Dash { power: 100.0, direction: 0.0 })]));
        game.0.players[1].mover.pos.y
    };
    assert_eq!([Mode::PlayOn, Mode::BeforeKickOff].map(run), [39.0, 33.0]);
}

#[test]
fn of_two_who_kick_at_once_the_stronger_touched_it_last() {
    let restart = |left: f64, right: f64| {
        let mut game = game([0.0, 32.0], &[(1, [-0.5, 32.0]), (12, [0.5, 32.0])]);
        let kick = |power, direction| Command::Kick { power, direction };
        game.cycle(&[(1, kick(left, 90.0)), (12, kick(right, -90.0))]).next_call().0
    };
    assert_eq!(restart(50.0, 20.0), Mode::Restart(Restart::KickIn, Right));
    assert_eq!(restart(20.0, 50.0), Mode::Restart(Restart::KickIn, Left));
}

#[test]
fn a_sure_tackle_is_noisy_however_weak() {
    let error = |seed| {
        let mut game = game([0.5, 0.0], &[(1, [0.0, 0.0])]);
        game.0.luck = Some(Luck(seed));
        game.cycle(&[(1, Command::Tackle(180.0))]).0.ball.pos.distance(point(0.5, 0.0))
    };
    // It has no power backwards. Its noise is uniform up to 0.2 times (1 + the chance / 2).
    assert_abs_diff_eq!(
        (0..2000).map(error).filter(|&it| it < 0.4).fold(0.0, f64::max),
        0.3,
        epsilon = 0.02
    );
}
