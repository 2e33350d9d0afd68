//! Keys that are the same on every machine.

/// A key for one part of what `key` stands for.
pub(crate) fn mix(key: u64, part: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&part.to_le_bytes(), key)
}
