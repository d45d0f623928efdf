//! Lets a test in any language read the ledger, reset the world and load a model script or faults.

use anyhow::{Result, ensure};
use serde_json::{Value, json, value::RawValue};

use super::{
    Shared,
    exchange::{Reply, Request},
    faults::Faults,
    model::script,
};
use crate::ledger::read_lines;

pub(crate) const PREFIX: &str = "/_control";
const MAX_LEDGER_BYTES: usize = 128 << 20;

impl Shared {
    /// Holds a request back until every delivery is answered, so that a test need not poll, nor hear of the last one.
    pub(super) async fn prepare_control(&self, request: &Request) {
        if request.path.strip_prefix(PREFIX).is_some_and(|path| path == "/reset" || path.starts_with("/deliveries")) {
            self.courier.settled().await;
        }
    }

    pub(super) fn control(&self, request: &Request, path: &str) -> Reply {
        let refuse = |status: u16, message: &str| Reply::json(status, json!({ "message": message }));
        let given = request.header("authorization").and_then(|header| header.strip_prefix("Bearer "));
        if given != Some(&self.credentials.control_token) {
            return refuse(401, "send `Authorization: Bearer $FORGE_E2E_CONTROL_TOKEN`");
        }
        let answered = match (request.method.as_str(), path) {
            ("GET", "/ledger") => self.ledger_since_reset(),
            ("GET", "/deliveries") => self.deliveries_since_reset().map(|entries| Reply::json(200, entries)),
            ("POST", _) if let Some(seq) = redelivered(path) => match self.redeliver_since_reset(seq) {
                Ok(()) => Ok(Reply::empty(202)),
                Err(error) => return refuse(404, &format!("{error:#}")),
            },
            ("POST", "/reset") => self.reset().map(|()| Reply::empty(204)),
            ("GET", "/model") => {
                let report = self.model.lock().report();
                Ok(Reply::json(200, json!({ "problems": report.departures(), "calls": report.calls })))
            }
            ("PUT", "/model") => match script::parse(&String::from_utf8_lossy(&request.body)) {
                Ok(entries) => {
                    self.model.lock().load(entries);
                    Ok(Reply::empty(204))
                }
                Err(error) => return refuse(400, &error.to_string()),
            },
            ("PUT", "/faults") => match Faults::parse(&String::from_utf8_lossy(&request.body)) {
                Ok(faults) => {
                    self.forge.lock().faults = faults;
                    Ok(Reply::empty(204))
                }
                Err(error) => return refuse(400, &error.to_string()),
            },
            _ => {
                return refuse(
                    404,
                    "the control API has GET /ledger, GET /deliveries, POST /deliveries/SEQ/attempts, POST /reset, \
                     GET /model, PUT /model and PUT /faults",
                );
            }
        };
        answered.unwrap_or_else(|error| refuse(500, &format!("{error:#}")))
    }

    /// The lines stay text, since parsed they would take many times the room.
    fn ledger_since_reset(&self) -> Result<Reply> {
        let (forge, mut lines, mut bytes) = (self.forge.lock(), Vec::new(), 0);
        for line in read_lines::<Box<RawValue>>(forge.ledger.path())?.skip(forge.entries_before_reset) {
            let line = line?;
            bytes += line.get().len();
            ensure!(bytes <= MAX_LEDGER_BYTES, "the ledger is over 128 MiB; read {}", forge.ledger.path().display());
            lines.push(line);
        }
        Ok(Reply::encoded(200, &lines))
    }

    fn redeliver_since_reset(&self, seq: u64) -> Result<()> {
        let discarded = self.forge.lock().deliveries_before_reset;
        ensure!(!(1..=discarded as u64).contains(&seq), "delivery {seq} is from before the last reset");
        self.courier.redeliver(seq)
    }

    fn deliveries_since_reset(&self) -> Result<Value> {
        let recorded = self.courier.recorded()?.skip(self.forge.lock().deliveries_before_reset);
        recorded.map(|delivery| Ok(serde_json::to_value(delivery?)?)).collect()
    }

    /// The ledger file keeps every line; only the API's view of it starts afresh.
    fn reset(&self) -> Result<()> {
        let mut forge = self.forge.lock();
        forge.github.reset(&self.world, &self.scratch)?;
        forge.linear.reset(&self.world)?;
        forge.faults = Faults::new(self.world.fault.clone());
        forge.entries_before_reset = usize::try_from(forge.ledger.next_seq() - 1)?;
        forge.deliveries_before_reset = self.courier.recorded()?.count();
        self.model.lock().load(Vec::new());
        Ok(())
    }
}

fn redelivered(path: &str) -> Option<u64> {
    path.strip_prefix("/deliveries/")?.strip_suffix("/attempts")?.parse().ok()
}
