//! The server's play modes.

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    BeforeKickOff,
    PlayOn,
    /// For this side.
    Restart(Restart, Side),
    /// Scored by this side.
    Goal(Side),
    /// Committed by this side.
    Foul(Foul, Side),
    /// In a shoot-out, while this side has its turn.
    Penalty(Penalty, Side),
    /// A person has stopped the match.
    Pause,
    TimeOver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Restart {
    KickOff,
    KickIn,
    FreeKick,
    IndirectFreeKick,
    CornerKick,
    GoalKick,
    PenaltyKick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Foul {
    Offside,
    FreeKickFault,
    BackPass,
    CatchFault,
    IllegalDefense,
    #[strum(serialize = "foul_charge")]
    Charge,
    #[strum(serialize = "foul_push")]
    Push,
    #[strum(serialize = "foul_multiple_attack")]
    MultipleAttack,
    #[strum(serialize = "foul_ballout")]
    BallOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "penalty_")]
pub(crate) enum Penalty {
    Setup,
    Ready,
    Taken,
    Miss,
    Score,
}

impl Mode {
    /// The server's name for it, without the side's suffix, and that side.
    pub(crate) fn name(self) -> (&'static str, Option<Side>) {
        match self {
            Self::BeforeKickOff => ("before_kick_off", None),
            Self::PlayOn => ("play_on", None),
            Self::Pause => ("pause", None),
            Self::TimeOver => ("time_over", None),
            Self::Goal(side) => ("goal", Some(side)),
            Self::Restart(kind, side) => (kind.into(), Some(side)),
            Self::Foul(kind, side) => (kind.into(), Some(side)),
            Self::Penalty(stage, side) => (stage.into(), Some(side)),
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let of = |side| {
            let restarts = Restart::iter().map(move |kind| Self::Restart(kind, side));
            let fouls = Foul::iter().map(move |kind| Self::Foul(kind, side));
            let penalties = Penalty::iter().map(move |stage| Self::Penalty(stage, side));
            restarts.chain(fouls).chain(penalties).chain([Self::Goal(side)])
        };
        let neutral = [Self::BeforeKickOff, Self::PlayOn, Self::Pause, Self::TimeOver];
        neutral.into_iter().chain(Side::BOTH.into_iter().flat_map(of))
    }

    /// The mode that the server calls by this word.
    pub(crate) fn named(word: &str) -> Option<Self> {
        match word {
            "first_half_over" | "human_judge" => Some(Self::Pause),
            "drop_ball" => Some(Self::PlayOn),
            _ => Self::all().find(|mode| mode.to_string() == word),
        }
    }

    /// As `side` has it, for whom `Left` is its own.
    pub(crate) fn seen_by(self, side: Side) -> Self {
        match self {
            Self::Goal(whose) => Self::Goal(whose.seen_by(side)),
            Self::Restart(kind, whose) => Self::Restart(kind, whose.seen_by(side)),
            Self::Foul(kind, whose) => Self::Foul(kind, whose.seen_by(side)),
            Self::Penalty(stage, whose) => Self::Penalty(stage, whose.seen_by(side)),
            neutral => neutral,
        }
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name() {
            (name, Some(side)) => write!(f, "{name}_{}", side.letter()),
            (name, None) => f.write_str(name),
        }
    }
}
