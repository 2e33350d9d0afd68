//! One supervised kameo actor for each agent, to which its mind is lent for each turn.
//!
//! An actor owns nothing between turns. It is sent a lease whose `Drop` hands the mind back, so
//! the mind survives whether the turn returns or panics.

use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::prelude::Resource;
use consa_logic::{BeliefBase, Frame, Stop};
use consa_mind::{AgentId, Blip, Commitments, Effect, Input, Mind, Roles};
use kameo::actor::{Actor, ActorRef, Spawn};
use kameo::error::Infallible;
use kameo::mailbox;
use kameo::message::{Context, Message};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::Setup;

/// A mind, and one turn's work for it.
pub(crate) struct Job {
    pub(crate) agent: AgentId,
    pub(crate) now: Frame,
    pub(crate) beliefs: BeliefBase,
    pub(crate) commitments: Commitments,
    pub(crate) roles: Roles,
    pub(crate) radar: Option<Arc<[Option<Blip>]>>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) effects: Vec<Effect>,
    /// Whether an event has marked this turn to panic.
    pub(crate) is_doomed: bool,
    /// What undoes the turn, for as long as it has not finished.
    pub(crate) undo: Option<(consa_logic::Checkpoint, consa_mind::Checkpoint, Roles)>,
    /// How the turn ended, unless it panicked.
    pub(crate) outcome: Option<Result<(), Stop>>,
}

/// The actors of one episode.
#[derive(Resource)]
pub(crate) struct Actors {
    agents: Vec<ActorRef<AgentActor>>,
    _supervisor: ActorRef<Supervisor>,
    home: UnboundedSender<Box<Job>>,
    returned: UnboundedReceiver<Box<Job>>,
    runtime: OwnRuntime,
    threads: usize,
}

/// A runtime that may be used and dropped from within a host's.
struct OwnRuntime(Option<Runtime>);

struct Lease {
    job: Option<Box<Job>>,
    home: UnboundedSender<Box<Job>>,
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
            (supervisor, agents)
        });
        let (home, returned) = unbounded_channel();
        Ok(Self { agents, _supervisor: supervisor, home, returned, runtime, threads })
    }

    /// How many turns to lend out at once. On one thread, few enough to stay in the cache; on more,
    /// enough to be worth waking them for.
    pub(crate) fn wave(&self) -> usize {
        if self.threads > 1 || Handle::try_current().is_ok() { 2048 } else { 32 }
    }

    /// Has each job's actor take its turn, and gives the jobs back in the agents' order.
    #[expect(clippy::vec_box, reason = "a job is boxed once, and then moves through two channels")]
    pub(crate) fn run(&mut self, jobs: &mut Vec<Box<Job>>) {
        let count = jobs.len();
        self.runtime.block_on(async {
            for job in jobs.drain(..) {
                let actor = &self.agents[job.agent.index()];
                // If the actor is gone the lease is dropped, and the turn counts as failed.
                let _ = actor.tell(Lease { job: Some(job), home: self.home.clone() }).try_send();
            }
            while jobs.len() < count {
                self.returned.recv_many(jobs, count).await;
            }
        });
        jobs.sort_unstable_by_key(|job| job.agent);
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
        if let Some(job) = self.job.take() {
            // The receiver is gone only when the episode is.
            let _ = self.home.send(job);
        }
    }
}

impl Message<Lease> for AgentActor {
    type Reply = ();

    async fn handle(&mut self, mut lease: Lease, _: &mut Context<Self, ()>) {
        let Some(job) = lease.job.as_deref_mut() else { return };
        let (library, conduct) = (&self.0.library, self.0.conduct(job.agent));
        let _span = tracing::trace_span!("turn", agent = %library.roster.name(job.agent), frame = job.now.0).entered();
        job.undo =
            Some((job.beliefs.checkpoint(), job.commitments.checkpoint(), job.roles.clone()));
        let mind = Mind {
            me: job.agent,
            library,
            conduct,
            beliefs: &mut job.beliefs,
            commitments: &mut job.commitments,
            roles: &mut job.roles,
            radar: job.radar.as_deref().unwrap_or_default(),
        };
        let outcome = mind.turn(job.now, &job.inputs, &mut job.effects);
        tracing::trace!(inputs = job.inputs.len(), effects = job.effects.len(), "turn taken");
        if job.is_doomed {
            // At the last moment, when there is most to undo; and without the panic hook's noise.
            std::panic::resume_unwind(Box::new("a panic that an event asked for"));
        }
        job.commitments.commit();
        (job.outcome, job.undo) = (Some(outcome), None);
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
