//! Digesting and counting each frame's events.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use bevy_ecs::prelude::*;
use consa_load::MEASURES;
use consa_logic::{Sym, Term};
use consa_mind::{JointId, Note, Outcome, PlanKind};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use crate::net::radio::Radio;
use crate::observe::invariants::{Checker, Inspection};
use crate::world::components::{Id, Position};
use crate::world::event::{Event, Log, What};
use crate::world::setup::Setup;
use crate::world::truth::{Tallies, Truth};

/// The places of [`MEASURES`].
enum Measure {
    Messages,
    Transmissions,
    Conflicts,
    Negotiations,
    Resolved,
    Repairs,
    Violations,
    Bytes,
}

/// What is kept of the frames gone by.
#[derive(Resource, Clone, Default)]
pub(crate) struct Record {
    pub(crate) digest: Digest,
    pub(crate) counts: [u64; MEASURES.len()],
    /// How many have committed to each negotiation that has not ended.
    negotiations: BTreeMap<JointId, u32>,
    /// Who has found itself too near to whom in this frame.
    breaches: FxHashSet<(Option<Sym>, Option<Sym>)>,
}

/// A hash of events that does not depend on the machine's word size. Events are many small writes,
/// which are far quicker hashed together.
#[derive(Clone)]
pub(crate) struct Digest {
    hash: Xxh3,
    pending: Box<[u8; PENDING]>,
    length: usize,
}

const PENDING: usize = 4096;

impl Default for Digest {
    fn default() -> Self {
        Self { hash: Xxh3::new(), pending: Box::new([0; PENDING]), length: 0 }
    }
}

impl Digest {
    #[cold]
    fn flush_with(&mut self, bytes: &[u8]) {
        self.hash.update(&self.pending[..std::mem::take(&mut self.length)]);
        self.hash.update(bytes);
    }
}

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        let mut all = self.hash.clone();
        all.update(&self.pending[..self.length]);
        all.digest()
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match self.pending.get_mut(self.length..self.length + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.length += bytes.len();
            }
            None => self.flush_with(bytes),
        }
    }

    #[inline(always)]
    fn write_usize(&mut self, n: usize) {
        self.write_u64(n as u64);
    }
}

fn is_negotiation(plan: &Term) -> bool {
    PlanKind::of(plan) == PlanKind::Negotiation
}

impl Record {
    pub(crate) fn take(&mut self, event: &Event) {
        event.hash(&mut self.digest);
        let measure = match &event.what {
            What::Said { .. } => Measure::Messages,
            What::Transmitted { packet: "shouts", .. } => return,
            What::Transmitted { .. } | What::Forwarded { .. } | What::Shouted { .. } => {
                Measure::Transmissions
            }
            What::Breached { with, .. } => {
                // Two who find in one frame that they are too near each other have one conflict.
                self.breaches.insert((event.agent, Some(*with)));
                if event.agent != Some(*with) && self.breaches.contains(&(Some(*with), event.agent))
                {
                    return;
                }
                Measure::Conflicts
            }
            What::Mind(Note::Conflict { .. } | Note::Deadlocked { .. }) => Measure::Conflicts,
            // A negotiation is opened once a second member takes it on.
            What::Mind(Note::Committed { plan, instance, .. }) if is_negotiation(plan) => {
                let members = self.negotiations.entry(*instance).or_default();
                *members += 1;
                if *members == 2 { Measure::Negotiations } else { return }
            }
            What::Mind(Note::Ended { instance, outcome, alone: false, plan, .. })
                if is_negotiation(plan) =>
            {
                match self.negotiations.remove(instance) {
                    Some(2..) if *outcome == Outcome::Achieved => Measure::Resolved,
                    _ => return,
                }
            }
            What::Mind(Note::Repaired { .. } | Note::Recruited { .. }) => Measure::Repairs,
            What::Violated { .. } => Measure::Violations,
            _ => return,
        };
        self.counts[measure as usize] += 1;
    }
}

pub(crate) fn record(
    (setup, radio): (Res<Setup>, Res<Radio>),
    mut log: ResMut<Log>,
    mut record: ResMut<Record>,
    (mut truth, mut tallies): (ResMut<Truth>, ResMut<Tallies>),
    mut checker: ResMut<Checker>,
    inspection: Inspection<'_, '_>,
    positions: Query<(&Position, &Id)>,
) {
    // Motion makes no events. A sum, so that the query's order cannot matter.
    let place = |(Position([x, y]), Id(agent)): (&Position, &Id)| {
        (x.to_bits() ^ y.to_bits().rotate_left(29)).wrapping_mul(2 * u64::from(agent.0) + 1)
    };
    if !positions.is_empty() {
        record.digest.write_u64(positions.iter().map(place).fold(0, u64::wrapping_add));
    }
    checker.check_frame(&mut log, &inspection, &mut tallies);
    record.breaches.clear();
    record.counts[Measure::Bytes as usize] = radio.bytes;
    for event in &log.events {
        record.take(event);
        truth.chronicle(&setup, event);
    }
}
