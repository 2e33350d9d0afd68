//! Recruiting: when no member can fill a role, the leader looks outside the team.
//!
//! The search is the plan `recruit(Plan, Role, Members, Who)`, if the world has one.

use consa_logic::{Bindings, Stop, Term, term};

use super::joint::Urgency;
use super::role::Post;
use crate::interpreter::scope::{mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::replica::{JointId, Replica};
use crate::{AgentId, Note};

impl Replica {
    /// Makes an outsider the last of the members.
    pub(crate) fn admit(&mut self, agent: AgentId) {
        if !self.members.contains(&agent) {
            self.members = self.members.iter().copied().chain([agent]).collect();
        }
    }
}

impl Turn<'_> {
    /// The plan at the bottom of the stack, if this one is for the whole of its team. A sub-team
    /// does not recruit: its failure is its parent's to repair.
    fn whole_team(&self, id: JointId) -> Option<JointId> {
        let replica = &self.joint(id).replica;
        let Some(parent) = replica.parent else { return Some(id) };
        let is_whole = self.find_joint(parent)?.replica.members == replica.members;
        is_whole.then(|| self.whole_team(parent))?
    }

    /// Goes on with the search. It has failed at once if there is to be none.
    pub(super) fn recruit(&mut self, post: &Post) -> Result<Status, Stop> {
        let (id, role) = (post.joint, self.title_of(post));
        let Replica { head, members, progress, .. } = &self.joint(id).replica;
        let call = term!(
            "recruit",
            head,
            &role,
            self.library.roster.list(members),
            Term::Var(head.variables())
        );
        let root = self.whole_team(id).filter(|_| !self.library.callees(&call).is_empty());
        let (Some(root), Some(cast)) = (root, progress.cast(post.node, &post.rounds)) else {
            return Ok(Status::Failed(term!("no_substitute", role)));
        };
        let key = mix(mix(mix(id.0, part::WORK), post.node.number()), cast.ballot.term.into());
        let mut env = Bindings::new(call.variables());
        let status = self.perform(key, &call, &mut env, &self.joint_scope(id).alone())?;
        let found = self.library.roster.id(&env.resolve(&call.args()[3]));
        let (Status::Done, Some(who)) = (&status, found) else {
            return Ok(if matches!(status, Status::Running) {
                status
            } else {
                Status::Failed(term!("no_substitute", role))
            });
        };
        let (me, name) = (self.me, self.library.roster.name(who));
        let replica = &mut self.joint_mut(root).replica;
        replica.admit(who);
        replica.recruits.add(who);
        self.leave_behind(id);
        let joint = self.joint_mut(id);
        joint.replica.progress.recast(post.node, me, |cast| {
            cast.holders = cast.holders.iter().copied().chain([who]).collect()
        });
        let plan = joint.replica.head.clone();
        joint.announce(term!("joins", name, &plan), Urgency::Owed);
        self.note(Note::Recruited { role, plan, instance: id, recruit: name });
        self.again = true;
        Ok(Status::Done)
    }
}
