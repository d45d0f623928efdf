//! The public API: the stubs inside the caller's own process.

mod error;
mod fixture;
mod forge_stub;

pub use error::Error;
pub use fixture::{Fixture, FixtureBuilder};
pub use forge_stub::ForgeStub;
