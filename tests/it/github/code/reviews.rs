//! Requested reviewers, reviews and review comments.

use serde_json::{Value, Value::Null, json};

use super::{FEATURE, NO_SUCH_SHA, Scene, each};

const REVIEW: &str = "POST pulls/1/reviews";
const COMMENT: &str = "POST pulls/1/comments";

/// A comment on `feature.txt`, unless `fields` say otherwise.
fn comment(mut fields: Value) -> Value {
    for (key, default) in [("body", "c"), ("path", "feature.txt"), ("commit_id", FEATURE)] {
        fields.as_object_mut().unwrap().entry(key).or_insert(default.into());
    }
    fields
}

#[tokio::test]
async fn reviews_follow_githubs_rules() {
    let Scene { stub: _stub, bot, octo } = Scene::with_pull("").await;
    let inline = |fields| json!({ "event": "COMMENT", "comments": [comment(fields)] });
    bot.expect([
        // https://github.com/hubtty/hubtty/issues/33
        (REVIEW, json!({ "event": "APPROVE" }), 422, r#"["Can not approve your own pull request"]"#),
        (REVIEW, json!({ "event": "REQUEST_CHANGES", "body": "b" }), 422, "Can not request changes on your own"),
        // https://github.com/hubtty/hubtty/pull/128
        (REVIEW, json!({ "event": "COMMENT", "body": "" }), 422, "Unprocessable Entity"),
        // https://github.com/max-sixty/tend/pull/252
        (REVIEW, inline(json!({ "line": 999 })), 422, r#"["Line could not be resolved"]"#),
        (REVIEW, inline(json!({ "line": 1, "side": "LEFT" })), 422, "Line could not be resolved"),
        // https://github.com/warpdotdev/oz-for-oss/issues/310
        (REVIEW, inline(json!({ "line": 1, "path": "README.md" })), 422, "Path could not be resolved"),
        // https://github.com/GovAlta/adsp-monorepo/pull/5536
        (REVIEW, inline(json!({ "position": 4 })), 422, "Position could not be resolved"),
        // https://github.com/ubuntu/WSL/pull/244
        (REVIEW, inline(json!({ "start_line": 2, "line": 2 })), 422, "start line must precede the end line."),
        // https://github.com/reviewdog/reviewdog/issues/434
        (REVIEW, json!({ "commit_id": NO_SUCH_SHA }), 422, "The commitOID is not part of the pull request"),
        ("GET pulls/1/reviews", Null, 200, "[]"),
    ])
    .await;
    let commented = bot.ok(REVIEW, inline(json!({ "position": 3 }))).await["id"].take();
    let approved = octo.ok(REVIEW, json!({ "event": "APPROVE" })).await["id"].take();
    let (dismiss, why) = (|id| format!("PUT pulls/1/reviews/{id}/dismissals"), || json!({ "message": "m" }));
    octo.expect([
        (&format!("GET pulls/1/reviews/{commented}/comments"), Null, 200, r#""line":3"#),
        (&format!("PUT pulls/1/reviews/{approved}"), json!({ "body": "new" }), 200, r#""body":"new""#),
        (&format!("DELETE pulls/1/reviews/{approved}"), Null, 422, "non-pending"),
        // https://github.com/MorrisonCole/pr-lint-action/issues/155
        (&dismiss(&commented), why(), 422, "Can not dismiss a commented pull request review"),
        (&dismiss(&approved), why(), 200, "DISMISSED"),
        // https://github.com/mheap/github-action-required-labels/issues/6
        (&dismiss(&approved), why(), 422, "Can not dismiss a dismissed pull request review"),
    ])
    .await;
}

#[tokio::test]
async fn a_pending_review_is_private_until_submitted() {
    let Scene { stub: _stub, bot, octo } = Scene::with_pull("").await;
    let draft = json!({ "comments": [comment(json!({ "line": 1 }))] });
    let discarded = octo.ok(REVIEW, draft.clone()).await["id"].take();
    octo.ok(&format!("DELETE pulls/1/reviews/{discarded}"), Null).await;
    let id = octo.ok(REVIEW, draft).await["id"].take();
    assert_eq!(json!([bot.get("pulls/1/reviews").await, bot.get("pulls/comments").await]), json!([[], []]));
    bot.ok("POST pulls/1/requested_reviewers", json!({ "reviewers": ["OCTO"] })).await;
    let submit = format!("POST pulls/1/reviews/{id}/events");
    octo.expect([
        // https://github.com/max-sixty/tend/pull/1171
        (REVIEW, json!({ "event": "APPROVE" }), 422, "User can only have one pending review per pull request"),
        // https://github.com/namanshergill/diohub/issues/18
        (COMMENT, comment(json!({ "line": 1 })), 422, "user_id can only have one pending review"),
        ("GET pulls/1/requested_reviewers", Null, 200, r#""login":"octo""#),
        (&submit, json!({ "event": "REQUEST_CHANGES" }), 200, "CHANGES_REQUESTED"),
        (&submit, json!({ "event": "APPROVE" }), 422, "non-pending"),
        ("GET pulls/1/requested_reviewers", Null, 200, r#""users":[]"#),
    ])
    .await;
    assert_eq!(each(&bot.get("pulls/1/comments").await, "/pull_request_review_id"), json!([id]));
}

#[tokio::test]
async fn only_collaborators_are_asked_to_review() {
    let Scene { stub: _stub, bot, .. } = Scene::with_pull(r#"user.stranger.role = "none""#).await;
    let ask = "POST pulls/1/requested_reviewers";
    bot.expect([
        // https://github.com/kerthcet/github-workflow-as-kube/issues/16
        (ask, json!({ "reviewers": ["forge-app[bot]"] }), 422, "cannot be requested from pull request author"),
        // https://github.com/Dolibarr/dolibarr/pull/32024
        (ask, json!({ "reviewers": ["octo", "stranger"] }), 422, "not a collaborator of the acme/app repository"),
        (ask, json!({ "team_reviewers": ["core"] }), 422, "only be requested from collaborators"),
        (ask, json!({ "reviewers": ["octo"] }), 201, r#""requested_reviewers":[{"#),
        ("DELETE pulls/1/requested_reviewers", json!({ "reviewers": ["octo"] }), 200, r#""requested_reviewers":[]"#),
    ])
    .await;
}

#[tokio::test]
async fn comments_are_anchored_in_the_diff() {
    let Scene { stub: _stub, bot, .. } = Scene::new(
        r#"
        [repo."acme/app"]
        files = { "long.txt" = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n" }
    "#,
    )
    .await;
    let tip = bot.write("feature", "long.txt", "one\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\ntwelve\n").await;
    bot.open("main", "feature").await;
    let long = |start: Option<u8>, line: u8, side: &str| {
        let mut body = comment(json!({ "path": "long.txt", "commit_id": tip, "line": line, "side": side }));
        body.as_object_mut().unwrap().extend(start.map(|start| ("start_line".to_owned(), start.into())));
        body
    };
    bot.expect([
        // https://github.com/hub4j/github-api/blob/79e0fc61d1c8ff61176bd11974b4a19bfe561293/src/test/resources/org/kohsuke/github/GHPullRequestTest/wiremock/pullRequestReviewComments/mappings/7-r_h_g_pulls_484_comments.json
        (COMMENT, long(None, 12, "right"), 201, r#""side":"RIGHT""#),
        (COMMENT, long(None, 1, "LEFT"), 201, r#""diff_hunk":"@@ -1,4 +1,4 @@\n-1""#),
        (COMMENT, long(Some(9), 12, "RIGHT"), 201, r#""position":11"#),
        (COMMENT, long(None, 6, "RIGHT"), 422, "could not be resolved"),
        // https://github.com/qiniu/reviewbot/issues/179
        (COMMENT, long(Some(2), 12, "RIGHT"), 422, "must be part of the same hunk as the line."),
        // https://github.com/prontolabs/pronto/issues/420
        (
            COMMENT,
            comment(json!({ "path": "README.md", "commit_id": tip, "line": 1 })),
            422,
            "pull_request_review_thread.path",
        ),
        // https://github.com/PyGithub/PyGithub/issues/2501
        (COMMENT, comment(json!({ "commit_id": NO_SUCH_SHA, "line": 1 })), 422, "is not part of the pull request"),
        // The descriptions of the `pulls` operations in @octokit/openapi 24.0.0.
        (COMMENT, comment(json!({})), 422, "wasn't supplied"),
        (COMMENT, comment(json!({ "commit_id": tip, "line": 1, "body": " " })), 422, "can't be blank"),
        (COMMENT, comment(json!({ "commit_id": tip, "subject_type": "file" })), 201, r#""subject_type":"file""#),
    ])
    .await;
}

// The descriptions of the `pulls` operations in @octokit/openapi 24.0.0.
#[tokio::test]
async fn threads_move_with_the_code() {
    let Scene { stub: _stub, bot, octo } = Scene::with_pull("").await;
    let root = octo.ok(COMMENT, comment(json!({ "line": 3 }))).await["id"].take();
    octo.ok(COMMENT, comment(json!({ "line": 2 }))).await;
    let in_thread = format!(r#""in_reply_to_id":{root}"#);
    bot.expect([
        (&format!("{COMMENT}/{root}/replies"), json!({ "body": "r" }), 201, &in_thread),
        (COMMENT, json!({ "body": "r", "in_reply_to": root }), 201, &in_thread),
        (&format!("{COMMENT}/7/replies"), json!({ "body": "r" }), 404, ""),
        (&format!("PATCH pulls/comments/{root}"), json!({ "body": "new" }), 200, r#""body":"new""#),
    ])
    .await;
    bot.write("feature", "feature.txt", "zero\none\n2\nthree\n").await;
    // The description has no null for the line of an outdated comment, so this bypasses the client's check.
    let comments: Value = bot.request("GET pulls/1/comments").send().await.unwrap().json().await.unwrap();
    assert_eq!(
        json!([each(&comments, "/line"), each(&comments, "/original_line")]),
        json!([[4, null, 4, 4], [3, 2, 3, 3]])
    );
    octo.expect([
        (&format!("DELETE pulls/comments/{root}"), Null, 204, ""),
        (&format!("GET pulls/comments/{root}"), Null, 404, ""),
        ("GET pulls/1", Null, 200, r#""review_comments":3"#),
    ])
    .await;
}
