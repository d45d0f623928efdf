//! Pull requests.

use serde::Deserialize;

use super::{call::Call, render::created};
use crate::stub::{
    exchange::Reply,
    github::domain::{GitHub, NewPull, Outcome, Violation},
};

#[derive(Deserialize)]
struct CreateBody {
    title: Option<String>,
    body: Option<String>,
    issue: Option<u64>,
    base: String,
    head: String,
    head_repo: Option<String>,
    #[serde(default)]
    draft: bool,
}

pub(super) fn create(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = call.repo(github)?;
    let CreateBody { title, body, issue, base, head, head_repo, draft } = call.body()?;
    let names = [github[repo].full_name(), github[repo].name.clone()];
    if head_repo.is_some_and(|other| !names.iter().any(|name| name.eq_ignore_ascii_case(&other))) {
        // No repository is a fork of this one.
        return Err(Violation::new("PullRequest", "invalid", "head_repo").into());
    }
    let pull = github.create_pull(&mut call.caller, repo, NewPull { title, body, issue, base, head, draft })?;
    Ok(created(call.site.pull(&pull)))
}

pub(super) fn get(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let pull = github[call.repo(github)?].pull(&call.caller.actor, call.number("pull_number")?)?;
    Ok(Reply::json(200, call.site.pull(&pull)))
}
