//! One page of a connection.

use serde_json::Value;

use super::{Caller, Entity, Kind, Outcome, Refusal, Workspace, filter::Compiler, is_uuid};

const DEFAULT_SIZE: i64 = 50;
const MAX_SIZE: i64 = 250;
const MODELLED_ARGUMENTS: [&str; 7] = ["first", "last", "after", "before", "filter", "includeArchived", "orderBy"];

/// An entity's id is its cursor.
#[derive(Clone)]
pub(crate) struct Page {
    pub items: Vec<Entity>,
    pub has_previous: bool,
    pub has_next: bool,
}

impl Workspace {
    /// `candidates` are oldest first, and pages are newest first.
    pub(crate) fn page(
        &self,
        kind: Kind,
        mut candidates: Vec<&Entity>,
        arguments: &Value,
        caller: &Caller,
    ) -> Outcome<Page> {
        let is_set = |value: &Value| !value.is_null() && *value != false;
        let mut given = arguments.as_object().into_iter().flatten();
        if let Some((name, _)) =
            given.find(|(name, value)| is_set(value) && !MODELLED_ARGUMENTS.contains(&name.as_str()))
        {
            return Err(Refusal::Unmodelled(format!("the argument `{name}`")));
        }
        let (first, last) = (size(arguments, "first")?, size(arguments, "last")?);
        if first.is_some() && last.is_some() {
            return Err(Refusal::argument("first", "cannotUseWith", "cannot be used with last"));
        }
        let passes = Compiler { workspace: self, caller }.entity(kind, &arguments["filter"])?;
        let order = if arguments["orderBy"] == "updatedAt" { "updatedAt" } else { "createdAt" };
        let rank = |entity: &Entity| (entity.text(order).to_owned(), self.entities.get_index_of(entity.id()));
        candidates.retain(|entity| (arguments["includeArchived"] == true || !entity.is_archived()) && passes(entity));
        candidates.sort_by_cached_key(|entity| std::cmp::Reverse(rank(entity)));

        // A cursor keeps its place even if its entity has since left the filter.
        let cursor = |name: &str| match arguments[name].as_str() {
            Some(cursor) if !is_uuid(cursor) => {
                Err(Refusal::argument(name, "customValidation", "is not a valid pagination cursor identifier"))
            }
            cursor => cursor.map(|cursor| self.find(kind, cursor).map(rank)).transpose(),
        };
        let mut start = cursor("after")?.map_or(0, |after| candidates.partition_point(|entity| rank(entity) >= after));
        let end = cursor("before")?
            .map_or(candidates.len(), |before| candidates.partition_point(|entity| rank(entity) > before));
        let mut end = end.max(start);
        match last {
            Some(last) => start = start.max(end.saturating_sub(last)),
            None => end = end.min(start + first.unwrap_or(DEFAULT_SIZE as usize)),
        }
        let items = candidates[start..end].iter().copied().cloned().collect();
        Ok(Page { items, has_previous: start > 0, has_next: end < candidates.len() })
    }
}

fn size(arguments: &Value, name: &str) -> Outcome<Option<usize>> {
    match arguments[name].as_i64() {
        Some(size) if size < 1 => Err(Refusal::argument(name, "min", "must not be less than 1")),
        Some(size) if size > MAX_SIZE => Err(Refusal::argument(name, "max", "must not be greater than 250")),
        size => Ok(size.map(|size| size as usize)),
    }
}
