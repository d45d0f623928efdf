//! Git's smart HTTP protocol. Of an operation's several requests, the ledger gets the one that every client sends once.

mod program;
mod wire;

use std::{borrow::Cow, io::Read};

use flate2::read::GzDecoder;
use serde_json::{Value, json};

pub(crate) use self::program::GitProgram;
use self::wire::Push;
use super::domain::{
    Actor, Caller, GitHub, Outcome, Refusal, RepoKey,
    code::{Rejection, Transfer},
};
use crate::stub::exchange::{Notes, Reply, Request};

const MAX_INFLATED_BYTES: u64 = 32 << 20;
const BAD_CREDENTIALS: &str = "Invalid username or token. Password authentication is not supported for Git operations.";

/// What a request's URL asks of which repository.
pub(super) struct Endpoint<'a> {
    owner: &'a str,
    name: &'a str,
    /// `None` in the dumb protocol.
    transfer: Option<Transfer>,
    /// The opening request, which lists references or capabilities.
    is_discovery: bool,
}

impl<'a> Endpoint<'a> {
    pub(super) fn of(request: &'a Request) -> Option<Self> {
        let (owner, rest) = request.path.strip_prefix('/')?.split_once('/')?;
        let (name, rest) = rest.split_once('/')?;
        let is_discovery = rest == "info/refs";
        let transfer = match if is_discovery { request.parameter("service") } else { Some(rest) } {
            Some("git-upload-pack") => Some(Transfer::Fetch),
            Some("git-receive-pack") => Some(Transfer::Push),
            _ if is_discovery => None,
            _ => return None,
        };
        Some(Self { owner, name: name.strip_suffix(".git").unwrap_or(name), transfer, is_discovery })
    }

    /// A push's reference updates, by name. Packs and negotiation differ from one git to the next.
    pub(super) fn recorded_body(&self, request: &Request) -> Value {
        let body = inflated(request).ok().filter(|_| self.transfer == Some(Transfer::Push));
        let Some(Push { mut updates, .. }) = body.as_deref().and_then(Push::parse) else { return Value::Null };
        updates.sort_by(|a, b| a.name.cmp(&b.name));
        json!({ "updates": updates })
    }
}

pub(super) struct Exchange<'a> {
    pub github: &'a mut GitHub,
    pub git: &'a GitProgram,
    pub request: &'a Request,
    pub notes: &'a mut Notes,
}

impl Exchange<'_> {
    pub(super) fn answer(mut self, endpoint: &Endpoint, actor: Outcome<Actor>) -> Reply {
        let (status, message) = match actor.and_then(|actor| self.serve(endpoint, actor)) {
            Ok(reply) => return reply.with_header("cache-control", "no-cache, max-age=0, must-revalidate"),
            Err(Refusal::Unauthenticated(_)) => {
                // Git asks without credentials first, even when it has some.
                self.notes.is_chatter = self.request.header("authorization").is_none();
                return plain(401, BAD_CREDENTIALS).with_header("www-authenticate", r#"Basic realm="GitHub""#);
            }
            Err(Refusal::NotFound(_)) => (404, "Repository not found.".to_owned()),
            Err(Refusal::Forbidden(message)) => (403, message.to_owned()),
            Err(Refusal::NotGranted { .. }) => (403, "Write access to repository not granted.".to_owned()),
            Err(Refusal::NotAllowed(message)) => (403, message),
            Err(Refusal::Malformed(message, detail)) => (400, detail.unwrap_or_else(|| message.to_owned())),
            Err(Refusal::Internal(error)) => (500, format!("forge-e2e failed: {error:#}")),
            Err(other) => return other.into(),
        };
        plain(status, &message)
    }

    fn serve(&mut self, endpoint: &Endpoint, actor: Actor) -> Outcome<Reply> {
        let transfer = endpoint.transfer.ok_or(Refusal::Forbidden("GitHub does not support git over dumb-http."))?;
        let repo = self.github.admit(&actor, endpoint.owner, endpoint.name, transfer)?;
        match (self.request.method.as_str(), endpoint.is_discovery, transfer) {
            ("GET", true, _) => self.advertise(repo, transfer),
            ("POST", false, Transfer::Fetch) => self.upload(repo),
            ("POST", false, Transfer::Push) => self.receive(repo, actor),
            _ => Ok(plain(405, "Method Not Allowed")),
        }
    }

    fn advertise(&mut self, repo: RepoKey, transfer: Transfer) -> Outcome<Reply> {
        let (service, content_type, protocol) = match transfer {
            Transfer::Fetch => ("upload-pack", "application/x-git-upload-pack-advertisement", self.protocol()),
            Transfer::Push => ("receive-pack", "application/x-git-receive-pack-advertisement", ""),
        };
        let arguments = [service, "--stateless-rpc", "--advertise-refs", "."];
        let listing = self.git.run(self.github[repo].git_folder(), &arguments, protocol, &[])?;
        let listing = listing.map_err(anyhow::Error::msg)?;
        self.notes.is_chatter = transfer == Transfer::Push;
        Ok(binary(content_type, wire::advertisement(service, &listing), Value::Null))
    }

    fn upload(&mut self, repo: RepoKey) -> Outcome<Reply> {
        let (arguments, wants) = (["upload-pack", "--stateless-rpc", "."], inflated(self.request)?);
        let (bytes, summary) =
            match self.git.run(self.github[repo].git_folder(), &arguments, self.protocol(), &wants)? {
                Ok(bytes) => (bytes, Value::Null),
                Err(complaint) => (wire::error(&complaint), json!({ "errors": [{ "message": complaint }] })),
            };
        self.notes.is_chatter = summary.is_null();
        Ok(binary("application/x-git-upload-pack-result", bytes, summary))
    }

    /// Git stores the objects, and the domain decides on the references.
    fn receive(&mut self, repo: RepoKey, actor: Actor) -> Outcome<Reply> {
        const RESULT: &str = "application/x-git-receive-pack-result";
        let body = inflated(self.request)?;
        let push = Push::parse(&body).ok_or(Refusal::Malformed("This is not a git push.", None))?;
        if push.updates.is_empty() {
            // Git probes its credentials with an empty push before it sends a large one.
            self.notes.is_chatter = true;
            return Ok(binary(RESULT, Vec::new(), Value::Null));
        }
        let unpack_error = match push.pack {
            [] => None,
            pack => {
                self.git.run(self.github[repo].git_folder(), &["unpack-objects", "-q", "--strict"], "", pack)?.err()
            }
        };
        let rejections = if unpack_error.is_some() {
            push.updates.iter().map(|_| Some(Rejection::new("unpacker error"))).collect()
        } else {
            let caller = Caller { actor, now: super::now(), warnings: &mut self.notes.warnings };
            self.github.push(&caller, repo, &push.updates, push.asks_for("atomic"))?
        };
        let errors = push.updates.iter().zip(&rejections).filter_map(|(update, rejection)| {
            Some(json!({ "ref": update.name, "message": rejection.as_ref()?.reason }))
        });
        let errors: Vec<_> = errors.collect();
        let summary = if errors.is_empty() { json!({}) } else { json!({ "errors": errors }) };
        Ok(binary(RESULT, push.report(unpack_error.as_deref(), &rejections), summary))
    }

    fn protocol(&self) -> &'static str {
        let asked = self.request.header("git-protocol").unwrap_or_default();
        if asked.split(':').any(|part| part == "version=2") { "version=2" } else { "" }
    }
}

fn inflated(request: &Request) -> Outcome<Cow<'_, [u8]>> {
    if !matches!(request.header("content-encoding"), Some("gzip" | "x-gzip")) {
        return Ok(Cow::Borrowed(&request.body));
    }
    let mut bytes = Vec::new();
    match GzDecoder::new(&request.body[..]).take(MAX_INFLATED_BYTES + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 <= MAX_INFLATED_BYTES => Ok(bytes.into()),
        Ok(_) => Err(Refusal::Malformed("forge-e2e takes bodies of up to 32 MiB", None)),
        Err(_) => Err(Refusal::Malformed("The body is not valid gzip.", None)),
    }
}

/// Git shows its user a refusal's body only if it is plain text.
fn plain(status: u16, message: &str) -> Reply {
    let reply = Reply::raw(status, "text/plain; charset=utf-8", format!("{message}\n"));
    Reply { summary: Some(json!({ "message": message })), ..reply }
}

fn binary(content_type: &'static str, bytes: Vec<u8>, summary: Value) -> Reply {
    Reply { summary: Some(summary), ..Reply::raw(200, content_type, bytes) }
}
