//! Which members of a team the agent still counts on.

use consa_logic::Bindings;

use super::cx::Cx;
use crate::program::{AgentId, Plan, Teamwork, variable};
use crate::wire::Team;

impl<'a> Cx<'a> {
    /// Whether the agent takes a teammate to be lost.
    pub(crate) fn misses(&self, teammate: AgentId) -> bool {
        self.kept.absent.binary_search(&teammate).is_ok()
    }

    pub(crate) fn leads(&self, team: &Team) -> bool {
        team.leader() == self.me
    }

    /// Whether a member is neither lost nor gone from the plan.
    pub(crate) fn is_present(&self, team: &Team, member: AgentId) -> bool {
        member == self.me || !(self.misses(member) || team.left.has(member))
    }

    /// Whether a member is present and has not refused.
    pub(crate) fn takes_part(&self, team: &Team, member: AgentId) -> bool {
        self.is_present(team, member) && !team.declined.has(member)
    }

    pub(crate) fn taking_part(&self, team: &Team) -> Vec<AgentId> {
        team.members.iter().copied().filter(|&member| self.takes_part(team, member)).collect()
    }

    /// The other members who can be told things.
    pub(crate) fn audience(&self, team: &Team) -> Vec<AgentId> {
        let members = team.members.iter().copied();
        members.filter(|&member| member != self.me && self.is_present(team, member)).collect()
    }

    pub(crate) fn teamwork(&self, team: &Team) -> &'a Teamwork {
        self.library.teamwork(team.plan)
    }

    /// Fresh variables for a plan that is run within a team or alone, with `Me`, `Leader` and `Team` bound.
    pub(crate) fn bindings(&self, plan: &Plan, team: Option<&Team>) -> Bindings {
        let mut env = Bindings::new(plan.variables);
        env.unify(&variable::ME, &self.own_name());
        env.unify(&variable::LEADER, &self.name(team.map_or(self.me, Team::leader)));
        if plan.mentions_team {
            let members = team.map_or_else(|| vec![self.me], |team| self.taking_part(team));
            env.unify(&variable::TEAM, &self.library.roster.list(&members));
        }
        env
    }

    /// The variables of a team's own plan, with its arguments bound too.
    pub(crate) fn team_bindings(&self, team: &Team) -> Bindings {
        let plan = &self.library.plans[team.plan];
        let mut env = self.bindings(plan, Some(team));
        env.unify_foreign(&plan.head, &team.head);
        env
    }
}
