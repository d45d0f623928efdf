//! The service that runners call. It turns a token into a runner, and a session into an agent.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::MetadataMap;
use tonic::{Request, Response, Status};

use super::forge::Caller;
use super::{Server, uninterrupted};
use crate::stack::proto::hub_server::Hub;
use crate::stack::proto::{
    Acknowledgement, Command, ContainerExit, Empty, EventKind, ForgeResult, RelayedEvent, RelayedForgeCall, RunnerId,
};

pub(super) struct HubService(pub(super) Arc<Server>);

impl HubService {
    /// The calling runner's id. Looked up on every call, so that revocation is immediate.
    async fn authenticate(&self, metadata: &MetadataMap) -> Result<String, Status> {
        let header = metadata.get("authorization").and_then(|value| value.to_str().ok());
        let token = header.and_then(|value| value.strip_prefix("Bearer ")).ok_or_else(refused)?;
        self.0.store.runner_with_token(token).await?.ok_or_else(refused)
    }
}

/// One answer for every cause, so that it reveals nothing about other tokens.
fn refused() -> Status {
    Status::unauthenticated("invalid runner token")
}

#[tonic::async_trait]
impl Hub for HubService {
    type EnrollStream = UnboundedReceiverStream<Result<Command, Status>>;

    async fn enroll(&self, request: Request<RunnerId>) -> Result<Response<Self::EnrollStream>, Status> {
        let runner = self.authenticate(request.metadata()).await?;
        if request.get_ref().id != runner {
            return Err(refused());
        }
        let server = Arc::clone(&self.0);
        let (commands, stream) = mpsc::unbounded_channel();
        let ended = server.fleet.enrol(&runner, commands.clone());
        tokio::spawn(async move {
            server.transcripts.fail_turns(ended, &format!("runner {runner} enrolled again")).await;
            commands.closed().await;
            let ended = server.fleet.disconnect(&runner, &commands);
            server.transcripts.fail_turns(ended, &format!("runner {runner} disconnected")).await;
        });
        Ok(Response::new(stream.into()))
    }

    async fn acknowledge(&self, request: Request<Acknowledgement>) -> Result<Response<Empty>, Status> {
        let runner = self.authenticate(request.metadata()).await?;
        self.0.fleet.acknowledge(&runner, request.into_inner());
        Ok(Response::new(Empty {}))
    }

    async fn report_exit(&self, request: Request<ContainerExit>) -> Result<Response<Empty>, Status> {
        let runner = self.authenticate(request.metadata()).await?;
        let ContainerExit { container, cause } = request.into_inner();
        let server = Arc::clone(&self.0);
        uninterrupted(async move {
            let session = server.fleet.record_exit(&runner, &container, &cause);
            server.transcripts.fail_turns(session, &cause).await;
            Ok(Empty {})
        })
        .await
    }

    async fn relay_event(&self, request: Request<RelayedEvent>) -> Result<Response<Empty>, Status> {
        let runner = self.authenticate(request.metadata()).await?;
        let RelayedEvent { session_id, event } = request.into_inner();
        self.0.fleet.agent_of(&runner, &session_id)?;
        let Some(event) = event.filter(|event| event.kind() != EventKind::Prompt) else {
            return Err(Status::invalid_argument("expected an event other than a prompt"));
        };
        let server = Arc::clone(&self.0);
        uninterrupted(async move {
            server.transcripts.record(&session_id, &event).await?;
            Ok(Empty {})
        })
        .await
    }

    async fn relay_forge_call(&self, request: Request<RelayedForgeCall>) -> Result<Response<ForgeResult>, Status> {
        let runner = self.authenticate(request.metadata()).await?;
        let RelayedForgeCall { session_id, call } = request.into_inner();
        let server = Arc::clone(&self.0);
        uninterrupted(async move {
            let Some(forge) = &server.forge else {
                return Err(Status::unavailable(
                    "forge tools are off: the server needs both an author and a reviewer App",
                ));
            };
            let agent = server.fleet.agent_of(&runner, &session_id)?;
            Ok(forge.call(&Caller { agent, session_id }, call.unwrap_or_default()).await)
        })
        .await
    }
}
