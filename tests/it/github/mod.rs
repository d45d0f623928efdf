//! The GitHub stub, as a client sees it.

mod apps;
mod client;
mod issues;
mod library;
mod protocol;
mod published;
mod pulls;
