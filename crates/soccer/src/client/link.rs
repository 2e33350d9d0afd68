//! One player's socket.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use super::trouble::Trouble;
use crate::protocol::{DATAGRAM, Report, Request, Teams, VERSION};
use crate::server::{Mode, Side};

/// How long a server has to answer an `init`.
const WELCOME: Duration = Duration::from_secs(3);

pub(super) struct Link {
    socket: UdpSocket,
    pub(super) server: SocketAddr,
    pub(super) team: String,
    pub(super) side: Side,
    /// From 0.
    pub(super) shirt: usize,
    /// As it was on joining.
    pub(super) mode: Mode,
}

pub(super) enum Arrival {
    Report(Report),
    Nothing,
    /// Nobody is at the other end any more.
    Closed,
}

/// Sends a first datagram, and gives the answer. That comes from a new port, to which the socket is then connected.
pub(super) fn knock(server: SocketAddr, init: &str) -> Result<(UdpSocket, Vec<u8>), Trouble> {
    let own: IpAddr = match server.ip() {
        IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(ip) => if ip.is_loopback() { ip } else { Ipv6Addr::UNSPECIFIED }.into(),
    };
    let (socket, mut datagram) = (UdpSocket::bind((own, 0))?, [0; DATAGRAM]);
    socket.send_to(format!("{init}\0").as_bytes(), server)?;
    socket.set_read_timeout(Some(WELCOME))?;
    let (length, from) = socket.recv_from(&mut datagram).map_err(|_| Trouble::Absent(server))?;
    socket.connect(from)?;
    Ok((socket, datagram[..length].to_vec()))
}

impl Link {
    /// Joins a team, as the player who is to have a shirt. The server gives shirts out in order of arrival.
    pub(super) fn join(
        server: SocketAddr,
        team: &str,
        shirt: usize,
        is_goalie: bool,
    ) -> Result<Self, Trouble> {
        let team = team.to_owned();
        let init = Request::Init { team: team.clone(), version: VERSION, is_goalie };
        let (socket, answer) = knock(server, &init.to_string())?;
        match Report::read(&answer, [None; 2]) {
            Some(Report::Welcome(side, shirt, mode)) => {
                Ok(Self { socket, server, team, side, shirt, mode })
            }
            Some(Report::Error(cause)) => Err(match cause.as_str() {
                "no_more_team" => Trouble::NoRoomForTeam(server),
                "illegal_client_version" => Trouble::OtherVersion(server),
                _ if cause.starts_with("no_more_") => {
                    Trouble::NoRoomForPlayer(server, team, shirt + 1)
                }
                _ => Trouble::Refused(server, cause),
            }),
            _ => Err(Trouble::OtherVersion(server)),
        }
    }

    /// A datagram that cannot be sent is one more that is lost.
    pub(super) fn send(&self, request: &Request) {
        let _ = self.socket.send(format!("{request}\0").as_bytes());
    }

    pub(super) fn receive(&self, patience: Duration) -> Result<Arrival, Trouble> {
        let (mut datagram, mut teams) = ([0; DATAGRAM], Teams::default());
        teams[self.side as usize] = Some(&self.team);
        self.socket.set_read_timeout(Some(patience))?;
        Ok(match self.socket.recv(&mut datagram).map_err(|error| error.kind()) {
            Ok(length) => {
                Arrival::Report(Report::read(&datagram[..length], teams).unwrap_or(Report::Aside))
            }
            Err(ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset) => Arrival::Closed,
            Err(_) => Arrival::Nothing,
        })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.send(&Request::Bye);
    }
}
