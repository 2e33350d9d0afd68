//! What a player sends to the server.

use std::fmt;

use super::list::Item;
use crate::geometry::point;
use crate::server::{Command, Orders, View};

#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    Init { team: String, version: u32, is_goalie: bool },
    Reply(Reply),
    Bye,
}

/// All that a player does in one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reply {
    pub(crate) orders: Orders,
    pub(crate) say: Option<String>,
    /// The teammate, by shirt, whom it will hear in preference to others.
    pub(crate) attends: Option<usize>,
    /// In synch mode, that the server need wait no longer.
    pub(crate) is_done: bool,
}

impl Reply {
    /// Takes in a later datagram of the same step. The first command of each kind counts.
    pub(crate) fn add(&mut self, more: Self) {
        let (own, later) = (self.orders, more.orders);
        self.orders = Orders {
            command: own.command.or(later.command),
            turn_neck: own.turn_neck.or(later.turn_neck),
            change_view: later.change_view.or(own.change_view),
        };
        (self.say, self.attends, self.is_done) =
            (self.say.take().or(more.say), more.attends, more.is_done);
    }
}

impl Request {
    pub(crate) fn read(datagram: &[u8]) -> Option<Self> {
        let mut reply = Reply::default();
        for item in Item::read(str::from_utf8(datagram).ok()?)? {
            let (name, rest) = item.split()?;
            let (one, two) = (Item::numbers(rest).map(|[it]| it), Item::numbers::<2>(rest));
            let (orders, word) = (&mut reply.orders, rest.first().and_then(Item::word));
            let mut give = |command| _ = orders.command.get_or_insert(command);
            match name {
                "init" => {
                    return Some(Self::Init {
                        team: word?.to_owned(),
                        version: Item::figure(rest, "version").unwrap_or_default() as u32,
                        is_goalie: Item::field(rest, "goalie").is_some(),
                    });
                }
                "bye" => return Some(Self::Bye),
                "dash" => {
                    give(Command::Dash { power: one?, direction: two.map_or(0.0, |it| it[1]) })
                }
                "kick" => give(Command::Kick { power: one?, direction: two?[1] }),
                "turn" => give(Command::Turn(one?)),
                "catch" => give(Command::Catch(one?)),
                "tackle" => give(Command::Tackle(one?)),
                "move" => give(Command::Move(point(one?, two?[1]))),
                "turn_neck" => orders.turn_neck = one,
                "change_view" => orders.change_view = View::named(word?),
                "say" => reply.say = word.map(str::to_owned),
                "attentionto" => reply.attends = rest.get(1).and_then(Item::shirt),
                "done" => reply.is_done = true,
                _ => {}
            }
        }
        Some(Self::Reply(reply))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Init { team, version, is_goalie } => {
                let goalie = if *is_goalie { " (goalie)" } else { "" };
                write!(f, "(init {team} (version {version}){goalie})")
            }
            Self::Reply(reply) => reply.fmt(f),
            Self::Bye => f.write_str("(bye)"),
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The server drops the rest of a datagram after a figure that it cannot read.
        let n = |it: f64| if it.is_nan() { 0.0 } else { (it.clamp(-1e3, 1e3) * 1e3).round() / 1e3 };
        let Orders { command, turn_neck, change_view } = self.orders;
        match command {
            Some(Command::Dash { power, direction }) => {
                write!(f, "(dash {} {})", n(power), n(direction))
            }
            Some(Command::Kick { power, direction }) => {
                write!(f, "(kick {} {})", n(power), n(direction))
            }
            Some(Command::Turn(moment)) => write!(f, "(turn {})", n(moment)),
            Some(Command::Catch(direction)) => write!(f, "(catch {})", n(direction)),
            Some(Command::Tackle(direction)) => write!(f, "(tackle {})", n(direction)),
            Some(Command::Move(place)) => write!(f, "(move {} {})", n(place.x), n(place.y)),
            None => Ok(()),
        }?;
        turn_neck.map_or(Ok(()), |moment| write!(f, "(turn_neck {})", n(moment)))?;
        change_view.map_or(Ok(()), |view| write!(f, "(change_view {})", view.name()))?;
        self.say.as_ref().map_or(Ok(()), |text| write!(f, "(say \"{text}\")"))?;
        match self.attends {
            Some(shirt) => write!(f, "(attentionto our {})", shirt + 1),
            None => f.write_str("(attentionto off)"),
        }?;
        f.write_str(if self.is_done { "(done)" } else { "" })
    }
}
