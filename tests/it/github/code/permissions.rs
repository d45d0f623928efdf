//! Which permission each operation takes, from
//! <https://github.com/github/docs/blob/66e9f1dec31efe8cec1f1f806151b4c6052b6f24/src/github-apps/data/fpt-2026-03-10/server-to-server-permissions.json>.

use serde_json::{Value::Null, json};

use super::{Client, FEATURE, Repo, Scene};

#[tokio::test]
async fn every_operation_names_the_permission_that_it_lacks() {
    let Scene { stub, bot, octo } = Scene::new(
        r#"
        user.reader.role = "read"
        repo."acme/app".private = true
        app.primary.permissions = { checks = "none", contents = "none", pull_requests = "none" }
    "#,
    )
    .await;
    octo.open("main", "feature").await;
    // Unknown keys are ignored, so one body passes every operation's contract.
    let body = json!({
        "body": "b", "message": "m", "content": "", "name": "n", "path": "p", "line": 1, "event": "COMMENT",
        "ref": "refs/heads/x", "sha": FEATURE, "head_sha": FEATURE, "commit_id": FEATURE, "reviewers": [],
    });
    for (permission, lines) in [
        ("contents=read", "GET branches,GET branches/main,GET readme,GET contents/a,GET commits,GET commits/main"),
        ("contents=read", "GET compare/a...b,GET git/ref/a,GET git/refs,GET git/blobs/a,GET git/trees/a"),
        ("contents=write", "PUT pulls/1/merge,PUT contents/a,DELETE contents/a,POST git/blobs,POST git/refs"),
        ("contents=write", "PATCH git/refs/heads/main,DELETE git/refs/heads/feature"),
        ("pull_requests=read", "GET pulls,GET pulls/1/files,GET pulls/1/reviews,GET pulls/comments,GET pulls/1/merge"),
        ("pull_requests=write", "PATCH pulls/1,POST pulls/1/reviews,POST pulls/1/comments,DELETE pulls/comments/1"),
        ("pull_requests=write", "POST pulls/1/requested_reviewers,PUT pulls/1/reviews/1,DELETE pulls/1/reviews/1"),
        ("checks=read", "GET check-runs/1,GET commits/main/check-runs"),
        ("checks=write", "POST check-runs,PATCH check-runs/1"),
        ("statuses=read", "GET commits/main/status,GET commits/main/statuses"),
        ("statuses=write", "POST statuses/main"),
    ] {
        for line in lines.split(',') {
            let answer = bot.call(line, if line.starts_with("GET") { Null } else { body.clone() }).await;
            assert_eq!(answer.status, 403, "{line}");
            assert_eq!(answer.headers["x-accepted-github-permissions"], permission, "{line}");
        }
    }
    Repo(Client::user(&stub, "reader"))
        .expect([
            ("PUT pulls/1/merge", Null, 404, ""),
            ("PUT contents/a", body.clone(), 404, ""),
            ("POST pulls/1/reviews", body, 200, "COMMENTED"),
        ])
        .await;
}

// The descriptions of the `repos` operations in @octokit/openapi 24.0.0.
#[tokio::test]
async fn a_workflow_file_takes_its_own_permission() {
    let scene = Scene::new("").await;
    let body = json!({ "message": "m", "content": "" });
    scene.bot.call("PUT contents/.github/workflows/ci.yml", body).await.assert(403, "not accessible by integration");
}
