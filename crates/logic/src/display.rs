//! Writing terms in the syntax that the parser reads.

use std::fmt::{self, Write};

use crate::lexer::{continues_name, starts_atom};
use crate::operator::{self, ARGUMENT, CLAUSE};
use crate::{Term, deep, sym};

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Named { term: self, names: &[] }.fmt(f)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Term {
    /// Shows the term with its variables' names, where `names` has them.
    pub fn named<'a>(&'a self, names: &'a [String]) -> impl fmt::Display + 'a {
        Named { term: self, names }
    }
}

struct Named<'a> {
    term: &'a Term,
    names: &'a [String],
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, self.term, CLAUSE)
    }
}

impl Named<'_> {
    fn write(&self, f: &mut fmt::Formatter<'_>, term: &Term, room: u32) -> fmt::Result {
        match *term {
            Term::Var(n) => match self.names.get(n as usize) {
                Some(name) => f.write_str(name),
                None => write!(f, "_{n}"),
            },
            Term::Atom(name) if name == sym!("[]") => f.write_str("[]"),
            Term::Atom(name) => write_atom(f, name.as_str()),
            Term::Int(n) => write!(f, "{n}"),
            Term::Float(x) => match term.as_i64() {
                Some(n) => write!(f, "{n}"),
                None => write!(f, "{x:?}"),
            },
            Term::Compound(_) => deep(|| self.write_compound(f, term, room)),
        }
    }

    fn write_compound(&self, f: &mut fmt::Formatter<'_>, term: &Term, room: u32) -> fmt::Result {
        let name = term.name().map_or("", |name| name.as_str());
        match (term.args(), operator::infix(name), operator::prefix(name)) {
            ([_, _], ..) if name == "[|]" => {
                let (items, tail) = term.unroll(sym!("[|]"));
                f.write_char('[')?;
                self.write_items(f, items)?;
                if tail.as_atom() != Some(sym!("[]")) {
                    f.write_char('|')?;
                    self.write(f, tail, ARGUMENT)?;
                }
                f.write_char(']')
            }
            ([left, right], Some(infix), _) => bracketed(f, infix.priority > room, |f| {
                self.write(f, left, infix.left)?;
                match name {
                    "," => f.write_str(", ")?,
                    "+" | "-" | "*" | "/" | "^" if !starts_with_sign(right) => f.write_str(name)?,
                    _ => write!(f, " {name} ")?,
                }
                self.write(f, right, infix.right)
            }),
            // `-1` would be read back as a number, `~(a, b)` as having two arguments, and `:-a` as a directive.
            ([operand], _, Some(priority)) if is_word_like(operand) && name != ":-" => {
                bracketed(f, priority > room, |f| {
                    f.write_str(if name == "\\+" { "\\+ " } else { name })?;
                    self.write(f, operand, priority)
                })
            }
            (args, _, prefix) => {
                if prefix.is_some() { f.write_str(name) } else { write_atom(f, name) }?;
                bracketed(f, true, |f| self.write_items(f, args))
            }
        }
    }

    fn write_items<'t>(
        &self,
        f: &mut fmt::Formatter<'_>,
        items: impl IntoIterator<Item = &'t Term>,
    ) -> fmt::Result {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                f.write_char(',')?;
            }
            self.write(f, item, ARGUMENT)?;
        }
        Ok(())
    }
}

fn is_operator(term: &Term) -> bool {
    term.name().is_some_and(|name| match term.args().len() {
        1 => operator::prefix(name.as_str()).is_some(),
        2 => operator::infix(name.as_str()).is_some(),
        _ => false,
    })
}

fn is_word_like(term: &Term) -> bool {
    term.as_f64().is_none() && !is_operator(term)
}

fn starts_with_sign(mut term: &Term) -> bool {
    while let ([left, _], true) = (term.args(), is_operator(term)) {
        term = left;
    }
    term.as_f64().is_some_and(|x| x < 0.0) || is_operator(term)
}

fn bracketed(
    f: &mut fmt::Formatter<'_>,
    needed: bool,
    inside: impl FnOnce(&mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    if !needed {
        return inside(f);
    }
    f.write_char('(')?;
    inside(f)?;
    f.write_char(')')
}

fn write_atom(f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
    if name.starts_with(starts_atom) && name.chars().all(continues_name) {
        return f.write_str(name);
    }
    f.write_char('\'')?;
    for c in name.chars() {
        match c {
            '\'' | '\\' => write!(f, "\\{c}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            _ if c.is_control() => write!(f, "\\x{:x}\\", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char('\'')
}
