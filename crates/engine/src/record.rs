//! Digesting and counting each frame's events.

use std::hash::{Hash, Hasher};

use bevy_ecs::prelude::*;
use consa_mind::Note;
use xxhash_rust::xxh3::Xxh3;

use crate::invariants::{Checker, Inspection};
use crate::{Log, Setup, Truth, What};

/// The measures that every world has, in the order of [`Record::counts`].
pub(crate) const MEASURES: [&str; 7] =
    ["messages", "transmissions", "conflicts", "negotiations", "resolved", "repairs", "violations"];

/// What is kept of the frames gone by.
#[derive(Resource, Default)]
pub(crate) struct Record {
    pub(crate) digest: Digest,
    pub(crate) counts: [u64; MEASURES.len()],
}

/// A hash of events that does not depend on the machine's word size.
#[derive(Default, Clone)]
pub(crate) struct Digest(Xxh3);

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        self.0.digest()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn write_usize(&mut self, n: usize) {
        self.write_u64(n as u64);
    }
}

impl Record {
    pub(crate) fn take(&mut self, event: &crate::Event) {
        event.hash(&mut self.digest);
        let measure = match event.what {
            What::Said { .. } => "messages",
            What::Transmitted { .. } => "transmissions",
            What::Conflict { .. } | What::Breached { .. } => "conflicts",
            What::Mind(Note::Repaired { .. }) => "repairs",
            What::Violated { .. } => "violations",
            _ => return,
        };
        self.counts[MEASURES
            .iter()
            .position(|&name| name == measure)
            .expect("it is one of the measures")] += 1;
    }
}

pub(crate) fn record(
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut record: ResMut<Record>,
    mut truth: ResMut<Truth>,
    mut checker: ResMut<Checker>,
    inspection: Inspection<'_, '_>,
) {
    checker.check_frame(&mut log, &inspection);
    for event in &log.events {
        record.take(event);
        truth.chronicle(&setup, event);
    }
}
