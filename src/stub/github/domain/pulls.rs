//! Pull requests between branches of one repository.

use anyhow::Context;

use super::{
    Actor, Caller, GitHub, Issue, IssueChange, Outcome, Refusal, Repo, RepoKey, State, Violation,
    access::Need,
    git::{Comparison, Sha},
};

const RESOURCE: &str = "PullRequest";

/// What a pull request has beyond its issue.
pub(crate) struct Pull {
    pub id: u64,
    pub base: String,
    pub head: String,
    pub base_sha: Sha,
    pub head_sha: Sha,
    pub draft: bool,
}

pub(crate) struct NewPull {
    pub title: Option<String>,
    pub body: Option<String>,
    /// The number of an issue that becomes the pull request, and gives it its title and body.
    pub issue: Option<u64>,
    pub base: String,
    /// `branch` or `owner:branch`.
    pub head: String,
    pub draft: bool,
}

/// A pull request with what git says about it.
pub(crate) struct PullView<'a> {
    pub repo: &'a Repo,
    pub issue: &'a Issue,
    pub pull: &'a Pull,
    pub comparison: Comparison,
    /// `None` until GitHub has tried the merge.
    pub mergeable: Option<bool>,
}

impl Repo {
    pub(crate) fn pull(&self, actor: &Actor, number: u64) -> Outcome<PullView<'_>> {
        actor.require(self, Need::read(&["pull_requests", "contents"]))?;
        let mut view = self.view_pull(self.position(number)?)?;
        view.mergeable = Some(self.git.merges_cleanly(view.pull.base_sha, view.pull.head_sha)?);
        Ok(view)
    }

    fn view_pull(&self, position: usize) -> Outcome<PullView<'_>> {
        let issue = &self.issues[position];
        let pull = issue.pull.as_deref().ok_or(Refusal::NOT_FOUND)?;
        let comparison = self.git.compare(pull.base_sha, pull.head_sha)?.context("the branches share no history")?;
        Ok(PullView { repo: self, issue, pull, comparison, mergeable: None })
    }

    pub(super) fn check_no_open_pull(&self, base: &str, head: &str) -> Outcome<()> {
        let mut open =
            self.issues.iter().filter(|issue| issue.state() == State::Open).filter_map(|issue| issue.pull.as_ref());
        if open.any(|pull| pull.base == base && pull.head == head) {
            let message = format!("A pull request already exists for {}:{head}.", self.owner.login);
            return Err(Violation::custom(RESOURCE, message).into());
        }
        Ok(())
    }

    /// The branch that `name` means here. There are no forks, so another owner's is unknown.
    fn resolve_branch<'a>(&self, name: &'a str) -> Option<(&'a str, Sha)> {
        let branch = match name.split_once(':') {
            Some((owner, branch)) => self.owner.is(owner).then_some(branch)?,
            None => name,
        };
        let branch = branch.strip_prefix("refs/heads/").unwrap_or(branch);
        self.git.branch(branch).map(|sha| (branch, sha))
    }

    fn check_branches(&self, id: u64, new: &NewPull) -> Outcome<Pull> {
        let ((base, base_sha), (head, head_sha)) =
            match (self.resolve_branch(&new.base), self.resolve_branch(&new.head)) {
                (Some(base), Some(head)) => (base, head),
                (base, head) => {
                    let unknown = [("base", base), ("head", head)].into_iter().filter(|(_, found)| found.is_none());
                    return Err(Refusal::Invalid(
                        unknown.map(|(field, _)| Violation::new(RESOURCE, "invalid", field)).collect(),
                    ));
                }
            };
        self.check_no_open_pull(base, head)?;
        let cause = match self.git.compare(base_sha, head_sha)? {
            None => format!("The {head} branch has no history in common with {base}"),
            Some(Comparison { commits: 0, .. }) => format!("No commits between {base} and {head}"),
            Some(_) => {
                return Ok(Pull {
                    id,
                    base: base.to_owned(),
                    head: head.to_owned(),
                    base_sha,
                    head_sha,
                    draft: new.draft,
                });
            }
        };
        Err(Violation::custom(RESOURCE, cause).into())
    }

    fn convertible_issue(&self, number: u64) -> Outcome<usize> {
        let cause = match self.position(number) {
            Ok(position) if self.issues[position].pull.is_none() => return Ok(position),
            Ok(_) => "The specified issue is already attached to a pull request.",
            Err(_) => "The specified issue does not exist.",
        };
        Err(Violation::new(RESOURCE, "invalid", "issue").value(number).message(cause).into())
    }
}

impl GitHub {
    pub(crate) fn create_pull(&mut self, caller: &mut Caller, repo: RepoKey, new: NewPull) -> Outcome<PullView<'_>> {
        caller.actor.require(&self[repo], Need::write(&["pull_requests"]))?;
        if caller.actor.require(&self[repo], Need::read(&["contents"])).is_err() {
            return Err(Violation::custom(RESOURCE, "not all refs are readable").into());
        }
        let pull = self.repos[repo.0].check_branches(self.ids.next(), &new)?;
        let converted = new.issue.map(|number| self[repo].convertible_issue(number)).transpose()?;
        let position = match converted {
            Some(position) => position,
            None => {
                let change = IssueChange { title: new.title, body: new.body, ..IssueChange::default() };
                let checked = self.check_change(caller, repo, None, change)?;
                self.open_issue(caller, repo, checked)
            }
        };
        let repo = &mut self.repos[repo.0];
        let (issue, head_sha) = (&mut repo.issues[position], pull.head_sha);
        issue.pull = Some(Box::new(pull));
        issue.touch(self.ids.next(), caller.now);
        repo.git.set_reference(&format!("refs/pull/{}/head", issue.number), head_sha)?;
        repo.view_pull(position)
    }
}
