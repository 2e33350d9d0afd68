//! Splitting logic text into tokens.

use std::ops::Range;

use crate::{Sym, SyntaxError, Term, operator};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A bare name or an operator.
    Name(Sym),
    /// A name in quotes, which is never an operator.
    Quoted(Sym),
    Variable(&'a str),
    Number(Term),
    /// One of `( ) [ ] , |`.
    Mark(char),
    FullStop,
    End,
}

pub(crate) fn starts_atom(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase() && continues_name(c)
}

pub(crate) fn continues_name(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_continue(c)
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The text after the last token, spaces included.
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Reads one token. An error also moves on, so that reading can resume.
    pub(crate) fn next(&mut self) -> Result<(Token<'a>, Range<usize>), SyntaxError> {
        self.skip_layout()?;
        let start = self.at;
        let Some(first) = self.rest().chars().next() else {
            let end = self.text.trim_end().len();
            return Ok((Token::End, end..end));
        };
        let token = match first {
            '0'..='9' => Token::Number(self.number()?),
            '\'' | '"' => Token::Quoted(self.quoted(first)?),
            '(' | ')' | '[' | ']' | ',' | '|' | '.' => {
                self.at += 1;
                if first == '.' { Token::FullStop } else { Token::Mark(first) }
            }
            _ if starts_atom(first) => Token::Name(Sym::new(self.take(continues_name))),
            _ if first == '_' || first.is_uppercase() && continues_name(first) => {
                Token::Variable(self.take(continues_name))
            }
            _ => Token::Name(self.operator(first)?),
        };
        Ok((token, start..self.at))
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_layout(&mut self) -> Result<(), SyntaxError> {
        loop {
            self.take(char::is_whitespace);
            if self.rest().starts_with('%') {
                self.take(|c| c != '\n' && c != '\r');
            } else if let Some(comment) = self.rest().strip_prefix("/*") {
                let start = self.at;
                self.at = comment.find("*/").map_or(self.text.len(), |end| start + end + 4);
                if !comment.contains("*/") {
                    return Err(SyntaxError::new(
                        start..start + 2,
                        "this comment never ends",
                        "close it with `*/`",
                    ));
                }
            } else {
                return Ok(());
            }
        }
    }

    fn number(&mut self) -> Result<Term, SyntaxError> {
        let start = self.at;
        let digit = |c: char| c.is_ascii_digit();
        self.take(digit);
        let whole = self.at;
        for marks in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let follows = |mark: &&&str| {
                self.rest().strip_prefix(**mark).is_some_and(|rest| rest.starts_with(digit))
            };
            if let Some(mark) = marks.iter().find(follows) {
                self.at += mark.len();
                self.take(digit);
            }
        }
        let text = &self.text[start..self.at];
        let value = if self.at == whole {
            text.parse().ok().map(Term::Int)
        } else {
            text.parse().ok().filter(|x: &f64| x.is_finite()).map(Term::Float)
        };
        value.ok_or_else(|| {
            let help = "integers go up to 9223372036854775807, and reals up to 1.7e308";
            SyntaxError::new(start..self.at, "this number is too large", help)
        })
    }

    fn quoted(&mut self, quote: char) -> Result<Sym, SyntaxError> {
        let start = self.at;
        let mut name = String::new();
        let mut chars = self.rest().char_indices().skip(1).peekable();
        while let Some((offset, c)) = chars.next() {
            match c {
                '\n' => break,
                '\\' => name.extend(chars.next().map(|(_, escaped)| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                })),
                _ if c != quote || chars.next_if(|&(_, next)| next == quote).is_some() => {
                    name.push(c)
                }
                _ => {
                    self.at += offset + 1;
                    return Ok(Sym::new(&name));
                }
            }
        }
        self.at += 1;
        Err(SyntaxError::new(
            start..self.at,
            "this quote is never closed",
            format!("add a closing {quote} on the same line"),
        ))
    }

    fn operator(&mut self, first: char) -> Result<Sym, SyntaxError> {
        let (start, rest) = (self.at, self.rest());
        let slips = [
            ("<=", "write `=<`"),
            ("=>", "write `>=` to compare, or `head :- body` for a rule"),
            ("!=", "write `\\=`"),
            ("&&", "join goals with `,`"),
            ("!", "there is no cut: write `(Condition -> Then ; Else)`, or `\\+` for \"not\""),
        ];
        let slip = slips.iter().find(|(text, _)| rest.starts_with(text));
        let is_operator =
            |text: &&str| operator::infix(text).is_some() || operator::prefix(text).is_some();
        let known = (1..=3).rev().filter_map(|length| rest.get(..length)).find(is_operator);
        let (text, help) = match (slip, known) {
            (None, Some(name)) => {
                self.at += name.len();
                return Ok(Sym::new(name));
            }
            (Some(&slip), _) => slip,
            (None, None) if "‘’“”".contains(first) => {
                (&rest[..first.len_utf8()], "use straight quotes")
            }
            (None, None) => {
                (&rest[..first.len_utf8()], "put a name with unusual characters in single quotes")
            }
        };
        self.at += text.len();
        Err(SyntaxError::new(start..self.at, format!("`{text}` is not an operator"), help))
    }
}
