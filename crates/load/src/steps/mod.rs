//! Compiling a plan's steps.

mod roles;

use std::collections::BTreeSet;

use consa_logic::{Key, Place, Term, Variables, sym};
use consa_mind::{
    Callee, Inquiry, Library, Logic, Node, NodeId, Quantity, Queue, Seats, Step, Stretch, variable,
    word,
};

use super::file::StepFile;
use super::{Loader, Text, suggest};

/// A `Seq` of more steps than this is compiled as stretches, up to [`BRANCHES`] at each level.
const LONGEST: usize = 32;
const BRANCHES: usize = 8;

/// The compiler of one plan.
pub(crate) struct Steps<'a, 'f> {
    pub(crate) loader: &'a mut Loader,
    library: &'a mut Library,
    pub(crate) variables: Variables,
    pub(crate) mentions_team: bool,
    /// Whether a team's body has a step or test that one member takes for all.
    pub(crate) has_turns: bool,
    /// The name of a role that is done at most once.
    pub(crate) once: Option<&'f Text>,
    /// The place of the latest text, which serves for a step that has none of its own.
    place: Place,
    /// The plan's own variables, as they have been met.
    met: Vec<u32>,
    /// The calls of its `Do` steps.
    calls: Vec<Logic>,
    /// Each named role, with the names in its `after` and its `relies_on`.
    roles: Vec<(NodeId, &'f Text, [&'f [Text]; 2])>,
    /// Whether the step being compiled is within a team's `ForAll`.
    is_in_lane: bool,
    /// The roles that are.
    in_lanes: Vec<NodeId>,
}

impl<'a, 'f> Steps<'a, 'f> {
    pub(crate) fn new(
        place: Place,
        variables: Variables,
        library: &'a mut Library,
        loader: &'a mut Loader,
    ) -> Self {
        Self {
            loader,
            library,
            variables,
            mentions_team: false,
            has_turns: false,
            once: None,
            place,
            met: Vec::new(),
            calls: Vec::new(),
            roles: Vec::new(),
            is_in_lane: false,
            in_lanes: Vec::new(),
        }
    }

    fn meet(&mut self, logic: Logic) -> Logic {
        logic.term.any_variable(&mut |n| {
            self.mentions_team |= Term::Var(n) == variable::TEAM;
            let is_own = n as usize >= variable::NAMES.len() && self.variables.0[n as usize] != "_";
            self.met.extend(is_own.then_some(n));
            false
        });
        self.place = logic.place.clone();
        logic
    }

    pub(crate) fn term(&mut self, text: &Text) -> Logic {
        let term = self.loader.term(text, &mut self.variables);
        self.meet(term)
    }

    fn goal(&mut self, text: &Text) -> Logic {
        let goal = self.loader.goal(text, &mut self.variables);
        self.meet(goal)
    }

    pub(crate) fn condition(&mut self, text: &Option<Text>) -> Option<Logic> {
        text.as_ref().map(|text| self.goal(text))
    }

    fn figure(&mut self, text: &Text) -> Quantity {
        let Quantity { value, given } = self.loader.quantity(text, &mut self.variables);
        let value = self.meet(Logic { term: value, place: given.place.clone() }).term;
        Quantity { value, given: self.meet(given) }
    }

    pub(crate) fn quantity(&mut self, text: &Option<Text>) -> Option<Quantity> {
        text.as_ref().map(|text| self.figure(text))
    }

    pub(crate) fn whole(&mut self, text: &Option<Text>, least: u32) -> Option<u32> {
        text.as_ref().map(|text| self.loader.whole(text, least..=1_000_000_000))
    }

    /// Adds a step, whose variables are those met while `build` runs.
    fn node(&mut self, build: impl FnOnce(&mut Self) -> Step) -> NodeId {
        let from = self.met.len();
        let step = build(self);
        let own: BTreeSet<u32> = self.met[from..].iter().copied().collect();
        let variables = Term::new(sym!("values"), own.into_iter().map(Term::Var));
        self.library.nodes.push(Node { step, variables, place: self.place.clone(), stretch: None });
        NodeId::at(self.library.nodes.len() - 1)
    }

    /// A step that one agent takes.
    pub(crate) fn private(&mut self, file: &'f StepFile) -> NodeId {
        self.node(|steps| steps.step(file, false))
    }

    /// A team's body after its precondition, and whether it has named roles.
    pub(crate) fn team_body(
        &mut self,
        requires: Option<Logic>,
        file: &'f StepFile,
    ) -> (NodeId, bool) {
        let first = self.library.nodes.len();
        let body = match requires {
            Some(requires) => {
                self.node(|steps| Step::If(steps.meet(requires), steps.shared(file), None))
            }
            None => self.shared(file),
        };
        self.link_roles();
        self.keep_what_is_needed(first);
        (body, !self.roles.is_empty())
    }

    /// A step of a team's body. Work that names no role is everyone's.
    fn shared(&mut self, file: &'f StepFile) -> NodeId {
        let is_team_plan = |text: &Text| {
            let call = consa_logic::parse_term(&text.value, &mut Variables::default());
            call.is_ok_and(|call| self.library.team_plan(&call.term).is_some())
        };
        let does = match file {
            StepFile::Do(call) if !is_team_plan(call) => file,
            StepFile::Achieve(_) | StepFile::Believe(_) | StepFile::Forget(_) => file,
            StepFile::Each(does) => does,
            _ => return self.node(|steps| steps.step(file, true)),
        };
        self.node(|steps| Step::Role(steps.unnamed_role(does)))
    }

    /// A `ForAll` of a team's body.
    fn branches(&mut self, goal: &Text, step: &'f StepFile) -> Step {
        let was_in_lane = std::mem::replace(&mut self.is_in_lane, true);
        if was_in_lane {
            let help =
                "join their goals in one `ForAll`, or move this one into a team plan of its own";
            self.loader.error(goal, "in a team's body, one `ForAll` cannot stand in another", help);
        }
        let (first, goal) = (NodeId::at(self.library.nodes.len()), self.goal(goal));
        let body = self.shared(step);
        self.is_in_lane = was_in_lane;
        let queue = self.queue(first, &goal.term, body);
        Step::ForAll(goal, body, queue)
    }

    fn queue(&self, first: NodeId, goal: &Term, step: NodeId) -> Option<Queue> {
        match &self.library.nodes[step.index()].step {
            Step::Seq(steps) => self.queue(first, goal, *steps.first()?),
            Step::Role(role)
                if role.exclusive && role.seats != Seats::Everyone && role.actor.is_none() =>
            {
                let mut is_of_goal = |n| goal.any_variable(&mut |its| its == n);
                let mut conditions = role.by.iter().chain(&role.needs);
                let is_alike = !conditions.any(|it| it.term.any_variable(&mut is_of_goal));
                Some(Queue { first, role: step, is_alike })
            }
            _ => None,
        }
    }

    fn inquiry(
        &mut self,
        goal: Logic,
        then: NodeId,
        otherwise: Option<NodeId>,
        is_shared: bool,
    ) -> Step {
        self.has_turns |= is_shared;
        let needed_by =
            [then].into_iter().chain(otherwise).find_map(|branch| self.first_actor(branch));
        Step::Inquire(Box::new(Inquiry { goal, then, otherwise, needed_by }))
    }

    /// Who takes the first step within this one, if one member does.
    fn first_actor(&self, node: NodeId) -> Option<Term> {
        match &self.library.nodes[node.index()].step {
            Step::Role(role) => role.actor.clone(),
            Step::Inquire(inquiry) => inquiry.needed_by.clone(),
            Step::Seq(steps) | Step::Choice(steps) | Step::Together(_, steps) => {
                self.first_actor(*steps.first()?)
            }
            Step::Maintain(_, step)
            | Step::Finally(step, _)
            | Step::Within(_, step)
            | Step::Repeat(_, step) => self.first_actor(*step),
            _ => None,
        }
    }

    /// A test with no actor in its branches is needed by the actor of the next step.
    fn sequence(&mut self, files: &'f [StepFile], is_shared: bool) -> Step {
        let mut all = Vec::new();
        let most = if files.len() > LONGEST { BRANCHES } else { LONGEST };
        let sequence = self.stretches(files, (most, is_shared), &mut all);
        for pair in all.windows(2).rev() {
            let next = self.first_actor(pair[1]);
            if let Step::Inquire(inquiry) = &mut self.library.nodes[pair[0].index()].step {
                inquiry.needed_by = inquiry.needed_by.take().or(next);
            }
        }
        sequence
    }

    /// A `Seq` of at `most` so many parts. `all` gains the steps that were written.
    fn stretches(
        &mut self,
        files: &'f [StepFile],
        how @ (most, is_shared): (usize, bool),
        all: &mut Vec<NodeId>,
    ) -> Step {
        let parts = files.chunks(files.len().div_ceil(most).max(1)).map(|files| {
            if let [file] = files {
                all.push(if is_shared { self.shared(file) } else { self.private(file) });
                return all[all.len() - 1];
            }
            let first = NodeId::at(self.library.nodes.len());
            let node = self.node(|steps| steps.stretches(files, how, all));
            self.library.nodes[node.index()].stretch = Some(Stretch { first, is_kept: false });
            node
        });
        Step::Seq(parts.collect())
    }

    /// A stretch of a team's body keeps its record if a role in it may be asked about later: by a role
    /// that depends on it, or by a holder who was taken as done.
    fn keep_what_is_needed(&mut self, first: usize) {
        let (nodes, mut needed) = (&mut self.library.nodes, BTreeSet::new());
        for (place, node) in nodes.iter().enumerate().skip(first) {
            if let Step::Role(role) = &node.step {
                needed.extend(role.after.iter().chain(&role.relies_on).map(|it| it.index()));
                needed.extend(role.fulfilled.as_ref().map(|_| place));
            }
        }
        for (place, node) in nodes.iter_mut().enumerate().skip(first) {
            if let Some(Stretch { first, is_kept }) = &mut node.stretch {
                *is_kept = needed.range(first.index()..place).next().is_some();
            }
        }
    }

    fn step(&mut self, file: &'f StepFile, is_shared: bool) -> Step {
        let inner = |steps: &mut Self, file| {
            if is_shared { steps.shared(file) } else { steps.private(file) }
        };
        let list = |steps: &mut Self, files: &'f [StepFile]| -> Vec<NodeId> {
            files.iter().map(|file| inner(steps, file)).collect()
        };
        let nothing = |steps: &mut Self| steps.node(|_| Step::Seq(Vec::new()));
        match file {
            StepFile::Do(call) => Step::Do(self.call(call)),
            StepFile::Achieve(goal) => Step::Achieve(self.goal(goal)),
            StepFile::Maintain(goal, step) => Step::Maintain(self.goal(goal), inner(self, step)),
            StepFile::Finally(step, tidy) => Step::Finally(inner(self, step), self.private(tidy)),
            StepFile::Test(goal) => Step::If(self.goal(goal), nothing(self), None),
            StepFile::Wait(goal) => Step::Wait(self.goal(goal)),
            StepFile::If(goal, then, otherwise) => {
                let (goal, then) = (self.goal(goal), inner(self, then));
                Step::If(
                    goal,
                    then,
                    Some(if let Some(otherwise) = otherwise {
                        inner(self, otherwise)
                    } else {
                        nothing(self)
                    }),
                )
            }
            StepFile::Find(goal) => {
                let (goal, then) = (self.goal(goal), nothing(self));
                self.inquiry(goal, then, None, is_shared)
            }
            StepFile::Whether(goal, then, otherwise) => {
                let (goal, then) = (self.goal(goal), inner(self, then));
                let otherwise = match otherwise {
                    Some(otherwise) => inner(self, otherwise),
                    None => nothing(self),
                };
                self.inquiry(goal, then, Some(otherwise), is_shared)
            }
            StepFile::By(who, does) if is_shared => self.by(who, does),
            StepFile::By(who, _) => {
                self.loader.error(
                    who,
                    "`By` can stand only in a team's body",
                    "put it in a `Team(…)` plan, or use `request` to have a teammate do something",
                );
                Step::Seq(Vec::new())
            }
            StepFile::Seq(steps) => self.sequence(steps, is_shared),
            StepFile::Choice(steps) => Step::Choice(list(self, steps)),
            StepFile::Try(step) => Step::Choice(vec![inner(self, step), nothing(self)]),
            StepFile::All(steps) => Step::Together(steps.len(), list(self, steps)),
            StepFile::Any(steps) if steps.is_empty() => Step::Choice(Vec::new()),
            StepFile::Any(steps) => Step::Together(1, list(self, steps)),
            StepFile::AtLeast(needed, steps) => Step::Together(
                self.loader.whole(needed, 0..=steps.len() as u32) as usize,
                list(self, steps),
            ),
            StepFile::While(goal, step) => Step::While(self.goal(goal), inner(self, step)),
            StepFile::ForEach(goal, step) => Step::ForEach(self.goal(goal), inner(self, step)),
            StepFile::ForAll(goal, step) if is_shared => self.branches(goal, step),
            StepFile::ForAll(goal, step) => Step::ForAll(self.goal(goal), self.private(step), None),
            StepFile::Repeat(times, step) => Step::Repeat(self.figure(times), inner(self, step)),
            StepFile::Within(frames, step) => Step::Within(self.figure(frames), inner(self, step)),
            StepFile::Pause(frames) => Step::Pause(self.figure(frames)),
            StepFile::Believe(fact) => {
                let fact = self.loader.fact(fact, &mut self.variables);
                Step::Believe(self.meet(fact))
            }
            StepFile::Forget(pattern) => Step::Forget(self.goal(pattern)),
            StepFile::Fail(reason) => Step::Fail(self.term(reason)),
            StepFile::Role { .. } if is_shared => self.role(file),
            StepFile::Role { name, .. } => {
                self.loader.error(
                    name,
                    "a role can stand only in a team's body",
                    "put it in a `Team(…)` plan, and call that plan from here",
                );
                Step::Seq(Vec::new())
            }
            StepFile::Each(step) => {
                let step = self.private(step);
                self.loader.error_at(
                    self.place.clone(),
                    "`Each` can stand only in a team's body",
                    "here the step is one agent's already: remove `Each`",
                );
                Step::Seq(vec![step])
            }
        }
    }

    fn call(&mut self, text: &Text) -> Logic {
        let errors = self.loader.diagnostics.len();
        let call = self.term(text);
        if self.loader.diagnostics.len() == errors {
            self.check_call(text, &call.term);
            self.calls.push(call.clone());
        }
        call
    }

    /// Warns of a call's variable that stands nowhere else, and so is likely to be misspelt.
    pub(crate) fn warn_of_lone_variables(&mut self, head: &Term) {
        for call in &self.calls {
            call.term.any_variable(&mut |n| {
                let name = &self.variables.0[n as usize];
                if self.met.iter().filter(|&&met| met == n).count() == 1
                    && !name.starts_with('_')
                    && !head.any_variable(&mut |own| own == n)
                {
                    let help = suggest(
                        name,
                        self.variables.0.iter().filter(|other| *other != name && *other != "_"),
                        "other variables",
                    );
                    self.loader.warn(
                        call.place.clone(),
                        format!("`{name}` stands nowhere else in this plan, so it has no value"),
                        help,
                    );
                }
                false
            });
        }
    }

    /// Checks that a call names something, and so do the calls that a request or proposal holds.
    fn check_call(&mut self, text: &Text, call: &Term) {
        let Some(name) = call.name() else {
            if !matches!(call, Term::Var(_)) {
                self.loader.error(
                    text,
                    format!("`{call}` cannot be done"),
                    "name an action, a speech act or a plan",
                );
            }
            return;
        };
        match (self.library.callees(call), call.args()) {
            ([], args) => {
                let key = Key::new(name, args.len() as u32).to_string();
                let known = self.library.callees.keys().map(Key::to_string);
                let help = match name.as_str() {
                    "assemble" => "add `\"consa:protocols/formation.ron\"` to `uses`".to_owned(),
                    "auction_through" | "bid_through" => {
                        "add `\"consa:protocols/service.ron\"` to `uses`".to_owned()
                    }
                    _ => suggest(&key, known, "actions, acts and plans"),
                };
                self.loader.error(
                    text,
                    format!("there is no action, speech act or plan `{key}`"),
                    help,
                );
            }
            ([Callee::Act(_), ..], [hearers, rest @ ..]) => {
                if hearers.is_ground() && self.library.roster.group(hearers).is_none() {
                    let help = suggest(
                        &hearers.to_string(),
                        self.library.roster.names().iter().map(|name| name.as_str()),
                        "agents",
                    );
                    self.loader.error(
                        text,
                        format!("there is no agent or team called `{hearers}`"),
                        help,
                    );
                }
                if let ([inner], "request" | "propose") = (rest, name.as_str()) {
                    let inner = inner.split(word::jointly::name()).map_or(inner, |[plan]| plan);
                    self.check_call(text, inner);
                    if name == word::propose::name()
                        && !matches!(self.library.callees(inner), [] | [Callee::Team(_)])
                    {
                        self.loader.error(
                            text,
                            "only a team plan can be proposed",
                            "to have a teammate do something, use `request`",
                        );
                    }
                }
            }
            _ => {}
        }
    }
}
