//! A match on a real server: sending the players out, and keeping the record of what they tell.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use bevy_ecs::prelude::World;
use consa_engine::{Agents, Episode, Log, Setup};
use consa_load::Report;
use consa_logic::{Frame, Term, term};
use consa_mind::AgentId;

use super::footballer::{Deed, Footballer, Page};
use super::link::Link;
use super::pace::{Halt, play};
use super::trouble::Trouble;
use crate::file::is_team_name;
use crate::protocol::Whistle;
use crate::server::{ELEVEN, Mode, Mover, Side};
use crate::{Fixture, Match, Outlook};

/// Who is to play, and where.
pub struct Entry<'a> {
    /// `left` or `right`, or the name of a team that is on one of those sides.
    pub team: &'a str,
    /// Its name on the server, if not the one in the world file.
    pub name: Option<&'a str>,
    /// Only the player with this shirt, from 1.
    pub player: Option<usize>,
    /// The server's address for players.
    pub server: SocketAddr,
    /// Whether the players give their reasons, for a log.
    pub explains: bool,
}

/// How a match has gone so far.
pub struct Outcome {
    /// The team's own goals, and then its opponents'.
    pub goals: [u32; 2],
    /// The server's clock.
    pub cycles: u32,
    /// In how many cycles any player's commands came too late.
    pub missed: usize,
}

/// A team that is out on a server. To drop it is to call its players in.
pub struct Away {
    /// What its user should be told of how it joined.
    pub warning: Option<String>,
    name: String,
    /// As the world has it, and as the server does.
    team: Side,
    side: Side,
    threads: Vec<JoinHandle<()>>,
    is_recalled: Arc<AtomicBool>,
    /// A player's last word is that it has finished, or why it could not.
    post: Receiver<(AgentId, Result<Option<Page>, Trouble>)>,
    /// The last frame of each who still plays.
    latest: BTreeMap<AgentId, Frame>,
    pages: BTreeMap<Frame, Vec<(AgentId, Page)>>,
    trouble: Option<Trouble>,
    outcome: Outcome,
    missed: BTreeSet<u32>,
    has_begun: bool,
}

impl Entry<'_> {
    /// The side, its name on the server, and the shirts that are to join.
    fn check(
        &self,
        setup: &Setup,
        fixture: &Fixture,
    ) -> Result<(Side, String, Vec<usize>), Trouble> {
        let refuse = |what: String, help: &str| Trouble::BadEntry(what, help.to_owned());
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
            Ok((side, name.to_owned(), shirts.collect()))
        }
    }
}

impl Away {
    /// Sends out players of the world that `episode`, which is [elsewhere](Episode::elsewhere), is to record.
    ///
    /// # Errors
    /// If the world has no such team, or the server does not take it.
    pub fn join(episode: &mut Episode, entry: &Entry<'_>) -> Result<Self, Trouble> {
        let setup = episode.world().resource::<Setup>().clone();
        let Some(mut game) = episode.world_mut().get_resource_mut::<Match>() else {
            let what = format!("`{}` is not a soccer world", setup.name);
            return Err(Trouble::BadEntry(what, "try `consa robocup soccer`".to_owned()));
        };
        let fixture = game.fixture.clone();
        let (team, name, shirts) = entry.check(&setup, &fixture)?;
        game.is_away = true;
        game.pitch.players.iter_mut().for_each(|player| player.is_active = false);
        let (letterbox, post) = channel();
        let (warning, threads, is_recalled, latest, pages, trouble, missed, has_begun) =
            Default::default();
        let (side, outcome) = (team, Outcome { goals: [0; 2], cycles: 0, missed: 0 });
        let mut away = Self {
            warning,
            name,
            team,
            side,
            threads,
            is_recalled,
            post,
            latest,
            pages,
            trouble,
            outcome,
            missed,
            has_begun,
        };
        for shirt in shirts {
            let is_goalie = fixture.pitch.players[team.players().start + shirt].is_goalie;
            let link = Link::join(entry.server, &away.name, shirt, is_goalie)?;
            let (world, sides) = ((setup.clone(), fixture.clone()), (team, link.side));
            let player = Footballer::new(world, sides, (link.shirt, is_goalie), entry.explains);
            let no_room = || Trouble::NoRoomForPlayer(entry.server, away.name.clone(), shirt + 1);
            let mut player = player
                .filter(|_| link.shirt == shirt || entry.player.is_some())
                .ok_or_else(no_room)?;
            away.warning = (link.shirt != shirt).then(|| format!(
                "warning: the server gave this player shirt {}, so it plays as that one\n  help: start the players in order",
                link.shirt + 1
            ));
            away.side = link.side;
            away.latest.insert(player.id, Frame(0));
            let (letterbox, is_recalled, setup) =
                (letterbox.clone(), away.is_recalled.clone(), setup.clone());
            away.threads.push(std::thread::Builder::new().spawn(move || {
                let id = player.id;
                player.heed(Whistle::Mode(link.mode));
                let hand_in = |page| drop(letterbox.send((id, Ok(Some(page)))));
                let end =
                    play((&mut player, &link), &is_recalled, hand_in).map_err(|halt| match halt {
                        Halt::Trouble(trouble) => trouble,
                        Halt::Stop(stop) => {
                            let whose = format!(
                                " ({}, cycle {})",
                                setup.library.roster.name(id),
                                player.time
                            );
                            Trouble::Stopped(
                                Report::stopped(&setup.sources, &stop, &whose).to_string(),
                            )
                        }
                    });
                drop(letterbox.send((id, end.map(|()| None))));
            })?);
        }
        Ok(away)
    }

    /// Has the episode record the next frame, and says so, if all the players are through it within a moment.
    ///
    /// # Errors
    /// What has ended the match early, once all that came before is on record.
    pub fn record(&mut self, episode: &mut Episode) -> Result<bool, Trouble> {
        loop {
            // A player hands in a second page of its last frame if the match ends while the clock stands.
            let is_whole = |frame: &Frame| self.latest.values().all(|latest| latest > frame);
            if let Some(next) = self.pages.first_entry().filter(|it| is_whole(it.key())) {
                let (now, mut pages) = next.remove_entry();
                pages.sort_by_key(|page| page.0);
                let is_over =
                    self.latest.is_empty() && self.pages.is_empty() && self.trouble.is_none();
                self.outcome.cycles = now.0 - 1;
                episode.witness(now, |world| {
                    self.write(world, pages);
                    is_over
                });
                return Ok(true);
            } else if self.latest.is_empty() {
                return Err(self.trouble.take().unwrap_or(Trouble::Gone(self.outcome.cycles)));
            }
            match self.post.recv_timeout(Duration::from_millis(200)) {
                Ok((player, Ok(Some(page)))) => {
                    self.latest.insert(player, page.0);
                    self.pages.entry(page.0).or_default().push((player, page));
                }
                Ok((player, end)) => {
                    self.latest.remove(&player);
                    self.trouble = self.trouble.take().or(end.err());
                    self.is_recalled.fetch_or(self.trouble.is_some(), Ordering::Relaxed);
                }
                Err(_) if self.threads.iter().all(JoinHandle::is_finished) => self.latest.clear(),
                Err(_) => return Ok(false),
            }
        }
    }

    /// How the match has gone, as far as it is on record.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The world's name for one of the server's sides.
    fn team_of(&self, side: Side) -> Side {
        if side == self.side { self.team } else { self.team.other() }
    }

    fn write(&mut self, world: &mut World, pages: Vec<(AgentId, Page)>) {
        let (setup, fixture) =
            (world.resource::<Setup>().clone(), world.resource::<Match>().fixture.clone());
        if !std::mem::replace(&mut self.has_begun, true) {
            let joined =
                term!("joined", self.team.term(), Term::atom(&self.name), self.side.term());
            world.resource_mut::<Log>().happened(joined);
        }
        // Every player hears the referee, so one's word for that will do.
        let witness = pages[0].0;
        let mut nearest = f64::MAX;
        for (id, (_, diary, model)) in pages {
            let news = diary.whistles.into_iter().filter(|_| id == witness);
            let news =
                Vec::from_iter(news.filter_map(|it| self.news(it, &mut world.resource_mut())));
            let mut log = world.resource_mut::<Log>();
            news.into_iter().for_each(|fact| log.happened(fact));
            for deed in diary.deeds {
                match deed {
                    Deed::Mind(event) => log.take(&setup.library, id, event),
                    Deed::Body(what) => log.write(setup.library.roster.name(id), what),
                }
            }
            self.missed.extend(diary.missed);
            // Until a game log tells the truth, each stands where it thinks, and the ball where the nearest does.
            let (index, _) = fixture.players().find(|it| it.1 == id).expect("it plays");
            let (pitch, sign) =
                (&mut world.resource_mut::<Match>().into_inner().pitch, self.team.sign());
            let (player, (body, neck, view)) = (&mut pitch.players[index], model.stance());
            let place = model.seen_player(true, index % ELEVEN).unwrap_or_default();
            (player.is_active, player.mover) = (true, Mover::at(place * sign));
            (player.body, player.neck, player.view) = (body + 90.0 * (1.0 - sign), neck, view);
            if let Some(ball) = model.seen_ball().filter(|ball| ball.distance(place) < nearest) {
                (pitch.ball, nearest) = (Mover::at(ball * sign), ball.distance(place));
            }
            pitch.time = self.outcome.cycles;
            let entity = world.resource::<Agents>().entity(id);
            world.get_mut::<Outlook>(entity).expect("a player has one").model = *model;
        }
        self.outcome.missed = self.missed.len();
    }

    /// Keeps the score, and gives what a transcript should tell of a referee's call.
    fn news(&mut self, whistle: Whistle, Match { referee, .. }: &mut Match) -> Option<Term> {
        let [left, right] = referee.goals;
        Some(match whistle {
            Whistle::Goal(side, goals) => {
                referee.goals[self.team_of(side) as usize] = goals;
                self.outcome.goals[side.seen_by(self.side) as usize] = goals;
                term!("goal", self.team_of(side).term(), referee.goals[0], referee.goals[1])
            }
            Whistle::Catch(side) => {
                referee.catches[self.team_of(side) as usize] += 1;
                term!("caught_by_goalie", self.team_of(side).term())
            }
            Whistle::Mode(mode @ Mode::Foul(_, side)) => {
                term!("foul", Term::atom(mode.name().0), self.team_of(side).term())
            }
            Whistle::Mode(Mode::TimeOver) => term!("full_time", left, right),
            Whistle::HalfTime => term!("half_time", left, right),
            Whistle::DropBall => term!("drop_ball"),
            _ => return None,
        })
    }
}

impl Drop for Away {
    fn drop(&mut self) {
        self.is_recalled.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
