//! Who changed a state: an agent if its memo fits the change, and otherwise the forge's account.
//! Memos match whatever their kind, since GitHub's issue routes take a pull request's number too.

use super::{Coordinate, Parameters, Result, Store, Transaction, now_unix_ms, storable};
use crate::stack::proto::Named;
use crate::stack::provider::State;
use crate::stack::provider::github::Event;

/// How far a memo's time may be from its change's: the forge's reply may be slow, and its clock is not ours.
const MEMO_WINDOW_MS: i64 = 60 * 1000;

impl Store {
    /// Moves an unconsumed memo out of the way of the next, since its webhook may still come.
    pub(crate) async fn supersede_transition(&self, at: &Coordinate<'_>) -> Result<()> {
        let sql = "WITH old AS (
                       DELETE FROM forge_state_transitions
                       WHERE (provider, host, repo, kind, number) = ($1, $2, $3, $4, $5)
                         AND consumed_at_unix_ms IS NULL
                       RETURNING *)
                   INSERT INTO forge_superseded_transitions
                       (provider, host, repo, number, state, agent_account_id, written_at_unix_ms)
                   SELECT provider, host, lower(repo), number, state, agent_account_id, written_at_unix_ms FROM old";
        self.row_at(at, sql, &[]).await.map(drop)
    }
}

impl Transaction<'_> {
    pub(super) async fn record_change(
        &self,
        delivery: &str,
        at: &Coordinate<'_>,
        state: State,
        event: &Event,
    ) -> Result<()> {
        let changed_at = event.updated_at_unix_ms;
        // A transition that changed nothing leaves a memo too, which a user's change must not consume.
        let agent = if event.sender.is_app() { self.consume_memo(at, state, changed_at).await? } else { None };
        let sql = "INSERT INTO forge_state_changes
                       (provider, host, repo, kind, number, state, forge_account, agent_account_id,
                        changed_at_unix_ms, delivery_id)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        let rest: Parameters = &[&state.as_str(), &storable(&event.sender.login), &agent, &changed_at, &delivery];
        self.row_at(at, sql, rest).await.map(drop)
    }

    /// The account of the agent with the oldest memo that fits.
    async fn consume_memo(&self, at: &Coordinate<'_>, state: State, changed_at: i64) -> Result<Option<String>> {
        let (provider, number, state) = (at.provider.name(), i64::from(at.number), state.as_str());
        let (from, until) = (changed_at - MEMO_WINDOW_MS, changed_at + MEMO_WINDOW_MS);
        let fit: Parameters = &[&provider, &at.host, &at.repo, &number, &state, &from, &until];
        let superseded = "DELETE FROM forge_superseded_transitions WHERE id = (
                              SELECT min(id) FROM forge_superseded_transitions
                              WHERE (provider, host, repo, number, state) = ($1, $2, $3, $4, $5)
                                AND written_at_unix_ms BETWEEN $6 AND $7)
                          RETURNING agent_account_id";
        let latest = "UPDATE forge_state_transitions SET consumed_at_unix_ms = $8
                      WHERE (provider, host, repo, kind, number) = (
                          SELECT provider, host, repo, kind, number FROM forge_state_transitions
                          WHERE (provider, host, lower(repo), number, state) = ($1, $2, $3, $4, $5)
                            AND written_at_unix_ms BETWEEN $6 AND $7 AND consumed_at_unix_ms IS NULL
                          ORDER BY written_at_unix_ms LIMIT 1 FOR UPDATE)
                      RETURNING agent_account_id";
        let memo = match self.row(superseded, fit).await? {
            Some(memo) => Some(memo),
            None => self.row(latest, &[fit, &[&now_unix_ms()]].concat()).await?,
        };
        Ok(memo.map(|memo| memo.get("agent_account_id")))
    }
}
