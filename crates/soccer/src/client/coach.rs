//! Choosing the players' types, which only a coach may do.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use super::link::knock;
use crate::protocol::{DATAGRAM, VERSION};
use crate::server::Physique;

/// Gives the quickest types to some shirts, in order, and leaves. Type 0 is left for the goalie.
/// If the server takes no coach, or the team has one, the types stay as the server deals them.
pub(super) fn pick(
    server: SocketAddr,
    team: &str,
    shirts: &[usize],
    types: &BTreeMap<u32, Physique>,
) -> Option<()> {
    let mut types = Vec::from_iter(types.iter().filter(|it| *it.0 != 0));
    // How far from where it stands a player can play the ball after a second.
    let range = |it: &Physique| it.run(10, 100.0 * it.effort) + it.reach();
    types.sort_by(|a, b| range(b.1).total_cmp(&range(a.1)));
    let (socket, answer) = knock(server, &format!("(init {team} (version {VERSION}))")).ok()?;
    answer.starts_with(b"(init").then_some(())?;
    for (shirt, (id, _)) in shirts.iter().zip(types) {
        socket.send(format!("(change_player_type {} {id})\0", shirt + 1).as_bytes()).ok()?;
        let mut answer = [0; DATAGRAM];
        while ![&b"(ok"[..], b"(warning", b"(error"].iter().any(|it| answer.starts_with(it)) {
            socket.recv(&mut answer).ok()?;
        }
    }
    socket.send(b"(bye)\0").ok().map(drop)
}
