//! Which service answers a request, and the ledger line that it leaves.

use serde_json::json;

use super::{
    Shared, control,
    exchange::{Notes, Reply, Request},
    faults::{self, Target},
    github::GitHub,
    graphql::operation_name,
};
use crate::ledger::LedgerEntry;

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
        let entry = self.entry(forge.ledger.next_seq(), service, request, &reply, notes);
        if let Err(error) = forge.ledger.append(&entry) {
            let message = format!("{error:#}");
            self.raise(message.clone());
            return Reply::json(500, json!({ "message": message }));
        }
        self.recorded.send_replace(entry.seq);
        self.send_webhooks(&mut forge.github);
        if entry.is_unmodelled() {
            let message = entry.response["message"].as_str().unwrap_or("not implemented");
            self.raise(format!("request {} ({}): {message}", entry.seq, entry.title()));
        }
        reply
    }

    pub(super) fn send_webhooks(&self, github: &mut GitHub) {
        let posted = github.take_deliveries().into_iter().try_for_each(|delivery| self.courier.post(delivery?));
        posted.unwrap_or_else(|error| self.raise(format!("{error:#}")));
    }

    pub(super) fn entry(&self, seq: u64, service: &str, request: &Request, reply: &Reply, notes: Notes) -> LedgerEntry {
        LedgerEntry {
            seq,
            service: service.to_owned(),
            host: request.host.clone(),
            method: request.method.clone(),
            path: request.path.clone(),
            query: request.recorded_query(),
            authorization: request.recorded_authorization(notes.issued),
            actor: notes.actor.unwrap_or_else(|| "anonymous".to_owned()),
            body: notes.body.unwrap_or_else(|| request.recorded_body()),
            operation: request.graphql().and_then(operation_name).map(str::to_owned),
            variables: request.graphql().map(|body| body["variables"].clone()).unwrap_or_default(),
            status: reply.status,
            response: reply.recorded_body(),
            warnings: notes.warnings,
            fault: notes.fault,
            elapsed_ms: self.elapsed_ms(),
        }
    }
}
