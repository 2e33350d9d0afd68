//! The record of a match on a server, from its players' diaries.

use std::collections::BTreeSet;

use bevy_ecs::prelude::World;
use consa_engine::{Agents, Log, Setup};
use consa_logic::{Term, term};
use consa_mind::AgentId;

use super::footballer::{Deed, Page};
use crate::protocol::Whistle;
use crate::server::{ELEVEN, Mode, Mover, Penalty, Side};
use crate::{Match, Outlook};

/// How a match has gone so far.
#[derive(Default)]
pub struct Outcome {
    /// The team's own goals, and then its opponents'.
    pub goals: [u32; 2],
    /// The server's clock.
    pub cycles: u32,
    /// In how many cycles any player's commands came too late.
    pub missed: usize,
}

pub(super) struct Minutes {
    name: String,
    /// The team's side as the world has it, and as the server does.
    team: Side,
    pub(super) side: Side,
    pub(super) outcome: Outcome,
    missed: BTreeSet<u32>,
    has_begun: bool,
}

impl Minutes {
    pub(super) fn new(name: String, team: Side) -> Self {
        let (outcome, missed, has_begun) = Default::default();
        Self { name, team, side: team, outcome, missed, has_begun }
    }

    /// The world's name for one of the server's sides.
    fn team_of(&self, side: Side) -> Side {
        if side == self.side { self.team } else { self.team.other() }
    }

    /// Puts one frame's pages on record, in the order of their players.
    pub(super) fn write(&mut self, world: &mut World, pages: Vec<(AgentId, Page)>) {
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
            Whistle::Mode(Mode::Penalty(Penalty::Score, side)) => {
                term!("penalty_scored", self.team_of(side).term())
            }
            Whistle::Mode(Mode::Penalty(Penalty::Miss, side)) => {
                term!("penalty_missed", self.team_of(side).term())
            }
            Whistle::Mode(Mode::TimeOver) => term!("full_time", left, right),
            Whistle::HalfTime => term!("half_time", left, right),
            Whistle::DropBall => term!("drop_ball"),
            _ => return None,
        })
    }
}
