//! A game log of version 4, 5 or 6, from either server, and the figures of its match.

use crate::geometry::{Point, point};
use crate::protocol::Item;
use crate::server::{ELEVEN, LEAST_PASS, Side, state};

/// A match, as its game log has it.
pub struct Recording {
    /// The teams' names, from the left.
    pub names: [String; 2],
    /// Whether it goes on to the final whistle.
    pub is_whole: bool,
    pub(super) shows: Vec<Show>,
}

/// One step.
pub(super) struct Show {
    pub(super) time: u32,
    is_in_play: bool,
    pub(super) goals: [u32; 2],
    pub(super) ball: Point,
    pub(super) players: Vec<Shown>,
}

pub(super) struct Shown {
    /// Its place on the pitch: the left side's shirts come first.
    pub(super) index: usize,
    state: u32,
    pub(super) pos: Point,
    pub(super) body: f64,
    pub(super) neck: f64,
    pub(super) view: f64,
}

/// Each for the left side and then the right.
#[derive(Default)]
pub struct Figures {
    /// The score.
    pub goals: [u32; 2],
    /// Kicks that went 3 m or more, and were next played by a teammate.
    pub passes: [u32; 2],
    /// The share of open play in which the side was the last to have played the ball.
    pub possession: [f64; 2],
    /// The clock, at the end.
    pub cycles: u32,
}

impl Recording {
    /// Reads a game log up to its last whole line.
    ///
    /// # Errors
    /// The number of the line that is wrong, and what is wrong with it.
    pub fn read(text: &str) -> Result<Self, (usize, &'static str)> {
        let mut lines = (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty()).peekable();
        if lines.peek().is_none() {
            return Err((1, "this file is empty"));
        } else if !lines.next().is_some_and(|it| ["ULG4", "ULG5", "ULG6"].contains(&it.1.trim())) {
            return Err((1, "this is not a text game log of version 4, 5 or 6"));
        }
        let mut recording = Self { names: Default::default(), is_whole: false, shows: Vec::new() };
        let (mut is_in_play, mut goals) = (false, [0; 2]);
        while let Some((number, line)) = lines.next() {
            let mut take = || {
                match Item::read(line)?.first()?.split()? {
                    ("playmode", [_, mode]) => {
                        (is_in_play, recording.is_whole) =
                            (mode.word()? == "play_on", mode.word()? == "time_over")
                    }
                    ("team", [_, left, right, home, away, ..]) => {
                        recording.names = [left.word()?, right.word()?].map(str::to_owned);
                        goals = [home.count()?, away.count()?];
                    }
                    ("show", [time, ball, players @ ..]) => {
                        let [x, y] = Item::numbers(ball.items().get(1..)?)?;
                        let players: Option<Vec<_>> = players.iter().map(Shown::read).collect();
                        let (time, ball, mut players) = (time.count()?, point(x, y), players?);
                        players.retain(|player| player.state != 0);
                        recording.shows.push(Show { time, is_in_play, goals, ball, players });
                    }
                    _ => return None,
                }
                Some(())
            };
            let is_used =
                ["(playmode", "(team", "(show"].iter().any(|it| line.trim_start().starts_with(it));
            if is_used && take().is_none() && lines.peek().is_some() {
                return Err((number, "this line is broken"));
            }
        }
        if recording.shows.is_empty() {
            Err((1, "this game log shows no play"))
        } else {
            Ok(recording)
        }
    }

    /// The figures of the match.
    pub fn figures(&self) -> Figures {
        let (mut figures, mut last) = (Figures::default(), None::<(usize, Point)>);
        for [before, show] in self.shows.array_windows() {
            let has_touched =
                |it: &&Shown| it.has_played(before) || it.state & state::BALL_COLLISION != 0;
            let is_with = |index| last.is_some_and(|(last, _)| Side::of(last) == Side::of(index));
            match Vec::from_iter(show.players.iter().filter(has_touched))[..] {
                [player @ &Shown { index, .. }] if player.has_played(before) => {
                    let is_pass = is_with(index)
                        && before.is_in_play
                        && show.is_in_play
                        && last.is_some_and(|(passer, from)| {
                            passer != index && from.distance(before.ball) >= LEAST_PASS
                        });
                    figures.passes[Side::of(index) as usize] += u32::from(is_pass);
                    last = Some((index, before.ball));
                }
                [player] if is_with(player.index) => {}
                [] if show.is_in_play || !before.is_in_play => {}
                _ => last = None,
            }
            if let Some((player, _)) = last.filter(|_| show.is_in_play) {
                figures.possession[Side::of(player) as usize] += 1.0;
            }
        }
        let (end, total) =
            (&self.shows[self.shows.len() - 1], figures.possession.iter().sum::<f64>());
        let possession = figures.possession.map(|cycles| cycles / total.max(1.0));
        Figures { goals: end.goals, cycles: end.time, possession, ..figures }
    }
}

impl Shown {
    fn read(player: &Item<'_>) -> Option<Self> {
        let [who, _, state, rest @ ..] = player.items() else { return None };
        let (side, shirt) = who.split()?;
        let [x, y, _, _, body, neck] = Item::numbers(rest)?;
        Some(Self {
            index: Side::lettered(side)? as usize * ELEVEN + shirt.first()?.shirt()?,
            state: u32::from_str_radix(state.word()?.trim_start_matches("0x"), 16).ok()?,
            pos: point(x, y),
            body,
            neck,
            view: Item::field(rest, "v")?.get(1)?.number()?,
        })
    }

    /// A tackle shows for as long as it keeps a player down.
    fn has_played(&self, before: &Show) -> bool {
        let is = |done: u32, failed: u32| self.state & (done | failed) == done;
        let was_down =
            before.players.iter().any(|it| it.index == self.index && it.state & state::TACKLE != 0);
        is(state::KICK, state::FAILED_KICK)
            || is(state::CATCH, state::FAILED_CATCH)
            || is(state::TACKLE, state::MISSED) && !was_down
    }
}
