//! Connections: TLS, HTTP/1.1 and the limits on both.

use std::{
    io,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, StatusCode, header::CONTENT_TYPE};
use http_body_util::Full;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

use super::{
    Shared,
    exchange::{Body, CONNECTION_RESET, Reply, Request},
    intake::{self, PATIENCE, Refusal},
};

const JSON: &str = "application/json; charset=utf-8";
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
const MAX_HEAD_BYTES: usize = 64 << 10;
/// For each port.
const MAX_CONNECTIONS: usize = 2000;
/// So many more are told of the limit. Further ones are closed without a word.
const MAX_SURPLUS: usize = 500;
const SURPLUS: Refusal = Refusal(503, "forge-e2e takes up to 2,000 connections at once");

/// The accept loop. Without `tls` it is the model's plain port.
pub(super) fn serve(
    listener: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    shared: Arc<Shared>,
) -> io::Result<impl Future<Output = ()>> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    Ok(async move {
        let mut connections = JoinSet::new();
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of descriptors. One comes free when a connection ends, and no event tells of another port's.
                tokio::select! { Some(_) = connections.join_next() => {}, () = sleep(ACCEPT_BACKOFF) => {} }
                continue;
            };
            while connections.try_join_next().is_some() {}
            if connections.len() < MAX_CONNECTIONS + MAX_SURPLUS {
                let _ = stream.set_nodelay(true);
                let (tls, shared, is_surplus) = (tls.clone(), shared.clone(), connections.len() >= MAX_CONNECTIONS);
                connections.spawn(async move { attend(stream, tls, is_surplus, &shared).await });
            }
        }
    })
}

async fn attend(mut socket: TcpStream, tls: Option<TlsAcceptor>, is_surplus: bool, shared: &Shared) {
    let Some(tls) = tls else {
        converse(socket, false, is_surplus, shared).await;
        return;
    };
    let is_cut = match timeout(PATIENCE, tls.accept(&mut socket)).await {
        Ok(Ok(stream)) => converse(stream, true, is_surplus, shared).await,
        Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
            shared.failed_handshakes.lock().insert(error.to_string());
            false
        }
        // A probe of the port, or a spare connection that was never used.
        _ => false,
    };
    if is_cut {
        // Closing now sends RST, where it would send FIN.
        let _ = socket.set_zero_linger();
    }
}

/// Gives whether a fault cut the connection.
async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    secure: bool,
    is_surplus: bool,
    shared: &Shared,
) -> bool {
    let service = service_fn(|request| async move {
        let (request, claim) = intake::read(request).await;
        let refusal = claim.as_ref().err().copied().or(is_surplus.then_some(SURPLUS));
        if !secure {
            shared.prepare_control(&request).await;
        }
        let reply = shared.answer(&request, secure, refusal.map(|Refusal(status, cause)| (status, cause.to_owned())));
        if !reply.delay.is_zero() {
            let _held = Held::new(shared);
            sleep(reply.delay).await;
        }
        if reply.status == CONNECTION_RESET {
            Err(io::Error::from(io::ErrorKind::ConnectionReset))
        } else {
            Ok(write(reply))
        }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES).keep_alive(!is_surplus);
    let served = http.serve_connection(TokioIo::new(stream), service).await;
    // hyper has answered this itself, and it still belongs in the ledger.
    if let Some(error) = served.as_ref().err().filter(|error| error.is_parse()) {
        let unknown = Request { method: "?".to_owned(), path: "?".to_owned(), ..Request::default() };
        let refusal = match error.is_parse_too_large() {
            true => (431, "forge-e2e takes up to 100 headers, of 64 KiB with the URL".to_owned()),
            false => (400, format!("This is not valid HTTP/1.1: {error}. Is the URL percent-encoded?")),
        };
        shared.answer(&unknown, secure, Some(refusal));
    }
    served.is_err_and(|error| error.is_user())
}

/// A client that waits for a reply has not fallen quiet. It may also hang up, which drops this.
struct Held<'a>(&'a Shared);

impl<'a> Held<'a> {
    fn new(shared: &'a Shared) -> Self {
        shared.held.fetch_add(1, Ordering::SeqCst);
        Self(shared)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.heard.notify_waiters();
        self.0.held.fetch_sub(1, Ordering::SeqCst);
    }
}

fn write(reply: Reply) -> http::Response<Full<Bytes>> {
    let (content_type, bytes) = match reply.body {
        Body::Empty => (None, Vec::new()),
        Body::Json(value) => (Some(JSON), value.to_string().into_bytes()),
        Body::Encoded(json) => (Some(JSON), Box::<str>::from(json).into_string().into_bytes()),
        Body::Raw { content_type, bytes } => (Some(content_type), bytes),
    };
    let mut response = http::Response::new(Full::from(bytes));
    *response.status_mut() = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = response.headers_mut();
    headers.extend(content_type.map(|kind| (CONTENT_TYPE, HeaderValue::from_static(kind))));
    for (name, value) in reply.headers {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(&*name), HeaderValue::try_from(value)) {
            headers.insert(name, value);
        }
    }
    response
}
