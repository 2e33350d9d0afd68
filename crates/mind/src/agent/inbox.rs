//! What reaches an agent between its turns, and the monitors for conflict and for repair.

use consa_logic::{
    Belief, BeliefBase, Change, Frame, Origin, Program, Stop, Strength, Term, Topics,
};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::commitments::Commitments;
use super::event::Event;
use super::input::Input;
use super::viewpoint::Viewpoint;
use crate::context::Roles;
use crate::explain::Note;
use crate::program::word;

/// A sensor's report.
#[derive(Clone, Debug)]
pub enum Percept {
    /// Something is so.
    Reading(Belief),
    /// What was perceived to match this pattern is no longer known to be so.
    Gone(Term),
}

/// A turn's news. It is usually one message.
pub type Inputs = SmallVec<[Input; 1]>;

/// What waits for an agent's next turn.
#[derive(Clone, Debug, Default)]
pub struct Inbox {
    /// The news.
    pub inputs: Inputs,
    /// Set by a monitor, to wake the agent.
    pub alarm: bool,
    /// Contrary readings that the conflict monitor has not yet seen.
    contested: ThinVec<[Belief; 2]>,
}

impl Percept {
    /// A reading that was true at `now`, and that no sensor will keep up to date.
    pub fn glimpse(fact: Term, now: Frame) -> Self {
        Self::Reading(Belief::new(fact, Origin::Perceived, now))
    }

    /// A reading that holds until the sensor says otherwise.
    pub fn in_view(fact: Term, strength: Strength, now: Frame) -> Self {
        Self::Reading(Belief {
            in_view: true,
            ..Belief::new(fact, Origin::Perceived, now).at(strength)
        })
    }

    pub(super) fn revise(self, beliefs: &mut BeliefBase, program: &Program) {
        match self {
            Self::Reading(belief) => beliefs.believe(program, belief),
            Self::Gone(pattern) => {
                beliefs.withdraw(program, &pattern, |it| it.origin == Origin::Perceived)
            }
        }
    }
}

impl Inbox {
    /// Revises the agent's beliefs by its percepts, and by the passing of time.
    pub fn sense(
        &mut self,
        view: Viewpoint<'_>,
        beliefs: &mut BeliefBase,
        percepts: impl IntoIterator<Item = Percept>,
        emit: &mut impl FnMut(Event),
    ) {
        percepts.into_iter().for_each(|percept| percept.revise(beliefs, &view.library.program));
        beliefs.lapse(&view.library.program, view.now);
        self.take_changes(beliefs, emit);
    }

    /// Reports what the agent has come to believe or forgotten, and keeps conflicts for the monitor.
    pub fn take_changes(&mut self, beliefs: &mut BeliefBase, emit: &mut impl FnMut(Event)) {
        for change in beliefs.take_changes() {
            match change {
                Change::Gained(belief) => emit(Event::Believed(belief)),
                Change::Dropped(belief) => emit(Event::Forgot(belief)),
                Change::Contested { new, old } => self.contested.push([new, old]),
            }
        }
    }

    /// Whether [`Self::detect_conflicts`] has any to report.
    pub fn has_conflicts(&self) -> bool {
        !self.contested.is_empty()
    }

    /// The monitor for conflicts: contrary readings of one matter from different sources.
    pub fn detect_conflicts(
        &mut self,
        view: Viewpoint<'_>,
        beliefs: &mut BeliefBase,
        emit: &mut impl FnMut(Event),
    ) {
        let mut contested = std::mem::take(&mut self.contested);
        contested.dedup_by(|a, b| a[0].fact == b[0].fact && a[1].fact == b[1].fact);
        for [new, old] in contested {
            if view.library.read.contains(&word::conflicting::key()) {
                let conflict = word::conflicting(&new.fact, &old.fact);
                Percept::glimpse(conflict, view.now).revise(beliefs, &view.library.program);
            }
            emit(Event::Note(Note::Conflict { claim: new.fact, against: old.fact }));
        }
    }

    /// When the agent next has something to react to, if no more news comes.
    #[inline]
    pub fn next_turn(&self, beliefs: &BeliefBase, commitments: &Commitments) -> Frame {
        match self.alarm || !self.inputs.is_empty() || commitments.reacts_to(beliefs.topics()) {
            true => Frame(0),
            false => commitments.next_timer(),
        }
    }
}

/// The monitor for repair: whether a teammate on whom the agent waits is overdue, or is newly believed
/// lost. `has_news` may be false if its beliefs are as they were at the last check.
///
/// # Errors
/// Runaway reasoning or bad arithmetic.
#[inline]
pub fn needs_repair<'a>(
    view: Viewpoint<'a>,
    (beliefs, has_news): (&'a BeliefBase, bool),
    roles: &Roles,
    commitments: &Commitments,
) -> Result<bool, Stop> {
    let absence = view.library.absence;
    if roles.watched.is_empty()
        || !(has_news && beliefs.topics().meets(absence) || absence.meets(Topics::CLOCK))
    {
        return Ok(roles.overdue_at <= view.now);
    }
    let absent = view.reasoner(beliefs).all(&Term::Var(0), &word::absent(Term::Var(0)))?;
    let mut absent = absent.iter().filter_map(|answer| view.library.roster.id(&answer.instance));
    Ok(roles.overdue_at <= view.now
        || absent.any(|it| it != view.me && !commitments.misses(it) && roles.watched.contains(&it)))
}
