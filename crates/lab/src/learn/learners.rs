//! Whose decisions are learned.

use consa_engine::Blueprint;
use consa_load::suggest;
use consa_logic::{Term, term};
use consa_mind::{AgentId, ArgumentPolicy, Policy};
use itertools::Itertools;

use super::inputs::ME;
use crate::Error;

pub(super) struct Learners {
    /// By agent: whether it learns.
    pub(super) agents: Vec<bool>,
    /// Their teams, and a goal on `Me` that picks them out, unless all learn.
    pub(super) teams: Vec<String>,
    pub(super) guard: Option<Term>,
}

impl Learners {
    /// The members of the `named` teams. With none named it is everybody, unless the world has teams
    /// that share no member. Those may be rivals, who must not learn to lose, so it is the first of them.
    pub(super) fn of(world: &Blueprint, named: &[String]) -> Result<Self, Error> {
        let standing = world.agents.iter().flat_map(|agent| &agent.briefing.teams);
        let standing = standing.unique_by(|it| it.team).collect_vec();
        let side = standing.iter().find(|one| {
            standing.iter().any(|other| other.members.iter().all(|it| !one.members.contains(it)))
        });
        let teams = match (named, side) {
            ([], Some(side)) => vec![side.team.to_string()],
            _ => named.to_vec(),
        };
        let (roster, mut agents) =
            (&world.library.roster, vec![teams.is_empty(); world.agents.len()]);
        for team in &teams {
            let name = Term::atom(team);
            let Some(members) = roster.group(&name).filter(|_| roster.id(&name).is_none()) else {
                let help = suggest(team, standing.iter().map(|it| it.team.as_str()), "teams");
                return Err(Error::bad(
                    format_args!("`{}` has no team `{team}`", world.name),
                    help,
                ));
            };
            members.iter().for_each(|member| agents[member.index()] = true);
        }
        let heeds_advice = |place: usize| {
            let settings = world.mind_settings(AgentId(place as u32));
            matches!(settings.policy, Policy::Selective | Policy::Watchful)
                || settings.argument_policy == ArgumentPolicy::Selective
        };
        if !agents.iter().positions(|&it| it).any(heeds_advice) {
            let message = "these agents' policies are fixed, so they would follow no rule";
            return Err(Error::bad(
                message,
                "set `teamwork.policy` or `argument.policy` to `selective`",
            ));
        }
        let is_in = teams.iter().map(|team| term!("in_team", Term::Var(ME), Term::atom(team)));
        let guard = is_in.reduce(|all, next| term!(";", all, next));
        Ok(Self { agents, teams, guard })
    }
}
