//! Sends authenticated requests, without retrying, and decodes the replies.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, LINK};
use reqwest::{ClientBuilder, Method, RequestBuilder, StatusCode, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::app::{App, TokenSource};
use super::{Host, refusal};
use crate::stack::http;
use crate::stack::provider::gate::{Gate, Quota, Signal};
use crate::stack::provider::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_SIZE: u32 = 100;

pub(super) struct Client {
    http: reqwest::Client,
    tokens: TokenSource,
    gate: Gate,
}

struct Reply<T> {
    body: T,
    has_next: bool,
}

impl Client {
    pub(super) fn new(host: &Host, app: App, ca: Option<&Path>) -> anyhow::Result<Self> {
        let http = http::trusting(ca, configure)?;
        Ok(Self { http, tokens: TokenSource::new(host, app), gate: Gate::new(Quota::GITHUB) })
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        Ok(self.send(self.http.get(url)).await?.body)
    }

    /// The `rows` of every page. Pages are counted, so that a `Link` cannot send the token elsewhere.
    pub(super) async fn get_all<P: DeserializeOwned, T>(&self, url: Url, rows: fn(P) -> Vec<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for number in 1..=u32::MAX {
            let request = self.http.get(url.clone()).query(&[("page", number), ("per_page", PAGE_SIZE)]);
            let Reply { body, has_next } = self.send(request).await?;
            let page = rows(body);
            let is_last = !has_next || page.is_empty();
            all.extend(page);
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    pub(super) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        url: Url,
        body: &impl Serialize,
    ) -> Result<T> {
        Ok(self.send(self.http.request(method, url).json(body)).await?.body)
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Reply<T>> {
        if let retry_after @ Some(_) = self.gate.closed_for(SystemTime::now()) {
            return Err(Error::RateLimited { retry_after });
        }
        let token = self.tokens.get(&self.http).await?;
        let response = request.bearer_auth(&token).send().await.context("cannot reach GitHub")?;
        let status = response.status();
        let has_next = has_next(response.headers());
        let signal = match status {
            StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS => Signal::MaybeLimited,
            _ if status.is_success() => Signal::Success,
            _ => Signal::Unrelated,
        };
        let closed_for = self.gate.observe(signal, response.headers(), SystemTime::now());
        let body = response.bytes().await.context("cannot read GitHub's reply")?;
        if status.is_success() {
            let body = serde_json::from_slice(&body).context("cannot decode GitHub's reply")?;
            return Ok(Reply { body, has_next });
        }
        let error = refusal::classify(status, &body, closed_for);
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
            && !matches!(error, Error::RateLimited { .. })
        {
            self.tokens.discard(&token).await;
        }
        Err(error)
    }
}

fn configure(builder: ClientBuilder) -> ClientBuilder {
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
    headers.insert("x-github-api-version", HeaderValue::from_static("2022-11-28"));
    builder.default_headers(headers).https_only(true).timeout(TIMEOUT)
}

fn has_next(headers: &HeaderMap) -> bool {
    headers.get_all(LINK).iter().any(|link| link.to_str().is_ok_and(|link| link.contains(r#"rel="next""#)))
}
