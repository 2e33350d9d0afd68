//! Where in its reasons a turn is.

use consa_logic::Term;
use thin_vec::ThinVec;

use super::reason::Line;
use crate::program::NodeId;
use crate::wire::ReasonId;

/// A turn's working notes for its account of itself.
#[derive(Default)]
pub(crate) struct Trail {
    pub(crate) at: Mark,
    pub(crate) lines: Vec<Line>,
    pub(crate) walked: ThinVec<(u64, Vec<Line>)>,
    /// The messages that this turn has heard.
    pub(crate) heard: ThinVec<ReasonId>,
    /// What each step in hand waits for, if that is being asked.
    pub(crate) waits: Option<Vec<Term>>,
}

/// A point to come back to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    /// The reason for whatever is done now.
    pub(crate) reason: Option<ReasonId>,
    pub(crate) depth: u32,
    /// The line of the plan whose steps are being walked.
    pub(crate) plan: usize,
    lines: usize,
}

/// Where the account of a step begins: in the lines, and among its plan's steps in hand.
pub(crate) struct Opening(usize, usize);

/// What the walk of a step has added to both.
#[derive(Clone, Debug)]
pub(crate) struct Account(ThinVec<Line>, ThinVec<usize>);

impl Trail {
    pub(crate) fn mark(&self) -> Mark {
        Mark { lines: self.lines.len(), ..self.at }
    }

    /// Comes back out of a commitment, whose lines stay only if it is still in hand.
    pub(crate) fn back_to(&mut self, mark: Mark, is_in_hand: bool) {
        if !is_in_hand {
            self.lines.truncate(mark.lines);
        }
        self.at = mark;
    }

    /// Notes that a step of the innermost plan is in hand.
    pub(crate) fn hold(&mut self, node: NodeId) {
        if let Some(Line(_, _, steps)) = self.lines.get_mut(self.at.plan) {
            steps.push(node.index());
        }
    }

    pub(crate) fn opening(&self) -> Opening {
        Opening(self.lines.len(), self.in_hand().len())
    }

    pub(crate) fn account_since(&self, Opening(lines, steps): Opening) -> Account {
        Account(self.lines[lines..].into(), self.in_hand()[steps..].into())
    }

    /// Gives the account of a step that is not walked, since it stands as it did.
    pub(crate) fn repeat(&mut self, Account(lines, steps): &Account) {
        self.lines.extend_from_slice(lines);
        if let Some(Line(_, _, in_hand)) = self.lines.get_mut(self.at.plan) {
            in_hand.extend(steps);
        }
    }

    fn in_hand(&self) -> &[usize] {
        self.lines.get(self.at.plan).map_or(&[], |line| &line.2)
    }

    /// Keeps the lines of the stack that has just been walked.
    pub(crate) fn end_stack(&mut self, stack: u64) {
        self.at = Mark::default();
        if !self.lines.is_empty() {
            self.walked.retain(|(walked, _)| *walked != stack);
            self.walked.push((stack, std::mem::take(&mut self.lines)));
        }
    }
}
