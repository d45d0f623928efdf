//! What the forge service asks of a forge, whichever one it is.

mod gate;
pub(crate) mod github;
pub(crate) mod linear;
mod pull;
#[cfg(test)]
mod scripted;
mod token;

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use self::pull::{
    Checks, InlineComment, NewPullRequest, NewReview, PullRequest, PullRequestDetail, Review, Side, Verdict,
};

/// One forge, acting as one identity. Each forge validates `repo` by its own rules.
#[tonic::async_trait]
pub(crate) trait Forge: Send + Sync {
    /// Refuses a malformed `repo` without asking the forge.
    fn check_repo(&self, repo: &str) -> Result<()>;
    async fn create_issue(&self, repo: &str, issue: NewIssue) -> Result<Artifact>;
    async fn get_issue(&self, repo: &str, number: u32) -> Result<Issue>;
    async fn list_issues(&self, repo: &str, filter: IssueFilter) -> Result<Vec<Issue>>;
    async fn comment_on_issue(&self, repo: &str, number: u32, body: String) -> Result<Comment>;
    async fn transition_issue(&self, repo: &str, number: u32, change: StateChange) -> Result<Issue>;
    async fn create_pull_request(&self, repo: &str, pull: NewPullRequest) -> Result<Artifact>;
    async fn get_pull_request(&self, repo: &str, number: u32) -> Result<PullRequestDetail>;
    async fn comment_on_pull_request(&self, repo: &str, number: u32, body: String) -> Result<Comment>;
    async fn submit_review(&self, repo: &str, number: u32, review: NewReview) -> Result<Comment>;
    async fn transition_pull_request(&self, repo: &str, number: u32, state: State) -> Result<PullRequest>;
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Invalid(String),
    /// Missing, or hidden from this identity.
    #[error("{0}")]
    NotFound(String),
    #[error("the forge's rate limit is reached")]
    RateLimited { retry_after: Option<Duration> },
    #[error("{0}")]
    Unsupported(&'static str),
    #[error(transparent)]
    Other(#[from] anyhow::Error),
}

pub(crate) struct NewIssue {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) labels: Vec<String>,
}

pub(crate) struct IssueFilter {
    /// `None` matches both states.
    pub(crate) state: Option<State>,
    /// An issue must have all of them.
    pub(crate) labels: Vec<String>,
    pub(crate) limit: usize,
}

pub(crate) struct StateChange {
    pub(crate) state: State,
    pub(crate) close_reason: Option<CloseReason>,
    pub(crate) workflow_state: Option<String>,
}

/// A new issue or pull request.
pub(crate) struct Artifact {
    pub(crate) number: u32,
    pub(crate) url: String,
}

/// A new comment or review.
pub(crate) struct Comment {
    pub(crate) url: String,
}

pub(crate) struct Issue {
    pub(crate) number: u32,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) state: State,
    pub(crate) url: String,
    pub(crate) author: String,
    pub(crate) labels: Vec<String>,
    /// By the forge's clock. Only the projection needs it, and only GitHub has one.
    pub(crate) updated_at_unix_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Open,
    Closed,
}

impl State {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
        }
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(state: &str) -> Result<Self> {
        match state {
            "open" => Ok(Self::Open),
            "closed" => Ok(Self::Closed),
            _ => Err(Error::Invalid(format!("state {state:?} is neither open nor closed"))),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CloseReason {
    Completed,
    NotPlanned,
}

impl FromStr for CloseReason {
    type Err = Error;

    fn from_str(reason: &str) -> Result<Self> {
        match reason {
            "completed" => Ok(Self::Completed),
            "not_planned" => Ok(Self::NotPlanned),
            _ => Err(Error::Invalid(format!("close_reason {reason:?} is neither completed nor not_planned"))),
        }
    }
}
