//! Pull requests on real branches.

use forge_e2e::ForgeStub;
use serde_json::json;

use super::client::Client;

const PULLS: &str = "/repos/acme/app/pulls";

#[tokio::test]
async fn creating_follows_githubs_rules() {
    let stub = ForgeStub::start().await.unwrap();
    let bot = Client::installation(&stub);
    let pull = |base: &str, head: &str| json!({ "title": "t", "base": base, "head": head });
    for (body, status, text) in [
        // https://github.com/piotrmurach/github_cli/issues/28
        (json!({ "title": "t" }), 422, "\"base\", \"head\" weren't supplied."),
        // https://github.com/spdx/spdx-online-tools/issues/425
        (pull("main", "nope"), 422, r#""code":"invalid","field":"head""#),
        (pull("main", "../heads/feature\0"), 422, r#""field":"head""#),
        // https://github.com/xmo-odoo/dummy_central/blob/41a8ab5c14bdf82fcdd9254367ad7668daac5339/tests/pulls/pulls/test_create_a_pull_request.py
        (pull("", "feature"), 422, r#""field":"base""#),
        (pull("main", "octo:feature"), 422, r#""field":"head""#),
        (json!({ "issue": 9, "base": "main", "head": "feature" }), 422, "The specified issue does not exist."),
        // https://github.com/piceaTech/node-gitlab-2-github/issues/91
        (pull("feature", "main"), 422, "No commits between feature and main"),
        // https://github.com/peter-evans/create-pull-request/issues/1329
        (json!({ "base": "main", "head": "feature" }), 422, r#""code":"missing_field","field":"title""#),
        (pull("main", "acme:feature"), 201, r#""number":1,"#),
        // https://github.com/gm3dmo/the-power/issues/175
        (pull("main", "feature"), 422, "A pull request already exists for acme:feature."),
    ] {
        bot.post(PULLS, body).await.assert(status, text);
    }
    bot.get("/repos/acme/app/issues").await.assert(200, r#""pull_request":{"#);
}

#[tokio::test]
async fn figures_and_conflicts_come_from_git() {
    let world = r#"
        [repo."acme/app"]
        issue = [{ title = "not a pull request" }]
        branch.rival.files = { "feature.txt" = "other\n", "a/b/c.txt" = "c\n" }
    "#;
    let stub = ForgeStub::with_world(world).await.unwrap();
    let bot = Client::installation(&stub);
    for (number, base, mergeable) in [(2, "main", true), (3, "rival", false)] {
        bot.post(PULLS, json!({ "title": "t", "base": base, "head": "feature" })).await.assert(201, "");
        let pull = bot.get(&format!("{PULLS}/{number}")).await.body;
        assert_eq!(json!([pull["commits"], pull["additions"], pull["mergeable"]]), json!([1, 3, mergeable]));
        assert_eq!(
            pull["head"]["sha"], "d5bfc31132f4c3d1ced2c73a8191b14ac5d3f4c2",
            "seeded commits are the same everywhere"
        );
    }
    bot.get(&format!("{PULLS}/1")).await.assert(404, "Not Found");
}

// https://github.com/ShipfoxHQ/shipfox/pull/1754
#[tokio::test]
async fn creating_needs_to_read_the_branches() {
    let stub = ForgeStub::with_world(r#"app.primary.permissions.contents = "none""#).await.unwrap();
    let body = json!({ "title": "t", "base": "main", "head": "feature" });
    Client::installation(&stub).post(PULLS, body).await.assert(422, "not all refs are readable");
}
