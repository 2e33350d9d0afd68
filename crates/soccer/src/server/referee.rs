//! The laws of the game.

#[cfg(test)]
mod tests;

use super::mode::Foul;
use super::spots::{
    GOAL_AREA, hold_in_field, keep_clear, offside_spot, out_of_goal_area, out_of_penalty_area,
    send_back, stand_back,
};
use super::{BALL, Mode, Mover, Pitch, Player, Restart, Side, Stamina, state};
use crate::geometry::{
    HALF_GOAL, HALF_LENGTH, HALF_WIDTH, Point, is_in_penalty_area, point, within_pitch,
};

/// How long play stops before a kick-off, and after a foul. The clock runs on.
const STOPPAGE: u32 = 5;
/// After this long, an untaken restart or a stuck ball is dropped.
const DROP_AFTER: u32 = 100;
const STUCK_WITHIN: f64 = 3.0;
/// An offside player who tries to play the ball from this near is called.
const OFFSIDE_REACH: f64 = 2.5;
/// The ball must go this far between teammates to count as a pass.
pub(crate) const LEAST_PASS: f64 = 3.0;

#[derive(Clone)]
pub(crate) struct Referee {
    pub(crate) goals: [u32; 2],
    pub(crate) passes: [u32; 2],
    pub(crate) catches: [u32; 2],
    /// The cycles of a half, if the match has two.
    half: Option<u32>,
    /// When the mode began.
    since: u32,
    /// Where the ball was a cycle ago.
    ball: Point,
    /// Where the ball has stayed, and since when.
    stuck: (Point, u32),
    /// Who last touched the ball in any way.
    toucher: Option<usize>,
    /// Who last played it on purpose and alone, and where.
    player: Option<(usize, Point)>,
    /// Who took the last restart, while nobody else has touched it, and whether it has dashed since.
    taker: Option<(usize, bool)>,
    /// Who last played it, and who else before that. Neither is known once both sides have touched it at once.
    passers: [Option<usize>; 2],
    /// Whether it has been played by nobody but the taker of an indirect free kick.
    is_indirect: bool,
    /// Who stood offside when a teammate last played it, each with its place moved back to the offside line.
    offside: Vec<(usize, Point)>,
}

/// Something for the record. Players are by their places on the pitch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    /// For this side, off this player.
    Goal(Side, Option<usize>),
    Catch(usize),
    Foul(Foul, usize),
    HalfTime,
    DropBall,
}

impl Referee {
    pub(crate) fn new(pitch: &Pitch, half: Option<u32>) -> Self {
        let (goals, passes, catches, since, toucher, player, taker, offside) = Default::default();
        let ball = pitch.ball.pos;
        Self {
            goals,
            passes,
            catches,
            half,
            since,
            ball,
            stuck: (ball, 0),
            toucher,
            player,
            taker,
            passers: [None; 2],
            is_indirect: false,
            offside,
        }
    }

    /// Rules on the cycle that has just run.
    pub(crate) fn rule(&mut self, pitch: &mut Pitch, calls: &mut Vec<Call>) {
        let waited = pitch.time - self.since;
        let is_second_half = self.half.is_some_and(|half| pitch.time >= half);
        match pitch.mode {
            _ if self.half == Some(pitch.time) => {
                pitch.players.iter_mut().for_each(|player| player.stamina = Stamina::default());
                self.stop(pitch, Mode::BeforeKickOff, Point::ZERO);
                calls.push(Call::HalfTime);
            }
            Mode::BeforeKickOff if waited >= STOPPAGE => {
                self.restart(
                    pitch,
                    Restart::KickOff,
                    Side::BOTH[usize::from(is_second_half)],
                    Point::ZERO,
                );
            }
            Mode::Goal(side) if waited >= STOPPAGE => {
                self.restart(pitch, Restart::KickOff, side.other(), Point::ZERO)
            }
            Mode::Foul(kind, side) if waited >= STOPPAGE => {
                let is_indirect = kind == Foul::BackPass;
                let kick = if is_indirect { Restart::IndirectFreeKick } else { Restart::FreeKick };
                self.restart(pitch, kick, side.other(), pitch.ball.pos);
                self.is_indirect = is_indirect;
            }
            Mode::Foul(Foul::Offside, side) => send_back(pitch, side),
            Mode::PlayOn | Mode::Restart(..) => self.watch(pitch, calls),
            _ => {}
        }
        if let Mode::Restart(kind, side) = pitch.mode {
            keep_clear(pitch, kind, side);
        }
        hold_in_field(pitch);
        self.ball = pitch.ball.pos;
    }

    fn watch(&mut self, pitch: &mut Pitch, calls: &mut Vec<Call>) {
        let foul = self.foul(pitch);
        self.note_touches(pitch, foul.is_none());
        let catcher = pitch
            .active()
            .find(|(_, player)| player.state & state::CATCH != 0)
            .map(|(index, _)| index);
        if let Some((kind, offender, spot)) = foul {
            self.stop(pitch, Mode::Foul(kind, Side::of(offender)), within_pitch(spot, 0.0));
            calls.push(Call::Foul(kind, offender));
        } else if let Some(catcher) = catcher {
            let moves = pitch.players[catcher].moves;
            self.restart(pitch, Restart::FreeKick, Side::of(catcher), pitch.ball.pos);
            (pitch.players[catcher].moves, pitch.catcher) = (moves, Some(catcher));
            self.catches[Side::of(catcher) as usize] += 1;
            calls.push(Call::Catch(catcher));
        } else if !self.call_out(pitch, calls) {
            self.keep_moving(pitch, calls);
        }
    }

    /// An offence in this cycle, its offender, and where the free kick is to be.
    fn foul(&self, pitch: &Pitch) -> Option<(Foul, usize, Point)> {
        let offence = |(index, player): (usize, &Player)| {
            let (ball, side) = (self.ball, Side::of(index));
            let tries = player.state & (state::FAILED_KICK | state::TACKLE) != 0
                && player.was_at.distance(ball) <= OFFSIDE_REACH;
            let has_touched = player.has_played() || player.state & state::BALL_COLLISION != 0;
            let has_dashed = |(taker, has_dashed): (usize, bool)| {
                taker == index && (has_dashed || player.state & state::DASH != 0)
            };
            let mark = self.offside.iter().find(|mark| mark.0 == index && (has_touched || tries));
            let (kind, spot) = match mark {
                Some(&(_, spot)) => (Foul::Offside, offside_spot(spot)),
                None if pitch.catcher == Some(index) && !is_in_area_of(side, pitch.ball.pos) => {
                    (Foul::CatchFault, pitch.ball.pos)
                }
                None if player.state & state::CATCH != 0 => {
                    self.is_back_pass(index).then(|| (Foul::BackPass, out_of_goal_area(ball)))?
                }
                None if has_touched && self.taker.is_some_and(has_dashed) => {
                    (Foul::FreeKickFault, out_of_penalty_area(side, ball))
                }
                None => return None,
            };
            Some((kind, index, spot))
        };
        pitch.active().find_map(offence)
    }

    /// A goalie's own touch does not clear a teammate's pass, and nor does a deflection.
    fn is_back_pass(&self, goalie: usize) -> bool {
        let [last, before] = self.passers.map(|it| it.map(Side::of));
        let own = Some(Side::of(goalie));
        last == own && (self.passers[0] != Some(goalie) || before.is_none() || before == own)
    }

    fn note_touches(&mut self, pitch: &mut Pitch, is_fair: bool) {
        if let Some((taker, has_dashed)) = &mut self.taker {
            *has_dashed |= pitch.players[*taker].state & state::DASH != 0;
        }
        let touches = |player: &Player| {
            player.has_played()
                || player.state & state::BALL_COLLISION != 0 && pitch.mode == Mode::PlayOn
        };
        let touchers: Vec<usize> =
            pitch.active().filter(|(_, player)| touches(player)).map(|(index, _)| index).collect();
        // Of several at once, the strongest counts as the last.
        let force = |index: &usize| pitch.players[*index].force;
        let strongest = touchers.iter().max_by(|a, b| force(a).total_cmp(&force(b)));
        let Some(&toucher) = strongest else { return };
        let (side, has_played) = (Side::of(toucher), pitch.players[toucher].has_played());
        if let Some((passer, from)) =
            self.player.filter(|_| has_played && is_fair && touchers.len() == 1)
            && passer != toucher
            && Side::of(passer) == side
            && from.distance(self.ball) >= LEAST_PASS
        {
            self.passes[side as usize] += 1;
        }
        self.toucher = Some(toucher);
        if touchers.iter().any(|&other| Side::of(other) != side) {
            self.passers = [None; 2];
        } else if has_played && self.passers[0] != Some(toucher) {
            self.passers = [Some(toucher), self.passers[0]];
        }
        self.is_indirect &= self.taker.is_none_or(|(taker, _)| touchers == [taker]);
        self.taker.take_if(|(taker, _)| touchers != [*taker]);
        if has_played || self.player.is_some_and(|(player, _)| Side::of(player) != side) {
            self.player = (has_played && touchers.len() == 1).then_some((toucher, self.ball));
            self.offside.clear();
        }
        let restart = if let Mode::Restart(kind, _) = pitch.mode { Some(kind) } else { None };
        if has_played
            && touchers.len() == 1
            && !matches!(restart, Some(Restart::KickIn | Restart::CornerKick | Restart::GoalKick))
        {
            self.mark_offside(pitch, toucher);
        }
        if restart.is_some() {
            self.taker = self.taker.or(Some((toucher, false)));
            if restart != Some(Restart::GoalKick) {
                (pitch.mode, self.stuck) = (Mode::PlayOn, (pitch.ball.pos, pitch.time));
            }
        }
    }

    fn mark_offside(&mut self, pitch: &Pitch, kicker: usize) {
        let side = Side::of(kicker);
        let depth = |index: usize| pitch.players[index].was_at.x * side.sign();
        let on_pitch = |side: Side| side.players().filter(|&index| pitch.players[index].is_active);
        let mut defenders: Vec<f64> = on_pitch(side.other()).map(depth).collect();
        defenders.sort_by(|a, b| b.total_cmp(a));
        let line = defenders.get(1).copied().unwrap_or(0.0).max(self.ball.x * side.sign()).max(0.0);
        let beyond = on_pitch(side).filter(|&index| index != kicker && depth(index) > line);
        let mark = |index: usize| (index, point(line * side.sign(), pitch.players[index].was_at.y));
        self.offside.extend(beyond.map(mark));
    }

    /// Whether the ball has left the pitch, for a goal or a restart.
    fn call_out(&mut self, pitch: &mut Pitch, calls: &mut Vec<Call>) -> bool {
        let (ball, last) = (pitch.ball.pos, self.toucher.map(Side::of));
        let (end, edge) = (HALF_LENGTH + BALL.radius, HALF_WIDTH + BALL.radius);
        let attackers = if ball.x > 0.0 { Side::Left } else { Side::Right };
        let corner = |x: f64, y: f64| point(x.copysign(ball.x), y.copysign(ball.y));
        if ball.x.abs() > end {
            let share = (end - self.ball.x.abs()) / (ball.x.abs() - self.ball.x.abs());
            if self.ball.lerp(ball, share).y.abs() <= HALF_GOAL + 0.06 && !self.is_indirect {
                self.goals[attackers as usize] += 1;
                calls.push(Call::Goal(attackers, self.toucher));
                self.stop(pitch, Mode::Goal(attackers), ball);
            } else if last == Some(attackers.other()) {
                self.restart(
                    pitch,
                    Restart::CornerKick,
                    attackers,
                    corner(HALF_LENGTH - 1.0, HALF_WIDTH - 1.0),
                );
            } else {
                self.restart(
                    pitch,
                    Restart::GoalKick,
                    attackers.other(),
                    corner(GOAL_AREA.x, GOAL_AREA.y),
                );
            }
        } else if ball.y.abs() > edge {
            self.restart(
                pitch,
                Restart::KickIn,
                last.unwrap_or(attackers).other(),
                within_pitch(ball, 0.0),
            );
        }
        ball.x.abs() > end || ball.y.abs() > edge
    }

    /// Resumes play once a goal kick is out of the area, and drops a ball that is going nowhere.
    fn keep_moving(&mut self, pitch: &mut Pitch, calls: &mut Vec<Call>) {
        let ball = pitch.ball.pos;
        if let Mode::Restart(Restart::GoalKick, side) = pitch.mode
            && !is_in_penalty_area(-ball * side.sign())
        {
            pitch.mode = Mode::PlayOn;
        }
        if pitch.mode == Mode::PlayOn && ball.distance(self.stuck.0) > STUCK_WITHIN {
            self.stuck = (ball, pitch.time);
        } else if pitch.time - self.stuck.1 >= DROP_AFTER && self.half.is_some() {
            let spot = Side::BOTH.into_iter().fold(ball, |it, side| out_of_penalty_area(side, it));
            self.stop(pitch, Mode::PlayOn, spot);
            (0..pitch.players.len()).for_each(|index| stand_back(pitch, index));
            calls.push(Call::DropBall);
        }
    }

    fn restart(&mut self, pitch: &mut Pitch, kind: Restart, side: Side, spot: Point) {
        self.stop(pitch, Mode::Restart(kind, side), spot);
    }

    fn stop(&mut self, pitch: &mut Pitch, mode: Mode, spot: Point) {
        (pitch.mode, pitch.ball, pitch.catcher) = (mode, Mover::at(spot), None);
        pitch.players.iter_mut().for_each(|player| player.moves = 0);
        (self.since, self.stuck) = (pitch.time, (spot, pitch.time));
        (self.player, self.taker, self.passers, self.is_indirect) = Default::default();
        self.offside.clear();
    }
}

fn is_in_area_of(side: Side, ball: Point) -> bool {
    is_in_penalty_area((-ball * side.sign()).move_towards(point(HALF_LENGTH, 0.0), BALL.radius))
}
