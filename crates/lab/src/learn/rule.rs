//! A learned rule, and its text.

use consa_logic::{Term, modal, term};
use consa_mind::{Choice, DecisionKind, word};
use itertools::Itertools;

use super::inputs::{Input, ME, OWN, PLAN, Reading, THINGS, VALUE};

/// The variables of a rule's second condition are this much higher than those of its first.
const STRIDE: u32 = 1 << 10;

/// Advice for one kind of decision.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) choice: Choice,
    pub(super) conditions: Vec<(Input, Test)>,
    pub(super) evidence: Basis,
}

/// What a rule was fitted to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Basis {
    /// How many of the samples it changes.
    pub changed: usize,
    /// Whether each of those is a run in which all decisions of its kind went one way, or else one decision.
    pub is_of_runs: bool,
    /// By how much the measure changed in them, on average. It flatters the rule, which was picked for that.
    pub mean: f64,
}

/// What a condition asks of its input's reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    Is(bool),
    Below(f64),
    AtLeast(f64),
    Equals(f64),
}

impl Test {
    pub(super) fn passes(self, reading: Reading) -> bool {
        match (self, reading) {
            (Self::Is(wanted), Reading::Truth(truth)) => wanted == truth,
            (Self::Below(limit), Reading::Range(least, _)) => least < limit,
            (Self::AtLeast(limit), Reading::Range(_, most) | Reading::Count(most)) => most >= limit,
            (Self::Equals(value), Reading::Range(least, most)) => [least, most].contains(&value),
            _ => false,
        }
    }
}

impl Rule {
    /// The clause. `guard` is a goal on `Me` that says who follows it, if not all do.
    pub(super) fn clause(&self, (plan, occasion): &DecisionKind, guard: Option<&Term>) -> String {
        let any_args = |arity| (0..arity).map(|n| Term::Var(3 * STRIDE + n));
        let mut plan = match plan {
            Some(key) if key.arity > 0 => Term::new(key.name, any_args(key.arity)),
            key => key.map_or_else(word::none, |key| key.name.into()),
        };
        let mut goals = Vec::new();
        goals.extend(guard.into_iter().flat_map(|it| [word::me(Term::Var(ME)), it.clone()]));
        for (shift, (Input { context, goal }, test)) in (0..).zip(&self.conditions) {
            let is_shared = |n| (ME..OWN).contains(&n);
            let own = &mut |n| Term::Var(if is_shared(n) { n } else { n + shift * STRIDE });
            let (value, goal) = (own(VALUE), goal.map_variables(own));
            goals.extend(context.iter().cloned());
            match (*test, goal.args()) {
                (_, [Term::Var(PLAN), particular]) => plan = particular.clone(),
                (Test::Is(true), _) => goals.push(goal),
                (Test::Is(false), _) => goals.push(term!("\\+", goal)),
                (Test::Below(limit), _) => goals.extend([goal, term!("<", value, limit)]),
                (Test::Equals(it), _) => goals.extend([goal, term!("=:=", value, it)]),
                (Test::AtLeast(limit), _) => goals.extend([goal, term!(">=", value, limit)]),
            }
        }
        let goals = goals.into_iter().unique().collect_vec();
        let clause = Term::list([&plan].into_iter().chain(&goals).cloned());
        let uses =
            clause.subterms().filter_map(|it| if let Term::Var(n) = *it { Some(n) } else { None });
        let uses = uses.collect_vec();
        let name = |n: u32| match n {
            _ if uses.iter().filter(|&&used| used == n).count() < 2 => "_".to_owned(),
            VALUE => "X".to_owned(),
            STRIDE => "Y".to_owned(),
            ME => "Me".to_owned(),
            THINGS => "It".to_owned(),
            _ if n < OWN => format!("It{}", n - THINGS + 1),
            _ => format!("V{}", uses.iter().unique().position(|&used| used == n).unwrap_or(0)),
        };
        let names = (0..clause.variables()).map(name).collect_vec();
        let head = format!("advised({}, {occasion}, {})", plan.named(&names), self.choice.name());
        match goals.is_empty() {
            true => format!("{head}."),
            false => format!("{head} :- {}.", modal::conjoin(goals).named(&names)),
        }
    }
}

/// The number with the fewest digits that is above `low` and at most `high`.
pub(super) fn roundest(low: f64, high: f64) -> f64 {
    let rounded = |digits| format!("{:.digits$e}", low.midpoint(high)).parse().ok();
    let simple = [0.0].into_iter().chain((0..15).filter_map(rounded));
    let mut within = simple.filter(|&it| low < it && it <= high);
    within.next().filter(|it| it.fract() == 0.0 || high.fract() != 0.0).unwrap_or(high)
}
