use std::sync::Arc;

use super::{Discussion, Input, Meeting, Next};
use crate::context::fixture::{A, B, C, Fixture, SITE, read};
use crate::program::{AgentId, Outcome};
use crate::wire::{GroupMessage, Team};

/// `a`'s side of a discussion that it has opened.
struct Initiator(Fixture, Discussion, Team, Arc<GroupMessage>);

impl Initiator {
    fn new() -> Self {
        let a = Fixture::new(A, "");
        let team = a.team("form_team(dig)", &[A, B, C]);
        let latest = Arc::new(GroupMessage::first(0, team.lead));
        Self(a, Discussion::default(), team, latest)
    }

    fn step(&mut self, input: Input<'_>) -> Next {
        let Self(a, discussion, team, latest) = self;
        a.at(1, |cx| {
            discussion.step(
                cx,
                &mut Meeting {
                    team,
                    latest,
                    proviso: &mut Default::default(),
                    untold: &mut Default::default(),
                },
                input,
            )
        })
        .unwrap()
    }

    /// The stage that it is to work at, if all have acknowledged the last.
    fn stage(&mut self) -> Option<String> {
        let Next::Stage { call, .. } = self.step(Input::Tick(SITE, &read("dig"))) else {
            return None;
        };
        Some(format!("{} {}", call.args()[1], call.args()[2]))
    }

    fn finish(&mut self, result: Result<&str, &str>) -> Next {
        self.step(Input::Staged {
            job: &read("dig"),
            knowers: &[A, B, C],
            result: result.map(read).map_err(read),
        })
    }

    fn hear(&mut self, from: AgentId, bid: Option<f64>) {
        self.step(Input::Acknowledged(from, (self.3.serial, self.2.lead), bid));
    }
}

#[test]
fn a_stage_waits_until_all_have_acknowledged_the_last_and_falls_back_if_it_fails() {
    let mut a = Initiator::new();
    assert_eq!(a.stage().unwrap(), "[] []");
    a.finish(Ok("settle(spades)"));
    assert_eq!((a.stage(), a.0.said()), (None, vec!["[b,c]: spades".to_owned()]));
    a.hear(B, None);
    assert_eq!(a.stage(), None);
    a.hear(C, None);
    assert_eq!(a.stage().unwrap(), "[spades] []");
    a.finish(Err("too_dear"));
    [B, C].into_iter().for_each(|member| a.hear(member, None));
    assert_eq!(a.stage().unwrap(), "[] [[spades]]");
    let end = a.finish(Err("nothing_new"));
    assert!(
        matches!(&end, Next::End(Outcome::Unachievable, cause) if *cause == read("too_dear")),
        "{end:?}"
    );
}

#[test]
fn the_highest_bidder_becomes_the_initiator_and_of_equals_the_earliest() {
    for (bids, heir) in [([1.0, 2.0], C), ([2.0, 2.0], B)] {
        let mut a = Initiator::new();
        a.finish(Ok("settle(spades)"));
        [B, C].into_iter().zip(bids).for_each(|(member, bid)| a.hear(member, Some(bid)));
        assert_eq!((a.stage(), a.2.leader(), a.3.appoints), (None, heir, Some(a.2.lead)));
    }
}
