//! `serve` and the control API.

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::support::{Project, Ran};

#[test]
fn a_test_can_read_the_ledger_reset_the_world_and_load_a_script() {
    let project = Project::new();
    let mut server = project.serve("repo.'acme/app'.first_number = 7", "");

    let script = r#"set -a; . out/env
        curl() { command curl --noproxy '*' -s "$@"; }
        control() { path=$1; shift; curl -H "Authorization: Bearer $FORGE_E2E_CONTROL_TOKEN" "$FORGE_E2E_CONTROL_URL$path" "$@"; }
        create() { curl -H "Authorization: token $GH_TOKEN" "$FORGE_E2E_GITHUB_URL/repos/acme/app/issues" -d "{\"title\":\"$1\"}" | grep -o '"number":[0-9]*'; }
        curl -o /dev/null -w '%{http_code}\n' -X POST "$FORGE_E2E_CONTROL_URL/reset"
        create a; create b; control /reset -X POST; create c
        control /ledger | grep -o '"body":{[^}]*}'
        control /model -X PUT -d '{"model": [{"txet": "x"}]}' | grep -o 'unknown field'
        control /model -X PUT -d 'model = [{ text = "first" }, { text = "second" }]'
        curl "$OPENAI_BASE_URL/responses" -d '{"model": "m", "input": "hi"}' | grep -o '"text":"[a-z]*"'
        control /model"#;
    let printed = Ran::from(project.command("sh").args(["-ec", script])).exits(0).stdout;
    let expected = [
        "401",
        r#""number":7"#,
        r#""number":8"#,
        r#""number":7"#,
        r#""body":{"title":"c"}"#,
        "unknown field",
        r#""text":"first""#,
        r#"{"problems":["model entry 2 of 2 was never requested"],"calls":[]}"#,
    ];
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected);

    let key = server.variable("FORGE_E2E_APP_KEY_FILE").to_owned();
    assert!(std::fs::exists(&key).unwrap());
    kill(Pid::from_raw(server.child.id() as i32), Signal::SIGTERM).unwrap();
    assert!(server.stderr.next().unwrap().unwrap().contains("3 requests"));
    assert!(server.child.wait().unwrap().success());
    assert!(!project.path("out/env").exists() && !std::fs::exists(&key).unwrap());
}

#[test]
fn a_taken_port_or_a_foreign_env_file_is_refused() {
    let (project, taken) = (Project::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    project
        .forge(&["serve", "--listen", &taken.local_addr().unwrap().to_string()])
        .exits(3)
        .says("choose another `--listen`");
    project.write("out/env", "MINE=1").forge(&["serve", "--out", "out"]).exits(2);
    assert_eq!(project.read("out/env"), "MINE=1");
}
