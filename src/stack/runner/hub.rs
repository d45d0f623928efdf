//! The runner's authenticated TLS connection to the hub.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use crate::stack::proto::hub_client::HubClient;
use crate::stack::transport::{self, KEEP_ALIVE, MESSAGE_LIMIT};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) type Client = HubClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub(super) struct Bearer(AsciiMetadataValue);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert("authorization", self.0.clone());
        Ok(request)
    }
}

pub(super) async fn connect(url: &str, ca: &Path) -> Result<Client> {
    ensure!(url.starts_with("https://"), "--hub must start with https://, to protect the token");
    let mut bearer: AsciiMetadataValue = format!("Bearer {}", transport::runner_token()?).parse()?;
    bearer.set_sensitive(true);
    let unusable_ca = || format!("cannot use --hub-ca {}", ca.display());
    let pem = std::fs::read(ca).with_context(unusable_ca)?;
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)).timeout(CONNECT_TIMEOUT);
    let channel = Endpoint::from_shared(url.to_owned())
        .with_context(|| format!("--hub {url} is not a URL"))?
        .tls_config(tls)
        .with_context(unusable_ca)?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(KEEP_ALIVE)
        .connect()
        .await
        .map_err(transport::root_cause)
        .with_context(|| format!("cannot connect to --hub {url}"))?;
    Ok(HubClient::with_interceptor(channel, Bearer(bearer)).max_decoding_message_size(MESSAGE_LIMIT))
}
