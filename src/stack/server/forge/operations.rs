//! The issue operations, and what all operations share: stamp what is written, strip what is read,
//! and record what has happened.

use super::error::CallError;
use super::registry::Target;
use super::{Caller, ForgeService, stamp};
use crate::stack::proto::forge_result::Outcome;
use crate::stack::proto::{self, ArtifactKind};
use crate::stack::provider::{self, Artifact, IssueFilter, NewIssue, State, StateChange};
use crate::stack::server::store::Coordinate;

const DEFAULT_LIST_LIMIT: u32 = 30;
const MAX_LIST_LIMIT: u32 = 100;

pub(super) type Result<T> = std::result::Result<T, CallError>;

/// One caller's call to one repository.
pub(super) struct Scope<'a> {
    pub(super) service: &'a ForgeService,
    pub(super) caller: &'a Caller,
    pub(super) target: &'a Target,
    pub(super) repo: &'a str,
    pub(super) key: Option<&'a str>,
}

impl Scope<'_> {
    pub(super) async fn create_issue(&self, request: proto::CreateIssue) -> Result<Outcome> {
        let issue = NewIssue { title: request.title, body: self.stamped(&request.body)?, labels: request.labels };
        let create = self.target.client.create_issue(self.repo, issue);
        self.create_once(ArtifactKind::Issue, create).await
    }

    pub(super) async fn get_issue(&self, request: proto::GetIssue) -> Result<Outcome> {
        let issue = match self.projected_issue(request.number).await? {
            Some(issue) => issue,
            None => self.target.client.get_issue(self.repo, request.number).await?,
        };
        Ok(Outcome::Issue(self.present(issue)))
    }

    pub(super) async fn list_issues(&self, request: proto::ListIssues) -> Result<Outcome> {
        let state = match request.state.as_deref() {
            None => Some(State::Open),
            Some("all") => None,
            Some(state) => Some(state.parse()?),
        };
        let limit = request.limit.unwrap_or(DEFAULT_LIST_LIMIT);
        if !(1..=MAX_LIST_LIMIT).contains(&limit) {
            return Err(CallError::invalid(format!("limit must be from 1 to {MAX_LIST_LIMIT}")));
        }
        let filter = IssueFilter { state, labels: request.labels, limit: limit as usize };
        let issues = self.target.client.list_issues(self.repo, filter).await?;
        let issues = issues.into_iter().map(|issue| self.present(issue)).collect();
        Ok(Outcome::Issues(proto::IssueList { issues }))
    }

    pub(super) async fn comment_on_issue(&self, request: proto::CommentOnIssue) -> Result<Outcome> {
        let number = request.number;
        let comment_body = self.stamped(&request.body)?;
        let comment = self.target.client.comment_on_issue(self.repo, number, comment_body).await?;
        Ok(Outcome::Comment(proto::Comment { kind: ArtifactKind::Issue.into(), number, url: comment.url }))
    }

    pub(super) async fn transition_issue(&self, request: proto::TransitionIssueState) -> Result<Outcome> {
        let state: State = request.state.parse()?;
        let change = StateChange {
            state,
            close_reason: request.close_reason.as_deref().map(str::parse).transpose()?,
            workflow_state: request.workflow_state,
        };
        let _turn = self.begin_transition(request.number).await?;
        let issue = self.target.client.transition_issue(self.repo, request.number, change).await?;
        self.project_reply(&issue).await;
        self.remember_transition(ArtifactKind::Issue, request.number, state).await?;
        Ok(Outcome::Issue(self.present(issue)))
    }

    /// Runs `create` unless the call's key has made an artifact already.
    pub(super) async fn create_once(
        &self,
        kind: ArtifactKind,
        create: impl Future<Output = provider::Result<Artifact>>,
    ) -> Result<Outcome> {
        let agent = &self.caller.agent;
        // Held until the row is written, so that a concurrent repeat finds it.
        let _lock;
        if let Some(key) = self.key {
            _lock = self.service.creates.lock(&agent.id, key).await;
            if let Some(earlier) = self.service.store.earlier_create(agent, key).await? {
                return Ok(Outcome::Created(earlier));
            }
        }
        let Artifact { number, url } = create.await?;
        self.remember_authorship(kind, number).await?;
        Ok(Outcome::Created(proto::Created {
            kind: kind.into(),
            repo: self.repo.to_owned(),
            number,
            url,
            repeat: false,
        }))
    }

    async fn remember_authorship(&self, kind: ArtifactKind, number: u32) -> Result<()> {
        let Caller { agent, session_id } = self.caller;
        let coordinate = self.coordinate(kind, number);
        let stored = self.service.store.record_authorship(&coordinate, agent, session_id, self.key).await;
        stored.map_err(|error| CallError::unrecorded(&format!("#{number} was created"), error))
    }

    pub(super) async fn remember_transition(&self, kind: ArtifactKind, number: u32, state: State) -> Result<()> {
        let state = state.as_str();
        let coordinate = self.coordinate(kind, number);
        let unrecorded = |error| CallError::unrecorded(&format!("#{number} is now {state}"), error);
        if self.has_webhooks() {
            self.service.store.supersede_transition(&coordinate).await.map_err(unrecorded)?;
        }
        self.service.store.record_transition(&coordinate, state, &self.caller.agent).await.map_err(unrecorded)
    }

    pub(super) fn coordinate(&self, kind: ArtifactKind, number: u32) -> Coordinate<'_> {
        Coordinate { provider: self.target.provider, host: &self.target.host, repo: self.repo, kind, number }
    }

    pub(super) fn stamped(&self, body: &str) -> Result<String> {
        let Caller { agent, session_id } = self.caller;
        stamp::apply(&agent.handle, &agent.owner_handle, session_id, body)
    }

    fn present(&self, issue: provider::Issue) -> proto::Issue {
        proto::Issue {
            repo: self.repo.to_owned(),
            number: issue.number,
            title: issue.title,
            agent: stamp::claimed_agent(&issue.body),
            body: stamp::strip(&issue.body),
            state: issue.state.as_str().to_owned(),
            url: issue.url,
            forge_account: issue.author,
            labels: issue.labels,
        }
    }
}
