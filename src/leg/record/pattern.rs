//! Patterns for observed values, and the least change that makes an old pattern match.

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::{Array, InlineTable, Item, TableLike};

use crate::{
    ledger::canonical::{Aliases, volatile_pattern},
    leg::values::{escape, unescape_references},
    matcher::Matcher,
};

/// What a recorded expectation states.
const RECORDED: [&str; 6] = ["method", "path", "query", "actor", "status", "body"];

/// A pattern that matches this value on this run and on later ones.
pub(crate) fn pattern_for(value: &Value, aliases: &Aliases) -> toml_edit::Value {
    let operator = |name: &str, argument: toml_edit::Value| InlineTable::from_iter([(name, argument)]).into();
    match value {
        Value::Null => operator("$null", true.into()),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::String(text) => {
            let named = aliases.apply(&escape(text));
            match volatile_pattern(&named) {
                // References must stay references inside the regex.
                Some(regex) => operator("$regex", unescape_references(&regex).into()),
                None => named.into(),
            }
        }
        Value::Array(items) => items.iter().map(|item| pattern_for(item, aliases)).collect::<Array>().into(),
        Value::Object(_) if let Some(exact) = literal(value).filter(|_| has_operator(value)) => {
            operator("$literal", exact)
        }
        Value::Object(map) => {
            let table: InlineTable = map.iter().map(|(key, field)| (key, pattern_for(field, aliases))).collect();
            // Inside `$partial`, a key that starts with `$` is a key.
            if has_operator(value) { operator("$partial", table.into()) } else { table.into() }
        }
    }
}

/// An operator that someone chose stays even where it fails, so that the leg is red and they decide.
fn is_guard(pattern: &Value) -> bool {
    has_operator(pattern) && pattern.get("$null").is_none() && pattern.get("$literal").is_none()
}

/// The value as it is, unless it holds a null, which TOML cannot write.
fn literal(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::String(text) => escape(text).into(),
        Value::Array(items) => items.iter().map(literal).collect::<Option<Array>>()?.into(),
        Value::Object(map) => {
            map.iter().map(|(key, field)| Some((key, literal(field)?))).collect::<Option<InlineTable>>()?.into()
        }
        scalar => pattern_for(scalar, &Aliases::default()),
    })
}

fn has_operator(value: &Value) -> bool {
    value.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('$')))
}

pub(super) struct Recorder {
    pub aliases: Aliases,
}

impl Recorder {
    pub(super) fn patch_request(
        &self,
        table: &mut dyn TableLike,
        stated: &serde_json::Map<String, Value>,
        entry: &Value,
    ) -> Result<()> {
        for (key, pattern) in stated {
            table.get_mut(key).map(|item| self.patch(item, pattern, &entry[key])).transpose()?;
        }
        for key in RECORDED.into_iter().filter(|key| !stated.contains_key(*key)) {
            if !(entry[key].is_null() && entry["method"] == "GET") {
                insert(table, key, pattern_for(&entry[key], &self.aliases));
            }
        }
        let error = &entry["response"]["errors"][0]["message"];
        if entry["status"] == 200 && error.is_string() && !stated.contains_key("response") {
            let mut holds_it = Item::None;
            holds_it["$partial"]["errors"]["$contains"]["$partial"]["message"] =
                Item::Value(pattern_for(error, &self.aliases));
            holds_it.into_value().into_iter().for_each(|pattern| insert(table, "response", pattern));
        }
        Ok(())
    }

    /// Changes as little of `item`, which reads as `pattern`, as makes it match.
    fn patch(&self, item: &mut Item, pattern: &Value, actual: &Value) -> Result<()> {
        if Matcher::parse(pattern)?.matches(Some(actual)) {
            return Ok(());
        }
        match (pattern, actual) {
            (Value::Object(fields), Value::Object(_)) if fields.len() == 1 && fields.contains_key("$partial") => {
                return self.patch_fields(&mut item["$partial"], &fields["$partial"], actual);
            }
            (Value::Object(fields), Value::Object(map)) if !has_operator(pattern) && !has_operator(actual) => {
                self.patch_fields(item, pattern, actual)?;
                let table = item.as_table_like_mut().context("a pattern is no table")?;
                for (key, field) in map.iter().filter(|(key, _)| !fields.contains_key(*key)) {
                    insert(table, key, pattern_for(field, &self.aliases));
                }
                if !table.is_empty() {
                    return Ok(());
                }
            }
            (Value::Array(patterns), Value::Array(items)) if let Some(array) = item.as_array_mut() => {
                (items.len()..array.len()).rev().for_each(|index| drop(array.remove(index)));
                for ((written, pattern), actual) in array.iter_mut().zip(patterns).zip(items) {
                    let mut item = Item::Value(written.clone());
                    self.patch(&mut item, pattern, actual)?;
                    *written = item.into_value().ok().context("an array item is no value")?;
                }
                array.extend(items.iter().skip(patterns.len()).map(|item| pattern_for(item, &self.aliases)));
                return Ok(());
            }
            _ if is_guard(pattern) => return Ok(()),
            _ => {}
        }
        let mut value = pattern_for(actual, &self.aliases);
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(value);
        Ok(())
    }

    fn patch_fields(&self, item: &mut Item, fields: &Value, actual: &Value) -> Result<()> {
        let table = item.as_table_like_mut().context("a pattern is no table")?;
        for (key, pattern) in fields.as_object().into_iter().flatten() {
            match (table.get_mut(key), actual.get(key)) {
                (Some(item), Some(actual)) => self.patch(item, pattern, actual)?,
                _ if is_guard(pattern) => {}
                _ => remove(table, key),
            }
        }
        Ok(())
    }
}

/// In an inline table, the space before the brace belongs to the last value.
fn set_last_suffix(table: &mut dyn TableLike, from: &str, to: &str) {
    if let Some(last) = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut())
        && suffix_of(last) == Some(from)
    {
        last.decor_mut().set_suffix(to);
    }
}

fn suffix_of(value: &toml_edit::Value) -> Option<&str> {
    value.decor().suffix()?.as_str()
}

fn remove(table: &mut dyn TableLike, key: &str) {
    if table.remove(key).as_ref().and_then(Item::as_value).and_then(suffix_of) == Some(" ") {
        set_last_suffix(table, "", " ");
    }
}

fn insert(table: &mut dyn TableLike, key: &str, value: toml_edit::Value) {
    set_last_suffix(table, " ", "");
    table.insert(key, Item::Value(value));
}
