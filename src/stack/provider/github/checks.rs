//! A commit's check runs and statuses, and what each counts as.

use serde::Deserialize;

use crate::stack::provider::Checks;

#[derive(Deserialize)]
pub(super) struct CheckRuns {
    pub(super) check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
pub(super) struct CheckRun {
    /// Null until the run completes.
    conclusion: Option<String>,
}

impl From<CheckRun> for Checks {
    fn from(run: CheckRun) -> Self {
        match run.conclusion.as_deref() {
            Some("success" | "neutral" | "skipped") => Self::Success,
            // GitHub calls a run stale when it never finished.
            None | Some("stale") => Self::Pending,
            Some(_) => Self::Failure,
        }
    }
}

/// Its own `state` goes unread, because that is `pending` for a commit without statuses.
#[derive(Deserialize)]
pub(super) struct CombinedStatus {
    pub(super) statuses: Vec<Status>,
}

#[derive(Deserialize)]
pub(super) struct Status {
    state: String,
}

impl From<Status> for Checks {
    fn from(status: Status) -> Self {
        match status.state.as_str() {
            "success" => Self::Success,
            "pending" => Self::Pending,
            _ => Self::Failure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_good_conclusion_is_a_success() {
        let run = |conclusion: Option<&str>| Checks::from(CheckRun { conclusion: conclusion.map(str::to_owned) });
        for conclusion in ["failure", "timed_out", "action_required", "cancelled", "startup_failure"] {
            assert_eq!(run(Some(conclusion)), Checks::Failure, "{conclusion}");
        }
        assert_eq!(run(None), Checks::Pending);
        assert_eq!(run(Some("skipped")), Checks::Success);
    }
}
