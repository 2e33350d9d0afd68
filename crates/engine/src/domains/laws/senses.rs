//! Who perceives what, and how reliably.

use consa_load::{Loader, Text, plan_variables};
use consa_logic::{Bindings, Frame, Stop, Strength, Term, Topics};
use consa_mind::{AgentId, Logic, Quantity, variable};
use serde::Deserialize;

use crate::world::luck::Luck;
use crate::world::setup::Setup;
use crate::world::truth::Truth;

/// An entry of `senses`.
#[derive(Deserialize)]
#[serde(rename = "Sense", deny_unknown_fields)]
pub struct SenseFile {
    fact: Text,
    when: Option<Text>,
    means: Option<Text>,
    chance: Option<Text>,
    wrong: Option<Text>,
    strength: Option<Text>,
}

/// While `when` holds, the agent `Me` has `fact` in view.
pub(super) struct Sensor {
    pub(super) fact: Logic,
    pub(super) when: Option<Logic>,
    /// What makes the fact so, if it is no fact of the state.
    pub(super) means: Option<Logic>,
    /// The chance, in each frame, of noticing something new.
    chance: Option<Quantity>,
    /// The chance that a reading is the opposite of the truth.
    pub(super) wrong: Option<Quantity>,
    pub(super) strength: Strength,
    /// Whether what it shows changes by degrees.
    pub(super) is_gauge: bool,
    variables: u32,
}

impl Sensor {
    pub(super) fn compile(file: &SenseFile, loader: &mut Loader) -> Self {
        let mut variables = plan_variables();
        let fact = match file.means {
            Some(_) => loader.fact(&file.fact, &mut variables),
            None => loader.goal(&file.fact, &mut variables),
        };
        let [when, means] =
            [&file.when, &file.means].map(|text| loader.condition(text.as_ref(), &mut variables));
        let key = consa_logic::Key::of(&fact.term);
        loader.sensed.extend(key);
        if key.is_none_or(|key| key.negative || consa_logic::is_reserved(key)) {
            loader.error(
                &file.fact,
                "a sense reports one predicate",
                "write it as in `at(Thing, Room)`, and put any conditions in `when`",
            );
        }
        let [chance, wrong] = [&file.chance, &file.wrong]
            .map(|text| text.as_ref().map(|text| loader.chance(text, &mut variables)));
        let strength =
            file.strength.as_ref().map_or(Strength::Medium, |text| loader.strength(text));
        let is_gauge = key.is_some_and(|key| loader.is_gauged(key));
        if let Some(text) = file.wrong.as_ref().or(file.means.as_ref()).filter(|_| is_gauge) {
            let help = "`wrong` and `means` are for a fact that is either so or not";
            loader.error(text, "a level or a place is read as it is", help);
        }
        let variables = variables.0.len() as u32;
        Self { fact, when, means, chance, wrong, strength, is_gauge, variables }
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = &Logic> {
        [&self.fact].into_iter().chain(&self.when).chain(&self.means)
    }

    pub(super) fn bindings(&self, agent: AgentId, setup: &Setup) -> Bindings {
        let mut env = Bindings::new(self.variables);
        env.unify(&variable::ME, &setup.library.roster.name(agent).into());
        env
    }

    /// All that some senses depend on.
    pub(super) fn topics_of(sensors: &[Self], setup: &Setup) -> Topics {
        let goals = sensors.iter().flat_map(Self::goals);
        goals.fold(Topics::NONE, |topics, goal| topics | setup.library.program.topics(&goal.term))
    }

    /// The sense's variables, for each way in which an agent has something in view.
    pub(super) fn viewpoints(
        &self,
        agent: AgentId,
        setup: &Setup,
        truth: &Truth,
        now: Frame,
    ) -> Result<Vec<Bindings>, Stop> {
        let env = self.bindings(agent, setup);
        let Some(when) = &self.when else { return Ok(vec![env]) };
        Ok(truth.bind_all(setup, when, &env, now)?.into_iter().map(|(_, env)| env).collect())
    }

    /// Whether an agent notices something new in this frame.
    pub(super) fn notices(
        &self,
        agent: AgentId,
        fact: &Term,
        env: &Bindings,
        (setup, truth): (&Setup, &Truth),
        (luck, now): (Luck, Frame),
    ) -> Result<bool, Stop> {
        let Some(chance) = &self.chance else { return Ok(true) };
        let chance = truth.figure(setup, chance, env, now)?.unwrap_or_default();
        Ok(luck.happens(chance, "tabletop.notice", now, Luck::index_of(fact, agent.0)))
    }
}
