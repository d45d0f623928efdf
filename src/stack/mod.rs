//! A complete agent-to-forge system, which the bundled legs test. See `docs/stack.md`.
//!
//! It imports nothing from the harness, so that one mistake cannot appear on both sides.

mod agent;
mod ctl;
mod http;
mod proto;
pub(crate) mod provider;
mod runner;
mod server;
mod transport;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};

/// The stack's programs.
#[derive(clap::Subcommand)]
pub(crate) enum Program {
    /// Serve the hub, the forge service and the control socket
    Server(Box<server::Args>),
    /// Enrol with a hub and run its agents in containers
    Runner(runner::Args),
    /// Run the model loop; this is what a container executes
    Agent(agent::Args),
    /// Operate a server through its control socket
    Ctl(ctl::Args),
}

/// Runs one program to its end, on a runtime of its own.
pub(crate) fn run(program: Program) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new().context("cannot start the async runtime")?;
    runtime.block_on(async {
        match program {
            Program::Server(args) => until_signalled(server::run(*args)).await,
            Program::Runner(args) => until_signalled(runner::run(args)).await,
            Program::Agent(args) => until_signalled(agent::run(args)).await,
            Program::Ctl(args) => ctl::run(args).await,
        }
    })
}

/// Drops `service` on SIGINT or SIGTERM, so that its sockets are removed. The agent needs the
/// handlers too: as pid 1 it would otherwise ignore both.
async fn until_signalled(service: impl Future<Output = Result<()>>) -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot handle SIGINT")?;
    let mut terminate = signal(SignalKind::terminate()).context("cannot handle SIGTERM")?;
    tokio::select! {
        biased;
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
        result = service => result,
    }
}
