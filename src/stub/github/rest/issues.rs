//! Issues and their comments.

use serde::Deserialize;
use serde_json::Value;

use super::{call::Call, paging, render::created};
use crate::stub::{
    exchange::Reply,
    github::domain::{GitHub, IssueChange, IssueFilter, Order, Outcome, Presence, Refusal, State},
};

pub(super) fn create(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = call.repo(github)?;
    let change = read_change(&call.body()?)?;
    call.refuse_unmodelled_keys(&["type", "issue_field_values", "parent_issue_id"])?;
    let (repo, issue) = github.create_issue(&mut call.caller, repo, change)?;
    Ok(created(call.site.issue(repo, issue)))
}

pub(super) fn get(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = &github[call.repo(github)?];
    let issue = repo.issue(&call.caller.actor, call.number("issue_number")?)?;
    Ok(Reply::json(200, call.site.issue(repo, issue)))
}

pub(super) fn update(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let (repo, number) = (call.repo(github)?, call.number("issue_number")?);
    let body: Value = call.body()?;
    call.refuse_unmodelled_keys(&["type", "issue_field_values", "duplicate_issue_id"])?;
    let change = IssueChange {
        state: Deserialize::deserialize(&body["state"]).ok(),
        state_reason: Deserialize::deserialize(&body["state_reason"]).ok(),
        ..read_change(&body)?
    };
    let (repo, issue) = github.update_issue(&mut call.caller, repo, number, change)?;
    Ok(Reply::json(200, call.site.issue(repo, issue)))
}

pub(super) fn list(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = &github[call.repo(github)?];
    if let Some(name) = ["type", "issue_field_values"].into_iter().find(|name| call.query(name).is_some()) {
        return Err(Refusal::Unmodelled(format!("the query parameter `{name}`")));
    }
    let issues = repo.list_issues(&call.caller.actor, &read_filter(call)?)?;
    Ok(paging::page(call, &issues, |issue| call.site.issue(repo, issue)))
}

pub(super) fn create_comment(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    #[derive(Deserialize)]
    struct Body {
        body: String,
    }
    let (repo, number) = (call.repo(github)?, call.number("issue_number")?);
    let Body { body } = call.body()?;
    let (repo, issue, comment) = github.create_comment(&call.caller, repo, number, body)?;
    Ok(created(call.site.comment(repo, issue, comment)))
}

pub(super) fn list_comments(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = &github[call.repo(github)?];
    let (issue, comments) = repo.list_comments(&call.caller.actor, call.number("issue_number")?, call.since()?)?;
    Ok(paging::page(call, &comments, |comment| call.site.comment(repo, issue, comment)))
}

/// The fields that creating and updating share, from a body that has passed the contract.
fn read_change(body: &Value) -> Outcome<IssueChange> {
    let single_assignee = body.get("assignee").map(|login| login.as_str().filter(|login| !login.is_empty()));
    Ok(IssueChange {
        title: match &body["title"] {
            Value::Number(number) => Some(number.to_string()),
            title => title.as_str().map(str::to_owned),
        },
        body: body.get("body").map(|text| text.as_str().unwrap_or_default().to_owned()),
        labels: read_names(&body["labels"], "name")?,
        assignees: read_names(&body["assignees"], "login")?
            .or_else(|| single_assignee.map(|login| login.map(str::to_owned).into_iter().collect())),
        milestone: body.get("milestone").filter(|milestone| !milestone.is_null() && *milestone != "").cloned(),
        ..IssueChange::default()
    })
}

/// A list whose items are names, or objects with the name under `key`.
fn read_names(list: &Value, key: &str) -> Outcome<Option<Vec<String>>> {
    let name = |item: &Value| match item.as_str().or(item[key].as_str()) {
        _ if item["suggest"] == true => Err(Refusal::Unmodelled("suggested labels and assignees".to_owned())),
        Some(name) => Ok(name.to_owned()),
        None => Err(Refusal::Unmodelled(format!("a label or assignee without `{key}`"))),
    };
    list.as_array().map(|items| items.iter().map(name).collect()).transpose()
}

fn read_filter<'a>(call: &Call<'a, '_>) -> Outcome<IssueFilter<'a>> {
    let presence = |text| match text {
        "none" => Presence::Absent,
        "*" => Presence::Any,
        name => Presence::Named(name),
    };
    let labels = call.query("labels").unwrap_or_default().split(',');
    Ok(IssueFilter {
        state: match call.query("state") {
            Some("all") => None,
            Some("closed") => Some(State::Closed),
            _ => Some(State::Open),
        },
        labels: labels.map(str::trim).filter(|name| !name.is_empty()).collect(),
        assignee: call.query("assignee").map(presence),
        milestone: call.query("milestone").map(presence),
        creator: call.query("creator"),
        mentioned: call.query("mentioned"),
        since: call.since()?,
        order: match call.query("sort") {
            Some("updated") => Order::Updated,
            Some("comments") => Order::Comments,
            _ => Order::Created,
        },
        descending: call.query("direction") != Some("asc"),
    })
}
