//! Plain HTTP/1.1 for callers that have proved nothing yet, so each is bounded in size and time.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Body;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Answer, Receiver};

/// GitHub sends no payload over 25 MB.
const MAX_BODY_BYTES: usize = 25 << 20;
/// Bounds the memory that bodies take. Further callers wait in the socket's backlog.
const MAX_CONNECTIONS: usize = 32;
/// For the head, and again for the body. GitHub itself gives up on a delivery after this long.
const PATIENCE: Duration = Duration::from_secs(10);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) async fn serve(listener: TcpListener, receiver: Receiver) -> Infallible {
    let receiver = Arc::new(receiver);
    let mut connections = JoinSet::new();
    loop {
        if connections.len() >= MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(attend(stream, Arc::clone(&receiver)))),
            Err(error) => {
                eprintln!("cannot accept a webhook's connection: {error}");
                // Out of descriptors, most likely, which trying again at once would not cure.
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn attend(stream: impl AsyncRead + AsyncWrite + Unpin, receiver: Arc<Receiver>) {
    let service = service_fn(|request: Request<_>| async {
        let (head, body) = request.into_parts();
        let answer = match read(body, PATIENCE).await {
            Ok(body) => receiver.answer(&head, &body).await,
            Err(refusal) => refusal,
        };
        if !answer.status.is_success() {
            eprintln!("webhook refused with {}: {:?}", answer.status.as_u16(), answer.text);
        }
        Ok::<_, Infallible>(respond(answer))
    });
    // With `half_close`, a delivery is still applied when its sender has stopped waiting.
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).keep_alive(false).half_close(true);
    // hyper answers a malformed head itself, and no other failure leaves anyone to tell.
    let _ = http.serve_connection(TokioIo::new(stream), service).await;
}

async fn read<B>(body: B, patience: Duration) -> Result<Bytes, Answer>
where
    B: Body<Error: std::error::Error + Send + Sync + 'static>,
{
    let too_large = || Answer::new(StatusCode::PAYLOAD_TOO_LARGE, "the body is over 25 MiB");
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    match timeout(patience, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => Err(Answer::new(StatusCode::BAD_REQUEST, "the body is cut short or badly framed")),
        Err(_) => Err(Answer::new(StatusCode::REQUEST_TIMEOUT, format!("the body took over {patience:?}"))),
    }
}

fn respond(Answer { status, text }: Answer) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::default());
    *response.status_mut() = status;
    if !text.is_empty() {
        *response.body_mut() = Full::from(text + "\n");
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    }
    if status == StatusCode::METHOD_NOT_ALLOWED {
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    response
}

#[cfg(test)]
mod tests {
    use futures_util::stream;
    use http_body_util::StreamBody;
    use hyper::body::Frame;

    use super::*;

    type Chunk = Result<Frame<Bytes>, Infallible>;

    #[tokio::test]
    async fn a_body_of_unstated_length_is_bounded() {
        let mebibytes = |count| {
            let chunks = std::iter::repeat_n(Bytes::from(vec![0; 1 << 20]), count);
            StreamBody::new(stream::iter(chunks.map(|chunk| Chunk::Ok(Frame::data(chunk)))))
        };
        assert_eq!(read(mebibytes(25), PATIENCE).await.unwrap().len(), MAX_BODY_BYTES);
        assert_eq!(read(mebibytes(26), PATIENCE).await.unwrap_err().status, StatusCode::PAYLOAD_TOO_LARGE);
    }

    #[tokio::test]
    async fn a_body_that_never_comes_is_given_up() {
        let stalled = StreamBody::new(stream::pending::<Chunk>());
        assert_eq!(read(stalled, Duration::ZERO).await.unwrap_err().status, StatusCode::REQUEST_TIMEOUT);
    }
}
