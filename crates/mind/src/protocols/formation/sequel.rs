//! Opening a discussion, and the joint commitment that comes of it.

use std::sync::Arc;

use consa_logic::{Term, sym, term};

use crate::interpreter::scope::mix;
use crate::interpreter::turn::Turn;
use crate::wire::minute::Minute;
use crate::wire::page::{JointId, Page};
use crate::{AgentId, Note, Outcome};

impl Turn<'_> {
    /// Joins the discussion of a job that is under way, or opens one. Its identity follows from the
    /// job, so two who find the job at once open the same discussion, which the earlier leads.
    pub(crate) fn open_discussion(&mut self, head: &Term, others: &[AgentId]) -> Option<JointId> {
        let (plan, head) = (self.library.team_plan(head)?, head.canonical());
        if let Some(joint) = self.state.joints.iter().find(|joint| joint.page.head == head) {
            return Some(joint.page.id);
        }
        let earlier =
            self.state.ended.iter().map(|(_, page)| page).filter(|page| page.head == head);
        let attempt = earlier
            .filter_map(|page| Some(page.minute.as_ref()?.attempt + 1))
            .max()
            .unwrap_or_default();
        let (id, mut members) =
            (JointId(mix(head.fingerprint(), attempt.into())), [others, &[self.me]].concat());
        members.sort_unstable();
        let mut page = Page { invited: true, ..Page::new(id, None, plan, head, members.into()) };
        page.lead.agent = self.me;
        page.minute = Some(Arc::new(Minute::first(attempt, page.lead)));
        self.take_up(page);
        Some(id)
    }

    /// The joint commitment that a discussion has led to, if the agent is one of its team.
    pub(crate) fn sequel(&self, discussion: &Page) -> Option<Page> {
        let end = discussion.stage.end().filter(|_| discussion.minute.is_some())?;
        let [_, _, team, head] = end.cause.split(sym!("formed"))?;
        let members =
            self.library.roster.group(team).filter(|members| members.contains(&self.me))?;
        let id = JointId(mix(discussion.id.0, end.cause.fingerprint()));
        let page = Page::new(id, None, self.library.team_plan(head)?, head.clone(), members.into());
        Some(Page { invited: true, ..page })
    }

    /// A discussion has ended. Each member of the team takes its plan up, so that the plan does not
    /// depend on the initiator's living to propose it.
    pub(crate) fn conclude_discussion(&mut self, discussion: &Page) {
        let (Some(end), Some(job)) = (discussion.stage.end(), discussion.head.args().first())
        else {
            return;
        };
        if let [_, initiator, team, plan] = end.cause.args()
            && end.outcome == Outcome::Achieved
        {
            let (job, [initiator, team, plan]) =
                (job.clone(), [initiator, team, plan].map(Term::clone));
            self.note(Note::Formed { job, initiator, team, plan, instance: discussion.id });
            self.conclude(end.cause.clone());
        } else {
            self.conclude(term!("unformed", job, &end.cause));
        }
        let is_new =
            |page: &Page| self.find_joint(page.id).is_none() && self.past(page.id).is_none();
        if let Some(page) = self.sequel(discussion).filter(is_new) {
            self.take_up(page);
        }
    }
}
