//! A repository's labels.

use super::{GitHub, Issue, Outcome, Repo, RepoKey, Violation};

const MAX_NAME_CHARS: usize = 50;
const MAX_PER_ISSUE: usize = 100;

pub(crate) struct Label {
    pub id: u64,
    pub name: String,
    pub color: String,
}

impl Repo {
    pub(crate) fn labels_of<'a>(&'a self, issue: &'a Issue) -> impl Iterator<Item = &'a Label> {
        issue.labels.iter().filter_map(|id| self.labels.values().find(|label| label.id == *id))
    }

    pub(super) fn label(&self, name: &str) -> Option<&Label> {
        self.labels.get(&name.to_lowercase())
    }
}

impl GitHub {
    /// The ids of these labels, without repeats. An unknown one is created.
    pub(super) fn ensure_labels(&mut self, repo: RepoKey, names: &[String]) -> Vec<u64> {
        let mut ids = Vec::new();
        for name in names {
            let create = || Label { id: self.ids.next(), name: name.clone(), color: "ededed".to_owned() };
            let id = self.repos[repo.0].labels.entry(name.to_lowercase()).or_insert_with(create).id;
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        ids
    }
}

pub(super) fn check_names(names: &[String]) -> Outcome<()> {
    if let Some(name) = names.iter().find(|name| name.trim().is_empty() || name.chars().count() > MAX_NAME_CHARS) {
        return Err(Violation::new("Label", "invalid", "name").value(name.as_str()).into());
    }
    if names.len() > MAX_PER_ISSUE {
        return Err(Violation::new("Issue", "invalid", "labels")
            .message("Issues cannot have more than 100 labels")
            .into());
    }
    Ok(())
}
