//! A helicopter's body, and the ways that it can fly.

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Halt, Height, Position, Setup, Truth};
use consa_logic::{Bindings, Cause, Frame, Stop, Term};
use consa_mind::{Logic, variable};

use crate::sensors::Cockpit;

/// The range of a missile.
pub(crate) const MISSILE_RANGE: f64 = 6_000.0;
/// How far a helicopter can rise or sink in a frame.
const CLIMB: f64 = 35.0;

#[derive(Component, Clone)]
pub(crate) struct Helicopter {
    /// Above the ground.
    pub(crate) height: f64,
    /// How easily it is noticed and hit, from 0 to 1.
    pub(crate) exposure: f64,
    pub(crate) sight: f64,
    pub(crate) missiles: u32,
}

/// A way to fly or hover. Speed is bought with exposure.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) speed: f64,
    pub(crate) height: f64,
    pub(crate) exposure: f64,
}

pub(crate) const MASKED: Mode = Mode { speed: 0.0, height: 5.0, exposure: 0.1 };
pub(crate) const UNMASKED: Mode = Mode { speed: 0.0, height: 140.0, exposure: 0.7 };

/// An entry of `helicopters`. It applies to each pilot `Me` for whom `when` holds, and later
/// entries win.
pub(crate) struct Kit {
    pub(crate) when: Option<Logic>,
    pub(crate) at: Option<Logic>,
    pub(crate) sight: Option<f64>,
    pub(crate) missiles: Option<u32>,
    pub(crate) variables: u32,
}

impl Mode {
    pub(crate) fn named(name: &Term) -> Option<Self> {
        let (speed, height, exposure) = match name.as_atom()?.as_str() {
            "high" => (140.0, 150.0, 1.0),
            "low" => (120.0, 60.0, 0.6),
            "contour" => (90.0, 25.0, 0.35),
            "noe" => (50.0, 8.0, 0.15),
            _ => return None,
        };
        Some(Self { speed, height, exposure })
    }
}

impl Helicopter {
    /// How far it can make out a vehicle. Near the ground, clutter halves that.
    pub(crate) fn sight_now(&self) -> f64 {
        self.sight * (0.5 + self.height / 200.0).min(1.0)
    }

    /// Moves towards a mode's height, and says whether it is there.
    pub(crate) fn settle_into(&mut self, mode: Mode) -> bool {
        let gap = mode.height - self.height;
        let is_there = gap.abs() <= CLIMB;
        self.height = if is_there { mode.height } else { self.height + CLIMB.copysign(gap) };
        // Cover comes only at the bottom of a descent.
        self.exposure = if is_there { mode.exposure } else { self.exposure.max(mode.exposure) };
        is_there
    }
}

/// Tells the radio and the world's goals how high each helicopter is.
pub(crate) fn hover(mut helicopters: Query<(&Helicopter, &mut Height)>) {
    helicopters.iter_mut().for_each(|(helicopter, mut height)| height.0 = helicopter.height);
}

/// Gives each agent a helicopter, masked at its starting point.
pub(crate) fn spawn(kits: &[Kit], world: &mut World) {
    let setup = world.resource::<Setup>().clone();
    for (agent, entity) in world.resource::<Agents>().all().collect::<Vec<_>>() {
        let name = setup.library.roster.name(agent);
        let mut helicopter = Helicopter {
            height: MASKED.height,
            exposure: MASKED.exposure,
            sight: 4_000.0,
            missiles: 8,
        };
        let mut position = Position([0.0, 0.0]);
        let fitted = kits.iter().try_for_each(|kit| -> Result<(), Stop> {
            let mut env = Bindings::new(kit.variables);
            env.unify(&variable::ME, &name.into());
            if kit.when.as_ref().map_or(Ok(true), |when| {
                world.resource::<Truth>().bind(&setup, when, &mut env, Frame(0))
            })? {
                helicopter.sight = kit.sight.unwrap_or(helicopter.sight);
                helicopter.missiles = kit.missiles.unwrap_or(helicopter.missiles);
                if let Some(at) = &kit.at {
                    let point = env.resolve(&at.term);
                    position = crate::position(&point).ok_or_else(|| {
                        at.locate(Cause::Type(format!("`{point}` is not a point `[X, Y]`")).into())
                    })?;
                }
            }
            Ok(())
        });
        world.resource_mut::<Halt>().unless(fitted, &setup, name, Frame(0));
        world.entity_mut(entity).insert((
            Height(helicopter.height),
            helicopter,
            position,
            Cockpit::default(),
        ));
    }
}
