//! What holds for every route.

use forge_e2e::ForgeStub;
use serde_json::json;

use super::client::{Client, http, send};

#[tokio::test]
async fn a_real_route_is_501_and_an_invented_one_404() {
    let stub = ForgeStub::start().await.unwrap();
    let (http, token) = (http(&stub), stub.user_token("octo").unwrap());
    for (host, method, path, status, text) in [
        ("ghe.test", "GET", "/api/v3/repos/ACME/App", 200, "https://ghe.test/api/v3/repos/acme/app"),
        ("api.github.com", "GET", "/repos/acme/app", 200, r#""html_url":"https://github.com/acme/app""#),
        ("ghe.test", "GET", "/api/v3/repos/acme/app/releases", 501, "repos/list-releases"),
        ("ghe.test", "GET", "/api/v3/repositories/1/issues", 501, ""),
        ("ghe.test", "POST", "/api/graphql", 501, "GraphQL"),
        ("api.github.com", "POST", "/graphql", 501, "GraphQL"),
        ("ghe.test", "GET", "/acme/app.git/info/refs", 501, "git"),
        ("github.com", "GET", "/acme/app", 501, "pages"),
        ("ghe.test", "GET", "/repos/acme/app", 404, ""),
        ("api.github.com", "GET", "/api/v3/repos/acme/app", 404, ""),
        ("ghe.test", "GET", "/api/v3/repos/acme/app/issue", 404, ""),
        ("ghe.test", "DELETE", "/api/v3/repos/acme/app/issues/1", 404, ""),
        // https://docs.github.com/rest/using-the-rest-api/troubleshooting-the-rest-api
        ("ghe.test", "GET", "/api/v3/repos/acme/app/issues/", 404, ""),
    ] {
        // Only the header names the host; the connection always goes to the stub.
        let request = http.request(method.parse().unwrap(), format!("https://{}{path}", stub.host()));
        send(request.header("host", host).header("user-agent", "tests").bearer_auth(&token)).await.assert(status, text);
    }
}

#[tokio::test]
async fn headers_and_syntax_are_checked() {
    let stub = ForgeStub::start().await.unwrap();
    let octo = Client::user(&stub, "octo");
    let create = || octo.request("POST", "/repos/acme/app/issues");
    for (request, status, text) in [
        // https://github.com/gr2m/cloudflare-worker-github-oauth-login/issues/7
        (http(&stub).get(format!("{}/user", stub.url())), 403, "User-Agent"),
        // https://github.com/expipiplus1/update-nix-fetchgit/issues/79
        (create().header("x-github-api-version", "v3"), 400, "is not a supported version"),
        // https://docs.github.com/rest/using-the-rest-api/troubleshooting-the-rest-api
        (create().body(r#"{"title":"#), 400, "Problems parsing JSON"),
        // https://github.com/jcabi/jcabi-github/issues/1540
        (create(), 422, "For 'links/0/schema', nil is not an object."),
        (octo.request("GET", "/repos/acme/app/pulls/1").header("accept", "application/vnd.github.diff"), 501, ""),
    ] {
        send(request).await.assert(status, text);
    }
    // https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
    for (version, has_assignee) in [("2022-11-28", true), ("2026-03-10", false)] {
        let issue = send(create().header("x-github-api-version", version).json(&json!({ "title": "t" }))).await;
        assert_eq!((issue.status, issue.body.get("assignee").is_some()), (201, has_assignee));
    }
}

#[tokio::test]
async fn what_github_ignores_is_a_warning() {
    let stub = ForgeStub::start().await.unwrap();
    let body = json!({ "title": "t", "state": "closed", "labels": [{ "name": "bug", "colour": "red" }] });
    Client::user(&stub, "octo").post("/repos/acme/app/issues?draft=1", body).await.assert(201, r#""state":"open""#);
    assert_eq!(
        stub.requests()[0].warnings,
        [
            "GitHub ignores the unknown query parameter `draft`",
            "GitHub ignores the unknown body key `state`",
            "GitHub ignores the unknown body key `labels[0].colour`",
        ]
    );
}
