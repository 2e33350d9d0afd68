//! Evaluating arithmetic.

use crate::{Bindings, Cause, Term, deep};

/// Whether `term` has the outward form of arithmetic: a number, a variable or a known function.
pub fn is_arithmetic(term: &Term) -> bool {
    term.name().is_none_or(|name| match term.args().len() {
        0 => constant(name.as_str()).is_some(),
        1 => unary(name.as_str(), &Term::Int(1)).is_some(),
        2 => binary(name.as_str(), &Term::Int(1), &Term::Int(1)).is_some(),
        _ => false,
    })
}

/// The number that a ground expression stands for.
pub fn evaluate(expression: &Term) -> Result<Term, Cause> {
    match expression {
        Term::Int(_) | Term::Float(_) => Ok(expression.clone()),
        _ => evaluate_in(&Bindings::new(expression.variables()), expression),
    }
}

/// The same, with values for its variables.
pub(crate) fn evaluate_in(bindings: &Bindings, expression: &Term) -> Result<Term, Cause> {
    // Variables that share structure can stand for an exponentially large expression.
    value(bindings, expression, &mut { Term::MAX_SIZE })
}

#[inline]
fn value(bindings: &Bindings, expression: &Term, fuel: &mut u32) -> Result<Term, Cause> {
    match bindings.walk(expression) {
        Term::Var(_) => Err(Cause::Unbound("arithmetic".to_owned())),
        number @ (Term::Int(_) | Term::Float(_)) => Ok(number.clone()),
        call => deep(|| apply(bindings, call, fuel)),
    }
}

fn apply(bindings: &Bindings, call: &Term, fuel: &mut u32) -> Result<Term, Cause> {
    *fuel = fuel.checked_sub(1).ok_or(Cause::TooLarge)?;
    let name = call.name().map_or("", |name| name.as_str());
    let mut of = |arg| value(bindings, arg, fuel);
    let outcome = match call.args() {
        [] => Ok(constant(name).map(real)),
        [a] => of(a).map(|a| unary(name, &a)),
        [a, b] => of(a).and_then(|a| Ok(binary(name, &a, &of(b)?))),
        _ => Ok(None),
    };
    let problem = match outcome {
        Ok(Some(Ok(number))) => return Ok(number),
        Ok(Some(Err(problem))) => format!("{problem} in `{}`", bindings.resolve(call)),
        Err(cause) if is_arithmetic(call) || cause == Cause::TooLarge => return Err(cause),
        _ => format!("`{}` is not a number", bindings.resolve(call)),
    };
    Err(Cause::Arithmetic(problem))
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

fn constant(name: &str) -> Option<f64> {
    match name {
        "pi" => Some(std::f64::consts::PI),
        "e" => Some(std::f64::consts::E),
        _ => None,
    }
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
        ("asin", _) => real(libm::asin(x)),
        ("acos", _) => real(libm::acos(x)),
        ("atan", _) => real(libm::atan(x)),
        ("sinh", _) => real(libm::sinh(x)),
        ("cosh", _) => real(libm::cosh(x)),
        ("tanh", _) => real(libm::tanh(x)),
        ("log2", _) => real(if x > 0.0 { libm::log2(x) } else { f64::NAN }),
        ("log10", _) => real(if x > 0.0 { libm::log10(x) } else { f64::NAN }),
        ("float_integer_part", _) => real(x.trunc()),
        ("float_fractional_part", _) => real(x.fract()),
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
        ("/" | "//" | "div" | "mod" | "rem", _) if y == 0.0 => Err("division by zero"),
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
        ("atan2" | "atan", _) => real(libm::atan2(x, y)),
        ("log", _) => real(if x > 0.0 && y > 0.0 { libm::log(y) / libm::log(x) } else { f64::NAN }),
        ("copysign", _) => real(x.copysign(y)),
        ("min", _) => Ok(a.min(b).clone()),
        ("max", _) => Ok(a.max(b).clone()),
        ("//" | "div" | "mod" | "rem" | "gcd" | ">>" | "<<" | "/\\" | "\\/" | "xor", _) => {
            match a.as_i64().zip(b.as_i64()) {
                Some((m, n)) => exact(on_integers(name, m.into(), n.into())),
                None => Err("a number that is not whole"),
            }
        }
        _ => return None,
    })
}

fn on_integers(name: &str, m: i128, n: i128) -> Option<i64> {
    // `div` rounds down and `//` towards 0, so `mod` takes the divisor's sign and `rem` the dividend's.
    let floor = || m / n - i128::from(m % n != 0 && (m < 0) != (n < 0));
    let shifted = |left: i128| if left < 0 { m >> (-left).min(64) } else { m << left.min(64) };
    let result = match name {
        "//" => m / n,
        "rem" => m % n,
        "div" => floor(),
        "mod" => m - n * floor(),
        "<<" => shifted(n),
        ">>" => shifted(-n),
        "/\\" => m & n,
        "\\/" => m | n,
        "xor" => m ^ n,
        _ if n == 0 => m.abs(),
        _ => return on_integers(name, n, m % n),
    };
    result.try_into().ok()
}
