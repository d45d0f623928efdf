//! Gives each of several patterns a value of its own.

use std::{
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use serde_json::Value;

use super::Matcher;

/// Pairs each of `left` things with a different one of `right` things, as far as `fits` allows.
/// Greedy pairing would let a loose pattern take the only partner of a strict one.
pub(crate) fn pair_up(left: usize, right: usize, fits: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    pair_among(left, right, |_| 0..right, fits)
}

/// Likewise, trying only the `candidates` of each.
pub(crate) fn pair_among<I: Iterator<Item = usize>>(
    left: usize,
    right: usize,
    candidates: impl Fn(usize) -> I,
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let mut partner: Vec<Option<usize>> = vec![None; left];
    let mut owner: Vec<Option<usize>> = vec![None; right];
    let mut reached_from: Vec<Option<usize>> = vec![None; right];
    for start in 0..left {
        // Breadth-first search for a chain of swaps that frees a partner.
        let (mut queue, mut reached, mut free) = (VecDeque::from([start]), Vec::new(), None);
        while let Some(seeker) = queue.pop_front() {
            free = candidates(seeker).find(|&r| owner[r].is_none() && fits(seeker, r)).map(|r| (r, seeker));
            if free.is_some() {
                break;
            }
            for r in candidates(seeker) {
                if let (Some(holder), None) = (owner[r], reached_from[r])
                    && fits(seeker, r)
                {
                    reached_from[r] = Some(seeker);
                    reached.push(r);
                    queue.push_back(holder);
                }
            }
        }
        // What a failed search reached can never be freed, so later ones pass it by.
        if free.is_none() {
            continue;
        }
        while let Some((r, seeker)) = free {
            owner[r] = Some(seeker);
            free = partner[seeker].replace(r).and_then(|given_up| Some((given_up, reached_from[given_up]?)));
        }
        reached.into_iter().for_each(|r| reached_from[r] = None);
    }
    partner
}

/// For each pattern, the values that hold the rarest of its exact texts. No other can match it,
/// and trying every pair would take minutes in a group of thousands.
pub(crate) fn shortlists<'a>(patterns: impl Iterator<Item = &'a Matcher>, values: &[&Value]) -> Vec<Rc<[usize]>> {
    let index = |keys: &Vec<&str>| -> HashMap<&str, Rc<[usize]>> {
        let mut holders = HashMap::<_, Vec<_>>::new();
        for (position, value) in values.iter().enumerate() {
            if let Some(text) = keys.iter().fold(*value, |value, key| &value[key]).as_str() {
                holders.entry(text).or_default().push(position);
            }
        }
        holders.into_iter().map(|(text, positions)| (text, positions.into())).collect()
    };
    let (mut indexes, all): (HashMap<_, _>, Rc<[usize]>) = (HashMap::new(), (0..values.len()).collect());
    let shortlist = |pattern: &'a Matcher| {
        let lists = pattern
            .exact_texts()
            .into_iter()
            .map(|(keys, text)| indexes.entry(keys).or_insert_with_key(index).get(text).cloned().unwrap_or_default());
        lists.min_by_key(|list| list.len()).unwrap_or_else(|| all.clone())
    };
    patterns.map(shortlist).collect()
}

impl Matcher {
    /// Each text that a match must hold, and the keys that lead to it.
    fn exact_texts(&self) -> Vec<(Vec<&str>, &str)> {
        match self {
            Self::All(all) => all.iter().flat_map(Self::exact_texts).collect(),
            Self::Object { fields, .. } => {
                let under = fields.iter().flat_map(|(key, field)| {
                    field.exact_texts().into_iter().map(|(keys, text)| ([&[key.as_str()], &keys[..]].concat(), text))
                });
                under.collect()
            }
            other => other.literal().map(|text| (Vec::new(), text)).into_iter().collect(),
        }
    }
}
