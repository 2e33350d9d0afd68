//! The two systems that join the server to the players, and the players to their minds.

use bevy_ecs::prelude::*;
use consa_engine::{
    Agents, Log, Luck, Neighbours, Percept, Percepts, Position, Roles, Setup, Skills,
};
use consa_logic::{Strength, Term, term};

use crate::player::perform;
use crate::server::{Call, ELEVEN, Mode, Orders, Side, Sight};
use crate::{Match, Outlook, place};

pub(crate) fn sense(
    (agents, log, setup, luck): (Res<Agents>, Res<Log>, Res<Setup>, Res<Luck>),
    mut game: ResMut<Match>,
    mut players: Query<(&mut Outlook, &mut Percepts, &mut Neighbours, &Roles)>,
    // Only a buffer: it carries nothing from one sight to the next.
    mut sight: Local<Sight>,
) {
    let Match { fixture, pitch, referee, .. } = &mut *game;
    pitch.luck = fixture.has_noise.then_some(*luck);
    let gone = fixture
        .players()
        .filter(|&(index, agent)| pitch.players[index].is_active && !agents.is_alive(agent));
    let gone: Vec<usize> = gone.map(|(index, _)| index).collect();
    gone.iter().for_each(|&index| pitch.bench(index));
    // The whistle is heard in the last cycle, so that plans end within the match.
    let mode = if pitch.time + 1 >= fixture.cycles && fixture.has_referee {
        Mode::TimeOver
    } else {
        pitch.mode
    };
    for (index, agent) in fixture.players().filter(|&(_, agent)| agents.is_alive(agent)) {
        let Ok((mut outlook, mut percepts, mut neighbours, roles)) =
            players.get_mut(agents.entity(agent))
        else {
            continue;
        };
        let (Outlook { model, reported }, side) = (&mut *outlook, Side::of(index));
        model.feel(&pitch.sense_body(index));
        model.hear_referee(mode);
        model.goals = [side, side.other()].map(|it| referee.goals[it as usize]);
        if pitch.see(index, &mut sight) {
            model.look(&sight);
        }
        model.take_stock(pitch.time, fixture.cycles);
        reported.update(model, &fixture.senses(&setup, side, log.now), &mut percepts.0);
        // The referee tells everyone of a player who is taken off.
        let losses = gone.iter().map(|&other| term!("lost", fixture.name(other)));
        percepts.0.extend(losses.map(|loss| Percept::in_view(loss, Strength::High, log.now)));
        if let Some(near) = model.neighbours(roles.0.reach()) {
            neighbours.0.clear();
            neighbours.0.extend(
                near.filter_map(|(shirt, distance)| Some((fixture.agent(side, shirt)?, distance))),
            );
        }
    }
}

pub(crate) fn play(
    (agents, luck): (Res<Agents>, Res<Luck>),
    (mut game, mut log): (ResMut<Match>, ResMut<Log>),
    mut players: Query<(&mut Outlook, &mut Skills, &mut Position)>,
) {
    let Match { fixture, pitch, referee, .. } = &mut *game;
    pitch.luck = fixture.has_noise.then_some(*luck);
    let mut orders = [Orders::default(); 2 * ELEVEN];
    for (index, agent) in fixture.players().filter(|&(_, agent)| agents.is_alive(agent)) {
        let Ok((mut outlook, mut skills, _)) = players.get_mut(agents.entity(agent)) else {
            continue;
        };
        let names = &fixture.squads[Side::of(index) as usize].names;
        let ended;
        (orders[index], ended) =
            perform(&mut outlook.model, skills.0.iter().map(|it| &it.action), names);
        if let Some((at, result)) = ended {
            let skill = &mut skills.0[at];
            skill.finish(result.map(|()| skill.action.clone()), agents.name(agent), &mut log);
        }
    }
    pitch.step(&orders);
    let mut calls = Vec::new();
    if fixture.has_referee {
        referee.rule(pitch, &mut calls);
    }
    for call in calls {
        let name = |player: usize| fixture.name(player);
        let fact = match call {
            Call::Goal(side, toucher) => {
                let scorer = toucher.map_or(term!("nobody"), |player| name(player).into());
                term!("goal", side.term(), scorer, referee.goals[0], referee.goals[1])
            }
            Call::Catch(goalie) => term!("caught", name(goalie)),
            Call::Foul(kind, player) => {
                term!("foul", Term::atom(Mode::Foul(kind, Side::Left).name().0), name(player))
            }
            Call::HalfTime => term!("half_time", referee.goals[0], referee.goals[1]),
            Call::DropBall => term!("drop_ball"),
        };
        log.happened(fact);
    }
    if pitch.time >= fixture.cycles {
        pitch.mode = Mode::TimeOver;
        log.happened(match fixture.has_referee {
            true => term!("full_time", referee.goals[0], referee.goals[1]),
            false => term!(
                "finished",
                Term::list(
                    pitch.active().map(|(_, player)| place(player.mover.pos)).collect::<Vec<_>>()
                ),
                place(pitch.ball.pos)
            ),
        });
    }
    for (index, agent) in fixture.players() {
        if let Ok((.., mut position)) = players.get_mut(agents.entity(agent)) {
            position.0 = pitch.players[index].mover.pos.into();
        }
    }
}
