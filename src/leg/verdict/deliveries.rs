//! The verdict on the webhooks that were sent.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Failure, Judge};

impl Judge<'_> {
    pub(super) fn deliveries(&self) -> Result<Vec<Failure>> {
        let (listed, mut failures) = (self.leg.file.expect.delivery.as_deref(), Vec::new());
        for (index, delivery) in self.seen.deliveries.iter().enumerate() {
            let expected = listed.and_then(|listed| listed.get(index));
            if expected.is_none_or(|expected| expected.status.is_none()) {
                failures.extend(delivery.failure().and_then(|failure| self.unless_it_ended_the_run(&failure)));
            }
            match expected {
                Some(expected) => {
                    let mut patterns = serde_json::to_value(expected)?;
                    patterns["payload"] = loosened(patterns["payload"].take());
                    let (actual, node) = (serde_json::to_value(delivery)?, self.node(&["expect", "delivery"], index));
                    failures.extend(self.compare(&delivery.title(), patterns, &actual, node)?);
                }
                None if listed.is_some() => {
                    failures.push(Failure::new(format!("{} was not expected", delivery.title())))
                }
                None => {}
            }
        }
        for index in self.seen.deliveries.len()..listed.map_or(0, <[_]>::len) {
            let node = self.node(&["expect", "delivery"], index);
            failures.push(Failure::at(format!("delivery {} was never sent", index + 1), node));
        }
        Ok(failures)
    }
}

/// A payload is GitHub's and has hundreds of keys, so a leg names only those that it cares about.
fn loosened(pattern: Value) -> Value {
    match pattern {
        Value::Object(fields) if fields.keys().all(|key| !key.starts_with('$')) => {
            json!({ "$partial": fields.into_iter().map(|(key, field)| (key, loosened(field))).collect::<Value>() })
        }
        Value::Array(items) => items.into_iter().map(loosened).collect(),
        other => other,
    }
}
