//! The parts of webhook payloads that are read.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Repo, wire};
use crate::stack::provider::{Issue, State};

/// What one delivery says about one issue or pull request.
pub(crate) struct Event {
    /// `None` unless the hook is an App's.
    pub(crate) installation: Option<u64>,
    /// In lower case, since GitHub takes a name in any.
    pub(crate) repo: String,
    pub(crate) number: u32,
    pub(crate) updated_at_unix_ms: i64,
    pub(crate) subject: Subject,
    /// The new state, if this event is a change of state.
    pub(crate) change: Option<State>,
    pub(crate) sender: Sender,
}

pub(crate) enum Subject {
    Issue(Issue),
    /// An issue that was deleted, or moved to another repository.
    RemovedIssue(Issue),
    PullRequest,
}

#[derive(Deserialize)]
pub(crate) struct Sender {
    pub(crate) login: String,
    r#type: Option<String>,
}

impl Sender {
    pub(crate) fn is_app(&self) -> bool {
        self.r#type.as_deref() == Some("Bot")
    }
}

#[derive(Deserialize)]
struct Payload {
    action: String,
    repository: Repository,
    sender: Sender,
    installation: Option<Installation>,
    issue: Option<wire::Issue>,
    pull_request: Option<PullRequest>,
}

#[derive(Deserialize)]
struct Repository {
    full_name: String,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u32,
    updated_at: String,
}

impl Event {
    /// `name` is the delivery's `X-GitHub-Event`. `None` is an event that the stack has no use for.
    pub(crate) fn parse(name: &str, body: &[u8]) -> Result<Option<Self>> {
        if !matches!(name, "issues" | "issue_comment" | "pull_request") {
            return Ok(None);
        }
        let payload: Payload = serde_json::from_slice(body)?;
        Repo::parse(&payload.repository.full_name)?;
        let change = match payload.action.as_str() {
            "closed" => Some(State::Closed),
            "reopened" => Some(State::Open),
            _ => None,
        };
        let (number, updated_at, subject) = if name == "pull_request" {
            let pull = payload.pull_request.context("missing field `pull_request`")?;
            if change.is_none() {
                return Ok(None);
            }
            (pull.number, wire::unix_ms(&pull.updated_at), Subject::PullRequest)
        } else {
            let issue = payload.issue.context("missing field `issue`")?;
            if issue.is_pull_request() {
                return Ok(None);
            }
            let issue = Issue::from(issue);
            // A comment's `deleted` is about the comment.
            let is_removed = name == "issues" && matches!(payload.action.as_str(), "deleted" | "transferred");
            let subject = if is_removed { Subject::RemovedIssue } else { Subject::Issue };
            (issue.number, issue.updated_at_unix_ms, subject(issue))
        };
        Ok(Some(Self {
            installation: payload.installation.map(|installation| installation.id),
            repo: payload.repository.full_name.to_ascii_lowercase(),
            number,
            updated_at_unix_ms: updated_at.context("`updated_at` is not a time")?,
            subject,
            change,
            sender: payload.sender,
        }))
    }
}
