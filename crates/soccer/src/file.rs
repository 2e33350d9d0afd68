//! The `Soccer(…)` section of a world file. docs/soccer.md describes each field.

use consa_load::{Loader, Text, suggest};
use consa_logic::{Sym, Term, Variables};
use consa_mind::{AgentId, Roster};
use serde::Deserialize;

use crate::geometry::{point, wrap};
use crate::server::{ELEVEN, Mode, Mover, Pitch, Side};
use crate::{Fixture, Squad};

#[derive(Deserialize, Default)]
#[serde(rename = "Soccer", default, deny_unknown_fields)]
pub(crate) struct SoccerFile {
    left: Option<SideFile>,
    right: Option<SideFile>,
    cycles: Option<Text>,
    ball: Option<Text>,
    placed: Vec<(Text, Text)>,
    bands: Vec<Text>,
    noise: Option<bool>,
    referee: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename = "Side", deny_unknown_fields)]
struct SideFile {
    players: Text,
    name: Option<Text>,
    goalie: Option<bool>,
    #[serde(default)]
    picks: Vec<Text>,
}

impl SoccerFile {
    pub(crate) fn compile(&self, roster: &Roster, loader: &mut Loader) -> Fixture {
        let (mut pitch, mut agents) = (Pitch::new(None), [None; 2 * ELEVEN]);
        let squads = Side::BOTH.map(|side| {
            let file = [&self.left, &self.right][side as usize].as_ref();
            let players =
                file.map_or_else(Vec::new, |file| players(&file.players, &agents, roster, loader));
            for (index, &agent) in side.players().zip(&players) {
                agents[index] = Some(agent);
                pitch.players[index].is_active = true;
                pitch.players[index].is_goalie =
                    index % ELEVEN == 0 && file.and_then(|file| file.goalie).unwrap_or(true);
            }
            let name = file.map(|file| {
                file.name
                    .as_ref()
                    .map_or_else(|| format!("{side:?}"), |name| team_name(name, loader))
            });
            let mut picks = Vec::new();
            for text in file.iter().flat_map(|file| &file.picks) {
                let shirt =
                    loader.whole(text, 1..=players.len().max(1) as u32).saturating_sub(1) as usize;
                if picks.contains(&shirt) {
                    loader.error(text, "this shirt has had its pick".to_owned(), "list each once");
                }
                picks.push(shirt);
            }
            Squad {
                picks,
                name,
                names: players.iter().map(|&agent| roster.name(agent)).collect::<Vec<Sym>>(),
            }
        });
        for (who, state) in &self.placed {
            let agent = roster.id(&Term::atom(&who.value));
            let Some(index) =
                agents.iter().position(|&playing| playing.is_some() && playing == agent)
            else {
                let playing =
                    squads.iter().flat_map(|squad| &squad.names).map(|name| name.as_str());
                loader.error(
                    who,
                    format!("there is no player called `{}`", who.value),
                    suggest(&who.value, playing, "players"),
                );
                continue;
            };
            let [x, y, vx, vy, body] = numbers(state, "[X, Y, VX, VY, Body]", loader);
            pitch.players[index].mover = Mover { vel: point(vx, vy), ..Mover::at(point(x, y)) };
            pitch.players[index].body = wrap(body);
        }
        match &self.ball {
            None => pitch.mode = Mode::BeforeKickOff,
            Some(state) => {
                let [x, y, vx, vy] = numbers(state, "[X, Y, VX, VY]", loader);
                pitch.ball = Mover { vel: point(vx, vy), ..Mover::at(point(x, y)) };
            }
        }
        let mut bands: Vec<f64> =
            self.bands.iter().map(|edge| loader.number(edge, 0.0..=120.0)).collect();
        bands.sort_by(f64::total_cmp);
        let has_referee = self.referee.unwrap_or(true);
        if !has_referee {
            pitch.mode = Mode::PlayOn;
        }
        Fixture {
            cycles: self
                .cycles
                .as_ref()
                .map_or(6000, |cycles| loader.computed_whole(cycles, 0..=10_000_000)),
            has_noise: self.noise.unwrap_or(true),
            has_referee,
            pitch,
            agents,
            squads,
            bands,
        }
    }
}

fn players(
    text: &Text,
    taken: &[Option<AgentId>],
    roster: &Roster,
    loader: &mut Loader,
) -> Vec<AgentId> {
    let named = roster.group(&Term::atom(&text.value));
    let Some(players) =
        named.or_else(|| roster.group(&loader.term(text, &mut Variables::default()).term))
    else {
        let help = suggest(&text.value, roster.names().iter().map(|name| name.as_str()), "agents");
        loader.error(text, format!("there is no agent or team called `{}`", text.value), help);
        return Vec::new();
    };
    if players.len() > ELEVEN {
        loader.error(
            text,
            format!("a side has at most 11 players, and this has {}", players.len()),
            "leave some out",
        );
    } else if let Some(&both) = players.iter().find(|&&player| taken.contains(&Some(player))) {
        loader.error(
            text,
            format!("`{}` plays for both sides", roster.name(both)),
            "take it out of one",
        );
    }
    players.into_iter().take(ELEVEN).collect()
}

/// Whether the server allows a name.
pub(crate) fn is_team_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    (1..=15).contains(&name.len()) && name.chars().all(is_plain)
}

fn team_name(text: &Text, loader: &mut Loader) -> String {
    if !is_team_name(&text.value) {
        loader.error(
            text,
            "a game log cannot hold this name",
            "use from 1 to 15 of the letters A to Z, digits, `_` and `-`",
        );
    }
    text.value.clone()
}

fn numbers<const N: usize>(text: &Text, form: &str, loader: &mut Loader) -> [f64; N] {
    let list = loader.term(text, &mut Variables::default()).term;
    let number =
        |item: &Term| consa_logic::evaluate(item).ok()?.as_f64().filter(|x| x.abs() <= 1000.0);
    let read = list
        .as_list()
        .and_then(|items| items.into_iter().map(number).collect::<Option<Vec<f64>>>());
    read.and_then(|read| read.try_into().ok()).unwrap_or_else(|| {
        loader.error(
            text,
            format!("`{list}` is not {form}"),
            format!("write {N} numbers from -1000 to 1000 in square brackets"),
        );
        [0.0; N]
    })
}
