//! What an agent could prove at a frame, and if it could not, which condition was missing.

use consa_logic::{
    Answer, Belief, BeliefBase, Bindings, Frame, Key, Origin, Reasoner, Strength, Sym, Term,
    is_built_in, sym, term,
};
use consa_mind::ProofStep;
use itertools::Itertools;

use crate::decisions::Decided;
use crate::log::{Step, What};
use crate::story::{Link, LinkId};
use crate::terms::{fits, mentions, read};
use crate::why::Question;

/// How many rules deep a missing condition is sought, and how many instances of a thing are listed.
const MAX_RULES: usize = 4;
pub(crate) const MAX_LISTED: usize = 3;

impl Question<'_, '_> {
    /// The agent's beliefs, put together again from the log.
    fn beliefs(&self) -> BeliefBase {
        let (mut base, program) = (BeliefBase::new(self.me()), &self.story.words.library.program);
        let held = self
            .story
            .beliefs
            .iter()
            .filter(|held| held.agent == self.agent && held.is_at(self.frame));
        for belief in held.map(|held| held.belief) {
            let origin = match (&belief.by, &belief.source) {
                (Some(by), Some(source)) => {
                    Origin::Told { by: Sym::new(by), source: Sym::new(source) }
                }
                _ => Origin::Perceived,
            };
            let strength =
                Strength::named(&Term::atom(&belief.strength)).unwrap_or(Strength::Medium);
            base.believe(
                program,
                Belief::new(read(&belief.fact), origin, Frame(belief.since)).at(strength),
            );
        }
        base
    }

    /// The best answer to a goal. One that cannot be judged counts as having none.
    pub(crate) fn answer(&self, goal: &Term) -> Option<Answer> {
        let (beliefs, goal) = (self.beliefs(), goal.canonical());
        let reasoner =
            Reasoner::new(&self.story.words.library.program, &beliefs, Frame(self.frame));
        reasoner.explaining().best(&goal, &goal).ok().flatten()
    }

    /// Why the agent believes a goal now or, if `is_ever`, at the last frame that it did.
    pub(crate) fn belief(&mut self, asked: &Term, is_ever: bool) -> Option<LinkId> {
        let own = || self.story.beliefs.iter().filter(|held| held.agent == self.agent);
        let mut fitting = own().filter(|held| fits(asked, &read(&held.belief.fact)));
        if let Some(held) = fitting.rfind(|held| is_ever || held.is_at(self.frame)) {
            // A reading that another outweighs is stored, but not believed.
            if is_ever || self.answer(&read(&held.belief.fact)).is_some() {
                return Some(held.link);
            }
        }
        let program = &self.story.words.library.program;
        let held =
            Vec::from_iter(own().filter(|_| is_ever).map(|held| (held, read(&held.belief.fact))));
        let has_disjunctions =
            held.iter().any(|(_, fact)| Key::of(fact) == Some(Key::disjunction()));
        let may_bear = program.sieve_for(asked);
        let bearing = held.iter().filter(|(_, fact)| has_disjunctions || may_bear(fact));
        let changes = bearing.flat_map(|(held, _)| [Some(held.from), held.until]).flatten();
        let frames = changes.chain([self.frame]).sorted().rev().dedup().collect_vec();
        frames.into_iter().find_map(|frame| self.at(frame).proof(asked))
    }

    fn proof(&mut self, goal: &Term) -> Option<LinkId> {
        let answer = self.answer(goal)?;
        let steps = ProofStep::of(&answer.proofs).into_iter().map(
            |ProofStep(depth, claim, strength, kind, detail)| {
                Step(depth, claim.to_string(), strength.to_string(), kind.to_owned(), detail)
            },
        );
        let links = self.story.prove(self.agent, self.frame, &steps.collect_vec());
        Some(match links[..] {
            [(only, _)] => only,
            _ => {
                let text = format!("finds that {}", self.story.words.of_term(&answer.instance));
                self.note(text, &answer.instance, links.into_iter().map(|(link, _)| link).collect())
            }
        })
    }

    /// Why the agent does not believe a goal, or if it does, why.
    pub(crate) fn lacks(&mut self, goal: &Term) -> LinkId {
        self.lacks_within(goal, MAX_RULES)
    }

    fn lacks_within(&mut self, goal: &Term, depth: usize) -> LinkId {
        if let Some(proof) = self.proof(goal) {
            return proof;
        }
        let goal = &self.first_failing(&goal.canonical());
        if let Some([unwanted]) = goal.split(sym!("\\+")) {
            let text = format!("needs it not to be so that {}", self.story.words.of_term(unwanted));
            let causes = self.proof(unwanted).into_iter().collect();
            return self.note(text, goal, causes);
        }
        let (library, key) = (self.story.words.library, Key::of(goal));
        let english = self.story.words.of_term(goal);
        if goal.split::<2>(sym!(";")).is_some() && depth > 0 {
            let ways = goal.operands(sym!(";")).into_iter().map(|way| {
                self.lacks_within(
                    way.split::<2>(sym!("->")).map_or(way, |[test, _]| test),
                    depth - 1,
                )
            });
            let causes = ways.collect();
            return self.note("finds none of these so".to_owned(), goal, causes);
        }
        let Some(key) = key.filter(|&key| !is_built_in(key)) else {
            return self.note(format!("finds that `{goal}` does not hold"), goal, Vec::new());
        };
        let mut causes = self.near_misses(goal);
        // Both read as "is lost", and a teammate that does not answer is only the second.
        if let Some([teammate]) = goal.split(sym!("lost"))
            && let Some(proof) = self.proof(&term!("absent", teammate))
        {
            return self.note(
                format!("has not been shown `{goal}`, but goes on without {teammate}"),
                goal,
                vec![proof],
            );
        }
        for rule in library.program.rules(key).iter().filter(|_| depth > 0) {
            let mut env = Bindings::new(rule.names.len() as u32);
            if env.unify_foreign(&rule.head, goal) {
                let body = env.resolve(&rule.body);
                let text = match self.answer(&body) {
                    Some(_) => {
                        format!("has the grounds for `{rule}`, but its conclusion does not stand")
                    }
                    None => format!("cannot use `{rule}`"),
                };
                let grounds = self.lacks_within(&body, depth - 1);
                causes.push(self.note(text, goal, vec![grounds]));
            }
        }
        let never = if causes.is_empty() {
            ": it has not perceived it, been told it or concluded it"
        } else {
            ""
        };
        self.note(format!("does not believe that {english}{never}"), goal, causes)
    }

    /// The first part of a conjunction that fails, with the values that those before it give.
    fn first_failing(&self, goal: &Term) -> Term {
        let (parts, mut env) = (goal.operands(sym!(",")), Bindings::new(goal.variables()));
        let mut so_far = term!("true");
        for part in parts {
            so_far = term!(",", so_far, part);
            let Some(answer) = self.answer(&so_far) else { return env.resolve(part) };
            env = Bindings::new(goal.variables());
            env.unify_foreign(&so_far, &answer.instance);
        }
        goal.clone()
    }

    /// How the agent came close: a contrary or dropped belief, a lost message, a teammate's silence.
    fn near_misses(&mut self, goal: &Term) -> Vec<LinkId> {
        let contrary = goal.split(sym!("~")).map_or_else(|| term!("~", goal), |[so]| so.clone());
        let mut causes = Vec::from_iter(goal.is_ground().then(|| self.proof(&contrary)).flatten());
        let fitting = self.story.beliefs.iter().filter(|held| held.from <= self.frame);
        let (own, others): (Vec<_>, Vec<_>) = fitting
            .filter(|held| fits(goal, &read(&held.belief.fact)))
            .partition(|held| held.agent == self.agent);
        let knowers =
            others.iter().filter(|held| held.is_at(self.frame)).unique_by(|held| held.agent);
        let knowers = knowers.take(MAX_LISTED).map(|held| (held.link, false)).collect_vec();
        if let Some((link, until)) =
            own.last().map(|held| (held.link, held.until.filter(|&it| it <= self.frame)))
        {
            let text = if until.is_some() {
                "stopped believing it"
            } else {
                "has a reading that outweighs it"
            };
            let frame = until.unwrap_or(self.frame);
            causes.push(self.at(frame).note(text.to_owned(), goal, vec![link]));
        } else if !knowers.is_empty() {
            let untold = self.note(
                "has not heard it from those who believe it".to_owned(),
                goal,
                Vec::new(),
            );
            let reasons = self
                .unheard(goal)
                .into_iter()
                .chain(self.silences(goal, None))
                .map(|link| (link, true));
            self.story.links[untold].causes =
                knowers.into_iter().chain(reasons.collect_vec()).collect();
            causes.push(untold);
        } else {
            // A teammate may have told what it had only by a rule.
            causes.extend(self.unheard(goal));
        }
        causes
    }

    /// The messages about a term that were meant for the agent, and have not reached it.
    pub(crate) fn unheard(&mut self, asked: &Term) -> Vec<LinkId> {
        let mut waiting = Vec::<(u64, &str)>::new();
        for entry in self.story.log.entries.iter().take_while(|entry| entry.frame <= self.frame) {
            let (message, fate) = match &entry.what {
                What::Said { to, message, content, asides, .. }
                    if to.iter().any(|it| it == self.agent) =>
                {
                    let is_about =
                        asides.iter().chain([content]).any(|said| mentions(asked, &read(said)));
                    waiting.extend(is_about.then_some((*message, "not yet sent")));
                    continue;
                }
                What::Heard { message, .. } if entry.agent == self.agent => {
                    waiting.retain(|(sent, _)| sent != message);
                    continue;
                }
                What::Transmitted { to, message: Some(message), fate } if to == self.agent => {
                    (message, fate.as_str())
                }
                What::Expired { to, message } if to == self.agent => (message, "expired"),
                _ => continue,
            };
            waiting
                .iter_mut()
                .filter(|(sent, _)| sent == message)
                .for_each(|(_, last)| *last = fate);
        }
        let notes = waiting.into_iter().take(MAX_LISTED).map(|(message, fate)| {
            let fate = if ["carried", "duplicated"].contains(&fate) { "on its way" } else { fate };
            let link = self.note(
                format!("has not received this ({})", fate.replace('_', " ")),
                asked,
                Vec::new(),
            );
            self.story.links[link].causes.push((self.story.messages[&message], false));
            link
        });
        notes.collect()
    }

    /// The latest choices not to speak of a term, by one agent or by any.
    pub(crate) fn silences(&mut self, asked: &Term, of: Option<&str>) -> Vec<LinkId> {
        let earlier = self.story.log.entries.iter().rev().filter(|entry| entry.frame <= self.frame);
        let silent = earlier
            .filter(|entry| of.is_none_or(|agent| agent == entry.agent))
            .filter_map(|entry| {
                let (words, is_about) =
                    (&self.story.words, |term: &str| mentions(asked, &read(term)));
                let (choice, policy, figures) = match &entry.what {
                    What::Weighed(it)
                        if !it.speak
                            && (is_about(&it.about)
                                || is_about(&format!(
                                    "ended(({}), {}, ({}))",
                                    it.plan, it.occasion, it.about
                                )) && asked.name() == Some(sym!("ended"))
                                || it.occasion != "report" && is_about(&it.plan)) =>
                    {
                        (
                            words.weighed(it),
                            &it.policy,
                            [
                                ("gain", it.gain),
                                ("cost", it.cost),
                                ("cost of waiting", it.wait_cost),
                            ],
                        )
                    }
                    What::Appraised(it) if !it.argue && is_about(&it.claim) => (
                        words.appraised(it),
                        &it.policy,
                        [("benefit", it.benefit), ("cost", it.cost), ("", None)],
                    ),
                    _ => return None,
                };
                let figures = figures.iter().filter_map(|(name, value)| {
                    Some(format!(", {name} {}", words.of_term(&(*value)?.into())))
                });
                let decided = Decided::of(entry, words).filter(|it| it.rule.is_some());
                let figures = figures.collect::<String>();
                let text = decided.map_or_else(
                    || format!("weighs {choice}, and keeps silent (policy {policy}{figures})"),
                    |it| it.sentence(),
                );
                Some(Link { frame: entry.frame, agent: &entry.agent, text, ..Link::default() })
            });
        silent.take(MAX_LISTED).collect_vec().into_iter().map(|link| self.story.add(link)).collect()
    }
}
