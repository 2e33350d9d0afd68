//! Each utterance, and what became of it for each hearer.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::log::What;
use crate::story::Story;
use crate::threads::Threads;

/// The way of one message to one hearer.
#[derive(Default)]
struct Trip {
    /// Each try that failed before any was carried, with its frame. Later ones are only for want of an acknowledgement.
    failures: Vec<(u32, String)>,
    is_carried: bool,
    heard: Option<u32>,
}

impl Trip {
    /// Why it was never heard, by one who may have been `lost` in some frame.
    fn cause(&self, lost: Option<u32>) -> &str {
        match (self.failures.last(), lost) {
            (Some((at, fate)), _) if !self.is_carried && lost.is_none_or(|lost| *at < lost) => fate,
            (_, Some(_)) => "out of action",
            _ => "yet to arrive",
        }
    }
}

impl Story<'_> {
    pub(crate) fn talk(&self, threads: &Threads<'_>) -> Vec<Value> {
        let (mut trips, mut losses) = (FxHashMap::<_, Trip>::default(), FxHashMap::default());
        for entry in &self.log.entries {
            let (message, hearer, fate) = match &entry.what {
                What::Heard { message, .. } => (message, &entry.agent, "heard"),
                What::Expired { to, message } => (message, to, "expired"),
                What::Transmitted { to, fate, message: Some(message) } => {
                    (message, to, fate.as_str())
                }
                What::Lost => {
                    losses.insert(&entry.agent, entry.frame);
                    continue;
                }
                _ => continue,
            };
            let trip = trips.entry((*message, hearer)).or_default();
            match fate {
                "heard" => (trip.is_carried, trip.heard) = (true, trip.heard.or(Some(entry.frame))),
                "carried" | "duplicated" => trip.is_carried = true,
                _ if trip.is_carried => {}
                _ => trip.failures.push((entry.frame, fate.replace('_', " "))),
            }
        }
        // The log of a match on a server does not say what another process heard.
        let present = FxHashSet::from_iter(self.log.entries.iter().map(|entry| &entry.agent));
        let is_known = |hearer| !self.log.is_from_elsewhere() || present.contains(hearer);
        let talk = self.log.entries.iter().filter_map(|entry| {
            let What::Said { to, message, act, .. } = &entry.what else { return None };
            let (mut heard, mut lost, mut missed) = (Vec::new(), Vec::new(), Vec::new());
            for hearer in to {
                let trip = trips.remove(&(*message, hearer)).unwrap_or_default();
                lost.extend(trip.failures.iter().map(|(frame, _)| json!([hearer, frame])));
                match trip.heard {
                    Some(frame) => heard.push(json!([hearer, frame])),
                    None if is_known(hearer) => missed.push(json!([hearer, trip.cause(losses.get(hearer).copied())])),
                    None => {}
                }
            }
            Some(json!({
                "link": self.messages[message], "frame": entry.frame, "agent": entry.agent, "to": to, "act": act,
                "text": entry.text.as_deref().unwrap_or(act), "thread": threads.of_message[message], "heard": heard, "lost": lost, "missed": missed,
            }))
        });
        talk.collect()
    }
}
