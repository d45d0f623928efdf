//! The tools that the model is offered, and the checks on its calls to them.

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::arguments::{self, InRepo, OnForge};
use super::model::ToolCall;
use super::render::{self, Failure, Fence};
use crate::stack::proto::forge_call::Operation;
use crate::stack::proto::forge_result::Outcome;
use crate::stack::proto::{ErrorCode, ForgeCall, ForgeResult};

pub(super) struct Toolbox {
    /// Keeps this process's keys apart from those of another whose model uses the same call ids.
    process: Uuid,
    tools: Vec<Tool>,
}

pub(super) struct Tool {
    name: &'static str,
    description: &'static str,
    answer: Answer,
    schema: Value,
    decode: fn(Value) -> serde_json::Result<ForgeCall>,
}

/// What a tool answers with.
#[derive(PartialEq)]
enum Answer {
    Created,
    Issue,
    Issues,
    Comment,
    IssueTransition,
    PullRequest,
    PullRequestTransition,
    Review,
    Subscribed,
    Unsubscribed,
}

impl Toolbox {
    pub(super) fn new(process: Uuid) -> Self {
        let tools = vec![
            Tool::new::<arguments::CreateIssue>("forge_create_issue", "Create an issue.", Answer::Created),
            Tool::new::<arguments::GetIssue>("forge_get_issue", "Read one issue.", Answer::Issue),
            Tool::new::<arguments::ListIssues>("forge_list_issues", "List a repository's issues.", Answer::Issues),
            Tool::new::<arguments::CommentOnIssue>("forge_comment_on_issue", "Comment on an issue.", Answer::Comment),
            Tool::new::<arguments::TransitionIssueState>(
                "forge_transition_issue_state",
                "Close or reopen an issue.",
                Answer::IssueTransition,
            ),
            Tool::new::<arguments::CreatePullRequest>(
                "forge_create_pull_request",
                "Open a pull request.",
                Answer::Created,
            ),
            Tool::new::<arguments::GetPullRequest>(
                "forge_get_pull_request",
                "Read one pull request, with its reviews and the state of its checks.",
                Answer::PullRequest,
            ),
            Tool::new::<arguments::CommentOnPullRequest>(
                "forge_comment_on_pull_request",
                "Comment on a pull request.",
                Answer::Comment,
            ),
            Tool::new::<arguments::SubmitReview>("forge_submit_review", "Review a pull request.", Answer::Review),
            Tool::new::<arguments::TransitionPullRequestState>(
                "forge_transition_pull_request_state",
                "Close or reopen a pull request.",
                Answer::PullRequestTransition,
            ),
            Tool::new::<arguments::Subscribe>(
                "forge_subscribe",
                "Subscribe to an issue or a pull request.",
                Answer::Subscribed,
            ),
            Tool::taking::<OnForge<arguments::Unsubscribe>>(
                "forge_unsubscribe",
                "End one of your subscriptions.",
                Answer::Unsubscribed,
            ),
        ];
        Self { process, tools }
    }

    /// The `tools` of a chat completion request.
    pub(super) fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(Tool::definition).collect()
    }

    /// Checks the model's call and maps it to the request for the gateway.
    pub(super) fn prepare(&self, call: &ToolCall) -> Result<(&Tool, ForgeCall), Failure> {
        let tool = self.tools.iter().find(|tool| tool.name == call.function.name);
        let tool = tool.ok_or_else(|| Failure::new(ErrorCode::NotFound, "there is no such tool"))?;
        let mut request = tool
            .parse(&call.function.arguments)
            .map_err(|error| Failure::new(ErrorCode::InvalidArgument, format!("{error:#}")))?;
        request.call_id.clone_from(&call.id);
        if tool.answer == Answer::Created {
            request.client_request_id = format!("{}:{}", self.process, call.id);
        }
        Ok((tool, request))
    }
}

impl Tool {
    /// A tool that acts on one repository.
    fn new<T>(name: &'static str, description: &'static str, answer: Answer) -> Self
    where
        T: DeserializeOwned + JsonSchema + Into<Operation>,
    {
        Self::taking::<InRepo<T>>(name, description, answer)
    }

    fn taking<T>(name: &'static str, description: &'static str, answer: Answer) -> Self
    where
        T: DeserializeOwned + JsonSchema + Into<ForgeCall>,
    {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let mut schema = settings.into_generator().into_root_schema_for::<T>();
        schema.remove("title");
        // A misspelt argument must be refused, not dropped.
        schema.insert("additionalProperties".to_owned(), false.into());
        Self {
            name,
            description,
            answer,
            schema: schema.to_value(),
            decode: |value| serde_json::from_value::<T>(value).map(T::into),
        }
    }

    fn definition(&self) -> Value {
        json!({
            "type": "function",
            "function": { "name": self.name, "description": self.description, "parameters": self.schema },
        })
    }

    fn parse(&self, arguments: &str) -> anyhow::Result<ForgeCall> {
        let value: Value = serde_json::from_str(arguments).context("the arguments are not JSON")?;
        let problems: Vec<_> = jsonschema::draft202012::new(&self.schema)?
            .iter_errors(&value)
            .map(|error| match error.instance_path().to_string().strip_prefix('/') {
                Some(argument) => format!("{argument}: {error}"),
                None => error.to_string(),
            })
            .collect();
        ensure!(problems.is_empty(), "{}", problems.join("; "));
        Ok((self.decode)(value)?)
    }

    /// The text that the model gets for `result`.
    pub(super) fn present(&self, result: ForgeResult) -> Result<String, Failure> {
        let fence = Fence::random();
        match (&self.answer, result.outcome) {
            (_, Some(Outcome::Error(error))) => Err(error.into()),
            (Answer::Created, Some(Outcome::Created(created))) => Ok(render::created(&created)),
            (Answer::Comment, Some(Outcome::Comment(comment))) => Ok(render::commented(&comment)),
            (Answer::Issue, Some(Outcome::Issue(issue))) => Ok(fence.issues(&[issue])),
            (Answer::Issues, Some(Outcome::Issues(list))) => Ok(fence.issues(&list.issues)),
            (Answer::IssueTransition, Some(Outcome::Issue(issue))) => Ok(fence.transitioned_issue(&issue)),
            (Answer::PullRequest, Some(Outcome::PullRequest(pull))) => Ok(fence.pull_request(&pull)),
            (Answer::PullRequestTransition, Some(Outcome::PullRequest(pull))) => Ok(fence.transitioned_pull(&pull)),
            (Answer::Review, Some(Outcome::Review(review))) => Ok(render::reviewed(&review)),
            (Answer::Subscribed, Some(Outcome::Subscribed(subscription))) => Ok(render::subscribed(&subscription)),
            (Answer::Unsubscribed, Some(Outcome::Unsubscribed(ended))) => Ok(render::unsubscribed(&ended)),
            _ => Err(Failure::new(ErrorCode::Internal, "the result is of the wrong kind")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stack::agent::model::Function;
    use crate::stack::proto;

    fn prepare(tool: &str, arguments: Value) -> Result<ForgeCall, String> {
        let function = Function { name: tool.to_owned(), arguments: arguments.to_string() };
        let call = ToolCall { id: "call_0".to_owned(), function };
        let toolbox = Toolbox::new(Uuid::nil());
        toolbox.prepare(&call).map(|(_, request)| request).map_err(|failure| failure.render(tool))
    }

    #[test]
    fn a_create_carries_its_fields_and_a_key() {
        let arguments = json!({
            "repo": "a/b", "title": "T", "body": "B", "labels": ["bug"],
            "forge_provider": "forgejo", "forge_host": "forge.test",
        });
        let expected = ForgeCall {
            call_id: "call_0".into(),
            provider: proto::Provider::Forgejo.into(),
            host: "forge.test".into(),
            repo: "a/b".into(),
            client_request_id: format!("{}:call_0", Uuid::nil()),
            operation: Some(Operation::CreateIssue(proto::CreateIssue {
                title: "T".into(),
                body: "B".into(),
                labels: vec!["bug".into()],
            })),
        };
        assert_eq!(prepare("forge_create_issue", arguments), Ok(expected));
    }

    #[test]
    fn a_transition_carries_its_reason_and_no_key() {
        let arguments = json!({ "repo": "a/b", "issue_number": 7, "state": "closed", "close_reason": "not_planned" });
        let request = prepare("forge_transition_issue_state", arguments).unwrap();
        let expected = proto::TransitionIssueState {
            number: 7,
            state: "closed".into(),
            close_reason: Some("not_planned".into()),
            workflow_state: None,
        };
        assert_eq!(request.operation, Some(Operation::TransitionIssueState(expected)));
        assert_eq!(request.client_request_id, "");
    }

    #[test]
    fn bad_arguments_are_named() {
        for (tool, arguments, culprit) in [
            ("forge_create_issue", json!({ "repo": "a/b" }), "title"),
            ("forge_create_issue", json!({ "repo": "a/b", "title": " " }), "title"),
            ("forge_create_issue", json!({ "repo": "a/b", "title": "T", "lables": [] }), "lables"),
            ("forge_get_issue", json!({ "repo": "a/b", "issue_number": 0 }), "issue_number"),
            ("forge_list_issues", json!({ "repo": "a/b", "limit": 101 }), "limit"),
            ("forge_list_issues", json!({ "repo": "a/b", "state": "done" }), "state"),
            ("forge_submit_review", json!({ "repo": "a/b", "pull_number": 1, "verdict": "lgtm" }), "verdict"),
            (
                "forge_submit_review",
                json!({ "comments": [{ "path": "p", "line": 1, "body": "B", "sied": "LEFT" }] }),
                "sied",
            ),
            ("forge_subscribe", json!({ "kind": "issue", "number": 1 }), "repo"),
            ("forge_unsubscribe", json!({ "repo": "a/b", "subscription_id": "1" }), "repo"),
        ] {
            let error = prepare(tool, arguments).unwrap_err();
            assert!(error.contains("invalid_argument") && error.contains(culprit), "{error}");
        }
        assert!(prepare("forge_merge", json!({})).unwrap_err().contains("no such tool"));
    }

    #[test]
    fn a_result_of_another_tool_is_a_failure() {
        let tool = Tool::new::<arguments::GetIssue>("get", "", Answer::Issue);
        let outcome = Some(Outcome::Issues(proto::IssueList::default()));
        assert!(tool.present(ForgeResult { outcome, ..ForgeResult::default() }).is_err());
    }
}
