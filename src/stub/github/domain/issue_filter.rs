//! Listing a repository's issues.

use jiff::Timestamp;

use super::{Actor, Issue, Outcome, Repo, State, access::Need, issues::unknown_milestone};

pub(crate) struct IssueFilter<'a> {
    /// `None` is either state.
    pub state: Option<State>,
    /// An issue must have all of them.
    pub labels: Vec<&'a str>,
    pub assignee: Option<Presence<'a>>,
    pub milestone: Option<Presence<'a>>,
    pub creator: Option<&'a str>,
    pub mentioned: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub order: Order,
    pub descending: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Presence<'a> {
    Absent,
    Any,
    Named(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) enum Order {
    Created,
    Updated,
    Comments,
}

impl Repo {
    /// The matching issues and pull requests, in order.
    pub(crate) fn list_issues(&self, actor: &Actor, filter: &IssueFilter) -> Outcome<Vec<&Issue>> {
        actor.require(self, Need::read(&["issues"]))?;
        match filter.milestone {
            Some(Presence::Named(milestone)) => return Err(unknown_milestone(milestone)),
            Some(Presence::Any) => return Ok(Vec::new()),
            Some(Presence::Absent) | None => {}
        }
        let labels: Option<Vec<u64>> = filter.labels.iter().map(|name| Some(self.label(name)?.id)).collect();
        let Some(labels) = labels else { return Ok(Vec::new()) };
        let is_labelled = |issue: &Issue| labels.iter().all(|id| issue.labels.contains(id));
        let mut issues: Vec<_> =
            self.issues.iter().filter(|issue| is_labelled(issue) && filter.admits(issue)).collect();
        match filter.order {
            Order::Created => {}
            Order::Updated => issues.sort_by_key(|issue| issue.revision),
            Order::Comments => issues.sort_by_key(|issue| issue.comments.len()),
        }
        if filter.descending {
            issues.reverse();
        }
        Ok(issues)
    }
}

impl IssueFilter<'_> {
    fn admits(&self, issue: &Issue) -> bool {
        self.state.is_none_or(|state| issue.state() == state)
            && self.since.is_none_or(|since| issue.updated_at >= since)
            && self.creator.is_none_or(|login| issue.author.is(login))
            && self.assignee.is_none_or(|assignee| match assignee {
                Presence::Absent => issue.assignees.is_empty(),
                Presence::Any => !issue.assignees.is_empty(),
                Presence::Named(login) => issue.assignees.iter().any(|account| account.is(login)),
            })
            && self.mentioned.is_none_or(|login| issue.mentions(login))
    }
}

impl Issue {
    pub(super) fn mentions(&self, login: &str) -> bool {
        let comments = self.comments.iter().map(|comment| &comment.body);
        self.body.iter().chain(comments).any(|text| mentions(text, login))
    }
}

/// An `@` inside a word, as in an email address, mentions nobody.
fn mentions(text: &str, login: &str) -> bool {
    let mut words = text.split(|c: char| !(c.is_alphanumeric() || c == '-' || c == '@'));
    words.any(|word| word.strip_prefix('@').is_some_and(|name| name.eq_ignore_ascii_case(login)))
}
