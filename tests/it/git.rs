//! Real `git` against the stub, in a seal.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// `api METHOD PATH [BODY]` asks about `acme/app`, `commit FILE` adds a file, and `app_token` mints the App's token.
const HELPERS: &str = r#"
api() { curl -sS -X "$1" -H "Authorization: token $GH_TOKEN" "https://api.github.com/repos/acme/app$2" ${3:+-d "$3"}; }
commit() { mkdir -p "$(dirname "$1")"; echo "$1" > "$1"; git add .; git commit -qm "Add $1"; }
encode() { openssl base64 -A | tr '+/' '-_' | tr -d =; }
app_token() {
    now=$(date +%s)
    jwt=$(printf '{"alg":"RS256"}' | encode).$(printf '{"iss":1001,"iat":%s,"exp":%s}' $now $((now + 300)) | encode)
    jwt=$jwt.$(printf %s "$jwt" | openssl dgst -sha256 -sign "$FORGE_E2E_APP_KEY_FILE" | encode)
    curl -sS -H "Authorization: Bearer $jwt" https://api.github.com/app/installations/1/access_tokens -d "$1" |
        grep -o 'ghs_[0-9a-z]*'
}
refused() { if "$@"; then echo "not refused: $*"; exit 1; fi; }
cd ~
"#;
const CLONE: &str = "git clone -q https://github.com/acme/app; cd app";

#[track_caller]
fn run(project: &Project, world: &str, script: &str) -> Ran {
    let script = format!("{HELPERS}{script}");
    project.write("worlds/world.toml", world);
    project.forge(&["exec", "--world", "worlds/world.toml", "--", "sh", "-ec", &script]).exits(0)
}

fn requests(project: &Project) -> Vec<String> {
    let line = |entry: &Value| format!("{} {} {}", entry["method"], entry["path"], entry["status"]).replace('"', "");
    project.lines("forge-e2e.out/ledger.jsonl").iter().map(line).collect()
}

#[test]
fn each_operation_is_one_entry_whatever_the_host_protocol_and_size() {
    for (url, version) in [("github.com/acme/app", 2), ("$FORGE_E2E_HOST/acme/app.git", 0)] {
        // Git compresses a request that wants many commits, and probes before a pack of over 1 MiB.
        let script = format!(
            "git config --global protocol.version {version}
             git clone -q --depth 1 https://{url} one; git clone -q https://{url} two; cd one
             head -c 1500000 /dev/urandom > large
             for n in $(seq 30); do commit $n; git branch b$n; done
             git push -q -o note origin --all
             cd ../two; GIT_TRACE_CURL=~/trace GIT_TRACE_CURL_NO_DATA=1 git pull -q
             grep -qi 'content-encoding: gzip' ~/trace; cmp large ../one/large; git fsck"
        );
        let project = Project::new();
        run(&project, "", &script);
        let path = &url[url.find('/').unwrap()..];
        let (fetch, push) = (format!("GET {path}/info/refs 200"), format!("POST {path}/git-receive-pack 200"));
        assert_eq!(requests(&project), [&*fetch, &fetch, &push, &fetch]);
    }
}

#[test]
fn a_push_moves_its_pull_request_whose_own_reference_is_read_only() {
    let script = format!(
        r#"{CLONE}; git checkout -q feature; commit more; git push -q
           api GET /pulls/1 | grep -q "$(git rev-parse HEAD)"
           git fetch -q origin pull/1/head; test "$(git rev-parse FETCH_HEAD)" = "$(git rev-parse HEAD)"
           refused git push --atomic origin main:refs/pull/1/head HEAD:refs/heads/other
           refused git push origin :main
           git push -q origin :feature; api GET /pulls/1"#
    );
    run(&Project::new(), "repo.'acme/app'.pull = [{ title = 'Feature', head = 'feature' }]", &script)
        .says("(deny updating a hidden ref)")
        .says("(atomic push failure)")
        .says("refusing to delete the current branch")
        .says(r#""state":"closed""#);
}

#[test]
fn credentials_decide_who_fetches_and_pushes() {
    let script = format!(
        r#"{CLONE}; commit .github/workflows/ci.yml
           refused env GH_TOKEN=wrong git fetch
           GH_TOKEN= git ls-remote https://github.com/acme/open
           export GH_TOKEN=$(app_token '{{"permissions":{{"contents":"read"}}}}')
           git fetch; refused git push; refused git ls-remote https://github.com/acme/other
           user_push() {{ git push -q "https://x:$GITHUB_TOKEN@github.com/acme/app" "$@"; }}
           export GH_TOKEN=$(app_token '{{}}')
           refused git push; user_push main; commit other; git push -q"#
    );
    let project = Project::new();
    run(&project, "repo.'acme/open'.private = false", &script)
        .says("remote: Invalid username or token.")
        .says("remote: Write access to repository not granted.")
        .says("remote: Repository not found.")
        .says("workflow `.github/workflows/ci.yml` without `workflows` permission");
    assert_eq!(project.lines("forge-e2e.out/ledger.jsonl").last().unwrap()["actor"], "installation:1");
    run(&project, "user.octo.role = 'read'", &format!("{CLONE}; refused git push"))
        .says("remote: Permission to acme/app.git denied to octo.");
}

#[test]
fn only_a_merge_changes_a_protected_branch() {
    let world = "[repo.'acme/app']\nprotected = ['main', 'feature']\npull = [{ title = 'Feature', head = 'feature' }]";
    let script = format!(
        r#"{CLONE}; commit more; refused git push; refused git push origin :feature
           api PUT /contents/new '{{"message":"Add","content":""}}'
           api PATCH /git/refs/heads/main "{{\"sha\":\"$(git rev-parse origin/feature)\"}}"
           api DELETE /git/refs/heads/feature; api GET /branches/main; api PUT /pulls/1/merge '{{}}'"#
    );
    let project = Project::new();
    run(&project, world, &script).says("GH006").says("(protected branch hook declined)").says(r#""protected":true"#);
    let statuses: Vec<_> =
        project.lines("forge-e2e.out/ledger.jsonl").iter().map(|entry| entry["status"].clone()).collect();
    assert_eq!(statuses[3..], [409, 422, 422, 200, 200]);
}

#[test]
fn a_rejected_push_is_red_unless_expected_and_the_digest_ignores_shas() {
    let leg = |expected: &str| {
        format!(
            r#"world.repo.'acme/app'.protected = ['main']
               step = [{{ run = ['sh', '-ec', 'cd; {CLONE}; date +%N > now; git add .; git commit -m Now; ! git push'] }}]
               [[expect.request]]
               query = {{ service = 'git-upload-pack' }}
               [[expect.request]]
               path = '/acme/app/git-receive-pack'
               {expected}"#
        )
    };
    let project = Project::new();
    project.run_leg(&leg("")).exits(1).says("protected branch hook declined");
    let first = project.result("leg")["ledger_digest"].clone();
    let errors = "response.errors = [{ ref = 'refs/heads/main', message = 'protected branch hook declined' }]";
    project.run_leg(&leg(errors)).exits(0);
    assert_eq!(project.result("leg")["ledger_digest"], first);
    assert_eq!(
        project.lines("forge-e2e.out/leg/ledger.jsonl")[1]["body"]["updates"][0]["ref"],
        json!("refs/heads/main")
    );
}

#[test]
fn a_malformed_push_is_refused() {
    let script = r#"post() { curl -sS -u "x:$GH_TOKEN" https://github.com/acme/app/git-receive-pack "$@"; }
                    post -d 0002; post -d ffffshort; post -H 'Content-Encoding: gzip' -d 0000"#;
    let project = Project::new();
    run(&project, "", script);
    assert_eq!(requests(&project), ["POST /acme/app/git-receive-pack 400"; 3]);
}

#[test]
fn a_repository_starts_from_a_folder_or_a_history() {
    let (project, elsewhere) = (Project::new(), Project::new());
    project.write("site/README.md", "mine\n").write("site/bin/run", "");
    Ran::from(project.command("chmod").args(["+x", "site/bin/run"])).exits(0);
    let script = format!("{CLONE}; test -x bin/run; git checkout -q feature; cat README.md");
    assert_eq!(run(&project, "repo.'acme/app'.source = '../site'", &script).stdout, "mine\n");

    let history = "git init -q full; cd full
                   for n in 1 2; do echo $n > n; git add n; git -c user.name=a -c user.email=a@b commit -qm $n; done
                   git clone -q --depth 1 --no-local . ../shallow";
    Ran::from(elsewhere.command("sh").args(["-ec", history]).env("GIT_CONFIG_GLOBAL", "/dev/null")).exits(0);
    for (source, log) in [("full", "2\n1\n"), ("shallow", "Initial commit\n")] {
        let world = format!("repo.'acme/app'.source = '{}'", elsewhere.path(source).display());
        assert_eq!(run(&project, &world, &format!("{CLONE}; grep -q 2 n; git log --format=%s")).stdout, log);
    }
    project.write("bad.toml", "repo.'acme/app'.source = 'absent'");
    project.forge(&["exec", "--world", "bad.toml", "true"]).exits(2).says("absent is not a folder");
}
