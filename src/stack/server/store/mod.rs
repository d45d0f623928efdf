//! PostgreSQL: the pool and migrations here, and the queries beside them by subject.

mod accounts;
mod artifacts;
mod attribution;
mod deliveries;
mod issues;
mod sessions;
mod subscriptions;

use std::time::Duration;

use anyhow::{anyhow, ensure};
use deadpool_postgres::{Manager, Pool, PoolError};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, NoTls, Row};
use tonic::Status;

pub(super) use self::accounts::Agent;
pub(super) use self::artifacts::Coordinate;
use crate::stack::proto::Named;

/// Append only: a migration's position is its version.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/0001_accounts.sql"),
    include_str!("migrations/0002_forge.sql"),
    include_str!("migrations/0003_subscriptions.sql"),
    include_str!("migrations/0004_webhooks.sql"),
];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

type Result<T, E = Error> = std::result::Result<T, E>;
type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{0}")]
    Conflict(String),
    #[error("the database failed: {0:#}")]
    Other(anyhow::Error),
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.as_db_error() {
            Some(cause) if *cause.code() == SqlState::UNIQUE_VIOLATION => {
                Self::Conflict(cause.detail().unwrap_or(cause.message()).to_owned())
            }
            _ => Self::Other(error.into()),
        }
    }
}

impl From<PoolError> for Error {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            error => Self::Other(anyhow!(error)),
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::Conflict(message) => Self::already_exists(message),
            Error::Other(_) => Self::internal(error.to_string()),
        }
    }
}

pub(super) fn now_unix_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// PostgreSQL's text cannot hold a NUL.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

#[derive(Clone)]
pub(super) struct Store {
    pool: Pool,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub(super) async fn open(url: &str) -> anyhow::Result<Self> {
        let mut config: Config = url.parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        let store = Self { pool: Pool::builder(Manager::new(config, NoTls)).build()? };
        store.migrate().await?;
        Ok(store)
    }

    async fn migrate(&self) -> anyhow::Result<()> {
        let mut client = self.pool.get().await.map_err(Error::from)?;
        let transaction = client.transaction().await?;
        transaction
            .batch_execute(
                "SELECT pg_advisory_xact_lock(hashtext('schema_migrations'));
                 CREATE TABLE IF NOT EXISTS schema_migrations (version bigint PRIMARY KEY)",
            )
            .await?;
        let applied = transaction.query("SELECT version FROM schema_migrations", &[]).await?.len();
        ensure!(applied <= MIGRATIONS.len(), "its schema is newer than this program; upgrade the program");
        for (version, sql) in (1i64..).zip(MIGRATIONS).skip(applied) {
            transaction.batch_execute(sql).await?;
            transaction.execute("INSERT INTO schema_migrations VALUES ($1)", &[&version]).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The number of rows changed.
    async fn execute(&self, sql: &str, parameters: Parameters<'_>) -> Result<u64> {
        let client = self.pool.get().await?;
        Ok(client.execute(&client.prepare_cached(sql).await?, parameters).await?)
    }

    async fn rows(&self, sql: &str, parameters: Parameters<'_>) -> Result<Vec<Row>> {
        let client = self.pool.get().await?;
        Ok(client.query(&client.prepare_cached(sql).await?, parameters).await?)
    }

    async fn row(&self, sql: &str, parameters: Parameters<'_>) -> Result<Option<Row>> {
        Ok(self.rows(sql, parameters).await?.pop())
    }
}

/// Rolls back unless it is committed.
struct Transaction<'a>(deadpool_postgres::Transaction<'a>);

impl Transaction<'_> {
    async fn row(&self, sql: &str, parameters: Parameters<'_>) -> Result<Option<Row>> {
        Ok(self.0.query(&self.0.prepare_cached(sql).await?, parameters).await?.pop())
    }

    /// Runs `sql` with the coordinate as `$1` to `$5`, followed by `rest`.
    async fn row_at(&self, at: &Coordinate<'_>, sql: &str, rest: Parameters<'_>) -> Result<Option<Row>> {
        let (provider, kind, number) = (at.provider.name(), at.kind.name(), i64::from(at.number));
        let first: Parameters = &[&provider, &at.host, &at.repo, &kind, &number];
        self.row(sql, &[first, rest].concat()).await
    }

    async fn commit(self) -> Result<()> {
        Ok(self.0.commit().await?)
    }
}
