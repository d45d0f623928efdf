//! The service behind `ctl`. Whoever can open its socket is the operator.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};
use uuid::Uuid;

use super::forge::is_stampable;
use super::store::{Agent, Coordinate, now_unix_ms};
use super::{Server, uninterrupted};
use crate::stack::proto::command::Action;
use crate::stack::proto::control_server::Control;
use crate::stack::proto::{
    AccountId, ContainerName, Empty, Event, Handle, NewAgent, NewRunner, Posted, Prompt, RunnerId, SessionId,
    TransitionAuthor, TransitionQuery,
};

/// Events that may wait for a slow follower.
const FOLLOW_BUFFER: usize = 16;

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct ControlService(pub(super) Arc<Server>);

#[tonic::async_trait]
impl Control for ControlService {
    type FollowStream = ReceiverStream<Result<Event, Status>>;

    async fn add_runner(&self, request: Request<NewRunner>) -> Reply<Empty> {
        let NewRunner { id, token } = request.into_inner();
        if id.is_empty() || token.is_empty() {
            return Err(Status::invalid_argument("a runner needs an id and a token"));
        }
        if !self.0.store.add_runner(&id, &token).await? {
            return Err(Status::already_exists(format!(
                "runner {id} or this token is in use; revoke that runner first"
            )));
        }
        Ok(Response::new(Empty {}))
    }

    async fn revoke_runner(&self, request: Request<RunnerId>) -> Reply<Empty> {
        uninterrupted(Arc::clone(&self.0).revoke_runner(request.into_inner().id)).await
    }

    async fn create_agent(&self, request: Request<NewAgent>) -> Reply<AccountId> {
        let NewAgent { handle, owner } = request.into_inner();
        if let Some(bad) = [&handle, &owner].into_iter().find(|handle| !is_stampable(handle)) {
            return Err(Status::invalid_argument(format!(
                "handle {bad:?} must be 1 to 39 of a-z, 0-9 and -, and not start with -"
            )));
        }
        let id = self.0.store.create_agent(&handle, &owner).await?;
        Ok(Response::new(AccountId { id }))
    }

    async fn provision(&self, request: Request<Handle>) -> Reply<ContainerName> {
        uninterrupted(Arc::clone(&self.0).provision(request.into_inner().handle)).await
    }

    async fn start_session(&self, request: Request<Handle>) -> Reply<SessionId> {
        uninterrupted(Arc::clone(&self.0).start_session(request.into_inner().handle)).await
    }

    async fn stop_session(&self, request: Request<SessionId>) -> Reply<Empty> {
        uninterrupted(Arc::clone(&self.0).stop_session(request.into_inner().id)).await
    }

    async fn post_prompt(&self, request: Request<Prompt>) -> Reply<Posted> {
        uninterrupted(Arc::clone(&self.0).post_prompt(request.into_inner())).await
    }

    async fn follow(&self, request: Request<SessionId>) -> Reply<Self::FollowStream> {
        let session = request.into_inner().id;
        if !self.0.store.has_session(&session).await? {
            return Err(Status::not_found(format!("there is no session {session}")));
        }
        let server = Arc::clone(&self.0);
        let (follower, events) = mpsc::channel(FOLLOW_BUFFER);
        tokio::spawn(async move {
            if let Err(status) = server.transcripts.follow(&session, &follower).await {
                let _ = follower.send(Err(status)).await;
            }
        });
        Ok(Response::new(events.into()))
    }

    async fn consume_transition(&self, request: Request<TransitionQuery>) -> Reply<TransitionAuthor> {
        let query = request.into_inner();
        let coordinate = Coordinate {
            provider: query.provider(),
            host: &query.host.to_ascii_lowercase(),
            repo: &query.repo,
            kind: query.kind(),
            number: query.number,
        };
        let handle = self.0.store.consume_transition(&coordinate, &query.state, query.fresh_since_unix_ms).await?;
        Ok(Response::new(TransitionAuthor { handle }))
    }
}

impl Server {
    async fn revoke_runner(self: Arc<Self>, id: String) -> Result<Empty, Status> {
        if !self.store.remove_runner(&id).await? {
            return Err(Status::not_found(format!("there is no runner {id}")));
        }
        self.transcripts.fail_turns(self.fleet.expel(&id), &format!("runner {id} was revoked")).await;
        Ok(Empty {})
    }

    async fn provision(self: Arc<Self>, handle: String) -> Result<ContainerName, Status> {
        let name = format!("compass-{handle}-{:08x}", Uuid::new_v4().as_fields().0);
        let binding = self.fleet.bind_container(self.agent(&handle).await?, name.clone())?;
        let provisioned = self.fleet.command(&binding, Action::Provision(Empty {})).await;
        provisioned.inspect_err(|_| self.fleet.unbind_container(&name))?;
        Ok(ContainerName { name })
    }

    async fn start_session(self: Arc<Self>, handle: String) -> Result<SessionId, Status> {
        let agent = self.agent(&handle).await?;
        let session = SessionId { id: Uuid::new_v4().to_string() };
        let binding = self.fleet.bind_session(&agent, &session.id)?;
        let started = async {
            self.fleet.command(&binding, Action::StartSession(session.clone())).await?;
            Ok::<_, Status>(self.store.add_session(&session.id, &agent).await?)
        };
        if let Err(status) = started.await {
            // Nobody has learnt the session's id, so nobody else could stop its container.
            let _ = self.stop_session(session.id).await;
            return Err(status);
        }
        Ok(session)
    }

    async fn stop_session(self: Arc<Self>, session: String) -> Result<Empty, Status> {
        let binding = self.fleet.unbind_session(&session)?;
        self.transcripts.fail_turns([session], "the session was stopped").await;
        self.fleet.command(&binding, Action::Stop(Empty {})).await?;
        Ok(Empty {})
    }

    async fn post_prompt(self: Arc<Self>, prompt: Prompt) -> Result<Posted, Status> {
        let unix_ms = now_unix_ms();
        let session = prompt.session_id.clone();
        self.fleet.session(&session)?;
        self.transcripts.begin_turn(&session, &prompt.text).await?;
        let delivered = async {
            // Looked up again: a container that ended just now had no turn to fail yet.
            let binding = self.fleet.session(&session)?;
            self.fleet.command(&binding, Action::Prompt(prompt)).await
        };
        if let Err(status) = delivered.await {
            self.transcripts.fail_turns([session], status.message()).await;
            return Err(status);
        }
        Ok(Posted { unix_ms })
    }

    async fn agent(&self, handle: &str) -> Result<Agent, Status> {
        self.store
            .agent(handle)
            .await?
            .ok_or_else(|| Status::not_found(format!("there is no agent {handle}; run `ctl create-agent`")))
    }
}
