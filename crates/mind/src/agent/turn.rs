//! One turn of a mind: hear, walk the stacks until nothing more moves, then speak.

use std::mem::take;

use consa_logic::Stop;

use super::commitments::{Circle, Stack, Stacks};
use super::input::Input;
use crate::explain::{Effect, Trace};
use crate::interpreter::provisional;
use crate::team::TeamWalker;

/// How many round trips a team is given to compare notes after a withdrawal. The absent often turn
/// out to have done their parts, and then nothing need be cancelled.
const RECONCILING: u32 = 8;

pub(super) struct Turn<'a> {
    pub(super) w: TeamWalker<'a>,
    pub(super) stacks: &'a mut Stacks,
    /// For each [`Circle`]: whether the next pass must walk it.
    pub(super) is_due: [bool; 2],
}

impl Turn<'_> {
    pub(super) fn take(mut self, inputs: &[Input]) -> Result<(), Stop> {
        for input in inputs {
            self.take_in(input)?;
            self.stack_opened();
            self.rewind();
            self.w.cx.trail.at.reason = None;
        }
        let replies = self.w.cx.effects.len();
        self.pass()?;
        loop {
            let topics = self.stacks.wake().watch | self.w.cx.library.absence;
            if self.is_due.contains(&true) || self.w.cx.beliefs.topics().meets(topics) {
                self.pass()?;
            } else if self.w.mail.is_empty() {
                break;
            } else {
                self.w.cx.pass.again = false;
                self.w.mail.answer_strays(&mut self.w.cx)?;
                self.is_due[Circle::Social as usize] = self.w.cx.pass.again;
            }
        }
        self.w.teams.speak(&mut self.w.cx, replies)?;
        self.trace_stacks();
        Ok(())
    }

    /// Gives a stack to each joint commitment that has just been opened.
    pub(super) fn stack_opened(&mut self) {
        if !self.w.teams.opened.is_empty() {
            self.stacks.list.extend(self.w.teams.opened.drain(..).map(Stack::Joint));
        }
    }

    /// Has the stacks go back to whatever has just been withdrawn, keeping the work that they have done.
    pub(super) fn rewind(&mut self) {
        let teams = &mut self.w.teams;
        if !teams.returned.is_empty() || !teams.rewound.is_empty() {
            let (returned, rewound) = (take(&mut teams.returned), take(&mut teams.rewound));
            provisional::withdraw(self.w.memos, &returned);
            rewound.into_iter().for_each(|stack| provisional::keep_work(self.w.memos, stack));
            self.is_due = [true; 2];
            let frames = self.w.cx.settings.link.round_trips(RECONCILING);
            self.stacks.reconciles_until =
                self.w.memos.has_pins().then_some(self.w.cx.now + frames);
        }
    }

    fn trace_stacks(&mut self) {
        let cx = &mut self.w.cx;
        if cx.is_tracing() {
            let mut walked = take(&mut cx.trail.walked);
            let lines =
                |path| (path, walked.extract_if(.., |it| it.0 == path).next().map(|it| it.1));
            let stacks =
                self.stacks.list.iter().map(|stack| stack.path(cx.me)).map(lines).collect();
            cx.effects.push(Effect::Trace(Box::new(Trace::Stacks(stacks))));
        }
    }
}
