//! A file of clauses, and a goal to ask of it.

use std::path::Path;
use std::sync::Arc;

use consa_logic::{Answer, BeliefBase, Frame, Place, Program, Reasoner, Term, Variables};
use consa_mind::Logic;

use super::{Loader, Report, Sources, Text, source};

/// A goal and the program that it is put to.
pub struct Question {
    /// The goal's variables whose values make an answer. A name that starts with `_` is left out.
    pub variables: Vec<String>,
    /// What is suspect but not wrong.
    pub warnings: Report,
    program: Program,
    goal: Logic,
    template: Term,
    sources: Arc<Sources>,
}

/// Reads a file of clauses and a goal.
///
/// # Errors
/// Every mistake in either.
pub fn load_question(path: &Path, goal: &str) -> Result<Question, Report> {
    let name = path.display().to_string();
    let text = source::read(path).map_err(|problem| {
        Report::error(&Arc::default(), Place::default(), format!("cannot read `{name}`"), &problem)
    })?;
    if text.trim().is_empty() {
        let help = "write facts and rules in it, each ending with a full stop";
        return Err(Report::error(
            &Arc::default(),
            Place::default(),
            format!("`{name}` is empty"),
            help,
        ));
    }
    question_of(&name, &text, goal)
}

/// The same, for clauses that are at hand.
///
/// # Errors
/// Every mistake in them or the goal.
pub fn question_of(name: &str, text: &str, goal: &str) -> Result<Question, Report> {
    let mut loader = Loader { is_bare: true, ..Loader::default() };
    let (file, goal) =
        (loader.sources.add(name, text).1, loader.sources.add("goal", &format!("{goal} ")).1);
    let clauses = loader.clauses(&Text::of(&file));
    let mut variables = Variables::default();
    let goal = loader.goal(&Text::of(goal.trim_start().trim_start_matches("?-")), &mut variables);
    let program = Program::new(&clauses, []).unwrap_or_else(|errors| {
        errors
            .into_iter()
            .for_each(|error| loader.error_at(error.place, error.message, error.help));
        Program::default()
    });
    loader.check_lone_variables(&[]);
    loader.refuse_what_is_lacking();
    if loader.has_errors() {
        return Err(loader.report());
    }
    loader.warn_of_undefined(&[]);
    let (numbers, variables): (Vec<u32>, Vec<String>) =
        (0..).zip(variables.0).filter(|(_, name)| !name.starts_with('_')).unzip();
    let template = Term::new(consa_logic::sym!("answer"), numbers.into_iter().map(Term::Var));
    // A goal that is its own template is answered without a second copy of each answer.
    let template = if !variables.is_empty() && template.args() == goal.term.args() {
        goal.term.clone()
    } else {
        template
    };
    Ok(Question {
        variables,
        warnings: loader.report(),
        program,
        goal,
        template,
        sources: Arc::new(loader.sources),
    })
}

impl Question {
    /// Each distinct answer, whose arguments are the values of [`Self::variables`].
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn answers(&self, budget: u64, explain: bool) -> Result<Vec<Answer>, Report> {
        let beliefs = BeliefBase::new(self.program.speaker());
        let reasoner =
            Reasoner { budget, explain, ..Reasoner::new(&self.program, &beliefs, Frame(0)) };
        reasoner
            .all(&self.template, &self.goal.term)
            .map_err(|stop| Report::stopped(&self.sources, &self.goal.locate(stop), ""))
    }
}
