//! The worlds, config and domains that are built in.

use consa_engine::Catalog;

pub(crate) const CATALOG: Catalog = Catalog {
    prelude: include_str!("../../config/prelude.ron"),
    defaults: include_str!("../../config/defaults.ron"),
    files: include!(concat!(env!("OUT_DIR"), "/files.rs")),
    domains: &[
        consa_engine::TABLETOP,
        consa_engine::HOST,
        consa_battlefield::BATTLEFIELD,
        consa_soccer::SOCCER,
        consa_engine::PLANE,
    ],
};
