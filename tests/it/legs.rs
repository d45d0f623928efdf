//! The leg format and the verdict, with `curl` and `sh` as the agent.

use serde_json::json;

use crate::support::{BINARY, FILE_AN_ISSUE, Project, Ran};

/// A step that gets each path from GitHub.
fn gets(paths: &[&str]) -> String {
    let urls: Vec<String> = paths.iter().map(|path| format!("'https://api.github.com{path}'")).collect();
    format!("[[step]]\nrun = ['curl', '-sS', '-H', 'Authorization: token {{{{env.GH_TOKEN}}}}', {}]\n", urls.join(", "))
}

fn expects(paths: &[&str], more: &str) -> String {
    paths.iter().map(|path| format!("[[expect.request]]\nmethod = 'GET'\npath = '{path}'\n{more}\n")).collect()
}

fn messages(project: &Project) -> Vec<String> {
    let result = project.result("leg");
    result["failures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|failure| failure["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_green_leg_writes_its_ledger_and_result() {
    let project = Project::new();
    project
        .run_leg(&format!("{FILE_AN_ISSUE}[[expect.request]]\nbody = {{ title = 'Flaky', labels = ['bug'] }}"))
        .exits(0);
    let [entry] = &project.lines("forge-e2e.out/leg/ledger.jsonl")[..] else { panic!("not one request") };
    let fields =
        ["seq", "service", "host", "method", "path", "query", "actor", "status", "warnings"].map(|key| &entry[key]);
    assert_eq!(
        json!(fields),
        json!([1, "github", "api.github.com", "POST", "/repos/acme/app/issues", {}, "user:octo", 201, []])
    );
    let result = project.result("leg");
    assert_eq!(
        json!([result["format"], result["verdict"], result["failures"], result["blocked_hosts"]]),
        json!([1, "green", [], []])
    );
}

#[test]
fn a_wrong_field_is_named_with_its_line() {
    let leg =
        format!("{FILE_AN_ISSUE}[[expect.request]]\nbody.title = 'Flaky'\nbody.labels = ['bugs']\nbody.body = 'x'");
    let ran = Project::new().run_leg(&leg).exits(1);
    ran.says(r#"request 1 (POST /repos/acme/app/issues): `body.labels.0` is "bug"; expected "bugs""#)
        .says("at leg.toml:6")
        .says("`body.body` is missing");
}

#[test]
fn one_missing_or_extra_request_is_one_failure() {
    let project = Project::new();
    let [a, b, c] = ["/user", "/repos/acme/app", "/repos/acme/other"];
    project.run_leg(&(gets(&[a, c, a]) + &expects(&[a, b, c, a], ""))).exits(1);
    assert_eq!(messages(&project), ["missing request: GET /repos/acme/app"]);
    project.run_leg(&(gets(&[a, b, c, a]) + &expects(&[a, c, a], ""))).exits(1);
    assert_eq!(messages(&project), ["request 2 (GET /repos/acme/app) by user:octo was not expected"]);
    project.run_leg(&(gets(&[c, b, a]) + &expects(&[a, b, c], "unordered = 'reads'"))).exits(0);
    project.run_leg(&(gets(&[c, a]) + &expects(&[a, b, c], "unordered = 'reads'"))).exits(1);
    assert_eq!(messages(&project), ["missing request: GET /repos/acme/app"]);
    project.run_leg(&(gets(&[b, a]) + &expects(&[a, b], ""))).exits(1);
}

#[test]
fn green_is_earned() {
    let project = Project::new();
    let absent = "/repos/acme/app/issues/9";
    project.run_leg(&(gets(&[absent]) + &expects(&[absent], ""))).exits(1).says("the forge answered 404: Not Found");
    project.run_leg(&(gets(&[absent]) + &expects(&[absent], "status = 404"))).exits(0);
    project.run_leg("step = [{ run = ['true'] }]").exits(1).says("the leg expects nothing");

    project.run_leg("step = [{ run = ['true'], expect = {} }]").exits(1).says("the leg expects nothing");
    project.run_leg("expect.request = []").exits(1).says("the leg runs nothing");
    let flood =
        "step = [{ run = ['sh', '-c', 'yes | head -c 17000000; echo n'], expect.stdout.'$not'.'$contains' = 'n' }]";
    project.run_leg(flood).exits(1).says("too much to check");

    let warned = gets(&["/user?colour=red"]) + &expects(&["/user"], "query = { colour = 'red' }");
    project.run_leg(&warned).exits(0).says("1 warning");
    project.run_leg(&format!("strict = true\n{warned}")).exits(1).says("colour");

    let unmodelled = gets(&["/repos/acme/app/pages"]) + "[[step]]\nrun = ['touch', 'went-on']";
    project.run_leg(&unmodelled).exits(1).says("forge-e2e does not model");
    assert!(!project.path("went-on").exists());
}

#[test]
fn a_failing_hung_or_dead_program_is_named_with_its_last_lines() {
    let project = Project::new();
    let run = |programs: &str| project.run_leg(&format!("expect.request = []\n{programs}")).exits(1);
    run("step = [{ run = ['sh', '-c', 'echo oops >&2; exit 4'] }]").says("step 1 exited with 4, not 0").says("| oops");
    run("step = [{ name = 'nap', run = ['sleep', '600'], timeout = '200ms' }]")
        .says("timed out after 200ms, waiting for step 1 (nap)");
    run("service = [{ run = ['sh', '-c', 'echo bye; exit 2'], ready.log = 'up' }]")
        .says("service 1 exited with 2")
        .says("| bye");
    run("service = [{ run = ['false'], ready.port = 8443 }]").says("where something else listens");
    run("step = [{ run = ['no-such-program'] }]").says("`no-such-program` is not on PATH");
}

#[test]
fn secrets_files_services_captures_and_sql_work_together() {
    let leg = r#"
        pass_env = ["PASSED"]
        secret.s = { bytes = 4 }
        dotenv.app = { KEY = "a\"b\n{{secret.s}}" }
        postgres = {}
        [[service]]
        run = ["/usr/bin/python3", "-m", "http.server", "9000", "--bind", "127.0.0.1"]
        ready.port = 9000
        [[service]]
        name = "bare"
        run = ["sh", "-c", "env; echo up; exec sleep 600"]
        env = { ONLY = "this" }
        ready.log = "up"
        [[step]]
        run = ["sh", "-c", 'stat -c %a "$0"; cat "$0"; echo "$PASSED"', "{{dotenv.app}}"]
        expect.stdout = "600\nKEY=\"a\\\"b\\n{{secret.s}}\"\nyes"
        [[step]]
        run = ["cat"]
        stdin = "name=o'neil"
        capture.name = "name=(.*)"
        [[step]]
        run = ["curl", "-sS", "http://127.0.0.1:9000/leg.toml"]
        expect.stdout."$contains" = "{{!name}}"
        [[expect.sql]]
        query = "SELECT {{name}} AS name, 2 AS found; -- a comment"
        rows = [{ name = "o'neil", found = 2 }]"#;
    let project = Project::new();
    project.write("leg.toml", leg);
    Ran::from(project.command(BINARY).args(["run", "leg.toml"]).env("PASSED", "yes")).exits(0);
    let bare = project.read("forge-e2e.out/leg/service-2-bare.log");
    assert_eq!(bare.lines().filter(|line| !line.starts_with("PWD=")).collect::<Vec<_>>(), ["ONLY=this", "up"]);
}

#[test]
fn a_bad_file_exits_2_with_its_file_line_and_cause() {
    let cases = [
        ("name = 'x'\n[[step]\n", "leg.toml:2", "expected `]`"),
        ("\n[[step]]\nrnu = ['x']", "leg.toml:3", "unknown key `rnu`; did you mean `run`?"),
        ("[[step]]\nrun = 'python bot.py'", "leg.toml:2", "expected an array"),
        ("\n[[service]]\nrun = ['false']", "leg.toml:2", "a service needs `ready`"),
        ("secret.s = {}\nmodel = [{ text = '{{secret.s}}' }]", "leg.toml:2", "has no value yet"),
        ("[[step]]\nrun = ['echo', '{{n}}']\ncapture.n = '.'", "leg.toml:2", "has no value yet"),
        ("pass_env = ['NOT_SET']\nstep = [{ run = ['{{env.NOT_SET}}'] }]", "leg.toml:2", "is not set"),
        ("\n[[step]]\nname = 'x'", "leg.toml:2", "this needs `run`"),
        ("[[expect.request]]\nbody.a.'$contain' = 1", "leg.toml:2", "did you mean `$contains`?"),
        ("[[expect.request]]\npath.'$regex' = '('", "leg.toml:2", "bad regex"),
        ("[[step]]\nrun = ['{{env.GH_TOKN}}']", "leg.toml:2", "did you mean `env.GH_TOKEN`?"),
        ("include = ['leg.toml']", "leg.toml:1", "includes itself"),
        ("\ninclude = ['gone.toml']", "leg.toml:2", "gone.toml: cannot read it"),
        ("[[model]]\nargs = {}", "leg.toml:2", "`args` needs a `tool`"),
        ("[world.app.primary]\nrepositories = ['acme/ap']", "leg.toml:2", "did you mean `acme/app`?"),
        ("timeout = 'soon'", "leg.toml:1", "such as \"30s\""),
        ("format = 2", "leg.toml:1", "upgrade it"),
    ];
    let project = Project::new();
    for (leg, place, cause) in cases {
        project.run_leg(leg).exits(2).says(place).says(cause);
    }
    project.forge(&["run", "@githib"]).exits(2).says("did you mean `github`?");
    project.forge(&["run", "@github", "--var", "promt=x"]).exits(2).says("did you mean `prompt`?");
}

#[test]
fn a_folder_runs_its_legs_but_not_their_parts_and_keeps_foreign_files() {
    let project = Project::new();
    let leg = "include = ['../part.toml']\nexpect.request = []";
    project
        .write("legs/a/x.toml", leg)
        .write("legs/b/x.toml", leg)
        .write("legs/part.toml", "step = [{ run = ['true'] }]");
    project
        .write("legs/pyproject.toml", "include = ['*.py']\n[project]")
        .write("forge-e2e.out/legs/a/x/notes.log", "mine");
    project.forge(&["run", "legs"]).exits(0);
    assert_eq!([&project.result("legs/a/x")["verdict"], &project.result("legs/b/x")["verdict"]], ["green"; 2]);
    assert_eq!(project.read("forge-e2e.out/legs/a/x/notes.log"), "mine");
    project
        .write("legs/typo.toml", "[[steps]]\nrun = ['true']")
        .forge(&["run", "legs"])
        .exits(2)
        .says("did you mean `step`?");
    project.forge(&["run", "legs/a", "--out", "legs/part.toml"]).exits(2).says("choose another `--out`");
}

#[test]
fn what_cannot_be_parsed_is_still_in_the_ledger() {
    let project = Project::new();
    project.write("deep.json", "[".repeat(127) + &"]".repeat(127));
    let leg = r#"expect.request = []
        [[step]]
        run = ["sh", "-c", """
            curl -sg 'https://api.github.com/user?a="b"'
            curl -s https://api.github.com/repos/acme/app/issues -H "Authorization: token $GH_TOKEN" -d @deep.json"""]"#;
    project.run_leg(leg).exits(1).says("This is not valid HTTP/1.1").says("400: Problems parsing JSON");
}

#[test]
fn a_credential_from_elsewhere_is_never_written_down() {
    let project = Project::new();
    let foreign = format!("ghp_{}", "x".repeat(36));
    let script = format!(
        r#"curl -s "https://api.github.com/user?token={foreign}" -H "Authorization: Bearer hunter2"
           curl -s https://api.github.com/repos/acme/app/issues -H "Authorization: token $GH_TOKEN" -d '{{"title":"{foreign}"}}'"#
    );
    project.shell(&script).exits(0);
    let ledger = project.read("forge-e2e.out/ledger.jsonl");
    assert!(!ledger.contains(&foreign) && !ledger.contains("hunter2") && ledger.contains("token ghp_"), "{ledger}");
}

#[test]
fn an_earlier_verdict_does_not_outlive_a_run_that_breaks_down() {
    let project = Project::new();
    project.run_leg("step = [{ run = ['true'], expect.exit_code = 0 }]").exits(0);
    project.write("leg.toml", "postgres = {}");
    Ran::from(project.command(BINARY).args(["run", "leg.toml"]).env("FORGE_E2E_POSTGRES", "/nonexistent")).exits(3);
    assert!(
        !project.path("forge-e2e.out/leg/result.json").exists() && !project.path("forge-e2e.out/report.html").exists()
    );
}
