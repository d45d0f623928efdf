//! Check runs and commit statuses.

use serde_json::{Value::Null, json};

use super::{FEATURE, NO_SUCH_SHA, Scene};

// The descriptions of the `checks` operations in @octokit/openapi 24.0.0.
#[tokio::test]
async fn check_runs_follow_githubs_rules() {
    let Scene { stub: _stub, bot, octo } = Scene::with_pull("").await;
    let new = json!({ "name": "ci", "head_sha": FEATURE });
    // https://github.com/EnricoMi/publish-unit-test-result-action/issues/31
    octo.call("POST check-runs", new.clone()).await.assert(403, "You must authenticate via a GitHub App.");
    let id = bot.ok("POST check-runs", new.clone()).await["id"].take();
    let update = format!("PATCH check-runs/{id}");
    let note = json!({ "path": "a", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m" });
    let notes = |count| json!({ "output": { "title": "t", "summary": "s", "annotations": vec![&note; count] } });
    bot.expect([
        ("POST check-runs", json!({ "name": "ci", "head_sha": NO_SUCH_SHA }), 422, "No commit found for SHA"),
        (&update, json!({ "status": "completed" }), 422, "\"conclusion\" wasn't supplied."),
        (&update, json!({ "conclusion": "stale" }), 422, "conclusion"),
        (&update, json!({ "conclusion": "success" }), 200, r#""status":"completed""#),
        // https://github.com/qiniu/reviewbot/issues/258
        (&update, notes(51), 422, "No more than 50 items are allowed; 51 were supplied."),
        (&update, notes(50), 200, ""),
        (&update, notes(2), 200, r#""annotations_count":52"#),
        (&format!("GET check-runs/{id}/annotations?page=2"), Null, 200, "blob_href"),
        (&format!("GET check-runs/{id}"), Null, 200, r#""number":1"#),
        ("POST check-runs", new, 201, r#""status":"queued""#),
        ("GET commits/feature/check-runs", Null, 200, r#""total_count":1"#),
        ("GET commits/feature/check-runs?filter=all", Null, 200, r#""total_count":2"#),
        ("GET commits/feature/check-runs?check_name=other", Null, 200, r#""total_count":0"#),
    ])
    .await;
}

#[tokio::test]
async fn statuses_follow_githubs_rules() {
    let scene = Scene::new("").await;
    let (post, combined) = (&format!("POST statuses/{FEATURE}"), "GET commits/feature/status");
    scene
        .octo
        .expect([
            // https://github.com/xmo-odoo/dummy_central/blob/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/git/refs/test_get_a_reference.py
            ("POST statuses/feature", json!({ "state": "bad" }), 422, "No commit found for SHA: feature"),
            (
                post,
                json!({ "state": "bad" }),
                422,
                r#""errors":"Validation failed: State is not included in the list""#,
            ),
            (post, json!({ "state": "error", "context": "" }), 422, "Context can't be blank"),
            // https://github.com/sclorg/testing-farm-as-github-action/pull/187
            (post, json!({ "state": "error", "description": "d".repeat(141) }), 422, "maximum is 140 characters"),
            // https://github.com/projectbluefin/lab/issues/689
            (post, json!({ "state": "error", "target_url": "ftp://x" }), 422, "Target url must use http(s) scheme"),
            // The descriptions of the `repos` operations in @octokit/openapi 24.0.0.
            (combined, Null, 200, r#"{"state":"pending""#),
            (post, json!({ "state": "error" }), 201, r#""context":"default""#),
            (combined, Null, 200, r#"{"state":"failure""#),
            (post, json!({ "state": "success", "context": "DEFAULT" }), 201, ""),
            (combined, Null, 200, r#"{"state":"success""#),
            ("GET commits/feature/statuses", Null, 200, r#""state":"error""#),
            // https://github.com/activebridge/projectr/issues/48
            ("GET commits/nope/status", Null, 404, "Ref not found"),
        ])
        .await;
}
