//! The user's options for `sbatch`, some of which cannot go to both jobs as they are.

use std::collections::{BTreeMap, VecDeque};

use super::Failure;

/// The options that need care, by letter and name.
const KNOWN: [(char, &str); 6] = [
    ('a', "array"),
    ('D', "chdir"),
    ('e', "error"),
    ('o', "output"),
    ('Q', "quiet"),
    ('W', "wait"),
];
/// The letters that take no value, so that another may follow in the same word.
const SWITCHES: [char; 8] = ['h', 'H', 'O', 'Q', 's', 'v', 'V', 'W'];
/// The variables that `sbatch` would take for some of those options.
pub(super) const VARIABLES: [(&str, &str); 4] = [
    ("SBATCH_ARRAY_INX", "array"),
    ("SBATCH_ERROR", "error"),
    ("SBATCH_OUTPUT", "output"),
    ("SBATCH_WAIT", "wait"),
];
const DEFAULT_SHARDS: u64 = 16;
pub(crate) const MAX_SHARDS: u64 = 100_000;

/// What `--sbatch`, `--shards` and the environment ask for. `--quiet` is left out, since it would
/// keep `sbatch` from giving a job's id.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Options {
    pub(super) shards: u64,
    /// The most tasks that may run at once.
    pub(super) throttle: Option<u32>,
    pub(super) chdir: Option<String>,
    pub(super) output: Option<String>,
    pub(super) error: Option<String>,
    pub(super) waits: bool,
    /// The words that go to both jobs.
    pub(super) rest: Vec<String>,
}

impl Options {
    pub(crate) fn new(texts: &[String], shards: Option<u64>) -> Result<Self, Failure> {
        let inherited = VARIABLES.iter().filter_map(|(variable, name)| {
            Some(format!("--{name}={}", std::env::var(variable).ok()?))
        });
        let mut words: VecDeque<String> = inherited.collect();
        for text in texts {
            words.extend(shlex::split(text).ok_or_else(|| {
                Failure::bad_input(format!("error: `--sbatch {text}` has an unclosed quote"))
            })?);
        }
        Self::read(words, shards).map_err(Failure::BadInput)
    }

    fn read(mut words: VecDeque<String>, shards: Option<u64>) -> Result<Self, String> {
        let (mut given, mut rest) = (BTreeMap::new(), Vec::new());
        while let Some(mut word) = words.pop_front() {
            let letters = word.strip_prefix('-').and_then(|word| word.strip_prefix(SWITCHES));
            if let Some(letters) = letters.filter(|letters| !letters.is_empty()) {
                words.push_front(format!("-{letters}"));
                word.truncate(2);
            }
            match recognise(&word) {
                None => rest.push(word),
                Some(((letter, name), attached)) => {
                    let value = match attached {
                        _ if SWITCHES.contains(&letter) => Some(String::new()),
                        None => words.pop_front(),
                        attached => attached.map(String::from),
                    };
                    let lacking = || format!("error: sbatch's `--{name}` needs a value");
                    given.insert(name, value.ok_or_else(lacking)?);
                }
            }
        }
        let (shards, throttle) = match given.remove("array") {
            None => (shards.unwrap_or(DEFAULT_SHARDS), None),
            Some(array) => read_array(&array, shards).ok_or_else(|| {
                let count = shards.map_or_else(|| "N".to_owned(), |shards| shards.to_string());
                format!(
                    "error: sbatch's `--array={array}` is not one task for each shard\n  \
                     help: write `--array=1-{count}`, and add `%4` to run at most 4 at once"
                )
            })?,
        };
        let [chdir, output, error] = ["chdir", "output", "error"].map(|name| given.remove(name));
        Ok(Self { shards, throttle, chdir, output, error, waits: given.contains_key("wait"), rest })
    }
}

/// The known option that a word starts, and any value in the same word. As for `getopt_long`, a
/// name may be cut short.
fn recognise(word: &str) -> Option<((char, &'static str), Option<&str>)> {
    KNOWN.into_iter().find_map(|known @ (letter, name)| match word.strip_prefix("--") {
        Some(long) => {
            let (start, value) = long.split_once('=').map_or((long, None), |(a, b)| (a, Some(b)));
            (start.len() > 1 && name.starts_with(start)).then_some((known, value))
        }
        None => {
            let value = word.strip_prefix('-')?.strip_prefix(letter)?;
            Some((known, Some(value).filter(|value| !value.is_empty())))
        }
    })
}

/// The shards and the throttle in `1-N`, `1-N%K` or `%K`, if they agree with `--shards`.
fn read_array(array: &str, shards: Option<u64>) -> Option<(u64, Option<u32>)> {
    let (range, throttle) = match array.split_once('%') {
        Some((range, most)) => (range, Some(most.parse().ok()?)),
        None => (array, None),
    };
    let count = match range {
        "" => shards.unwrap_or(DEFAULT_SHARDS),
        _ => range.strip_prefix("1-")?.parse().ok()?,
    };
    let fits = (1..=MAX_SHARDS).contains(&count) && shards.is_none_or(|shards| shards == count);
    fits.then_some((count, throttle))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, shards: Option<u64>) -> Result<Options, String> {
        Options::read(line.split(' ').map(String::from).collect(), shards)
    }

    #[test]
    fn every_spelling_of_an_option_is_read_alike() {
        let meant = Options {
            shards: 4,
            throttle: Some(1),
            chdir: Some("d".into()),
            output: Some("o=1".into()),
            error: Some("e".into()),
            waits: true,
            rest: ["-H", "-pQ", "--wait-all-nodes", "1"].map(String::from).into(),
        };
        for line in [
            "--array=1-4%1 --chdir=d --output=o=1 --error=e --quiet --wait -H",
            "--array 1-4%1 --chdir d --output o=1 --error e -Q -W -H",
            "--ar=1-4%1 --ch d --out o=1 --err=e --qui -WH",
            "-a 1-9 -a 1-4%1 -D d -o o=1 -e e -HQW",
            "-Qa1-4%1 -Dd -oo=1 -WHe e",
        ] {
            let options = read(&format!("{line} -pQ --wait-all-nodes 1"), None);
            assert_eq!(options.as_ref(), Ok(&meant), "{line}");
        }
    }

    #[test]
    fn an_array_must_have_one_task_for_each_shard() {
        assert_eq!(read("-a%2", Some(5)).map(|it| (it.shards, it.throttle)), Ok((5, Some(2))));
        for array in ["0-3", "1,3", "1-4:2", "1-0", "1-4%", "1-5"] {
            let refusal = read(&format!("--array={array}"), Some(4)).unwrap_err();
            assert!(refusal.contains("write `--array=1-4`"), "{refusal}");
        }
        assert!(read("-Qo", None).unwrap_err().contains("`--output` needs a value"));
    }
}
