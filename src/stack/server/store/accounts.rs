//! Users, their agents, and the runners' tokens.

use sha2::{Digest, Sha256};

use super::{Error, Result, Store};

#[derive(Clone)]
pub(crate) struct Agent {
    pub(crate) id: String,
    pub(crate) handle: String,
    pub(crate) owner_id: String,
    pub(crate) owner_handle: String,
}

impl Store {
    /// Creates the owner too if that is new, and gives the agent's account id.
    pub(crate) async fn create_agent(&self, handle: &str, owner: &str) -> Result<String> {
        let mut client = self.pool.get().await?;
        let transaction = client.transaction().await?;
        let sql = "INSERT INTO accounts (handle) VALUES ($1) ON CONFLICT DO NOTHING";
        transaction.execute(sql, &[&owner]).await?;
        let sql = "INSERT INTO accounts (handle, owner_user_id)
                   SELECT $1, id FROM accounts WHERE handle = $2 AND owner_user_id IS NULL
                   RETURNING id";
        let Some(row) = transaction.query_opt(sql, &[&handle, &owner]).await? else {
            return Err(Error::Conflict(format!("{owner} is an agent, and an owner must be a user")));
        };
        transaction.commit().await?;
        Ok(row.get("id"))
    }

    pub(crate) async fn agent(&self, handle: &str) -> Result<Option<Agent>> {
        let sql = "SELECT agent.id, owner.id AS owner_id, owner.handle AS owner_handle
                   FROM accounts agent JOIN accounts owner ON owner.id = agent.owner_user_id
                   WHERE agent.handle = $1";
        Ok(self.row(sql, &[&handle]).await?.map(|row| Agent {
            id: row.get("id"),
            handle: handle.to_owned(),
            owner_id: row.get("owner_id"),
            owner_handle: row.get("owner_handle"),
        }))
    }

    /// False if the id or the token is taken.
    pub(crate) async fn add_runner(&self, id: &str, token: &str) -> Result<bool> {
        let sql = "INSERT INTO runners (id, token_sha256) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        Ok(self.execute(sql, &[&id, &digest(token)]).await? == 1)
    }

    /// False if there is no such runner.
    pub(crate) async fn remove_runner(&self, id: &str) -> Result<bool> {
        Ok(self.execute("DELETE FROM runners WHERE id = $1", &[&id]).await? == 1)
    }

    pub(crate) async fn runner_with_token(&self, token: &str) -> Result<Option<String>> {
        let sql = "SELECT id FROM runners WHERE token_sha256 = $1";
        Ok(self.row(sql, &[&digest(token)]).await?.map(|row| row.get("id")))
    }
}

fn digest(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}
