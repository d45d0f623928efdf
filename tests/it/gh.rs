//! GitHub's GraphQL API, as the real `gh` uses it inside a seal.

use serde_json::{Value, json};

use crate::{
    github::client::{Client, send},
    support::{Project, ROOT, Ran},
};

/// `has TEXT COMMAND...` fails unless the command succeeds and prints the text.
const PRELUDE: &str = r#"
export GH_REPO=acme/app
git init -q clone && cd clone && git remote add origin https://github.com/acme/app.git
has() { want=$1; shift; got=$("$@" 2>&1) && case $got in *"$want"*) return;; esac; echo "$*: $got" >&2; return 1; }
"#;

const SESSION: &str = r##"
has octo gh auth status
has '# app' gh repo view acme/app
has main gh repo view acme/app --json defaultBranchRef
gh label create flaky --color ff0000
has flaky gh label list

has /issues/1 gh issue create --title Crash --body 'On start' --label flaky --assignee octo
has Crash gh issue list --label flaky --assignee @me
has issuecomment gh issue comment 1 --body Confirmed
has Confirmed gh issue view 1 --comments
gh issue edit 1 --title Hang --remove-label flaky --remove-assignee octo
has '{"assignees":[],"labels":[],"title":"Hang"}' gh issue view 1 --json assignees,labels,title
gh issue close 1 --reason 'not planned'
has not_planned gh api repos/acme/app/issues/1 --jq .state_reason
gh issue reopen 1
has OPEN gh issue view 1
gh issue lock 1 --reason too_heated
has 'too heated' gh api repos/acme/app/issues/1 --jq .active_lock_reason
gh issue unlock 1
has false gh api repos/acme/app/issues/1 --jq .locked

has /pull/2 gh pr create --title Feature --body 'Fixes #1' --head feature --draft
has DRAFT gh pr list
gh pr ready 2
gh pr edit 2 --title Three --add-label flaky
has Three gh pr list --search Three
has flaky gh pr view feature
has +three gh pr diff 2
has feature.txt gh pr view 2 --json files,commits,mergeable
has "$(gh api repos/acme/app/pulls/2 --jq .node_id)" gh pr view 2 --json id
gh pr comment 2 --body Ready
gh pr review 2 --comment --body Fine
has Fine gh pr view 2 --comments
gh api repos/acme/app/statuses/"$(gh pr view 2 --json headRefOid --jq .headRefOid)" -f state=success -f context=ci
has pass gh pr checks 2
has 'Checks passing' gh pr status
gh pr close 2
has CLOSED gh pr view 2 --json state
gh pr reopen 2
gh pr merge 2 --squash
has MERGED gh pr view 2 --json state,mergeCommit
has CLOSED gh issue view 1 --json state
"##;

fn shell(script: &str) -> Ran {
    Project::new().shell(&format!("{PRELUDE}{script}"))
}

/// The body of the answer to each query, whatever its status.
fn answers<const N: usize>(queries: [&str; N]) -> [Value; N] {
    let calls = queries.map(|query| format!("gh api graphql -f query='{query}' || true\n"));
    let stdout = shell(&calls.concat()).exits(0).stdout;
    let bodies = serde_json::Deserializer::from_str(&stdout).into_iter().collect::<Result<Vec<Value>, _>>();
    bodies.unwrap().try_into().unwrap()
}

#[test]
fn the_system_gh_works_on_issues_and_pull_requests() {
    shell(SESSION).exits(0);
}

/// A line of shell that puts it first. `scripts/setup` installs it, except in the Nix shell, whose own `gh` is recent.
fn recent_gh() -> String {
    let folder = format!("{ROOT}/.tools/gh/bin");
    assert!(
        std::fs::exists(&folder).unwrap() || std::env::var_os("FORGE_E2E_DEV_SHELL").is_some(),
        "run scripts/setup"
    );
    format!("PATH='{folder}':$PATH\n")
}

#[test]
fn a_recent_gh_works_on_issues_and_pull_requests() {
    shell(&(recent_gh() + SESSION)).exits(0);
}

#[test]
fn either_gh_takes_a_change_from_clone_to_merge() {
    let script = "gh repo clone acme/app && cd app && git switch -c fix &&
        echo x > x && git add x && git commit -m Fix && git push -u origin fix &&
        gh pr create --fill && gh pr merge --squash
        git switch main; git pull; git log -1 --format=%s
        gh pr create --title Feature --body '' --head feature; gh pr checkout 2; cat x feature.txt || true";
    for path in [String::new(), recent_gh()] {
        Project::new().shell(&(path + script)).exits(0).says("Fix (#1)").says("one\ntwo\nthree").says("0 unmodelled");
    }
}

#[tokio::test]
async fn permissions_the_quota_and_comment_edits_hold_in_graphql() {
    let world = "app.primary.permissions.issues = 'read'\nrepo.'acme/app'.issue = [{ title = 't', comments = ['old'] }]\nrate_limit.limit = 4";
    let stub = forge_e2e::ForgeStub::with_world(world).await.unwrap();
    let ask = async |client: &Client, query: &str| send(client.graphql(query)).await.body;
    let (app, octo) = (Client::installation(&stub), Client::user(&stub, "octo"));
    let read = r#"{repository(owner:"acme",name:"app"){issue(number:1){comments(first:1){nodes{id body}}}}}"#;
    let comments = |mut body: Value| body["data"]["repository"]["issue"]["comments"]["nodes"].take();
    let id = comments(ask(&app, read).await)[0]["id"].take();
    let edit = format!(r#"mutation{{updateIssueComment(input:{{id:{id},body:"new"}}){{clientMutationId}}}}"#);
    assert_eq!(ask(&app, &edit).await["errors"][0]["type"], "FORBIDDEN");
    ask(&octo, &edit).await;
    assert_eq!(comments(ask(&octo, read).await)[0]["body"], "new");
    ask(&octo, &format!("mutation{{deleteIssueComment(input:{{id:{id}}}){{clientMutationId}}}}")).await;
    assert_eq!(comments(ask(&octo, read).await), json!([]));
    assert_eq!(ask(&octo, read).await["errors"][0]["type"], "RATE_LIMITED");
}

#[test]
fn errors_have_the_shapes_of_githubs() {
    let [absent, unbounded, excessive, unknown, unmodelled, bad_id, greedy] = answers([
        // https://github.com/octokit/graphql.js/pull/314
        r#"{repository(owner:"acme",name:"app"){pullRequest(number:999){id}}}"#,
        "{viewer{repositories{nodes{id}}}}",
        "{viewer{repositories(first:101){nodes{id}}}}",
        "{viewer{nope}}",
        "{viewer{login bio}}",
        r#"{node(id:"nope"){id}}"#,
        // https://github.com/rkclark/pullp/issues/108
        "{viewer{repositories(first:100){nodes{issues(first:100){nodes{labels(first:50){nodes{id}}}}}}}}",
    ]);
    assert_eq!(greedy["errors"][0]["type"], "MAX_NODE_LIMIT_EXCEEDED");
    assert!(greedy["errors"][0]["message"].as_str().unwrap().contains("up to 510,100 possible nodes"));
    assert_eq!(absent["data"], json!({ "repository": { "pullRequest": null } }));
    assert_eq!(absent["errors"][0]["path"], json!(["repository", "pullRequest"]));
    assert_eq!(absent["errors"][0]["message"], "Could not resolve to a PullRequest with the number of 999.");
    assert_eq!(
        [&absent, &unbounded, &excessive, &bad_id].map(|answer| answer["errors"][0]["type"].as_str().unwrap()),
        ["NOT_FOUND", "MISSING_PAGINATION_BOUNDARIES", "EXCESSIVE_PAGINATION", "NOT_FOUND"]
    );
    assert_eq!(unknown["errors"][0]["message"], "Field 'nope' doesn't exist on type 'User'");
    assert_eq!(
        unmodelled,
        json!({ "message": "forge-e2e does not model the GraphQL field User.bio", "status": "501" })
    );
}

#[test]
fn cursors_lead_through_every_page() {
    let script = r#"gh api graphql --paginate --jq '.data.organization.repositories.nodes[].name' -f query='
        query($endCursor: String) { organization(login: "acme") {
          repositories(first: 1, after: $endCursor) { nodes { name } pageInfo { hasNextPage endCursor } } } }'"#;
    assert_eq!(shell(script).exits(0).stdout, "app\nother\n");
}

#[test]
fn a_review_thread_is_answered_and_resolved() {
    let script = r#"
        sha=$(gh api repos/acme/app/pulls -f title=T -f head=feature -f base=main --jq .head.sha)
        gh api repos/acme/app/pulls/1/comments -f body=Why -f commit_id=$sha -f path=feature.txt -F line=2 --silent
        threads() {
          gh api graphql --jq ".data.repository.pullRequest.reviewThreads.nodes[] | $1" -f query='
            { repository(owner: "acme", name: "app") { pullRequest(number: 1) { reviewThreads(first: 9) {
              nodes { id line diffSide isResolved viewerCanResolve
                comments(first: 1) { totalCount nodes { state originalCommit { oid } } } } } } } }'
        }
        threads "[.isResolved, .viewerCanResolve, (.comments.nodes[0] | .state, .originalCommit.oid == \"$sha\")]"
        gh api graphql --silent -f id="$(threads .id)" -f query='mutation($id: ID!) {
          addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: "So" }) { comment { id } }
          resolveReviewThread(input: { threadId: $id }) { thread { id } } }'
        threads '[.line, .diffSide, .isResolved, .comments.totalCount]'"#;
    assert_eq!(shell(script).exits(0).stdout, "[false,true,\"SUBMITTED\",true]\n[2,\"RIGHT\",true,2]\n");
}
