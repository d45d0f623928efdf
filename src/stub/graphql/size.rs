//! The stub's own bounds on a query, which keep one request from taking all of its time and memory.

use apollo_compiler::{
    ExecutableDocument, ast,
    executable::{Selection, SelectionSet},
    parser::Parser,
    validation::WithErrors,
};
use serde_json::Value;

use super::{Rejection, Stage};

const MAX_DEPTH: usize = 64;
const MAX_TOKENS: usize = 200_000;
/// With fragments written out. Those that each use the next one twice would otherwise never end.
const MAX_SELECTIONS: usize = 100_000;
const MAX_NAME_BYTES: usize = 256;
/// By the estimate below. The usual introspection query comes to under half of this.
const MAX_INTROSPECTED: usize = 3_000_000;
const TYPES_IN_A_SCHEMA: usize = 2_000;
/// What an answer may take in memory, which depends on the data too.
pub(super) const MAX_ANSWER_BYTES: usize = 128 << 20;
const BYTES_PER_VALUE: usize = 128;

pub(super) fn weight(value: &Value) -> usize {
    BYTES_PER_VALUE
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, field)| key.len() + weight(field)).sum(),
            _ => 0,
        }
}

/// About how often each selection under `field` is answered by introspection, if `field` itself is `times`.
fn repeats(field: &str, times: usize) -> usize {
    match field {
        "__schema" | "__type" => 1,
        "types" => times * TYPES_IN_A_SCHEMA,
        // Over all types these lists are short, but one type's can be long.
        "fields" | "inputFields" | "enumValues" | "possibleTypes" => {
            times * if times == TYPES_IN_A_SCHEMA { 5 } else { 200 }
        }
        "interfaces" | "args" | "directives" if times < TYPES_IN_A_SCHEMA => times * 10,
        _ => times,
    }
}

/// The inner error is one of syntax.
pub(super) fn parse(query: &str) -> Result<Result<ast::Document, Box<WithErrors<ast::Document>>>, Rejection> {
    let mut parser = Parser::new().recursion_limit(MAX_DEPTH).token_limit(MAX_TOKENS);
    let parsed = parser.parse_ast(query, "query").map_err(Box::new);
    match (parser.recursion_reached() > MAX_DEPTH, parser.tokens_reached() > MAX_TOKENS) {
        (true, _) => Err(too_deep()),
        (_, true) => Err(over(MAX_TOKENS, "tokens")),
        _ => Ok(parsed),
    }
}

pub(super) fn check(document: &ExecutableDocument, root: &SelectionSet) -> Result<(), Rejection> {
    let (mut selections, mut introspected) = (0, 0);
    let mut pending = vec![(root, 1, 0)];
    while let Some((set, depth, times)) = pending.pop() {
        selections += set.selections.len();
        introspected += times * set.selections.len();
        match () {
            () if depth > MAX_DEPTH && !set.is_empty() => return Err(too_deep()),
            () if selections > MAX_SELECTIONS => {
                return Err(over(MAX_SELECTIONS, "fields, with fragments written out"));
            }
            () if introspected > MAX_INTROSPECTED => return Err(over(MAX_INTROSPECTED, "values of introspection")),
            () if set.fields().any(|field| field.response_key().len() > MAX_NAME_BYTES) => {
                return Err(over(MAX_NAME_BYTES, "characters in a name"));
            }
            () => {}
        }
        pending.extend(set.selections.iter().filter_map(|selection| {
            Some(match selection {
                Selection::Field(field) => (&field.selection_set, depth + 1, repeats(&field.name, times)),
                Selection::InlineFragment(fragment) => (&fragment.selection_set, depth + 1, times),
                Selection::FragmentSpread(spread) => (&spread.fragment_def(document)?.selection_set, depth + 1, times),
            })
        }));
    }
    Ok(())
}

fn too_deep() -> Rejection {
    over(MAX_DEPTH, "levels")
}

fn over(limit: usize, unit: &str) -> Rejection {
    Rejection::one(Stage::Validation, format!("forge-e2e takes queries of up to {limit} {unit}"))
}
