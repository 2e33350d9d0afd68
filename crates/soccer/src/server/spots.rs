//! Where the referee puts the ball and the players.

use super::landmarks::MARGIN;
use super::{Mover, PLAYER, Pitch, Restart, Side};
use crate::geometry::{
    CIRCLE, HALF_LENGTH, PENALTY_AREA, Point, is_in_penalty_area, is_on_pitch, point, within_pitch,
};

/// The far corner of the right goal area from its goal.
pub(super) const GOAL_AREA: Point = point(HALF_LENGTH - 5.5, 9.16);
/// How far the centres of those who may not take a restart are kept from the ball.
const CLEARANCE: f64 = CIRCLE + PLAYER.radius;

fn is_in_a_goal_area(place: Point) -> bool {
    place.x.abs() >= GOAL_AREA.x && place.y.abs() <= GOAL_AREA.y
}

/// A place in a side's own penalty area goes to the nearer corner of that.
pub(super) fn out_of_penalty_area(side: Side, place: Point) -> Point {
    let is_inside = is_in_penalty_area(-place * side.sign());
    if is_inside { (PENALTY_AREA + point(-1e-9, 1e-9)).copysign(place) } else { place }
}

pub(super) fn out_of_goal_area(place: Point) -> Point {
    if is_in_a_goal_area(place) { place.with_x(GOAL_AREA.x.copysign(place.x)) } else { place }
}

pub(super) fn offside_spot(mark: Point) -> Point {
    let is_deep = is_in_a_goal_area(mark) || mark.x.abs() > HALF_LENGTH;
    if is_deep { GOAL_AREA.copysign(mark) } else { within_pitch(mark, 1.0) }
}

/// After an offside, those of the side who are beyond the ball go well back from it.
pub(super) fn send_back(pitch: &mut Pitch, side: Side) {
    let line = pitch.ball.pos.x;
    for player in pitch.players[side.players()].iter_mut().filter(|it| it.is_active) {
        if (player.mover.pos.x - line) * side.sign() > 0.0 {
            player.mover = Mover::at(player.mover.pos.with_x(line - CIRCLE * side.sign()));
        }
    }
}

pub(super) fn hold_in_field(pitch: &mut Pitch) {
    for player in pitch.players.iter_mut().filter(|it| it.is_active) {
        let held = within_pitch(player.mover.pos, -MARGIN);
        if held != player.mover.pos {
            player.mover = Mover::at(held);
        }
    }
}

/// Keeps the opponents away from a restart, and everyone in their own half for a kick-off.
pub(super) fn keep_clear(pitch: &mut Pitch, kind: Restart, side: Side) {
    for index in 0..pitch.players.len() {
        let (own, place) = (Side::of(index), &mut pitch.players[index].mover.pos);
        if kind == Restart::KickOff && place.x * own.sign() > 0.0 {
            place.x = -own.sign();
        }
        if own != side && kind == Restart::GoalKick && is_in_penalty_area(*place * own.sign()) {
            place.x = (PENALTY_AREA.x - 1.0) * own.sign();
        } else if own != side && kind != Restart::GoalKick {
            stand_back(pitch, index);
        }
    }
}

pub(super) fn stand_back(pitch: &mut Pitch, index: usize) {
    let (ball, player) = (pitch.ball.pos, &mut pitch.players[index]);
    let (offset, home) = (player.mover.pos - ball, point(-Side::of(index).sign(), 0.0));
    if player.is_active && offset.length() < CLEARANCE {
        // One who would be put off the pitch goes towards its middle.
        let outward = ball + offset.normalize_or(home) * CLEARANCE;
        let inward = ball - ball.normalize_or(-home) * CLEARANCE;
        player.mover = Mover::at(if is_on_pitch(outward, 0.0) { outward } else { inward });
    }
}
