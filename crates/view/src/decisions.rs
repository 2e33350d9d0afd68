//! A log's decisions to speak or argue, in English.

use consa_mind::{Choice, Library};

use crate::Log;
use crate::log::{Entry, What};
use crate::words::Words;

/// One decision.
pub struct Decided<'a> {
    /// Its number, which a log of the first release lacks.
    pub number: Option<u64>,
    /// When it was taken.
    pub frame: u32,
    /// By whom.
    pub agent: &'a str,
    /// What was weighed, starting with "whether".
    pub question: String,
    /// What was chosen.
    pub choice: Choice,
    /// The advice that was followed, if any.
    pub rule: Option<&'a str>,
}

/// Each decision in a log, in order.
pub fn decisions<'a>(log: &'a Log, library: &Library) -> Vec<Decided<'a>> {
    let words = Words::new(library);
    log.entries.iter().filter_map(|entry| Decided::of(entry, &words)).collect()
}

impl<'a> Decided<'a> {
    pub(crate) fn of(entry: &'a Entry, words: &Words<'_>) -> Option<Self> {
        let (number, question, choice, rule) = match &entry.what {
            What::Weighed(it) => {
                let quiet = if it.waits { Choice::Wait } else { Choice::Silent };
                (
                    it.decision,
                    words.weighed(it),
                    if it.speak { Choice::Speak } else { quiet },
                    &it.rule,
                )
            }
            What::Appraised(it) => {
                let choice = if it.argue { Choice::Argue } else { Choice::Pass };
                (it.decision, words.appraised(it), choice, &it.rule)
            }
            _ => return None,
        };
        let (frame, agent, rule) = (entry.frame, entry.agent.as_str(), rule.as_deref());
        Some(Self { number, frame, agent, question, choice, rule })
    }

    /// What an agent does that makes a choice: "speaks", and "spoken" for what it might have done.
    pub fn verbs(choice: Choice) -> [&'static str; 2] {
        match choice {
            Choice::Speak => ["speaks", "spoken"],
            Choice::Wait => ["waits to see", "waited to see"],
            Choice::Silent => ["keeps silent", "kept silent"],
            Choice::Argue => ["argues", "argued"],
            Choice::Pass => ["lets it pass", "let it pass"],
        }
    }

    /// A sentence with the agent as its subject, which is left out.
    pub fn sentence(&self) -> String {
        let rule = self.rule.map_or_else(String::new, |rule| format!(", by the rule `{rule}`"));
        format!("weighs {}, and {}{rule}", self.question, Self::verbs(self.choice)[0])
    }
}
