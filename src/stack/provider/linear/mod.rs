//! Linear, through its GraphQL API, as one OAuth application. A repository is a team's key.

mod client;
mod documents;
mod lookup;
mod oauth;
#[cfg(test)]
mod tests;
mod wire;
mod workflow;

use std::path::Path;
use std::time::Instant;

use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::client::Client;
use self::lookup::Cache;
pub(crate) use self::oauth::OAuthApp;
use self::wire::{Entity, Page, Payload};
use self::workflow::{CLOSED_TYPES, WorkflowState};
use super::{
    Artifact, Comment, Error, Forge, Issue, IssueFilter, NewIssue, NewPullRequest, NewReview, PullRequest,
    PullRequestDetail, Result, State, StateChange,
};

/// The host in coordinates, wherever the API is reached.
pub(crate) const HOST: &str = "linear.app";
pub(crate) const API_URL: &str = "https://api.linear.app/graphql";
pub(crate) const TOKEN_URL: &str = "https://api.linear.app/oauth/token";

const DISPLAY_NAME: &str = "Compass";
const NO_PULL_REQUESTS: &str = "Linear has no pull requests";

pub(crate) struct Linear {
    client: Client,
    cache: Cache,
}

impl Linear {
    /// Sends nothing. `ca` replaces the system's roots, for the API and for tokens.
    pub(crate) fn new(url: Url, app: OAuthApp, ca: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self { client: Client::new(url, app, ca)?, cache: Cache::default() })
    }

    /// Mints the token that later calls use.
    pub(crate) async fn authenticate(&self) -> anyhow::Result<()> {
        self.client.token().await.map(drop)
    }

    async fn create<T: DeserializeOwned>(&self, document: &str, mut input: Value) -> Result<T> {
        // Linear accepts this from applications only.
        if self.is_app().await {
            input["createAsUser"] = DISPLAY_NAME.into();
        }
        self.client.send::<Payload<T>>(document, json!({ "input": input })).await?.confirmed()
    }

    async fn move_issue(&self, issue: &Entity, state: &WorkflowState) -> Result<Issue> {
        let variables = json!({ "id": issue.id, "input": { "stateId": state.id } });
        let payload: Payload<wire::Issue> = self.client.send(documents::ISSUE_STATE_UPDATE, variables).await?;
        payload.confirmed().map(Issue::from)
    }
}

#[tonic::async_trait]
impl Forge for Linear {
    fn check_repo(&self, repo: &str) -> Result<()> {
        if repo.is_empty() || !repo.chars().all(char::is_alphanumeric) {
            return Err(Error::Invalid(format!("repo {repo:?} is not a Linear team's key, such as ENG")));
        }
        Ok(())
    }

    async fn create_issue(&self, repo: &str, issue: NewIssue) -> Result<Artifact> {
        let team_id = self.team_id(repo).await?;
        let mut input = json!({ "teamId": team_id, "title": issue.title, "description": issue.body });
        if !issue.labels.is_empty() {
            input["labelIds"] = self.label_ids(&team_id, &issue.labels).await?.into();
        }
        let wire::Created { number, url } = self.create(documents::ISSUE_CREATE, input).await?;
        Ok(Artifact { number, url })
    }

    async fn get_issue(&self, repo: &str, number: u32) -> Result<Issue> {
        self.issue::<wire::Issue>(documents::ISSUE_GET, repo, number).await.map(Issue::from)
    }

    async fn list_issues(&self, repo: &str, filter: IssueFilter) -> Result<Vec<Issue>> {
        self.check_repo(repo)?;
        let mut variables = json!({ "filter": list_filter(repo, &filter) });
        let mut issues = Vec::new();
        while issues.len() < filter.limit {
            let Page::<wire::Issue> { nodes, page_info } =
                self.client.send(documents::ISSUE_LIST, variables.clone()).await?;
            let next = page_info.end_cursor.filter(|_| page_info.has_next_page && !nodes.is_empty());
            issues.extend(nodes.into_iter().map(Issue::from));
            let Some(cursor) = next else { break };
            variables["after"] = cursor.into();
        }
        issues.truncate(filter.limit);
        Ok(issues)
    }

    async fn comment_on_issue(&self, repo: &str, number: u32, body: String) -> Result<Comment> {
        let issue: Entity = self.issue(documents::ISSUE_ID, repo, number).await?;
        let input = json!({ "issueId": issue.id, "body": body });
        let wire::Comment { url } = self.create(documents::COMMENT_CREATE, input).await?;
        Ok(Comment { url })
    }

    async fn transition_issue(&self, repo: &str, number: u32, change: StateChange) -> Result<Issue> {
        if change.close_reason.is_some() {
            return Err(Error::Invalid("close_reason applies to GitHub only".to_owned()));
        }
        let team_id = self.team_id(repo).await?;
        let (states, was_cached) = match self.cache.states(&team_id, Instant::now()) {
            Some(states) => (states, true),
            None => (self.fetch_states(&team_id).await?, false),
        };
        let name = change.workflow_state.as_deref();
        let state = workflow::choose(&states, change.state, name)?;
        let issue = self.issue(documents::ISSUE_ID, repo, number).await?;
        match self.move_issue(&issue, state).await {
            // The state was deleted since it was cached, and nothing has been written.
            Err(Error::NotFound(cause)) if was_cached && cause.contains("Entity not found: WorkflowState") => {
                let states = self.fetch_states(&team_id).await?;
                self.move_issue(&issue, workflow::choose(&states, change.state, name)?).await
            }
            outcome => outcome,
        }
    }

    async fn create_pull_request(&self, _: &str, _: NewPullRequest) -> Result<Artifact> {
        Err(Error::Unsupported(NO_PULL_REQUESTS))
    }

    async fn get_pull_request(&self, _: &str, _: u32) -> Result<PullRequestDetail> {
        Err(Error::Unsupported(NO_PULL_REQUESTS))
    }

    async fn comment_on_pull_request(&self, _: &str, _: u32, _: String) -> Result<Comment> {
        Err(Error::Unsupported(NO_PULL_REQUESTS))
    }

    async fn submit_review(&self, _: &str, _: u32, _: NewReview) -> Result<Comment> {
        Err(Error::Unsupported(NO_PULL_REQUESTS))
    }

    async fn transition_pull_request(&self, _: &str, _: u32, _: State) -> Result<PullRequest> {
        Err(Error::Unsupported(NO_PULL_REQUESTS))
    }
}

fn list_filter(key: &str, wanted: &IssueFilter) -> Value {
    let mut filter = json!({ "team": { "key": { "eq": key } } });
    match wanted.state {
        Some(State::Open) => filter["state"] = json!({ "type": { "nin": CLOSED_TYPES } }),
        Some(State::Closed) => filter["state"] = json!({ "type": { "in": CLOSED_TYPES } }),
        None => {}
    }
    if !wanted.labels.is_empty() {
        let has_label = |name| json!({ "labels": { "some": { "name": { "eq": name } } } });
        filter["and"] = wanted.labels.iter().map(has_label).collect();
    }
    filter
}
