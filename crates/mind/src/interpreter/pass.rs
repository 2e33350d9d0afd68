//! One pass over a mind's stacks.

use consa_logic::{Cause, Origin, Stop, Topics, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::commitments::{Circle, Stack, WakeCondition};
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::{Effect, Note, PlanId, Ticket};

/// How many intentions, requests and joint commitments an agent may have in hand.
const MAX_STACKS: usize = 10_000;

impl Turn<'_> {
    /// Walks each circle of stacks that has something to react to, then cancels whatever in those
    /// the walk did not reach.
    pub(crate) fn pass(&mut self) -> Result<(), Stop> {
        self.changed = self.beliefs.take_topics() | Topics::CLOCK;
        let is_first = std::mem::take(&mut self.state.is_unsettled);
        if self.changed.meets(self.library.absence) || is_first {
            self.recount_absent()?;
        }
        self.is_due = self.is_due.map(|is_due| is_due || is_first);
        self.is_due[Circle::Social as usize] |= self.roles.overdue_at <= self.now;
        let mut walked = std::mem::take(&mut self.is_due);
        for (is_walked, vigil) in walked.iter_mut().zip(&mut self.state.vigils) {
            *is_walked |= vigil.is_ended_by(self.changed, self.now);
            if *is_walked {
                *vigil = WakeCondition::ASLEEP;
            }
        }
        self.state.pass += 1;
        let has_company = walked[Circle::Social as usize];
        if has_company {
            self.previous = std::mem::take(self.roles);
            self.in_circle(Circle::Social, |turn| turn.review_defeats(turn.changed))?;
        }
        let (mut position, mut resting) = (0, Vec::new());
        let old_stacks = self.state.stacks.len();
        if old_stacks > MAX_STACKS {
            return Err(Cause::Overcommitted(MAX_STACKS).into());
        }
        for place in 0.. {
            let Some(stack) = self.state.stacks.get(position).cloned() else { break };
            let key = self.key_of(&stack);
            if place < old_stacks && !walked[self.circle_of(key) as usize] {
                resting.push(key);
            } else if self.walk_stack(&stack, key, has_company)? {
                self.state.stacks.remove(position);
                continue;
            }
            position += 1;
        }
        self.in_circle(Circle::Social, |turn| {
            turn.sweep(&resting);
            if has_company { turn.finish_teamwork() } else { Ok(()) }
        })?;
        let [alone, social] = self.state.vigils;
        (self.state.watch, self.state.wake_at) =
            (alone.watch | social.watch, alone.wake_at.min(social.wake_at));
        self.state.period = alone.period.max(social.period);
        self.again = self.is_due.contains(&true);
        Ok(())
    }

    pub(crate) fn circle_of(&self, stack: u64) -> Circle {
        if self.state.loners.contains(&stack) { Circle::Alone } else { Circle::Social }
    }

    pub(crate) fn key_of(&self, stack: &Stack) -> u64 {
        match *stack {
            Stack::Joint(id) => id.0,
            Stack::Pwag(ref pwag) => pwag.key(),
            Stack::Own(plan) => mix(self.me.0.into(), plan as u64),
        }
    }

    /// Runs `work`, and has the circle wait for what it waits for.
    fn in_circle<T>(&mut self, circle: Circle, work: impl FnOnce(&mut Self) -> T) -> T {
        (self.state.watch, self.state.wake_at, self.again) =
            (Topics::NONE, consa_logic::Frame::NEVER, false);
        (self.is_social, self.state.period) = (circle == Circle::Social, 0);
        let result = work(self);
        let circle = if self.is_social { Circle::Social } else { Circle::Alone } as usize;
        let vigil = &mut self.state.vigils[circle];
        (vigil.watch, vigil.wake_at) =
            (vigil.watch | self.state.watch, vigil.wake_at.min(self.state.wake_at));
        vigil.period = vigil.period.max(self.state.period);
        self.is_due[circle] |= self.again;
        result
    }

    /// Whether the stack is finished.
    fn walk_stack(&mut self, stack: &Stack, key: u64, has_company: bool) -> Result<bool, Stop> {
        self.tick()?;
        let is_finished = match *stack {
            Stack::Joint(id) => self.in_circle(Circle::Social, |turn| turn.run_root(id)),
            Stack::Pwag(ref pwag) => self.in_circle(Circle::Social, |turn| turn.run_pwag(pwag)),
            Stack::Own(plan) => self.in_circle(Circle::Alone, |turn| turn.run_own(plan, key)),
        }?;
        if !self.agenda.uncast.is_empty() {
            self.in_circle(Circle::Social, Self::cast_nested_roles)?;
        }
        self.trail.end_stack(key);
        self.state.loners.retain(|&loner| loner != key);
        if !self.is_social && !is_finished {
            self.state.loners.push(key);
        }
        // It has turned to the others while they rested, so they must all be gone through together.
        self.is_due[Circle::Social as usize] |= self.is_social && !has_company;
        Ok(is_finished)
    }

    fn run_own(&mut self, plan: PlanId, key: u64) -> Result<bool, Stop> {
        let (scope, id, plan) = (Scope::root(key), plan, &self.library.plans[plan]);
        self.committed_at(key, &scope, true, |_| Reason {
            plan: Some(id),
            ..Reason::new(Ground::Intention, plan.head.clone())
        });
        let mut env = self.bindings(plan, &scope);
        let status = self.walk(plan.body, &mut env, &scope)?;
        if let Status::Failed(cause) = &status {
            self.note(Note::GaveUp { cause: cause.clone() });
        }
        Ok(!matches!(status, Status::Running))
    }

    fn sweep(&mut self, resting: &[u64]) {
        let pass = self.state.pass;
        for (key, state) in
            self.state.memos.sweep(|memo| memo.pass != pass && !resting.contains(&memo.stack))
        {
            match state {
                State::Acting(None) => self.effects.push(Effect::Cancel(Ticket(key))),
                State::Calling(call) => self.abandon(call.intention()),
                State::Pursuing(goal) => self.abandon(goal.intention()),
                State::Keeping(goal) => self.abandon(term!("achieve", goal)),
                State::Talking(exchange) => self.call_off(Ticket(key), &exchange),
                State::Convening(id) => self.withdraw_proposal(id),
                State::Hosting(host) => self.close_auction(&host, &term!("[]")),
                State::Bidding(bidder) => self.quit_auction(&bidder),
                _ => {}
            }
        }
    }

    /// What follows from a walk of all the team plans.
    fn finish_teamwork(&mut self) -> Result<(), Stop> {
        self.mind_constraints()?;
        self.sweep_joints();
        for fact in std::mem::take(&mut self.previous.reflected) {
            if !self.roles.reflected.contains(&fact) {
                self.beliefs.withdraw(&self.library.program, &fact, |belief| {
                    belief.origin == Origin::Concluded
                });
            }
        }
        std::mem::take(&mut self.agenda.concluded)
            .iter()
            .try_for_each(|negotiation| self.apply_verdict(negotiation))
    }
}
