//! Why a match could not be played, or played out.

use std::net::SocketAddr;

/// What went wrong, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Trouble {
    #[error("error: {0}\n  help: {1}")]
    BadEntry(String, String),
    #[error(
        "error: no server answers at {0}\n  help: start rcssserver 19 there, or give `--host` and `--port`"
    )]
    Absent(SocketAddr),
    #[error(
        "error: the server at {0} already has two other teams\n  help: restart it, or give the `--name` of one that is short of players"
    )]
    NoRoomForTeam(SocketAddr),
    #[error(
        "error: the server at {0} will not take player {2} of `{1}`\n  help: if it has a team of that name already, give another `--name`. If not, the match has begun, or the server is older than version 19"
    )]
    NoRoomForPlayer(SocketAddr, String, usize),
    #[error(
        "error: the server at {0} does not speak version 19 of the protocol\n  help: use rcssserver 19 or later, and its port for players"
    )]
    OtherVersion(SocketAddr),
    #[error("error: the server at {0} refuses this team: {cause}", cause = .1.escape_debug())]
    Refused(SocketAddr, String),
    #[error(
        "error: the server allows {0} characters in a `say`, and a shout has 10\n  help: run it with `server::say_msg_size=10`"
    )]
    ShortSpeech(u32),
    #[error("error: the server went away in cycle {0}, before the match was over")]
    Gone(u32),
    #[error("error: cannot talk to the server: {0}")]
    Socket(#[from] std::io::Error),
    /// Runaway reasoning or bad arithmetic.
    #[error("{0}")]
    Stopped(String),
}
