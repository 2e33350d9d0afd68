//! Two ways in which a run may go: where they part, and a page with both.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use consa_engine::{Blueprint, Episode, Event, Journal, What};
use consa_mind::Note;
use html_escape::{encode_double_quoted_attribute, encode_text};
use itertools::Itertools;

use crate::{Error, Log, write_page};

/// The most frames that the page's story tells of.
const MAX_ROWS: usize = 2000;

/// A run, from start to end.
pub struct Future {
    /// What it is called, as in "Had it spoken".
    pub title: String,
    /// What is said, done and remarked on in each frame.
    story: BTreeMap<u32, Vec<Line>>,
    log: String,
}

#[derive(PartialEq)]
struct Line {
    text: String,
    is_deed: bool,
}

impl Future {
    /// Runs an episode that has not begun, until it ends or meets an error.
    pub fn of(title: String, mut episode: Episode, world: &Blueprint) -> Self {
        let (mut journal, mut lines) = Journal::open(&mut episode);
        let mut story = BTreeMap::new();
        while episode.ending().is_none() {
            // An error ends it, and what led to that is still worth showing.
            let _ = episode.step();
            lines.extend(journal.frame(episode.world_mut()));
            let told = episode.events().iter().filter_map(|it| Line::of(it, world)).collect_vec();
            story.extend((!told.is_empty()).then_some((episode.frame(), told)));
        }
        lines.extend(episode.summary().ok().map(|summary| Journal::close(&episode, &summary)));
        Self { title, story, log: lines.iter().join("\n") }
    }

    fn at(&self, frame: u32) -> &[Line] {
        self.story.get(&frame).map_or(&[], Vec::as_slice)
    }

    /// The first frame in which two futures differ, in anything or only in deeds, and what each then has of its own.
    pub fn parting(both: [&Self; 2], in_deeds: bool) -> Option<(u32, [Vec<&str>; 2])> {
        frames(both).into_iter().find_map(|frame| {
            let own = [0, 1].map(|side| {
                let (lines, others) = (both[side].at(frame).iter(), both[1 - side].at(frame));
                let own = lines.filter(|it| (it.is_deed || !in_deeds) && !others.contains(it));
                own.map(|it| it.text.as_str()).collect_vec()
            });
            own.iter().any(|it| !it.is_empty()).then_some((frame, own))
        })
    }
}

fn frames(both: [&Future; 2]) -> BTreeSet<u32> {
    both.iter().flat_map(|it| it.story.keys().copied()).collect()
}

impl Line {
    fn of(event: &Event, world: &Blueprint) -> Option<Self> {
        let (library, agent) = (&world.library, event.agent.map_or("", |it| it.as_str()));
        let text = match &event.what {
            What::Said { to, utterance, .. } => {
                let hearers =
                    if to.len() > 3 { "the team".to_owned() } else { to.iter().join(", ") };
                format!("{agent} -> {hearers}: {}", library.sentence(event.agent?, utterance))
            }
            What::Started { action } => format!("{agent} starts to {}", library.english(action)),
            // The transcript leaves these out too, since what is said and done shows them.
            What::Acted { .. }
            | What::Mind(
                Note::Committed { .. }
                | Note::Ended { .. }
                | Note::Adopted { .. }
                | Note::Dropped { .. },
            ) => return None,
            What::Happened { .. } => event.remark(library)?,
            _ => format!("{agent} [{}]", event.remark(library)?),
        };
        let is_deed =
            matches!(event.what, What::Started { .. } | What::Lost { .. } | What::Happened { .. });
        // Names come from files, and must not steer a terminal.
        Some(Self { text: text.replace(char::is_control, " "), is_deed })
    }
}

/// Writes a page with an `account` of two futures, a viewer for each, and their story from where they part.
///
/// # Errors
/// If `out` cannot be written.
pub fn write_futures(
    account: &str,
    both: [&Future; 2],
    world: &Blueprint,
    out: &mut dyn Write,
) -> io::Result<()> {
    let parting = Future::parting(both, false).map_or(0, |(frame, _)| frame);
    let (head, tail) =
        include_str!("../page/futures.html").split_once("<!-- here -->").unwrap_or_default();
    let (name, titles) = (encode_text(&world.name), both.map(|it| encode_text(&it.title)));
    write!(
        out,
        "{head}<body aria-busy=\"true\" data-frame=\"{parting}\"><h1>What if, in {name}</h1><pre>{}</pre>\n<main>",
        encode_text(account)
    )?;
    titles.iter().try_for_each(|title| write!(out, "<h2>{title}</h2>"))?;
    for Future { title, log, .. } in both {
        let (log, mut page) = (Log::parse(title, log.clone()), Vec::new());
        write_page(&log.map_err(io::Error::other::<Error>)?, &world.library, &mut page)?;
        let page = String::from_utf8_lossy(&page);
        let [title, page] = [title.as_str(), &page].map(encode_double_quoted_attribute);
        writeln!(out, "<iframe title=\"{title}\" srcdoc=\"{page}\"></iframe>")?;
    }
    write!(
        out,
        "</main><div id=\"story\" tabindex=\"0\"><table><tr><th>frame</th><th>{}</th><th>{}</th></tr>",
        titles[0], titles[1]
    )?;
    for &frame in frames(both).range(parting..).take(MAX_ROWS) {
        let [left, right] = [0, 1].map(|side| {
            let line = |line: &Line| {
                let class =
                    if both[1 - side].at(frame).contains(line) { "" } else { " class=\"own\"" };
                format!("<p{class}>{}</p>", encode_text(&line.text))
            };
            both[side].at(frame).iter().map(line).join("")
        });
        writeln!(out, "<tr><th><button>{frame}</button></th><td>{left}</td><td>{right}</td></tr>")?;
    }
    let script = include_str!("../page/futures.js");
    write!(out, "</table></div><script type=\"module\">\n{script}</script></body>{tail}")
}
