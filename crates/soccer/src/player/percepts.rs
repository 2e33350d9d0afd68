//! What a player's picture comes to for its mind. Only changes are reported, and those with some
//! hysteresis, so that noise neither wakes a mind nor makes it dither.

use consa_engine::Percept;
use consa_logic::{Frame, Key, Strength, Sym, Term, sym, term};
use rustc_hash::FxHashSet;

use super::crowd::known;
use super::model::Model;
use crate::geometry::{GOAL, is_in_penalty_area};
use crate::server::{Mode, Restart, Side};

/// One who is going for the ball gives up only when a teammate seems this many cycles quicker.
const STUBBORNNESS: f64 = 3.0;
/// The cycles for which the taker of a restart looks about, while the others take their places.
const RESTART_PAUSE: u32 = 15;
/// How far the ball must pass the edge of a band, in metres, to be taken to have left it.
const BAND_SLACK: f64 = 1.0;
/// A sighting from within this distance is precise, and is held at high strength while it is fresh.
const CLOSE: f64 = 20.0;
/// How far beyond the ball, from its own goal, a player is out of position.
const STRAY: f64 = 6.0;
/// A player takes stock of who is near it this often, in cycles.
const GLANCE: u32 = 10;
/// The time left is told in steps of so many cycles, and stamina in steps of so much.
const TICK: u32 = 10;
const BREATH: f64 = 250.0;

/// What the world asks of the sensors.
pub(crate) struct Senses<'a> {
    /// The edges of the bands of distance from a player's own goal, ascending.
    pub(crate) bands: &'a [f64],
    /// The player's side's names, by shirt.
    pub(crate) names: &'a [Sym],
    /// That side, as the world has it.
    pub(crate) side: Side,
    /// The predicates that the world reads.
    pub(crate) read: &'a FxHashSet<Key>,
    pub(crate) now: Frame,
    /// The cycles of normal time.
    pub(crate) cycles: u32,
}

/// What a mind was last told.
#[derive(Clone, Default)]
pub(crate) struct Reported {
    mode: Option<Mode>,
    band: Option<(usize, Strength)>,
    is_first: bool,
    has_ball: bool,
    is_astray: bool,
    goals: Option<[u32; 2]>,
    time_left: Option<u32>,
    stamina: Option<f64>,
}

impl Reported {
    pub(crate) fn update(
        &mut self,
        model: &Model,
        senses: &Senses<'_>,
        percepts: &mut Vec<Percept>,
    ) {
        let (me, now) = (senses.names[model.shirt], senses.now);
        self.read_board(model, senses, percepts);
        let has_news = self.mode.replace(model.mode) != Some(model.mode);
        if has_news {
            let mode = match model.mode.name() {
                (name, None) => Term::atom(name),
                (name, Some(side)) => Term::new(
                    Sym::new(name),
                    [if side == Side::Left { term!("us") } else { term!("them") }],
                ),
            };
            percepts.push(Percept::in_view(term!("mode", mode), Strength::High, now));
        }
        let can_kick = model.can_kick()
            && (!matches!(model.mode, Mode::Restart(..))
                || model.mode_age() >= RESTART_PAUSE && model.has_looked_about())
            && model.catch().is_none();
        if can_kick {
            percepts.push(Percept::in_view(
                term!("has_ball", me, model.options(senses.names)),
                Strength::High,
                now,
            ));
        } else if self.has_ball {
            percepts.push(Percept::Gone(term!("has_ball", me, Term::Var(0))));
        }
        self.has_ball = can_kick;
        let mut flag = |name: Sym, held: &mut bool, holds: bool| {
            if std::mem::replace(held, holds) != holds {
                let fact = Term::new(name, [me.into()]);
                percepts.push(if holds {
                    Percept::in_view(fact, Strength::High, now)
                } else {
                    Percept::Gone(fact)
                });
            }
        };
        let is_first = model.is_first(self.is_first);
        flag(sym!("first_to_ball"), &mut self.is_first, is_first);
        if model.knows_ball() {
            let beyond = model.pos.distance(-GOAL) - model.ball.pos.distance(-GOAL);
            let is_astray = beyond > if self.is_astray { 0.0 } else { STRAY };
            flag(sym!("out_of_position"), &mut self.is_astray, is_astray);
        }
        self.place_ball(model, senses, percepts);
    }

    /// The score, the time and its stamina, each only if the world reads it.
    fn read_board(&mut self, model: &Model, senses: &Senses<'_>, percepts: &mut Vec<Percept>) {
        let is_read = |name, arity| senses.read.contains(&Key::new(name, arity));
        let mut tell = |fact| percepts.push(Percept::in_view(fact, Strength::High, senses.now));
        if self.goals.replace(model.goals) != Some(model.goals) && is_read(sym!("goals"), 2) {
            let goals = |side: Side| model.goals[side.seen_by(senses.side) as usize];
            Side::BOTH.into_iter().for_each(|it| tell(term!("goals", it.term(), goals(it))));
        }
        let left = (senses.cycles + 1).saturating_sub(senses.now.0).next_multiple_of(TICK);
        if self.time_left.replace(left) != Some(left) && is_read(sym!("time_left"), 1) {
            tell(term!("time_left", left));
        }
        let level = model.stamina.level;
        if self.stamina.is_none_or(|told| (told - level).abs() >= BREATH) {
            let level = *self.stamina.insert((level / BREATH).round() * BREATH);
            is_read(sym!("stamina"), 2)
                .then(|| tell(term!("stamina", senses.names[model.shirt], level)));
        }
    }

    fn place_ball(&mut self, model: &Model, senses: &Senses<'_>, percepts: &mut Vec<Percept>) {
        let (bands, range) = (senses.bands, model.ball.pos.distance(-GOAL));
        let band_at = |range: f64| bands.partition_point(|&edge| edge < range);
        let was_close = self.band.is_some_and(|(_, strength)| strength == Strength::High);
        let strength = match model.ball.age {
            0..6 if model.ball_distance() < CLOSE + if was_close { 4.0 } else { 0.0 } => {
                Strength::High
            }
            _ if model.knows_ball() => Strength::Medium,
            _ => Strength::Low,
        };
        // A closer look owes nothing to what was made out from afar.
        let slack = if strength == Strength::High && !was_close { 0.0 } else { BAND_SLACK };
        let held = self.band.map(|(band, _)| band).filter(|&band| {
            !model.knows_ball() || (band_at(range - slack)..=band_at(range + slack)).contains(&band)
        });
        let Some(band) =
            held.or_else(|| (model.knows_ball() && !bands.is_empty()).then(|| band_at(range)))
        else {
            return;
        };
        if self.band.replace((band, strength)) != Some((band, strength)) {
            let from = band.checked_sub(1).map_or(0.0, |below| bands[below]);
            let fact =
                term!("ball_band", from, bands.get(band).copied().unwrap_or(2.0 * GOAL.x + 15.0));
            percepts.push(Percept::in_view(fact, strength, senses.now));
        }
    }
}

impl Model {
    /// Whether the player, of all its side, should go for the ball.
    fn is_first(&self, was_first: bool) -> bool {
        if !self.may_play() || !self.knows_ball() {
            return false;
        } else if matches!(self.mode, Mode::Penalty(..)) {
            return matches!(self.mode, Mode::Penalty(_, Side::Left));
        }
        // A restart in the penalty area is the goalie's, and the goalie's only.
        let is_goalies = matches!(
            self.mode,
            Mode::Restart(Restart::GoalKick | Restart::FreeKick | Restart::IndirectFreeKick, _)
        ) && is_in_penalty_area(-self.ball.pos);
        if self.is_goalie || is_goalies && self.mates[0].age < 50 {
            return self.is_goalie && is_goalies;
        }
        let has_mate_got_it = known(&self.mates)
            .any(|(_, mate)| mate.age < 2 && mate.pos.distance(self.ball.pos) < 1.0);
        self.can_kick()
            || !has_mate_got_it && self.lead() > if was_first { -STUBBORNNESS } else { 0.0 }
    }

    /// The teammates that it has lately seen within `range`, by shirt, with their distances. One
    /// who is at the ball, or next to whoever is, has its reasons.
    /// It takes stock of them only now and then.
    pub(crate) fn neighbours(
        &self,
        range: Option<f64>,
    ) -> Option<impl Iterator<Item = (usize, f64)>> {
        let range = (self.now + self.shirt as u32)
            .is_multiple_of(GLANCE)
            .then(|| range.unwrap_or_default())?;
        let is_settled = self.mode == Mode::PlayOn && self.ball_distance() > 3.0 * range;
        let lately = known(&self.mates).filter(move |(_, mate)| is_settled && mate.age < 6);
        let distances = lately.map(|(shirt, mate)| (shirt, mate.pos.distance(self.pos)));
        Some(distances.filter(move |&(_, distance)| distance < range))
    }
}
