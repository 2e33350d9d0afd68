//! Evaluating arithmetic.

use crate::{Cause, Term, deep};

/// Whether `term` has the outward form of arithmetic: a number, a variable or a known function.
pub fn is_arithmetic(term: &Term) -> bool {
    term.name().is_none_or(|name| match term.args().len() {
        0 => name.as_str() == "pi",
        1 => unary(name.as_str(), &Term::Int(1)).is_some(),
        2 => binary(name.as_str(), &Term::Int(1), &Term::Int(1)).is_some(),
        _ => false,
    })
}

/// The number that a ground expression stands for.
pub fn evaluate(expression: &Term) -> Result<Term, Cause> {
    let fault = |problem: &str| Cause::Arithmetic(format!("{problem} in `{expression}`"));
    let Some(name) = expression.name().map(|name| name.as_str()) else {
        return match expression {
            Term::Var(_) => Err(Cause::Unbound("arithmetic".to_owned())),
            number => Ok(number.clone()),
        };
    };
    let result = match expression.args() {
        [] if name == "pi" => Some(Ok(Term::Float(std::f64::consts::PI))),
        [a] if is_arithmetic(expression) => unary(name, &deep(|| evaluate(a))?),
        [a, b] if is_arithmetic(expression) => {
            binary(name, &deep(|| evaluate(a))?, &deep(|| evaluate(b))?)
        }
        _ => None,
    };
    result
        .ok_or_else(|| Cause::Arithmetic(format!("`{expression}` is not a number")))?
        .map_err(fault)
}

type Outcome = Result<Term, &'static str>;

fn real(x: f64) -> Outcome {
    match x {
        _ if x.is_nan() => Err("an undefined result"),
        _ if x.is_infinite() => Err("overflow"),
        _ => Ok(Term::Float(x)),
    }
}

fn exact(n: Option<i64>) -> Outcome {
    n.map(Term::Int).ok_or("overflow")
}

fn unary(name: &str, a: &Term) -> Option<Outcome> {
    let x = a.as_f64()?;
    let whole = |rounded: f64| exact(a.as_i64().or(Term::Float(rounded).as_i64()));
    Some(match (name, a) {
        ("-", Term::Int(n)) => exact(n.checked_neg()),
        ("abs", Term::Int(n)) => exact(n.checked_abs()),
        ("-", _) => real(-x),
        ("abs", _) => real(x.abs()),
        ("+", _) => Ok(a.clone()),
        ("float", _) => real(x),
        ("sign", _) => Ok(Term::Int(a.cmp(&Term::Int(0)) as i64)),
        ("floor", _) => whole(x.floor()),
        ("ceiling", _) => whole(x.ceil()),
        ("round" | "integer", _) => whole(x.round()),
        ("truncate", _) => whole(x.trunc()),
        ("sqrt", _) => real(x.sqrt()),
        ("exp", _) => real(libm::exp(x)),
        ("log", _) => real(if x > 0.0 { libm::log(x) } else { f64::NAN }),
        ("sin", _) => real(libm::sin(x)),
        ("cos", _) => real(libm::cos(x)),
        ("tan", _) => real(libm::tan(x)),
        ("atan", _) => real(libm::atan(x)),
        _ => return None,
    })
}

fn binary(name: &str, a: &Term, b: &Term) -> Option<Outcome> {
    let (x, y) = (a.as_f64()?, b.as_f64()?);
    let integers = match (a, b) {
        (&Term::Int(m), &Term::Int(n)) => Some((m, n)),
        _ => None,
    };
    Some(match (name, integers) {
        ("/" | "//" | "mod" | "rem", _) if y == 0.0 => Err("division by zero"),
        ("+", Some((m, n))) => exact(m.checked_add(n)),
        ("-", Some((m, n))) => exact(m.checked_sub(n)),
        ("*", Some((m, n))) => exact(m.checked_mul(n)),
        ("/", Some((m, n))) if m.wrapping_rem(n) == 0 => exact(m.checked_div(n)),
        ("**" | "^", Some((m, n))) if n >= 0 => {
            exact(u32::try_from(n).ok().and_then(|n| m.checked_pow(n)))
        }
        ("+", _) => real(x + y),
        ("-", _) => real(x - y),
        ("*", _) => real(x * y),
        ("/", _) => real(x / y),
        ("**" | "^", _) => real(libm::pow(x, y)),
        ("atan2", _) => real(libm::atan2(x, y)),
        ("min", _) => Ok(a.min(b).clone()),
        ("max", _) => Ok(a.max(b).clone()),
        ("//" | "mod" | "rem", _) => match a.as_i64().zip(b.as_i64()) {
            None => Err("a number that is not whole"),
            Some((m, n)) if name == "//" => exact(m.checked_div(n)),
            Some((m, n)) => {
                let remainder = m.wrapping_rem(n);
                // `mod` takes the divisor's sign, and `rem` the dividend's.
                let wraps = name == "mod" && remainder != 0 && (remainder < 0) != (n < 0);
                Ok(Term::Int(if wraps { remainder + n } else { remainder }))
            }
        },
        _ => return None,
    })
}
