//! Lost teammates, and the succession of lost leaders.

use consa_logic::{Stop, Term, term};

use super::joint::{Behind, Urgency};
use super::role::Survey;
use crate::interpreter::commitments::Circle;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::wire::replica::{JointId, Stage};
use crate::{AgentId, Note, Outcome};

impl Turn<'_> {
    /// Brings the list of absent teammates into line with what is believed of `absent/1`.
    pub(crate) fn recount_absent(&mut self) -> Result<(), Stop> {
        let answers = self.reasoner().all(&Term::Var(0), &term!("absent", Term::Var(0)))?;
        let mut absent: Vec<AgentId> =
            answers.iter().filter_map(|answer| self.library.roster.id(&answer.instance)).collect();
        absent.retain(|&teammate| teammate != self.me);
        absent.sort_unstable();
        for &teammate in
            absent.iter().filter(|&&teammate| !self.state.misses(teammate)).collect::<Vec<_>>()
        {
            self.state.untold.push(teammate);
            if self.roles.watched.contains(&teammate) && !self.agenda.rumoured.contains(&teammate) {
                self.agenda.discovered.push(teammate);
            }
        }
        self.state.untold.retain(|teammate| absent.contains(teammate));
        self.is_due[Circle::Social as usize] |= self.state.absent != absent;
        self.state.absent = absent;
        Ok(())
    }

    /// If the leader is gone, the first member who is not takes the next term.
    pub(crate) fn succeed_leader(&mut self, id: JointId) {
        let replica = &self.joint(id).replica;
        let mut lead = replica.lead;
        let is_member =
            replica.members.first() == Some(&lead.agent) || replica.members.contains(&lead.agent);
        if !is_member || !self.is_present(replica, lead.agent) {
            let successor =
                replica.members.iter().copied().find(|&member| self.is_present(replica, member));
            lead = lead.next(successor.unwrap_or(self.me));
        }
        let (me, name) = (self.me, self.name(self.me));
        let joint = self.joint_mut(id);
        joint.replica.lead = lead;
        let before = joint.led_by.replace(lead);
        if lead.agent != me && joint.replica.stage.end().is_none() {
            joint.telling = None;
        } else if lead.term > 0 && before.is_none_or(|before| before.agent != me) {
            let plan = joint.replica.head.clone();
            joint.behind = Behind::All;
            joint.announce(term!("leads", name, &plan), Urgency::Weigh);
            self.note(Note::Succeeded { plan, instance: id, term: lead.term });
        }
    }

    /// Whether a wait on a shared channel has lasted so long that no word is going to come.
    pub(crate) fn is_out_of_earshot(&mut self, key: u64, scope: &Scope) -> bool {
        let patience = self.settings.overdue.saturating_mul(15);
        self.settings.is_broadcast && self.has_waited(mix(key, part::COUNT), scope, patience)
    }

    /// A follower that has long had no word asks its leader. The next in line asks first, so
    /// that one question usually finds a loss; a follower that is busy hardly asks at all.
    pub(crate) fn mind_leader(&mut self, id: JointId, survey: &Survey, scope: &Scope) {
        let joint = self.joint(id);
        let (replica, leader) = (&joint.replica, joint.leader());
        if leader == self.me {
            return;
        }
        let deputy = replica
            .members
            .iter()
            .find(|&&member| member != leader && self.is_present(replica, member));
        let slack = match replica.stage {
            _ if survey.has_child => 0,
            Stage::Tacit if !survey.waiting => 0,
            Stage::Running if !survey.waiting => 8,
            _ if deputy == Some(&self.me) => 2,
            _ => 4,
        };
        let key = mix(
            mix(mix(id.0, part::TIMER), joint.heard_at.0.into()),
            mix(leader.0.into(), slack.into()),
        );
        let question = term!("over", &replica.head);
        let has_begun = matches!(replica.stage, Stage::Running | Stage::Tacit);
        let is_cued = matches!(replica.stage, Stage::Pending) && self.teamwork(id).cue.is_some();
        if (survey.waiting || !has_begun) && !survey.has_child && !is_cued {
            self.note_wait_on(&[leader], |_| term!("give_word", &question.args()[0]));
        }
        let patience =
            if self.patience(id) == 0 { 0 } else { self.patience(id).max(survey.patience) };
        // Half as long again as the leader waits, so that its own questions come first.
        if self.is_overdue(
            &[leader],
            key,
            scope,
            patience.saturating_mul(slack).saturating_mul(3).div_ceil(4),
        ) {
            self.ask(id, vec![leader], question, None);
        }
        // The prelude's plans are short, so one that seems to go on has ended unheard.
        if self.teamwork(id).basic && self.is_out_of_earshot(key, scope) {
            self.retire_alone(id, Outcome::Irrelevant, term!("absent", self.name(leader)), true);
        }
    }
}
