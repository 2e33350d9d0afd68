use consa_logic::Frame;

use super::*;
use crate::context::fixture::{A, B, C, Fixture, SITE, read};
use crate::program::request;

fn reply(from: AgentId, result: Result<&str, &str>) -> Input {
    Input::Reply { from, satisfied: result.is_ok(), result: result.map(read).map_err(read) }
}

fn asking_b_and_c(a: &mut Fixture) -> Exchange {
    let utterance = a.library.utterance(a.beliefs.owner(), &request(read("dig")), None);
    let mut exchange = Exchange::asking(SITE, utterance, read("dig"), false, vec![B, C]);
    assert_eq!(a.at(1, |cx| exchange.step(cx, Input::Open { answers: None })), None);
    assert_eq!(a.said(), ["[b,c]: dig"]);
    exchange
}

#[test]
fn only_those_who_owe_a_reply_are_asked_again_and_ever_less_often() {
    let mut a = Fixture::new(A, "");
    let mut exchange = asking_b_and_c(&mut a);
    a.at(1, |cx| exchange.step(cx, reply(B, Ok("dig"))));
    let asks = |&frame: &u32| {
        a.at(frame, |cx| exchange.step(cx, Input::Tick)).is_none() && a.said() == ["[c]: dig"]
    };
    assert_eq!(Vec::from_iter((1..120).filter(asks)), [11, 31, 71, 111]);
}

#[test]
fn a_request_fails_with_its_first_failure_and_the_rest_are_called_off() {
    let mut a = Fixture::new(A, "");
    let mut exchange = asking_b_and_c(&mut a);
    for late_or_not in [Err("no_spade"), Ok("dig")] {
        a.at(2, |cx| exchange.step(cx, reply(B, late_or_not)));
    }
    assert_eq!(a.at(2, |cx| exchange.step(cx, Input::Tick)), Some(Err(read("no_spade"))));
    assert_eq!(a.said(), ["[c]: ~wants(a,dig)"]);
}

#[test]
fn a_fact_is_mutually_believed_with_those_who_confirmed_it_and_not_with_the_lost() {
    let mut a = Fixture::new(A, "").perceiving("wet", Strength::Medium);
    let (facts, grounds) =
        (vec![Belief::new(read("wet"), Origin::Perceived, Frame(0))], Some([read("wet")].into()));
    let mut exchange = a
        .at(1, |cx| Exchange::telling(SITE, cx.informing(read("wet")), facts, grounds, vec![B, C]));
    a.at(2, |cx| exchange.step(cx, reply(B, Ok("wet"))));
    assert_eq!(a.at(2, |cx| exchange.step(cx, Input::Tick)), None);
    a.kept.presence.absent.add(C);
    assert_eq!(a.at(3, |cx| exchange.step(cx, Input::Tick)), Some(Ok(read("wet"))));
    assert_eq!(
        ["bel(b, wet)", "mb([a, b], wet)", "bel(c, wet)"].map(|it| a.believes(it)),
        [true, true, false]
    );
}
