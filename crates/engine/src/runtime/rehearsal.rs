//! The practice from which agents with few bits to speak in get their code.

use std::io;

use consa_mind::{Speech, code_for};

use crate::world::domain::Blueprint;

/// A rehearsal has at most this many frames in all, this many in one episode, and this many episodes.
const FRAMES: u32 = 3000;
const LONGEST: u32 = 1000;
const EPISODES: u64 = 30;

/// Gives a world its code, if it needs one and has none. `run` runs it from a seed for at most some
/// frames, and gives all that was said and how many frames that took. The seeds are the rehearsal's
/// own, so the code is the same for any agent, in any episode and any process.
pub(crate) fn rehearse(
    world: &Blueprint,
    run: impl Fn(u64, u32) -> io::Result<(Vec<Speech>, u32)>,
) -> io::Result<()> {
    let (library, mut result) = (&world.library, Ok(()));
    let mut practise = || {
        let (mut left, mut talk) = (FRAMES, Vec::new());
        for seed in (0..EPISODES).map(|episode| u64::MAX - episode) {
            let ran = run(seed, world.frames.min(LONGEST).min(left));
            let Ok((said, frames)) = ran.map_err(|error| result = Err(error)) else { break };
            talk.extend(said);
            left -= frames;
            if left == 0 || talk.is_empty() {
                break;
            }
        }
        code_for(library, &talk)
    };
    library.is_terse.then(|| library.code.get_or_init(&mut practise));
    result
}
