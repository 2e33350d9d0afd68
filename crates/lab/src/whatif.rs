//! What a decision or an event was worth: the same past, and then many futures, each taken both ways.

use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Meddling, Twist, What};
use consa_load::{Request, suggest};
use consa_logic::{Frame, Term};
use consa_mind::{AgentId, Choice, Steer};
use itertools::Itertools;

use crate::bench::{Forks, Spare, advance, finish, headline};
use crate::{Bench, Comparison, Error};

/// The most futures that one job forks from one replay.
const BATCH: u64 = 16;

/// What might have been otherwise.
pub enum Supposition {
    /// An agent's choice.
    Decision {
        /// The decision's number.
        number: u64,
        /// The choice to put first among the others.
        choice: Option<String>,
        /// The frame from which luck is drawn again, if that is before the decision. Only the futures
        /// in which the agent comes to it with the same beliefs then count.
        since: Option<u32>,
    },
    /// One more event, in a frame.
    Event(u32, String),
    /// The fate of a message, the first time that this was otherwise.
    Message {
        /// Its number.
        number: u64,
        /// The one hearer for whom it is changed.
        to: Option<String>,
        /// Whether it is to arrive.
        arrives: bool,
    },
}

/// One way for a run to go.
pub struct Course {
    world: Arc<Blueprint>,
    twist: Option<Twist>,
    /// The choice that is made in it, if it is a matter of one.
    pub choice: Option<Choice>,
}

/// A run, and the other ways in which it might have gone.
pub struct WhatIf {
    bench: Bench,
    seed: u64,
    /// The frame of the decision, the event or the packet.
    pub frame: u32,
    /// The way that it went, and then the others.
    pub courses: Vec<Course>,
    /// How many frames all futures share, and what gives each its luck after those.
    shared: u32,
    luck: fn(u64) -> Twist,
    /// If futures part before the decision: a digest of what its agent must believe then.
    beliefs: Option<u64>,
}

/// How another course compares with the one that was taken.
pub struct Alternative {
    /// Each measure, with the taken course as `before`.
    pub measures: Vec<(String, Comparison)>,
    /// How many futures counted.
    pub futures: usize,
}

impl WhatIf {
    /// Finds what is supposed in the run of `world` from `seed`.
    ///
    /// # Errors
    /// If that run has no such thing.
    pub fn new(
        bench: Bench,
        (world, seed): (Arc<Blueprint>, u64),
        supposition: Supposition,
    ) -> Result<Self, Error> {
        let courses = vec![Course { world, twist: None, choice: None }];
        let (frame, shared, luck, beliefs) = (0, 0, Twist::Luck, None);
        let mut question = Self { bench, seed, frame, courses, shared, luck, beliefs };
        match supposition {
            Supposition::Decision { number, choice, since } => {
                question.suppose_choice(number, choice.as_deref(), since)?
            }
            Supposition::Event(frame, happens) => question.suppose_event(frame, happens)?,
            Supposition::Message { number, to, arrives } => {
                question.suppose_fate(number, to.as_deref(), arrives)?
            }
        }
        Ok(question)
    }

    /// An episode that has yet to begin, and will take a course with the run's own luck.
    ///
    /// # Errors
    /// If it cannot start.
    pub fn episode(&self, course: &Course) -> Result<Episode, Error> {
        let episode = Episode::new(course.world.clone(), self.seed, self.frames(), 1);
        let mut episode = episode.map_err(|error| failed(headline(error)))?;
        course.twist.iter().for_each(|twist| episode.twist(twist));
        Ok(episode)
    }

    fn frames(&self) -> u32 {
        self.bench.frames.unwrap_or(self.courses[0].world.frames)
    }

    /// The first thing that `look` finds after a frame of the run, with that frame.
    fn find<T>(
        &self,
        mut look: impl FnMut(&Episode) -> Option<T>,
    ) -> Result<Option<(u32, T)>, Error> {
        let mut episode = self.episode(&self.courses[0])?;
        while episode.ending().is_none() {
            episode.step().map_err(|report| failed(headline(report)))?;
            if let Some(found) = look(&episode) {
                return Ok(Some((episode.frame(), found)));
            }
        }
        Ok(None)
    }

    fn suppose_choice(
        &mut self,
        number: u64,
        wanted: Option<&str>,
        since: Option<u32>,
    ) -> Result<(), Error> {
        let found = self.find(|episode| {
            let (agent, decision) = episode.decisions().find(|(_, it)| it.number == number)?;
            Some((agent, decision.taken, decision.choices))
        })?;
        let Some((frame, (agent, taken, choices))) = found else {
            let help = "give `whatif` the log alone, and it lists them";
            return Err(Error::bad(format_args!("this run has no decision {number}"), help));
        };
        let mut others = choices.iter().copied().filter(|&it| it != taken).collect_vec();
        if let Some(wanted) = wanted {
            let Some(place) = others.iter().position(|it| it.name() == wanted) else {
                let help = suggest(wanted, others.iter().map(|it| it.name()), "other choices");
                let message = format_args!("`{wanted}` is not another choice in decision {number}");
                return Err(Error::bad(message, help));
            };
            others.swap(0, place);
        }
        let world = self.courses[0].world.clone();
        let course = |choice| Course {
            world: world.clone(),
            twist: Some(Twist::Steer(agent, Steer::One(number, choice))),
            choice: Some(choice),
        };
        self.courses = [taken].into_iter().chain(others).map(course).collect();
        (self.frame, self.shared, self.luck) = (frame, frame - 1, Twist::LuckAfterTurns);
        if let Some(since) = since {
            if !(1..=frame).contains(&since) {
                let message = format_args!("decision {number} is taken in frame {frame}");
                return Err(Error::bad(message, "give `--since` a frame from 1 to that"));
            }
            let beliefs = self.find(|episode| Some(episode.situation()?.digest()))?;
            (self.shared, self.luck, self.beliefs) =
                (since - 1, Twist::Luck, beliefs.map(|it| it.1));
        }
        Ok(())
    }

    fn suppose_event(&mut self, frame: u32, happens: String) -> Result<(), Error> {
        let mut last = 0;
        let is_reached = self.find(|episode| {
            last = episode.frame();
            (last == frame).then_some(())
        })?;
        if is_reached.is_none() {
            let help = format_args!("its frames go from 1 to {last}");
            return Err(Error::bad(format_args!("this run has no frame {frame}"), help));
        }
        let request =
            Request { event: Some((frame, happens)), ..self.courses[0].world.request.clone() };
        let world = Arc::new(self.bench.catalog.load(&request)?);
        self.courses.push(Course { world, twist: None, choice: None });
        (self.frame, self.shared) = (frame, frame - 1);
        Ok(())
    }

    fn suppose_fate(&mut self, message: u64, to: Option<&str>, arrive: bool) -> Result<(), Error> {
        let world = self.courses[0].world.clone();
        let roster = &world.library.roster;
        let hearer = |name: &str| -> Result<AgentId, Error> {
            roster.id(&Term::atom(name)).ok_or_else(|| {
                let help = suggest(name, roster.names().iter().map(|it| it.as_str()), "agents");
                Error::bad(format_args!("this run has no agent `{name}`"), help)
            })
        };
        let hearer = to.map(hearer).transpose()?;
        let is_otherwise = |what: &What| {
            matches!(*what, What::Transmitted { to: name, fate, message: Some(number), .. }
                if number == message && to.is_none_or(|to| to == name.as_str())
                    && ["carried", "duplicated"].contains(&fate) != arrive)
        };
        let found = self.find(|episode| {
            episode.events().iter().any(|it| is_otherwise(&it.what)).then_some(())
        })?;
        let Some((frame, ())) = found else {
            let to = to.map_or_else(String::new, |name| format!(" for {name}"));
            let fate = if arrive { "went astray" } else { "arrived" };
            let help = "the log's `transmitted` lines give each packet's `message` and `fate`";
            return Err(Error::bad(
                format_args!("no packet of message {message}{to} {fate}"),
                help,
            ));
        };
        let meddling = Meddling { frame: Frame(frame), message, to: hearer, arrive };
        self.courses.push(Course { world, twist: Some(Twist::Meddle(meddling)), choice: None });
        (self.frame, self.shared) = (frame, frame);
        Ok(())
    }

    /// Takes every course in so many futures, and compares each of the others with the first.
    /// `progress` is told how many episodes have run.
    ///
    /// # Errors
    /// If a run fails, or no future counts.
    pub fn weigh(&self, futures: u64, progress: &dyn Fn(u64)) -> Result<Vec<Alternative>, Error> {
        let batch = futures.div_ceil(self.bench.threads as u64).min(BATCH);
        let batches = (1..=futures).step_by(batch as usize);
        let jobs = batches.cartesian_product(0..self.courses.len());
        let work = |spare: &mut Spare, (first, place): (u64, usize)| {
            let Course { world, twist, .. } = &self.courses[place];
            let outcomes = spare.with_episode(world, self.seed, self.frames(), |episode, forks| {
                twist.iter().for_each(|twist| episode.twist(twist));
                advance(episode, self.shared)?;
                let own = first..=futures.min(first + batch - 1);
                own.map(|it| self.live(episode, forks, it)).collect::<Result<Vec<_>, _>>()
            });
            (place, outcomes)
        };
        let (mut outcomes, mut runs) = (vec![Vec::new(); self.courses.len()], 0);
        self.bench.in_order(jobs, work, |(place, batch)| {
            let course = match self.courses[place].choice {
                Some(choice) => format!("after the choice `{}`", choice.name()),
                None => (if place == 0 { "as it was" } else { "as supposed" }).to_owned(),
            };
            let batch =
                batch.map_err(|reason| failed(format!("{reason}, in a future {course}")))?;
            runs += batch.len() as u64;
            progress(runs);
            outcomes[place].extend(batch.into_iter().flatten());
            Ok::<(), Error>(())
        })?;
        if outcomes[0].is_empty() {
            let message = "in no future did the agent come to that decision with the same beliefs";
            return Err(Error::bad(message, "give a later `--since`, or more `--seeds`"));
        }
        let compare = |other: &Vec<Vec<f64>>| {
            let measure = |(place, name): (usize, &str)| {
                let [taken, other] =
                    [&outcomes[0], other].map(|all| all.iter().map(|it| it[place]).collect_vec());
                (name.to_owned(), Comparison::of(&taken, &other))
            };
            let measures = self.courses[0].world.measure_names().enumerate().map(measure).collect();
            Alternative { measures, futures: other.len() }
        };
        Ok(outcomes[1..].iter().map(compare).collect())
    }

    /// The measures in one future, if it counts. Courses differ only after that is settled.
    fn live(
        &self,
        past: &Episode,
        forks: &mut Forks,
        future: u64,
    ) -> Result<Option<Vec<f64>>, String> {
        let fork = forks.of(past, &(self.luck)(future))?;
        advance(fork, self.frame)?;
        let beliefs =
            || fork.situation().filter(|_| fork.frame() == self.frame).map(|it| it.digest());
        (self.beliefs.is_none() || self.beliefs == beliefs()).then(|| finish(fork)).transpose()
    }
}

fn failed(reason: String) -> Error {
    Error::Failed(format!("error: a run failed: {reason}"))
}
