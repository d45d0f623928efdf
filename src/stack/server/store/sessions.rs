//! Sessions and their transcripts.

use anyhow::anyhow;

use super::{Agent, Error, Result, Store};
use crate::stack::proto::{Event, EventKind, Named};

impl Store {
    pub(crate) async fn add_session(&self, id: &str, agent: &Agent) -> Result<()> {
        let sql = "INSERT INTO sessions (id, agent_account_id) VALUES ($1, $2)";
        self.execute(sql, &[&id, &agent.id]).await.map(drop)
    }

    pub(crate) async fn has_session(&self, id: &str) -> Result<bool> {
        Ok(self.row("SELECT FROM sessions WHERE id = $1", &[&id]).await?.is_some())
    }

    pub(crate) async fn append_event(&self, session: &str, event: &Event) -> Result<()> {
        // PostgreSQL's text cannot hold NUL, which a model or an issue may.
        let [tool, text] = [&event.tool, &event.text].map(|text| text.replace('\0', "\u{fffd}"));
        let sql = "INSERT INTO session_events (session_id, kind, tool, text) VALUES ($1, $2, $3, $4)";
        self.execute(sql, &[&session, &event.kind().name(), &tool, &text]).await.map(drop)
    }

    /// The events numbered above `seq`, in order, each with its number.
    pub(crate) async fn events_after(&self, session: &str, seq: i64) -> Result<Vec<(i64, Event)>> {
        let sql = "SELECT seq, kind, tool, text FROM session_events
                   WHERE session_id = $1 AND seq > $2 ORDER BY seq";
        let mut events = Vec::new();
        for row in self.rows(sql, &[&session, &seq]).await? {
            let kind = row.get("kind");
            let kind =
                EventKind::from_name(kind).ok_or_else(|| Error::Other(anyhow!("unknown kind of event {kind:?}")))?;
            let event = Event::of_tool(kind, row.get("tool"), row.get::<_, &str>("text"));
            events.push((row.get("seq"), event));
        }
        Ok(events)
    }

    pub(crate) async fn fail_unfinished_turns(&self, cause: &str) -> Result<()> {
        let sql = "INSERT INTO session_events (session_id, kind, tool, text)
                   SELECT session_id, 'failed', '', $1
                   FROM (SELECT DISTINCT ON (session_id) session_id, kind
                         FROM session_events ORDER BY session_id, seq DESC) latest
                   WHERE kind NOT IN ('settled', 'failed')";
        self.execute(sql, &[&cause]).await.map(drop)
    }
}
