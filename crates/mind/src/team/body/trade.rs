//! The last remedy for a ring: each member takes the role of the one who waits for it.

use consa_logic::{Stop, Term, deep};

use super::rehearse::{TeamWalker, rehearse};
use super::yielding::Stated;
use crate::context::Cx;
use crate::interpreter::{Mode, Scope};
use crate::program::{Library, NodeId, Step, variable, word};
use crate::team::joint::Post;
use crate::team::joint::doubt::recast;

/// Whether the agent could do for itself what a teammate wants.
pub(super) fn could_trade(w: &mut TeamWalker<'_>, need: &Stated) -> Result<bool, Stop> {
    let (theirs, mine) = (w.cx.name(need.who), w.cx.own_name());
    let goal = need.want.rewrite(&mut |it| (*it == theirs).then(|| mine.clone()));
    Ok(goal != need.want
        && !need.is_breach()
        && need.goal.as_list().is_some()
        && (w.cx.holds(&goal)? || w.planner(&Scope::root(0)).route_to_meet(&goal)?.is_some()))
}

/// Recasts the roles of a ring, if they are of one plan and each can go to its new holder.
pub(super) fn trade_roles(w: &mut TeamWalker<'_>, ring: &[Stated]) -> Result<bool, Stop> {
    for id in Vec::from_iter(w.cx.former_roles.held.iter().map(|it| it.joint)) {
        if w.teams.find(id).is_none_or(|it| it.has_ended()) {
            continue;
        }
        let posts = rehearse(w, id, Mode::Rehearsal)?.1.roles;
        let (cx, joint, mut trades) = (&mut w.cx, &mut w.teams[id], Vec::new());
        for (need, next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let (old, new) = (need.who, next.who);
            let is_at =
                |it: &&Post| it.holders.contains(&old) && it.part(&joint.replica, old).is_none();
            let Some(post) = posts.iter().find(is_at) else { continue };
            let is_open = post
                .cast(&joint.replica)
                .is_some_and(|it| !it.barred.has(new) && !it.holders.contains(&new));
            let role = post.role(cx);
            // Its new holder starts afresh, so it must be held up at its first step.
            let first = first_goal(cx.library, role.does).map(|it| as_for(post, it, cx.name(old)));
            if is_open
                && first.as_ref() == Some(&need.want)
                && !role.once
                && !names_anyone(cx, post, role.does)
                && post.price(cx, new)?.is_some()
            {
                trades.push((post, old, new));
            }
        }
        if trades.len() == ring.len() {
            for (post, old, new) in trades {
                recast(cx, &mut joint.replica, post.at(), |cast| {
                    cast.retain(|&it| it != old);
                    cast.add(new);
                    cast.barred.add(old);
                });
                joint.remark(cx, word::assigned(Term::list([cx.name(new)]), post.title(cx)));
            }
            cx.walk_again();
            return Ok(true);
        }
    }
    Ok(false)
}

/// Work that names an agent is the same work whoever does it.
fn names_anyone(cx: &Cx<'_>, post: &Post, node: NodeId) -> bool {
    let step = &cx.library.node(node).step;
    let written = step.term().map(|term| as_for(post, term, word::something()));
    written.is_some_and(|it| it.subterms().any(|it| cx.library.roster.id(it).is_some()))
        || step.parts().into_iter().any(|it| deep(|| names_anyone(cx, post, it)))
}

fn first_goal(library: &Library, node: NodeId) -> Option<&Term> {
    match &library.node(node).step {
        Step::Achieve(goal) => Some(&goal.term),
        Step::Seq(steps) => deep(|| first_goal(library, *steps.first()?)),
        Step::Maintain(_, step) | Step::Finally(step, _) | Step::Within(_, step) => {
            deep(|| first_goal(library, *step))
        }
        _ => None,
    }
}

/// A term of a role's, as it would be for a holder.
fn as_for(post: &Post, term: &Term, holder: Term) -> Term {
    let is_holder = |it: &Term| [variable::ME, variable::WHO].contains(it);
    post.env.resolve(&term.rewrite(&mut |it| is_holder(it).then(|| holder.clone()))).canonical()
}
