//! A member's own judgement of whether it has what its role needs.

use consa_logic::{BeliefBase, Key, Proof, Reasoner, Stop, Term, Topics, sym, term};

use super::role::Post;
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::program::refute::is_refuted;
use crate::{AgentId, variable};

impl Turn<'_> {
    /// What a role needs of a member.
    fn needs_of(&self, post: &Post, member: AgentId) -> Option<Term> {
        let needs = &self.library.role(post.node).needs.as_ref()?.term;
        // Beside `Who`, `Me` is the one who gives the role out, as in `Who \= Me`.
        let names_holder = needs.any_variable(&mut |n| Term::Var(n) == variable::WHO);
        let needs = needs
            .rewrite(&mut |it| (names_holder && *it == variable::ME).then_some(variable::LEADER));
        let mut env = post.env.clone();
        env.unify(&variable::WHO, &self.name(member));
        Some(env.resolve(&needs).canonical())
    }

    /// Whether the agent believes that a member lacks what a role needs.
    pub(super) fn is_known_unfit(&self, post: &Post, member: AgentId) -> Result<bool, Stop> {
        self.needs_of(post, member)
            .map_or(Ok(false), |needs| is_refuted(self.library, self.reasoner(), &needs))
    }

    /// Remembers for a while which of these holders have found that they lack what a role needs, so
    /// that they are not given job after job that needs the same.
    pub(super) fn note_refusals(&mut self, post: &Post, failed: &[AgentId]) {
        for &holder in failed {
            let part =
                self.joint(post.joint).replica.progress.part(holder, post.node, &post.rounds);
            let is_unfit = matches!(part, Some(Err(cause)) if cause.name() == Some(sym!("unfit")));
            if let Some(refusal) = self.refusal(post, holder).filter(|_| is_unfit) {
                self.conclude(refusal);
            }
        }
    }

    /// Whether a member has lately found that it lacks what this role needs.
    pub(super) fn has_lately_refused(&self, post: &Post, member: AgentId) -> bool {
        let mut refusals = self.beliefs.of(Key::new(sym!("refused"), 3)).peekable();
        refusals.peek().is_some()
            && self.refusal(post, member).is_some_and(|it| refusals.any(|held| held.fact == it))
    }

    fn refusal(&self, post: &Post, member: AgentId) -> Option<Term> {
        let needs = self.needs_of(post, member)?.map_variables(&mut |_| term!("something"));
        Some(term!("refused", self.name(member), term!("achieve", needs), term!("unable")))
    }

    /// Why this member cannot take its role or go on in it: it believes the role's `needs` false,
    /// or the grounds on which it believed them have gone. Not to know is no reason.
    pub(super) fn unfitness(&mut self, post: &Post, scope: &Scope) -> Result<Option<Term>, Stop> {
        let role = self.library.role(post.node);
        let is_judged = role.title().is_some() && !self.teamwork(post.joint).basic;
        let Some(written) = role.needs.as_ref().filter(|_| is_judged) else { return Ok(None) };
        let (key, changed) = (fitness_key(post, scope), self.changed | self.beliefs.topics());
        let had_grounds = match self.recall(key) {
            Some(&State::Fit(topics, _)) if !topics.meets(changed) => {
                self.state.watch |= topics;
                return Ok(None);
            }
            Some(&State::Fit(_, had_grounds)) => had_grounds,
            _ => false,
        };
        let needs = self.needs_of(post, self.me).expect("the role has needs");
        let (topics, program) = (self.library.program.topics(&needs), &self.library.program);
        // That it holds this very role is not held against it.
        let checkpoint = self.beliefs.checkpoint();
        if topics.meets(Topics::of(Key::new(sym!("holds"), 2))) {
            let holds = term!("holds", Term::Var(0), self.title_of(post));
            self.beliefs.withdraw(program, &holds, |_| true);
        }
        let reasoner = self.reasoner();
        let judged = reasoner.explaining().best(&needs, &needs).and_then(|proved| {
            let is_unfit = proved.is_none()
                && (had_grounds
                    || is_refuted(self.library, reasoner, &needs)?
                        && !self.is_left_out(post, &needs)?);
            Ok((proved, is_unfit))
        });
        self.beliefs.roll_back(program, checkpoint);
        let (proved, is_unfit) = judged.map_err(|stop| written.locate(stop))?;
        // A reading that lapses leaves the matter unknown.
        let may_lapse =
            |fact| Key::of(fact).and_then(|key| program.changing(key)?.lapses).is_some();
        let has_grounds = proved.as_ref().is_some_and(|answer| {
            Proof::data(&answer.proofs).iter().all(|datum| !may_lapse(&datum.fact))
        });
        self.remember(key, scope, State::Fit(topics, has_grounds));
        self.state.watch |= topics;
        Ok(is_unfit.then(|| term!("unfit", needs)))
    }

    /// Whether this member is a recruit whom the rules alone rule out, as they may any outsider.
    fn is_left_out(&self, post: &Post, needs: &Term) -> Result<bool, Stop> {
        let mut plans = self.lineage(post.joint).into_iter().filter_map(|id| self.find_joint(id));
        let blank = BeliefBase::new(self.beliefs.owner());
        Ok(plans.any(|joint| joint.replica.recruits.has(self.me))
            && is_refuted(self.library, Reasoner { beliefs: &blank, ..self.reasoner() }, needs)?)
    }

    /// Whether the member has yet to judge the role at all.
    pub(super) fn is_offered(&self, post: &Post, scope: &Scope) -> bool {
        !self.state.memos.contains_key(&fitness_key(post, scope))
    }
}

fn fitness_key(post: &Post, scope: &Scope) -> u64 {
    mix(scope.key_of(post.node), part::FITNESS)
}
