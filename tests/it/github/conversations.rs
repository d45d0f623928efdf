//! What happens on an open issue: comments, assignees, reactions, locks and the events that they leave.

use forge_e2e::ForgeStub;
use serde_json::json;

use super::client::Client;

const ISSUES: &str = "/repos/acme/app/issues";
const WORLD: &str = r#"
    user = { ann = { role = "read" }, guest = { role = "none" } }
    repo."acme/app".private = false
    repo."acme/app".issue = [{ title = "one", comments = ["first"] }, { title = "two", comments = ["second"] }]
"#;

// https://github.com/xmo-odoo/dummy_central/blob/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/issues/test_comments.py
#[tokio::test]
async fn a_comment_is_edited_listed_and_deleted() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let (octo, ann) = (Client::user(&stub, "octo"), Client::user(&stub, "ann"));
    let first = format!("{ISSUES}/comments/{}", octo.get(&format!("{ISSUES}/1/comments")).await.body[0]["id"]);
    octo.patch(&first, json!({ "body": "" })).await.assert(422, "Body cannot be blank");
    ann.patch(&first, json!({ "body": "mine" })).await.assert(403, "");
    octo.patch(&first, json!({ "body": "edited" })).await.assert(200, "edited");
    // https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
    for (query, bodies) in [
        ("", json!(["edited", "second"])),
        ("direction=desc", json!(["edited", "second"])),
        ("sort=created&direction=desc", json!(["second", "edited"])),
        ("sort=updated&direction=asc", json!(["second", "edited"])),
        ("since=2024-06-01T00:00:00Z", json!(["edited"])),
    ] {
        assert_eq!(ann.get(&format!("{ISSUES}/comments?{query}")).await.each("body"), bodies, "{query}");
    }
    octo.get(&first.replace("app", "other")).await.assert(404, "Not Found");
    octo.delete(&first).await.assert(204, "");
    for method in ["GET", "PATCH", "DELETE"] {
        octo.call(method, &first, json!({ "body": "b" })).await.assert(404, "Not Found");
    }
    octo.get(&format!("{ISSUES}/1")).await.assert(200, r#""comments":0"#);
}

// https://github.com/xmo-odoo/dummy_central/blob/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/issues/test_assignees.py
#[tokio::test]
async fn an_outsider_is_assignable_only_after_joining_in() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let (bot, guest, path) =
        (Client::installation(&stub), Client::user(&stub, "guest"), format!("{ISSUES}/1/assignees"));
    let assignees = async |client: &Client, method, logins| {
        let issue = client.call(method, &path, json!({ "assignees": logins })).await.body;
        issue["assignees"].as_array().unwrap().iter().map(|user| user["login"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(assignees(&bot, "POST", json!(["ANN", "guest", "nobody"])).await, ["ann"]);
    assert_eq!((stub.requests()[0].status, stub.requests()[0].warnings.len()), (201, 2));
    bot.get(&format!("{path}/guest")).await.assert(404, "");

    guest.post(&format!("{ISSUES}/1/comments"), json!({ "body": "me" })).await.assert(201, "");
    bot.get(&format!("{path}/guest")).await.assert(204, "");
    bot.get("/repos/acme/app/assignees/guest").await.assert(404, "");
    assert_eq!(bot.get("/repos/acme/app/assignees").await.each("login"), json!(["octo", "ann"]));
    assert_eq!(assignees(&guest, "POST", json!(["guest"])).await, ["ann"]);
    assert_eq!(assignees(&bot, "POST", json!(["guest", "ann"])).await, ["ann", "guest"]);
    assert_eq!(assignees(&bot, "DELETE", json!(["ann", "octo"])).await, ["guest"]);
}

// https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
#[tokio::test]
async fn an_account_has_one_reaction_of_each_kind() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let (bot, ann) = (Client::installation(&stub), Client::user(&stub, "ann"));
    let comment = bot.get(&format!("{ISSUES}/1/comments")).await.body[0]["id"].clone();
    for subject in [format!("{ISSUES}/1"), format!("{ISSUES}/comments/{comment}")] {
        let path = format!("{subject}/reactions");
        for (client, content, status) in
            [(&bot, "eyes", 201), (&bot, "eyes", 200), (&ann, "eyes", 201), (&ann, "+1", 201), (&ann, "tada", 422)]
        {
            client.post(&path, json!({ "content": content })).await.assert(status, "");
        }
        let thumbs = ann.get(&format!("{path}?content=%2B1")).await;
        assert_eq!(thumbs.each("content"), json!(["+1"]));
        for status in [204, 404] {
            ann.delete(&format!("{path}/{}", thumbs.body[0]["id"])).await.assert(status, "");
        }
        let counts = &bot.get(&subject).await.body["reactions"];
        assert_eq!(json!([counts["total_count"], counts["eyes"], counts["+1"]]), json!([2, 2, 0]));
    }
}

// https://github.com/renovatebot/renovate/issues/6215
#[tokio::test]
async fn only_people_with_push_access_get_past_a_lock() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let (octo, ann, bot) = (Client::user(&stub, "octo"), Client::user(&stub, "ann"), Client::installation(&stub));
    let (lock, comments) = (format!("{ISSUES}/1/lock"), format!("{ISSUES}/1/comments"));
    ann.put(&lock, json!({})).await.assert(403, "");
    bot.put(&lock, json!({ "lock_reason": "boring" })).await.assert(422, "is not a member of");
    bot.put(&lock, json!({ "lock_reason": "spam" })).await.assert(204, "");
    bot.get(&format!("{ISSUES}/1")).await.assert(200, r#""locked":true,"active_lock_reason":"spam""#);
    for (client, status, text) in [(&bot, 403, "issue is locked"), (&ann, 403, "issue is locked"), (&octo, 201, "")] {
        client.post(&comments, json!({ "body": "b" })).await.assert(status, text);
    }
    bot.delete(&lock).await.assert(204, "");
    ann.post(&comments, json!({ "body": "b" })).await.assert(201, "");
}

// https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
#[tokio::test]
async fn each_change_leaves_one_event() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let bot = Client::installation(&stub);
    for (method, tail, body) in [
        ("PATCH", "", json!({ "title": "new", "labels": ["bug"], "assignees": ["ann"], "state": "closed" })),
        ("PUT", "/lock", json!(null)),
        ("DELETE", "/lock", json!(null)),
        ("PATCH", "", json!({ "labels": [], "assignees": [], "state": "open" })),
    ] {
        for _ in 0..2 {
            assert!(bot.call(method, &format!("{ISSUES}/1{tail}"), body.clone()).await.status < 300);
        }
    }
    let events = bot.get(&format!("{ISSUES}/1/events")).await;
    let names =
        ["labeled", "renamed", "assigned", "closed", "locked", "unlocked", "unlabeled", "unassigned", "reopened"];
    assert_eq!(events.each("event"), json!(names));
    bot.get(&format!("{ISSUES}/events/{}", events.body[1]["id"])).await.assert(200, r#"{"from":"one","to":"new"}"#);
}
