//! The REST front: routes and body rules from GitHub's published contract, laid over the domain.

mod apps;
mod call;
mod contract;
mod issues;
mod paging;
mod pulls;
mod refusal;
mod render;
mod repos;
mod schema;
mod version;

use self::{call::Call, render::Site, version::Version};
use super::domain::{Caller, GitHub, Outcome, Refusal};
use crate::stub::exchange::{Reply, Request};

const NO_USER_AGENT: &str = "\r\nRequest forbidden by administrative rules. Please make sure your request has a \
    User-Agent header (https://docs.github.com/en/rest/overview/resources-in-the-rest-api#user-agent-required).\r\n";

type Handler = fn(&mut GitHub, &mut Call) -> Outcome<Reply>;

/// The modelled operations, by their id in the contract.
fn handler(operation: &str) -> Option<Handler> {
    Some(match operation {
        "apps/create-installation-access-token" => apps::mint_token,
        "apps/get-authenticated" => apps::get,
        "apps/get-installation" => apps::get_installation,
        "apps/get-org-installation" => apps::get_org_installation,
        "apps/get-repo-installation" => apps::get_repo_installation,
        "apps/list-installations" => apps::list_installations,
        "issues/create" => issues::create,
        "issues/create-comment" => issues::create_comment,
        "issues/get" => issues::get,
        "issues/list-comments" => issues::list_comments,
        "issues/list-for-repo" => issues::list,
        "issues/update" => issues::update,
        "pulls/create" => pulls::create,
        "pulls/get" => pulls::get,
        "repos/get" => repos::get,
        "users/get-authenticated" => repos::get_user,
        _ => return None,
    })
}

/// Answers a request whose `path` follows `prefix`.
pub(super) fn answer(
    github: &mut GitHub,
    request: &Request,
    prefix: &str,
    path: &str,
    caller: Outcome<Caller>,
) -> Reply {
    if request.header("user-agent").is_none_or(str::is_empty) {
        return Reply::raw(403, "text/html; charset=utf-8", NO_USER_AGENT);
    }
    let version = match Version::of(request) {
        Ok(version) => version,
        Err(refusal) => return refusal.into(),
    };
    let reply = caller.and_then(|caller| dispatch(github, request, Site::new(request, prefix), path, caller));
    version.shape(reply.unwrap_or_else(Reply::from)).with_header("x-github-media-type", "github.v3; format=json")
}

fn dispatch(github: &mut GitHub, request: &Request, site: Site, path: &str, caller: Caller) -> Outcome<Reply> {
    let method = if request.method == "HEAD" { "GET" } else { &request.method };
    let Some((route, parameters)) = contract::find(method, path) else {
        let is_real = contract::is_undocumented(method, path);
        return Err(if is_real { Refusal::Unmodelled(format!("{method} {path}")) } else { Refusal::NOT_FOUND });
    };
    let handler = handler(route.operation)
        .ok_or_else(|| Refusal::Unmodelled(format!("{method} {} ({})", route.template, route.operation)))?;
    check_media_type(request, route.operation)?;
    handler(github, &mut Call::new(request, site, route.rules()?, parameters, caller))
}

/// These media types change the answer, so plain JSON in their place would be a false success.
fn check_media_type(request: &Request, operation: &str) -> Outcome<()> {
    let formats: &[&str] = match operation.split_once('/') {
        Some(("pulls", _)) => &["diff", "patch", "html", "text", "full"],
        Some(("issues", _)) => &["html", "text", "full"],
        _ => &[],
    };
    let accepted = request.header("accept").unwrap_or_default().split([',', ';']).next().unwrap_or_default().trim();
    let format = accepted.strip_prefix("application/vnd.github.").map(|rest| rest.trim_start_matches("v3."));
    if format.is_some_and(|format| formats.contains(&format.trim_end_matches("+json"))) {
        return Err(Refusal::Unmodelled(format!("the media type {accepted}")));
    }
    Ok(())
}
