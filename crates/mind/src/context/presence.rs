//! Which members of a team the agent still counts on.

use consa_logic::{Bindings, Frame, Term};

use super::cx::Cx;
use crate::explain::Effect;
use crate::program::{AgentId, Plan, Teamwork, variable, word};
use crate::wire::{Group, Team};

impl<'a> Cx<'a> {
    /// Whether the agent goes on without a teammate, who is lost or does not answer.
    pub(crate) fn misses(&self, teammate: AgentId) -> bool {
        self.kept.presence.absent.has(teammate)
    }

    /// Whether a teammate only does not answer, and may come back.
    pub(crate) fn is_silent(&self, teammate: AgentId) -> bool {
        self.kept.presence.silent.has(teammate)
    }

    pub(crate) fn has_lost(&self, teammate: AgentId) -> bool {
        self.misses(teammate) && !self.is_silent(teammate)
    }

    pub(crate) fn silent_among(&self, agents: &[AgentId]) -> Group {
        match &self.kept.presence.silent {
            silent if silent.is_empty() => Group::default(),
            silent => agents.iter().copied().filter(|&it| silent.has(it)).collect(),
        }
    }

    /// What is known of a teammate who is missed.
    pub(crate) fn absence_of(&self, teammate: AgentId) -> Term {
        let name = self.name(teammate);
        if self.is_silent(teammate) { word::absent(name) } else { word::lost(name) }
    }

    /// Has the step being walked rest on the absence of everyone who does not answer.
    pub(crate) fn doubt_all(&mut self) {
        self.doubt.own.add_all(&self.kept.presence.silent);
    }

    /// Takes another's word that a teammate does not answer, and checks it by probing. Says whether that is news.
    pub(crate) fn hear_of_absence(&mut self, teammate: AgentId) -> bool {
        let is_news = teammate != self.me && !self.misses(teammate);
        if is_news {
            self.conclude(word::unreachable(self.name(teammate)));
            self.effects.push(Effect::Probe(teammate));
        }
        is_news
    }

    /// Has the radio find out whether a teammate has said anything that has yet to arrive.
    pub(crate) fn call(&mut self, teammate: AgentId) {
        self.kept.presence.called.push((teammate, self.now));
        self.effects.push(Effect::Call(teammate));
    }

    /// Whether a call that was made by then has yet to be answered.
    pub(crate) fn is_calling(&self, teammate: AgentId, by: Frame) -> bool {
        self.kept.presence.called.iter().any(|&(called, at)| called == teammate && at <= by)
    }

    pub(crate) fn leads(&self, team: &Team) -> bool {
        team.leader() == self.me
    }

    /// Whether a member is neither missed nor gone from the plan.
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
        let mut audience = team.members.to_vec();
        audience.retain(|&member| self.can_tell(team, member));
        audience
    }

    pub(crate) fn has_audience(&self, team: &Team) -> bool {
        team.members.iter().any(|&member| self.can_tell(team, member))
    }

    fn can_tell(&self, team: &Team, member: AgentId) -> bool {
        member != self.me && self.is_present(team, member)
    }

    pub(crate) fn teamwork(&self, team: &Team) -> &'a Teamwork {
        self.library.teamwork(team.plan)
    }

    /// Fresh variables for a plan that is run within a team or alone, with `Me`, `Leader` and `Team` bound.
    pub(crate) fn bindings(&self, plan: &Plan, team: Option<&Team>) -> Bindings {
        let mut env = Bindings::new(plan.variables);
        env.name(&variable::ME, self.beliefs.owner());
        env.name(&variable::LEADER, self.library.roster.name(team.map_or(self.me, Team::leader)));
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
