//! `consa why`: finds what was asked about, and prints its causes as a tree.

use std::fmt::Write;

use consa_load::suggest;
use consa_logic::{Sym, Term, Variables, parse_term};
use consa_mind::{Ground, Library};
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
/// that it did. If the team argued over `term`, how that came out follows.
///
/// # Errors
/// If the log has no such agent or frame, or `term` is no term.
pub fn why(
    log: &Log,
    library: &Library,
    agent: &str,
    frame: Option<u32>,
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
    let mut question = Question { story, agent, frame: last };
    let answer = match question.deed(&asked).or_else(|| question.belief(&asked, frame.is_none())) {
        Some(link) => link,
        None => question.utterance(&asked).unwrap_or_else(|| question.why_not(&asked)),
    };
    let verdict = log.dispute(&asked, last).map(|(entry, judged)| story.verdict(entry, judged));
    Ok([answer].into_iter().chain(verdict).map(|it| story.print(it)).collect::<Vec<_>>().join("\n"))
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
        self.story.add(Link { frame, agent, text, term, source: None, causes })
    }

    /// The same question at another frame.
    pub(crate) fn at(&mut self, frame: u32) -> Question<'_, 'a> {
        Question { story: self.story, agent: self.agent, frame }
    }

    /// The latest action, speech act or commitment that fits.
    fn deed(&mut self, asked: &Term) -> Option<LinkId> {
        let own = self
            .story
            .linked()
            .filter(|(entry, _)| entry.agent == self.agent && entry.frame <= self.frame);
        let is_act = !self.story.words.library.callees(asked).is_empty();
        let (entry, link) = own.rev().find(|&(entry, link)| match &entry.what {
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
        })?;
        if let What::Reason(reason) = &entry.what {
            let has_word = reason.from.is_some();
            let outer = self.story.chain(Some(reason.id)).into_iter().skip(1);
            self.story.links[link]
                .causes
                .extend(outer.map(|(cause, is_main)| (cause, is_main || !has_word)));
        }
        Some(link)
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
            let Link { frame, agent, text, term, source, causes } = &self.links[id];
            let mut line = format!("{indent}{branch}{agent} {text}");
            if text.starts_with("infers") {
                line = format!("{line}, by `{term}`");
            }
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
