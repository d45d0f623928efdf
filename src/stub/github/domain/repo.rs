//! Repositories and how they are found.

use std::{
    ops::{Index, IndexMut},
    sync::Arc,
};

use indexmap::IndexMap;

use super::{Account, Actor, GitHub, Issue, Label, Outcome, Refusal, State, git::Git};
use crate::world::Role;

/// A handle on a repository. Repositories are never removed, so it stays valid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RepoKey(pub(super) usize);

pub(crate) struct Repo {
    pub key: RepoKey,
    pub id: u64,
    pub owner: Arc<Account>,
    pub name: String,
    pub private: bool,
    pub default_branch: String,
    pub(super) protected: Vec<String>,
    pub(super) git: Git,
    pub(super) code: super::code::Reports,
    pub(super) first_number: u64,
    /// Issues and pull requests, numbered from `first_number` without gaps.
    pub(super) issues: Vec<Issue>,
    /// By lower-case name.
    pub(super) labels: IndexMap<String, Label>,
}

impl Repo {
    pub(crate) fn full_name(&self) -> String {
        format!("{}/{}", self.owner.login, self.name)
    }

    pub(crate) fn is(&self, owner: &str, name: &str) -> bool {
        self.owner.is(owner) && self.name.eq_ignore_ascii_case(name)
    }

    pub(crate) fn role_of(&self, account: &Account) -> Role {
        if account.id == self.owner.id { Role::Admin } else { account.role() }
    }

    /// Pull requests count too.
    pub(crate) fn open_issues(&self) -> usize {
        self.issues.iter().filter(|issue| issue.state() == State::Open).count()
    }

    /// The number of the issue or pull request that has this id, whoever asks.
    pub(crate) fn number_of(&self, id: u64) -> Option<u64> {
        let has_id = |issue: &&Issue| issue.pull.as_ref().map_or(issue.id, |pull| pull.id) == id;
        self.issues.iter().find(has_id).map(|issue| issue.number)
    }

    pub(super) fn next_number(&self) -> u64 {
        self.first_number + self.issues.len() as u64
    }

    /// The place in `issues` of the issue or pull request with this number.
    pub(super) fn position(&self, number: u64) -> Outcome<usize> {
        let position = number.checked_sub(self.first_number).and_then(|offset| usize::try_from(offset).ok());
        position.filter(|&position| position < self.issues.len()).ok_or(Refusal::NOT_FOUND)
    }
}

impl GitHub {
    /// Whoever asks: the name is then looked up like any other.
    pub(crate) fn repo_name(&self, id: u64) -> Outcome<String> {
        self.repos.iter().find(|repo| repo.id == id).map(Repo::full_name).ok_or(Refusal::NOT_FOUND)
    }

    /// A private repository that is out of the actor's reach is absent, not forbidden.
    pub(crate) fn find_repo(&self, actor: &Actor, owner: &str, name: &str) -> Outcome<RepoKey> {
        if matches!(actor, Actor::App(_)) {
            return Err(Refusal::BAD_CREDENTIALS);
        }
        let repo = self.repos.iter().find(|repo| repo.is(owner, name) && actor.sees(repo));
        repo.map(|repo| repo.key).ok_or(Refusal::NOT_FOUND)
    }
}

impl Index<RepoKey> for GitHub {
    type Output = Repo;

    fn index(&self, key: RepoKey) -> &Repo {
        &self.repos[key.0]
    }
}

impl IndexMut<RepoKey> for GitHub {
    fn index_mut(&mut self, key: RepoKey) -> &mut Repo {
        &mut self.repos[key.0]
    }
}
