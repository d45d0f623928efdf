//! References, blobs, trees and commits. Unless a case names its source, that is
//! <https://github.com/xmo-odoo/dummy_central/tree/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/git>.

use serde_json::{Value, Value::Null, json};

use super::{FEATURE, NO_SUCH_SHA, Scene, each, text};

#[tokio::test]
async fn references_follow_githubs_rules() {
    let Scene { stub: _stub, bot, .. } = Scene::new("").await;
    let (blob, main) = (bot.get("readme").await["sha"].take(), bot.get("commits/main").await["sha"].take());
    let (create, at) = ("POST git/refs", |name: &str, sha: &str| json!({ "ref": name, "sha": sha }));
    bot.expect([
        (create, at("refs/heads/main", FEATURE), 422, "Reference already exists"),
        (create, at("refs/x", FEATURE), 422, "at least three slash-separated components"),
        (create, at("others/x", FEATURE), 422, "must start with 'refs/'"),
        (create, at("refs/heads/x", NO_SUCH_SHA), 422, "Object does not exist"),
        (create, at("refs/heads/x", text(&blob)), 422, "Reference update failed"),
        (create, at("refs/heads/main/x", FEATURE), 422, "Reference update failed"),
        // https://github.com/osowskit/atlassian-github-app-addon/issues/1
        (create, at("refs/heads/a b", FEATURE), 422, "refs/heads/a b is not a valid ref name."),
        (create, at("refs/heads/fix/one", FEATURE), 201, FEATURE),
        ("PATCH git/refs/heads/fix/one", json!({ "sha": main }), 422, "Update is not a fast forward"),
        ("PATCH git/refs/heads/fix/one", json!({ "sha": main, "force": true }), 200, text(&main)),
        ("PATCH git/refs/heads/fix/one", json!({ "sha": blob }), 422, "Object is not a commit"),
        ("DELETE git/refs/heads/nope", Null, 422, "Reference does not exist"),
        ("GET git/ref/heads/f", Null, 404, "Not Found"),
        ("GET git/matching-refs/heads/z", Null, 200, "[]"),
        ("GET git/refs/heads/z", Null, 404, "Not Found"),
        // https://github.com/integrations/terraform-provider-github/issues/3331
        ("DELETE git/refs/heads/main", Null, 422, "Cannot delete the default branch"),
    ])
    .await;
    let older =
        async |name| bot.request(&format!("GET git/refs/{name}")).send().await.unwrap().json::<Value>().await.unwrap();
    assert_eq!(older("heads/feature").await["object"]["sha"], FEATURE);
    assert_eq!(each(&older("heads/f").await, "/ref"), json!(["refs/heads/feature", "refs/heads/fix/one"]));
}

#[tokio::test]
async fn a_commit_is_built_from_its_parts() {
    let Scene { stub: _stub, bot, .. } = Scene::new("").await;
    let blob = bot.ok("POST git/blobs", json!({ "content": "a!Gk", "encoding": "base64" })).await["sha"].take();
    assert_eq!(bot.get_as(&format!("git/blobs/{}", text(&blob)), "raw").await.body, "hi");
    let edits = json!([
        { "path": "a/b", "mode": "100755", "sha": blob },
        { "path": "c", "mode": "100644", "content": "c" },
        { "path": "feature.txt", "mode": "100644", "sha": null },
    ]);
    let tree = bot.ok("POST git/trees", json!({ "base_tree": FEATURE, "tree": edits })).await["sha"].take();
    let listed = bot.get(&format!("git/trees/{}?recursive=0", text(&tree))).await;
    assert_eq!(each(&listed["tree"], "/path"), json!(["README.md", "a", "a/b", "c"]));
    let entry = |path: &str, sha: &str| json!({ "tree": [{ "path": path, "mode": "100644", "sha": sha }] });
    let by = |name: &str, date: &str| json!({ "message": "m", "tree": tree, "author": { "name": name, "email": "e@x", "date": date } });
    bot.expect([
        (&format!("GET git/blobs/{}", text(&blob)), Null, 200, r#""size":2"#),
        ("POST git/trees", json!({ "base_tree": NO_SUCH_SHA, "tree": edits }), 422, "not a valid tree oid"),
        ("POST git/trees", entry("/a", text(&blob)), 422, "tree.path cannot start with a slash"),
        ("POST git/trees", entry("a", FEATURE), 422, "is not a valid blob"),
        ("POST git/trees", json!({ "tree": [{ "path": "a", "mode": "100644" }] }), 422, "Must supply either"),
        ("POST git/commits", json!({ "message": "m", "tree": NO_SUCH_SHA }), 422, "Tree SHA does not exist"),
        ("POST git/commits", json!({ "message": "m", "tree": "abc" }), 422, "exactly 40 characters"),
        ("POST git/commits", json!({ "message": "m", "tree": tree, "parents": [blob] }), 422, "Parent SHA does not"),
        ("POST git/commits", json!({ "message": "m", "tree": tree, "signature": "s" }), 501, ""),
        ("POST git/commits", by("", "2020-01-01T00:00:00Z"), 422, r#""author","code":"missing_field""#),
        ("POST git/commits", by("n", "2020-01-01T00:00:00"), 422, "is not a valid date-time."),
        ("POST git/commits", by("n", "2020-01-01T02:00:00+02:00"), 201, "2020-01-01T00:00:00Z"),
    ])
    .await;
    let orphan = bot.ok("POST git/commits", json!({ "message": "m", "tree": tree })).await["sha"].take();
    bot.expect([
        (&format!("GET git/commits/{}", text(&orphan)), Null, 200, r#""parents":[]"#),
        // https://github.com/caarlos0/fork-cleaner/issues/31
        (&format!("GET compare/main...{}", text(&orphan)), Null, 404, "No common ancestor between main and"),
    ])
    .await;
}
