//! The leg file, and the verdict on what a run of it showed.

mod align;
pub(crate) mod bundled;
mod check;
pub(crate) mod file;
mod load;
pub(crate) mod observations;
pub(crate) mod record;
pub(crate) mod requests;
pub(crate) mod values;
pub(crate) mod verdict;

pub(crate) use load::Origin;

use crate::{document::Node, world::World};

/// A leg with its includes merged in and every name and pattern checked.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    pub origin: Origin,
    pub file: file::LegFile,
    pub world: World,
    /// The merged files, for the line of anything in them.
    pub tree: Node,
}

impl Leg {
    pub(crate) fn name(&self) -> String {
        self.file.name.clone().unwrap_or_else(|| self.origin.stem())
    }
}
