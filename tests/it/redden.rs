//! `redden`, on a project that is not ours. `scripts/mutations` runs it on the stack.

use crate::support::{FILE_AN_ISSUE, Project};

const ROUTE: &str = "[[expect.request]]\nmethod = 'POST'\npath = '/repos/acme/app/issues'\nactor = 'user:octo'\n";

#[test]
fn every_bundled_leg_has_no_survivor() {
    let project = Project::new();
    let legs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/legs")).unwrap();
    let names = legs.map(|entry| entry.unwrap().path().file_stem().unwrap().display().to_string());
    for name in names.filter(|name| name != "stack") {
        project.forge(&["redden", &format!("@{name}")]).exits(0).says(" 0 survived");
    }
}

#[test]
fn a_survivor_is_named_with_a_line_that_catches_it() {
    let project = Project::new();
    project.write("leg.toml", format!("{FILE_AN_ISSUE}{ROUTE}"));
    let ran = project.forge(&["redden", "leg.toml"]).exits(1);
    let ran = ran.says("request 1: nothing would notice if `labels` were dropped").says("if `title` were changed");
    let line = ran.stdout.lines().find_map(|line| line.strip_prefix("  add to the request at leg.toml:4: ")).unwrap();
    project.write("leg.toml", format!("{FILE_AN_ISSUE}{ROUTE}{line}"));
    project.forge(&["redden", "leg.toml"]).exits(0).says("10 caught, 0 survived, 0 waived");

    project.write("leg.toml", format!("{FILE_AN_ISSUE}{ROUTE}body.'$partial'.title = 'Flaky'"));
    project.forge(&["redden", "leg.toml"]).exits(1).says(r#"add to the `$partial` at leg.toml:8: labels = ["bug"]"#);
}

#[test]
fn what_a_leg_leaves_open_on_purpose_is_waived() {
    let project = Project::new();
    let request =
        |labels: &str, more: &str| format!("{ROUTE}body = {{ title.'$any' = true, labels = {labels} }}\n{more}\n");
    let steps = FILE_AN_ISSUE.to_owned() + &FILE_AN_ISSUE.replace("bug", "ci");
    project.write(
        "leg.toml",
        steps.clone() + &request("['bug']", "unordered = 'x'") + &request("['ci']", "unordered = 'x'"),
    );
    let ran = project.forge(&["redden", "leg.toml"]).exits(0).says("0 survived, 3 waived");
    ran.says("request 1: the leg would pass if it were swapped with request 2")
        .says("would pass if `title` were changed");

    project.write("leg.toml", steps + ROUTE + ROUTE);
    project.forge(&["redden", "leg.toml"]).exits(1).says("nothing would notice if it were swapped with request 2");
}

#[test]
fn a_red_leg_proves_nothing() {
    let project = Project::new();
    project.write("leg.toml", format!("expect.request = []\n{FILE_AN_ISSUE}"));
    project.forge(&["redden", "leg.toml"]).exits(1).says("must be green");
}

#[test]
fn source_mutations_are_caught_missed_or_errors_and_leave_the_project_alone() {
    let project = Project::new();
    let bot = "title=Flaky\nlabel=bug\nunused=1\n\
               curl -s https://api.github.com/repos/acme/app/issues -H \"Authorization: token $GH_TOKEN\" \\\n\
               -d \"{\\\"title\\\":\\\"$title\\\",\\\"labels\\\":[\\\"$label\\\"]}\"\n";
    project.write("src/bot.sh", bot).write("Makefile", "bot: src/bot.sh\n\tsh -n $< && cp $< $@\n");
    project.write(
        "leg.toml",
        format!("[[step]]\nrun = ['sh', 'bot']\n{ROUTE}body = {{ title = 'Flaky', labels = ['bug'] }}"),
    );
    let mutation = |name: &str, find: &str, replace: &str, expect: &str| {
        format!(
            "[[mutation]]\nname = '{name}'\nfile = 'src/bot.sh'\nfind = '{find}'\nreplace = '{replace}'\nexpect = '{expect}'\n"
        )
    };
    let redden = |mutations: &[String]| {
        project.write("mutations.toml", format!("build = ['make']\n{}", mutations.concat()));
        project.forge(&["redden", "leg.toml", "--mutations", "mutations.toml"])
    };
    let (title, label) =
        (mutation("title", "=Flaky", "=Flake", "body.title"), mutation("label", "=bug", "=bag", "body.labels"));
    redden(&[title.clone(), label]).exits(0).says("`body.labels.0` is \"bag\"").says("2 of 2 mutations caught");
    redden(&[title, mutation("idle", "unused=1", "unused=2", "")]).exits(1).says("survived idle");
    redden(&[mutation("other", "=bug", "=bag", "body.title")]).exits(1).says("missed   other");
    redden(&[mutation("broken", "unused=1", "if", "")]).exits(2).says("it does not build");
    redden(&[mutation("stale", "gone", "x", "")])
        .exits(2)
        .says("mutations.toml:5: this text is no longer in src/bot.sh");
    assert_eq!(project.read("src/bot.sh"), bot);
    assert!(!project.path("bot").exists());
}

#[test]
fn links_never_lead_a_mutant_or_a_deletion_into_the_project() {
    let project = Project::new();
    project.write("deps/kept", "dependency").write("gen/.keep", "").write("say.sh", "cat deps/kept; echo ' ok'");
    std::os::unix::fs::symlink(project.path("gen"), project.path("absolute")).unwrap();
    project.write("leg.toml", "step = [{ run = ['sh', 'absolute/built'], expect.stdout = 'dependency ok' }]");
    let redden = |link: &str, replace: &str| {
        let mutation =
            format!("mutation = [{{ name = 'm', file = './say.sh', find = ' ok', replace = \"{replace}\" }}]");
        project.write("m.toml", format!("build = ['cp', 'say.sh', 'absolute/built']\nlink = ['{link}']\n{mutation}"));
        project.forge(&["redden", "leg.toml", "--mutations", "m.toml"])
    };
    redden("deps", "no").exits(0);
    redden("deps/", "no").exits(0);
    redden(".", "no").exits(2);
    redden("deps", "'(").exits(2).says("broke down before any request");
    assert!(project.path("deps/kept").exists() && !project.path("gen/built").exists());
}
