//! The predicates of Prolog's library: those that the reasoner supplies, and those that it lacks.
//! A program may define any of them for itself.

mod apply;
mod assignment;
mod lists;
mod names;
mod terms;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use self::apply::{expand, passed_goal};
use crate::{Bindings, Cause, Key, Space, Sym, Term};

/// Which part of the reasoner answers a library predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shelf {
    Situation,
    Lists,
    Names,
    Terms,
    /// It calls a goal that it is passed.
    Apply,
    /// `bagof` and `setof`.
    Groups,
    Dif,
}

const SUPPLIED: [(Shelf, &str); 7] = [
    (Shelf::Situation, "me/1 now/1"),
    (
        Shelf::Lists,
        "member/2 memberchk/2 length/2 append/2 append/3 select/3 selectchk/3 nth0/3 nth1/3 last/2 \
         nextto/3 reverse/2 permutation/2 flatten/2 delete/3 subtract/3 intersection/3 union/3 \
         subset/2 list_to_set/2 is_set/1 sort/2 sort/4 msort/2 keysort/2 numlist/3 sum_list/2 \
         sumlist/2 min_list/2 max_list/2 min_member/2 max_member/2 pairs_keys_values/3 \
         pairs_keys/2 pairs_values/2 assignment/2",
    ),
    (
        Shelf::Names,
        "atom_concat/3 atom_length/2 atom_chars/2 atom_number/2 atomic_list_concat/2 \
         atomic_list_concat/3 sub_atom/5 upcase_atom/2 downcase_atom/2",
    ),
    (
        Shelf::Terms,
        "between/3 succ/2 plus/3 distance/3 compare/3 functor/3 arg/3 =../2 copy_term/2 atomic/1 \
         compound/1 callable/1 float/1 unify_with_occurs_check/2",
    ),
    (
        Shelf::Apply,
        "call/1 call/2 call/3 call/4 call/5 call/6 call/7 call/8 ignore/1 ^/2 maplist/2 maplist/3 \
         maplist/4 maplist/5 foldl/4 foldl/5 foldl/6 include/3 exclude/3 partition/4",
    ),
    (Shelf::Groups, "bagof/3 setof/3"),
    (Shelf::Dif, "dif/2"),
];

/// The rest of ISO Prolog and of SWI-Prolog's `lists`, `apply` and `pairs`, with others that are
/// often typed. Each group has its remedy.
const LACKING: [(&str, &str); 5] = [
    (
        "rules have no side effects: a plan changes beliefs with `Believe` and `Forget`",
        "assert/1 asserta/1 assertz/1 retract/1 retractall/1 abolish/1 clause/2 dynamic/1 \
         current_predicate/1 nb_getval/2 nb_setval/2 b_getval/2 b_setval/2 flag/3 op/3 \
         current_op/3 set_prolog_flag/2 current_prolog_flag/2 char_conversion/2 \
         current_char_conversion/2 halt/0 halt/1",
    ),
    (
        "rules do no input or output: `--why` shows how an answer was reached",
        "write/1 write/2 writeln/1 writeln/2 writeq/1 writeq/2 write_canonical/1 write_canonical/2 \
         write_term/2 write_term/3 print/1 print/2 format/1 format/2 format/3 nl/0 nl/1 tab/1 \
         read/1 read/2 read_term/2 read_term/3 open/3 open/4 close/1 close/2 get_char/1 get_char/2 \
         get_code/1 get_code/2 get_byte/1 get_byte/2 peek_char/1 peek_char/2 peek_code/1 \
         peek_code/2 peek_byte/1 peek_byte/2 put_char/1 put_char/2 put_code/1 put_code/2 \
         put_byte/1 put_byte/2 flush_output/0 flush_output/1 current_input/1 current_output/1 \
         set_input/1 set_output/1 stream_property/2 set_stream_position/2 at_end_of_stream/0 \
         at_end_of_stream/1",
    ),
    (
        "chance comes from the world: use `draws`, or the `chance` of an action or sense",
        "random/1 random_between/3 random_member/2 random_permutation/2",
    ),
    (
        "write `aggregate_all/3`",
        "aggregate/3 aggregate/4 aggregate_all/4 findall/4 findnsols/4 limit/2 distinct/1 \
         distinct/2 order_by/2",
    ),
    (
        "write a rule for it",
        "catch/3 throw/1 repeat/0 phrase/2 phrase/3 subsumes_term/2 acyclic_term/1 \
         term_variables/2 numbervars/3 atom_codes/2 char_code/2 number_chars/2 number_codes/2 \
         atom_string/2 number_string/2 term_to_atom/2 term_string/2 string/1 string_concat/3 \
         string_chars/2 string_codes/2 string_length/2 string_to_atom/2 sub_string/5 \
         split_string/4 char_type/2 nth0/4 nth1/4 select/4 selectchk/4 prefix/2 same_length/2 \
         proper_length/2 min_member/3 max_member/3 clumped/2 subseq/3 delete_nth/3 predsort/3 \
         list_to_ord_set/2 ord_union/3 ord_subtract/3 ord_memberchk/2 ord_subset/2 \
         ord_intersection/3 ord_add_element/3 ord_del_element/3 partition/5 foldl/7 scanl/4 \
         scanl/5 scanl/6 scanl/7 convlist/3 map_list_to_pairs/3 transpose_pairs/2 \
         group_pairs_by_key/2 when/2 freeze/2 apply/2",
    ),
];

/// The longest name that a rule may build. Names are kept for the life of the process.
const MAX_NAME: usize = 1_000;

/// What starts a name for the library's own predicate, whatever the program defines.
const QUALIFIER: &str = "library:";

/// What the library has under one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    shelf: Option<Shelf>,
    /// A bit for each arity.
    supplied: u16,
    lacking: u16,
}

fn indicators(list: &str) -> impl Iterator<Item = (&str, u32)> {
    list.split_whitespace().map(|indicator| {
        let (name, arity) = indicator.rsplit_once('/').expect("an indicator has an arity");
        (name, arity.parse().expect("an arity is a number"))
    })
}

impl Entry {
    pub(crate) fn named(name: &str) -> Option<Self> {
        static ENTRIES: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
            let mut entries = FxHashMap::<_, Entry>::default();
            for (shelf, list) in SUPPLIED {
                for (name, arity) in indicators(list) {
                    let entry = entries.entry(name).or_default();
                    (entry.shelf, entry.supplied) = (Some(shelf), entry.supplied | 1 << arity);
                }
            }
            for (name, arity) in LACKING.iter().flat_map(|(_, list)| indicators(list)) {
                entries.entry(name).or_default().lacking |= 1 << arity;
            }
            entries
        });
        ENTRIES.get(unqualified(name)).copied()
    }

    pub(crate) fn takes(self, arity: usize) -> bool {
        arity < 16 && (self.supplied | self.lacking) & 1 << arity != 0
    }

    /// Where the predicate is, if it is supplied at this arity.
    pub(crate) fn shelf(self, arity: usize) -> Option<Shelf> {
        self.shelf.filter(|_| arity < 16 && self.supplied & 1 << arity != 0)
    }
}

fn unqualified(name: &str) -> &str {
    name.strip_prefix(QUALIFIER).unwrap_or(name)
}

/// A name that calls the library's predicate even where the program has its own.
pub fn qualified(name: Sym) -> Sym {
    Sym::new(&format!("{QUALIFIER}{name}"))
}

/// What to do without a predicate that Prolog has and the reasoner lacks, if `key` is one.
pub fn lacking(key: Key) -> Option<&'static str> {
    let is_listed = |list| indicators(list).any(|it| it == (key.name.as_str(), key.arity));
    key.name.word().and_then(|_| LACKING.iter().find(|(_, list)| is_listed(list))).map(|it| it.0)
}

/// Solutions, each as the goal's arguments. They are made one at a time, so that a huge range
/// costs steps and not memory.
pub(crate) type Solutions<'g> = Box<dyn Iterator<Item = Vec<Term>> + 'g>;

/// A call of a library predicate.
#[derive(Clone, Copy)]
pub(crate) struct Call<'g> {
    name: &'static str,
    args: &'g [Term],
    /// Variables from this number on are unused.
    fresh: u32,
}

impl<'g> Call<'g> {
    /// A goal whose variables have been given their values.
    pub(crate) fn new(goal: &'g Term, fresh: u32) -> Self {
        Self { name: unqualified(goal.name().map_or("", Sym::as_str)), args: goal.args(), fresh }
    }

    pub(crate) fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn solutions(self, shelf: Shelf, space: Space) -> Result<Solutions<'g>, Cause> {
        match shelf {
            Shelf::Lists => lists::solve(self),
            Shelf::Names => names::solve(self),
            _ => terms::solve(self, space),
        }
    }

    fn wrong(self, term: &Term, wanted: &str) -> Cause {
        match term.is_ground() {
            true => Cause::Type(format!("`{}` needs {wanted}, not `{term}`", self.name)),
            false => Cause::Unbound(format!("`{}`", self.name)),
        }
    }

    fn list(self, term: &Term) -> Result<Vec<Term>, Cause> {
        Ok(term.as_list().ok_or_else(|| self.wrong(term, "a list"))?.into_iter().cloned().collect())
    }

    fn whole(self, term: &Term) -> Result<i64, Cause> {
        term.as_i64().ok_or_else(|| self.wrong(term, "a whole number"))
    }

    /// That many variables, which nothing else uses.
    fn variables(self, count: i64) -> Result<Vec<Term>, Cause> {
        let count = u32::try_from(count.max(0)).ok().filter(|&count| count <= Term::MAX_SIZE);
        Ok((0..count.ok_or(Cause::TooLarge)?).map(|n| Term::Var(self.fresh + n)).collect())
    }

    /// Bindings in which to try unifications before there is a solution.
    fn scratch(self) -> Bindings {
        Bindings::new(self.fresh)
    }

    /// For each of `values`, the solution in which it is the argument at `position`.
    fn giving(
        self,
        position: usize,
        values: impl IntoIterator<Item = Term, IntoIter: 'g>,
    ) -> Result<Solutions<'g>, Cause> {
        each(values.into_iter().map(move |value| {
            let mut args = self.args.to_vec();
            args[position] = value;
            args
        }))
    }

    /// The same, for the last argument.
    fn result(
        self,
        values: impl IntoIterator<Item = Term, IntoIter: 'g>,
    ) -> Result<Solutions<'g>, Cause> {
        self.giving(self.args.len() - 1, values)
    }

    fn holds_if(self, is_so: bool) -> Result<Solutions<'g>, Cause> {
        each(is_so.then(|| self.args.to_vec()))
    }
}

fn each<'g>(
    solutions: impl IntoIterator<Item = Vec<Term>, IntoIter: 'g>,
) -> Result<Solutions<'g>, Cause> {
    Ok(Box::new(solutions.into_iter()))
}
