//! The role constraints that are about distance.

use consa_logic::{Term, evaluate};

use super::word;

/// How much of the distance that is allowed a remedy for `within` aims for.
const SLACK: f64 = 0.9;

/// The constraint `apart(Distance)`, `apart(Distance, Tolerance, Margin)`, `clear_of(Distance)` or
/// `within(Distance, Whom)`.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    /// Anything nearer is a breach, or with a tether anything farther.
    pub limit: f64,
    /// Whether it keeps agents together, and not apart.
    pub is_tether: bool,
    /// The distance that remedies aim for. Without a margin, a crowd may never settle.
    pub aim: f64,
    /// Whether it is kept from teammates, who can negotiate over it, and not from everyone.
    pub is_among_team: bool,
}

impl Spacing {
    /// Whether a constraint is a spatial one, whatever its figures turn out to be.
    pub(crate) fn is_named_by(constraint: &Term) -> bool {
        [word::apart::name(), word::clear_of::name()].map(Some).contains(&constraint.name())
            || constraint.split::<2>(word::within::name()).is_some()
    }

    /// Whether two who are so far apart keep it.
    pub(crate) fn allows(self, distance: f64) -> bool {
        if self.is_tether { distance <= self.limit } else { distance >= self.limit }
    }

    /// The spacing that a constraint asks for, if it is a spatial one.
    pub fn of(constraint: &Term) -> Option<Self> {
        let number = |term: &Term| evaluate(term).ok()?.as_f64();
        if let Some([distance, _]) = constraint.split(word::within::name()) {
            let (limit, aim) = number(distance).map(|it| (it * (1.0 + 1e-12), it * SLACK))?;
            return Some(Self { limit, is_tether: true, aim, is_among_team: true });
        }
        let is_among_team = constraint.name() == Some(word::apart::name());
        let (distance, tolerance, margin) = match constraint.args() {
            [distance] if constraint.name() == Some(word::clear_of::name()) => {
                (number(distance)?, 0.0, 0.0)
            }
            _ if !is_among_team => return None,
            [distance] => (number(distance)?, 0.0, 0.0),
            [distance, tolerance, margin] => {
                (number(distance)?, number(tolerance)?, number(margin)?)
            }
            _ => return None,
        };
        // Rounding must not turn a position at exactly the distance into a breach.
        Some(Self {
            limit: (distance - tolerance) * (1.0 - 1e-12),
            is_tether: false,
            aim: distance + margin.max(0.0),
            is_among_team,
        })
    }
}
