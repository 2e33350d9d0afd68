//! The runs of team plans, and the other business that talk belongs to.

use consa_mind::{Ground, PlanKind, ReasonId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::log::{Entry, Reason, What};
use crate::story::Story;
use crate::terms::read;

/// How far back a reason is followed. A log that has been edited may go round in a circle.
const MAX_REASONS: usize = 1000;

/// Every message is in exactly one thread.
#[derive(Default)]
pub(crate) struct Threads<'a> {
    pub(crate) all: Vec<Thread<'a>>,
    /// Each message's thread, by its place.
    pub(crate) of_message: FxHashMap<u64, usize>,
    places: FxHashMap<String, usize>,
    of_reason: FxHashMap<ReasonId, usize>,
    enrolled: FxHashSet<(usize, &'a str)>,
}

#[derive(Default, Serialize)]
pub(crate) struct Thread<'a> {
    pub(crate) id: String,
    /// A `negotiation`, a `repair`, any other team `plan`, or an agent's `own`.
    pub(crate) kind: &'static str,
    text: String,
    /// The earlier thread that it is a part of.
    parent: Option<usize>,
    members: Vec<&'a str>,
    from: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<u32>,
    /// How it ended.
    #[serde(skip)]
    pub(crate) ending: Option<String>,
}

impl<'a> Threads<'a> {
    pub(crate) fn of(story: &Story<'a>) -> Self {
        let (mut threads, mut pursued) = (Self::default(), FxHashMap::default());
        for entry in &story.log.entries {
            let known = entry.instance.as_ref().and_then(|id| threads.places.get(id)).copied();
            match (&entry.what, &entry.instance) {
                (What::Reason(it), _) if matches!(it.ground, Ground::Joint | Ground::Standing) => {
                    pursued.insert((&entry.agent, &it.about), it);
                }
                (What::Committed { plan }, Some(id)) => {
                    let reason = pursued.get(&(&entry.agent, plan)).copied();
                    let place = known.unwrap_or_else(|| {
                        let kind = match PlanKind::of(&read(plan)) {
                            PlanKind::Negotiation => "negotiation",
                            PlanKind::Repair => "repair",
                            PlanKind::Ordinary | PlanKind::Formation => "plan",
                        };
                        let parent = reason.and_then(|it| threads.around(story, it));
                        threads.open(
                            entry,
                            Thread {
                                id: id.clone(),
                                kind,
                                text: story.words.of(plan),
                                parent,
                                ..Thread::default()
                            },
                        )
                    });
                    threads.of_reason.extend(reason.map(|it| (it.id, place)));
                    threads.enrol(place, &entry.agent);
                }
                (What::Ended { plan, outcome, cause }, _) => {
                    if let Some(thread) =
                        known.map(|at| &mut threads.all[at]).filter(|it| it.until.is_none())
                    {
                        (thread.until, thread.ending) =
                            (Some(entry.frame), Some(story.words.ending(plan, outcome, cause)));
                    }
                }
                (What::Said { to, message, .. }, _) => {
                    let says = entry.reason.and_then(|id| Some(story.reasons.get(&id)?.0));
                    let place = known.or_else(|| threads.around(story, says?));
                    let place = place.unwrap_or_else(|| threads.own(story, entry, says));
                    threads.of_message.insert(*message, place);
                    threads.of_reason.extend(says.map(|it| (it.id, place)));
                    to.iter().chain([&entry.agent]).for_each(|agent| threads.enrol(place, agent));
                }
                _ => {}
            }
        }
        threads
    }

    /// The place of a team plan's thread.
    pub(crate) fn place_of(&self, entry: &Entry) -> Option<usize> {
        self.places.get(entry.instance.as_ref()?).copied()
    }

    fn open(&mut self, entry: &Entry, thread: Thread<'a>) -> usize {
        *self.places.entry(thread.id.clone()).or_insert_with(|| {
            self.all.push(Thread { from: entry.frame, ..thread });
            self.all.len() - 1
        })
    }

    fn enrol(&mut self, place: usize, agent: &'a str) {
        self.all[place].members.extend(self.enrolled.insert((place, agent)).then_some(agent));
    }

    /// The thread of the nearest plan or message that a reason stands under.
    fn around(&self, story: &Story<'a>, reason: &'a Reason) -> Option<usize> {
        outward(story, reason).skip(1).find_map(|it| self.of_reason.get(&it.id).copied())
    }

    /// The thread for talk that is under no team plan: that of what it answers, or else of the speaker's outermost plan.
    fn own(&mut self, story: &Story<'a>, said: &Entry, says: Option<&'a Reason>) -> usize {
        let mut answered =
            says.iter().flat_map(|it| &it.after).filter_map(|id| self.of_reason.get(id));
        if let Some(&place) = answered.rfind(|&&at| self.all[at].kind == "own") {
            return place;
        }
        let plans = says
            .into_iter()
            .flat_map(|it| outward(story, it))
            .filter(|it| it.ground == Ground::Plan);
        let (id, text) = match plans.last() {
            Some(plan) => {
                (plan.id.to_string(), format!("{}: {}", said.agent, story.words.of(&plan.about)))
            }
            None => {
                (format!("of {}", said.agent), format!("what {} says outside any plan", said.agent))
            }
        };
        self.open(said, Thread { id, kind: "own", text, ..Thread::default() })
    }
}

/// A reason, and all that it stands under or comes from.
fn outward<'a>(story: &Story<'a>, reason: &'a Reason) -> impl Iterator<Item = &'a Reason> {
    let next = |inner: &&Reason| Some(story.reasons.get(&inner.under.or(inner.from)?)?.0);
    std::iter::successors(Some(reason), next).take(MAX_REASONS)
}
