//! Parting whatever overlaps at the end of a cycle. A fast ball passes through a player.

use super::{BALL, ELEVEN, Mode, PLAYER, Pitch, state};
use crate::geometry::{Point, unit};

const MAX_PASSES: u32 = 10;
/// The ball's place among the objects.
const THE_BALL: usize = 2 * ELEVEN;

impl Pitch {
    pub(super) fn collide(&mut self) {
        let mut places: Vec<(usize, Point)> = Vec::with_capacity(THE_BALL + 1);
        places.extend(self.active().map(|(index, player)| (index, player.mover.pos)));
        places.extend(self.catcher.is_none().then_some((THE_BALL, self.ball.pos)));
        let mut bumps = [0; THE_BALL + 1];
        for pass in 0..MAX_PASSES {
            let pushes = self.pushes(&places, &mut bumps, pass);
            if pushes.is_empty() {
                break;
            }
            // One that overlaps several goes to the mean of where each would put it.
            for (object, place) in &mut places {
                let own = || pushes.iter().filter(|push| push.0 == *object).map(|push| push.1);
                if own().next().is_some() {
                    *place = own().sum::<Point>() / own().count() as f64;
                }
            }
        }
        for (object, place) in places.into_iter().filter(|&(object, _)| bumps[object] != 0) {
            let mover = match self.players.get_mut(object) {
                Some(player) => {
                    player.state |= bumps[object];
                    &mut player.mover
                }
                None => &mut self.ball,
            };
            (mover.pos, mover.vel) = (place, mover.vel * -0.1);
        }
    }

    /// Where each of an overlapping pair would go to be just touching.
    fn pushes(
        &self,
        places: &[(usize, Point)],
        bumps: &mut [u32],
        pass: u32,
    ) -> Vec<(usize, Point)> {
        let mut pushes = Vec::new();
        for (position, &(a, here)) in places.iter().enumerate() {
            for &(b, there) in &places[position + 1..] {
                let contact =
                    PLAYER.radius + if b == THE_BALL { BALL.radius } else { PLAYER.radius };
                if here.distance_squared(there) >= contact * contact {
                    continue;
                }
                let any_way = || unit(360.0 * self.dice().uniform(a, 5, pass));
                let apart =
                    (here - there).try_normalize().unwrap_or_else(any_way) * (contact + 1e-10);
                // A dead ball stays on its spot.
                let is_dead = b == THE_BALL && self.mode != Mode::PlayOn;
                let second = if is_dead { there } else { here.midpoint(there) - apart / 2.0 };
                pushes.extend([(a, second + apart), (b, second)]);
                let bump =
                    if b == THE_BALL { state::BALL_COLLISION } else { state::PLAYER_COLLISION };
                bumps[a] |= bump;
                bumps[b] |= bump;
            }
        }
        pushes
    }
}
