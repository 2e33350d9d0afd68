//! One supervised kameo actor for each agent, to which its mind is lent for each turn.
//!
//! An actor owns nothing between turns. It is sent a lease whose `Drop` hands the mind back, so
//! the mind survives whether the turn returns or panics. An agent has at most one lease at a time,
//! so that comes by a tray of one place. The mailbox's queue would grow by 3 KB, and with the counted
//! references that go with each message it would be read cold.

use std::mem::{replace, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use bevy_ecs::prelude::Resource;
use kameo::actor::{Actor, ActorRef, Spawn, WeakActorRef};
use kameo::error::Infallible;
use kameo::mailbox::{self, MailboxReceiver, Signal};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;

use crate::runtime::job::Job;
use crate::world::setup::Setup;

/// Each is boxed once, and used again and again.
pub(crate) type Jobs = Vec<Box<Job>>;

/// The actors of one episode.
#[derive(Resource)]
pub(crate) struct Actors {
    trays: Arc<[Mutex<Tray>]>,
    _agents: Vec<ActorRef<AgentActor>>,
    _supervisor: ActorRef<Supervisor>,
    runtime: OwnRuntime,
    threads: usize,
}

/// Some turns that are taken together.
pub(crate) struct Wave {
    /// The jobs that are still to be lent.
    jobs: Jobs,
    home: Arc<Home>,
}

/// Where leases bring their jobs back to.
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

#[derive(Default)]
struct Tray {
    lease: Option<Lease>,
    /// The actor, once it has started.
    waker: Option<Waker>,
    /// Whether its mailbox was empty, and has not rung since. To look in it after each turn would be to read it cold.
    has_no_mail: bool,
}

/// What a mailbox rings, for the tray in that place.
struct Bell(Weak<[Mutex<Tray>]>, usize);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let Some(trays) = self.0.upgrade() else { return };
        let mut tray = lock(&trays[self.1]);
        tray.has_no_mail = false;
        tray.waker.iter().for_each(Waker::wake_by_ref);
    }
}

#[derive(Clone)]
struct AgentActor {
    setup: Setup,
    trays: Arc<[Mutex<Tray>]>,
    place: usize,
}

struct Supervisor;

impl Actors {
    pub(crate) fn spawn(setup: &Setup, threads: usize) -> std::io::Result<Self> {
        let runtime = match threads {
            0 | 1 => Builder::new_current_thread().build(),
            _ => Builder::new_multi_thread().worker_threads(threads).build(),
        }?;
        let runtime = OwnRuntime(Some(runtime));
        let trays: Arc<[_]> = setup.agents.iter().map(|_| Mutex::default()).collect();
        let (supervisor, agents) = runtime.block_on(async {
            let supervisor = Supervisor::spawn_with_mailbox(Supervisor, mailbox::unbounded());
            let mut agents = Vec::with_capacity(setup.agents.len());
            for place in 0..trays.len() {
                let actor = AgentActor { setup: setup.clone(), trays: trays.clone(), place };
                // kameo's own limit counts restarts by the wall clock. Faults are counted in turns instead.
                let child = AgentActor::supervise(&supervisor, actor)
                    .restart_limit(u32::MAX, Duration::ZERO);
                agents.push(child.spawn_with_mailbox(mailbox::unbounded()).await);
            }
            (supervisor, agents)
        });
        Ok(Self { trays, _agents: agents, _supervisor: supervisor, runtime, threads })
    }

    /// How many turns make a wave, and how many waves may be away. On one thread the turns should stay in
    /// the cache. On more, the threads should have work while the frame takes the last wave back.
    pub(crate) fn waves(&self) -> (usize, usize) {
        match self.threads {
            2.. => (256, 3),
            _ if Handle::try_current().is_ok() => (512, 1),
            _ => (32, 1),
        }
    }

    /// Has each job's actor take its turn.
    pub(crate) fn send(&self, mut jobs: Jobs) -> Wave {
        let back = Mutex::new((Vec::with_capacity(jobs.len()), jobs.len()));
        let home = Arc::new(Home { back, all_back: Notify::new() });
        let share = jobs.len().div_ceil(self.threads.max(1));
        // An actor is woken on the thread that tells it, so each thread tells its own share.
        while self.threads > 1 && !jobs.is_empty() {
            let (trays, home) = (self.trays.clone(), home.clone());
            let jobs = jobs.split_off(jobs.len().saturating_sub(share));
            self.runtime.get().spawn(async move { lend(jobs, &trays, &home) });
        }
        Wave { jobs, home }
    }

    /// Gives a wave's jobs back, in the agents' order.
    pub(crate) fn wait_for(&self, Wave { jobs, home }: Wave) -> Jobs {
        if lock(&home.back).1 > 0 {
            self.runtime.block_on(async {
                lend(jobs, &self.trays, &home);
                home.all_back.notified().await;
            });
        }
        let mut jobs = take(&mut lock(&home.back).0);
        jobs.sort_unstable_by_key(|job| job.agent);
        jobs
    }
}

fn lend(jobs: Jobs, trays: &[Mutex<Tray>], home: &Arc<Home>) {
    for job in jobs {
        let mut tray = lock(&trays[job.agent.index()]);
        tray.lease = Some(Lease { job: Some(job), home: home.clone() });
        tray.waker.iter().for_each(Waker::wake_by_ref);
    }
}

/// No lock is held during a turn, so none is left half changed.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OwnRuntime {
    fn get(&self) -> &Runtime {
        self.0.as_ref().expect("it is taken only to be dropped")
    }

    fn block_on<T: Send>(&self, work: impl Future<Output = T> + Send) -> T {
        let runtime = self.get();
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
        let (back, lent) = &mut *lock(&self.home.back);
        back.extend(self.job.take());
        if back.len() == *lent {
            self.home.all_back.notify_one();
        }
    }
}

impl Actor for AgentActor {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(actor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        lock(&actor.trays[actor.place]).has_no_mail = false;
        Ok(actor)
    }

    /// Takes turns until kameo itself has something to say. A panic here is the actor's, as in a handler.
    async fn next(
        &mut self,
        _: WeakActorRef<Self>,
        mailbox: &mut MailboxReceiver<Self>,
    ) -> Result<Option<Signal<Self>>, Infallible> {
        let next = std::future::poll_fn(|context| {
            let mut tray = lock(&self.trays[self.place]);
            if !tray.waker.as_ref().is_some_and(|it| it.will_wake(context.waker())) {
                tray.waker = Some(context.waker().clone());
            }
            let (mut lease, has_no_mail) =
                (tray.lease.take(), replace(&mut tray.has_no_mail, true));
            drop(tray);
            if let Some(job) = lease.as_mut().and_then(|lease| lease.job.as_mut()) {
                job.take_turn(&self.setup);
            }
            if has_no_mail {
                return Poll::Pending;
            }
            let bell = Waker::from(Arc::new(Bell(Arc::downgrade(&self.trays), self.place)));
            let signal = mailbox.poll_recv(&mut Context::from_waker(&bell));
            lock(&self.trays[self.place]).has_no_mail &= signal.is_pending();
            signal
        });
        Ok(next.await)
    }
}

impl Actor for Supervisor {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(supervisor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        Ok(supervisor)
    }
}
