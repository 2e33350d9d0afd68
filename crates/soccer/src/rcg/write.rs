//! Writing a game log, in version 6.

use std::fmt::{self, Write};

use bevy_ecs::prelude::World;

use crate::Match;
use crate::server::{ELEVEN, Mode, Pitch, Side, state};

/// The parameters that readers draw the pitch by, and those of the one player type.
const SERVER: &str = "(ball_accel_max 2.7)(ball_decay 0.94)(ball_size 0.085)(ball_speed_max 3)(catchable_area_l 1.2)\
(catchable_area_w 1)(dash_power_rate 0.006)(goal_width 14.02)(kick_power_rate 0.027)(kickable_margin 0.7)(nr_extra_halfs 0)\
(nr_normal_halfs 2)(penalty_shoot_outs 0)(player_decay 0.4)(player_size 0.3)(player_speed_max 1.05)(simulator_step 100)\
(stamina_capacity 130600)(stamina_max 8000)(tackle_dist 2)(tackle_exponent 6)(tackle_width 1.25)(visible_distance 3)";
const PLAYER_TYPE: &str = "(player_speed_max 1.05)(stamina_inc_max 45)(player_decay 0.4)(inertia_moment 5)\
(dash_power_rate 0.006)(player_size 0.3)(kickable_margin 0.7)(kick_rand 0.1)(extra_stamina 50)(effort_max 1)(effort_min 0.6)\
(kick_power_rate 0.027)(foul_detect_probability 0.5)(catchable_area_l_stretch 1)";
const PLAYER_TYPES: u32 = 18;

/// A game log in the writing.
pub struct GameLog {
    /// The lines that it starts with, until they are written.
    opening: String,
    mode: Option<Mode>,
    goals: Option<[u32; 2]>,
}

/// A match after a cycle.
pub(crate) struct Scoresheet<'a> {
    pub(crate) pitch: &'a Pitch,
    pub(crate) mode: Mode,
    pub(crate) names: [Option<&'a str>; 2],
    pub(crate) goals: [u32; 2],
}

/// A number with at most some decimals, and no trailing zeros.
struct Figure(f64, i32);

impl GameLog {
    /// A log of the match in an episode's world. None if it is not soccer.
    pub fn begin(world: &World) -> Option<Self> {
        Some(Self::new(world.get_resource::<Match>()?.fixture.cycles))
    }

    pub(crate) fn new(cycles: u32) -> Self {
        let half = cycles.div_ceil(20);
        let types = (0..PLAYER_TYPES).map(|id| format!("(player_type (id {id}){PLAYER_TYPE})\n"));
        let opening = format!(
            "ULG6\n(server_param {SERVER}(half_time {half}))\n(player_param (allow_mult_default_type 1)(player_types {PLAYER_TYPES}))\n{}",
            types.collect::<String>()
        );
        Self { opening, mode: None, goals: None }
    }

    /// The lines for the cycle that has just run.
    pub fn cycle(&mut self, world: &World) -> String {
        let Match { fixture, pitch, referee, .. } = world.resource();
        let mode = if fixture.has_referee { pitch.mode } else { Mode::PlayOn };
        let names = fixture.squads.each_ref().map(|squad| squad.name.as_deref());
        self.lines(&Scoresheet { pitch, mode, names, goals: referee.goals })
    }

    pub(crate) fn lines(&mut self, sheet: &Scoresheet<'_>) -> String {
        let mut lines = std::mem::take(&mut self.opening);
        self.write(sheet, &mut lines).expect("a string takes any text");
        lines
    }

    fn write(&mut self, sheet: &Scoresheet<'_>, out: &mut String) -> fmt::Result {
        let &Scoresheet { pitch, mode, names, goals: goals @ [left, right] } = sheet;
        let (time, [home, away]) = (pitch.time, names.map(|name| name.unwrap_or("null")));
        if self.mode.replace(mode) != Some(mode) {
            writeln!(out, "(playmode {time} {mode})")?;
        }
        if self.goals.replace(goals) != Some(goals) {
            writeln!(out, "(team {time} {home} {away} {left} {right})")?;
        }
        // The server rounds to four decimals. Without noise there is more worth knowing.
        let decimals = if pitch.luck.is_some() { 4 } else { 6 };
        let motion = |mover: &crate::server::Mover| {
            let [x, y, vx, vy] = [mover.pos.x, mover.pos.y, mover.vel.x, mover.vel.y]
                .map(|value| Figure(value, decimals));
            format!("{x} {y} {vx} {vy}")
        };
        write!(out, "(show {time} ((b) {})", motion(&pitch.ball))?;
        for (index, player) in pitch.players.iter().enumerate() {
            let standing = [
                (player.is_goalie, state::GOALIE),
                (player.frozen > 0, state::TACKLE),
                (true, state::ACTIVE),
            ];
            let bits = standing
                .iter()
                .filter(|(holds, _)| *holds)
                .fold(player.state & 0xffff, |bits, (_, bit)| bits | bit);
            let bits = if player.is_active { format!("{bits:#x}") } else { "0".to_owned() };
            write!(
                out,
                " (({} {}) 0 {bits} {}",
                Side::of(index).letter(),
                index % ELEVEN + 1,
                motion(&player.mover)
            )?;
            let [body, neck] = [player.body, player.neck].map(|angle| Figure(angle, decimals - 1));
            let [effort, recovery] = [player.stamina.effort, player.stamina.recovery]
                .map(|share| Figure(share, decimals));
            let (level, reserve) =
                (Figure(player.stamina.level, 2), Figure(player.stamina.reserve, 0));
            write!(
                out,
                " {body} {neck} (v h {}) (fp 0 0) (s {level} {effort} {recovery} {reserve}) (c",
                player.view.width()
            )?;
            player.counts.iter().try_for_each(|count| write!(out, " {count}"))?;
            out.push_str("))");
        }
        out.push_str(")\n");
        if mode == Mode::TimeOver {
            // A run has no date, so the result is stamped with the epoch.
            writeln!(
                out,
                "(msg {time} 1 \"(result 197001010000 {home}_{left}-vs-{away}_{right})\")"
            )?;
            writeln!(out, "(team {time} {home} {away} {left} {right})")?;
        }
        Ok(())
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = libm::exp10(self.1.into());
        write!(f, "{}", (self.0 * scale).round() / scale + 0.0)
    }
}
