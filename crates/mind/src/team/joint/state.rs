//! What a member keeps of a joint commitment: its replica, and what it owes and awaits.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use consa_logic::{Belief, Bindings, Frame, Term};
use thin_vec::ThinVec;

use super::news::{Behind, News, Urgency};
use super::post::{Engagement, PostKey};
use crate::context::{Cx, Draft, Site, part};
use crate::interpreter::{Scope, Work};
use crate::program::{AgentId, NodeId, Outcome, Step, Teamwork, ask_whether, inform, word};
use crate::protocols::formation::Discussion;
use crate::wire::{
    At, Ballot, End, Group, JointId, Lineage, Move, ReasonId, Replica, Rounds, Stage, Team, Ticket,
};

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub(crate) replica: Replica,
    pub(crate) lineage: Lineage,
    pub(crate) place: Place,
    /// When it last had news of the plan, unasked.
    pub(crate) heard_at: Frame,
    /// False only if no role is on record as failed.
    pub(crate) may_have_failure: bool,
    /// The leadership under which it last walked the plan.
    pub(super) led_by: Option<Ballot>,
    pub(crate) start: Start,
    /// Its own commitment to make the start or the end mutually believed.
    pub(crate) telling: Option<Telling>,
    pub(crate) ending: Ending,
    pub(crate) news: News,
    pub(crate) staffing: Staffing,
    pub(crate) reasons: Reasons,
    rare: Option<Box<Rare>>,
}

/// Where it stands in the member's stacks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub(crate) stack: u64,
    /// The last pass that came to it, or 0 if the member has only heard of it.
    pub(crate) pass: u64,
    /// Whether it is a step of its parent's body, and so in the parent's progress.
    pub(crate) is_step: bool,
    /// Whether the member had set it aside, and has taken it up again.
    pub(crate) was_shelved: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Start {
    pub(crate) consent: Consent,
    /// Whether it has taken the plan on. A leader does, even if it will not work in it.
    pub(crate) is_committed: bool,
    /// A proposal still to be answered: from whom, and whether nobody else was asked.
    pub(super) invitation: Option<(AgentId, bool)>,
    /// As leader: who has agreed.
    pub(super) agreed: Group,
}

/// Whether the member will take part.
#[derive(Clone, Debug, Default)]
pub(crate) enum Consent {
    #[default]
    Unconsidered,
    /// It has weighed whether the plan needs a handshake, and has yet to decide on its own part.
    Undecided,
    /// With the grounds on which it is willing.
    Given(ThinVec<Belief>),
    /// With its reason.
    Refused(Term),
}

/// A commitment to a mutual belief, which lasts until every hearer has replied or is lost.
#[derive(Clone, Debug)]
pub(crate) struct Telling {
    pub(super) awaiting: ThinVec<AgentId>,
    /// How many were told. One hearer knows that all have replied; several must be told so.
    pub(super) hearers: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ending {
    /// How the step with which it has just finished the body is to become known.
    pub(crate) last_word: Option<Box<LastWord>>,
    pub(crate) unconfirmed: Option<Box<Unconfirmed>>,
    /// The step that is everyone's which it was last found still at.
    pub(crate) at_work: Option<NodeId>,
    /// Whether it keeps its own belief against the grounds for the end.
    pub(crate) dissents: bool,
    /// Whether it holds beliefs about the plan's role structure.
    pub(crate) knows_roles: bool,
}

/// How the step with which a member has just finished a plan's body becomes known.
#[derive(Clone, Debug)]
pub(crate) enum LastWord {
    /// The news announces the end too, so confirming it completes the end.
    Told(Term, Vec<Belief>),
    /// The end is all that there is to announce.
    End,
    /// Everyone is believed to have seen it.
    Seen(Term),
}

/// An announcement of the end that the member has yet to weigh and confirm.
#[derive(Clone, Debug)]
pub(crate) struct Unconfirmed {
    pub(crate) reply: Owed,
    pub(crate) is_only_hearer: bool,
}

/// A message that must be answered.
#[derive(Clone, Debug)]
pub(crate) struct Owed {
    pub(crate) to: AgentId,
    pub(crate) subject: JointId,
    pub(crate) step: Move,
    /// The plan, and its end, as the speaker has them.
    pub(crate) head: Term,
    pub(crate) end: Option<Arc<End>>,
    /// All the joint commitments that the message spoke of.
    pub(crate) about: Lineage,
    pub(crate) reason: Option<ReasonId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Staffing {
    /// If it gives out the plan's roles: who was at work in them after the last pass.
    pub(crate) engaged: ThinVec<Engagement>,
    /// Whether a role has had to wait for a member to be free.
    pub(crate) has_queued: bool,
    /// Whether this is a sub-team that the parent plan is about to bring back up to strength.
    pub(crate) short_handed: bool,
}

/// For the member's account of itself.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reasons {
    /// Why it took the plan up.
    pub(crate) origin: Option<ReasonId>,
    /// The last message that moved the team on.
    pub(crate) news_from: Option<ReasonId>,
    /// Why it says whatever it next has to.
    pub(crate) motive: Option<ReasonId>,
}

/// What few joint commitments ever need. It is kept apart, since each turn copies the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare {
    /// As leader: the grounds on which members agreed, and the last reason given for refusing.
    pub(crate) offers: Vec<Term>,
    pub(super) refusal: Option<Term>,
    pub(crate) filling: Filling,
    /// As leader: each vacancy that it has sought to fill.
    pub(crate) searches: BTreeMap<PostKey, Search>,
    /// As leader: the beliefs on which it took holders' parts as done.
    pub(crate) assumed: Vec<(AgentId, Belief)>,
    /// As a successor: who has shown that it follows this member, and so has passed on all that it knew.
    pub(crate) followers: Option<(Ballot, Group)>,
    /// If it is the forming of a team: who has acknowledged what.
    pub(crate) discussion: Discussion,
    /// If it is a dispute over a report that the member has yet to confirm.
    pub(crate) report: Option<Report>,
}

/// An `inform`: from whom, its ticket, and its facts.
pub(crate) type Report = (AgentId, Ticket, Arc<[Belief]>);

/// What a leader is doing about a vacancy. It fills one at a time, so that nobody is chosen for two.
#[derive(Clone, Debug, Default)]
pub(crate) enum Filling {
    #[default]
    Nothing,
    /// This repair is looking for a member.
    Repair(JointId, PostKey),
    /// No member could take it, so it is offered to outsiders.
    Recruiting(PostKey),
}

/// How far a leader has got in filling one vacancy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    pub(crate) asked: Group,
    /// Whether none of them could take it, and it waits for a member who is busy.
    pub(crate) is_standing_by: bool,
}

impl Telling {
    pub(super) fn to(audience: &[AgentId]) -> Self {
        Self { awaiting: audience.into(), hearers: audience.len() }
    }
}

impl Joint {
    /// `lineage` ends with the replica's own identity.
    pub(crate) fn new(replica: Replica, lineage: Lineage, now: Frame) -> Self {
        let (place, led_by, start, telling, ending, news, staffing, reasons, rare) =
            Default::default();
        Self {
            may_have_failure: replica.progress.has_failure(),
            replica,
            lineage,
            place,
            heard_at: now,
            led_by,
            start,
            telling,
            ending,
            news,
            staffing,
            reasons,
            rare,
        }
    }

    pub(crate) fn team(&self) -> &Team {
        &self.replica.team
    }

    pub(crate) fn id(&self) -> JointId {
        self.team().id
    }

    pub(crate) fn head(&self) -> &Term {
        &self.team().head
    }

    pub(crate) fn leader(&self) -> AgentId {
        self.team().leader()
    }

    pub(crate) fn rare(&self) -> &Rare {
        static BLANK: LazyLock<Rare> = LazyLock::new(Rare::default);
        self.rare.as_deref().unwrap_or_else(|| &BLANK)
    }

    pub(crate) fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// Whether a pass has come to it.
    pub(crate) fn is_reached(&self) -> bool {
        self.place.pass != 0
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.replica.stage.end().is_some()
    }

    pub(crate) fn is_active(&self) -> bool {
        self.start.is_committed && !self.has_ended()
    }

    pub(crate) fn is_tacit(&self) -> bool {
        matches!(self.replica.stage, Stage::Tacit)
    }

    pub(crate) fn is_repairing(&self) -> bool {
        matches!(self.rare().filling, Filling::Repair(..))
    }

    pub(crate) fn is_led_by(&self, cx: &Cx<'_>) -> bool {
        self.leader() == cx.me
    }

    /// Whether the member settles the team's tests and gives out its roles.
    pub(crate) fn decides(&self, cx: &Cx<'_>) -> bool {
        self.is_led_by(cx) || self.is_tacit()
    }

    pub(crate) fn teamwork<'a>(&self, cx: &Cx<'a>) -> &'a Teamwork {
        cx.teamwork(self.team())
    }

    /// Whether each member goes through the plan without waiting for the others: it began with
    /// no handshake, and nobody's work is another's concern.
    pub(crate) fn is_self_paced(&self, cx: &Cx<'_>) -> bool {
        self.is_tacit() && !self.teamwork(cx).has_roles && !self.teamwork(cx).has_turns
    }

    /// Whether the plan's roles are repaired.
    pub(crate) fn repairs(&self, cx: &Cx<'_>) -> bool {
        cx.settings.repair && !self.teamwork(cx).basic
    }

    /// How long a member waits before it asks. 0 is for ever.
    pub(crate) fn patience(&self, cx: &Cx<'_>) -> u32 {
        let teamwork = self.teamwork(cx);
        teamwork.overdue.unwrap_or(if teamwork.cue.is_some() { 0 } else { self.overdue(cx) })
    }

    /// The agent's own setting for that. With few bits, it is no less than all the members need to
    /// speak in turn, or their questions would crowd out the answers.
    pub(super) fn overdue(&self, cx: &Cx<'_>) -> u32 {
        let link = &cx.settings.link;
        let each = 2 * (link.hop() - link.delay);
        cx.settings.overdue.max(each.saturating_mul(self.team().members.len() as u32))
    }

    pub(crate) fn site(&self) -> Site {
        Site { path: self.id().0, stack: self.place.stack }
    }

    /// The scope of the plan's body.
    pub(crate) fn scope(&self) -> Scope {
        let (site, work) = (self.site(), Work::Team(self.id(), Rounds::new()));
        Scope { site, joint: Some(self.id()), work, ..Scope::root(site.stack) }
    }

    /// The plan's variables, with its arguments bound.
    pub(crate) fn bindings(&self, cx: &Cx<'_>) -> Bindings {
        cx.team_bindings(self.team())
    }

    /// The other members who can be told things.
    pub(crate) fn audience(&self, cx: &Cx<'_>) -> Vec<AgentId> {
        cx.audience(self.team())
    }

    /// Queues a move about it.
    pub(crate) fn draft<'c>(
        &self,
        cx: &'c mut Cx<'_>,
        step: Move,
        to: Vec<AgentId>,
        primitive: Term,
    ) -> &'c mut Draft {
        let draft = cx.draft(&self.lineage, step, to, primitive);
        draft.reason = draft.reason.or(self.reasons.motive);
        draft
    }

    pub(crate) fn ask<'c>(
        &self,
        cx: &'c mut Cx<'_>,
        whom: Vec<AgentId>,
        question: Term,
    ) -> &'c mut Draft {
        let primitive = ask_whether(cx.own_name(), question);
        self.draft(cx, Move::Ask { part: None }, whom, primitive)
    }

    /// Tells the team something that needs no reply.
    pub(crate) fn remark(&self, cx: &mut Cx<'_>, news: Term) {
        self.draft(cx, Move::Turn(None), self.audience(cx), inform(news));
    }

    /// Queues a change of position, which a team that began by talk is owed.
    pub(crate) fn announce_progress(&mut self, item: Term) {
        if self.news.behind != Behind::Nobody {
            self.news.announce(item, if self.is_tacit() { Urgency::Weigh } else { Urgency::Owed });
        }
    }

    /// Notes that the leader has written something which its followers cannot work out.
    pub(crate) fn leave_behind(&mut self, cx: &Cx<'_>) {
        if self.is_led_by(cx) {
            self.news.behind = Behind::All;
        }
    }

    /// The ballot for a first decision. A leader's beats a follower's, and a successor's beats both.
    pub(crate) fn first_ballot(&self, cx: &Cx<'_>) -> Ballot {
        if self.is_led_by(cx) { self.team().lead.next(cx.me) } else { Ballot::first(cx.me) }
    }

    pub(crate) fn record_verdict(
        &mut self,
        cx: &mut Cx<'_>,
        at @ (node, _): At<'_>,
        result: Result<Term, Term>,
        without: &Group,
    ) {
        let (cuts_short, is_derived) = match &cx.library.node(node).step {
            Step::Together(needed, steps) => (result.is_err() || *needed < steps.len(), true),
            Step::ForAll(..) => (result.is_err(), true),
            Step::Within(..) => (result.is_err(), result.is_ok()),
            // Whoever puts its own step on record, or one that it saw, tells those who need to know.
            Step::Role(role) => (result.is_err(), result.is_ok() && role.actor.is_some()),
            Step::Maintain(..) => (false, true),
            _ => (false, false),
        };
        let footing = self.replica.proviso.rest_on(without);
        self.may_have_failure |= result.is_err();
        self.replica.progress.set_verdict(at, footing, result);
        if !is_derived {
            self.leave_behind(cx);
        }
        if cuts_short && self.is_led_by(cx) {
            self.announce_progress(word::moved_on(self.head()));
        }
        cx.walk_again();
    }

    /// Counts a hearer as having replied to the member's proposal or announcement.
    pub(super) fn stop_awaiting(&mut self, hearer: AgentId) {
        if let Some(telling) = &mut self.telling {
            telling.awaiting.retain(|&awaited| awaited != hearer);
        }
    }

    /// Whether every hearer of the member's proposal or announcement has replied or is lost.
    /// Those who are overdue are asked the `question`.
    pub(super) fn has_all_replies(&mut self, cx: &mut Cx<'_>, question: Term) -> bool {
        let (site, patience) = (self.site(), self.patience(cx).max(self.overdue(cx)));
        let stated = self.teamwork(cx).overdue.unwrap_or_default().max(cx.settings.overdue);
        let is_basic = self.teamwork(cx).basic;
        let Some(Telling { awaiting, hearers }) = &mut self.telling else { return true };
        // One who does not answer is not waited for, unless it comes back while others are.
        awaiting.retain(|&it| cx.is_present(&self.replica.team, it) || cx.is_silent(it));
        let due = Vec::from_iter(awaiting.iter().copied().filter(|&it| !cx.misses(it)));
        let turns = if cx.settings.link.broadcast { *hearers as u32 } else { 0 };
        let [patience, stated] = [patience, stated].map(|it| it.saturating_add(turns));
        let site = site.at(part::REPORT).at(question.fingerprint());
        // After two more questions, or one if they take long to answer, the team goes on without them.
        if cx.gives_up_on(&due, site, stated.saturating_mul(5).max(patience.saturating_mul(2))) {
            // They may have come to a better end, which only contact will show.
            let is_beatable = |end: &Arc<End>| end.outcome != Outcome::Achieved;
            if self.replica.stage.end().is_some_and(is_beatable) && !is_basic {
                due.iter().for_each(|&hearer| _ = cx.hear_of_absence(hearer));
                cx.walk_again();
                return false;
            }
            awaiting.clear();
            self.replica.team.declined.add_all(&due);
            return true;
        }
        cx.note_wait_on(&due, |_| match question.split(word::jpg::name()) {
            Some([plan]) => word::agree_to(plan),
            None => word::confirm_that(&question),
        });
        let has_all = due.is_empty();
        if cx.is_overdue(&due, site, patience) {
            self.ask(cx, due, question);
        }
        has_all
    }
}
