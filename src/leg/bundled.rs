//! The legs that are compiled into the binary.

/// The legs that run when none is named.
pub(crate) const LEGS: [&str; 1] = ["github"];

/// Those legs and the parts that they include.
pub(super) const FILES: [(&str, &str); 2] =
    [("github", include_str!("../../legs/github.toml")), ("stack", include_str!("../../legs/stack.toml"))];
