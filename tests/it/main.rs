//! The one integration-test binary.

mod doctor;
mod github;
mod legs;
mod reproducible;
mod seal;
mod stack;
mod support;
mod tidy;
