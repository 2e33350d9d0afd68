//! The worlds, config and domains that are built in.

use consa_engine::load::Catalog;

pub(crate) const CATALOG: Catalog = Catalog {
    prelude: include_str!("../../config/prelude.ron"),
    defaults: include_str!("../../config/defaults.ron"),
    files: &[
        ("battlefield.ron", include_str!("../../worlds/battlefield.ron")),
        ("firing-position.ron", include_str!("../../worlds/firing-position.ron")),
        ("firing-line.ron", include_str!("../../worlds/firing-line.ron")),
        ("proceed.ron", include_str!("../../worlds/proceed.ron")),
        ("enemy-position.ron", include_str!("../../worlds/enemy-position.ron")),
        ("discharge.ron", include_str!("../../worlds/discharge.ron")),
        ("lights.ron", include_str!("../../worlds/lights.ron")),
        ("escort.ron", include_str!("../../worlds/escort.ron")),
        ("soccer.ron", include_str!("../../worlds/soccer.ron")),
        ("ball-position.ron", include_str!("../../worlds/ball-position.ron")),
        ("drill.ron", include_str!("../../worlds/drill.ron")),
        ("presets/ball-position.ron", include_str!("../../config/presets/ball-position.ron")),
        ("presets/battlefield.ron", include_str!("../../config/presets/battlefield.ron")),
        ("presets/soccer.ron", include_str!("../../config/presets/soccer.ron")),
        ("parts/defending.ron", include_str!("../../worlds/parts/defending.ron")),
        ("parts/picket.ron", include_str!("../../worlds/parts/picket.ron")),
    ],
    domains: &[consa_engine::TABLETOP, consa_battlefield::BATTLEFIELD, consa_soccer::SOCCER],
};
