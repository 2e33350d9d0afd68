//! A log as a graph, in which each belief, utterance and action links to what caused it.

use consa_logic::{Term, sym};
use consa_mind::{Callee, Choice, Ground, Library, ReasonId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Log;
use crate::decisions::Decided;
use crate::log::{Believed, Entry, Reason, Step, What};
use crate::questions::Asked;
use crate::terms::{is_working, read};
use crate::words::Words;

/// A link's place in its story.
pub(crate) type LinkId = usize;

pub(crate) struct Story<'a> {
    pub(crate) log: &'a Log,
    pub(crate) words: Words<'a>,
    pub(crate) links: Vec<Link<'a>>,
    /// Every belief, in the order gained.
    pub(crate) beliefs: Vec<Held<'a>>,
    /// The link for each entry that has one.
    pub(crate) link_of: Vec<Option<LinkId>>,
    /// Each reason, with its link. That of an utterance has the utterance's.
    pub(crate) reasons: FxHashMap<ReasonId, (&'a Reason, Option<LinkId>)>,
    /// The link of each message.
    pub(crate) messages: FxHashMap<u64, LinkId>,
    by_fact: FxHashMap<(&'a str, &'a str), Vec<usize>>,
    /// Each time that an agent began an action.
    deeds: FxHashMap<(&'a str, String), Vec<LinkId>>,
    /// Each utterance in which an agent argued for a fact, or from it.
    argued: FxHashMap<(&'a str, &'a str), Vec<LinkId>>,
    /// Each decision to speak or argue that an agent took on advice, in each frame.
    advised: FxHashMap<(&'a str, u32), Vec<(&'a Entry, LinkId)>>,
    /// What each agent heard from each other in each frame.
    heard: FxHashMap<(&'a str, &'a str, u32), Vec<u64>>,
}

/// One thing that an agent believed, found, said or did.
#[derive(Default, Serialize)]
pub(crate) struct Link<'a> {
    pub(crate) frame: u32,
    pub(crate) agent: &'a str,
    /// A sentence with the agent as its subject, which is left out.
    pub(crate) text: String,
    pub(crate) term: String,
    /// If it rests on nothing else, what kind of start it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<&'static str>,
    /// Each cause, and whether it is a main one, whose own causes belong in the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) causes: Vec<(LinkId, bool)>,
    /// How to ask for it, if it is an entry of the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) asked: Option<Asked>,
}

/// A belief, for as long as it was held.
pub(crate) struct Held<'a> {
    pub(crate) agent: &'a str,
    pub(crate) belief: &'a Believed,
    pub(crate) from: u32,
    /// The frame in which it was dropped.
    pub(crate) until: Option<u32>,
    pub(crate) link: LinkId,
}

impl Held<'_> {
    /// Whether it is held at the end of a frame.
    pub(crate) fn is_at(&self, frame: u32) -> bool {
        self.from <= frame && self.until.is_none_or(|until| frame < until)
    }
}

impl<'a> Story<'a> {
    pub(crate) fn of(log: &'a Log, library: &'a Library) -> Self {
        let (links, beliefs, link_of, reasons, messages, by_fact, deeds, argued, advised, heard) =
            Default::default();
        let words = Words::new(library);
        let mut story = Self {
            log,
            words,
            links,
            beliefs,
            link_of,
            reasons,
            messages,
            by_fact,
            deeds,
            argued,
            advised,
            heard,
        };
        for frame in log.entries.chunk_by(|a, b| a.frame == b.frame) {
            for entry in frame {
                let link = story.take_in(entry, frame);
                story.link_of.push(link);
            }
        }
        for (entry, link) in story.linked().collect::<Vec<_>>() {
            let causes = story.causes_of(entry);
            story.links[link].causes.extend(causes);
        }
        story.pose_questions();
        story
    }

    /// The entries that have links.
    pub(crate) fn linked(&self) -> impl DoubleEndedIterator<Item = (&'a Entry, LinkId)> {
        self.log
            .entries
            .iter()
            .zip(&self.link_of)
            .filter_map(|(entry, link)| Some((entry, (*link)?)))
    }

    pub(crate) fn add(&mut self, link: Link<'a>) -> LinkId {
        self.links.push(link);
        self.links.len() - 1
    }

    /// `beside` has all the entries of its frame.
    fn take_in(&mut self, entry: &'a Entry, beside: &'a [Entry]) -> Option<LinkId> {
        let (frame, agent, next) = (entry.frame, entry.agent.as_str(), self.links.len());
        let (text, term, source) = match &entry.what {
            What::Believed(belief) => {
                self.drop_belief(entry, &belief.fact, &belief.source);
                self.by_fact.entry((agent, &belief.fact)).or_default().push(self.beliefs.len());
                self.beliefs.push(Held { agent, belief, from: frame, until: None, link: next });
                let (text, source) = self.describe_belief(belief);
                (text, belief.fact.clone(), source)
            }
            What::Said { to, message, act, content, .. } => {
                self.messages.insert(*message, next);
                if let Some((_, link)) = entry.reason.and_then(|id| self.reasons.get_mut(&id)) {
                    link.get_or_insert(next);
                }
                if let Some((case, _)) = self.behind(entry)
                    && case.ground == Ground::Argument
                {
                    for fact in case.proof.iter().map(|step| &step.1).chain([&case.about]) {
                        self.argued.entry((agent, fact)).or_default().push(next);
                    }
                }
                let hearers = if to.len() > 3 { "the team".to_owned() } else { to.join(", ") };
                let text =
                    format!("says to {hearers}: \"{}\"", entry.text.as_deref().unwrap_or(content));
                (text, format!("{}(({content}))", Term::atom(act)), None)
            }
            What::Started { action } => {
                self.deeds.entry((agent, action.clone())).or_default().push(next);
                (format!("starts to {}", self.words.of(action)), action.clone(), None)
            }
            What::Reason(reason) => {
                let described = self.describe_reason(reason);
                self.reasons.insert(reason.id, (reason, described.is_some().then_some(next)));
                let (text, source) = described?;
                (text, reason.about.clone(), source)
            }
            What::Weighed(_) | What::Appraised(_) => {
                let decided = Decided::of(entry, &self.words).filter(|it| it.rule.is_some())?;
                if matches!(decided.choice, Choice::Speak | Choice::Argue) {
                    self.advised.entry((agent, frame)).or_default().push((entry, next));
                }
                (decided.sentence(), decided.rule?.to_owned(), Some("advice"))
            }
            What::Vacant { role } => (entry.text.clone()?, format!("vacant(({role}))"), None),
            What::Repaired { role } => (
                format!("takes over as {}", self.words.of(role)),
                format!("take_over(({role}))"),
                None,
            ),
            What::Recruited { role, recruit } => {
                let text = format!("recruits {recruit} as {}", self.words.of(role));
                (text, format!("recruit(({role}))"), None)
            }
            What::Succeeded { plan } => {
                let text = format!("now leads the plan to {}", self.words.of(plan));
                (text, format!("take_lead(({plan}))"), None)
            }
            What::Judged(judged) => return Some(self.verdict(entry, judged)),
            What::Happened { fact } => return self.result_of_deed(entry, fact, beside),
            What::Forgot { fact, source } => {
                self.drop_belief(entry, fact, source);
                return None;
            }
            What::Heard { from, message } => {
                self.heard.entry((agent, from, frame)).or_default().push(*message);
                return None;
            }
            _ => return None,
        };
        Some(self.add(Link { frame, agent, text, term, source, ..Link::default() }))
    }

    /// A domain's report of what an agent did to something, such as a shot, if the agent has just
    /// finished an action on that same thing.
    fn result_of_deed(&mut self, entry: &Entry, fact: &str, beside: &'a [Entry]) -> Option<LinkId> {
        let report = read(fact);
        let [actor, object, ..] = report.args() else { return None };
        let (agent, action) = beside.iter().find_map(|it| match &it.what {
            What::Acted { action } if Term::atom(&it.agent) == *actor => {
                read(action).args().contains(object).then_some((it.agent.as_str(), action))
            }
            _ => None,
        })?;
        let start = *self.deeds.get(&(agent, action.clone()))?.last()?;
        let text = format!("brings this about: \"{}\"", entry.text.as_deref().unwrap_or(fact));
        let (frame, term, causes) = (entry.frame, fact.to_owned(), vec![(start, true)]);
        Some(self.add(Link { frame, agent, text, term, causes, ..Link::default() }))
    }

    /// The reason that an utterance stands directly under, with its link.
    pub(crate) fn behind(&self, said: &Entry) -> Option<(&'a Reason, Option<LinkId>)> {
        let (says, _) = self.reasons.get(&said.reason?)?;
        self.reasons.get(&says.under?).copied()
    }

    fn drop_belief(&mut self, entry: &'a Entry, fact: &'a str, source: &Option<String>) {
        let known = self.by_fact.get(&(entry.agent.as_str(), fact)).into_iter().flatten();
        if let Some(&at) = known.rev().find(|&&at| self.beliefs[at].belief.source == *source) {
            self.beliefs[at].until.get_or_insert(entry.frame);
        }
    }

    fn describe_belief(&self, belief: &Believed) -> (String, Option<&'static str>) {
        let (verb, source) = match (belief.origin.as_str(), &belief.by) {
            (_, Some(by)) => (format!("has it from {by}"), None),
            ("perceived", _) => ("perceives".to_owned(), Some("percept")),
            ("initial", _) => ("believes from the start".to_owned(), Some("initial belief")),
            _ => ("concludes".to_owned(), None),
        };
        (format!("{verb} that {} ({})", self.words.of(&belief.fact), belief.strength), source)
    }

    /// An utterance's reason has no link of its own, nor has a test of mere arithmetic.
    fn describe_reason(&self, reason: &Reason) -> Option<(String, Option<&'static str>)> {
        let about = read(&reason.about);
        let opening = match reason.ground {
            Ground::Says => return None,
            Ground::Found | Ground::NotFound if reason.proof.is_empty() && is_working(&about) => {
                return None;
            }
            Ground::Intention => {
                return Some((
                    "acts on an intention that it began with".to_owned(),
                    Some("standing order"),
                ));
            }
            Ground::Standing => "is in a team whose plan is to",
            Ground::Joint => "is jointly committed to",
            Ground::Errand => "has been asked to",
            Ground::Plan => "follows its plan to",
            Ground::Goal => "has the goal that",
            Ground::Role => "holds the role",
            Ground::Part => "has a part in the plan:",
            Ground::Found => "finds that",
            Ground::NotFound => "has no reason to believe that",
            Ground::Over => "finds a plan at an end:",
            Ground::Argument => "has an argument that",
            Ground::Waiting if ["false", "fail"].contains(&reason.about.as_str()) => {
                return Some(("waits for the plan to end".to_owned(), None));
            }
            Ground::Waiting => "waits until",
            Ground::Doing if matches!(self.words.library.callees(&about), [Callee::Act(_), ..]) => {
                return Some((format!("awaits a reply to its `{}`", about.name()?), None));
            }
            Ground::Doing => "is at work:",
            Ground::Radio => "gets no answer by radio from",
        };
        let source = match reason.ground {
            Ground::Standing => Some("standing order"),
            Ground::Radio => Some("percept"),
            _ => None,
        };
        Some((format!("{opening} {}", self.words.of(&reason.about)), source))
    }

    fn causes_of(&mut self, entry: &'a Entry) -> Vec<(LinkId, bool)> {
        let (agent, frame) = (entry.agent.as_str(), entry.frame);
        match &entry.what {
            What::Believed(Believed { fact, by: Some(by), .. }) => self.hearsay(entry, fact, by),
            What::Believed(belief) if belief.origin == "concluded" => {
                let support =
                    belief.support.iter().filter_map(|fact| self.belief_in(agent, fact, frame));
                let support =
                    support.map(|link| (link, true)).chain(self.deed_behind(entry, &belief.fact));
                support.chain(self.chain(entry.reason)).collect()
            }
            What::Started { .. }
            | What::Vacant { .. }
            | What::Repaired { .. }
            | What::Recruited { .. }
            | What::Succeeded { .. } => self.chain(entry.reason),
            What::Said { content, .. } => {
                let Some((says, _)) = entry.reason.and_then(|id| self.reasons.get(&id)) else {
                    return Vec::new();
                };
                let mut causes = self.chain(says.under);
                let is_unexplained = causes.is_empty();
                let prompts = says.after.iter().filter_map(|id| self.reasons.get(id)?.1);
                causes.extend(prompts.map(|link| (link, is_unexplained)));
                causes.extend(self.advice_behind(entry));
                self.deed_behind(entry, content).into_iter().chain(causes).collect()
            }
            What::Reason(reason) => {
                let word = reason.from.and_then(|id| self.reasons.get(&id)?.1);
                let mut causes = self.prove(agent, frame, &reason.proof);
                causes.extend(word.or_else(|| self.report_of(entry, reason)).map(|it| (it, true)));
                causes
            }
            _ => Vec::new(),
        }
    }

    /// The message, just heard, in which a teammate told of the failure or refusal that an agent has found.
    fn report_of(&self, entry: &'a Entry, found: &Reason) -> Option<LinkId> {
        let is_report = found.ground == Ground::Found && found.proof.is_empty();
        let about = read(Some(&found.about).filter(|_| is_report)?);
        let name = about.name().filter(|it| ["failed", "refused"].contains(&it.as_str()))?;
        let teammate = about.args().first()?.as_atom()?;
        let heard = self.heard.get(&(entry.agent.as_str(), teammate.as_str(), entry.frame))?;
        let mut said = heard.iter().filter_map(|message| self.messages.get(message).copied());
        let tells = |&it: &LinkId| {
            let said = read(&self.links[it].term);
            let is_own =
                |it: &Term| it.name() == Some(name) && it.args().first() == about.args().first();
            said.name() == Some(sym!("refuse")) || said.args().iter().any(is_own)
        };
        said.rfind(tells)
    }

    /// The advice on which an utterance was made: to speak about its plan, or to argue.
    fn advice_behind(&self, said: &Entry) -> Option<(LinkId, bool)> {
        let is_argument = self.behind(said).is_some_and(|(it, _)| it.ground == Ground::Argument);
        let mut given = self.advised.get(&(said.agent.as_str(), said.frame))?.iter();
        let fits = |(advice, _): &&(&Entry, LinkId)| match advice.what {
            What::Weighed(_) => advice.instance == said.instance,
            _ => is_argument,
        };
        given.find(fits).map(|&(_, link)| (link, true))
    }

    /// If the fact is that the agent has done something: the last time that it began to.
    fn deed_behind(&self, entry: &Entry, fact: &str) -> Option<(LinkId, bool)> {
        let done = read(fact.starts_with("done(").then_some(fact)?);
        let starts = self.deeds.get(&(entry.agent.as_str(), done.args().get(1)?.to_string()))?;
        starts
            .iter()
            .rfind(|&&link| self.links[link].frame <= entry.frame)
            .map(|&link| (link, true))
    }

    /// A reason and all that it stands under, up to the utterance that it answers, if any.
    ///
    /// Each level of a team's plan was begun on someone's word. Only the innermost is followed.
    pub(crate) fn chain(&self, start: Option<ReasonId>) -> Vec<(LinkId, bool)> {
        let (mut causes, mut next, mut has_word) = (Vec::new(), start, false);
        // A log that has been edited may go round in a circle.
        for _ in 0..self.reasons.len() {
            let Some(&(reason, link)) = next.and_then(|id| self.reasons.get(&id)) else { break };
            let is_word = reason.from.is_some() && reason.ground != Ground::Found;
            causes.extend(link.map(|link| (link, !(is_word && has_word))));
            has_word |= is_word;
            next = reason.under.filter(|_| reason.ground != Ground::Says);
        }
        causes
    }

    /// The utterance that brought a fact, and the speaker's own belief in it.
    fn hearsay(&self, entry: &'a Entry, fact: &'a str, by: &'a str) -> Vec<(LinkId, bool)> {
        let named = match entry.reason.and_then(|id| self.reasons.get(&id)) {
            Some((reason, link)) if reason.ground == Ground::Says => *link,
            // An argument is taken in when the debate gets to it, which may be long after it was made.
            Some((reason, _)) if reason.about.starts_with("argue(") => {
                let mut made = self.argued.get(&(by, fact)).into_iter().flatten().copied();
                made.rfind(|&link| self.links[link].frame < entry.frame)
            }
            _ => None,
        };
        let heard = self.heard.get(&(entry.agent.as_str(), by, entry.frame)).into_iter().flatten();
        let heard: Vec<LinkId> =
            heard.filter_map(|message| self.messages.get(message).copied()).collect();
        let said = named
            .or_else(|| heard.iter().copied().find(|&link| self.links[link].term.contains(fact)))
            .or(heard.first().copied());
        let theirs =
            self.belief_in(by, fact, said.map_or(entry.frame, |link| self.links[link].frame));
        said.map(|link| (link, theirs.is_none()))
            .into_iter()
            .chain(theirs.map(|link| (link, true)))
            .collect()
    }

    /// An agent's belief in a fact, as of some moment within a frame.
    fn belief_in(&self, agent: &'a str, fact: &str, frame: u32) -> Option<LinkId> {
        let known = self.by_fact.get(&(agent, fact))?;
        let gained = known.partition_point(|&at| self.beliefs[at].from <= frame);
        let held = known[..gained].iter().rev().map(|&at| &self.beliefs[at]);
        let mut live = held.filter(|held| held.until.is_none_or(|until| frame <= until));
        live.next().map(|held| held.link)
    }

    /// Links for the steps of a proof. Those for its conclusions are returned.
    pub(crate) fn prove(
        &mut self,
        agent: &'a str,
        frame: u32,
        proof: &[Step],
    ) -> Vec<(LinkId, bool)> {
        let (mut conclusions, mut above) = (Vec::new(), Vec::<LinkId>::new());
        for Step(depth, claim, strength, kind, detail) in proof {
            above.truncate(*depth as usize);
            // That an agent is one explains nothing.
            if kind == "given" && claim.starts_with("agent(") {
                continue;
            }
            let held = self.belief_in(agent, detail, frame).filter(|_| kind == "belief");
            let link = held.unwrap_or_else(|| {
                let english = self.words.of(claim);
                let (text, term, source) = match kind.as_str() {
                    "rule" => {
                        (format!("infers that {english} ({strength}), by `{detail}`"), claim, None)
                    }
                    "given" => (format!("knows that {english}"), claim, Some("given fact")),
                    "absence" => {
                        let fact = read(claim).args().first().map(|fact| self.words.of_term(fact));
                        (
                            format!("has no reason to believe that {}", fact.unwrap_or(english)),
                            claim,
                            None,
                        )
                    }
                    _ => (format!("believes that {english} ({strength})"), claim, None),
                };
                self.add(Link { frame, agent, text, term: term.clone(), source, ..Link::default() })
            });
            match above.last() {
                Some(&rule) => self.links[rule].causes.push((link, true)),
                None => conclusions.push((link, true)),
            }
            above.extend((kind == "rule").then_some(link));
        }
        conclusions
    }
}
