//! Which of a sweep's runs are one process's.

use std::str::FromStr;

use super::Manifest;

/// `I/N`: one of several processes' shares of a sweep, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub(super) index: u64,
    pub(super) count: u64,
}

impl Shard {
    /// The shares turn with each seed, so that every shard has some of every point.
    pub(super) fn has(self, run: u64, manifest: &Manifest) -> bool {
        let (seed, point) = manifest.locate(run);
        (seed - 1 + point) % self.count == self.index - 1
    }

    pub(super) fn size(self, manifest: &Manifest) -> u64 {
        let (Self { index, count }, points, seeds) = (self, manifest.points(), manifest.seeds);
        // Any `count` seeds in a row give it each point once.
        let for_seed =
            |seed: u64| (points + count - 1 - (index - 1 + count - seed) % count) / count;
        seeds / count * points + (0..seeds % count).map(for_seed).sum::<u64>()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = parts.map(|(index, count)| Self { index, count });
        shard
            .filter(|it| (1..=it.count).contains(&it.index) && it.count <= 1_000_000)
            .ok_or("write I/N, with I from 1 to N, as in 2/8")
    }
}
