//! Telling when nothing more can happen in an episode, and who is then waiting for what.

use std::hash::BuildHasher;

use bevy_ecs::prelude::*;
use consa_logic::{Frame, Key, Term, Topics};
use consa_mind::{AgentId, Note, word};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::net::mesh::Mesh;
use crate::net::radio::Radio;
use crate::runtime::script::Script;
use crate::runtime::trial::with_copy;
use crate::world::components::{Agents, Beliefs, Commitments, Endpoint, Inbox, Position, Skills};
use crate::world::event::{Event, Log, What};
use crate::world::phase::Ending;
use crate::world::setup::Setup;

/// How many lines of waits are shown, and how many agents one of them names.
const SHOWN: usize = 20;
const NAMED: usize = 5;

/// A spell in which agents have done nothing but ask and try again.
#[derive(Clone, Default)]
pub(crate) struct Lull {
    is_on: bool,
    /// All that has been said in it, and each state of belief that an agent has been in.
    seen: FxHashSet<u64>,
    /// Whether something new may still be on its way to a mind.
    has_news: bool,
    /// The first frame since which nothing has been new.
    since: Frame,
    /// The longest that any agent has waited in it to ask or try again.
    period: u32,
}

/// What an event means for a lull.
enum Bearing {
    None,
    /// It is news the first time.
    Once(u64),
    /// What went astray might have changed something, so it has to be said again.
    Setback,
    Progress,
}

fn bearing(Event { agent, what, .. }: &Event) -> Bearing {
    let hasher = FxBuildHasher;
    match what {
        What::Said { to, utterance, .. } => Bearing::Once(hasher.hash_one((agent, to, utterance))),
        What::Transmitted { packet: "datagram", fate: "lost" | "dropped" | "drowned", .. } => {
            Bearing::Setback
        }
        What::Transmitted { .. }
        | What::Forwarded { .. }
        | What::Heard { .. }
        | What::Believed(_)
        | What::Forgot { .. } => Bearing::None,
        What::Mind(
            Note::Adopted { .. }
            | Note::Dropped { .. }
            | Note::Weighed { .. }
            | Note::Vouched { .. }
            | Note::Shared { .. },
        ) => Bearing::Once(hasher.hash_one((agent, what))),
        _ => Bearing::Progress,
    }
}

/// How the living agents stand, if none has an action under way or a time to keep.
struct Standstill {
    /// The longest that one of them waits to ask or try again.
    period: u32,
    /// Whether a message or an alarm is on its way to one of them.
    is_stirring: bool,
    are_all_idle: bool,
}

impl Standstill {
    fn of(world: &World, setup: &Setup, gives_up_on_a_stir: bool) -> Option<Self> {
        let is_stirring = !world.resource::<Radio>().is_quiet();
        if is_stirring && gives_up_on_a_stir {
            return None;
        }
        let mut found = Self { period: 0, is_stirring, are_all_idle: true };
        for (_, entity) in world.resource::<Agents>().living() {
            let agent = world.entity(entity);
            let (commitments, inbox) = (&agent.get::<Commitments>()?.0, agent.get::<Inbox>()?);
            found.is_stirring |= inbox.0.alarm
                || !inbox.0.inputs.is_empty()
                || !agent.get::<Endpoint>()?.0.is_quiet();
            if !agent.get::<Skills>()?.0.is_empty() || found.is_stirring && gives_up_on_a_stir {
                return None;
            } else if commitments.is_idle() {
                continue;
            }
            let beliefs = &agent.get::<Beliefs>()?.0;
            let is_pending = |&&(key, _): &&(Key, u32)| {
                let mut held = beliefs.of(key).chain(beliefs.of(Key { negative: true, ..key }));
                commitments.watches(Topics::of(key)) && held.any(|belief| !belief.in_view)
            };
            let lapse = match setup.lapses.iter().filter(is_pending).map(|it| it.1).max() {
                Some(_) if setup.library.reads_clock => return None,
                longest => longest.unwrap_or_default(),
            };
            (found.period, found.are_all_idle) =
                (found.period.max(commitments.period()?).max(lapse), false);
        }
        Some(found)
    }
}

impl Lull {
    /// Takes in the frame that has just run, and says why nothing more will happen, if that is so.
    pub(crate) fn ending(&mut self, world: &World, setup: &Setup) -> Option<Ending> {
        let Log { now, events, .. } = world.resource();
        // A lull begins with a frame in which nothing stirs, so a busy episode pays little for this.
        let is_on = self.is_on && !events.iter().any(|it| matches!(bearing(it), Bearing::Progress));
        let standstill = Standstill::of(world, setup, !is_on);
        if standstill.as_ref().is_some_and(|it| it.are_all_idle && !it.is_stirring) {
            return (!may_regain_contact(world, setup)).then_some(Ending::Finished);
        }
        let standstill = standstill.filter(|_| !may_change(world, setup, *now));
        if !is_on || standstill.is_none() {
            *self = Self { is_on: standstill.is_some(), has_news: true, ..Self::default() };
        }
        let Standstill { period, is_stirring, .. } = standstill?;
        for bearing in events.iter().map(bearing) {
            self.has_news |= match bearing {
                Bearing::Once(content) => self.seen.insert(content),
                other => matches!(other, Bearing::Setback),
            };
        }
        if events.iter().any(|it| matches!(it.what, What::Believed(_) | What::Forgot { .. })) {
            for (agent, entity) in world.resource::<Agents>().living() {
                let beliefs = world.get::<Beliefs>(entity)?.0.digest();
                self.has_news |= self.seen.insert(FxBuildHasher.hash_one((agent, beliefs)));
            }
        }
        if self.has_news {
            (self.has_news, self.since) = (is_stirring, *now);
        }
        self.period = self.period.max(period);
        // Each question has come round again. What one frame records can set off an event or a
        // sensor in the next.
        let is_over = !is_stirring && now.since(self.since) > self.period.saturating_add(1);
        is_over.then_some(Ending::Stalled)
    }
}

/// Whether the world may change though no agent does anything.
fn may_change(world: &World, setup: &Setup, now: Frame) -> bool {
    !setup.domain.is_at_rest(world)
        || world.resource::<Radio>().is_disrupted(now)
        || world.resource::<Script>().has_more()
        || may_regain_contact(world, setup)
}

/// Whether an agent probes a living teammate that it can reach, or could but for a fault.
fn may_regain_contact(world: &World, setup: &Setup) -> bool {
    let agents = world.resource::<Agents>();
    let spot_of = |entity| Some(world.get::<Position>(entity)?.spot(world.get(entity)));
    let mesh = Mesh { setup, agents, spot_of };
    let reaches = |from: AgentId, to| {
        setup.agents[from.index()].settings.radio.loss < 1.0
            && (mesh.obstacle(from, to).is_none()
                || mesh.relays(&mut mesh.routes(from, |_| true), to).is_some())
    };
    agents.living().any(|(agent, entity)| {
        let lost_touch =
            world.get::<Endpoint>(entity).into_iter().flat_map(|it| it.0.unreachable());
        lost_touch
            .into_iter()
            .any(|peer| agents.is_alive(peer) && reaches(agent, peer) && reaches(peer, agent))
    })
}

/// What the living agents wait for, in English. Those who wait for the same share a line.
pub(crate) fn waits(world: &World, setup: &Setup) -> Vec<String> {
    let agents = world.resource::<Agents>();
    let waits_of = |me: AgentId, agent: EntityRef<'_>| {
        agent.get::<Commitments>().filter(|it| !it.0.is_idle())?;
        with_copy(world, me, |mind| mind.waits()).ok()
    };
    let (mut lines, mut places) = (Vec::<(Term, Vec<_>)>::new(), FxHashMap::default());
    for (agent, entity) in agents.living() {
        for wait in waits_of(agent, world.entity(entity)).into_iter().flatten().unique() {
            let place = *places.entry(wait.clone()).or_insert(lines.len());
            lines.extend((place == lines.len()).then(|| (wait, Vec::new())));
            lines[place].1.push(agents.name(agent));
        }
    }
    // Whoever waits on a teammate is only at the end of a chain, so the causes come first.
    lines.sort_by_key(|(wait, _)| wait.name() == Some(word::waits_on::name()));
    let line = |(wait, who): &(Term, Vec<_>)| {
        let more = Some(who.len().saturating_sub(NAMED)).filter(|&more| more > 0);
        let more = more.map_or_else(String::new, |more| format!(" and {more} more"));
        format!("{}{more}: {}", who.iter().take(NAMED).join(", "), setup.library.english(wait))
    };
    let rest = (lines.len() > SHOWN).then(|| format!("and {} more", lines.len() - SHOWN));
    lines.iter().take(SHOWN).map(line).chain(rest).collect()
}
