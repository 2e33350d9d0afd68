//! Beliefs as they pass from one agent to another.

use std::sync::Arc;

use consa_logic::{Answer, Basis, Belief, Origin, Proof, Strength, Term, modal, term};

use crate::context::Cx;
use crate::explain::Note;
use crate::program::{AgentId, word};
use crate::wire::{Content, Ticket};

/// A belief as its hearer will hold it: with its first source and its age.
pub(crate) fn hearsay(cx: &Cx<'_>, belief: &Belief) -> Belief {
    let by = cx.beliefs.owner();
    let origin = Origin::Told { by, source: belief.source().unwrap_or(by) };
    let frame = if belief.in_view { cx.now } else { belief.frame };
    Belief::new(belief.fact.clone(), origin, frame).at(belief.strength)
}

/// What the proofs conclude, as their hearer will hold it.
pub(crate) fn claims(cx: &Cx<'_>, proofs: &[Arc<Proof>]) -> Vec<Belief> {
    let claim = |proof: &Arc<Proof>| match &proof.basis {
        Basis::Fact(belief) => Some(Belief { fact: proof.claim.clone(), ..belief.clone() }),
        Basis::Rule(_) | Basis::Meaning => {
            let data = Proof::data(std::slice::from_ref(proof));
            let learned = data.iter().map(|datum| hearsay(cx, datum).frame).max().unwrap_or(cx.now);
            Some(Belief::new(proof.claim.clone(), Origin::Concluded, learned).at(proof.strength))
        }
        Basis::Absence | Basis::Computed => None,
    };
    proofs.iter().filter_map(claim).map(|belief| hearsay(cx, &belief)).collect()
}

/// The teammate on whose word alone an answer rests.
pub(crate) fn informant(cx: &Cx<'_>, answer: &Answer) -> Option<AgentId> {
    let data = Proof::data(&answer.proofs);
    let mut tellers = data.iter().filter(|datum| datum.origin != Origin::Given).map(|datum| {
        let Origin::Told { by, .. } = datum.origin else { return None };
        cx.library.roster.id(&by.into())
    });
    let first = tellers.next()??;
    tellers.all(|teller| teller == Some(first)).then_some(first)
}

/// Believes that the speaker believes the facts and, on that ground, the facts themselves.
pub(crate) fn take_word(cx: &mut Cx<'_>, speaker: AgentId, facts: &[Belief]) {
    let by = cx.library.roster.name(speaker);
    for told in facts {
        let sincere = modal::normalise(&word::bel(by, &told.fact), cx.beliefs.owner());
        cx.believe(Belief::new(sincere.clone(), Origin::Told { by, source: by }, cx.now));
        cx.believe(Belief { support: Some([sincere].into()), ..told.clone() });
    }
}

/// Takes a speaker's word, and tells it whether that has prevailed over what the agent believed.
pub(crate) fn take_and_confirm(cx: &mut Cx<'_>, from: AgentId, ticket: Ticket, facts: &[Belief]) {
    take_word(cx, from, facts);
    confirm(cx, from, ticket, facts);
}

/// Tells a speaker whether the agent now believes what it said.
pub(crate) fn confirm(cx: &mut Cx<'_>, from: AgentId, ticket: Ticket, facts: &[Belief]) {
    let believed = facts.iter().all(|told| cx.holds(&told.fact).unwrap_or(false));
    let told = || facts.iter().map(|belief| belief.fact.clone());
    let content = modal::conjoin(told());
    let held = word::bel(cx.own_name(), &content);
    let utterance = cx.informing(if believed { held } else { term!("~", held) });
    cx.send(vec![from], utterance, Content::Confirm { ticket, believed });
    if believed {
        share(cx, &content, &[from], told().collect());
    }
}

/// Assumes mutual belief with the others, for as long as the agent holds the `grounds`.
pub(super) fn share(cx: &mut Cx<'_>, fact: &Term, others: &[AgentId], grounds: Arc<[Term]>) {
    if others.is_empty() || !fact.is_ground() {
        return;
    }
    let group = cx.library.roster.list(&[others, &[cx.me]].concat());
    // Low, so that agreeing on a fact never makes it stronger than its evidence.
    let mutual = Belief::new(word::mb(group, fact), Origin::Concluded, cx.now).at(Strength::Low);
    cx.believe(Belief { support: Some(grounds), ..mutual });
    let with = others.iter().map(|&other| cx.library.roster.name(other)).collect();
    cx.note(Note::Shared { fact: fact.clone(), with });
}
