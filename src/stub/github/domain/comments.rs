//! Comments on issues and pull requests.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Account, Actor, Caller, GitHub, Issue, Outcome, Repo, RepoKey, Violation, access::Need};

/// GitHub's message speaks of 65,536 characters, but it counts bytes.
const MAX_BODY_BYTES: usize = 262_144;

pub(crate) struct Comment {
    pub id: u64,
    pub author: Arc<Account>,
    pub body: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Issue {
    pub(super) fn push_comment(&mut self, id: u64, author: Arc<Account>, body: String, now: Timestamp) {
        self.comments.push(Comment { id, author, body, created_at: now, updated_at: now });
        self.touch(id, now);
    }
}

impl Repo {
    /// The issue, and its comments from the oldest.
    pub(crate) fn list_comments(
        &self,
        actor: &Actor,
        number: u64,
        since: Option<Timestamp>,
    ) -> Outcome<(&Issue, Vec<&Comment>)> {
        let issue = &self.issues[self.position(number)?];
        actor.require(self, Need::read(&["issues", "pull_requests"]))?;
        let is_recent = |comment: &&Comment| since.is_none_or(|since| comment.updated_at >= since);
        Ok((issue, issue.comments.iter().filter(is_recent).collect()))
    }
}

impl GitHub {
    /// The new comment, and where it is.
    pub(crate) fn create_comment(
        &mut self,
        caller: &Caller,
        repo: RepoKey,
        number: u64,
        body: String,
    ) -> Outcome<(&Repo, &Issue, &Comment)> {
        let repo = &mut self.repos[repo.0];
        let position = repo.position(number)?;
        caller.actor.require(repo, Need::write(repo.issues[position].permission()))?;
        check_body(&body)?;
        let issue = &mut repo.issues[position];
        let index = issue.comments.len();
        issue.push_comment(self.ids.next(), caller.actor.author()?, body, caller.now);
        let issue = &repo.issues[position];
        Ok((repo, issue, &issue.comments[index]))
    }
}

fn check_body(body: &str) -> Outcome<()> {
    let cause = if body.trim().is_empty() {
        "Body cannot be blank"
    } else if body.len() > MAX_BODY_BYTES {
        "Body is too long (maximum is 65536 characters)"
    } else {
        return Ok(());
    };
    Err(Violation::new("IssueComment", "unprocessable", "data").message(cause).into())
}
