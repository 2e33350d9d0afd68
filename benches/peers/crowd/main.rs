//! krABMaga's side of `crowd`. It prints its result and CPU time as JSON.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::fields::field_2d::{Field2D, Location2D, toroidal_transform};
use krabmaga::engine::location::Real2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;
use krabmaga::rand::{Rng, SeedableRng};
use krabmaga::rand_pcg::Pcg32;

const AGENTS: u32 = 10_000;
const FRAMES: u32 = 300;
const SIZE: f32 = 1000.0;
const RANGE: f32 = 5.0;

#[derive(Clone, Copy)]
struct Walker {
    id: u32,
    at: Real2D,
    stride: (f32, f32),
}

struct Square {
    field: Field2D<Walker>,
    breaches: u64,
}

impl Agent for Walker {
    fn step(&mut self, state: &mut dyn State) {
        let square: &mut Square = state.as_any_mut().downcast_mut().expect("it is the only state");
        let near = square.field.get_neighbors_within_distance(self.at, RANGE);
        square.breaches += u64::from(near.iter().any(|other| other != self));
        self.at.x = toroidal_transform(self.at.x + self.stride.0, SIZE);
        self.at.y = toroidal_transform(self.at.y + self.stride.1, SIZE);
        square.field.set_object_location(*self, self.at);
    }
}

impl State for Square {
    fn init(&mut self, schedule: &mut Schedule) {
        let mut random = Pcg32::seed_from_u64(1);
        for id in 0..AGENTS {
            let [x, y, heading]: [f32; 3] = random.random();
            let walker = Walker {
                id,
                at: Real2D { x: x * SIZE, y: y * SIZE },
                stride: (heading * std::f32::consts::TAU).sin_cos(),
            };
            self.field.set_object_location(walker, walker.at);
            schedule.schedule_repeating(Box::new(walker), 0.0, 0);
        }
    }

    fn update(&mut self, _: u64) {
        self.field.lazy_update();
    }

    fn reset(&mut self) {}

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}

impl Location2D<Real2D> for Walker {
    fn get_location(self) -> Real2D {
        self.at
    }

    fn set_location(&mut self, at: Real2D) {
        self.at = at;
    }
}

impl PartialEq for Walker {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Walker {}

impl Hash for Walker {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Walker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

fn main() {
    let (mut square, mut schedule) =
        (Square { field: Field2D::new(SIZE, SIZE, RANGE, true), breaches: 0 }, Schedule::new());
    square.init(&mut schedule);
    let began = cpu_time::ProcessTime::now();
    (0..FRAMES).for_each(|_| schedule.step(&mut square));
    let (units, seconds) = (AGENTS * FRAMES, began.elapsed().as_secs_f64());
    println!(r#"{{"units": {units}, "cpu_seconds": {seconds}, "result": {}}}"#, square.breaches);
}
