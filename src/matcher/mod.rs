//! Patterns over JSON: exact values, with `$` operators where a leg leaves room.

mod check;
mod pairing;
mod parse;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use check::{Difference, show};
use indexmap::IndexMap;
pub(crate) use pairing::{pair_among, pair_up, shortlists};
use regex::Regex;
use serde_json::Value;

/// A parsed pattern.
#[derive(Clone, Debug)]
pub(crate) enum Matcher {
    Equals(Value),
    Array(Vec<Matcher>),
    /// With `partial`, keys that are not listed are allowed.
    Object {
        fields: IndexMap<String, Matcher>,
        partial: bool,
    },
    /// The same items in any order.
    Unordered(Vec<Matcher>),
    Any,
    Absent,
    /// A substring of a string, or an item of an array.
    Contains(Box<Matcher>),
    StartsWith(String),
    EndsWith(String),
    Regex(Arc<Regex>),
    Not(Box<Matcher>),
    All(Vec<Matcher>),
    OneOf(Vec<Matcher>),
}
