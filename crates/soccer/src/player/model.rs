//! A player's noisy, ageing picture of the match.

use crate::geometry::{Point, rough_unit, wrap};
use crate::server::{
    BALL, BodySense, Command, ELEVEN, KICK_POWER_RATE, KICKABLE, Mode, PLAYER, Restart, Seen, Side,
    Sight, Stamina, View, inertia, kick_rate,
};

/// The age of something whose place is not known.
const LOST: u32 = 100;
/// After this many cycles, a player who has not been seen could be anywhere.
const STALE: u32 = 30;

#[derive(Clone)]
pub(crate) struct Model {
    pub(super) shirt: usize,
    pub(super) is_goalie: bool,
    pub(super) now: u32,
    /// `Left` is the player's own side.
    pub(super) mode: Mode,
    /// The cycles that the mode has lasted.
    pub(super) mode_age: u32,
    pub(super) pos: Point,
    pub(super) vel: Point,
    pub(super) body: f64,
    pub(super) neck: f64,
    pub(super) view: View,
    pub(super) stamina: Stamina,
    /// The cycles since the last sight.
    pub(super) blind_for: u32,
    /// How many sights it has had.
    pub(super) sights: u32,
    /// Whether it has seen the other players in this cycle.
    pub(super) has_surveyed: bool,
    pub(super) ball: Track,
    pub(super) ball_vel: Point,
    pub(super) mates: [Track; ELEVEN],
    pub(super) opponents: [Track; ELEVEN],
    /// Whether its own side was the last seen with the ball.
    pub(super) has_possession: bool,
    /// Until when it leaves the ball alone, having taken a restart.
    barred_until: u32,
    pub(super) last_command: Option<Command>,
}

/// Where something was last thought to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub(super) pos: Point,
    /// The cycles since it was seen.
    pub(super) age: u32,
}

impl Track {
    const UNKNOWN: Self = Self { pos: Point::ZERO, age: LOST };
}

/// The tracks that are fresh enough to go by, with their shirts.
pub(super) fn known(tracks: &[Track; ELEVEN]) -> impl Iterator<Item = (usize, &Track)> + Clone {
    tracks.iter().enumerate().filter(|(_, track)| track.age < STALE)
}

impl Model {
    pub(crate) fn new(shirt: usize, is_goalie: bool) -> Self {
        Self {
            shirt,
            is_goalie,
            now: 0,
            mode: Mode::BeforeKickOff,
            mode_age: 0,
            pos: Point::NAN,
            vel: Point::ZERO,
            body: 0.0,
            neck: 0.0,
            view: View::Normal,
            stamina: Stamina::default(),
            blind_for: 0,
            sights: 0,
            has_surveyed: false,
            ball: Track::UNKNOWN,
            ball_vel: Point::ZERO,
            mates: [Track::UNKNOWN; ELEVEN],
            opponents: [Track::UNKNOWN; ELEVEN],
            has_possession: false,
            barred_until: 0,
            last_command: None,
        }
    }

    /// Where it takes the ball to be, if it knows.
    pub(crate) fn seen_ball(&self) -> Option<Point> {
        self.knows_ball().then_some(self.ball.pos)
    }

    /// Where it takes a player to be, if it has lately seen that one.
    pub(crate) fn seen_player(&self, is_mate: bool, shirt: usize) -> Option<Point> {
        let track = if is_mate { &self.mates[shirt] } else { &self.opponents[shirt] };
        if is_mate && shirt == self.shirt {
            Some(self.pos)
        } else {
            (track.age < STALE).then_some(track.pos)
        }
    }

    /// Whether it will read the other players in its next sight. Far from play, one in three will do.
    pub(crate) fn minds_players(&self) -> bool {
        let is_near = self.pos.distance_squared(self.ball.pos + self.ball_vel * 5.0) < 18.0 * 18.0;
        is_near || self.sights.is_multiple_of(3)
    }

    /// Takes in one cycle's messages.
    pub(crate) fn update(&mut self, mode: Mode, sense: &BodySense, sight: Option<&Sight>) {
        let minds_players = self.minds_players();
        self.predict(sense);
        if mode != self.mode {
            self.hear_referee(mode);
        }
        if let Some(sight) = sight {
            self.body = wrap(sight.facing - self.neck);
        }
        self.vel = if sense.speed == 0.0 {
            Point::ZERO
        } else {
            rough_unit(self.body + self.neck + sense.course) * sense.speed
        };
        if !sense.has_collided {
            self.pos += self.vel / PLAYER.decay;
        }
        if let Some(sight) = sight {
            self.look(sight, minds_players);
        }
    }

    /// Moves the picture on by a cycle, and by the player's own last command.
    fn predict(&mut self, sense: &BodySense) {
        match self.last_command.take() {
            Some(Command::Turn(moment)) => self.body = wrap(self.body + moment / inertia(self.vel)),
            Some(Command::Move(place)) => self.pos = place,
            Some(Command::Kick { power, direction }) if sense.has_kicked => {
                let push = KICK_POWER_RATE * power * kick_rate(self.ball.pos - self.pos, self.body);
                self.ball_vel = (self.ball_vel + rough_unit(self.body + direction) * push)
                    .clamp_length_max(BALL.max_speed);
                self.has_possession = true;
                if matches!(self.mode, Mode::Restart(..)) {
                    self.barred_until = self.now + 25;
                }
            }
            _ => {}
        }
        self.has_surveyed = false;
        self.ball.pos += self.ball_vel;
        self.ball_vel *= BALL.decay;
        for track in self.mates.iter_mut().chain(&mut self.opponents).chain([&mut self.ball]) {
            track.age += 1;
        }
        (self.now, self.mode_age, self.blind_for) =
            (self.now + 1, self.mode_age + 1, self.blind_for + 1);
        (self.neck, self.view, self.stamina) = (sense.neck, sense.view, sense.stamina);
    }

    fn hear_referee(&mut self, mode: Mode) {
        (self.mode, self.mode_age) = (mode, 0);
        if mode != Mode::PlayOn {
            (self.ball_vel, self.barred_until) = (Point::ZERO, 0);
        }
        match mode {
            Mode::BeforeKickOff | Mode::Goal(_) => self.ball = Track { pos: Point::ZERO, age: 0 },
            Mode::Restart(_, side) => self.has_possession = side == Side::Left,
            _ => {}
        }
    }

    fn look(&mut self, sight: &Sight, minds_players: bool) {
        (self.blind_for, self.sights) = (0, self.sights + 1);
        let offset = |seen: &Seen| rough_unit(sight.facing + seen.direction) * seen.distance;
        if let Some((flag, seen)) = &sight.flag {
            let fix = *flag - offset(seen);
            // A fix is blended with dead reckoning, unless the referee has moved the player.
            self.pos = if fix.distance(self.pos) < 1.5 { self.pos.lerp(fix, 0.4) } else { fix };
        } else if self.pos.is_nan() {
            self.pos = Point::ZERO;
        }
        let (here, ahead, spread) = (self.pos, rough_unit(sight.facing), self.view.spread() + 0.1);
        let is_missing = |track: &Track| {
            let (offset, along) = (track.pos - here, (track.pos - here).dot(ahead));
            (track.age > 0)
                & (along > 3.0)
                & (along * along > spread * spread * offset.length_squared())
        };
        match &sight.ball {
            _ if matches!(self.mode, Mode::BeforeKickOff | Mode::Goal(_)) => self.ball.age = 0,
            Some(seen) => self.see_ball(seen, rough_unit(sight.facing + seen.direction)),
            None if is_missing(&self.ball) || self.ball.pos.distance(here) < 2.5 => {
                self.ball.age = LOST
            }
            None => {}
        }
        if !minds_players {
            return;
        }
        self.has_surveyed = true;
        for is_named in [true, false] {
            for (is_mate, shirt, seen) in
                sight.players.iter().filter(|it| it.1.is_some() == is_named)
            {
                let (pos, own) = (here + offset(seen), is_mate.then_some(self.shirt));
                let tracks = if *is_mate { &mut self.mates } else { &mut self.opponents };
                if let Some(shirt) = shirt.or_else(|| likeliest(tracks, pos, own)) {
                    tracks[shirt] = Track { pos, age: 0 };
                }
            }
        }
        for track in
            self.mates.iter_mut().chain(&mut self.opponents).filter(|track| is_missing(track))
        {
            track.age = LOST;
        }
        self.judge_possession();
    }

    fn see_ball(&mut self, seen: &Seen, outward: Point) {
        let (pos, age) = (self.pos + outward * seen.distance, self.ball.age);
        let (surprise, doubt) = (pos - self.ball.pos, 0.2 + 0.07 * seen.distance);
        if let Some((receding, turning)) = seen.change {
            let vel = self.vel
                + outward * receding
                + outward.perp() * turning.to_radians() * seen.distance;
            let agrees = vel.distance(self.ball_vel) < 0.1 + 0.01 * seen.distance;
            self.ball_vel = if agrees { self.ball_vel.midpoint(vel) } else { vel };
        } else if age > 6 {
            self.ball_vel = Point::ZERO;
        } else if surprise.length() > doubt {
            // It has been kicked, or was going otherwise than was thought.
            self.ball_vel = (self.ball_vel + surprise / f64::from(age) * 0.7)
                .clamp_length_max(BALL.max_speed * BALL.decay);
        }
        if !matches!(self.mode, Mode::PlayOn | Mode::Restart(Restart::GoalKick, _)) {
            self.ball_vel = Point::ZERO;
        }
        self.ball = Track { pos, age: 0 };
    }

    fn judge_possession(&mut self) {
        let reach = KICKABLE + 0.5 + 0.03 * self.ball_distance();
        let is_at_ball = |track: &Track| {
            track.age == 0 && track.pos.distance_squared(self.ball.pos) < reach * reach
        };
        let (ours, theirs) =
            (self.mates.iter().any(is_at_ball), self.opponents.iter().any(is_at_ball));
        if self.ball.age == 0 && self.mode == Mode::PlayOn && (ours || theirs) {
            self.has_possession = !theirs;
        }
    }

    pub(super) fn ball_distance(&self) -> f64 {
        self.pos.distance(self.ball.pos)
    }

    pub(super) fn knows_ball(&self) -> bool {
        self.ball.age < 12
    }

    /// Whether the mode lets it play the ball.
    pub(super) fn may_play(&self) -> bool {
        matches!(self.mode, Mode::PlayOn | Mode::Restart(_, Side::Left))
            && self.now >= self.barred_until
    }

    pub(super) fn can_kick(&self) -> bool {
        let doubt = if self.ball.age == 0 { 0.05 } else { 0.12 };
        self.ball.age < 4 && self.ball_distance() < KICKABLE - doubt && self.may_play()
    }

    /// The x beyond which a teammate would be offside.
    pub(super) fn offside_line(&self) -> f64 {
        // A goalie who is not in sight is taken to be in goal.
        let outfield = known(&self.opponents).filter(|(shirt, track)| {
            *shirt != 0 && (track.pos.x < 46.0 || track.pos.y.abs() > 8.0)
        });
        outfield.map(|(_, track)| track.pos.x).fold(self.ball.pos.x.max(0.0), f64::max)
    }
}

/// The shirt of an unnamed player at `pos`: the nearest that could have got there, or else the
/// one that has longest been out of sight.
fn likeliest(tracks: &[Track; ELEVEN], pos: Point, own: Option<usize>) -> Option<usize> {
    let unseen =
        tracks.iter().enumerate().filter(|&(shirt, track)| track.age > 0 && Some(shirt) != own);
    let cost = |track: &Track| {
        let (square, reach) = (track.pos.distance_squared(pos), 5.0 + f64::from(track.age));
        if square < reach * reach {
            square + f64::from(track.age)
        } else {
            1e9 - f64::from(track.age)
        }
    };
    unseen
        .map(|(shirt, track)| (shirt, cost(track)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(shirt, _)| shirt)
}
