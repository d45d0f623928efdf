//! Which service answers a request, and the ledger line that it leaves.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{
    Shared, control,
    exchange::{Notes, Reply, Request},
    faults::{self, Target},
    github::GitHub,
    graphql::operation_name,
};
use crate::ledger::{LedgerEntry, Line};

enum Service {
    GitHub,
    Linear,
    Model,
}

fn service_of(request: &Request, secure: bool) -> Service {
    match (request.host_name(), request.path.as_str()) {
        _ if !secure => Service::Model,
        ("api.openai.com" | "api.anthropic.com", _) => Service::Model,
        ("github.com" | "api.github.com", _) => Service::GitHub,
        ("api.linear.app", _) | (_, "/graphql" | "/oauth/token") => Service::Linear,
        _ => Service::GitHub,
    }
}

impl Shared {
    pub(super) fn answer(&self, request: &Request, secure: bool, refusal: Option<(u16, String)>) -> Reply {
        let refused = refusal.as_ref().map(|(status, cause)| Reply::json(*status, json!({ "message": cause })));
        if let Some(path) = request.path.strip_prefix(control::PREFIX).filter(|_| !secure) {
            return refused.unwrap_or_else(|| self.control(request, path));
        }
        match service_of(request, secure) {
            Service::Model => {
                refusal.into_iter().for_each(|(_, cause)| self.model.lock().complain(cause));
                refused.unwrap_or_else(|| self.answer_model(request, secure))
            }
            forge => self.answer_forge(&forge, request, refused),
        }
    }

    fn answer_model(&self, request: &Request, secure: bool) -> Reply {
        let mut model = self.model.lock();
        let reply = model.answer(request, &self.credentials, secure, self.elapsed_ms());
        if let Some(cause) = model.take_fatal() {
            self.raise(cause);
        }
        self.heard.notify_waiters();
        reply
    }

    fn answer_forge(&self, service: &Service, request: &Request, refused: Option<Reply>) -> Reply {
        let forge = &mut *self.forge.lock();
        let (service, target): (_, &mut dyn Target) = match service {
            Service::Linear => ("linear", &mut forge.linear),
            _ => ("github", &mut forge.github),
        };
        let mut notes = Notes::default();
        let reply = refused.unwrap_or_else(|| match forge.faults.due(request) {
            Some(fault) => faults::strike(&fault, target, request, &mut notes),
            None => target.answer(request, &mut notes),
        });
        if notes.is_chatter && notes.fault.is_none() {
            return reply;
        }
        let reply = reply.into_encoded();
        let line = self.line(forge.ledger.next_seq(), service, request, &reply, &notes);
        if let Err(error) = forge.ledger.append(&line) {
            let message = format!("{error:#}");
            self.raise(message.clone());
            return Reply::json(500, json!({ "message": message }));
        }
        self.heard.notify_waiters();
        self.send_webhooks(&mut forge.github);
        if let Some(entry) =
            (line.status == 501).then(|| line.to_entry().ok()).flatten().filter(LedgerEntry::is_unmodelled)
        {
            let message = entry.response["message"].as_str().unwrap_or("not implemented");
            self.raise(format!("request {} ({}): {message}", entry.seq, entry.title()));
        }
        reply
    }

    pub(super) fn send_webhooks(&self, github: &mut GitHub) {
        let posted = github.take_deliveries().into_iter().try_for_each(|delivery| self.courier.post(delivery?));
        posted.unwrap_or_else(|error| self.raise(format!("{error:#}")));
    }

    pub(super) fn line<'a>(
        &self,
        seq: u64,
        service: &'a str,
        request: &'a Request,
        reply: &'a Reply,
        notes: &'a Notes,
    ) -> Line<'a> {
        Line {
            seq,
            service,
            host: &request.host,
            method: &request.method,
            path: &request.path,
            query: request.recorded_query(),
            authorization: request.recorded_authorization(notes.issued),
            actor: notes.actor.as_deref().unwrap_or("anonymous"),
            body: notes.body.as_ref().map_or_else(|| request.recorded_body(), Cow::Borrowed),
            operation: request.graphql().and_then(operation_name),
            variables: request.graphql().map_or(&Value::Null, |body| &body["variables"]),
            status: reply.status,
            response: reply.recorded_json(),
            warnings: &notes.warnings,
            fault: notes.fault.as_deref(),
            elapsed_ms: self.elapsed_ms(),
        }
    }
}
