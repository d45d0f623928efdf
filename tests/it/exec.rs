//! `exec` passes everything through and says what happened.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::support::{BINARY, Project, Ran};

#[test]
fn status_input_and_variables_pass_through() {
    let project = Project::new();
    project.shell("exit 7").exits(7);
    project.shell("kill -TERM $$").exits(143);
    project.forge(&["exec", "no-such-program"]).exits(127).says("cannot start `no-such-program`");
    project.forge(&["exec", "--env", "NOT_SET", "true"]).exits(2).says("--env NOT_SET=VALUE");
    let script = r#"echo in | A=a C=c "$0" exec --env A --env B=b=1 -- sh -c 'cat; echo $A $B "[$C]"'"#;
    assert_eq!(Ran::from(project.command("sh").args(["-c", script, BINARY])).exits(0).stdout, "in\na b=1 []\n");
}

#[test]
fn a_signal_reaches_the_command() {
    let project = Project::new();
    let mut forge = project.command(BINARY);
    forge.args(["exec", "sh", "-c", "trap 'exit 9' TERM; echo ready; sleep 60 & wait"]);
    let mut child = forge.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(9));
}

#[test]
fn the_command_gets_the_terminal_and_gives_it_back() {
    let project = Project::new();
    let script = r#""$FORGE" exec -- bash --norc -ic 'test -t 0 && test -t 1 && /bin/echo on a terminal'
                    set -- $(cat /proc/$$/stat); [ "$5" = "$8" ] && echo in the foreground"#;
    let mut terminal = project.command("script");
    terminal.args(["-qec", script, "/dev/null"]).env("FORGE", BINARY).env("SHELL", "/bin/sh");
    Ran::from(&mut terminal).exits(0).says("on a terminal").says("in the foreground");
}

#[test]
fn the_summary_counts_each_kind_of_trouble() {
    let script = r#"get() { curl -so /dev/null -H "Authorization: token $GH_TOKEN" "https://api.github.com$1"; }
                    get '/user?x=1'; get /nowhere; get /repos/acme/app/pages; getent hosts telemetry.invalid || true"#;
    let ran = Project::new().shell(script).exits(0);
    assert_eq!(ran.stdout, "");
    ran.says("3 requests, 1 refused, 1 warning, 1 unmodelled, 1 blocked host")
        .says("refused: request 2 (GET /nowhere): 404");
}

#[test]
fn a_toolchain_in_the_real_home_works_from_a_fresh_one() {
    Project::new().shell("test \"$(ls -A ~)\" = .gitconfig; cargo --version").exits(0).says("cargo 1.");
}

#[test]
fn a_blocked_host_is_red_unless_the_leg_lists_it() {
    let project = Project::new();
    let leg = "step = [{ run = ['getent', 'hosts', 'a.telemetry.invalid'], expect.exit_code = 2 }]";
    project.run_leg(leg).exits(1).says("something tried to reach a.telemetry.invalid");
    project.run_leg(&format!("allow_blocked_hosts = ['*.telemetry.invalid']\n{leg}")).exits(0);
    assert_eq!(project.result("leg")["blocked_hosts"], serde_json::json!(["a.telemetry.invalid"]));
}
