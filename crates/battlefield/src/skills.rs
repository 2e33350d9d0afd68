//! What a pilot can do.

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Log, Luck, Percepts, Position, Setup, Skill, Skills, Truth};
use consa_logic::{Bindings, Term, sym, term};

use crate::helicopter::{Helicopter, MASKED, MISSILE_RANGE, Mode, UNMASKED};
use crate::sensors::Cockpit;
use crate::terrain::Terrain;
use crate::vehicle::{Vehicle, Vehicles};
use crate::{Battlefield, approach, cover, point, position, shot};

/// How far a missile flies in a frame. Its target must stay in view all the while.
const MISSILE_SPEED: f64 = 900.0;
const MISSILE_HIT: f64 = 0.7;
const SIDESTEP_SPEED: f64 = 50.0;
/// More positions than this would not fit in one term.
const MAX_POSITIONS: i64 = Term::MAX_SIZE as i64 / 6;

/// A skill's result, once it has one.
type Progress = Option<Result<Term, Term>>;

fn is_sidestep(skill: &Skill) -> bool {
    skill.action.name() == Some(sym!("sidestep"))
}

fn is_motion(skill: &Skill) -> bool {
    [sym!("fly_to"), sym!("mask"), sym!("unmask")].map(Some).contains(&skill.action.name())
}

pub(crate) fn run(
    (map, order, luck): (Res<Battlefield>, Res<Vehicles>, Res<Luck>),
    (agents, setup): (Res<Agents>, Res<Setup>),
    (mut truth, mut log): (ResMut<Truth>, ResMut<Log>),
    mut helicopters: Query<(
        &mut Skills,
        &mut Helicopter,
        &mut Position,
        &mut Cockpit,
        &mut Percepts,
    )>,
    mut vehicles: Query<&mut Vehicle>,
) {
    let now = log.now;
    for (agent, entity) in luck.in_turn(now, agents.living().collect()) {
        let Ok((mut skills, mut helicopter, mut here, mut cockpit, mut percepts)) =
            helicopters.get_mut(entity)
        else {
            continue;
        };
        let (me, steering) = (agents.name(agent), skills.0.iter().rposition(is_motion));
        // A sidestep goes with any masking and unmasking, and gives way to any flight.
        let is_flying = skills.0.iter().any(|skill| skill.action.name() == Some(sym!("fly_to")));
        let steering_across = skills.0.iter().rposition(is_sidestep).filter(|_| !is_flying);
        for (index, skill) in skills.0.iter_mut().enumerate() {
            let (action, before) = (skill.action.clone(), *here);
            let progress = match action.args() {
                [goal] if is_sidestep(skill) => match position(goal) {
                    _ if steering_across != Some(index) => Some(Err(term!("superseded"))),
                    Some(goal) => {
                        approach(&mut here, goal, SIDESTEP_SPEED).then(|| Ok(action.clone()))
                    }
                    None => Some(Err(term!("inapplicable", &action))),
                },
                _ if is_motion(skill) && steering != Some(index) => Some(Err(term!("superseded"))),
                _ if is_motion(skill) => fly(&action, &mut helicopter, &mut here),
                [name] if action.name() == Some(sym!("fire_at")) => {
                    let is_named = |&entity: &Entity| {
                        vehicles.get(entity).is_ok_and(|vehicle| *name == vehicle.name.into())
                    };
                    let target =
                        order.0.iter().position(is_named).filter(|&target| cockpit.tracks(target));
                    match target.and_then(|target| vehicles.get_mut(order.0[target]).ok()) {
                        None => Some(Err(term!("not_in_view", name))),
                        Some(mut vehicle) => {
                            let progress = guide_missile(
                                skill,
                                now.since(skill.started),
                                &mut helicopter,
                                here.distance(vehicle.position),
                            );
                            if matches!(progress, Some(Ok(_))) && vehicle.is_active() {
                                let hits = luck.happens(
                                    MISSILE_HIT,
                                    "missile.hit",
                                    now,
                                    [agent.0, index as u32, 0],
                                );
                                log.happened(shot(me, vehicle.name, hits));
                                if hits {
                                    vehicle.wreck(&setup, &mut truth);
                                }
                            }
                            progress
                        }
                    }
                }
                [_, _, _, _] if action.name() == Some(sym!("find_cover")) => Some(
                    find_cover(&action, &map.0.terrain, *here)
                        .ok_or_else(|| term!("inapplicable", &action)),
                ),
                // It is one of the world's own.
                _ => None,
            };
            let Some(result) = progress else { continue };
            if *here != before {
                percepts.0.push(cockpit.report_position(me, *here, now));
            }
            skill.finish(result, me, &mut log);
        }
    }
}

fn fly(action: &Term, helicopter: &mut Helicopter, here: &mut Position) -> Progress {
    let is_there = match action.args() {
        [goal, mode] => {
            let (Some(goal), Some(mode)) = (position(goal), Mode::named(mode)) else {
                return Some(Err(term!("inapplicable", action)));
            };
            helicopter.settle_into(mode);
            approach(here, goal, mode.speed)
        }
        _ => helicopter.settle_into(if action.name() == Some(sym!("mask")) {
            MASKED
        } else {
            UNMASKED
        }),
    };
    is_there.then(|| Ok(action.clone()))
}

/// Launches a missile, and succeeds in the frame in which it arrives.
fn guide_missile(
    skill: &Skill,
    frames: u32,
    helicopter: &mut Helicopter,
    distance: f64,
) -> Progress {
    if frames == 0 {
        if distance > MISSILE_RANGE {
            return Some(Err(term!("too_far")));
        }
        let Some(left) = helicopter.missiles.checked_sub(1) else {
            return Some(Err(term!("no_missiles")));
        };
        helicopter.missiles = left;
    }
    (f64::from(frames + 1) * MISSILE_SPEED >= distance).then(|| Ok(skill.action.clone()))
}

/// Reads the map. It goes by where the pilot believes the target to be.
fn find_cover(action: &Term, terrain: &Terrain, here: Position) -> Option<Term> {
    let [target, count, spacing, wanted] = action.args() else { return None };
    let count = count.as_i64().filter(|count| (0..=MAX_POSITIONS).contains(count))? as usize;
    let spacing = spacing.as_f64().filter(|spacing| (0.0..=1e6).contains(spacing))?;
    let points = Term::list(
        cover::choose(terrain, here, position(target)?, count, spacing).into_iter().map(point),
    );
    let mut env = Bindings::new(action.variables());
    env.unify(wanted, &points).then(|| env.resolve(action))
}
