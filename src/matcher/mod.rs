//! Patterns over JSON: exact values, with `$` operators where a leg leaves room.

mod check;
mod parse;
#[cfg(test)]
mod tests;

pub(crate) use check::{Difference, show};
use indexmap::IndexMap;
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
    Regex(Regex),
    Not(Box<Matcher>),
    All(Vec<Matcher>),
    OneOf(Vec<Matcher>),
}

/// Pairs each of `left` things with a different one of `right` things, as far as `fits` allows.
/// Greedy pairing would let a loose pattern take the only partner of a strict one.
pub(crate) fn pair_up(left: usize, right: usize, fits: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut partner: Vec<Option<usize>> = vec![None; left];
    let mut owner: Vec<Option<usize>> = vec![None; right];
    for start in 0..left {
        // Breadth-first search for a chain of swaps that frees a partner.
        let mut reached_from: Vec<Option<usize>> = vec![None; right];
        let mut queue = std::collections::VecDeque::from([start]);
        let mut free = None;
        while let (None, Some(seeker)) = (free, queue.pop_front()) {
            free = (0..right).find(|&r| owner[r].is_none() && fits(seeker, r));
            if let Some(r) = free {
                reached_from[r] = Some(seeker);
                break;
            }
            for r in 0..right {
                if let (Some(holder), None) = (owner[r], reached_from[r])
                    && fits(seeker, r)
                {
                    reached_from[r] = Some(seeker);
                    queue.push_back(holder);
                }
            }
        }
        while let Some((r, seeker)) = free.and_then(|r| Some((r, reached_from[r]?))) {
            owner[r] = Some(seeker);
            free = partner[seeker].replace(r);
        }
    }
    partner
}
