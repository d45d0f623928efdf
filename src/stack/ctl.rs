//! The operator's client. Each verb prints only its value, so that scripts can capture it.

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tonic::transport::Channel;
use tonic::{Status, Streaming};

use crate::stack::proto::control_client::ControlClient;
use crate::stack::proto::{self, ArtifactKind, Event, EventKind, Named, Provider};
use crate::stack::transport::{self, MESSAGE_LIMIT, status_error};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The server's control socket
    #[arg(long, env = "COMPASS_SOCKET", value_name = "PATH")]
    socket: PathBuf,
    /// How long to wait for the verb to finish
    #[arg(long, global = true, default_value = "2m", value_name = "DURATION", value_parser = humantime::parse_duration)]
    timeout: Duration,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Let a runner enrol with the token in COMPASS_RUNNER_TOKEN
    AddRunner { id: String },
    /// Refuse a runner's token from now on, and disconnect it
    RevokeRunner { id: String },
    /// Create an agent's account, and its owner's if that is new; prints the account id
    CreateAgent {
        handle: String,
        /// The user who answers for the agent
        #[arg(long, value_name = "HANDLE")]
        owner: String,
    },
    /// Start an agent's container; prints its name once the agent has attached
    Provision { handle: String },
    /// Start a session in an agent's container; prints the session id
    StartSession { handle: String },
    /// End a session and stop its container
    StopSession { session: String },
    /// Start a turn; prints the server's Unix time in ms from just before it
    Prompt {
        session: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Print the transcript until the latest turn ends; fails if that turn did
    Follow { session: String },
    /// Claim a state change, once; prints the handle of the agent that made it, or `none`
    ConsumeTransition(Transition),
}

#[derive(clap::Args)]
struct Transition {
    /// The kind of forge, such as github
    #[arg(long, value_parser = named::<Provider>)]
    provider: Provider,
    /// The forge's host
    #[arg(long)]
    host: String,
    /// The repository, spelled as the agent spelled it
    #[arg(long)]
    repo: String,
    /// issue or pull_request
    #[arg(long, value_parser = named::<ArtifactKind>)]
    kind: ArtifactKind,
    /// The artifact's number
    #[arg(long)]
    number: u32,
    /// The state that the agent asked for
    #[arg(long, value_parser = ["open", "closed"])]
    state: String,
    /// Ignore a change made before this instant
    #[arg(long, value_name = "UNIX_MS")]
    fresh_since: i64,
}

fn named<T: Named>(name: &str) -> Result<T, &'static str> {
    T::from_name(name).ok_or("unknown name")
}

pub(super) async fn run(Args { socket, timeout, verb }: Args) -> Result<()> {
    let awaited = verb.awaited();
    let work = async {
        let channel = transport::connect_unix(&socket)
            .await
            .with_context(|| format!("cannot connect to --socket {}; is the server running?", socket.display()))?;
        verb.perform(ControlClient::new(channel).max_decoding_message_size(MESSAGE_LIMIT)).await
    };
    let Ok(result) = tokio::time::timeout(timeout, work).await else {
        bail!("waited {} (--timeout) for {awaited}", humantime::format_duration(timeout));
    };
    result.map_err(|error| error.downcast::<Status>().map_or_else(|other| other, status_error))
}

impl Verb {
    fn awaited(&self) -> String {
        match self {
            Self::AddRunner { id } => format!("runner {id} to be added"),
            Self::RevokeRunner { id } => format!("runner {id} to be revoked"),
            Self::CreateAgent { handle, .. } => format!("agent {handle} to be created"),
            Self::Provision { handle } => format!("the container of {handle} to attach"),
            Self::StartSession { handle } => format!("a session of {handle} to start"),
            Self::StopSession { session } => format!("session {session} to stop"),
            Self::Prompt { session, .. } => format!("session {session} to take the prompt"),
            Self::Follow { session } => format!("the turn of session {session} to settle"),
            Self::ConsumeTransition(_) => "the transition to be consumed".to_owned(),
        }
    }

    async fn perform(self, mut server: ControlClient<Channel>) -> Result<()> {
        match self {
            Self::AddRunner { id } => {
                let token = transport::runner_token()?;
                server.add_runner(proto::NewRunner { id, token }).await?;
            }
            Self::RevokeRunner { id } => {
                server.revoke_runner(proto::RunnerId { id }).await?;
            }
            Self::CreateAgent { handle, owner } => {
                let account = server.create_agent(proto::NewAgent { handle, owner }).await?;
                writeln!(stdout(), "{}", account.get_ref().id)?;
            }
            Self::Provision { handle } => {
                let container = server.provision(proto::Handle { handle }).await?;
                writeln!(stdout(), "{}", container.get_ref().name)?;
            }
            Self::StartSession { handle } => {
                let session = server.start_session(proto::Handle { handle }).await?;
                writeln!(stdout(), "{}", session.get_ref().id)?;
            }
            Self::StopSession { session } => {
                server.stop_session(proto::SessionId { id: session }).await?;
            }
            Self::Prompt { session, text } => {
                let posted = server.post_prompt(proto::Prompt { session_id: session, text }).await?;
                writeln!(stdout(), "{}", posted.get_ref().unix_ms)?;
            }
            Self::Follow { session } => {
                let events = server.follow(proto::SessionId { id: session }).await?;
                print_transcript(events.into_inner()).await?;
            }
            Self::ConsumeTransition(transition) => {
                let author = server.consume_transition(transition.into_query()).await?;
                writeln!(stdout(), "{}", author.get_ref().handle.as_deref().unwrap_or("none"))?;
            }
        }
        Ok(())
    }
}

impl Transition {
    fn into_query(self) -> proto::TransitionQuery {
        proto::TransitionQuery {
            provider: self.provider.into(),
            host: self.host,
            repo: self.repo,
            kind: self.kind.into(),
            number: self.number,
            state: self.state,
            fresh_since_unix_ms: self.fresh_since,
        }
    }
}

async fn print_transcript(mut events: Streaming<Event>) -> Result<()> {
    let mut last = Event::default();
    while let Some(event) = events.message().await? {
        let label = format!("{} {}", event.kind().name(), event.tool);
        let line = format!("[{}] {}", label.trim_end(), event.text);
        writeln!(stdout(), "{}", line.trim_end())?;
        last = event;
    }
    match last.kind() {
        EventKind::Settled => Ok(()),
        EventKind::Failed => bail!("the turn failed: {}", last.text),
        _ => bail!("the server closed the transcript before the turn settled"),
    }
}
