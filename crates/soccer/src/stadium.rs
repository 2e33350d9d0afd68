//! The simulator as a server, for players who speak RoboCup's protocol over UDP.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use consa_engine::Luck;
use consa_logic::Frame;

use crate::protocol::{DATAGRAM, Reply, Report, Request, Rules, VERSION, Whistle};
use crate::rcg::{GameLog, Scoresheet};
use crate::server::{Call, ELEVEN, Mode, Orders, Physique, Pitch, Referee, Side, Sight};

/// How long it waits for a player in synch mode.
const PATIENCE: Duration = Duration::from_millis(1250);
/// The length of a step in real time, and while players are joining.
const STEP: Duration = Duration::from_millis(100);
const EARSHOT: f64 = 50.0;
const SAY_SIZE: usize = 10;

/// One match, on loopback.
pub struct Stadium {
    gate: UdpSocket,
    rules: Rules,
    names: [Option<String>; 2],
    /// By place on the pitch: each player's socket, and what it did in the last step.
    seats: [Option<(UdpSocket, Reply)>; 2 * ELEVEN],
    pitch: Pitch,
    referee: Referee,
    luck: Luck,
    game_log: GameLog,
}

impl Stadium {
    /// Opens a port, or with 0 any that is free.
    ///
    /// # Errors
    /// If the port is taken.
    pub fn open(port: u16, cycles: u32, seed: u64, is_synched: bool) -> io::Result<Self> {
        let gate = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
        gate.set_read_timeout(Some(STEP))?;
        let pitch = Pitch { mode: Mode::BeforeKickOff, ..Pitch::new(Some(Luck(seed))) };
        Ok(Self {
            gate,
            rules: Rules { is_synched, cycles, say_size: SAY_SIZE as u32, coach_port: None },
            names: Default::default(),
            seats: Default::default(),
            referee: Referee::new(&pitch, Some(cycles / 2)),
            pitch,
            luck: Luck(seed),
            game_log: GameLog::new(cycles),
        })
    }

    /// Where players join.
    ///
    /// # Errors
    /// If the system will not say.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.gate.local_addr()
    }

    /// Answers whoever asks to join within a moment, and gives how many have joined.
    ///
    /// # Errors
    /// If a socket cannot be opened.
    pub fn admit(&mut self) -> io::Result<usize> {
        let mut datagram = [0; DATAGRAM];
        if let Ok((length, from)) = self.gate.recv_from(&mut datagram) {
            match self.place_for(Request::read(&datagram[..length])) {
                Err(cause) => _ = self.gate.send_to(format!("(error {cause})\0").as_bytes(), from),
                Ok(index) => {
                    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
                    socket.connect(from)?;
                    socket.set_read_timeout(Some(PATIENCE))?;
                    socket.set_nonblocking(!self.rules.is_synched)?;
                    self.seats[index] = Some((socket, Reply::default()));
                    self.tell(
                        index,
                        &Report::Welcome(Side::of(index), index % ELEVEN, self.pitch.mode),
                    );
                    self.tell(index, &Report::Rules(self.rules));
                    self.tell(index, &Report::Type(0, Physique::STANDARD));
                }
            }
        } else {
            // Those who wait must know that it is still there.
            (0..self.seats.len())
                .for_each(|index| self.tell(index, &Report::Body(0, self.pitch.sense_body(index))));
        }
        Ok(self.seats.iter().flatten().count())
    }

    fn place_for(&mut self, request: Option<Request>) -> Result<usize, &'static str> {
        let Some(Request::Init { team, version, is_goalie }) = request else {
            return Err("only_init_allowed_on_init_port");
        };
        (18..=VERSION).contains(&version).then_some(()).ok_or("illegal_client_version")?;
        crate::file::is_team_name(&team).then_some(()).ok_or("illegal_teamname")?;
        let side =
            self.names.iter().position(|name| name.as_ref().is_none_or(|name| *name == team));
        let side = Side::BOTH[side.ok_or("no_more_team")?];
        let index = side.players().find(|&index| self.seats[index].is_none());
        let index = index.ok_or("no_more_player_or_goalie_or_illegal_client_version")?;
        self.names[side as usize] = Some(team);
        (self.pitch.players[index].is_active, self.pitch.players[index].is_goalie) =
            (true, is_goalie);
        Ok(index)
    }

    fn say_to(&self, index: usize, text: impl FnOnce() -> String) {
        if let Some((socket, _)) = &self.seats[index] {
            let _ = socket.send(format!("{}\0", text()).as_bytes());
        }
    }

    fn tell(&self, index: usize, report: &Report) {
        self.say_to(index, || report.write(self.names.each_ref().map(Option::as_deref)));
    }

    /// Plays a cycle, and gives its lines of the game log. None, once the match is over.
    pub fn step(&mut self) -> Option<String> {
        self.turn_away();
        let (time, mut sight) = (self.pitch.time, Sight::default());
        for index in 0..self.seats.len() {
            self.tell(index, &Report::Body(time, self.pitch.sense_body(index)));
            self.relay_speech(index);
            if self.pitch.players[index].is_active && self.pitch.see(index, &mut sight) {
                self.tell(index, &Report::See(time, sight.clone()));
            }
        }
        match self.rules.is_synched {
            true => (0..self.seats.len()).for_each(|index| self.tell(index, &Report::Think)),
            false => std::thread::sleep(STEP),
        }
        let orders = std::array::from_fn(|index| self.listen(index));
        let (before, mut calls) = (self.pitch.mode, Vec::new());
        (before != Mode::TimeOver).then(|| self.pitch.step(&orders))?;
        self.referee.rule(&mut self.pitch, &mut calls);
        if self.pitch.time >= self.rules.cycles {
            self.pitch.mode = Mode::TimeOver;
        }
        let whistles = calls.into_iter().filter_map(|call| match call {
            Call::Goal(side, _) => Some(Whistle::Goal(side, self.referee.goals[side as usize])),
            Call::Catch(goalie) => Some(Whistle::Catch(Side::of(goalie))),
            Call::HalfTime => Some(Whistle::HalfTime),
            Call::DropBall => Some(Whistle::DropBall),
            Call::Foul(..) => None,
        });
        let mode = Some(self.pitch.mode).filter(|&it| it != before && !matches!(it, Mode::Goal(_)));
        for whistle in whistles.chain(mode.map(Whistle::Mode)) {
            (0..self.seats.len())
                .for_each(|index| self.tell(index, &Report::Referee(time + 1, whistle)));
        }
        let (names, goals) = (self.names.each_ref().map(Option::as_deref), self.referee.goals);
        Some(self.game_log.lines(&Scoresheet {
            pitch: &self.pitch,
            mode: self.pitch.mode,
            names,
            goals,
        }))
    }

    /// Nobody joins once the match has begun.
    fn turn_away(&self) {
        let _ = self.gate.set_nonblocking(true);
        while let Ok((_, from)) = self.gate.recv_from(&mut [0; DATAGRAM]) {
            let _ = self.gate.send_to(b"(error no_more_player)\0", from);
        }
    }

    /// A player hears one teammate and one opponent.
    fn relay_speech(&self, hearer: usize) {
        let Some((_, own)) = &self.seats[hearer] else { return };
        let (place, time) = (|index: usize| self.pitch.players[index].mover.pos, self.pitch.time);
        for side in Side::BOTH {
            let is_own = side == Side::of(hearer);
            let near = side
                .players()
                .filter(|&it| it != hearer && place(it).distance(place(hearer)) <= EARSHOT);
            let said = near.filter_map(|it| Some((it, self.seats[it].as_ref()?.1.say.clone()?)));
            let rank = |speaker: usize| {
                let luck =
                    self.luck.uniform("hearing", Frame(time), [hearer as u32, speaker as u32, 0]);
                luck + f64::from(is_own && own.attends == Some(speaker % ELEVEN))
            };
            match said
                .filter(|it| it.1.len() <= SAY_SIZE)
                .max_by(|a, b| rank(a.0).total_cmp(&rank(b.0)))
            {
                Some((speaker, text)) if is_own => {
                    self.tell(hearer, &Report::Heard(time, speaker % ELEVEN, text))
                }
                Some((_, text)) => {
                    self.say_to(hearer, || format!("(hear {time} 0 opp \"{text}\")"))
                }
                None => {}
            }
        }
    }

    /// What a player does in this step. One who says goodbye, or in synch mode nothing, has left.
    fn listen(&mut self, index: usize) -> Orders {
        let Some((socket, reply)) = &mut self.seats[index] else { return Orders::default() };
        let (mut datagram, mut has_left) = ([0; DATAGRAM], false);
        *reply = Reply { attends: reply.attends, ..Reply::default() };
        while !reply.is_done && !has_left {
            match socket.recv(&mut datagram).map(|length| Request::read(&datagram[..length])) {
                Ok(Some(Request::Reply(more))) => reply.add(more),
                Ok(request) => has_left = request == Some(Request::Bye),
                Err(_) if self.rules.is_synched => has_left = true,
                Err(_) => break,
            }
        }
        let orders = reply.orders;
        if has_left {
            self.seats[index] = None;
            self.pitch.bench(index);
        }
        orders
    }
}
