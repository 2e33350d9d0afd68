//! A log file, read up to its last whole event.

use std::collections::BTreeMap;
use std::path::Path;

use consa_engine::{Blueprint, Catalog, LOG_FORMAT};
use consa_load::{Report, Request};
use consa_mind::{Ground, ReasonId};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Error;

/// An episode, as docs/log.md describes it.
pub struct Log {
    pub(crate) header: Header,
    pub(crate) entries: Vec<Entry>,
    text: String,
}

#[derive(Deserialize)]
pub(crate) struct Header {
    pub(crate) version: String,
    pub(crate) world: World,
    pub(crate) case: Option<String>,
    pub(crate) settings: Map<String, Value>,
    #[serde(default)]
    rules: Vec<String>,
    pub(crate) seed: u64,
    pub(crate) frames: u32,
    #[serde(default)]
    elsewhere: bool,
    #[serde(default)]
    driven: bool,
}

#[derive(Deserialize)]
pub(crate) struct World {
    pub(crate) name: String,
    pub(crate) about: String,
    file: String,
    pub(crate) params: Map<String, Value>,
    pub(crate) agents: Vec<String>,
    pub(crate) stage: Value,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    name: String,
    text: String,
}

#[derive(Deserialize)]
pub(crate) struct Entry {
    pub(crate) frame: u32,
    /// Empty for what the world itself did.
    #[serde(default)]
    pub(crate) agent: String,
    pub(crate) text: Option<String>,
    pub(crate) reason: Option<ReasonId>,
    pub(crate) instance: Option<String>,
    #[serde(flatten)]
    pub(crate) what: What,
}

/// The kinds of line that are read here, with the fields that are used.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum What {
    Said {
        to: Vec<String>,
        message: u64,
        act: String,
        content: String,
        asides: Vec<String>,
    },
    Heard {
        from: String,
        message: u64,
    },
    Transmitted {
        to: String,
        fate: String,
        message: Option<u64>,
    },
    Expired {
        to: String,
        message: u64,
    },
    Believed(Believed),
    Forgot {
        fact: String,
        source: Option<String>,
    },
    Started {
        action: String,
    },
    Acted {
        action: String,
    },
    Committed {
        plan: String,
    },
    Ended {
        plan: String,
        outcome: String,
        cause: String,
    },
    Weighed(Weighed),
    Appraised(Appraised),
    Argued(Argued),
    Judged(Judged),
    Conflict,
    Breached,
    Took {
        role: String,
    },
    Vacant {
        role: String,
    },
    Repaired {
        role: String,
    },
    Recruited {
        role: String,
        recruit: String,
    },
    Succeeded {
        plan: String,
    },
    Lost,
    Violated,
    Happened {
        fact: String,
    },
    Reason(Reason),
    Stack {
        stack: ReasonId,
        lines: Vec<(u32, ReasonId, Vec<usize>)>,
    },
    Plan {
        plan: usize,
        steps: Value,
    },
    Scene {
        layers: BTreeMap<String, BTreeMap<String, Vec<f64>>>,
        facts: BTreeMap<String, bool>,
    },
    Summary {
        ending: Value,
        digest: String,
        measures: Map<String, Value>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(crate) struct Believed {
    pub(crate) fact: String,
    pub(crate) strength: String,
    pub(crate) origin: String,
    pub(crate) since: u32,
    pub(crate) by: Option<String>,
    pub(crate) source: Option<String>,
    #[serde(default)]
    pub(crate) support: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Weighed {
    pub(crate) plan: String,
    pub(crate) occasion: String,
    pub(crate) about: String,
    pub(crate) policy: String,
    pub(crate) speak: bool,
    pub(crate) gain: Option<f64>,
    pub(crate) cost: Option<f64>,
    pub(crate) wait_cost: Option<f64>,
    #[serde(default)]
    pub(crate) waits: bool,
    pub(crate) decision: Option<u64>,
    pub(crate) rule: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Appraised {
    pub(crate) stage: String,
    pub(crate) claim: String,
    pub(crate) policy: String,
    pub(crate) argue: bool,
    pub(crate) decision: Option<u64>,
    pub(crate) rule: Option<String>,
    pub(crate) benefit: Option<f64>,
    pub(crate) cost: Option<f64>,
}

#[derive(Deserialize)]
pub(crate) struct Argued {
    pub(crate) reply: String,
    pub(crate) claim: String,
    pub(crate) against: Option<String>,
    pub(crate) tree: Vec<(u32, String, String)>,
}

#[derive(Deserialize)]
pub(crate) struct Judged {
    pub(crate) claim: String,
    pub(crate) upheld: bool,
    pub(crate) arguments: Vec<Contender>,
    pub(crate) defeats: Vec<(usize, usize, String)>,
}

#[derive(Deserialize)]
pub(crate) struct Contender {
    pub(crate) by: Option<String>,
    pub(crate) claim: String,
    pub(crate) strength: String,
    pub(crate) status: String,
    pub(crate) tree: Vec<(u32, String, String)>,
    pub(crate) sources: Vec<(String, Vec<String>)>,
}

#[derive(Deserialize)]
pub(crate) struct Reason {
    pub(crate) id: ReasonId,
    pub(crate) ground: Ground,
    pub(crate) about: String,
    pub(crate) plan: Option<usize>,
    pub(crate) under: Option<ReasonId>,
    pub(crate) from: Option<ReasonId>,
    #[serde(default)]
    pub(crate) after: Vec<ReasonId>,
    #[serde(default)]
    pub(crate) proof: Vec<Step>,
}

/// A step of a proof: its depth, claim, strength and kind, and the belief or rule that it uses.
#[derive(Deserialize)]
pub(crate) struct Step(
    pub(crate) u32,
    pub(crate) String,
    pub(crate) String,
    pub(crate) String,
    pub(crate) String,
);

impl Log {
    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or is no log.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|error| {
            Error::new(format_args!("cannot read `{name}`: {error}"), "check the path")
        })?;
        Self::parse(&name, encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Reads a log's text. `name` is for messages.
    ///
    /// # Errors
    /// If it is no log, is of a later format, or has a broken line before its last.
    pub fn parse(name: &str, text: String) -> Result<Self, Error> {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let no_log = |error| {
            let message = format!("`{name}` does not start with a log's header: {error}");
            Error::new(message, "write a log with `consa run WORLD --log FILE`")
        };
        let first = lines.next().map_or("", |(_, line)| line);
        let header: Value = serde_json::from_str(first).map_err(no_log)?;
        if let Some(format) = header["format"].as_u64().filter(|&it| it > LOG_FORMAT.into()) {
            let message =
                format!("`{name}` has log format {format}, and this consa reads {LOG_FORMAT}");
            return Err(Error::new(message, "install a later version"));
        }
        let (header, mut entries) = (serde_json::from_value(header).map_err(no_log)?, Vec::new());
        let mut lines = lines.peekable();
        while let Some((number, line)) = lines.next() {
            match serde_json::from_str::<Entry>(line) {
                Ok(entry)
                    if entries.last().is_none_or(|last: &Entry| last.frame <= entry.frame) =>
                {
                    entries.push(entry)
                }
                Err(_) if lines.peek().is_none() => {}
                broken => {
                    let cause =
                        broken.err().map_or("its frame is out of order".to_owned(), |error| {
                            error.to_string().replace(" at line 1 column", " at column")
                        });
                    let help = format!("the first {} lines alone can be opened", number - 1);
                    return Err(Error::new(format_args!("{name}:{number}: {cause}"), help));
                }
            }
        }
        Ok(Self { header, entries, text })
    }

    /// Compiles the world that the log holds, with its case and settings.
    ///
    /// # Errors
    /// If it does not compile.
    pub fn world(&self, catalog: &Catalog) -> Result<Blueprint, Report> {
        let Header { world, case, settings, .. } = &self.header;
        let mut files: Vec<_> =
            world.files.iter().map(|file| (file.name.clone(), file.text.clone())).collect();
        files.sort_by_key(|(name, _)| *name != world.file);
        let set = world.params.iter().chain(settings);
        let set = set.map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default()));
        let (world, case, configs) = (world.name.clone(), case.clone(), Vec::new());
        catalog.load(&Request {
            world,
            case,
            configs,
            set: set.collect(),
            files,
            rules: self.header.rules.clone(),
            event: None,
            is_of_a_log: true,
        })
    }

    /// The episode's seed, and its limit of frames.
    pub fn seed_and_frames(&self) -> (u64, u32) {
        (self.header.seed, self.header.frames)
    }

    /// Whether it is of a match on a server.
    pub fn is_from_elsewhere(&self) -> bool {
        self.header.elsewhere
    }

    /// Whether a program took part in its episode.
    pub fn is_driven(&self) -> bool {
        self.header.driven
    }

    /// All its lines.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The last frame that it tells of.
    pub fn last_frame(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.frame)
    }

    /// The episode's digest, unless the log stops short of its end.
    pub fn digest(&self) -> Option<&str> {
        match &self.entries.last()?.what {
            What::Summary { digest, .. } => Some(digest),
            _ => None,
        }
    }

    /// The text of each entry.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter(|line| !line.trim().is_empty()).skip(1).take(self.entries.len())
    }
}
