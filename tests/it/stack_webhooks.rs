//! The stack's webhook listener, given deliveries that the stub would not send, or not in that order.

use ring::hmac;
use serde_json::{Value, json};

use crate::support::Project;

const URL: &str = "http://127.0.0.1:7444/webhooks/github";
const KEY: &str = "the test's key";
const STACK: &str = "include = ['@stack']\nvars.webhook_listen = '127.0.0.1:7444'\n";
const CTL: &str = r#""{{var.stack}}", "stack", "ctl", "--socket", "{{var.socket}}""#;
const END_OF_TURN: &str = "[[model]]\ntext = 'Done.'\n";

/// A leg whose first turn is idle, and whose server takes deliveries that are signed with `KEY`.
fn leg(parts: &[String]) -> String {
    format!("{STACK}dotenv.server.SERVER_FORGE_WEBHOOK_SECRET = {KEY:?}\n{END_OF_TURN}{}", parts.concat())
}

/// A step whose request must get an answer that, with its status appended, matches `answer`.
fn curl(arguments: &[&str], stdin: &str, answer: &str) -> String {
    let run = json!([&["curl", "-sS", "-w", "%{http_code}"], arguments].concat());
    format!("[[step]]\nrun = {run}\nstdin = {}\nexpect.stdout.'$regex' = '(?s)^{answer}$'\n", json!(stdin))
}

fn deliver(id: &str, event: &str, body: &str, answer: &str) -> String {
    let tag = hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, KEY.as_bytes()), body.as_bytes()));
    let signature = format!("X-Hub-Signature-256: sha256={tag}");
    let (id, event) = (format!("X-GitHub-Delivery: {id}"), format!("X-GitHub-Event: {event}"));
    curl(&[URL, "--data-binary", "@-", "-H", &signature, "-H", &id, "-H", &event], body, answer)
}

fn payload(action: &str, number: u32, title: &str, second: u32) -> Value {
    json!({
        "action": action,
        "issue": {
            "number": number, "title": title, "body": null, "state": "open", "user": null,
            "html_url": "https://forge.test/issue", "updated_at": format!("2020-01-01T00:00:{second:02}Z"),
        },
        "repository": { "full_name": "Acme/App" },
        "installation": { "id": 1 },
        "sender": { "login": "octo", "type": "User" },
    })
}

fn another_turn() -> String {
    format!(
        "{END_OF_TURN}[[step]]\nrun = [{CTL}, 'prompt', '{{{{session}}}}', 'Go on.']\n\
         [[step]]\nrun = [{CTL}, 'follow', '{{{{session}}}}']\n"
    )
}

fn read(number: u32, expected: &str) -> String {
    format!(
        "[[model]]\ntool = 'forge_get_issue'\nargs = {{ repo = 'acme/app', issue_number = {number} }}\n\
         [[expect.tool_result]]\ntool = 'forge_get_issue'\ncontent.'$contains' = {expected:?}\n"
    )
}

fn transition(number: u32, state: &str) -> String {
    format!(
        "[[model]]\ntool = 'forge_transition_issue_state'\n\
         args = {{ repo = 'ACME/app', issue_number = {number}, state = '{state}' }}\n"
    )
}

/// The mint, and then these methods and statuses on these issues.
fn ledger(requests: &[(&str, u32, u16)]) -> String {
    let requests = requests.iter().map(|(method, number, status)| {
        format!("[[expect.request]]\nmethod = '{method}'\npath.'$ends_with' = '/issues/{number}'\nstatus = {status}\n")
    });
    format!("[[expect.request]]\nactor = 'app:1001'\n{}", requests.collect::<String>())
}

fn issues(count: usize) -> String {
    "[[world.repo.'acme/app'.issue]]\ntitle = 'From the forge'\n".repeat(count)
}

#[test]
fn bad_and_unused_deliveries_are_answered_and_store_nothing() {
    let good = payload("opened", 1, "One", 0).to_string();
    let altered = |from: &str, to: &str, answer: &str| deliver("id", "issues", &good.replace(from, to), answer);
    let too_long = format!("Content-Length: {}", (25 << 20) + 1);
    let steps = [
        curl(&["http://127.0.0.1:7444/", "-d", "{}"], "", "webhooks go to /webhooks/github.404"),
        curl(&[URL], "", ".* only POST.405"),
        curl(&[URL, "-d", "not JSON"], "", "X-Hub-Signature-256 is missing.*401"),
        curl(&[URL, "-d", "not JSON", "-H", "X-Hub-Signature-256: sha256=00"], "", ".* does not match.*401"),
        curl(&[URL, "-X", "POST", "-H", &too_long], "", ".* over 25 MiB.413"),
        deliver("", "issues", &good, "X-GitHub-Delivery is missing.*400"),
        deliver(&"x".repeat(129), "issues", &good, ".* over 128 bytes.400"),
        deliver("id", "", &good, "X-GitHub-Event is missing.*400"),
        deliver("id", "issues", "not JSON", "the body is not the JSON of .*400"),
        deliver("id", "pull_request", &good, ".*missing field `pull_request`.400"),
        altered("2020-01-01", "soon", ".*`updated_at` is not a time.400"),
        altered("Acme/App", "Acme", ".*owner/name.400"),
        altered(r#""number":1"#, r#""number":-1"#, ".*expected u32.*400"),
        altered(r#""id":1"#, r#""id":2"#, "ignored: .* installation.200"),
        deliver("id", "ping", "{}", "ignored: .* no use .*200"),
        "[[expect.sql]]\nquery = 'SELECT id FROM forge_deliveries'\nrows = []\n".to_owned(),
    ];
    Project::new().run_leg(&leg(&steps)).exits(0);
}

#[test]
fn only_a_version_that_is_known_to_be_the_newest_is_served() {
    let hostile = "New'); DROP TABLE forge_issues; --";
    let deliveries = [
        ("issues", payload("opened", 1, "Old", 1)),
        ("issues", payload("edited", 1, hostile, 3)),
        ("issues", payload("edited", 1, "Late", 2)),
        ("issue_comment", payload("deleted", 1, hostile, 3)),
        ("issues", payload("edited", 2, "Either", 1)),
        ("issues", payload("edited", 2, "Or", 1)),
        ("issues", payload("edited", 3, "Either", 1)),
        ("issues", payload("edited", 3, "Or", 1)),
        ("issues", payload("edited", 3, "Settled", 2)),
        ("issues", payload("deleted", 4, "Gone", 1)),
        ("issues", payload("edited", 4, "Back", 2)),
        ("issues", payload("opened", 5, "A \0 cannot be stored", 1)),
    ];
    let steps =
        (0..).zip(deliveries).map(|(id, (event, body))| deliver(&format!("{id}"), event, &body.to_string(), "204"));
    let parts = [
        issues(5),
        steps.collect(),
        read(1, hostile),
        read(2, "From the forge"),
        read(3, "Settled"),
        read(4, "From the forge"),
        read(5, "From the forge"),
        another_turn(),
        ledger(&[("GET", 2, 200), ("GET", 4, 200), ("GET", 5, 200)]),
    ];
    Project::new().run_leg(&leg(&parts)).exits(0);
}

#[test]
fn an_agent_reads_its_own_write_without_its_webhook() {
    let opened =
        |number: u32| deliver(&number.to_string(), "issues", &payload("opened", number, "Old", 0).to_string(), "204");
    let parts = [
        issues(3),
        "[[fault]]\nmethod = 'PATCH'\nskip = 1\nstatus = 502\napplied = true\n".to_owned(),
        opened(1),
        opened(2),
        [1, 2, 3].map(|number| transition(number, "closed") + &read(number, r#"state="closed""#)).concat(),
        another_turn(),
        // The reply serves 1, the reply for 2 is lost, and no webhook has ever named 3.
        ledger(&[("PATCH", 1, 200), ("PATCH", 2, 502), ("GET", 2, 200), ("PATCH", 3, 200), ("GET", 3, 200)]),
    ];
    Project::new().run_leg(&leg(&parts)).exits(0);
}

#[test]
fn an_old_row_is_not_served_and_an_old_change_consumes_no_memo() {
    let mut closed = payload("closed", 1, "Old", 0);
    closed["sender"] = json!({ "login": "forge-app[bot]", "type": "Bot" });
    let parts = [
        issues(2),
        deliver("opened", "issues", &payload("opened", 2, "Old", 0).to_string(), "204"),
        "[[step]]\nrun = ['psql', '{{postgres.url}}', '-c',
            'UPDATE forge_issues SET stored_at_unix_ms = stored_at_unix_ms - 600001']\n"
            .to_owned(),
        transition(1, "closed"),
        read(2, "From the forge"),
        another_turn(),
        deliver("closed", "issues", &closed.to_string(), "204"),
        ledger(&[("PATCH", 1, 200), ("GET", 2, 200)]),
        "[[expect.sql]]\nquery = 'SELECT count(*) AS changes, count(agent_account_id) AS attributed \
         FROM forge_state_changes'\nrows = [{ changes = 1, attributed = 0 }]"
            .to_owned(),
    ];
    Project::new().run_leg(&leg(&parts)).exits(0);
}

#[test]
fn late_webhooks_find_the_memos_that_later_transitions_replaced() {
    let changes =
        [(1, "closed", "issues"), (1, "open", "issues"), (1, "closed", "issues"), (2, "closed", "pull_request")];
    let delivery = |event: &str, status: u16| format!("[[expect.delivery]]\nevent = '{event}'\nstatus = {status}\n");
    let parts = [
        issues(1),
        format!(
            "[[world.repo.'acme/app'.pull]]\ntitle = 'Two'\nhead = 'feature'\n\
             [world.app.primary.webhook]\nurl = '{URL}'\n"
        ),
        changes.map(|(number, state, _)| transition(number, state)).concat(),
        // The server refuses the stub's deliveries until it has the stub's key.
        another_turn(),
        r#"[[step]]
        run = ["sh", "-c", 'echo "SERVER_FORGE_WEBHOOK_SECRET=$FORGE_E2E_WEBHOOK_SECRET" >>"$0"', "{{dotenv.server}}"]
        "#
        .to_owned(),
        [3, 1, 4, 2].map(|number| format!("[[step]]\nredeliver = {number}\n")).concat(),
        changes.map(|(.., event)| delivery(event, 401)).concat(),
        ["issues", "issues", "pull_request", "issues"].map(|event| delivery(event, 204)).concat(),
        ledger(&changes.map(|(number, ..)| ("PATCH", number, 200))),
        r#"[[expect.sql]]
        query = """SELECT (SELECT count(agent_account_id) FROM forge_state_changes) AS attributed,
            (SELECT count(*) FROM forge_superseded_transitions) +
            (SELECT count(*) FROM forge_state_transitions WHERE consumed_at_unix_ms IS NULL) AS unconsumed"""
        rows = [{ attributed = 4, unconsumed = 0 }]"#
            .to_owned(),
    ];
    Project::new().run_leg(&leg(&parts)).exits(0);
}
