//! Writes observed requests into a leg as expectations, keeping what still holds.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};

use super::{
    Leg,
    requests::{ExpectedLedger, as_values},
    values::{Values, escape},
};
use crate::{
    ledger::{
        LedgerEntry,
        canonical::{Aliases, volatile_pattern},
    },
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
                Some(regex) => operator("$regex", super::values::unescape_references(&regex).into()),
                None => named.into(),
            }
        }
        Value::Array(items) => items.iter().map(|item| pattern_for(item, aliases)).collect::<Array>().into(),
        Value::Object(map) => {
            let table: InlineTable = map.iter().map(|(key, field)| (key, pattern_for(field, aliases))).collect();
            // Inside `$partial`, a key that starts with `$` is a key.
            if has_operator(value) { operator("$partial", table.into()) } else { table.into() }
        }
    }
}

fn has_operator(value: &Value) -> bool {
    value.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('$')))
}

/// The text of the leg's own file, expecting `ledger`.
pub(crate) fn updated(leg: &Leg, values: &Values, ledger: &[LedgerEntry]) -> Result<String> {
    let mut document: DocumentMut = leg.tree.place.source.text().parse()?;
    let (expected, entries) = (ExpectedLedger::new(leg, values)?, as_values(ledger)?);
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let section = document.entry("expect").or_insert(Item::Table(implicit));
    let is_inline_section = section.is_inline_table() || section.as_table().is_some_and(Table::is_dotted);
    let slot = section.as_table_like_mut().context("`expect` is no table")?.entry("request").or_insert(Item::None);
    let stays_inline = slot.as_array().is_some_and(|array| !array.is_empty()) || is_inline_section;
    let old: Vec<Item> = match &*slot {
        Item::ArrayOfTables(tables) => tables.iter().cloned().map(Item::Table).collect(),
        Item::Value(toml_edit::Value::Array(items)) => items.iter().cloned().map(Item::Value).collect(),
        _ => Vec::new(),
    };
    let included = expected.requests.len() - old.len();

    let recorder = Recorder { aliases: values.aliases() };
    let (mut new, mut orphaned_comments): (Vec<Item>, String) = Default::default();
    let rows = expected.align(&entries.iter().collect::<Vec<_>>());
    let own_start =
        rows.iter().rposition(|(wanted, _)| wanted.is_some_and(|index| index < included)).map_or(0, |at| at + 1);
    for row in &rows[..own_start] {
        let holds = matches!(*row, (Some(wanted), Some(entry)) if expected.requests[wanted].matches(&entries[entry]));
        ensure!(holds, "the requests that an included file expects have changed; run `--update` on that file");
    }
    for (wanted, entry) in rows[own_start..].iter().copied() {
        let mut item = wanted.map_or_else(|| Item::Table(Table::new()), |index| old[index - included].clone());
        let Some(entry) = entry else {
            orphaned_comments += comments_above(&item);
            continue;
        };
        let stated = wanted.map(|index| expected.requests[index].stated.clone()).unwrap_or_default();
        recorder.patch_request(item.as_table_like_mut().context("a request is no table")?, &stated, &entries[entry])?;
        if let (false, Item::Table(table)) = (orphaned_comments.is_empty(), &mut item) {
            let own = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
            table.decor_mut().set_prefix(std::mem::take(&mut orphaned_comments) + &own);
        }
        new.push(item);
    }
    keep_groups_whole(&mut new);
    *slot = if stays_inline || new.is_empty() && included == 0 { inline_list(slot, new) } else { table_list(new) };
    Ok(document.to_string() + &orphaned_comments)
}

fn comments_above(item: &Item) -> &str {
    let prefix = item.as_table().and_then(|table| table.decor().prefix()?.as_str());
    prefix.filter(|prefix| prefix.contains('#')).unwrap_or_default()
}

/// A new request that arrived amid an unordered group joins it.
fn keep_groups_whole(items: &mut [Item]) {
    let label = |item: &Item| item.get("unordered")?.as_str().map(str::to_owned);
    for index in 1..items.len() {
        let (before, after) = (label(&items[index - 1]), items[index..].iter().find_map(label));
        let is_new = items[index].as_table().is_some_and(|table| table.position().is_none());
        if let Some(label) = before.filter(|before| is_new && after.as_ref() == Some(before)) {
            items[index]["unordered"] = toml_edit::value(label);
        }
    }
}

fn inline_list(old: &Item, items: Vec<Item>) -> Item {
    let mut array = old.as_array().cloned().unwrap_or_default();
    array.clear();
    items.into_iter().filter_map(|item| item.into_value().ok()).for_each(|value| array.push_formatted(value));
    Item::Value(array.into())
}

fn table_list(items: Vec<Item>) -> Item {
    let mut tables: Vec<Table> = items.into_iter().filter_map(|item| item.into_table().ok()).collect();
    // Tables print by position. A new one goes before the next old one, or after the last, or at the end.
    let mut next = tables.iter().all(|table| table.position().is_none()).then_some(isize::MAX);
    for table in tables.iter_mut().rev() {
        next = table.position().or(next);
        table.set_position(next);
    }
    Item::ArrayOfTables(tables.into_iter().collect::<ArrayOfTables>())
}

struct Recorder {
    aliases: Aliases,
}

impl Recorder {
    fn patch_request(
        &self,
        table: &mut dyn TableLike,
        stated: &serde_json::Map<String, Value>,
        entry: &Value,
    ) -> Result<()> {
        for (key, pattern) in stated {
            table.get_mut(key).map(|item| self.patch(item, pattern, &entry[key])).transpose()?;
        }
        for key in RECORDED.into_iter().filter(|key| !stated.contains_key(*key)) {
            let is_empty =
                entry[key].is_null() || key == "query" && entry[key].as_object().is_some_and(|map| map.is_empty());
            if !is_empty {
                insert(table, key, pattern_for(&entry[key], &self.aliases));
            }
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
                _ if Matcher::parse(pattern)?.matches(None) => {}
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
