//! Whatever the sizes, following a list's pages gives each item once and in order.

use forge_e2e::ForgeStub;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::github::client::{Client, http, send};

async fn stub_with(open: &[bool]) -> ForgeStub {
    let issues = |states: [&str; 2]| -> String {
        open.iter().map(|&open| format!("{{ title = 't', {} }},", states[usize::from(open)])).collect()
    };
    let (github, linear) = (issues(["closed = true", "closed = false"]), issues(["state = 'Done'", "state = 'Todo'"]));
    ForgeStub::with_world(&format!("repo.'acme/app'.issue = [{github}]\nlinear.team.ENG.issue = [{linear}]"))
        .await
        .unwrap()
}

async fn by_links(stub: &ForgeStub, size: usize) -> Vec<Vec<u64>> {
    let (client, mut pages) = (Client::user(stub, "octo"), Vec::new());
    let mut next = Some(format!("/repos/acme/app/issues?per_page={size}"));
    while let Some(path) = next {
        let page = client.get(&path).await;
        let links = page.headers.get("link").map_or("", |links| links.to_str().unwrap());
        let target = links.split(", ").find_map(|link| link.strip_suffix(r#">; rel="next""#));
        next = target.map(|url| url.split_once("/api/v3").unwrap().1.to_owned());
        pages.push(page.numbers());
    }
    pages
}

/// `ask` gets the arguments and the selection of a connection, and gives its value. Pages come in the list's order.
async fn by_cursors(size: usize, backward: bool, ask: impl AsyncFn(&str, &str) -> Value) -> Vec<Vec<u64>> {
    let [count, bound, more, edge] = match backward {
        false => ["first", "after", "hasNextPage", "endCursor"],
        true => ["last", "before", "hasPreviousPage", "startCursor"],
    };
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let selection = format!("nodes {{ number }} pageInfo {{ {more} {edge} }}");
        let mut page = ask(&format!("{count}: {size}, {bound}: {cursor}"), &selection).await;
        let numbers = page["nodes"].as_array().unwrap().iter().map(|node| node["number"].as_f64().unwrap() as u64);
        pages.insert(if backward { 0 } else { pages.len() }, numbers.collect());
        if page["pageInfo"][more] == false {
            return pages;
        }
        cursor = page["pageInfo"][edge].take();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pages_hold_each_open_issue_once(open in prop::collection::vec(any::<bool>(), 0..16), size in 1..6usize, backward: bool) {
        let newest_first: Vec<u64> = (1..=open.len() as u64).rev().filter(|number| open[*number as usize - 1]).collect();
        let walks = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let stub = stub_with(&open).await;
            let (client, plain) = (Client::user(&stub, "octo"), http(&stub));
            let github = async |page: &str, selection: &str| {
                let list = format!("issues({page}, states: OPEN, orderBy: {{ field: CREATED_AT, direction: DESC }})");
                let query = format!(r#"{{ repository(owner: "acme", name: "app") {{ {list} {{ {selection} }} }} }}"#);
                send(client.graphql(&query)).await.body["data"]["repository"]["issues"].take()
            };
            let linear = async |page: &str, selection: &str| {
                let query = format!(r#"{{ issues({page}, filter: {{ state: {{ name: {{ eq: "Todo" }} }} }}) {{ {selection} }} }}"#);
                let request = plain.post(stub.linear_url()).header("authorization", stub.linear_api_key());
                send(request.json(&json!({ "query": query }))).await.body["data"]["issues"].take()
            };
            [by_links(&stub, size).await, by_cursors(size, backward, github).await, by_cursors(size, backward, linear).await]
        });
        for pages in walks {
            prop_assert_eq!(&pages.concat(), &newest_first);
            prop_assert_eq!(pages.len(), newest_first.len().div_ceil(size).max(1));
        }
    }
}
