use std::fmt;

/// Why a stub could not start, or what a [`Fixture`](crate::Fixture) found wrong. The message holds the whole cause.
pub struct Error(anyhow::Error);

impl Error {
    pub(super) fn new(cause: impl Into<anyhow::Error>) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

/// The same as `Display`, since this is what a failed test prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
