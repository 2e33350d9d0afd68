//! A player's noisy, ageing picture of the match.

use super::ball::{Ball, LOST, Vantage};
use super::bearings::Bearings;
use super::crowd::{Track, Tracks, known, likeliest};
use super::gaze::{SECTORS, sectors};
use super::race::Race;
use crate::geometry::{Point, rough_unit, unit, wrap};
use crate::server::{
    BodySense, Command, Counts, ELEVEN, FELT, Mode, PLAYER, Penalty, Physique, Restart, Side,
    Sight, Stamina, View,
};

#[derive(Clone)]
pub(crate) struct Model {
    /// Its side, as the server has it.
    side: Side,
    /// The side whose goal it takes to be at -x. That is its own, but for a shoot-out.
    end: Side,
    pub(super) shirt: usize,
    pub(super) is_goalie: bool,
    pub(super) physique: Physique,
    /// The steps that it has felt.
    pub(super) now: u32,
    /// `Left` is the player's own side.
    pub(super) mode: Mode,
    /// The step in which the mode began.
    mode_since: u32,
    /// Its own side's, then the other's.
    pub(crate) goals: [u32; 2],
    /// The side at whose goal a shoot-out is, and how many turns the player's own side has had in it.
    pub(crate) shoot_out: Side,
    pub(super) penalties: usize,
    pub(super) pos: Point,
    doubt: f64,
    pub(super) vel: Point,
    pub(super) body: f64,
    pub(super) neck: f64,
    pub(super) view: View,
    pub(super) stamina: Stamina,
    /// The cycles until the half ends, and its stamina is restored.
    pub(super) until_rest: u32,
    pub(super) frozen: u32,
    counts: Counts,
    /// The cycles since the last sight.
    pub(super) blind_for: u32,
    /// How many sights it has had.
    pub(super) sights: u32,
    /// For each direction, the step in which it last looked that way.
    pub(super) looked: [u32; SECTORS],
    pub(super) ball: Ball,
    pub(super) race: Race,
    /// The touches that it has spent on setting up the kick in hand.
    pub(super) set_ups: u32,
    /// The step since which it has stood at a dead ball.
    pub(super) at_ball_since: u32,
    pub(super) mates: Tracks,
    pub(super) opponents: Tracks,
    /// The shirt of the other side's goalie.
    pub(super) their_goalie: usize,
    /// Whether its own side was the last seen with the ball.
    pub(super) has_possession: bool,
    /// Until when it leaves the ball alone, having taken a restart.
    barred_until: u32,
    /// With the mode in which it was given.
    pub(super) last_command: Option<(Command, Mode)>,
}

impl Model {
    pub(crate) fn new(side: Side, shirt: usize, is_goalie: bool) -> Self {
        Self {
            side,
            end: side,
            shirt,
            is_goalie,
            physique: Physique::STANDARD,
            now: 0,
            mode: Mode::BeforeKickOff,
            mode_since: 0,
            goals: [0; 2],
            shoot_out: Side::Left,
            penalties: 0,
            // The server starts a player beside the pitch, facing its right goal.
            pos: Point::new(-3.0 * (shirt + 1) as f64, -37.0 * side.sign()),
            doubt: 100.0,
            vel: Point::ZERO,
            body: if side == Side::Left { 0.0 } else { 180.0 },
            neck: 0.0,
            view: View::Normal,
            stamina: Stamina::default(),
            until_rest: 0,
            frozen: 0,
            counts: Counts::default(),
            blind_for: 0,
            sights: 0,
            looked: [0; SECTORS],
            ball: Ball::UNKNOWN,
            race: Race::default(),
            set_ups: 0,
            at_ball_since: 0,
            mates: [Track::UNKNOWN; ELEVEN],
            opponents: [Track::UNKNOWN; ELEVEN],
            their_goalie: 0,
            has_possession: false,
            barred_until: 0,
            last_command: None,
        }
    }

    /// A place in its picture, as its own side sees the pitch.
    fn outwardly(&self, place: Point) -> Point {
        place * self.end.seen_by(self.side).sign()
    }

    /// Where it takes the ball to be, if it knows.
    pub(crate) fn seen_ball(&self) -> Option<Point> {
        self.knows_ball().then(|| self.outwardly(self.ball.pos))
    }

    /// Where it takes a player to be, if it has lately seen that one.
    pub(crate) fn seen_player(&self, is_mate: bool, shirt: usize) -> Option<Point> {
        let track = if is_mate { &self.mates[shirt] } else { &self.opponents[shirt] };
        let is_itself = is_mate && shirt == self.shirt;
        let place = if is_itself { Some(self.pos) } else { track.is_known().then_some(track.pos) };
        place.map(|place| self.outwardly(place))
    }

    /// Where it takes its body and its neck to point, and the width of its view.
    pub(crate) fn stance(&self) -> (f64, f64, View) {
        (self.body + if self.end == self.side { 0.0 } else { 180.0 }, self.neck, self.view)
    }

    pub(crate) fn expects_sight(&self) -> bool {
        self.blind_for >= self.view as u32
    }

    /// Moves the picture on by a step, and by the player's own last command.
    pub(crate) fn feel(&mut self, sense: &BodySense) {
        let was_obeyed = |(command, _): &(Command, Mode)| {
            sense.counts[command.count() as usize] != self.counts[command.count() as usize]
        };
        match self.last_command.take().filter(was_obeyed) {
            Some((Command::Turn(moment), _)) => {
                let turn = moment.clamp(-180.0, 180.0) / self.physique.stiffness(self.vel);
                self.body = wrap(self.body + turn);
                self.doubt += 0.002 * turn.abs() * self.vel.length();
            }
            Some((Command::Move(place), _)) => (self.pos, self.doubt) = (place, 1.0),
            Some((Command::Catch(_), _)) => (self.ball.vel, self.doubt) = (Point::ZERO, 1.0),
            Some((Command::Kick { power, direction }, mode)) => {
                self.ball.push(unit(self.body + direction) * power * self.kick_rate());
                self.has_possession = true;
                if matches!(mode, Mode::Restart(..)) {
                    self.barred_until = self.now + 25;
                }
            }
            _ => {}
        }
        (self.now, self.blind_for) = (self.now + 1, self.blind_for + 1);
        (self.neck, self.view, self.stamina) = (sense.neck, sense.view, sense.stamina);
        (self.frozen, self.counts) = (sense.frozen, sense.counts);
        self.vel = unit(self.body + self.neck + sense.course) * sense.speed;
        // A collision turns a velocity about, and leaves a tenth of it.
        let has_collided = sense.has_hit_ball || sense.has_hit_other;
        self.pos += self.vel / self.physique.decay * if has_collided { -5.0 } else { 1.0 };
        self.doubt += if has_collided { 0.4 } else { 0.004 + 0.03 * sense.speed };
        self.ball.roll();
        if sense.has_hit_ball {
            self.ball.bump(self.pos);
        }
        self.mates.iter_mut().chain(&mut self.opponents).for_each(Track::drift);
    }

    /// Takes in the type of one of its side.
    pub(crate) fn retype(&mut self, shirt: usize, physique: Physique) {
        self.mates[shirt].pace = physique.pace().min(PLAYER.max_speed);
        if shirt == self.shirt {
            self.physique = physique;
        }
    }

    /// Takes in the mode, as the server calls it.
    pub(crate) fn hear_referee(&mut self, mode: Mode) {
        let mode = mode.seen_by(self.side);
        if mode == self.mode {
            return;
        }
        (self.mode, self.mode_since) = (mode, self.now);
        if !self.is_live() {
            (self.ball.vel, self.barred_until) = (Point::ZERO, 0);
        }
        match mode {
            Mode::BeforeKickOff | Mode::Goal(_) => self.ball = Ball::at_rest(Point::ZERO),
            Mode::Restart(_, side) => self.has_possession = side == Side::Left,
            // Both sides shoot at one goal, so for one of the two turns a player turns its picture about.
            Mode::Penalty(Penalty::Setup, side) => {
                let is_taking = side == Side::Left;
                let end = if is_taking { self.shoot_out.other() } else { self.shoot_out };
                if std::mem::replace(&mut self.end, end) != end {
                    (self.pos, self.vel, self.body) =
                        (-self.pos, -self.vel, wrap(self.body + 180.0));
                }
                self.mates.iter_mut().chain(&mut self.opponents).for_each(|it| it.age = LOST);
                self.ball = Ball::at_rest(Point::new(10.0 * side.sign(), 0.0));
                self.has_possession = is_taking;
                self.penalties += usize::from(is_taking);
            }
            _ => {}
        }
    }

    /// Takes in what it sees in the step that it has last felt.
    pub(crate) fn look(&mut self, sight: &Sight) {
        (self.blind_for, self.sights) = (0, self.sights + 1);
        let reckoned = Bearings { pos: self.pos, doubt: self.doubt, face: self.body + self.neck };
        let Bearings { pos, doubt, face } = reckoned.corrected(sight, self.end);
        // The ball at its feet is known by where it lies from the player.
        if self.ball_distance() < FELT && pos.distance(self.pos) < 1.0 {
            self.ball.pos += pos - self.pos;
        }
        self.vel = self.vel.rotate(unit(face - reckoned.face));
        (self.pos, self.doubt, self.body) = (pos, doubt, wrap(face - self.neck));

        sectors(face, self.view).for_each(|sector| self.looked[sector] = self.now);
        let (ahead, vel, spread) = (unit(face), self.vel, self.view.spread() + 0.1);
        let vantage =
            |direction| Vantage { pos, vel, outward: ahead.rotate(rough_unit(direction)) };
        let is_missed = |place: Point| {
            let (offset, along) = (place - pos, (place - pos).dot(ahead));
            (along > FELT) & (along * along > spread * spread * offset.length_squared())
        };
        match &sight.ball {
            _ if matches!(self.mode, Mode::BeforeKickOff | Mode::Goal(_)) => self.ball.age = 0,
            Some(seen) => self.ball.see(seen, vantage(seen.direction)),
            None if is_missed(self.ball.pos) || self.ball_distance() < FELT - 0.5 => {
                self.ball.age = LOST
            }
            None => {}
        }
        if !self.is_live() && !matches!(self.mode, Mode::Restart(Restart::GoalKick, _)) {
            self.ball.vel = Point::ZERO;
        }

        // Those who are named come first, so that the rest are matched with what tracks are left.
        for is_named in [true, false] {
            for spotted in sight.players.iter().filter(|it| it.shirt.is_some() == is_named) {
                let track = Track::of(spotted, vantage(spotted.seen.direction), face);
                let is_mate = spotted.side.map(|side| side == self.side);
                self.place(track, is_mate, spotted.shirt);
                if let (Some(false), Some(shirt), true) =
                    (is_mate, spotted.shirt, spotted.is_goalie)
                {
                    self.their_goalie = shirt;
                }
            }
        }
        let tracks = self.mates.iter_mut().chain(&mut self.opponents);
        tracks.filter(|it| it.age > 0 && is_missed(it.pos)).for_each(|it| it.age = LOST);
        self.judge_possession();
    }

    fn place(&mut self, track: Track, is_mate: Option<bool>, shirt: Option<usize>) {
        let seen = (track.pos, track.pos.distance(self.pos));
        let mate = || likeliest(&self.mates, seen, Some(self.shirt));
        let opponent = || likeliest(&self.opponents, seen, None);
        // One who is only felt is an opponent, unless a teammate was thereabouts.
        let is_mate = is_mate.unwrap_or_else(|| {
            mate().is_some_and(|it| it.1 < opponent().map_or(1e3, |other| other.1.min(1e3)))
        });
        let shirt = shirt.or_else(|| Some(if is_mate { mate() } else { opponent() }?.0));
        if let Some(shirt) = shirt.filter(|&shirt| !is_mate || shirt != self.shirt) {
            let held = &mut (if is_mate { &mut self.mates } else { &mut self.opponents })[shirt];
            *held = Track { pace: held.pace, ..track };
        }
    }

    fn judge_possession(&mut self) {
        let reach = Physique::STANDARD.reach() + 0.5 + 0.03 * self.ball_distance();
        let is_at_ball = |track: &Track| {
            track.age == 0 && track.pos.distance_squared(self.ball.pos) < reach * reach
        };
        let (ours, theirs) =
            (self.mates.iter().any(is_at_ball), self.opponents.iter().any(is_at_ball));
        if self.ball.age == 0 && self.mode == Mode::PlayOn && (ours || theirs) {
            self.has_possession = !theirs;
        }
    }

    /// Works out what its skills go by, once it has had all of a step's reports, at a time in a match of so many cycles.
    pub(crate) fn take_stock(&mut self, time: u32, cycles: u32) {
        let half = cycles.div_ceil(2).max(1);
        self.until_rest = half - time % half;
        self.race = self.run_race();
        if self.is_live() || self.ball_distance() > self.physique.reach() {
            self.at_ball_since = self.now;
        }
    }

    pub(super) fn facing(&self) -> Point {
        rough_unit(self.body)
    }

    /// The steps that the mode has lasted.
    pub(super) fn mode_age(&self) -> u32 {
        self.now - self.mode_since
    }

    /// Whether the ball is in play.
    pub(super) fn is_live(&self) -> bool {
        matches!(self.mode, Mode::PlayOn | Mode::Penalty(Penalty::Taken, _))
    }

    pub(super) fn ball_distance(&self) -> f64 {
        self.pos.distance(self.ball.pos)
    }

    pub(super) fn knows_ball(&self) -> bool {
        self.ball.age < 12
    }

    /// The acceleration that each unit of a kick's power would give the ball.
    pub(super) fn kick_rate(&self) -> f64 {
        let share = self.physique.kick_share(self.ball.pos - self.pos, self.body);
        self.physique.kick_rate * share.clamp(0.5, 1.0)
    }

    /// In a shoot-out, whether it is the one to shoot or to save. Shirts shoot from the highest down.
    pub(super) fn is_in_duel(&self) -> bool {
        match self.mode {
            Mode::Penalty(_, Side::Left) => (self.shirt + self.penalties).is_multiple_of(ELEVEN),
            _ => self.is_goalie,
        }
    }

    /// Whether the mode lets it play the ball.
    pub(super) fn may_play(&self) -> bool {
        match self.mode {
            Mode::Penalty(Penalty::Ready, Side::Left) | Mode::Penalty(Penalty::Taken, _) => {
                self.is_in_duel()
            }
            Mode::PlayOn | Mode::Restart(_, Side::Left) => self.now >= self.barred_until,
            _ => false,
        }
    }

    pub(super) fn can_kick(&self) -> bool {
        let doubt = if self.ball.age == 0 { 0.05 } else { 0.1 };
        let is_near = self.ball_distance() < self.physique.reach() - doubt;
        self.ball.age < 4 && is_near && self.may_play() && self.frozen == 0
    }

    /// The x beyond which a teammate would be offside.
    pub(super) fn offside_line(&self) -> f64 {
        // A goalie who is not in sight is taken to be in goal.
        let outfield = known(&self.opponents).filter(|(shirt, track)| {
            *shirt != self.their_goalie && (track.pos.x < 46.0 || track.pos.y.abs() > 8.0)
        });
        outfield.map(|(_, track)| track.pos.x).fold(self.ball.pos.x.max(0.0), f64::max)
    }
}
