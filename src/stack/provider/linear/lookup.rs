//! Turns keys, numbers and names into Linear's ids, and remembers what rarely changes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::wire::{Entity, Label, Nodes, Viewer};
use super::workflow::WorkflowState;
use super::{Linear, documents};
use crate::stack::provider::{Error, Forge, Result};

const STATES_LIFETIME: Duration = Duration::from_mins(5);

type States = Arc<[WorkflowState]>;

#[derive(Default)]
pub(super) struct Cache {
    team_ids: Mutex<HashMap<String, String>>,
    states: Mutex<HashMap<String, (Instant, States)>>,
    is_app: OnceLock<bool>,
}

impl Cache {
    pub(super) fn states(&self, team_id: &str, now: Instant) -> Option<States> {
        let (fetched_at, states) = self.states.lock().get(team_id)?.clone();
        (now.duration_since(fetched_at) < STATES_LIFETIME).then_some(states)
    }
}

impl Linear {
    pub(super) async fn team_id(&self, key: &str) -> Result<String> {
        self.check_repo(key)?;
        if let Some(id) = self.cache.team_ids.lock().get(key) {
            return Ok(id.clone());
        }
        let teams: Nodes<Entity> = self.client.send(documents::TEAM_BY_KEY, json!({ "key": key })).await?;
        let team =
            teams.nodes.into_iter().next().ok_or_else(|| Error::NotFound(format!("Linear has no team {key}")))?;
        self.cache.team_ids.lock().insert(key.to_owned(), team.id.clone());
        Ok(team.id)
    }

    /// What `document` selects of one issue.
    pub(super) async fn issue<T: DeserializeOwned>(&self, document: &str, key: &str, number: u32) -> Result<T> {
        self.check_repo(key)?;
        let filter = json!({ "team": { "key": { "eq": key } }, "number": { "eq": number } });
        let issues: Nodes<T> = self.client.send(document, json!({ "filter": filter })).await?;
        issues.nodes.into_iter().next().ok_or_else(|| Error::NotFound(format!("Linear has no issue {key}-{number}")))
    }

    pub(super) async fn fetch_states(&self, team_id: &str) -> Result<States> {
        let reply: Nodes<WorkflowState> =
            self.client.send(documents::WORKFLOW_STATES, json!({ "team": team_id })).await?;
        if reply.nodes.is_empty() {
            return Err(Error::NotFound(format!("Linear has no workflow states for team {team_id}")));
        }
        let states = States::from(reply.nodes);
        self.cache.states.lock().insert(team_id.to_owned(), (Instant::now(), Arc::clone(&states)));
        Ok(states)
    }

    /// A team's own label wins over the workspace's of the same name.
    pub(super) async fn label_ids(&self, team_id: &str, names: &[String]) -> Result<Vec<String>> {
        let filter = json!({
            "name": { "in": names },
            "or": [{ "team": { "id": { "eq": team_id } } }, { "team": { "null": true } }],
        });
        let labels: Nodes<Label> = self.client.send(documents::LABELS_BY_NAME, json!({ "filter": filter })).await?;
        let mut ids = Vec::new();
        for name in names {
            let matches = labels.nodes.iter().filter(|label| label.name == *name && !label.is_group);
            let label = matches.max_by_key(|label| label.team.is_some());
            let label = label.ok_or_else(|| Error::Invalid(format!("the team has no label {name:?}")))?;
            if !ids.contains(&label.id) {
                ids.push(label.id.clone());
            }
        }
        Ok(ids)
    }

    /// False when the probe fails, since a display name is not worth a lost write.
    pub(super) async fn is_app(&self) -> bool {
        if let Some(known) = self.cache.is_app.get() {
            return *known;
        }
        let viewer = self.client.send::<Viewer>(documents::ACTOR_PROBE, json!({})).await;
        viewer.is_ok_and(|viewer| *self.cache.is_app.get_or_init(|| viewer.app))
    }
}
