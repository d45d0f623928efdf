//! Alters a green ledger in every single way and sees what the leg would miss.

use std::ops::Range;

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    fixture::launch::Run,
    ledger::canonical::Aliases,
    leg::{
        Leg,
        record::pattern_for,
        requests::{ExpectedLedger, as_values},
    },
    matcher::Matcher,
};

const ALTERED_KEYS: [&str; 5] = ["method", "path", "actor", "query", "body"];

#[derive(Default)]
pub(crate) struct Findings {
    pub caught: usize,
    pub survivors: Vec<Survivor>,
    /// Alterations that the leg allows on purpose.
    pub waived: Vec<String>,
}

pub(crate) struct Survivor {
    pub message: String,
    /// What to add to the leg, and where.
    pub fix: String,
}

/// Why the leg lets an alteration pass.
enum Gap {
    Waived,
    Unstated { fix: String },
}

pub(crate) fn mutate(leg: &Leg, run: &Run) -> Result<Findings> {
    let (expected, entries) = (ExpectedLedger::new(leg, &run.seen.values)?, as_values(&run.ledger)?);
    let entries: Vec<&Value> = entries.iter().collect();
    let expectation_of = expected.align(&entries).into_iter().filter_map(|(wanted, _)| wanted).collect();
    let trial = Trial { leg, expected, entries, expectation_of, aliases: run.seen.values.aliases() };
    let mut findings = Findings::default();
    for index in 0..trial.entries.len() {
        trial.alter_fields(index, &mut findings);
        trial.alter_order(index, &mut findings);
    }
    Ok(findings)
}

impl Findings {
    fn note(&mut self, index: usize, alteration: impl Fn() -> String, gap: Option<Gap>) {
        let request = index + 1;
        match gap {
            None => self.caught += 1,
            Some(Gap::Waived) => self.waived.push(format!("request {request}: the leg would pass if {}", alteration())),
            Some(Gap::Unstated { fix }) => {
                let message = format!("request {request}: nothing would notice if {}", alteration());
                self.survivors.push(Survivor { message, fix });
            }
        }
    }
}

struct Trial<'a> {
    leg: &'a Leg,
    expected: ExpectedLedger,
    entries: Vec<&'a Value>,
    expectation_of: Vec<usize>,
    aliases: Aliases,
}

impl Trial<'_> {
    fn alter_fields(&self, index: usize, findings: &mut Findings) {
        let original = self.entries[index];
        let mut altered = original.clone();
        for path in ALTERED_KEYS.into_iter().flat_map(|key| fields(&original[key], vec![key.to_owned()])) {
            let name = match (path[0].as_str(), &path[1..]) {
                (key, []) => format!("the {key}"),
                ("query", rest) => format!("the query parameter `{}`", rest.join(".")),
                (_, rest) => format!("`{}`", rest.join(".")),
            };
            let edits: [(&str, Edit); 2] = [("dropped", drop_field), ("changed", change_field)];
            for (verb, edit) in edits {
                if edit(&mut altered, &path).is_some() {
                    // A leg may state these in place of the body.
                    for (copy, source) in [("variables", "variables"), ("operation", "operationName")] {
                        if original.get(copy).is_some() && original["body"].get(source).is_some() {
                            altered[copy] = altered["body"][source].clone();
                        }
                    }
                    let gap = self.passes(index..index + 1, &[&altered]).then(|| self.gap(index, &path));
                    findings.note(index, || format!("{name} were {verb}"), gap);
                    altered[&path[0]] = original[&path[0]].clone();
                }
            }
        }
    }

    fn alter_order(&self, index: usize, findings: &mut Findings) {
        let entry = self.entries[index];
        for (verb, replacement) in [("left out", &[][..]), ("sent twice", &[entry, entry][..])] {
            let gap = self.passes(index..index + 1, replacement).then(|| self.gap(index, &["path".to_owned()]));
            findings.note(index, || format!("it were {verb}"), gap);
        }
        let Some(&next) = self.entries.get(index + 1) else { return };
        let sent = |entry: &Value| ALTERED_KEYS.iter().map(|&key| (key, entry[key].clone())).collect::<Value>();
        let differences = Matcher::exact(&sent(entry)).differences(Some(&sent(next)));
        if differences.is_empty() {
            return;
        }
        let gap = self.passes(index..index + 2, &[next, entry]).then(|| {
            let in_one_group = self.blocks_of(&(index..index + 2)).len() == 1;
            let mut gaps = differences.iter().map(|difference| self.gap(index, &difference.path));
            gaps.find(|gap| !in_one_group && matches!(gap, Gap::Unstated { .. })).unwrap_or(Gap::Waived)
        });
        findings.note(index, || format!("it were swapped with request {}", index + 2), gap);
    }

    fn blocks_of(&self, span: &Range<usize>) -> &[Range<usize>] {
        let blocks = &self.expected.blocks;
        &blocks[blocks.partition_point(|block| block.end <= span.start)
            ..blocks.partition_point(|block| block.start < span.end)]
    }

    /// Judges the ledger with `span` replaced. The rest is green already, so only these blocks can change the verdict.
    fn passes(&self, span: Range<usize>, replacement: &[&Value]) -> bool {
        let blocks = self.blocks_of(&span);
        let (start, end) = (blocks[0].start, blocks[blocks.len() - 1].end);
        let window = [&self.entries[start..span.start], replacement, &self.entries[span.end..end]].concat();
        window.len() == end - start
            && blocks.iter().all(|block| self.expected.block_fits(block, &window, block.start - start))
    }

    /// Follows a field through the request's pattern to the place where it stops being checked.
    fn gap(&self, index: usize, path: &[String]) -> Gap {
        let wanted = self.expectation_of[index];
        let stated = json!({ "$partial": self.expected.requests[wanted].stated });
        let (mut pattern, mut actual) = (&stated, self.entries[index]);
        let mut node = self.leg.tree.nearest(["expect", "request", &wanted.to_string()]);
        for (depth, key) in path.iter().enumerate() {
            let members = pattern["$all"].as_array().into_iter().flatten();
            let partials: Vec<&Value> =
                [pattern].into_iter().chain(members).filter_map(|one| one.get("$partial")).collect();
            let partial = partials.iter().find(|fields| fields.get(key).is_some()).or(partials.first()).copied();
            node = node.get("$partial").unwrap_or(node);
            let Some(field) = child(actual, key) else { break };
            match (child(partial.unwrap_or(pattern), key), partial) {
                (Some(inner), _) => (pattern, actual, node) = (inner, field, node.nearest([key])),
                (None, Some(_)) => {
                    let line = format!("{} = {}", toml_edit::Key::new(key), pattern_for(field, &self.aliases));
                    let table = if depth == 0 { "the request" } else { "the `$partial`" };
                    return Gap::Unstated { fix: format!("add to {table} at {}: {line}", node.place) };
                }
                (None, None) => break,
            }
        }
        Gap::Waived
    }
}

/// Alters the field at a path, or gives `None` if this alteration does not apply to it.
type Edit = fn(&mut Value, &[String]) -> Option<()>;

/// The path of a value and of everything in it.
fn fields(value: &Value, path: Vec<String>) -> Vec<Vec<String>> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, field)| (key.clone(), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let nested = children.into_iter().flat_map(|(key, child)| fields(child, [&path[..], &[key]].concat()));
    [path.clone()].into_iter().chain(nested).collect()
}

fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

fn field_mut<'a>(value: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, key| match value {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        other => other.get_mut(key),
    })
}

fn drop_field(entry: &mut Value, path: &[String]) -> Option<()> {
    let (key, parent) = path.split_last().filter(|(_, parent)| !parent.is_empty())?;
    match field_mut(entry, parent)? {
        Value::Array(items) => drop(items.remove(key.parse().ok()?)),
        other => drop(other.as_object_mut()?.shift_remove(key)),
    }
    Some(())
}

fn change_field(entry: &mut Value, path: &[String]) -> Option<()> {
    let field = field_mut(entry, path)?;
    *field = match &*field {
        Value::Object(_) | Value::Array(_) => return None,
        Value::Null if path.len() == 1 => return None,
        Value::Bool(flag) => json!(!flag),
        Value::Number(number) => json!(if number.as_f64() == Some(0.0) { 1 } else { 0 }),
        text if text == "altered" => json!("other"),
        _ => json!("altered"),
    };
    Some(())
}
