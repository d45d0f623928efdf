//! The stub's own bounds on a query, which keep one request from taking all of its time and memory.

use apollo_compiler::{
    ExecutableDocument, ast,
    executable::{Selection, SelectionSet},
    parser::Parser,
    validation::WithErrors,
};

use super::{Rejection, Stage};

const MAX_DEPTH: usize = 64;
const MAX_TOKENS: usize = 200_000;
/// With fragments written out. Those that each use the next one twice would otherwise never end.
const MAX_SELECTIONS: usize = 100_000;
/// Each of these may be answered for every field of the schema. The usual introspection query has about 220.
const MAX_INTROSPECTED: usize = 1_000;
/// Fields answered, which depends on the data too.
pub(super) const MAX_ANSWERED: usize = 1_000_000;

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
    let mut pending = vec![(root, 1, false)];
    while let Some((set, depth, is_introspection)) = pending.pop() {
        selections += set.selections.len();
        introspected += if is_introspection { set.selections.len() } else { 0 };
        match () {
            () if depth > MAX_DEPTH && !set.is_empty() => return Err(too_deep()),
            () if selections > MAX_SELECTIONS => {
                return Err(over(MAX_SELECTIONS, "fields, with fragments written out"));
            }
            () if introspected > MAX_INTROSPECTED => return Err(over(MAX_INTROSPECTED, "fields of introspection")),
            () => {}
        }
        pending.extend(set.selections.iter().filter_map(|selection| {
            Some(match selection {
                Selection::Field(field) => {
                    (&field.selection_set, depth + 1, is_introspection || field.name == "__schema")
                }
                Selection::InlineFragment(fragment) => (&fragment.selection_set, depth + 1, is_introspection),
                Selection::FragmentSpread(spread) => {
                    (&spread.fragment_def(document)?.selection_set, depth + 1, is_introspection)
                }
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
