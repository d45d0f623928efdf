//! The server: a hub for runners, a control socket for operators, the forge service and its webhooks.

mod control;
mod fleet;
mod forge;
mod hub;
mod secrets;
mod settings;
mod store;
mod transcript;
mod webhooks;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, ServerTlsConfig};
use tonic::{Response, Status};

use self::control::ControlService;
use self::fleet::Fleet;
use self::forge::ForgeService;
use self::hub::HubService;
use self::settings::{Flags, Settings};
use self::store::Store;
use self::transcript::Transcripts;
use self::webhooks::Receiver;
use crate::stack::proto::control_server::ControlServer;
use crate::stack::proto::hub_server::HubServer;
use crate::stack::transport::{self, KEEP_ALIVE, MESSAGE_LIMIT};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to create the control socket
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    /// PostgreSQL connection URL
    #[arg(long, value_name = "URL")]
    database: String,
    /// Address of the hub, which runners reach over TLS
    #[arg(long, value_name = "ADDR")]
    listen: SocketAddr,
    /// The hub's certificate chain, in PEM
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// The hub's private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    #[command(flatten)]
    settings: Flags,
}

/// What the hub and the control service share.
struct Server {
    store: Store,
    fleet: Fleet,
    transcripts: Transcripts,
    /// `None` unless both Apps are configured.
    forge: Option<Arc<ForgeService>>,
}

pub(super) async fn run(args: Args) -> Result<()> {
    let mut settings = Settings::resolve(&args.settings, &|name| std::env::var(name).ok())?;
    if let Some(warning) = settings.warning {
        eprintln!("warning: {warning}");
    }
    settings.connect_linear().await?;
    let identity = Identity::from_pem(read("--tls-cert", &args.tls_cert)?, read("--tls-key", &args.tls_key)?);
    let hub = tonic::transport::Server::builder()
        .tls_config(ServerTlsConfig::new().identity(identity))
        .context("--tls-cert and --tls-key are not a certificate and its key in PEM")?
        .http2_keepalive_interval(Some(KEEP_ALIVE));

    // Bound first, so that a second server stops before it touches the first one's turns.
    let runners = TcpIncoming::bind(args.listen)
        .with_context(|| format!("cannot listen on --listen {}", args.listen))?
        .with_nodelay(Some(true));
    let address = runners.local_addr()?;
    let (operators, _socket) = transport::listen_unix(&args.socket)
        .with_context(|| format!("cannot listen on --socket {}", args.socket.display()))?;
    let hook = match settings.hook {
        Some(hook) => {
            let bound = TcpListener::bind(hook.listen).await;
            Some((bound.with_context(|| format!("cannot listen on --forge-webhook-listen {}", hook.listen))?, hook))
        }
        None => None,
    };

    let store = Store::open(&args.database).await.context("cannot open --database")?;
    store.add_ingestion_targets(settings.host.name(), &settings.repos).await?;
    let server = Arc::new(Server {
        fleet: Fleet::default(),
        transcripts: Transcripts::open(store.clone()).await?,
        forge: settings.registry.map(|registry| Arc::new(ForgeService::new(registry, store.clone(), hook.is_some()))),
        store,
    });

    if let Some(((listener, hook), forge)) = hook.zip(server.forge.clone()) {
        println!("webhooks on {}", listener.local_addr()?);
        tokio::spawn(webhooks::serve(listener, Receiver { hook, forge }));
    }
    let hub_service = HubServer::new(HubService(Arc::clone(&server))).max_decoding_message_size(MESSAGE_LIMIT);
    let control_service = ControlServer::new(ControlService(server));
    println!("server ready: hub on {address}, control on {}", args.socket.display());
    tokio::try_join!(
        hub.serve_with_incoming(hub_service, runners),
        tonic::transport::Server::builder().serve_with_incoming(control_service, operators),
    )?;
    Ok(())
}

fn read(flag: &str, path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {flag} {}", path.display()))
}

/// Finishes `work` even if the caller hangs up, which would otherwise drop it between two steps
/// that belong together.
async fn uninterrupted<T: Send + 'static>(
    work: impl Future<Output = Result<T, Status>> + Send + 'static,
) -> Result<Response<T>, Status> {
    let result = tokio::spawn(work).await.map_err(|error| Status::internal(error.to_string()))?;
    result.map(Response::new)
}
