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
    /// What could be read, but surely not as it was meant.
    pub(crate) slips: Vec<SyntaxError>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0, slips: Vec::new() }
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
                self.comment();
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

    /// Skips a `%` comment, which after a value may have been meant as a percentage or a remainder.
    fn comment(&mut self) {
        let (start, before) = (self.at, &self.text[..self.at]);
        let said = self.take(|c| c != '\n' && c != '\r')[1..].trim();
        let value = before.trim_end_matches([' ', '\t']);
        let is_operand = |word: &str| {
            let is_variable = word.starts_with(char::is_uppercase)
                && word.chars().all(continues_name)
                && (word.len() <= 2 || before.split(|c| !continues_name(c)).any(|it| it == word));
            is_variable
                || word.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok()
        };
        let mut words = said.split_whitespace();
        let is_remainder =
            words.next().is_some_and(|word| is_operand(word.trim_end_matches([',', ')'])))
                && words.next().is_none_or(|word| {
                    !["is", "-"].contains(&word) && operator::infix(word).is_some()
                });
        let help = match value.chars().next_back() {
            Some('0'..='9') if said.is_empty() || value == before && !is_remainder => {
                "write a percentage as a fraction: `0.01` for 1%"
            }
            Some(last) if is_remainder && (continues_name(last) || last == ')') => {
                "write `mod` for a remainder, or put the comment on a line of its own"
            }
            _ => return,
        };
        self.slips.push(SyntaxError::new(start..start + 1, "`%` starts a comment", help));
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
        let (start, mut name) = (self.at, String::new());
        self.at += 1;
        loop {
            name += self.take(|c| ![quote, '\\', '\n'].contains(&c));
            let mut next = self.rest().chars();
            match (next.next(), next.next()) {
                (Some('\\'), Some(_)) => name.extend(self.escape()),
                (Some(c), again) if c == quote => {
                    self.at += 1;
                    if again != Some(quote) {
                        return Ok(Sym::new(&name));
                    }
                    self.at += 1;
                    name.push(quote);
                }
                _ => break,
            }
        }
        self.at = start + 1;
        Err(SyntaxError::new(
            start..self.at,
            "this quote is never closed",
            format!("add a closing {quote} on the same line"),
        ))
    }

    /// Reads one of ISO Prolog's escapes. Any other backslash stays, and is a slip.
    fn escape(&mut self) -> Option<char> {
        let (start, rest) = (self.at, &self.rest()[1..]);
        let first = rest.chars().next()?;
        let code = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let closed = |skipped: usize, radix| {
            let (digits, _) = rest[skipped..].split_once(|c: char| !c.is_digit(radix))?;
            let length = skipped + digits.len();
            Some((code(digits, radix)?, length + usize::from(rest[length..].starts_with('\\'))))
        };
        let fixed = |digits: usize| Some((code(rest.get(1..=digits)?, 16)?, digits + 1));
        let read = match first {
            '\n' => {
                self.at += 2;
                return None;
            }
            '\\' | '\'' | '"' | '`' => Some((first, 1)),
            'x' => closed(1, 16),
            '0'..='7' => closed(0, 8),
            'u' => fixed(4),
            'U' => fixed(8),
            _ => "abtnvfr".find(first).map(|place| (char::from(7 + place as u8), 1)),
        };
        let (c, length) = read.unwrap_or_else(|| {
            let (span, message) =
                (start..start + 1 + first.len_utf8(), format!("`\\{first}` is not an escape"));
            self.slips.push(SyntaxError::new(span, message, "write a backslash twice: `\\\\`"));
            ('\\', 0)
        });
        self.at += 1 + length;
        Some(c)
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
