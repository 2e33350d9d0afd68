//! Giving out roles.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use consa_logic::{Stop, Topics};
use thin_vec::ThinVec;

use super::matching::Matching;
use super::occupation::{Claims, Occupation, is_repairing_beside, must_overlap};
use super::rehearse::{TeamWalker, is_critical, note_frontier, rehearse};
use crate::context::Cx;
use crate::interpreter::Mode;
use crate::program::{AgentId, Library, Seats, word};
use crate::team::joint::doubt::set_cast;
use crate::team::joint::{Engagement, Post, Urgency};
use crate::wire::{Cast, JointId, Stage, Team};

/// Gives out roles that have fallen due in one plan. If it is within another, they wait for the end
/// of the stack, by when those of the plans beside it have fallen due too.
pub(super) fn cast_roles(
    w: &mut TeamWalker<'_>,
    id: JointId,
    posts: ThinVec<Post>,
) -> Result<(), Stop> {
    let joint = &w.teams[id];
    // Only the leader hears who has come free, and in a repair it may be about to choose one.
    if posts.is_empty()
        || joint.staffing.has_queued && (!joint.is_led_by(&w.cx) || joint.is_repairing())
    {
        Ok(())
    } else if joint.team().parent.is_some() && !joint.teamwork(&w.cx).basic {
        w.teams.uncast.extend(posts);
        Ok(())
    } else {
        cast_together(w, posts.into())
    }
}

/// Gives out the roles that have fallen due within a stack: together, for plans of one parent.
pub(crate) fn cast_nested_roles(w: &mut TeamWalker<'_>) -> Result<(), Stop> {
    let mut families = Vec::<(Option<JointId>, Vec<Post>)>::new();
    for post in std::mem::take(&mut w.teams.uncast) {
        let Some(joint) = w.teams.find(post.joint).filter(|it| !it.has_ended()) else { continue };
        match families.iter_mut().rfind(|(parent, _)| *parent == joint.team().parent) {
            Some((_, posts)) => posts.push(post),
            None => families.push((joint.team().parent, vec![post])),
        }
    }
    for (_, posts) in families {
        let mut plans = Vec::from_iter(posts.iter().map(|post| post.joint));
        plans.dedup();
        if is_repairing_beside(&w.teams, plans[0])
            || plans.len() > 1 && w.teams[plans[0]].is_repairing()
        {
            plans.into_iter().for_each(|id| w.teams[id].staffing.has_queued = true);
            continue;
        }
        cast_together(w, posts)?;
        for id in plans {
            if matches!(w.teams[id].replica.stage, Stage::Proposed) {
                note_frontier(w, id)?;
            }
        }
    }
    Ok(())
}

/// Gives out some roles together, so that one which few can hold is not left empty for one that
/// many can. A role whose capable members are only busy waits.
fn cast_together(w: &mut TeamWalker<'_>, mut posts: Vec<Post>) -> Result<(), Stop> {
    let chosen = choose_holders(w, &posts)?;
    let is_short = posts.iter().zip(&chosen).any(|(post, holders)| {
        holders.as_ref().is_some_and(|holders| holders.len() < post.role(&w.cx).least)
    });
    for (post, holders) in posts.iter_mut().zip(chosen) {
        let (cx, joint) = (&mut w.cx, &mut w.teams[post.joint]);
        let Some(holders) = holders else {
            joint.staffing.has_queued = true;
            cx.watch(Topics::of(word::refused::key()));
            cx.note_wait(|cx| word::waits_for_member(post.title(cx)));
            continue;
        };
        post.holders = holders.into();
        let cast = Cast::new(joint.first_ballot(cx), post.holders.clone());
        set_cast(cx, &mut joint.replica, post.at(), cast, is_short);
        joint.leave_behind(cx);
        if !joint.teamwork(cx).basic {
            joint
                .staffing
                .engaged
                .extend(post.holders.iter().map(|&member| Engagement { member, node: post.node }));
        }
        if joint.is_led_by(cx) && !post.holders.is_empty() {
            joint.news.announce(post.describe(cx), Urgency::None);
        }
        cx.walk_again();
    }
    Ok(())
}

/// Some roles that are being given out, and who could hold each.
struct Casting<'p> {
    posts: &'p [Post],
    /// For each: who may hold it, with the cost, best first.
    able: Vec<Vec<(f64, AgentId)>>,
    occupation: Occupation,
    /// For each plan, once it has been needed.
    claims: BTreeMap<JointId, Claims>,
}

/// The holders of each role, unless it is to wait. Critical roles are filled first, then the
/// seats that other roles cannot do without, then the rest.
fn choose_holders(
    w: &mut TeamWalker<'_>,
    posts: &[Post],
) -> Result<Vec<Option<Vec<AgentId>>>, Stop> {
    let library = w.cx.library;
    let role = |index: usize| library.role(posts[index].node);
    let occupation = Occupation::around(library, &w.teams, posts[0].joint);
    let (mut able, mut free, mut order) = (Vec::new(), Vec::new(), Vec::new());
    for (index, post) in posts.iter().enumerate() {
        let mut priced = candidates(&w.cx, w.teams[post.joint].team(), post)?;
        occupation.rank(&mut priced);
        priced.sort_by_key(|it| role(index).seats == Seats::Rest && w.cx.is_silent(it.1));
        let is_free = |&it: &AgentId| role(index).exclusive && !occupation.is_busy(post.joint, it);
        free.push(Vec::from_iter(priced.iter().map(|it| it.1).filter(is_free)));
        able.push(priced);
        let has_rivals = posts.len() > 1 && !free[index].is_empty();
        order.push((has_rivals && !is_critical(w, post.joint, post.node)?, index));
    }
    order.sort_unstable();
    let mut order =
        Vec::from_iter(order.into_iter().map(|it| it.1).filter(|&it| role(it).exclusive));
    let mut casting = Casting { posts, able, occupation, claims: BTreeMap::new() };
    let mut matching = Matching::new(&free);
    let (mut chosen, mut is_settled) =
        (vec![Some(Vec::new()); posts.len()], vec![false; posts.len()]);
    for &first in &order {
        if is_settled[first] {
            continue;
        }
        let bundle = overlapping(library, posts, first);
        let seated = Vec::from_iter(bundle.iter().map(|&it| matching.seat(it, role(it).least)));
        bundle.iter().for_each(|&index| is_settled[index] = true);
        let missing = bundle.iter().zip(&seated).map(|(&it, seated)| role(it).least - seated).sum();
        if missing > 0 && casting.is_worth_waiting(w, &bundle, missing)? {
            for (&index, seated) in bundle.iter().zip(seated) {
                matching.release(index, seated);
                chosen[index] = None;
            }
        }
    }
    order.sort_by_key(|&index| (role(index).seats == Seats::Rest, index));
    let seats =
        |index| if let Seats::Count(count) = role(index).seats { count } else { usize::MAX };
    for &index in order.iter().filter(|&&index| chosen[index].is_some()) {
        matching.seat(index, seats(index) - role(index).least);
    }
    let Casting { mut able, mut occupation, .. } = casting;
    matching.given.keys().for_each(|&member| occupation.engage(member));
    for (index, holders) in chosen.iter_mut().enumerate() {
        let Some(holders) = holders else { continue };
        if role(index).exclusive {
            holders.extend(free[index].iter().filter(|it| matching.given.get(it) == Some(&index)));
        } else {
            occupation.rank(&mut able[index]);
            holders.extend(able[index].iter().take(seats(index)).map(|it| it.1));
            holders.iter().for_each(|&member| occupation.engage(member));
        }
    }
    Ok(chosen)
}

impl Casting<'_> {
    /// Whether roles that must run together, and are `missing` so many holders, are to wait for busy
    /// members. If not, they are given out short, and repaired.
    fn is_worth_waiting(
        &mut self,
        w: &mut TeamWalker<'_>,
        bundle: &[usize],
        missing: usize,
    ) -> Result<bool, Stop> {
        let (Self { posts, able, occupation, claims }, library) = (self, w.cx.library);
        let Post { joint: id, node, .. } = posts[bundle[0]];
        // Who would be able, if all were free but those who must work beside these roles.
        let in_time = Vec::from_iter(bundle.iter().map(|&index| {
            let overlaps = |role| must_overlap(library, posts[index].node, role);
            let members = able[index].iter().map(|&(_, member)| member);
            Vec::from_iter(members.filter(|&it| !occupation.role_in(id, it).is_some_and(overlaps)))
        }));
        let (mut later, least) =
            (Matching::new(&in_time), |it: usize| library.role(posts[it].node).least);
        if !(0..).zip(bundle).all(|(place, &it)| later.seat(place, least(it)) == least(it)) {
            return Ok(false);
        }
        // A repair takes a member from a lesser role at once.
        let at_work = able[bundle[0]].iter().filter(|it| occupation.role_in(id, it.1).is_some());
        if !w.teams[id].repairs(&w.cx) || at_work.clone().count() < missing {
            return Ok(true);
        } else if let Entry::Vacant(unknown) = claims.entry(id) {
            let in_hand = rehearse(w, id, Mode::Rehearsal)?.1.roles;
            unknown.insert(Claims::of(w, id, in_hand.into())?);
        }
        let is_critical = is_critical(w, id, node)?;
        Ok(at_work.filter(|it| !claims[&id].keeps(it.1, is_critical)).count() < missing)
    }
}

/// A role, and the exclusive ones among some that it must run beside.
fn overlapping(library: &Library, posts: &[Post], first: usize) -> Vec<usize> {
    let mut bundle = vec![first];
    let is_single = |post: &Post| post.node.branch().is_none() && library.role(post.node).exclusive;
    // The posts of one plan stand together.
    let is_of_plan = |&index: &usize| posts[index].joint == posts[first].joint;
    let mut next = usize::from(!is_single(&posts[first]));
    while let Some(&member) = bundle.get(next) {
        let before = (0..first).rev().take_while(is_of_plan);
        for other in before.chain((first..posts.len()).take_while(is_of_plan)) {
            if is_single(&posts[other])
                && !bundle.contains(&other)
                && must_overlap(library, posts[member].node, posts[other].node)
            {
                bundle.push(other);
            }
        }
        next += 1;
    }
    bundle
}

/// Who may hold a role at first, each with its cost. Those whom the role names are given it even
/// if they are lost, so that finding others is a repair, unless it can do without them.
fn candidates(cx: &Cx<'_>, team: &Team, post: &Post) -> Result<Vec<(f64, AgentId)>, Stop> {
    let (role, mut priced) = (post.role(cx), Vec::new());
    // A role for all has a share for one who may come back.
    let is_expected = |member| {
        role.seats == Seats::Rest
            && cx.is_silent(member)
            && !team.left.has(member)
            && !team.declined.has(member)
    };
    for &member in team.members.iter() {
        let is_eligible = match &role.by {
            Some(by) => by.bind(cx.reasoner(), &mut post.bindings_for(cx, member))?,
            None => cx.takes_part(team, member) || is_expected(member),
        };
        if is_eligible && !post.was_lately_refused_by(cx, member) {
            priced.extend(post.price(cx, member)?.map(|cost| (cost, member)));
        }
    }
    let is_present = |&(_, member): &(f64, AgentId)| cx.is_present(team, member);
    if priced.iter().filter(|named| is_present(named)).count() >= role.least {
        priced.retain(|it| is_present(it) || is_expected(it.1));
    }
    Ok(priced)
}
