//! A small REST client for the stub, which holds every response to GitHub's published schema.

use forge_e2e::ForgeStub;
use reqwest::{Certificate, RequestBuilder, header::HeaderMap};
use serde_json::Value;

use super::published;
use crate::support::Server;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

/// An HTTP client that trusts only the stub and sends no headers of its own.
pub fn http(stub: &ForgeStub) -> reqwest::Client {
    trusting(stub.ca_path())
}

fn trusting(ca: impl AsRef<std::path::Path>) -> reqwest::Client {
    // Another test may have installed it already.
    #[allow(deprecated, reason = "loopback traffic needs no post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let ca = Certificate::from_pem(&std::fs::read(ca).unwrap()).unwrap();
    reqwest::Client::builder().tls_certs_only([ca]).no_proxy().build().unwrap()
}

pub async fn send(request: RequestBuilder) -> Answer {
    let (http, request) = request.build_split();
    let request = request.unwrap();
    let (method, path) = (request.method().to_string(), request.url().path().to_owned());
    let response = http.execute(request).await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let text = response.text().await.unwrap();
    let answer = Answer { status, headers, body: serde_json::from_str(&text).unwrap_or(text.into()) };
    let is_rest = !path.starts_with("/v1/") && !path.ends_with("/graphql");
    if is_rest && let Err(fault) = published::check(&method, &path, &answer) {
        panic!("the {status} of {method} {path} departs from GitHub's description:\n{fault}");
    }
    answer
}

impl Client {
    pub fn new(stub: &ForgeStub, token: impl Into<String>) -> Self {
        Self { http: http(stub), url: stub.url(), token: token.into() }
    }

    pub fn of(server: &Server) -> Self {
        let [ca, url, token] = ["FORGE_E2E_CA", "FORGE_E2E_GITHUB_URL", "GH_TOKEN"].map(|name| server.variable(name));
        Self { http: trusting(ca), url: url.to_owned(), token: token.to_owned() }
    }

    pub fn user(stub: &ForgeStub, login: &str) -> Self {
        Self::new(stub, stub.user_token(login).unwrap())
    }

    pub fn installation(stub: &ForgeStub) -> Self {
        Self::new(stub, stub.mint_token(1).unwrap())
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let request = self.http.request(method.parse().unwrap(), format!("{}{path}", self.url));
        request.header("user-agent", "tests").bearer_auth(&self.token)
    }

    pub fn graphql(&self, query: &str) -> RequestBuilder {
        let request = self.http.post(self.url.replace("/v3", "/graphql"));
        request.header("user-agent", "tests").bearer_auth(&self.token).json(&serde_json::json!({ "query": query }))
    }

    pub async fn get(&self, path: &str) -> Answer {
        send(self.request("GET", path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        send(self.request("POST", path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        send(self.request("PATCH", path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        send(self.request("PUT", path).json(&body)).await
    }

    /// For tables of requests. A null body is none.
    pub async fn call(&self, method: &str, path: &str, body: Value) -> Answer {
        let request = self.request(method, path);
        send(if body.is_null() { request } else { request.json(&body) }).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        send(self.request("DELETE", path)).await
    }
}

impl Answer {
    /// Checks the status, and that the message or the JSON of the body holds `text`.
    #[track_caller]
    pub fn assert(&self, status: u16, text: &str) {
        let holds = self.body["message"].as_str().is_some_and(|message| message.contains(text));
        let body = self.body.to_string();
        assert!(
            self.status == status && (holds || body.contains(text)),
            "expected {status} with {text:?}, got {} {body:.600}",
            self.status
        );
    }

    /// One field of each item in a list.
    pub fn each(&self, field: &str) -> Value {
        self.body.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
    }

    pub fn numbers(&self) -> Vec<u64> {
        self.body.as_array().unwrap().iter().map(|issue| issue["number"].as_u64().unwrap()).collect()
    }
}
