//! The match, for a viewer.

use bevy_ecs::prelude::World;
use consa_engine::{Agents, Scene};
use consa_logic::{Sym, sym};
use serde_json::{Value, json};

use crate::geometry::{Point, tenths};
use crate::server::{ELEVEN, Side};
use crate::{Fixture, Match, Outlook};

/// A player's picture of the others is shown this many cycles apart, which keeps a log to a fair size.
const GLIMPSE: usize = 5;

pub(crate) fn stage(fixture: &Fixture) -> Value {
    let sides =
        fixture.squads.each_ref().map(|squad| json!({"name": squad.name, "players": squad.names}));
    json!({"kind": "soccer", "sides": sides})
}

/// A player is `[x, y, body, face, view width]`, and all else that is on the pitch is `[x, y]`.
pub(crate) fn show(world: &World, scene: &mut Scene) {
    let (Match { fixture, pitch, referee, is_away }, agents) =
        (world.resource(), world.resource::<Agents>());
    let rough = |point: Point| point.to_array().map(tenths);
    scene.put(sym!("pieces"), sym!("ball"), &rough(pitch.ball.pos));
    scene.put(sym!("board"), sym!("score"), &referee.goals.map(f64::from));
    for (index, agent) in fixture.players().filter(|&(_, agent)| agents.is_alive(agent)) {
        if !pitch.players[index].is_active {
            continue;
        }
        let (player, name, side) = (&pitch.players[index], fixture.name(index), Side::of(index));
        // On a real server this is the player's own idea, which is later set against the truth.
        let [x, y] = if *is_away { player.mover.pos.into() } else { rough(player.mover.pos) };
        let row =
            [x, y, player.body.round(), (player.body + player.neck).round(), player.view.width()];
        scene.put(sym!("pieces"), name, &row);
        let Some(Outlook { model, .. }) = world.get(agents.entity(agent)) else { continue };
        let layer = Sym::new(&format!("seen by {name}"));
        // A player's picture is from its own end.
        let mut put = |name: Sym, seen: Option<Point>| {
            let seen =
                seen.filter(|point| point.is_finite()).map(|point| rough(point * side.sign()));
            scene.put(layer, name, seen.as_ref().map_or(&[], |point| point));
        };
        put(sym!("ball"), model.seen_ball());
        for (other, _) in
            fixture.players().filter(|_| (pitch.time as usize + index).is_multiple_of(GLIMPSE))
        {
            put(fixture.name(other), model.seen_player(Side::of(other) == side, other % ELEVEN));
        }
    }
}
