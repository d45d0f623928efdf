//! The dated versions of the REST API.

use serde_json::Value;

use crate::stub::{
    exchange::{Body, Reply, Request},
    github::domain::{Outcome, Refusal},
};

#[derive(Clone, Copy)]
pub(super) struct Version {
    date: &'static str,
    /// Response fields that it no longer has.
    removed: &'static [&'static str],
}

const DEFAULT: Version = Version { date: "2022-11-28", removed: &[] };
const NEWEST: Version = Version { date: "2026-03-10", removed: &["assignee", "has_downloads", "merge_commit_sha"] };

impl Version {
    pub(super) fn of(request: &Request) -> Outcome<Self> {
        let asked = request.header("x-github-api-version").unwrap_or(DEFAULT.date);
        [DEFAULT, NEWEST].into_iter().find(|version| version.date == asked).ok_or_else(|| {
            let detail = format!(
                "The version you specified in the \"X-GitHub-API-Version\" request header, \"{asked}\", is not a \
                 supported version. The following versions are currently supported: \"{}\" (most recent) and \"{}\".",
                NEWEST.date, DEFAULT.date
            );
            Refusal::Malformed("Bad Request", Some(detail))
        })
    }

    pub(super) fn shape(self, mut reply: Reply) -> Reply {
        if let (Body::Json(body), false) = (&mut reply.body, self.removed.is_empty()) {
            self.strip(body);
        }
        reply.with_header("x-github-api-version-selected", self.date)
    }

    fn strip(self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.strip(item)),
            Value::Object(fields) => {
                fields.retain(|name, _| !self.removed.contains(&name.as_str()));
                fields.values_mut().for_each(|field| self.strip(field));
            }
            _ => {}
        }
    }
}
