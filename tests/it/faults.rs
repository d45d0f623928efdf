//! Faults, the rate limit and canned routes.

use forge_e2e::ForgeStub;
use serde_json::json;

use crate::{
    github::client::{Client, send},
    support::{FILE_AN_ISSUE, Project},
};

const ISSUES: &str = "/repos/acme/app/issues";

async fn start(world: &str) -> (ForgeStub, Client) {
    let stub = ForgeStub::with_world(world).await.unwrap();
    let client = Client::installation(&stub);
    (stub, client)
}

#[tokio::test]
async fn a_fault_strikes_by_route_and_count_and_changes_nothing() {
    let (stub, client) =
        start("fault = [{ method = 'post', path = '/repos/*/*/issues', skip = 1, times = 2, status = 501 }]").await;
    let mut statuses = Vec::new();
    for _ in 0..4 {
        statuses.push(client.post(ISSUES, json!({ "title": "t" })).await.status);
    }
    assert_eq!(statuses, [201, 501, 501, 201]);
    assert_eq!(client.get(ISSUES).await.numbers(), [2, 1]);
    let struck = &stub.requests()[1];
    assert_eq!((struck.actor.as_str(), struck.fault.as_deref()), ("installation:1", Some("status 501")));
}

#[tokio::test]
async fn a_reset_loses_the_request_or_only_its_reply() {
    let (stub, client) = start("fault = [{ reset = true }, { skip = 1, reset = true, applied = true }]").await;
    for title in ["lost", "made"] {
        let error = client.request("POST", ISSUES).json(&json!({ "title": title })).send().await.unwrap_err();
        assert!(format!("{error:?}").contains("ConnectionReset"), "{error:?}");
    }
    assert_eq!(client.get(&format!("{ISSUES}/1")).await.body["title"], "made");
    assert_eq!(stub.requests().iter().map(|entry| entry.status).collect::<Vec<_>>(), [0, 0, 200]);
}

#[tokio::test]
async fn a_delay_outlasts_a_clients_patience_and_a_revoked_token_stays_revoked() {
    let (stub, client) = start("fault = [{ delay = '1h' }, { skip = 1, revoke_token = true }]").await;
    let impatient = client.request("GET", ISSUES).timeout(std::time::Duration::from_secs(2));
    assert!(impatient.send().await.unwrap_err().is_timeout());
    client.get(ISSUES).await.assert(401, "Bad credentials");
    client.get(ISSUES).await.assert(401, "Bad credentials");
    assert_eq!(Client::installation(&stub).get(ISSUES).await.status, 200);
}

// https://github.com/github/docs/blob/c99bdb490999e14e04ddd1a84a8f3439a8227c39/content/rest/using-the-rest-api/rate-limits-for-the-rest-api.md
#[tokio::test]
async fn rate_limit_faults_carry_their_headers() {
    let (_stub, client) =
        start("fault = [{ rate_limit = 'primary' }, { skip = 1, rate_limit = 'secondary', retry_after = '7s' }]").await;
    let primary = client.get(ISSUES).await;
    primary.assert(403, "API rate limit exceeded for installation ID 1");
    let reset: i64 = primary.headers["x-ratelimit-reset"].to_str().unwrap().parse().unwrap();
    assert!(primary.headers["x-ratelimit-remaining"] == "0" && reset > jiff::Timestamp::now().as_second());
    let secondary = client.get(ISSUES).await;
    secondary.assert(403, "secondary rate limit");
    assert_eq!(secondary.headers["retry-after"], "7");
    assert!(!client.get(ISSUES).await.headers.contains_key("x-ratelimit-limit"));
}

// https://github.com/github/docs/blob/c99bdb490999e14e04ddd1a84a8f3439a8227c39/content/rest/using-the-rest-api/rate-limits-for-the-rest-api.md
#[tokio::test]
async fn a_quota_is_each_actors_own_and_304s_are_free() {
    let (stub, client) = start("rate_limit.limit = 2").await;
    let first = client.get(ISSUES).await;
    let again = client.request("GET", ISSUES).header("if-none-match", &first.headers["etag"]).send().await.unwrap();
    assert_eq!((again.status().as_u16(), again.headers()["x-ratelimit-remaining"].to_str().unwrap()), (304, "1"));
    assert_eq!(client.get("/rate_limit").await.body["resources"]["core"]["remaining"], 1);
    assert_eq!(client.get(ISSUES).await.headers["x-ratelimit-remaining"], "0");
    client.post(ISSUES, json!({ "title": "t" })).await.assert(403, "API rate limit exceeded");
    assert_eq!(Client::user(&stub, "octo").get(ISSUES).await.numbers(), [0; 0]);
}

#[tokio::test]
async fn a_canned_route_answers_only_what_github_would_take() {
    let world = r#"route = [
        { method = "POST", path = "/repos/*/*/dispatches", status = 204 },
        { method = "GET", path = "/repos/acme/app/pages", json = '{"cname": null}', headers.x-mine = "1" },
        { method = "GET", path = "/repos/acme/app/invented" },
    ]"#;
    let (stub, client) = start(world).await;
    let pages = client.request("GET", "/repos/acme/app/pages").send().await.unwrap();
    assert_eq!(pages.headers()["x-mine"], "1");
    assert_eq!(pages.text().await.unwrap(), r#"{"cname":null}"#);
    assert_eq!(client.post("/repos/acme/app/dispatches", json!({ "event_type": "x" })).await.status, 204);
    client.post("/repos/acme/app/dispatches", json!({})).await.assert(422, "\"event_type\" wasn't supplied");
    client.post("/repos/acme/other/dispatches", json!({ "event_type": "x" })).await.assert(404, "Not Found");
    client.get("/repos/acme/app/invented").await.assert(404, "Not Found");
    Client::new(&stub, "garbage").get("/repos/acme/app/pages").await.assert(401, "Bad credentials");
}

#[tokio::test]
async fn graphql_has_its_own_rate_limit_error_and_canned_operations() {
    let world = "fault = [{ rate_limit = 'primary' }]
        route = [{ method = 'POST', path = '/api/graphql', operation = 'Bio', body.data.viewer.bio = 'Canned' }]";
    let (stub, _) = start(world).await;
    for (query, text) in [
        ("{viewer{login}}", "RATE_LIMITED"),
        ("query Bio{viewer{bio}}", "Canned"),
        ("query Bio{viewer{boi}}", "Field 'boi' doesn't exist"),
        ("query Login{viewer{login}}", "octo"),
    ] {
        send(Client::user(&stub, "octo").graphql(query)).await.assert(200, text);
    }
    let error = ForgeStub::with_world("route = [{ method = 'POST', path = '/graphql' }]").await.unwrap_err();
    assert!(error.to_string().contains("name one `operation`"), "{error}");
}

#[tokio::test]
async fn a_world_can_hold_a_pull_request() {
    let (_stub, client) =
        start("[repo.'acme/app']\nissue = [{ title = 'i' }]\npull = [{ title = 'p', head = 'feature' }]").await;
    let pull = client.get("/repos/acme/app/pulls/2").await.body;
    assert_eq!(json!([pull["user"]["login"], pull["base"]["ref"], pull["additions"]]), json!(["octo", "main", 3]));
    let error = ForgeStub::with_world("repo.'acme/app'.pull = [{ title = 'p', head = 'main' }]").await.unwrap_err();
    assert!(error.to_string().contains("No commits between main and main"), "{error}");
}

#[test]
fn a_legs_fault_must_happen_and_be_expected() {
    let project = Project::new();
    let leg = |fault: &str, status: &str| {
        format!("fault = [{{ {fault} }}]\nexpect.request = [{{ {status} }}]\n{FILE_AN_ISSUE}")
    };
    project.run_leg(&leg("status = 501", "status = 501")).exits(0);
    project.run_leg(&leg("status = 502", "")).exits(1).says("it met a fault: status 502");
    project.run_leg(&leg("status = 502, path = '/user'", "")).exits(1).says("fault 1 met no request");
    project.run_leg(&leg("status = 502, reset = true", "")).exits(2).says("leg.toml:1: a fault has only one of");
}

#[test]
fn the_control_api_sets_faults() {
    let script = r#"curl -sX PUT -H "Authorization: Bearer $FORGE_E2E_CONTROL_TOKEN" "$FORGE_E2E_CONTROL_URL/faults" -d '{"fault":[{"status":503}]}'
        for _ in 1 2; do curl -so /dev/null -w '%{http_code} ' -H "Authorization: token $GH_TOKEN" https://api.github.com/user; done"#;
    assert_eq!(Project::new().shell(script).exits(0).stdout, "503 200 ");
}
