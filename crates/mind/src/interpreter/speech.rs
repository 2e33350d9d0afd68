//! The steps that talk. Each keeps a protocol in its memo, and steps it once in each pass.

use consa_logic::{Bindings, Stop, Term, sym, term};

use super::rejoin::go_back_with;
use super::scope::Scope;
use super::state::State;
use super::status::Status;
use super::walker::{Convened, TeamSteps, Walker};
use super::way::aims;
use crate::context::{Cx, Site};
use crate::explain::{Ground, Reason};
use crate::program::{Callee, Utterance, matches, particularity, word};
use crate::protocols::auction::{self, Bidder, Host};
use crate::protocols::debate::make_case;
use crate::protocols::exchange::{Exchange, Input};
use crate::wire::{Content, JointId, Ticket, Trade};

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    /// Performs a speech act, perhaps in answer to the request `answers`.
    pub(crate) fn speak(
        &mut self,
        site: Site,
        call: &Term,
        answers: Option<Ticket>,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        self.cx.pass.is_social = true;
        match self.memos.recall(site).map(State::resumed).cloned() {
            Some(State::Talking(exchange)) => return self.await_act(exchange, call, env, scope),
            Some(State::Convening(id)) => return Ok(self.await_convened(site, id, call, env)),
            _ => {}
        }
        let cx = &mut self.cx;
        let Some((utterance, primitive)) = choose_act(cx, call)? else {
            for aim in aims(cx, call) {
                if cx.holds(&aim)? {
                    return Ok(Status::Done);
                }
            }
            return Ok(Status::Failed(word::inapplicable(call.canonical())));
        };
        let (hearers, content) = (&primitive.args()[0], primitive.args()[1].canonical());
        let Some(mut to) = cx.library.roster.group(hearers) else {
            return Ok(Status::Failed(word::unknown_agent(hearers.canonical())));
        };
        to.retain(|&hearer| hearer != cx.me);
        if let Some([plan]) = content.split(word::jointly::name()) {
            let Some(id) = self.teams.propose(cx, site, plan, &to) else {
                return Ok(Status::Failed(word::cannot(&content)));
            };
            self.memos.remember(site, State::Convening(id));
            return Ok(Status::Running);
        } else if let Some((auction, trade)) = Trade::spoken(&content) {
            cx.send(to, utterance, Content::Trade { auction, trade });
            return Ok(Status::Done);
        }
        let mut exchange = if primitive.name() == Some(word::inform::name()) {
            let Some(answer) = cx.reasoner().explaining().best(&content, &content)? else {
                return Ok(Status::Failed(term!("\\+", content)));
            };
            cx.because(|_| {
                Reason::new(Ground::Found, answer.instance.clone()).proved_by(&answer.proofs)
            });
            let is_confirmed = answers.is_none() && !cx.library.acts[utterance.act].best_effort;
            let (exchange, claim) =
                (Exchange::vouching(cx, site, utterance, &answer, to), answer.instance.canonical());
            match is_confirmed && exchange.has_hearers() {
                true => exchange.arguing(make_case(cx, &claim, claim.clone(), &answer.proofs)?),
                false => exchange,
            }
        } else {
            Exchange::asking(site, utterance, content, scope.is_means, to)
        };
        if !exchange.has_hearers() {
            return Ok(Status::Done);
        }
        match exchange.step(cx, Input::Open { answers }) {
            Some(result) => Ok(Status::replay(&result, call, env)),
            None => self.await_act(Box::new(exchange), call, env, scope),
        }
    }

    /// Waits for the replies to a step's act, and then binds the step's variables.
    fn await_act(
        &mut self,
        exchange: Box<Exchange>,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let utterance = exchange.utterance().clone();
        let news = exchange.news().filter(|_| self.cx.settings.link.is_local);
        let Some(result) = self.await_replies(exchange) else { return Ok(Status::Running) };
        if let (Some(news), Some(id), Err(_)) = (news, scope.joint, &result) {
            let hearers = self.cx.doubt.own.clone();
            go_back_with(&mut self.cx, &self.teams.replica(id).team, &news, &hearers)?;
        }
        let act = &self.cx.library.acts[utterance.act];
        let mut own = act.bindings(self.cx.beliefs.owner());
        own.unify_foreign(&act.head, &utterance.call);
        let result = result.map(|content| {
            own.unify_foreign(&act.means.args()[1], &content);
            own.resolve(&act.head).canonical()
        });
        Ok(Status::replay(&result, call, env))
    }

    /// The exchange's result, once no reply is owed.
    pub(crate) fn await_replies(
        &mut self,
        mut exchange: Box<Exchange>,
    ) -> Option<Result<Term, Term>> {
        let result = exchange.step(&mut self.cx, Input::Tick);
        self.keep(exchange.site(), State::Talking(exchange), result)
    }

    /// Keeps a protocol for the next pass, unless it has a result.
    fn keep<R>(&mut self, site: Site, protocol: State, result: Option<R>) -> Option<R> {
        match result {
            Some(_) => self.suspend_or_drop(site, protocol),
            None => self.memos.remember(site, protocol),
        }
        result
    }

    /// The step `propose(To, Plan)` lasts as long as the plan.
    fn await_convened(
        &mut self,
        site: Site,
        id: JointId,
        call: &Term,
        env: &mut Bindings,
    ) -> Status {
        match self.teams.convened(&self.cx, id) {
            Convened::InHand => {
                if matches!(self.memos.peek(site), Some(State::Suspended(_))) {
                    self.memos.remember(site, State::Convening(id));
                }
            }
            Convened::FollowedBy(sequel) => {
                self.memos.remember(site, State::Convening(sequel));
                self.cx.walk_again();
            }
            Convened::Over(result, without) => {
                self.cx.doubt.own.add_all(&without);
                self.suspend_or_drop(site, State::Convening(id));
                return Status::replay(
                    &result,
                    call.args().last().expect("an act has a hearer"),
                    env,
                );
            }
        }
        Status::Running
    }

    /// The step `run_auction(Auction, Mechanism, Terms, Outcome)`.
    pub(super) fn host(
        &mut self,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let team = self.team(scope).map(|team| team.members.clone()).unwrap_or_default();
        let [auction, mechanism, terms, outcome] = call.args() else {
            unreachable!("its arity is 4")
        };
        self.cx.pass.is_social = true;
        self.cx.doing(site, call);
        let mut host = match self.memos.recall(site).map(State::resumed) {
            Some(State::Hosting(host)) => host.clone(),
            _ => match Host::announce(&mut self.cx, site, [auction, mechanism, terms], team)? {
                Ok(host) => Box::new(host),
                Err(cause) => return Ok(Status::Failed(cause)),
            },
        };
        if matches!(self.memos.peek(site), Some(State::Suspended(_))) {
            host.resume(&self.cx);
        }
        let result = host.step(&mut self.cx, &mut self.mail, auction::Input::Tick)?;
        // An auction that is taken up again is held afresh.
        match result {
            Some(_) => self.memos.remove(site),
            None => self.memos.remember(site, State::Hosting(host)),
        }
        Ok(Status::matching(result, outcome, env))
    }

    /// The step `bid_in(Auction, Host, Strategy, Outcome)`.
    pub(super) fn bid_in(
        &mut self,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let team = self.team(scope).map(|team| team.members.clone()).unwrap_or_default();
        self.cx.pass.is_social = true;
        self.cx.doing(site, call);
        let mut bidder = match self.memos.recall(site).map(State::resumed) {
            Some(State::Bidding(bidder)) => bidder.clone(),
            _ => match Bidder::enter(&mut self.cx, &mut self.mail, call, &team)? {
                Ok(bidder) => Box::new(bidder),
                Err(cause) => return Ok(Status::Failed(cause)),
            },
        };
        if matches!(self.memos.peek(site), Some(State::Suspended(_))) {
            bidder.resume(&self.cx);
        }
        let result = bidder.step(&mut self.cx, &mut self.mail, auction::Input::Tick)?;
        Ok(Status::matching(self.keep(site, State::Bidding(bidder), result), &call.args()[3], env))
    }
}

/// The most particular definition of an act whose precondition holds, and the primitive that it means.
fn choose_act(cx: &Cx<'_>, call: &Term) -> Result<Option<(Utterance, Term)>, Stop> {
    let (acts, mut best) = (&cx.library.acts, None::<(Utterance, Term)>);
    for &callee in cx.library.callees(call) {
        let Callee::Act(index) = callee else { continue };
        let (act, mut env) = (&acts[index], acts[index].bindings(cx.beliefs.owner()));
        let is_better = best
            .as_ref()
            .is_none_or(|(best, _)| particularity(&acts[best.act].head) < particularity(&act.head));
        if is_better
            && matches(&mut env, &act.head, call)
            && cx.meets(act.requires.as_ref(), &mut env)?
        {
            let (mut call, means) = (env.resolve(&act.head), env.resolve(&act.means));
            // An answer of no is about the denial of what was asked.
            if let ([to, asked], Some([denied])) = (call.args(), means.args()[1].split(sym!("~")))
                && asked == denied
            {
                let name = call.name().expect("an act has a name");
                call = Term::new(name, [to.clone(), means.args()[1].clone()]);
            }
            best =
                Some((Utterance { act: index, call: call.canonical(), asides: Vec::new() }, means));
        }
    }
    Ok(best)
}
