//! GitHub and GitHub Enterprise Server, through the REST API, as one installation of an App.

mod address;
mod app;
mod client;
mod gate;
mod refusal;
mod wire;

use std::path::Path;

use reqwest::Method;

pub(crate) use self::address::{Host, Repo};
pub(crate) use self::app::App;
use self::client::Client;
use super::{
    Artifact, Comment, Error, Forge, Issue, IssueFilter, NewIssue, NewPullRequest, Result, State, StateChange,
};

pub(crate) struct GitHub {
    host: Host,
    client: Client,
}

impl GitHub {
    /// Sends nothing: the first call mints the token. `ca` replaces the system's roots.
    pub(crate) fn new(host: Host, app: App, ca: Option<&Path>) -> anyhow::Result<Self> {
        let client = Client::new(&host, app, ca)?;
        Ok(Self { host, client })
    }

    async fn default_branch(&self, repo: &str) -> Result<String> {
        let url = self.host.repo_url(repo, &[])?;
        let repository: wire::Repository = self.client.get(url).await?.body;
        Ok(repository.default_branch)
    }
}

#[tonic::async_trait]
impl Forge for GitHub {
    async fn create_issue(&self, repo: &str, issue: NewIssue) -> Result<Artifact> {
        let url = self.host.repo_url(repo, &["issues"])?;
        let body = wire::NewIssue { title: issue.title, body: issue.body, labels: issue.labels };
        let created: wire::Artifact = self.client.write(Method::POST, url, &body).await?;
        Ok(created.into())
    }

    async fn get_issue(&self, repo: &str, number: u32) -> Result<Issue> {
        let url = self.host.repo_url(repo, &["issues", &number.to_string()])?;
        let issue: wire::Issue = self.client.get(url).await?.body;
        if issue.is_pull_request() {
            return Err(Error::Invalid(format!("#{number} is a pull request, not an issue")));
        }
        Ok(issue.into())
    }

    async fn list_issues(&self, repo: &str, filter: IssueFilter) -> Result<Vec<Issue>> {
        let mut issues = Vec::new();
        for number in 1u32.. {
            let mut url = self.host.repo_url(repo, &["issues"])?;
            if !filter.labels.is_empty() {
                url.query_pairs_mut().append_pair("labels", &filter.labels.join(","));
            }
            url.query_pairs_mut()
                .append_pair("page", &number.to_string())
                .append_pair("per_page", "100")
                .append_pair("state", filter.state.map_or("all", State::as_str));
            let page = self.client.get::<Vec<wire::Issue>>(url).await?;
            let is_last = !page.has_next || page.body.is_empty();
            issues.extend(page.body.into_iter().filter(|row| !row.is_pull_request()).map(Issue::from));
            issues.truncate(filter.limit);
            if is_last {
                break;
            }
        }
        Ok(issues)
    }

    async fn comment_on_issue(&self, repo: &str, number: u32, body: String) -> Result<Comment> {
        let url = self.host.repo_url(repo, &["issues", &number.to_string(), "comments"])?;
        let body = wire::NewComment { body };
        let comment: wire::Comment = self.client.write(Method::POST, url, &body).await?;
        Ok(Comment { url: comment.html_url })
    }

    async fn transition_issue(&self, repo: &str, number: u32, change: StateChange) -> Result<Issue> {
        if change.workflow_state.is_some() {
            return Err(Error::Invalid("workflow_state applies to Linear only".to_owned()));
        }
        let url = self.host.repo_url(repo, &["issues", &number.to_string()])?;
        let body = wire::StateChange {
            state: change.state,
            state_reason: change.close_reason.filter(|_| change.state == State::Closed),
        };
        let issue: wire::Issue = self.client.write(Method::PATCH, url, &body).await?;
        Ok(issue.into())
    }

    async fn create_pull_request(&self, repo: &str, pull: NewPullRequest) -> Result<Artifact> {
        let url = self.host.repo_url(repo, &["pulls"])?;
        let base = match pull.base {
            Some(base) => base,
            None => self.default_branch(repo).await?,
        };
        let body =
            wire::NewPullRequest { title: pull.title, body: pull.body, head: pull.head, base, draft: pull.draft };
        let created: wire::Artifact = self.client.write(Method::POST, url, &body).await?;
        Ok(created.into())
    }
}
