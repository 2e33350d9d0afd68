//! Choosing firing positions from the map.

use consa_engine::Position;

use crate::helicopter::{MASKED, MISSILE_RANGE, UNMASKED};
use crate::terrain::Terrain;
use crate::vehicle::VEHICLE_HEIGHT;

const GRID: f64 = 100.0;
/// How far from the target a position may be. The margin is for error and for movement.
const STAND_OFF: [f64; 2] = [MISSILE_RANGE / 2.0, MISSILE_RANGE * 0.85];

/// A position must be good against anything this near the target, which may not be alone.
const SPREAD: f64 = 900.0;

/// `count` positions at least `spacing` apart, nearest to `from` first.
///
/// A firing position is hidden from the target when masked, and has it in view when unmasked. If
/// the map has too few, the rest are reserve positions in rows behind `from`.
pub(crate) fn choose(
    terrain: &Terrain,
    from: Position,
    target: Position,
    count: usize,
    spacing: f64,
) -> Vec<Position> {
    let reach = (STAND_OFF[1] / GRID) as i32;
    let cell = |column: i32, row: i32| {
        Position(
            [(0, column), (1, row)]
                .map(|(axis, cell)| ((target.0[axis] / GRID).round() + f64::from(cell)) * GRID),
        )
    };
    let sees = |spot, height, [dx, dy]: [f64; 2]| {
        terrain.is_clear(
            (spot, height),
            (Position([target.0[0] + dx, target.0[1] + dy]), VEHICLE_HEIGHT),
        )
    };
    let around = [[0.0, 0.0], [SPREAD, 0.0], [-SPREAD, 0.0], [0.0, SPREAD], [0.0, -SPREAD]];
    let is_good = |&spot: &Position| {
        (STAND_OFF[0]..=STAND_OFF[1]).contains(&spot.distance(target))
            && around.iter().all(|&offset| {
                !sees(spot, MASKED.height, offset) && sees(spot, UNMASKED.height, offset)
            })
    };
    let mut spots: Vec<Position> = (-reach..=reach)
        .flat_map(|column| (-reach..=reach).map(move |row| cell(column, row)))
        .filter(is_good)
        .collect();
    spots.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let (gap, away) = (spacing.ceil().max(GRID), if from.0[0] <= target.0[0] { -1.0 } else { 1.0 });
    let reserve = (0..).map(|n: u32| {
        Position([
            from.0[0].round() + away * gap * f64::from(n / 5),
            from.0[1].round() + gap * (f64::from(n % 5) - 2.0),
        ])
    });
    let mut chosen: Vec<Position> = Vec::new();
    for spot in spots.into_iter().chain(reserve) {
        if chosen.len() == count {
            break;
        } else if chosen.iter().all(|other| other.distance(spot) >= spacing) {
            chosen.push(spot);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::Hill;

    #[test]
    fn positions_are_masked_while_cover_lasts_and_always_apart() {
        let hills = [-1_500.0, 0.0, 1_500.0].map(|y| Hill {
            centre: Position([-3_500.0, y]),
            radius: 400.0,
            height: 70.0,
        });
        let (terrain, target) =
            (Terrain { hills: hills.into(), ..Terrain::default() }, Position([0.0, 0.0]));
        let chosen = choose(&terrain, Position([-8_000.0, 0.0]), target, 30, 1_000.0);
        assert_eq!(chosen.len(), 30);
        for (index, &spot) in chosen.iter().enumerate() {
            assert!(chosen[..index].iter().all(|other| other.distance(spot) >= 1_000.0));
        }
        for &spot in &chosen[..3] {
            let sees = |height| terrain.is_clear((spot, height), (target, VEHICLE_HEIGHT));
            assert!(
                !sees(MASKED.height)
                    && sees(UNMASKED.height)
                    && spot.distance(target) < MISSILE_RANGE
            );
        }
    }
}
