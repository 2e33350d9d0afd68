//! The arguments that decided a dispute, and which defeats which.

use consa_logic::{Bindings, Bound, Reasoner, Stop, Sym, Term};
use itertools::Itertools;

use super::table::{Table, denial, is_absence, tabled};
use super::toulmin::tree_of;
use crate::context::Cx;
use crate::explain::{Contender, Fate, Note};
use crate::program::word;
use crate::wire::{Argument, Claim, Dispute, JointId, Kind};

/// The most arguments that are drawn, and the most reasons that a verdict gives.
const MAX_ARGUMENTS: usize = 256;
const MAX_REASONS: usize = 4;

pub(super) struct Graph {
    pub(super) is_upheld: bool,
    /// The case first. With each, who made it, unless it comes of several members' data.
    arguments: Vec<(Argument, Option<Sym>, Fate)>,
    /// The attacker, its victim, and the claim at which it strikes.
    defeats: Vec<(usize, usize, Term)>,
}

impl Graph {
    /// The arguments that were made, and the best that the table gives for the goal and against each claim.
    pub(super) fn of(cx: &Cx<'_>, dispute: &Dispute) -> Result<Self, Stop> {
        let (table, goal) = (Table::of(cx, dispute), dispute.question().0);
        let (reasoner, is_upheld) = (table.reasoner(cx), table.upholds(cx, goal)?);
        let mut graph = Self { is_upheld, arguments: Vec::new(), defeats: Vec::new() };
        let is_whole =
            |it: &&Argument| it.against.is_some() || it.question.is_some() || it.claims.len() > 1;
        for argument in dispute.moves.iter().map(|it| &**it).filter(is_whole) {
            graph.add(argument.clone(), Some(cx.library.roster.name(argument.by)));
        }
        graph.add_best(cx, reasoner, goal)?;
        for next in 0.. {
            let Some((argument, ..)) = graph.arguments.get(next) else { break };
            for rival in
                argument.claims.iter().flat_map(|it| rivals(reasoner, &it.fact)).collect_vec()
            {
                graph.add_best(cx, reasoner, &rival)?;
            }
        }
        let arguments = graph.arguments.iter().map(|it| &it.0).enumerate();
        for ((from, attacker), (to, victim)) in arguments.clone().cartesian_product(arguments) {
            for claim in &victim.claims {
                if defeats(reasoner, attacker, claim)? {
                    graph.defeats.push((from, to, claim.fact.clone()));
                }
            }
        }
        // More data may undo an aggregate, though no argument attacks it.
        let possible = Reasoner { bound: Bound::Possible, ..reasoner };
        for (place, (argument, _, fate)) in graph.arguments.iter_mut().enumerate() {
            if graph.defeats.iter().all(|it| it.1 != place)
                && possible.holds(&argument.claim) == Ok(false)
            {
                *fate = Fate::Rejected;
            }
        }
        graph.label(dispute);
        Ok(graph)
    }

    fn add(&mut self, argument: Argument, by: Option<Sym>) {
        if self.arguments.len() < MAX_ARGUMENTS
            && self.arguments.iter().all(|it| it.0.key() != argument.key())
        {
            self.arguments.push((argument, by, Fate::Undecided));
        }
    }

    fn add_best(&mut self, cx: &Cx<'_>, reasoner: Reasoner<'_>, goal: &Term) -> Result<(), Stop> {
        for bound in [Bound::Standing, Bound::Possible] {
            if let Ok(Some(best)) = (Reasoner { bound, ..reasoner.explaining() }).best(goal, goal) {
                self.add(tree_of(cx, best.instance.canonical(), &best.proofs, false)?, None);
            }
        }
        Ok(())
    }

    /// An argument is accepted once all that defeat it are rejected, and rejected once one is accepted.
    fn label(&mut self, dispute: &Dispute) {
        let is_withdrawn = |claim: &Claim| {
            claim.is_datum && tabled(dispute).all(|it| it.belief.fact != claim.fact)
        };
        for (argument, _, fate) in &mut self.arguments {
            if argument.claims.iter().any(is_withdrawn)
                && argument.evidence.iter().all(|it| it.kind != Kind::Disowned)
            {
                *fate = Fate::Rejected;
            }
        }
        for next in (0..self.arguments.len()).cycle().take(self.arguments.len().pow(2)) {
            let attackers =
                || self.defeats.iter().filter(|it| it.1 == next).map(|it| self.arguments[it.0].2);
            self.arguments[next].2 = match self.arguments[next].2 {
                Fate::Undecided if attackers().any(|it| it == Fate::Accepted) => Fate::Rejected,
                Fate::Undecided if attackers().all(|it| it == Fate::Rejected) => Fate::Accepted,
                fate => fate,
            };
        }
    }

    /// What won: the data of the accepted arguments that defeat others, or else of any that is accepted.
    pub(super) fn reasons(&self, dispute: &Dispute) -> Term {
        let accepted =
            || self.arguments.iter().enumerate().filter(|(_, it)| it.2 == Fate::Accepted);
        let mut winners = accepted()
            .filter(|(place, _)| self.defeats.iter().any(|it| it.0 == *place))
            .collect_vec();
        if !self.is_upheld
            && self
                .arguments
                .iter()
                .any(|it| it.2 == Fate::Undecided && it.0.claim == dispute.case().claim)
        {
            return word::evenly_balanced();
        }
        let is_outnumbered = winners.is_empty() && !self.is_upheld;
        let against = dispute.moves.iter().filter(|it| is_outnumbered && !it.is_for);
        let against = against.flat_map(|it| &it.evidence).map(|it| (&it.belief.fact, None));
        if winners.is_empty() {
            winners.extend(accepted());
        }
        let findings = winners.into_iter().flat_map(|(_, (argument, by, _))| {
            let mut data = argument
                .claims
                .iter()
                .filter(|it| it.is_datum)
                .map(|it| (&it.fact, *by))
                .collect_vec();
            data.extend(data.is_empty().then_some((&argument.claim, *by)));
            data
        });
        let finding = |(fact, by): (&Term, Option<Sym>)| match &sources(dispute, fact)[..] {
            [] => by.map_or_else(|| fact.clone(), |by| word::finds(by, fact)),
            many if many.len() > MAX_REASONS => word::many_find(many.len() as u32, fact),
            few => word::finds(Term::list(few.iter().map(|&it| it.into())), fact),
        };
        Term::list(
            findings
                .chain(against)
                .unique_by(|it| it.0)
                .take(MAX_REASONS)
                .map(finding)
                .collect_vec(),
        )
    }

    pub(super) fn into_note(self, instance: JointId, dispute: &Dispute) -> Note {
        let contender = |(argument, by, status): (Argument, Option<Sym>, _)| {
            let data = argument.claims.iter().filter(|it| it.is_datum);
            let sources =
                data.map(|it| (it.fact.clone(), sources(dispute, &it.fact))).collect_vec();
            let sole = sources.iter().flat_map(|it| it.1.iter().copied()).all_equal_value().ok();
            Contender {
                by: by.or(sole),
                status,
                tree: argument.tree(),
                sources,
                strength: argument.strength,
                claim: argument.claim,
            }
        };
        let arguments = self.arguments.into_iter().map(contender).collect();
        Note::Judged {
            instance,
            claim: dispute.case().claim.clone(),
            upheld: self.is_upheld,
            arguments,
            defeats: self.defeats,
        }
    }
}

fn sources(dispute: &Dispute, fact: &Term) -> Vec<Sym> {
    tabled(dispute)
        .filter(|it| it.belief.fact == *fact)
        .filter_map(|it| it.belief.source())
        .unique()
        .collect()
}

fn rivals(reasoner: Reasoner<'_>, claim: &Term) -> Vec<Term> {
    if is_absence(claim) { vec![denial(claim)] } else { reasoner.rivals(claim) }
}

fn defeats(
    reasoner: Reasoner<'_>,
    attacker: &Argument,
    Claim { fact, strength, .. }: &Claim,
) -> Result<bool, Stop> {
    Ok(rivals(reasoner, fact).iter().any(|rival| Bindings::can_unify(rival, &attacker.claim))
        && (is_absence(fact)
            || attacker.strength > *strength
            || attacker.strength == *strength
                && reasoner.prefers(fact, &attacker.claim, *strength)?.is_le()))
}
