//! A role at one place in one joint commitment.

use std::collections::BTreeSet;
use std::sync::Arc;

use consa_logic::{Bindings, Stop, Term};
use thin_vec::ThinVec;

use super::news::Frontier;
use crate::context::Cx;
use crate::program::{AgentId, NodeId, Role, Seats, is_refuted, variable, word};
use crate::wire::{At, Cast, JointId, Replica, Rounds};

/// What a pass over one team's body came upon.
#[derive(Default)]
pub(crate) struct Survey {
    /// The named roles in hand.
    pub(crate) roles: ThinVec<Post>,
    /// The roles that have fallen due and that nobody has been given.
    pub(crate) uncast: ThinVec<Post>,
    pub(crate) frontier: Frontier,
    /// Whether the member waits on a teammate.
    pub(crate) waiting: bool,
    /// The longest that any role which it waits on may take.
    pub(crate) patience: u32,
    /// Whether the whole team is in a nested plan, which then keeps watch on the leader.
    pub(crate) has_child: bool,
}

#[derive(Clone)]
pub(crate) struct Post {
    pub(crate) joint: JointId,
    pub(crate) node: NodeId,
    pub(crate) rounds: Rounds,
    pub(crate) env: Bindings,
    pub(crate) holders: Arc<[AgentId]>,
}

/// What tells a post from its plan's others.
pub(crate) type PostKey = (NodeId, Rounds);

/// A member's work in one role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Engagement {
    pub(crate) member: AgentId,
    pub(crate) node: NodeId,
}

/// How a role's holders stand.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) done: Vec<AgentId>,
    pub(crate) working: Vec<AgentId>,
    pub(crate) failed: Vec<AgentId>,
    /// What became of the last holder who failed or was lost.
    pub(crate) trouble: Option<Term>,
}

impl Post {
    pub(crate) fn key(&self) -> PostKey {
        (self.node, self.rounds.clone())
    }

    pub(crate) fn at(&self) -> At<'_> {
        (self.node, &self.rounds)
    }

    pub(crate) fn role<'a>(&self, cx: &Cx<'a>) -> &'a Role {
        cx.library.role(self.node)
    }

    pub(crate) fn cast<'r>(&self, replica: &'r Replica) -> Option<&'r Cast> {
        replica.progress.cast(self.node, &self.rounds)
    }

    /// How a holder's part went, if it is known to be over.
    pub(crate) fn part<'r>(
        &self,
        replica: &'r Replica,
        holder: AgentId,
    ) -> Option<&'r Result<Term, Term>> {
        replica.progress.part(holder, self.node, &self.rounds)
    }

    /// The role's variables, with `Who` bound to a member.
    pub(crate) fn bindings_for(&self, cx: &Cx<'_>, member: AgentId) -> Bindings {
        let mut env = self.env.clone();
        env.name(&variable::WHO, cx.library.roster.name(member));
        env
    }

    /// The role as a piece of work, for reports.
    pub(crate) fn work(&self, cx: &Cx<'_>) -> Term {
        let name = self.env.resolve(&self.role(cx).name).canonical();
        if self.role(cx).title().is_some() { word::role(name) } else { name }
    }

    /// What the role is called when it has to be filled.
    pub(crate) fn title(&self, cx: &Cx<'_>) -> Term {
        let name = self.env.resolve(&self.role(cx).name).canonical();
        if self.role(cx).actor.is_some() { word::actor_of(name) } else { name }
    }

    /// Who is to do what, as news.
    pub(crate) fn describe(&self, cx: &Cx<'_>) -> Term {
        match self.role(cx) {
            Role { seats: Seats::Everyone, .. } => word::everyone(self.work(cx)),
            Role { actor: Some(_), .. } => word::actor(self.work(cx), cx.name(self.holders[0])),
            _ => word::assigned(cx.library.roster.list(&self.holders), self.title(cx)),
        }
    }

    /// What it would cost `member` to hold the role, if it is believed able to. An unknown cost
    /// counts as the highest.
    pub(crate) fn price(&self, cx: &Cx<'_>, member: AgentId) -> Result<Option<f64>, Stop> {
        let (role, mut env) = (self.role(cx), self.bindings_for(cx, member));
        if !cx.meets(role.needs.as_ref(), &mut env)? {
            return Ok(None);
        }
        let unknown = if role.cost.is_some() { f64::MAX } else { 0.0 };
        Ok(Some(cx.figure(role.cost.as_ref(), &env)?.unwrap_or(unknown)))
    }

    /// What the role needs of a member.
    pub(crate) fn needs_of(&self, cx: &Cx<'_>, member: AgentId) -> Option<Term> {
        let needs = &self.role(cx).needs.as_ref()?.term;
        // Beside `Who`, `Me` is the one who gives the role out, as in `Who \= Me`.
        let names_holder = needs.any_variable(&mut |n| Term::Var(n) == variable::WHO);
        let needs = needs
            .rewrite(&mut |it| (names_holder && *it == variable::ME).then_some(variable::LEADER));
        Some(self.bindings_for(cx, member).resolve(&needs).canonical())
    }

    /// Whether the agent believes that a member lacks what the role needs.
    pub(crate) fn is_known_unfit(&self, cx: &Cx<'_>, member: AgentId) -> Result<bool, Stop> {
        self.needs_of(cx, member)
            .map_or(Ok(false), |needs| is_refuted(cx.library, cx.reasoner(), &needs))
    }

    /// The belief that a member has found that it lacks what the role needs. While that lasts, it is
    /// not given job after job that needs the same.
    pub(crate) fn refusal(&self, cx: &Cx<'_>, member: AgentId) -> Option<Term> {
        let needs = self.needs_of(cx, member)?.map_variables(&mut |_| word::something());
        Some(word::refused(cx.name(member), word::achieve(needs), word::unable()))
    }

    pub(crate) fn was_lately_refused_by(&self, cx: &Cx<'_>, member: AgentId) -> bool {
        let mut refusals = cx.beliefs.of(word::refused::key()).peekable();
        refusals.peek().is_some()
            && self.refusal(cx, member).is_some_and(|it| refusals.any(|held| held.fact == it))
    }

    pub(crate) fn tally(&self, cx: &Cx<'_>, replica: &Replica) -> Tally {
        let (team, mut tally) = (&replica.team, Tally::default());
        // A sub-team loses a member when the plan above it gives that member other work.
        let is_whole_team = Arc::ptr_eq(&self.holders, &team.members);
        let sorted = (!is_whole_team && self.holders.len() > 8)
            .then(|| BTreeSet::from_iter(team.members.iter().copied()));
        let is_member = |holder| match &sorted {
            Some(members) => members.contains(&holder),
            None => is_whole_team || team.members.contains(&holder),
        };
        for &holder in self.holders.iter() {
            match self.part(replica, holder) {
                Some(Ok(_)) => tally.done.push(holder),
                Some(Err(cause)) => {
                    tally.failed.push(holder);
                    tally.trouble = Some(word::failed(cx.name(holder), self.work(cx), cause));
                }
                None if is_member(holder) && cx.takes_part(team, holder) => {
                    tally.working.push(holder)
                }
                // It may be at the work still, which must not be done twice.
                None if self.role(cx).once && cx.is_silent(holder) => tally.working.push(holder),
                None if !tally.failed.is_empty() => {}
                None if cx.misses(holder) => tally.trouble = Some(cx.absence_of(holder)),
                None => tally.trouble = Some(word::declined(cx.name(holder))),
            }
        }
        tally
    }
}
