//! Connections: TLS, HTTP/1.1 and the limits on both.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, StatusCode, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::{
    Shared,
    exchange::{Body, CONNECTION_RESET, Reply, Request},
};

const MAX_BODY_BYTES: usize = 32 << 20;
/// Deeper JSON counts as malformed, which also keeps its ledger line readable.
const MAX_JSON_DEPTH: usize = 100;
const JSON: &str = "application/json; charset=utf-8";
const PATIENCE: Duration = Duration::from_secs(30);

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
                // Out of descriptors: one comes free when a connection ends.
                connections.join_next().await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let _ = stream.set_nodelay(true);
            let (tls, shared) = (tls.clone(), shared.clone());
            connections.spawn(async move { attend(stream, tls, &shared).await });
        }
    })
}

async fn attend(mut socket: TcpStream, tls: Option<TlsAcceptor>, shared: &Shared) {
    let Some(tls) = tls else {
        converse(socket, false, shared).await;
        return;
    };
    let is_cut = match timeout(PATIENCE, tls.accept(&mut socket)).await {
        Ok(Ok(stream)) => converse(stream, true, shared).await,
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
async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, secure: bool, shared: &Shared) -> bool {
    let service = service_fn(|request| async move {
        let (request, refusal) = read(request).await;
        if !secure {
            shared.prepare_control(&request).await;
        }
        let reply = shared.answer(&request, secure, refusal);
        if !reply.delay.is_zero() {
            tokio::time::sleep(reply.delay).await;
        }
        if reply.status == CONNECTION_RESET {
            Err(io::Error::from(io::ErrorKind::ConnectionReset))
        } else {
            Ok(write(reply))
        }
    });
    let served = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
    // hyper has answered this itself, and it still belongs in the ledger.
    if let Some(error) = served.as_ref().err().filter(|error| error.is_parse()) {
        let unknown = Request { method: "?".to_owned(), path: "?".to_owned(), ..Request::default() };
        let cause = format!("This is not valid HTTP/1.1: {error}. Is the URL percent-encoded?");
        shared.answer(&unknown, secure, Some((400, cause)));
    }
    served.is_err_and(|error| error.is_user())
}

/// The request, with a status and a cause if its body could not be taken.
async fn read(request: http::Request<Incoming>) -> (Request, Option<(u16, String)>) {
    let (head, body) = request.into_parts();
    let body = match timeout(PATIENCE, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err((413, "forge-e2e takes bodies of up to 32 MiB")),
        Ok(Err(_)) => Err((400, "The body ended before its stated length")),
        Err(_) => Err((408, "The body did not arrive within 30 seconds")),
    };
    let (refusal, body) =
        (body.as_ref().err().map(|(status, cause)| (*status, cause.to_string())), body.unwrap_or_default());
    let host = head.headers.get("host").and_then(|host| host.to_str().ok()).unwrap_or_default();
    let request = Request {
        method: head.method.to_string(),
        host: host.to_lowercase(),
        path: head.uri.path().to_owned(),
        query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        json: serde_json::from_slice(&body).ok().filter(|json| depth(json) <= MAX_JSON_DEPTH),
        headers: head.headers,
        body,
    };
    (request, refusal)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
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
