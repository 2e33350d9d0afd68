//! Running many episodes of one world, on many cores.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use consa_engine::{Blueprint, Catalog, Episode, Twist};
use consa_load::{Report, Request, suggest};
use pariter::IteratorExt;

use crate::Error;

/// How many results may wait behind a slow run, for each thread.
const BACKLOG: usize = 32;

/// A world to experiment on.
#[derive(Clone)]
pub struct Bench {
    /// What the binary brings to it.
    pub catalog: &'static Catalog,
    /// The world, and what is changed in every run.
    pub request: Request,
    /// The most frames of an episode, in place of the world's own limit.
    pub frames: Option<u32>,
    /// How many episodes run at once.
    pub threads: usize,
}

/// A run's measures, in the world's order, or why it has none, on one line.
pub(crate) type Outcome = Result<Vec<f64>, String>;

/// A thread's last episode and its last fork, whose frames the next ones use. A copy has none.
#[derive(Default)]
pub(crate) struct Spare(Option<Episode>, Forks);

/// Makes forks, one at a time.
#[derive(Default)]
pub(crate) struct Forks(Option<Episode>);

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spare {
    /// Gives `work` a new episode. An error or a panic comes back as one line.
    pub(crate) fn with_episode<T, E: Display>(
        &mut self,
        world: &Arc<Blueprint>,
        seed: u64,
        frames: u32,
        work: impl FnOnce(&mut Episode, &mut Forks) -> Result<T, E>,
    ) -> Result<T, String> {
        let run = || {
            let episode = match self.0.take() {
                Some(last) => last.renew(world.clone(), seed, frames),
                None => Episode::new(world.clone(), seed, frames, 1),
            };
            let (mut episode, mut forks) =
                (episode.map_err(headline)?, std::mem::take(&mut self.1));
            let result = work(&mut episode, &mut forks).map_err(headline)?;
            *self = Self(Some(episode), forks);
            Ok(result)
        };
        catch_unwind(AssertUnwindSafe(run)).map_err(|_| "the engine panicked".to_owned())?
    }
}

impl Forks {
    /// A fork of an episode, with a twist.
    pub(crate) fn of(&mut self, episode: &Episode, twist: &Twist) -> Result<&mut Episode, String> {
        let mut fork = episode.fork(self.0.take()).map_err(headline)?;
        fork.twist(twist);
        Ok(self.0.insert(fork))
    }
}

/// Runs an episode until it has had so many frames, or is over.
pub(crate) fn advance(episode: &mut Episode, frames: u32) -> Result<(), String> {
    while episode.ending().is_none() && episode.frame() < frames {
        episode.step().map_err(headline)?;
    }
    Ok(())
}

/// Runs an episode to its end.
pub(crate) fn finish(episode: &mut Episode) -> Outcome {
    advance(episode, u32::MAX)?;
    Ok(episode.summary().map_err(headline)?.measures.into_iter().map(|(_, value)| value).collect())
}

impl Bench {
    /// The most episodes that run at once.
    pub const MAX_THREADS: u16 = 4096;

    /// The world with some further `NAME=VALUE` pairs.
    pub(crate) fn load(&self, pairs: &[String]) -> Result<Arc<Blueprint>, Report> {
        let request = Request { set: [&self.request.set, pairs].concat(), ..self.request.clone() };
        self.catalog.load(&request).map(Arc::new)
    }

    /// The same, for pairs that come from `flag`, at which a mistake in them then points.
    pub(crate) fn check(&self, pairs: &[String], flag: &str) -> Result<Arc<Blueprint>, Error> {
        self.load(pairs).map_err(|report| {
            let is_own = |pair: &String| report.to_string().contains(&format!("| {pair}\n"));
            let flag = if pairs.iter().any(is_own) { flag } else { "--set" };
            Error::BadInput(report.to_string().replace("--> --set:", &format!("--> {flag}:")))
        })
    }

    /// The place of a measure among a world's.
    pub(crate) fn measure(world: &Blueprint, name: &str) -> Result<usize, Error> {
        world.measure_names().position(|known| known == name).ok_or_else(|| {
            let help = suggest(name, world.measure_names(), "measures");
            Error::bad(format_args!("`{}` has no measure `{name}`", world.name), help)
        })
    }

    /// Refuses a name that both `flag` and `--set` give a value.
    pub(crate) fn refuse_set<'n>(
        &self,
        mut names: impl Iterator<Item = &'n str>,
        flag: &str,
    ) -> Result<(), Error> {
        let is_set = |name: &&str| {
            self.request.set.iter().any(|pair| pair.split('=').next().map(str::trim) == Some(name))
        };
        names.find(is_set).map_or(Ok(()), |name| {
            Err(Error::bad(
                format_args!("`{name}` is given to both `--set` and `{flag}`"),
                "leave one out",
            ))
        })
    }

    pub(crate) fn run(&self, spare: &mut Spare, world: &Arc<Blueprint>, seed: u64) -> Outcome {
        let frames = self.frames.unwrap_or(world.frames);
        spare.with_episode(world, seed, frames, |episode, _| finish(episode))
    }

    /// Does `work` on each job in parallel, and hands the results to `take` in order, until that
    /// gives an error. Jobs are drawn only as they are needed.
    pub(crate) fn in_order<J: Send, R: Send, E>(
        &self,
        jobs: impl Iterator<Item = J>,
        work: impl Fn(&mut Spare, J) -> R + Sync,
        take: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let (work, mut spare) = (&work, Spare::default());
        let work = move |job| work(&mut spare, job);
        if self.threads == 1 {
            return jobs.map(work).try_for_each(take);
        }
        std::thread::scope(|scope| {
            let options = |options: pariter::ParallelMapBuilder<_>| {
                options.threads(self.threads).buffer_size(BACKLOG * self.threads)
            };
            jobs.parallel_map_scoped_custom(scope, options, work).try_for_each(take)
        })
    }
}

/// The first line of an error, which says what is wrong.
pub(crate) fn headline(error: impl Display) -> String {
    let text = error.to_string();
    let line = text.lines().find_map(|line| line.strip_prefix("error: ")).or(text.lines().next());
    line.unwrap_or_default().replace(char::is_control, " ")
}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        Self::BadInput(report.to_string())
    }
}
