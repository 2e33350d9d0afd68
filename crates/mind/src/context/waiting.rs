//! Waiting: the triggers and time-outs that every step and protocol uses.

use consa_logic::{Answer, Bindings, Frame, Stop, Topics};

use super::cx::{Cx, Watch};
use super::site::{Site, part};
use super::wake::{DEADLINE, backed_off};
use crate::program::{AgentId, Logic, Quantity, word};

impl Cx<'_> {
    /// Has the stack walked again in this turn.
    pub(crate) fn walk_again(&mut self) {
        self.pass.again = true;
    }

    /// Has it walked again when beliefs on these topics change.
    pub(crate) fn watch(&mut self, topics: Topics) {
        self.pass.wake.watch |= topics;
    }

    /// Has it walked again in that frame, if not before.
    pub(crate) fn wake_by(&mut self, frame: Frame) {
        if frame != Frame::NEVER {
            (self.pass.wake.at, self.pass.wake.period) = (self.pass.wake.at.min(frame), DEADLINE);
        }
    }

    /// The same, only in order to ask or try again, as it does at most every `period` frames.
    pub(crate) fn retry_by(&mut self, frame: Frame, period: u32) {
        // Where goals look at the time, the same attempt may go otherwise later.
        let period = if self.library.reads_clock { DEADLINE } else { period };
        self.pass.wake.at = self.pass.wake.at.min(frame);
        self.pass.wake.period = self.pass.wake.period.max(period);
    }

    /// The topics that have changed since the last pass began.
    pub(crate) fn changed(&self) -> Topics {
        self.pass.changed | self.beliefs.topics()
    }

    /// Whether a site is reached for the first time.
    pub(crate) fn is_first(&mut self, site: Site) -> bool {
        let is_first = self.kept.watches.recall(site).is_none();
        if is_first {
            self.kept.watches.remember(site, Watch::Seen);
        }
        is_first
    }

    /// A trigger: the best answer to `goal`, with its proofs. While there is none, the agent is
    /// woken by any change that could give one, and the goal is asked again only then.
    pub(crate) fn trigger(
        &mut self,
        site: Site,
        goal: &Logic,
        env: &Bindings,
    ) -> Result<Option<Answer>, Stop> {
        let (term, changed) = (env.resolve(&goal.term), self.changed());
        let topics = match self.kept.watches.recall(site) {
            Some(&Watch::Unmet(asked, topics)) if asked == term.fingerprint() => Some(topics),
            _ => None,
        };
        if topics.is_none_or(|topics| topics.meets(changed))
            && self.unnoted_reasoner().holds(&term).map_err(|stop| goal.locate(stop))?
        {
            self.kept.watches.remove(site);
            let answer = self.reasoner().explaining().best(&term, &term);
            return answer.map_err(|stop| goal.locate(stop));
        }
        let topics = topics.unwrap_or_else(|| {
            let topics = self.library.program.topics(&term);
            self.kept.watches.remember(site, Watch::Unmet(term.fingerprint(), topics));
            topics
        });
        match self.pass.awaited.as_deref_mut() {
            Some((goals, all)) => {
                goals.push(term);
                *all |= topics;
            }
            None => self.watch(topics),
        }
        Ok(None)
    }

    /// When a timer falls due, if it has been set.
    pub(crate) fn due_at(&self, site: Site) -> Option<Frame> {
        if let Some(&Watch::Due(due, _)) = self.kept.watches.peek(site) { Some(due) } else { None }
    }

    /// How many frames ago a site was first reached.
    pub(crate) fn age_of(&mut self, site: Site) -> u32 {
        self.alarm(site, 0);
        self.due_at(site).map_or(0, |first| self.now.since(first))
    }

    /// Whether `frames` have passed since this timer was first reached.
    pub(crate) fn has_elapsed(
        &mut self,
        site: Site,
        frames: &Quantity,
        env: &Bindings,
    ) -> Result<bool, Stop> {
        let frames = self.figure(self.due_at(site).is_none().then_some(frames), env)?;
        Ok(self.alarm(site, frames.unwrap_or_default().ceil() as u32))
    }

    /// Whether the agent has waited `patience` frames since this timer was first reached. 0 is for ever.
    pub(crate) fn has_waited(&mut self, site: Site, patience: u32) -> bool {
        patience != 0 && self.alarm(site, patience)
    }

    /// Whether the agent has waited `patience` frames for teammates whose absence it cannot find
    /// out: on a shared channel, those whom it believes to be out of range.
    pub(crate) fn gives_up_on(&mut self, awaited: &[AgentId], site: Site, patience: u32) -> bool {
        let is_out_of_range =
            |&it: &AgentId| self.holds(&word::out_of_range(self.name(it))) == Ok(true);
        self.settings.link.broadcast
            && awaited.iter().any(is_out_of_range)
            && self.has_waited(site.at(part::COUNT), patience)
    }

    fn alarm(&mut self, site: Site, frames: u32) -> bool {
        let due = match self.kept.watches.recall(site) {
            Some(&Watch::Due(due, _)) => due,
            _ => {
                self.kept.watches.remember(site, Watch::Due(self.now + frames, 0));
                self.now + frames
            }
        };
        if due > self.now {
            self.wake_by(due);
        }
        due <= self.now
    }

    /// Waits for word from teammates: the agent will act on the loss of any, and this says whether it
    /// is time to ask after them. That is `patience` frames after this timer was first reached, then at
    /// intervals that double, up to four times as long. With no patience it never asks.
    pub(crate) fn is_overdue(&mut self, awaited: &[AgentId], site: Site, patience: u32) -> bool {
        self.roles.watched.extend_from_slice(awaited);
        if patience == 0 || awaited.is_empty() {
            return false;
        }
        let (mut due, mut times, is_new) = match self.kept.watches.recall(site) {
            Some(&Watch::Due(due, times)) => (due, times, false),
            _ => (self.now + patience, 0, true),
        };
        let overdue = due <= self.now;
        if overdue {
            times = times.saturating_add(1);
            due = self.now + backed_off(patience, times.into(), 2);
        }
        if overdue || is_new {
            self.kept.watches.remember(site, Watch::Due(due, times));
        }
        self.roles.overdue_at = self.roles.overdue_at.min(due);
        self.pass.wake.period = self.pass.wake.period.max(backed_off(patience, times.into(), 2));
        overdue
    }
}
