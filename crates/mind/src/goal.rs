//! Persistent goals (PGOAL), and the check that a new commitment agrees with those held.

use consa_logic::{Bindings, Frame, Stop, Strength, Term, Topics, modal, sym, term};

use crate::commitments::State;
use crate::intention::{Way, by_utility};
use crate::turn::Turn;
use crate::walk::{Scope, Status, mix, part};
use crate::{Callee, Logic, NodeId, Note, Outcome};

/// A goal in hand. It is kept until it is believed achieved or impossible, or until the
/// commitment that it serves ends.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    goal: Term,
    way: Option<Way>,
    /// The ways tried since the agent last started afresh.
    tried: Vec<Way>,
    attempts: u64,
    /// When to start afresh, once every way has been tried.
    rest_until: Option<Frame>,
}

impl Goal {
    fn new(goal: Term) -> Self {
        Self { goal, way: None, tried: Vec::new(), attempts: 0, rest_until: None }
    }

    pub(crate) fn intention(&self) -> Term {
        term!("achieve", &self.goal)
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
            Some(State::Pursuing(held)) => Some(held.clone()),
            _ => None,
        };
        let impossible =
            Logic { term: term!("always", term!("~", &goal.term)), place: goal.place.clone() };
        let escape = |n| mix(mix(key, part::ESCAPE), n);
        let (outcome, cause) = if let Some(answer) = self.trigger(escape(0), scope, goal, env)? {
            env.unify_foreign(&goal.term, &answer.instance);
            (Outcome::Achieved, answer.instance.canonical())
        } else if wanted.is_ground() && self.trigger(escape(1), scope, &impossible, env)?.is_some()
        {
            (Outcome::Unachievable, term!("impossible", &wanted))
        } else {
            let state = match held {
                Some(state) => state,
                None => match self.adopt(key, &wanted, scope)? {
                    Status::Done => Goal::new(wanted),
                    not_adopted => return Ok(not_adopted),
                },
            };
            return self.pursue(key, state, scope).map(|()| Status::Running);
        };
        if let Some(state) = held {
            self.state.memos.remove(&key);
            self.note(Note::Dropped {
                intention: state.intention(),
                outcome,
                cause: cause.clone(),
            });
        }
        Ok(if outcome == Outcome::Achieved { Status::Done } else { Status::Failed(cause) })
    }

    /// Runs the consistency check on a new goal.
    fn adopt(&mut self, key: u64, goal: &Term, scope: &Scope) -> Result<Status, Stop> {
        let Some(held) = self.clash(std::slice::from_ref(goal), scope.stack)? else {
            self.note(Note::Adopted { intention: term!("achieve", goal) });
            return Ok(Status::Done);
        };
        // The clash may be with a step that has just been cut short. Two passes clear those away.
        let doubts = match self.recall(key) {
            Some(&mut State::Count(doubts)) => doubts,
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

    /// Takes the best untried way to a goal, and the next if that one ends without reaching it.
    fn pursue(&mut self, key: u64, mut state: Goal, scope: &Scope) -> Result<(), Stop> {
        if self.is_read(sym!("pgoal"), 1) {
            self.reflect(term!("pgoal", &state.goal));
        }
        if state.rest_until.take_if(|until| *until <= self.now).is_some() {
            state.tried.clear();
        }
        if state.way.is_none() {
            state.way = self.ways_to(&state.goal, scope)?.find(|way| !state.tried.contains(way));
            if let Some(way @ Way { callee: Callee::Plan(_), .. }) = &state.way {
                self.note(Note::Adopted { intention: way.head().clone() });
            }
        }
        // The goal must be on record while its means run, since their own goals must agree with it.
        self.remember(key, scope, State::Pursuing(state.clone()));
        if let Some(way) = &state.way {
            let inner = scope.inside(mix(key, state.attempts))?;
            let (call, mut env) = (way.head(), Bindings::new(way.instance.variables()));
            let status = match way.callee {
                Callee::Plan(plan) => {
                    // This memo notes the plan's end if the goal is reached some other way.
                    self.remember(
                        inner.key,
                        scope,
                        State::Calling(crate::intention::Call {
                            ways: [way.clone()].into(),
                            trying: 0,
                        }),
                    );
                    let status = self.follow(plan, way, call, &mut env, &inner)?;
                    if !matches!(status, Status::Running) {
                        self.state.memos.remove(&inner.key);
                    }
                    status
                }
                _ => self.perform(inner.key, call, &mut env, &inner)?,
            };
            if !matches!(status, Status::Running) {
                state.tried.extend(state.way.take());
                state.attempts += 1;
                self.again = true;
            }
        } else {
            // A way may come to apply, and one that was tried may work another time.
            self.state.watch |= Topics::BELIEFS;
            if !state.tried.is_empty() {
                let until = *state.rest_until.get_or_insert(self.now + 1);
                self.state.wake_at = self.state.wake_at.min(until);
            }
        }
        self.remember(key, scope, State::Pursuing(state));
        Ok(())
    }

    /// The plans, actions and acts that apply and have `goal` among their effects. For a
    /// conjunction, those for each part that is not yet believed.
    fn ways_to(
        &self,
        goal: &Term,
        scope: &Scope,
    ) -> Result<impl Iterator<Item = Way> + use<>, Stop> {
        let library = self.library;
        let plans = library.plans.iter().enumerate().map(|(id, plan)| {
            if plan.team.is_some() { Callee::Team(id) } else { Callee::Plan(id) }
        });
        let callees = plans
            .chain((0..library.actions.len()).map(Callee::Action))
            .chain((0..library.acts.len()).map(Callee::Act));
        let mut parts = goal.operands(sym!(","));
        if parts.len() > 1 {
            parts.retain(|part| !self.reasoner().holds(part).unwrap_or(true));
        }
        let mut ways = Vec::new();
        for (callee, means) in callees.filter_map(|callee| Some((callee, self.means(callee)?))) {
            for (effect, part) in means
                .effects
                .iter()
                .flat_map(|effect| parts.iter().map(move |&part| (effect, part)))
            {
                if effect.name() != part.name() {
                    continue;
                }
                let mut env = self.callee_bindings(callee, &means, scope);
                if env.unify_foreign(effect, part) {
                    self.add_ways(callee, &means, &env, &mut ways)?;
                }
            }
        }
        Ok(by_utility(ways))
    }

    pub(crate) fn maintain(
        &mut self,
        key: u64,
        goal: &Logic,
        step: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (wanted, counter) = (env.resolve(&goal.term).canonical(), mix(key, part::COUNT));
        if !matches!(self.recall(key), Some(State::Pursuing(_))) {
            match self.adopt(key, &wanted, scope)? {
                Status::Done => {
                    self.remember(key, scope, State::Pursuing(Goal::new(wanted.clone())))
                }
                not_adopted => return Ok(not_adopted),
            }
        }
        let restorations = match self.recall(counter) {
            Some(&mut State::Count(count)) => count,
            _ => 0,
        };
        let status =
            match self.achieve(mix(key, restorations.into()), goal, &mut env.clone(), scope)? {
                failed @ Status::Failed(_) => failed,
                restoring => {
                    if matches!(restoring, Status::Done) {
                        self.remember(counter, scope, State::Count(restorations.wrapping_add(1)));
                        self.state.watch |= self.library.program.topics(&wanted);
                    }
                    self.walk(step, env, scope)?
                }
            };
        if !matches!(status, Status::Running) {
            self.abandon(term!("achieve", wanted));
        }
        Ok(status)
    }

    /// The ground effects that doing `call` is meant to have.
    pub(crate) fn aims(&self, call: &Term) -> Vec<Term> {
        let mut aims = Vec::new();
        for &callee in self.library.callees(call) {
            let Some(means) = self.means(callee) else { continue };
            let mut env = self.callee_bindings(callee, &means, &Scope::root(0));
            if env.unify_foreign(means.head, call) {
                let achieved = match callee {
                    Callee::Plan(plan) | Callee::Team(plan) => {
                        self.library.plans[plan].achieved.as_ref()
                    }
                    _ => None,
                };
                aims.extend(
                    means
                        .effects
                        .iter()
                        .chain(achieved.map(|goal| &goal.term))
                        .map(|aim| env.resolve(aim)),
                );
            }
        }
        aims.retain(Term::is_ground);
        aims
    }

    /// The consistency check (STAPLE, section 2.4): a held commitment that `aims` would
    /// contradict or make impossible. The plans of the adopting `stack` do not count, since a
    /// plan may undo on the way what it achieves in the end.
    pub(crate) fn clash(&mut self, aims: &[Term], stack: u64) -> Result<Option<Term>, Stop> {
        if aims.is_empty() {
            return Ok(None);
        }
        let mut held = Vec::new();
        for memo in self.state.memos.values() {
            match &memo.state {
                State::Pursuing(goal) => held.push(goal.goal.clone()),
                State::Calling(call) if memo.stack != stack => {
                    held.extend(self.aims(&call.intention()))
                }
                _ => {}
            }
        }
        for joint in
            self.state.joints.iter().filter(|joint| joint.is_active() && joint.stack != stack)
        {
            held.extend(self.aims(&joint.page.head));
        }
        held.sort();
        held.dedup();
        let literals = |goal: &Term| -> Vec<Term> {
            modal::normalise(goal, self.beliefs.owner())
                .operands(sym!(","))
                .into_iter()
                .cloned()
                .collect()
        };
        let aims: Vec<Term> = aims.iter().flat_map(literals).filter(Term::is_ground).collect();
        let held: Vec<Term> = held.iter().flat_map(literals).filter(Term::is_ground).collect();
        if let Some(contradicted) = held.iter().find(|goal| aims.contains(&modal::contrary(goal))) {
            return Ok(Some(contradicted.clone()));
        }
        for goal in held {
            if self.would_preclude(&aims, &goal)?
                || aims.iter().try_fold(false, |so_far, aim| {
                    Ok::<_, Stop>(so_far || self.would_preclude(std::slice::from_ref(&goal), aim)?)
                })?
            {
                return Ok(Some(goal));
            }
        }
        Ok(None)
    }

    /// Whether `goal` would become impossible if the `supposed` facts held.
    fn would_preclude(&mut self, supposed: &[Term], goal: &Term) -> Result<bool, Stop> {
        let impossible = term!("always", term!("~", goal));
        if self.reasoner().holds(&impossible)? {
            return Ok(false);
        }
        self.supposing(&modal::conjoin(supposed.iter().cloned()), Strength::High, |reasoner| {
            reasoner.holds(&impossible)
        })
    }
}
