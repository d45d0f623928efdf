//! The podman command lines.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::process::{Child, Command};

use crate::stack::agent::ModelArgs;
use crate::stack::transport::{AGENT_SOCKET, RUNNER_TOKEN_VARIABLE};

/// Podman copies these into every container, in either case.
const PROXY_VARIABLES: [&str; 4] = ["http_proxy", "https_proxy", "ftp_proxy", "no_proxy"];

#[derive(clap::Args)]
pub(super) struct Podman {
    /// The agent's image, already loaded, whose entrypoint is this binary
    #[arg(long, value_name = "REF")]
    image: String,
    #[command(flatten)]
    model: ModelArgs,
    /// The podman program
    #[arg(long = "podman", default_value = "podman", value_name = "PATH")]
    program: PathBuf,
}

impl Podman {
    /// The child lives as long as the container, and exits with its status.
    pub(super) fn run(&self, name: &str, socket: &Path) -> Result<Child> {
        let mut volume = OsString::from(socket);
        volume.push(format!(":{AGENT_SOCKET}"));
        self.command()
            .args(["run", "--rm", "--pull", "never", "--network", "host", "--name", name, "-v"])
            .arg(volume)
            .args([&self.image, "stack", "agent"])
            .args(["--model-url", self.model.model_url.as_str(), "--model", &self.model.model])
            .spawn()
            .with_context(|| format!("cannot run {}; install podman or set --podman", self.program.display()))
    }

    pub(super) async fn remove(&self, name: &str) -> Result<()> {
        let mut command = self.command();
        command.args(["rm", "--force", "--time", "0", name]).kill_on_drop(true);
        let status = command.status().await?;
        ensure!(status.success(), "podman rm ended with {status}");
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.stdin(Stdio::null()).env_remove(RUNNER_TOKEN_VARIABLE);
        for variable in PROXY_VARIABLES {
            command.env_remove(variable).env_remove(variable.to_uppercase());
        }
        command
    }
}
