//! The check that a new commitment agrees with those held (STAPLE, section 2.4).

use consa_logic::{Bindings, Key, Stop, Strength, Term, modal, sym, term};

use crate::interpreter::memos::State;
use crate::interpreter::scope::Scope;
use crate::interpreter::turn::Turn;
use crate::{AgentId, Callee, Stance};

impl Turn<'_> {
    /// Why the agent will not do `call` for `asker`, if it will not. `aims` are what that would
    /// commit it to, on `stack`.
    pub(crate) fn objection(
        &mut self,
        asker: AgentId,
        call: &Term,
        aims: &[Term],
        stack: u64,
    ) -> Result<Option<Term>, Stop> {
        let declines = || term!("declines", self.name(self.me), self.name(asker), call);
        let may_decline = self.reasoner().speaks_of(Key::new(sym!("declines"), 3));
        Ok(match self.stance {
            Some(Stance::Agree) => None,
            Some(Stance::Refuse) => Some(term!("unwilling")),
            None if may_decline && self.reasoner().holds(&declines())? => Some(term!("unwilling")),
            None if call.is_ground() && self.believes_unable(self.me, call)? => {
                Some(term!("unable"))
            }
            None => self.clash(aims, stack)?.map(|held| term!("inconsistent", call, held)),
        })
    }

    /// Whether one of the effects denies a goal that the agent maintains.
    pub(crate) fn would_undo_upkeep(&self, effects: &[Term]) -> bool {
        let denies = |kept: &Term| {
            let contrary = modal::contrary(&as_aim(kept));
            effects.iter().any(|effect| Bindings::can_unify(effect, &contrary))
        };
        self.state.memos.values().any(|memo| match &memo.state {
            State::Keeping(goal) => goal.operands(sym!(",")).into_iter().any(denies),
            _ => false,
        })
    }

    /// The ground effects that doing `call` is meant to have.
    pub(crate) fn aims(&self, call: &Term) -> Vec<Term> {
        let mut aims = Vec::new();
        for &callee in self.library.callees(call) {
            let Some(means) = self.means(callee) else { continue };
            let achieved = match callee {
                Callee::Plan(plan) | Callee::Team(plan) => {
                    self.library.plans[plan].achieved.as_ref()
                }
                _ => None,
            };
            if achieved.is_none() && means.effects.is_empty() {
                continue;
            }
            let mut env = self.callee_bindings(callee, &means, &Scope::root(0));
            if env.unify_foreign(means.head, call) {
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
                State::Keeping(goal) => held.push(goal.clone()),
                State::Calling(call) if memo.stack != stack => {
                    held.extend(self.aims(&call.intention()))
                }
                _ => {}
            }
        }
        for joint in
            self.state.joints.iter().filter(|joint| joint.is_active() && joint.stack != stack)
        {
            held.extend(self.aims(&joint.replica.head));
        }
        held.sort();
        held.dedup();
        let literals = |goal: &Term| -> Vec<Term> {
            modal::normalise(goal, self.beliefs.owner())
                .operands(sym!(","))
                .into_iter()
                .map(as_aim)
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

/// To want that nothing shows `p` is to want `p` false.
pub(crate) fn as_aim(goal: &Term) -> Term {
    goal.split(sym!("\\+")).map_or_else(|| goal.clone(), |[unwanted]| term!("~", unwanted))
}
