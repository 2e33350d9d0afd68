//! Parameters and settings. Later wins: defaults, world, case, config, `--set`.

use consa_logic::{BeliefBase, Frame, Place, Program, Reasoner, Sym, Term, Variables, sym, term};

use super::file::{CaseFile, ConfigFile, ParamFile, WorldFile};
use super::{Catalog, Loader, Request, Text, gather, source};

/// The name of the source of a request's own rules.
pub(crate) const RULES: &str = "rules";

/// Names and values, in order.
type Pairs<T> = Vec<(T, T)>;

/// What is left once the parameters have their values.
pub(crate) struct Resolved {
    pub(crate) settings: Pairs<Text>,
    /// All that the request set, and the rules that it added, in order.
    pub(crate) changes: Pairs<String>,
    pub(crate) rules: Vec<Text>,
}

/// Gives each parameter its final value.
pub(crate) fn resolve(
    catalog: &Catalog<impl ?Sized>,
    request: &Request,
    files: &[WorldFile],
    cases: &[&CaseFile],
    loader: &mut Loader,
) -> Resolved {
    let mut declared: Vec<(&Text, ParamFile)> = Vec::new();
    for (name, value) in
        files.iter().flat_map(|file| loader.distinct(&file.params)).collect::<Vec<_>>()
    {
        let plain = || Some(ParamFile { default: value.clone(), about: None, must: None });
        let Some(param) = (if value.is_struct() { loader.section(value) } else { plain() }) else {
            continue;
        };
        match declared.iter_mut().find(|(known, _)| known.value == name.value) {
            // A world may give another default to a parameter of a part that it uses.
            Some((_, known)) => {
                *known = ParamFile {
                    about: param.about.or(known.about.take()),
                    must: param.must.or(known.must.take()),
                    ..param
                }
            }
            None => declared.push((name, param)),
        }
    }
    let defaults = gather::config(loader, "consa:defaults.ron", catalog.defaults);
    let layers = defaults
        .iter()
        .map(|config| &config.set)
        .chain(files.iter().map(|file| &file.settings))
        .chain(cases.iter().map(|case| &case.set));
    let mut pairs: Vec<(Text, Text)> =
        layers.flat_map(|layer| loader.distinct(layer)).cloned().collect();
    let (asked, rules) = asked(catalog, request, loader);
    let changes =
        asked.iter().map(|(name, value)| (name.value.clone(), value.value.clone())).collect();
    pairs.extend(asked);
    for (name, param) in &declared {
        let default = loader.term(&param.default, &mut Variables::default()).term;
        let mut value = check(name, param, &default, &param.default, loader);
        for (_, text) in pairs.extract_if(.., |(key, _)| key.value == name.value) {
            value = check(name, param, &default, &text, loader);
        }
        let about = param.about.as_ref().map_or_else(String::new, |about| about.value.clone());
        loader.params.push((Sym::new(&name.value), value, about));
    }
    Resolved { settings: pairs, changes, rules }
}

/// What the request's configs and flags set, and their rules.
fn asked(
    catalog: &Catalog<impl ?Sized>,
    request: &Request,
    loader: &mut Loader,
) -> (Pairs<Text>, Vec<Text>) {
    let mut layers: Vec<ConfigFile> = Vec::new();
    for path in &request.configs {
        let name = path.display().to_string();
        let shipped = name.strip_prefix(gather::SHIPPED).map(|path| gather::shipped(catalog, path));
        let kept = request.files.iter().find(|it| it.0 == name).map(|it| Ok(it.1.clone()));
        match kept.or(shipped).unwrap_or_else(|| source::read(path)) {
            Ok(text) => layers.extend(gather::config(loader, &name, &text)),
            Err(problem) => {
                loader.error_at(Place::default(), format!("cannot read `{name}`"), problem)
            }
        }
    }
    let mut pairs: Vec<(Text, Text)> =
        layers.iter().flat_map(|layer| loader.distinct(&layer.set)).cloned().collect();
    for pair in &request.set {
        let (source, text) = loader.sources.add("--set", pair);
        match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            Some((name, value)) if !name.is_empty() && !value.is_empty() => {
                pairs.push((Text::of(name), Text::of(value)))
            }
            _ => loader.error_at(
                Place::new(source, 0..text.len()),
                "`--set` needs a name and a value",
                "write `NAME=VALUE`",
            ),
        }
    }
    let mut rules = Vec::from_iter(layers.into_iter().filter_map(|config| config.rules));
    rules.extend(request.rules.iter().map(|text| Text::of(&loader.sources.add(RULES, text).1)));
    (pairs, rules)
}

/// Reads a parameter's value, which must pass its `must` goal, or else be of its default's kind.
fn check(name: &Text, param: &ParamFile, default: &Term, text: &Text, loader: &mut Loader) -> Term {
    let Some(parsed) = loader.parse(text, &mut Variables::default()) else {
        return default.clone();
    };
    let value = consa_logic::evaluate(&parsed.term)
        .ok()
        .filter(|_| default.as_f64().is_some())
        .unwrap_or(parsed.term);
    let is_switch = |term: &Term| [term!("true"), term!("false")].contains(term);
    let wanted = match &param.must {
        _ if !value.is_ground() => {
            Some("it must have no variables: a name starts in lower case".to_owned())
        }
        Some(must) => {
            let goal = term!(
                ",",
                term!("=", Term::Var(0), &value),
                loader.term(must, &mut Variables(vec!["Value".to_owned()])).term
            );
            let (program, beliefs) = (Program::default(), BeliefBase::new(sym!("self")));
            let holds = Reasoner::new(&program, &beliefs, Frame(0)).holds(&goal).unwrap_or(false);
            (!holds).then(|| format!("it must satisfy `{}`", must.value))
        }
        None if default.as_f64().is_some() => value
            .as_f64()
            .is_none()
            .then(|| "it must be a number, with a point for a decimal".to_owned()),
        None if is_switch(default) => {
            (!is_switch(&value)).then(|| "it must be `true` or `false`".to_owned())
        }
        None => (default.as_list().is_some() && value.as_list().is_none())
            .then(|| "it must be a list".to_owned()),
    };
    let Some(help) = wanted else { return value };
    loader.error(text, format!("`{}` cannot be `{}`", name.value, text.value), help);
    default.clone()
}
