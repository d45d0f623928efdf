//! GitHub's GraphQL API, as the real `gh` uses it inside a seal.

use serde_json::{Value, json};

use crate::support::{Project, ROOT, Ran};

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

/// `scripts/setup` installs it, except in the Nix shell, whose own `gh` is recent.
#[test]
fn a_recent_gh_works_on_issues_and_pull_requests() {
    shell(&format!("PATH='{ROOT}/.tools/gh/bin':$PATH{SESSION}")).exits(0);
}

#[test]
fn errors_have_the_shapes_of_githubs() {
    let [absent, unbounded, excessive, unknown, unmodelled, bad_id] = answers([
        // https://github.com/octokit/graphql.js/pull/314
        r#"{repository(owner:"acme",name:"app"){pullRequest(number:999){id}}}"#,
        "{viewer{repositories{nodes{id}}}}",
        "{viewer{repositories(first:101){nodes{id}}}}",
        "{viewer{nope}}",
        "{viewer{login bio}}",
        r#"{node(id:"nope"){id}}"#,
    ]);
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
              nodes { id line diffSide isResolved comments { totalCount } } } } } }'
        }
        threads .isResolved
        gh api graphql --silent -f id="$(threads .id)" -f query='mutation($id: ID!) {
          addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: "So" }) { comment { id } }
          resolveReviewThread(input: { threadId: $id }) { thread { id } } }'
        threads '[.line, .diffSide, .isResolved, .comments.totalCount]'"#;
    assert_eq!(shell(script).exits(0).stdout, "false\n[2,\"RIGHT\",true,2]\n");
}
