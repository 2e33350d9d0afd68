//! The worlds, config and domains that are built in.

use consa_engine::load::Catalog;

pub(crate) const CATALOG: Catalog = Catalog {
    prelude: include_str!("../../config/prelude.ron"),
    defaults: include_str!("../../config/defaults.ron"),
    files: &[("battlefield.ron", include_str!("../../worlds/battlefield.ron"))],
    domains: &[consa_engine::TABLETOP, consa_battlefield::BATTLEFIELD],
};
