//! Any text is a tabletop world that runs, or errors that can be shown.
#![no_main]

use std::sync::Arc;

use consa_engine::{Catalog, Episode, TABLETOP, Transcript, What};
use consa_load::Request;

const CATALOG: Catalog = Catalog {
    prelude: include_str!("../config/prelude.ron"),
    defaults: include_str!("../config/defaults.ron"),
    files: &[],
    domains: &[TABLETOP],
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (files, set) =
        (vec![("w.ron".to_owned(), text.to_owned())], vec!["reasoner.steps=5000".to_owned()]);
    let world = match CATALOG.load(&Request { world: "w".into(), files, set, ..Request::default() })
    {
        Ok(world) if world.library.roster.names().len() < 50 => Arc::new(world),
        Ok(_) => return,
        Err(report) => return drop(report.to_string()),
    };
    let mut episode = Episode::new(world.clone(), 1, 30, 1).expect("an episode starts");
    let mut transcript = Transcript::new(&world, std::io::sink(), true);
    while episode.ending().is_none() && episode.step().is_ok() {
        transcript.write(episode.events()).expect("a sink takes anything");
        assert!(
            !episode
                .events()
                .iter()
                .any(|event| matches!(event.what, What::Panicked { injected: false, .. }))
        );
    }
    let _ = episode.summary();
});
