//! Putting a world's files together into a blueprint.

use std::path::Path;
use std::sync::Arc;

use consa_logic::{Changing, Clause, Key, Program, Sym, Term, Topics, Variables};
use consa_mind::{
    Briefing, Builtin, Callee, Holds, Library, Logic, Quantity, Standing, Sums, word,
};

use super::file::{CaseFile, WorldFile};
use super::gather::{Gathering, built_in};
use super::loader::Reader;
use super::people::{People, given};
use super::text::Entries;
use super::{
    Blueprint, Catalog, DomainKind, Loader, Physics, Recruit, Report, Request, Text, advice, cases,
    events, params, plans, settings, speech, suggest,
};
use crate::history::counted;

const DEFAULT_FRAMES: u32 = 10_000;

impl<D: Physics + ?Sized> Catalog<D> {
    /// Compiles a world.
    ///
    /// # Errors
    /// Every mistake that was found, with any warnings.
    pub fn load(&self, request: &Request) -> Result<Blueprint<D>, Report> {
        let assemble = |kept_for_parts| {
            let mut loader =
                Loader { kept_for_parts, is_of_a_log: request.is_of_a_log, ..Loader::default() };
            assemble(self, request, &mut loader).ok_or_else(|| loader.report())
        };
        // Only once a world is read is it known which of the library's names it has taken for itself.
        match assemble(Vec::new())? {
            (_, shadowed) if !shadowed.is_empty() => Ok(assemble(shadowed)?.0),
            (blueprint, _) => Ok(blueprint),
        }
    }
}

/// The world, with the predicates of the library that it and a shipped part both use.
fn assemble<D: Physics + ?Sized>(
    catalog: &Catalog<D>,
    request: &Request,
    loader: &mut Loader,
) -> Option<(Blueprint<D>, Vec<Key>)> {
    let mut files = vec![built_in(loader, "prelude.ron", catalog.prelude)?];
    files.extend(Gathering::of(catalog, request, loader)?.files);
    let section = files.iter().rev().find_map(|file| file.domain.clone());
    let kind = domain_kind(catalog, section.as_ref(), &files, loader)?;
    files.insert(1, built_in(loader, &format!("{}.ron", kind.name.to_lowercase()), kind.part)?);
    // A part's cases and expectations are its own, for when it is run as a world.
    let world = files.last()?;
    let cases = loader.distinct(&world.cases);
    let lineage = cases::lineage(request, &files, loader)?;
    let case = lineage.last();
    let params::Resolved { settings: pairs, changes, rules } =
        params::resolve(catalog, request, &files, &lineage, loader);

    let mut people = People::of(&files, loader);
    let mut library = Library { roster: std::mem::take(&mut people.roster), ..Library::default() };
    let domain = loader.for_reader(Reader::Physics, |loader| {
        (kind.load)(section.as_ref(), &library.roster, loader)
    })?;
    loader.has_places = domain.space().is_some();
    loader.measured.extend(domain.space().map(|_| Key::new(Sym::new("position"), 2)));
    loader.reader = Reader::Mind;
    declare_actions(&*domain, section.as_ref(), &mut library, loader);
    let further = domain.part().and_then(|text| built_in(loader, "map.ron", text));
    let all = Vec::from_iter(files[..2].iter().chain(&further).chain(&files[2..]));
    all.iter().for_each(|file| speech::compile(file, &mut library, loader));
    plans::compile(&all, &mut library, loader);
    let groups = people.teams.iter().filter(|(team, _)| team.count.is_some());
    let groups = groups.map(|(team, members)| (Sym::new(&team.name.value), members.clone()));
    let teams: Vec<_> = groups.chain(people.squads.iter().flatten().cloned()).collect();
    let chosen = settings::resolve(
        &pairs,
        &teams,
        library.roster.names().len(),
        domain.screens_radio(),
        loader,
    );
    library.is_terse = chosen.agents.iter().any(|it| it.mind.link.bits > 0);
    let agents = recruits(&mut people, chosen.agents, &mut library, loader);

    loader.reader = Reader::Physics;
    let events =
        files.iter().map(|file| &file.events).chain(lineage.iter().map(|case| &case.events));
    let supposed = request.event.as_ref().and_then(|event| events::supposed(event, loader));
    let script = events
        .flatten()
        .chain(&supposed)
        .filter_map(|event| events::compile(event, &library, &*domain, loader))
        .collect();
    for (_, case) in files.iter().flat_map(|file| &file.cases.0) {
        case.events.iter().for_each(|event| events::declare(event, loader));
    }
    loader.reader = Reader::World;
    let expected = case.map_or(&world.expect, |case| &case.expect);
    let expectations = expected
        .iter()
        .map(|text| (text.value.clone(), loader.goal(text, &mut Variables::default())))
        .collect();
    let seeds = cases::seeds(case.copied(), loader);
    let invariants = invariants(&files, &lineage, loader);
    let may_miss = cases::may_miss(&files, &lineage, loader);
    let frames = files
        .iter()
        .rev()
        .find_map(|file| file.frames.as_ref())
        .map_or(DEFAULT_FRAMES, |frames| loader.whole(frames, 1..=u32::MAX - 1));
    let counted = counted(chosen.counts_bytes);
    let (measures, draws) = (measures(&files, counted, loader), draws(&files, loader));
    loader.reader = Reader::Anyone;
    people.given.extend(domain.given().into_iter().map(given));
    let written = files.iter().filter_map(|file| file.rules.as_ref()).chain(&rules);
    let written = Vec::from_iter(written.map(|text| loader.clauses(text)));
    // As with settings, the later file wins.
    library.advice =
        written.iter().rev().flat_map(|clauses| advice::among(clauses, &library, loader)).collect();
    // What is said of one agent comes before what the rules say of all.
    library.program = program(&files, people.given, written.into_iter().flatten(), loader)?;
    library.program.space = domain.space().unwrap_or_default();
    survey(&*domain, &mut library.program, loader);
    let shadowed = loader.shadowed();
    loader.own_library_names(&mut library.program);
    library.absence = library.program.topics(&word::absent(Term::Var(0)));
    library.read = loader.reads.iter().map(|read| read.key).collect();
    library.holds = Holds::of(&library.program, &library.actions, &library.nodes);
    library.speaks_of_always = loader.has_met_always;
    library.sums = std::mem::take(&mut loader.sums);
    library.mutable = loader.mutable_predicates();
    let actions = library.actions.iter().map(|action| &action.requires);
    let mut preconditions =
        library.plans.iter().map(|plan| &plan.requires).chain(actions).flatten();
    library.means_read_clock =
        preconditions.any(|goal| library.program.topics(&goal.term).meets(Topics::CLOCK));
    library.reads_clock = library.means_read_clock || loader.minds_read_clock();
    loader.warn_of_unworked_sums(&library);
    loader.check_lone_variables(library.roster.names());
    loader.refuse_what_is_lacking();
    loader.check_spacing(&library);
    loader.warn_of_undefined(library.roster.names());
    loader.warn_of_unknown_names(
        &library,
        &Vec::from_iter(
            measures.iter().map(|&(name, _)| name).chain(counted.iter().map(|name| Sym::new(name))),
        ),
    );
    loader.warn_of_unknown_places(&library, &domain.given());
    loader.warn_of_fixed_facts(&library.program);
    loader.warn_of_bad_auctions(&library);
    if loader.has_errors() {
        return None;
    }

    let about = |text: &Option<Text>| {
        text.as_ref().map_or_else(String::new, |text| {
            text.value.split_whitespace().collect::<Vec<_>>().join(" ")
        })
    };
    let blueprint = Blueprint {
        lapses: std::mem::take(&mut loader.lapses),
        marks: std::mem::take(&mut loader.marks),
        places_minded: loader.places_minded(&library.program),
        history: loader.history(&library.program),
        vocabulary: loader.vocabulary().into_iter().chain(library.read.iter().copied()).collect(),
        name: Path::new(&request.world)
            .file_stem()
            .map_or_else(String::new, |stem| stem.to_string_lossy().into_owned()),
        about: about(&world.about),
        case: request.case.clone(),
        cases: cases.iter().map(|(name, case)| (name.value.clone(), about(&case.about))).collect(),
        params: std::mem::take(&mut loader.params),
        warnings: loader.report(),
        sources: Arc::new(std::mem::take(&mut loader.sources)),
        request: request.clone(),
        settings: chosen.pairs,
        settle: chosen.settle,
        turns: chosen.turns,
        frames,
        expectations,
        invariants,
        may_miss,
        changes,
        rules: rules.into_iter().map(|text| text.value).collect(),
        seeds,
        library: Arc::new(library),
        counts_bytes: chosen.counts_bytes,
        domain,
        agents,
        script,
        draws,
        measures,
    };
    Some((blueprint, shadowed))
}

/// The domain that the world names. With none, it is a tabletop.
fn domain_kind<D: ?Sized>(
    catalog: &Catalog<D>,
    section: Option<&Text>,
    files: &[WorldFile],
    loader: &mut Loader,
) -> Option<&'static DomainKind<D>> {
    let Some(section) = section else { return catalog.domains.first() };
    for other in files
        .iter()
        .filter_map(|file| file.domain.as_ref())
        .filter(|other| other.address != section.address)
    {
        loader.error(
            other,
            "the world's files give more than one domain",
            "keep one `domain`, and vary it with parameters",
        );
    }
    let name = section.value.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let kind = catalog.domains.iter().find(|kind| kind.name == name && section.is_struct());
    if kind.is_none() {
        let help = suggest(
            name,
            catalog.domains.iter().map(|kind| format!("{}(…)", kind.name)),
            "domains",
        );
        let help = if name.is_empty() {
            help
        } else {
            suggest(name, catalog.domains.iter().map(|kind| kind.name), "domains")
        };
        loader.error_at(
            loader.place_within(section, 0..name.len()),
            format!("there is no domain `{name}(…)`"),
            help,
        );
    }
    kind
}

/// Leaves to the domain each question about places that the world has no meaning of its own for.
fn survey(domain: &(impl Physics + ?Sized), program: &mut Program, loader: &mut Loader) {
    let Some((surveyor, mut keys)) = domain.surveyor() else { return };
    let position = word::position::key();
    keys.retain(|key| !loader.defined.contains(key) && !loader.state.contains(key));
    keys.push(position);
    loader.state.extend(&keys);
    // An agent knows where bodies are, but not by that whether they move.
    loader.perceived.extend(keys.iter().filter(|key| key.name != Sym::new("moving")));
    program.leave_to(surveyor, keys, position);
}

fn declare_actions(
    domain: &(impl Physics + ?Sized),
    section: Option<&Text>,
    library: &mut Library,
    loader: &mut Loader,
) {
    for (key, builtin) in Builtin::all() {
        library.callees.insert(key, vec![Callee::Builtin(builtin)]);
    }
    for (action, written) in domain.actions() {
        if let Some(text) = written.as_ref().or(section) {
            plans::declare(
                text,
                &action.head,
                Callee::Action(library.actions.len()),
                library,
                loader,
            );
        }
        library.actions.push(action);
    }
}

fn recruits(
    people: &mut People<'_>,
    settings: Vec<Arc<settings::Settings>>,
    library: &mut Library,
    loader: &mut Loader,
) -> Vec<Recruit> {
    let recruit = |(settings, beliefs)| Recruit {
        settings,
        briefing: Box::new(Briefing { beliefs, ..Briefing::default() }),
    };
    let mut agents: Vec<Recruit> =
        settings.into_iter().zip(std::mem::take(&mut people.beliefs)).map(recruit).collect();
    for (file, ids) in &people.groups {
        let intends: Vec<_> = file
            .intends
            .iter()
            .map(|step| plans::intention(step, &file.name, library, loader))
            .collect();
        ids.iter().for_each(|id| agents[id.index()].briefing.intends.clone_from(&intends));
    }
    for ((team, _), squads) in people.teams.iter().zip(&people.squads) {
        let Some(text) = &team.intends else { continue };
        let Some(head) =
            loader.parse(text, &mut Variables::default()).map(|it| Sums::fixed(&it.term))
        else {
            continue;
        };
        if head.as_list().is_some() || !head.is_ground() {
            loader.error(
                text,
                "a team intends one team plan, with no variables",
                "write it as in `intends: \"deliver(crate)\"`",
            );
            continue;
        }
        let Some(plan) = library.team_plan(&head) else {
            let known = library
                .callees
                .iter()
                .filter(|(_, callees)| matches!(callees[..], [Callee::Team(_)]));
            let key = Key::of(&head).map_or_else(|| head.to_string(), |key| key.to_string());
            loader.error(
                text,
                format!("there is no team plan `{key}`"),
                suggest(&key, known.map(|(key, _)| key.to_string()), "team plans"),
            );
            continue;
        };
        for (team, members) in squads {
            let standing =
                Standing { team: *team, members: members.clone(), plan, head: head.clone() };
            members
                .iter()
                .for_each(|member| agents[member.index()].briefing.teams.push(standing.clone()));
        }
    }
    agents.iter_mut().for_each(|agent| agent.briefing.teams.shrink_to_fit());
    agents
}

fn draws(files: &[WorldFile], loader: &mut Loader) -> Vec<(Sym, [f64; 2])> {
    let mut draws = Vec::new();
    for (name, text) in
        files.iter().flat_map(|file| loader.distinct(&file.draws)).collect::<Vec<_>>()
    {
        let range @ [least, most] = loader.point(text);
        if least > most || range.iter().any(|end| end.fract() != 0.0) {
            loader.error(
                text,
                "this is not a range of whole numbers",
                "write the least and the greatest, as in `[1, 6]`",
            );
        }
        draws.push((Sym::new(&name.value), range));
    }
    draws
}

fn invariants(files: &[WorldFile], cases: &[&CaseFile], loader: &mut Loader) -> Vec<(Sym, Logic)> {
    let all =
        files.iter().map(|file| &file.invariants).chain(cases.iter().map(|case| &case.invariants));
    let all = Entries(all.flat_map(|entries| entries.0.clone()).collect());
    let compile = |(name, goal): &(Text, Text), loader: &mut Loader| {
        (Sym::new(&name.value), loader.goal(goal, &mut Variables::default()))
    };
    loader.distinct(&all).into_iter().map(|entry| compile(entry, loader)).collect()
}

fn measures(files: &[WorldFile], counted: &[&str], loader: &mut Loader) -> Vec<(Sym, Quantity)> {
    let mut measures: Vec<(Sym, Quantity)> = Vec::new();
    for (name, text) in files.iter().flat_map(|file| &file.measures.0) {
        let sym = Sym::new(&name.value);
        if counted.contains(&sym.as_str()) || measures.iter().any(|(known, _)| *known == sym) {
            loader.error(
                name,
                format!("there is already a measure `{sym}`"),
                "choose another name",
            );
        }
        let mut variables = Variables::default();
        let quantity = loader.quantity(text, &mut variables);
        measures.push((sym, quantity));
    }
    measures
}

fn program(
    files: &[WorldFile],
    given: Vec<Clause>,
    written: impl Iterator<Item = Clause>,
    loader: &mut Loader,
) -> Option<Program> {
    loader.defined.extend(given.iter().filter_map(|clause| Key::of(clause.term.args().last()?)));
    let clauses = Vec::from_iter(given.into_iter().chain(written));
    let mut changing = std::mem::take(&mut loader.changing);
    for file in files.iter().flat_map(|file| &file.changing) {
        let mut variables = Variables::default();
        let fact = loader.goal(&file.fact, &mut variables).term;
        let is_subject = |arg: &Term| {
            if let Term::Var(n) = *arg { Some(variables.0[n as usize] != "_") } else { None }
        };
        let lapses = file.lapses.as_ref().map(|frames| loader.whole(frames, 1..=1_000_000_000));
        match (
            Key::of(&fact).filter(|key| Some(key.name) == fact.name()),
            fact.args().iter().map(is_subject).collect(),
        ) {
            (Some(key), Some(subject)) => {
                // The protocols' longest lapses only clear away what is over.
                let is_tidying = |frames| {
                    frames > 1000 && loader.trusted.contains(&loader.place(&file.fact).source)
                };
                loader.lapses.extend(lapses.filter(|&it| !is_tidying(it)).map(|it| (key, it)));
                changing.push((key, Changing { subject, lapses }))
            }
            _ => loader.error(
                &file.fact,
                "a changing fact is a predicate whose arguments are all variables",
                "name what it is about, and write `_` for its value, as in `at(Thing, _)`",
            ),
        }
    }
    let program = Program::new(&clauses, changing);
    program
        .map_err(|errors| {
            errors
                .into_iter()
                .for_each(|error| loader.error_at(error.place, error.message, error.help))
        })
        .ok()
}
