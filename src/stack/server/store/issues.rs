//! The issue projection: the newest known version of each issue.

use tokio_postgres::Row;

use super::{Coordinate, Error, Parameters, Result, Store, Transaction, now_unix_ms, storable};
use crate::stack::provider::Issue;

/// GitHub does not retry a lost delivery, and renames a label or a repository without an issue event.
const TRUSTED_FOR_MS: i64 = 10 * 60 * 1000;

/// Where a version of an issue comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// Deliveries come in any order.
    Webhook,
    /// The forge's reply to a write, which is newer than whatever was stored before that write.
    Reply,
}

impl Store {
    /// `None` unless the row can stand in for the forge.
    pub(crate) async fn projected_issue(&self, at: &Coordinate<'_>) -> Result<Option<Issue>> {
        let sql = "SELECT title, body, state, url, author, labels, updated_at_unix_ms FROM forge_issues
                   WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)
                     AND delivered AND NOT doubtful AND NOT removed AND stored_at_unix_ms >= $6";
        let row = self.row_at(at, sql, &[&(now_unix_ms() - TRUSTED_FOR_MS)]).await?;
        row.map(|row| issue(at.number, &row)).transpose().map_err(Error::Other)
    }

    /// Keeps the row from being served until a newer version replaces it.
    pub(crate) async fn doubt_issue(&self, at: &Coordinate<'_>) -> Result<()> {
        let sql = "UPDATE forge_issues SET doubtful = true
                   WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)";
        self.row_at(at, sql, &[]).await.map(drop)
    }

    pub(crate) async fn project_reply(&self, at: &Coordinate<'_>, issue: &Issue) -> Result<()> {
        let mut client = self.pool.get().await?;
        let transaction = Transaction(client.transaction().await?);
        transaction.project(at, issue, Source::Reply).await?;
        transaction.commit().await
    }
}

impl Transaction<'_> {
    pub(super) async fn project(&self, at: &Coordinate<'_>, issue: &Issue, source: Source) -> Result<()> {
        let Some(updated_at) = issue.updated_at_unix_ms else { return Ok(()) };
        let texts = [&issue.title, &issue.body, &issue.url, &issue.author];
        let is_altered = texts.into_iter().chain(&issue.labels).any(|text| text.contains('\0'));
        let [title, body, url, author] = texts.map(|text| storable(text));
        let labels: Vec<_> = issue.labels.iter().map(|label| storable(label)).collect();
        let version: Parameters = &[&title, &body, &issue.state.as_str(), &url, &author, &labels, &updated_at];

        let sql = "INSERT INTO forge_issues AS stored
                       (provider, host, repo, kind, number, title, body, state, url, author, labels,
                        updated_at_unix_ms, stored_at_unix_ms, doubtful)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
                   ON CONFLICT (provider, host, repo, kind, number) DO UPDATE
                   SET title = $6, body = $7, state = $8, url = $9, author = $10, labels = $11,
                       updated_at_unix_ms = $12, stored_at_unix_ms = $13, doubtful = $14
                   WHERE stored.updated_at_unix_ms < $12 OR (stored.updated_at_unix_ms = $12 AND $15)";
        let rest: Parameters = &[&now_unix_ms(), &is_altered, &(source == Source::Reply)];
        self.row_at(at, sql, &[version, rest].concat()).await?;
        if source == Source::Webhook {
            // GitHub's times are whole seconds, so two versions from one second have no known order.
            let sql = "UPDATE forge_issues
                       SET delivered = true,
                           doubtful = doubtful OR (updated_at_unix_ms = $12 AND
                               (title, body, state, url, author, labels) <> ($6, $7, $8, $9, $10, $11))
                       WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)";
            self.row_at(at, sql, version).await?;
        }
        Ok(())
    }

    /// The row stays, so that a late delivery cannot bring the issue back.
    pub(super) async fn remove_issue(&self, at: &Coordinate<'_>) -> Result<()> {
        let sql = "UPDATE forge_issues SET removed = true
                   WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)";
        self.row_at(at, sql, &[]).await.map(drop)
    }
}

fn issue(number: u32, row: &Row) -> anyhow::Result<Issue> {
    Ok(Issue {
        number,
        title: row.get("title"),
        body: row.get("body"),
        state: row.get::<_, &str>("state").parse()?,
        url: row.get("url"),
        author: row.get("author"),
        labels: row.get("labels"),
        updated_at_unix_ms: row.get("updated_at_unix_ms"),
    })
}
