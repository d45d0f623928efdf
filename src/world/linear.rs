//! The Linear part of a world.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{World, check::known};
use crate::document::{FileError, Node, Source};

/// Every team has these, by name and type. New issues start in the first.
pub(crate) const DEFAULT_STATES: [(&str, &str); 5] = [
    ("Backlog", "backlog"),
    ("Todo", "unstarted"),
    ("In Progress", "started"),
    ("Done", "completed"),
    ("Canceled", "canceled"),
];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Linear {
    /// An SDL file to validate against in place of the published schema, relative to this file.
    pub schema: Option<String>,
    /// The same, as text.
    pub sdl: Option<String>,
    /// Labels that every team can use.
    pub labels: Vec<String>,
    /// Teams, by key.
    pub team: IndexMap<String, Team>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Team {
    pub name: Option<String>,
    /// Further workflow states: their types, by name.
    pub states: IndexMap<String, StateType>,
    pub labels: Vec<String>,
    pub projects: Vec<String>,
    /// Issues that exist already, numbered from 1.
    pub issue: Vec<Issue>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StateType {
    Backlog,
    Unstarted,
    Started,
    Completed,
    Canceled,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "LinearIssue")]
pub(crate) struct Issue {
    pub title: String,
    pub description: Option<String>,
    /// A state's name; Backlog if left out.
    pub state: Option<String>,
    /// A user's login.
    pub assignee: Option<String>,
    #[serde(default)]
    pub labels: Vec<String>,
}

impl Linear {
    /// Reads the schema now, since a seal may not see its file.
    pub(super) fn read_schema(&mut self, tree: &Node) -> Result<(), FileError> {
        if let Some(name) = self.schema.take() {
            let node = tree.nearest(["linear", "schema"]);
            let source = Source::read(&Path::new(node.place.source.name()).with_file_name("").join(name));
            self.sdl = Some(source.map_err(|error| node.error(error.to_string()))?.text().to_owned());
        }
        Ok(())
    }
}

pub(super) fn check(world: &World, tree: &Node) -> Result<(), FileError> {
    for (key, team) in &world.linear.team {
        let node = tree.nearest(["linear", "team", key]);
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit()) {
            return Err(node.error("a team's key has only capital letters and digits"));
        }
        let states: Vec<String> =
            DEFAULT_STATES.iter().map(|(name, _)| name.to_string()).chain(team.states.keys().cloned()).collect();
        for (index, issue) in team.issue.iter().enumerate() {
            let node = node.nearest(["issue", &index.to_string()]);
            issue.state.iter().try_for_each(|state| known(state, "state", states.iter(), node))?;
            issue.assignee.iter().try_for_each(|login| known(login, "user", world.user.keys(), node))?;
            issue
                .labels
                .iter()
                .try_for_each(|label| known(label, "label", world.linear.labels.iter().chain(&team.labels), node))?;
        }
    }
    Ok(())
}
