//! When one literal entails another by its modal operators alone (STAPLE, tables 2 and 3).
//!
//! Each rule consumes an operator from one side, so the search always ends, although a mutual
//! belief entails nested beliefs to any depth.

use crate::modal::{Operator, peel};
use crate::{Bindings, Key, Program, Sym, Term, deep, sym};

/// A search for the ways in which what is held entails what is wanted.
pub(crate) struct Entailment<'a> {
    program: &'a Program,
    bindings: &'a mut Bindings,
    me: Sym,
    found: Vec<Bindings>,
}

impl<'a> Entailment<'a> {
    /// The extensions of `bindings` under which `held` gives `wanted`, to the agent `me`.
    pub(crate) fn ways(
        program: &'a Program,
        me: Sym,
        bindings: &'a mut Bindings,
        held: &Term,
        wanted: &Term,
    ) -> Vec<Bindings> {
        let mut search = Self { program, bindings, me, found: Vec::new() };
        search.within(Some(&Term::Atom(me)), held, wanted);
        search.found
    }

    /// `believer` is the agent in whose beliefs both sides stand.
    fn within(&mut self, believer: Option<&Term>, held: &Term, wanted: &Term) {
        use Operator::{Always, Bel, Eventually, Mb};
        let (have, want) = (peel(held), peel(wanted));
        if matches!(wanted, Term::Var(_)) || (have.is_none() && want.is_none()) {
            self.cores(held, wanted);
        }
        deep(|| {
            // Introspection: in an agent's own beliefs, that it believes p comes to p.
            if let Some(believer) = believer {
                if let Some((operator @ (Bel(_) | Mb(_)), inner)) = have {
                    self.among(believer, operator, &mut |s| {
                        s.within(Some(believer), inner, wanted)
                    });
                }
                if let Some((operator @ Bel(_), inner)) = want {
                    self.among(believer, operator, &mut |s| s.within(Some(believer), held, inner));
                }
            }
            if let Some((Always, inner)) = have {
                self.within(believer, inner, wanted);
            }
            if let Some((Eventually, inner)) = want {
                self.within(believer, held, inner);
            }
            let (Some((have, rest)), Some((want, inner))) = (have, want) else { return };
            // What is mutually believed, or always so, can be used again further in.
            let onward = |s: &mut Self, believer: Option<&Term>| {
                s.within(believer, rest, inner);
                if matches!(have, Mb(_) | Always) && peel(inner).is_some() {
                    s.within(believer, held, inner);
                }
            };
            match (have, want) {
                (Bel(_) | Mb(_), Bel(agent)) => {
                    self.among(agent, have, &mut |s| onward(s, Some(agent)))
                }
                (Mb(group), Mb(part)) => self.subgroup(group, part, &mut |s| onward(s, None)),
                (Always, Always) | (Eventually, Eventually) => onward(self, None),
                _ => {}
            }
        });
    }

    fn cores(&mut self, held: &Term, wanted: &Term) {
        if held.split::<2>(sym!(";")).is_some() && wanted.split::<2>(sym!(";")).is_some() {
            let (held, wanted) = (held.operands(sym!(";")), wanted.operands(sym!(";")));
            return self.each_in(&held, &wanted, &mut Self::succeed);
        }
        self.unifying(held, wanted, &mut Self::succeed);
    }

    fn succeed(&mut self) {
        self.found.push(self.bindings.clone());
    }

    fn unifying(&mut self, a: &Term, b: &Term, then: &mut dyn FnMut(&mut Self)) {
        let mark = self.bindings.mark();
        if self.bindings.unify(a, b) {
            then(self);
        }
        self.bindings.undo(mark);
    }

    /// Goes on for each way that `agent` is one of those whom `operator` speaks of.
    fn among(&mut self, agent: &Term, operator: Operator<'_>, then: &mut dyn FnMut(&mut Self)) {
        let agent = self.named(agent);
        match operator {
            Operator::Bel(one) => self.unifying(&agent, &self.named(one), then),
            Operator::Mb(group) => {
                self.members(group).iter().for_each(|member| self.unifying(&agent, member, then))
            }
            _ => {}
        }
    }

    fn subgroup(&mut self, group: &[Term], part: &[Term], then: &mut dyn FnMut(&mut Self)) {
        if let [whole] = part
            && (matches!(self.bindings.walk(whole), Term::Var(_)) || group == part)
        {
            let group =
                if let [one] = group { one.clone() } else { Term::list(group.iter().cloned()) };
            return self.unifying(whole, &group, then);
        }
        let (group, part) = (self.members(group), self.members(part));
        let open = !part.iter().all(Term::is_ground);
        let mut distinct = |s: &mut Self| {
            // `mb(A, B, P)` asks for two agents, not one agent twice.
            if !(open && matches!(&part[..], [a, b] if s.bindings.walk(a) == s.bindings.walk(b))) {
                then(s);
            }
        };
        self.each_in(
            &part.iter().collect::<Vec<_>>(),
            &group.iter().collect::<Vec<_>>(),
            &mut distinct,
        );
    }

    /// Goes on for each way that every one of `items` unifies with one of `choices`.
    fn each_in(&mut self, items: &[&Term], choices: &[&Term], then: &mut dyn FnMut(&mut Self)) {
        let Some((first, rest)) = items.split_first() else { return then(self) };
        for choice in choices {
            self.unifying(first, choice, &mut |s| deep(|| s.each_in(rest, choices, then)));
        }
    }

    fn named(&self, agent: &Term) -> Term {
        if agent.as_atom() == Some(sym!("self")) { Term::Atom(self.me) } else { agent.clone() }
    }

    fn members(&self, group: &[Term]) -> Vec<Term> {
        let [one] = group else { return group.iter().map(|agent| self.named(agent)).collect() };
        let one = self.bindings.resolve(one);
        if let Some(listed) = one.as_list() {
            return listed.into_iter().map(|agent| self.named(agent)).collect();
        }
        let rosters = self.program.facts.relation(Key::new(sym!("in_team"), 2));
        let rows = rosters.into_iter().flat_map(|relation| {
            relation.candidates([None, Some(&one)].into_iter()).map(|place| &relation.rows()[place])
        });
        let members = rows.filter_map(|row| row.belief.fact.split(sym!("in_team")));
        let members: Vec<Term> =
            members.filter(|[_, team]| *team == one).map(|[agent, _]| agent.clone()).collect();
        // A team whose members are not known is only itself.
        if members.is_empty() { vec![one] } else { members }
    }
}
