//! The record of a dispute over a claim: what has been put on the table, and who has more to add.

use std::sync::Arc;

use consa_logic::{Frame, Sym, Term};
use serde::{Deserialize, Serialize};

use super::argument::{Argument, Datum};
use super::team::JointId;
use crate::program::{AgentId, mix};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Sent", into = "Sent")]
pub(crate) struct Dispute {
    /// The plan whose start or end it is about, with the attempt. It has none if it is about a report.
    pub(crate) about: Option<(JointId, u32)>,
    /// What is observed after this frame does not count, so that a changing world cannot keep it going.
    pub(crate) as_of: Frame,
    /// The case first, and then the others in an order that is the same for all members.
    pub(crate) moves: Vec<Arc<Argument>>,
    /// For each member, in order: the last table to which it had nothing to add. Only the chair hears all of these.
    pub(crate) answers: Vec<(AgentId, Edition)>,
}

/// Tells one state of the table from another: how many moves it has, and a hash of them.
pub(crate) type Edition = (u32, u64);

/// A dispute as it is sent. An answer to the table as it stands has no need of its hash.
#[derive(Serialize, Deserialize)]
struct Sent(Option<(JointId, u32)>, Frame, Vec<Arc<Argument>>, Vec<(AgentId, Option<Edition>)>);

impl From<Dispute> for Sent {
    fn from(dispute: Dispute) -> Self {
        let (present, Dispute { about, as_of, moves, answers }) = (dispute.edition(), dispute);
        let answer = |(member, edition)| (member, (edition != present).then_some(edition));
        Self(about, as_of, moves, answers.into_iter().map(answer).collect())
    }
}

impl From<Sent> for Dispute {
    fn from(Sent(about, as_of, moves, answers): Sent) -> Self {
        let table = Self { about, as_of, moves, answers: Vec::new() };
        let present = table.edition();
        let answers = answers.into_iter().map(|(member, it)| (member, it.unwrap_or(present)));
        Self { answers: answers.collect(), ..table }
    }
}

fn rank(argument: &Argument) -> (Frame, AgentId, u64) {
    let data = argument.evidence.iter().flat_map(|Datum { belief, kind }| {
        let source = belief.source().map_or(0, Sym::fingerprint);
        [
            belief.fact.fingerprint(),
            source,
            belief.frame.0.into(),
            belief.strength as u64,
            *kind as u64,
        ]
    });
    (
        argument.question.as_ref().map_or(Frame::NEVER, |it| it.1),
        argument.by,
        data.fold(argument.key(), mix),
    )
}

impl Dispute {
    pub(crate) fn new(about: Option<(JointId, u32)>, case: Arc<Argument>, as_of: Frame) -> Self {
        Self { about, as_of, moves: vec![case], answers: Vec::new() }
    }

    pub(crate) fn case(&self) -> &Argument {
        &self.moves[0]
    }

    /// The goal that must stand, and the frame in which it is judged.
    pub(crate) fn question(&self) -> (&Term, Frame) {
        self.case()
            .question
            .as_ref()
            .map_or((&self.case().claim, Frame(0)), |(goal, frame)| (goal, *frame))
    }

    pub(crate) fn edition(&self) -> Edition {
        (self.moves.len() as u32, self.moves.iter().map(|it| rank(it).2).fold(0, mix))
    }

    pub(crate) fn add(&mut self, argument: Arc<Argument>) {
        if let Err(place) = self.moves.binary_search_by_key(&rank(&argument), |it| rank(it)) {
            self.moves.insert(place, argument);
        }
    }

    pub(crate) fn answer_of(&self, member: AgentId) -> Option<Edition> {
        Some(self.answers[self.answers.binary_search_by_key(&member, |it| it.0).ok()?].1)
    }

    pub(crate) fn note_answer(&mut self, member: AgentId, edition: Edition) {
        match self.answers.binary_search_by_key(&member, |it| it.0) {
            Ok(place) => self.answers[place].1 = self.answers[place].1.max(edition),
            Err(place) => self.answers.insert(place, (member, edition)),
        }
    }

    pub(super) fn as_told_by(&self, member: AgentId) -> Self {
        let answers = Vec::from_iter(self.answer_of(member).map(|edition| (member, edition)));
        Self { moves: self.moves.clone(), answers, ..*self }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.as_of = self.as_of.min(other.as_of);
        other.moves.iter().for_each(|argument| self.add(argument.clone()));
        other.answers.iter().for_each(|&(member, edition)| self.note_answer(member, edition));
    }
}
