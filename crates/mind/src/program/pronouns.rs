//! Words for variables: "someone" where the world puts agents, and "something" elsewhere.

use consa_logic::{Key, Term, deep, sym};
use itertools::Itertools;

use super::act::Persons;
use super::library::Library;
use super::plan::{Step, variable};
use super::word;

/// The word for an agent, and the word for anything else.
pub(super) type Pronouns = [&'static str; 2];

pub(super) const SOME: Pronouns = ["someone", "something"];
pub(super) const ANY: Pronouns = ["anyone", "anything"];
pub(super) const NONE: Pronouns = ["nobody", "nothing"];
pub(super) const WHICH: Pronouns = ["who", "what"];

/// Each argument of a term whose name is a word, with its place.
fn places(term: &Term) -> impl Iterator<Item = ((Key, usize), &Term)> {
    let name = term.name().filter(|name| name.as_str().starts_with(char::is_alphabetic));
    let key = name.map(|name| Key::new(name, term.args().len() as u32));
    term.args().iter().enumerate().filter_map(move |(at, arg)| Some(((key?, at), arg)))
}

/// Whether a goal has parts that share a variable, which no pronoun could show.
pub(super) fn is_tangled(goal: &Term) -> bool {
    let is_connective = [sym!(","), sym!(";"), sym!("->")].map(Some).contains(&goal.name());
    is_connective && !goal.subterms().filter(|it| matches!(it, Term::Var(_))).all_unique()
}

/// A term as it would be written, in backticks.
pub(super) fn code(term: &Term) -> String {
    let mut fresh = term.variables()..;
    let is_pronoun = |name: &str| SOME.contains(&name) || ANY.contains(&name);
    let open = term.rewrite(&mut |part| {
        part.as_atom()
            .filter(|it| is_pronoun(it.as_str()))
            .and_then(|_| fresh.next())
            .map(Term::Var)
    });
    let (open, mut shared) = (open.canonical(), 0..);
    let uses = open.subterms().filter(|it| matches!(it, Term::Var(_))).counts();
    let name = |n| match (uses[&Term::Var(n)] > 1).then(|| shared.next()).flatten() {
        Some(count @ ..26) => char::from(b'A' + count as u8).to_string(),
        Some(count) => format!("V{count}"),
        None => "_".to_owned(),
    };
    format!("`{}`", open.named(&Vec::from_iter((0..open.variables()).map(name))))
}

impl Library {
    /// A term with a pronoun for each argument that has no value, and if `is_deep`, within its arguments too.
    pub(super) fn with_pronouns(&self, term: &Term, pronouns: Pronouns, is_deep: bool) -> Term {
        let mut places = places(term);
        term.map_args(|arg| match places.next() {
            Some((place, _)) if matches!(arg, Term::Var(_)) || *arg == word::something() => {
                Term::atom(pronouns[usize::from(!self.is_for_agents(place))])
            }
            _ if is_deep => deep(|| self.with_pronouns(arg, pronouns, true)),
            _ => arg.clone(),
        })
    }

    /// The word that asks for the value of a variable of a question.
    pub(super) fn asking_for(&self, wanted: &Term, question: &Term) -> Term {
        let mut uses = question.subterms().flat_map(places).filter(|(_, arg)| *arg == wanted);
        Term::atom(WHICH[usize::from(!uses.any(|(place, _)| self.is_for_agents(place)))])
    }

    fn is_for_agents(&self, place: (Key, usize)) -> bool {
        self.persons.get_or_init(|| self.find_persons()).get(&place) == Some(&true)
    }

    fn find_persons(&self) -> Persons {
        let is_agent = |it: &Term| {
            [variable::ME, variable::LEADER, variable::WHO].contains(it)
                || self.roster.id(it).is_some()
        };
        let steps = self.nodes.iter().flat_map(|node| match &node.step {
            Step::Role(role) => [role.needs.as_ref(), role.by.as_ref()].map(|it| Some(&it?.term)),
            step => [step.term(), None],
        });
        let requires = self.actions.iter().filter_map(|it| Some(&it.requires.as_ref()?.term));
        let effects = self.actions.iter().flat_map(|it| &it.effects);
        let acts = self.acts.iter().filter_map(|it| it.means.args().get(1));
        let goals = steps.flatten().chain(requires).chain(effects.clone()).chain(acts);
        let named = goals.flat_map(Term::subterms).flat_map(places).filter(|it| is_agent(it.1));
        let mut found = Persons::from_iter(named.map(|(place, _)| (place, true)));
        for phrase in &self.phrases {
            let args = phrase.pattern.subterms().flat_map(places);
            found.extend(
                args.filter(|it| Some(it.1) == phrase.speaker.as_ref()).map(|it| (it.0, true)),
            );
        }
        found.extend([word::lost::key(), word::absent::key()].map(|key| ((key, 0), true)));
        // An effect with anything else in a place shows that it is not for agents alone.
        found.extend(effects.flat_map(places).filter(|it| !is_agent(it.1)).map(|it| (it.0, false)));
        let given = self.program.terms();
        let facts = given.iter().filter(|it| it.is_ground()).flat_map(places);
        for (place, args) in facts.sorted_by_key(|it| it.0).chunk_by(|it| it.0).into_iter() {
            found.entry(place).or_insert(args.into_iter().all(|it| is_agent(it.1)));
        }
        found
    }
}
