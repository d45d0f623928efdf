//! `POST /webhooks/github`: proves that a delivery is GitHub's, and hands it to the forge service.

mod listener;
mod signature;

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Arc;

use http::request::Parts;
use http::{Method, StatusCode};

pub(super) use self::listener::serve;
use super::forge::ForgeService;
use crate::stack::provider::github::Event;

const PATH: &str = "/webhooks/github";
/// GitHub's ids are UUIDs. The signature does not cover them, and they become keys in the store.
const MAX_ID_BYTES: usize = 128;

/// The author App's webhook.
pub(super) struct Hook {
    pub(super) listen: SocketAddr,
    pub(super) host: String,
    pub(super) installation_id: u64,
    /// Called for each delivery, so that the key can be rotated.
    pub(super) key: Box<dyn Fn() -> anyhow::Result<String> + Send + Sync>,
}

pub(super) struct Receiver {
    pub(super) hook: Hook,
    pub(super) forge: Arc<ForgeService>,
}

/// GitHub shows both in the App's list of deliveries.
#[derive(Debug)]
struct Answer {
    status: StatusCode,
    text: String,
}

impl Answer {
    fn new(status: StatusCode, text: impl Into<String>) -> Self {
        Self { status, text: text.into() }
    }

    fn ignored(why: &str) -> Self {
        Self::new(StatusCode::OK, format!("ignored: {why}"))
    }

    /// The cause may name files and tables, so only the log gets it.
    fn failed(cause: impl Display) -> Self {
        eprintln!("webhook failed: {cause:#}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the delivery was not applied; see the server's log")
    }
}

impl Receiver {
    async fn answer(&self, head: &Parts, body: &[u8]) -> Answer {
        self.receive(head, body).await.unwrap_or_else(|refusal| refusal)
    }

    async fn receive(&self, head: &Parts, body: &[u8]) -> Result<Answer, Answer> {
        if head.uri.path() != PATH {
            return Err(Answer::new(StatusCode::NOT_FOUND, format!("webhooks go to {PATH}")));
        }
        if head.method != Method::POST {
            return Err(Answer::new(StatusCode::METHOD_NOT_ALLOWED, format!("{PATH} takes only POST")));
        }
        let signature = header(head, "X-Hub-Signature-256", StatusCode::UNAUTHORIZED)?;
        let key = (self.hook.key)().map_err(Answer::failed)?;
        if !signature::is_valid(&key, body, signature) {
            return Err(Answer::new(StatusCode::UNAUTHORIZED, "X-Hub-Signature-256 does not match the body"));
        }

        let malformed = |text| Answer::new(StatusCode::BAD_REQUEST, text);
        let name = header(head, "X-GitHub-Event", StatusCode::BAD_REQUEST)?;
        let id = header(head, "X-GitHub-Delivery", StatusCode::BAD_REQUEST)?;
        if id.len() > MAX_ID_BYTES {
            return Err(malformed(format!("X-GitHub-Delivery is over {MAX_ID_BYTES} bytes")));
        }
        let event = Event::parse(name, body)
            .map_err(|error| malformed(format!("the body is not the JSON of an event `{name}`: {error:.200}")))?;
        let Some(event) = event else { return Ok(Answer::ignored("the server has no use for this event")) };
        // An App has one webhook for all its installations, and agents may read only from this one.
        if event.installation != Some(self.hook.installation_id) {
            return Ok(Answer::ignored("the event is not from the server's installation"));
        }
        let is_new = self.forge.ingest(&self.hook.host, id, &event).await.map_err(Answer::failed)?;
        Ok(if is_new { Answer::new(StatusCode::NO_CONTENT, "") } else { Answer::ignored("already applied") })
    }
}

fn header<'a>(head: &'a Parts, name: &str, refusal: StatusCode) -> Result<&'a str, Answer> {
    let value = head.headers.get(name).and_then(|value| value.to_str().ok()).filter(|value| !value.is_empty());
    value.ok_or_else(|| Answer::new(refusal, format!("{name} is missing, or is not ASCII")))
}
