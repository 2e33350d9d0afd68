//! One supervised kameo actor for each agent, to which its mind is lent for each turn.
//!
//! An actor owns nothing between turns. It is sent a lease whose `Drop` hands the mind back, so
//! the mind survives whether the turn returns or panics.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bevy_ecs::prelude::Resource;
use kameo::actor::{Actor, ActorRef, Spawn};
use kameo::error::Infallible;
use kameo::mailbox;
use kameo::message::{Context, Message};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;

use crate::Setup;
use crate::job::Job;

/// Each is boxed once, and used again and again.
pub(crate) type Jobs = Vec<Box<Job>>;

/// The actors of one episode.
#[derive(Resource)]
pub(crate) struct Actors {
    agents: Arc<[ActorRef<AgentActor>]>,
    _supervisor: ActorRef<Supervisor>,
    home: Arc<Home>,
    runtime: OwnRuntime,
    threads: usize,
}

/// Where leases bring their jobs back to.
#[derive(Default)]
struct Home {
    /// The jobs that are back, and how many were lent.
    back: Mutex<(Jobs, usize)>,
    all_back: Notify,
}

/// A runtime that may be used and dropped from within a host's.
struct OwnRuntime(Option<Runtime>);

struct Lease {
    job: Option<Box<Job>>,
    home: Arc<Home>,
}

#[derive(Clone)]
struct AgentActor(Setup);

struct Supervisor;

impl Actors {
    pub(crate) fn spawn(setup: &Setup, threads: usize) -> std::io::Result<Self> {
        let runtime = match threads {
            0 | 1 => Builder::new_current_thread().build(),
            _ => Builder::new_multi_thread().worker_threads(threads).build(),
        }?;
        let runtime = OwnRuntime(Some(runtime));
        let (supervisor, agents) = runtime.block_on(async {
            let supervisor = Supervisor::spawn_with_mailbox(Supervisor, mailbox::unbounded());
            let mut agents = Vec::with_capacity(setup.agents.len());
            for _ in &setup.agents {
                // kameo's own limit counts restarts by the wall clock. Faults are counted in turns instead.
                let child = AgentActor::supervise(&supervisor, AgentActor(setup.clone()))
                    .restart_limit(u32::MAX, Duration::ZERO);
                agents.push(child.spawn_with_mailbox(mailbox::unbounded()).await);
            }
            (supervisor, agents.into())
        });
        Ok(Self { agents, _supervisor: supervisor, home: Arc::default(), runtime, threads })
    }

    /// How many turns to lend out at once. On one thread, few enough to stay in the cache; on more,
    /// enough to be worth waking them for.
    pub(crate) fn wave(&self) -> usize {
        if self.threads > 1 || Handle::try_current().is_ok() { 512 } else { 32 }
    }

    /// Has each job's actor take its turn, and gives the jobs back in the agents' order.
    pub(crate) fn run(&mut self, jobs: &mut Jobs) {
        let home = &self.home;
        *home.back.lock().unwrap_or_else(PoisonError::into_inner) =
            (Vec::with_capacity(jobs.len()), jobs.len());
        let share = jobs.len().div_ceil(self.threads.max(1));
        if share == 0 {
            return;
        }
        self.runtime.block_on(async {
            // An actor is woken on the thread that tells it, so each thread tells its own share.
            while self.threads > 1 && !jobs.is_empty() {
                let (agents, home) = (self.agents.clone(), home.clone());
                let mut jobs = jobs.split_off(jobs.len().saturating_sub(share));
                tokio::spawn(async move { lend(&mut jobs, &agents, &home) });
            }
            lend(jobs, &self.agents, home);
            home.all_back.notified().await;
        });
        std::mem::swap(jobs, &mut home.back.lock().unwrap_or_else(PoisonError::into_inner).0);
        jobs.sort_unstable_by_key(|job| job.agent);
    }
}

fn lend(jobs: &mut Jobs, actors: &[ActorRef<AgentActor>], home: &Arc<Home>) {
    for job in jobs.drain(..) {
        let actor = &actors[job.agent.index()];
        // If the actor is gone the lease is dropped, and the turn counts as failed.
        let _ = actor.tell(Lease { job: Some(job), home: home.clone() }).try_send();
    }
}

impl OwnRuntime {
    fn block_on<T: Send>(&self, work: impl Future<Output = T> + Send) -> T {
        let runtime = self.0.as_ref().expect("it is taken only to be dropped");
        if Handle::try_current().is_err() {
            return runtime.block_on(work);
        }
        // tokio refuses to drive one runtime on a thread that is inside another.
        let result = std::thread::scope(|scope| scope.spawn(|| runtime.block_on(work)).join());
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for OwnRuntime {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (back, lent) = &mut *self.home.back.lock().unwrap_or_else(PoisonError::into_inner);
        back.extend(self.job.take());
        if back.len() == *lent {
            self.home.all_back.notify_one();
        }
    }
}

impl Message<Lease> for AgentActor {
    type Reply = ();

    async fn handle(&mut self, mut lease: Lease, _: &mut Context<Self, ()>) {
        if let Some(job) = &mut lease.job {
            job.take_turn(&self.0);
        }
    }
}

impl Actor for AgentActor {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(actor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(actor)
    }
}

impl Actor for Supervisor {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(supervisor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(supervisor)
    }
}
