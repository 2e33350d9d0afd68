//! Telling a goal that is believed false from one that is only not believed.

use consa_logic::{Bindings, Cause, Key, Reasoner, Stop, Term, deep, for_each_call, modal, sym};

use super::library::Library;
use super::word;

/// How many subgoals are looked at. Past that the goal may yet be so, which is never wrong.
const EFFORT: u32 = 10_000;

/// Whether a goal would have no proof, whatever the facts that the agent does not know turned out to be.
pub(crate) fn is_refuted(
    library: &Library,
    reasoner: Reasoner<'_>,
    goal: &Term,
) -> Result<bool, Stop> {
    let mut refuter = Refuter { library, reasoner, effort: 0 };
    let first = Subgoal { goal: goal.clone(), above: Vec::new() };
    refuter.all_fail(vec![first], &Bindings::new(goal.variables()), false)
}

struct Refuter<'a> {
    library: &'a Library,
    reasoner: Reasoner<'a>,
    effort: u32,
}

#[derive(Clone)]
struct Subgoal {
    goal: Term,
    /// The goals whose rules led to it.
    above: Vec<Term>,
}

impl Refuter<'_> {
    /// Whether the goals, of which the last comes first, cannot hold together. If `is_vague`, an
    /// unknown fact has been passed over that would have given values to variables.
    fn all_fail(
        &mut self,
        mut goals: Vec<Subgoal>,
        env: &Bindings,
        is_vague: bool,
    ) -> Result<bool, Stop> {
        self.effort += 1;
        let Some(Subgoal { goal, above }) = goals.pop().filter(|_| self.effort < EFFORT) else {
            return Ok(false);
        };
        let goal = env.resolve(&goal);
        let then = |parts: &[&Term], above: &[Term]| {
            let parts =
                parts.iter().rev().map(|&it| Subgoal { goal: it.clone(), above: above.to_vec() });
            goals.iter().cloned().chain(parts).collect()
        };
        deep(|| match (goal.name().map_or("", |name| name.as_str()), goal.args()) {
            (",", [a, b]) => self.all_fail(then(&[a, b], &above), env, is_vague),
            ("once", [inner]) => self.all_fail(then(&[inner], &above), env, is_vague),
            (";", [a, b]) if a.name() != Some(sym!("->")) => {
                Ok(self.all_fail(then(&[a], &above), env, is_vague)?
                    && self.all_fail(then(&[b], &above), env, is_vague)?)
            }
            _ if is_vague && !goal.is_ground() => self.all_fail(goals.clone(), env, true),
            _ => {
                let Some(answers) = if_askable(self.reasoner.all(&goal, &goal).map(Some), None)?
                else {
                    return self.all_fail(goals.clone(), env, true);
                };
                for answer in &answers {
                    let mut env = env.clone();
                    env.unify_foreign(&goal, &answer.instance);
                    if !self.all_fail(goals.clone(), &env, is_vague)? {
                        return Ok(false);
                    }
                }
                if goal.is_ground() && !answers.is_empty() || self.is_settled(&goal)? {
                    return Ok(true);
                } else if self.may_be_unknown(&goal) {
                    return self.all_fail(goals.clone(), env, is_vague || !goal.is_ground());
                }
                let key = Key::of(&goal).filter(|_| !above.contains(&goal.canonical()));
                let above = [&above[..], &[goal.canonical()]].concat();
                for rule in key.map_or(&[][..], |key| self.library.program.rules(key)) {
                    let mut env = env.clone();
                    let clause = env.import(&word::rule(&rule.head, &rule.body));
                    if env.unify(&clause.args()[0], &goal)
                        && !self.all_fail(then(&[&clause.args()[1]], &above), &env, is_vague)?
                    {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        })
    }

    /// Whether the agent has a reading of the matter: that it is not so, or the value that it has.
    fn is_settled(&self, goal: &Term) -> Result<bool, Stop> {
        let Some(key) = Key::of(goal).filter(|&key| !self.library.program.computes(key)) else {
            return Ok(false);
        };
        if goal.is_ground() && self.reasoner.holds(&modal::negate(goal))? {
            return Ok(true);
        }
        let is_plain = goal.name() == Some(key.name);
        let Some(changing) = self.library.program.changing(key).filter(|_| is_plain) else {
            return Ok(false);
        };
        let args = goal.args().iter().zip(&changing.subject);
        let any_value = args.clone().enumerate().map(|(n, (arg, &is_subject))| match is_subject {
            true => arg.clone(),
            false => Term::Var(n as u32),
        });
        Ok(args.clone().all(|(arg, &is_subject)| !is_subject || arg.is_ground())
            && self.reasoner.holds(&Term::new(key.name, any_value))?)
    }

    /// Whether the goal may have answers that neither the agent's beliefs nor the rules give.
    fn may_be_unknown(&self, goal: &Term) -> bool {
        let Some(key) = Key::of(goal) else { return true };
        if !self.library.program.computes(key) {
            return modal::is_modal(goal) || self.library.mutable.contains(&key.positive());
        }
        let mut asks_of_facts = false;
        for_each_call(goal, &mut |literal, _| {
            asks_of_facts |= Key::of(literal).is_none_or(|key| !self.library.program.computes(key));
        });
        asks_of_facts && key.name != sym!("\\+")
    }
}

/// A query's result, or `otherwise` if it was asked before its variables had their values.
pub(crate) fn if_askable<T>(result: Result<T, Stop>, otherwise: T) -> Result<T, Stop> {
    match result {
        Err(Stop { cause: Cause::Unbound(_) | Cause::Type(_), .. }) => Ok(otherwise),
        result => result,
    }
}
