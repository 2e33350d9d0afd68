//! The log of a match on a real server, with the truth from that server's game log.

use std::collections::BTreeMap;

use consa_logic::{Term, Variables, parse_term, sym};
use serde_json::{Map, Value, json};

use super::read::{Recording, Show};
use crate::geometry::{Point, point, tenths};
use crate::server::{ELEVEN, Side};

/// A log in which the pieces stand where they truly did.
pub struct Joined {
    /// Its text.
    pub log: String,
    /// How far, on average, a player's idea of its own place was from the truth, in metres.
    pub place_error: f64,
}

/// Reads `joined(Team, Name, Side)`.
fn joining(line: &Value) -> Option<(Side, String, Side)> {
    let fact = parse_term(line["fact"].as_str()?, &mut Variables::default()).ok()?.term;
    let [team, name, side] = fact.split(sym!("joined"))?;
    let named = |term: &Term| Side::BOTH.into_iter().find(|side| side.term() == *term);
    Some((named(team)?, name.as_atom()?.as_str().to_owned(), named(side)?))
}

impl Recording {
    /// Joins it with the text of a log that `consa robocup` wrote.
    ///
    /// # Errors
    /// If the two are not of one match.
    pub fn join(&self, log: &str) -> Result<Joined, String> {
        let mut lines =
            log.lines().filter_map(|text| Some((text, serde_json::from_str::<Value>(text).ok()?)));
        let opening = lines
            .clone()
            .take_while(|it| it.1["frame"].as_u64() < Some(2) || it.1["kind"] != "scene")
            .find_map(|(_, line)| joining(&line));
        let (Some((_, mut header)), Some((team, name, side))) = (lines.next(), opening) else {
            return Err("this log shows no play on a server".to_owned());
        };
        if self.names[side as usize] != name {
            return Err(format!(
                "the game log has no team `{name}` on the {}, so it is of another match",
                side.term()
            ));
        }
        // The log has the pitch as the world does, whichever end the server gave the team.
        let (turn, shift) = if team == side { (1.0, 0) } else { (-1.0, ELEVEN) };
        let mut names = Vec::new();
        let sides = header.pointer_mut("/world/stage/sides").and_then(Value::as_array_mut);
        for (squad, own) in sides.into_iter().flatten().zip(Side::BOTH) {
            let known = |shirt: usize| squad["players"][shirt].as_str().map(str::to_owned);
            let players = (0..ELEVEN)
                .map(|it| known(it).unwrap_or_else(|| format!("{} {}", own.term(), it + 1)));
            names.extend(players);
            let name = &self.names[(own as usize + shift / ELEVEN) % 2];
            *squad = json!({"name": name, "players": names[own.players()]});
        }
        names.resize(2 * ELEVEN, String::new());
        names.rotate_left(shift);

        let rough = |place: Point| (place * turn).to_array().map(tenths);
        let scene = |show: &Show| {
            let mut pieces = Map::from_iter([("ball".to_owned(), json!(rough(show.ball)))]);
            for player in &show.players {
                let ([x, y], body) =
                    (rough(player.pos), (player.body + 90.0 * (1.0 - turn)).round());
                let row = json!([x, y, body, body + player.neck.round(), player.view]);
                pieces.insert(names[player.index].clone(), row);
            }
            json!({"frame": show.time + 1, "kind": "scene", "layers": {"pieces": pieces}, "facts": {}})
        };
        // A frame is the first step of a cycle.
        let mut shows =
            self.shows.chunk_by(|a, b| a.time == b.time).map(|steps| &steps[0]).peekable();
        let (mut joined, mut thought) = (format!("{header}\n"), BTreeMap::<String, Point>::new());
        let (mut errors, mut places) = (0.0, 0.0);
        for (text, mut line) in lines {
            let frame = line["frame"].as_u64().unwrap_or_default();
            while let Some(show) = shows.next_if(|show| u64::from(show.time) + 1 < frame) {
                for player in
                    show.players.iter().filter(|it| Side::of(it.index) == side && show.time > 0)
                {
                    if let Some(place) = thought.get(&names[player.index]) {
                        (errors, places) =
                            (errors + place.distance(player.pos * turn), places + 1.0);
                    }
                }
                joined += &format!("{}\n", scene(show));
            }
            match line
                .get_mut("layers")
                .and_then(Value::as_object_mut)
                .and_then(|it| it.remove("pieces"))
            {
                None => joined += text,
                Some(pieces) => {
                    for (name, row) in
                        pieces.as_object().into_iter().flatten().filter(|_| frame > 0)
                    {
                        thought.extend(
                            row[0]
                                .as_f64()
                                .zip(row[1].as_f64())
                                .map(|(x, y)| (name.clone(), point(x, y))),
                        );
                    }
                    joined += &line.to_string();
                }
            }
            joined.push('\n');
        }
        match errors / f64::max(places, 1.0) {
            place_error if place_error < 5.0 => Ok(Joined { log: joined, place_error }),
            _ => {
                Err("the players were elsewhere in the game log, so it is of another match"
                    .to_owned())
            }
        }
    }
}
