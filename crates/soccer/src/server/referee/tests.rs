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
