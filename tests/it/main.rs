//! The one integration-test binary.

mod github;
mod legs;
mod seal;
mod stack;
mod support;
mod tidy;
