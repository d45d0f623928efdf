//! A TLS server on loopback that plays back replies, for testing the client on its own.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use getrandom::SysRng;
use getrandom::rand_core::UnwrapErr;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rsa::PrivateKey;
use rsa::pkcs1::{EncodeRsaPrivateKey, LineEnding};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::{App, GitHub};

static APP_KEY: LazyLock<String> = LazyLock::new(|| {
    let key = PrivateKey::new(&mut UnwrapErr(SysRng), 2048).unwrap();
    key.to_pkcs1_pem(LineEnding::LF).unwrap().to_string()
});

pub(super) fn reply(status: u16, headers: &[(&str, &str)], body: Value) -> Response<String> {
    let head = headers.iter().fold(Response::builder(), |head, (name, value)| head.header(*name, *value));
    head.status(status).body(body.to_string()).unwrap()
}

pub(super) struct Script {
    replies: VecDeque<Response<String>>,
    /// `mint`, or a request's token and what follows `/repos/a/b/` in its URL.
    pub(super) requests: Vec<String>,
}

impl Script {
    fn answer(&mut self, request: &Request<Incoming>) -> Response<String> {
        let token = request.headers()["authorization"].to_str().unwrap().trim_start_matches("Bearer ");
        self.requests.push(match request.uri().to_string().as_str() {
            "/api/v3/app/installations/1/access_tokens" => "mint".to_owned(),
            url => format!("{token} {}", url.trim_start_matches("/api/v3/repos/a/b/")),
        });
        self.replies.pop_front().expect("a reply for every request")
    }
}

/// A client whose requests get `replies`, in order.
pub(super) async fn play(replies: impl Into<VecDeque<Response<String>>>) -> (GitHub, Arc<Mutex<Script>>) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let ca = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&ca, identity.cert.pem()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = listener.local_addr().unwrap().to_string().parse().unwrap();
    let app = App { id: 1, installation_id: 1, key: Box::new(|| Ok(APP_KEY.clone())) };
    // This also installs the crypto provider that the server uses.
    let github = GitHub::new(host, app, Some(ca.path())).unwrap();

    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let provider = Arc::clone(CryptoProvider::get_default().unwrap());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![identity.cert.der().clone()], key);
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let script = Arc::new(Mutex::new(Script { replies: replies.into(), requests: Vec::new() }));
    let served = Arc::clone(&script);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let stream = TokioIo::new(acceptor.accept(socket).await.unwrap());
            let service = service_fn(|request| std::future::ready(Ok::<_, Infallible>(served.lock().answer(&request))));
            // A broken connection fails the client's call, which is what a test looks at.
            let _ = http1::Builder::new().keep_alive(false).serve_connection(stream, service).await;
        }
    });
    (github, script)
}
