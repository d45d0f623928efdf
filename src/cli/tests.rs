//! The stack's real GitHub client against the stub. Only this module may see both.

use serde_json::json;

use crate::{
    ForgeStub,
    stack::provider::{
        Forge, NewIssue,
        github::{App, GitHub},
    },
};

#[tokio::test]
async fn the_provider_client_mints_and_creates_an_issue() {
    let stub = ForgeStub::start().await.unwrap();
    let pem = stub.app_key_pem(1001).unwrap().to_owned();
    let app = App { id: 1001, installation_id: 1, key: Box::new(move || Ok(pem.clone())) };
    let github = GitHub::new(stub.host().parse().unwrap(), app, Some(stub.ca_path())).unwrap();

    let issue = NewIssue { title: "Flaky".into(), body: "It fails.".into(), labels: vec!["bug".into()] };
    assert_eq!(github.create_issue("acme/app", issue).await.unwrap().number, 1);

    let [mint, create] = &stub.requests()[..] else { panic!("{:#?}", stub.requests()) };
    assert_eq!(
        (mint.title().as_str(), mint.actor.as_str()),
        ("POST /api/v3/app/installations/1/access_tokens", "app:1001")
    );
    assert_eq!(
        (create.title().as_str(), create.actor.as_str()),
        ("POST /api/v3/repos/acme/app/issues", "installation:1")
    );
    assert_eq!(create.authorization, Some(format!("Bearer {}", mint.response["token"].as_str().unwrap())));
    assert_eq!(create.body, json!({ "title": "Flaky", "body": "It fails.", "labels": ["bug"] }));
}
