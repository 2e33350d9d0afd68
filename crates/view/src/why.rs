//! `consa why`: finds what was asked about, and prints its causes as a tree.

use std::fmt::Write;
use std::ptr;

use consa_load::suggest;
use consa_logic::{Sym, Term, Variables, parse_term};
use consa_mind::{Ground, Library};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::log::What;
use crate::story::{Link, LinkId, Story};
use crate::terms::{fits, read};
use crate::{Error, Log};

/// The most levels that an answer shows.
const MAX_DEPTH: usize = 24;

/// What is asked of one agent, as of the end of a frame.
pub(crate) struct Question<'s, 'a> {
    pub(crate) story: &'s mut Story<'a>,
    pub(crate) agent: &'a str,
    pub(crate) frame: u32,
}

/// Why an agent believes, said or did `term`, or else why not. With no frame, it is the last time
/// that it did. If the team argued over `term`, how that came out follows. `nth` picks one of
/// several such things in the frame, from 1.
///
/// # Errors
/// If the log has no such agent, frame or `nth`, or `term` is no term.
pub fn why(
    log: &Log,
    library: &Library,
    agent: &str,
    (frame, nth): (Option<u32>, Option<usize>),
    term: &str,
) -> Result<String, Error> {
    let agents = &log.header.world.agents;
    let agent = agents.iter().find(|known| *known == agent).ok_or_else(|| {
        let help = suggest(agent, agents.iter().map(String::as_str), "agents");
        Error::new(format_args!("this log has no agent `{agent}`"), help)
    })?;
    if log.is_from_elsewhere() && log.entries.iter().all(|entry| entry.agent != *agent) {
        let help = "it has only the players of the process that wrote it";
        return Err(Error::new(format_args!("this log has no account of `{agent}`"), help));
    }
    let (last, asked) = (checked_frame(log, frame)?, parse_question(term)?);
    let story = &mut Story::of(log, library);
    let exact = frame.map(|frame| story.answering(agent, frame, &asked)).unwrap_or_default();
    let is_sole =
        |&&link: &&LinkId| story.links[link].asked.as_ref().is_some_and(|it| it.nth.is_none());
    let chosen = match nth {
        Some(nth) => Some(exact.get(nth.wrapping_sub(1)).ok_or_else(|| {
            let message = format!("in frame {last}, `{agent}` has {} of `{term}`", exact.len());
            Error::new(message, "count `--nth` from 1, or leave it out")
        })?),
        None => exact.first().filter(is_sole),
    };
    let roots = match chosen {
        Some(&link) => [Some(link), story.links[link].asked.as_ref().and_then(|it| it.verdict)],
        None => {
            let dispute = log.dispute(&asked, last).map(|(entry, _)| entry);
            let verdict =
                story.linked().find(|it| dispute.is_some_and(|entry| ptr::eq(it.0, entry)));
            let mut question = Question { story, agent, frame: last };
            let answer = question.deed(&asked).or_else(|| question.belief(&asked, frame.is_none()));
            let answer =
                answer.or_else(|| question.utterance(&asked)).or_else(|| question.other(&asked));
            [Some(answer.unwrap_or_else(|| question.why_not(&asked))), verdict.map(|it| it.1)]
        }
    };
    Ok(roots.into_iter().flatten().map(|root| story.print(root)).join("\n"))
}

/// The frame that is asked about: by default, the log's last.
pub(crate) fn checked_frame(log: &Log, frame: Option<u32>) -> Result<u32, Error> {
    let last = log.last_frame();
    if let Some(frame) = frame.filter(|&frame| frame > last) {
        return Err(Error::new(
            format_args!("this log has no frame {frame}"),
            format_args!("its last is {last}"),
        ));
    }
    Ok(frame.unwrap_or(last))
}

pub(crate) fn parse_question(term: &str) -> Result<Term, Error> {
    let parsed = parse_term(term, &mut Variables::default())
        .map_err(|error| Error::new(format_args!("in `{term}`: {}", error.message), error.help))?;
    let asked = parsed.term;
    if asked.name().is_none() {
        let help = "name a belief, an utterance or an action. A word with a capital is a variable, unless it is in single quotes";
        return Err(Error::new(format_args!("`{term}` names nothing"), help));
    }
    Ok(asked)
}

impl<'a> Question<'_, 'a> {
    pub(crate) fn me(&self) -> Sym {
        Sym::new(self.agent)
    }

    /// A new link, for this agent and frame.
    pub(crate) fn note(&mut self, text: String, term: &Term, causes: Vec<LinkId>) -> LinkId {
        let causes = causes.into_iter().map(|cause| (cause, true)).collect();
        let (frame, agent, term) = (self.frame, self.agent, term.to_string());
        self.story.add(Link { frame, agent, text, term, causes, ..Link::default() })
    }

    /// The same question at another frame.
    pub(crate) fn at(&mut self, frame: u32) -> Question<'_, 'a> {
        Question { story: self.story, agent: self.agent, frame }
    }

    /// The latest action, speech act or commitment that fits.
    fn deed(&self, asked: &Term) -> Option<LinkId> {
        let own = self
            .story
            .linked()
            .filter(|(entry, _)| entry.agent == self.agent && entry.frame <= self.frame);
        let is_act = !self.story.words.library.callees(asked).is_empty();
        let found = own.rev().find(|&(entry, link)| match &entry.what {
            What::Started { action } => fits(asked, &read(action)),
            What::Said { act, to, content, .. } => {
                let act = Sym::new(act);
                let addressed =
                    |hearer: &String| Term::new(act, [Term::atom(hearer), read(content)]);
                fits(asked, &read(&self.story.links[link].term))
                    || is_act && to.iter().any(|hearer| fits(asked, &addressed(hearer)))
            }
            What::Reason(reason) => {
                matches!(
                    reason.ground,
                    Ground::Standing | Ground::Joint | Ground::Plan | Ground::Role
                ) && fits(asked, &read(&reason.about))
            }
            _ => false,
        });
        found.map(|(_, link)| link)
    }

    /// The latest of any other entry whose question fits: a takeover, a shot, a goal or a wait.
    fn other(&self, asked: &Term) -> Option<LinkId> {
        let fitting = self.story.linked().rfind(|&(entry, link)| {
            let link = &self.story.links[link];
            link.agent == self.agent
                && link.frame <= self.frame
                && !matches!(entry.what, What::Believed(_))
                && link.question().is_some_and(|it| fits(asked, &read(it)))
        });
        fitting.map(|(_, link)| link)
    }

    /// The latest utterance whose content fits.
    fn utterance(&self, asked: &Term) -> Option<LinkId> {
        let is_belief = |held: &crate::story::Held| {
            held.agent == self.agent && fits(asked, &read(&held.belief.fact))
        };
        let mut own = self
            .story
            .linked()
            .filter(|(entry, _)| entry.agent == self.agent && entry.frame <= self.frame);
        let said = own.rfind(|(entry, _)| {
            matches!(&entry.what, What::Said { content, act, .. } if act != "propose" && act != "request" && fits(asked, &read(content)))
        });
        said.map(|(_, link)| link).filter(|_| !self.story.beliefs.iter().any(is_belief))
    }
}

impl Story<'_> {
    fn print(&self, root: LinkId) -> String {
        let (mut out, mut shown) = (String::from("frame\n"), FxHashSet::default());
        let mut pending = vec![(root, true, String::new(), "", 0)];
        while let Some((id, is_main, indent, branch, depth)) = pending.pop() {
            let Link { frame, agent, text, term, source, causes, asked } = &self.links[id];
            let outer = asked.iter().filter(|_| depth == 0).flat_map(|it| &it.outer);
            let causes = Vec::from_iter(causes.iter().chain(outer).copied());
            let mut line = format!("{indent}{branch}{agent} {text}");
            line.extend(source.map(|source| format!(" [{source}]")));
            if is_main && !causes.is_empty() {
                if depth == MAX_DEPTH {
                    line += &format!(" [for more, ask about `{term}`]");
                } else if !shown.insert(id) {
                    line += " [as above]";
                } else {
                    let indent = indent
                        + match branch {
                            "" => "",
                            "└─ " => "   ",
                            _ => "│  ",
                        };
                    for (place, &(cause, is_main)) in causes.iter().rev().enumerate() {
                        let is_cut = !is_main && !self.links[cause].causes.is_empty();
                        let branch = [["├─ ", "├┄ "], ["└─ ", "└┄ "]][usize::from(place == 0)]
                            [usize::from(is_cut)];
                        pending.push((cause, is_main, indent.clone(), branch, depth + 1));
                    }
                }
            }
            // Names come from files, and must not steer a terminal.
            let _ = writeln!(out, "{frame:>5}  {}", line.replace(char::is_control, " "));
        }
        out
    }
}
