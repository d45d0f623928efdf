use anyhow::Result;
use schemars::generate::SchemaSettings;

use crate::{leg::file::LegFile, redden::mutations::MutationsFile, report::terminal::Terminal, world::World};

#[derive(clap::Args)]
pub(super) struct Schema {
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Leg,
    World,
    Mutations,
}

impl Schema {
    pub(super) fn run(self) -> Result<u8> {
        // TOML editors know draft 7 best.
        let generator = SchemaSettings::draft07().into_generator();
        let schema = match self.kind {
            Kind::Leg => generator.into_root_schema_for::<LegFile>(),
            Kind::World => generator.into_root_schema_for::<World>(),
            Kind::Mutations => generator.into_root_schema_for::<MutationsFile>(),
        };
        Terminal::default().print(&serde_json::to_string_pretty(&schema)?);
        Ok(super::GREEN)
    }
}
