//! Packets as bytes. docs/architecture.md describes the format.

use serde::Serialize;
use strum::IntoStaticStr;

use super::check::is_sound;
use super::packet::Envelope;
use crate::program::Library;

/// The first byte of every packet.
const VERSION: u8 = 4;
/// The most bytes in a packet.
const MAX_BYTES: usize = 1 << 20;

/// Why a packet was dropped unread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Flaw {
    /// It is over the limit.
    TooLong,
    /// It is in another version of the format.
    OtherVersion,
    /// Its sender runs another world, or the same one with other parameters.
    OtherWorld,
    /// It is cut short, or is not a packet.
    Malformed,
    /// It names something that the world lacks, or says something that no agent would.
    Unsound,
    /// It is for another agent.
    Misdelivered,
}

impl Envelope {
    /// Its bytes. They leave out a message's reason, so an episode is the same with a log and without.
    pub fn encode(&self, library: &Library) -> Vec<u8> {
        let codebook = library.codebook();
        let head = [&[VERSION][..], &codebook.fingerprint].concat();
        codebook
            .lexicon
            .in_use(|| postcard::to_extend(self, head))
            .expect("every part can be written")
    }

    /// Reads a packet from an agent of the same world.
    ///
    /// # Errors
    /// What is wrong with it.
    pub fn decode(bytes: &[u8], library: &Library) -> Result<Self, Flaw> {
        let codebook = library.codebook();
        let body = match *bytes {
            _ if bytes.len() > MAX_BYTES => return Err(Flaw::TooLong),
            [VERSION, a, b, c, d, ref body @ ..] if [a, b, c, d] == codebook.fingerprint => body,
            [VERSION, _, _, _, _, ..] => return Err(Flaw::OtherWorld),
            [] | [VERSION, ..] => return Err(Flaw::Malformed),
            _ => return Err(Flaw::OtherVersion),
        };
        match codebook.lexicon.in_use(|| postcard::take_from_bytes(body)) {
            Ok((envelope, [])) if is_sound(&envelope, library) => Ok(envelope),
            Ok((_, [])) => Err(Flaw::Unsound),
            _ => Err(Flaw::Malformed),
        }
    }
}
