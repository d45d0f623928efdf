//! Enrols with the hub and carries out its commands, one container for each agent.

mod container;
mod gateway;
mod hub;
mod podman;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use self::container::Container;
use self::podman::Podman;
use crate::stack::proto::command::Action;
use crate::stack::proto::{Acknowledgement, Command, ContainerExit, RunnerId};
use crate::stack::transport::status_error;

#[derive(clap::Args)]
#[command(after_help = "The runner's token is read from COMPASS_RUNNER_TOKEN.")]
pub(crate) struct Args {
    /// The id that the token was added under
    #[arg(long)]
    id: String,
    /// The hub, as `https://HOST:PORT`
    #[arg(long, value_name = "URL")]
    hub: String,
    /// PEM bundle that the hub's certificate must chain to
    #[arg(long, value_name = "FILE")]
    hub_ca: PathBuf,
    /// Where the containers' sockets are kept
    #[arg(long, value_name = "DIR")]
    state_dir: PathBuf,
    /// How long a running container may take to attach
    #[arg(long, default_value = "30s", value_name = "DURATION", value_parser = humantime::parse_duration)]
    attach_timeout: Duration,
    #[command(flatten)]
    podman: Podman,
}

struct Runner {
    args: Args,
    hub: hub::Client,
    containers: Mutex<HashMap<String, Container>>,
    /// Ends the runner. The hub would wait for ever for a report that it did not get, but it does notice that.
    unreported: mpsc::UnboundedSender<anyhow::Error>,
}

pub(super) async fn run(mut args: Args) -> Result<()> {
    // Podman would take a relative path for the name of a volume.
    args.state_dir = std::fs::create_dir_all(&args.state_dir)
        .and_then(|()| std::path::absolute(&args.state_dir))
        .with_context(|| format!("cannot create --state-dir {}", args.state_dir.display()))?;
    let mut hub = hub::connect(&args.hub, &args.hub_ca).await?;
    let enrolled = hub.enroll(RunnerId { id: args.id.clone() }).await.map_err(status_error);
    let mut commands = enrolled
        .with_context(|| format!("cannot enrol; was this token added with `ctl add-runner {}`?", args.id))?
        .into_inner();
    println!("runner enrolled as {}", args.id);

    let (unreported, mut on_unreported) = mpsc::unbounded_channel();
    let runner = Arc::new(Runner { args, hub, containers: Mutex::default(), unreported });
    loop {
        let command = tokio::select! {
            command = commands.message() => command.map_err(status_error).context("lost the hub")?,
            Some(error) = on_unreported.recv() => return Err(error),
        };
        tokio::spawn(Arc::clone(&runner).obey(command.context("lost the hub: it closed the command stream")?));
    }
}

impl Runner {
    async fn obey(self: Arc<Self>, command: Command) {
        let command_id = command.id;
        let error = self.perform(command).await.err().map(|error| format!("{error:#}"));
        if let Some(error) = &error {
            eprintln!("{error}");
        }
        if let Err(status) = self.hub.clone().acknowledge(Acknowledgement { command_id, error }).await {
            let _ = self.unreported.send(status_error(status).context("cannot acknowledge a command"));
        }
    }

    async fn perform(self: &Arc<Self>, command: Command) -> Result<()> {
        let name = command.container;
        let gone = || format!("container {name} is not running");
        match command.action.context("the hub sent a command that this runner does not know")? {
            Action::Provision(_) => self.provision(name).await,
            Action::StartSession(session) => {
                self.containers.lock().get(&name).with_context(gone)?.start_session(session.id)
            }
            Action::Prompt(prompt) => {
                self.containers.lock().get(&name).with_context(gone)?.prompt(prompt);
                Ok(())
            }
            Action::Stop(_) => {
                let container = self.containers.lock().remove(&name);
                if let Some(container) = container {
                    container.stop().await;
                }
                Ok(())
            }
        }
    }

    async fn provision(self: &Arc<Self>, name: String) -> Result<()> {
        let (container, process) = container::start(&self.args, &name, self.hub.clone()).await?;
        self.containers.lock().insert(name.clone(), container);
        let runner = Arc::clone(self);
        tokio::spawn(async move {
            if let Some(cause) = process.supervise(&runner.args.podman).await {
                runner.report_exit(name, cause).await;
            }
        });
        Ok(())
    }

    async fn report_exit(&self, container: String, cause: String) {
        eprintln!("{cause}");
        let exit = ContainerExit { container: container.clone(), cause };
        if let Err(status) = self.hub.clone().report_exit(exit).await {
            let _ = self.unreported.send(status_error(status).context("cannot report a container's exit"));
        }
        self.containers.lock().remove(&container);
    }
}
