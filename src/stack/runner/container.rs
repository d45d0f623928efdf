//! The life of one container, from its socket to its exit.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;
use tokio::process::Child;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::gateway::{Attachment, Gateway};
use super::podman::Podman;
use super::{Args, hub};
use crate::stack::proto::Prompt;
use crate::stack::transport::{self, SocketFile};

/// How long an agent gets to leave when asked, and podman to remove one that does not.
const GRACE: Duration = Duration::from_secs(5);

/// Gives orders to an attached agent.
pub(super) struct Container {
    session: Arc<OnceLock<String>>,
    prompts: mpsc::UnboundedSender<Prompt>,
    /// Carries a sender that the supervisor drops once the container is gone.
    stop: oneshot::Sender<oneshot::Sender<()>>,
}

/// Owns the running container and what must live as long as it does.
pub(super) struct Process {
    name: String,
    child: Child,
    stop: oneshot::Receiver<oneshot::Sender<()>>,
    _gateway: JoinSet<()>,
    _socket: SocketFile,
    _directory: TempDir,
}

/// Starts a container and waits until its agent has attached.
pub(super) async fn start(args: &Args, name: &str, hub: hub::Client) -> Result<(Container, Process)> {
    let directory = transport::private_directory(&args.state_dir)?;
    let path = directory.path().join("agent.sock");
    let (connections, socket) =
        transport::listen_unix(&path).with_context(|| format!("cannot listen on {} in --state-dir", path.display()))?;

    let session = Arc::default();
    let (prompts, queued) = mpsc::unbounded_channel();
    let (attached, on_attach) = oneshot::channel();
    let (stop, on_stop) = oneshot::channel();
    let attachment = Attachment { prompts: queued, attached };
    let mut gateway = JoinSet::new();
    gateway.spawn(Gateway::new(hub, Arc::clone(&session), attachment).serve(connections));

    let mut process = Process {
        name: name.to_owned(),
        child: args.podman.run(name, &path).with_context(|| format!("cannot start container {name}"))?,
        stop: on_stop,
        _gateway: gateway,
        _socket: socket,
        _directory: directory,
    };
    tokio::select! {
        status = process.child.wait() => {
            bail!("container {name} exited before it attached ({})", describe(status))
        }
        attached = timeout(args.attach_timeout, on_attach) => {
            if matches!(attached, Ok(Ok(()))) {
                return Ok((Container { session, prompts, stop }, process));
            }
        }
    }
    let status = process.kill(&args.podman).await;
    let waited = humantime::format_duration(args.attach_timeout);
    bail!("container {name} did not attach in {waited} (--attach-timeout) and was removed ({status})")
}

impl Container {
    pub(super) fn start_session(&self, id: String) -> Result<()> {
        self.session.set(id).map_err(|_| anyhow!("the container has a session already"))
    }

    /// An agent that has gone is not an error here: the report of its exit fails the turn, and
    /// gives the exit status.
    pub(super) fn prompt(&self, prompt: Prompt) {
        let _ = self.prompts.send(prompt);
    }

    pub(super) async fn stop(self) {
        let (gone, on_gone) = oneshot::channel();
        let _ = self.stop.send(gone);
        // Ending the agent's stream of prompts asks it to exit.
        drop(self.prompts);
        let _ = on_gone.await;
    }
}

impl Process {
    /// Waits for the container's end, and gives the cause if nobody asked for it.
    pub(super) async fn supervise(mut self, podman: &Podman) -> Option<String> {
        let gone = tokio::select! {
            biased;
            gone = &mut self.stop => gone,
            status = self.child.wait() => {
                let status = describe(status);
                return Some(format!("container {} exited unasked ({status})", self.name));
            }
        };
        if timeout(GRACE, self.child.wait()).await.is_err() {
            self.kill(podman).await;
        }
        drop(self);
        drop(gone);
        None
    }

    /// Killing podman alone would leave its container running.
    async fn kill(&mut self, podman: &Podman) -> String {
        let removed = timeout(GRACE, podman.remove(&self.name)).await;
        if let Err(error) = removed.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            eprintln!("cannot remove container {}: {error:#}", self.name);
        }
        let _ = self.child.start_kill();
        describe(self.child.wait().await)
    }
}

fn describe(status: io::Result<ExitStatus>) -> String {
    status.map_or_else(|error| format!("status unknown: {error}"), |status| status.to_string())
}
