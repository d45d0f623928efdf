//! Each session's stored events, and whether it is in the middle of a turn.

use std::collections::HashSet;

use tokio::sync::{Mutex, mpsc, watch};
use tonic::Status;

use super::store::{self, Store};
use crate::stack::proto::{Event, EventKind};

pub(super) struct Transcripts {
    store: Store,
    /// Sessions with a running turn. Held across each write, so that events commit in the order
    /// of their numbers and a follower skips none.
    running: Mutex<HashSet<String>>,
    written: watch::Sender<()>,
}

impl Transcripts {
    pub(super) async fn open(store: Store) -> Result<Self, store::Error> {
        store.fail_unfinished_turns("the server restarted").await?;
        Ok(Self { store, running: Mutex::default(), written: watch::Sender::new(()) })
    }

    pub(super) async fn begin_turn(&self, session: &str, prompt: &str) -> Result<(), Status> {
        let mut running = self.running.lock().await;
        if running.contains(session) {
            return Err(Status::failed_precondition(format!(
                "a turn is running; wait for it with `ctl follow {session}`"
            )));
        }
        self.write(session, &Event::new(EventKind::Prompt, prompt)).await?;
        running.insert(session.to_owned());
        Ok(())
    }

    /// Adds to the running turn. Without one the event is dropped: its turn has failed already.
    pub(super) async fn record(&self, session: &str, event: &Event) -> Result<(), Status> {
        let mut running = self.running.lock().await;
        if running.contains(session) {
            self.write(session, event).await?;
            if event.ends_turn() {
                running.remove(session);
            }
        }
        Ok(())
    }

    /// Fails the running turn of each session that has one.
    pub(super) async fn fail_turns(&self, sessions: impl IntoIterator<Item = String>, cause: &str) {
        for session in sessions {
            if let Err(status) = self.record(&session, &Event::new(EventKind::Failed, cause)).await {
                eprintln!("cannot fail the turn of session {session}: {}", status.message());
            }
        }
    }

    /// Sends every event until the newest one ends a turn, or the follower leaves.
    pub(super) async fn follow(
        &self,
        session: &str,
        follower: &mpsc::Sender<Result<Event, Status>>,
    ) -> Result<(), Status> {
        // Subscribed before the first read, so that no write falls between the two.
        let mut written = self.written.subscribe();
        let mut position = 0;
        loop {
            let mut has_ended = false;
            for (seq, event) in self.store.events_after(session, position).await? {
                (position, has_ended) = (seq, event.ends_turn());
                if follower.send(Ok(event)).await.is_err() {
                    return Ok(());
                }
            }
            if has_ended {
                return Ok(());
            }
            tokio::select! {
                _ = written.changed() => {}
                () = follower.closed() => return Ok(()),
            }
        }
    }

    async fn write(&self, session: &str, event: &Event) -> Result<(), Status> {
        self.store.append_event(session, event).await?;
        self.written.send_replace(());
        Ok(())
    }
}
