//! Repositories and the signed-in user.

use serde_json::json;

use super::call::Call;
use crate::{
    stub::{
        exchange::Reply,
        github::domain::{Actor, GitHub, Outcome},
    },
    world::Role,
};

pub(super) fn get(github: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    let repo = &github[call.repo(github)?];
    let mut body = call.site.repo(repo);
    if let Actor::User(account) = &call.caller.actor {
        let role = repo.role_of(account);
        let (admin, push) = (role >= Role::Admin, role >= Role::Write);
        body["permissions"] = json!({ "admin": admin, "maintain": admin, "push": push, "triage": push, "pull": true });
    }
    Ok(Reply::json(200, body))
}

pub(super) fn get_user(_: &mut GitHub, call: &mut Call) -> Outcome<Reply> {
    Ok(Reply::json(200, call.site.profile(call.caller.actor.user()?)))
}
