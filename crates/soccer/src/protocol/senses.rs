//! The insides of `sense_body` and `see`.

use std::fmt::Write;

use strum::IntoEnumIterator;

use super::list::Item;
use super::report::Teams;
use crate::server::{BodySense, Count, FLAGS, LINES, Seen, Side, Sight, Spotted, Stamina, View};

/// Nothing on the pitch is farther away.
const FARTHEST: f64 = 200.0;

pub(super) fn read_body(fields: &[Item<'_>]) -> Option<BodySense> {
    let field = |name| Item::field(fields, name);
    let [level, effort, reserve] = Item::numbers(field("stamina")?)?;
    let [speed, course] =
        Item::numbers(field("speed")?).filter(|it| (0.0..9.0).contains(&it[0]))?;
    let mut counts = [0; 12];
    for count in Count::iter() {
        let own = field(count.into())?;
        counts[count as usize] = Item::field(own, "count").unwrap_or(own).first()?.count()?;
    }
    let has_hit = |what| Item::field(field("collision").unwrap_or_default(), what).is_some();
    let frozen = Item::figure(field("tackle")?, "expires")?;
    Some(BodySense {
        speed,
        course,
        neck: Item::figure(fields, "head_angle")?,
        view: View::named(field("view_mode")?.get(1)?.word()?)?,
        stamina: Stamina { level, effort, recovery: 1.0, reserve },
        has_hit_ball: has_hit("ball"),
        has_hit_other: has_hit("player") || has_hit("post"),
        frozen: frozen.max(Item::figure(field("foul")?, "charged")?) as u32,
        counts,
    })
}

pub(super) fn write_body(sense: &BodySense) -> String {
    let BodySense { speed, course, neck, view, stamina, frozen, .. } = sense;
    let mut text = format!(
        "(view_mode high {}) (stamina {} {} {}) (speed {speed} {course}) (head_angle {neck})",
        view.name(),
        stamina.level,
        stamina.effort,
        stamina.reserve
    );
    for count in Count::iter() {
        let (name, times): (&str, _) = (count.into(), sense.counts[count as usize]);
        let _ = match count {
            Count::Tackle => write!(text, " (tackle (expires {frozen}) (count {times}))"),
            _ => write!(text, " ({name} {times})"),
        };
    }
    let collision = match (sense.has_hit_ball, sense.has_hit_other) {
        (false, false) => "none",
        (true, false) => "(ball)",
        (false, true) => "(player)",
        (true, true) => "(ball) (player)",
    };
    format!("{text} (collision {collision}) (foul (charged 0) (card none))")
}

/// A thing that cannot be read is left out.
pub(super) fn read_sight(things: &[Item<'_>], teams: Teams<'_>) -> Sight {
    let mut sight = Sight::default();
    for thing in things {
        read_thing(thing.items(), teams, &mut sight);
    }
    sight
}

fn read_thing(thing: &[Item<'_>], teams: Teams<'_>, sight: &mut Sight) -> Option<()> {
    let (name, figures) = thing.split_first()?;
    let (kind, rest) = name.split()?;
    let [distance, direction] =
        Item::numbers(figures).filter(|it| (0.0..FARTHEST).contains(&it[0]))?;
    let change = Item::numbers(&figures[2..]).map(|[receding, turning]| (receding, turning));
    let is_in_cone = kind.bytes().all(|letter| letter.is_ascii_lowercase());
    let seen = Seen { distance, direction, change, is_in_cone };
    match kind {
        "b" | "B" => sight.ball = Some(seen),
        "f" | "g" => {
            let words = || name.items().iter().map(Item::word);
            let flag = FLAGS.iter().position(|it| it.0.split(' ').map(Some).eq(words()))?;
            sight.flags.push((flag, Seen { change: None, ..seen }));
        }
        "l" => {
            let letter = rest.first()?.word()?;
            sight.lines.push((LINES.iter().position(|line| line.0 == letter)?, seen));
        }
        "p" | "P" => {
            let side_of = |team: &str| {
                let named = teams.iter().position(|&it| it == Some(team));
                Some(Side::BOTH[named.or_else(|| teams.iter().position(Option::is_none))?])
            };
            sight.players.push(Spotted {
                seen,
                side: rest.first().and_then(Item::word).and_then(side_of),
                shirt: rest.get(1).and_then(Item::shirt),
                is_goalie: rest.get(2).and_then(Item::word) == Some("goalie"),
                body: change.and(figures.get(4)).and_then(Item::number),
            });
        }
        _ => {}
    }
    Some(())
}

pub(super) fn write_sight(sight: &Sight, teams: Teams<'_>) -> String {
    let mut text = String::new();
    let mut put = |name: &str, seen: &Seen, body: Option<f64>| {
        let _ = write!(text, " (({name}) {} {}", seen.distance, seen.direction);
        let more = seen.change.into_iter().flat_map(<[f64; 2]>::from).chain(body).chain(body);
        more.for_each(|figure| _ = write!(text, " {figure}"));
        text.push(')');
    };
    sight.flags.iter().for_each(|(flag, seen)| put(&FLAGS[*flag].0, seen, None));
    sight.ball.iter().for_each(|seen| put(if seen.is_in_cone { "b" } else { "B" }, seen, None));
    for Spotted { seen, side, shirt, is_goalie, body } in &sight.players {
        let team = side.and_then(|side| teams[side as usize]).map(|team| format!("p \"{team}\""));
        let mut name = team.unwrap_or_else(|| "P".to_owned());
        name.extend(shirt.map(|shirt| format!(" {}", shirt + 1)));
        name.extend(is_goalie.then_some(" goalie"));
        put(&name, seen, *body);
    }
    sight.lines.iter().for_each(|(line, seen)| put(&format!("l {}", LINES[*line].0), seen, None));
    text
}
