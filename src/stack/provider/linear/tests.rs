//! What the client does across several requests: tokens, the gate, lookups and paging.

use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;
use hyper::{Request, Response};
use parking_lot::Mutex;

use super::*;
use crate::stack::provider::scripted::{Script, reply, serve};

/// `mint`, or a request's operation and variables.
fn describe(request: &Request<Bytes>) -> String {
    if request.uri() == "/token" {
        return "mint".to_owned();
    }
    let body: Value = serde_json::from_slice(request.body()).unwrap();
    format!("{} {}", body["operationName"].as_str().unwrap(), body["variables"])
}

/// A client that has its token, and whose further requests get `replies`.
async fn play(replies: impl IntoIterator<Item = Response<String>>) -> (Linear, Arc<Mutex<Script>>) {
    let (address, ca, script) = serve([minted()].into_iter().chain(replies).collect(), describe).await;
    let url = |path| format!("https://{address}/{path}").parse().unwrap();
    let app = OAuthApp { token_url: url("token"), credentials: Box::new(|| Ok(("id".into(), "secret".into()))) };
    let linear = Linear::new(url("graphql"), app, Some(ca.path())).unwrap();
    linear.authenticate().await.unwrap();
    (linear, script)
}

fn minted() -> Response<String> {
    reply(200, &[], json!({ "access_token": "token" }))
}

fn data(field: Value) -> Response<String> {
    reply(200, &[], Value::from_iter([("data", Value::from_iter([("field", field)]))]))
}

fn nodes(rows: Value) -> Response<String> {
    data(Value::from_iter([("nodes", rows)]))
}

fn id(id: &str) -> Response<String> {
    nodes(json!([{ "id": id }]))
}

fn error(code: &str, message: &str) -> Value {
    json!({ "errors": [{ "message": message, "extensions": { "code": code } }] })
}

fn issue() -> Value {
    json!({ "number": 1.0, "title": "t", "url": "u", "state": { "type": "duplicate" }, "labels": { "nodes": [] } })
}

fn labelled(labels: &[&str]) -> NewIssue {
    NewIssue { title: "t".into(), body: "b".into(), labels: labels.iter().map(|&name| name.into()).collect() }
}

#[tokio::test]
async fn a_refused_token_is_discarded() {
    for refusal in [reply(401, &[], Value::Null), reply(200, &[], error("AUTHENTICATION_ERROR", "no"))] {
        let (linear, script) = play([refusal, minted(), nodes(json!([issue()]))]).await;
        assert!(matches!(linear.get_issue("ENG", 1).await, Err(Error::Other(_))));
        assert_eq!(linear.get_issue("ENG", 1).await.unwrap().state, State::Closed);
        assert_eq!(script.lock().requests[2], "mint");
    }
}

#[tokio::test]
async fn a_rate_limit_under_400_closes_the_gate_until_its_reset() {
    let reset = (jiff::Timestamp::now().as_millisecond() + 3_600_000).to_string();
    let (linear, script) =
        play([reply(400, &[("x-ratelimit-requests-reset", &reset)], error("RATELIMITED", ""))]).await;
    for _ in 0..2 {
        let Err(Error::RateLimited { retry_after: Some(wait) }) = linear.get_issue("ENG", 1).await else {
            panic!("not limited")
        };
        assert!((3000..=3600).contains(&wait.as_secs()));
    }
    assert_eq!(script.lock().requests.len(), 2);
}

#[tokio::test]
async fn labels_are_resolved_before_anything_is_written() {
    let labels = || {
        nodes(json!([
            { "id": "own", "name": "Bug", "isGroup": false, "team": { "id": "T" } },
            { "id": "shared", "name": "Bug", "isGroup": false },
            { "id": "group", "name": "Area", "isGroup": true },
        ]))
    };
    let created = data(json!({ "success": true, "issue": issue() }));
    let (linear, script) = play([id("T"), labels(), labels(), data(json!({ "app": true })), created]).await;
    assert!(matches!(linear.create_issue("ENG", labelled(&["Area"])).await, Err(Error::Invalid(_))));
    assert_eq!(linear.create_issue("ENG", labelled(&["Bug", "Bug"])).await.unwrap().number, 1);
    assert!(script.lock().requests[5].ends_with(r#""labelIds":["own"],"createAsUser":"Compass"}}"#));
}

#[tokio::test]
async fn a_write_survives_a_failed_probe_but_needs_success() {
    let declined = data(json!({ "success": false, "comment": { "url": "u" } }));
    let (linear, _) = play([id("I"), reply(500, &[], Value::Null), declined]).await;
    let error = linear.comment_on_issue("ENG", 1, "b".into()).await.err().unwrap();
    assert_eq!(error.to_string(), "Linear did not report success");
}

#[tokio::test]
async fn a_list_follows_cursors_up_to_its_limit() {
    let page = || data(json!({ "nodes": [issue(), issue()], "pageInfo": { "hasNextPage": true, "endCursor": "c" } }));
    let (linear, script) = play([page(), page()]).await;
    let filter = IssueFilter { state: None, labels: Vec::new(), limit: 3 };
    assert_eq!(linear.list_issues("ENG", filter).await.unwrap().len(), 3);
    assert!(script.lock().requests[2].ends_with(r#""after":"c"}"#));
}

#[tokio::test]
async fn cached_states_are_replaced_when_stale_or_old() {
    let states = |id: &str| nodes(json!([{ "id": id, "name": "Done", "type": "completed" }]));
    let moved = || data(json!({ "success": true, "issue": issue() }));
    let gone = reply(200, &[], error("INPUT_ERROR", "Entity not found: WorkflowState"));
    let (linear, script) =
        play([id("T"), states("old"), id("I"), moved(), id("I"), gone, states("new"), moved()]).await;
    for _ in 0..2 {
        let close = StateChange { state: State::Closed, close_reason: None, workflow_state: None };
        linear.transition_issue("ENG", 1, close).await.unwrap();
    }
    assert_eq!(script.lock().requests[8], r#"CompassIssueStateUpdate {"id":"I","input":{"stateId":"new"}}"#);
    assert!(linear.cache.states("T", Instant::now() + Duration::from_mins(5)).is_none());
}
