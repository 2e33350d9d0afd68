//! The parts of a frame, and the ways in which an episode ends.

use bevy_ecs::prelude::SystemSet;

/// The phases of a frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Events happen, and sensors write into beliefs.
    Sense,
    /// The radio delivers packets.
    Deliver,
    /// Role constraints, conflicts and the need for repair are checked.
    Monitor,
    /// Each agent that has something to react to takes a turn.
    Deliberate,
    /// Bodies move, and radios send.
    Act,
    /// The frame's events are digested, counted and checked.
    Record,
}

impl Phase {
    /// Each of them, in order.
    pub const ALL: [Self; 6] =
        [Self::Sense, Self::Deliver, Self::Monitor, Self::Deliberate, Self::Act, Self::Record];
}

/// Where a domain's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DomainPhase {
    /// In [`Phase::Sense`]: take this frame's surprises, then write percepts.
    Sensors,
    /// In [`Phase::Deliberate`]: give the readings that wake nobody to those who are about to take a turn.
    Dials,
    /// In [`Phase::Act`]: move the world on, and run the skills of those who survive that.
    Physics,
}

/// Why an episode is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    /// Every agent has finished or is lost, or the domain's own clock has run out.
    Finished,
    /// Some agents wait for things that nothing will bring about.
    Stalled,
    /// The frames ran out.
    OutOfFrames,
}
