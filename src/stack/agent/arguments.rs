//! Each tool's arguments and their mapping to protobuf. The doc comments on fields become the
//! schema's descriptions, so the model reads them.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::stack::proto::forge_call::Operation;
use crate::stack::proto::{self, ForgeCall};

const NOT_BLANK: &str = r"\S";

#[derive(Deserialize, JsonSchema)]
pub(super) struct InRepo<T> {
    /// The repository, as owner/name, or a Linear team's key.
    #[schemars(pattern(NOT_BLANK))]
    repo: String,
    #[serde(flatten)]
    rest: OnForge<T>,
}

impl<T: Into<Operation>> From<InRepo<T>> for ForgeCall {
    fn from(arguments: InRepo<T>) -> Self {
        Self { repo: arguments.repo, ..arguments.rest.into() }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OnForge<T> {
    #[serde(flatten)]
    operation: T,
    /// The kind of forge. Defaults to github.
    forge_provider: Option<Provider>,
    /// The forge's host. Defaults to the one configured for the provider.
    forge_host: Option<String>,
}

impl<T: Into<Operation>> From<OnForge<T>> for ForgeCall {
    fn from(arguments: OnForge<T>) -> Self {
        let provider = match arguments.forge_provider {
            None | Some(Provider::Github) => proto::Provider::Github,
            Some(Provider::Linear) => proto::Provider::Linear,
            Some(Provider::Gitlab) => proto::Provider::Gitlab,
            Some(Provider::Forgejo) => proto::Provider::Forgejo,
        };
        Self {
            provider: provider.into(),
            host: arguments.forge_host.unwrap_or_default(),
            operation: Some(arguments.operation.into()),
            ..Self::default()
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Provider {
    Github,
    Linear,
    Gitlab,
    Forgejo,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct CreateIssue {
    #[schemars(pattern(NOT_BLANK))]
    title: String,
    /// Markdown.
    body: Option<String>,
    labels: Option<Vec<String>>,
}

impl From<CreateIssue> for Operation {
    fn from(arguments: CreateIssue) -> Self {
        Self::CreateIssue(proto::CreateIssue {
            title: arguments.title,
            body: arguments.body.unwrap_or_default(),
            labels: arguments.labels.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetIssue {
    #[schemars(range(min = 1))]
    issue_number: u32,
}

impl From<GetIssue> for Operation {
    fn from(arguments: GetIssue) -> Self {
        Self::GetIssue(proto::GetIssue { number: arguments.issue_number })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListIssues {
    /// Defaults to open.
    #[schemars(extend("enum" = ["open", "closed", "all", null]))]
    state: Option<String>,
    /// Only issues that have all of these labels.
    labels: Option<Vec<String>>,
    /// Defaults to 30.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
}

impl From<ListIssues> for Operation {
    fn from(ListIssues { state, labels, limit }: ListIssues) -> Self {
        Self::ListIssues(proto::ListIssues { state, labels: labels.unwrap_or_default(), limit })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct CommentOnIssue {
    #[schemars(range(min = 1))]
    issue_number: u32,
    /// Markdown.
    #[schemars(pattern(NOT_BLANK))]
    body: String,
}

impl From<CommentOnIssue> for Operation {
    fn from(arguments: CommentOnIssue) -> Self {
        Self::CommentOnIssue(proto::CommentOnIssue { number: arguments.issue_number, body: arguments.body })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TransitionIssueState {
    #[schemars(range(min = 1))]
    issue_number: u32,
    #[schemars(extend("enum" = ["open", "closed"]))]
    state: String,
    /// Why the issue is being closed. GitHub only.
    #[schemars(extend("enum" = ["completed", "not_planned", null]))]
    close_reason: Option<String>,
    /// The name of the workflow state to move to. Linear only.
    workflow_state: Option<String>,
}

impl From<TransitionIssueState> for Operation {
    fn from(arguments: TransitionIssueState) -> Self {
        Self::TransitionIssueState(proto::TransitionIssueState {
            number: arguments.issue_number,
            state: arguments.state,
            close_reason: arguments.close_reason,
            workflow_state: arguments.workflow_state.filter(|name| !name.is_empty()),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct CreatePullRequest {
    #[schemars(pattern(NOT_BLANK))]
    title: String,
    /// The branch that holds the changes. It must be pushed already.
    #[schemars(pattern(NOT_BLANK))]
    head_ref: String,
    /// Markdown.
    body: Option<String>,
    /// The branch to merge into. Defaults to the repository's default branch.
    base_ref: Option<String>,
    /// Defaults to false.
    draft: Option<bool>,
}

impl From<CreatePullRequest> for Operation {
    fn from(arguments: CreatePullRequest) -> Self {
        Self::CreatePullRequest(proto::CreatePullRequest {
            title: arguments.title,
            body: arguments.body.unwrap_or_default(),
            head_ref: arguments.head_ref,
            base_ref: arguments.base_ref.unwrap_or_default(),
            draft: arguments.draft.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetPullRequest {
    #[schemars(range(min = 1))]
    pull_number: u32,
}

impl From<GetPullRequest> for Operation {
    fn from(arguments: GetPullRequest) -> Self {
        Self::GetPullRequest(proto::GetPullRequest { number: arguments.pull_number })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct CommentOnPullRequest {
    #[schemars(range(min = 1))]
    pull_number: u32,
    /// Markdown.
    #[schemars(pattern(NOT_BLANK))]
    body: String,
}

impl From<CommentOnPullRequest> for Operation {
    fn from(arguments: CommentOnPullRequest) -> Self {
        Self::CommentOnPullRequest(proto::CommentOnPullRequest { number: arguments.pull_number, body: arguments.body })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SubmitReview {
    #[schemars(range(min = 1))]
    pull_number: u32,
    #[schemars(extend("enum" = ["approve", "request_changes", "comment"]))]
    verdict: String,
    /// Markdown. Required unless approving.
    body: Option<String>,
    /// Comments on lines of the diff.
    comments: Option<Vec<InlineComment>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InlineComment {
    #[schemars(pattern(NOT_BLANK))]
    path: String,
    /// The line's number in the file, not in the diff.
    #[schemars(range(min = 1))]
    line: u32,
    /// Markdown.
    #[schemars(pattern(NOT_BLANK))]
    body: String,
    /// LEFT for the old file. Defaults to RIGHT, the new one.
    #[schemars(extend("enum" = ["LEFT", "RIGHT", null]))]
    side: Option<String>,
}

impl From<SubmitReview> for Operation {
    fn from(arguments: SubmitReview) -> Self {
        let inline = |InlineComment { path, line, body, side }| proto::InlineComment { path, line, body, side };
        Self::SubmitReview(proto::SubmitReview {
            number: arguments.pull_number,
            verdict: arguments.verdict,
            body: arguments.body.unwrap_or_default(),
            comments: arguments.comments.into_iter().flatten().map(inline).collect(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct TransitionPullRequestState {
    #[schemars(range(min = 1))]
    pull_number: u32,
    #[schemars(extend("enum" = ["open", "closed"]))]
    state: String,
}

impl From<TransitionPullRequestState> for Operation {
    fn from(TransitionPullRequestState { pull_number, state }: TransitionPullRequestState) -> Self {
        Self::TransitionPullRequestState(proto::TransitionPullRequestState { number: pull_number, state })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Subscribe {
    #[schemars(extend("enum" = ["issue", "pull_request"]))]
    kind: String,
    #[schemars(range(min = 1))]
    number: u32,
}

impl From<Subscribe> for Operation {
    fn from(Subscribe { kind, number }: Subscribe) -> Self {
        Self::Subscribe(proto::Subscribe { kind, number })
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Unsubscribe {
    /// The id that forge_subscribe gave.
    #[schemars(pattern(NOT_BLANK))]
    subscription_id: String,
}

impl From<Unsubscribe> for Operation {
    fn from(Unsubscribe { subscription_id }: Unsubscribe) -> Self {
        Self::Unsubscribe(proto::Unsubscribe { subscription_id })
    }
}
