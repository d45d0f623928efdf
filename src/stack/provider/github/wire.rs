//! The JSON bodies that the REST API takes and gives.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::stack::provider::{self, CloseReason, State};

#[derive(Serialize)]
pub(super) struct NewIssue {
    pub(super) title: String,
    pub(super) body: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) labels: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct NewComment {
    pub(super) body: String,
}

#[derive(Serialize)]
pub(super) struct StateChange {
    pub(super) state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) state_reason: Option<CloseReason>,
}

#[derive(Serialize)]
pub(super) struct NewPullRequest {
    pub(super) title: String,
    pub(super) body: String,
    pub(super) head: String,
    pub(super) base: String,
    pub(super) draft: bool,
}

#[derive(Deserialize)]
pub(super) struct Repository {
    pub(super) default_branch: String,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    pub(super) html_url: String,
}

#[derive(Deserialize)]
pub(super) struct Artifact {
    number: u32,
    html_url: String,
}

impl From<Artifact> for provider::Artifact {
    fn from(artifact: Artifact) -> Self {
        Self { number: artifact.number, url: artifact.html_url }
    }
}

#[derive(Deserialize)]
pub(super) struct Issue {
    number: u32,
    title: String,
    body: Option<String>,
    state: State,
    html_url: String,
    user: Option<User>,
    #[serde(default)]
    labels: Vec<Label>,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

impl Issue {
    /// The issue routes serve pull requests too.
    pub(super) fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }
}

impl From<Issue> for provider::Issue {
    fn from(issue: Issue) -> Self {
        Self {
            number: issue.number,
            title: issue.title,
            body: issue.body.unwrap_or_default(),
            state: issue.state,
            url: issue.html_url,
            // GitHub's own name for a deleted account.
            author: issue.user.map_or_else(|| "ghost".to_owned(), |user| user.login),
            labels: issue.labels.into_iter().map(|label| label.name).collect(),
        }
    }
}
