//! The canned model's rules. `examples` runs the official clients against it.

use forge_e2e::Fixture;
use serde_json::{Value, json};

async fn start(script: &str) -> Fixture {
    #[allow(deprecated, reason = "the client only needs some provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Fixture::builder().with_canned_script(script).start().await.unwrap()
}

async fn ask(fixture: &Fixture, path: &str, mut body: Value) -> (u16, Value) {
    body["model"] = "m".into();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let mut request = client.post(format!("{}/{path}", fixture.openai_base_url()));
    if path == "messages" {
        body["max_tokens"] = 9.into();
        request = request.header("anthropic-version", "2023-06-01");
    }
    let response = request.json(&body).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

#[tokio::test]
async fn each_protocol_refuses_a_result_without_a_call_and_a_call_without_a_result() {
    let chat_call =
        json!({ "role": "assistant", "tool_calls": [{ "id": "x", "function": { "name": "f", "arguments": "{}" } }] });
    let tool_use =
        json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": "x", "name": "f", "input": {} }] });
    let tool_result = json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "x" }] });
    let cases = [
        (
            "chat/completions",
            json!({ "messages": [{ "role": "tool", "tool_call_id": "x", "content": "" }] }),
            "must be a response to",
        ),
        ("chat/completions", json!({ "messages": [chat_call, user("on")] }), "did not have response messages: x"),
        (
            "responses",
            json!({ "input": [{ "type": "function_call_output", "call_id": "x", "output": "" }] }),
            "No tool call found",
        ),
        (
            "responses",
            json!({ "input": [{ "type": "function_call", "call_id": "x", "arguments": "{}" }] }),
            "No tool output found",
        ),
        (
            "responses",
            json!({ "input": [{ "type": "custom_tool_call_output", "call_id": "x", "output": "" }] }),
            "No tool call found",
        ),
        (
            "responses",
            json!({ "input": [{ "type": "custom_tool_call", "call_id": "x", "input": "" }] }),
            "No tool output found",
        ),
        ("responses", json!({ "input": "hi", "previous_response_id": "resp_9" }), "not found"),
        ("messages", json!({ "messages": [tool_result] }), "unexpected `tool_use_id`"),
        ("messages", json!({ "messages": [user("hi"), tool_use, user("on")] }), "without `tool_result` blocks"),
    ];
    for (path, body, message) in cases {
        let fixture = start("model = [{ text = 'unused' }]").await;
        let (status, reply) = ask(&fixture, path, body).await;
        assert!(status == 400 && reply["error"]["message"].as_str().unwrap().contains(message), "{path}: {reply}");
        assert!(fixture.verify().unwrap_err().to_string().contains(message));
    }
}

#[tokio::test]
async fn a_scripted_call_must_fit_an_offered_tool() {
    let schema = json!({ "type": "object", "properties": { "n": { "type": "integer" } } });
    let body = json!({ "input": "hi", "tools": [{ "type": "function", "name": "count", "parameters": schema }] });
    let cases = [
        ("tool = 'count', args.n = 1", None),
        ("tool = 'cuont'", Some("did not offer; did you mean `count`?")),
        ("tool = 'count', args.n = 'one'", Some("break the offered schema: args/n")),
    ];
    for (entry, problem) in cases {
        let fixture = start(&format!("model = [{{ {entry}, id = 'mine' }}]")).await;
        assert_eq!(ask(&fixture, "responses", body.clone()).await.1["output"][0]["call_id"], "mine");
        match (fixture.verify(), problem) {
            (Ok(()), None) => {}
            (Err(error), Some(problem)) if error.to_string().contains(problem) => {}
            (verdict, _) => panic!("{entry}: {verdict:?}"),
        }
    }
}

#[tokio::test]
async fn side_calls_do_not_use_up_the_script() {
    let script = "model = [{ text = 'one' }, { when.last.'$contains' = 'title', repeat = true, text = 'side' }, { text = 'two' }]";
    let (fixture, mut said) = (start(script).await, Vec::new());
    for prompt in ["a title, please", "go", "another title", "go on"] {
        said.push(
            ask(&fixture, "messages", json!({ "messages": [user(prompt)] })).await.1["content"][0]["text"].take(),
        );
    }
    assert_eq!(said, ["side", "one", "side", "two"]);
    fixture.verify().unwrap();
}

#[tokio::test]
async fn a_reply_must_be_one_that_the_request_allows() {
    let cases = [
        (json!({ "tool_choice": "none" }), "tool = 'f'", "forbids a call"),
        (json!({ "tool_choice": "required" }), "text = 'no'", "demands a call"),
        (json!({ "tool_choice": { "type": "function", "name": "g" } }), "tool = 'f'", "a call of `g`"),
        (json!({ "parallel_tool_calls": false }), "calls = [{ tool = 'f' }, { tool = 'f' }]", "turned off"),
    ];
    for (mut body, entry, problem) in cases {
        let fixture = start(&format!("model = [{{ {entry} }}]")).await;
        (body["input"], body["tools"]) = ("hi".into(), json!([{ "type": "function", "name": "f" }]));
        ask(&fixture, "responses", body).await;
        assert!(fixture.verify().unwrap_err().to_string().contains(problem), "{entry}");
    }
}

#[tokio::test]
async fn a_custom_tool_takes_text_and_a_function_takes_arguments() {
    let tools = json!([{ "type": "custom", "name": "patch" }, { "type": "function", "name": "count" }]);
    let cases = [("tool = 'patch', args.n = 1", "needs `input`"), ("tool = 'count', input = '1'", "needs `args`")];
    for (entry, problem) in cases {
        let fixture = start(&format!("model = [{{ {entry} }}]")).await;
        ask(&fixture, "responses", json!({ "input": "hi", "tools": tools })).await;
        assert!(fixture.verify().unwrap_err().to_string().contains(problem), "{entry}");
    }
}

#[tokio::test]
async fn input_needs_a_tool_and_excludes_args() {
    let cases = [("text = 'a', input = 'b'", "needs a `tool`"), ("tool = 'f', input = 'b', args.n = 1", "not both")];
    for (entry, problem) in cases {
        let started = Fixture::builder().with_canned_script(format!("model = [{{ {entry} }}]")).start().await;
        assert!(started.err().unwrap().to_string().contains(problem), "{entry}");
    }
}

#[tokio::test]
async fn tools_in_a_namespace_and_in_the_input_can_be_called_in_later_turns_too() {
    let fixture = start("model = [{ tool = 'files.patch', input = '+a' }, { tool = 'files.list' }]").await;
    let members = json!([{ "type": "custom", "name": "patch" }, { "type": "function", "name": "list" }]);
    let tools = json!([{ "type": "namespace", "name": "files", "description": "Files", "tools": members }]);
    let input = json!([{ "type": "additional_tools", "role": "developer", "tools": tools }, user("hi")]);
    let (_, first) = ask(&fixture, "responses", json!({ "input": input })).await;
    let call = &first["output"][0];
    assert_eq!(
        ["type", "namespace", "name", "input"].map(|key| call[key].clone()),
        ["custom_tool_call", "files", "patch", "+a"]
    );
    let result = json!({ "type": "custom_tool_call_output", "call_id": call["call_id"], "output": "Done" });
    let (_, second) =
        ask(&fixture, "responses", json!({ "input": [result], "previous_response_id": first["id"] })).await;
    assert_eq!(
        ["type", "namespace", "name"].map(|key| second["output"][0][key].clone()),
        ["function_call", "files", "list"]
    );
    fixture.verify().unwrap();
}

#[tokio::test]
async fn responses_over_a_websocket_are_said_to_be_unmodelled() {
    let fixture = start("").await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = || client.get(format!("{}/responses", fixture.openai_base_url()));
    let upgrade = request().header("connection", "Upgrade").header("upgrade", "websocket");
    assert_eq!(upgrade.send().await.unwrap().status(), 501);
    assert!(fixture.verify().unwrap_err().to_string().contains("over a WebSocket"));
    assert_eq!(request().send().await.unwrap().status(), 405);
}
