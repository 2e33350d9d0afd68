//! How far a joint commitment has come, and how it ended.

use std::cmp::Reverse;
use std::sync::Arc;

use consa_logic::{Frame, Term};
use serde::{Deserialize, Serialize};

use super::argument::Argument;
use super::group::Group;
use super::team::Ballot;
use crate::program::{Outcome, word};

/// How far a joint commitment has come. A later stage beats an earlier one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// It is due, and nobody has proposed it.
    Pending,
    Proposed,
    /// Begun with no handshake. Each member decides the team's tests and roles for itself.
    Tacit,
    /// Begun once all had agreed.
    Running,
    Ended(Arc<End>),
}

/// A member's finding that a plan is over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct End {
    pub(crate) outcome: Outcome,
    pub(crate) cause: Term,
    /// The plan's head, with any values that the plan found.
    pub(crate) result: Term,
    /// The finder's argument for it.
    pub(crate) argument: Option<Arc<Argument>>,
    /// Whether it follows from the plan's body, and not from an escape condition.
    pub(crate) is_by_roles: bool,
    pub(crate) frame: Frame,
    /// Who is making it mutually believed.
    pub(crate) announcer: Ballot,
    /// Whether the team may move on.
    pub(crate) settled: bool,
    /// The agents on whose absence it rests. If there are any, it is provisional.
    pub(crate) without: Group,
    /// What the plan goes back to, if it is withdrawn.
    pub(crate) resumes: Phase,
    /// Whether it is provisional only because those agents have had no chance to object. On
    /// contact it is announced again.
    pub(crate) is_unheard: bool,
}

/// A stage before the end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Phase {
    Pending,
    Proposed,
    Tacit,
    Running,
}

impl End {
    /// Of two findings, all members keep the one for which this is greater.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        (self.stands(), self.outcome, self.announcer.term, Reverse(self.frame), self.announcer)
    }

    pub(crate) fn is_firm(&self) -> bool {
        self.without.is_empty()
    }

    /// Whether what was found would be so whoever came back.
    pub(crate) fn stands(&self) -> bool {
        self.is_firm() || self.is_unheard
    }

    /// The same finding, as if all had been there to hear it.
    fn heard(&self, settled: bool) -> Arc<Self> {
        Arc::new(Self { without: Group::default(), is_unheard: false, settled, ..self.clone() })
    }

    /// The same finding, from which the team may move on.
    pub(crate) fn settle(self: &Arc<Self>) -> Arc<Self> {
        if self.settled {
            self.clone()
        } else {
            Arc::new(Self { settled: true, ..(**self).clone() })
        }
    }

    /// The finding, as it is announced.
    pub(crate) fn news(&self) -> Term {
        let news = word::ended(&self.result, self.outcome.term(), &self.cause);
        if self.is_firm() { news } else { word::for_now(news) }
    }

    /// What it means for the step that called the plan. An irrelevant plan is passed over.
    pub(crate) fn for_caller(&self) -> Result<Term, Term> {
        if self.outcome == Outcome::Unachievable {
            Err(self.cause.clone())
        } else {
            Ok(self.result.clone())
        }
    }
}

impl Stage {
    fn rank(&self) -> u8 {
        match self {
            Self::Pending => 0,
            Self::Proposed => 1,
            Self::Tacit => 2,
            Self::Running => 3,
            Self::Ended(_) => 4,
        }
    }

    pub(crate) fn phase(&self) -> Phase {
        match self {
            Self::Pending => Phase::Pending,
            Self::Proposed => Phase::Proposed,
            Self::Tacit => Phase::Tacit,
            Self::Running => Phase::Running,
            Self::Ended(end) => end.resumes,
        }
    }

    /// The same, unless it is a provisional end.
    pub(super) fn firm(&self) -> Self {
        let Some(end) = self.provisional_end() else { return self.clone() };
        match end.resumes {
            _ if end.is_unheard => Self::Ended(end.heard(false)),
            Phase::Pending => Self::Pending,
            Phase::Proposed => Self::Proposed,
            Phase::Tacit => Self::Tacit,
            Phase::Running => Self::Running,
        }
    }

    pub(crate) fn provisional_end(&self) -> Option<&Arc<End>> {
        self.end().filter(|end| !end.is_firm())
    }

    pub(crate) fn end(&self) -> Option<&Arc<End>> {
        if let Self::Ended(end) = self { Some(end) } else { None }
    }

    /// Whether it has ended, and the team may move on.
    pub(crate) fn is_settled(&self) -> bool {
        self.end().is_some_and(|end| end.settled)
    }

    /// Moves on to `other`, if that is later.
    pub(crate) fn advance(&mut self, other: &Self) {
        match (&*self, other) {
            (Self::Ended(own), Self::Ended(theirs)) => {
                // Somebody has moved on for good from a firm end that is settled. Of two copies of
                // any other finding, a settled one is shared and not made again.
                let rank = |end: &End| {
                    (end.is_firm() && end.settled, end.precedence(), end.is_unheard, end.settled)
                };
                let winner = if rank(theirs) > rank(own) { theirs } else { own };
                let is_settled = [own, theirs]
                    .iter()
                    .any(|it| it.settled && !it.is_unheard && it.stands() == winner.stands());
                *self = Self::Ended(match is_settled {
                    true if winner.is_unheard => winner.heard(true),
                    true => winner.settle(),
                    false => winner.clone(),
                });
            }
            _ if other.rank() > self.rank() => *self = other.clone(),
            _ => {}
        }
    }
}
