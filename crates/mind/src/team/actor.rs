//! A step of a team's body that one member takes: STAPLE's action with its actor (section 3.1).
//!
//! It is a role with one holder. But its actor takes it up and reports it, where the leader gives
//! other roles out and hears of them.

use consa_logic::{Answer, Belief, Bindings, Origin, Stop, Term, sym, term};

use super::joint::Urgency;
use super::role::Post;
use super::tell::LastWord;
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::inform;
use crate::protocols::dialogue::Exchange;
use crate::protocols::inquiry::Finding;
use crate::wire::group::Group;
use crate::wire::progress::Cast;
use crate::wire::replica::Ballot;
use crate::{AgentId, Logic, Role, Step};

impl Turn<'_> {
    /// Takes the step, or waits for the teammate who does.
    pub(crate) fn by(
        &mut self,
        mut post: Post,
        role: &Role,
        actor: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (id, key) = (post.joint, scope.key_of(post.node));
        let (replica, named) = (&self.joint(id).replica, env.resolve(actor));
        let holders = match named {
            Term::Var(_) => {
                replica.progress.cast(post.node, &post.rounds).map(|cast| cast.holders.clone())
            }
            _ => match self.library.roster.id(&named).filter(|who| replica.members.contains(who)) {
                Some(who) => Some([who].into()),
                None => return Ok(Status::Failed(term!("not_in_team", named.canonical()))),
            },
        };
        let Some(holders) = holders else {
            self.reach(id, key, |turn| term!("moved_on", &turn.joint(id).replica.head));
            self.agenda.survey.waiting = true;
            if !self.agenda.is_rehearsing() {
                self.find_actor(&post, scope)?;
            }
            return Ok(Status::Running);
        };
        post.holders = holders;
        if let Some(&holder) = post.holders.first() {
            post.env.unify(actor, &self.name(holder));
            // A member who is saying that it will take the step need not announce that too.
            if !self.is_telling(mix(key, part::TEST)) {
                self.reach(id, mix(key, holder.0.into()), |turn| turn.describe(&post));
            }
        }
        if !named.is_ground() {
            self.agenda.survey.roles.push(post.clone());
        }
        if self.agenda.is_rehearsing() {
            return Ok(Status::Running);
        }
        if let (Term::Var(_), &[holder]) = (named, &post.holders[..]) {
            self.know_actor(&post, holder)?;
        }
        if !self.has_told(mix(key, part::TEST), scope) {
            return Ok(Status::Running);
        }
        if post.holders.contains(&self.me) {
            self.consent(&post, scope)?;
        }
        let is_working = self.play(&post, role, scope)?;
        self.agenda.survey.waiting |= !is_working;
        if !self.witness(&post, role, scope)? {
            let Some(result) = self.judge(&post, role, is_working, scope) else {
                return Ok(Status::Running);
            };
            self.record_verdict(id, post.node, &post.rounds, result.clone());
            if result.is_ok() && post.holders.contains(&self.me) {
                self.tell_done(&post, result, scope)?;
            }
        }
        // The next pass finds the step on record.
        Ok(Status::Running)
    }

    /// Whether the member may go past a step that is on record. A sighting of the deed is used
    /// up, so that it cannot stand for the same deed later.
    pub(crate) fn leave_step(&mut self, key: u64, work: Term, scope: &Scope) -> bool {
        let note = mix(key, part::NOTE);
        if !self.agenda.is_rehearsing() && self.recall(note).is_none() {
            self.remember(note, scope, State::Noted);
            let sighting = term!("acted", Term::Var(work.variables()), work);
            self.beliefs.withdraw(&self.library.program, &sighting, |_| true);
        }
        self.has_told(key, scope)
    }

    /// A member who may be a step's unknown actor finds out whether it is, and if so says so.
    fn find_actor(&mut self, post: &Post, scope: &Scope) -> Result<(), Stop> {
        let (id, key) = (post.joint, mix(scope.key_of(post.node), part::TEST));
        let (work, mut able) = (self.work(post), Vec::new());
        for member in self.taking_part(id) {
            able.extend(self.price(post, member)?.map(|_| member));
        }
        let description = Logic {
            term: term!("actor", &work, Term::Var(work.variables())),
            place: self.library.node(post.node).place.clone(),
        };
        let finding = match able[..] {
            [] | [_] => Finding::Unknown,
            _ if self.leads(id) || able.contains(&self.me) => {
                let last_resort = if self.leads(id) {
                    Vec::new()
                } else {
                    self.audience(&self.joint(id).replica)
                };
                let env = Bindings::new(description.term.variables());
                self.find_out(key, &description, &last_resort, &env, scope)?
            }
            _ => return Ok(()),
        };
        let (believed, is_told) = match &finding {
            Finding::Open => return Ok(()),
            Finding::So(answer) if !self.previous.reflected.contains(&answer.instance) => (
                self.library.roster.id(&answer.instance.args()[1]),
                self.informant(answer).is_some(),
            ),
            _ => (None, false),
        };
        let believed = believed.filter(|&who| self.taking_part(id).contains(&who));
        let Some(actor) =
            believed.map_or_else(|| self.choose_actor(post, &able), |who| Ok(Some(who)))?
        else {
            return Ok(());
        };
        if actor == self.me {
            return self.claim(post, is_told, scope);
        }
        self.roles.watched.push(actor);
        if self.leads(id)
            && self.has_waited(mix(key, part::TIMER), scope, self.patience(id).div_ceil(4))
        {
            // The actor has not asked, so it is told.
            self.cast_actor(post, actor, self.first_ballot(id));
            self.leave_behind(id);
            let news = term!("actor", work, self.name(actor));
            self.joint_mut(id).announce(news, Urgency::Owed);
        }
        Ok(())
    }

    /// The actor when nobody is believed to be it: the only member who may be able, or else the
    /// leader's choice. Whoever asks the agent is told that.
    fn choose_actor(&mut self, post: &Post, able: &[AgentId]) -> Result<Option<AgentId>, Stop> {
        let work = self.work(post);
        let chosen = match able {
            &[only] => only,
            _ if !self.leads(post.joint) => return Ok(None),
            [] => {
                let cause = term!("nobody_can", work);
                self.record_verdict(post.joint, post.node, &post.rounds, Err(cause));
                return Ok(None);
            }
            _ => {
                let can = |who: AgentId| {
                    self.reasoner().holds(&term!("can", self.name(who), &work)) == Ok(true)
                };
                let is_actor = |who: AgentId, fact: &Term| {
                    fact.split(sym!("actor")).is_some_and(|[_, actor]| *actor == self.name(who))
                };
                let is_busy =
                    |who: AgentId| self.roles.reflected.iter().any(|fact| is_actor(who, fact));
                *able.iter().min_by_key(|&&who| (!can(who), is_busy(who))).expect("some are able")
            }
        };
        self.know_actor(post, chosen).map(|()| Some(chosen))
    }

    /// Believes who the actor is for as long as the step lasts, if it did not already.
    fn know_actor(&mut self, post: &Post, actor: AgentId) -> Result<(), Stop> {
        let fact = term!("actor", self.work(post), self.name(actor));
        if self.previous.reflected.contains(&fact) || !self.reasoner().holds(&fact)? {
            self.reflect(fact);
        }
        Ok(())
    }

    fn cast_actor(&mut self, post: &Post, actor: AgentId, ballot: Ballot) {
        let cast =
            Cast { ballot, holders: [actor].into(), barred: Group::default(), trouble: None };
        self.joint_mut(post.joint).replica.progress.set_cast(post.node, &post.rounds, cast);
        self.again = true;
    }

    /// Takes the step on. A member who was told to agrees. One who worked it out says so, and
    /// waits for the others to confirm, in case one of them has done the same.
    fn claim(&mut self, post: &Post, is_told: bool, scope: &Scope) -> Result<(), Stop> {
        let (id, key) = (post.joint, mix(scope.key_of(post.node), part::TEST));
        // Questions that wait in this turn are answered first, and those who asked are not told twice.
        if self.recall(mix(key, part::COUNT)).is_none() {
            self.remember(mix(key, part::COUNT), scope, State::Noted);
            self.again = true;
            return Ok(());
        }
        self.cast_actor(post, self.me, self.first_ballot(id));
        let (me, work) = (self.name(self.me), self.work(post));
        if !self.consent(post, scope)? {
            return Ok(());
        } else if is_told {
            self.remark(id, term!("pwag", me, work));
            return Ok(());
        }
        let fact = term!("actor", work, me);
        let mut hearers = self.audience(&self.joint(id).replica);
        hearers
            .retain(|&who| self.reasoner().holds(&term!("bel", self.name(who), &fact)) != Ok(true));
        let told = vec![self.hearsay(&Belief::new(fact.clone(), Origin::Concluded, self.now))];
        self.tell(key, id, Exchange::telling(self.word(&inform(fact)), told, None, hearers), scope);
        Ok(())
    }

    /// Whether the actor will take its step. It decides once, and says so if it will not.
    fn consent(&mut self, post: &Post, scope: &Scope) -> Result<bool, Stop> {
        let (id, key, me) = (post.joint, scope.key_of(post.node), self.me);
        let decided = mix(key, part::ESCAPE);
        if self.recall(decided).is_some()
            || self.joint(id).replica.progress.part(me, post.node, &post.rounds).is_some()
        {
            return Ok(true);
        }
        self.remember(decided, scope, State::Noted);
        let (work, leader) = (self.work(post), self.joint(id).leader());
        let Some(reason) = self.objection(leader, &work, &self.aims(&work), scope.stack)? else {
            return Ok(true);
        };
        self.joint_mut(id).replica.progress.set_part(
            me,
            post.node,
            &post.rounds,
            Err(reason.clone()),
        );
        self.remember(mix(key, part::REPORT), scope, State::Reported(leader));
        self.remark(id, term!("refused", self.name(me), work, reason));
        Ok(false)
    }

    /// The teammates, apart from the actor, who are not believed to see it take this step.
    fn unseeing(&self, post: &Post, actor: AgentId) -> Result<Vec<AgentId>, Stop> {
        let is_visible = self.is_an_action(post);
        let mut unseeing = Vec::new();
        for member in self.audience(&self.joint(post.joint).replica) {
            if member != actor && !(is_visible && self.watches(member, actor)?) {
                unseeing.push(member);
            }
        }
        Ok(unseeing)
    }

    fn is_an_action(&self, post: &Post) -> bool {
        let does = &self.library.node(self.library.role(post.node).does).step;
        let callees = self.library.callees(&self.work(post));
        matches!((does, callees), (Step::Do(_), [crate::Callee::Action(_)]))
    }

    fn watches(&self, watcher: AgentId, actor: AgentId) -> Result<bool, Stop> {
        self.reasoner().holds(&term!("watches", self.name(watcher), self.name(actor)))
    }

    fn tell_done(
        &mut self,
        post: &Post,
        result: Result<Term, Term>,
        scope: &Scope,
    ) -> Result<(), Stop> {
        let mut post = post.clone();
        Status::replay(&result, &self.library.node(post.node).variables, &mut post.env);
        let (deed, hearers) =
            (self.report(self.work(&post), Some(&result)), self.unseeing(&post, self.me)?);
        self.tell_deed(scope.key_of(post.node), post.joint, deed, hearers, scope)
    }

    /// Whether the member has put a teammate's step on record because it saw it done. Unless it
    /// is believed to watch, it leaves the report to the actor for a time, and then makes it.
    fn witness(&mut self, post: &Post, role: &Role, scope: &Scope) -> Result<bool, Stop> {
        let (id, key, node) = (post.joint, scope.key_of(post.node), self.library.node(post.node));
        let Some(&actor) = post.holders.first().filter(|&&actor| actor != self.me) else {
            return Ok(false);
        };
        let sighting = term!("acted", self.name(actor), &role.name);
        let sighting = Logic { term: sighting, place: node.place.clone() };
        let Some(Answer { instance, .. }) =
            self.trigger(mix(key, part::TRIGGER), scope, &sighting, &post.env)?
        else {
            return Ok(false);
        };
        let is_watching = self.watches(self.me, actor)?;
        if !is_watching
            && !self.state.misses(actor)
            && !self.has_waited(mix(key, part::COUNT), scope, self.patience(id) / 2)
        {
            return Ok(false);
        }
        let mut env = post.env.clone();
        env.unify_foreign(&sighting.term, &instance);
        self.record_verdict(
            id,
            post.node,
            &post.rounds,
            Ok(env.resolve(&node.variables).canonical()),
        );
        let (deed, hearers) =
            (Term::new(sym!("done"), instance.args().iter().cloned()), self.unseeing(post, actor)?);
        if !is_watching {
            let hearers = self.audience(&self.joint(id).replica);
            self.tell_deed(key, id, deed, hearers, scope)?;
        } else if hearers.is_empty() && self.finishes(id)? {
            self.joint_mut(id).last_word = Some(LastWord::Seen(deed));
        }
        Ok(true)
    }
}
