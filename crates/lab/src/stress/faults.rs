//! Drawing an episode's faults, aimed at the moments and the messages that matter in its world.

use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Event, What};
use consa_load::{Fault, Happening, Noise};
use consa_logic::{Origin, Sym, Term, modal};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::Kind;
use crate::bench::Spare;

/// The most faults in one episode. Shrinking tries every subset of them.
const MOST: usize = 6;
/// How many moments, utterances and percepts are kept to choose from.
const SAMPLE: usize = 2048;

/// What happens in a world when nothing is done to it.
pub(super) struct Targets {
    /// How long it runs.
    pub(super) frames: u32,
    agents: Vec<Sym>,
    /// The frames in which anyone speaks or begins an action, with who.
    moments: Sample<(u32, Sym)>,
    /// Each utterance's frame, speaker and act.
    talk: Sample<(u32, Sym, Sym)>,
    percepts: Sample<(Sym, Term)>,
}

/// A fair sample of a stream (Vitter's algorithm R).
struct Sample<T> {
    kept: Vec<T>,
    seen: u64,
    random: Pcg32,
}

impl<T> Sample<T> {
    fn new() -> Self {
        Self { kept: Vec::new(), seen: 0, random: Pcg32::seed_from_u64(0) }
    }

    fn offer(&mut self, item: T) {
        self.seen += 1;
        if self.kept.len() < SAMPLE {
            self.kept.push(item);
        } else if let Some(old) = self.kept.get_mut(self.random.random_range(0..self.seen) as usize)
        {
            *old = item;
        }
    }
}

impl Targets {
    pub(super) fn of(world: &Arc<Blueprint>, frames: u32, spare: &mut Spare) -> Self {
        let agents = world.library.roster.names().to_vec();
        let mut targets = Self {
            frames: 0,
            agents,
            moments: Sample::new(),
            talk: Sample::new(),
            percepts: Sample::new(),
        };
        // If the world stops with an error, the trials will meet it too.
        let _ = spare.with_episode(
            world,
            world.seeds.start,
            frames,
            |episode: &mut Episode, _: &mut _| -> Result<_, consa_load::Report> {
                while episode.ending().is_none() {
                    targets.frames += 1;
                    episode.step()?;
                    episode.events().iter().for_each(|event| targets.take(event));
                }
                Ok(())
            },
        );
        targets
    }

    fn take(&mut self, event: &Event) {
        let (Some(agent), frame) = (event.agent, event.frame.0) else { return };
        match &event.what {
            What::Said { utterance, .. } => {
                self.moments.offer((frame, agent));
                self.talk.offer((frame, agent, utterance.name()));
            }
            What::Started { .. } => self.moments.offer((frame, agent)),
            What::Believed(belief)
                if belief.origin == Origin::Perceived && belief.fact.is_ground() =>
            {
                self.percepts.offer((agent, belief.fact.clone()))
            }
            _ => {}
        }
    }

    /// The faults for a seed, in the order of their frames.
    pub(super) fn draw(&self, seed: u64, kinds: &[Kind]) -> Vec<(Kind, Fault)> {
        let random = &mut Pcg32::seed_from_u64(seed);
        // Each episode leaves some kinds out, so that the rest meet each other more often
        // (Groce and others, "Swarm Testing", 2012).
        let possible: Vec<Kind> = kinds
            .iter()
            .copied()
            .filter(|&kind| kind != Kind::Percept || !self.percepts.kept.is_empty())
            .collect();
        let swarm: Vec<Kind> =
            possible.iter().copied().filter(|_| random.random_bool(0.5)).collect();
        let kinds = if swarm.is_empty() { possible } else { swarm };
        let mut faults: Vec<(Kind, Fault)> = Vec::new();
        for _ in 0..random.random_range(1..=MOST as u32) {
            let (Some(&kind), Some(&anyone)) = (kinds.choose(random), self.agents.choose(random))
            else {
                break;
            };
            let (busy, actor) = self.moments.kept.choose(random).copied().unwrap_or((1, anyone));
            // Half of the later faults strike while the team is coping with the one before.
            let at = match faults.last() {
                Some((_, last)) if random.random_bool(0.5) => last.at + spell(random, 160) - 1,
                _ => (busy + random.random_range(0..4)).saturating_sub(1).max(1),
            };
            let victim = if random.random_bool(0.5) { actor } else { anyone };
            faults.push((kind, self.fault(kind, at, victim, random)));
        }
        faults.sort_by_key(|(_, fault)| fault.at);
        faults
    }

    fn fault(&self, kind: Kind, at: u32, victim: Sym, random: &mut Pcg32) -> Fault {
        let frames = spell(random, 300);
        let chance = f64::from(random.random_range(1..=9u32)) / 10.0;
        let happens = match kind {
            Kind::Loss => match self.talk.kept.choose(random).filter(|_| random.random_bool(0.5)) {
                Some(&(said_at, speaker, act)) => {
                    let patterns = [Some(speaker.into()), None, Some(act.into()), None];
                    return Fault {
                        at: said_at,
                        happens: Happening::Drop(patterns, spell(random, 64)),
                    };
                }
                None => Happening::Noise(frames, Noise { loss: chance, ..Noise::NONE }),
            },
            Kind::Duplication => {
                Happening::Noise(frames, Noise { duplicate: chance, ..Noise::NONE })
            }
            Kind::Reordering => Happening::Noise(
                frames,
                Noise { delay: random.random_range(2..=12), ..Noise::NONE },
            ),
            Kind::Partition if random.random_bool(0.2) => Happening::Jam(frames, None),
            Kind::Partition => {
                let count = spell(random, self.agents.len().min(16) as u32) - 1;
                let mut side: Vec<Sym> = (0..count)
                    .filter_map(|_| self.agents.choose(random).copied())
                    .chain([victim])
                    .collect();
                side.sort();
                side.dedup();
                Happening::Partition(Term::list(side.into_iter().map(Term::from)), frames)
            }
            Kind::Crash => Happening::Destroy(victim.into()),
            Kind::Panic => Happening::Panic(victim.into(), random.random_range(1..=3)),
            Kind::Percept => {
                let (seer, fact) =
                    self.percepts.kept.choose(random).expect("the kind needs percepts");
                let who = if random.random_bool(0.5) { *seer } else { victim };
                let fact =
                    if random.random_bool(0.5) { modal::contrary(fact) } else { fact.clone() };
                Happening::Perceive(who.into(), fact)
            }
        };
        Fault { at, happens }
    }
}

/// A number from 1 to `most`, as likely to fall between 1 and 10 as between 10 and 100.
fn spell(random: &mut Pcg32, most: u32) -> u32 {
    (libm::pow(f64::from(most) + 1.0, random.random()) as u32).clamp(1, most)
}
