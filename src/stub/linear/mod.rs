//! Linear. Its rules live in `domain`; the rest translates GraphQL and OAuth.

mod domain;
mod errors;
mod oauth;
mod resolve;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
    time::Duration,
};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use self::{
    domain::{Caller, Workspace},
    resolve::Session,
};
use super::{
    credentials::{Credentials, LINEAR_CLIENT_ID},
    exchange::{Notes, Reply, Request},
    faults::Target,
    graphql::{Api, Prices, Rejection, Stage},
};
use crate::world::{DEFAULT_USER, World, scripted::Limit};

const MAX_COMPLEXITY: f64 = 10_000.0;
/// Accounts of Linear's scoring conflict. A query is refused by the lowest, and warned about by the highest.
const LOWEST_PRICES: Prices = Prices { scalar: 0.0, object: 0.0, default_page: 50.0 };
const HIGHEST_PRICES: Prices = Prices { scalar: 0.1, object: 1.0, ..LOWEST_PRICES };

static PUBLISHED: LazyLock<Result<Api, String>> =
    LazyLock::new(|| Api::parse(include_str!("../../../contracts/linear.graphql")));

pub(crate) struct Linear {
    credentials: Arc<Credentials>,
    /// The world's own schema, in place of the published one.
    schema: Option<Api>,
    workspace: Workspace,
    /// Each OAuth token, and whether it may write. `None` once it is revoked.
    tokens: HashMap<String, Option<bool>>,
}

impl Linear {
    pub(super) fn seed(world: &World, credentials: Arc<Credentials>) -> Result<Self> {
        let schema = world.linear.sdl.as_deref().map(Api::parse).transpose();
        let schema = schema.map_err(|error| anyhow!("the world's Linear schema is invalid:\n{error}"))?;
        Ok(Self { credentials, schema, workspace: Workspace::seed(world)?, tokens: HashMap::new() })
    }

    pub(super) fn reset(&mut self, world: &World) -> Result<()> {
        self.workspace = Workspace::seed(world)?;
        Ok(())
    }

    /// An API key goes bare, and an OAuth token after `Bearer`.
    fn authenticate(&self, request: &Request, notes: &mut Notes) -> Result<Caller, Box<Reply>> {
        let (header, token) = credential(request);
        let (is_key, grant) = (token == self.credentials.linear_api_key, self.tokens.get(token));
        notes.issued = is_key || grant.is_some();
        if header != token && token.starts_with("lin_api_") {
            let message = "It looks like you're trying to use an API key as a Bearer token. \
                           Remove the Bearer prefix from the Authorization header.";
            return Err(errors::bad_input(message, message).into());
        }
        let may_write = is_key.then_some(true).or(grant.copied().flatten()).ok_or_else(errors::unauthenticated)?;
        notes.actor = Some(if is_key { format!("user:{DEFAULT_USER}") } else { format!("app:{LINEAR_CLIENT_ID}") });
        Ok(Caller { may_write, ..self.workspace.caller(!is_key, Timestamp::now()) })
    }

    fn graphql(&mut self, request: &Request, notes: &mut Notes) -> Result<Reply, Box<Reply>> {
        let caller = self.authenticate(request, notes);
        let api = match &self.schema {
            Some(api) => api,
            None => PUBLISHED.as_ref().map_err(|error| errors::unmodelled(error))?,
        };
        let is_json = request.header("content-type").is_some_and(|kind| kind.starts_with("application/json"));
        let body = request.json.as_ref().filter(|_| is_json).ok_or_else(|| {
            let message = "POST body missing, invalid Content-Type, or JSON object has no keys.";
            errors::bad_input(message, message)
        })?;
        // Linear validates the document before it authenticates, and the variables after.
        let (operation, caller) = match (api.prepare(body), caller) {
            (Ok(operation), Ok(caller)) => (operation, caller),
            (Ok(_) | Err(Rejection(Stage::Variables, _)), Err(refusal)) => return Err(refusal),
            (Err(rejection), _) => return Err(errors::rejected(rejection).into()),
        };
        let complexity = operation.cost(LOWEST_PRICES).ceil();
        if complexity > MAX_COMPLEXITY {
            let detail = format!(
                "The query is too complex. Complexity: {complexity}. Maximum allowed complexity: {MAX_COMPLEXITY}."
            );
            return Err(errors::bad_input("Query too complex", &detail).into());
        }
        if operation.cost(HIGHEST_PRICES) > MAX_COMPLEXITY {
            notes.warnings.push("Linear may find this query too complex".to_owned());
        }
        Ok(errors::executed(operation.execute(Session { workspace: &mut self.workspace, caller })))
    }
}

/// The `Authorization` header, with and without its scheme.
fn credential(request: &Request) -> (&str, &str) {
    let header = request.header("authorization").unwrap_or_default();
    (
        header,
        header
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or(header, |(_, token)| token),
    )
}

impl Target for Linear {
    fn answer(&mut self, request: &Request, notes: &mut Notes) -> Reply {
        match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/graphql") => self.graphql(request, notes).unwrap_or_else(|refusal| *refusal),
            ("POST", "/oauth/token") => self.grant(request, notes),
            ("GET", "/graphql") | ("POST", "/oauth/revoke") => {
                errors::unmodelled(&format!("Linear's {} {}", request.method, request.path))
            }
            _ => Reply::raw(404, "text/plain; charset=utf-8", "Not Found"),
        }
    }

    fn note_actor(&mut self, request: &Request, notes: &mut Notes) {
        let _ = self.authenticate(request, notes);
    }

    fn revoke_token(&mut self, request: &Request) {
        self.tokens.get_mut(credential(request).1).map(Option::take);
    }

    fn rate_limited(&self, _: Limit, wait: Duration, _: &Request, _: &Notes) -> Reply {
        errors::rate_limited(wait)
    }
}
