//! The question that each entry of a log answers. The page's buttons and `consa why` both go by this.

use consa_logic::Term;
use consa_mind::Ground;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::log::{Entry, What};
use crate::story::{Link, LinkId, Story};
use crate::terms::read;

/// What to ask of a link's agent at its frame in order to have it as the answer, and what that answer adds.
#[derive(Default, Serialize)]
pub(crate) struct Asked {
    /// The question, unless that is the link's own term.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) term: Option<String>,
    /// Which answer it is, from 1, if the question alone would not give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) nth: Option<usize>,
    /// The commitments that it stands under. As a cause it has them beside it, and so not among its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) outer: Vec<(LinkId, bool)>,
    /// The last verdict by then in which its term was argued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) verdict: Option<LinkId>,
}

impl Link<'_> {
    /// The question that it answers, if it is an entry of the log.
    pub(crate) fn question(&self) -> Option<&str> {
        Some(self.asked.as_ref()?.term.as_ref().unwrap_or(&self.term))
    }
}

/// The question for an entry whose own term would name a belief or an action instead.
fn question_for(entry: &Entry, term: &str) -> Option<String> {
    let name = match &entry.what {
        What::Judged(_) => "verdict",
        What::Weighed(_) | What::Appraised(_) => return Some("advised".to_owned()),
        What::Reason(reason) => match reason.ground {
            Ground::Standing | Ground::Joint | Ground::Plan | Ground::Role | Ground::Intention => {
                return None;
            }
            Ground::Goal => "achieve",
            Ground::Errand => "errand",
            Ground::Part => "part",
            Ground::Waiting => "waiting",
            Ground::Doing => "doing",
            Ground::Argument => "argument",
            Ground::Found | Ground::NotFound | Ground::Over | Ground::Radio | Ground::Says => {
                "found"
            }
        },
        _ => return None,
    };
    Some(format!("{name}(({term}))"))
}

/// The same term without the brackets that kept a conjunction or an operator whole, if it needs none.
fn tidy(question: &str) -> String {
    read(question).to_string()
}

impl<'a> Story<'a> {
    pub(crate) fn pose_questions(&mut self) {
        let linked = Vec::from_iter(self.linked());
        let mut verdicts = FxHashMap::<&str, Vec<(u32, LinkId)>>::default();
        for &(entry, link) in &linked {
            let What::Judged(judged) = &entry.what else { continue };
            let claims = judged.arguments.iter().flat_map(|it| &it.tree).map(|it| &it.1);
            for claim in claims.chain([&judged.claim]) {
                verdicts.entry(claim).or_default().push((entry.frame, link));
            }
        }
        for &(entry, link) in &linked {
            let own = &mut self.links[link].term;
            if matches!(
                entry.what,
                What::Vacant { .. }
                    | What::Repaired { .. }
                    | What::Recruited { .. }
                    | What::Succeeded { .. }
                    | What::Said { .. }
            ) {
                *own = tidy(own);
            }
            let term = question_for(entry, own).as_deref().map(tidy);
            let known = verdicts.get(own.as_str()).filter(|_| term.is_none());
            let verdict =
                known.and_then(|all| all[..all.partition_point(|it| it.0 <= entry.frame)].last());
            let outer = match &entry.what {
                What::Reason(it) if !matches!(it.ground, Ground::Found | Ground::NotFound) => {
                    let outer = self.chain(Some(it.id)).into_iter().skip(1);
                    outer.map(|(cause, is_main)| (cause, is_main || it.from.is_none())).collect()
                }
                _ => Vec::new(),
            };
            self.links[link].asked =
                Some(Asked { term, nth: None, outer, verdict: verdict.map(|it| it.1) });
        }
        let mut alike = FxHashMap::<_, Vec<LinkId>>::default();
        for &(_, id) in &linked {
            let link = &self.links[id];
            alike.entry((link.agent, link.frame, link.question())).or_default().push(id);
        }
        let fleeting = self.beliefs.iter().filter(|held| !held.is_at(held.from));
        let repeated =
            alike.values().filter(|ids| ids.len() > 1).flat_map(|ids| ids.iter().copied().zip(1..));
        for (link, nth) in Vec::from_iter(fleeting.map(|held| (held.link, 1)).chain(repeated)) {
            self.links[link].asked.as_mut().expect("it is an entry").nth = Some(nth);
        }
    }

    /// The entries of one agent in one frame that answer exactly this question.
    pub(crate) fn answering(&self, agent: &str, frame: u32, asked: &Term) -> Vec<LinkId> {
        let (asked, all) = (asked.canonical(), self.linked().map(|(_, link)| link));
        let is_answer = |link: &Link<'_>| {
            (link.agent, link.frame) == (agent, frame)
                && link.question().map(read).as_ref() == Some(&asked)
        };
        all.filter(|&link| is_answer(&self.links[link])).collect()
    }
}
