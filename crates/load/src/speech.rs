//! Speech acts and phrases.

use consa_logic::{Bindings, Key, Term, Variables};
use consa_mind::{Act, Callee, Library, Phrase, Template, variable, word};

use super::file::{ActFile, WorldFile};
use super::plans::declare;
use super::{Loader, Text, plan_variables, suggest};

pub(crate) fn compile(file: &WorldFile, library: &mut Library, loader: &mut Loader) {
    for act in &file.acts {
        if let Some(compiled) = self::act(act, library, loader) {
            declare(&act.head, &compiled.head, Callee::Act(library.acts.len()), library, loader);
            library.acts.push(compiled);
        }
    }
    for (written, english) in loader.distinct(&file.phrases) {
        let mut variables = Variables::default();
        let pattern = loader.term(written, &mut variables).term;
        if matches!(pattern, Term::Var(_)) {
            loader.error(
                written,
                "a phrase cannot be for a bare variable",
                "give it a name, as in `metres(X)`",
            );
        }
        let speaker = variables.0.iter().position(|name| name == "Me").map(|n| Term::Var(n as u32));
        library.phrases.push(Phrase {
            pattern,
            speaker,
            template: template(english, &variables, loader),
        });
    }
}

fn act(file: &ActFile, library: &Library, loader: &mut Loader) -> Option<Act> {
    let mut variables = plan_variables();
    let head = loader.parse(&file.head, &mut variables)?.term;
    if head.args().is_empty() {
        loader.error(
            &file.head,
            "a speech act needs a hearer",
            "make the hearer its first argument, as in `warn(To, Danger)`",
        );
        return None;
    }
    let meaning = file.means.as_ref().unwrap_or(&file.head);
    let means = if file.means.is_some() {
        loader.parse(meaning, &mut variables)?.term
    } else {
        head.clone()
    };
    let requires = loader.condition(file.requires.as_ref(), &mut variables);
    let effects =
        file.effects.iter().map(|effect| loader.term(effect, &mut variables).term).collect();
    let says = template(&file.says, &variables, loader);
    let Some(means) = primitive(&means, library, variables.0.len() as u32) else {
        let known =
            library.acts.iter().filter_map(|act| Key::of(&act.head)).map(|key| key.to_string());
        let help = suggest(
            &Key::of(&means).map(|key| key.to_string()).unwrap_or_default(),
            known,
            "acts so far",
        );
        loader.error(
            meaning,
            "an act must mean `inform`, `request` or an act defined before it",
            help,
        );
        return None;
    };
    let variables = means.variables().max(variables.0.len() as u32);
    Some(Act { head, variables, means, requires, effects, best_effort: file.best_effort, says })
}

/// The `inform` or `request` that a call comes to. Every earlier act already means one.
fn primitive(call: &Term, library: &Library, variables: u32) -> Option<Term> {
    if call.split::<2>(word::inform::name()).or(call.split(word::request::name())).is_some() {
        return Some(call.clone());
    }
    library.callees(call).iter().find_map(|callee| {
        let &Callee::Act(act) = callee else { return None };
        let (act, mut env) = (&library.acts[act], Bindings::new(variables));
        let theirs = env.import(&Term::list([variable::ME, act.head.clone(), act.means.clone()]));
        let [me, head, means] = theirs.as_list()?[..] else { return None };
        (env.unify(me, &variable::ME) && env.unify(head, call)).then(|| env.resolve(means))
    })
}

/// Text in which `{Name}` stands for a variable.
fn template(text: &Text, variables: &Variables, loader: &mut Loader) -> Template {
    let (mut pieces, mut rest) = (Vec::new(), text.value.as_str());
    while let Some((words, (name, after))) =
        rest.split_once('{').and_then(|(words, hole)| Some((words, hole.split_once('}')?)))
    {
        let variable = variables.0.iter().position(|known| known == name);
        if variable.is_none() {
            let end = text.value.len() - after.len();
            let place = loader.place_within(text, end - name.len() - 2..end);
            loader.error_at(
                place,
                format!("there is no variable `{name}` here"),
                suggest(name, &variables.0, "variables"),
            );
        }
        pieces.push((words.to_owned(), variable.map(|number| Term::Var(number as u32))));
        rest = after;
    }
    pieces.push((rest.to_owned(), None));
    Template(pieces)
}
