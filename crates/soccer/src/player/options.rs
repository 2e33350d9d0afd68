//! What could be done with the ball, for a world's rules to choose from.

use consa_logic::{Sym, Term, term};

use super::kicks::best_by;
use super::model::Model;
use super::passes::{HOPELESS, Pass};
use crate::geometry::{GOAL, Point, rough_bearing, tenths, whole, wrap};
use crate::server::{Mode, Restart};

/// From farther than this, a shot is no option.
const SHOOTING_RANGE: f64 = 38.0;
/// For each teammate, the pass that gains most is listed among those with each of these margins.
const MARGINS: [f64; 2] = [0.2, 1.2];
/// The taker of a restart may wait this many cycles for something better.
const LONGEST_WAIT: u32 = 60;

impl Model {
    /// As a list. Figures are in metres, to a tenth. `names` are its side's, by shirt.
    pub(super) fn options(&self, names: &[Sym]) -> Term {
        let (range, mut options) = (self.ball.pos.distance(GOAL), Vec::new());
        let mut offer = |action: Term, target: Point, margin: f64| {
            let (gain, room) = (range - target.distance(GOAL), self.room_at(target));
            options.push(term!("option", action, tenths(gain), tenths(margin), tenths(room)));
        };
        if range < SHOOTING_RANGE
            && !matches!(self.mode, Mode::Restart(Restart::IndirectFreeKick, _))
        {
            let shot = self.shot();
            offer(term!("shoot"), shot.target, shot.margin);
        }
        let passes = self.passes();
        for (mate, &name) in names.iter().enumerate() {
            let Some(plain) = Self::pass_among(&passes, mate) else { continue };
            offer(term!("pass", name), plain.aim.target, plain.aim.margin);
            let mut listed = plain.aim.vel;
            for least in MARGINS {
                let safe = passes.iter().filter(|it| it.mate == mate && it.aim.margin > least);
                let Some(&Pass { direction, aim, .. }) =
                    best_by(safe, |it| -it.aim.target.distance(GOAL))
                else {
                    continue;
                };
                if ![std::mem::replace(&mut listed, aim.vel), plain.aim.vel].contains(&aim.vel) {
                    let speed = (aim.vel.length() * 100.0).floor() / 100.0;
                    offer(term!("lead", name, direction, speed), aim.target, aim.margin);
                }
            }
        }
        let is_restart = matches!(self.mode, Mode::Restart(..));
        if !is_restart {
            // The way that it faces takes no turn.
            let goalward = rough_bearing(GOAL - self.pos);
            let turned = (-5..=5).map(|step| goalward + 24.0 * f64::from(step));
            let ways = turned.filter(|way| wrap(way - self.body).abs() > 12.0).chain([self.body]);
            for way in ways.map(|way| whole(wrap(way))) {
                let carry = self.dribble(way);
                (carry.margin > HOPELESS)
                    .then(|| offer(term!("dribble", way), carry.target, carry.margin));
            }
        }
        if self.is_live() || is_restart && self.mode_age() < LONGEST_WAIT {
            offer(term!("shield"), self.ball.pos, self.shield().margin);
        }
        Term::list(options)
    }
}
