//! A message as a row of whole numbers, and what each lets a hearer expect of the next.

use std::fmt;

use consa_logic::Frame;
use xxhash_rust::xxh3::xxh3_64;

use crate::program::{AgentId, Histories, Sign};

/// How many of the earlier parts of its class a part may repeat.
const RECALL: usize = 8;
/// A number below this is too small to be worth recalling.
const SMALL: u64 = 2;
const RADIX: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) place: Place,
    pub(super) value: u64,
}

/// Which field of which record something is.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) key: u64,
    pub(super) class: Class,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Class {
    /// A choice, a length, or a number that stands for something in the world file.
    #[default]
    Name,
    Agent,
    /// These differ from one message to the next, so they say little about what follows.
    Counter,
    Frame,
    Joint,
}

/// The parts of a message so far.
pub(super) struct History {
    /// The frame in which the speaker began.
    began: Frame,
    /// A hash of the parts up to each. One of any stretch follows from two of these.
    sums: Vec<u64>,
    /// By class, the different values.
    earlier: [Vec<u64>; 5],
    /// A hash of all that has been said, which is the same whenever it is said.
    pub(super) gist: u64,
}

/// What has gone wrong does not matter, since a hearer can only drop it.
#[derive(Debug)]
pub(super) struct Unreadable;

fn stir(key: u64, part: u64) -> u64 {
    let product = (key.rotate_left(23) ^ part).wrapping_add(1).wrapping_mul(RADIX);
    product ^ (product >> 29)
}

impl Place {
    /// The inside of a record, or of one of its variants.
    pub(super) fn of(record: &str, variant: u32) -> Self {
        let counts = matches!(record, "Rounds" | "Value" | "Packet");
        let class = if counts { Class::Counter } else { Class::Name };
        Self { key: stir(xxh3_64(record.as_bytes()), variant.into()), class }
    }

    /// What is wrapped in a type of its own.
    pub(super) fn wrapped(self, name: &str) -> Self {
        let class = match name {
            "AgentId" => Class::Agent,
            "Frame" => Class::Frame,
            "JointId" => Class::Joint,
            _ => Class::Name,
        };
        Self { class, ..self }
    }

    pub(super) fn at(self, field: usize) -> Self {
        Self { key: stir(self.key, field as u64), ..self }
    }

    /// The choice or length that comes before what stands here.
    pub(super) fn head(self) -> Self {
        Self { class: Class::Name, ..self.at(usize::from(u16::MAX)) }
    }
}

pub(super) fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

pub(super) fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

impl History {
    pub(super) fn new(speaker: AgentId, began: Frame) -> Self {
        let mut earlier: [Vec<u64>; 5] = Default::default();
        earlier[Class::Agent as usize].push(speaker.0.into());
        Self { began, sums: vec![stir(0, speaker.0.into())], earlier, gist: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.sums.len()
    }

    /// A frame is told by its age, unless it is the first or the last that there can be.
    pub(super) fn told(&self, Part { place, value }: Part) -> u64 {
        match value {
            _ if place.class != Class::Frame => value,
            0 => 0,
            _ if value == Frame::NEVER.0.into() => 1,
            _ => 2 + zigzag(i64::from(self.began.0) - value as i64),
        }
    }

    pub(super) fn meant(&self, place: Place, told: u64) -> u64 {
        match told {
            _ if place.class != Class::Frame => told,
            0 => 0,
            1 => Frame::NEVER.0.into(),
            _ => i64::from(self.began.0).wrapping_sub(unzigzag(told - 2)) as u64,
        }
    }

    pub(super) fn histories(&self, place: Place) -> Histories {
        let last = self.sums.len() - 1;
        let stretch = |parts: u32| match last.checked_sub(parts as usize) {
            Some(first) => self.sums[last]
                .wrapping_sub(self.sums[first].wrapping_mul(RADIX.wrapping_pow(parts))),
            None => stir(self.sums[last], parts.into()),
        };
        [self.sums[last], stretch(48), stretch(12), stretch(3)].map(|it| stir(place.key, it))
    }

    /// The sign for what is told in a place.
    pub(super) fn sign(&self, place: Place, told: u64) -> Sign {
        let earlier = &self.earlier[place.class as usize];
        let near = |step: i8| {
            let first =
                earlier.iter().position(|it| it.wrapping_add_signed(step.into()) == told)?;
            Some(Sign::Near(first as u8, step))
        };
        match place.class {
            Class::Name => Sign::Literal(told),
            Class::Agent | Class::Joint => near(0).unwrap_or(Sign::Literal(told)),
            Class::Counter | Class::Frame if told < SMALL => Sign::Literal(told),
            Class::Counter => [0, 1, -1].into_iter().find_map(near).unwrap_or(Sign::Spelled),
            Class::Frame => near(0).unwrap_or(Sign::Spelled),
        }
    }

    /// What a sign tells, unless that is to be spelled out or it refers to nothing.
    pub(super) fn told_by(&self, place: Place, sign: Sign) -> Option<u64> {
        match sign {
            Sign::Literal(told) => Some(told),
            Sign::Near(earlier, step) => Some(
                self.earlier[place.class as usize]
                    .get(usize::from(earlier))?
                    .wrapping_add_signed(step.into()),
            ),
            Sign::Spelled => None,
        }
    }

    pub(super) fn push(&mut self, part: Part) {
        let (told, class) = (self.told(part), part.place.class);
        let (sign, earlier) = (self.sign(part.place, told), &mut self.earlier[class as usize]);
        let is_notable = class == Class::Agent || class != Class::Name && told >= SMALL;
        if is_notable && earlier.len() < RECALL && !earlier.contains(&told) {
            earlier.push(told);
        }
        let mark = match sign {
            Sign::Literal(told) if class != Class::Joint => told,
            Sign::Near(earlier, step) => !(u64::from(earlier) << 8 | u64::from(step as u8)),
            _ => 1 << 63,
        };
        let sum = self.sums[self.sums.len() - 1].wrapping_mul(RADIX);
        self.sums.push(sum.wrapping_add(stir(part.place.key, mark)));
        self.gist = stir(self.gist, part.value);
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it is no speech of this world")
    }
}

impl std::error::Error for Unreadable {}

impl serde::ser::Error for Unreadable {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

impl serde::de::Error for Unreadable {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
