//! `consa query`.

use std::io::Write;
use std::path::PathBuf;

use consa_load::load_question;
use consa_logic::{Answer, Reasoner};
use serde_json::{Map, Value, json};

use super::{Failure, remark};

/// Ask a goal of a file of clauses
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa query roads.pl 'path(a, X)'
  consa query roads.pl 'path(X, Y)' --count
  consa query ball.pl 'threat(ball)' --why")]
pub(crate) struct Query {
    /// A file of facts and rules
    file: PathBuf,
    /// The goal, in the same syntax
    #[arg(allow_hyphen_values = true)]
    goal: String,
    /// Print the answers as JSON
    #[arg(long)]
    json: bool,
    /// Print only the number of distinct answers
    #[arg(long, conflicts_with = "why")]
    count: bool,
    /// Show each answer's best proof
    #[arg(long)]
    why: bool,
    /// Give up after this many steps of reasoning
    #[arg(long, value_name = "N", default_value_t = Reasoner::BUDGET)]
    steps: u64,
}

impl Query {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let question = load_question(&self.file, &self.goal).map_err(Failure::bad_input)?;
        remark(&question.warnings);
        // To free each answer would take a fifth as long as to find it, and the process is about to end.
        let answers = &*question.answers(self.steps, self.why).map_err(Failure::failed)?.leak();
        let bindings = |answer: &Answer| -> Vec<(String, String)> {
            let instance = answer.instance.canonical();
            question
                .variables
                .iter()
                .cloned()
                .zip(instance.args().iter().map(ToString::to_string))
                .collect()
        };
        let proof =
            |answer: &Answer| answer.proofs.iter().map(ToString::to_string).collect::<String>();
        if self.count {
            writeln!(out, "{}", answers.len())?;
        } else if self.json {
            let object = |answer: &Answer| {
                let bindings: Map<String, Value> = bindings(answer)
                    .into_iter()
                    .map(|(name, value)| (name, value.into()))
                    .collect();
                let mut object = json!({"bindings": bindings, "strength": answer.strength});
                if self.why {
                    object["why"] = proof(answer).into();
                }
                object
            };
            writeln!(
                out,
                "{}",
                json!({"answers": answers.iter().map(object).collect::<Vec<_>>()})
            )?;
        } else if answers.is_empty() {
            writeln!(out, "No answer: it cannot be proved.")?;
        } else {
            for answer in answers {
                let values: Vec<String> = bindings(answer)
                    .into_iter()
                    .map(|(name, value)| format!("{name} = {value}"))
                    .collect();
                writeln!(
                    out,
                    "{}  ({})",
                    if values.is_empty() { "true".to_owned() } else { values.join(", ") },
                    answer.strength
                )?;
                proof(answer).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
            }
        }
        Ok(())
    }
}
