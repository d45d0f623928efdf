//! Sends authenticated GraphQL requests, without retrying, and sorts out their errors.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow};
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::documents::operation_name;
use super::oauth::{OAuthApp, TokenSource};
use crate::stack::http;
use crate::stack::provider::gate::{Gate, Quota, Signal};
use crate::stack::provider::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Client {
    http: reqwest::Client,
    url: Url,
    tokens: TokenSource,
    gate: Gate,
}

impl Client {
    pub(super) fn new(url: Url, app: OAuthApp, ca: Option<&Path>) -> anyhow::Result<Self> {
        // A redirect could carry the client secret, which is in a body, to another host.
        let http = http::trusting(ca, |builder| builder.https_only(true).redirect(Policy::none()).timeout(TIMEOUT))?;
        Ok(Self { http, url, tokens: TokenSource::new(app), gate: Gate::new(Quota::LINEAR) })
    }

    pub(super) async fn token(&self) -> anyhow::Result<String> {
        self.tokens.get(&self.http).await
    }

    /// The value of the document's one root field.
    pub(super) async fn send<T: DeserializeOwned>(&self, document: &str, variables: Value) -> Result<T> {
        if let retry_after @ Some(_) = self.gate.closed_for(SystemTime::now()) {
            return Err(Error::RateLimited { retry_after });
        }
        let token = self.token().await?;
        let name = operation_name(document);
        let body = json!({ "query": document, "operationName": name, "variables": variables });
        let request = self.http.post(self.url.clone()).bearer_auth(&token).json(&body);
        let response = request.send().await.context("cannot reach Linear")?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.bytes().await.context("cannot read Linear's reply")?;

        // A proxy's refusal need not be JSON, and then the status decides.
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let errors = reply["errors"].as_array().map_or(&[][..], Vec::as_slice);
        let has_code = |code: &str| errors.iter().any(|error| error["extensions"]["code"] == code);
        let observe = |signal| self.gate.observe(signal, &headers, SystemTime::now());
        // Linear reports its own rate limit under HTTP 400.
        if status == StatusCode::TOO_MANY_REQUESTS || has_code("RATELIMITED") {
            return Err(Error::RateLimited { retry_after: observe(Signal::Limited) });
        }
        if status.is_success() {
            observe(Signal::Success);
        }
        if status == StatusCode::UNAUTHORIZED || has_code("AUTHENTICATION_ERROR") {
            self.tokens.discard(&token).await;
        }
        if !status.is_success() || !errors.is_empty() {
            return Err(refusal(status, errors));
        }
        let field = reply["data"].as_object().and_then(|data| data.values().next());
        let field = field.with_context(|| format!("Linear's reply to {name} holds no data"))?;
        Ok(T::deserialize(field).with_context(|| format!("cannot decode Linear's reply to {name}"))?)
    }
}

fn refusal(status: StatusCode, errors: &[Value]) -> Error {
    let messages: Vec<_> = errors.iter().filter_map(|error| error["message"].as_str()).collect();
    let explanation = if messages.is_empty() { "no message".to_owned() } else { messages.join("; ") };
    let described = format!("Linear answered HTTP {status}: {explanation}");
    match status {
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => Error::NotFound(described),
        StatusCode::OK if explanation.contains("Entity not found") => Error::NotFound(described),
        _ => Error::Other(anyhow!(described)),
    }
}
