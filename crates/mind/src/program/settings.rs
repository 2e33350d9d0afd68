//! An agent's settings, and a plan's figures for them.

use consa_logic::Strength;
use serde::Serialize;

use super::logic::{Logic, Quantity};

/// An agent's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct MindSettings {
    /// When it announces things.
    pub policy: Policy,
    /// How many times its cost a message must gain.
    pub threshold: f64,
    /// Whether, as leader, it looks for substitutes.
    pub repair: bool,
    /// How many frames it waits before asking, where a plan does not say.
    pub overdue: u32,
    /// The most steps that one query may take.
    pub steps: u64,
    /// When it argues.
    pub argument_policy: ArgumentPolicy,
    /// How many times its cost an argument must gain.
    pub argument_threshold: f64,
    /// How its end of the radio works.
    pub link: LinkSettings,
    /// The most strength that it gives to what it is told.
    pub hearsay: Strength,
}

/// The settings of an agent's end of the radio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkSettings {
    /// The most frames that it expects a packet to take.
    pub delay: u32,
    /// The most packets that it sends in a frame, or 0 for any number.
    pub bandwidth: u32,
    /// How many times it sends a message again before its hearer is unreachable.
    pub retries: u32,
    /// The frames that a message which is sent only once may wait for its turn.
    pub expiry: u32,
    /// Whether it speaks on a shared channel, where replies must take turns.
    pub broadcast: bool,
    /// The most bits that it says there in a frame, or 0 for any number.
    pub bits: u32,
    /// Whether it depends on where it is whom it can reach.
    pub is_local: bool,
}

impl LinkSettings {
    /// The most frames that so many questions and answers should take.
    pub(crate) fn round_trips(&self, count: u32) -> u32 {
        count.saturating_mul(2).saturating_mul(self.hop())
    }

    /// The frames to allow for a packet. One of few bits may take several, and must wait for the floor.
    pub(crate) fn hop(&self) -> u32 {
        self.delay + if self.bits == 0 { 0 } else { 3 }
    }

    pub(crate) fn limit(&self) -> usize {
        if self.bandwidth == 0 { usize::MAX } else { self.bandwidth as usize }
    }
}

/// When an agent volunteers news. Replies and reconciliation are never held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// Never.
    Silent,
    /// Always.
    Always,
    /// When the expected gain exceeds the cost.
    Selective,
    /// As `Selective`, or after waiting to see whether teammates know, whichever should cost least.
    Watchful,
}

impl Policy {
    /// Each policy, with its name.
    pub const ALL: [(&str, Self); 4] = [
        ("silent", Self::Silent),
        ("always", Self::Always),
        ("selective", Self::Selective),
        ("watchful", Self::Watchful),
    ];
}

/// A plan's figures for [`Policy::Selective`]. One that is missing, or whose goal has no answer,
/// takes its default.
#[derive(Debug, Default)]
pub struct Stakes {
    /// τ, the chance that teammates do not know already: 1.
    pub unknown: Option<Quantity>,
    /// Cm, the cost of miscoordination: 10.
    pub miscoordination: Option<Quantity>,
    /// Cc, the cost of the message: 1.
    pub message: Option<Quantity>,
    /// δ, the chance that the fact really ends the plan: 1.
    pub certainty: Option<Quantity>,
    /// Cn, the cost of a false alarm: 0.
    pub false_alarm: Option<Quantity>,
    /// Cd, the cost of a short delay: 0.
    pub delay: Option<Quantity>,
    /// How many frames that is, and the goal that then shows that teammates do not know.
    pub watch: Option<(Quantity, Logic)>,
    /// What an unsettled conflict costs each member: 10.
    pub conflict: Option<Quantity>,
    /// The frames left in which to settle one: no limit.
    pub deadline: Option<Quantity>,
}

/// When an agent argues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ArgumentPolicy {
    /// Never.
    Never,
    /// Whenever it has a stronger argument.
    Always,
    /// When the expected benefit exceeds the cost.
    Selective,
}

impl ArgumentPolicy {
    /// Each policy, with its name.
    pub const ALL: [(&str, Self); 3] =
        [("never", Self::Never), ("always", Self::Always), ("selective", Self::Selective)];
}
