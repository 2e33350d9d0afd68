//! The server's play modes.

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
    TimeOver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Restart {
    KickOff,
    KickIn,
    FreeKick,
    CornerKick,
    GoalKick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Foul {
    Offside,
    FreeKickFault,
    BackPass,
    CatchFault,
}

impl Mode {
    /// The server's name for it, without the side's suffix, and that side.
    pub(crate) fn name(self) -> (&'static str, Option<Side>) {
        const RESTARTS: [&str; 5] =
            ["kick_off", "kick_in", "free_kick", "corner_kick", "goal_kick"];
        const FOULS: [&str; 4] = ["offside", "free_kick_fault", "back_pass", "catch_fault"];
        match self {
            Self::BeforeKickOff => ("before_kick_off", None),
            Self::PlayOn => ("play_on", None),
            Self::TimeOver => ("time_over", None),
            Self::Goal(side) => ("goal", Some(side)),
            Self::Restart(kind, side) => (RESTARTS[kind as usize], Some(side)),
            Self::Foul(kind, side) => (FOULS[kind as usize], Some(side)),
        }
    }

    /// As `side` has it, for whom `Left` is its own.
    pub(crate) fn seen_by(self, side: Side) -> Self {
        let own = |whose: Side| if whose == side { Side::Left } else { Side::Right };
        match self {
            Self::Goal(whose) => Self::Goal(own(whose)),
            Self::Restart(kind, whose) => Self::Restart(kind, own(whose)),
            Self::Foul(kind, whose) => Self::Foul(kind, own(whose)),
            neutral => neutral,
        }
    }
}
