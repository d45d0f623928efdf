//! The page that lists the modelled operations, found by asking the stub for every published one.

use std::{collections::BTreeMap, env, fs, path::Path};

use forge_e2e::ForgeStub;
use regex::Regex;

use super::client::http;
use crate::support::ROOT;

const REGENERATE: &str = "FORGE_E2E_UPDATE_DOCS=1 cargo test --test it -- github::operations";

#[tokio::test]
async fn the_list_of_operations_is_current() {
    let stub = ForgeStub::start().await.unwrap();
    let (http, parameter) = (http(&stub), Regex::new(r"\{[^}]*\}").unwrap());
    let routes: Vec<_> = include_str!("../../../contracts/github-rest.tsv").lines().skip(1).collect();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for route in &routes {
        let [method, template, operation, ..] = route.split('\t').collect::<Vec<_>>()[..] else { panic!("{route}") };
        let url = format!("{}{}", stub.url(), parameter.replace_all(template, "0"));
        let response = http.request(method.parse().unwrap(), url).header("user-agent", "tests").send().await.unwrap();
        let is_modelled = response.status() != 501;
        // Reading the body frees the connection for the next request.
        response.bytes().await.unwrap();
        if is_modelled {
            let row = format!("| `{operation}` | `{method} {}` |\n", template.replace('*', ""));
            groups.entry(operation.split('/').next().unwrap()).or_default().push(row);
        }
    }

    let mut page = format!(
        "# GitHub operations\n\nThe stub models these {} of the {} REST operations that GitHub publishes. The others \
         answer 501.\n\nThis page is generated: `{REGENERATE}`.\n",
        groups.values().map(Vec::len).sum::<usize>(),
        routes.len()
    );
    for (group, rows) in groups {
        page += &format!("\n## {group}\n\n| Operation | Route |\n| --- | --- |\n{}", rows.concat());
    }
    let path = Path::new(ROOT).join("docs/github-operations.md");
    if env::var_os("FORGE_E2E_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(&path).unwrap() == page, "{} is stale; run `{REGENERATE}`", path.display());
}
