//! What a rule may turn on: goals over one agent's beliefs, found in the world's own vocabulary.

use std::sync::atomic::{AtomicBool, Ordering};

use consa_engine::Blueprint;
use consa_logic::{Key, Reasoner, Term, Variables, parse_term, sym, term};
use consa_mind::{Decision, word};
use itertools::Itertools;

use crate::Error;

/// An input's variables. Those from [`THINGS`] stand for what the decision is about, and those from
/// [`OWN`] belong to the one input.
pub(super) const VALUE: u32 = 0;
pub(super) const ME: u32 = 1;
pub(super) const PLAN: u32 = 2;
pub(super) const THINGS: u32 = 3;
pub(super) const OWN: u32 = 32;

/// An input is a goal that an agent asks at every decision, so it must be cheap.
const MAX_STEPS: u64 = 20_000;
const MAX_ARITY: u32 = 3;
const MAX_THINGS: usize = 3;

/// A goal that holds or not, or that gives [`VALUE`] a number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Input {
    /// What binds its variables. Where this fails, the input has no reading.
    pub(super) context: Vec<Term>,
    pub(super) goal: Term,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Truth(bool),
    /// The least and the greatest of its numbers.
    Range(f64, f64),
    /// How many answers there are. With none there is no reading, so only a lower limit can be tested.
    Count(f64),
    /// The goal met an error, so no rule may use it.
    Broken,
}

/// The predicates of a world that are worth asking about, and the goals that its author has named.
pub(super) struct Inputs {
    keys: Vec<Key>,
    /// Each with whether it has ever had a reading.
    named: Vec<(Input, AtomicBool)>,
}

impl Inputs {
    pub(super) fn of(world: &Blueprint, named: &[String]) -> Result<Self, Error> {
        let program = &world.library.program;
        // The prelude is read first, and its rules are the protocols' workings.
        let is_workings = |key| program.rules(key).first().is_some_and(|it| it.place.source == 1);
        let is_own = |key| [word::advised::key(), word::deciding::key()].contains(&key);
        let keys = world.vocabulary.iter().copied().filter(|&key| {
            key.arity <= MAX_ARITY && !is_workings(key) && !is_own(key) && !program.computes(key)
        });
        let keys = keys.sorted_by_key(|key| (key.name.as_str(), key.arity, key.negative)).collect();
        Ok(Self {
            keys,
            named: named
                .iter()
                .map(|text| Ok::<_, Error>((parse(text, world)?, false.into())))
                .try_collect()?,
        })
    }

    /// Every reading that an agent has as it takes a decision.
    pub(super) fn read(
        &self,
        decision: &Decision,
        reasoner: Reasoner<'_>,
    ) -> Vec<(Input, Reading)> {
        let mut reader =
            Reader { reasoner: Reasoner { budget: MAX_STEPS, ..reasoner }, found: Vec::new() };
        let me = Term::from(reasoner.beliefs.owner());
        reader.note(&[], word::me(&me), Reading::Truth(true));
        reader.ask(&[], &word::now(Term::Var(VALUE)), &[]);
        if decision.plan.is_ground() && !decision.plan.args().is_empty() {
            reader.note(&[], term!("=", Term::Var(PLAN), &decision.plan), Reading::Truth(true));
        }
        for figure in reasoner.beliefs.of(word::deciding::key()) {
            match figure.fact.args() {
                [name, value] if value.as_f64().is_some() => {
                    reader.ask(&[], &word::deciding(name, Term::Var(VALUE)), &[])
                }
                [_, value] if value.args().is_empty() && value.is_ground() => {
                    reader.note(&[], figure.fact.clone(), Reading::Truth(true))
                }
                _ => {}
            }
        }
        let (mut values, mut leaves) = (vec![(ME, me)], 0);
        let shape = outline(&decision.about, 3, &mut leaves, &mut values);
        let about = word::deciding(term!("about"), &shape);
        if !shape.args().is_empty() {
            reader.note(&[], about.clone(), Reading::Truth(true));
        }
        let (own, things) = ([word::me(Term::Var(ME))], values[1..].iter().take(MAX_THINGS));
        let near = Key::new(sym!("near"), 3);
        for &key in self.keys.iter().filter(|&&key| reasoner.speaks_of(key)) {
            reader.survey(&[], key, None, &values);
            if key.arity > 0 {
                reader.survey(&own, key, Some(ME), &values);
                for &(thing, _) in things.clone() {
                    reader.survey(std::slice::from_ref(&about), key, Some(thing), &values);
                }
            }
        }
        for &(thing, _) in things.filter(|_| reasoner.program.has_left(near)) {
            let goal = Term::new(near.name, [ME, thing, VALUE].map(Term::Var));
            reader.ask(&[own[0].clone(), about.clone()], &goal, &values);
        }
        for (input, is_read) in &self.named {
            let known = reader.found.len();
            reader.ask(&input.context, &input.goal, &values[..1]);
            let is_of_use =
                |it: &(_, Reading)| ![Reading::Broken, Reading::Truth(false)].contains(&it.1);
            is_read.fetch_or(reader.found[known..].iter().any(is_of_use), Ordering::Relaxed);
        }
        reader.found
    }

    /// For each of the author's goals: whether it has ever had an answer.
    pub(super) fn were_answered(&self) -> impl Iterator<Item = bool> {
        self.named.iter().map(|(_, is_read)| is_read.load(Ordering::Relaxed))
    }
}

/// A goal of the author's. `X` is its number or name if it has one, and `Me` the agent.
fn parse(text: &str, world: &Blueprint) -> Result<Input, Error> {
    let mut variables = Variables(vec!["X".to_owned(), "Me".to_owned()]);
    let goal = parse_term(text, &mut variables)
        .map_err(|error| Error::bad(format_args!("in `{text}`: {}", error.message), error.help))?
        .term;
    let known = world.check_goal(&goal);
    known.map_err(|(problem, help)| Error::bad(format_args!("in `{text}`: {problem}"), help))?;
    let goal = goal.map_variables(&mut |n| Term::Var(if n <= ME { n } else { OWN + n }));
    let context = goal.any_variable(&mut |n| n == ME).then(|| word::me(Term::Var(ME)));
    Ok(Input { context: context.into_iter().collect(), goal })
}

/// A term's shape, with a variable for each leaf. A thing's name is left out, since that of a decoy
/// may give away what no agent could know. `values` gets each name, with its variable.
fn outline(term: &Term, depth: u32, leaves: &mut u32, values: &mut Vec<(u32, Term)>) -> Term {
    let is_leaf = term.args().is_empty() || term.as_list().is_some() || depth == 0;
    if !is_leaf && *leaves + term.args().len() as u32 * 4 < OWN - THINGS {
        return term.map_args(|arg| outline(arg, depth - 1, leaves, values));
    }
    let variable = THINGS + *leaves;
    *leaves += 1;
    if term.as_atom().is_some() && values[1..].iter().all(|(_, known)| known != term) {
        values.push((variable, term.clone()));
    }
    Term::Var(variable)
}

struct Reader<'a> {
    reasoner: Reasoner<'a>,
    found: Vec<(Input, Reading)>,
}

impl Reader<'_> {
    fn note(&mut self, context: &[Term], goal: Term, reading: Reading) {
        self.found.push((Input { context: context.to_vec(), goal }, reading));
    }

    /// The instances of a template for which a goal holds, once some variables have their values.
    fn answers(&self, template: &Term, goal: &Term, values: &[(u32, Term)]) -> Option<Vec<Term>> {
        let value =
            &mut |n| values.iter().find(|it| it.0 == n).map_or(Term::Var(n), |it| it.1.clone());
        let answers = self.reasoner.all(&template.map_variables(value), &goal.map_variables(value));
        Some(answers.ok()?.into_iter().map(|answer| answer.instance).collect())
    }

    /// Reads one input.
    fn ask(&mut self, context: &[Term], goal: &Term, values: &[(u32, Term)]) {
        let reading = match self.answers(&Term::Var(VALUE), goal, values) {
            None => Some(Reading::Broken),
            Some(names) if !names.is_empty() && names.iter().all(|it| it.as_atom().is_some()) => {
                for name in names {
                    let named = &mut |n| if n == VALUE { name.clone() } else { Term::Var(n) };
                    self.note(context, goal.map_variables(named), Reading::Truth(true));
                }
                None
            }
            Some(answers) if goal.any_variable(&mut |n| n == VALUE) => range(answers.iter()),
            Some(answers) => Some(Reading::Truth(!answers.is_empty())),
        };
        reading.into_iter().for_each(|reading| self.note(context, goal.clone(), reading));
    }

    /// Reads all the inputs that a predicate gives, with or without a subject as its first argument.
    fn survey(&mut self, context: &[Term], key: Key, subject: Option<u32>, values: &[(u32, Term)]) {
        let with = |place: u32, value: &Term| {
            let args = (0..key.arity).map(|n| match subject.filter(|_| n == 0) {
                _ if n == place => value.clone(),
                subject => Term::Var(subject.unwrap_or(OWN + n)),
            });
            if key.arity == 0 { key.name.into() } else { Term::new(key.name, args) }
        };
        let (value, first) = (Term::Var(VALUE), u32::from(subject.is_some()));
        let goal = with(key.arity, &value);
        let Some(answers) = self.answers(&goal, &goal, values) else {
            for place in first..=key.arity {
                self.note(context, with(place, &value), Reading::Broken);
            }
            return;
        };
        for place in (first..key.arity).filter(|_| !answers.is_empty()) {
            let column = answers.iter().map(|answer| &answer.args()[place as usize]);
            let is_state = |value: &Term| {
                key.arity == first + 1
                    && value.as_atom().is_some()
                    && values[1..].iter().all(|it| it.1 != *value)
            };
            match (range(column.clone()), &answers[..]) {
                (_, [only]) if is_state(&only.args()[place as usize]) => self.note(
                    context,
                    with(place, &only.args()[place as usize]),
                    Reading::Truth(true),
                ),
                (range, _) => {
                    range.into_iter().for_each(|it| self.note(context, with(place, &value), it))
                }
            }
        }
        if subject.is_none() && key.arity > 0 && !answers.is_empty() {
            let count = term!("aggregate_all", term!("count"), &goal, &value);
            let counted = self.answers(&value, &count, values).and_then(|it| it.first()?.as_f64());
            self.note(context, count, counted.map_or(Reading::Broken, Reading::Count));
        }
        self.note(context, goal, Reading::Truth(!answers.is_empty()));
    }
}

/// The range of some terms, if there are any. A comparison with what is no number would be an error.
fn range<'t>(terms: impl Iterator<Item = &'t Term>) -> Option<Reading> {
    let Some(numbers) = terms.map(Term::as_f64).collect::<Option<Vec<f64>>>() else {
        return Some(Reading::Broken);
    };
    numbers.into_iter().minmax().into_option().map(|(least, most)| Reading::Range(least, most))
}
