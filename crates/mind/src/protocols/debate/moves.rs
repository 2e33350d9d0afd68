//! What a member has to say in a dispute (CONSA, figure 2): whatever it holds that could change
//! the verdict, as a whole argument if it has one and the strongest first.

use std::sync::Arc;

use consa_logic::{
    Bound, Inquiry, Key, Origin, Proof, Reasoner, Stop, Strength, Target, Term, modal, sym,
};

use super::table::{
    Table, as_weighed, datum, denial, is_new, own_word, speaks_for, tabled, untold,
};
use super::toulmin::{argument_for, tree_of};
use crate::context::Cx;
use crate::program::word;
use crate::wire::{Argument, Datum, Dispute, Kind};

/// An argument, and what kind of reply it is.
pub(crate) struct Reply {
    pub(crate) argument: Arc<Argument>,
    pub(super) form: Form,
}

pub(super) enum Form {
    /// It attacks a claim, or gives the disputed one new support.
    Whole,
    /// It gives more grounds for what has been said, or one more witness.
    Backing,
    /// It is part of an argument, which lacks this premise.
    Part(Term),
}

/// The agent's case for a goal, if that stands.
pub(crate) fn case_for(cx: &Cx<'_>, goal: &Term) -> Result<Option<Argument>, Stop> {
    let answer = cx.reasoner().explaining().best(goal, goal)?;
    answer.map(|it| make_case(cx, goal, it.instance.canonical(), &it.proofs)).transpose()
}

/// The case for a goal that the agent has proved. It also holds the doubts that the agent has
/// overcome or cannot complete, since a hearer may have what they lack.
pub(crate) fn make_case(
    cx: &Cx<'_>,
    goal: &Term,
    claim: Term,
    proofs: &[Arc<Proof>],
) -> Result<Argument, Stop> {
    let own = Proof::data(proofs).into_iter().filter(|it| it.origin != Origin::Given);
    let evidence = own.map(|belief| datum(cx, belief, cx.now)).collect::<Result<_, _>>()?;
    let question = Some((goal.canonical(), cx.now));
    let (mut case, dispute) =
        complete(cx, Argument { evidence, question, ..tree_of(cx, claim, proofs, true)? })?;
    if !Table::of(cx, &dispute).upholds(cx, goal)? {
        // It follows in some way that a table cannot hold, as from a mutual belief.
        let claims = case.claims.iter().filter(|it| {
            it.depth == 0 && Key::of(&it.fact).is_some_and(|key| !cx.library.program.computes(key))
        });
        case.evidence
            .extend(claims.map(|it| own_word(cx, it.fact.clone(), it.strength, Kind::Personal)));
        case.question = Some((case.claim.clone(), cx.now));
    }
    Ok(case)
}

/// An earlier case, with all that the agent now holds that could change the verdict.
pub(crate) fn restate(cx: &Cx<'_>, case: &Argument) -> Result<Argument, Stop> {
    Ok(complete(cx, case.clone())?.0)
}

fn complete(cx: &Cx<'_>, mut case: Argument) -> Result<(Argument, Dispute), Stop> {
    let mut dispute = Dispute::new(None, Arc::new(case.clone()), cx.now);
    for reply in contribute(cx, &mut dispute)? {
        case.evidence.extend_from_slice(&reply.argument.evidence);
    }
    Ok((case, dispute))
}

/// Puts on the table all that the agent has to say.
pub(crate) fn contribute(cx: &Cx<'_>, dispute: &mut Dispute) -> Result<Vec<Reply>, Stop> {
    let mut replies = Vec::new();
    while let Some((argument, form)) = disown(cx, dispute)?
        .map_or_else(|| next_move(cx, dispute), |it| Ok(Some((it, Form::Whole))))?
    {
        let argument = Arc::new(argument);
        dispute.add(argument.clone());
        replies.push(Reply { argument, form });
    }
    Ok(replies)
}

/// A source's present view beats its own report when that comes back, whatever their strengths.
fn disown(cx: &Cx<'_>, dispute: &Dispute) -> Result<Option<Argument>, Stop> {
    let me = cx.beliefs.owner();
    let is_relayed = |it: &&Datum| matches!(it.belief.origin, Origin::Told { by, source } if source == me && by != me);
    for Datum { belief, .. } in
        tabled(dispute).filter(is_relayed).filter(|_| cx.now <= dispute.as_of)
    {
        let is_held = cx
            .beliefs
            .bearing_on(&cx.library.program, &belief.fact)
            .into_iter()
            .any(|it| it.fact == belief.fact && it.source().is_none());
        for rival in [denial(&belief.fact)]
            .into_iter()
            .chain(cx.library.program.any_value(&belief.fact))
            .filter(|_| !is_held)
        {
            if let Some(own) = argument_for(cx, &rival)?.filter(|own| own.claim != belief.fact) {
                let evidence = vec![Datum { belief: belief.clone(), kind: Kind::Disowned }];
                return Ok(Some(Argument {
                    against: Some(belief.fact.clone()),
                    is_for: false,
                    evidence,
                    ..own
                }));
            }
        }
    }
    Ok(None)
}

fn next_move(cx: &Cx<'_>, dispute: &Dispute) -> Result<Option<(Argument, Form)>, Stop> {
    let mut held = untold(cx, dispute)?;
    if held.is_empty() {
        return Ok(None);
    }
    let table = Table::of(cx, dispute);
    let own = Vec::from_iter(held.iter().filter_map(|it| Key::of(&it.belief.fact)));
    let may_be_held = |key: Key| {
        key == word::me::key()
            || cx.library.mutable.contains(&key.positive())
            || own.contains(&key)
            || own.contains(&Key::disjunction())
    };
    let mut inquiry = Inquiry::new(table.reasoner(cx), dispute.question().0, &may_be_held)?;
    held.extend(authoritative(cx, &inquiry)?.into_iter().filter(|it| is_new(dispute, it)));
    let mut wanted = Vec::new();
    for datum in &held {
        wanted.extend(inquiry.use_for(&as_weighed(datum))?.map(|it| (datum, it)));
    }
    if wanted.is_empty() {
        return Ok(None);
    }
    let (whole, mut best) = (Table::with(cx, dispute, &held), None::<Argument>);
    for target in &inquiry.targets {
        let is_to_the_point = |it: &Argument| {
            wanted.iter().any(|(datum, _)| it.evidence.iter().any(|it| it.belief == datum.belief))
        };
        for argument in arguments_at(cx, &whole, target, &held)?.into_iter().filter(is_to_the_point)
        {
            best = best.filter(|it| it.strength >= argument.strength).or(Some(argument));
        }
    }
    if let Some(argument) = best {
        return Ok(Some((Argument { is_for: !inquiry.stands, ..argument }, Form::Whole)));
    }
    // Everybody has something personal, so that alone is no reason to speak.
    wanted.retain(|(datum, it)| datum.kind != Kind::Personal || it.is_in_tie);
    let Some(strength) = wanted.iter().map(|(datum, _)| datum.belief.strength).min() else {
        return Ok(None);
    };
    let form = wanted
        .iter()
        .find_map(|(_, it)| it.missing.clone().filter(|_| !it.is_in_tie))
        .map_or(Form::Backing, Form::Part);
    let evidence = Vec::from_iter(wanted.into_iter().map(|(datum, _)| datum.clone()));
    let facts = modal::conjoin(evidence.iter().map(|it| it.belief.fact.clone()));
    Ok(Some((
        Argument {
            is_for: !inquiry.stands,
            evidence,
            ..Argument::chain(cx.me, &[facts], strength)
        },
        form,
    )))
}

/// What the agent concludes of matters on which its own word is high, where that is wanted.
fn authoritative(cx: &Cx<'_>, inquiry: &Inquiry<'_>) -> Result<Vec<Datum>, Stop> {
    let mut found = Vec::new();
    for pattern in inquiry.wanted() {
        if Key::of(&pattern).is_some_and(|key| !cx.library.program.rules(key).is_empty())
            && speaks_for(cx, &pattern)?
        {
            for answer in cx.reasoner().explaining().all(&pattern, &pattern).unwrap_or_default() {
                let is_first_hand =
                    Proof::data(&answer.proofs).iter().all(|it| it.source().is_none());
                if answer.strength < Strength::High
                    && is_first_hand
                    && answer.instance.is_ground()
                    && speaks_for(cx, &answer.instance)?
                {
                    found.push(own_word(cx, answer.instance, Strength::High, Kind::Personal));
                }
            }
        }
    }
    Ok(found)
}

/// The arguments for a target that the `whole` of the table and what the agent has `held` back give.
fn arguments_at(
    cx: &Cx<'_>,
    whole: &Table,
    target: &Target,
    held: &[Datum],
) -> Result<Vec<Argument>, Stop> {
    let reasoner = Reasoner { bound: Bound::Possible, ..whole.reasoner(cx).explaining() };
    let mut arguments = Vec::new();
    // A rule that needs its caller to bind its head gives nothing in particular.
    for answer in reasoner.all(&target.goal, &target.goal).unwrap_or_default() {
        if answer.strength >= target.floor && Some(&answer.instance) != target.against.as_ref() {
            let data = Proof::data(&answer.proofs);
            let is_used = |Datum { belief, .. }: &&Datum| {
                data.iter().any(|it| it.fact == belief.fact && it.source() == belief.source())
            };
            let evidence = held.iter().filter(is_used).cloned().collect();
            let tree = tree_of(cx, answer.instance.canonical(), &answer.proofs, false)?;
            arguments.push(Argument { evidence, against: target.against.clone(), ..tree });
        }
    }
    Ok(arguments)
}

impl Reply {
    /// Its kind, as the log has it, and its words.
    pub(super) fn phrase(&self, cx: &Cx<'_>, dispute: &Dispute) -> (&'static str, Term) {
        let Argument { claim, against, .. } = &*self.argument;
        let support = self.argument.support();
        match (&self.form, against) {
            (Form::Part(missing), _) => ("ask", word::wonders(claim, missing)),
            (Form::Backing, _) => ("defend", word::defends(claim, support)),
            (Form::Whole, None) if dispute.case().by == cx.me => {
                ("improve", word::insists(claim, support))
            }
            (Form::Whole, None) => ("defend", word::defends(claim, support)),
            (Form::Whole, Some(against)) => {
                let concludes_it =
                    dispute.moves.iter().any(|it| it.claim.operands(sym!(",")).contains(&against));
                let kind = if concludes_it { "rebut" } else { "undercut" };
                (kind, word::objects(Term::atom(kind), against, claim, support))
            }
        }
    }
}
