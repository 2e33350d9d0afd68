//! Persistent goals (PGOAL), to achieve or to maintain.

use consa_logic::{Answer, Bindings, Origin, Proof, Stop, Term, Topics, modal, term};

use super::consistency::clash;
use super::needs::{await_holders, note_want};
use super::scope::{Scope, Work};
use super::state::{Call, Goal, Journey, State};
use super::status::Status;
use super::walker::{TeamSteps, Walker, abandon};
use super::way::{Route, Way};
use crate::context::{Cx, Site, backed_off, part};
use crate::explain::{Ground, Note, Reason};
use crate::program::{Callee, Logic, NodeId, Outcome, word};
use crate::protocols::pwag::report;

/// The rest between rounds of asking doubles, up to this many times.
const MAX_DOUBLINGS: u64 = 7;

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    pub(super) fn achieve(
        &mut self,
        site: Site,
        goal: &Logic,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let wanted = env.resolve(&goal.term).canonical();
        let held = match self.memos.recall(site) {
            Some(State::Pursuing(held)) => Some(Goal::clone(held)),
            _ => None,
        };
        let escape = site.at(part::ESCAPE);
        let (outcome, cause) = if let Some(answer) = self.cx.trigger(escape.at(0_u64), goal, env)? {
            env.unify_foreign(&goal.term, &answer.instance);
            (Outcome::Achieved, answer.instance.canonical())
        } else if let Some(answer) = impossibility(&mut self.cx, escape.at(1_u64), goal, env)? {
            (Outcome::Unachievable, answer.instance)
        } else {
            let state = match held {
                Some(state) => state,
                None => match self.adopt(site, &wanted)? {
                    Status::Done => Goal::new(wanted),
                    not_adopted => return Ok(not_adopted),
                },
            };
            let mark = self.cx.trail.mark();
            self.cx.committed_at(site, false, |_| Reason::new(Ground::Goal, state.goal.clone()));
            let (intention, pursued) =
                (state.intention(), self.pursue(site, state, &scope.alone()));
            self.cx.trail.back_to(mark, true);
            let Status::Failed(cause) = pursued.map_err(|stop| goal.locate(stop))? else {
                return Ok(Status::Running);
            };
            self.memos.remove(site);
            self.cx.note(Note::Dropped {
                intention,
                outcome: Outcome::Unachievable,
                cause: cause.clone(),
            });
            return Ok(Status::Failed(cause));
        };
        if let Some(state) = held {
            self.memos.remove(site);
            self.cx.note(Note::Dropped {
                intention: state.intention(),
                outcome,
                cause: cause.clone(),
            });
        }
        Ok(if outcome == Outcome::Achieved { Status::Done } else { Status::Failed(cause) })
    }

    /// Runs the consistency check on a new goal.
    fn adopt(&mut self, site: Site, goal: &Term) -> Result<Status, Stop> {
        let Some(held) = clash(self, std::slice::from_ref(goal), site.stack)? else {
            self.cx.note(Note::Adopted { intention: word::achieve(goal) });
            return Ok(Status::Done);
        };
        self.cx.pass.is_social = true;
        // The clash may be with a step that has just been cut short. Two passes clear those away.
        let doubts = self.count(site);
        self.memos.remember(site, State::Count(doubts + 1));
        self.cx.walk_again();
        Ok(if doubts < 2 {
            Status::Running
        } else {
            Status::Failed(word::inconsistent(goal, held))
        })
    }

    fn count(&mut self, site: Site) -> u32 {
        if let Some(&State::Count(count)) = self.memos.recall(site) { count } else { 0 }
    }

    /// Takes the best untried route to a goal, and the next if that one ends without reaching it.
    /// It fails only if a teammate is in its way for good.
    fn pursue(&mut self, site: Site, mut state: Goal, scope: &Scope) -> Result<Status, Stop> {
        let (is_paused, mut status) = (self.cx.pass.is_paused, Status::Running);
        note_want(&mut self.cx, || state.goal.clone());
        // After a pause things may stand otherwise, so only a plan that is under way is kept.
        if is_paused && state.journey.take_if(|it| !it.is_in_plan()).is_some() {
            state.attempts += 1;
        }
        if self.cx.is_read(word::pgoal::key()) {
            self.cx.reflect(word::pgoal(&state.goal));
        }
        if state.rest_until.take_if(|until| *until <= self.cx.now).is_some() {
            state.tried.clear();
        }
        if state.journey.is_none() && !is_paused {
            let mut routes = self.planner(scope).routes_to(&state.goal)?.into_iter();
            let is_untried = |route: &Route| !state.tried.contains(&route[route.len() - 1]);
            state.journey = routes.find(is_untried).map(Journey::from);
        }
        // The goal must be on record while its means run, since their own goals must agree with it.
        self.memos.remember(site, State::Pursuing(Box::new(state.clone())));
        if let Some(journey) = &mut state.journey {
            if !self.travel(site.at(state.attempts), journey, scope)?.is_running() {
                state.tried.extend(journey.route.last().cloned());
                (state.journey, state.attempts) = (None, state.attempts + 1);
                self.cx.walk_again();
            }
        } else if !is_paused {
            self.await_route(&mut state, scope)?;
            let want = (site, state.goal.clone());
            status = await_holders(self, want, (&state.goal, true), scope)?.unwrap_or(status);
        }
        self.memos.remember(site, State::Pursuing(Box::new(state)));
        Ok(status)
    }

    /// A route may open, and one that was tried may work another time.
    fn await_route(&mut self, state: &mut Goal, scope: &Scope) -> Result<(), Stop> {
        self.cx.watch(Topics::BELIEFS);
        if self.planner(scope).may_open_in_time(&state.goal)? {
            self.cx.watch(Topics::CLOCK);
        }
        if !state.tried.is_empty() {
            // To ask a teammate again and again would flood the radio.
            let has_asked = state.tried.iter().any(|way| matches!(way.callee, Callee::Act(_)));
            let rest = if has_asked { backed_off(1, state.attempts, MAX_DOUBLINGS) } else { 1 };
            let until = *state.rest_until.get_or_insert(self.cx.now + rest);
            self.cx.retry_by(until, rest.max(until.since(self.cx.now)));
        }
        if self.cx.trail.waits.is_some() {
            let obstacle = self.planner(scope).obstacle(&state.goal);
            self.cx.note_wait(|_| obstacle);
        }
        Ok(())
    }

    /// Takes a route's steps in turn. It fails if one fails, or does not have its expected effect.
    pub(super) fn travel(
        &mut self,
        site: Site,
        journey: &mut Journey,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        while let Some(way) = journey.route.get(journey.done) {
            if self.cx.pass.is_paused && !journey.is_under_way {
                return Ok(Status::Running);
            }
            let is_new = !std::mem::replace(&mut journey.is_under_way, true);
            // What a teammate was asked to do may have had an effect that the agent cannot see.
            let was_own = |before: &Way| !matches!(before.callee, Callee::Act(_));
            if is_new
                && journey.route[..journey.done].iter().all(was_own)
                && !self.cx.holds(way.requires())?
            {
                return Ok(Status::Failed(term!("\\+", way.requires())));
            }
            let inner = Scope { is_means: true, ..scope.inside(site.at(journey.done as u64))? };
            // A goal is judged by what comes of its means, and not by their results.
            let outer = self.cx.doubt.enter();
            let status = self.take_way(way, is_new, &inner)?;
            self.cx.doubt.leave(outer, false);
            match status {
                Status::Done => (journey.done, journey.is_under_way) = (journey.done + 1, false),
                unfinished => return Ok(unfinished),
            }
        }
        Ok(Status::Done)
    }

    fn take_way(&mut self, way: &Way, is_new: bool, scope: &Scope) -> Result<Status, Stop> {
        let (call, mut env) = (way.head(), Bindings::new(way.instance.variables()));
        let plan = match way.callee {
            Callee::Plan(plan) => plan,
            Callee::Action(_) => return self.act(scope.site, call, &mut env, scope),
            _ => return self.perform(scope.site, call, &mut env, scope),
        };
        if is_new {
            self.cx.note(Note::Adopted { intention: call.clone() });
        }
        // This memo notes the plan's end if the goal is reached some other way.
        self.memos.remember(scope.site, State::Calling(Call::of([way.clone()].into())));
        let result = self.follow(plan, way, &Scope { is_means: false, ..scope.clone() })?;
        if result.is_some() {
            self.memos.remove(scope.site);
        }
        Ok(Status::of(result, call, &mut env))
    }

    /// Does a step, and pauses it to restore a goal. Alone, an agent restores it whenever it does
    /// not believe it. In a team's body that falls to those who believe it false.
    pub(super) fn maintain(
        &mut self,
        site: Site,
        goal: &Logic,
        step: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        if let Work::Team(joint, _) = scope.work
            && !(scope.is_real() && self.cx.takes_part(&self.teams.replica(joint).team, self.cx.me))
        {
            return self.walk(step, env, scope);
        }
        let wanted = env.resolve(&goal.term).canonical();
        if !matches!(self.memos.recall(site), Some(State::Keeping(_))) {
            match self.adopt(site, &wanted)? {
                Status::Done => self.memos.remember(site, State::Keeping(wanted.clone())),
                not_adopted => return Ok(self.fail_upkeep(&wanted, not_adopted, scope)),
            }
        }
        let status = match self.restore(site, goal, env, scope)? {
            failed @ Status::Failed(_) => self.fail_upkeep(&wanted, failed, scope),
            restoring => {
                let was_paused = self.cx.pass.is_paused;
                self.cx.pass.is_paused |= restoring.is_running();
                let status = self.walk(step, env, scope)?;
                self.cx.pass.is_paused = was_paused;
                status
            }
        };
        if !status.is_running() {
            self.memos.remove(site);
            abandon(&mut self.cx, word::achieve(wanted));
        }
        Ok(status)
    }

    fn restore(
        &mut self,
        site: Site,
        goal: &Logic,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let counter = site.at(part::COUNT);
        let restorations = self.count(counter);
        let site = site.at(restorations);
        if matches!(scope.work, Work::Team(..))
            && self.cx.trigger(site.at(part::TRIGGER), &goal.denial(), env)?.is_none()
            && self.memos.peek(site).is_none()
        {
            return Ok(Status::Done);
        }
        let status = self.achieve(site, goal, &mut env.clone(), scope)?;
        if matches!(status, Status::Done) {
            self.memos.remember(counter, State::Count(restorations.wrapping_add(1)));
            self.cx.watch(self.cx.library.program.topics(&env.resolve(&goal.term)));
        }
        Ok(status)
    }

    /// A member who finds that a team's goal cannot be kept says so.
    fn fail_upkeep(&mut self, goal: &Term, status: Status, scope: &Scope) -> Status {
        if let (Status::Failed(cause), &Work::Team(joint, _)) = (&status, &scope.work) {
            let news = report(&self.cx, word::achieve(goal), Some(&Err(cause.clone())));
            self.teams.remark(&mut self.cx, joint, news);
        }
        status
    }
}

/// A trigger on `always(~Goal)`. Its answer is `impossible(Goal)`, or with the agent's own
/// evidence `impossible(Goal, Evidence)`.
pub(super) fn impossibility(
    cx: &mut Cx<'_>,
    site: Site,
    goal: &Logic,
    env: &Bindings,
) -> Result<Option<Answer>, Stop> {
    let wanted = cx.library.speaks_of_always.then(|| env.resolve(&goal.term));
    let Some(wanted) = wanted.filter(Term::is_ground) else { return Ok(None) };
    let never = Logic { term: word::always(term!("~", &wanted)), place: goal.place.clone() };
    Ok(cx.trigger(site, &never, env)?.map(|answer| {
        let data = Proof::data(&answer.proofs).into_iter();
        let own =
            data.filter(|datum| datum.origin != Origin::Given && !modal::is_modal(&datum.fact));
        let evidence = Vec::from_iter(own.map(|datum| datum.fact.clone()));
        let instance = match evidence.is_empty() {
            true => word::impossible(wanted),
            false => word::impossible_given(wanted, modal::conjoin(evidence)),
        };
        Answer { instance, ..answer }
    }))
}
