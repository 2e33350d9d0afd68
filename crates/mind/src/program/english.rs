//! English for terms and utterances, from templates.

use consa_logic::{Bindings, Sym, Term, deep, sym};

use super::act::{Template, Utterance, matches, particularity};
use super::library::Library;
use super::word;

/// How many items of news a sentence spells out. A large team's losses would fill a replica.
const MAX_ASIDES: usize = 16;

impl Library {
    /// An utterance as one or more sentences.
    pub fn sentence(&self, speaker: Sym, utterance: &Utterance) -> String {
        let act = &self.acts[utterance.act];
        let mut env = act.bindings(speaker);
        env.unify_foreign(&act.head, &utterance.call);
        let (shown, rest) = utterance.asides.split_at(utterance.asides.len().min(MAX_ASIDES));
        let asides = shown.iter().map(|aside| format!("{}.", self.english(aside)));
        let asides = asides.chain((!rest.is_empty()).then(|| format!("And {} more.", rest.len())));
        let said = self.phrase(&utterance.call, Some(speaker)).unwrap_or_else(|| {
            if act.says.0.last().is_some_and(|(words, _)| words.ends_with('?')) {
                let call = env.resolve(&act.head);
                env.unify(&call, &call.map_variables(&mut |_| word::what()));
            }
            self.fill(&act.says, &env)
        });
        let sentences =
            said.split_inclusive(". ").map(|sentence| sentence.trim_end().to_owned()).chain(asides);
        sentences.map(|sentence| self.capitalise(sentence)).collect::<Vec<_>>().join(" ")
    }

    /// A term as a phrase: by the most particular template that matches, or else in plain words.
    pub fn english(&self, term: &Term) -> String {
        deep(|| self.phrase(term, None).unwrap_or_else(|| self.plain(term)))
    }

    fn phrase(&self, term: &Term, speaker: Option<Sym>) -> Option<String> {
        let named = self.phrases.iter().filter(|phrase| phrase.pattern.name() == term.name());
        let matching = named.filter_map(|phrase| {
            let mut env = Bindings::new(phrase.pattern.variables());
            if let (Some(variable), Some(speaker)) = (&phrase.speaker, speaker) {
                env.unify(variable, &speaker.into());
            }
            matches(&mut env, &phrase.pattern, term).then_some((phrase, env))
        });
        let (phrase, env) = matching.max_by_key(|(phrase, env)| {
            particularity(&phrase.pattern)
                + u32::from(phrase.speaker.as_ref().is_some_and(|me| env.walk(me).is_ground()))
        })?;
        Some(self.fill(&phrase.template, &env))
    }

    fn fill(&self, template: &Template, env: &Bindings) -> String {
        let hole = |hole: &Option<Term>| {
            hole.as_ref().map_or_else(String::new, |hole| self.english(&env.resolve(hole)))
        };
        template.0.iter().map(|(words, variable)| format!("{words}{}", hole(variable))).collect()
    }

    fn plain(&self, term: &Term) -> String {
        let words = |terms: Vec<&Term>| {
            terms.into_iter().map(|term| self.english(term)).collect::<Vec<_>>()
        };
        if let Some(items) = term.as_list() {
            return match &items[..] {
                [] => "none".to_owned(),
                [x, y] if x.as_f64().and(y.as_f64()).is_some() => {
                    format!("({})", words(items).join(", "))
                }
                // Lists of things, as opposed to points, are taken to come in turn.
                _ if items.iter().all(|item| {
                    item.as_list()
                        .is_some_and(|inner| inner.iter().all(|part| part.as_f64().is_none()))
                }) =>
                {
                    words(items).join("; then ")
                }
                _ => enumerate(words(items), "and"),
            };
        }
        let Some(name) = term.name() else {
            return match *term {
                Term::Var(_) => word::something().to_string(),
                Term::Float(x) if x.abs() < 1e13 => {
                    Term::from((x * 100.0).round() / 100.0).to_string()
                }
                _ => term.to_string(),
            };
        };
        match (name.as_str(), term.args()) {
            (",", [_, _]) => enumerate(words(term.operands(sym!(","))), "and"),
            (";", [_, _]) => enumerate(words(term.operands(sym!(";"))), "or"),
            (text, []) if self.roster.id(term).is_some() => text.to_owned(),
            (text, []) => text.replace('_', " "),
            (text, _) if !text.starts_with(char::is_alphanumeric) => term.to_string(),
            (text, args) if self.is_about_its_subject(term) => {
                clause(text, &words(args.iter().collect()))
            }
            (text, args) => {
                format!("{} {}", text.replace('_', " "), words(args.iter().collect()).join(", "))
            }
        }
    }

    /// Whether a term reads best as a clause about its first argument: it is a fact with one or two
    /// arguments, whose name does not lead on to the first, as `key_under(mat)` does.
    fn is_about_its_subject(&self, term: &Term) -> bool {
        let words = term.name().and_then(|name| name.as_str().rsplit_once('_'));
        let last_word = words.filter(|(before, _)| !before.ends_with("ed")).map(|(_, word)| word);
        let leads_on =
            term.args().len() == 1 && last_word.is_some_and(|word| PREPOSITIONS.contains(&word));
        matches!(term.args(), [subject] | [subject, _] if subject.as_f64().is_none())
            && !leads_on
            && self.callees(term).is_empty()
    }

    /// Starts a sentence with a capital, unless it starts with an agent's name.
    pub fn capitalise(&self, sentence: String) -> String {
        let first_word = sentence.split([' ', ',', ':', '.', '\'']).next().unwrap_or_default();
        let mut letters = sentence.chars();
        match letters.next() {
            Some(first) if self.roster.id(&Term::atom(first_word)).is_none() => {
                first.to_uppercase().chain(letters).collect()
            }
            _ => sentence,
        }
    }
}

const PREPOSITIONS: [&str; 12] =
    ["at", "in", "of", "to", "by", "for", "from", "with", "under", "near", "behind", "inside"];

/// A fact in words: `likes` as it is, `ripe` and `at` after "is", and `bay` as the bay of something.
fn clause(name: &str, args: &[String]) -> String {
    let words: Vec<&str> = name.split('_').collect();
    let (first, last, name) = (words[0], words[words.len() - 1], words.join(" "));
    let is_verb = ["can", "did", "must", "will"].contains(&first)
        || first.ends_with('s') && !first.ends_with("ss");
    match args {
        _ if is_verb => format!("{} {name} {}", args[0], args[1..].join("")).trim_end().to_owned(),
        [subject, object] if last == "on" || PREPOSITIONS.contains(&last) => {
            format!("{subject} is {name} {object}")
        }
        [subject, object] if first.ends_with("ed") => format!("{subject} {name} {object}"),
        [subject, value] => format!("the {name} of {subject} is {value}"),
        _ => format!("{} is {name}", args[0]),
    }
}

fn enumerate(mut items: Vec<String>, conjunction: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
