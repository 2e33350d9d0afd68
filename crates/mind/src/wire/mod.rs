//! Messages, the records that they carry and how those merge, and their bytes.

mod argument;
mod bytes;
mod check;
mod dispute;
mod entries;
mod group;
mod group_message;
mod hearsay;
mod message;
mod packet;
mod plea;
mod progress;
mod proviso;
mod replica;
mod rounds;
mod stage;
mod team;
mod trade;

pub(crate) use argument::{Argument, Claim, Datum, Debate, Kind};
pub use bytes::Flaw;
pub(crate) use dispute::Dispute;
pub(crate) use group::Group;
pub(crate) use group_message::{Entry, GroupMessage, Reading, Serial};
pub(crate) use message::{Content, Move, TeamMessage, Told};
pub use message::{Message, ReasonId, Ticket};
pub use packet::{Envelope, MAX_DELAY, Mark, Numbered, Packet};
pub(crate) use plea::{Chain, Plea};
pub(crate) use progress::{At, Cast, Progress};
pub(crate) use proviso::{Footing, Proviso};
pub(crate) use replica::{Business, Replica};
pub(crate) use rounds::Rounds;
pub(crate) use stage::{End, Phase, Stage};
pub use team::JointId;
pub(crate) use team::{Ballot, Lineage, Team};
pub(crate) use trade::{Board, Trade};
