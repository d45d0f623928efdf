//! The same inputs give the same image and the same digest.

use std::{collections::BTreeSet, fs};

use crate::support::{BINARY, FILE_AN_ISSUE, Project, Ran};

#[test]
fn the_image_is_the_same_whatever_the_time_umask_user_or_directory() {
    let project = Project::new();
    project.forge(&["image", "--out", "first.tar"]).exits(0).says("sha256:");
    let script = "umask 077; mkdir moved; cp \"$0\" moved/other; touch -d 2001-02-03 moved/other; cd moved; ./other image --out ../moved.tar";
    Ran::from(project.command("sh").args(["-ec", script, BINARY]).env("TZ", "Asia/Tokyo")).exits(0);
    let mut archives = vec!["moved.tar".to_owned()];
    for (uid, mut forge) in project.as_each_user() {
        archives.push(format!("{uid}.tar"));
        Ran::from(forge.args(["image", "--out", &format!("{uid}.tar")])).exits(0);
    }
    let first = fs::read(project.path("first.tar")).unwrap();
    for archive in archives {
        assert!(fs::read(project.path(&archive)).unwrap() == first, "{archive} differs");
    }
}

#[test]
fn a_binary_whose_loader_and_libraries_live_in_a_store_runs_from_its_image() {
    let project = Project::new();
    project.write("greet.c", r#"const char *greeting(void) { return "hello from the store"; }"#);
    project.write(
        "main.c",
        "#include <stdio.h>\nconst char *greeting(void);\nint main(void) { return puts(greeting()) < 0; }",
    );
    let store = tempfile::tempdir().unwrap();
    let build = r#"
        libc=$0/aaaa-glibc/lib greet=$0/bbbb-greet/lib
        mkdir -p "$libc" "$greet"
        cp -L "$(ldd /bin/sh | grep -o '/[^ ]*ld-linux[^ ]*')" "$libc/ld.so"
        cp -L "$(cc -print-file-name=libc.so.6)" "$libc"
        cc -shared -fPIC greet.c -o "$greet/libgreet.so"
        cc main.c -o main -L"$greet" -lgreet -Wl,--dynamic-linker="$libc/ld.so",--enable-new-dtags,-rpath,"$greet:$libc""#;
    Ran::from(project.command("sh").args(["-ec", build]).arg(store.path())).exits(0);
    project.forge(&["image", "--binary", "main", "--out", "main.tar"]).exits(0);
    drop(store);
    project
        .run_leg("image.c.archive = 'main.tar'\nstep = [{ image = 'c', expect.stdout = 'hello from the store' }]")
        .exits(0);
}

#[test]
fn twenty_runs_across_users_zones_and_parallel_load_give_one_digest() {
    let project = Project::new();
    let zones = ["UTC", "Asia/Kolkata", "America/St_Johns", "Pacific/Kiritimati"];
    let mut digests = BTreeSet::new();
    let mut runs = std::iter::repeat_with(|| project.as_each_user()).flatten().take(20).enumerate().peekable();
    while runs.peek().is_some() {
        let batch: Vec<_> = runs.by_ref().take(zones.len()).collect();
        std::thread::scope(|scope| {
            for ((number, (_, mut forge)), zone) in batch.into_iter().zip(zones) {
                forge.args(["run", "@github", "--out", &format!("out-{number}")]).env("TZ", zone);
                scope.spawn(move || Ran::from(&mut forge).exits(0));
            }
        });
    }
    for number in 0..20 {
        let result: serde_json::Value =
            serde_json::from_str(&project.read(&format!("out-{number}/github/result.json"))).unwrap();
        digests.insert(result["ledger_digest"].to_string());
    }
    assert_eq!(digests.len(), 1, "{digests:?}");
}

#[test]
fn a_changed_payload_changes_the_digest_and_repeat_shows_where() {
    let project = Project::new();
    let leg = format!("{FILE_AN_ISSUE}[[expect.request]]\nmethod = 'POST'");
    project.write("a.toml", &leg).write("b.toml", leg.replace("Flaky", "Flakey"));
    project.forge(&["run", "a.toml", "b.toml", "--repeat", "3"]).exits(0);
    assert_ne!(project.result("a")["ledger_digest"], project.result("b")["ledger_digest"]);

    project.write("c.toml", leg.replace("Flaky", "'$(echo >>runs; wc -l <runs)'"));
    let ran = project.forge(&["run", "c.toml", "--repeat", "3"]).exits(1);
    ran.says(r#"run 2 differs from run 1 at request 1: `body.title` is "2"; expected "1""#);
}

#[test]
fn provenance_names_each_tool_and_pinning_refuses_the_hosts() {
    let project = Project::new();
    project.forge(&["run", "@github"]).exits(0);
    let provenance = &project.result("github")["provenance"];
    let digest = project.forge(&["image", "--out", "agent.tar"]).exits(0).stdout;
    assert_eq!(provenance["images"]["agent"], digest.trim());
    for tool in ["forge-e2e", "podman", "crun", "postgres", "git"] {
        let record = &provenance["tools"][tool];
        let printed = Ran::from(project.command(record["path"].as_str().unwrap()).arg("--version"));
        printed.says(record["version"].as_str().unwrap());
    }
    project.forge(&["run", "--require-pinned"]).exits(3).says("outside the Nix store").says("forge-e2e (");
}
