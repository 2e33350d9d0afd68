//! Choosing a case, and the cases that it starts from.

use std::ops::Range;

use consa_logic::Place;

use super::file::{CaseFile, WorldFile};
use super::{Loader, Request, suggest};

/// The chosen case, after those that it is `like`. It is empty if no case was asked for.
pub(super) fn lineage<'f>(
    request: &Request,
    files: &'f [WorldFile],
    loader: &mut Loader,
) -> Option<Vec<&'f CaseFile>> {
    let (Some(wanted), Some(world)) = (&request.case, files.last()) else {
        return Some(Vec::new());
    };
    let Some((_, chosen)) = world.cases.0.iter().find(|(name, _)| name.value == *wanted) else {
        let help = suggest(wanted, world.cases.0.iter().map(|(name, _)| &name.value), "cases");
        loader.error_at(
            Place::default(),
            format!("`{}` has no case `{wanted}`", request.world),
            help,
        );
        return None;
    };
    let (mut lineage, mut reach) = (vec![chosen], files.len());
    while let Some(like) = &lineage[0].like {
        // A case sees those of its own file and of the files before it, the nearest first.
        let seen = (0..reach)
            .rev()
            .flat_map(|file| files[file].cases.0.iter().map(move |entry| (file, entry)));
        let mut named = seen.clone().filter(|(_, (name, _))| name.value == like.value);
        let is_known = named.clone().next().is_some();
        match named.find(|(_, (_, case))| lineage.iter().all(|&later| !std::ptr::eq(later, case))) {
            Some((file, (_, case))) => {
                reach = file + 1;
                lineage.insert(0, case);
                continue;
            }
            None if is_known => loader.error(
                like,
                format!("a cycle of `like`: `{}` leads back to itself", like.value),
                "move what both need into a third case",
            ),
            None => {
                let help = suggest(&like.value, seen.map(|(_, (name, _))| &name.value), "cases");
                loader.error(like, format!("there is no case `{}`", like.value), help);
            }
        }
        return None;
    }
    Some(lineage)
}

/// The seeds on which a case's expectations must hold.
pub(super) fn seeds(case: Option<&CaseFile>, loader: &mut Loader) -> Range<u64> {
    let first =
        case.and_then(|case| case.seed.as_ref()).map_or(1, |seed| loader.whole(seed, 0..=u32::MAX));
    let count = case
        .and_then(|case| case.seeds.as_ref())
        .map_or(1, |seeds| loader.whole(seeds, 1..=1_000_000));
    u64::from(first)..u64::from(first) + u64::from(count)
}

/// Whether the world or the case has said why faults that heal may cost its teams their goals.
pub(super) fn may_miss(files: &[WorldFile], cases: &[&CaseFile], loader: &mut Loader) -> bool {
    let reasons =
        files.iter().map(|file| &file.may_miss).chain(cases.iter().map(|it| &it.may_miss));
    let reasons = Vec::from_iter(reasons.flatten());
    let is_no_reason = |text: &str| ["", "true", "false"].contains(&text.trim());
    for reason in reasons.iter().filter(|reason| is_no_reason(&reason.value)) {
        let help = "write `may_miss: \"A match has a clock.\"`, or leave it out";
        loader.error(reason, "`may_miss` takes a reason", help);
    }
    !reasons.is_empty()
}
