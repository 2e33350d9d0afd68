//! Passing over the branches that nothing has touched.
//!
//! A step with many private branches keeps a [`Fan`]. A branch falls asleep after a walk that changed
//! no memo, had nothing to do with a teammate or another stack, and asked the reasoner nothing but its
//! triggers. Another walk would go just the same until a timer, a trigger or an action's result rouses
//! it. Fans are only a short cut, so any may be dropped, and none is part of what undoes a turn.

use std::mem::{replace, swap, take};

use consa_logic::{Agenda, Cue, Frame, Topics};

use super::cx::{Cx, Kept};
use super::fan::{Fan, Sleeper};
use super::memos::Memos;
use super::site::Site;
use super::wake::{Awaited, WakeCondition};
use crate::explain::Opening;

/// One pass's way through a fan.
pub(crate) struct Tour {
    path: u64,
    /// The changes that its sleepers have been checked against.
    checked: Topics,
    /// It changes places with the pass's own while a branch is walked.
    awaited: Option<Box<Awaited>>,
    /// While a branch is walked: what to compare with afterwards, and what to put back.
    before: Option<Before>,
}

struct Before {
    branch: usize,
    changes: usize,
    roll_marks: [usize; 2],
    opening: Opening,
    wake: WakeCondition,
    again: bool,
    is_social: bool,
}

impl Kept {
    /// The memo at a path has been changed between passes.
    pub(crate) fn rouse_at(&mut self, path: u64) {
        self.agendas().for_each(|agenda| agenda.rouse_by(path));
    }

    fn agendas(&mut self) -> impl Iterator<Item = &mut Agenda> {
        self.fans.iter_mut().flat_map(|it| it.values_mut()).map(|fan| &mut fan.agenda)
    }

    fn fan(&mut self, path: u64) -> &mut Fan {
        let fan = self.fans.as_mut().and_then(|fans| fans.get_mut(&path));
        fan.expect("a fan is not dropped while it is being walked")
    }
}

impl Cx<'_> {
    /// Comes to a step with so many `branches`, and says how many of them are asleep and done.
    pub(crate) fn begin_tour<S: Clone>(
        &mut self,
        memos: &mut Memos<S>,
        (site, setting): (Site, u64),
        branches: usize,
    ) -> (Tour, usize) {
        let known = self.kept.fans.get_or_insert_default().remove(&site.path);
        let mut fan = match known {
            Some(fan) if fan.setting == setting && !memos.has_pins() => fan,
            outdated => {
                outdated.into_iter().for_each(|fan| self.disband(memos, fan));
                let (agenda, idle_walks) = (Agenda::new(branches), vec![0; branches]);
                Fan { stack: site.stack, setting, agenda, idle_walks, ..Fan::default() }
            }
        };
        (fan.pass, fan.mark, fan.ahead) = (memos.pass(), memos.next_mark(), 0..branches);
        let done = fan.done;
        self.kept.fans.get_or_insert_default().insert(site.path, fan);
        let (checked, awaited) = (Topics::NONE, Some(Box::default()));
        (Tour { path: site.path, checked, awaited, before: None }, done)
    }

    /// Goes into the next branch that is not asleep, if there is one.
    pub(crate) fn enter_branch<S: Clone>(
        &mut self,
        memos: &mut Memos<S>,
        tour: &mut Tour,
    ) -> Option<usize> {
        let (touched, changed) = (self.beliefs.take_touched(), self.changed());
        if touched.topics != Topics::NONE {
            self.kept.agendas().for_each(|agenda| agenda.rouse_for(&touched));
        }
        let is_tracing = self.is_tracing();
        let fan = self.kept.fan(tour.path);
        if replace(&mut tour.checked, changed) != changed {
            fan.agenda.rouse(self.now, changed);
        }
        let next = fan.agenda.first_due(fan.ahead.clone());
        let passed = fan.ahead.start..next.unwrap_or(fan.ahead.end);
        fan.ahead.start = next.map_or(fan.ahead.end, |branch| branch + 1);
        if is_tracing {
            fan.asleep.range(passed).for_each(|(_, it)| self.trail.repeat(&it.account));
        }
        let Some(branch) = next else {
            let (watch, at) = (fan.agenda.topics(), fan.agenda.earliest());
            let period = fan.periods.last().map_or(0, |it| it.0);
            self.pass.wake = self.pass.wake.or(WakeCondition { watch, at, period });
            // A branch that has this fan in it must be walked, for the fan to see what has changed.
            self.is_restless.set(true);
            return None;
        };
        if let Some(sleeper) = fan.asleep.remove(&branch) {
            fan.agenda.clear(branch);
            fan.periods.remove(&(sleeper.period, branch));
            self.release(memos, &sleeper, false);
        }
        self.is_restless.set(false);
        swap(&mut self.pass.awaited, &mut tour.awaited);
        tour.before = Some(Before {
            branch,
            changes: memos.changes(),
            roll_marks: [memos.roll_mark(), self.kept.watches.roll_mark()],
            opening: self.trail.opening(),
            wake: take(&mut self.pass.wake),
            again: take(&mut self.pass.again),
            is_social: take(&mut self.pass.is_social),
        });
        Some(branch)
    }

    /// Comes out of it. If all that its step need know is whether it `is_done`, it may fall asleep.
    pub(crate) fn leave_branch<S: Clone>(
        &mut self,
        memos: &mut Memos<S>,
        tour: &mut Tour,
        is_done: Option<bool>,
    ) {
        let (before, pass) =
            (tour.before.take().expect("a branch has been entered"), &mut self.pass);
        let is_idle = !(self.is_restless.replace(true) || pass.again || pass.is_social)
            && memos.changes() == before.changes
            && self.doubt.own.is_empty();
        swap(&mut pass.awaited, &mut tour.awaited);
        let ((goals, topics), wake) =
            (tour.awaited.as_deref_mut().expect("it is the tour's"), pass.wake);
        pass.wake = before.wake.or(WakeCondition { watch: wake.watch | take(topics), ..wake });
        pass.again |= before.again;
        pass.is_social |= before.is_social;
        let (goals, fan) = (goals.drain(..), self.kept.fan(tour.path));
        let walks = &mut fan.idle_walks[before.branch];
        *walks = if is_idle { walks.wrapping_add(1) } else { 0 };
        // To fall asleep costs several walks, so one that is roused in vain does so ever more seldom.
        let Some(is_done) = is_done.filter(|_| walks.is_power_of_two()) else { return };
        let sleeper = Sleeper {
            memos: memos.spare_since(before.roll_marks[0]),
            watches: self.kept.watches.spare_since(before.roll_marks[1]),
            period: wake.period,
            account: self.trail.account_since(before.opening),
        };
        let fan = self.kept.fan(tour.path);
        if is_done {
            fan.done += 1;
            fan.agenda.put_off(before.branch, Frame::NEVER);
        } else {
            let mut cue = Cue::default();
            // An action's result comes to one of its memos.
            (cue.watched, cue.keys) = (wake.watch, sleeper.memos.clone());
            goals.for_each(|goal| cue.add(&self.library.program, &goal));
            fan.agenda.set_cue(before.branch, cue);
            fan.agenda.put_off(before.branch, wake.at);
            fan.periods.insert((wake.period, before.branch));
        }
        fan.asleep.insert(before.branch, sleeper);
    }

    /// Drops the fans that this pass has come to since a mark of the memos, so that those show all that it has reached.
    pub(crate) fn drop_fans_since<S: Clone>(&mut self, memos: &mut Memos<S>, mark: u64) {
        self.drop_fans(memos, |fan| fan.mark > mark);
    }

    /// Drops those that this pass did not go all through, but for those on stacks that were `resting`.
    #[inline]
    pub(crate) fn sweep_fans<S: Clone>(&mut self, memos: &mut Memos<S>, resting: &[u64]) {
        if self.kept.fans.is_some() {
            let (pass, has_pins) = (memos.pass(), memos.has_pins());
            self.drop_fans(memos, |fan| match fan.pass == pass {
                true => has_pins || !fan.ahead.is_empty(),
                false => has_pins || resting.binary_search(&fan.stack).is_err(),
            });
            if self.kept.fans.as_ref().is_some_and(|fans| fans.is_empty()) {
                self.drop_all_fans(memos);
            }
        }
    }

    /// Between passes, has every branch walked again.
    pub(crate) fn drop_all_fans<S: Clone>(&mut self, memos: &mut Memos<S>) {
        self.kept.fans = None;
        self.kept.watches.spare_none();
        self.beliefs.ignore_touched();
        memos.spare_none();
    }

    fn drop_fans<S: Clone>(&mut self, memos: &mut Memos<S>, is_dropped: impl Fn(&Fan) -> bool) {
        let Some(fans) = &mut self.kept.fans else { return };
        for (_, fan) in Vec::from_iter(fans.extract_if(|_, fan| is_dropped(fan))) {
            self.disband(memos, fan);
        }
    }

    fn disband<S: Clone>(&mut self, memos: &mut Memos<S>, fan: Fan) {
        for (&branch, sleeper) in &fan.asleep {
            self.release(memos, sleeper, fan.pass == memos.pass() && branch < fan.ahead.start);
        }
    }

    /// Gives a sleeper's memos and watches back to the sweep, as `reached` by this pass or not.
    fn release<S: Clone>(&mut self, memos: &mut Memos<S>, sleeper: &Sleeper, reached: bool) {
        memos.stop_sparing(&sleeper.memos, reached);
        self.kept.watches.stop_sparing(&sleeper.watches, reached);
    }
}
