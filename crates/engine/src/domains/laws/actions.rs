//! The actions that a world file defines.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Reader, Text, plan_variables, suggest};
use consa_logic::{Bindings, Cause, Frame, Key, Stop, Term, sym, term};
use consa_mind::{Action, AgentId, Logic, Percept, Quantity, variable, word};
use serde::Deserialize;

use super::change::Changer;
use crate::domains::host::Hosted;
use crate::world::components::{Id, Percepts, Skill, Skills};
use crate::world::luck::Luck;
use crate::world::setup::Setup;
use crate::world::truth::{Truth, closed};

/// An entry of `actions`.
#[derive(Deserialize)]
#[serde(rename = "Action", deny_unknown_fields)]
pub struct ActionFile {
    head: Text,
    requires: Option<Text>,
    #[serde(default)]
    effects: Vec<Text>,
    #[serde(default)]
    maybe: Vec<MaybeFile>,
    chance: Option<Text>,
    takes: Option<Text>,
    utility: Option<Text>,
    seen_by: Option<Text>,
    noticed: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Maybe", deny_unknown_fields)]
struct MaybeFile {
    chance: Text,
    effects: Vec<Text>,
}

#[derive(Resource)]
pub(super) struct Actions(pub(super) Arc<[Law]>);

/// What really happens when an action is done.
pub(super) struct Law {
    /// The action as minds know it.
    pub(super) action: Action,
    pub(super) written: Text,
    /// Groups of effects, each with its chance. The first is certain.
    effects: Vec<(Option<Quantity>, Vec<Logic>)>,
    chance: Option<Quantity>,
    /// Who sees it done, apart from its actor.
    seen_by: Option<Logic>,
    noticed: Option<Quantity>,
}

impl Law {
    pub(super) fn compile(file: &ActionFile, loader: &mut Loader) -> Self {
        let mut variables = plan_variables();
        let head = loader.term(&file.head, &mut variables).term;
        let requires = loader.condition(file.requires.as_ref(), &mut variables);
        let bound = variables.0.len() as u32;
        let mut effects = Vec::new();
        for (chance, texts) in [(None, &file.effects)]
            .into_iter()
            .chain(file.maybe.iter().map(|maybe| (Some(&maybe.chance), &maybe.effects)))
        {
            let chance = chance.map(|chance| loader.chance(chance, &mut variables));
            effects.push((
                chance,
                texts.iter().map(|text| loader.fact(text, &mut variables)).collect::<Vec<_>>(),
            ));
        }
        for effect in effects.iter().flat_map(|(_, effects)| effects) {
            let (removed, added): (Vec<_>, Vec<_>) = effect
                .term
                .operands(sym!(","))
                .into_iter()
                .partition(|literal| literal.name() == Some(sym!("~")));
            let removed = removed.into_iter().filter_map(Key::of);
            loader.removals.extend(removed.map(|key| (key.positive(), effect.place.clone())));
            if let Some(loose) = added.into_iter().map(Term::variables).find(|&count| count > bound)
            {
                let (name, known) =
                    (&variables.0[loose as usize - 1], &variables.0[..bound as usize]);
                loader.error_at(
                    effect.place.clone(),
                    format!("`{name}` gets no value from the action's head or precondition"),
                    suggest(name, known, "variables"),
                );
            }
        }
        let chance = file.chance.as_ref().map(|chance| loader.chance(chance, &mut variables));
        let [takes, utility] = [(&file.takes, Reader::Physics), (&file.utility, Reader::Mind)].map(
            |(text, reader)| {
                loader.for_reader(reader, |loader| {
                    Some(loader.quantity(text.as_ref()?, &mut variables))
                })
            },
        );
        let seen_by = loader.condition(file.seen_by.as_ref(), &mut variables);
        let noticed = file.noticed.as_ref().map(|chance| loader.chance(chance, &mut variables));
        if let (Some(chance), None) = (&file.noticed, &seen_by) {
            loader.error(chance, "nobody is there to notice", "say who sees it, with `seen_by`");
        }
        let hoped = effects
            .iter()
            .flat_map(|(_, effects)| effects)
            .flat_map(|effect| effect.term.operands(sym!(",")))
            .cloned()
            .collect();
        let action = Action {
            head,
            variables: variables.0.len() as u32,
            requires,
            effects: hoped,
            utility,
            takes,
        };
        Self { action, written: file.head.clone(), effects, chance, seen_by, noticed }
    }

    /// The skill's result and its effects, once it has taken its time. The precondition is
    /// judged then, so that of two agents who reach for one thing, one gets it.
    fn resolve(
        &self,
        skill: &Skill,
        (agent, index): (AgentId, u32),
        setup: &Setup,
        truth: &Truth,
        luck: Luck,
        now: Frame,
    ) -> Result<Option<Outcome>, Stop> {
        let Some((env, is_possible)) = self.bind(&skill.action, agent, setup, truth, now)? else {
            return Ok(Some(Err(word::inapplicable(&skill.action))));
        };
        let figure = |quantity| figure(quantity, &env, setup, truth, now);
        if !is_possible {
            let requires =
                self.action.requires.as_ref().map_or(term!("true"), |it| env.resolve(&it.term));
            // The cause is the fact that is in the way, or else the first that is wanting.
            let (unmet, found) =
                truth.shortfall(setup, &requires, now).unwrap_or((requires, Vec::new()));
            let in_the_way = found.into_iter().next().filter(|_| unmet.name() == Some(sym!("\\+")));
            return Ok(Some(Err(in_the_way.unwrap_or_else(|| term!("\\+", unmet)).canonical())));
        } else if f64::from(now.since(skill.started) + 1) < figure(&self.action.takes)? {
            return Ok(None);
        } else if !luck.happens(figure(&self.chance)?, "tabletop.action", now, [agent.0, index, 0])
        {
            return Ok(Some(Err(term!("bad_luck"))));
        }
        self.deed((&env, true), (agent, index), setup, truth, luck, now).map(|it| Some(Ok(it)))
    }

    /// Its variables for one doing of it, if the head fits, and whether its precondition holds.
    fn bind(
        &self,
        action: &Term,
        agent: AgentId,
        setup: &Setup,
        truth: &Truth,
        now: Frame,
    ) -> Result<Option<(Bindings, bool)>, Stop> {
        let mut env = Bindings::new(self.action.variables);
        env.unify(&variable::ME, &setup.library.roster.name(agent).into());
        if !env.unify_foreign(&self.action.head, action) {
            return Ok(None);
        }
        let requires = self.action.requires.as_ref();
        let is_possible = requires.map_or(Ok(true), |it| truth.bind(setup, it, &mut env, now))?;
        Ok(Some((env, is_possible)))
    }

    /// What comes of its being done. If it was not possible, and a host has done it all the same, then an
    /// effect that needs a value from the precondition is left out.
    fn deed(
        &self,
        (env, is_possible): (&Bindings, bool),
        (agent, index): (AgentId, u32),
        setup: &Setup,
        truth: &Truth,
        luck: Luck,
        now: Frame,
    ) -> Result<Deed, Stop> {
        let figure = |quantity| figure(quantity, env, setup, truth, now);
        let requires = self.action.requires.as_ref().filter(|_| !is_possible);
        let unmet = requires.map(|it| env.resolve(&it.term));
        let mut is_unmet = |n| unmet.as_ref().is_some_and(|it| it.any_variable(&mut |m| m == n));
        let mut literals = Vec::new();
        for (group, (chance, effects)) in (1..).zip(&self.effects) {
            let happens =
                luck.happens(figure(chance)?, "tabletop.action", now, [agent.0, index, group]);
            for effect in effects.iter().filter(|_| happens) {
                let stated = setup.library.sums.resolve(&effect.term, env);
                if stated.is_err() && !is_possible {
                    continue;
                }
                for literal in
                    stated.map_err(|cause| effect.locate(cause.into()))?.operands(sym!(","))
                {
                    if literal.any_variable(&mut is_unmet) {
                        continue;
                    } else if !literal.is_ground() && literal.name() != Some(sym!("~")) {
                        return Err(effect.locate(Cause::Unbound("an effect".to_owned()).into()));
                    }
                    literals.push(literal.clone());
                }
            }
        }
        let mut witnesses = Vec::new();
        if let Some(seen_by) = &self.seen_by {
            let goal =
                term!(",", term!("agent", variable::WHO), closed(&env.resolve(&seen_by.term)));
            let found = truth
                .reasoner(setup, now)
                .all(&variable::WHO, &goal)
                .map_err(|stop| seen_by.locate(stop))?;
            witnesses.extend(found.iter().filter_map(|who| setup.library.roster.id(&who.instance)));
            let noticed = figure(&self.noticed)?;
            witnesses.retain(|&witness| {
                witness != agent
                    && luck.happens(noticed, "tabletop.witness", now, [agent.0, index, witness.0])
            });
        }
        Ok(Deed { action: env.resolve(&self.action.head).canonical(), literals, witnesses })
    }
}

/// A time or a chance, which is 1 if it is not given.
fn figure(
    quantity: &Option<Quantity>,
    env: &Bindings,
    setup: &Setup,
    truth: &Truth,
    now: Frame,
) -> Result<f64, Stop> {
    let value = quantity.as_ref().map_or(Ok(Some(1.0)), |it| truth.figure(setup, it, env, now));
    value.map(Option::unwrap_or_default)
}

impl Actions {
    fn law_of(&self, action: &Term) -> Option<&Law> {
        self.0.iter().find(|law| Key::of(&law.action.head) == Key::of(action))
    }
}

/// What was done, or why it failed.
type Outcome = Result<Deed, Term>;

struct Deed {
    action: Term,
    literals: Vec<Term>,
    witnesses: Vec<AgentId>,
}

impl Deed {
    /// Makes its effects so. An agent perceives what its own action does, and so does whoever sees it done.
    fn take_effect(
        self,
        agent: AgentId,
        changer: &mut Changer<'_>,
        eyes: &mut Query<&mut Percepts>,
    ) {
        let (name, now) = (changer.agents.name(agent), changer.log.now);
        let literals = Vec::from_iter(self.literals.iter().map(|literal| changer.make_so(literal)));
        for seer in self.witnesses.into_iter().chain([agent]) {
            let Ok(mut percepts) = eyes.get_mut(changer.agents.entity(seer)) else { continue };
            let deed = (seer != agent).then(|| word::acted(name, &self.action));
            percepts.0.extend(deed.iter().chain(&literals).map(|literal| {
                match literal.split(sym!("~")) {
                    Some([pattern]) if !pattern.is_ground() => Percept::Gone(pattern.clone()),
                    _ => Percept::glimpse(literal.clone(), now),
                }
            }));
        }
    }
}

/// Gives its effects to each action that a host has done.
pub(super) fn credit(
    (actions, hosted): (Res<Actions>, Res<Hosted>),
    mut changer: Changer<'_>,
    mut eyes: Query<&mut Percepts>,
) {
    let (now, luck, setup) = (changer.log.now, *changer.luck, changer.setup.clone());
    for deeds in hosted.done.chunk_by(|a, b| a.0 == b.0) {
        for (index, &(agent, ref action)) in (0..).zip(deeds) {
            let (Some(law), truth) = (actions.law_of(action), &*changer.truth) else { continue };
            let deed = law.bind(action, agent, &setup, truth, now).and_then(|bound| {
                let deed = |(env, is_possible)| {
                    law.deed((&env, is_possible), (agent, index), &setup, truth, luck, now)
                };
                bound.map(deed).transpose()
            });
            if let Some(Some(deed)) = changer.halt.unless(deed, &setup, action, now) {
                deed.take_effect(agent, &mut changer, &mut eyes);
            }
        }
    }
}

/// Agents act in an order that is drawn for each frame, each on the state that those before it left.
pub(super) fn act(
    actions: Res<Actions>,
    mut changer: Changer<'_>,
    mut bodies: Query<(&mut Skills, &Id)>,
    mut eyes: Query<&mut Percepts>,
) {
    if actions.0.is_empty() {
        return;
    }
    let (now, luck, setup) = (changer.log.now, *changer.luck, changer.setup.clone());
    let law_of = |skill: &Skill| actions.law_of(&skill.action);
    let busy = bodies.iter().filter(|(skills, _)| skills.0.iter().any(|it| law_of(it).is_some()));
    for (agent, entity) in luck.in_turn(now, changer.agents.among(busy.map(|(_, id)| *id))) {
        let Ok((mut skills, _)) = bodies.get_mut(entity) else { continue };
        for (index, skill) in (0..).zip(&mut skills.0) {
            let Some(law) = law_of(skill).filter(|_| changer.agents.is_alive(agent)) else {
                continue;
            };
            let outcome = law.resolve(skill, (agent, index), &setup, &changer.truth, luck, now);
            let Some(Some(outcome)) = changer.halt.unless(outcome, &setup, &skill.action, now)
            else {
                continue;
            };
            let (name, result) =
                (changer.agents.name(agent), outcome.as_ref().map(|it| &it.action));
            skill.finish(result.cloned().map_err(Term::clone), name, &mut changer.log);
            if let Ok(deed) = outcome {
                deed.take_effect(agent, &mut changer, &mut eyes);
            }
        }
    }
}
