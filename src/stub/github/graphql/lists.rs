//! Listing and searching issues and pull requests.

use super::{Answer, Arguments, Failure, Found, Graph, failure::unmodelled_part, issues::state_of, node::Place};
use crate::stub::github::domain::{
    Issue, IssueFilter, Order, Presence, Repo, RepoKey, Search,
    code::{PullFilter, PullOrder},
};

/// Unlike REST, GraphQL takes any one of the labels.
fn admits(arguments: Arguments, repo: &Repo, issue: &Issue) -> bool {
    let has = |name: &&str| repo.labels_of(issue).any(|label| label.name.to_lowercase() == name.to_lowercase());
    arguments.admits("states", state_of(issue))
        && arguments.texts("labels").is_none_or(|names| names.is_empty() || names.iter().any(has))
}

fn presence(value: &str) -> Presence<'_> {
    if value == "*" { Presence::Any } else { Presence::Named(value) }
}

impl Graph<'_, '_> {
    pub(super) fn issues(&self, key: RepoKey, arguments: Arguments) -> Found<Answer> {
        let by =
            arguments.nested("filterBy").only(&["assignee", "createdBy", "mentioned", "since", "labels", "states"])?;
        let invalid_time = |_| Failure::Field("UNPROCESSABLE", "`since` is not a valid DateTime.".to_owned());
        let (order, descending) = arguments.order();
        let filter = IssueFilter {
            state: None,
            labels: Vec::new(),
            assignee: by.text("assignee").map(presence),
            milestone: None,
            creator: by.text("createdBy"),
            mentioned: by.text("mentioned"),
            since: by.text("since").map(str::parse).transpose().map_err(invalid_time)?,
            order: match order {
                Some("UPDATED_AT") => Order::Updated,
                Some("COMMENTS") => Order::Comments,
                _ => Order::Created,
            },
            descending,
        };
        let repo = &self.github[key];
        let mut issues = repo.list_issues(self.actor(), &filter)?;
        issues.retain(|issue| issue.pull.is_none() && admits(arguments, repo, issue) && admits(by, repo, issue));
        issues.iter().map(|issue| self.issue_at(Place { repo: key, number: issue.number })).collect()
    }

    pub(super) fn pulls(&mut self, key: RepoKey, arguments: Arguments) -> Found<Answer> {
        let (order, descending) = arguments.order();
        let order = match order {
            Some("UPDATED_AT") => PullOrder::Updated,
            Some("COMMENTS") => PullOrder::Popularity,
            _ => PullOrder::Created,
        };
        let filter = PullFilter { state: None, head: None, base: arguments.text("baseRefName"), order, descending };
        let repo = &self.github[key];
        let mut pulls = repo.pulls(&mut self.caller, &filter)?;
        pulls.retain(|of| arguments.admits("headRefName", &of.pull.head) && admits(arguments, repo, of.issue));
        pulls.iter().map(|of| self.issue_at(Place { repo: key, number: of.issue.number })).collect()
    }

    pub(super) fn search(&mut self, arguments: Arguments) -> Found<Answer> {
        let advanced = match arguments.required("type") {
            "ISSUE" => false,
            "ISSUE_ADVANCED" => true,
            other => return Err(unmodelled_part(format_args!("search of type {other}"))),
        };
        let search = Search { query: arguments.required("query"), order: None, descending: true, advanced };
        let found = self.github.search_issues(&mut self.caller, &search)?;
        found.iter().map(|(repo, issue)| self.issue_at(Place { repo: repo.key, number: issue.number })).collect()
    }
}
