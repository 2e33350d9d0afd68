//! A member's own judgement of whether it has what its role needs.

use consa_logic::{BeliefBase, Key, Proof, Reasoner, Stop, Term, Topics};

use super::rehearse::TeamWalker;
use crate::context::{Site, part};
use crate::interpreter::State;
use crate::program::{is_refuted, word};
use crate::team::joint::Post;

/// Whether the member has yet to judge the role at `site` at all.
pub(super) fn is_unjudged(w: &TeamWalker<'_>, site: Site) -> bool {
    w.memos.peek(site.at(part::FITNESS)).is_none()
}

/// Why this member cannot take its role or go on in it: it believes the role's `needs` false,
/// or the grounds on which it believed them have gone. Not to know is no reason.
pub(super) fn unfitness(
    w: &mut TeamWalker<'_>,
    post: &Post,
    site: Site,
) -> Result<Option<Term>, Stop> {
    let (role, library) = (post.role(&w.cx), w.cx.library);
    let is_judged = |_: &_| role.title().is_some() && !w.teams[post.joint].teamwork(&w.cx).basic;
    let Some(written) = role.needs.as_ref().filter(is_judged) else { return Ok(None) };
    let (site, program) = (site.at(part::FITNESS), &library.program);
    let had_grounds = match w.memos.recall(site) {
        Some(&State::Fit(topics, _)) if !topics.meets(w.cx.changed()) => {
            w.cx.watch(topics);
            return Ok(None);
        }
        Some(&State::Fit(_, had_grounds)) => had_grounds,
        _ => false,
    };
    let needs = post.needs_of(&w.cx, w.cx.me).expect("the role has needs");
    let topics = program.topics(&needs);
    // That it holds this very role is not held against it.
    let checkpoint = w.cx.beliefs.checkpoint();
    if topics.meets(Topics::of(word::holds::key())) {
        w.cx.forget(&word::holds(Term::Var(0), post.title(&w.cx)));
    }
    let reasoner = w.cx.reasoner();
    let judged = reasoner.explaining().best(&needs, &needs).and_then(|proved| {
        let is_unfit = proved.is_none()
            && (had_grounds
                || is_refuted(library, reasoner, &needs)? && !is_left_out(w, post, &needs)?);
        Ok((proved, is_unfit))
    });
    w.cx.beliefs.roll_back(program, checkpoint);
    let (proved, is_unfit) = judged.map_err(|stop| written.locate(stop))?;
    // A reading that lapses leaves the matter unknown.
    let may_lapse = |fact| Key::of(fact).and_then(|key| program.changing(key)?.lapses).is_some();
    let has_grounds = proved
        .as_ref()
        .is_some_and(|it| Proof::data(&it.proofs).iter().all(|it| !may_lapse(&it.fact)));
    w.memos.remember(site, State::Fit(topics, has_grounds));
    w.cx.watch(topics);
    Ok(is_unfit.then(|| word::unfit(needs)))
}

/// Whether this member is a recruit whom the rules alone rule out, as they may any outsider.
fn is_left_out(w: &TeamWalker<'_>, post: &Post, needs: &Term) -> Result<bool, Stop> {
    let mut plans = w.teams[post.joint].lineage.iter().filter_map(|&id| w.teams.find(id));
    let blank = BeliefBase::new(w.cx.beliefs.owner());
    Ok(plans.any(|joint| joint.team().recruits.has(w.cx.me))
        && is_refuted(w.cx.library, Reasoner { beliefs: &blank, ..w.cx.reasoner() }, needs)?)
}
