//! The server's commands, and what each does. Directions are relative to the body.

use super::{BALL, Mode, Mover, PLAYER, Physique, Pitch, Restart, Side, View, dash_share, state};
use crate::geometry::{Point, bearing, is_in_penalty_area, unit, whole, within_pitch, wrap};

pub(crate) const CATCH_LENGTH: f64 = 1.2;
const BODY: Physique = Physique::STANDARD;
const CATCH_WIDTH: f64 = 1.0;
const CATCH_BAN: u32 = 5;
const TACKLE_CYCLES: u32 = 10;

/// One player's commands for one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orders {
    pub(crate) command: Option<Command>,
    pub(crate) turn_neck: Option<f64>,
    pub(crate) change_view: Option<View>,
}

/// The commands of which a player may give one a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    Dash {
        power: f64,
        direction: f64,
    },
    Turn(f64),
    Kick {
        power: f64,
        direction: f64,
    },
    Catch(f64),
    Tackle(f64),
    /// To a place as the player's own side sees the pitch.
    Move(Point),
}

/// How many commands of each kind the server has carried out for a player, in a game log's order.
pub(crate) type Counts = [u32; 12];

/// A place in [`Counts`].
#[derive(Clone, Copy, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Count {
    Kick,
    Dash,
    Turn,
    Catch,
    Move,
    TurnNeck,
    ChangeView,
    Say,
    Tackle,
}

impl Command {
    pub(crate) fn count(self) -> Count {
        match self {
            Self::Kick { .. } => Count::Kick,
            Self::Dash { .. } => Count::Dash,
            Self::Turn(_) => Count::Turn,
            Self::Catch(_) => Count::Catch,
            Self::Move(_) => Count::Move,
            Self::Tackle(_) => Count::Tackle,
        }
    }
}

/// The chance that a tackle reaches a ball at `offset`.
pub(crate) fn tackle_chance(offset: Point, body: f64) -> f64 {
    let ahead = unit(-body).rotate(offset);
    let sixth = |x: f64| (x * x) * (x * x) * (x * x);
    if ahead.x > 0.0 { (1.0 - sixth(ahead.x / 2.0) - sixth(ahead.y / 1.25)).max(0.0) } else { 0.0 }
}

impl Pitch {
    /// Carries out a player's orders, and gives the turn that its body is to make after it moves.
    pub(super) fn obey(&mut self, index: usize, orders: &Orders) -> f64 {
        let player = &mut self.players[index];
        if let Some(moment) = orders.turn_neck {
            player.neck = (player.neck + moment.clamp(-180.0, 180.0)).clamp(-90.0, 90.0);
            player.counts[Count::TurnNeck as usize] += 1;
        }
        if let Some(view) = orders.change_view {
            player.view = view;
            player.counts[Count::ChangeView as usize] += 1;
        }
        if player.frozen > 0 {
            player.frozen -= 1;
            return 0.0;
        }
        let Some(command) = orders.command else { return 0.0 };
        let turn = match command {
            Command::Kick { power, direction } => self.kick(index, power, direction),
            Command::Dash { power, direction } => self.dash(index, power, direction),
            Command::Turn(moment) => self.turn(index, moment),
            Command::Catch(direction) => self.catch(index, direction),
            Command::Move(place) => self.teleport(index, place),
            Command::Tackle(direction) => self.tackle(index, direction),
        };
        let player = &mut self.players[index];
        // A kick or a catch that misses the ball is not counted.
        let has_missed =
            matches!(command, Command::Kick { .. } | Command::Catch(_)) && !player.has_played();
        player.counts[command.count() as usize] += u32::from(!has_missed);
        turn
    }

    fn dash(&mut self, index: usize, power: f64, direction: f64) -> f64 {
        let (player, direction) = (&mut self.players[index], whole(direction.clamp(-180.0, 180.0)));
        let [left, right] = player
            .stamina
            .spend(power.clamp(0.0, 100.0))
            .map(|leg| BODY.dash_rate * leg * player.stamina.effort * dash_share(direction));
        player.mover.accel += unit(player.body + direction) * (left + right) / 2.0;
        player.state |= state::DASH;
        if left == right {
            0.0
        } else {
            ((left - right) * unit(direction).x / (2.0 * PLAYER.radius)).to_degrees()
        }
    }

    fn turn(&self, index: usize, moment: f64) -> f64 {
        let error = PLAYER.noise * (2.0 * self.dice().uniform(index, 1, 0) - 1.0);
        moment.clamp(-180.0, 180.0) * (1.0 + error) / BODY.stiffness(self.players[index].mover.vel)
    }

    /// Whether the mode lets a player play the ball.
    fn may_play(&self, index: usize) -> bool {
        matches!(self.mode, Mode::PlayOn)
            || matches!(self.mode, Mode::Restart(_, side) if side == Side::of(index))
    }

    /// Adds to the ball's acceleration, with noise that grows with the strain and the ball's speed.
    fn strike(&mut self, index: usize, accel: Point, noise: f64, strain: f64) {
        let pace = self.ball.vel.length() / (2.0 * BALL.max_speed * BALL.decay);
        let accel = accel + self.dice().noise(index, 2, noise * (1.0 + strain + pace));
        self.ball.accel += accel;
        (self.players[index].force, self.catcher) = (accel.length(), None);
    }

    fn kick(&mut self, index: usize, power: f64, direction: f64) -> f64 {
        let (player, power) = (self.players[index], power.clamp(-100.0, 100.0));
        let offset = self.ball.pos - player.mover.pos;
        if offset.length() > BODY.reach() || !self.may_play(index) {
            self.players[index].state |= state::FAILED_KICK;
            return 0.0;
        }
        let rate = BODY.kick_share(offset, player.body);
        let accel =
            unit(player.body + direction.clamp(-180.0, 180.0)) * BODY.kick_rate * power * rate;
        self.strike(index, accel, 0.001 * power.abs(), 1.0 - rate);
        self.players[index].state |= state::KICK;
        0.0
    }

    fn tackle(&mut self, index: usize, direction: f64) -> f64 {
        let (player, direction) = (self.players[index], direction.clamp(-180.0, 180.0));
        let offset = self.ball.pos - player.mover.pos;
        let chance = tackle_chance(offset, player.body);
        let is_won = self.may_play(index) && self.dice().uniform(index, 3, 0) < chance;
        if is_won {
            let aside = wrap(bearing(offset) - player.body).abs() / 180.0;
            let share = (1.0 - direction.abs() / 180.0) * (1.0 - aside / 2.0);
            self.strike(index, unit(player.body + direction) * 2.7 * share, 0.2, chance / 2.0);
        }
        self.players[index].state |= state::TACKLE | if is_won { 0 } else { state::MISSED };
        self.players[index].frozen = TACKLE_CYCLES - 1;
        0.0
    }

    fn catch(&mut self, index: usize, direction: f64) -> f64 {
        let (ball, is_live) = (self.ball.pos, self.mode == Mode::PlayOn);
        let player = &mut self.players[index];
        if player.is_goalie && is_live && player.catch_ban == 0 {
            player.catch_ban = CATCH_BAN;
            let reach =
                unit(-player.body - direction.clamp(-90.0, 90.0)).rotate(ball - player.mover.pos);
            if (0.0..=CATCH_LENGTH).contains(&reach.x) && reach.y.abs() <= CATCH_WIDTH / 2.0 {
                (player.state, player.moves) = (player.state | state::CATCH, 2);
                // It dives: it ends up beside the ball, and facing it.
                player.body = bearing(ball - player.mover.pos);
                player.mover = Mover::at(ball - unit(player.body) * (PLAYER.radius + BALL.radius));
                self.catcher = Some(index);
            }
        }
        0.0
    }

    fn teleport(&mut self, index: usize, place: Point) -> f64 {
        let (side, player) = (Side::of(index), &mut self.players[index]);
        let is_carrying = self.mode == Mode::Restart(Restart::FreeKick, side)
            && player.moves > 0
            && is_in_penalty_area(-place);
        if is_carrying || matches!(self.mode, Mode::BeforeKickOff | Mode::Goal(_)) {
            player.mover = Mover::at(within_pitch(place, 0.0) * side.sign());
        }
        player.moves -= u32::from(is_carrying);
        0.0
    }
}
