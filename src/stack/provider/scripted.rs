//! A TLS server on loopback that plays back replies, for testing a client on its own.

use std::collections::VecDeque;
use std::convert::identity;
use std::net::SocketAddr;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::stack::http;

pub(super) fn reply(status: u16, headers: &[(&str, &str)], body: Value) -> Response<String> {
    let head = headers.iter().fold(Response::builder(), |head, (name, value)| head.header(*name, *value));
    head.status(status).body(body.to_string()).unwrap()
}

pub(super) struct Script {
    replies: VecDeque<Response<String>>,
    pub(super) requests: Vec<String>,
}

/// Answers with `replies` in order, and notes each request as `describe` puts it. The file is the CA.
pub(super) async fn serve(
    replies: VecDeque<Response<String>>,
    describe: fn(&Request<Bytes>) -> String,
) -> (SocketAddr, NamedTempFile, Arc<Mutex<Script>>) {
    let server = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let ca = NamedTempFile::new().unwrap();
    std::fs::write(&ca, server.cert.pem()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    // This installs the crypto provider that the server uses.
    http::trusting_only(ca.path(), identity).unwrap();

    let key = PrivateKeyDer::Pkcs8(server.signing_key.serialize_der().into());
    let provider = Arc::clone(CryptoProvider::get_default().unwrap());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![server.cert.der().clone()], key);
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let script = Arc::new(Mutex::new(Script { replies, requests: Vec::new() }));
    let served = Arc::clone(&script);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let stream = TokioIo::new(acceptor.accept(socket).await.unwrap());
            let served = &served;
            let service = service_fn(|request: Request<Incoming>| async move {
                let (head, body) = request.into_parts();
                let request = Request::from_parts(head, body.collect().await?.to_bytes());
                let mut script = served.lock();
                script.requests.push(describe(&request));
                Ok::<_, hyper::Error>(script.replies.pop_front().expect("a reply for every request"))
            });
            // A broken connection fails the client's call, which is what a test looks at.
            let _ = http1::Builder::new().keep_alive(false).serve_connection(stream, service).await;
        }
    });
    (address, ca, script)
}
