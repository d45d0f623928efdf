//! In-band errors: what the agent is told, and what only the log is told.

use std::fmt;
use std::time::Duration;

use crate::stack::proto::{ErrorCode, ForgeError, Named};
use crate::stack::provider;
use crate::stack::server::store;

/// The same for missing and forbidden, so that an agent cannot probe for private repositories.
const NOT_FOUND: &str = "the repository or artifact was not found, or is not accessible";

#[derive(Debug)]
pub(super) struct CallError {
    code: ErrorCode,
    message: String,
    retry_after: Option<Duration>,
    withheld_cause: Option<String>,
}

impl CallError {
    pub(super) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_after: None, withheld_cause: None }
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    /// Says what the forge has done, so that the agent does not do it again.
    pub(super) fn unrecorded(done: &str, error: store::Error) -> Self {
        let Self { code, message, .. } = error.into();
        Self::new(code, format!("{done}, but that could not be recorded: {message}"))
    }
}

impl From<provider::Error> for CallError {
    fn from(error: provider::Error) -> Self {
        match error {
            provider::Error::Invalid(message) => Self::invalid(message),
            provider::Error::NotFound(cause) => {
                Self { withheld_cause: Some(cause), ..Self::new(ErrorCode::NotFound, NOT_FOUND) }
            }
            provider::Error::RateLimited { retry_after } => {
                Self { retry_after, ..Self::new(ErrorCode::ResourceExhausted, error.to_string()) }
            }
            provider::Error::Unsupported(message) => Self::new(ErrorCode::Unimplemented, message),
            provider::Error::Other(cause) => Self::new(ErrorCode::Internal, format!("{cause:#}")),
        }
    }
}

impl From<store::Error> for CallError {
    fn from(error: store::Error) -> Self {
        let code = match error {
            store::Error::Conflict(_) => ErrorCode::AlreadyExists,
            store::Error::Other(_) => ErrorCode::Internal,
        };
        Self::new(code, error.to_string())
    }
}

impl From<CallError> for ForgeError {
    fn from(error: CallError) -> Self {
        let wait = error.retry_after.unwrap_or_default();
        Self {
            code: error.code.into(),
            message: error.message,
            // Rounded up, so that a caller who waits this long finds the gate open.
            retry_after_ms: wait.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u32::MAX),
        }
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.code.name(), self.message)?;
        self.withheld_cause.iter().try_for_each(|cause| write!(formatter, ": {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    fn in_band(error: impl Into<CallError>) -> ForgeError {
        error.into().into()
    }

    #[test]
    fn only_the_log_learns_why_something_was_not_found() {
        let error = CallError::from(provider::Error::NotFound("HTTP 403".into()));
        assert!(error.to_string().ends_with("HTTP 403"));
        assert_eq!(in_band(error).message, NOT_FOUND);
    }

    #[test]
    fn an_internal_error_keeps_its_causes() {
        let error = in_band(provider::Error::Other(anyhow!("bad certificate").context("no mint")));
        assert_eq!(error.code(), ErrorCode::Internal);
        assert_eq!(error.message, "no mint: bad certificate");
    }

    #[test]
    fn a_short_wait_is_not_mistaken_for_an_unknown_one() {
        let error = in_band(provider::Error::RateLimited { retry_after: Some(Duration::from_micros(1)) });
        assert_eq!(error.retry_after_ms, 1);
    }

    #[test]
    fn a_long_wait_is_clamped() {
        let error = in_band(provider::Error::RateLimited { retry_after: Some(Duration::MAX) });
        assert_eq!(error.code(), ErrorCode::ResourceExhausted);
        assert_eq!(error.retry_after_ms, u32::MAX);
    }

    #[test]
    fn a_store_failure_says_what_happened() {
        let conflict = store::Error::Conflict("taken".into());
        let error = in_band(CallError::unrecorded("#1 was created", conflict));
        assert_eq!(error.code(), ErrorCode::AlreadyExists);
        assert!(error.message.starts_with("#1 was created"));
    }
}
