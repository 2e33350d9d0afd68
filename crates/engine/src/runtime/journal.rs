//! An episode as the lines of a log: its events, and what explains and pictures them.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::World;
use consa_load::HISTORY;
use consa_logic::{Change, Key, Sym, Term, sym, term};
use consa_mind::{Line, Note, PlanId, ReasonId, Spacing, Trace, is_airing, word};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use crate::runtime::episode::{Episode, Summary};
use crate::world::components::{Agents, Commitments, Roles};
use crate::world::event::{Log, What};
use crate::world::scene::{Scene, number};
use crate::world::setup::Setup;
use crate::world::truth::Truth;

/// The version of the log's format.
pub const LOG_FORMAT: u32 = 1;

/// What a log has shown so far, so that it need give only changes. docs/log.md describes the lines.
#[derive(Clone, Default)]
pub struct Journal {
    scene: Scene,
    stacks: BTreeMap<(Sym, u64), Vec<Line>>,
    outlined: BTreeSet<PlanId>,
    /// The reasons for shouted messages, by what their hearers call them.
    aired: FxHashMap<ReasonId, ReasonId>,
}

impl Journal {
    /// Has an episode that has not begun explain itself, and gives its header and its opening scene.
    pub fn open(episode: &mut Episode) -> (Self, Vec<Value>) {
        let mut header = header(&episode.setup, episode.seed, episode.frames);
        episode.is_elsewhere.then(|| header["elsewhere"] = true.into());
        Self::open_with(header, episode.world_mut())
    }

    /// The same, for a host's world in which a [`Guest`](crate::Guest) has just been put.
    pub fn open_in_host(world: &mut World, seed: u64) -> (Self, Vec<Value>) {
        let setup = world.resource::<Setup>();
        let mut header = header(setup, seed, setup.frames);
        Self::mark_as_driven(&mut header);
        Self::open_with(header, world)
    }

    /// Says in a header that a program took part, so that the world and the seed alone do not repeat the episode.
    pub fn mark_as_driven(header: &mut Value) {
        header["driven"] = true.into();
    }

    fn open_with(header: Value, world: &mut World) -> (Self, Vec<Value>) {
        world.query::<&mut Commitments>().iter_mut(world).for_each(|mut mind| mind.0.explain(0));
        let mut truth = world.resource_mut::<Truth>();
        truth.unlogged = Some(truth.facts.iter().cloned().map(Change::Gained).collect());
        let mut journal = Self::default();
        let lines = [header].into_iter().chain(journal.picture(world)).collect();
        (journal, lines)
    }

    /// The lines for the frame that has just run.
    pub fn frame(&mut self, world: &mut World) -> Vec<Value> {
        let traces = std::mem::take(&mut world.resource_mut::<Log>().traces);
        let (log, setup) = (world.resource::<Log>(), world.resource::<Setup>());
        let (now, library) = (log.now.0, &setup.library);
        let (mut lines, mut bases) = (Vec::new(), FxHashMap::<(Sym, Term), ReasonId>::default());
        for (agent, trace) in traces {
            let line = |kind: &str, fields: Value| {
                let mut line = json!({"frame": now, "kind": kind, "agent": agent});
                line.as_object_mut().into_iter().for_each(|line| {
                    line.extend(fields.as_object().cloned().into_iter().flatten())
                });
                line
            };
            // The speaker may be in another process, whose reasons this log does not have.
            let known = |id| if is_airing(id) { self.aired.get(&id).copied() } else { Some(id) };
            match trace {
                Trace::Aired(airing, reason) => drop(self.aired.insert(airing, reason)),
                Trace::Basis(term, reason) => {
                    known(reason).map(|reason| bases.entry((agent, term)).or_insert(reason));
                }
                Trace::Reason(mut reason) => {
                    (reason.under, reason.from) =
                        (reason.under.and_then(known), reason.from.and_then(known));
                    reason.after = reason.after.into_iter().filter_map(known).collect();
                    if let Some(plan) = reason.plan.filter(|&plan| self.outlined.insert(plan)) {
                        lines.push(json!({"frame": now, "kind": "plan", "plan": plan, "steps": setup.outline(plan)}));
                    }
                    lines.push(line("reason", json!(reason)));
                }
                Trace::Situation(_) => {}
                Trace::Stacks(stacks) => {
                    let changes = self.restack(agent, stacks).into_iter();
                    lines.extend(changes.map(|(stack, held)| {
                        line("stack", json!({"stack": stack, "lines": held}))
                    }));
                }
            }
        }
        for event in log.events() {
            let mut line = event.to_json(library);
            let subject = match &event.what {
                What::Believed(belief) => Some(belief.fact.clone()),
                What::Started { action } => Some(action.clone()),
                What::Said { message, .. } => Some(term!("said", *message as f64)),
                What::Mind(note) => note.subject(),
                _ => None,
            };
            if let Some(&reason) = event.agent.zip(subject).and_then(|key| bases.get(&key)) {
                line["reason"] = reason.into();
            }
            let is_routine = matches!(
                event.what,
                What::Acted { .. }
                    | What::Mind(
                        Note::Committed { .. }
                            | Note::Ended { .. }
                            | Note::Adopted { .. }
                            | Note::Dropped { .. }
                    )
            );
            let is_provisional = matches!(&event.what, What::Mind(Note::Ended { without, .. }) if !without.is_empty());
            if let Some(text) =
                (!is_routine || is_provisional).then(|| event.remark(library)).flatten()
            {
                line["text"] = text.into();
            }
            lines.push(line);
        }
        lines.extend(self.picture(world));
        lines
    }

    /// Stops keeping changes for a log that will not be written.
    pub fn give_up(world: &mut World) {
        world.resource_mut::<Truth>().unlogged = None;
    }

    /// Lines, as a file has them.
    pub fn text(lines: &[Value]) -> String {
        lines.iter().map(|line| line.to_string() + "\n").collect()
    }

    /// The last line of a log.
    pub fn close(episode: &Episode, summary: &Summary) -> Value {
        json!({
            "frame": summary.frames,
            "kind": "summary",
            "ending": episode.ending(),
            "digest": summary.digest,
            "measures": summary.measures_as_json(),
        })
    }

    /// The stacks that have changed, each by the reason at its bottom. One that has ended has no lines.
    fn restack(
        &mut self,
        agent: Sym,
        stacks: Vec<(u64, Option<Vec<Line>>)>,
    ) -> Vec<(ReasonId, Vec<Line>)> {
        let is_gone = |&(_, key): &(Sym, u64), old: &mut Vec<Line>| {
            stacks.iter().all(|(held, lines)| {
                *held != key || lines.as_ref().is_some_and(|new| new[0].1 != old[0].1)
            })
        };
        let gone = self.stacks.extract_if((agent, 0)..=(agent, u64::MAX), is_gone);
        let mut changes: Vec<_> = gone.map(|(_, lines)| (lines[0].1, Vec::new())).collect();
        for (key, lines) in stacks.into_iter().filter_map(|(key, lines)| Some((key, lines?))) {
            if self.stacks.insert((agent, key), lines.clone()).as_ref() != Some(&lines) {
                changes.push((lines[0].1, lines));
            }
        }
        changes
    }

    /// What has moved, and which of the world's facts have changed.
    fn picture(&mut self, world: &mut World) -> Option<Value> {
        let changes = world.resource_mut::<Truth>().unlogged.replace(Vec::new());
        let (setup, mut facts) = (world.resource::<Setup>(), Map::new());
        for change in changes.into_iter().flatten() {
            let (Change::Gained(belief)
            | Change::Dropped(belief)
            | Change::Contested { new: belief, .. }) = &change;
            let is_history = |key: Key| {
                key.name != sym!("drawn") && HISTORY.contains(&(key.name.as_str(), key.arity))
            };
            // A quantity is shown as a level.
            let is_drawn = |key: Key| setup.marks.contains_key(&key);
            if !Key::of(&belief.fact).is_some_and(|key| is_history(key) || is_drawn(key)) {
                facts.insert(
                    belief.fact.to_string(),
                    (!matches!(change, Change::Dropped(_))).into(),
                );
            }
        }
        setup.domain.show(world, &mut self.scene);
        let agents = world.resource::<Agents>();
        for (agent, entity) in agents.all() {
            let held = world
                .get::<Roles>(entity)
                .filter(|_| agents.is_alive(agent))
                .into_iter()
                .flat_map(|roles| &roles.0.held);
            let spacings = held
                .flat_map(|role| &role.constraints)
                .filter_map(|keep| Some(Spacing::of(&keep.term).filter(|it| !it.is_tether)?.limit));
            self.scene.put(
                word::apart::name(),
                agents.name(agent),
                spacings.reduce(f64::max).as_slice(),
            );
        }
        let layers = self.scene.take_changes();
        let now = world.resource::<Log>().now.0;
        (!layers.is_empty() || !facts.is_empty())
            .then(|| json!({"frame": now, "kind": "scene", "layers": layers, "facts": facts}))
    }
}

impl Summary {
    /// The measures, by name.
    pub fn measures_as_json(&self) -> Map<String, Value> {
        self.measures.iter().map(|&(name, value)| (name.to_string(), number(value))).collect()
    }
}

/// The first line of a log: all that is needed to run the episode again.
fn header(setup: &Setup, seed: u64, frames: u32) -> Value {
    let files = setup.sources.iter().filter(|(name, _)| *name != "--set");
    let files: Vec<Value> = files.map(|(name, text)| json!({"name": name, "text": text})).collect();
    let written = |(name, value): (&str, &Term)| (name.to_owned(), Value::from(value.to_string()));
    let params: Map<_, _> = setup.values().take(setup.params.len()).map(written).collect();
    let settings: Map<_, _> = setup.values().skip(setup.params.len()).map(written).collect();
    json!({
        "format": LOG_FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "world": {
            "name": setup.name,
            "about": setup.about,
            // The prelude is read first.
            "file": files[1]["name"],
            "params": params,
            "agents": setup.library.roster.names(),
            "stage": setup.domain.stage(),
            "files": files,
        },
        "case": setup.case,
        "settings": settings,
        "rules": setup.rules,
        "seed": seed,
        "frames": frames,
    })
}
