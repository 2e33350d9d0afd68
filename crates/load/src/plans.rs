//! Compiling plans.

use consa_logic::{Key, Term, Variables, term};
use consa_mind::{
    Callee, Library, Node, NodeId, Plan, PlanId, PlanKind, Policy, Stakes, Step, Teamwork,
};

use super::file::{PlanFile, StepFile, WorldFile};
use super::steps::Steps;
use super::{Loader, Text, plan_variables};

/// Makes `head` callable. Only individual plans, or only acts, may share a name.
pub(crate) fn declare(
    text: &Text,
    head: &Term,
    callee: Callee,
    library: &mut Library,
    loader: &mut Loader,
) {
    let Some(name) = head.name().filter(|name| name.as_str().starts_with(char::is_alphabetic))
    else {
        return loader.error(
            text,
            format!("`{}` cannot be called", text.value),
            "write a name with any arguments, as in `fetch(Thing)`",
        );
    };
    loader.note_pattern(text, head);
    let key = Key::new(name, head.args().len() as u32);
    let known = library.callees.entry(key).or_default();
    let kind = match (known.first(), callee) {
        (None, _)
        | (Some(Callee::Plan(_)), Callee::Plan(_))
        | (Some(Callee::Act(_)), Callee::Act(_)) => return known.push(callee),
        (Some(Callee::Plan(_)), _) => "an individual plan",
        (Some(Callee::Team(_)), _) => "a team plan",
        (Some(Callee::Act(_)), _) => "a speech act",
        (Some(Callee::Action(_) | Callee::Builtin(_)), _) => "an action",
    };
    loader.error(
        text,
        format!("`{key}` is already {kind}"),
        "choose another name; for alternatives in a team plan, use `Choice`",
    );
}

/// Compiles every plan.
pub(crate) fn compile(files: &[&WorldFile], library: &mut Library, loader: &mut Loader) {
    let mut heads = Vec::new();
    for (id, plan) in files.iter().flat_map(|file| &file.plans).enumerate() {
        let mut variables = plan_variables();
        let head = loader.parse(plan.head(), &mut variables).map(|parsed| parsed.term);
        if let Some(head) = &head {
            let callee = if matches!(plan, PlanFile::Team { .. }) {
                Callee::Team(id)
            } else {
                Callee::Plan(id)
            };
            declare(plan.head(), head, callee, library, loader);
        }
        heads.push((plan, head.unwrap_or_else(|| term!("true")), variables));
    }
    for (file, head, variables) in heads {
        let plan = self::plan(file, head, variables, library, loader);
        library.plans.push(plan);
    }
    look_into_roles(library);
}

/// For each step: whether it, or any within it or in a plan that it calls, `is_sought`.
fn leading_to(library: &Library, is_sought: impl Fn(&Step) -> bool) -> Vec<bool> {
    let mut leads_to_one = Vec::from_iter(library.nodes.iter().map(|node| is_sought(&node.step)));
    let mut has_spread = leads_to_one.contains(&true);
    while std::mem::take(&mut has_spread) {
        for (place, Node { step, .. }) in library.nodes.iter().enumerate() {
            let callees = if let Step::Do(call) = step { library.callees(&call.term) } else { &[] };
            let bodies = callees.iter().filter_map(|callee| match *callee {
                Callee::Plan(plan) | Callee::Team(plan) => Some(library.plans[plan].body),
                _ => None,
            });
            if !leads_to_one[place] && bodies.chain(step.parts()).any(|it| leads_to_one[it.index()])
            {
                (leads_to_one[place], has_spread) = (true, true);
            }
        }
    }
    leads_to_one
}

/// Notes what the work of each named role includes. To give a role out again is to repeat the
/// roles within it, so it is `once` if any of those is.
fn look_into_roles(library: &mut Library) {
    let has_once = leading_to(library, |step| matches!(step, Step::Role(role) if role.once));
    let has_crew = leading_to(
        library,
        |step| matches!(step, Step::Do(call) if library.team_plan(&call.term).is_some()),
    );
    for plan in &mut library.plans {
        let Some(team) = &mut plan.team else { continue };
        let mut pending = vec![plan.body];
        while let Some(node) = pending.pop().map(NodeId::index) {
            pending.extend(library.nodes[node].step.parts());
            if let Step::Role(role) = &mut library.nodes[node].step
                && role.title().is_some()
            {
                role.once = has_once[node];
                team.has_once |= has_once[node];
                team.has_crews |= has_crew[node];
            }
        }
    }
}

fn plan(
    file: &PlanFile,
    head: Term,
    variables: Variables,
    library: &mut Library,
    loader: &mut Loader,
) -> Plan {
    let (PlanFile::Plan { requires, achieved, unachievable, irrelevant, effects, body, .. }
    | PlanFile::Team { requires, achieved, unachievable, irrelevant, effects, body, .. }) = file;
    let mut steps = Steps::new(loader.place(file.head()), variables, library, loader);
    let mut requires = steps.condition(requires);
    let [achieved, unachievable, irrelevant] =
        [achieved, unachievable, irrelevant].map(|text| steps.condition(text));
    let effects = effects.iter().map(|effect| steps.term(effect).term).collect();
    let (body, utility, team) = match file {
        PlanFile::Plan { utility, .. } => (steps.private(body), steps.quantity(utility), None),
        PlanFile::Team {
            willing,
            cue,
            observed,
            rejoin,
            policy,
            stakes,
            overdue,
            quorum,
            basic,
            ..
        } => {
            let grounds = requires.take();
            let (body, has_roles) = steps.team_body(grounds.clone(), body);
            if let (None, None, Some(part)) | (Some(part), None, _) | (None, Some(part), _) =
                (&stakes.wait, &stakes.unaware, &stakes.delay)
            {
                steps.loader.error(
                    part,
                    "to wait and see needs both `wait` and `unaware`",
                    "give both, or neither and no `delay`",
                );
            }
            if let Some(role) = steps.once.filter(|_| cue.is_some()) {
                steps.loader.error(
                    role,
                    "a plan with a `cue` cannot keep `once`, since each member gives out roles by itself",
                    "move the role into a nested team plan that has no `cue`",
                );
            }
            let team = Teamwork {
                kind: PlanKind::of(&head),
                grounds,
                willing: steps.condition(willing),
                cue: steps.condition(cue),
                observed: steps.condition(observed),
                rejoin: steps.condition(rejoin),
                policy: policy
                    .as_ref()
                    .and_then(|text| steps.loader.word(text, &Policy::ALL, "policies")),
                stakes: Stakes {
                    unknown: steps.quantity(&stakes.unknown),
                    miscoordination: steps.quantity(&stakes.miscoordination),
                    message: steps.quantity(&stakes.message),
                    certainty: steps.quantity(&stakes.certainty),
                    false_alarm: steps.quantity(&stakes.false_alarm),
                    delay: steps.quantity(&stakes.delay),
                    watch: steps.quantity(&stakes.wait).zip(steps.condition(&stakes.unaware)),
                    conflict: steps.quantity(&stakes.conflict),
                    deadline: steps.quantity(&stakes.deadline),
                },
                overdue: steps.whole(overdue, 0),
                quorum: steps.whole(quorum, 1).map(|quorum| quorum as usize),
                basic: *basic,
                has_roles,
                has_turns: steps.has_turns,
                has_once: steps.once.is_some(),
                has_crews: false,
            };
            (body, None, Some(team))
        }
    };
    steps.warn_of_lone_variables(&head);
    let (variables, mentions_team) = (steps.variables.0.len() as u32, steps.mentions_team);
    Plan {
        head,
        variables,
        mentions_team,
        requires,
        achieved,
        unachievable,
        irrelevant,
        effects,
        utility,
        body,
        team,
    }
}

/// Compiles one of an agent's own intentions, as a plan that nothing else calls.
pub(crate) fn intention(
    step: &StepFile,
    agent: &Text,
    library: &mut Library,
    loader: &mut Loader,
) -> PlanId {
    let mut steps = Steps::new(loader.place(agent), plan_variables(), library, loader);
    let body = steps.private(step);
    steps.warn_of_lone_variables(&term!("intention"));
    let (variables, mentions_team) = (steps.variables.0.len() as u32, steps.mentions_team);
    let (requires, achieved, unachievable, irrelevant, effects, utility, team) = Default::default();
    library.plans.push(Plan {
        head: term!("intention"),
        variables,
        mentions_team,
        requires,
        achieved,
        unachievable,
        irrelevant,
        effects,
        utility,
        body,
        team,
    });
    library.plans.len() - 1
}
