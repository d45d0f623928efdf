//! When a part of a run breaks down, the run ends at once and says which.

use crate::support::{BINARY, FILE_AN_ISSUE, Project, Ran};

/// Kills the oldest process of the seal whose command line matches, once the forge has the agent's request.
const KILLER: &str = r#"
echo armed
grep -q /issues <(tail -n +1 -f "$1/ledger.jsonl")
for id in $(ls /proc | sort -n); do
    if tr '\0' ' ' 2>/dev/null </proc/$id/cmdline | grep -q "$VICTIM"; then kill -KILL $id; break; fi
done
exec sleep 600
"#;

#[test]
fn a_part_that_is_killed_in_the_middle_of_a_turn_is_named() {
    let project = Project::new();
    project.write("killer.sh", KILLER);
    for (victim, complaint) in [
        ("postgres -D", "postgres exited with 137"),
        ("postgres: walwriter", "postgres exited with 1"),
        ("stack server", "(server) exited with 137"),
        ("stack runner", "(runner) exited with 137"),
        ("^/bin/main stack agent", "exited unasked"),
    ] {
        let leg = format!(
            r#"include = ["@stack"]
            model = [{{ tool = "forge_create_issue", args = {{ repo = "acme/app", title = "t" }} }}]
            fault = [{{ path = "/repos/*/*/issues", delay = "1h" }}]
            expect.request = [{{}}, {{}}]
            [[service]]
            after = "start a session"
            podman = true
            run = ["bash", "killer.sh", "{{{{run.out}}}}"]
            standard_env = true
            env.VICTIM = "{victim}"
            ready.log = "armed"
            "#
        );
        project.run_leg(&leg).exits(1);
        let first = project.result("leg")["failures"][0].to_string();
        assert!(first.contains(complaint), "{victim}: {first}");
    }
}

#[test]
fn a_command_whose_report_the_hub_cannot_take_fails_at_once() {
    let leg = r#"include = ["@stack"]
        expect.request = []
        [[service]]
        after = "create the agent"
        standard_env = true
        run = ["sh", "-c", "psql {{postgres.url}} -c 'ALTER TABLE runners RENAME TO gone' && exec sleep 600"]
        ready.log = "ALTER TABLE"
    "#;
    Project::new().run_leg(leg).exits(1).says("(runner) exited with 1").says("cannot acknowledge a command");
}

#[test]
fn a_hung_step_is_red_at_its_deadline_even_if_it_ignores_signals() {
    let step = "[[step]]\nrun = ['sh', '-c', 'trap \"\" TERM INT; sleep 600 & wait']\n";
    let project = Project::new();
    project.run_leg(&format!("{step}timeout = '100ms'")).exits(1).says("timed out after 100ms, waiting for step 1");
}

#[test]
fn a_full_or_read_only_disk_is_named() {
    let project = Project::new();
    let fill = "[[step]]\nrun = ['sh', '-c', 'cat /dev/zero >disk/filler; true']\n";
    project.write("leg.toml", format!("expect.request = [{{}}]\n{fill}{FILE_AN_ISSUE}")).write("disk/kept", "");
    let fill_then_ask = "exec --out disk -- sh -c 'cat /dev/zero >disk/filler; curl -s https://api.github.com; true'";
    for (options, arguments, code, complaint) in [
        ("size=64k", "run leg.toml --out disk", 2, "No space left on device"),
        ("size=64k", fill_then_ask, 0, "No space left on device"),
        ("ro", "run leg.toml --out disk", 2, "choose another `--out`"),
        ("ro", "serve --out disk", 2, "choose another `--out`"),
    ] {
        let script = format!("mount -t tmpfs -o {options} none disk; exec \"$0\" {arguments}");
        let mut command = project.command("unshare");
        let ran = Ran::from(command.args(["--map-root-user", "--mount", "sh", "-ec", &script, BINARY])).exits(code);
        assert!(
            ran.stderr.contains(complaint) && ran.stderr.contains("disk") && !ran.stdout.contains("green"),
            "{ran:?}"
        );
    }
}

#[test]
fn out_keeps_the_files_that_are_not_ours() {
    let project = Project::new();
    let mine = ["out/result.json", "out/leg/step.log", "out/leg/deep/ledger.jsonl", "out/other/result.json"];
    mine.iter().for_each(|name| _ = project.write(name, "mine"));
    project.write("leg.toml", format!("expect.request = [{{}}]\n{FILE_AN_ISSUE}"));
    project.forge(&["run", "leg.toml", "--out", "out"]).exits(0);
    project.forge(&["exec", "--out", "out", "true"]).exits(0);
    assert_eq!(mine.map(|name| project.read(name)), ["mine"; 4]);
}

#[test]
fn a_file_that_has_one_of_our_names_is_not_replaced() {
    for (name, arguments) in [
        ("out/model.jsonl", "exec --out out true"),
        ("out/leg/result.json", "run leg.toml --out out"),
        ("out/leg/postgres.log", "run leg.toml --out out"),
        ("out/report.html", "run leg.toml --out out"),
        ("pom.xml", "run leg.toml --junit pom.xml"),
        ("notes", "image --binary /usr/bin/true --out notes"),
    ] {
        let project = Project::new();
        project.write(name, "mine").write("leg.toml", FILE_AN_ISSUE);
        project
            .forge(&arguments.split(' ').collect::<Vec<_>>())
            .exits(2)
            .says(&format!("{name}: this is not forge-e2e's"));
        assert_eq!(project.read(name), "mine");
    }
}

#[test]
fn no_green_outlives_a_leg_that_no_longer_loads() {
    let project = Project::new();
    let run =
        |leg: &str| project.write("...toml", leg).forge(&["run", "./...toml", "--out", "out", "--junit", "j.xml"]);
    let verdicts = || ["out/.._/result.json", "out/report.html", "j.xml"].map(|name| project.path(name).exists());
    run(&format!("expect.request = [{{}}]\n{FILE_AN_ISSUE}")).exits(0);
    assert_eq!(verdicts(), [true; 3]);
    run("bad =").exits(2);
    assert_eq!(verdicts(), [false; 3]);
}

#[test]
fn a_disk_that_was_full_for_a_moment_leaves_whole_lines() {
    let ask = "for _ in 1 2 3 4; do curl -s -H \"Authorization: token $GH_TOKEN\" https://api.github.com/user; done >/dev/null";
    let project = Project::new();
    project
        .write("fill.sh", format!("{ask}\ncat /dev/zero >disk/filler\n{ask}\nrm disk/filler\n{ask}"))
        .write("disk/kept", "");
    let script = "mount -t tmpfs -o size=64k none disk; \"$0\" exec --out disk sh fill.sh; cp disk/ledger.jsonl .";
    let mut command = project.command("unshare");
    let ran = Ran::from(command.args(["--map-root-user", "--mount", "sh", "-ec", script, BINARY]));
    ran.exits(0).says("ledger.jsonl: No space left on device");
    assert!((8..12).contains(&project.lines("ledger.jsonl").len()));
}
