//! Who is to play on a server.

use std::ops::Range;
use std::sync::Arc;

use consa_engine::{Episode, Setup};
use consa_logic::Term;

use super::trouble::Trouble;
use crate::file::is_team_name;
use crate::server::Side;
use crate::{Fixture, Match};

/// Who is to play.
pub struct Entry<'a> {
    /// `left` or `right`, or the name of a team that is on one of those sides.
    pub team: &'a str,
    /// Its name on the server, if not the one in the world file.
    pub name: Option<&'a str>,
    /// Only the player with this shirt, from 1.
    pub player: Option<usize>,
}

/// An entry that is in order.
pub struct Lineup {
    pub(super) setup: Setup,
    pub(super) fixture: Arc<Fixture>,
    /// Its side as the world has it, and its name on the server.
    pub(super) team: Side,
    pub(super) name: String,
    /// The shirts that are to join, from 0.
    pub(super) shirts: Range<usize>,
}

impl Entry<'_> {
    /// Checks it against the world that `episode`, which is [elsewhere](Episode::elsewhere), is to record.
    ///
    /// # Errors
    /// If the world has no such team, or that cannot play on a server.
    pub fn line_up(&self, episode: &mut Episode) -> Result<Lineup, Trouble> {
        let setup = episode.world().resource::<Setup>().clone();
        let refuse = |what: String, help: &str| Trouble::BadEntry(what, help.to_owned());
        let Some(mut game) = episode.world_mut().get_resource_mut::<Match>() else {
            return Err(refuse(
                format!("`{}` is not a soccer world", setup.name),
                "try `consa robocup soccer`",
            ));
        };
        game.is_away = true;
        game.pitch.players.iter_mut().for_each(|player| player.is_active = false);
        let fixture = game.fixture.clone();
        let members = setup.library.roster.group(&Term::atom(self.team)).unwrap_or_default();
        let is_it = |side: &Side| {
            let own = &fixture.agents[side.players()];
            side.term() == Term::atom(self.team)
                || !members.is_empty() && members.iter().all(|&it| own.contains(&Some(it)))
        };
        let side = Side::BOTH.into_iter().find(is_it);
        let squad = side.map(|side| (side, &fixture.squads[side as usize]));
        let Some((side, squad)) = squad.filter(|it| !it.1.names.is_empty()) else {
            let what = format!("`{}` has no side `{}`", setup.name, self.team);
            return Err(refuse(what, "give `--team left` or `--team right`"));
        };
        let (name, players) =
            (self.name.or(squad.name.as_deref()).unwrap_or_default(), squad.names.len());
        let mut own = fixture.agents[side.players()].iter().flatten();
        if !is_team_name(name) {
            let what = format!("a server does not take `{}` as a name", name.escape_debug());
            Err(refuse(what, "use from 1 to 15 of the letters A to Z, digits, `_` and `-`"))
        } else if let Some(shirt) = self.player.filter(|shirt| !(1..=players).contains(shirt)) {
            Err(refuse(
                format!("this team has no player {shirt}"),
                &format!("its shirts are 1 to {players}"),
            ))
        } else if own.any(|&it| setup.mind_settings(it).link.bits == 0) {
            let what =
                "on a server, a player has only ten characters a cycle to speak in".to_owned();
            Err(refuse(what, "leave `radio.bits` and `radio.broadcast` as the domain sets them"))
        } else {
            let shirts = self.player.map_or(0..players, |shirt| shirt - 1..shirt);
            Ok(Lineup { team: side, name: name.to_owned(), shirts, setup, fixture })
        }
    }
}
