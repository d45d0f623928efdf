//! Labels.

use forge_e2e::ForgeStub;
use serde_json::json;

use super::client::Client;

const LABELS: &str = "/repos/acme/app/labels";
const ON_ISSUE: &str = "/repos/acme/app/issues/1/labels";
const WORLD: &str = r#"repo."acme/app".issue = [{ title = "one", labels = ["bug"] }]"#;

#[tokio::test]
async fn creating_follows_githubs_rules() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let bot = Client::installation(&stub);
    for (body, status, text) in [
        // https://github.com/yegor256/0pdd/issues/160
        (json!({ "name": "BUG" }), 422, r#"{"resource":"Label","code":"already_exists","field":"name"}"#),
        // https://github.com/intuit/auto/issues/187
        (json!({ "name": "a", "color": "#ff0000" }), 422, r#""code":"invalid","field":"color""#),
        (json!({ "name": "a", "color": "ff000" }), 422, r#""code":"invalid","field":"color""#),
        // https://github.com/github/docs/issues/32156
        (json!({ "name": "a".repeat(51) }), 422, "name is too long (maximum is 50 characters)"),
        // https://github.com/seantrane/github-label-presets/issues/63
        (json!({ "name": "a", "description": "d".repeat(101) }), 422, r#""field":"description""#),
        // https://github.com/Financial-Times/github-label-sync/issues/171
        (json!({ "name": "🐛" }), 422, r#""field":"name""#),
        (json!({ "name": "a", "description": "a 🐛" }), 422, r#""field":"description""#),
        // https://www.npmjs.com/package/@octokit/openapi/v/24.0.0
        (json!({}), 422, "\"name\" wasn't supplied."),
        (json!({ "name": "a/b 🐛", "color": "F29513", "description": "d" }), 201, r#""description":"d""#),
    ] {
        bot.post(LABELS, body).await.assert(status, text);
    }
    let listed = bot.get(LABELS).await;
    assert_eq!(listed.each("name"), json!(["a/b 🐛", "bug"]));
    bot.get(listed.body[0]["url"].as_str().unwrap().trim_start_matches(&stub.url())).await.assert(200, "F29513");
}

#[tokio::test]
async fn renaming_and_deleting_reach_the_issues() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let bot = Client::installation(&stub);
    // https://github.com/hub4j/github-api/blob/79e0fc61d1c8ff61176bd11974b4a19bfe561293/src/test/resources/org/kohsuke/github/AppTest/wiremock/testRepoLabel/mappings/7-r_h_t_labels_test.json
    bot.patch(&format!("{LABELS}/Bug"), json!({ "name": "x", "color": "000000" })).await.assert(200, r#""name":"bug""#);
    assert_eq!(stub.requests()[0].warnings, ["GitHub ignores the unknown body key `name`"]);
    bot.patch(&format!("{LABELS}/bug"), json!({ "new_name": "defect" })).await.assert(200, "000000");
    bot.get(&format!("{LABELS}/bug")).await.assert(404, "Not Found");
    assert_eq!(bot.get(ON_ISSUE).await.each("name"), json!(["defect"]));
    bot.delete(&format!("{LABELS}/defect")).await.assert(204, "");
    assert_eq!(bot.get(ON_ISSUE).await.body, json!([]));
}

// https://github.com/xmo-odoo/dummy_central/blob/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/pulls/pulls/test_labels.py
#[tokio::test]
async fn an_issue_takes_labels_in_every_form_that_github_does() {
    let stub = ForgeStub::with_world(WORLD).await.unwrap();
    let bot = Client::installation(&stub);
    let many: Vec<_> = (0..100).map(|number| number.to_string()).collect();
    for (method, tail, body, status, text, names) in [
        ("POST", "", json!(["new"]), 200, "ededed", json!(["bug", "new"])),
        ("POST", "", json!({ "labels": ["BUG", "c"] }), 200, "", json!(["bug", "new", "c"])),
        ("POST", "", json!([]), 200, "", json!(["bug", "new", "c"])),
        ("DELETE", "/NEW", json!(null), 200, "bug", json!(["bug", "c"])),
        ("PUT", "", json!({ "labels": [] }), 200, "", json!([])),
        ("PUT", "", json!([{ "name": "x" }]), 200, "", json!(["x"])),
        ("POST", "", json!({ "labels": [] }), 422, "Invalid request.", json!(["x"])),
        ("PUT", "", json!("y"), 422, "Invalid request.", json!(["x"])),
        // https://github.com/actions/labeler/issues/115
        ("POST", "", json!(many), 422, "more than 100 labels", json!(["x"])),
        // https://github.com/hub4j/github-api/blob/79e0fc61d1c8ff61176bd11974b4a19bfe561293/src/test/resources/org/kohsuke/github/GHIssueTest/wiremock/removeLabels/mappings/10-r_h_g_issues_3_labels_removelabels_label_name_3.json
        ("DELETE", "/bug", json!(null), 404, "Label does not exist", json!(["x"])),
        ("DELETE", "", json!(null), 204, "", json!([])),
    ] {
        bot.call(method, &format!("{ON_ISSUE}{tail}"), body).await.assert(status, text);
        assert_eq!(bot.get(ON_ISSUE).await.each("name"), names);
    }
}
