//! Reading terms and clauses, by operator precedence.

use std::ops::Range;

use crate::lexer::{Lexer, Token};
use crate::operator::{self, CLAUSE};
use crate::{Sym, Term, deep, sym, term};

/// How deeply brackets and operators may nest. Each goal of a clause's body counts as a level.
const MAX_NESTING: u32 = 2_000;

/// A mistake in logic text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// Where it is, in bytes.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl SyntaxError {
    pub(crate) fn new(
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { span, message: message.into(), help: help.into() }
    }
}

/// The names of the variables in one scope, by number. Each `_` is a variable of its own.
#[derive(Clone, Debug, Default)]
pub struct Variables(pub Vec<String>);

impl Variables {
    /// The number of the variable `name`, which is added if it is new.
    pub fn number(&mut self, name: &str) -> u32 {
        let known = self.0.iter().position(|known| known == name && name != "_");
        known.unwrap_or_else(|| {
            self.0.push(name.to_owned());
            self.0.len() - 1
        }) as u32
    }
}

/// A term, and where its parts were written.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The term.
    pub term: Term,
    /// Where the whole of it is, in bytes.
    pub span: Range<usize>,
    /// Each name with its number of arguments and its position.
    pub names: Vec<(Sym, usize, Range<usize>)>,
    /// Each use of a variable, by its number.
    pub uses: Vec<(u32, Range<usize>)>,
    /// What could be read, but surely not as it was meant.
    pub slips: Vec<SyntaxError>,
}

impl Parsed {
    /// Where `name` first stands with `arity` arguments, or else the whole term.
    pub fn span_of(&self, name: Sym, arity: usize) -> Range<usize> {
        let found = self.names.iter().filter(|found| (found.0, found.1) == (name, arity));
        found.map(|found| &found.2).min_by_key(|span| span.start).unwrap_or(&self.span).clone()
    }
}

/// Reads one term, with or without a final full stop.
pub fn parse_term(text: &str, variables: &mut Variables) -> Result<Parsed, SyntaxError> {
    let mut parser = Parser::new(text);
    parser.variables = std::mem::take(variables);
    let parsed = parser.advance().and_then(|()| parser.whole());
    *variables = std::mem::take(&mut parser.variables);
    let parsed = parsed?;
    if parser.token == Token::FullStop {
        parser.advance()?;
    }
    match parser.token {
        Token::End => Ok(parsed),
        _ => Err(parser.unexpected("an operator or the end of the text", "join goals with `,`")),
    }
}

/// Reads clauses that each end in a full stop. After a mistake it goes on from the next one.
pub fn parse_clauses(text: &str) -> Vec<Result<(Parsed, Variables), SyntaxError>> {
    let mut parser = Parser::new(text);
    let mut clauses = Vec::new();
    loop {
        let clause = match parser.advance() {
            Ok(()) if parser.token == Token::End => return clauses,
            Ok(()) => parser.whole().and_then(|parsed| match parser.token {
                Token::FullStop => Ok(parsed),
                _ => Err(parser.unexpected(
                    "an operator or a full stop",
                    "end each clause with `.`, and join goals with `,`",
                )),
            }),
            Err(error) => Err(error),
        };
        let variables = std::mem::take(&mut parser.variables);
        while !matches!(parser.token, Token::FullStop | Token::End) {
            // Further mistakes in a broken clause are mostly echoes of the first.
            let _ = parser.advance();
        }
        clauses.push(clause.map(|parsed| (parsed, variables)));
    }
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token<'a>,
    span: Range<usize>,
    previous_end: usize,
    variables: Variables,
    names: Vec<(Sym, usize, Range<usize>)>,
    uses: Vec<(u32, Range<usize>)>,
    nesting: u32,
    /// Whether a comma separates arguments here, and so is no operator.
    in_arguments: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            lexer: Lexer::new(text),
            token: Token::End,
            span: 0..0,
            previous_end: 0,
            variables: Variables::default(),
            names: Vec::new(),
            uses: Vec::new(),
            nesting: 0,
            in_arguments: false,
        }
    }

    fn advance(&mut self) -> Result<(), SyntaxError> {
        self.previous_end = self.span.end;
        // If the lexer fails, recovery must not take the old token for the clause's end.
        self.token = Token::Mark('?');
        (self.token, self.span) = self.lexer.next()?;
        Ok(())
    }

    fn eat(&mut self, mark: char) -> Result<bool, SyntaxError> {
        if self.token != Token::Mark(mark) {
            return Ok(false);
        }
        self.advance().map(|()| true)
    }

    fn close(&mut self, mark: char) -> Result<(), SyntaxError> {
        if self.eat(mark)? {
            return Ok(());
        }
        Err(self.unexpected(&format!("`,` or `{mark}`"), "look for a missing comma or bracket"))
    }

    fn unexpected(&self, expected: &str, help: &str) -> SyntaxError {
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", &self.text[self.span.clone()]),
        };
        let help = match self.token {
            Token::Mark('(') => "a name starts in lower case, and has no space before its `(`",
            Token::FullStop if self.lexer.rest().starts_with(|c: char| c.is_ascii_digit()) => {
                "a decimal needs a digit before its point: `0.5`"
            }
            _ => help,
        };
        SyntaxError::new(self.span.clone(), format!("expected {expected}, found {found}"), help)
    }

    fn whole(&mut self) -> Result<Parsed, SyntaxError> {
        let start = self.span.start;
        self.nesting = 0;
        self.names.clear();
        self.uses.clear();
        let term = self.enclosed(false)?;
        let span = start..self.previous_end;
        if term.size() > Term::MAX_SIZE {
            let message = format!("this term has more than {} parts", Term::MAX_SIZE);
            return Err(SyntaxError::new(start..start, message, "split it into several facts"));
        }
        let (names, uses) = (std::mem::take(&mut self.names), std::mem::take(&mut self.uses));
        Ok(Parsed { term, span, names, uses, slips: std::mem::take(&mut self.lexer.slips) })
    }

    fn argument(&mut self) -> Result<Term, SyntaxError> {
        self.enclosed(true)
    }

    fn enclosed(&mut self, in_arguments: bool) -> Result<Term, SyntaxError> {
        let outer = std::mem::replace(&mut self.in_arguments, in_arguments);
        let term = self.term(CLAUSE);
        self.in_arguments = outer;
        term
    }

    fn term(&mut self, room: u32) -> Result<Term, SyntaxError> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message = format!("this term nests more than {MAX_NESTING} levels deep");
            return Err(SyntaxError::new(
                self.span.clone(),
                message,
                "split it into several clauses",
            ));
        }
        let (mut left, mut priority) = (deep(|| self.operand(room))?, 0);
        loop {
            let name = match self.token {
                Token::Name(name) => name,
                Token::Mark(',') if !self.in_arguments => sym!(","),
                _ => break,
            };
            let fits = |infix: &operator::Infix| infix.priority <= room && priority <= infix.left;
            let Some(infix) = operator::infix(name.as_str()).filter(fits) else { break };
            self.advance()?;
            left = Term::new(name, [left, deep(|| self.term(infix.right))?]);
            priority = infix.priority;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self, room: u32) -> Result<Term, SyntaxError> {
        let term = match self.token.clone() {
            Token::Number(number) => number,
            Token::Variable(name) => {
                let number = self.variables.number(name);
                self.uses.push((number, self.span.clone()));
                Term::Var(number)
            }
            Token::Name(name) | Token::Quoted(name) => return self.named(name, room),
            Token::Mark('[') => return self.list(),
            Token::Mark('(') => {
                self.advance()?;
                let inside = self.enclosed(false)?;
                return self.close(')').map(|()| inside);
            }
            _ => {
                return Err(
                    self.unexpected("a term", "look for a stray comma, bracket or operator")
                );
            }
        };
        self.advance().map(|()| term)
    }

    fn named(&mut self, name: Sym, room: u32) -> Result<Term, SyntaxError> {
        let (span, follows) = (self.span.clone(), self.lexer.rest());
        let bare = matches!(self.token, Token::Name(_));
        let prefix = operator::prefix(name.as_str()).filter(|_| bare);
        // An operator alone is a name, as in `sort(0, @>=, List, Sorted)` or `compare(<, 1, 2)`.
        let is_alone = self.in_arguments && follows.trim_start().starts_with([',', ')', ']', '|']);
        let prefix = prefix.filter(|_| !is_alone);
        if bare
            && !is_alone
            && prefix.is_none()
            && !name.as_str().starts_with(char::is_alphabetic)
            && !follows.starts_with('(')
        {
            let is_comment = name.as_str() == "//";
            let help = if is_comment {
                "in logic, a comment starts with `%`"
            } else {
                "this operator needs a term on each side"
            };
            return Err(self.unexpected("a term", help));
        }
        self.advance()?;
        let mut args = Vec::new();
        if follows.starts_with('(') {
            self.advance()?;
            args.push(self.argument()?);
            while self.eat(',')? {
                args.push(self.argument()?);
            }
            self.close(')')?;
            // `\+(p, q)` can only be meant as `\+ (p, q)`.
            if matches!(name.as_str(), "\\+" | "~") {
                args = args
                    .into_iter()
                    .rev()
                    .reduce(|rest, goal| term!(",", goal, rest))
                    .into_iter()
                    .collect();
            }
        } else if let Some(priority) = prefix {
            if let (Token::Number(number), "-") = (&self.token, name.as_str())
                && self.span.start == span.end
            {
                let negative = match *number {
                    Term::Int(n) => Term::Int(-n),
                    _ => Term::Float(-number.as_f64().unwrap_or_default()),
                };
                return self.advance().map(|()| negative);
            }
            if name == sym!(":-") && room == CLAUSE {
                let help = "remove it: every predicate is tabled, and needs no declaration";
                return Err(SyntaxError::new(span, "directives are not supported", help));
            }
            args.push(self.term(priority.min(room))?);
        }
        self.names.push((name, args.len(), span));
        Ok(Term::new(name, args))
    }

    fn list(&mut self) -> Result<Term, SyntaxError> {
        self.advance()?;
        let (mut items, mut tail) = (Vec::new(), term!("[]"));
        while self.token != Token::Mark(']') {
            items.push(self.argument()?);
            if self.eat('|')? {
                tail = self.argument()?;
                break;
            }
            if !self.eat(',')? {
                break;
            }
        }
        self.close(']').map(|()| Term::list_onto(items, tail))
    }
}
