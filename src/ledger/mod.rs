//! The record of every forge request.

mod brief;
#[cfg(feature = "cli")]
pub(crate) mod canonical;
mod delivery;
mod journal;
mod line;
pub(crate) mod secrets;

pub(crate) use brief::read_briefly;
pub(crate) use delivery::{DELIVERIES_FILE, Delivery};
pub(crate) use journal::{Journal, read_lines};
pub(crate) use line::Line;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) const LEDGER_FILE: &str = "ledger.jsonl";

/// How a UUID that a stub makes begins. The rest is a counter, so it is the same on every run.
pub(crate) const COUNTED_UUID_PREFIX: &str = "00000000-0000-4000-8000-";

/// GraphQL and git refuse with a status of 200 too, and then the recorded response has `errors`.
fn may_be_refused(path: &str, status: u16) -> bool {
    !is_success(status) || ["/graphql", "/git-receive-pack", "/git-upload-pack"].iter().any(|end| path.ends_with(end))
}

pub(crate) fn is_success(status: u16) -> bool {
    (200..400).contains(&status)
}

pub(crate) fn is_refusal(path: &str, status: u16, response: &Value) -> bool {
    !is_success(status) || may_be_refused(path, status) && response.get("errors").is_some()
}

/// One request to a forge and its answer: a line of `ledger.jsonl`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct LedgerEntry {
    /// The position in the ledger, from 1.
    pub seq: u64,
    /// The service that answered, such as `github`.
    pub service: String,
    /// The `Host` header.
    pub host: String,
    /// The HTTP method.
    pub method: String,
    /// The path as sent, without the query.
    pub path: String,
    /// Decoded query parameters. Each is a string, or an array of them when repeated.
    pub query: Map<String, Value>,
    /// The `Authorization` header. A credential that the stub did not issue is redacted.
    pub authorization: Option<String>,
    /// Who asked: `user:LOGIN`, `installation:ID`, `app:ID` or `anonymous`.
    pub actor: String,
    /// The request body: its JSON value, other text as a string, or null if there was none.
    pub body: Value,
    /// The name of a GraphQL request's operation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The variables of a GraphQL request, which `body` holds too.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub variables: Value,
    /// The HTTP status of the answer, or 0 if a fault cut the connection.
    pub status: u16,
    /// The response body, in the same form as `body`.
    pub response: Value,
    /// What the real service would accept and silently ignore or change.
    pub warnings: Vec<String>,
    /// What a declared fault did to this request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Milliseconds since the stub started.
    #[serde(default)]
    pub elapsed_ms: u64,
}

impl LedgerEntry {
    /// Whether the stub lacks what was asked for, as opposed to a fault that says 501.
    pub(crate) fn is_unmodelled(&self) -> bool {
        self.status == 501 && self.fault.is_none()
    }

    pub(crate) fn is_refused(&self) -> bool {
        is_refusal(&self.path, self.status, &self.response)
    }

    /// The method and path, as people name a request.
    pub(crate) fn title(&self) -> String {
        let operation = self.operation.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        format!("{} {}{operation}", self.method, self.path)
    }
}
