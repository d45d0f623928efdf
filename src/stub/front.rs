//! Connections: TLS, HTTP/1.1 and the limits on both.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderName, HeaderValue, StatusCode, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::{
    Shared,
    exchange::{Body, Reply, Request},
};

const MAX_BODY_BYTES: usize = 32 << 20;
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
            connections.spawn(async move {
                match tls {
                    None => converse(stream, false, &shared).await,
                    Some(tls) => {
                        if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
                            converse(stream, true, &shared).await;
                        }
                    }
                }
            });
        }
    })
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, secure: bool, shared: &Shared) {
    let service = service_fn(|request| async move {
        let (request, too_large) = read(request).await?;
        let reply = shared.answer(&request, secure, too_large);
        if !reply.delay.is_zero() {
            tokio::time::sleep(reply.delay).await;
        }
        io::Result::Ok(write(reply))
    });
    // A client that hangs up is its own business.
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
}

/// The request, and whether its body was dropped for its size.
async fn read(request: http::Request<Incoming>) -> io::Result<(Request, bool)> {
    let (head, body) = request.into_parts();
    let (body, too_large) = match timeout(PATIENCE, Limited::new(body, MAX_BODY_BYTES).collect()).await? {
        Ok(collected) => (collected.to_bytes(), false),
        Err(error) if error.is::<LengthLimitError>() => (Bytes::new(), true),
        Err(error) => return Err(io::Error::other(error)),
    };
    let host = head.headers.get("host").and_then(|host| host.to_str().ok()).unwrap_or_default();
    let request = Request {
        method: head.method.to_string(),
        host: host.to_lowercase(),
        path: head.uri.path().to_owned(),
        query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        json: serde_json::from_slice(&body).ok(),
        headers: head.headers,
        body,
    };
    Ok((request, too_large))
}

fn write(reply: Reply) -> http::Response<Full<Bytes>> {
    let (content_type, bytes) = match reply.body {
        Body::Empty => (None, Vec::new()),
        Body::Json(value) => (Some("application/json; charset=utf-8"), value.to_string().into_bytes()),
        Body::Raw { content_type, bytes } => (Some(content_type), bytes),
    };
    let mut response = http::Response::new(Full::from(bytes));
    *response.status_mut() = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = response.headers_mut();
    headers.extend(content_type.map(|kind| (CONTENT_TYPE, HeaderValue::from_static(kind))));
    for (name, value) in reply.headers {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            headers.insert(name, value);
        }
    }
    response
}
