//! Linear's OAuth application, and the token that its client credentials earn.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::CONTENT_TYPE;
use reqwest::{StatusCode, Url};
use serde::Deserialize;
use serde_json::Value;

use crate::stack::provider::token::{Token, TokenCache};

const SCOPE: &str = "read,write,app:assignable,app:mentionable";
const RENEWAL_MARGIN: Duration = Duration::from_mins(1);
const DEFAULT_TOKEN_LIFETIME: Duration = Duration::from_hours(1);

pub(crate) struct OAuthApp {
    pub(crate) token_url: Url,
    /// Gives the client id and secret. Called at each mint, so they can be rotated.
    pub(crate) credentials: Box<dyn Fn() -> Result<(String, String)> + Send + Sync>,
}

/// Mints on first use and again shortly before expiry.
pub(super) struct TokenSource {
    app: OAuthApp,
    cached: TokenCache,
}

#[derive(Deserialize)]
struct Minted {
    access_token: String,
    expires_in: Option<u64>,
}

impl TokenSource {
    pub(super) fn new(app: OAuthApp) -> Self {
        Self { app, cached: TokenCache::default() }
    }

    pub(super) async fn get(&self, http: &reqwest::Client) -> Result<String> {
        self.cached.get(self.mint(http)).await.context("cannot mint a token for Linear")
    }

    pub(super) async fn discard(&self, refused: &str) {
        self.cached.discard(refused).await;
    }

    async fn mint(&self, http: &reqwest::Client) -> Result<Token> {
        let (id, secret) = (self.app.credentials)()?;
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair("client_id", &id)
            .append_pair("client_secret", &secret)
            .append_pair("scope", SCOPE)
            .finish();
        let request = http.post(self.app.token_url.clone()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let response = request.body(form).send().await?;
        let status = response.status();
        let body = response.bytes().await?;
        if status != StatusCode::OK {
            let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
            let reason = reply["error_description"].as_str().or(reply["error"].as_str());
            bail!("HTTP {status}: {}", reason.unwrap_or("no message"));
        }
        let minted: Minted = serde_json::from_slice(&body).context("cannot decode the reply")?;
        ensure!(!minted.access_token.is_empty(), "the reply holds an empty token");
        Ok(Token { value: minted.access_token, renew_at: renewal_time(minted.expires_in, SystemTime::now()) })
    }
}

fn renewal_time(expires_in: Option<u64>, now: SystemTime) -> SystemTime {
    let expiry =
        expires_in.filter(|seconds| *seconds > 0).and_then(|seconds| now.checked_add(Duration::from_secs(seconds)));
    expiry.unwrap_or(now + DEFAULT_TOKEN_LIFETIME) - RENEWAL_MARGIN
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renewal_precedes_expiry_which_defaults_to_an_hour() {
        let minute = |count| SystemTime::UNIX_EPOCH + Duration::from_mins(count);
        assert_eq!(renewal_time(Some(600), minute(10)), minute(19));
        for unusable in [None, Some(0), Some(u64::MAX)] {
            assert_eq!(renewal_time(unusable, minute(10)), minute(69));
        }
    }
}
