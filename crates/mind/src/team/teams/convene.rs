//! Joint commitments that are no step of a plan which all already follow: proposals and negotiations.

use consa_logic::{Stop, Term};

use super::state::Teams;
use crate::context::{Cx, Site};
use crate::explain::Ground;
use crate::interpreter::Convened;
use crate::program::{AgentId, PlanKind, word};
use crate::protocols::debate::Forum;
use crate::protocols::remedy::{best_remedy, notice_mended};
use crate::protocols::{formation, remedy};
use crate::wire::{Ballot, Business, JointId, Replica, Team};

impl Teams<'_> {
    /// Opens a joint commitment with `others`, if `head` names a team plan.
    pub(crate) fn convene(
        &mut self,
        cx: &Cx<'_>,
        site: Site,
        head: &Term,
        others: &[AgentId],
        parent: Option<JointId>,
    ) -> Option<JointId> {
        let (plan, head) = (cx.library.team_plan(head)?, head.canonical());
        if cx.library.teamwork(plan).kind != PlanKind::Formation {
            let (id, members) = (
                JointId::of(site.at(cx.me.0).at(cx.now.0).path, cx.library),
                [&[cx.me], others].concat(),
            );
            let team = Team { invited: true, ..Team::new(id, parent, plan, head, members.into()) };
            return Some(self.take_up(cx, Replica::new(team)));
        }
        // The agent joins a discussion of the same job, if one is under way.
        if let Some(joint) = self.iter().find(|joint| *joint.head() == head) {
            return Some(joint.id());
        }
        let shelved = self.record.shelf.joints.iter().map(|it| &*it.replica);
        let earlier =
            self.record.past.recent().chain(shelved).filter(|replica| replica.team.head == head);
        let attempt = earlier.filter_map(|it| Some(it.group_message()?.attempt + 1)).max();
        Some(
            self.take_up(
                cx,
                formation::opening(cx, (plan, head), attempt.unwrap_or_default(), others),
            ),
        )
    }

    /// Whoever called for a team waits for its work too, if it has a part in that.
    pub(crate) fn standing_of(&self, cx: &Cx<'_>, id: JointId) -> Convened {
        if self.has(id) {
            return Convened::InHand;
        } else if let Some(sequel) = self.past(id).and_then(|it| formation::sequel(cx, it)) {
            return Convened::FollowedBy(sequel.team.id);
        }
        let end = self.past(id).and_then(|replica| replica.stage.end());
        let without = end.map(|end| end.without.clone()).unwrap_or_default();
        Convened::Over(
            end.map_or_else(|| Err(word::not_in_hand()), |end| end.for_caller()),
            without,
        )
    }

    /// Proposes a negotiation.
    pub(super) fn open_negotiation(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        head: &Term,
        members: &[AgentId],
        business: Business,
    ) {
        let plan = cx.library.team_plan(head).expect("the prelude defines both negotiations");
        let team = Team::new(id, None, plan, head.canonical(), members.into());
        let team = Team { invited: true, lead: Ballot::first(cx.me), ..team };
        self.take_up(cx, Replica { business, ..Replica::new(team) });
        cx.walk_again();
    }

    /// Opens a negotiation over a breached role constraint, if there is one to open.
    pub(super) fn mind_constraints(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        if cx.roles.held.is_empty() {
            return Ok(());
        }
        let mut quarrels = std::mem::take(&mut self.record.quarrels);
        let is_engaged = || self.iter().any(|joint| joint.replica.quarrel().is_some());
        let team_of = |id| Some(self.find(id)?.team());
        let opening = quarrels.step(
            cx,
            remedy::Input::Tick { radar: self.radar, is_engaged: &is_engaged, team_of: &team_of },
        );
        self.record.quarrels = quarrels;
        if let Some(opening) = opening? {
            let mark = cx.trail.mark();
            cx.because(|cx| cx.proving(Ground::Found, &opening.breach, &opening.breach));
            self.open_negotiation(
                cx,
                opening.id,
                &opening.head,
                &opening.pair,
                Business::Debate(Box::new(opening.debate)),
            );
            cx.trail.back_to(mark, true);
        }
        Ok(())
    }

    /// Steps a negotiation's debate, and gives its result if it has one.
    pub(crate) fn debate(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        site: Site,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let Business::Debate(mut debate) = std::mem::take(&mut self[id].replica.business) else {
            unreachable!("it has a debate")
        };
        let (team, about) = (self[id].team(), self.find(debate.about).map(|joint| joint.team()));
        let remedy = |cx: &Cx<'_>| match self.radar {
            Some(radar) => best_remedy(cx, radar, team, about.map_or(&[], |it| &it.members)),
            None => Ok(None),
        };
        let result = debate.step(cx, &Forum { team, about, remedy: &remedy }, site);
        self[id].replica.business = Business::Debate(debate);
        result
    }

    /// A negotiation over a constraint is needless once its breach has mended.
    pub(crate) fn watch_quarrel(&self, cx: &mut Cx<'_>, id: JointId) {
        if let (Some(debate), Some(radar)) = (self[id].replica.debate(), self.radar) {
            notice_mended(cx, radar, self[id].team(), debate);
        }
    }

    /// Whether one must be declined, because the agent is in another.
    pub(crate) fn is_double_booked(&self, id: JointId) -> bool {
        self[id].replica.quarrel().is_some()
            && self
                .iter()
                .any(|it| it.id() != id && it.replica.quarrel().is_some() && it.start.is_committed)
    }
}
