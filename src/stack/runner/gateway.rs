//! The service on one container's socket. It adds the session to whatever the agent sends, so an
//! agent holds no credential and cannot speak for another.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::{UnboundedReceiverStream, UnixListenerStream};
use tonic::codegen::BoxStream;
use tonic::transport::Server;
use tonic::{Request, Response, Status};

use super::hub;
use crate::stack::proto::agent_gateway_server::{AgentGateway, AgentGatewayServer};
use crate::stack::proto::{Empty, Event, ForgeCall, ForgeResult, Prompt, RelayedEvent, RelayedForgeCall};
use crate::stack::transport::AGENT_MESSAGE_LIMIT;

pub(super) struct Gateway {
    hub: hub::Client,
    session: Arc<OnceLock<String>>,
    attachment: Mutex<Option<Attachment>>,
}

/// What the first call to `Attach` takes.
pub(super) struct Attachment {
    pub(super) prompts: mpsc::UnboundedReceiver<Prompt>,
    pub(super) attached: oneshot::Sender<()>,
}

impl Gateway {
    pub(super) fn new(hub: hub::Client, session: Arc<OnceLock<String>>, attachment: Attachment) -> Self {
        Self { hub, session, attachment: Mutex::new(Some(attachment)) }
    }

    pub(super) async fn serve(self, connections: UnixListenerStream) {
        let service = AgentGatewayServer::new(self).max_decoding_message_size(AGENT_MESSAGE_LIMIT);
        if let Err(error) = Server::builder().serve_with_incoming(service, connections).await {
            eprintln!("a gateway stopped: {:#}", anyhow::Error::new(error));
        }
    }

    fn session_id(&self) -> Result<String, Status> {
        self.session.get().cloned().ok_or_else(|| Status::permission_denied("this container has no session"))
    }
}

#[tonic::async_trait]
impl AgentGateway for Gateway {
    type AttachStream = BoxStream<Prompt>;

    async fn attach(&self, _: Request<Empty>) -> Result<Response<Self::AttachStream>, Status> {
        let Some(Attachment { prompts, attached }) = self.attachment.lock().take() else {
            return Err(Status::already_exists("an agent has attached already"));
        };
        attached.send(()).map_err(|()| Status::deadline_exceeded("provisioning has given up"))?;
        Ok(Response::new(Box::pin(UnboundedReceiverStream::new(prompts).map(Ok))))
    }

    async fn report(&self, request: Request<Event>) -> Result<Response<Empty>, Status> {
        let relayed = RelayedEvent { session_id: self.session_id()?, event: Some(request.into_inner()) };
        self.hub.clone().relay_event(relayed).await?;
        Ok(Response::new(Empty {}))
    }

    async fn forge(&self, request: Request<ForgeCall>) -> Result<Response<ForgeResult>, Status> {
        let relayed = RelayedForgeCall { session_id: self.session_id()?, call: Some(request.into_inner()) };
        let result = self.hub.clone().relay_forge_call(relayed).await?.into_inner();
        if result.outcome.is_none() {
            return Err(Status::internal("the hub sent an empty result"));
        }
        Ok(Response::new(result))
    }
}
