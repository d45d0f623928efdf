//! Issues, comments, labels and reactions.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Site, links, merged, node_id};
use crate::{
    stub::github::domain::{Account, Comment, Issue, Label, Reaction, Repo},
    world::Role,
};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':');
const ISSUE_LINKS: [(&str, &str); 4] =
    [("labels", "labels{/name}"), ("comments", "comments"), ("events", "events"), ("timeline", "timeline")];

impl Site {
    pub(super) fn issue_url(&self, repo: &Repo, issue: &Issue) -> String {
        format!("{}/issues/{}", self.repo_url(repo), issue.number)
    }

    pub(crate) fn issue_page(&self, repo: &Repo, issue: &Issue) -> String {
        let kind = if issue.pull.is_some() { "pull" } else { "issues" };
        format!("{}/{kind}/{}", self.repo_page(repo), issue.number)
    }

    /// The fields that an issue and a pull request share.
    pub(super) fn conversation(&self, repo: &Repo, issue: &Issue) -> Value {
        let assignees: Vec<_> = issue.assignees.iter().map(|account| self.account(account)).collect();
        json!({
            "number": issue.number,
            "title": issue.title,
            "body": issue.body,
            "state": issue.state(),
            "html_url": self.issue_page(repo, issue),
            "user": self.account(&issue.author),
            "author_association": association(repo, &issue.author),
            "labels": repo.labels_of(issue).map(|label| self.label(repo, label)).collect::<Value>(),
            "assignee": assignees.first(),
            "assignees": assignees,
            "milestone": null,
            "locked": issue.lock.is_some(),
            "active_lock_reason": issue.lock.as_ref().map(|lock| &lock.reason),
            "comments": issue.comments.len(),
            "created_at": issue.created_at.to_string(),
            "updated_at": issue.updated_at.to_string(),
            "closed_at": issue.closed.as_ref().map(|(_, at)| at.to_string()),
        })
    }

    pub(crate) fn issue(&self, repo: &Repo, issue: &Issue) -> Value {
        let url = self.issue_url(repo, issue);
        let mut fields = json!({
            "id": issue.id,
            "node_id": node_id("Issue", issue.id),
            "url": url,
            "repository_url": self.repo_url(repo),
            "state_reason": issue.state_reason,
            "closed_by": issue.closed.as_ref().map(|(by, _)| self.account(by)),
            "reactions": reaction_counts(&url, &issue.reactions),
        });
        if let Some(pull) = &issue.pull {
            let page = self.issue_page(repo, issue);
            fields["node_id"] = node_id("PullRequest", pull.id).into();
            fields["draft"] = pull.draft.into();
            fields["pull_request"] = json!({
                "url": self.pull_url(repo, issue),
                "html_url": page,
                "diff_url": format!("{page}.diff"),
                "patch_url": format!("{page}.patch"),
                "merged_at": pull.merge.as_ref().map(|merge| merge.at.to_string()),
            });
        }
        merged(merged(self.conversation(repo, issue), fields), links(&url, &ISSUE_LINKS))
    }

    pub(crate) fn comment(&self, repo: &Repo, issue: &Issue, comment: &Comment) -> Value {
        let url = format!("{}/issues/comments/{}", self.repo_url(repo), comment.id);
        json!({
            "id": comment.id,
            "node_id": node_id("IssueComment", comment.id),
            "body": comment.body,
            "url": url,
            "html_url": format!("{}#issuecomment-{}", self.issue_page(repo, issue), comment.id),
            "issue_url": self.issue_url(repo, issue),
            "user": self.account(&comment.author),
            "author_association": association(repo, &comment.author),
            "created_at": comment.created_at.to_string(),
            "updated_at": comment.updated_at.to_string(),
            "reactions": reaction_counts(&url, &comment.reactions),
        })
    }

    pub(crate) fn reaction(&self, reaction: &Reaction) -> Value {
        json!({
            "id": reaction.id,
            "node_id": node_id("Reaction", reaction.id),
            "user": self.account(&reaction.author),
            "content": reaction.content,
            "created_at": reaction.created_at.to_string(),
        })
    }

    pub(crate) fn label(&self, repo: &Repo, label: &Label) -> Value {
        json!({
            "id": label.id,
            "node_id": node_id("Label", label.id),
            "url": format!("{}/labels/{}", self.repo_url(repo), utf8_percent_encode(&label.name, ESCAPED_IN_PATH)),
            "name": label.name,
            "color": label.color,
            "default": false,
            "description": label.description,
            "archived_at": null,
            "archived_by": null,
        })
    }
}

pub(crate) fn association(repo: &Repo, account: &Account) -> &'static str {
    match account.role() {
        _ if account.id == repo.owner.id => "OWNER",
        Role::None => "NONE",
        Role::Read | Role::Write | Role::Admin => "MEMBER",
    }
}

fn reaction_counts(subject_url: &str, reactions: &[Reaction]) -> Value {
    let mut counts = json!({ "url": format!("{subject_url}/reactions"), "total_count": reactions.len() });
    for content in ["+1", "-1", "laugh", "hooray", "confused", "heart", "rocket", "eyes"] {
        counts[content] = reactions.iter().filter(|reaction| reaction.content == content).count().into();
    }
    counts
}
