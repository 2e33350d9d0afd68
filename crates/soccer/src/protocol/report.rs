//! What the server sends to a player.

use super::list::Item;
use super::senses::{read_body, read_sight, write_body, write_sight};
use crate::server::{BodySense, Mode, Physique, Side, Sight};

#[derive(Debug, PartialEq)]
pub(crate) enum Report {
    /// The answer to an `init`, with a shirt from 0.
    Welcome(Side, usize, Mode),
    Error(String),
    Rules(Rules),
    /// One of the player types, with its number.
    Type(u32, Physique),
    /// A teammate, by shirt, is now of this type.
    Retyped(usize, u32),
    /// A step begins, at this time.
    Body(u32, BodySense),
    See(u32, Sight),
    Referee(u32, Whistle),
    /// What a teammate, by shirt, said in the last step. The server vouches for who it was.
    Heard(u32, usize, String),
    /// In synch mode: that is all for this step.
    Think,
    /// Something that a player has no use for, such as its own words or an opponent's.
    Aside,
}

/// The server's parameters that a player goes by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rules {
    /// Whether the server waits for every player in each step.
    pub(crate) is_synched: bool,
    /// The cycles of normal time.
    pub(crate) cycles: u32,
    /// The most characters in a `say`.
    pub(crate) say_size: u32,
    pub(crate) coach_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Whistle {
    Mode(Mode),
    /// This side has scored, and now has so many.
    Goal(Side, u32),
    Catch(Side),
    DropBall,
    HalfTime,
    /// A player, by shirt, is sent off.
    RedCard(Side, usize),
    /// A shoot-out is to be at this side's goal.
    ShootOut(Side),
}

/// The teams' names, by side. A player knows only its own team's.
pub(crate) type Teams<'n> = [Option<&'n str>; 2];

impl Report {
    pub(crate) fn read(datagram: &[u8], teams: Teams<'_>) -> Option<Self> {
        let items = Item::read(str::from_utf8(datagram).ok()?)?;
        Some(match items.first()?.split()? {
            ("init", [side, shirt, mode, ..]) => Self::Welcome(
                Side::lettered(side.word()?)?,
                shirt.shirt()?,
                Mode::named(mode.word()?)?,
            ),
            ("error", [cause, ..]) => Self::Error(cause.word()?.to_owned()),
            ("server_param", fields) => {
                let figure = |name| Item::figure(fields, name);
                let seconds = figure("half_time")? * figure("nr_normal_halfs")?;
                Self::Rules(Rules {
                    is_synched: figure("synch_mode")? != 0.0,
                    cycles: (seconds * 1000.0 / figure("simulator_step")?).round() as u32,
                    say_size: figure("say_msg_size")? as u32,
                    coach_port: figure("olcoach_port").map(|port| port as u16),
                })
            }
            ("player_type", fields) => {
                let figure = |name| Item::figure(fields, name).filter(|&it| it > 1e-6);
                let physique = Physique {
                    decay: figure("player_decay").filter(|&it| it < 0.99)?,
                    inertia: figure("inertia_moment")?,
                    dash_rate: figure("dash_power_rate")?,
                    kick_rate: figure("kick_power_rate")?,
                    kick_margin: figure("kickable_margin")?,
                    effort: figure("effort_max")?,
                    refill: figure("stamina_inc_max")?,
                };
                Self::Type(Item::field(fields, "id")?.first()?.count()?, physique)
            }
            ("change_player_type", [shirt, kind]) => Self::Retyped(shirt.shirt()?, kind.count()?),
            ("sense_body", [time, fields @ ..]) => Self::Body(time.count()?, read_body(fields)?),
            ("see", [time, things @ ..]) => Self::See(time.count()?, read_sight(things, teams)),
            ("hear", [time, Item::Word("referee"), word]) => match Whistle::named(word.word()?) {
                Some(whistle) => Self::Referee(time.count()?, whistle),
                None => Self::Aside,
            },
            ("hear", [time, _, Item::Word("our"), shirt, text]) => {
                Self::Heard(time.count()?, shirt.shirt()?, text.word()?.to_owned())
            }
            ("think", []) => Self::Think,
            _ => Self::Aside,
        })
    }

    /// As the simulator sends it.
    pub(crate) fn write(&self, teams: Teams<'_>) -> String {
        match self {
            Self::Welcome(side, shirt, mode) => {
                format!("(init {} {} {mode})", side.letter(), shirt + 1)
            }
            Self::Error(cause) => format!("(error {cause})"),
            Self::Rules(Rules { is_synched, cycles, say_size, coach_port }) => format!(
                "(server_param (half_time {})(nr_normal_halfs 2)(say_msg_size {say_size})(simulator_step 100)(synch_mode {}){})",
                f64::from(*cycles) / 20.0,
                u8::from(*is_synched),
                coach_port.map_or_else(String::new, |port| format!("(olcoach_port {port})")),
            ),
            Self::Type(id, it) => format!(
                "(player_type (id {id})(stamina_inc_max {})(player_decay {})(inertia_moment {})(dash_power_rate {})(kickable_margin {})(kick_power_rate {})(effort_max {}))",
                it.refill,
                it.decay,
                it.inertia,
                it.dash_rate,
                it.kick_margin,
                it.kick_rate,
                it.effort
            ),
            Self::Retyped(shirt, id) => format!("(change_player_type {} {id})", shirt + 1),
            Self::Body(time, sense) => format!("(sense_body {time} {})", write_body(sense)),
            Self::See(time, sight) => format!("(see {time}{})", write_sight(sight, teams)),
            Self::Referee(time, whistle) => format!("(hear {time} referee {})", whistle.word()),
            Self::Heard(time, shirt, text) => {
                format!("(hear {time} 0 our {} \"{text}\")", shirt + 1)
            }
            Self::Think => "(think)".to_owned(),
            Self::Aside => "(ok synch_see)".to_owned(),
        }
    }
}

impl Whistle {
    fn named(word: &str) -> Option<Self> {
        let side = Side::lettered;
        Some(match word.split('_').collect::<Vec<_>>()[..] {
            ["goal", letter @ ("l" | "r"), goals] => {
                Self::Goal(side(letter)?, Item::Word(goals).count()?)
            }
            ["goalie", "catch", "ball", letter] => Self::Catch(side(letter)?),
            ["drop", "ball"] => Self::DropBall,
            ["half", "time"] => Self::HalfTime,
            ["red", "card", letter, shirt] => {
                Self::RedCard(side(letter)?, Item::Word(shirt).shirt()?)
            }
            ["penalty", "onfield", letter] => Self::ShootOut(side(letter)?),
            _ => Self::Mode(Mode::named(word)?),
        })
    }

    fn word(self) -> String {
        match self {
            Self::Mode(mode) => mode.to_string(),
            Self::Goal(side, goals) => format!("goal_{}_{goals}", side.letter()),
            Self::Catch(side) => format!("goalie_catch_ball_{}", side.letter()),
            Self::DropBall => "drop_ball".to_owned(),
            Self::HalfTime => "half_time".to_owned(),
            Self::RedCard(side, shirt) => format!("red_card_{}_{}", side.letter(), shirt + 1),
            Self::ShootOut(side) => format!("penalty_onfield_{}", side.letter()),
        }
    }
}
