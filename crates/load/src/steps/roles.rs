//! Compiling roles, and the steps that one member takes.

use std::collections::BTreeSet;

use consa_logic::{Term, term};
use consa_mind::{Logic, NodeId, Role, Seats, Step, variable, word};

use super::Steps;
use crate::file::StepFile;
use crate::{Text, suggest};

impl<'f> Steps<'_, 'f> {
    /// A role for everyone, which goes by the name of its work.
    pub(super) fn unnamed_role(&mut self, does: &'f StepFile) -> Box<Role> {
        let does = self.private(does);
        let name = match &self.library.nodes[does.index()].step {
            Step::Do(call) => call.term.clone(),
            Step::Achieve(goal) => word::achieve(&goal.term),
            _ => term!("own_part"),
        };
        let (actor, by, needs, cost, fulfilled, after, relies_on, keep, overdue) =
            Default::default();
        Box::new(Role {
            name,
            seats: Seats::Everyone,
            least: 0,
            actor,
            by,
            needs,
            cost,
            exclusive: false,
            once: false,
            fulfilled,
            after,
            relies_on,
            keep,
            overdue,
            does,
        })
    }

    /// One member's step. Anyone who is not believed unable or unwilling may be an unknown actor.
    pub(super) fn by(&mut self, who: &Text, does: &'f StepFile) -> Step {
        let named = Term::atom(&who.value);
        let actor = match self.library.roster.id(&named) {
            Some(_) => named,
            None => self.term(who).term,
        };
        if !matches!(actor, Term::Var(_)) && self.library.roster.id(&actor).is_none() {
            let known = self.library.roster.names().iter().map(|name| name.as_str());
            let help = suggest(&who.value, known, "agents");
            self.loader.error(who, format!("there is no agent called `{}`", who.value), help);
        } else if [variable::ME, variable::WHO, variable::TEAM].contains(&actor) {
            let help = "name an agent, or write `Leader`, or a variable of your own for whoever it turns out to be";
            self.loader.error(who, format!("`{}` does not say which member acts", who.value), help);
        }
        let role = self.unnamed_role(does);
        let unable = term!("~", word::can(variable::WHO, &role.name));
        let unwilling = word::declines(variable::WHO, variable::LEADER, &role.name);
        let able = term!(",", term!("\\+", unable), term!("\\+", unwilling));
        let needs = Some(Logic { term: able, place: self.loader.place(who) });
        self.has_turns = true;
        Step::Role(Box::new(Role {
            seats: Seats::Count(1),
            least: 1,
            actor: Some(actor),
            needs,
            ..*role
        }))
    }

    pub(super) fn role(&mut self, file: &'f StepFile) -> Step {
        let StepFile::Role {
            name,
            holders,
            least,
            by,
            needs,
            cost,
            exclusive,
            once,
            fulfilled,
            after,
            relies_on,
            keep,
            overdue,
            does,
        } = file
        else {
            unreachable!("only roles come here")
        };
        let seats = match holders {
            Some(holders) if holders.value == "all" => Seats::Rest,
            _ => Seats::Count(self.whole(holders, 1).unwrap_or(1) as usize),
        };
        let (usual, most) = if let Seats::Count(count) = seats {
            (count, count as u32)
        } else {
            (1, 1_000_000_000)
        };
        let least =
            least.as_ref().map_or(usual, |least| self.loader.whole(least, 0..=most) as usize);
        for text in by
            .iter()
            .chain(needs)
            .filter(|text| !text.value.contains("Who") && text.value.contains(char::is_uppercase))
        {
            self.loader.warn(
                self.loader.place(text),
                "this says nothing of `Who`".to_owned(),
                "in a role, the candidate is `Who`; `Me` is whoever is judging",
            );
        }
        let keep = keep.iter().map(|constraint| self.goal(constraint)).collect();
        let (by, needs, cost, overdue) = (
            self.condition(by),
            self.condition(needs),
            self.quantity(cost),
            self.whole(overdue, 0),
        );
        let fulfilled = self.condition(fulfilled);
        let title = if self.is_in_lane { self.term(name).term } else { Term::atom(&name.value) };
        let does = self.private(does);
        // The role's own node is the next to be added.
        let node = NodeId::at(self.library.nodes.len());
        self.roles.push((node, name, [after, relies_on]));
        self.once = self.once.or(once.then_some(name));
        self.in_lanes.extend(self.is_in_lane.then_some(node));
        let (name, exclusive) = (title, exclusive.unwrap_or(true));
        Step::Role(Box::new(Role {
            name,
            seats,
            least,
            actor: None,
            by,
            needs,
            cost,
            exclusive,
            once: *once,
            fulfilled,
            after: Vec::new(),
            relies_on: Vec::new(),
            keep,
            overdue,
            does,
        }))
    }

    /// Resolves the names of the roles that each role depends on, and refuses a cycle of them.
    pub(super) fn link_roles(&mut self) {
        let mut edges: Vec<(NodeId, NodeId)> = Vec::new();
        for (node, _, lists) in self.roles.clone() {
            let [after, relies_on] = lists.map(|names| {
                names.iter().filter_map(|name| self.provider(node, name, &mut edges)).collect()
            });
            if let Step::Role(role) = &mut self.library.nodes[node.index()].step {
                (role.after, role.relies_on) = (after, relies_on);
            }
        }
    }

    fn provider(
        &mut self,
        dependant: NodeId,
        name: &Text,
        edges: &mut Vec<(NodeId, NodeId)>,
    ) -> Option<NodeId> {
        let named: Vec<NodeId> = self
            .roles
            .iter()
            .filter(|role| role.1.value == name.value)
            .map(|role| role.0)
            .collect();
        let [provider] = named[..] else {
            let (count, help) = match named.len() {
                0 => (
                    "no role",
                    suggest(&name.value, self.roles.iter().map(|role| &role.1.value), "roles"),
                ),
                _ => ("more than one role", "give them different names".to_owned()),
            };
            self.loader.error(name, format!("this plan has {count} called `{}`", name.value), help);
            return None;
        };
        if self.in_lanes.contains(&provider) {
            let message = format!("`{}` stands in a `ForAll`, so it is many roles", name.value);
            self.loader.error(name, message, "put the steps that must wait after it in a `Seq`");
            return None;
        }
        let (mut reached, mut pending) = (BTreeSet::new(), vec![provider]);
        while let Some(role) = pending.pop() {
            if reached.insert(role) {
                pending.extend(edges.iter().filter(|edge| edge.0 == role).map(|edge| edge.1));
            }
        }
        if reached.contains(&dependant) {
            self.loader.error(
                name,
                format!("a cycle of role dependencies: `{}` leads back to this role", name.value),
                "remove one of the dependencies",
            );
            return None;
        }
        edges.push((dependant, provider));
        Some(provider)
    }
}
