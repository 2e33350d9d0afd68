//! Why a dispute came out as it did.

use consa_logic::{Term, sym};
use itertools::Itertools;

use crate::log::{Contender, Entry, Judged, Log, What};
use crate::story::{Link, LinkId, Story};
use crate::terms::{fits, read};

impl Log {
    /// The last dispute up to a frame that was over what is `asked`, or in which that was argued.
    /// A plan stands for the claim whose rejection ended it.
    pub(crate) fn dispute(&self, asked: &Term, frame: u32) -> Option<(&Entry, &Judged)> {
        let entries = || self.entries.iter().rev().filter(|entry| entry.frame <= frame);
        let as_cause = entries().find_map(|entry| match &entry.what {
            What::Ended { plan, cause, .. }
                if asked.name().is_some() && fits(asked, &read(plan)) =>
            {
                Some(read(cause))
            }
            _ => None,
        });
        let asked = as_cause.as_ref().unwrap_or(asked);
        let asked = asked.split(sym!("rejected")).map_or(asked, |[claim]| claim);
        entries().find_map(|entry| {
            let What::Judged(judged) = &entry.what else { return None };
            let claims = judged.arguments.iter().flat_map(|it| &it.tree).map(|(_, claim, _)| claim);
            let is_asked =
                [&judged.claim].into_iter().chain(claims).any(|it| fits(asked, &read(it)));
            is_asked.then_some((entry, judged))
        })
    }
}

impl Judged {
    /// The defeats whose places are among its arguments.
    pub(crate) fn defeats(&self) -> impl Iterator<Item = &(usize, usize, String)> {
        self.defeats.iter().filter(|(from, to, _)| *from.max(to) < self.arguments.len())
    }

    /// Those whose arguments decided it: for the claim if it was upheld, and otherwise against it.
    pub(crate) fn winners(&self) -> Vec<&str> {
        let is_for = |at: usize| at == 0 || self.arguments[at].claim == self.claim;
        let decides = |&(at, it): &(usize, &Contender)| {
            it.status == "accepted"
                && match self.upheld {
                    true => is_for(at),
                    false => self.defeats().any(|&(from, to, _)| from == at && is_for(to)),
                }
        };
        let deciding = self.arguments.iter().enumerate().filter(decides);
        deciding.filter_map(|(_, it)| it.by.as_deref()).unique().collect()
    }
}

impl Contender {
    /// The claims below its conclusion that rest on nothing further.
    pub(crate) fn grounds(&self) -> impl Iterator<Item = &String> {
        let is_leaf = |&(at, &(depth, ref claim, _)): &(usize, &(u32, String, String))| {
            *claim != self.claim && self.tree.get(at + 1).is_none_or(|next| next.0 <= depth)
        };
        self.tree.iter().enumerate().filter(is_leaf).map(|(_, (_, claim, _))| claim)
    }
}

impl<'a> Story<'a> {
    /// The verdict, then the arguments for the claim, each with those that defeat it.
    pub(crate) fn verdict(&mut self, entry: &'a Entry, judged: &'a Judged) -> LinkId {
        let link = |agent, text, term: &String| Link {
            frame: entry.frame,
            agent,
            text,
            term: term.clone(),
            ..Link::default()
        };
        let mut links = Vec::new();
        for argument @ Contender { by, claim, strength, status, sources, .. } in &judged.arguments {
            let found = |fact: &String| match sources.iter().find(|it| it.0 == *fact) {
                Some((_, finders)) if !finders.is_empty() => {
                    format!("{} [{}]", self.words.of(fact), finders.join(", "))
                }
                _ => self.words.of(fact),
            };
            let grounds = Vec::from_iter(argument.grounds().map(found));
            let because = if grounds.is_empty() { "" } else { ", because " };
            let text = format!(
                "argues that {}{because}{} ({strength}): {status}",
                found(claim),
                grounds.join(" and ")
            );
            links.push(self.add(link(by.as_deref().unwrap_or("the team"), text, claim)));
        }
        for (from, to, _) in judged.defeats() {
            let causes = &mut self.links[links[*to]].causes;
            causes.extend(Some((links[*from], true)).filter(|cause| !causes.contains(cause)));
        }
        let verdict = if judged.upheld { "upholds" } else { "rejects" };
        let text = format!(
            "finds that the team {verdict} the claim that {}",
            self.words.of(&judged.claim)
        );
        let is_for = |&(place, it): &(usize, &Contender)| place == 0 || it.claim == judged.claim;
        let causes = judged
            .arguments
            .iter()
            .enumerate()
            .filter(is_for)
            .map(|(place, _)| (links[place], true))
            .collect();
        self.add(Link { causes, ..link(&entry.agent, text, &judged.claim) })
    }
}
