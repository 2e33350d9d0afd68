//! A compact code for one world's talk: how likely each part of a message is, given those before it.
//!
//! The odds are counted in a rehearsal, which is the same for every agent of the world. They are
//! blended over longer and shorter histories as in Witten and Bell (1991), "The zero-frequency problem".

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::PlanId;

/// The weight of a shorter history, for each different thing that has followed a longer one.
const NOVELTY: f64 = 1.0;
/// The sum of a forecast's weights, but for rounding.
const CERTAINTY: f64 = (1 << 24) as f64;
/// However sure a forecast is, this much of its weight is for what it did not foresee.
const LEAST_SURPRISE: u64 = 1 << 12;

/// The odds, and how long talk has turned out to be.
#[derive(Debug, Default)]
pub struct Code {
    /// For each place in a message, all the signs that have been seen there, and how often.
    alphabets: FxHashMap<u64, Vec<(Sign, f32)>>,
    /// For each history, what has followed it, by its place in the alphabet, and how often.
    counts: FxHashMap<u64, SmallVec<[(u32, f32); 2]>>,
    /// For each place, how often a number that was spelled out there had so many binary digits.
    sizes: FxHashMap<u64, [u32; 65]>,
    /// The bits of the messages on each topic, and how many there were.
    lengths: FxHashMap<Topic, (f64, f64)>,
}

/// What a part is said to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Literal(u64),
    /// The same as an earlier part of the message, plus a little.
    Near(u8, i8),
    /// Its digits follow.
    Spelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Plan(PlanId),
    Negotiation,
    Anything,
}

/// Hashes of a place with what has gone before it, from the longest history to the shortest.
pub(crate) type Histories = [u64; 4];

impl Code {
    pub(crate) fn count(&mut self, place: u64, histories: Histories, sign: Sign) {
        let alphabet = self.alphabets.entry(place).or_default();
        let letter = alphabet.iter().position(|it| it.0 == sign).unwrap_or_else(|| {
            alphabet.push((sign, 0.0));
            alphabet.len() - 1
        });
        alphabet[letter].1 += 1.0;
        for history in histories {
            let counts = self.counts.entry(history).or_default();
            match counts.iter_mut().find(|it| it.0 == letter as u32) {
                Some((_, count)) => *count += 1.0,
                None => counts.push((letter as u32, 1.0)),
            }
        }
    }

    pub(crate) fn count_size(&mut self, place: u64, digits: usize) {
        self.sizes.entry(place).or_insert([0; 65])[digits] += 1;
    }

    /// The signs that are known in a place. It fills in their weights, and one more for a number that is spelled out.
    pub(crate) fn forecast(
        &self,
        place: u64,
        histories: impl FnOnce() -> Histories,
        weights: &mut Vec<u64>,
    ) -> &[(Sign, f32)] {
        let (alphabet, mut rest) =
            (self.alphabets.get(&place).map_or(&[][..], Vec::as_slice), CERTAINTY);
        weights.clear();
        weights.resize(alphabet.len(), 1);
        let mut blend = |counts: &mut dyn Iterator<Item = (u32, f32)>, total: f32, kinds: usize| {
            let each = rest / (f64::from(total) + NOVELTY * kinds as f64);
            for (letter, count) in counts {
                // Two histories could share a hash.
                if let Some(weight) = weights.get_mut(letter as usize) {
                    *weight += (each * f64::from(count)) as u64;
                }
            }
            rest = each * NOVELTY * kinds as f64;
        };
        // Most places only ever hold one thing, whatever the history.
        if alphabet.len() > 1 {
            for counts in histories().iter().filter_map(|history| self.counts.get(history)) {
                blend(
                    &mut counts.iter().copied(),
                    counts.iter().map(|it| it.1).sum(),
                    counts.len(),
                );
            }
        }
        let counts = || alphabet.iter().map(|it| it.1);
        blend(&mut (0..).zip(counts()), counts().sum(), alphabet.len().max(1));
        weights.push(rest as u64 + LEAST_SURPRISE);
        alphabet
    }

    /// The weight of each number of binary digits, for a number that is spelled out. A counter runs
    /// on in a longer episode, so it may well have more than in the rehearsal.
    pub(crate) fn sizes(&self, place: u64) -> [u64; 65] {
        let (seen, mut carried) = (self.sizes.get(&place).unwrap_or(&[0; 65]), 0);
        std::array::from_fn(|digits| {
            let own = 256 * u64::from(seen[digits]);
            let weight = own + carried + 4 + 256 / (digits as u64 + 1);
            carried = (carried + own) / 3;
            weight
        })
    }

    pub(crate) fn note_length(&mut self, topic: Topic, bits: usize) {
        let (sum, messages) = self.lengths.entry(topic).or_default();
        (*sum, *messages) = (*sum + bits as f64, *messages + 1.0);
    }

    /// The mean bits of a message on a topic, or if it did not come up, on any.
    pub(crate) fn length(&self, topic: Topic) -> f64 {
        let known = self.lengths.get(&topic).or(self.lengths.get(&Topic::Anything));
        known.map_or(0.0, |(sum, messages)| sum / messages)
    }
}
