//! What the client does across several requests: tokens, the gate and paging.

use std::time::Duration;

use hyper::Response;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::scripted::play;
use super::*;
use crate::stack::provider::scripted::reply;

fn ok(body: Value) -> Response<String> {
    reply(200, &[], body)
}

fn page_with_next(body: Value) -> Response<String> {
    reply(200, &[("link", r#"<https://ghe.test/ignored>; rel="next""#)], body)
}

fn token(value: &str, minutes: u64) -> Response<String> {
    let expires_at = Timestamp::now() + Duration::from_mins(minutes);
    reply(201, &[], json!({ "token": value, "expires_at": expires_at.to_string() }))
}

fn issue(number: u32) -> Value {
    json!({ "number": number, "title": "T", "state": "open", "html_url": "U" })
}

fn pull() -> Value {
    json!({
        "number": 1, "title": "T", "state": "closed", "merged": true, "html_url": "U",
        "head": { "ref": "fix", "sha": "abc" }, "base": { "ref": "main", "sha": "def" },
    })
}

#[tokio::test]
async fn a_token_is_kept_until_five_minutes_before_it_expires() {
    let (github, script) = play([token("old", 4), ok(issue(1)), token("new", 60), ok(issue(1)), ok(issue(1))]).await;
    for _ in 0..3 {
        github.get_issue("a/b", 1).await.unwrap();
    }
    assert_eq!(script.lock().requests, ["mint", "old issues/1", "mint", "new issues/1", "new issues/1"]);
}

#[tokio::test]
async fn a_401_fails_its_call_and_discards_the_token() {
    let refusal = reply(401, &[], json!({ "message": "Bad credentials" }));
    let (github, script) = play([token("old", 60), refusal, token("new", 60), ok(issue(1))]).await;
    let error = github.get_issue("a/b", 1).await.err().unwrap();
    assert_eq!(error.to_string(), "GitHub answered HTTP 401 Unauthorized: Bad credentials");
    github.get_issue("a/b", 1).await.unwrap();
    assert_eq!(script.lock().requests, ["mint", "old issues/1", "mint", "new issues/1"]);
}

#[tokio::test]
async fn after_either_rate_limit_calls_fail_unsent() {
    let reset = (Timestamp::now().as_second() + 600).to_string();
    let primary = reply(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)], json!({}));
    let secondary = reply(403, &[("x-ratelimit-remaining", "4000"), ("retry-after", "600")], json!({}));
    for refusal in [primary, secondary] {
        let (github, script) = play([token("t", 60), refusal]).await;
        for _ in 0..2 {
            let Err(Error::RateLimited { retry_after: Some(wait) }) = github.get_issue("a/b", 1).await else {
                panic!("not a rate limit with a wait");
            };
            assert!((300..=600).contains(&wait.as_secs()), "{wait:?}");
        }
        assert_eq!(script.lock().requests, ["mint", "t issues/1"]);
    }
}

#[tokio::test]
async fn an_unannounced_limit_keeps_the_token_and_the_gate_open() {
    let refusal = reply(403, &[], json!({ "message": "You have exceeded a secondary rate limit." }));
    let (github, script) = play([token("t", 60), refusal, ok(issue(1))]).await;
    assert!(matches!(github.get_issue("a/b", 1).await, Err(Error::RateLimited { retry_after: None })));
    github.get_issue("a/b", 1).await.unwrap();
    assert_eq!(script.lock().requests, ["mint", "t issues/1", "t issues/1"]);
}

#[tokio::test]
async fn a_list_drops_pull_requests_before_it_is_limited() {
    let mut pull = issue(4);
    pull["pull_request"] = json!({});
    let pages = [token("t", 60), page_with_next(json!([pull, issue(3)])), ok(json!([issue(2), issue(1)]))];
    let (github, script) = play(pages).await;
    let issues = github.list_issues("a/b", IssueFilter { state: None, labels: Vec::new(), limit: 2 }).await.unwrap();
    assert_eq!(issues.iter().map(|issue| issue.number).collect::<Vec<_>>(), [3, 2]);
    assert_eq!(script.lock().requests[2], "t issues?state=all&page=2&per_page=100");
}

#[tokio::test]
async fn a_pull_request_is_read_with_every_page_of_reviews_and_checks() {
    let (github, script) = play([
        token("t", 60),
        ok(pull()),
        page_with_next(json!([{ "state": "CHANGES_REQUESTED", "user": null }])),
        ok(json!([{ "state": "APPROVED" }, { "state": "PENDING" }])),
        page_with_next(json!({ "check_runs": [{ "conclusion": "success" }] })),
        ok(json!({ "check_runs": [{ "conclusion": null }] })),
        page_with_next(json!({ "statuses": [{ "state": "success" }] })),
        ok(json!({ "statuses": [{ "state": "error" }] })),
    ])
    .await;
    let PullRequestDetail { pull, reviews, checks } = github.get_pull_request("a/b", 1).await.unwrap();
    assert!(pull.merged);
    assert_eq!(reviews.iter().map(|review| &review.verdict).collect::<Vec<_>>(), ["changes_requested", "approved"]);
    assert_eq!(checks, Checks::Failure);
    assert_eq!(script.lock().requests[7], "t commits/abc/status?page=2&per_page=100");
}

#[tokio::test]
async fn no_checks_are_a_success_although_github_says_pending() {
    let statuses = ok(json!({ "state": "pending", "statuses": [] }));
    let (github, _) = play([token("t", 60), ok(json!({ "check_runs": [] })), statuses]).await;
    assert_eq!(github.checks("a/b", "abc").await.unwrap(), Checks::Success);
}
