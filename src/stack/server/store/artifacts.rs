//! What agents have created and changed on a forge.

use anyhow::Context;
use tokio_postgres::Row;

use super::{Agent, Error, Parameters, Result, Store, now_unix_ms};
use crate::stack::proto::{ArtifactKind, Created, Named, Provider};

/// Names one issue or pull request among all forges.
pub(crate) struct Coordinate<'a> {
    pub(crate) provider: Provider,
    pub(crate) host: &'a str,
    pub(crate) repo: &'a str,
    pub(crate) kind: ArtifactKind,
    pub(crate) number: u32,
}

impl Store {
    /// What `agent` has created under `key`, marked as a repeat.
    pub(crate) async fn earlier_create(&self, agent: &Agent, key: &str) -> Result<Option<Created>> {
        let sql = "SELECT kind, repo, number FROM forge_authored_artifacts
                   WHERE agent_account_id = $1 AND client_request_id = $2";
        let row = self.row(sql, &[&agent.id, &key]).await?;
        row.as_ref().map(repeat).transpose().map_err(Error::Other)
    }

    /// A coordinate that is written again keeps its first agent and owner.
    pub(crate) async fn record_authorship(
        &self,
        coordinate: &Coordinate<'_>,
        agent: &Agent,
        session: &str,
        key: Option<&str>,
    ) -> Result<()> {
        let sql = "INSERT INTO forge_authored_artifacts
                       (provider, host, repo, kind, number, agent_account_id, owner_user_id,
                        session_id, client_request_id, created_at_unix_ms)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
                   ON CONFLICT (provider, host, repo, kind, number) DO UPDATE
                   SET session_id = $8, client_request_id = $9, created_at_unix_ms = $10";
        let rest: Parameters = &[&agent.id, &agent.owner_id, &session, &key, &now_unix_ms()];
        self.row_at(coordinate, sql, rest).await.map(drop)
    }

    pub(crate) async fn record_transition(
        &self,
        coordinate: &Coordinate<'_>,
        state: &str,
        agent: &Agent,
    ) -> Result<()> {
        let sql = "INSERT INTO forge_state_transitions
                       (provider, host, repo, kind, number, state, agent_account_id,
                        written_at_unix_ms)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                   ON CONFLICT (provider, host, repo, kind, number) DO UPDATE
                   SET state = $6, agent_account_id = $7, written_at_unix_ms = $8,
                       consumed_at_unix_ms = NULL";
        self.row_at(coordinate, sql, &[&state, &agent.id, &now_unix_ms()]).await.map(drop)
    }

    /// The handle of the agent that made this transition. One statement, so one caller gets it.
    pub(crate) async fn consume_transition(
        &self,
        coordinate: &Coordinate<'_>,
        state: &str,
        fresh_since_unix_ms: i64,
    ) -> Result<Option<String>> {
        let sql = "UPDATE forge_state_transitions SET consumed_at_unix_ms = $8
                   FROM accounts
                   WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)
                     AND state = $6 AND written_at_unix_ms >= $7 AND consumed_at_unix_ms IS NULL
                     AND accounts.id = agent_account_id
                   RETURNING accounts.handle";
        let rest: Parameters = &[&state, &fresh_since_unix_ms, &now_unix_ms()];
        Ok(self.row_at(coordinate, sql, rest).await?.map(|row| row.get("handle")))
    }

    pub(crate) async fn add_ingestion_targets(&self, host: &str, repos: &[String]) -> Result<()> {
        let sql = "INSERT INTO forge_ingestion_targets (provider, host, repo)
                   SELECT $1, $2, unnest($3::text[]) ON CONFLICT DO NOTHING";
        self.execute(sql, &[&Provider::Github.name(), &host, &repos]).await.map(drop)
    }

    /// Runs `sql` with the coordinate as `$1` to `$5`, followed by `rest`.
    pub(super) async fn row_at(&self, at: &Coordinate<'_>, sql: &str, rest: Parameters<'_>) -> Result<Option<Row>> {
        let (provider, kind, number) = (at.provider.name(), at.kind.name(), i64::from(at.number));
        let first: Parameters = &[&provider, &at.host, &at.repo, &kind, &number];
        self.row(sql, &[first, rest].concat()).await
    }
}

fn repeat(row: &Row) -> anyhow::Result<Created> {
    Ok(Created {
        kind: ArtifactKind::from_name(row.get("kind")).context("unknown kind of artifact")?.into(),
        repo: row.get("repo"),
        number: row.get::<_, i64>("number").try_into()?,
        url: String::new(),
        repeat: true,
    })
}
