//! Starting, verifying and stopping through the public API.

use forge_e2e::{Fixture, ForgeStub};
use serde_json::json;

use super::client::{http, send};

#[tokio::test]
async fn a_fixture_verifies_once_its_script_is_used() {
    let fixture = Fixture::builder().with_forge_stub().with_canned_script("[[model]]\ntext = \"Done.\"");
    let fixture = fixture.start().await.unwrap();
    assert!(fixture.verify().unwrap_err().to_string().contains("never requested"));

    let request = http(fixture.forge_stub()).post(format!("{}/chat/completions", fixture.openai_base_url()));
    let body = json!({ "model": "any", "messages": [{ "role": "user", "content": "Go." }] });
    send(request.json(&body)).await.assert(200, "Done.");
    fixture.verify().unwrap();
}

#[tokio::test]
async fn bad_input_is_an_error_that_names_its_cause() {
    let stub = ForgeStub::start().await.unwrap();
    for (error, cause) in [
        (stub.user_token("nobody").unwrap_err(), "no user `nobody`"),
        (stub.mint_token(9).unwrap_err(), "no installation 9"),
        (stub.app_key_pem(9).unwrap_err(), "no App 9"),
        (ForgeStub::with_world("repos = 1").await.unwrap_err(), "repos"),
        (ForgeStub::with_world(r#"repo."acme/app".branch."a b" = {}"#).await.unwrap_err(), "a b"),
        (Fixture::builder().with_canned_script("[[model]]").start().await.unwrap_err(), "needs `text`"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn dropping_a_stub_removes_its_files() {
    let ca_path = ForgeStub::start().await.unwrap().ca_path().to_owned();
    assert!(!ca_path.parent().unwrap().exists());
}
