//! An episode. Its minds, bodies and drivers borrow from it, so each call names its agent.

use std::sync::atomic::Ordering;

use consa::{Body, Control, Driver, Goal, Mind};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::guard::{Failure, guarded, interruptible};
use crate::term::{Term, read, value_of};

/// Its frames, digest and measures.
type Summary = (u32, String, Vec<(String, f64)>);

/// It is empty after a panic, which may have left it in any state.
#[pyclass(module = "consa._core")]
pub(crate) struct Episode(Option<consa::Episode>);

impl Episode {
    pub(crate) fn of(episode: consa::Episode) -> Self {
        Self(Some(episode))
    }

    /// Every call goes through this.
    pub(crate) fn with<T>(
        &mut self,
        work: impl FnOnce(&mut consa::Episode) -> Result<T, Failure>,
    ) -> PyResult<T> {
        let gone = || Failure::slip("this episode has had a panic", "start another");
        let episode = self.0.as_mut().ok_or_else(gone)?;
        guarded(|| Ok(work(episode))).inspect_err(|_| self.0 = None)?.map_err(PyErr::from)
    }

    fn with_mind<T>(
        &mut self,
        agent: &str,
        work: impl FnOnce(Mind<'_>) -> Result<T, Failure>,
    ) -> PyResult<T> {
        self.with(|episode| work(episode.mind(agent).ok_or_else(|| unknown(agent))?))
    }

    /// What is told to a body that is lost is dropped.
    fn with_body<T: Default>(
        &mut self,
        agent: &str,
        work: impl FnOnce(&mut Body) -> Result<T, Failure>,
    ) -> PyResult<T> {
        self.with(|episode| episode.body(agent).map_or_else(|| Ok(T::default()), work))
    }

    /// An agent that is lost has no choices.
    fn with_driver<T: Default>(
        &mut self,
        agent: &str,
        work: impl FnOnce(Driver<'_>) -> Result<T, Failure>,
    ) -> PyResult<T> {
        self.with(|episode| episode.driver(agent).map_or_else(|| Ok(T::default()), work))
    }
}

pub(crate) fn unknown(agent: &str) -> Failure {
    Failure::slip(format_args!("the world has no agent `{agent}`"), "see its `agents`")
}

#[pymethods]
impl Episode {
    fn step(&mut self, py: Python<'_>) -> PyResult<()> {
        self.with(|episode| Ok(py.detach(|| episode.step())?))
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<()> {
        interruptible(py, |stop| {
            Ok(self.with(|episode| {
                while !episode.is_over() && !stop.load(Ordering::Relaxed) {
                    episode.step()?;
                }
                Ok(())
            })?)
        })
    }

    fn frame(&mut self) -> PyResult<u32> {
        self.with(|episode| Ok(episode.frame()))
    }

    fn is_over(&mut self) -> PyResult<bool> {
        self.with(|episode| Ok(episode.is_over()))
    }

    fn ending(&mut self) -> PyResult<Option<&'static str>> {
        self.with(|episode| Ok(episode.ending()))
    }

    fn waits(&mut self) -> PyResult<Vec<String>> {
        self.with(|episode| Ok(episode.waits()))
    }

    /// Each event of the last frame as JSON, with what a narrator would say of it.
    fn events(&mut self) -> PyResult<Vec<(String, Option<String>)>> {
        self.with(|episode| Ok(episode.events().map(|it| (it.to_json(), it.remark())).collect()))
    }

    fn summary(&mut self) -> PyResult<Summary> {
        let summary = self.with(|episode| Ok(episode.summary_so_far()?))?;
        Ok((summary.frames, summary.digest, summary.measures))
    }

    fn log(&mut self) -> PyResult<Option<String>> {
        self.with(|episode| Ok(episode.log()))
    }

    fn fork(&mut self) -> PyResult<Self> {
        self.with(|episode| Ok(Self::of(episode.fork()?)))
    }

    fn change_luck(&mut self, future: u64) -> PyResult<()> {
        self.with(|episode| {
            episode.change_luck(future);
            Ok(())
        })
    }

    fn choose(&mut self, agent: &str, decision: u64, choice: &str) -> PyResult<bool> {
        self.with(|episode| Ok(episode.choose(agent, decision, choice)))
    }

    fn destroy(&mut self, agent: &str) -> PyResult<bool> {
        self.with(|episode| Ok(episode.destroy(agent)))
    }

    fn change(&mut self, fact: &Bound<'_, PyAny>) -> PyResult<()> {
        self.with(|episode| read(fact).map(|fact| episode.stage().change(fact)))
    }

    fn place_thing(&mut self, thing: &str, point: Option<[f64; 2]>) -> PyResult<()> {
        self.with(|episode| {
            match point {
                Some(point) => episode.stage().place(thing, point),
                None => episode.stage().remove(thing),
            }
            Ok(())
        })
    }

    fn is_alive(&mut self, agent: &str) -> PyResult<bool> {
        self.with_mind(agent, |mind| Ok(mind.is_alive()))
    }

    fn position(&mut self, agent: &str) -> PyResult<Option<(f64, f64)>> {
        self.with_mind(agent, |mind| Ok(mind.position().map(Into::into)))
    }

    fn beliefs(&mut self, agent: &str) -> PyResult<Vec<Term>> {
        self.with_mind(agent, |mind| Ok(mind.beliefs().map(Term).collect()))
    }

    fn roles(&mut self, agent: &str) -> PyResult<Vec<String>> {
        self.with_mind(agent, |mind| Ok(mind.roles().map(String::from).collect()))
    }

    fn commitments(&mut self, agent: &str) -> PyResult<Vec<Term>> {
        self.with_mind(agent, |mind| Ok(mind.commitments().map(Term).collect()))
    }

    fn ask<'py>(
        &mut self,
        py: Python<'py>,
        agent: &str,
        goal: &str,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.with_mind(agent, |mind| {
            let goal: Goal = goal.parse()?;
            let named = |values: Vec<consa::Term>| {
                let answer = PyDict::new(py);
                for (name, value) in goal.variables().iter().zip(values) {
                    answer.set_item(name, value_of(py, value)?)?;
                }
                Ok(answer)
            };
            mind.answers(&goal)?.into_iter().map(named).collect()
        })
    }

    fn perceive(&mut self, agent: &str, fact: &Bound<'_, PyAny>) -> PyResult<()> {
        self.with_body(agent, |body| read(fact).map(|fact| body.perceive(fact)))
    }

    fn keep_in_view(&mut self, agent: &str, fact: &Bound<'_, PyAny>) -> PyResult<()> {
        self.with_body(agent, |body| read(fact).map(|fact| body.keep_in_view(fact)))
    }

    fn lose_sight_of(&mut self, agent: &str, pattern: &Bound<'_, PyAny>) -> PyResult<()> {
        self.with_body(agent, |body| read(pattern).map(|pattern| body.lose_sight_of(pattern)))
    }

    fn place(&mut self, agent: &str, point: [f64; 2]) -> PyResult<()> {
        self.with_body(agent, |body| {
            body.place(point);
            Ok(())
        })
    }

    /// Each action under way, with the frame in which it began.
    fn actions(&mut self, agent: &str) -> PyResult<Vec<(Term, u32)>> {
        self.with_body(agent, |body| {
            Ok(body.actions().iter().map(|it| (Term(it.term().clone()), it.started())).collect())
        })
    }

    /// Ends that action, unless it is no longer under way: as `result`, or else for that reason.
    fn end(
        &mut self,
        agent: &str,
        action: (PyRef<'_, Term>, u32),
        is_done: bool,
        result: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        self.with_body(agent, |body| {
            let (result, mut actions) = (read(result)?, body.actions_mut().iter_mut());
            match actions.find(|it| (it.term(), it.started()) == (&action.0.0, action.1)) {
                Some(action) if is_done => action.succeed_as(result),
                Some(action) => action.fail(result),
                None => {}
            }
            Ok(())
        })
    }

    fn take_over(&mut self, agent: &str, only_talk: bool) -> PyResult<bool> {
        let control = if only_talk { Control::Talk } else { Control::Actions };
        self.with(|episode| Ok(episode.take_over(agent, control)))
    }

    fn think(&mut self, py: Python<'_>) -> PyResult<()> {
        self.with(|episode| Ok(py.detach(|| episode.think())?))
    }

    /// The choices of the decision that waits, if one does.
    fn choices(&mut self, agent: &str) -> PyResult<Vec<&'static str>> {
        self.with_driver(agent, |it| Ok(it.decision().map(|it| it.choices).unwrap_or_default()))
    }

    fn wanted(&mut self, agent: &str) -> PyResult<Vec<Term>> {
        self.with_driver(agent, |driver| Ok(driver.wanted().map(Term).collect()))
    }

    fn options(&mut self, agent: &str) -> PyResult<Vec<Term>> {
        self.with_driver(agent, |driver| Ok(driver.options()?.into_iter().map(Term).collect()))
    }

    fn might(&mut self, agent: &str, calls: Vec<PyRef<'_, Term>>) -> PyResult<Vec<bool>> {
        let calls = Vec::from_iter(calls.iter().map(|call| call.0.clone()));
        self.with_driver(agent, |driver| Ok(driver.might(&calls)?))
    }

    fn perform(&mut self, agent: &str, call: &Term) -> PyResult<()> {
        self.with_driver(agent, |mut driver| Ok(driver.perform(&call.0)?))
    }

    /// `order` is `follow`, `carry_on`, `stop`, or a decision's choice.
    fn order(&mut self, agent: &str, order: &str) -> PyResult<()> {
        self.with_driver(agent, |mut driver| {
            match order {
                "follow" => driver.follow(),
                "carry_on" => driver.carry_on(),
                "stop" => driver.stop(),
                choice => driver.decide(choice),
            }
            Ok(())
        })
    }

    /// All that a learner is shown of an agent.
    fn facts(&mut self, agent: &str) -> PyResult<Vec<Term>> {
        self.with(|it| {
            crate::encoder::view(it, agent, |_, facts| Ok(facts.into_iter().map(Term).collect()))
        })
    }
}
