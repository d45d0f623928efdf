//! Webhook deliveries: each is applied once, and whole or not at all.

use super::issues::Source;
use super::{Coordinate, Result, Store, Transaction, now_unix_ms};
use crate::stack::provider::github::{Event, Subject};

impl Store {
    /// `false` if the delivery `id` has been applied before.
    pub(crate) async fn apply_delivery(&self, id: &str, at: &Coordinate<'_>, event: &Event) -> Result<bool> {
        let mut client = self.pool.get().await?;
        let transaction = Transaction(client.transaction().await?);
        let sql = "INSERT INTO forge_deliveries VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        if transaction.row(sql, &[&id, &now_unix_ms()]).await?.is_none() {
            return Ok(false);
        }
        match &event.subject {
            Subject::Issue(issue) => transaction.project(at, issue, Source::Webhook).await?,
            Subject::RemovedIssue(issue) => {
                transaction.project(at, issue, Source::Webhook).await?;
                transaction.remove_issue(at).await?;
            }
            Subject::PullRequest => {}
        }
        if let Some(state) = event.change {
            transaction.record_change(id, at, state, event).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }
}
