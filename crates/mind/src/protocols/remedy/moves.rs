//! The moves that mend a breach of a spatial constraint.

use consa_logic::{Point, Space};

use crate::program::{AgentId, Spacing};

/// Directions of unit length, along which coincident agents part.
const AXES: [[f64; 2]; 6] =
    [[1.0, 0.0], [0.8, 0.6], [0.6, 0.8], [0.0, 1.0], [-0.6, 0.8], [-0.8, 0.6]];

fn distance(a: Point, b: Point) -> f64 {
    Space::Flat.distance(a, b)
}

fn along(from: Point, direction: Point, length: f64) -> Point {
    [from[0] + direction[0] * length, from[1] + direction[1] * length]
}

fn direction(from: Point, to: Point) -> Option<Point> {
    let length = distance(from, to);
    (length > 0.0).then(|| [(to[0] - from[0]) / length, (to[1] - from[1]) / length])
}

/// The moves that mend a breach between two agents, given in order, of whom only some can move.
///
/// Each moves half the shortfall, directly apart or together; or else one moves all of it. If every such
/// remedy would crowd one of the `others`, the later agent alone goes outward from the crowd to
/// the first clear spot. The earlier one stays, which is what makes a crowd settle.
pub(super) fn remedy(
    pair: [(AgentId, Point, bool); 2],
    others: &[Point],
    spacing: Spacing,
    space: Space,
) -> Option<Vec<(AgentId, Point)>> {
    let [(a, at_a, a_moves), (b, at_b, b_moves)] = pair;
    // Directions are worked out on a flat map round the first of the two.
    let nearest = |point: Point| match space {
        Space::Flat => point,
        Space::Torus(_) => along(at_a, space.offset(at_a, point), 1.0),
    };
    let (at_b, others) = (nearest(at_b), Vec::from_iter(others.iter().copied().map(nearest)));
    let axis = direction(at_a, at_b).unwrap_or(AXES[(a.index() + b.index()) % AXES.len()]);
    let shortfall = spacing.aim - distance(at_a, at_b);
    let (move_a, move_b) = (
        |share: f64| (a, along(at_a, axis, -share * shortfall)),
        |share: f64| (b, along(at_b, axis, share * shortfall)),
    );
    let direct = [
        (a_moves && b_moves).then(|| vec![move_a(0.5), move_b(0.5)]),
        b_moves.then(|| vec![move_b(1.0)]),
        a_moves.then(|| vec![move_a(1.0)]),
    ];
    let is_clear =
        |spot: Point, room: f64| others.iter().all(|&other| space.distance(spot, other) >= room);
    direct
        .into_iter()
        .flatten()
        .find(|moves| moves.iter().all(|&(_, spot)| is_clear(spot, spacing.limit)))
        .or_else(|| {
            let ((mover, from), stays) = [(b_moves, (b, at_b), at_a), (a_moves, (a, at_a), at_b)]
                .into_iter()
                .find(|choice| choice.0)
                .map(|choice| (choice.1, choice.2))?;
            let centre = [0, 1].map(|axis| {
                others.iter().map(|other| other[axis]).sum::<f64>() / others.len() as f64
            });
            let outward = direction(centre, from).unwrap_or(axis);
            let spots = (1..).map(|step| along(from, outward, f64::from(step) * spacing.aim / 8.0));
            // On a plane the crowd has an edge. Round a torus there may be no room at all.
            spots
                .take_while(
                    |&spot| !matches!(space, Space::Torus(side) if distance(from, spot) > side),
                )
                .find(|&spot| {
                    space.distance(spot, stays) >= spacing.aim && is_clear(spot, spacing.aim)
                })
                .map(|spot| vec![(mover, spot)])
        })
        .map(|moves| moves.into_iter().map(|(mover, spot)| (mover, space.wrapped(spot))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACING: Spacing =
        Spacing { limit: 100.0, is_tether: false, aim: 100.0, is_among_team: true };

    fn moves(free: [bool; 2], others: &[Point]) -> Option<Vec<(u32, Point)>> {
        let pair = [(AgentId(0), [0.0, 0.0], free[0]), (AgentId(1), [40.0, 0.0], free[1])];
        remedy(pair, others, SPACING, Space::Flat)
            .map(|moves| moves.into_iter().map(|(agent, spot)| (agent.0, spot)).collect())
    }

    #[test]
    fn the_shortfall_is_shared_unless_one_cannot_move_or_would_crowd_a_third() {
        assert_eq!(moves([true, true], &[]), Some(vec![(0, [-30.0, 0.0]), (1, [70.0, 0.0])]));
        assert_eq!(moves([true, false], &[]), Some(vec![(0, [-60.0, 0.0])]));
        assert_eq!(moves([true, true], &[[150.0, 0.0]]), Some(vec![(0, [-60.0, 0.0])]));
        assert_eq!(moves([false, false], &[]), None);
    }

    #[test]
    fn two_who_are_near_across_an_edge_move_away_from_it() {
        let pair = [(AgentId(0), [10.0, 5.0], true), (AgentId(1), [970.0, 5.0], true)];
        let moves = remedy(pair, &[], SPACING, Space::Torus(1000.0));
        assert_eq!(moves, Some(vec![(AgentId(0), [40.0, 5.0]), (AgentId(1), [940.0, 5.0])]));
    }

    #[test]
    fn in_a_crowd_the_later_agent_goes_outward_to_a_clear_spot() {
        assert_eq!(
            moves([true, true], &[[150.0, 0.0], [-110.0, 0.0]]),
            Some(vec![(1, [252.5, 0.0])])
        );
    }
}
