//! Saying, at the end of a turn, what the turn has left the agent owing.
//!
//! Messages wait until then so that each carries the latest replicas, and so that one message can
//! discharge several debts: the next proposal also says that the last plan is over.

use std::mem::take;

use consa_logic::{Stop, Term, term};

use super::state::Teams;
use crate::context::{Cx, Draft};
use crate::economy::worth_saying;
use crate::program::{AgentId, Utterance, inform, word};
use crate::protocols::formation::sequel;
use crate::protocols::pwag::report;
use crate::team::joint::{Behind, Joint, Owed, Urgency};
use crate::wire::{Content, End, JointId, Lineage, Move, Replica, TeamMessage, Told};

impl Teams<'_> {
    /// The turn's effects from `own_from` on came of its own plans, and go after its replies.
    pub(crate) fn speak(&mut self, cx: &mut Cx<'_>, own_from: usize) -> Result<(), Stop> {
        cx.drafts.retain(|draft| !draft.to.is_empty());
        // A member that has not come to a plan has no stake in its end.
        for joint in self.record.joints.iter_mut().filter(|joint| !joint.is_reached()) {
            self.debts.replies.extend(joint.ending.unconfirmed.take().map(|it| it.reply));
        }
        take(&mut self.debts.regained)
            .into_iter()
            .for_each(|teammate| self.reconcile(cx, teammate));
        take(&mut self.debts.replies).into_iter().for_each(|owed| self.reply(cx, owed));
        for teammate in take(&mut self.debts.discovered) {
            self.report_loss(cx, teammate)?;
        }
        // Inner plans first, since their messages carry the replicas of the outer ones.
        for joint in self.record.joints.iter_mut().rev() {
            joint.ending.last_word = None;
            report_parts(cx, joint)?;
            tell_news(cx, joint)?;
        }
        take(&mut self.debts.closings).into_iter().rev().for_each(|id| self.tell_closing(cx, id));
        let mut drafts = take(&mut cx.drafts).into_iter().peekable();
        let own = cx.effects.len() - own_from;
        while let Some(reply) = drafts.next_if(|draft| draft.step.is_reply()) {
            self.dispatch(cx, reply);
        }
        cx.effects[own_from..].rotate_left(own);
        drafts.for_each(|draft| self.dispatch(cx, draft));
        Ok(())
    }

    /// The agent's replica, unless it left the plan alone, and so has nothing to say of it.
    fn shareable(&self, id: JointId) -> Option<&Replica> {
        let ended = || self.past(id).filter(|replica| replica.stage.end().is_some());
        self.find(id)
            .map(|joint| &joint.replica)
            .or_else(|| self.record.shelf.find(id))
            .or_else(ended)
    }

    /// Whether the agent knows of a plan's end, but has not confirmed it.
    fn withholds(&self, id: JointId) -> bool {
        self.find(id).is_some_and(|joint| joint.ending.unconfirmed.is_some())
    }

    /// Queues news of a joint commitment that may be past.
    fn draft<'c>(
        &self,
        cx: &'c mut Cx<'_>,
        id: JointId,
        step: Move,
        to: Vec<AgentId>,
        news: Term,
    ) -> &'c mut Draft {
        match self.find(id) {
            Some(joint) => joint.draft(cx, step, to, inform(news)),
            None => cx.draft(&self.lineage(id), step, to, inform(news)),
        }
    }

    /// Exchanges terms, assignments and ends with a teammate that was out of touch.
    fn reconcile(&self, cx: &mut Cx<'_>, teammate: AgentId) {
        let reached = self.iter().filter(|joint| joint.is_reached()).map(|joint| &joint.replica);
        let shelved = self.record.shelf.joints.iter().map(|it| &*it.replica);
        let shared = reached
            .chain(shelved)
            .chain(self.record.past.all())
            .filter(|it| it.team.members.contains(&teammate));
        let mut about = Lineage::new();
        for id in shared.flat_map(|replica| self.lineage(replica.team.id)) {
            if !about.contains(&id) && self.shareable(id).is_some() {
                about.push(id);
            }
        }
        if let Some(&subject) = about.first() {
            let news = word::in_touch(cx.name(teammate));
            self.draft(cx, subject, Move::Reconcile, vec![teammate], news).about = about;
        }
    }

    fn reply(
        &self,
        cx: &mut Cx<'_>,
        Owed { to, subject, step, head, end: told, about, reason }: Owed,
    ) {
        let me = cx.own_name();
        let end = about
            .iter()
            .filter(|&&id| !self.withholds(id))
            .find_map(|&id| self.latest(id)?.stage.end());
        let is_outdone = |end: &End| {
            !end.settled && told.as_ref().is_some_and(|it| it.announcer != end.announcer)
        };
        let tells_end = |it: &Draft, end: &End| {
            it.to.contains(&to)
                && match it.step {
                    Move::End => about.contains(&it.subject),
                    _ => it.primitive.args()[1] == end.news() && it.about == about,
                }
        };
        let mut drafted = cx.drafts.iter().filter(|draft| draft.to == [to]);
        let (reply, news) = match (&step, end, self.shareable(subject)) {
            // The speaker is about to hear the announcement that beats its own.
            (Move::End, Some(end), _) if is_outdone(end) => return,
            (Move::End, ..) => (Move::Confirm, word::bel(me, told.map_or(head, |end| end.news()))),
            (Move::Reconcile, ..) if drafted.any(|it| matches!(it.step, Move::Reconcile)) => return,
            (Move::Reconcile, ..) => (Move::Reply, word::bel(me, word::in_touch(cx.name(to)))),
            (_, Some(end), _) if cx.drafts.iter().any(|it| tells_end(it, end)) => return,
            (_, Some(end), _) => (Move::Reply, end.news()),
            (_, None, None) => {
                let reason = word::not_in_hand();
                let news = word::refused(me, word::jointly(head), &reason);
                (Move::Refuse { reason, leaves: true }, news)
            }
            _ if drafted.any(|draft| draft.subject == subject) => return,
            (Move::Ask { part: Some((node, rounds, work)) }, _, Some(replica)) => {
                (Move::Reply, report(cx, work.clone(), replica.progress.part(cx.me, *node, rounds)))
            }
            _ => (Move::Reply, term!("~", word::over(head))),
        };
        let is_answer = matches!((&step, &reply), (Move::Ask { .. }, Move::Reply));
        let draft = cx.draft(&[subject], reply, vec![to], inform(news));
        (draft.about, draft.preferred, draft.reason) =
            (about, is_answer.then_some(word::inform_if::name()), reason);
    }

    /// Tells each of the agent's leaders that a teammate is missing.
    fn report_loss(&self, cx: &mut Cx<'_>, teammate: AgentId) -> Result<(), Stop> {
        let concerned =
            self.iter().rev().filter(|it| it.is_reached() && it.team().members.contains(&teammate));
        let mut led =
            Vec::from_iter(concerned.filter(|it| !it.is_led_by(cx) && !cx.misses(it.leader())));
        led.sort_by_key(|joint| joint.leader());
        led.dedup_by_key(|joint| joint.leader());
        let news = cx.absence_of(teammate);
        for joint in led {
            if worth_saying(cx, joint.team(), word::loss(), &news)? {
                joint
                    .draft(cx, Move::Report, vec![joint.leader()], inform(news.clone()))
                    .lost
                    .push(teammate);
            }
        }
        Ok(())
    }

    /// Tells the members of an ended plan that all know it, unless another message shows that.
    fn tell_closing(&self, cx: &mut Cx<'_>, id: JointId) {
        let Some(replica) = self.latest(id).filter(|it| it.stage.end().is_some()) else { return };
        let audience = cx.audience(&replica.team);
        let next = replica.team.parent.or_else(|| Some(sequel(cx, replica)?.team.id));
        match next.and_then(|next| carrier(cx, next, &audience)) {
            Some(carrier) => carrier.about.push(id),
            None if audience.is_empty() => {}
            None => {
                let news = word::mb(word::team(), word::over(&replica.team.head));
                self.draft(cx, id, Move::Tell, audience, news);
            }
        }
    }

    /// Sends a draft, with the latest replicas.
    fn dispatch(&mut self, cx: &mut Cx<'_>, draft: Draft) {
        let Draft {
            subject,
            step,
            to,
            mut primitive,
            preferred,
            mut asides,
            facts,
            about,
            mut lost,
            reason,
        } = draft;
        cx.trail.at.reason = reason;
        let told = |&id: &JointId| {
            let mut replica = self.shareable(id)?.as_told_by(cx.me);
            (cx.settings.link.bits > 0).then(|| replica.abridge(cx.me));
            Some(Told { replica, withholds: self.withholds(id) })
        };
        let mut replicas = Vec::with_capacity(about.len());
        replicas.extend(about.iter().filter_map(told));
        if step.is_broadcast() {
            if !replicas.iter().any(|told| told.replica.team.id == subject) {
                // The agent was moved on from the plan within this same turn.
                return;
            }
            let team = &replicas[0].replica.team;
            let news = Vec::from_iter(
                self.record.untold.extract_if(.., |it| cx.leads(team) && team.members.contains(it)),
            );
            let losses = news.iter().map(|&teammate| cx.absence_of(teammate));
            asides.splice(0..0, losses.filter(|loss| !primitive.args()[1].args().contains(loss)));
            lost.extend(news);
        }
        if let (&[hearer], Some(act)) = (&to[..], primitive.name()) {
            primitive = Term::new(act, [cx.name(hearer), primitive.args()[1].clone()]);
        }
        let lost = lost.into_iter().map(|teammate| (teammate, cx.has_lost(teammate))).collect();
        let utterance =
            Utterance { asides, ..cx.library.utterance(cx.beliefs.owner(), &primitive, preferred) };
        cx.send(to, utterance, Content::Team(TeamMessage { subject, step, replicas, lost, facts }));
    }
}

/// A message that already takes a joint commitment's replica to all of `audience`.
fn carrier<'c>(cx: &'c mut Cx<'_>, id: JointId, audience: &[AgentId]) -> Option<&'c mut Draft> {
    cx.drafts.iter_mut().rev().find(|draft| {
        let mut hearers = draft.to.iter();
        draft.about.contains(&id)
            && audience.iter().all(|member| hearers.any(|hearer| hearer == member))
    })
}

fn report_parts(cx: &mut Cx<'_>, joint: &mut Joint) -> Result<(), Stop> {
    let (mut reports, leader) = (take(&mut joint.news.reports), joint.leader());
    if reports.is_empty() || leader == cx.me || joint.has_ended() {
        return Ok(());
    }
    if let Some(carrier) = carrier(cx, joint.id(), &[leader]) {
        reports.retain(|report| carrier.primitive.args()[1] != *report);
        carrier.asides.extend(reports);
    } else if worth_saying(cx, joint.team(), word::report(), &reports[0])? {
        let first = inform(reports.remove(0));
        joint.draft(cx, Move::Report, vec![leader], first).asides = reports.into();
    }
    Ok(())
}

fn tell_news(cx: &mut Cx<'_>, joint: &mut Joint) -> Result<(), Stop> {
    if joint.news.behind == Behind::Nobody && joint.news.items.is_empty() {
        return Ok(());
    }
    let (mut news, urgency) = (take(&mut joint.news.items), take(&mut joint.news.urgency));
    let is_silent = joint.has_ended() || !joint.is_led_by(cx) && urgency == Urgency::None;
    let mut audience = if is_silent { Vec::new() } else { joint.audience(cx) };
    audience.retain(|&member| joint.news.behind != Behind::AllBut(member));
    // That the team has moved on goes without saying beside what it has moved on to.
    if news.len() > 1 {
        news.retain(|item| item.name() != Some(word::moved_on::name()));
    }
    if news.is_empty() && urgency != Urgency::None {
        news.push(word::moved_on(joint.head()));
    }
    if audience.is_empty() {
    } else if let Some(carrier) = carrier(cx, joint.id(), &audience) {
        let goes_without_saying =
            [word::jpg::name(), word::next::name(), word::moved_on::name()].map(Some);
        carrier
            .asides
            .extend(news.into_iter().filter(|it| !goes_without_saying.contains(&it.name())));
    } else if urgency == Urgency::Owed
        || urgency == Urgency::Weigh && worth_saying(cx, joint.team(), word::progress(), &news[0])?
    {
        let first = inform(news.remove(0));
        joint.draft(cx, Move::Tell, audience, first).asides = news.into();
    } else {
        // They stay behind until a later message carries the replica.
        return Ok(());
    }
    joint.news.behind = Behind::Nobody;
    Ok(())
}
