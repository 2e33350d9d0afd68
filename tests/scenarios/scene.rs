//! The plumbing that scenarios share.

use std::sync::Arc;

use consa_engine::{Blueprint, Ending, Episode, Summary, Transcript};
use consa_load::Request;
use expect_test::Expect;
use serde_json::Value;

use crate::catalog::CATALOG;

/// `work(Job, Frames)` takes that long and leaves `did(Me, Job)`. `botch` always fails.
const WORKSHOP: &str = r#"Tabletop(actions: [
    (head: "work(Job, Frames)", takes: "Frames", effects: ["did(Me, Job)"], seen_by: "Who = a2"),
    (head: "botch", chance: 0),
])"#;

pub(crate) struct Scene {
    request: Request,
    seed: u64,
    threads: usize,
    _folder: Option<tempfile::TempDir>,
}

pub(crate) struct Run {
    pub(crate) events: Vec<Value>,
    pub(crate) transcript: String,
    pub(crate) summary: Summary,
    pub(crate) ending: Ending,
    pub(crate) unmet: Vec<String>,
    pub(crate) waits: Vec<String>,
}

impl Scene {
    pub(crate) fn shipped(world: &str) -> Self {
        Self {
            request: Request { world: world.into(), ..Request::default() },
            seed: 1,
            threads: 1,
            _folder: None,
        }
    }

    /// A world with these fields, in the workshop unless it has a domain of its own.
    pub(crate) fn new(fields: &str) -> Self {
        let phrases = r#"phrases: { "work(Job, _)": "do {Job}" },"#;
        match fields.contains("domain:") {
            true => Self::bare(fields),
            false => Self::bare(&format!("domain: {WORKSHOP}, {phrases}\n{fields}")),
        }
    }

    /// A world with these fields and no others.
    pub(crate) fn bare(fields: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.ron");
        std::fs::write(&path, format!("World(format: 1, {fields})")).unwrap();
        Self { _folder: Some(folder), ..Self::shipped(path.to_str().unwrap()) }
    }

    /// A team of `members`, the first of whom leads, that intends the plan `job`.
    pub(crate) fn team(members: &[&str], fields: &str) -> Self {
        let agents: Vec<String> = members.iter().map(|name| format!("(name: {name:?})")).collect();
        let teams = format!(r#"teams: [(name: "crew", members: {members:?}, intends: "job")]"#);
        Self::new(&format!("agents: [{}], {teams},\n{fields}", agents.join(", ")))
    }

    pub(crate) fn set(mut self, pairs: &str) -> Self {
        self.request.set.extend(pairs.split_whitespace().map(String::from));
        self
    }

    pub(crate) fn case(mut self, case: &str) -> Self {
        self.request.case = Some(case.into());
        self
    }

    pub(crate) fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub(crate) fn world(&self) -> Arc<Blueprint> {
        Arc::new(CATALOG.load(&self.request).unwrap_or_else(|report| panic!("{report}")))
    }

    pub(crate) fn episode(&self) -> Episode {
        let world = self.world();
        Episode::new(world.clone(), self.seed, world.frames, self.threads).unwrap()
    }

    pub(crate) fn run(&self) -> Run {
        Run::of(&mut self.episode())
    }

    /// One run for each seed from this scene's, each on the frame of the one before.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> + use<> {
        let mut next = Some(self.episode());
        (self.seed + 1..).map(move |seed| {
            let mut episode = next.take().unwrap();
            let (run, world) = (
                Run::of(&mut episode),
                episode.world().resource::<consa_engine::Setup>().0.clone(),
            );
            next = episode.renew(world.clone(), seed, world.frames).ok();
            run
        })
    }
}

impl Run {
    fn of(episode: &mut Episode) -> Self {
        let world = episode.world().resource::<consa_engine::Setup>().clone();
        let (mut transcript, mut events) = (Transcript::new(&world, Vec::new(), false), Vec::new());
        let ending = loop {
            episode.step().unwrap_or_else(|report| panic!("{report}"));
            transcript.write(episode.events()).unwrap();
            events.extend(episode.events().iter().map(|event| event.to_json(&world.library)));
            if let Some(ending) = episode.ending() {
                break ending;
            }
        };
        let summary = episode.summary().unwrap();
        let unmet = episode.unmet_expectations().iter().map(ToString::to_string).collect();
        Run {
            events,
            transcript: String::from_utf8(transcript.finish().unwrap()).unwrap(),
            summary,
            ending,
            unmet,
            waits: episode.waits(),
        }
    }

    pub(crate) fn measure(&self, name: &str) -> f64 {
        self.summary.measures.iter().find(|(known, _)| known.as_str() == name).unwrap().1
    }

    pub(crate) fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |event| event["kind"] == kind)
    }

    /// The named fields of each event of a kind, as `a b; a b`.
    pub(crate) fn list(&self, kind: &'static str, fields: &str) -> String {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let line = |event: &Value| {
            fields.split(' ').map(|field| text(&event[field])).collect::<Vec<_>>().join(" ")
        };
        self.of_kind(kind).map(line).collect::<Vec<_>>().join("; ")
    }

    /// Why the run is not a clean one, if it is not: every live agent must finish, with one end
    /// for each commitment, no violation, and every expectation met.
    pub(crate) fn flaw(&self) -> Option<String> {
        self.engine_flaw().or(self.unmet.first().cloned())
    }

    fn engine_flaw(&self) -> Option<String> {
        let mut open = std::collections::BTreeMap::new();
        for event in &self.events {
            let key = (event["agent"].as_str(), event["instance"].as_str());
            match event["kind"].as_str().unwrap() {
                "committed" => {
                    assert!(open.insert(key, event).is_none(), "committed twice: {event}")
                }
                "ended" => assert!(open.remove(&key).is_some(), "never committed: {event}"),
                "lost" => open.retain(|(agent, _), _| *agent != key.0),
                _ => {}
            }
        }
        let unended = open.into_values().next();
        let problem = self.of_kind("violated").next().or(unended).map(Value::to_string);
        problem.or((self.ending != Ending::Finished).then(|| format!("{:?}", self.ending)))
    }

    #[track_caller]
    pub(crate) fn is_clean(&self) -> &Self {
        assert_eq!(self.flaw(), None, "\n{}", self.transcript);
        self
    }

    /// The same, for a run whose settings are not those that the world's expectations are for.
    #[track_caller]
    pub(crate) fn is_finished(&self) -> &Self {
        assert_eq!(self.engine_flaw(), None, "\n{}", self.transcript);
        self
    }

    /// Checks that the run is clean, and its transcript.
    #[track_caller]
    pub(crate) fn reads(&self, expected: Expect) -> &Self {
        let lines = self.is_clean().transcript.split_inclusive('\n');
        expected.assert_eq(&lines.map(str::trim_start).collect::<String>());
        self
    }
}
