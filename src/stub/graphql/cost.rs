//! How much a query asks for, before it runs.

use apollo_compiler::{
    ast::Value as Literal,
    executable::{Field, Selection, SelectionSet},
};

use super::Prepared;

/// Fragments that each use the next one twice would otherwise take for ever to count.
const MAX_FIELDS: u32 = 200_000;

/// An item of a list costs 1.
#[derive(Clone, Copy)]
pub(in crate::stub) struct Prices {
    pub scalar: f64,
    pub object: f64,
    pub default_page: f64,
}

impl Prepared<'_> {
    /// What is under a connection counts once for each item of its page.
    pub(in crate::stub) fn cost(&self, prices: Prices) -> f64 {
        self.cost_of(&self.operation.selection_set, prices, &mut 0)
    }

    fn cost_of(&self, set: &SelectionSet, prices: Prices, visited: &mut u32) -> f64 {
        let mut total = 0.0;
        for selection in &set.selections {
            *visited += 1;
            if *visited > MAX_FIELDS {
                return f64::from(MAX_FIELDS);
            }
            let mut under = |set: &SelectionSet| self.cost_of(set, prices, visited);
            total += match selection {
                Selection::Field(field) if field.selection_set.is_empty() => prices.scalar,
                Selection::Field(field) if field.ty().inner_named_type().ends_with("Connection") => {
                    self.page_size(field).unwrap_or(prices.default_page) * under(&field.selection_set)
                }
                Selection::Field(field) if field.ty().is_list() => 1.0 + under(&field.selection_set),
                Selection::Field(field) => prices.object + under(&field.selection_set),
                Selection::InlineFragment(fragment) => under(&fragment.selection_set),
                Selection::FragmentSpread(spread) => {
                    spread.fragment_def(&self.document).map_or(0.0, |fragment| under(&fragment.selection_set))
                }
            };
        }
        total
    }

    fn page_size(&self, field: &Field) -> Option<f64> {
        ["first", "last"].iter().find_map(|name| match &**field.specified_argument_by_name(name)? {
            Literal::Variable(variable) => self.variables.get(variable.as_str())?.as_f64(),
            literal => literal.to_f64(),
        })
    }
}
