//! An episode in English.

use std::collections::BTreeSet;
use std::io::{self, Write};

use consa_logic::{Frame, Sym, Term, term};
use consa_mind::{JointId, Library, Note, word};

use crate::world::domain::Blueprint;
use crate::world::event::{Event, What};

/// How many frames a line stays open for others who say or do the same.
const GATHERING: u32 = 12;

/// Writes the events that tell the story. When several agents say or do the same thing at about
/// the same time, they share a line.
pub struct Transcript<'a, W> {
    setup: &'a Blueprint,
    out: W,
    is_verbose: bool,
    open: Vec<Line>,
    /// The plans whose end has been shown.
    ended: BTreeSet<JointId>,
    /// The plans that began without a word, and have been shown to.
    unspoken: BTreeSet<JointId>,
}

struct Line {
    frame: Frame,
    who: Vec<Sym>,
    hearers: Vec<Sym>,
    /// What follows the names.
    rest: String,
}

impl<'a, W: Write> Transcript<'a, W> {
    /// A verbose transcript also shows every action, commitment and choice to stay silent.
    pub fn new(setup: &'a Blueprint, out: W, is_verbose: bool) -> Self {
        Self {
            setup,
            out,
            is_verbose,
            open: Vec::new(),
            ended: BTreeSet::new(),
            unspoken: BTreeSet::new(),
        }
    }

    /// Takes in one frame's events.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn write(&mut self, events: &[Event]) -> io::Result<()> {
        for event in events {
            let Some(rest) = self.describe(event) else { continue };
            let stale = self
                .open
                .iter()
                .take_while(|line| event.frame.since(line.frame) > GATHERING)
                .count();
            self.flush(stale)?;
            let agent = event.agent.filter(|_| !rest.starts_with('*'));
            let is_loss = matches!(event.what, What::Lost { .. });
            // Who acted first may be the whole point.
            let is_deed = matches!(event.what, What::Acted { .. });
            let hearers =
                if let What::Said { to, .. } = &event.what { to.clone() } else { Vec::new() };
            // A line is joined only if nothing since was said or done by this agent, or said to it.
            let latest = self.open.iter_mut().rev().find(|line| {
                agent.is_none_or(|agent| {
                    line.rest == rest || line.who.contains(&agent) || line.hearers.contains(&agent)
                })
            });
            match (latest, agent) {
                (Some(line), Some(agent))
                    if line.rest == rest
                        && !is_loss
                        && !line.who.contains(&agent)
                        && (line.frame == event.frame || !is_deed) =>
                {
                    line.who.push(agent)
                }
                _ => self.open.push(Line {
                    frame: event.frame,
                    who: agent.into_iter().collect(),
                    hearers,
                    rest,
                }),
            }
        }
        Ok(())
    }

    /// Writes the lines that are still open, and gives the output back.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush(self.open.len()).map(|()| self.out)
    }

    /// Passes on the lines that have been written, for one who reads along.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn flush_output(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn flush(&mut self, lines: usize) -> io::Result<()> {
        for Line { frame, who, rest, .. } in self.open.drain(..lines).collect::<Vec<_>>() {
            let text = format!("{}{rest}", self.names(&who));
            // Names come from files, and must not steer a terminal.
            writeln!(self.out, "{frame:>5}  {}", text.replace(char::is_control, " "))?;
        }
        Ok(())
    }

    fn names(&self, agents: &[Sym]) -> String {
        let mut agents = agents.to_vec();
        agents.sort_by_key(|&agent| self.setup.library.roster.id(&agent.into()));
        let names: Vec<&str> = agents.iter().map(|agent| agent.as_str()).collect();
        if names.len() > 8 {
            format!("{} and {} others", names[..3].join(", "), names.len() - 3)
        } else {
            names.join(", ")
        }
    }

    fn describe(&mut self, event: &Event) -> Option<String> {
        let library = &self.setup.library;
        let shows_actions = self.is_verbose || self.setup.domain.narrates_actions();
        let (is_shown, is_the_worlds) = match &event.what {
            What::Said { to, utterance, .. } => {
                let hearers = if to.len() > 3 { "the team".to_owned() } else { self.names(to) };
                return Some(format!(
                    " -> {hearers}: {}",
                    library.sentence(event.agent?, utterance)
                ));
            }
            What::Shouted { shout, .. } => {
                return self.is_verbose.then(|| format!(" [shouts \"{shout}\"]"));
            }
            What::Happened { .. } => (true, true),
            What::Violated { .. } => (true, event.agent.is_none()),
            What::Acted { .. } | What::Failed { .. } => (shows_actions, false),
            What::Mind(Note::Weighed { instance, occasion, weighing, .. })
                if !weighing.speak && *occasion == word::start() =>
            {
                (self.unspoken.insert(*instance), true)
            }
            What::Mind(Note::Assumed { instance, .. }) => (self.ended.insert(*instance), true),
            What::Mind(Note::Ended { without, .. }) if !without.is_empty() => (true, false),
            What::Mind(
                Note::Committed { .. }
                | Note::Ended { .. }
                | Note::Adopted { .. }
                | Note::Dropped { .. },
            ) => (self.is_verbose, false),
            _ => (true, false),
        };
        let remark = is_shown.then(|| event.remark(library))??;
        Some(if is_the_worlds { format!("* {remark}") } else { format!(" [{remark}]") })
    }
}

impl Event {
    /// What a narrator would say of an event that is not speech, if anything.
    pub fn remark(&self, library: &Library) -> Option<String> {
        let news = match &self.what {
            What::Happened { fact } => fact.clone(),
            What::Lost { cause } => term!("is_lost", cause),
            What::Acted { action } => term!("does", action),
            What::Failed { action, cause } => term!("fails_to", action, cause),
            What::Unreachable { teammate } => term!("gives_up_on", *teammate),
            What::Breached { role, constraint, with } => {
                term!("finds_breach", *role, constraint, *with)
            }
            What::Panicked { .. } => term!("panics"),
            What::Violated { invariant, about } => {
                return Some(format!("VIOLATION of invariant {invariant}: {about}"));
            }
            What::Mind(note) => remark_on(note)?,
            _ => return None,
        };
        Some(library.english(&news))
    }
}

fn remark_on(note: &Note) -> Option<Term> {
    Some(match note {
        Note::Appraised { stage, claim, appraisal, .. } if !appraisal.argue => {
            term!("lets_pass", Term::atom(stage), claim)
        }
        Note::Vetoed { strategy, offer } => term!("holds_back", strategy, offer),
        Note::Garbled { flaw } => term!("drops_packet", Term::atom(flaw.into())),
        Note::Reopened { plan, .. } => term!("reopens", plan),
        Note::Conflict { claim, against } => term!("finds_conflict", claim, against),
        Note::Blocked { need, by } if !by.is_empty() => term!("is_blocked", need, names(by)),
        Note::Deadlocked { ring } => term!("finds_ring", names(ring)),
        Note::GaveWay { how, to } if to.is_empty() => word::making_way(how),
        Note::GaveUp { cause } => term!("gives_up", cause),
        Note::Unheard { plan, outcome, cause } => {
            term!("is_alone", word::ended(plan, outcome.term(), cause))
        }
        Note::Vacant { role, cause, .. } => term!("finds_vacant", role, cause),
        Note::Weighed { plan, occasion, about, weighing, .. } if !weighing.speak => {
            let is_end =
                [word::achieved(), word::unachievable(), word::irrelevant()].contains(occasion);
            match () {
                () if *occasion == word::start() => term!("begins_unspoken", plan),
                () if *occasion == word::rejoin() => term!("stays_away", about),
                () if weighing.waits => term!("waits_to_see", about),
                () if is_end => term!("keeps_silent", word::ended(plan, occasion, about)),
                () => term!("keeps_silent", about),
            }
        }
        Note::Committed { plan, .. } | Note::Adopted { intention: plan } => {
            term!("commits_to", plan)
        }
        Note::WentBack { point, about } => term!("goes_back", point, about),
        Note::Withdrawn { plan, .. } => term!("withdraws", plan),
        Note::Ended { plan, outcome, cause, without, .. } if !without.is_empty() => {
            let without = Term::list(without.iter().copied().map(Term::from));
            term!("ends_without", word::ended(plan, outcome.term(), cause), without)
        }
        Note::Ended { plan, outcome, cause, .. } => word::ended(plan, outcome.term(), cause),
        Note::Dropped { intention, outcome, cause } => {
            term!("leaves_off", intention, outcome.term(), cause)
        }
        Note::Assumed { plan, about, .. } => term!("seen_to_end", plan, about),
        _ => return None,
    })
}

fn names(agents: &[Sym]) -> Term {
    Term::list(agents.iter().map(|&it| it.into()))
}
