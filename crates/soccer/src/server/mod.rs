//! The match as rcssserver 19 runs it, with its default parameters and player type.
//!
//! Commands go in, and sights come out. Nothing here knows of minds or skills.

mod collision;
mod command;
mod landmarks;
mod mode;
mod mover;
mod physique;
#[cfg(test)]
mod recordings;
mod referee;
mod spots;
mod stamina;
mod vision;

use consa_engine::Luck;
use consa_logic::{Frame, Term, term};

pub(crate) use self::command::{CATCH_LENGTH, Command, Count, Counts, Orders, tackle_chance};
pub(crate) use self::landmarks::{FLAGS, LINES};
pub(crate) use self::mode::{Mode, Penalty, Restart};
pub(crate) use self::mover::{BALL, Mover, PLAYER};
pub(crate) use self::physique::{Physique, dash_share};
pub(crate) use self::referee::{Call, LEAST_PASS, Referee};
pub(crate) use self::stamina::Stamina;
pub(crate) use self::vision::{BodySense, FELT, Seen, Sight, Spotted, View};
use crate::geometry::{Point, point, rough_unit, unit, wrap};

/// The players on a side.
pub(crate) const ELEVEN: usize = 11;

/// Everything on the pitch. The left side's shirts 1 to 11 come first.
#[derive(Clone)]
pub(crate) struct Pitch {
    pub(crate) ball: Mover,
    pub(crate) players: [Player; 2 * ELEVEN],
    pub(crate) mode: Mode,
    /// The goalie who holds the ball.
    pub(crate) catcher: Option<usize>,
    /// The cycles that have run.
    pub(crate) time: u32,
    /// With none, there is no noise, and what has an even chance or better happens.
    pub(crate) luck: Option<Luck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Player {
    pub(crate) is_active: bool,
    pub(crate) is_goalie: bool,
    pub(crate) mover: Mover,
    pub(crate) body: f64,
    /// Relative to the body.
    pub(crate) neck: f64,
    pub(crate) view: View,
    /// The cycles since it last saw.
    pub(crate) blind_for: u32,
    pub(crate) stamina: Stamina,
    /// The cycles for which a tackle keeps it down, and for which it may not catch.
    pub(crate) frozen: u32,
    pub(crate) catch_ban: u32,
    /// How many more times it may move with a ball that it has caught.
    pub(crate) moves: u32,
    /// What befell it in this cycle, as [`state`] bits.
    pub(crate) state: u32,
    pub(crate) counts: Counts,
    /// Where it stood before this cycle, and how hard it has played the ball in it.
    pub(crate) was_at: Point,
    pub(crate) force: f64,
}

/// The bits of a player's state in a game log.
pub(crate) mod state {
    pub(crate) const ACTIVE: u32 = 0x1;
    pub(crate) const KICK: u32 = 0x2;
    pub(crate) const FAILED_KICK: u32 = 0x4;
    pub(crate) const GOALIE: u32 = 0x8;
    pub(crate) const CATCH: u32 = 0x10;
    pub(crate) const FAILED_CATCH: u32 = 0x20;
    pub(crate) const BALL_COLLISION: u32 = 0x400;
    pub(crate) const PLAYER_COLLISION: u32 = 0x800;
    pub(crate) const TACKLE: u32 = 0x1000;
    /// Its tackle missed.
    pub(crate) const MISSED: u32 = 0x2000;
    /// Not logged: it dashed.
    pub(crate) const DASH: u32 = 0x1000_0000;
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(crate) fn of(player: usize) -> Self {
        Self::BOTH[player / ELEVEN]
    }

    pub(crate) fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// As `side` has it, for whom `Left` is its own.
    pub(crate) fn seen_by(self, side: Self) -> Self {
        if self == side { Self::Left } else { Self::Right }
    }

    /// Its name in a world.
    pub(crate) fn term(self) -> Term {
        if self == Self::Left { term!("left") } else { term!("right") }
    }

    pub(crate) fn letter(self) -> &'static str {
        ["l", "r"][self as usize]
    }

    pub(crate) fn lettered(letter: &str) -> Option<Self> {
        Self::BOTH.into_iter().find(|side| side.letter() == letter)
    }

    /// 1 for the side that attacks +x. Multiplying by it turns the pitch to that side's view.
    pub(crate) fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub(crate) fn players(self) -> std::ops::Range<usize> {
        self as usize * ELEVEN..(self as usize + 1) * ELEVEN
    }
}

impl Player {
    /// Whether it played the ball on purpose in this cycle.
    pub(crate) fn has_played(&self) -> bool {
        let is_tackle = self.state & (state::TACKLE | state::MISSED) == state::TACKLE;
        self.state & (state::KICK | state::CATCH) != 0 || is_tackle
    }
}

impl Pitch {
    /// An empty pitch, with every player on the bench.
    pub(crate) fn new(luck: Option<Luck>) -> Self {
        let players = std::array::from_fn(|index| Player {
            mover: Mover::at(bench(index)),
            blind_for: u32::MAX,
            ..Player::default()
        });
        Self { ball: Mover::default(), players, mode: Mode::PlayOn, catcher: None, time: 0, luck }
    }

    /// The players who are on the pitch, with their places in [`Self::players`].
    pub(crate) fn active(&self) -> impl Iterator<Item = (usize, &Player)> {
        self.players.iter().enumerate().filter(|(_, player)| player.is_active)
    }

    /// Takes a player off for good.
    pub(crate) fn bench(&mut self, index: usize) {
        (self.players[index].is_active, self.players[index].mover) =
            (false, Mover::at(bench(index)));
    }

    /// Runs one cycle, up to where the referee rules.
    pub(crate) fn step(&mut self, orders: &[Orders; 2 * ELEVEN]) {
        let mut turns = [0.0; 2 * ELEVEN];
        for (index, orders) in orders.iter().enumerate() {
            let player = &mut self.players[index];
            (player.state, player.catch_ban) = (0, player.catch_ban.saturating_sub(1));
            (player.was_at, player.force) = (player.mover.pos, 0.0);
            if player.is_active {
                turns[index] = self.obey(index, orders);
            }
        }
        // A ball that has been caught stays so, whoever kicked it in the same cycle.
        if self.players.iter().any(|player| player.state & state::CATCH != 0) {
            self.ball = Mover::at(self.ball.pos);
        }
        // Before a kick-off, players turn on the spot.
        let (dice, is_still) = (self.dice(), self.mode == Mode::BeforeKickOff);
        self.ball.advance(&BALL, |speed| dice.noise(2 * ELEVEN, 0, speed));
        for (index, player) in self.players.iter_mut().enumerate().filter(|(_, it)| it.is_active) {
            if is_still {
                player.mover = Mover::at(player.mover.pos);
            }
            player.mover.advance(&PLAYER, |speed| dice.noise(index, 0, speed));
            player.body = wrap(player.body + turns[index]);
            player.stamina.recover();
            player.blind_for = player.blind_for.saturating_add(1);
        }
        self.collide();
        if let Some(catcher) = self.catcher.map(|index| &self.players[index]) {
            let hands = unit(catcher.body) * (PLAYER.radius + BALL.radius);
            self.ball = Mover::at(catcher.mover.pos + hands);
        }
        self.time += 1;
    }

    fn dice(&self) -> Dice {
        Dice(self.luck, Frame(self.time))
    }
}

fn bench(index: usize) -> Point {
    point(-3.0 * (index % ELEVEN + 1) as f64 * Side::of(index).sign(), -37.0)
}

/// One cycle's draws, each keyed by an object and a purpose.
#[derive(Clone, Copy)]
struct Dice(Option<Luck>, Frame);

impl Dice {
    /// From 0 to 1.
    fn uniform(self, object: usize, purpose: u32, index: u32) -> f64 {
        self.0.map_or(0.5, |luck| luck.uniform("soccer", self.1, [object as u32, purpose, index]))
    }

    /// A vector with a uniform direction, and a length uniform from 0 to `most`.
    fn noise(self, object: usize, purpose: u32, most: f64) -> Point {
        if self.0.is_none() || most < 1e-5 {
            return Point::ZERO;
        }
        // One draw has bits enough for both: its whole degrees, and what is left over.
        let draw = 360.0 * self.uniform(object, purpose, 0);
        let degrees = f64::from(draw as u32);
        rough_unit(degrees) * most * (draw - degrees)
    }
}
