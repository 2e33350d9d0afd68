//! English for terms and utterances, from templates.

use consa_logic::{Bindings, Sym, Term, deep, sym};

use super::act::{Template, Utterance, matches, particularity};
use super::grammar::statement;
use super::library::Library;
use super::pronouns::{ANY, NONE, SOME, code, is_tangled};

/// How many items of news a sentence spells out. A large team's losses would fill a replica.
const MAX_ASIDES: usize = 16;

impl Library {
    /// An utterance as one or more sentences.
    pub fn sentence(&self, speaker: Sym, utterance: &Utterance) -> String {
        let act = &self.acts[utterance.act];
        let mut env = act.bindings(speaker);
        env.unify_foreign(&act.head, &utterance.call);
        let said = self.phrase(&utterance.call, Some(speaker)).unwrap_or_else(|| {
            let call = env.resolve(&act.head);
            if act.says.0.last().is_some_and(|(words, _)| words.ends_with('?')) {
                for wanted in call.args().iter().skip(1).filter(|it| matches!(it, Term::Var(_))) {
                    env.unify(wanted, &self.asking_for(wanted, &call));
                }
            }
            self.fill(&act.says, &env)
        });
        let sentences = said.split_inclusive(". ").map(|it| self.capitalise(it.to_owned()));
        let mut text = String::from_iter(sentences).trim_end().to_owned();
        let (shown, rest) = utterance.asides.split_at(utterance.asides.len().min(MAX_ASIDES));
        // Different news may read alike, as one change of leader does for each plan that it is in.
        for aside in shown.iter().map(|aside| format!("{}.", self.english(aside))) {
            if !has_said(&text, &aside) {
                text = format!("{text} {}", self.capitalise(aside));
            }
        }
        text.extend((!rest.is_empty()).then(|| format!(" And {} more.", rest.len())));
        text
    }

    /// A term as a phrase: by the most particular template that matches, or else in plain words, or else as code.
    pub fn english(&self, term: &Term) -> String {
        deep(|| match term.split(sym!("\\+")) {
            Some([goal]) if is_tangled(goal) => format!("nothing shows that {}", code(goal)),
            Some([goal]) if goal.name() != term.name() => self.denial(term),
            _ if is_tangled(term) => self.phrase(term, None).unwrap_or_else(|| code(term)),
            _ => self.worded(&self.with_pronouns(term, SOME, false)),
        })
    }

    fn worded(&self, term: &Term) -> String {
        self.phrase(term, None).unwrap_or_else(|| self.plain(term))
    }

    /// That a goal has no answer. If that is of every subject, it is said of "nobody" or "nothing".
    fn denial(&self, term: &Term) -> String {
        let term = self.with_pronouns(term, ANY, true);
        let goal = &term.args()[0];
        let is_single = goal.name().is_some_and(|it| it.as_str().starts_with(char::is_alphabetic));
        let is_general = goal.args().iter().any(|arg| ANY.iter().any(|it| *arg == Term::atom(it)));
        let claim = if is_single && is_general { self.worded(goal) } else { String::new() };
        let of_none = ANY.iter().zip(NONE).find_map(|(any, none)| {
            Some(format!("{none} {}", claim.strip_prefix(any)?.strip_prefix(' ')?))
        });
        of_none.unwrap_or_else(|| self.worded(&term))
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
        let piece = |(words, hole): &(String, Option<Term>)| {
            let filling = hole.as_ref().map(|hole| match env.resolve(hole) {
                // After these words even a bare name, which might be a value, must be a fact.
                fact @ Term::Atom(_)
                    if ["that ", "whether "].iter().any(|it| words.ends_with(it)) =>
                {
                    self.phrase(&fact, None).unwrap_or_else(|| statement(&fact))
                }
                term => self.english(&term),
            });
            format!("{words}{}", filling.unwrap_or_default())
        };
        template.0.iter().map(piece).collect()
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

/// Whether some text ends a sentence with these words, and they are the whole of a clause there.
fn has_said(text: &str, sentence: &str) -> bool {
    let (text, words) = (format!(". {}", text.to_lowercase()), sentence.to_lowercase());
    let words = words.strip_prefix("and ").unwrap_or(&words);
    [". ", ": ", ". and "].iter().any(|before| text.contains(&format!("{before}{words}")))
}
