//! Why an action, a plan or an utterance did not come about: the step at which its plan stopped short.

use std::collections::BTreeSet;
use std::iter::successors;

use consa_logic::{Bindings, Term, sym};
use consa_mind::{Builtin, Callee, Ground, Logic, NodeId, PlanId, Role, Step, variable};
use itertools::Itertools;

use crate::log::{Reason, What};
use crate::missing::MAX_LISTED;
use crate::story::LinkId;
use crate::terms::{fits, mentions, read};
use crate::why::Question;

/// The last time that the agent had a plan in hand.
struct Stint<'a> {
    reason: &'a Reason,
    /// The frame in which it ended, if it has.
    until: Option<u32>,
    /// The steps that were ever in hand, and those that were last.
    reached: BTreeSet<usize>,
    last: &'a [usize],
}

impl<'a> Question<'_, 'a> {
    /// Why the agent has not believed, said or done something.
    pub(crate) fn why_not(&mut self, asked: &Term) -> LinkId {
        let library = self.story.words.library;
        let named = library.callees.keys().filter(|key| Some(key.name) == asked.name());
        let is_speech =
            named.clone().any(|key| matches!(library.callees[key][..], [Callee::Act(_), ..]));
        let call = match named.map(|key| key.arity).min() {
            Some(arity) if asked.args().is_empty() => {
                Term::new(asked.name().unwrap_or(sym!("")), (0..arity).map(Term::Var))
            }
            _ => asked.clone(),
        };
        let link = if is_speech {
            let content = asked.args().last().unwrap_or(&Term::Var(0));
            let mut causes = self.silences(content, Some(self.agent));
            causes.extend(self.sites(&call, &mut Vec::new()));
            if causes.is_empty() && content.name().is_some() && library.callees(content).is_empty()
            {
                causes.push(match self.belief(content, false) {
                    Some(held) => self.note(
                        "has no commitment that calls for saying it".to_owned(),
                        asked,
                        vec![held],
                    ),
                    None => self.lacks(content),
                });
            }
            self.note(format!("has not said `{asked}`"), asked, causes)
        } else if matches!(library.callees(&call), [Callee::Builtin(it)] if *it != Builtin::TakeOver)
        {
            let text =
                format!("has no record of `{asked}`: a log does not list the engine's own steps");
            self.note(text, asked, Vec::new())
        } else if library.callees(&call).is_empty() {
            self.not_cast(asked).unwrap_or_else(|| self.lacks(asked))
        } else {
            self.undone(&call, &mut Vec::new())
        };
        let loss = self.story.log.entries.iter().find(|entry| {
            entry.agent == self.agent
                && entry.frame <= self.frame
                && matches!(entry.what, What::Lost)
        });
        if let Some(loss) = loss {
            let lost = self.at(loss.frame).note(
                format!("is {}", loss.text.as_deref().unwrap_or("lost")),
                asked,
                Vec::new(),
            );
            self.story.links[link].causes.push((lost, true));
        }
        link
    }

    /// Why an action or a plan was not begun. `seen` has the plans that have been looked into.
    fn undone(&mut self, call: &Term, seen: &mut Vec<PlanId>) -> LinkId {
        let library = self.story.words.library;
        let mut causes = Vec::new();
        for callee in library.callees(call) {
            let (head, variables, requires) = match *callee {
                Callee::Plan(id) | Callee::Team(id) => {
                    let plan = &library.plans[id];
                    let team = plan
                        .team
                        .as_ref()
                        .and_then(|team| team.grounds.as_ref().or(team.cue.as_ref()));
                    (&plan.head, plan.variables, plan.requires.as_ref().or(team))
                }
                Callee::Action(id) => {
                    let action = &library.actions[id];
                    (&action.head, action.variables, action.requires.as_ref())
                }
                _ => continue,
            };
            let mut env = self.bindings(variables);
            let Some(goal) =
                requires.filter(|_| env.unify_foreign(head, call)).map(|it| env.resolve(&it.term))
            else {
                continue;
            };
            if self.belief(&goal, true).is_none_or(|link| self.story.links[link].frame > self.frame)
            {
                let missing = self.lacks(&goal);
                causes.push(self.note(
                    "has never met its precondition".to_owned(),
                    &goal,
                    vec![missing],
                ));
            }
        }
        if library.team_plan(call).is_some() {
            causes.extend(self.unheard(call));
        }
        causes.extend(self.sites(call, seen));
        if causes.is_empty() {
            causes.extend(self.given_to_others(call));
        }
        causes.extend(self.done_by_another(call));
        let none =
            if causes.is_empty() { ": no plan, goal or request has called for it" } else { "" };
        self.note(
            format!("has not begun to {}{none}", self.story.words.of_term(call)),
            call,
            causes,
        )
    }

    /// A teammate's doing of the very same action, in a share of their plan that this agent had no part in.
    fn done_by_another(&mut self, call: &Term) -> Option<LinkId> {
        let reason = |id| self.story.reasons.get(&id).map(|known| known.0);
        let chain = |id: Option<_>| {
            successors(id.and_then(reason), move |inner| reason(inner.under?)).take(100)
        };
        // A share is known by its kind, its name and the plan that it is of.
        let share = |id| {
            let mut outward =
                chain(id).skip_while(|it| ![Ground::Part, Ground::Role].contains(&it.ground));
            let own = outward.next()?;
            // Each member's part in a step has its own values in it.
            let about = read(&own.about);
            let name =
                if own.ground == Ground::Role { Some(about) } else { about.name().map(Term::from) };
            Some((own.ground, name, outward.find_map(|it| it.plan)?))
        };
        let so_far = || self.story.linked().filter(|(entry, _)| entry.frame <= self.frame);
        let own = Vec::from_iter(so_far().filter_map(|(entry, _)| match &entry.what {
            What::Reason(it) if entry.agent == self.agent => Some(it),
            _ => None,
        }));
        let (entry, link) = so_far().rfind(|(entry, _)| {
            matches!(&entry.what, What::Started { action } if read(action) == *call)
                && entry.agent != self.agent
                && share(entry.reason).is_some_and(|theirs| {
                    own.iter().any(|it| it.plan == Some(theirs.2))
                        && !own.iter().any(|it| {
                            it.ground == theirs.0 && share(Some(it.id)).as_ref() == Some(&theirs)
                        })
                })
        })?;
        Some(self.at(entry.frame).note(format!("has left it to {}", entry.agent), call, vec![link]))
    }

    /// Why the agent has not held a role, if that is what `asked` names.
    fn not_cast(&mut self, asked: &Term) -> Option<LinkId> {
        let library = self.story.words.library;
        let role = library.nodes.iter().find_map(|node| match &node.step {
            Step::Role(role) if role.actor.is_none() && fits(asked, &role.name) => Some(role),
            _ => None,
        })?;
        let variables = library.plans.iter().map(|plan| plan.variables).max()?;
        let cause =
            self.given_to_others(asked).or_else(|| self.uncast(role, &self.bindings(variables)));
        let causes = Vec::from_iter(cause);
        let none = if causes.is_empty() { ": nobody has been given it" } else { "" };
        Some(self.note(
            format!("has not held the role {}{none}", self.story.words.of_term(asked)),
            asked,
            causes,
        ))
    }

    fn bindings(&self, variables: u32) -> Bindings {
        let mut env = Bindings::new(variables.max(variable::NAMES.len() as u32));
        env.unify(&variable::ME, &self.me().into());
        env
    }

    /// For each step that calls for something, what kept the agent from it.
    fn sites(&mut self, call: &Term, seen: &mut Vec<PlanId>) -> Vec<LinkId> {
        let (library, mut causes, mut unbegun) = (self.story.words.library, Vec::new(), Vec::new());
        for (id, plan) in library.plans.iter().enumerate() {
            let mut paths = vec![vec![plan.body]];
            while let Some(path) = paths.pop().filter(|_| !seen.contains(&id)) {
                let step = &library.nodes[path[path.len() - 1].index()].step;
                paths.extend(
                    step.parts().into_iter().rev().map(|part| [&path[..], &[part]].concat()),
                );
                let mut env = self.bindings(plan.variables);
                if !matches!(step, Step::Do(site) if site.term.name().is_some() && env.unify_foreign(&site.term, call))
                {
                    continue;
                }
                let head = env.resolve(&plan.head).canonical();
                match self.stint(id, &head) {
                    Some(stint) => {
                        env.unify_foreign(&plan.head, &read(&stint.reason.about));
                        causes.extend(self.obstacle(&stint, &path, &env));
                    }
                    // An agent's own intentions are plans that nothing calls.
                    None if library.callees(&head).is_empty() => {}
                    None => unbegun.push((id, head)),
                }
            }
        }
        // A plan that the agent has had says more than those that it never began.
        for (id, head) in if causes.is_empty() { unbegun } else { Vec::new() } {
            if !seen.contains(&id) {
                seen.push(id);
                causes.push(self.undone(&head, seen));
            }
        }
        causes.into_iter().unique_by(|&link| self.story.links[link].text.clone()).collect()
    }

    fn stint(&self, plan: PlanId, head: &Term) -> Option<Stint<'a>> {
        let own = self
            .story
            .log
            .entries
            .iter()
            .filter(|entry| entry.agent == self.agent && entry.frame <= self.frame);
        let (mut found, mut holder) = (None::<Stint>, None);
        for entry in own {
            match (&entry.what, &mut found) {
                (What::Reason(reason), _)
                    if reason.plan == Some(plan)
                        && (reason.ground == Ground::Intention
                            || fits(head, &read(&reason.about))) =>
                {
                    let until = Some(entry.frame);
                    (found, holder) =
                        (Some(Stint { reason, until, reached: BTreeSet::new(), last: &[] }), None);
                }
                (What::Stack { stack, lines }, Some(stint)) => {
                    match lines.iter().find(|line| line.1 == stint.reason.id) {
                        Some((_, _, steps)) => {
                            stint.reached.extend(steps);
                            (stint.last, stint.until, holder) = (steps, None, Some(stack));
                        }
                        None if holder == Some(stack) => {
                            (stint.until, holder) = (Some(entry.frame), None)
                        }
                        None => {}
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The first step on a path through a plan that the agent did not get past.
    fn obstacle(&mut self, stint: &Stint<'a>, path: &[NodeId], env: &Bindings) -> Option<LinkId> {
        let (library, plan) = (self.story.words.library, read(&stint.reason.about));
        let now = &mut self.at(stint.until.unwrap_or(self.frame));
        let mut cause = None;
        for (outer, inner) in
            path.iter().tuple_windows().filter(|(_, inner)| !stint.reached.contains(&inner.index()))
        {
            let is_in_hand = |node: &&NodeId| stint.last.contains(&node.index());
            cause = match &library.nodes[outer.index()].step {
                Step::Role(role) => now.uncast(role, env),
                Step::If(goal, then, _) => now.failed_test(goal, then == inner, env),
                Step::Inquire(inquiry) => {
                    now.failed_test(&inquiry.goal, inquiry.then == *inner, env)
                }
                Step::While(goal, _) | Step::ForEach(goal, _) | Step::ForAll(goal, ..) => {
                    now.failed_test(goal, true, env)
                }
                Step::Seq(steps) => {
                    let mut earlier = steps.iter().take_while(|step| *step != inner);
                    match earlier.clone().find(is_in_hand) {
                        Some(&step) => Some(now.stuck(step, stint, env)),
                        None => earlier.find_map(|step| match &library.nodes[step.index()].step {
                            Step::If(goal, _, None) => now.failed_test(goal, true, env),
                            _ => None,
                        }),
                    }
                }
                Step::Choice(steps)
                    if steps
                        .iter()
                        .take_while(|step| *step != inner)
                        .any(|step| stint.reached.contains(&step.index())) =>
                {
                    Some(now.note(
                        "would turn to it only if an earlier choice failed".to_owned(),
                        &plan,
                        Vec::new(),
                    ))
                }
                _ => None,
            };
            if cause.is_some() {
                break;
            }
        }
        let ending = now.story.log.entries.iter().find_map(|entry| match &entry.what {
            What::Ended { plan, outcome, cause }
                if entry.agent == now.agent
                    && Some(entry.frame) == stint.until
                    && *plan == stint.reason.about =>
            {
                Some(format!("leaves the plan: {}", now.story.words.ending(plan, outcome, cause)))
            }
            _ => None,
        });
        let ending = ending.map(|text| now.note(text, &plan, Vec::new()));
        let within = match stint.reason.ground {
            Ground::Intention => "its own intention".to_owned(),
            _ => format!("the plan to {}", now.story.words.of_term(&plan)),
        };
        let causes = cause.into_iter().chain(ending).collect_vec();
        let text = if causes.is_empty() {
            "has not come to it with these values in"
        } else {
            "has not come to it in"
        };
        Some(now.note(format!("{text} {within}"), &plan, causes))
    }

    /// The test of a branch, if it came out the other way when it was last made.
    fn failed_test(&mut self, test: &Logic, is_wanted: bool, env: &Bindings) -> Option<LinkId> {
        let goal = env.resolve(&test.term).canonical();
        let made = self.story.log.entries.iter().rev().find_map(|entry| match &entry.what {
            What::Reason(it) if entry.agent == self.agent && entry.frame <= self.frame => {
                let is_test = matches!(it.ground, Ground::Found | Ground::NotFound)
                    && fits(&goal, &read(&it.about));
                is_test.then_some((entry.frame, it))
            }
            _ => None,
        });
        let holds =
            made.map_or_else(|| self.answer(&goal).is_some(), |(_, it)| it.ground == Ground::Found);
        if holds == is_wanted {
            return None;
        }
        let found = made.and_then(|(_, it)| self.story.reasons[&it.id].1).filter(|_| holds);
        let now = &mut self.at(made.map_or(self.frame, |(frame, _)| frame));
        let cause =
            if holds { found.or_else(|| now.belief(&goal, false)) } else { Some(now.lacks(&goal)) };
        let text = format!(
            "would do so only {} {}",
            if is_wanted { "if" } else { "unless" },
            now.story.words.of_term(&goal)
        );
        Some(now.note(text.replace("only unless", "unless"), &goal, cause.into_iter().collect()))
    }

    /// An earlier step that is still in hand, and what it waits for.
    fn stuck(&mut self, mut node: NodeId, stint: &Stint, env: &Bindings) -> LinkId {
        let library = self.story.words.library;
        let step = |node: NodeId| &library.nodes[node.index()].step;
        while let Some(part) =
            step(node).parts().into_iter().find(|part| stint.last.contains(&part.index()))
        {
            node = part;
        }
        // The log has the steps in hand only as of the end of each turn.
        if let Step::Wait(goal) = step(node)
            && let Some(held) = self.belief(&env.resolve(&goal.term), false)
        {
            let text = "has what it was waiting for. A step after that with nothing to do, or nobody to tell, leaves no trace";
            return self.note(text.to_owned(), &read(&stint.reason.about), vec![held]);
        }
        let english = |logic: &Logic| self.story.words.of_term(&env.resolve(&logic.term));
        let (text, goal) = match step(node) {
            Step::Wait(goal) => (format!("is waiting until {}", english(goal)), Some(goal)),
            Step::Achieve(goal) => {
                (format!("must first see to it that {}", english(goal)), Some(goal))
            }
            Step::Inquire(it) => {
                (format!("must first learn whether {}", english(&it.goal)), Some(&it.goal))
            }
            Step::Do(call) => (format!("must first {}", english(call)), None),
            Step::Role(role) => {
                let work = self.story.words.of_term(&env.resolve(&role.name));
                (format!("is waiting for a teammate's part: {work}"), None)
            }
            _ => ("is at an earlier step".to_owned(), None),
        };
        let causes = goal.map(|goal| self.lacks(&env.resolve(&goal.term))).into_iter().collect();
        self.note(text, &read(&stint.reason.about), causes)
    }

    /// Why the agent has not had a role.
    fn uncast(&mut self, role: &Role, env: &Bindings) -> Option<LinkId> {
        let (name, mut own) = (env.resolve(&role.name), env.clone());
        own.unify(&variable::WHO, &self.me().into());
        let tests = role.by.iter().chain(&role.needs).map(|test| own.resolve(&test.term));
        let unmet = tests.collect_vec().into_iter().find(|goal| self.answer(goal).is_none());
        let is_anothers = role
            .actor
            .as_ref()
            .map(|actor| env.resolve(actor))
            .filter(|actor| actor.is_ground() && *actor != self.me().into());
        let text = match (is_anothers, &unmet) {
            (Some(actor), _) => format!("leaves it to {actor}, whose step it is"),
            (_, Some(_)) => format!("cannot hold the role {}", self.story.words.of_term(&name)),
            _ => return self.given_to_others(&name),
        };
        let causes = unmet
            .filter(|_| role.actor.is_none())
            .map(|goal| self.lacks(&goal))
            .into_iter()
            .collect();
        Some(self.note(text, &name, causes))
    }

    /// The holders of a role that has this name or this work, if the agent is not among them.
    fn given_to_others(&mut self, asked: &Term) -> Option<LinkId> {
        let taken = self.story.log.entries.iter().filter_map(|entry| match &entry.what {
            What::Took { role } if entry.frame <= self.frame && mentions(asked, &read(role)) => {
                Some((entry.agent.as_str(), role))
            }
            _ => None,
        });
        let (holders, roles): (Vec<_>, Vec<_>) = taken.unique_by(|(holder, _)| *holder).unzip();
        let role = self.story.words.of(roles.first().filter(|_| !holders.contains(&self.agent))?);
        let holders = holders.iter().take(MAX_LISTED * 2).join(", ");
        Some(self.note(
            format!("was not given the role {role}, which went to {holders}"),
            asked,
            Vec::new(),
        ))
    }
}
