//! Past each limit the stub refuses and goes on serving, in a process whose memory is capped.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::json;

use crate::{
    github::client::Client,
    support::{Project, Ran, Server},
};

const ISSUES: &str = "/repos/acme/app/issues";
/// One gibibyte of heap and stacks, and descriptors for the most connections.
const CAP: &str = "ulimit -d 1048576 -n 4096";
/// What a code generator asks, with types unwrapped nine times.
const INTROSPECTION: &str = "{ __schema { types { kind name description ...Members } directives { name args { ...Input } } } }
    fragment Members on __Type { enumValues { name description isDeprecated deprecationReason } inputFields { ...Input }
        fields { name description isDeprecated deprecationReason args { ...Input } type { ...Nine } }
        interfaces { ...Nine } possibleTypes { ...Nine } }
    fragment Input on __InputValue { name description defaultValue type { ...Nine } }
    fragment Nine on __Type { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name
        ofType { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } } } } } } }";

async fn answer(request: reqwest::RequestBuilder) -> String {
    let response = request.send().await.unwrap();
    format!("{} {}", response.status().as_u16(), response.text().await.unwrap())
}

#[track_caller]
fn holds(answer: &str, status: u16, text: &str) {
    let head = answer.trim_start_matches("HTTP/1.1 ");
    assert!(head.starts_with(&status.to_string()) && answer.contains(text), "no {status} {text:?} in {answer:.300}");
}

/// A connection to the model's port, which has the same front without TLS.
fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.variable("ANTHROPIC_BASE_URL").trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

fn until_closed(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[tokio::test]
async fn a_request_that_is_too_large_or_deep_is_refused_and_recorded() {
    let project = Project::new();
    let server = project.serve("", CAP);
    let client = Client::of(&server);
    let post = |body: String| client.request("POST", ISSUES).body(body);
    let nested = |depth| format!(r#"{{"title":"t","x":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
    let headers = |count| (0..count).fold(client.request("GET", ISSUES), |get, n| get.header(format!("x-{n}"), "1"));
    let cases = [
        (post(" ".repeat((32 << 20) + 1)), 413, "32 MiB"),
        (post(format!("[{}0]", "0,".repeat(15 << 20))), 413, "500,000 values"),
        (post(nested(100)), 400, "Problems parsing JSON"),
        (post(nested(1_000_000)), 400, "Problems parsing JSON"),
        (post(nested(99)), 201, ""),
        (post(json!({ "title": "t", "body": "\\\"[,".repeat(10_000) }).to_string()), 201, ""),
        (headers(90), 200, ""),
        (headers(101), 431, ""),
        (client.request("GET", ISSUES), 200, ""),
    ];
    let statuses: Vec<_> = cases.iter().map(|(_, status, _)| json!(status)).collect();
    for (request, status, text) in cases {
        holds(&answer(request).await, status, text);
    }
    // The 431 is recorded after it is sent, so it may be behind the next request.
    let mut recorded: Vec<_> = project.lines("out/ledger.jsonl").iter().map(|line| line["status"].clone()).collect();
    recorded.truncate(7);
    assert_eq!(recorded, statuses[..7]);
    let endless_head = format!("GET / HTTP/1.1\r\nx: {}", "a".repeat((64 << 10) - 19));
    holds(&until_closed(connect(&server, &endless_head)), 431, "");
    let polite =
        "POST /v1/messages HTTP/1.1\r\nconnection: close\r\nexpect: 100-continue\r\ncontent-length: 9000000000\r\n\r\n";
    holds(&until_closed(connect(&server, polite)), 413, "32 MiB");
}

#[tokio::test]
async fn a_query_that_would_never_end_is_refused() {
    let project = Project::new();
    let server = project.serve("", CAP);
    let client = Client::of(&server);
    client.post(ISSUES, json!({ "title": "t", "body": "x".repeat(65_000) })).await.assert(201, "");
    let doubling: String =
        (0..25).map(|n| format!("fragment F{n} on Query {{ ...F{next} ...F{next} }}", next = n + 1)).collect();
    let repeated = |count, field: &str| (0..count).map(|n| format!("a{n}: {field} ")).collect::<String>();
    for (query, text) in [
        (format!("{}{}", "{a".repeat(100_000), "}".repeat(100_000)), "64 levels"),
        (format!("{{a(b:{}{})}}", "[".repeat(100_000), "]".repeat(100_000)), "64 levels"),
        (format!("{{{}}}", "a ".repeat(1_000_000)), "200000 tokens"),
        (format!("{{...F0}} {doubling} fragment F25 on Query {{ __typename }}"), "100000 fields"),
        (format!("{{{}}}", repeated(400, "__schema { types { fields { name } } }")), "of introspection"),
        (
            format!("{{ __type(name: \"Issue\") {{ {} }} }}", "fields { type { ".repeat(4) + "name" + &"}}".repeat(4)),
            "of introspection",
        ),
        (format!("{{{}: __typename}}", "a".repeat(257)), "256 characters"),
        (
            format!(r#"{{repository(owner:"acme",name:"app"){{issue(number:1){{{}}}}}}}"#, repeated(20_000, "body")),
            "128 MiB",
        ),
        (INTROSPECTION.to_owned(), r#""name":"Repository""#),
        ("{ viewer { login } }".to_owned(), "octo"),
    ] {
        holds(&answer(client.graphql(&query)).await, 200, text);
    }
}

#[test]
fn bodies_that_arrive_at_once_share_a_bound() {
    let project = Project::new();
    let server = project.serve("", CAP);
    let head = format!("PUT / HTTP/1.1\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", 32 << 20);
    let all_but_one_byte = head + &" ".repeat((32 << 20) - 1);
    let streams: Vec<_> = (0..40).map(|_| connect(&server, &all_but_one_byte)).collect();
    let finish = |mut stream: TcpStream| {
        stream.write_all(b" ").unwrap();
        until_closed(stream)
    };
    // Eight fit, and which eight is a race.
    let refused = streams.into_iter().skip(20).map(finish).find(|answer| answer.contains("256 MiB"));
    holds(&refused.unwrap(), 503, "at once");
    assert!(!until_closed(connect(&server, "GET / HTTP/1.1\r\nconnection: close\r\n\r\n")).contains("503"));
}

#[tokio::test]
async fn what_is_parsed_counts_while_its_reply_is_held_back() {
    let project = Project::new();
    let server = project.serve("fault = [{ delay = '1h', always = true }]", CAP);
    let mut requests = tokio::task::JoinSet::new();
    for _ in 0..3 {
        let body = format!("[{}0]", "[0],".repeat(240_000));
        requests.spawn(answer(Client::of(&server).request("POST", ISSUES).body(body)));
    }
    holds(&requests.join_next().await.unwrap().unwrap(), 503, "256 MiB");
}

#[test]
fn a_flood_of_connections_is_told_of_the_limit() {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: limit.maximum, ..limit },
    )
    .unwrap();
    let project = Project::new();
    let server = project.serve("", CAP);
    let get = "GET / HTTP/1.1\r\nconnection: close\r\n\r\n";
    // Each is answered before the next is opened, so that none waits in the kernel's short queue.
    let open = |_| {
        let mut stream = connect(&server, "GET / HTTP/1.1\r\n\r\n");
        stream.read_exact(&mut [0]).unwrap();
        stream
    };
    let mut idle: Vec<_> = (0..2000).map(open).collect();
    holds(&until_closed(connect(&server, get)), 503, "2,000 connections");
    for mut stream in idle.drain(..100) {
        stream.write_all(get.as_bytes()).unwrap();
        until_closed(stream);
    }
    assert!(!until_closed(connect(&server, get)).contains("2,000 connections"));
}

#[tokio::test]
async fn slow_clients_hold_nobody_up_and_are_dropped() {
    let project = Project::new();
    let server = project.serve("", CAP);
    let no_handshake = TcpStream::connect(server.variable("FORGE_E2E_HOST")).unwrap();
    no_handshake.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let half_a_head = connect(&server, "POST / HTTP/1.1\r\n");
    let half_a_body = connect(&server, "POST / HTTP/1.1\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{");
    assert_eq!(Client::of(&server).get(ISSUES).await.status, 200);
    holds(&until_closed(half_a_body), 408, "30 seconds");
    assert_eq!([no_handshake, half_a_head].map(until_closed), ["", ""]);
}

#[test]
fn a_pack_that_is_too_large_or_holds_too_large_a_file_is_refused() {
    let script = "cd; git clone -q https://github.com/acme/app; cd app; git config core.compression 1
        push() { git add .; git commit -qm Add; git push 2>&1 || git reset -q --hard @{u}; }
        head -c 110000000 /dev/zero > zeros; push
        head -c 34000000 /dev/urandom > noise; push
        echo small > small; push";
    let project = Project::new();
    let mut command = project.command("bash");
    command.args(["-ec", &format!("{CAP}; exec \"$0\" exec -- sh -ec \"$1\""), crate::support::BINARY, script]);
    Ran::from(&mut command).exits(0).says("file size limit of 100 MB").says("HTTP 413").says("main -> main");
}

#[test]
fn a_leg_that_is_too_large_or_deep_is_refused() {
    let project = Project::new();
    for n in 0..40 {
        project.write(&format!("{n}.toml"), format!("include = ['{}.toml']", n + 1));
    }
    project.forge(&["run", "0.toml"]).exits(2).says("32.toml:1").says("over 32 deep");
    project.run_leg(&"#".repeat((32 << 20) + 1)).exits(2).says("32 MiB");
    project.run_leg(&format!("name = {}", "[".repeat(100_000))).exits(2).says("leg.toml:1");
    project.run_leg(&format!("x = [{}]", "1,".repeat(2_000_000))).exits(2).says("4,000,000 tokens");
    let doubling: String =
        (1..40).map(|n| format!("vars.v{n} = '{}'\n", format!("{{{{var.v{}}}}}", n - 1).repeat(2))).collect();
    project.run_leg(&format!("vars.v0 = 'x'\n{doubling}")).exits(2).says("leg.toml:27").says("32 MiB");
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_writers_get_unique_numbers_and_lose_no_update() {
    let project = Project::new();
    let server = project.serve("repo.'acme/app'.issue = [{ title = 'shared' }]", CAP);
    let mut writers = tokio::task::JoinSet::new();
    for writer in 0..64 {
        let client = Client::of(&server);
        writers.spawn(async move {
            let number = client.post(ISSUES, json!({ "title": format!("w{writer}") })).await.body["number"].take();
            client.post(&format!("{ISSUES}/1/labels"), json!([format!("w{writer}")])).await.assert(200, "");
            client.post(&format!("{ISSUES}/1/comments"), json!({ "body": "c" })).await.assert(201, "");
            number.as_u64().unwrap()
        });
    }
    let mut numbers = writers.join_all().await;
    numbers.sort_unstable();
    assert_eq!(numbers, (2..=65).collect::<Vec<_>>());
    let shared = Client::of(&server).get(&format!("{ISSUES}/1")).await.body;
    assert_eq!((shared["labels"].as_array().unwrap().len(), &shared["comments"]), (64, &json!(64)));
    let ledger = project.lines("out/ledger.jsonl");
    assert_eq!(
        ledger.iter().map(|line| line["seq"].as_u64().unwrap()).collect::<Vec<_>>(),
        (1..=193).collect::<Vec<_>>()
    );
    let created =
        ledger.iter().filter_map(|line| line["response"]["number"].as_u64().filter(|_| line["status"] == 201));
    assert_eq!(created.collect::<Vec<_>>(), numbers, "the ledger's order is that of the changes");
}
