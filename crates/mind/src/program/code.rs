//! A compact code for one world's talk: how likely each part of a message is, given those before it.
//!
//! The odds are counted in a rehearsal, which is the same for every agent of the world. They are
//! blended over longer and shorter histories as in Witten and Bell (1991), "The zero-frequency problem".

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::PlanId;

/// The weight of a shorter history, for each different thing that has followed a longer one.
const NOVELTY: f64 = 0.7;
/// The sum of a forecast's weights, but for rounding.
const CERTAINTY: f64 = (1 << 24) as f64;

/// The odds, and how long talk has turned out to be.
#[derive(Debug, Default)]
pub struct Code {
    /// For each place in a message, all that has been seen there.
    alphabets: FxHashMap<u64, Vec<Sign>>,
    /// For each history, what has followed it, by its place in the alphabet, and how often.
    counts: FxHashMap<u64, SmallVec<[(u32, f32); 2]>>,
    /// The bits of the messages on each topic, and how many there were.
    lengths: FxHashMap<Topic, (f64, f64)>,
}

/// One way to say what a part is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Literal(u64),
    /// It is the same as an earlier part of the message.
    Repeat(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Plan(PlanId),
    Negotiation,
    Anything,
}

/// What is known of a part before it comes.
pub(crate) struct Lead<'a> {
    /// Which field of which record it is.
    pub(crate) place: u64,
    /// Hashes of that with what has gone before, from the longest history to none.
    pub(crate) histories: [u64; 6],
    /// The earlier parts that it may repeat.
    pub(crate) earlier: &'a [u64],
}

impl Code {
    pub(crate) fn count(&mut self, lead: &Lead<'_>, value: u64) {
        let repeat = lead.earlier.iter().position(|&it| it == value).map(Sign::Repeat);
        let (alphabet, weight) =
            (self.alphabets.entry(lead.place).or_default(), if repeat.is_some() { 0.5 } else { 1.0 });
        for sign in repeat.into_iter().chain([Sign::Literal(value)]) {
            let letter = alphabet.iter().position(|&it| it == sign).unwrap_or_else(|| {
                alphabet.push(sign);
                alphabet.len() - 1
            }) as u32;
            for history in lead.histories {
                let counts = self.counts.entry(history).or_default();
                match counts.iter_mut().find(|it| it.0 == letter) {
                    Some((_, count)) => *count += weight,
                    None => counts.push((letter, weight)),
                }
            }
        }
    }

    /// Fills in the values that a part may have and their weights. One more weight is for any other.
    pub(crate) fn forecast(&self, lead: &Lead<'_>, values: &mut Vec<u64>, weights: &mut Vec<u64>) {
        let alphabet = self.alphabets.get(&lead.place).map_or(&[][..], Vec::as_slice);
        let mut rest = CERTAINTY;
        values.clear();
        weights.clear();
        weights.resize(alphabet.len(), 0);
        for counts in lead.histories.iter().filter_map(|history| self.counts.get(history)) {
            let (total, kinds) = counts.iter().fold((0.0, 0.0), |(total, kinds), it| {
                (total + f64::from(it.1), kinds + f64::from(it.1.min(1.0)))
            });
            let each = rest / (total + NOVELTY * kinds);
            for &(letter, count) in counts {
                // Two histories could share a hash.
                if let Some(weight) = weights.get_mut(letter as usize) {
                    *weight += (each * f64::from(count)) as u64 + 1;
                }
            }
            rest = each * NOVELTY * kinds;
        }
        // Signs that come to the same value pool their weights.
        for (letter, &sign) in alphabet.iter().enumerate() {
            let value = match sign {
                Sign::Literal(value) => value,
                Sign::Repeat(place) => lead.earlier.get(place).copied().unwrap_or_else(|| {
                    weights[letter] = 0;
                    u64::MAX
                }),
            };
            if lead.earlier.contains(&value)
                && let Some(first) = values.iter().position(|&it| it == value)
            {
                weights[first] += std::mem::take(&mut weights[letter]);
            }
            values.push(value);
        }
        weights.push(rest as u64 + 64);
    }

    /// The weight of each number of binary digits, for a value that no forecast had. Those near to
    /// what has been seen in the same place are likely.
    pub(crate) fn sizes(&self, place: u64) -> [u64; 65] {
        let mut weights: [u64; 65] = std::array::from_fn(|digits| 8 + 512 / (digits as u64 + 1));
        for sign in self.alphabets.get(&place).into_iter().flatten() {
            if let Sign::Literal(value) = sign {
                let digits = (u64::BITS - value.leading_zeros()) as usize;
                weights[digits] += 256;
                weights[(digits + 1).min(64)] += 64;
            }
        }
        weights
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
