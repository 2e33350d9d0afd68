//! A squad in a game's own Bevy world: `cargo run --example squad --features bevy_0_20`.
//!
//! The game has its own components, sensors and skills. examples/squad.ron has the team's plan, and
//! the engine supplies all the talk. There is no window, so it runs in `Update`.

use bevy_app::{App, Startup, Update};
use bevy_ecs::prelude::{
    Commands, Component, Entity, IntoScheduleConfigs, MessageReader, Query, ResMut, Resource,
    Single, With,
};
use consa::bevy::{Agent, ConsaPlugin, ConsaSystems, Minds};
use consa::{Body, Error, Event, Term, World};

const SIGHT: f64 = 35.0;
const SPEED: f64 = 1.5;
/// When the turret hits a gunner, and when the last gunner arrives.
const AMBUSH: u32 = 100;
const REINFORCEMENT: u32 = 60;

#[derive(Component)]
struct Place([f64; 2]);

#[derive(Component)]
struct Turret {
    armour: u32,
}

/// Whether a soldier has been told of the turret, and of its wreck. Sensors report only changes.
#[derive(Component, Default)]
struct Eyes([bool; 2]);

#[derive(Resource, Default)]
struct Subtitles(Vec<String>);

fn soldier(name: &str) -> (Agent, Place, Eyes) {
    (Agent::named(name), Place([0.0, 0.0]), Eyes::default())
}

fn distance([x, y]: [f64; 2], [u, v]: [f64; 2]) -> f64 {
    ((x - u).powi(2) + (y - v).powi(2)).sqrt()
}

fn deploy(mut commands: Commands) {
    commands.spawn_batch(["spotter", "gunner1", "gunner2"].map(soldier));
    commands.spawn((Turret { armour: 150 }, Place([60.0, 10.0])));
}

/// Soldiers come and go as any entity does.
fn fortunes_of_war(
    mut commands: Commands,
    minds: Minds,
    mut soldiers: Query<(Entity, &Agent, &mut Body)>,
) {
    if minds.frame() == REINFORCEMENT {
        commands.spawn(soldier("gunner3"));
    } else if minds.frame() == AMBUSH {
        for (entity, agent, mut body) in &mut soldiers {
            if agent.name() == "gunner1" {
                commands.entity(entity).despawn();
            } else {
                body.perceive(Term::new("lost", ["gunner1".into()]));
            }
        }
    }
}

fn look(turret: Single<(&Turret, &Place)>, mut soldiers: Query<(&Place, &mut Eyes, &mut Body)>) {
    let (Turret { armour }, &Place(target)) = *turret;
    for (&Place(here), mut eyes, mut body) in &mut soldiers {
        body.place(here);
        let in_sight = distance(here, target) <= SIGHT;
        if in_sight && !std::mem::replace(&mut eyes.0[0], true) {
            body.keep_in_view(Term::new("spotted", ["turret".into(), target.into()]));
        }
        if in_sight && *armour == 0 && !std::mem::replace(&mut eyes.0[1], true) {
            body.perceive(Term::new("wrecked", ["turret".into()]));
        }
    }
}

/// Runs each action for one frame. One that the agent has given up is simply no longer listed.
fn obey(
    mut turret: Single<&mut Turret>,
    mut soldiers: Query<(&mut Place, &mut Body), With<Agent>>,
) {
    for (mut place, mut body) in &mut soldiers {
        for action in body.actions_mut() {
            match (action.term().name(), action.term().arg(0).and_then(|goal| goal.as_point())) {
                (Some("move_to"), Some(goal)) => {
                    let share = (SPEED / distance(place.0, goal)).min(1.0);
                    place.0 =
                        [0, 1].map(|axis| place.0[axis] + share * (goal[axis] - place.0[axis]));
                    if share == 1.0 {
                        action.succeed();
                    }
                }
                (Some("fire_at"), _) => turret.armour = turret.armour.saturating_sub(1),
                _ => action.fail("bad_order".into()),
            }
        }
    }
}

fn subtitle(
    mut events: MessageReader<Event>,
    mut errors: MessageReader<Error>,
    mut subtitles: ResMut<Subtitles>,
) {
    let lines = events.read().filter_map(|event| {
        Some(format!("{:4}  {}: {}", event.frame(), event.agent()?, event.speech()?))
    });
    subtitles.0.extend(lines.chain(errors.read().map(Error::to_string)));
}

fn play() -> Result<Vec<String>, Error> {
    let world = World::from_text("squad.ron", include_str!("squad.ron")).load()?;
    let mut app = App::new();
    app.add_plugins(ConsaPlugin::new(world).in_schedule(Update));
    app.init_resource::<Subtitles>().add_systems(Startup, deploy);
    app.add_systems(Update, (fortunes_of_war, look).chain().in_set(ConsaSystems::Sense));
    app.add_systems(Update, (obey, subtitle).in_set(ConsaSystems::Act));
    (0..400).for_each(|_| app.update());
    Ok(std::mem::take(&mut app.world_mut().resource_mut::<Subtitles>().0))
}

fn main() -> Result<(), Error> {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_squad_spreads_out_replaces_its_loss_and_wins() {
    let talk = play().unwrap().join("\n");
    for words in [
        "I propose that gunner2 moves",
        "gunner3: I am taking over as attacker",
        "The turret is wrecked",
    ] {
        assert!(talk.contains(words), "{words}\n{talk}");
    }
}
