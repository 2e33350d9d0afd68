//! One player on a real server: its mind, its picture of the match and its skills, driven by
//! reports. Nothing here touches a socket or a clock.
//!
//! A frame is a cycle of the server's clock. While that stands, the player's skills go on and its
//! mind waits, so all of a team count frames alike, whenever they joined and whatever they missed.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_engine::{Percept, Setup, What};
use consa_logic::{Frame, Stop, Strength, Term, term};
use consa_mind::{Agent, AgentId, Event, Output, Shout, Ticket};

use super::trouble::Trouble;
use crate::Fixture;
use crate::player::{Model, Reported, Senses, perform};
use crate::protocol::{Reply, Report, Rules, Whistle};
use crate::server::{Count, ELEVEN, Mode, Physique, Side};

pub(super) struct Footballer {
    setup: Setup,
    fixture: Arc<Fixture>,
    /// Its side as the world has it, and as the server does.
    team: Side,
    side: Side,
    pub(super) id: AgentId,
    agent: Agent,
    model: Model,
    reported: Reported,
    skills: Vec<(Ticket, Term)>,
    pub(super) types: BTreeMap<u32, Physique>,
    /// The last to join, who knows that all are there, stands in for a coach.
    picks: Vec<usize>,
    pub(super) rules: Option<Rules>,
    /// The server's clock in this step, and in the last.
    pub(super) time: u32,
    time_before: u32,
    /// Whether it has yet to act in this step.
    pub(super) is_due: bool,
    pub(super) is_over: bool,
    /// How many of its replies the server had had by the last step. Each has a `turn_neck`, which is counted.
    replies: Option<u32>,
    /// The frame that its mind last ran.
    frame: Frame,
    diary: Diary,
}

/// What a player has done and been told, up to its turn in a frame.
#[derive(Default)]
pub(super) struct Diary {
    pub(super) deeds: Vec<Deed>,
    pub(super) whistles: Vec<Whistle>,
    /// The cycles in which the server did not have its commands in time.
    pub(super) missed: Vec<u32>,
}

pub(super) enum Deed {
    Mind(Event),
    Body(What),
}

/// A diary, with its frame and the player's picture then.
pub(super) type Page = (Frame, Diary, Box<Model>);

impl Footballer {
    /// The player with a shirt in the world's `team`, which is the server's `side`. None if the world has no such player.
    pub(super) fn new(
        (setup, fixture): (Setup, Arc<Fixture>),
        (team, side): (Side, Side),
        (shirt, is_goalie): (usize, bool),
        explains: bool,
    ) -> Option<Self> {
        let id = fixture.agent(team, shirt)?;
        let mut agent = setup.agent(id);
        explains.then(|| agent.explain());
        let squad = &fixture.squads[team as usize];
        Some(Self {
            picks: if shirt + 1 == squad.names.len() { squad.picks.clone() } else { Vec::new() },
            setup,
            fixture,
            team,
            side,
            id,
            agent,
            model: Model::new(side, shirt, is_goalie),
            reported: Reported::default(),
            skills: Vec::new(),
            types: BTreeMap::new(),
            rules: None,
            time: 0,
            time_before: 0,
            is_due: false,
            is_over: false,
            replies: None,
            frame: Frame(0),
            diary: Diary::default(),
        })
    }

    /// The shirts for which it is to pick types, once.
    pub(super) fn take_picks(&mut self) -> Option<Vec<usize>> {
        Some(std::mem::take(&mut self.picks)).filter(|picks| !picks.is_empty())
    }

    pub(super) fn expects_sight(&self) -> bool {
        self.model.expects_sight()
    }

    pub(super) fn take(&mut self, report: Report) {
        match report {
            Report::Rules(rules) => self.rules = Some(rules),
            Report::Type(id, physique) => {
                self.types.insert(id, physique);
                (0..ELEVEN)
                    .filter(|_| id == 0)
                    .for_each(|shirt| self.model.retype(shirt, physique));
            }
            Report::Retyped(shirt, id) => {
                self.types.get(&id).into_iter().for_each(|it| self.model.retype(shirt, *it))
            }
            Report::Body(time, sense) if time >= self.time => {
                let replies = sense.counts[Count::TurnNeck as usize];
                if self.replies.replace(replies) == Some(replies) && self.time > 0 {
                    self.diary.missed.push(self.time);
                }
                (self.time_before, self.time, self.is_due) = (self.time, time, true);
                self.model.feel(&sense);
            }
            Report::See(time, sight) if time == self.time => self.model.look(&sight),
            Report::Referee(_, whistle) => self.heed(whistle),
            Report::Heard(time, shirt, text) => {
                // Speech arrives in the next step, whether or not the clock has moved.
                let said =
                    if time == self.time { self.time_before } else { time.saturating_sub(1) };
                if let Some((mate, shout)) = self.mate(shirt).zip(Shout::read(&text)) {
                    self.agent.hear(mate, Frame(said + 1), shout);
                }
            }
            _ => {}
        }
    }

    fn cycles(&self) -> u32 {
        self.rules.map_or(self.fixture.cycles, |rules| rules.cycles)
    }

    fn mate(&self, shirt: usize) -> Option<AgentId> {
        self.fixture.agent(self.team, shirt)
    }

    pub(super) fn heed(&mut self, whistle: Whistle) {
        self.diary.whistles.push(whistle);
        match whistle {
            Whistle::Mode(mode) => {
                self.model.hear_referee(mode);
                self.is_over |= mode == Mode::TimeOver;
            }
            Whistle::DropBall => self.model.hear_referee(Mode::PlayOn),
            Whistle::Goal(side, goals) => {
                self.model.goals[side.seen_by(self.side) as usize] = goals;
                self.model.hear_referee(Mode::Goal(side));
            }
            Whistle::ShootOut(end) => self.model.shoot_out = end,
            Whistle::RedCard(side, shirt) => {
                let team = if side == self.side { self.team } else { self.team.other() };
                let Some(&name) = self.fixture.squads[team as usize].names.get(shirt) else {
                    return;
                };
                self.agent.perceive(Percept::in_view(
                    term!("lost", name),
                    Strength::High,
                    self.frame,
                ));
                if side == self.side && self.mate(shirt) == Some(self.id) {
                    self.diary.deeds.push(Deed::Body(What::Lost { cause: term!("sent_off") }));
                    self.is_over = true;
                }
            }
            Whistle::Catch(_) | Whistle::HalfTime => {}
        }
    }

    /// Its reply in this step, and a page of its diary if a frame has begun.
    pub(super) fn act(&mut self) -> Result<(Reply, Option<Page>), Trouble> {
        let (now, mut reply) = (Frame(self.time + 1), Reply::default());
        self.model.take_stock(self.time, self.cycles());
        let is_new = now > self.frame || self.is_over;
        if is_new {
            self.frame = now;
            reply.say = self
                .think()
                .map_err(|stop| {
                    let whose = format!(
                        " ({}, cycle {})",
                        self.setup.library.roster.name(self.id),
                        self.time
                    );
                    Trouble::Stopped(
                        consa_load::Report::stopped(&self.setup.sources, &stop, &whose).to_string(),
                    )
                })?
                .map(|shout| shout.to_string());
            let mates = &self.fixture.agents[self.team.players()];
            reply.attends =
                self.agent.attends().and_then(|it| mates.iter().position(|&mate| mate == Some(it)));
        }
        let names = &self.fixture.squads[self.team as usize].names;
        let (orders, ended) = perform(&mut self.model, self.skills.iter().map(|it| &it.1), names);
        if let Some((place, result)) = ended {
            let (ticket, action) = self.skills.remove(place);
            self.agent.finish(ticket, result.clone().map(|()| action.clone()));
            self.diary.deeds.push(Deed::Body(match result {
                Ok(()) => What::Acted { action },
                Err(cause) => What::Failed { action, cause },
            }));
        }
        (reply.orders, reply.is_done, self.is_due) =
            (orders, self.rules.is_some_and(|it| it.is_synched), false);
        reply.orders.turn_neck.get_or_insert(0.0);
        let page =
            is_new.then(|| (now, std::mem::take(&mut self.diary), Box::new(self.model.clone())));
        Ok((reply, page))
    }

    /// Runs its mind for a frame, and gives what it says.
    fn think(&mut self) -> Result<Option<Shout>, Stop> {
        let senses = Senses {
            cycles: self.cycles(),
            ..self.fixture.senses(&self.setup, self.team, self.frame)
        };
        let mut percepts = Vec::new();
        self.reported.update(&self.model, &senses, &mut percepts);
        percepts.into_iter().for_each(|percept| self.agent.perceive(percept));
        if let Some(near) = self.model.neighbours(self.agent.roles().reach()) {
            let near = near.filter_map(|(shirt, distance)| Some((self.mate(shirt)?, distance)));
            self.agent.sense_proximity(near.collect(), None);
        }
        self.agent.advance(self.frame)?;
        let mut said = None;
        while let Some(output) = self.agent.poll() {
            let deeds = &mut self.diary.deeds;
            match output {
                Output::Shout(shout) => said = Some(shout),
                Output::Start(ticket, action) => {
                    deeds.push(Deed::Body(What::Started { action: action.clone() }));
                    self.skills.push((ticket, action));
                }
                Output::Cancel(ticket) => {
                    let cancelled = self.skills.extract_if(.., |skill| skill.0 == ticket);
                    deeds.extend(
                        cancelled.map(|(_, action)| Deed::Body(What::Cancelled { action })),
                    );
                }
                Output::Event(event) => deeds.push(Deed::Mind(event)),
                Output::Packet(..) => unreachable!("a player has `radio.bits`"),
            }
        }
        Ok(said)
    }
}
