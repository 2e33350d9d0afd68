//! Repair: finding a substitute for a role that is short of holders.
//!
//! The search is the prelude's team plan `repair(Role)`. This file opens it, tells each member
//! whether it `can_fill` the role, and supplies the one step that changes the role's holders.

use consa_logic::{Stop, Term};

use super::occupation::{Claims, Occupation, is_repairing_beside, must_overlap, wake_the_queued};
use super::recruit::recruit;
use super::rehearse::{TeamWalker, is_critical};
use crate::context::Cx;
use crate::explain::{Ground, Note};
use crate::interpreter::{Scope, Status};
use crate::program::{AgentId, NodeId, word};
use crate::team::joint::doubt::{recast, wanting};
use crate::team::joint::{Filling, Joint, Post, Rare, Tally};
use crate::team::teams::Teams;
use crate::wire::{Cast, JointId};

/// What a plan's members are at.
#[derive(Default)]
struct Staff {
    occupation: Occupation,
    claims: Claims,
}

/// Some members who might fill a role: those who may be asked now, and those who may be once their work is done.
struct Substitutes {
    free: Vec<AgentId>,
    busy: Vec<AgentId>,
}

/// The leader strikes lost and failed holders from a role that cannot do without them.
/// Gives the cause of the role's failure if there is to be no repair.
pub(super) fn vacate(
    cx: &mut Cx<'_>,
    joint: &mut Joint,
    post: &Post,
    tally: &Tally,
) -> Option<Term> {
    // A step that names its actor was never given out, and is nobody else's to take.
    let Some(cast) = post.cast(&joint.replica) else { return tally.trouble.clone() };
    let title = post.title(cx);
    if !joint.repairs(cx) {
        let trouble = tally.trouble.as_ref().or(cast.trouble.as_ref());
        return Some(trouble.cloned().unwrap_or_else(|| word::unfilled(title)));
    }
    let cause = tally.trouble.clone()?;
    for &holder in &tally.failed {
        let is_unfit = matches!(post.part(&joint.replica, holder), Some(Err(it)) if it.name() == Some(word::unfit::name()));
        if let Some(refusal) = post.refusal(cx, holder).filter(|_| is_unfit) {
            cx.conclude(refusal);
        }
    }
    recast(cx, &mut joint.replica, post.at(), |cast| {
        cast.retain(|holder| tally.done.contains(holder) || tally.working.contains(holder));
        cast.barred.add_all(&tally.failed);
        cast.trouble = Some(cause);
    });
    let is_stale = |news: &Term| {
        news.split(word::assigned::name()).is_some_and(|[_, name]| *name == title)
            || news
                .split(word::actor::name())
                .is_some_and(|[work, _]| title.args().first() == Some(work))
    };
    joint.news.items.retain(|news| !is_stale(news));
    joint.leave_behind(cx);
    cx.walk_again();
    None
}

/// Whether a vacancy waits for a busy member to come free.
pub(super) fn is_standing_by(joint: &Joint, post: &Post) -> bool {
    let searches = &joint.rare().searches;
    !searches.is_empty() && searches.get(&post.key()).is_some_and(|it| it.is_standing_by)
}

/// Every member considers the vacant roles, and the leader sees to one of them.
pub(super) fn fill_vacancies(w: &mut TeamWalker<'_>, id: JointId) -> Result<(), Stop> {
    w.teams.vacancies.retain(|post| post.joint != id);
    let is_vacant = |post: &&Post| post.holders.len() < post.role(&w.cx).least;
    let mut vacancies = w.teams.survey.roles.iter().filter(is_vacant).peekable();
    let Rare { searches, filling, .. } = w.teams[id].rare();
    if vacancies.peek().is_none() && searches.is_empty() && matches!(filling, Filling::Nothing) {
        return Ok(());
    }
    let vacancies = Vec::from_iter(vacancies.cloned());
    let mut staff = Staff::default();
    if !vacancies.is_empty() {
        staff.occupation = Occupation::around(w.cx.library, &w.teams, id);
        staff.claims = Claims::of(w, id, w.teams.survey.roles.to_vec())?;
    }
    for post in &vacancies {
        let is_free =
            staff.substitutes(w, post)?.free.contains(&w.cx.me) && !is_needed_elsewhere(w, id)?;
        if is_free && let Some(cost) = post.price(&w.cx, w.cx.me)? {
            w.cx.reflect(word::can_fill(w.cx.own_name(), post.title(&w.cx), cost));
            // Two roles may share a name, and only one of them be open to this member.
            w.teams.vacancies.push(post.clone());
        }
    }
    if !w.teams[id].rare().searches.is_empty() {
        w.teams[id]
            .rare_mut()
            .searches
            .retain(|key, _| vacancies.iter().any(|it| it.key() == *key));
    }
    if staff.go_on_filling(w, id, &vacancies)? || vacancies.is_empty() || w.cx.pass.again {
        return Ok(());
    }
    // A sub-team that has lost a member waits for the one that its parent plan is finding.
    if !w.teams[id].is_led_by(&w.cx) || w.teams[id].staffing.short_handed {
        return Ok(());
    } else if is_repairing_beside(&w.teams, id) {
        w.teams[id].staffing.has_queued = true;
        return Ok(());
    }
    for post in &vacancies {
        if post.role(&w.cx).once && !is_surely_vacant(&mut w.cx, &w.teams[id], post) {
            continue;
        } else if !is_standing_by(&w.teams[id], post) {
            return staff.open_repair(w, post);
        }
        let Substitutes { free, busy } = staff.yet_to_ask(w, post)?;
        if !free.is_empty() || busy.is_empty() {
            return staff.open_repair(w, post);
        }
        w.cx.note_wait(|cx| word::waits_for_member(post.title(cx)));
        w.cx.roles.watched.extend(busy);
    }
    Ok(())
}

/// Whether nobody can have taken a role without the leader's knowing.
fn is_surely_vacant(cx: &mut Cx<'_>, joint: &Joint, post: &Post) -> bool {
    let asked = joint.rare().searches.get(&post.key()).map(|it| cx.silent_among(&it.asked));
    let unheard = asked.unwrap_or_default();
    cx.note_wait_on(&unheard, |_| word::give_word(joint.head()));
    unheard.is_empty() && joint.knows_all_casts(cx)
}

impl Staff {
    /// Goes on with the repair or the recruiting that is under way, and says whether there was any.
    fn go_on_filling(
        &self,
        w: &mut TeamWalker<'_>,
        id: JointId,
        vacancies: &[Post],
    ) -> Result<bool, Stop> {
        let key = match w.teams[id].rare().filling.clone() {
            Filling::Nothing => return Ok(false),
            Filling::Repair(repair, _) if w.teams.has(repair) => return Ok(true),
            Filling::Repair(repair, key) => {
                wake_the_queued(&mut w.cx, &w.teams);
                let failure =
                    w.teams.past(repair).and_then(|it| it.stage.end()?.for_caller().err());
                // That the chosen substitute is gone, or has yet to hear of the vacancy, is no
                // reason not to choose again.
                let losses = [
                    word::absent::name(),
                    word::lost::name(),
                    word::out_of_earshot::name(),
                    word::no_vacancy::name(),
                ]
                .map(Some);
                let is_passing = |cause: &Term| {
                    let own = cause.split(word::failed::name()).map_or(cause, |[_, _, own]| own);
                    losses.contains(&own.name())
                };
                failure.filter(|cause| !is_passing(cause)).map(|_| key)
            }
            Filling::Recruiting(key) => Some(key),
        };
        w.teams[id].rare_mut().filling = Filling::Nothing;
        let post = vacancies.iter().find(|post| Some(post.key()) == key);
        let Some(post) = post.filter(|_| w.teams[id].is_led_by(&w.cx)) else { return Ok(false) };
        match recruit(w, post)? {
            Status::Running => w.teams[id].rare_mut().filling = Filling::Recruiting(post.key()),
            Status::Failed(cause) if !self.stand_by(w, post)? => {
                // An outsider who does not answer might have been recruited.
                let mut without = wanting(&w.cx, &w.teams[id].replica);
                without.add_all(&w.cx.kept.presence.silent);
                w.teams[id].record_verdict(&mut w.cx, post.at(), Err(cause), &without)
            }
            _ => {}
        }
        Ok(true)
    }

    /// Has a vacancy that nobody has taken wait, if anyone who may be able has yet to be asked.
    fn stand_by(&self, w: &mut TeamWalker<'_>, post: &Post) -> Result<bool, Stop> {
        let Substitutes { free, busy } = self.yet_to_ask(w, post)?;
        let (joint, is_worth_it) = (&mut w.teams[post.joint], !free.is_empty() || !busy.is_empty());
        joint.rare_mut().searches.entry(post.key()).or_default().is_standing_by = is_worth_it;
        joint.staffing.has_queued |= is_worth_it;
        w.cx.walk_again();
        Ok(is_worth_it)
    }

    /// The substitutes who have not been asked and are not believed unable.
    fn yet_to_ask(&self, w: &mut TeamWalker<'_>, post: &Post) -> Result<Substitutes, Stop> {
        let Substitutes { free, busy } = self.substitutes(w, post)?;
        let search = w.teams[post.joint].rare().searches.get(&post.key());
        let hopeful = |members: Vec<AgentId>| {
            let mut kept = Vec::new();
            for member in members.into_iter().filter(|&it| search.is_none_or(|s| !s.asked.has(it)))
            {
                kept.extend((!post.is_known_unfit(&w.cx, member)?).then_some(member));
            }
            Ok::<_, Stop>(kept)
        };
        Ok(Substitutes { free: hopeful(free)?, busy: hopeful(busy)? })
    }

    fn open_repair(&self, w: &mut TeamWalker<'_>, post: &Post) -> Result<(), Stop> {
        let (id, role) = (post.joint, post.title(&w.cx));
        let head = word::repair(&role);
        // A successor carries on with the repair that the lost leader opened.
        let is_inherited =
            |it: &&Joint| it.team().parent == Some(id) && *it.head() == head && !it.has_ended();
        if let Some(repair) = w.teams.iter().find(is_inherited).map(Joint::id) {
            w.teams[id].rare_mut().filling = Filling::Repair(repair, post.key());
            return Ok(());
        }
        let joint = &w.teams[id];
        let trouble = post.cast(&joint.replica).and_then(|cast| cast.trouble.clone());
        let cause = trouble.unwrap_or_else(|| word::unfilled(&role));
        let mark = w.cx.trail.mark();
        w.cx.because(|cx| cx.proving(Ground::Found, &cause, &cause));
        w.cx.note(Note::Vacant { role, plan: joint.head().clone(), instance: id, cause });
        let mut others = self.substitutes(w, post)?.free;
        let search = w.teams[id].rare_mut().searches.entry(post.key()).or_default();
        search.is_standing_by = false;
        search.asked.add_all(&others);
        w.teams[id].rare_mut().filling = if others.is_empty() {
            w.cx.walk_again();
            Filling::Recruiting(post.key())
        } else {
            others.retain(|&member| member != w.cx.me);
            let site = w.teams[id].site().at(post.node.number()).at(w.memos.pass());
            let repair = w.teams.convene(&w.cx, site, &head, &others, Some(id));
            Filling::Repair(repair.expect("the prelude defines `repair`"), post.key())
        };
        w.cx.trail.back_to(mark, true);
        Ok(())
    }

    fn substitutes(&self, w: &mut TeamWalker<'_>, vacancy: &Post) -> Result<Substitutes, Stop> {
        let (Self { occupation, claims }, &Post { joint: id, node, .. }) = (self, vacancy);
        let is_exclusive = vacancy.role(&w.cx).exclusive;
        let is_critical = is_exclusive && is_critical(w, id, node)?;
        let replica = &w.teams[id].replica;
        let (cast, mut members) = (vacancy.cast(replica), w.cx.taking_part(&replica.team));
        members.retain(|it| {
            !vacancy.holders.contains(it) && cast.is_none_or(|cast| !cast.barred.has(*it))
        });
        let is_busy = |&it: &AgentId| {
            is_exclusive && (claims.keeps(it, is_critical) || occupation.is_busy_beside(id, it))
        };
        let (mut busy, free): (Vec<_>, _) = members.into_iter().partition(is_busy);
        let overlaps = |role| must_overlap(w.cx.library, node, role);
        busy.retain(|it| {
            !claims.stranded.contains(it) && !occupation.role_in(id, *it).is_some_and(overlaps)
        });
        Ok(Substitutes { free, busy })
    }
}

/// Whether the agent holds a critical role on another of its stacks.
fn is_needed_elsewhere(w: &mut TeamWalker<'_>, id: JointId) -> Result<bool, Stop> {
    let stack = w.teams[id].place.stack;
    for (joint, node) in Vec::from_iter(w.cx.former_roles.held.iter().map(|it| (it.joint, it.node)))
    {
        let is_elsewhere =
            w.teams.find(joint).is_some_and(|it| it.place.stack != stack && !it.team().invited);
        if is_elsewhere && w.cx.library.role(node).exclusive && is_critical(w, joint, node)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The step `take_over(Role)`: the substitute takes the vacant role and drops its lesser ones.
pub(super) fn take_over(
    cx: &mut Cx<'_>,
    teams: &mut Teams<'_>,
    role: &Term,
    scope: &Scope,
) -> Status {
    let parent = scope.joint.and_then(|repair| teams[repair].team().parent);
    let is_meant = |post: &Post| Some(post.joint) == parent && post.title(cx) == role.canonical();
    let Some(position) = teams.vacancies.iter().position(is_meant) else {
        return Status::Failed(word::no_vacancy(role));
    };
    let Post { joint: id, node, rounds, .. } = teams.vacancies.remove(position);
    let (joint, is_exclusive) = (&mut teams[id], |node: NodeId| cx.library.role(node).exclusive);
    recast(cx, &mut joint.replica, (node, &rounds), |cast| cast.add(cx.me));
    for lesser in cx
        .roles
        .held
        .iter()
        .filter(|it| it.joint == id && is_exclusive(it.node) && is_exclusive(node))
    {
        // It leaves on the footing on which it has come.
        let (progress, at) = (&mut joint.replica.progress, (lesser.node, &lesser.rounds));
        if let Some((cast, footing)) = progress.cast_with_footing(at) {
            let mut cast = Cast { ballot: cast.ballot.next(cx.me), ..cast.clone() };
            cast.retain(|&holder| holder != cx.me);
            let taken = progress.cast_with_footing((node, &rounds)).map_or(footing, |it| it.1);
            progress.set_cast(at, footing.max(taken), cast);
        }
    }
    joint.leave_behind(cx);
    cx.note(Note::Repaired { role: role.clone(), plan: joint.head().clone(), instance: id });
    cx.walk_again();
    Status::Done
}
