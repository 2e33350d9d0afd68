//! Reading a term that has no phrase by the words of its name, where those make the meaning sure.

use consa_logic::{Key, Term, is_built_in, sym};

use super::library::Library;
use super::plan::Step;
use super::pronouns::{SOME, code};

const PREPOSITIONS: &str = "above after at before behind below beside by for from in inside near of on outside over to under with";

const PARTICLES: &str = "away back down in off on out over up";

/// Common ones that their endings do not give away.
const ADJECTIVES: &str = "able absent active afraid alert alive alone asleep available awake away bad big blind blue bright \
    broken built busy calm cheap clean clear clever cloudy cold complete cool damp dark dead deaf dirty done down dry due \
    early empty fast fine fit flat foggy free fresh full gone good green happy hard healthy heavy held here hidden high home \
    hot hungry idle ill known large late light lit live lost loud low missing near new off old on open out present quiet rainy \
    ready red rich ripe safe seen sent shut sick silent slow small soft sold stale strong stuck sunny taken tall thirsty tidy \
    up urgent visible warm weak well wet wide windy wrong young";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

fn is_participle(word: &str) -> bool {
    word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed")
}

fn is_adjective(word: &str) -> bool {
    let has_ending = |it: &&str| word.len() > it.len() + 2 && word.ends_with(it);
    is_participle(word)
        || ["able", "ible", "ful", "ing", "less", "ous"].iter().any(has_ending)
        || is_among(ADJECTIVES, word)
        || word.strip_prefix("un").is_some_and(|rest| is_among(ADJECTIVES, rest))
}

fn is_verb(word: &str) -> bool {
    is_among("can did is may must should will", word)
        || word.ends_with('s') && !["ss", "us", "is"].iter().any(|it| word.ends_with(it))
}

/// A fact in words: `likes` as it is, `ripe` and `at` after "is", `hauler` after "is a", and `bay` as the bay of something.
fn clause(name: &str, args: &[String]) -> Option<String> {
    let words = Vec::from_iter(name.split('_'));
    let (first, last, name) = (words[0], words[words.len() - 1], words.join(" "));
    let is_adverb =
        |it: &&str| it.ends_with("ly") || is_among("already not still too very well", it);
    let is_quality = is_adjective(last) && words[..words.len() - 1].iter().all(is_adverb);
    let is_doer = last.len() > 4 && ["er", "or", "ist"].iter().any(|it| last.ends_with(it));
    Some(match args {
        [] if words.len() == 1 => is_adjective(first).then(|| format!("it is {name}"))?,
        [] if first == "is" => format!("it {name}"),
        [] if words[1..].iter().any(|it| is_among("is are has have was", it)) => name,
        [] if words.len() == 2 && is_participle(first) && is_among(PARTICLES, last) => {
            format!("it is {name}")
        }
        [] => is_adjective(last)
            .then(|| format!("{} is {last}", words[..words.len() - 1].join(" ")))?,
        [subject] if is_verb(first) => format!("{subject} {name}"),
        [subject] if is_quality || words.len() > 1 && is_among(PREPOSITIONS, first) => {
            format!("{subject} is {name}")
        }
        [subject] if is_participle(first) && is_among(PREPOSITIONS, last) => {
            format!("{subject} is {name}")
        }
        [subject] if is_doer => {
            format!(
                "{subject} is {} {name}",
                if name.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" }
            )
        }
        [subject, object] if is_verb(first) => format!("{subject} {name} {object}"),
        [subject, object] if last == "than" || is_among(PREPOSITIONS, last) => {
            format!("{subject} is {name} {object}")
        }
        [subject, object] if is_participle(first) => format!("{subject} {name} {object}"),
        [subject, value] if !is_adjective(last) => format!("the {name} of {subject} is {value}"),
        _ => return None,
    })
}

/// A bare name, as a fact.
pub(super) fn statement(fact: &Term) -> String {
    fact.name().and_then(|name| clause(name.as_str(), &[])).unwrap_or_else(|| code(fact))
}

/// With `is_weighty`, a comma keeps the last item out of the one before.
fn enumerate(mut items: Vec<String>, conjunction: &str, is_weighty: bool) -> String {
    let (last, comma) = (items.pop().unwrap_or_default(), if is_weighty { "," } else { "" });
    if items.is_empty() {
        last
    } else {
        format!("{}{comma} {conjunction} {last}", items.join(", "))
    }
}

impl Library {
    /// A term in plain words, or else as code.
    pub(super) fn plain(&self, term: &Term) -> String {
        let words = |terms: &[&Term]| Vec::from_iter(terms.iter().map(|it| self.english(it)));
        if let Some(items) = term.as_list() {
            // Lists of things, as opposed to points, are taken to come in turn.
            let is_phase = |item: &&Term| {
                item.as_list().is_some_and(|inner| inner.iter().all(|it| it.as_f64().is_none()))
            };
            return match &items[..] {
                [] => "none".to_owned(),
                [x, y] if x.as_f64().and(y.as_f64()).is_some() => {
                    format!("({})", words(&items).join(", "))
                }
                _ if items.iter().all(is_phase) => words(&items).join("; then "),
                _ => enumerate(words(&items), "and", false),
            };
        }
        let Some(name) = term.name() else {
            return match *term {
                Term::Var(_) => SOME[1].to_owned(),
                Term::Float(x) if x.abs() < 1e13 => {
                    Term::from((x * 100.0).round() / 100.0).to_string()
                }
                _ => term.to_string(),
            };
        };
        if [sym!(","), sym!(";")].contains(&name) && term.args().len() == 2 {
            let parts = term.operands(name);
            let is_open = |it: &&Term| {
                [sym!("\\+"), sym!("~"), sym!(","), sym!(";")].map(Some).contains(&it.name())
            };
            let is_weighty = parts[..parts.len() - 1].iter().any(is_open)
                || parts.last().is_some_and(|it| it.args().len() == 2 && is_open(it));
            return enumerate(
                words(&parts),
                if name == sym!(",") { "and" } else { "or" },
                is_weighty,
            );
        }
        let (text, args) = (name.as_str(), Vec::from_iter(term.args()));
        let (key, spaced) = (Key::new(name, args.len() as u32), text.replace('_', " "));
        let is_call = !self.callees(term).is_empty();
        let reading = match args[..] {
            [] if self.roster.id(term).is_some() => Some(text.to_owned()),
            [] if is_call || is_built_in(key) => Some(spaced),
            [] if self.read.contains(&key) || self.mutable.contains(&key) => clause(text, &[]),
            [] => Some(spaced),
            _ if !text.starts_with(char::is_alphabetic) => {
                args.iter().all(|it| it.as_f64().is_some()).then(|| term.to_string())
            }
            [only] if is_call || only.as_f64().is_some() || leads_on(text) => {
                Some(format!("{spaced} {}", self.english(only)))
            }
            [only] if self.is_role(key) => Some(format!("{spaced} of {}", self.english(only))),
            _ if is_call || is_built_in(key) || args.len() > 2 => None,
            _ => clause(text, &words(&args)),
        };
        reading.unwrap_or_else(|| code(term))
    }

    fn is_role(&self, key: Key) -> bool {
        self.nodes
            .iter()
            .any(|it| matches!(&it.step, Step::Role(role) if Key::of(&role.name) == Some(key)))
    }
}

/// Whether a name leads on to its argument, as in `key_under(mat)`.
fn leads_on(name: &str) -> bool {
    let words = name.rsplit_once('_').filter(|(before, _)| !before.ends_with("ed"));
    words.is_some_and(|(_, last)| last != "on" && last != "over" && is_among(PREPOSITIONS, last))
}
