//! Agents and teams.

use std::sync::Arc;

use consa_logic::{Belief, Clause, Frame, Origin, Sym, Term, term};
use consa_mind::{AgentId, Roster};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::file::{AgentFile, TeamFile, WorldFile};
use super::slips::Setting;
use super::{Loader, Text, suggest};

/// The most agents that a world may have.
const MAX_AGENTS: u32 = 200_000;
/// The most `facts` and `believes` that all its agents may have between them.
const MAX_FACTS: usize = 2_000_000;

/// A world's agents and teams, and the given facts that describe them.
#[derive(Default)]
pub(crate) struct People<'f> {
    pub(crate) roster: Roster,
    /// Each entry of `agents`, with the agents that it makes.
    pub(crate) groups: Vec<(&'f AgentFile, Vec<AgentId>)>,
    /// Each entry of `teams`, with all its members.
    pub(crate) teams: Vec<(&'f TeamFile, Arc<[AgentId]>)>,
    /// The teams that those entries make, by name.
    pub(crate) squads: Vec<Vec<(Sym, Arc<[AgentId]>)>>,
    pub(crate) given: Vec<Clause>,
    /// Each agent's initial beliefs.
    pub(crate) beliefs: Vec<Vec<Belief>>,
    facts: usize,
}

impl<'f> People<'f> {
    pub(crate) fn of(files: &'f [WorldFile], loader: &mut Loader) -> Self {
        let mut people = Self::default();
        let common: Vec<Clause> = files
            .iter()
            .filter_map(|file| file.believes.as_ref())
            .flat_map(|text| facts(text, loader))
            .collect();
        for agent in files.iter().flat_map(|file| &file.agents) {
            people.add_agents(agent, &common, loader);
        }
        let files: Vec<&TeamFile> = files.iter().flat_map(|file| &file.teams).collect();
        let mut teams = FxHashMap::default();
        for &team in &files {
            let name = Sym::new(&team.name.value);
            if people.roster.group(&name.into()).is_some()
                || teams.insert(name.as_str(), team).is_some()
            {
                loader.error(
                    &team.name,
                    format!("the name `{name}` is taken"),
                    "each agent, group and team needs a name of its own",
                );
            }
        }
        for &team in &files {
            let mut members = Vec::new();
            people.expand(team, &teams, &mut FxHashMap::default(), &mut members, loader);
            let (name, members) =
                (Sym::new(&team.name.value), members.into_iter().unique().collect::<Arc<[_]>>());
            let squads = team.count.as_ref().map(|count| people.deal(team, count, &teams, loader));
            people.squads.push(squads.unwrap_or_else(|| vec![(name, members.clone())]));
            people.teams.push((team, members));
        }
        for (team, members) in people.teams.iter().filter(|(team, _)| team.count.is_some()) {
            people.roster.add_team(Sym::new(&team.name.value), members.to_vec());
        }
        for &(name, ref members) in people.squads.iter().flatten() {
            people.given.extend(
                members.iter().map(|&member| {
                    given(consa_mind::word::in_team(people.roster.name(member), name))
                }),
            );
            people.roster.add_team(name, members.to_vec());
        }
        people
    }

    fn add_agents(&mut self, file: &'f AgentFile, common: &[Clause], loader: &mut Loader) {
        let (stem, room) =
            (&file.name.value, MAX_AGENTS.saturating_sub(self.roster.names().len() as u32));
        if stem.trim().is_empty() || stem == "self" {
            loader.error(
                &file.name,
                format!("`{stem}` cannot be an agent's name"),
                "choose another",
            );
        }
        let names: Vec<Sym> = match &file.count {
            Some(count) => (1..=loader.computed_whole(count, 0..=room))
                .map(|number| Sym::new(&format!("{stem}{number}")))
                .collect(),
            None => vec![Sym::new(stem)],
        };
        let name = Term::atom(stem);
        if names.len() > room as usize {
            loader.error(
                &file.name,
                format!("there are more than {MAX_AGENTS} agents"),
                "use fewer",
            );
        } else if self.roster.group(&name).is_some()
            && file.count.is_some() != self.roster.id(&name).is_none()
        {
            loader.error(
                &file.name,
                format!("the name `{stem}` is taken"),
                "each agent, group and team needs a name of its own",
            );
        }
        let shared = file.facts.as_ref().map_or_else(Vec::new, |text| loader.clauses(text));
        let private = file.believes.as_ref().map_or_else(Vec::new, |text| facts(text, loader));
        self.facts += names.len() * (shared.len() + private.len() + common.len());
        let is_too_much = self.facts > MAX_FACTS;
        if is_too_much {
            let message =
                format!("the agents have more than {MAX_FACTS} facts and beliefs between them");
            loader.error(&file.name, message, "write what they all know once, in `rules`");
        }
        let [shared, private, common] =
            [&shared[..], &private, common].map(|clauses| if is_too_much { &[] } else { clauses });
        let mut ids = Vec::new();
        for (number, name) in (1u32..).zip(names) {
            let Some(id) = self.roster.add(name) else {
                loader.error(
                    &file.name,
                    format!("there are two agents called `{name}`"),
                    "rename one of them",
                );
                break;
            };
            ids.push(id);
            self.given.push(given(term!("agent", name)));
            self.given.extend(
                file.count.as_ref().map(|_| given(term!("numbered", name, Sym::new(stem), number))),
            );
            self.given.extend(shared.iter().map(|clause| for_agent(clause, name)));
            self.beliefs.push(
                common
                    .iter()
                    .chain(private)
                    .flat_map(|clause| beliefs(&for_agent(clause, name)))
                    .collect(),
            );
        }
        if file.count.is_some() {
            self.roster.add_team(Sym::new(stem), ids.clone());
        }
        self.groups.push((file, ids));
    }

    /// Makes `count` teams, each with an equal share of every group that is listed.
    fn deal(
        &self,
        team: &TeamFile,
        count: &Text,
        teams: &FxHashMap<&str, &'f TeamFile>,
        loader: &mut Loader,
    ) -> Vec<(Sym, Arc<[AgentId]>)> {
        let mut squads = vec![Vec::new(); loader.computed_whole(count, 1..=MAX_AGENTS) as usize];
        for member in &team.members {
            let group = self.roster.group(&Term::atom(&member.value));
            let Some(group) = group.filter(|group| group.len() % squads.len() == 0) else {
                let message = format!(
                    "`{}` cannot be shared equally among {} teams",
                    member.value,
                    squads.len()
                );
                loader.error(
                    member,
                    message,
                    "list groups of agents whose `count` is a multiple of the team's",
                );
                continue;
            };
            let shares = group.chunks((group.len() / squads.len()).max(1));
            squads.iter_mut().zip(shares).for_each(|(squad, share)| squad.extend_from_slice(share));
        }
        let names = (1..).map(|number| Sym::new(&format!("{}{number}", team.name.value)));
        let squads: Vec<_> = names
            .zip(squads.into_iter().map(|squad| squad.into_iter().unique().collect()))
            .collect();
        let is_taken = |name: Sym| {
            self.roster.group(&name.into()).is_some() || teams.contains_key(name.as_str())
        };
        if let Some((name, _)) = squads.iter().find(|(name, _)| is_taken(*name)) {
            loader.error(
                &team.name,
                format!("the name `{name}` is taken"),
                "each agent, group and team needs a name of its own",
            );
        }
        squads
    }

    /// Adds a team's members, in order, through any teams that it lists.
    /// `met` has each team that has been come to, and whether it is still being expanded.
    fn expand(
        &self,
        team: &'f TeamFile,
        teams: &FxHashMap<&str, &'f TeamFile>,
        met: &mut FxHashMap<&'f str, bool>,
        members: &mut Vec<AgentId>,
        loader: &mut Loader,
    ) {
        met.insert(&team.name.value, true);
        for member in &team.members {
            if let Some(agents) = self.roster.group(&Term::atom(&member.value)) {
                members.extend(agents);
            } else if let Some(&is_open) = met.get(member.value.as_str()) {
                if is_open {
                    loader.error(
                        member,
                        format!("the team `{}` contains itself", member.value),
                        "remove it from its own members",
                    );
                }
            } else if let Some(inner) = teams.get(member.value.as_str()) {
                consa_logic::deep(|| self.expand(inner, teams, met, members, loader));
            } else {
                let known = self
                    .groups
                    .iter()
                    .map(|(agent, _)| &agent.name)
                    .chain(teams.values().map(|team| &team.name));
                let known = known
                    .map(|name| name.value.as_str())
                    .chain(self.roster.names().iter().map(|name| name.as_str()));
                loader.error(
                    member,
                    format!("there is no agent or team called `{}`", member.value),
                    suggest(&member.value, known, "agents and teams"),
                );
            }
        }
        met.insert(&team.name.value, false);
    }
}

/// What is known of the team and the map for certain.
pub(crate) fn given(fact: Term) -> Clause {
    Clause::generated(term!("::", term!("high"), fact))
}

/// Clauses that must all be facts.
pub fn facts(text: &Text, loader: &mut Loader) -> Vec<Clause> {
    let clauses = loader.clauses_in(text, Setting::Particular);
    for rule in clauses.iter().filter(|clause| matches!(clause.parts(), Ok((_, _, Some(_))))) {
        loader.error_at(
            rule.place.clone(),
            "only facts can stand here",
            "move the rule to `rules`; `me(Name)` limits it to one agent",
        );
    }
    clauses
}

/// A fact as initial beliefs.
pub fn beliefs(clause: &Clause) -> Vec<Belief> {
    let Ok((strength, literals, _)) = clause.parts() else { return Vec::new() };
    literals
        .into_iter()
        .map(|fact| Belief::new(fact, Origin::Initial, Frame(0)).at(strength))
        .collect()
}

/// The clause with the agent's name in place of `Me`.
fn for_agent(clause: &Clause, agent: Sym) -> Clause {
    let is_me =
        |variable: u32| clause.names.get(variable as usize).is_some_and(|name| name == "Me");
    let term = clause.term.map_variables(&mut |variable| {
        if is_me(variable) { agent.into() } else { Term::Var(variable) }
    });
    Clause { term, ..clause.clone() }
}
