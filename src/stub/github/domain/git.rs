//! A bare git repository. No other module knows `git2`.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use git2::{
    Config, DiffFindOptions, ErrorCode, FileMode, Oid, Repository, RepositoryInitOptions, Signature, Time, Tree,
};

use super::SEEDED_AT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sha(Oid);

impl std::fmt::Display for Sha {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// What a head adds to a base.
#[derive(Clone, Copy, Default)]
pub(crate) struct Comparison {
    pub commits: usize,
    pub changed_files: usize,
    pub additions: usize,
    pub deletions: usize,
}

pub(super) struct Git(Repository);

impl Git {
    pub(super) fn init(path: &Path, default_branch: &str) -> Result<Self> {
        let mut options = RepositoryInitOptions::new();
        options.bare(true).external_template(false).initial_head(&format!("refs/heads/{default_branch}"));
        let repository =
            Repository::init_opts(path, &options).with_context(|| format!("cannot create {}", path.display()))?;
        // The user's own settings would change diffs and merges, so only the repository's are read.
        repository.set_config(&Config::open(&path.join("config"))?)?;
        Ok(Self(repository))
    }

    pub(super) fn branch(&self, name: &str) -> Option<Sha> {
        let reference = format!("refs/heads/{name}");
        // libgit2 would otherwise tidy a name such as `a//b` into one that exists.
        let is_valid = !name.contains('\0') && !reference.contains("//") && git2::Reference::is_valid_name(&reference);
        is_valid.then(|| self.0.refname_to_id(&reference).ok().map(Sha)).flatten()
    }

    pub(super) fn set_reference(&self, name: &str, sha: Sha) -> Result<()> {
        self.0.reference(name, sha.0, true, "").with_context(|| format!("cannot write {name}"))?;
        Ok(())
    }

    /// Commits `files` over the parent's, with a fixed author and date.
    pub(super) fn seed_commit(
        &self,
        parent: Option<Sha>,
        message: &str,
        files: &BTreeMap<String, String>,
    ) -> Result<Sha> {
        let parent = parent.map(|sha| self.0.find_commit(sha.0)).transpose()?;
        let mut tree = match &parent {
            Some(parent) => parent.tree()?,
            None => self.0.find_tree(self.0.treebuilder(None)?.write()?)?,
        };
        for (path, content) in files {
            let blob = self.0.blob(content.as_bytes())?;
            tree = self.with_file(Some(&tree), path, blob).with_context(|| format!("cannot add {path}"))?;
        }
        let author = Signature::new("octo", "octo@example.com", &Time::new(SEEDED_AT.as_second(), 0))?;
        Ok(Sha(self.0.commit(None, &author, &author, message, &tree, &Vec::from_iter(&parent))?))
    }

    fn with_file(&self, tree: Option<&Tree<'_>>, path: &str, blob: Oid) -> Result<Tree<'_>> {
        let mut builder = self.0.treebuilder(tree)?;
        match path.split_once('/') {
            None => builder.insert(path, blob, FileMode::Blob.into())?,
            Some((folder, rest)) => {
                let inner = builder.get(folder)?.map(|entry| self.0.find_tree(entry.id())).transpose()?;
                builder.insert(folder, self.with_file(inner.as_ref(), rest, blob)?.id(), FileMode::Tree.into())?
            }
        };
        Ok(self.0.find_tree(builder.write()?)?)
    }

    /// The changes since the merge base, or `None` if the two share no history.
    pub(super) fn compare(&self, base: Sha, head: Sha) -> Result<Option<Comparison>> {
        let fork = match self.0.merge_base(base.0, head.0) {
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
            fork => fork?,
        };
        let (commits, _) = self.0.graph_ahead_behind(head.0, base.0)?;
        let (old, new) = (self.0.find_commit(fork)?.tree()?, self.0.find_commit(head.0)?.tree()?);
        let mut diff = self.0.diff_tree_to_tree(Some(&old), Some(&new), None)?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
        let stats = diff.stats()?;
        Ok(Some(Comparison {
            commits,
            changed_files: stats.files_changed(),
            additions: stats.insertions(),
            deletions: stats.deletions(),
        }))
    }

    pub(super) fn merges_cleanly(&self, base: Sha, head: Sha) -> Result<bool> {
        let merged = self.0.merge_commits(&self.0.find_commit(base.0)?, &self.0.find_commit(head.0)?, None)?;
        Ok(!merged.has_conflicts())
    }
}
