//! Arguments about teamwork itself. The warrants are the prelude's; the facts that they apply
//! to come from a plan's role structure, never from a world's author.

use consa_logic::{Belief, Origin, Stop, Strength, Term, term};

use crate::interpreter::turn::Turn;
use crate::wire::argument::Argument;
use crate::{JointId, NodeId, Outcome, Step, variable};

impl Turn<'_> {
    /// The named roles without which a step cannot succeed.
    fn required_roles(&self, node: NodeId) -> Vec<NodeId> {
        match &self.library.node(node).step {
            Step::Role(role) if role.title().is_some() => vec![node],
            Step::Seq(steps) => steps.iter().flat_map(|&step| self.required_roles(step)).collect(),
            Step::Together(needed, steps) if *needed == steps.len() => {
                steps.iter().flat_map(|&step| self.required_roles(step)).collect()
            }
            Step::Within(_, step) | Step::If(_, step, None) => self.required_roles(*step),
            _ => Vec::new(),
        }
    }

    /// Each holder whose part the plan cannot do without, with its role. If there are any, the
    /// plan is an AND combination of them.
    fn required_parts(&self, id: JointId) -> Vec<(crate::AgentId, NodeId)> {
        let replica = &self.joint(id).replica;
        let mut parts = Vec::new();
        for node in self.required_roles(self.library.plans[replica.plan].body) {
            let cast = replica
                .progress
                .cast(node, &Default::default())
                .filter(|cast| cast.holders.len() <= self.library.role(node).least);
            parts.extend(
                cast.iter().flat_map(|cast| cast.holders.iter()).map(|&holder| (holder, node)),
            );
        }
        parts
    }

    /// The argument that a plan's roles have brought it to its end. It is only as strong as an
    /// assumption if any holder's success was assumed.
    pub(crate) fn argument_from_roles(&self, id: JointId, outcome: Outcome) -> Option<Argument> {
        let joint = self.joint(id);
        let (plan, is_and) = (&joint.replica.head, !self.required_parts(id).is_empty());
        let facts = match outcome {
            _ if !self.teamwork(id).has_roles || !plan.is_ground() => return None,
            Outcome::Achieved if is_and => {
                [term!("achieved", plan), term!("all_roles_fulfilled", plan)]
            }
            Outcome::Achieved => [term!("achieved", plan), term!("some_role_fulfilled", plan)],
            _ if is_and => return None,
            _ => [term!("unachievable", plan), term!("all_roles_unachievable", plan)],
        };
        Some(Argument::chain(
            self.me,
            &facts,
            joint
                .rare()
                .assumed
                .iter()
                .map(|(_, datum)| datum.strength)
                .min()
                .unwrap_or(Strength::High),
        ))
    }

    /// Believes the plan's role structure, and how the agent's own parts stand, for as long as
    /// its end is open to argument.
    pub(crate) fn know_roles(&mut self, id: JointId) -> Result<(), Stop> {
        let (replica, parts) = (&self.joint(id).replica, self.required_parts(id));
        let plan = &replica.head;
        let mut facts = vec![if parts.is_empty() {
            term!("or_combination", plan)
        } else {
            term!("and_combination", plan)
        }];
        for (holder, node) in parts {
            let (name, role) = (self.name(holder), &self.library.role(node).name);
            facts.push(term!("holder", &name, role, plan));
            if holder == self.me {
                let fulfilled = term!("fulfilled", name, role, plan);
                let mut env = self.joint_bindings(id);
                env.unify(&variable::WHO, &self.name(self.me));
                let is_done = match (
                    replica.progress.part(holder, node, &Default::default()),
                    &self.library.role(node).fulfilled,
                ) {
                    (None, Some(fulfilled)) => fulfilled.bind(self.reasoner(), &mut env)?,
                    (part, _) => matches!(part, Some(Ok(_))),
                };
                facts.push(if is_done { fulfilled } else { term!("~", fulfilled) });
            }
        }
        for fact in facts {
            self.believe(Belief::new(fact, Origin::Concluded, self.now).at(Strength::High));
        }
        self.joint_mut(id).knows_roles = true;
        Ok(())
    }

    /// Forgets all that was believed of one attempt at a plan's roles.
    pub(crate) fn forget_roles(&mut self, plan: &Term) {
        let (who, role) = (Term::Var(0), Term::Var(1));
        let facts = [
            term!("and_combination", plan),
            term!("or_combination", plan),
            term!("holder", &who, &role, plan),
            term!("fulfilled", who, role, plan),
            term!("all_roles_fulfilled", plan),
            term!("achieved", plan),
        ];
        for fact in facts.into_iter().flat_map(|fact| [term!("~", &fact), fact]) {
            self.beliefs.withdraw(
                &self.library.program,
                &term!(",", term!("defeated", &fact), fact),
                |_| true,
            );
        }
    }

    /// Withdraws the assumptions on which a holder was counted as done, if it has denied that.
    pub(crate) fn drop_denied_assumptions(&mut self, id: JointId) -> Result<(), Stop> {
        let plan = self.joint(id).replica.head.clone();
        for (holder, datum) in std::mem::take(&mut self.joint_mut(id).rare_mut().assumed) {
            if datum.strength < Strength::High
                && self.reasoner().holds(&term!(
                    "~",
                    term!("fulfilled", self.name(holder), Term::Var(0), &plan)
                ))?
            {
                self.beliefs.withdraw(&self.library.program, &datum.fact, |_| true);
            }
        }
        Ok(())
    }
}
