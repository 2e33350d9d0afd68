//! Arguments about teamwork itself. The warrants are the prelude's; the facts that they apply
//! to come from a plan's role structure, never from a world's author.

use consa_logic::{Stop, Strength, Term, term};

use super::state::Joint;
use crate::context::Cx;
use crate::program::{AgentId, Library, NodeId, Outcome, Seats, Step, variable, word};
use crate::protocols::debate::own_word;
use crate::wire::{Argument, Cast, Kind, Rounds};

/// The most holders whom an argument lists. Of more, each who objects says that it is one, since
/// the cost of weighing the list grows with its cube.
const LISTED: usize = 8;

/// The roles without which a step cannot succeed.
fn required_roles(library: &Library, node: NodeId) -> Vec<NodeId> {
    let of_all =
        |steps: &[NodeId]| steps.iter().flat_map(|&it| required_roles(library, it)).collect();
    match &library.node(node).step {
        Step::Role(_) => vec![node],
        Step::Seq(steps) => of_all(steps),
        Step::Together(needed, steps) if *needed == steps.len() => of_all(steps),
        Step::Within(_, step) | Step::If(_, step, None) => required_roles(library, *step),
        _ => Vec::new(),
    }
}

/// Forgets all that was believed of one attempt at a plan's roles.
pub(crate) fn forget_roles(cx: &mut Cx<'_>, plan: &Term) {
    let (who, role) = (Term::Var(0), Term::Var(1));
    let facts = [
        word::fulfilled(&who, &role, plan),
        word::holder(who, role, plan),
        word::all_roles_fulfilled(plan),
        word::plan_achieved(plan),
    ];
    for fact in facts.into_iter().flat_map(|fact| [term!("~", &fact), fact]) {
        cx.forget(&term!(",", word::defeated(&fact), fact));
    }
}

impl Joint {
    /// Each holder whose part the plan cannot do without, with its role. If there are any, the
    /// plan is an AND combination of them.
    fn required_parts(&self, library: &Library) -> Vec<(AgentId, NodeId)> {
        let mut parts = Vec::new();
        let roles = required_roles(library, library.plans[self.team().plan].body);
        for node in roles.into_iter().filter(|&node| library.role(node).title().is_some()) {
            let (role, progress, rounds) =
                (library.role(node), &self.replica.progress, Rounds::new());
            let Some(Cast { holders, .. }) = progress.cast(node, &rounds) else { continue };
            // A role for all waits for each holder who has not failed, so to take one as done matters.
            let waits_for_all = role.seats == Seats::Rest && role.fulfilled.is_some();
            let is_required = |&&holder: &&AgentId| {
                holders.len() <= role.least
                    || waits_for_all
                        && !matches!(progress.part(holder, node, &rounds), Some(Err(_)))
            };
            parts.extend(holders.iter().filter(is_required).map(|&holder| (holder, node)));
        }
        parts
    }

    /// Whether its body has ended while the member was still at a step that it cannot do without.
    pub(crate) fn is_undone(&self, cx: &Cx<'_>) -> bool {
        let body = cx.library.plans[self.team().plan].body;
        self.ending.at_work.is_some_and(|node| required_roles(cx.library, body).contains(&node))
            && self.replica.stage.end().is_some_and(|end| end.is_by_roles)
            && cx.takes_part(self.team(), cx.me)
    }

    /// The argument that the plan's roles have brought it to its end. It is only as strong as an
    /// assumption if any holder's success was assumed.
    pub(super) fn argument_from_roles(&self, cx: &Cx<'_>, outcome: Outcome) -> Option<Argument> {
        let (plan, parts) = (self.head(), self.required_parts(cx.library));
        let (library, body) = (cx.library, cx.library.plans[self.team().plan].body);
        let is_and = !parts.is_empty()
            || self.replica.progress.has_passed(|node| library.node(node).stretch.is_some())
                && required_roles(library, body)
                    .iter()
                    .any(|&it| library.role(it).title().is_some());
        let facts = match outcome {
            _ if !self.teamwork(cx).has_roles || !plan.is_ground() => return None,
            Outcome::Achieved if is_and => {
                [word::plan_achieved(plan), word::all_roles_fulfilled(plan)]
            }
            Outcome::Achieved => [word::plan_achieved(plan), word::some_role_fulfilled(plan)],
            _ if is_and => return None,
            _ => [word::plan_unachievable(plan), word::all_roles_unachievable(plan)],
        };
        let weakest = self.rare().assumed.iter().map(|(_, datum)| datum.strength).min();
        let mut case = Argument::chain(cx.me, &facts, weakest.unwrap_or(Strength::High));
        if case.strength < Strength::High {
            let [claim, grounds] = facts;
            let combination =
                if is_and { word::and_combination(plan) } else { word::or_combination(plan) };
            let holders = parts
                .iter()
                .filter(|_| parts.len() <= LISTED)
                .map(|&(it, node)| word::holder(cx.name(it), &cx.library.role(node).name, plan));
            case.evidence.extend(
                holders
                    .chain([combination])
                    .map(|it| own_word(cx, it, Strength::High, Kind::Common)),
            );
            case.evidence.push(own_word(cx, grounds, case.strength, Kind::Personal));
            case.question = Some((claim, cx.now));
        }
        Some(case)
    }

    /// Believes how the agent's own parts stand, for as long as the plan's end is open to argument.
    pub(crate) fn know_own_parts(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        let (me, parts) = (cx.me, self.required_parts(cx.library));
        for &(_, node) in parts.iter().filter(|it| it.0 == me) {
            let (role, mut env) = (cx.library.role(node), self.bindings(cx));
            env.unify(&variable::WHO, &cx.own_name());
            let is_done =
                match (self.replica.progress.part(me, node, &Rounds::new()), &role.fulfilled) {
                    (None, Some(fulfilled)) => fulfilled.bind(cx.reasoner(), &mut env)?,
                    (part, _) => matches!(part, Some(Ok(_))),
                };
            if !is_done && parts.len() > LISTED {
                cx.know(word::holder(cx.own_name(), &role.name, self.head()));
            }
            let fulfilled = word::fulfilled(cx.own_name(), &role.name, self.head());
            cx.know(if is_done { fulfilled } else { term!("~", fulfilled) });
        }
        self.ending.knows_roles = true;
        Ok(())
    }

    /// Withdraws the assumptions on which a holder was counted as done, if it has denied that.
    pub(super) fn drop_denied_assumptions(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        for (holder, datum) in std::mem::take(&mut self.rare_mut().assumed) {
            let fulfilled = word::fulfilled(cx.name(holder), Term::Var(0), self.head());
            if datum.strength < Strength::High && cx.holds(&term!("~", fulfilled))? {
                cx.forget(&datum.fact);
            }
        }
        Ok(())
    }
}
