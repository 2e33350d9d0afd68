//! Joint starts: the leader proposes, members agree, and each begins once it knows that all have.

use consa_logic::{Bindings, Stop, Term, sym, term};

use super::joint::{Joint, Telling, Urgency};
use crate::interpreter::commitments::Stack;
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::{inform, request};
use crate::protocols::argument::Ruling;
use crate::wire::group::Group;
use crate::wire::message::Move;
use crate::wire::replica::{JointId, Replica, Stage};
use crate::{AgentId, Note, Outcome};

impl Turn<'_> {
    /// Settles how the plan starts and whether this member takes part. Says whether the member
    /// now watches the plan's escape conditions.
    pub(crate) fn open(
        &mut self,
        id: JointId,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<bool, Stop> {
        let (joint, cue) = (self.joint(id), self.teamwork(id).cue.as_ref());
        if matches!(joint.replica.stage, Stage::Pending) && !joint.replica.invited {
            let head = joint.replica.head.clone();
            let is_tacit = match cue {
                Some(cue) => {
                    self.note_wait(|_| term!("waits_for_cue", &head, env.resolve(&cue.term)));
                    self.trigger(mix(scope.key, part::TRIGGER), scope, cue, env)?.is_some()
                }
                None if joint.weighed || joint.replica.members.len() == 1 => false,
                None => !self.worth_saying(id, term!("start"), &head)?,
            };
            self.joint_mut(id).weighed = true;
            if is_tacit {
                self.joint_mut(id).replica.stage = Stage::Tacit;
            }
        }
        if matches!(self.joint(id).replica.stage, Stage::Pending) {
            return Ok(cue.is_some() || self.leads(id));
        }
        self.answer(id)?;
        Ok(self.find_joint(id).is_some())
    }

    /// Decides once whether to take part, and replies to each proposal.
    fn answer(&mut self, id: JointId) -> Result<(), Stop> {
        let is_new = self.joint(id).answer.is_none();
        if is_new {
            let joint = self.joint(id);
            let is_open_to_argument =
                joint.invitation.is_some() && matches!(joint.replica.stage, Stage::Proposed);
            let ruling = match joint.replica.grounds.clone() {
                Some(grounds) if is_open_to_argument => self.scrutinise(id, &grounds)?,
                _ => Ruling::Pass,
            };
            match ruling {
                Ruling::Hold => return Ok(()),
                Ruling::Pass if is_open_to_argument && self.is_asking_first(id)? => return Ok(()),
                Ruling::Dissent(belief) => self.decide_to_join(id, Some(belief))?,
                Ruling::Pass => self.decide_to_join(
                    id,
                    self.is_double_booked(id).then(|| term!("busy", self.name(self.me))),
                )?,
            }
        }
        let (me, leads) = (self.name(self.me), self.leads(id));
        let joint = self.joint_mut(id);
        let (invitation, head, leader) =
            (joint.invitation.take(), joint.replica.head.clone(), joint.leader());
        match (joint.answer.clone().expect("it has decided"), invitation) {
            (Ok(grounds), Some((asker, is_only_one))) => {
                if is_only_one || joint.is_tacit() {
                    joint.replica.stage = Stage::Running;
                }
                let asides = grounds.iter().map(|belief| belief.fact.clone()).collect();
                self.draft(
                    id,
                    Move::Agree(grounds),
                    vec![asker],
                    inform(term!("pwag", me, term!("jointly", head))),
                )
                .asides = asides;
            }
            (Err(reason), _) if invitation.is_some() || is_new && !leads && !joint.is_tacit() => {
                let leaves = joint.replica.invited;
                let content = inform(term!("refused", me, term!("jointly", head), &reason));
                self.draft(
                    id,
                    Move::Refuse { reason, leaves },
                    vec![invitation.map_or(leader, |(asker, _)| asker)],
                    content,
                );
                if leaves {
                    self.retire_alone(id, Outcome::Irrelevant, term!("unwilling"), true);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the member answers a proposal with a question, since it cannot tell if it is willing.
    fn is_asking_first(&mut self, id: JointId) -> Result<bool, Stop> {
        let teamwork = self.teamwork(id);
        match &teamwork.willing {
            Some(willing) if !teamwork.basic && self.stance.is_none() => {
                self.is_clarifying(willing, self.joint_bindings(id), &self.joint_scope(id))
            }
            _ => Ok(false),
        }
    }

    fn decide_to_join(&mut self, id: JointId, objection: Option<Term>) -> Result<(), Stop> {
        let (joint, leads) = (self.joint(id), self.leads(id));
        let (head, stack) = (joint.replica.head.clone(), joint.stack);
        // Whoever proposes a plan does so for the sake of what it holds already.
        let aims = if leads && joint.replica.invited { Vec::new() } else { self.aims(&head) };
        let (leader, call) = (joint.leader(), term!("jointly", head));
        let objection = objection.or(self.objection(leader, &call, &aims, stack)?);
        let willing = self.teamwork(id).willing.as_ref().filter(|_| self.stance.is_none());
        let answer = match (objection, willing) {
            (Some(reason), _) => Err(reason),
            (None, None) => Ok(Vec::new()),
            (None, Some(willing)) => {
                let goal = self.joint_bindings(id).resolve(&willing.term);
                let answer = self
                    .reasoner()
                    .explaining()
                    .best(&goal, &goal)
                    .map_err(|stop| willing.locate(stop))?;
                answer
                    .map(|answer| self.claims(&answer.proofs))
                    .ok_or_else(|| term!("\\+", goal.canonical()))
            }
        };
        let (me, name, agrees) = (self.me, self.name(self.me), answer.is_ok());
        let joint = self.joint_mut(id);
        if let Err(reason) = &answer {
            joint.replica.declined.add(me);
            joint.rare_mut().refusal =
                Some(term!("refused", name, term!("jointly", &joint.replica.head), reason));
        }
        joint.answer = Some(answer);
        if agrees || leads {
            self.commit(id);
        }
        Ok(())
    }

    pub(crate) fn commit(&mut self, id: JointId) {
        let joint = self.joint_mut(id);
        if !std::mem::replace(&mut joint.committed, true) {
            let plan = joint.replica.head.clone();
            self.note(Note::Committed { plan, instance: id });
        }
    }

    /// The leader's side of the start. `Done` means that the plan has begun.
    pub(crate) fn handshake(&mut self, id: JointId, scope: &Scope) -> Result<Status, Stop> {
        let is_due = match self.joint(id).replica.stage {
            Stage::Pending => self.teamwork(id).cue.is_none() || self.joint(id).replica.invited,
            Stage::Proposed => true,
            _ => false,
        };
        if is_due && self.leads(id) && !self.is_in_dispute(id) {
            if self.joint(id).telling.is_none()
                && let failed @ Status::Failed(_) = self.make_proposal(id)?
            {
                return Ok(failed);
            }
            let question = term!("jpg", &self.joint(id).replica.head);
            if !self.has_all_replies(id, question, scope) {
                return Ok(self.lacks_quorum(id).map_or(Status::Running, Status::Failed));
            }
            if let Some(cause) = self.lacks_quorum(id) {
                return Ok(Status::Failed(cause));
            }
            self.begin(id);
        }
        Ok(match self.joint(id).replica.stage {
            Stage::Pending | Stage::Proposed => Status::Running,
            _ => self.lacks_quorum(id).map_or(Status::Done, Status::Failed),
        })
    }

    fn make_proposal(&mut self, id: JointId) -> Result<Status, Stop> {
        if let Some(claim) = self.rejected_grounds(id)? {
            return Ok(Status::Failed(term!("rejected", claim)));
        }
        self.joint_mut(id).replica.stage = Stage::Proposed;
        self.answer(id)?;
        if let Some(grounds) = &self.teamwork(id).grounds {
            let argument = self
                .argument_for(&self.joint_bindings(id).resolve(&grounds.term))
                .map_err(|stop| grounds.locate(stop))?;
            self.joint_mut(id).replica.grounds = argument.map(std::sync::Arc::new);
        }
        // Members hear which roles they are agreeing to, unless their answers decide that.
        if self.teamwork(id).willing.is_none() {
            let (status, survey) = self.rehearse(id, None)?;
            if matches!(status, Status::Failed(_)) {
                return Ok(status);
            }
            let outer = std::mem::replace(&mut self.agenda.survey, survey);
            self.cast_roles(id)?;
            self.agenda.survey = outer;
            self.joint_mut(id).frontier = self.rehearse(id, None)?.1.frontier;
        }
        let replica = &self.joint(id).replica;
        let (audience, content) =
            (self.audience(replica), request(term!("jointly", &replica.head)));
        self.joint_mut(id).telling =
            Some(Telling { hearers: audience.len(), awaiting: audience.clone() });
        self.draft(id, Move::Propose, audience, content);
        Ok(Status::Running)
    }

    fn begin(&mut self, id: JointId) {
        let Joint { replica, agreed, .. } = self.joint(id);
        let has_agreed = |member: &AgentId| *member == self.me || agreed.has(*member);
        let agreed = agreed.iter().map(|&member| self.library.roster.name(member)).collect();
        // Whoever missed an invitation knows nothing of the plan, even if it comes back. In the
        // forming of a team it may have had an earlier initiator's, and otherwise will say so.
        let missed: Vec<AgentId> = replica
            .members
            .iter()
            .copied()
            .filter(|member| replica.invited && replica.minute.is_none() && !has_agreed(member))
            .collect();
        let joint = self.joint_mut(id);
        joint.agreed = Group::default();
        joint.replica.left.add_all(&missed);
        joint.replica.stage = Stage::Running;
        let plan = joint.replica.head.clone();
        if joint.telling.take().is_some_and(|telling| telling.hearers > 1) {
            joint.behind = super::joint::Behind::All;
            joint.announce(term!("jpg", &plan), Urgency::Owed);
        }
        self.note(Note::Began { plan, instance: id, agreed });
    }

    /// Whether every hearer of the member's proposal or announcement has replied or is lost.
    /// Those who are overdue are asked the `question`.
    pub(crate) fn has_all_replies(&mut self, id: JointId, question: Term, scope: &Scope) -> bool {
        let Some(mut telling) = self.joint_mut(id).telling.take() else { return true };
        let replica = &self.joint(id).replica;
        telling.awaiting.retain(|&hearer| self.is_present(replica, hearer));
        let awaiting = telling.awaiting.clone();
        let turns = if self.settings.is_broadcast { telling.hearers as u32 } else { 0 };
        self.joint_mut(id).telling = Some(telling);
        let patience = self.patience(id).max(self.settings.overdue).saturating_add(turns);
        let key = mix(mix(id.0, part::REPORT), question.fingerprint());
        // No transport says when a broadcast's hearer is out of reach. After two questions the team goes on without it.
        if self.settings.is_broadcast
            && !awaiting.is_empty()
            && self.has_waited(mix(key, part::COUNT), scope, patience.saturating_mul(5))
        {
            let joint = self.joint_mut(id);
            for silent in awaiting {
                joint.stop_awaiting(silent);
                joint.replica.declined.add(silent);
            }
            return true;
        }
        self.note_wait_on(&awaiting, |_| match question.split(sym!("jpg")) {
            Some([plan]) => term!("agree_to", plan),
            None => term!("confirm_that", &question),
        });
        if self.is_overdue(&awaiting, key, scope, patience) {
            self.ask(id, awaiting.clone(), question, None);
        }
        awaiting.is_empty()
    }

    /// Why the leader must give the plan up for want of members, if it must.
    fn lacks_quorum(&mut self, id: JointId) -> Option<Term> {
        let joint = self.joint(id);
        let quorum = self
            .teamwork(id)
            .quorum
            .or(joint.replica.invited.then_some(joint.replica.members.len()))?;
        let (members, refusal) = (joint.replica.members.clone(), joint.rare().refusal.clone());
        if !self.leads(id) || joint.short_handed {
            return None;
        }
        self.roles.watched.extend(members.iter());
        if self.taking_part(id).len() >= quorum {
            return None;
        }
        let lost = members.iter().find(|&&member| self.state.misses(member));
        Some(
            lost.map(|&member| term!("absent", self.name(member)))
                .or(refusal)
                .unwrap_or_else(|| term!("too_few")),
        )
    }

    /// Starts a stack for a joint commitment.
    pub(crate) fn take_up(&mut self, replica: Replica) {
        self.state.stacks.push(Stack::Joint(replica.id));
        self.state
            .add_joint(Joint { origin: self.trail.at.reason, ..Joint::new(replica, self.now) });
    }

    /// Opens a joint commitment with `others`, on a stack of its own.
    pub(crate) fn convene(
        &mut self,
        key: u64,
        head: &Term,
        others: &[AgentId],
        parent: Option<JointId>,
    ) -> Option<JointId> {
        let plan = self.library.team_plan(head)?;
        let id = JointId(mix(mix(key, self.me.0.into()), self.now.0.into()));
        let replica =
            Replica::new(id, parent, plan, head.canonical(), [&[self.me], others].concat().into());
        self.take_up(Replica { invited: true, ..replica });
        Some(id)
    }

    /// The step `propose(To, Plan)`, which lasts as long as the plan.
    pub(crate) fn propose(
        &mut self,
        key: u64,
        plan: &Term,
        to: &[AgentId],
        scope: &Scope,
    ) -> Status {
        let opened = match plan.split::<1>(sym!("form_team")) {
            Some(_) => self.open_discussion(plan, to),
            None => self.convene(key, plan, to, None),
        };
        let Some(id) = opened else {
            return Status::Failed(term!("cannot", term!("jointly", plan)));
        };
        self.remember(key, scope, State::Convening(id));
        Status::Running
    }

    pub(crate) fn await_convened(
        &mut self,
        key: u64,
        id: JointId,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Status {
        if self.find_joint(id).is_some() {
            return Status::Running;
        }
        // Whoever called for a team waits for its work too, if it has a part in that.
        if let Some(sequel) = self.past(id).and_then(|replica| self.sequel(replica)) {
            self.remember(key, scope, State::Convening(sequel.id));
            self.again = true;
            return Status::Running;
        }
        self.state.memos.remove(&key);
        let end = self.past(id).and_then(|replica| replica.stage.end());
        let result = end.map_or_else(|| Err(term!("not_in_hand")), |end| end.for_caller());
        Status::replay(&result, call.args().last().expect("an act has a hearer"), env)
    }
}
