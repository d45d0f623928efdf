//! HTTP clients, and which certificates each one trusts.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::{Certificate, Client, ClientBuilder};

const USER_AGENT: &str = concat!("forge-e2e-stack/", env!("CARGO_PKG_VERSION"));

/// A client that trusts `ca` if there is one, and otherwise the system's roots.
pub(super) fn trusting(ca: Option<&Path>, configure: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    match ca {
        Some(ca) => trusting_only(ca, configure),
        None => trusting_system(configure),
    }
}

/// A client that trusts the PEM bundle at `ca` and nothing else.
pub(super) fn trusting_only(ca: &Path, configure: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    let path = ca.display();
    let pem = std::fs::read(ca).with_context(|| format!("cannot read {path}"))?;
    let roots = Certificate::from_pem_bundle(&pem).with_context(|| format!("{path} is not PEM"))?;
    ensure!(!roots.is_empty(), "{path} holds no PEM certificate");
    configure(builder()).tls_certs_only(roots).build().with_context(|| format!("cannot use the certificates in {path}"))
}

/// A client that trusts the system's roots. On a host without any, it fails at its first TLS
/// handshake and not here, since it may never need one.
pub(super) fn trusting_system(configure: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    configure(builder())
        .build()
        .or_else(|_| configure(builder()).tls_certs_only([]).build())
        .context("cannot build an HTTP client")
}

fn builder() -> ClientBuilder {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds much faster")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider is installed already, which serves as well.
    let _ = provider.install_default();
    Client::builder().user_agent(USER_AGENT)
}
