//! What a pilot perceives. Sensors report changes that matter, not every metre.

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Log, Luck, Percept, Percepts, Position};
use consa_logic::{Frame, Strength, Sym, term};
use consa_mind::AgentId;

use crate::helicopter::Helicopter;
use crate::vehicle::{State, Vehicle, Vehicles};
use crate::{Battlefield, point};

/// A pilot's own position is reported this often in flight, and whenever it stops.
const POSITION_STEP: f64 = 500.0;
/// A vehicle in view is reported again once it has moved this far.
pub(crate) const TRACK_STEP: f64 = 250.0;
/// The standard deviation of a reported position, for each metre of distance.
const NOISE: f64 = 0.015;
/// The chance, in each frame, of noticing a vehicle: close by, and at the limit of sight.
const NOTICE: [f64; 2] = [0.9, 0.2];
/// How near a pilot must be to see a teammate go down.
const WITNESS_RANGE: f64 = 1_500.0;

/// What a pilot's sensors last reported.
#[derive(Component, Clone, Default)]
pub(crate) struct Cockpit {
    reported: Option<Position>,
    last_frame: Option<Position>,
    missiles: Option<u32>,
    /// One for each vehicle.
    contacts: Vec<Contact>,
}

#[derive(Clone, Copy, Default)]
enum Contact {
    #[default]
    Unseen,
    /// In view, and really here when it was last reported.
    Tracked(Position),
    KnownWreck,
}

pub(crate) fn look(
    (map, order, luck): (Res<Battlefield>, Res<Vehicles>, Res<Luck>),
    (agents, log): (Res<Agents>, Res<Log>),
    vehicles: Query<&Vehicle>,
    helicopters: Query<(&Helicopter, &Position)>,
    mut cockpits: Query<(&mut Cockpit, &mut Percepts)>,
    mut mourned: ResMut<Mourned>,
) {
    let (now, terrain) = (log.now, &map.0.terrain);
    mourned.0.resize(agents.all().count(), false);
    let just_lost = agents.all().filter(|&(agent, _)| {
        !agents.is_alive(agent) && !std::mem::replace(&mut mourned.0[agent.index()], true)
    });
    let just_lost: Vec<(AgentId, (&Helicopter, &Position))> = just_lost
        .filter_map(|(agent, entity)| Some((agent, helicopters.get(entity).ok()?)))
        .collect();
    for (agent, entity) in agents.living() {
        let (Ok((helicopter, &here)), Ok((mut cockpit, mut percepts))) =
            (helicopters.get(entity), cockpits.get_mut(entity))
        else {
            continue;
        };
        let (me, eye, percepts) = (agents.name(agent), (here, helicopter.height), &mut percepts.0);
        let is_still = cockpit.last_frame.replace(here) == Some(here);
        if cockpit.reported.is_none_or(|reported| {
            reported.distance(here) >= POSITION_STEP || is_still && reported != here
        }) {
            percepts.push(cockpit.report_position(me, here, now));
        }
        if cockpit.missiles.replace(helicopter.missiles) != Some(helicopter.missiles) {
            percepts.push(Percept::in_view(
                term!("missiles", me, helicopter.missiles),
                Strength::High,
                now,
            ));
        }
        for &(teammate, (wreck, &there)) in &just_lost {
            if here.distance(there) <= WITNESS_RANGE && terrain.is_clear(eye, (there, wreck.height))
            {
                percepts.push(Percept::glimpse(term!("lost", agents.name(teammate)), now));
            }
        }
        cockpit.contacts.resize(order.0.len(), Contact::Unseen);
        for ((index, vehicle), contact) in (0..)
            .zip(order.0.iter().filter_map(|&entity| vehicles.get(entity).ok()))
            .zip(&mut cockpit.contacts)
        {
            let distance = here.distance(vehicle.position);
            let is_visible = vehicle.state != State::Hidden
                && distance <= helicopter.sight_now()
                && terrain.is_clear(eye, vehicle.viewpoint());
            let notices = || {
                luck.happens(
                    NOTICE[0] + (NOTICE[1] - NOTICE[0]) * distance / helicopter.sight_now(),
                    "pilot.notice",
                    now,
                    [agent.0, index, 0],
                )
            };
            let sees = || term!("sees", me, vehicle.name);
            match *contact {
                Contact::KnownWreck => continue,
                Contact::Unseen if !is_visible || !notices() => continue,
                Contact::Tracked(_) if !is_visible || !vehicle.is_active() => {
                    percepts.push(Percept::Gone(sees()))
                }
                Contact::Tracked(reported) if reported.distance(vehicle.position) < TRACK_STEP => {
                    continue;
                }
                _ => {}
            }
            *contact = if !is_visible {
                Contact::Unseen
            } else if !vehicle.is_active() {
                percepts.push(Percept::glimpse(term!("destroyed", vehicle.name), now));
                Contact::KnownWreck
            } else {
                let error = luck.normal_pair("pilot.error", now, [agent.0, index]);
                let seems = Position([0, 1].map(|axis| {
                    (vehicle.position.0[axis] + error[axis] * NOISE * distance).round()
                }));
                percepts.extend([
                    Percept::in_view(sees(), Strength::Medium, now),
                    Percept::glimpse(term!("spotted", vehicle.name, point(seems)), now),
                ]);
                Contact::Tracked(vehicle.position)
            };
        }
    }
}

impl Cockpit {
    pub(crate) fn report_position(&mut self, pilot: Sym, here: Position, now: Frame) -> Percept {
        self.reported = Some(here);
        Percept::in_view(term!("position", pilot, point(here)), Strength::High, now)
    }

    /// Whether the pilot has the vehicle with this index in view.
    pub(crate) fn tracks(&self, vehicle: usize) -> bool {
        matches!(self.contacts.get(vehicle), Some(Contact::Tracked(_)))
    }
}

/// For each pilot, whether its loss has been seen to.
#[derive(Resource, Clone, Default)]
pub(crate) struct Mourned(Vec<bool>);
