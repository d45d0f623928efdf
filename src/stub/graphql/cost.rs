//! How much a query asks for, before it runs.

use apollo_compiler::{
    ast::Value as Literal,
    executable::{Field, Selection, SelectionSet},
};

use super::Prepared;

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
        self.cost_of(&self.operation.selection_set, prices)
    }

    fn cost_of(&self, set: &SelectionSet, prices: Prices) -> f64 {
        let mut total = 0.0;
        for selection in &set.selections {
            let under = |set: &SelectionSet| self.cost_of(set, prices);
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

    /// How many items its connections could give in all, as GitHub counts them.
    pub(in crate::stub) fn nodes(&self) -> f64 {
        self.nodes_of(&self.operation.selection_set)
    }

    fn nodes_of(&self, set: &SelectionSet) -> f64 {
        let under = |field: &Field| self.nodes_of(&field.selection_set);
        let is_paged = |field: &Field| field.ty().inner_named_type().ends_with("Connection");
        // A page that is too large has an error of its own.
        let page = |field: &Field| self.page_size(field).filter(|size| is_paged(field) && (0.0..=100.0).contains(size));
        let count = |selection: &Selection| match selection {
            Selection::Field(field) => page(field).map_or_else(|| under(field), |size| size * (1.0 + under(field))),
            Selection::InlineFragment(fragment) => self.nodes_of(&fragment.selection_set),
            Selection::FragmentSpread(spread) => {
                spread.fragment_def(&self.document).map_or(0.0, |fragment| self.nodes_of(&fragment.selection_set))
            }
        };
        set.selections.iter().map(count).sum()
    }

    fn page_size(&self, field: &Field) -> Option<f64> {
        ["first", "last"].iter().find_map(|name| match &**field.specified_argument_by_name(name)? {
            Literal::Variable(variable) => self.variables.get(variable.as_str())?.as_f64(),
            literal => literal.to_f64(),
        })
    }
}
