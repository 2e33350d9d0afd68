//! Persistent goals (PGOAL), to achieve or to maintain.

use consa_logic::{Answer, Bindings, Frame, Origin, Proof, Stop, Term, Topics, modal, sym, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::intention::{Call, Way};
use crate::interpreter::means::Route;
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::timer::backed_off;
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::{Callee, Logic, NodeId, Note, Outcome};

/// The rest between rounds of asking doubles, up to this many times.
const MAX_DOUBLINGS: u64 = 7;

/// A goal in hand. It is kept until it is believed achieved or impossible, or until the
/// commitment that it serves ends.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub(crate) goal: Term,
    journey: Option<Journey>,
    /// The last steps of the routes tried since the agent last started afresh.
    tried: Vec<Way>,
    attempts: u64,
    /// When to start afresh, once every route has been tried.
    rest_until: Option<Frame>,
}

/// A route that is being followed.
#[derive(Clone, Debug)]
pub(crate) struct Journey {
    route: Route,
    done: usize,
    is_under_way: bool,
}

impl Goal {
    fn new(goal: Term) -> Self {
        Self { goal, journey: None, tried: Vec::new(), attempts: 0, rest_until: None }
    }

    pub(crate) fn intention(&self) -> Term {
        term!("achieve", &self.goal)
    }

    /// Whether the agent has found nothing new to try.
    pub(crate) fn is_at_a_loss(&self) -> bool {
        self.journey.is_none() && (self.tried.is_empty() || self.rest_until.is_some())
    }
}

impl From<Route> for Journey {
    fn from(route: Route) -> Self {
        Self { route, done: 0, is_under_way: false }
    }
}

impl Turn<'_> {
    pub(crate) fn achieve(
        &mut self,
        key: u64,
        goal: &Logic,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let wanted = env.resolve(&goal.term).canonical();
        let held = match self.recall(key) {
            Some(State::Pursuing(held)) => Some(Goal::clone(held)),
            _ => None,
        };
        let escape = |n| mix(mix(key, part::ESCAPE), n);
        let (outcome, cause) = if let Some(answer) = self.trigger(escape(0), scope, goal, env)? {
            env.unify_foreign(&goal.term, &answer.instance);
            (Outcome::Achieved, answer.instance.canonical())
        } else if let Some(answer) = self.impossibility(escape(1), scope, goal, env)? {
            (Outcome::Unachievable, answer.instance)
        } else {
            let state = match held {
                Some(state) => state,
                None => match self.adopt(key, &wanted, scope)? {
                    Status::Done => Goal::new(wanted),
                    not_adopted => return Ok(not_adopted),
                },
            };
            let mark = self.trail.mark();
            self.committed_at(key, scope, false, |_| Reason::new(Ground::Goal, state.goal.clone()));
            let pursued = self.pursue(key, state, &scope.alone());
            self.trail.back_to(mark, true);
            return pursued.map(|()| Status::Running).map_err(|stop| goal.locate(stop));
        };
        if let Some(state) = held {
            self.state.memos.remove(&key);
            let intention = state.intention();
            self.note(Note::Dropped { intention, outcome, cause: cause.clone() });
        }
        Ok(if outcome == Outcome::Achieved { Status::Done } else { Status::Failed(cause) })
    }

    /// A trigger on `always(~Goal)`. Its answer is `impossible(Goal)`, or with the agent's own
    /// evidence `impossible(Goal, Evidence)`.
    pub(crate) fn impossibility(
        &mut self,
        key: u64,
        scope: &Scope,
        goal: &Logic,
        env: &Bindings,
    ) -> Result<Option<Answer>, Stop> {
        let wanted = env.resolve(&goal.term);
        if !self.library.speaks_of_always || !wanted.is_ground() {
            return Ok(None);
        }
        let never = Logic { term: term!("always", term!("~", &wanted)), place: goal.place.clone() };
        Ok(self.trigger(key, scope, &never, env)?.map(|answer| {
            let data = Proof::data(&answer.proofs).into_iter();
            let evidence: Vec<Term> = data
                .filter(|datum| datum.origin != Origin::Given && !modal::is_modal(&datum.fact))
                .map(|datum| datum.fact.clone())
                .collect();
            let instance = match evidence.is_empty() {
                true => term!("impossible", wanted),
                false => term!("impossible", wanted, modal::conjoin(evidence)),
            };
            Answer { instance, ..answer }
        }))
    }

    /// Runs the consistency check on a new goal.
    fn adopt(&mut self, key: u64, goal: &Term, scope: &Scope) -> Result<Status, Stop> {
        let Some(held) = self.clash(std::slice::from_ref(goal), scope.stack)? else {
            self.note(Note::Adopted { intention: term!("achieve", goal) });
            return Ok(Status::Done);
        };
        self.is_social = true;
        // The clash may be with a step that has just been cut short. Two passes clear those away.
        let doubts = match self.recall(key) {
            Some(&State::Count(doubts)) => doubts,
            _ => 0,
        };
        self.remember(key, scope, State::Count(doubts + 1));
        self.again = true;
        Ok(if doubts < 2 {
            Status::Running
        } else {
            Status::Failed(term!("inconsistent", goal, held))
        })
    }

    /// Takes the best untried route to a goal, and the next if that one ends without reaching it.
    fn pursue(&mut self, key: u64, mut state: Goal, scope: &Scope) -> Result<(), Stop> {
        if self.is_read(sym!("pgoal"), 1) {
            self.reflect(term!("pgoal", &state.goal));
        }
        if state.rest_until.take_if(|until| *until <= self.now).is_some() {
            state.tried.clear();
        }
        if state.journey.is_none() {
            let mut routes = self.routes_to(&state.goal, scope)?.into_iter();
            let is_untried = |route: &Route| !state.tried.contains(&route[route.len() - 1]);
            state.journey = routes.find(is_untried).map(Journey::from);
        }
        // The goal must be on record while its means run, since their own goals must agree with it.
        self.remember(key, scope, State::Pursuing(Box::new(state.clone())));
        if let Some(journey) = &mut state.journey {
            if !matches!(self.travel(mix(key, state.attempts), journey, scope)?, Status::Running) {
                state.tried.extend(journey.route.last().cloned());
                (state.journey, self.again) = (None, true);
                state.attempts += 1;
            }
        } else {
            // A route may open, and one that was tried may work another time.
            self.state.watch |= Topics::BELIEFS;
            if self.may_open_in_time(&state.goal, scope)? {
                self.state.watch |= Topics::CLOCK;
            }
            if !state.tried.is_empty() {
                // To ask a teammate again and again would flood the radio.
                let has_asked = state.tried.iter().any(|way| matches!(way.callee, Callee::Act(_)));
                let rest = if has_asked { backed_off(1, state.attempts, MAX_DOUBLINGS) } else { 1 };
                let until = *state.rest_until.get_or_insert(self.now + rest);
                self.retry_by(until, rest.max(until.since(self.now)));
            }
            self.note_wait(|turn| turn.obstacle(&state.goal, scope));
        }
        self.remember(key, scope, State::Pursuing(Box::new(state)));
        Ok(())
    }

    /// Takes a route's steps in turn. It fails if one fails, or does not have its expected effect.
    pub(crate) fn travel(
        &mut self,
        key: u64,
        journey: &mut Journey,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        while let Some(way) = journey.route.get(journey.done) {
            let is_new = !std::mem::replace(&mut journey.is_under_way, true);
            let requires = &way.instance.args()[1];
            // What a teammate was asked to do may have had an effect that the agent cannot see.
            let was_own = |before: &Way| !matches!(before.callee, Callee::Act(_));
            if is_new
                && journey.route[..journey.done].iter().all(was_own)
                && !self.reasoner().holds(requires)?
            {
                return Ok(Status::Failed(term!("\\+", requires)));
            }
            let inner = Scope { is_means: true, ..scope.inside(mix(key, journey.done as u64))? };
            match self.take_way(way, is_new, &inner)? {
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
            Callee::Action(_) => return Ok(self.act(scope.key, call, &mut env, scope)),
            _ => return self.perform(scope.key, call, &mut env, scope),
        };
        if is_new {
            self.note(Note::Adopted { intention: call.clone() });
        }
        // This memo notes the plan's end if the goal is reached some other way.
        self.remember(
            scope.key,
            scope,
            State::Calling(Call { ways: [way.clone()].into(), trying: 0 }),
        );
        let status =
            self.follow(plan, way, call, &mut env, &Scope { is_means: false, ..scope.clone() })?;
        if !matches!(status, Status::Running) {
            self.state.memos.remove(&scope.key);
        }
        Ok(status)
    }

    /// Does a step, and restores a goal meanwhile. Alone, an agent restores it whenever it does
    /// not believe it. In a team's body that falls to those who believe it false.
    pub(crate) fn maintain(
        &mut self,
        key: u64,
        goal: &Logic,
        step: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        if let Work::Team(joint, _) = scope.work
            && (self.agenda.is_rehearsing()
                || !self.takes_part(&self.joint(joint).replica, self.me))
        {
            return self.walk(step, env, scope);
        }
        let wanted = env.resolve(&goal.term).canonical();
        if !matches!(self.recall(key), Some(State::Keeping(_))) {
            match self.adopt(key, &wanted, scope)? {
                Status::Done => self.remember(key, scope, State::Keeping(wanted.clone())),
                not_adopted => return Ok(self.fail_upkeep(&wanted, not_adopted, scope)),
            }
        }
        let status = match self.restore(key, goal, env, scope)? {
            failed @ Status::Failed(_) => self.fail_upkeep(&wanted, failed, scope),
            _ => self.walk(step, env, scope)?,
        };
        if !matches!(status, Status::Running) {
            self.state.memos.remove(&key);
            self.abandon(term!("achieve", wanted));
        }
        Ok(status)
    }

    fn restore(
        &mut self,
        key: u64,
        goal: &Logic,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let counter = mix(key, part::COUNT);
        let restorations = match self.recall(counter) {
            Some(&State::Count(count)) => count,
            _ => 0,
        };
        let key = mix(key, restorations.into());
        if matches!(scope.work, Work::Team(..))
            && self.trigger(mix(key, part::TRIGGER), scope, &goal.denial(), env)?.is_none()
            && !self.state.memos.contains_key(&key)
        {
            return Ok(Status::Done);
        }
        let status = self.achieve(key, goal, &mut env.clone(), scope)?;
        if matches!(status, Status::Done) {
            self.remember(counter, scope, State::Count(restorations.wrapping_add(1)));
            self.state.watch |= self.library.program.topics(&env.resolve(&goal.term));
        }
        Ok(status)
    }

    /// A member who finds that a team's goal cannot be kept says so.
    fn fail_upkeep(&mut self, goal: &Term, status: Status, scope: &Scope) -> Status {
        if let (Status::Failed(cause), &Work::Team(joint, _)) = (&status, &scope.work) {
            let news = self.report(term!("achieve", goal), Some(&Err(cause.clone())));
            self.remark(joint, news);
        }
        status
    }
}
