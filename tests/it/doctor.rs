//! `doctor`, and `run` on a host that is broken.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::support::{BINARY, Project, Ran};

#[test]
fn this_host_passes_for_each_user() {
    let project = Project::new();
    for (uid, mut forge) in project.as_each_user() {
        let ran = Ran::from(forge.arg("doctor"))
            .exits(0)
            .says("ok    OCI runtime")
            .says("ok    PostgreSQL")
            .says("ok    git");
        match uid {
            65534 => drop(ran.says("ok    subordinate ids: mapped")),
            4321 => drop(ran.says("lacks subordinate ids").says("usermod --add-subuids")),
            _ => {}
        }
    }
}

#[test]
fn a_tool_that_is_there_but_broken_gets_the_same_message_from_run() {
    for variable in ["FORGE_E2E_PODMAN", "FORGE_E2E_CRUN", "FORGE_E2E_POSTGRES"] {
        let project = Project::new();
        project.write(
            "broken",
            "#!/bin/sh\n[ \"$1\" = --version ] && echo broken 1.0 && exit\necho out of order >&2; exit 1",
        );
        fs::set_permissions(project.path("broken"), fs::Permissions::from_mode(0o755)).unwrap();
        let forge = |command: &str| {
            Ran::from(project.command(BINARY).arg(command).env(variable, project.path("broken"))).exits(3)
        };
        let run = forge("run").says(&format!("set {variable} to its path"));
        let (problem, fix) = run.stderr.trim_start_matches("forge-e2e: ").split_once("\n").unwrap();
        forge("doctor").says(problem).says(fix);
    }
}
