//! GitHub and GitHub Enterprise Server, through the REST API, as one installation of an App.

mod address;
mod app;
mod checks;
mod client;
mod event;
mod refusal;
#[cfg(test)]
mod scripted;
#[cfg(test)]
mod tests;
mod wire;

use std::convert::identity;
use std::path::Path;

use reqwest::Method;

pub(crate) use self::address::{Host, Repo};
pub(crate) use self::app::App;
use self::checks::{CheckRuns, CombinedStatus};
use self::client::Client;
pub(crate) use self::event::{Event, Subject};
use super::{
    Artifact, Checks, Comment, Error, Forge, Issue, IssueFilter, NewIssue, NewPullRequest, NewReview, PullRequest,
    PullRequestDetail, Result, Review, State, StateChange,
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
        let repository: wire::Repository = self.client.get(url).await?;
        Ok(repository.default_branch)
    }

    async fn reviews(&self, repo: &str, number: u32) -> Result<Vec<Review>> {
        let url = self.host.repo_url(repo, &["pulls", &number.to_string(), "reviews"])?;
        let reviews: Vec<wire::Review> = self.client.get_all(url, identity).await?;
        Ok(reviews.into_iter().filter(wire::Review::is_submitted).map(Review::from).collect())
    }

    /// The worst of a commit's check runs and statuses.
    async fn checks(&self, repo: &str, sha: &str) -> Result<Checks> {
        let url = |last| self.host.repo_url(repo, &["commits", sha, last]);
        let runs = self.client.get_all(url("check-runs")?, |page: CheckRuns| page.check_runs).await?;
        let statuses = self.client.get_all(url("status")?, |page: CombinedStatus| page.statuses).await?;
        let outcomes = runs.into_iter().map(Checks::from).chain(statuses.into_iter().map(Checks::from));
        Ok(outcomes.max().unwrap_or(Checks::Success))
    }
}

#[tonic::async_trait]
impl Forge for GitHub {
    fn check_repo(&self, repo: &str) -> Result<()> {
        Repo::parse(repo).map(drop)
    }

    async fn create_issue(&self, repo: &str, issue: NewIssue) -> Result<Artifact> {
        let url = self.host.repo_url(repo, &["issues"])?;
        let body = wire::NewIssue { title: issue.title, body: issue.body, labels: issue.labels };
        let created: wire::Artifact = self.client.write(Method::POST, url, &body).await?;
        Ok(created.into())
    }

    async fn get_issue(&self, repo: &str, number: u32) -> Result<Issue> {
        let url = self.host.repo_url(repo, &["issues", &number.to_string()])?;
        let issue: wire::Issue = self.client.get(url).await?;
        if issue.is_pull_request() {
            return Err(Error::Invalid(format!("#{number} is a pull request, not an issue")));
        }
        Ok(issue.into())
    }

    async fn list_issues(&self, repo: &str, filter: IssueFilter) -> Result<Vec<Issue>> {
        let mut url = self.host.repo_url(repo, &["issues"])?;
        if !filter.labels.is_empty() {
            url.query_pairs_mut().append_pair("labels", &filter.labels.join(","));
        }
        url.query_pairs_mut().append_pair("state", filter.state.map_or("all", State::as_str));
        let rows: Vec<wire::Issue> = self.client.get_all(url, identity).await?;
        Ok(rows.into_iter().filter(|row| !row.is_pull_request()).take(filter.limit).map(Issue::from).collect())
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

    async fn get_pull_request(&self, repo: &str, number: u32) -> Result<PullRequestDetail> {
        let url = self.host.repo_url(repo, &["pulls", &number.to_string()])?;
        let pull: wire::PullRequest = self.client.get(url).await?;
        // One at a time, as GitHub asks of clients that want to stay under its secondary limits.
        let reviews = self.reviews(repo, number).await?;
        let checks = self.checks(repo, &pull.head.sha).await?;
        Ok(PullRequestDetail { pull: pull.into(), reviews, checks })
    }

    async fn comment_on_pull_request(&self, repo: &str, number: u32, body: String) -> Result<Comment> {
        // A pull request's conversation is that of the issue with its number.
        self.comment_on_issue(repo, number, body).await
    }

    async fn submit_review(&self, repo: &str, number: u32, review: NewReview) -> Result<Comment> {
        let url = self.host.repo_url(repo, &["pulls", &number.to_string(), "reviews"])?;
        let review: wire::Comment = self.client.write(Method::POST, url, &wire::NewReview::from(review)).await?;
        Ok(Comment { url: review.html_url })
    }

    async fn transition_pull_request(&self, repo: &str, number: u32, state: State) -> Result<PullRequest> {
        let url = self.host.repo_url(repo, &["pulls", &number.to_string()])?;
        let body = wire::StateChange { state, state_reason: None };
        let pull: wire::PullRequest = self.client.write(Method::PATCH, url, &body).await?;
        Ok(pull.into())
    }
}
