//! `assignment/2`: giving out tasks, at most one to each agent, at the least total cost.

use pathfinding::kuhn_munkres::kuhn_munkres_min;
use pathfinding::matrix::Matrix;
use rustc_hash::FxHashMap;

use crate::{Cause, Term};

/// Costs are compared to one part in this many.
const PRECISION: f64 = 1e6;
/// With this and [`MAX_PAIRS`], no weight can overflow.
const MAX_COST: f64 = 1e12;
/// The most agents times tasks. The method is cubic, and is not counted in steps.
const MAX_PAIRS: usize = 250_000;

/// Of some `offer(Agent, Task, Cost)`, as many as can stand together, and of such sets the
/// cheapest. Equal totals favour the earlier offers.
pub(super) fn assign(offers: &[Term]) -> Result<Term, Cause> {
    let mut sides = [FxHashMap::default(), FxHashMap::default()];
    let mut cells = Vec::new();
    for offer in offers {
        let (Some(cost), [agent, task, _]) = (cost_of(offer), offer.args()) else {
            let wanted = "`offer(Agent, Task, Cost)` with a cost of at most 1e12";
            return Err(Cause::Type(format!("`assignment` needs {wanted}, not `{offer}`")));
        };
        let [row, column] = [(0, agent), (1, task)].map(|(side, name)| {
            let next = sides[side].len();
            *sides[side].entry(name).or_insert(next)
        });
        cells.push(((row, column), cost));
    }
    let [agents, tasks] = sides.map(|side| side.len());
    if agents * tasks > MAX_PAIRS {
        let limit = format!("`assignment` takes at most {MAX_PAIRS} agents times tasks");
        return Err(Cause::Type(limit));
    }
    let (rows, columns) = (agents.min(tasks), agents.max(tasks));
    // A cost outweighs any sum of ranks, and an empty cell any sum of costs.
    let spread = (offers.len() * rows + 1) as i128;
    let empty = (MAX_COST * PRECISION) as i128 * spread * 2 * (rows as i128 + 1);
    let mut table = Matrix::new(rows, columns, (empty, None));
    for (rank, ((row, column), cost)) in cells.into_iter().enumerate() {
        let cell = &mut table[if agents <= tasks { (row, column) } else { (column, row) }];
        *cell = (*cell).min((cost * spread + rank as i128, Some(rank)));
    }
    let (_, partners) = kuhn_munkres_min(&table.clone().map(|(weight, _)| weight));
    let mut chosen: Vec<usize> =
        partners.into_iter().enumerate().filter_map(|cell| table[cell].1).collect();
    chosen.sort_unstable();
    Ok(Term::list(chosen.into_iter().map(|rank| offers[rank].clone())))
}

fn cost_of(offer: &Term) -> Option<i128> {
    let cost = offer.args().last()?.as_f64().filter(|cost| cost.abs() <= MAX_COST)?;
    Some(cost.trunc() as i128 * PRECISION as i128 + (cost.fract() * PRECISION).round() as i128)
}
