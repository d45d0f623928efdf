//! Pull requests, their reviews and their checks.

use std::str::FromStr;

use serde::Serialize;

use super::{Error, Result, State};

pub(crate) struct NewPullRequest {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) head: String,
    /// `None` is the repository's default branch.
    pub(crate) base: Option<String>,
    pub(crate) draft: bool,
}

pub(crate) struct PullRequest {
    pub(crate) number: u32,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) state: State,
    pub(crate) merged: bool,
    pub(crate) url: String,
    pub(crate) author: String,
    pub(crate) head: String,
    pub(crate) base: String,
    pub(crate) draft: bool,
}

pub(crate) struct PullRequestDetail {
    pub(crate) pull: PullRequest,
    /// Oldest first.
    pub(crate) reviews: Vec<Review>,
    pub(crate) checks: Checks,
}

pub(crate) struct Review {
    pub(crate) author: String,
    /// The forge's own word in lower case, since it has more of them than can be submitted.
    pub(crate) verdict: String,
    pub(crate) body: String,
}

/// Ordered from best to worst, so that the maximum sums up several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Checks {
    Success,
    Pending,
    Failure,
}

impl Checks {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Pending => "pending",
            Self::Failure => "failure",
        }
    }
}

pub(crate) struct NewReview {
    pub(crate) verdict: Verdict,
    pub(crate) body: String,
    pub(crate) comments: Vec<InlineComment>,
}

pub(crate) struct InlineComment {
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) body: String,
    pub(crate) side: Option<Side>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Verdict {
    Approve,
    RequestChanges,
    Comment,
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(verdict: &str) -> Result<Self> {
        match verdict {
            "approve" => Ok(Self::Approve),
            "request_changes" => Ok(Self::RequestChanges),
            "comment" => Ok(Self::Comment),
            _ => Err(Error::Invalid(format!("verdict {verdict:?} is not approve, request_changes or comment"))),
        }
    }
}

/// The old or the new side of a diff.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Side {
    Left,
    Right,
}

impl FromStr for Side {
    type Err = Error;

    fn from_str(side: &str) -> Result<Self> {
        match side {
            "LEFT" => Ok(Self::Left),
            "RIGHT" => Ok(Self::Right),
            _ => Err(Error::Invalid(format!("side {side:?} is neither LEFT nor RIGHT"))),
        }
    }
}
