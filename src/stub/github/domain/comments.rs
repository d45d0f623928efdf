//! Comments on issues and pull requests.

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Account, Actor, Caller, GitHub, Issue, Order, Outcome, Reaction, Refusal, Repo, RepoKey, Violation,
    access::{ISSUES_OR_PULLS, Need},
};

/// GitHub's message speaks of 65,536 characters, but it counts bytes.
const MAX_BODY_BYTES: usize = 262_144;

pub(crate) struct Comment {
    pub id: u64,
    pub author: Arc<Account>,
    pub body: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub reactions: Vec<Reaction>,
    /// Rises with every edit, and so orders edits within one second.
    revision: u64,
}

impl Issue {
    pub(super) fn push_comment(&mut self, id: u64, author: Arc<Account>, body: String, now: Timestamp) {
        self.comments.push(Comment {
            id,
            author,
            body,
            created_at: now,
            updated_at: now,
            reactions: Vec::new(),
            revision: id,
        });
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
        actor.require(self, Need::read(ISSUES_OR_PULLS))?;
        let is_recent = |comment: &&Comment| since.is_none_or(|since| comment.updated_at >= since);
        Ok((issue, issue.comments.iter().filter(is_recent).collect()))
    }

    /// The comments of every issue and pull request, ascending.
    pub(crate) fn list_all_comments(
        &self,
        actor: &Actor,
        since: Option<Timestamp>,
        order: Order,
    ) -> Outcome<Vec<(&Issue, &Comment)>> {
        actor.require(self, Need::read(ISSUES_OR_PULLS))?;
        let all = self.issues.iter().flat_map(|issue| issue.comments.iter().map(move |comment| (issue, comment)));
        let mut comments: Vec<_> =
            all.filter(|(_, comment)| since.is_none_or(|since| comment.updated_at >= since)).collect();
        comments
            .sort_by_key(|(_, comment)| if matches!(order, Order::Updated) { comment.revision } else { comment.id });
        Ok(comments)
    }

    pub(crate) fn comment(&self, actor: &Actor, id: u64) -> Outcome<(&Issue, &Comment)> {
        actor.require(self, Need::read(ISSUES_OR_PULLS))?;
        let (position, index) = self.locate_comment(id)?;
        Ok((&self.issues[position], &self.issues[position].comments[index]))
    }

    /// The position of its issue, and its index there.
    pub(super) fn locate_comment(&self, id: u64) -> Outcome<(usize, usize)> {
        let index_in = |issue: &Issue| issue.comments.iter().position(|comment| comment.id == id);
        let mut issues = self.issues.iter().enumerate();
        issues.find_map(|(position, issue)| Some((position, index_in(issue)?))).ok_or(Refusal::NOT_FOUND)
    }

    /// Locates a comment that the actor wrote or may moderate.
    fn editable_comment(&self, actor: &Actor, id: u64) -> Outcome<(usize, usize)> {
        let (position, index) = self.locate_comment(id)?;
        let issue = &self.issues[position];
        let need = Need::write(issue.permission());
        if actor.author()?.id == issue.comments[index].author.id {
            actor.require(self, need)?;
        } else {
            actor.require_maintainer(self, need)?;
        }
        Ok((position, index))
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
        if repo.issues[position].is_locked_to(&caller.actor, repo) {
            return Err(Refusal::Forbidden("Unable to create comment because issue is locked."));
        }
        check_body(&body)?;
        let issue = &mut repo.issues[position];
        let index = issue.comments.len();
        issue.push_comment(self.ids.next(), caller.actor.author()?, body, caller.now);
        let issue = &repo.issues[position];
        Ok((repo, issue, &issue.comments[index]))
    }

    pub(crate) fn update_comment(
        &mut self,
        caller: &Caller,
        repo: RepoKey,
        id: u64,
        body: String,
    ) -> Outcome<(&Repo, &Issue, &Comment)> {
        let repo = &mut self.repos[repo.0];
        let (position, index) = repo.editable_comment(&caller.actor, id)?;
        check_body(&body)?;
        let (issue, revision) = (&mut repo.issues[position], self.ids.next());
        let comment = &mut issue.comments[index];
        (comment.body, comment.updated_at, comment.revision) = (body, caller.now, revision);
        issue.touch(revision, caller.now);
        let issue = &repo.issues[position];
        Ok((repo, issue, &issue.comments[index]))
    }

    pub(crate) fn delete_comment(&mut self, caller: &Caller, repo: RepoKey, id: u64) -> Outcome<()> {
        let (position, index) = self[repo].editable_comment(&caller.actor, id)?;
        let issue = &mut self.repos[repo.0].issues[position];
        issue.comments.remove(index);
        issue.touch(self.ids.next(), caller.now);
        Ok(())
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
