use consa_logic::Term;

use super::{Bidder, Host, Input, Letter, Mail};
use crate::context::fixture::{A, B, C, Fixture, SITE, read};
use crate::wire::Content;

/// The first bid of 5 or more wins. `b` is not admitted.
const RULES: &str = r"
    mechanism(first). default(first, notice, 2). admits(first, _, Who) :- Who \= b.
    valid(first, _, _, Price, 1) :- Price >= 5.
    ends(first, A) :- bid(A, _, _, _, _).
    outcome(first, A, sold(Who, 1, Price)) :- bid(A, _, Who, Price, 1).
    strategy(pay(_)). offer(pay(Price), _, Price, 1).";

/// The moves that an agent has just made.
fn mail_from(agent: &Fixture) -> Mail {
    let mut mail = Mail::default();
    for message in agent.sent() {
        let Content::Trade { auction, trade } = &message.content else { unreachable!() };
        mail.deliver(Letter {
            from: agent.me,
            auction: auction.clone(),
            trade: trade.clone(),
            reason: None,
        });
    }
    mail
}

/// How the auction comes out for one bidder in ten frames, and how many of its offers it held back.
fn auction(mut agent: Fixture, price: u32) -> (Option<Result<Term, Term>>, usize) {
    let (mut a, terms) = (Fixture::new(A, RULES), ["cup", "first", "[]"].map(read));
    let mut host =
        a.at(1, |cx| Host::announce(cx, SITE, terms.each_ref(), [].into())).unwrap().unwrap();
    let call = read(&format!("bid_in(cup, a, pay({price}), Outcome)"));
    let mut bidder =
        agent.at(1, |cx| Bidder::enter(cx, &mut Mail::default(), &call, &[])).unwrap().unwrap();
    let mut vetoes = 0;
    for frame in 2..12 {
        a.at(frame, |cx| host.step(cx, &mut mail_from(&agent), Input::Tick)).unwrap();
        // There is no radio here, so nothing is on its way.
        a.kept.presence.called.clear();
        let result =
            agent.at(frame, |cx| bidder.step(cx, &mut mail_from(&a), Input::Tick)).unwrap();
        vetoes += agent.notes().count();
        if result.is_some() {
            assert!(
                !agent.believes("auction(cup, _)"),
                "a bidder forgets an auction that it has left"
            );
            return (result, vetoes);
        }
    }
    (None, vetoes)
}

#[test]
fn the_mechanism_alone_decides_who_is_admitted_what_is_valid_and_who_wins() {
    assert_eq!(auction(Fixture::new(C, RULES), 7), (Some(Ok(read("[sold(c, 1, 7)]"))), 0));
    assert_eq!(auction(Fixture::new(B, RULES), 7), (Some(Err(read("not_admitted"))), 0));
    assert_eq!(auction(Fixture::new(C, RULES), 4), (None, 1));
}

#[test]
fn a_move_for_no_auction_is_refused() {
    let (mut a, mut c) = (Fixture::new(A, RULES), Fixture::new(C, RULES));
    c.at(1, |cx| Bidder::enter(cx, &mut Mail::default(), &read("bid_in(cup, a, pay(7), _)"), &[]))
        .unwrap()
        .unwrap();
    a.at(2, |cx| mail_from(&c).answer_strays(cx)).unwrap();
    assert_eq!(a.said(), ["[c]: refused(a,register(cup),no_auction)"]);
}
