//! The legs that are compiled into the binary.

/// The legs that run when none is named.
pub(crate) const LEGS: [&str; 4] = ["github", "review", "faults", "linear"];

/// Those legs and the parts that they include.
pub(super) const FILES: [(&str, &str); 5] = [
    ("github", include_str!("../../legs/github.toml")),
    ("review", include_str!("../../legs/review.toml")),
    ("faults", include_str!("../../legs/faults.toml")),
    ("linear", include_str!("../../legs/linear.toml")),
    ("stack", include_str!("../../legs/stack.toml")),
];
