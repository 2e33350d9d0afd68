use consa_logic::Frame;

use super::{Joint, Survey};
use crate::context::fixture::{A, B, C, Fixture, read};
use crate::program::{AgentId, Outcome};
use crate::wire::{Move, Replica, Stage, Told};

/// One member, and its side of the plan `job`, which `a` leads.
struct Member(Fixture, Joint);

impl Member {
    fn new(me: AgentId) -> Self {
        let fixture = Fixture::new(me, "");
        let replica = Replica::new(fixture.team("job", &[A, B, C]));
        let mut joint =
            Joint::new(replica.clone(), [replica.team.id].into_iter().collect(), Frame(0));
        joint.place.pass = 1;
        Self(fixture, joint)
    }

    fn hear(&mut self, speaker: &Self, step: &Move) {
        let (from, told) =
            (speaker.0.me, Told { replica: speaker.1.replica.clone(), withholds: false });
        self.0.at(1, |cx| {
            self.1.merge(cx, from, step, &told).unwrap();
            self.1.hear(cx, (from, false), step, Some(&told)).unwrap();
        });
    }

    /// Answers a proposal, and gives its move.
    fn answer(&mut self, objection: Option<&str>) -> Move {
        self.0.at(1, |cx| {
            self.1.decide(cx, objection.map(read), None).unwrap();
            self.1.reply(cx, true);
        });
        self.0.drafts[0].step.clone()
    }

    fn has_begun(&mut self) -> bool {
        assert_eq!(self.0.at(1, |cx| self.1.gather_answers(cx)), None);
        matches!(self.1.replica.stage, Stage::Running)
    }
}

fn proposed() -> [Member; 3] {
    let [mut a, mut b, mut c] = [A, B, C].map(Member::new);
    a.1.replica.stage = Stage::Proposed;
    a.0.at(1, |cx| a.1.propose(cx));
    [&mut b, &mut c].into_iter().for_each(|member| member.hear(&a, &Move::Propose));
    [a, b, c]
}

#[test]
fn a_plan_begins_once_each_member_has_agreed_or_refused() {
    let [mut a, mut b, mut c] = proposed();
    let (yes, no) = (b.answer(None), c.answer(Some("tired")));
    assert_eq!(
        [b.0.said(), c.0.said()],
        [["[a]: pwag(b,jointly(job))"], ["[a]: refused(c,jointly(job),tired)"]]
    );
    a.hear(&b, &yes);
    a.hear(&b, &yes);
    assert!(!a.has_begun());
    a.hear(&c, &no);
    assert!(a.has_begun());
    assert_eq!(a.0.at(1, |cx| cx.taking_part(a.1.team())), [A, B]);
}

#[test]
fn a_follower_who_began_early_does_not_cut_the_handshake_short() {
    let [mut a, mut b, _] = proposed();
    b.1.replica.stage = Stage::Tacit;
    a.hear(&b, &Move::Report);
    assert!(matches!(a.1.replica.stage, Stage::Proposed));
}

#[test]
fn an_end_is_announced_until_all_have_confirmed_and_a_hearer_takes_over_from_a_lost_announcer() {
    let [mut a, mut b, mut c] = [A, B, C].map(Member::new);
    b.0.at(1, |cx| b.1.end(cx, (Outcome::Achieved, read("done")), &[], &b.1.bindings(cx))).unwrap();
    assert_eq!(b.0.said(), ["[a,c]: ended(job,achieved,done)"]);
    a.hear(&b, &Move::End);
    b.hear(&a, &Move::Confirm);
    assert!(b.0.at(2, |cx| b.1.await_closing(cx)).is_none());
    a.0.kept.presence.absent.add(B);
    assert!(a.0.at(2, |cx| a.1.await_closing(cx)).is_none());
    assert_eq!(a.0.said(), ["[c]: ended(job,achieved,done)"]);
    c.hear(&a, &Move::End);
    a.hear(&c, &Move::Confirm);
    assert!(a.0.at(3, |cx| a.1.await_closing(cx)).is_some_and(|closing| closing.end.settled));
}

#[test]
fn the_next_in_line_asks_after_a_quiet_leader_first_and_succeeds_a_lost_one() {
    let first_question = |member: &mut Member| {
        let survey = Survey { waiting: true, ..Survey::default() };
        (1..99).find(|&frame| {
            member.0.at(frame, |cx| member.1.mind_leader(cx, &survey)).is_none()
                && !member.0.drafts.is_empty()
        })
    };
    let mut followers = [B, C].map(Member::new);
    assert_eq!(followers.each_mut().map(first_question), [Some(16), Some(31)]);
    for Member(fixture, joint) in &mut followers {
        fixture.kept.presence.absent.add(A);
        fixture.at(99, |cx| joint.succeed_leader(cx));
        assert_eq!((joint.leader(), joint.team().lead.term), (B, 1));
    }
}
