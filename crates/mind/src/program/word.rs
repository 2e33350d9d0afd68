//! The engine's vocabulary: each term that it states, asks or says by itself.
//!
//! `word::absent(who)` builds one, `word::absent::name()` is its name and `word::absent::key()` its
//! predicate. No other file of the engine spells these names. docs/ says what each means to a world,
//! and config/prelude.ron has its rules and its English.

use consa_logic::Term;

/// `other = name(…)` is a second form of a name, with another number of arguments.
macro_rules! words {
    ($($word:ident $(= $name:ident)? ($($arg:ident),*);)*) => {
        /// Every name.
        pub const ALL: &[&str] = &[$(words!(@text $($name)? $word)),*];
        $(
            #[doc = concat!("`", words!(@text $($name)? $word), "(", stringify!($($arg),*), ")`")]
            #[inline]
            pub fn $word($($arg: impl Into<Term>),*) -> Term {
                Term::new($word::name(), [$($arg.into()),*])
            }

            #[doc = concat!("The name of [`", stringify!($word), "()`].")]
            pub mod $word {
                /// The name.
                #[inline]
                pub fn name() -> consa_logic::Sym {
                    static NAME: std::sync::OnceLock<consa_logic::Sym> = std::sync::OnceLock::new();
                    *NAME.get_or_init(|| consa_logic::Sym::new(words!(@text $($name)? $word)))
                }

                /// The name, with its number of arguments.
                #[inline]
                pub fn key() -> consa_logic::Key {
                    consa_logic::Key::new(name(), <[&str]>::len(&[$(stringify!($arg)),*]) as u32)
                }
            }
        )*
    };
    (@text $name:ident $($other:ident)?) => { stringify!($name) };
}

words! {
    // Attitudes.
    bel(who, fact);
    mb(group, fact);
    know_if(who, fact);
    know_ref(who, what, fact);
    wants(who, action);
    pgoal(goal);
    pwag(who, action);
    jpg(plan);
    always(fact);
    now(frame);
    me(who);

    // Speech acts, and whom they name.
    inform(to, fact);
    request(to, action);
    inform_if(to, fact);
    inform_ref(to, what, fact);
    ask_if(to, fact);
    ask_ref(to, what, fact);
    propose(to, plan);
    jointly(plan);
    you();
    team();
    something();

    // What a world's rules are asked about an agent.
    absent(who);
    excused(who);
    out_of_range(who);
    busy(who);
    can(who, action);
    can_move(who);
    grace(auction, frames);
    declines(who, asker, action);
    reports(who, fact);
    watches(who, actor);
    speaks_for(who, fact);
    better(datum, other);
    advised(plan, occasion, choice);
    deciding(name, value);
    waited(occasion);
    none();

    // What an agent is told by its sensors, its radio and its monitors.
    acted(who, action);
    unreachable(who);
    lost(who);
    breach(who, constraint, with);
    conflicting = conflict(fact, other);
    apart(distance);
    clear_of(distance);
    within(distance, whom);
    position(body, point);

    // How work stands.
    achieve(goal);
    role(name);
    actor(work, who);
    actor_of = actor(work);
    everyone(work);
    assigned(holders, role);
    holds(who, role);
    leads(who, plan);
    joins(who, plan);
    can_fill(who, role, cost);
    done(who, work);
    failed(who, work, cause);
    refused(who, work, reason);
    next(plan);
    moved_on(plan);
    over(plan);
    ended(plan, outcome, cause);
    in_touch(who);
    for_now(news);
    resumes(work);
    start_over();

    // The prelude's plans, and the steps that the mind takes for them.
    repair(role);
    take_over(role);
    recruit(plan, role, members, who);
    resolve_joint_conflict(claim);
    resolve_role_conflict(first, second, constraint);
    argue(agreed);
    arguing = argue();
    form_team(job);
    confer(job);
    run_auction(auction, mechanism, terms, outcome);
    bid_in(auction, host, strategy, outcome);

    // Outcomes, and the occasions on which an agent weighs whether to speak.
    achieved();
    unachievable();
    irrelevant();
    start();
    progress();
    report();
    loss = lost();
    conflict();

    // Why something ended, failed or was refused.
    finished = done();
    cannot(action);
    declined(who);
    depends(role, provider);
    impossible(goal);
    impossible_given = impossible(goal, evidence);
    inapplicable(call);
    inconsistent(goal, held);
    leaving();
    no_answer();
    no_choice();
    no_substitute(role);
    no_vacancy(role);
    nobody_can(work);
    not_in_hand();
    not_in_team(who);
    not_needed();
    out_of_earshot();
    out_of_time();
    supposed();
    too_few();
    unable();
    unanswered(question);
    unfilled(role);
    unfit(needs);
    unknown(question);
    unknown_agent(name);
    unwilling();

    // Argument.
    because(grounds, strength);
    strength(level);
    objects(how, against, claim, support);
    insists(claim, support);
    improves(claim, support);
    accepts(claim);
    accepted(claim);
    gives_way(claim);
    defeated(claim);
    defends(claim, support);
    wonders(held, missing);
    sums_up(claim);
    finds(who, fact);
    many_find(count, fact);
    evenly_balanced();
    agreed(claim, verdict, reasons);
    upheld();
    rejected();
    claim_rejected = rejected(claim);
    remedy(moves);
    move_to = move(who, point, length);
    would_do(who, work);
    settled(first, second);
    no_remedy();

    // Conflicts between members' work.
    resolve_work_conflict = resolve_role_conflict(needs);
    in_team(who, team);
    remedy_for = remedy(who, goal, work, cost);
    has_need(who, want, what, goal);
    unbroken(keeper, constraint, facts);
    to_keep();
    to_have(thing);
    to_do(action);
    to_see(fact);
    through(taker);
    clear_of_it(constraint, facts);
    pleads(needs);
    has_it();
    has_not_got_it();
    goes_next(who, what);
    cannot_make_way();
    standpoint(who, stake, offer);
    could_yield(how, cost, effects, since);
    could_trade();
    bystander();
    stepping_aside();
    giving_up(thing);
    settlement(givers, takers);
    roles_traded(parties);
    no_way_for(loser);
    in_the_way(holders, what);
    clashes_with(parties, constraint);
    offer_way(to, want, why);
    get_through(want);
    concedes(own, theirs, how);
    concedes_to = concedes(theirs, how);
    concedes_some = concedes(how);
    making_way(how);
    to_make_way(how);
    way_is_made(what);
    going_back();
    rejoin();
    bring_news(news);
    regain_contact(point, teammates);
    tidying_up();

    // What the prelude's warrants about teamwork apply to.
    plan_achieved = achieved(plan);
    plan_unachievable = unachievable(plan);
    and_combination(plan);
    or_combination(plan);
    holder(who, role, plan);
    fulfilled(who, role, plan);
    all_roles_fulfilled(plan);
    some_role_fulfilled(plan);
    all_roles_unachievable(plan);

    // Forming a team.
    stage(job, results, tried, next);
    settle(fact);
    act(team, plan);
    nothing_new();
    candidacy(job, bid);
    minuted(job, fact);
    recalled(job, fact);
    opened();
    initiator(who);
    reconsider(fact, cause);
    formed(job, initiator, team, plan);
    unformed(job, cause);

    // What an auction's mechanism and a bidder's strategy are asked.
    mechanism(name);
    default(mechanism, name, value);
    faulty(mechanism, auction, fault);
    admits(mechanism, auction, who);
    is_full(auction);
    opening(mechanism, auction, name, value);
    valid(mechanism, auction, who, price, lot);
    after_bid(mechanism, auction, who, price, lot, name, value);
    after_tick(mechanism, auction, name, value);
    clock(mechanism, auction, frames);
    ready(mechanism, auction);
    shown(mechanism, auction, who, name, value);
    ends(mechanism, auction);
    outcome(mechanism, auction, item);
    strategy(name);
    would_offer = offer(strategy, auction, price, lot);
    quits(strategy, auction);
    delay(strategy, auction, frames);
    polls(auction, frames);

    // What the protocol states of an auction.
    auction(name, mechanism);
    terms(auction, name, value);
    status(auction, name, value);
    registered(auction, who);
    bid(auction, number, who, price, lot);
    offered(auction, price, lot);
    result(auction, outcome);
    round_trip(frames);
    notice();
    items();
    sold(who, lot, price);
    awarded(who, task, price);

    // What is said in one.
    trade(deed);
    register(auction);
    offer(auction, price, lot);
    ask(auction);
    fold(auction);
    tell(to, state);
    close(to, result);
    winner(to, result);
    state(auction, status);
    not_open(auction);
    conditions(mechanism, terms);
    calls_for_bid(strategy, offer);
    folded(auction);
    has_folded = folded();

    // Why a move in one was refused, or it could not be held.
    bad_terms(auction, fault);
    closed(outcome);
    crossed();
    invalid();
    no_auction();
    no_mechanism(name);
    no_strategy(name);
    no_term(mechanism, name);
    not_admitted();
    not_registered();
    under_way(auction);

    // What a step in hand waits for.
    waits_on(teammates, work);
    acknowledge_news(job);
    agree_to(plan);
    close_auction(auction);
    confirm_that(fact);
    give_word(plan);
    reply_to(question);
    say_whether(fact);
    goes_round(goal);
    keeps_trying(goal);
    is_paused();
    pauses_until(frame);
    still_at(action);
    waits_for_bids(auction);
    waits_for_cue(plan, cue);
    waits_for_member(role);
    waits_for_way(goal);
    waits_for_way_by = waits_for_way(goal, means, requires);
    waits_until(goal);

    // Tuples that only hold a search's parts together.
    way(head, requires);
    rule(head, body);
    operator(head, requires, effects);
    parts(who, head, requires, effects);
    to(who, entry);
}
