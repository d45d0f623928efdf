//! Maps open and closed onto a team's workflow states, and never guesses between two.

use serde::Deserialize;

use super::documents::MAX_PAGE;
use crate::stack::provider::{Error, Result, State};

pub(super) const CLOSED_TYPES: [&str; 3] = ["completed", "canceled", "duplicate"];

#[derive(Deserialize)]
pub(super) struct WorkflowState {
    pub(super) id: String,
    name: String,
    r#type: String,
}

pub(super) fn state_of(workflow_type: &str) -> State {
    if CLOSED_TYPES.contains(&workflow_type) { State::Closed } else { State::Open }
}

pub(super) fn choose<'a>(states: &'a [WorkflowState], target: State, name: Option<&str>) -> Result<&'a WorkflowState> {
    if states.len() >= MAX_PAGE {
        return Err(Error::Invalid(format!("the team has {MAX_PAGE} workflow states or more, so some may be unseen")));
    }
    match name {
        Some(name) => named(states, target, name),
        None => default(states, target),
    }
}

fn named<'a>(states: &'a [WorkflowState], target: State, name: &str) -> Result<&'a WorkflowState> {
    let matches: Vec<_> = states.iter().filter(|state| state.name == name).collect();
    Err(Error::Invalid(match matches[..] {
        [state] if state_of(&state.r#type) == target => return Ok(state),
        [state] => format!("workflow state {name:?} is of type {}, which is not {}", state.r#type, target.as_str()),
        [] => format!("the team has no workflow state {name:?}, only {}", names(states)),
        _ => format!("the team has several workflow states named {name:?}"),
    }))
}

fn default(states: &[WorkflowState], target: State) -> Result<&WorkflowState> {
    let preferred: &[&str] = match target {
        State::Open => &["unstarted", "backlog"],
        State::Closed => &["completed"],
    };
    for kind in preferred {
        let candidates: Vec<_> = states.iter().filter(|state| state.r#type == *kind).collect();
        match candidates[..] {
            [] => {}
            [state] => return Ok(state),
            _ => return Err(Error::Invalid(format!("set workflow_state to one of {}", names(candidates)))),
        }
    }
    Err(Error::Invalid(format!("the team has no {} state, so set workflow_state", preferred.join(" or "))))
}

fn names<'a>(states: impl IntoIterator<Item = &'a WorkflowState>) -> String {
    states.into_iter().map(|state| format!("{:?}", state.name)).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TODO: (&str, &str) = ("Todo", "unstarted");
    const BACKLOG: (&str, &str) = ("Backlog", "backlog");
    const DONE: (&str, &str) = ("Done", "completed");
    const CANCELED: (&str, &str) = ("Canceled", "canceled");

    /// The chosen state's name, or why there is none.
    fn choice(states: &[(&str, &str)], target: State, name: Option<&str>) -> String {
        let state =
            |&(name, kind): &(&str, &str)| WorkflowState { id: name.into(), name: name.into(), r#type: kind.into() };
        match choose(&states.iter().map(state).collect::<Vec<_>>(), target, name) {
            Ok(state) => state.name.clone(),
            Err(Error::Invalid(message)) => message,
            Err(error) => panic!("wrong kind: {error}"),
        }
    }

    #[test]
    fn the_default_is_the_only_state_of_the_preferred_type() {
        assert_eq!(choice(&[CANCELED, DONE], State::Closed, None), "Done");
        assert_eq!(choice(&[BACKLOG, TODO], State::Open, None), "Todo");
        assert_eq!(choice(&[BACKLOG, DONE], State::Open, None), "Backlog");
        assert!(choice(&[CANCELED], State::Closed, None).contains("no completed state"));
        assert!(choice(&[BACKLOG, TODO, ("Next", "unstarted")], State::Open, None).ends_with(r#""Todo", "Next""#));
    }

    #[test]
    fn a_name_must_be_exact_and_unique_and_agree() {
        assert_eq!(choice(&[DONE, CANCELED], State::Closed, Some("Canceled")), "Canceled");
        assert!(choice(&[DONE], State::Closed, Some("done")).contains("no workflow state"));
        assert!(choice(&[DONE, DONE], State::Closed, Some("Done")).contains("several"));
        assert!(choice(&[DONE], State::Open, Some("Done")).contains("not open"));
    }

    #[test]
    fn a_full_page_is_not_trusted() {
        assert!(choice(&[DONE; MAX_PAGE], State::Closed, None).contains("unseen"));
    }
}
