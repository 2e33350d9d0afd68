//! Terms in a binary serde format, where a name that both sides know is sent as its number.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, Error};
use serde::ser::{Serialize, Serializer};

use crate::{Sym, Term};

/// The most bytes in a name that is spelled out.
const MAX_NAME: usize = 4096;

/// Numbered names.
#[derive(Debug, Default)]
pub struct Lexicon {
    names: Vec<Sym>,
    numbers: FxHashMap<Sym, u32>,
}

thread_local! {
    /// serde has no other way to hand context down to a field.
    static IN_USE: RefCell<Option<Arc<Lexicon>>> = const { RefCell::new(None) };
}

/// A term is a list of these, each before its arguments, so reading one takes no recursion.
#[derive(serde::Serialize, serde::Deserialize)]
enum Token<'t> {
    Atom(u32),
    /// With its number of arguments, here and below.
    Compound(u32, u32),
    Spelled(Cow<'t, str>, u32),
    Var(u32),
    Int(i64),
    Float(f64),
}

impl Lexicon {
    /// Numbers some names in order. Earlier ones take fewer bytes.
    pub fn new(names: impl IntoIterator<Item = Sym>) -> Self {
        let mut lexicon = Self::default();
        for name in names {
            lexicon.numbers.entry(name).or_insert_with(|| {
                lexicon.names.push(name);
                lexicon.names.len() as u32 - 1
            });
        }
        lexicon
    }

    /// Its names, in order.
    pub fn names(&self) -> &[Sym] {
        &self.names
    }

    /// Has the terms that `work` writes and reads use these numbers.
    pub fn in_use<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = IN_USE.replace(Some(self.clone()));
        let result = work();
        IN_USE.set(outer);
        result
    }
}

fn with_lexicon<T>(work: impl FnOnce(&Lexicon) -> T) -> T {
    IN_USE.with_borrow(|lexicon| work(lexicon.as_deref().unwrap_or(&Lexicon::default())))
}

fn tokens(term: &Term, lexicon: &Lexicon) -> Vec<Token<'static>> {
    let token = |term: &Term| match (term, term.args().len() as u32) {
        (&Term::Var(number), _) => Token::Var(number),
        (&Term::Int(number), _) => Token::Int(number),
        (&Term::Float(number), _) => Token::Float(number),
        (_, arity) => {
            let name = term.name().expect("any other term has a name");
            match lexicon.numbers.get(&name) {
                Some(&number) if arity == 0 => Token::Atom(number),
                Some(&number) => Token::Compound(number, arity),
                None => Token::Spelled(name.as_str().into(), arity),
            }
        }
    };
    term.subterms().map(token).collect()
}

fn assemble(tokens: Vec<Token<'_>>, lexicon: &Lexicon) -> Option<Term> {
    let mut args = Vec::new();
    let known = |number: u32| lexicon.names.get(number as usize).copied();
    for token in Some(tokens).filter(|it| it.len() <= Term::MAX_SIZE as usize)?.into_iter().rev() {
        let mut compound = |name: Sym, arity: u32| {
            let first = args.len().checked_sub(arity as usize)?;
            Some(Term::new(name, args.drain(first..).rev()))
        };
        let term = match token {
            Token::Atom(number) => Term::Atom(known(number)?),
            Token::Compound(number, arity) => compound(known(number)?, arity)?,
            Token::Spelled(name, arity) if name.len() <= MAX_NAME => {
                compound(Sym::new(&name), arity)?
            }
            Token::Var(number) if number < Term::MAX_SIZE => Term::Var(number),
            Token::Int(number) => Term::Int(number),
            Token::Float(number) if number.is_finite() => Term::Float(number),
            _ => return None,
        };
        args.push(term);
    }
    args.pop().filter(|_| args.is_empty())
}

/// In a format for people, a term is its text.
impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(self),
            false => with_lexicon(|lexicon| tokens(self, lexicon)).serialize(serializer),
        }
    }
}

/// Only the binary form is read this way. Text goes through the parser.
impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tokens = Vec::deserialize(deserializer)?;
        with_lexicon(|lexicon| assemble(tokens, lexicon)).ok_or_else(|| Error::custom("not a term"))
    }
}
