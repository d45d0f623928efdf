//! Who may do what over GraphQL.

use forge_e2e::ForgeStub;
use serde_json::json;

use super::client::http;

#[tokio::test]
async fn credentials_and_roles_hold_as_in_rest() {
    let world = "user.octo.role = 'admin'\nuser.reader.role = 'read'\nuser.stranger.role = 'none'\n\
                 repo.'acme/app'.private = true";
    let stub = ForgeStub::with_world(world).await.unwrap();
    let post = |query: &str| {
        let request = http(&stub).post(format!("https://{}/api/graphql", stub.host()));
        request.header("user-agent", "tests").json(&json!({ "query": query }))
    };
    let as_user = |login: &str, query: &str| post(query).bearer_auth(stub.user_token(login).unwrap());
    let repo = r#"{ repository(owner: "acme", name: "app") { id viewerPermission } }"#;
    for (request, status, text) in [
        (post(repo), 401, "authenticated"),
        (post(repo).bearer_auth("wrong"), 401, "Bad credentials"),
        (as_user("stranger", repo), 200, "Could not resolve to a Repository with the name 'acme/app'."),
        (as_user("reader", repo), 200, r#""viewerPermission":"READ""#),
        (as_user("octo", r#"{ __type(name: "Actor") { possibleTypes { name } } }"#), 200, r#"{"name":"Bot"}"#),
    ] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), status);
        let body = response.text().await.unwrap();
        assert!(body.contains(text), "no {text:?} in {body}");
    }
}
