//! Opening a discussion, and the joint commitment that comes of it.

use std::sync::Arc;

use consa_logic::{Term, sym, term};

use crate::interpreter::scope::mix;
use crate::interpreter::turn::Turn;
use crate::wire::group_message::GroupMessage;
use crate::wire::replica::{JointId, Replica};
use crate::{AgentId, Note, Outcome};

impl Turn<'_> {
    /// Joins the discussion of a job that is under way, or opens one. Its identity follows from the
    /// job, so two who find the job at once open the same discussion, which the earlier leads.
    pub(crate) fn open_discussion(&mut self, head: &Term, others: &[AgentId]) -> Option<JointId> {
        let (plan, head) = (self.library.team_plan(head)?, head.canonical());
        if let Some(joint) = self.state.joints.iter().find(|joint| joint.replica.head == head) {
            return Some(joint.replica.id);
        }
        let earlier = self
            .state
            .ended
            .iter()
            .map(|(_, replica)| replica)
            .filter(|replica| replica.head == head);
        let attempt = earlier
            .filter_map(|replica| Some(replica.minute.as_ref()?.attempt + 1))
            .max()
            .unwrap_or_default();
        let (id, mut members) =
            (JointId(mix(head.fingerprint(), attempt.into())), [others, &[self.me]].concat());
        members.sort_unstable();
        let mut replica =
            Replica { invited: true, ..Replica::new(id, None, plan, head, members.into()) };
        replica.lead.agent = self.me;
        replica.minute = Some(Arc::new(GroupMessage::first(attempt, replica.lead)));
        self.take_up(replica);
        Some(id)
    }

    /// The joint commitment that a discussion has led to, if the agent is one of its team.
    pub(crate) fn sequel(&self, discussion: &Replica) -> Option<Replica> {
        let end = discussion.stage.end().filter(|_| discussion.minute.is_some())?;
        let [_, _, team, head] = end.cause.split(sym!("formed"))?;
        let members =
            self.library.roster.group(team).filter(|members| members.contains(&self.me))?;
        let id = JointId(mix(discussion.id.0, end.cause.fingerprint()));
        let replica =
            Replica::new(id, None, self.library.team_plan(head)?, head.clone(), members.into());
        Some(Replica { invited: true, ..replica })
    }

    /// A discussion has ended. Each member of the team takes its plan up, so that the plan does not
    /// depend on the initiator's living to propose it.
    pub(crate) fn conclude_discussion(&mut self, discussion: &Replica) {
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
        let is_new = |replica: &Replica| {
            self.find_joint(replica.id).is_none() && self.past(replica.id).is_none()
        };
        if let Some(replica) = self.sequel(discussion).filter(is_new) {
            self.take_up(replica);
        }
    }
}
