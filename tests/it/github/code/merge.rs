//! Merging.

use serde_json::{Value::Null, json};

use super::{FEATURE, NO_SUCH_SHA, Scene, each};

// The descriptions of the `pulls` operations in @octokit/openapi 24.0.0.
#[tokio::test]
async fn each_method_writes_its_own_history() {
    for (method, parents, commits, message) in [
        ("merge", 2, 5, "Merge pull request #1 from acme/feature\n\nTitle"),
        ("squash", 1, 3, "Title (#1)\n\n* Add the feature\n\n* Write b.txt"),
        ("rebase", 1, 4, "Write b.txt"),
    ] {
        let Scene { stub: _stub, bot, .. } = Scene::with_pull("").await;
        bot.write("feature", "b.txt", "b\n").await;
        bot.write("main", "a.txt", "a\n").await;
        let merged = bot.ok("PUT pulls/1/merge", json!({ "merge_method": method })).await;
        let log = bot.get("commits").await;
        assert_eq!((&log[0]["sha"], &log[0]["commit"]["message"]), (&merged["sha"], &json!(message)));
        assert_eq!((log[0]["parents"].as_array().unwrap().len(), log.as_array().unwrap().len()), (parents, commits));
        let files = each(&bot.get("git/trees/main").await["tree"], "/path");
        assert_eq!(files, json!(["README.md", "a.txt", "b.txt", "feature.txt"]));
        let pull = bot.get("pulls/1").await;
        assert_eq!(json!([pull["merged"], pull["merge_commit_sha"], pull["commits"]]), json!([true, merged["sha"], 2]));
    }
}

#[tokio::test]
async fn merging_follows_githubs_rules() {
    let Scene { stub: _stub, bot, .. } = Scene::with_pull(
        r#"
        [repo."acme/app".branch]
        rival.files = { "feature.txt" = "other\n" }
        draft.files = { "draft.txt" = "d\n" }
    "#,
    )
    .await;
    bot.open("main", "rival").await;
    bot.expect([
        // https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
        ("GET pulls/1/merge", Null, 404, ""),
        ("PUT pulls/1/merge", json!({ "sha": NO_SUCH_SHA }), 409, "Head branch was modified."),
        ("PUT pulls/1/merge", json!({ "merge_method": "octopus" }), 422, "is not a member"),
        ("GET pulls/2", Null, 200, r#""mergeable":true"#),
        ("PUT pulls/1/merge", json!({ "sha": FEATURE, "commit_title": "T", "commit_message": "M" }), 200, ""),
        ("GET commits/main", Null, 200, r#""message":"T\n\nM""#),
        ("GET pulls/1/merge", Null, 204, ""),
        ("PUT pulls/1/merge", Null, 405, "not mergeable"),
        ("GET pulls/2", Null, 200, r#""mergeable":false"#),
        ("PUT pulls/2/merge", Null, 405, "Pull Request is not mergeable"),
        // https://github.com/openlinker-project/openlinker/pull/3242
        ("PATCH pulls/1", json!({ "state": "open" }), 422, "The pull request cannot be reopened."),
        // https://github.com/alexwlchan/auto_merge_my_pull_requests/issues/1
        ("POST pulls", json!({ "title": "t", "base": "main", "head": "draft", "draft": true }), 201, ""),
        ("PUT pulls/3/merge", Null, 405, "Pull Request is still a draft"),
    ])
    .await;
}

// https://github.com/nikku/merge-me/issues/12
#[tokio::test]
async fn a_rebase_can_conflict_where_a_merge_does_not() {
    let Scene { stub: _stub, bot, .. } = Scene::with_pull("").await;
    bot.write("feature", "README.md", "detour\n").await;
    bot.write("feature", "README.md", "# app\n").await;
    bot.write("main", "README.md", "moved on\n").await;
    bot.expect([
        ("PUT pulls/1/merge", json!({ "merge_method": "rebase" }), 405, "This branch can't be rebased"),
        ("PUT pulls/1/merge", Null, 200, ""),
    ])
    .await;
}

// https://docs.github.com/en/issues/tracking-your-work-with-issues/using-issues/linking-a-pull-request-to-an-issue
// Capitals, the colon and code spans are inferred.
#[tokio::test]
async fn keywords_close_issues_on_a_merge_into_the_default_branch() {
    let Scene { stub: _stub, bot, .. } = Scene::new(
        r#"
        [repo."acme/app"]
        issue = [{ title = "1" }, { title = "2" }, { title = "3" }, { title = "4" }, { title = "5" }]
        branch.dev.files = { "dev.txt" = "dev\n" }
        branch.fix = { message = "Resolve #5", files = { "fix.txt" = "fix\n" } }
    "#,
    )
    .await;
    let body = "FIXES: #1, #2, prefixes #2, `closes #3`, closed acme/app#4, fix #99999999999999999999999";
    for (number, base, open) in [(6, "dev", json!([5, 4, 3, 2, 1])), (7, "main", json!([3, 2]))] {
        bot.ok("POST pulls", json!({ "title": "fix #2", "body": body, "base": base, "head": "fix" })).await;
        bot.ok(&format!("PUT pulls/{number}/merge"), json!({ "merge_method": "rebase" })).await;
        assert_eq!(each(&bot.get("issues").await, "/number"), open);
    }
}

// https://docs.github.com/en/issues/tracking-your-work-with-issues/using-issues/linking-a-pull-request-to-an-issue
#[tokio::test]
async fn a_keyword_in_a_commit_counts_once_it_is_on_the_default_branch() {
    let Scene { stub: _stub, bot, .. } = Scene::new("repo.'acme/app'.issue = [{ title = '1' }]").await;
    for (branch, state) in [("feature", "open"), ("main", "closed")] {
        bot.ok("PUT contents/docs/x", json!({ "message": "Fixes #1", "content": "", "branch": branch })).await;
        assert_eq!(bot.get("issues/1").await["state"], state);
    }
    assert_eq!(each(&bot.get("git/trees/main:docs").await["tree"], "/path"), json!(["x"]));
}

// https://docs.github.com/en/pull-requests/collaborating-with-pull-requests/incorporating-changes-from-a-pull-request/about-pull-request-merges
#[tokio::test]
async fn a_rebase_that_would_lose_what_a_merge_commit_added_is_refused() {
    let Scene { stub: _stub, bot, .. } = Scene::with_pull("repo.'acme/app'.branch.spare.from = 'feature'").await;
    let extra = bot.write("spare", "extra.txt", "extra").await;
    let tree = bot.get(&format!("git/commits/{}", extra.as_str().unwrap())).await["tree"]["sha"].take();
    let parents = [
        bot.get("branches/feature").await["commit"]["sha"].take(),
        bot.get("branches/main").await["commit"]["sha"].take(),
    ];
    let merge = bot.ok("POST git/commits", json!({ "message": "Merge", "tree": tree, "parents": parents })).await;
    bot.ok("PATCH git/refs/heads/feature", json!({ "sha": merge["sha"] })).await;
    bot.call("PUT pulls/1/merge", json!({ "merge_method": "rebase" })).await.assert(405, "can't be rebased");
}

// https://github.com/marvinpinto/action-automatic-releases/issues/6, https://github.com/astral-sh/uv/issues/10779
#[tokio::test]
async fn a_branch_cannot_be_named_like_a_ref_or_a_sha() {
    let Scene { stub: _stub, bot, .. } = Scene::new("").await;
    for name in ["refs/heads/x", super::FEATURE] {
        let body = json!({ "ref": format!("refs/heads/{name}"), "sha": super::FEATURE });
        bot.call("POST git/refs", body).await.assert(422, "are not allowed");
    }
}
