//! Where variables may stand, and what they may hold.
//!
//! apollo-compiler 1 compares only the named type of a variable inside an input object or a list,
//! so it lets a nullable or list variable through where servers refuse it.

use std::collections::HashSet;

use apollo_compiler::{
    ExecutableDocument, Node, Schema,
    ast::{InputValueDefinition, Type, Value as Literal},
    executable::{Operation, Selection, SelectionSet},
    request::coerce_variable_values,
    response::JsonMap,
    schema::ExtendedType,
    validation::Valid,
};
use serde_json::{Value, json};

use super::{Rejection, Stage};
use crate::matcher::show;

pub(super) fn misused(schema: &Schema, document: &ExecutableDocument) -> Vec<Value> {
    let mut errors = Vec::new();
    for operation in document.operations.iter() {
        let mut check = Usage { schema, document, operation, errors: &mut errors };
        let (mut pending, mut seen): (Vec<&SelectionSet>, _) = (vec![&operation.selection_set], HashSet::new());
        while let Some(set) = pending.pop() {
            for selection in &set.selections {
                match selection {
                    Selection::Field(field) => {
                        for argument in &field.arguments {
                            field
                                .definition
                                .argument_by_name(&argument.name)
                                .inspect(|slot| check.slot(&argument.value, slot));
                        }
                        pending.push(&field.selection_set);
                    }
                    Selection::InlineFragment(fragment) => pending.push(&fragment.selection_set),
                    Selection::FragmentSpread(spread) if seen.insert(&spread.fragment_name) => {
                        pending.extend(spread.fragment_def(document).map(|fragment| &fragment.selection_set));
                    }
                    Selection::FragmentSpread(_) => {}
                }
            }
        }
    }
    errors
}

struct Usage<'a> {
    schema: &'a Schema,
    document: &'a ExecutableDocument,
    operation: &'a Operation,
    errors: &'a mut Vec<Value>,
}

impl Usage<'_> {
    fn slot(&mut self, value: &Node<Literal>, slot: &InputValueDefinition) {
        self.value(value, &slot.ty, slot.default_value.is_some());
    }

    /// The rule "All Variable Usages Are Allowed" of the specification.
    fn value(&mut self, value: &Node<Literal>, expected: &Type, slot_has_default: bool) {
        match &**value {
            Literal::Variable(name) => {
                let Some(variable) = self.operation.variables.iter().find(|variable| variable.name == *name) else {
                    return;
                };
                let has_default =
                    slot_has_default || variable.default_value.as_ref().is_some_and(|value| !value.is_null());
                let allowed = if has_default { expected.clone().nullable() } else { expected.clone() };
                if !variable.ty.is_assignable_to(&allowed) {
                    let places = [variable.location(), value.location()].into_iter().flatten();
                    let locations: Vec<_> =
                        places.filter_map(|place| place.line_column(&self.document.sources)).collect();
                    let message = format!(
                        "Variable \"${name}\" of type \"{}\" used in position expecting type \"{expected}\".",
                        variable.ty
                    );
                    self.errors.push(json!({ "message": message, "locations": locations }));
                }
            }
            Literal::List(items) if expected.is_list() => {
                items.iter().for_each(|item| self.value(item, expected.item_type(), false))
            }
            Literal::Object(fields) => {
                let Some(input) = self.schema.get_input_object(expected.inner_named_type()) else { return };
                for (name, field) in fields {
                    input.fields.get(name).inspect(|slot| self.slot(field, slot));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn coerce(
    schema: &Valid<Schema>,
    operation: &Operation,
    given: &Value,
) -> Result<Valid<JsonMap>, Rejection> {
    // Older clients send them as a string of JSON.
    let parsed = given.as_str().and_then(|text| serde_json::from_str(text).ok());
    let given = parsed.as_ref().unwrap_or(given);
    if !given.is_object() && !given.is_null() {
        return Err(Rejection::one(Stage::Request, "`variables` in a POST body must be an object if provided."));
    }
    let faults = operation.variables.iter().filter_map(|variable| {
        let (name, ty) = (&variable.name, &variable.ty);
        let fault = match given.get(name.as_str()) {
            None if ty.is_non_null() && variable.default_value.is_none() => {
                format!("of required type \"{ty}\" was not provided.")
            }
            None => return None,
            Some(Value::Null) if ty.is_non_null() => format!("of non-null type \"{ty}\" must not be null."),
            Some(value) => fault_in(schema, value, ty, name)?,
        };
        Some(json!({ "message": format!("Variable \"${name}\" {fault}") }))
    });
    let faults: Vec<Value> = faults.collect();
    if !faults.is_empty() {
        return Err(Rejection(Stage::Variables, faults));
    }
    let given: JsonMap = serde_json::from_value(given.clone()).unwrap_or_default();
    coerce_variable_values(schema, operation, &given)
        .map_err(|error| Rejection::one(Stage::Variables, error.message().to_string()))
}

/// The library's coercion says neither which field is at fault nor why.
fn fault_in(schema: &Schema, value: &Value, ty: &Type, path: &str) -> Option<String> {
    let invalid = |cause: String| {
        let at = if path.contains(['.', '[']) { format!(" at \"{path}\"") } else { String::new() };
        Some(format!("got invalid value {}{at}; {cause}", show(value)))
    };
    let name = ty.inner_named_type();
    match (value, schema.types.get(name)?) {
        (Value::Null, _) if ty.is_non_null() => invalid(format!("Expected non-nullable type \"{ty}\" not to be null.")),
        (Value::Null, _) => None,
        (Value::Array(items), _) if ty.is_list() => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| fault_in(schema, item, ty.item_type(), &format!("{path}[{index}]"))),
        (Value::Object(fields), ExtendedType::InputObject(input)) => {
            if let Some(unknown) = fields.keys().find(|key| !input.fields.contains_key(key.as_str())) {
                return invalid(format!("Field \"{unknown}\" is not defined by type \"{name}\"."));
            }
            input.fields.iter().find_map(|(key, slot)| match fields.get(key.as_str()) {
                Some(field) => fault_in(schema, field, &slot.ty, &format!("{path}.{key}")),
                None if slot.is_required() => {
                    invalid(format!("Field \"{key}\" of required type \"{}\" was not provided.", slot.ty))
                }
                None => None,
            })
        }
        (_, ExtendedType::InputObject(_)) => invalid(format!("Expected type \"{name}\" to be an object.")),
        (_, ExtendedType::Enum(choices))
            if !value.as_str().is_some_and(|choice| choices.values.contains_key(choice)) =>
        {
            invalid(format!("Value {} does not exist in \"{name}\" enum.", show(value)))
        }
        _ => {
            let kind = match name.as_str() {
                "String" if !value.is_string() => "a non string value",
                "Boolean" if !value.is_boolean() => "a non boolean value",
                "Int" if !value.is_i64() => "non-integer value",
                "Float" if !value.is_number() => "non numeric value",
                "ID" if !value.is_string() && !value.is_i64() => "value",
                _ => return None,
            };
            invalid(format!("{name} cannot represent {kind}: {}", show(value)))
        }
    }
}
