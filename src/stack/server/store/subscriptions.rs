//! Which agents follow which artifacts.

use anyhow::anyhow;

use super::{Agent, Coordinate, Error, Result, Store, now_unix_ms};

impl Store {
    /// The id of `agent`'s subscription to `coordinate`, whether it is new or not.
    pub(crate) async fn subscribe(&self, coordinate: &Coordinate<'_>, agent: &Agent) -> Result<i64> {
        // The update changes nothing, but unlike DO NOTHING it returns the existing row.
        let sql = "INSERT INTO forge_subscriptions
                       (provider, host, repo, kind, number, agent_account_id, created_at_unix_ms)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT (provider, host, repo, kind, number, agent_account_id) DO UPDATE
                   SET agent_account_id = $6
                   RETURNING id";
        let row = self.row_at(coordinate, sql, &[&agent.id, &now_unix_ms()]).await?;
        row.map(|row| row.get("id")).ok_or_else(|| Error::Other(anyhow!("no subscription was stored")))
    }

    /// Whether `agent` had the subscription `id`.
    pub(crate) async fn unsubscribe(&self, id: i64, agent: &Agent) -> Result<bool> {
        let sql = "DELETE FROM forge_subscriptions WHERE id = $1 AND agent_account_id = $2";
        Ok(self.execute(sql, &[&id, &agent.id]).await? > 0)
    }
}
