//! The soccer domain: the RoboCup 2D server's physics, senses and referee, players' skills, and a
//! client that puts the same players on the real server.
//!
//! Distances are in metres, and a frame is one cycle. It has no tactics: those are in world files.
//! This crate is an implementation detail of `consa`, and its interface may change in any release.

mod client;
mod file;
mod geometry;
mod picture;
mod player;
mod protocol;
mod rcg;
mod server;
mod stadium;
mod systems;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_engine::{
    Agents, Copier, Domain, DomainKind, DomainPhase, Neighbours, Position, Scene, Setup,
};
use consa_load::{Loader, Physics, Stated, Text};
use consa_logic::{Frame, Sym, Term, sym, term};
use consa_mind::{Action, AgentId, Roster};

pub use client::{Away, Entry, Lineup, Outcome, Trouble};
pub use rcg::{Figures, GameLog, Joined, Recording};
pub use stadium::Stadium;

use crate::geometry::Point;
use crate::player::{Model, Reported, Senses};
use crate::server::{ELEVEN, Mode, Pitch, Referee, Side};

/// The domain of a world that names `Soccer`.
pub const SOCCER: DomainKind =
    DomainKind { name: "Soccer", part: include_str!("../soccer.ron"), load };

const PERCEPTS: [(&str, u32); 8] = [
    ("mode", 1),
    ("has_ball", 2),
    ("first_to_ball", 1),
    ("out_of_position", 1),
    ("ball_band", 2),
    ("goals", 2),
    ("time_left", 1),
    ("stamina", 2),
];
const TALLIES: [(&str, u32); 3] = [("goals", 2), ("passes", 2), ("catches", 2)];

#[derive(Clone)]
struct Soccer(Arc<Fixture>);

/// A match as it is about to start.
struct Fixture {
    pitch: Pitch,
    /// The agent in each place on the pitch.
    agents: [Option<AgentId>; 2 * ELEVEN],
    squads: [Squad; 2],
    cycles: u32,
    bands: Vec<f64>,
    has_noise: bool,
    has_referee: bool,
}

struct Squad {
    /// None, if the side is absent.
    name: Option<String>,
    /// By shirt.
    names: Vec<Sym>,
    /// The shirts that get a real server's quickest types of player, in order, from 0.
    picks: Vec<usize>,
}

/// The ground truth of a match in progress.
#[derive(Resource, Clone)]
struct Match {
    fixture: Arc<Fixture>,
    pitch: Pitch,
    referee: Referee,
    /// Whether it is on a real server, so that this is only what its own players tell.
    is_away: bool,
}

/// What a player has made of all that the server has told it.
#[derive(Component, Clone)]
struct Outlook {
    model: Model,
    reported: Reported,
}

fn load(section: Option<&Text>, roster: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    loader.define(Stated::Perceived, &PERCEPTS);
    loader.define(Stated::Measured, &TALLIES);
    let file: file::SoccerFile = loader.section(section?)?;
    Some(Box::new(Soccer(Arc::new(file.compile(roster, loader)))))
}

/// A point as the term `[X, Y]`.
fn place(point: Point) -> Term {
    Term::list(point.to_array().map(Term::from))
}

impl Fixture {
    fn name(&self, player: usize) -> Sym {
        self.squads[Side::of(player) as usize].names[player % ELEVEN]
    }

    /// Who wears a shirt, from 0.
    fn agent(&self, side: Side, shirt: usize) -> Option<AgentId> {
        self.agents[side.players().start + shirt]
    }

    fn senses<'a>(&'a self, setup: &'a Setup, side: Side, now: Frame) -> Senses<'a> {
        let (names, read) = (&self.squads[side as usize].names, &setup.library.read);
        Senses { bands: &self.bands, names, side, read, now, cycles: self.cycles }
    }

    /// Each player's place on the pitch, and its agent.
    fn players(&self) -> impl Iterator<Item = (usize, AgentId)> + '_ {
        self.agents.iter().enumerate().filter_map(|(index, agent)| Some((index, (*agent)?)))
    }
}

impl Physics for Soccer {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        player::ACTIONS.map(|head| (consa_engine::skill(head), None)).into()
    }

    fn given(&self) -> Vec<Term> {
        let facts = |(index, _): (usize, AgentId)| {
            let name = self.0.name(index);
            [
                term!("side", name, Side::of(index).term()),
                term!("shirt", name, (index % ELEVEN) as u32 + 1),
            ]
        };
        self.0.players().flat_map(facts).collect()
    }

    fn check_surprise(&self, _: &Term) -> Result<(), String> {
        Err("in soccer an event can `Destroy` a player, or make one `Perceive` something"
            .to_owned())
    }
}

impl Domain for Soccer {
    fn install(&self, world: &mut World, schedule: &mut Schedule) {
        let fixture = self.0.clone();
        let pitch = fixture.pitch.clone();
        for (index, agent) in fixture.players() {
            let (entity, player) =
                (world.resource::<Agents>().entity(agent), &pitch.players[index]);
            let outlook = Outlook {
                model: Model::new(Side::of(index), index % ELEVEN, player.is_goalie),
                reported: Reported::default(),
            };
            world.entity_mut(entity).insert((
                outlook,
                Position(player.mover.pos.into()),
                Neighbours::default(),
            ));
        }
        let half = (pitch.mode == Mode::BeforeKickOff).then_some(fixture.cycles / 2);
        world.insert_resource(Match {
            referee: Referee::new(&pitch, half),
            pitch,
            fixture,
            is_away: false,
        });
        schedule.add_systems((
            systems::sense.in_set(DomainPhase::Sensors),
            systems::play.in_set(DomainPhase::Physics),
        ));
    }

    fn copy(&self, copier: &mut Copier<'_>) {
        copier.resource::<Match>().agents::<Outlook>();
    }

    fn is_at_rest(&self, _: &World) -> bool {
        false
    }

    fn is_over(&self, world: &World) -> Option<bool> {
        Some(world.resource::<Match>().pitch.mode == Mode::TimeOver)
    }

    fn figures(&self, world: &World) -> Vec<Term> {
        let Match { pitch, referee, is_away, .. } = world.resource::<Match>();
        let mut facts = vec![term!("position", term!("ball"), place(pitch.ball.pos))];
        facts.extend(
            pitch.active().map(|(index, player)| {
                term!("position", self.0.name(index), place(player.mover.pos))
            }),
        );
        for side in Side::BOTH {
            let counts = [
                ("goals", referee.goals),
                ("passes", referee.passes),
                ("catches", referee.catches),
            ];
            facts.extend(counts.map(|(name, count)| {
                Term::new(Sym::new(name), [side.term(), count[side as usize].into()])
            }));
        }
        // The referee calls only goals and catches.
        facts.retain(|it| {
            !is_away || ![sym!("position"), sym!("passes")].map(Some).contains(&it.name())
        });
        facts
    }

    fn stage(&self) -> serde_json::Value {
        picture::stage(&self.0)
    }

    fn show(&self, world: &World, scene: &mut Scene) {
        picture::show(world, scene);
    }

    fn narrates_actions(&self) -> bool {
        false
    }
}
