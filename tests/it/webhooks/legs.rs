//! Steps and expectations about webhooks, and the control API's share.

use serde_json::json;

use crate::support::Project;

/// Answers first and comments after, as GitHub advises. A title of "Fail" gets a 500.
const BOT: &str = r#"
import json, os, urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

class Bot(BaseHTTPRequestHandler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(500 if event.get("issue", {}).get("title") == "Fail" else 202)
        self.send_header("Content-Length", "0")
        self.end_headers()
        if event.get("action") == "opened":
            headers = {"Authorization": "token " + os.environ["GH_TOKEN"]}
            urllib.request.urlopen(urllib.request.Request(event["issue"]["comments_url"], b'{"body":"Hi"}', headers))

server = HTTPServer(("127.0.0.1", 3000), Bot)
print("listening", flush=True)
server.serve_forever()
"#;

const SETUP: &str = r#"
world.app.primary.webhook = { url = "http://localhost:3000", events = ["issues", "push"] }
service = [{ run = ["/usr/bin/python3", "bot.py"], standard_env = true, ready.log = "listening" }]
"#;

fn with_bot() -> Project {
    let project = Project::new();
    project.write("bot.py", BOT);
    project
}

fn open(title: &str) -> String {
    format!("[[step]]\nact = {{ method = 'POST', path = '/repos/acme/app/issues', body.title = '{title}' }}\n")
}

#[test]
fn a_leg_acts_as_a_user_waits_for_the_bot_and_redelivers() {
    let project = with_bot();
    let leg = format!(
        r#"{SETUP}{}capture.number = '"number":(\d+)'
        [[step]]
        wait_for = {{ path = "/repos/acme/app/issues/{{{{number}}}}/comments" }}
        expect.stdout."$contains" = '"seq":1'
        [[step]]
        redeliver = 1
        [[step]]
        wait_for = {{ method = "POST" }}
        expect.stdout."$contains" = '"seq":2'
        [expect]
        request = [{{ body.body = "Hi" }}, {{ body.body = "Hi" }}]
        delivery = [
            {{ event = "issues", action = "opened", redelivery = false, payload.issue.title = "Hello" }},
            {{ app = 1001, redelivery = true, status = 202 }},
        ]"#,
        open("Hello")
    );
    project.run_leg(&leg).exits(0);
    let sent = project.lines("forge-e2e.out/leg/deliveries.jsonl");
    assert_eq!((&sent[0]["guid"], &sent[0]["payload"]), (&sent[1]["guid"], &sent[1]["payload"]));
    assert!(project.read("forge-e2e.out/report.html").contains("delivery 2 (issues.opened)"));

    for (from, to, complaint) in [
        ("title = \"Hello\"", "title = \"Bye\"", "delivery 1 (issues.opened): `payload.issue.title` is \"Hello\""),
        ("{ app = 1001, redelivery = true, status = 202 },", "", "delivery 2 (issues.opened) was not expected"),
        ("status = 202 },", "status = 202 }, {},", "delivery 3 was never sent"),
        ("redeliver = 1", "redeliver = 2", "there is no delivery 2; 1 have been sent"),
        ("{ method = \"POST\" }", "{ method = \"PUT\" }\ntimeout = '50ms'", "waiting for step 4 to see PUT"),
        ("body.title = 'Hello'", "body.title = ''", "the forge answered 422"),
    ] {
        project.run_leg(&leg.replace(from, to)).exits(1).says(complaint);
    }
}

#[test]
fn a_delivery_that_fails_ends_the_leg_unless_that_is_expected() {
    let (project, never) = (with_bot(), "[[step]]\nwait_for.method = 'PUT'\n[expect]\nrequest = []");
    let ran = project.run_leg(&format!("{SETUP}{}{never}", open("Fail"))).exits(1);
    ran.says("delivery 1 (issues.opened) was answered 500");
    let elsewhere = SETUP.replace(":3000", ":3001");
    project
        .run_leg(&format!("{elsewhere}{}{never}", open("A")))
        .exits(1)
        .says("cannot connect to http://localhost:3001");
    project.run_leg(&format!("{elsewhere}{}[[expect.delivery]]\nstatus = 0", open("A"))).exits(0);
    let ran = project.run_leg(&format!("{SETUP}{}{never}\ndelivery = [{{ status = 202 }}]", open("Fail"))).exits(1);
    ran.says("delivery 1 (issues.opened) was answered 500");
}

#[test]
fn what_a_bot_does_after_it_has_answered_is_judged_too() {
    let project = with_bot();
    project.write(
        "bot.py",
        BOT.replace("            headers =", "            __import__('time').sleep(0.2)\n            headers ="),
    );
    let leg = format!("quiet = '3s'\n{SETUP}{}[expect]\nrequest = []", open("A"));
    project.run_leg(&leg).exits(1).says("POST /repos/acme/app/issues/1/comments");
}

#[test]
fn a_bot_that_waits_for_a_delayed_reply_is_not_quiet() {
    let project = with_bot();
    project.write("bot.py", BOT.replace("            urllib", "            for _ in 1, 2: urllib"));
    let steps = open("A") + "[[step]]\nwait_for.method = 'POST'";
    let leg = format!("fault = [{{ delay = '2s' }}]\nexpect.request = [{{}}]\n{SETUP}{steps}");
    project.run_leg(&leg).exits(1).says("request 2 (POST");
}

#[test]
fn a_wait_in_vain_shows_what_came_near() {
    let wait = "[[step]]\nwait_for.method = 'POST'\n[[step]]\nwait_for = { method = 'POST' }\ntimeout = '50ms'";
    let ran = with_bot().run_leg(&format!("{SETUP}{}{wait}", open("A"))).exits(1);
    ran.says("request 1 ended an earlier wait").says("the last webhook was delivery 1 (issues.opened), answered 202");
}

#[test]
fn a_git_push_is_announced_but_not_a_heap_of_tags() {
    let project = with_bot();
    let script = "cd {{run.scratch}}; git clone https://github.com/acme/app .; git switch -c fix
        git mv README.md a; git commit -m Move; echo b >>a; git commit -am Edit; git push origin fix
        git tag -am One v1; git push --tags; for n in 2 3 4 5; do git tag v$n; done; git push --tags";
    project.write("leg.toml", format!("{SETUP}[[step]]\nrun = ['sh', '-ec', '''{script}''']"));
    project.forge(&["run", "--update", "leg.toml"]).exits(0);
    let [branch, tag] = &project.lines("forge-e2e.out/leg/deliveries.jsonl")[..] else { panic!("not two deliveries") };
    let files = |commit: &serde_json::Value| json!([commit["added"], commit["removed"], commit["modified"]]);
    let commits = branch["payload"]["commits"].as_array().unwrap();
    assert_eq!(
        commits.iter().map(files).collect::<Vec<_>>(),
        [json!([["a"], ["README.md"], []]), json!([[], [], ["a"]])]
    );
    assert_eq!(
        (&tag["payload"]["ref"], &tag["payload"]["head_commit"]["id"]),
        (&json!("refs/tags/v1"), &commits[1]["id"])
    );
}

#[test]
fn a_mistake_in_a_leg_is_named_before_it_runs() {
    let project = Project::new();
    for (leg, complaint) in [
        ("step = [{ redeliver = 1 }]", "no App has a webhook"),
        ("step = [{ run = ['true'], wait_for = {} }]", "a step with `wait_for` cannot have `run`"),
        ("step = [{ act = { user = 'otco', method = 'GET', path = '/user' } }]", "`octo`"),
        ("step = [{ act = { method = 'GET', path = 'user' } }]", "a path starts with `/`"),
        ("step = [{ wait_for.path = '{{nope}}' }]", "no value is named `nope`"),
        ("world.app.primary.webhook = { url = 'http://a', events = ['issue'] }", "`issues`"),
        (
            "[world.app.primary]\npermissions.contents = 'none'\nwebhook = { url = 'http://a', events = ['push'] }",
            "`contents`",
        ),
    ] {
        project.run_leg(leg).exits(2).says(complaint).says("leg.toml:");
    }
    project.write("world.toml", "app.primary.webhook.url = 'http://bot.invalid'");
    project.forge(&["serve", "--world", "world.toml"]).exits(2).says("--allow-webhook-host bot.invalid");
    // Past the check on the world, it stops at the next fault.
    project.write("out/env", "MINE=1");
    let allowed = ["serve", "--world", "world.toml", "--allow-webhook-host", "bot.invalid", "--out", "out"];
    project.forge(&allowed).exits(2).says("this is not forge-e2e's");
}

#[test]
fn the_control_api_lists_and_repeats_deliveries() {
    let project = Project::new();
    project.write("world.toml", "app.reviewer.webhook.url = 'http://127.0.0.1:3000'");
    let script = r#"control() { path=$1; shift; curl -s -H "Authorization: Bearer $FORGE_E2E_CONTROL_TOKEN" "$FORGE_E2E_CONTROL_URL$path" "$@"; }
        curl -so /dev/null -H "Authorization: token $GH_TOKEN" https://api.github.com/repos/acme/app/issues -d '{"title":"A"}'
        control /deliveries/1/attempts -X POST
        control /deliveries | grep -o '"redelivery":[a-z]*'
        control /reset -X POST; control /deliveries
        control /deliveries/1/attempts -X POST | grep -q 'before the last reset'"#;
    let ran = project.forge(&["exec", "--world", "world.toml", "--", "sh", "-ec", script]).exits(0);
    assert_eq!(ran.stdout, "\"redelivery\":false\n\"redelivery\":true\n[]");
    ran.says("webhook: delivery 2 (issues.opened) got no answer");
}
