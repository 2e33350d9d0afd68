//! What each kind of private step keeps from one pass to the next.

use std::sync::Arc;

use consa_logic::{Frame, Term, Topics};

use super::way::{Route, Way};
use crate::context::Site;
use crate::program::{AgentId, Callee, word};
use crate::protocols::auction::{Bidder, Host};
use crate::protocols::exchange::Exchange;
use crate::wire::{Group, JointId};

#[derive(Clone, Debug)]
pub(crate) enum State {
    /// The step is over, with its variables' values or the cause of its failure.
    Finished(Result<Term, Term>),
    /// The same, for as long as some agents do not answer.
    Provisional(Arc<Provisional>),
    /// A call or a protocol that has given a provisional result, and can go on if that is withdrawn.
    Suspended(Box<State>),
    /// A provisional result has been withdrawn, and the memos at these sites put back.
    Resumed(Arc<[Site]>),
    /// When the time is up for a step that may be taken up again.
    Due(Frame),
    /// The answers to a test.
    Chosen(Arc<[Term]>),
    /// How many times something has been done.
    Count(u32),
    Looping(Round),
    /// A role's `needs` were not found false, and can be only through these topics. They may also
    /// have been proved, on grounds that do not lapse.
    Fit(Topics, bool),
    /// An action under way, and its result once that has come.
    Acting(Option<Result<Term, Term>>),
    Calling(Call),
    Pursuing(Box<Goal>),
    /// A goal that is being maintained.
    Keeping(Term),
    /// The steps that make way for an action.
    Preparing(Journey),
    Talking(Box<Exchange>),
    /// The step waits on a team plan that this agent proposed.
    Convening(JointId),
    Hosting(Box<Host>),
    Bidding(Box<Bidder>),
    /// The leader who has had the report on a role.
    Reported(AgentId),
    /// Something that is done only once has been done.
    Noted,
}

#[derive(Debug)]
pub(crate) struct Provisional {
    pub(super) result: Result<Term, Term>,
    pub(super) without: Group,
    /// The memos of the steps within it.
    pub(super) within: Vec<(Site, State)>,
}

/// A call of an individual plan, with the ways that applied when it began.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(super) ways: Arc<[Way]>,
    pub(super) trying: usize,
    /// The first that has not failed for good.
    pub(super) first: usize,
}

/// A goal in hand. It is kept until it is believed achieved or impossible, or until the
/// commitment that it serves ends.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub(super) goal: Term,
    pub(super) journey: Option<Journey>,
    /// The last steps of the routes tried since the agent last started afresh.
    pub(super) tried: Vec<Way>,
    pub(super) attempts: u64,
    /// When to start afresh, once every route has been tried.
    pub(super) rest_until: Option<Frame>,
}

/// A route that is being followed.
#[derive(Clone, Debug)]
pub(crate) struct Journey {
    pub(super) route: Route,
    pub(super) done: usize,
    pub(super) is_under_way: bool,
}

/// The round that a loop is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Round {
    pub(super) number: u32,
    pub(super) begins: Frame,
    /// A digest of the agent's beliefs when it began, once it has.
    pub(super) beliefs: Option<u64>,
    /// The frames that the longest round before it took.
    pub(super) longest: u32,
}

impl State {
    /// Whether dropping its step leaves something to cancel or to log.
    pub(super) fn is_unfinished(&self) -> bool {
        use State::{Acting, Bidding, Calling, Convening, Hosting, Keeping, Pursuing, Talking};
        matches!(
            self,
            Acting(None)
                | Calling(_)
                | Pursuing(_)
                | Keeping(_)
                | Talking(_)
                | Convening(_)
                | Hosting(_)
                | Bidding(_)
                | Self::Provisional(_)
                | Self::Suspended(_)
                | Self::Resumed(_)
        )
    }

    /// Whether a step that is taken up again should find it as it was. A test that failed is tried afresh.
    pub(super) fn is_worth_keeping(&self) -> bool {
        match self {
            Self::Chosen(answers) => !answers.is_empty(),
            Self::Finished(_)
            | Self::Provisional(_)
            | Self::Suspended(_)
            | Self::Due(_)
            | Self::Looping(_) => true,
            _ => false,
        }
    }

    /// Whether it is work in hand that comes to no harm if a few passes leave it out.
    pub(super) fn goes_on_unwalked(&self) -> bool {
        use State::{Acting, Calling, Keeping, Preparing, Pursuing, Talking};
        matches!(
            self,
            Acting(_) | Calling(_) | Keeping(_) | Preparing(_) | Pursuing(_) | Talking(_)
        )
    }

    /// What it is, whether or not it is suspended.
    pub(crate) fn resumed(&self) -> &Self {
        if let Self::Suspended(state) = self { state } else { self }
    }

    pub(crate) fn resumed_mut(&mut self) -> &mut Self {
        match self {
            Self::Suspended(state) => state,
            _ => self,
        }
    }
}

impl Call {
    pub(super) fn of(ways: Arc<[Way]>) -> Self {
        Self { ways, trying: 0, first: 0 }
    }

    pub(super) fn intention(&self) -> Term {
        self.ways[self.trying].head().clone()
    }
}

impl Goal {
    pub(super) fn new(goal: Term) -> Self {
        Self { goal, journey: None, tried: Vec::new(), attempts: 0, rest_until: None }
    }

    pub(super) fn intention(&self) -> Term {
        word::achieve(&self.goal)
    }

    /// Whether the agent has found nothing new to try.
    pub(super) fn is_at_a_loss(&self) -> bool {
        self.journey.is_none() && (self.tried.is_empty() || self.rest_until.is_some())
    }
}

impl Journey {
    pub(super) fn is_in_plan(&self) -> bool {
        self.is_under_way
            && self.route.get(self.done).is_some_and(|it| !matches!(it.callee, Callee::Action(_)))
    }
}

impl From<Route> for Journey {
    fn from(route: Route) -> Self {
        Self { route, done: 0, is_under_way: false }
    }
}
