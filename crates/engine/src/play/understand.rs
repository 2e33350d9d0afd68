//! Finding the choice that a line of text means.

use consa_load::Report;
use consa_logic::{Term, Variables, parse_term};
use consa_mind::{Reply, Wish};

use super::{Choice, Play};
use crate::runtime::seat::Due;

/// Other ways to put the plain replies.
const SYNONYMS: [(&str, &[&str]); 6] = [
    (
        "ok",
        &[
            "okay",
            "k",
            "sure",
            "fine",
            "all right",
            "alright",
            "go on",
            "go ahead",
            "thanks",
            "thank you",
            "understood",
        ],
    ),
    ("yes", &["y", "yeah", "yep", "agree", "agreed", "i agree", "it is"]),
    ("no", &["n", "nope", "refuse", "i refuse", "it is not", "i will not"]),
    ("you will", &["you", "you do", "you do it", "you should"]),
    ("i will", &["me", "i", "i do", "i will do it", "myself"]),
    ("leave", &["quit", "exit", "bye", "goodbye"]),
];

/// Words that a paraphrase may have or lack.
const FILLERS: [&str; 4] = ["the", "a", "an", "ok"];

/// Words that a paraphrase must not add or leave out.
const DENIALS: [&str; 2] = ["not", "cannot"];

impl Play {
    /// The choice that a line means, if it means just one: its number, a plain reply, its words or
    /// enough of them, or a term such as `switch_on(lamp)`.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic. The inner error says why the line means nothing now.
    pub fn understand(
        &self,
        line: &str,
        choices: &[Choice],
    ) -> Result<Result<Choice, &'static str>, Report> {
        let is_call = |text: &str| {
            parse_term(text, &mut Variables::default()).is_ok_and(|call| self.is_doable(&call.term))
        };
        let reason = match line.trim() {
            number if number.parse::<i64>().is_ok() => "no choice has that number",
            answer if answer.starts_with('=') => "that answers no open question",
            call if is_call(call.trim_end_matches('.')) => {
                "nothing would come of it: an agent tells another only what it believes and has not told, and asks only what it does not know"
            }
            _ => "it is not one of the choices, or could be several",
        };
        Ok(self.meaning(line, choices)?.ok_or(reason))
    }

    fn meaning(&self, line: &str, choices: &[Choice]) -> Result<Option<Choice>, Report> {
        let mut typed = words(line);
        let phrase = typed.join(" ");
        if let Ok(number) = phrase.parse::<usize>()
            && line.trim().starts_with(char::is_numeric)
        {
            return Ok(number.checked_sub(1).and_then(|place| choices.get(place)).cloned());
        }
        let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&phrase.as_str()));
        if let Some((plain, _)) = synonym {
            typed = words(plain);
        }
        let by_shortcut = |wanted: &[String]| {
            choices
                .iter()
                .find(|choice| choice.shortcuts.iter().any(|short| words(short) == wanted))
        };
        let is_plain = SYNONYMS.iter().any(|(plain, _)| words(plain) == typed);
        let found = by_shortcut(&typed).or_else(|| {
            choices
                .iter()
                .find(|choice| words(&choice.text) == typed || words(&choice.line()) == typed)
        });
        if found.is_some() || is_plain || typed.is_empty() {
            return Ok(found.cloned());
        }
        let term = parse_term(line.trim().trim_end_matches('.'), &mut Variables::default()).ok();
        let term = term.map(|parsed| parsed.term);
        if let Some(call) = term.as_ref().filter(|call| self.is_doable(call)) {
            let is_it = |choice: &&Choice| {
                choice.act.as_str() == "do" && choice.content.as_ref() == Some(call)
            };
            return match choices.iter().find(is_it) {
                Some(choice) => Ok(Some(choice.clone())),
                None => self.unprompted(Wish::Do(call.clone())),
            };
        }
        match paraphrased(&typed, choices) {
            Some(choice) => Ok(Some(choice.clone())),
            None => self.naming(line),
        }
    }

    /// Whether a term is a whole call of an action, a speech act or an individual plan.
    fn is_doable(&self, call: &Term) -> bool {
        use consa_mind::Callee::{Act, Action, Plan};
        match self.world.library.callees(call).first() {
            Some(Action(_)) => call.is_ground(),
            Some(Act(_) | Plan(_)) => true,
            _ => false,
        }
    }

    /// A line `= Value` answers the oldest question with any value at all.
    fn naming(&self, line: &str) -> Result<Option<Choice>, Report> {
        let value = line
            .trim()
            .strip_prefix('=')
            .and_then(|text| parse_term(text, &mut Variables::default()).ok());
        let answer = self.open_positions().into_iter().find_map(|position| {
            let Due::Heard(message) = &self.seat().due[position] else { return None };
            Some((position, Reply::naming(&value.as_ref()?.term, message)?))
        });
        answer.map_or(Ok(None), |(position, reply)| self.replying(position, Some(reply)))
    }
}

impl Choice {
    /// The text, after the names of its hearers if it has any.
    pub fn line(&self) -> String {
        let hearers: Vec<&str> = self.to.iter().map(|hearer| hearer.as_str()).collect();
        if hearers.is_empty() {
            self.text.clone()
        } else {
            format!("to {}: {}", hearers.join(", "), self.text)
        }
    }
}

/// The one choice that has all of the typed words: among those that are due if any has, and with
/// the fewest words to spare.
fn paraphrased<'c>(typed: &[String], choices: &'c [Choice]) -> Option<&'c Choice> {
    let essential: Vec<&String> =
        typed.iter().filter(|word| !FILLERS.contains(&word.as_str())).collect();
    let denies = |words: &[String]| words.iter().any(|word| DENIALS.contains(&word.as_str()));
    let mut fitting: Vec<((bool, usize), &Choice)> = choices
        .iter()
        .filter_map(|choice| {
            let own = words(&choice.line());
            let mut rest = own.iter();
            let has_all = essential.iter().all(|&word| rest.any(|known| known == word));
            let matched = &own[..own.len() - rest.len()];
            let fits = has_all && !essential.is_empty() && denies(matched) == denies(typed);
            fits.then_some(((!choice.is_due, own.len()), choice))
        })
        .collect();
    fitting.sort_by_key(|&(rank, _)| rank);
    match fitting[..] {
        [(_, only)] => Some(only),
        // One word is too little to choose between several by.
        [(best, choice), (next, _), ..]
            if best < next && (essential.len() > 1 || best.0 != next.0) =>
        {
            Some(choice)
        }
        _ => None,
    }
}

/// Lower-case words, with contractions spelt out and without punctuation.
fn words(text: &str) -> Vec<String> {
    let contractions = [
        ("’", "'"),
        ("won't", "will not"),
        ("can't", "cannot"),
        ("let's", "let us"),
        ("n't", " not"),
        ("'ll", " will"),
        ("'ve", " have"),
        ("it's", "it is"),
        ("o.k", "ok"),
    ];
    let text = contractions
        .iter()
        .fold(text.to_lowercase(), |text, (short, long)| text.replace(short, long));
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}
