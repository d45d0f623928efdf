//! The forge service: it sends each call to the right forge, and reports failures in-band.

mod error;
mod key_locks;
mod operations;
mod projection;
mod pulls;
mod registry;
mod stamp;
mod subscriptions;

use self::error::CallError;
use self::key_locks::KeyLocks;
use self::operations::Scope;
pub(super) use self::registry::{Registry, Role};
pub(super) use self::stamp::is_stampable;
use super::store::{Agent, Store};
use crate::stack::proto::forge_call::Operation;
use crate::stack::proto::forge_result::Outcome;
use crate::stack::proto::{ForgeCall, ForgeResult, Provider};

/// Who is calling, as the hub established it. Nothing here comes from the agent.
pub(super) struct Caller {
    pub(super) agent: Agent,
    pub(super) session_id: String,
}

pub(super) struct ForgeService {
    registry: Registry,
    store: Store,
    has_webhooks: bool,
    /// By agent and idempotency key.
    creates: KeyLocks,
    /// By repository and number.
    artifacts: KeyLocks,
}

impl ForgeService {
    pub(super) fn new(registry: Registry, store: Store, has_webhooks: bool) -> Self {
        Self { registry, store, has_webhooks, creates: KeyLocks::default(), artifacts: KeyLocks::default() }
    }

    pub(super) async fn call(&self, caller: &Caller, call: ForgeCall) -> ForgeResult {
        let call_id = call.call_id.clone();
        let outcome = self.dispatch(caller, call).await.unwrap_or_else(|error| {
            eprintln!("forge call {call_id:?} of {} failed: {error}", caller.agent.handle);
            Outcome::Error(error.into())
        });
        ForgeResult { call_id, outcome: Some(outcome) }
    }

    async fn dispatch(&self, caller: &Caller, call: ForgeCall) -> Result<Outcome, CallError> {
        let operation = call.operation.ok_or_else(|| CallError::invalid("the call has no operation"))?;
        let role = match operation {
            // GitHub does not let a pull request's author approve it or request changes.
            Operation::SubmitReview(_) => Role::Reviewer,
            _ => Role::Author,
        };
        let scope = || {
            if call.repo.trim().is_empty() {
                return Err(CallError::invalid("repo is empty"));
            }
            let provider = Provider::try_from(call.provider).map_err(|_| CallError::invalid("unknown provider"))?;
            Ok(Scope {
                service: self,
                caller,
                target: self.registry.resolve(provider, &call.host, role)?,
                repo: &call.repo,
                key: Some(call.client_request_id.as_str()).filter(|key| !key.is_empty()),
            })
        };
        match operation {
            Operation::CreateIssue(request) => scope()?.create_issue(request).await,
            Operation::GetIssue(request) => scope()?.get_issue(request).await,
            Operation::ListIssues(request) => scope()?.list_issues(request).await,
            Operation::CommentOnIssue(request) => scope()?.comment_on_issue(request).await,
            Operation::TransitionIssueState(request) => scope()?.transition_issue(request).await,
            Operation::CreatePullRequest(request) => scope()?.create_pull_request(request).await,
            Operation::GetPullRequest(request) => scope()?.get_pull_request(request).await,
            Operation::CommentOnPullRequest(request) => scope()?.comment_on_pull_request(request).await,
            Operation::SubmitReview(request) => scope()?.submit_review(request).await,
            Operation::TransitionPullRequestState(request) => scope()?.transition_pull_request(request).await,
            Operation::Subscribe(request) => scope()?.subscribe(request).await,
            Operation::Unsubscribe(request) => self.unsubscribe(caller, request).await,
        }
    }
}
