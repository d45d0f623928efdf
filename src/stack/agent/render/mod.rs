//! Forge results as text for the model. Anyone can write an issue, so its text goes inside a
//! fence that it cannot predict, and values outside the fence are checked.

mod record;

use tonic::Status;

pub(super) use self::record::Fence;
use crate::stack::proto::{
    ArtifactKind, Comment, Created, ErrorCode, ForgeError, Named, SubmittedReview, Subscription, Unsubscribed,
};
use crate::stack::transport::code_name;

const MALFORMED: &str = "(malformed)";
/// In UTF-16 units.
const LINE_LIMIT: usize = 500;

pub(super) fn created(created: &Created) -> String {
    let number = created.number;
    let repo = location(&created.repo).unwrap_or(MALFORMED);
    let url = location(&created.url).unwrap_or(MALFORMED);
    let (noun, subject) = match created.kind() {
        ArtifactKind::Issue => ("issue", "Issue"),
        ArtifactKind::PullRequest => ("pull request", "PR"),
    };
    if created.repeat {
        format!("{subject} #{number} in {repo} already created by an earlier attempt")
    } else {
        format!("Created {noun} #{number} in {repo}: {url}")
    }
}

pub(super) fn commented(comment: &Comment) -> String {
    let url = location(&comment.url).unwrap_or(MALFORMED);
    let noun = match comment.kind() {
        ArtifactKind::Issue => "issue",
        ArtifactKind::PullRequest => "PR",
    };
    format!("Commented on {noun} #{}: {url}", comment.number)
}

pub(super) fn reviewed(review: &SubmittedReview) -> String {
    let verdict = word(&review.verdict).unwrap_or(MALFORMED);
    let url = location(&review.url).unwrap_or(MALFORMED);
    format!("Submitted {verdict} review on PR #{}: {url}", review.number)
}

pub(super) fn subscribed(subscription: &Subscription) -> String {
    let repo = location(&subscription.repo).unwrap_or(MALFORMED);
    let id = word(&subscription.id).unwrap_or(MALFORMED);
    format!("Subscribed to {repo} #{} (subscription {id}).", subscription.number)
}

pub(super) fn unsubscribed(ended: &Unsubscribed) -> String {
    format!("Unsubscribed subscription {}.", word(&ended.id).unwrap_or(MALFORMED))
}

/// Why a tool call failed, whichever hop refused it.
pub(super) struct Failure {
    code: String,
    message: String,
    retry_after_ms: u32,
}

impl Failure {
    pub(super) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code: code.name(), message: message.into(), retry_after_ms: 0 }
    }

    pub(super) fn render(&self, tool: &str) -> String {
        let message = one_line(&self.message);
        let text = format!("{tool} failed: {}: {}", self.code, prefix(&message, LINE_LIMIT));
        match self.retry_after_ms {
            0 => text,
            wait => format!("{text}; retry after {wait}ms"),
        }
    }
}

impl From<ForgeError> for Failure {
    fn from(error: ForgeError) -> Self {
        Self { retry_after_ms: error.retry_after_ms, ..Self::new(error.code(), error.message) }
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self { code: code_name(&status), message: status.message().to_owned(), retry_after_ms: 0 }
    }
}

fn word(value: &str) -> Option<&str> {
    made_of(value, "_.:-")
}

/// A URL, repository, branch or path.
fn location(value: &str) -> Option<&str> {
    made_of(value, "_.:-/?#=&%~+@")
}

fn login(value: &str) -> Option<&str> {
    word(value.strip_suffix("[bot]").unwrap_or(value)).and(Some(value))
}

fn made_of<'a>(value: &'a str, punctuation: &str) -> Option<&'a str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
    (!value.is_empty() && value.chars().all(is_allowed)).then_some(value)
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The most whole characters that fit in `limit` UTF-16 units.
fn prefix(text: &str, limit: usize) -> &str {
    let mut units = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > limit
    });
    overflow.map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_create_and_its_repeat_read_differently() {
        let kind = ArtifactKind::PullRequest.into();
        let mut pull = Created { kind, repo: "a/b".into(), number: 2, ..Created::default() };
        assert_eq!(created(&pull), "Created pull request #2 in a/b: (malformed)");
        pull.repeat = true;
        assert_eq!(created(&pull), "PR #2 in a/b already created by an earlier attempt");
    }

    #[test]
    fn a_failure_is_one_line_with_its_wait() {
        let failure = Failure { retry_after_ms: 50, ..Failure::new(ErrorCode::ResourceExhausted, "slow\ndown") };
        assert_eq!(failure.render("t"), "t failed: resource_exhausted: slow down; retry after 50ms");
    }
}
