//! The one integration-test binary.

mod doctor;
mod github;
mod legs;
mod redden;
mod reports;
mod reproducible;
mod seal;
mod stack;
mod support;
mod tidy;
mod update;
