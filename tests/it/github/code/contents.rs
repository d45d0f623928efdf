//! Files, history and comparisons.

use serde_json::{Value, Value::Null, json};

use super::{FEATURE, Scene, each, text};

#[tokio::test]
async fn writing_follows_githubs_rules() {
    let Scene { stub: _stub, bot, .. } = Scene::new("").await;
    let readme = bot.get("readme").await["sha"].take();
    let put = |key: &str, value: &str| {
        let mut body = json!({ "message": "m", "content": "aGk=" });
        body[key] = value.into();
        body
    };
    bot.expect([
        // https://github.com/pome-sh/digital-twins/pull/400
        ("PUT contents/README.md", put("branch", "main"), 422, "\"sha\" wasn't supplied."),
        ("PUT contents/README.md", put("sha", "x"), 409, "README.md does not match x"),
        ("DELETE contents/README.md", put("sha", "x"), 409, "README.md does not match x"),
        ("PUT contents/README.md", put("branch", "nope"), 404, "Branch nope not found"),
        ("PUT contents/a/b%20c.txt", put("sha", "x"), 201, r#""path":"a/b c.txt""#),
        ("PUT contents/README.md", put("sha", text(&readme)), 200, r#""size":2"#),
        // https://github.com/octokit/octokit.rb/issues/244
        ("PUT contents/new", put("content", "not base64!"), 422, "content is not valid Base64"),
        // https://github.com/jayfk/statuspage/issues/293
        ("PUT contents//new", put("branch", "main"), 422, "path cannot start with a slash"),
        ("PUT contents/.git/config", put("branch", "main"), 422, "malformed path"),
        ("PUT contents/README.md/below", put("branch", "main"), 422, "malformed path"),
        ("GET contents/a%00b", Null, 404, ""),
        // https://github.com/googleapis/repo-automation-bots/issues/4725
        ("GET contents/README.md?ref=nope", Null, 404, "No commit found for the ref nope"),
        ("GET contents/a/b%20c.txt", Null, 200, r#""content":"aGk=\n""#),
    ])
    .await;
    assert_eq!(bot.get_as("contents/README.md", "raw+json").await.body, "hi");
    let sha = bot.get("contents/a").await[0]["sha"].take();
    bot.ok("DELETE contents/a/b%20c.txt", json!({ "message": "m", "sha": sha })).await;
    for root in ["GET contents", "GET contents/"] {
        let listing: Value = bot.request(root).send().await.unwrap().json().await.unwrap();
        assert_eq!(each(&listing, "/path"), json!(["README.md"]), "an emptied folder goes too");
    }
}

// The descriptions of the `repos` operations in @octokit/openapi 24.0.0.
#[tokio::test]
async fn history_comes_from_git() {
    let Scene { stub: _stub, bot, .. } = Scene::new("").await;
    let tip = bot.write("main", "docs/a.txt", "a\n").await;
    let root = bot.get("commits/main~1").await["sha"].take();
    for (query, shas) in [
        ("", json!([tip, root])),
        ("sha=feature", json!([FEATURE, root])),
        ("path=docs", json!([tip])),
        ("author=octo", json!([root])),
        ("since=2024-06-01T00:00:00Z", json!([tip])),
        ("until=2024-06-01T00:00:00Z", json!([root])),
    ] {
        assert_eq!(each(&bot.get(&format!("commits?{query}")).await, "/sha"), shas, "{query}");
    }
    assert_eq!(bot.get_as("commits/heads/feature", "sha").await.body, FEATURE);
    bot.expect([
        ("GET commits/d5bfc31", Null, 200, r#""stats":{"total":3,"additions":3,"deletions":0}"#),
        ("GET commits/nope", Null, 422, "No commit found for SHA: nope"),
        ("GET compare/main...acme:feature", Null, 200, r#""diverged","ahead_by":1,"behind_by":1"#),
        ("GET compare/main...main", Null, 200, "identical"),
        ("GET compare/main...nope", Null, 404, ""),
        ("GET branches", Null, 200, r#"[{"name":"feature""#),
        ("GET branches/feature", Null, 200, FEATURE),
        ("GET branches/nope", Null, 404, "Branch not found"),
    ])
    .await;
}
