//! Timing one workload in this process.

#![expect(clippy::disallowed_types, reason = "no episode depends on these clocks")]

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use consa_engine::{Blueprint, Episode, Phase};
use consa_load::question_of;
use consa_logic::Reasoner;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::workloads::{Units, Workload};
use crate::commands::Failure;

/// One workload's figures. docs/performance.md describes them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Figures {
    pub(super) name: String,
    pub(super) unit: String,
    pub(super) units: f64,
    pub(super) rate: f64,
    cpu_seconds: f64,
    seconds: f64,
    pub(super) peak_bytes: u64,
    #[serde(flatten)]
    pub(super) episode: Option<EpisodeFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) against_baseline: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EpisodeFigures {
    pub(super) agents: usize,
    pub(super) frames: u32,
    pub(super) frame_ms_median: f64,
    pub(super) frame_ms_p99: f64,
    /// Each phase's share of the time.
    pub(super) phases: Map<String, Value>,
    pub(super) digest: String,
    pub(super) measures: Map<String, Value>,
}

struct Stopwatch(ProcessTime, Instant);

impl Stopwatch {
    fn start() -> Self {
        Self(ProcessTime::now(), Instant::now())
    }

    fn stop(self, workload: &Workload, units: f64) -> Figures {
        let (cpu_seconds, seconds) =
            (self.0.elapsed().as_secs_f64(), self.1.elapsed().as_secs_f64());
        let (name, unit) = (workload.name.to_owned(), workload.unit.to_owned());
        Figures {
            name,
            unit,
            units,
            rate: units / cpu_seconds,
            cpu_seconds,
            seconds,
            peak_bytes: resident(),
            ..Figures::default()
        }
    }
}

fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}

pub(super) fn query(
    workload: &Workload,
    clauses: &str,
    goal: &str,
    times: u32,
) -> Result<Figures, Failure> {
    let question = question_of(workload.name, clauses, goal).map_err(Failure::bad_input)?;
    let (watch, mut units, mut peak_bytes) = (Stopwatch::start(), 0, 0);
    for round in 0..times {
        let answers = question.answers(Reasoner::BUDGET, false).map_err(Failure::failed)?;
        units += answers.len();
        peak_bytes = if round == 0 { resident() } else { peak_bytes };
    }
    Ok(Figures { peak_bytes, ..watch.stop(workload, units as f64) })
}

/// Times an episode's frames. Loading and setting up are left out, as they are for the peers.
pub(super) fn episode(
    workload: &Workload,
    world: Blueprint,
    units: Units,
    threads: usize,
) -> Result<Figures, Failure> {
    let (agents, frames, seed) =
        (world.library.roster.names().len(), world.frames, world.seeds.start);
    let mut episode = Episode::new(Arc::new(world), seed, frames, threads)?;
    let clock = Arc::new(Mutex::new((Instant::now(), [Duration::ZERO; Phase::ALL.len()])));
    let shared = clock.clone();
    episode.watch_phases(move |phase| {
        let (last, spent) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        spent[phase as usize] += std::mem::replace(last, Instant::now()).elapsed();
    });
    let (watch, mut times, mut peak_bytes, mut sampled) =
        (Stopwatch::start(), Vec::new(), 0, Instant::now());
    while episode.ending().is_none() {
        let began = Instant::now();
        clock.lock().unwrap_or_else(PoisonError::into_inner).0 = began;
        episode.step().map_err(Failure::failed)?;
        times.push(began.elapsed());
        if began - sampled > Duration::from_millis(20) {
            (peak_bytes, sampled) = (peak_bytes.max(resident()), began);
        }
    }
    let figures = watch.stop(workload, 0.0);
    let summary = episode.summary().map_err(Failure::failed)?;
    let measures = summary.measures_as_json();
    let units = match units {
        Units::Measure(name) => measures[name].as_f64().unwrap_or_default(),
        Units::AgentSteps => agents as f64 * f64::from(summary.frames),
        Units::Frames => summary.frames.into(),
        Units::Episodes => 1.0,
    };
    times.sort_unstable();
    let percentile =
        |percent: usize| 1e3 * times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64();
    let spent = clock.lock().unwrap_or_else(PoisonError::into_inner).1;
    let share = |phase: Phase| spent[phase as usize].div_duration_f64(spent.iter().sum());
    let episode = Some(EpisodeFigures {
        agents,
        frames: summary.frames,
        frame_ms_median: percentile(50),
        frame_ms_p99: percentile(99),
        phases: Phase::ALL
            .into_iter()
            .map(|phase| (format!("{phase:?}").to_lowercase(), share(phase).into()))
            .collect(),
        digest: summary.digest,
        measures,
    });
    Ok(Figures {
        units,
        rate: units / figures.cpu_seconds,
        peak_bytes: peak_bytes.max(figures.peak_bytes),
        episode,
        ..figures
    })
}
