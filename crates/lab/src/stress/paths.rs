//! The rare paths that an episode may reach. Their counts show what a clean result covers.

use consa_engine::{Ending, Episode, Event, What};
use consa_logic::{sym, term};
use consa_mind::{Note, Outcome};

/// docs/stress.md says what each means.
pub(super) const NAMES: [&str; 21] = [
    "packet_lost",
    "packet_duplicated",
    "teammate_unreachable",
    "contact_regained",
    "turn_undone",
    "agent_retired",
    "leader_succeeded",
    "role_vacant",
    "role_repaired",
    "outsider_recruited",
    "plan_failed",
    "end_untold",
    "conflict",
    "argument",
    "end_rejected",
    "end_withdrawn",
    "team_formed",
    "auction_closed",
    "stalled",
    "out_of_frames",
    "too_short_to_judge",
];

#[derive(Default)]
pub(super) struct Paths {
    pub(super) reached: [bool; NAMES.len()],
}

impl Paths {
    pub(super) fn take(&mut self, event: &Event) {
        self.reach(match &event.what {
            What::Transmitted { fate: "carried", .. } => return,
            What::Transmitted { fate: "duplicated", .. } => "packet_duplicated",
            What::Transmitted { .. } => "packet_lost",
            What::Unreachable { .. } => "teammate_unreachable",
            What::Contact { .. } => "contact_regained",
            What::Panicked { .. } => "turn_undone",
            What::Lost { cause } if *cause == term!("retired") => "agent_retired",
            What::Breached { .. } => "conflict",
            What::Mind(note) => match note {
                Note::Succeeded { .. } => "leader_succeeded",
                Note::Vacant { .. } => "role_vacant",
                Note::Repaired { .. } => "role_repaired",
                Note::Recruited { .. } => "outsider_recruited",
                Note::Ended { outcome: Outcome::Unachievable, .. } => "plan_failed",
                Note::Weighed { occasion, weighing, .. } if !weighing.speak && is_end(occasion) => {
                    "end_untold"
                }
                Note::Conflict { .. } | Note::Deadlocked { .. } => "conflict",
                Note::Argued { .. } => "argument",
                Note::Reopened { .. } => "end_rejected",
                Note::Withdrawn { .. } => "end_withdrawn",
                Note::Formed { .. } => "team_formed",
                Note::Closed { .. } => "auction_closed",
                _ => return,
            },
            _ => return,
        });
    }

    pub(super) fn end(&mut self, episode: &Episode) {
        match episode.ending() {
            Some(Ending::Stalled) => self.reach("stalled"),
            Some(Ending::OutOfFrames) => self.reach("out_of_frames"),
            _ => {}
        }
        if !episode.has_settled() {
            self.reach("too_short_to_judge");
        }
    }

    fn reach(&mut self, path: &str) {
        self.reached
            [NAMES.iter().position(|&name| name == path).expect("it is one of the paths")] = true;
    }
}

fn is_end(occasion: &consa_logic::Term) -> bool {
    [sym!("achieved"), sym!("unachievable"), sym!("irrelevant")]
        .map(Some)
        .contains(&occasion.as_atom())
}
