//! A user's own images, as steps and services.

use crate::support::{Project, Ran, files_under};

#[test]
fn oci_and_docker_archives_run_and_see_the_real_host_names() {
    let project = Project::new();
    let save = r#"image.curl.binary = "/usr/bin/curl"
        step = [{ podman = true, run = ["podman", "save", "--format=docker-archive", "-o", "docker.tar", "{{image.curl}}"], expect.exit_code = 0 }]"#;
    project.run_leg(save).exits(0);
    project.forge(&["image", "--binary", "/usr/bin/tail", "--out", "oci.tar"]).exits(0);
    project.write("mounted.txt", "mounted text\n");
    let leg = r#"
        image.curl.archive = "docker.tar"
        image.tail.archive = "oci.tar"
        allow_blocked_hosts = ["elsewhere.invalid"]
        [[service]]
        image = "tail"
        mounts = { "/in.txt" = "mounted.txt" }
        run = ["-f", "/in.txt"]
        ready.log = "mounted text"
        [[step]]
        image = "curl"
        standard_env = true
        run = ["-sS", "-H", "Authorization: token {{token.octo}}", "https://api.github.com/user"]
        [[step]]
        image = "curl"
        run = ["-s", "https://elsewhere.invalid"]
        expect.exit_code = 6
        [[expect.request]]
        host = "api.github.com"
        actor = "user:octo""#;
    project.write("leg.toml", leg);
    for (uid, mut forge) in project.as_each_user() {
        Ran::from(forge.args(["run", "leg.toml", "--out", &format!("out-{uid}")])).exits(0);
        let result: serde_json::Value =
            serde_json::from_str(&project.read(&format!("out-{uid}/leg/result.json"))).unwrap();
        assert_eq!(result["blocked_hosts"], serde_json::json!(["elsewhere.invalid"]));
    }
}

#[test]
fn a_file_that_is_no_image_is_named() {
    let project = Project::new();
    project.write("notes.tar", "text");
    project
        .run_leg("image.x.archive = 'notes.tar'\nstep = [{ image = 'x' }]")
        .exits(1)
        .says("notes.tar as an OCI or Docker archive");
}

#[test]
fn clean_removes_an_image_whose_files_belong_to_other_ids() {
    let project = Project::new();
    let leg = |run: &str| {
        format!(
            "image.x.binary = '/usr/bin/true'\nstep = [{{ podman = true, run = ['sh', '-c', '{run}'], expect.exit_code = 0 }}]"
        )
    };
    // Only an id range makes this possible, and without one there is no such image either.
    project.write(
        "leg.toml",
        leg("chown -R 7:7 /run/forge-e2e/podman/images-0/*/*/diff/ || test $(wc -l </proc/self/uid_map) = 1"),
    );
    for ((uid, mut run), (_, mut clean)) in project.as_each_user().into_iter().zip(project.as_each_user()) {
        let cache = project.path(&format!("cache-{uid}"));
        Ran::from(run.env("FORGE_E2E_CACHE", &cache).args(["run", "leg.toml", "--out", &format!("out-{uid}")]))
            .exits(0);
        Ran::from(clean.env("FORGE_E2E_CACHE", &cache).arg("clean")).exits(0).says("removed 1 folder");
        assert_eq!(files_under(&cache), [""; 0].map(std::path::PathBuf::from));
    }
}
