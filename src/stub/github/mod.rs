//! GitHub. Its rules live in `domain`; the fronts only translate.

mod domain;
mod rest;

pub(crate) use domain::GitHub;
use jiff::Timestamp;

use self::domain::{Actor, Caller, Refusal};
use super::exchange::{Notes, Reply, Request};

const ENTERPRISE_PREFIX: &str = "/api/v3";

/// The part of GitHub that a request is for.
enum Front<'a> {
    Rest { prefix: &'static str, path: &'a str },
    Unmodelled(&'static str),
    Nowhere,
}

fn front_of(request: &Request) -> Front<'_> {
    let path = request.path.as_str();
    let enterprise_path = path.strip_prefix(ENTERPRISE_PREFIX).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let is_git = ["/info/refs", "/git-upload-pack", "/git-receive-pack"].iter().any(|end| path.ends_with(end));
    match (request.host_name(), path, enterprise_path) {
        ("api.github.com", "/graphql", _) => Front::Unmodelled("GitHub's GraphQL API"),
        ("api.github.com", ..) => Front::Rest { prefix: "", path },
        (.., None) if is_git => Front::Unmodelled("git over HTTP"),
        ("github.com", ..) => Front::Unmodelled("github.com's pages"),
        (_, "/api/graphql" | "/api/v3/graphql", _) => Front::Unmodelled("GitHub's GraphQL API"),
        (.., Some(path)) => Front::Rest { prefix: ENTERPRISE_PREFIX, path },
        _ if path.starts_with("/login/") => Front::Unmodelled("GitHub's OAuth flows"),
        _ => Front::Nowhere,
    }
}

pub(super) fn answer(github: &mut GitHub, request: &Request, notes: &mut Notes) -> Reply {
    let now = domain::whole_seconds(Timestamp::now());
    let identity = github.authenticate(request.header("authorization"), now);
    notes.issued = identity.issued;
    notes.actor = identity.actor.as_ref().ok().and_then(Actor::ledger_name);
    match front_of(request) {
        Front::Rest { prefix, path } => {
            let caller = identity.actor.map(|actor| Caller { actor, now, warnings: &mut notes.warnings });
            rest::answer(github, request, prefix, path, caller)
        }
        Front::Unmodelled(what) => Reply::unmodelled(what),
        Front::Nowhere => {
            notes.warnings.push(format!("on this host the REST API is under {ENTERPRISE_PREFIX}"));
            Refusal::NOT_FOUND.into()
        }
    }
}
