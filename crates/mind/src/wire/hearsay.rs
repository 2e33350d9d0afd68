//! How beliefs are written in a packet. All are hearsay, so none can pass for the hearer's own percept.

use consa_logic::{Belief, Frame, Origin, Strength, Term};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// The fact, its strength, who tells it, who first knew it, and since when.
#[derive(Serialize, Deserialize)]
struct Hearsay(Term, Strength, Term, Term, Frame);

/// Writes a list of beliefs.
pub(super) fn serialize<'b, S: Serializer>(
    beliefs: impl IntoIterator<Item = &'b Belief>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let told = |belief: &Belief| {
        let Origin::Told { by, source } = belief.origin else { return None };
        Some(Hearsay(belief.fact.clone(), belief.strength, by.into(), source.into(), belief.frame))
    };
    let told: Option<Vec<Hearsay>> = beliefs.into_iter().map(told).collect();
    told.ok_or_else(|| ser::Error::custom("a belief is sent as hearsay"))?.serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Belief>, D::Error> {
    let belief = |Hearsay(fact, strength, by, source, frame)| {
        let origin = Origin::Told { by: by.as_atom()?, source: source.as_atom()? };
        Some(Belief::new(fact, origin, frame).at(strength))
    };
    let beliefs: Option<Vec<Belief>> =
        Vec::deserialize(deserializer)?.into_iter().map(belief).collect();
    beliefs.ok_or_else(|| de::Error::custom("a source is a name"))
}

pub(super) fn deserialize_one<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Belief, D::Error> {
    deserialize(deserializer)?.pop().ok_or_else(|| de::Error::custom("a datum is a belief"))
}

pub(super) fn serialize_one<S: Serializer>(
    belief: &Belief,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serialize([belief], serializer)
}
