//! Observations in, failures out. A leg is green when there are none.

mod deliveries;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::deliveries::unexpected_failure;
use super::{
    Leg,
    observations::Observations,
    requests::{ExpectedLedger, as_values},
};
use crate::{
    document::Node,
    ledger::{LedgerEntry, canonical::canonical},
    matcher::{Difference, Matcher, show},
    seal::dns::advice,
};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Failure {
    /// One line.
    pub message: String,
    /// The `file:line` of the expectation concerned.
    pub place: Option<String>,
    /// The `seq` of the request concerned.
    pub request: Option<u64>,
    /// Further differences, a diff, or the end of a log.
    pub details: Vec<String>,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    fn at(message: impl Into<String>, node: &Node) -> Self {
        Self { place: Some(node.place.to_string()), ..Self::new(message) }
    }

    /// The first difference is the message. `node` is the pattern's table in the leg file.
    fn from_differences(subject: &str, differences: &[Difference], node: &Node) -> Option<Self> {
        let (first, rest) = differences.split_first()?;
        let mut failure = Self::at(format!("{subject}: {}", describe(first)), node.nearest(&first.path));
        failure.details.extend(text_diff(first));
        for difference in rest {
            failure.details.push(describe(difference));
            failure.details.extend(text_diff(difference));
        }
        Some(failure)
    }
}

pub(crate) struct Verdict {
    pub failures: Vec<Failure>,
    /// The ledger in the form that its digest is taken of.
    pub canonical: Vec<Value>,
}

impl Verdict {
    /// Where a later run of the same leg first departs from this one.
    pub(crate) fn first_difference(&self, later: &Self, run: u32) -> Option<Failure> {
        let (first, again) = (&self.canonical, &later.canonical);
        let index = (0..first.len().max(again.len())).find(|&index| first.get(index) != again.get(index))?;
        let subject = format!("run {run} differs from run 1 at request {}", index + 1);
        let (Some(first), Some(again)) = (first.get(index), again.get(index)) else {
            return Some(Failure::new(format!("{subject}: it made {} requests, not {}", again.len(), first.len())));
        };
        let difference = Matcher::exact(first).differences(Some(again)).into_iter().next();
        Some(difference.map_or(Failure::new(&subject), |difference| Failure {
            details: text_diff(&difference),
            ..Failure::new(format!("{subject}: {}", describe(&difference)))
        }))
    }
}

pub(crate) fn judge(leg: &Leg, seen: &Observations, ledger: &[LedgerEntry]) -> Result<Verdict> {
    let expected = ExpectedLedger::new(leg, &seen.values)?;
    let (failures, canonical) = std::thread::scope(|scope| {
        let canonical = scope.spawn(|| canonical(ledger, &seen.values.aliases(), &expected.blocks));
        (failures(leg, seen, ledger, &expected), canonical.join())
    });
    Ok(Verdict { failures: failures?, canonical: canonical.ok().context("cannot put the ledger in canonical form")? })
}

fn failures(leg: &Leg, seen: &Observations, ledger: &[LedgerEntry], expected: &ExpectedLedger) -> Result<Vec<Failure>> {
    let judge = Judge { leg, seen };
    let (exits, outputs) = judge.steps()?;
    let (model, unused) = (judge.model(&seen.model.problems), judge.model(&seen.model.unused));
    let (wrong, missing): (Vec<_>, Vec<_>) =
        judge.requests(expected, ledger)?.into_iter().partition(|failure| failure.request.is_some());
    // Causes come before their effects: a step that dies leaves requests unsent and entries unused.
    let mut failures: Vec<Failure> = seen.aborted.iter().cloned().collect();
    let (first_missing, also_missing) = missing.split_at(missing.len().min(1));
    let handshakes: Vec<_> = seen.handshake_problems().map(Failure::new).collect();
    let (blocked, results, deliveries) = (judge.blocked_hosts(), judge.tool_results()?, judge.deliveries()?);
    failures.extend([&wrong[..], &model, &blocked, &handshakes, &exits, first_missing, &deliveries].concat());
    failures.extend([&results[..], &outputs, also_missing, &unused].concat());
    failures.extend(judge.rows()?);
    for &index in seen.unused_faults.iter().filter(|&&index| index < leg.file.fault.len()) {
        failures.push(Failure::at(format!("fault {} met no request", index + 1), judge.node(&["fault"], index)));
    }
    if leg.file.step.is_empty() {
        failures.push(Failure::new("the leg runs nothing; add a `[[step]]`"));
    }
    if !has_expectation(leg) && seen.aborted.is_none() {
        failures
            .push(Failure::new("the leg expects nothing; add `[[expect.request]]`, or record it with `run --update`"));
    }
    Ok(failures)
}

fn has_expectation(leg: &Leg) -> bool {
    let expect = &leg.file.expect;
    expect.request.is_some()
        || expect.delivery.is_some()
        || !expect.tool_result.is_empty()
        || !expect.sql.is_empty()
        || leg
            .file
            .step
            .iter()
            .any(|step| step.expects_output() || step.expect.as_ref().is_some_and(|expect| expect.exit_code.is_some()))
}

struct Judge<'a> {
    leg: &'a Leg,
    seen: &'a Observations,
}

impl Judge<'_> {
    fn node(&self, section: &[&str], index: usize) -> &Node {
        self.leg.tree.nearest(section).nearest([index.to_string()])
    }

    /// Holds `actual` against the keys of `patterns` that are stated.
    fn compare(&self, subject: &str, mut patterns: Value, actual: &Value, node: &Node) -> Result<Option<Failure>> {
        patterns.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, pattern| !pattern.is_null()));
        let matcher = Matcher::parse(&json!({ "$partial": self.seen.values.expand_pattern(&patterns) }))?;
        Ok(Failure::from_differences(subject, &matcher.differences(Some(actual)), node))
    }

    fn requests(&self, expected: &ExpectedLedger, ledger: &[LedgerEntry]) -> Result<Vec<Failure>> {
        let values = as_values(ledger)?;
        let rows = expected.align(&values.iter().collect::<Vec<_>>());
        let failures = rows.into_iter().filter_map(|(wanted, index)| {
            let wanted = wanted.map(|wanted| (&expected.requests[wanted], self.node(&["expect", "request"], wanted)));
            let Some(index) = index else {
                let (wanted, node) = wanted?;
                return Some(Failure::at(format!("missing request: {}", wanted.title()), node));
            };
            let (entry, value) = (&ledger[index], &values[index]);
            let subject = format!("request {} ({})", entry.seq, entry.title());
            let mut failure = match wanted {
                Some((wanted, _)) if wanted.matches(value) => return None,
                Some((wanted, node)) if wanted.same_route(value) => {
                    Failure::from_differences(&subject, &wanted.differences(value), node)?
                }
                Some((wanted, node)) => Failure::at(format!("{subject}: expected {} here", wanted.title()), node),
                None => Failure {
                    details: (!entry.body.is_null())
                        .then(|| format!("body: {}", show(&entry.body)))
                        .into_iter()
                        .collect(),
                    ..Failure::new(format!("{subject} by {} was not expected", entry.actor))
                },
            };
            if entry.is_refused() {
                failure.message += &match &entry.fault {
                    Some(fault) => format!("; it met a fault: {fault}"),
                    None => format!("; the forge answered {}: {}", entry.status, refusal(&entry.response)),
                };
            }
            Some(Failure { request: Some(entry.seq), ..failure })
        });
        Ok(failures.collect())
    }

    /// What ended the run is reported already.
    fn unless_it_ended_the_run(&self, problem: &str) -> Option<Failure> {
        self.seen.aborted.as_ref().is_none_or(|aborted| aborted.message != problem).then(|| Failure::new(problem))
    }

    fn model(&self, problems: &[(Option<usize>, String)]) -> Vec<Failure> {
        let failures = problems.iter().filter_map(|(entry, problem)| match entry {
            Some(index) => Some(Failure::at(problem, self.node(&["model"], *index))),
            None => self.unless_it_ended_the_run(problem),
        });
        failures.collect()
    }

    fn blocked_hosts(&self) -> Vec<Failure> {
        let allows = |pattern: &String, host: &str| match pattern.to_lowercase().strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix),
            None => pattern.eq_ignore_ascii_case(host),
        };
        let allowed = &self.leg.file.allow_blocked_hosts;
        let hosts = self.seen.blocked_hosts.iter().filter(|host| !allowed.iter().any(|pattern| allows(pattern, host)));
        let failures = hosts.map(|host| {
            let fix = advice(host).unwrap_or("if that is harmless, list it in `allow_blocked_hosts`");
            Failure::new(format!("something tried to reach {host}; {fix}"))
        });
        failures.collect()
    }

    /// Wrong exit codes, then wrong output.
    fn steps(&self) -> Result<(Vec<Failure>, Vec<Failure>)> {
        let (mut exits, mut outputs) = (Vec::new(), Vec::new());
        for (index, (step, outcome)) in self.leg.file.step.iter().zip(&self.seen.steps).enumerate() {
            let node = self.node(&["step"], index);
            if outcome.exit_code != step.exit_code() {
                let message =
                    format!("{} exited with {}, not {}", step.label(index), outcome.exit_code, step.exit_code());
                exits.push(Failure { details: outcome.tail.clone(), ..Failure::at(message, node) });
            } else if let Some(expect) = &step.expect {
                let trimmed = |text: &str| text.strip_suffix('\n').unwrap_or(text).to_owned();
                let patterns = json!({ "stdout": expect.stdout, "stderr": expect.stderr });
                let actual = json!({ "stdout": trimmed(&outcome.stdout), "stderr": trimmed(&outcome.stderr) });
                outputs.extend(self.compare(&step.label(index), patterns, &actual, node.nearest(["expect"]))?);
            }
        }
        Ok((exits, outputs))
    }

    fn tool_results(&self) -> Result<Vec<Failure>> {
        let listed = &self.leg.file.expect.tool_result;
        let mut failures = Vec::new();
        for (index, expected) in listed.iter().enumerate() {
            let node = self.node(&["expect", "tool_result"], index);
            let earlier = listed[..index].iter().filter(|other| other.tool == expected.tool).count();
            let call = self.seen.model.calls.iter().filter(|call| call.tool == expected.tool).nth(earlier);
            let subject = format!("result {} of `{}`", earlier + 1, expected.tool);
            failures.extend(match call.and_then(|call| call.output.as_ref()) {
                None => Some(Failure::at(format!("{subject} never reached the model"), node)),
                Some(output) => {
                    let patterns = json!({ "content": expected.content, "is_error": expected.is_error });
                    self.compare(&subject, patterns, &serde_json::to_value(output)?, node)?
                }
            });
        }
        Ok(failures)
    }

    fn rows(&self) -> Result<Vec<Failure>> {
        let mut failures = Vec::new();
        for (index, (expected, rows)) in self.leg.file.expect.sql.iter().zip(&self.seen.rows).enumerate() {
            let (subject, node) = (format!("query {}", index + 1), self.node(&["expect", "sql"], index));
            failures.extend(match rows {
                Err(error) => Some(Failure::at(format!("{subject} failed: {error}"), node)),
                Ok(rows) => self.compare(&subject, json!({ "rows": expected.rows }), &json!({ "rows": rows }), node)?,
            });
        }
        Ok(failures)
    }
}

/// A forge's error body in one line.
pub(crate) fn refusal(response: &Value) -> String {
    let Some(message) = response["message"].as_str() else {
        return response["errors"][0]["message"].as_str().map_or_else(|| show(response), str::to_owned);
    };
    let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    response.get("errors").map_or(message.clone(), |errors| format!("{message} {}", show(errors)))
}

pub(crate) fn describe(difference: &Difference) -> String {
    let (field, expected) = (difference.path.join("."), &difference.expected);
    // Long texts that start alike would be cut before they differ.
    if let (Some(expected), Some(Value::String(actual))) = (&difference.expected_text, &difference.actual) {
        const CONTEXT: usize = 20;
        let same = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
        if same > 3 * CONTEXT {
            let rest = |text: &str| {
                show(&['…'].into_iter().chain(text.chars().skip(same - CONTEXT)).collect::<String>().into())
            };
            return format!("`{field}` is {}; expected {}", rest(actual), rest(expected));
        }
    }
    match &difference.actual {
        None => format!("`{field}` is missing; expected {expected}"),
        Some(actual) => format!("`{field}` is {}; expected {expected}", show(actual)),
    }
}

/// Text of several lines is easier to read as a diff, or whole, than as an escaped string.
fn text_diff(difference: &Difference) -> Vec<String> {
    const MAX_LINES: usize = 30;
    let actual = difference.actual.as_ref().and_then(Value::as_str);
    let lines: Vec<String> = match (&difference.expected_text, actual) {
        (Some(expected), Some(actual)) if expected.contains('\n') || actual.contains('\n') || actual.len() > 100 => {
            let (expected, actual) = (format!("{expected}\n"), format!("{actual}\n"));
            let diff = similar::TextDiff::from_lines(&expected, &actual);
            let hunks = diff.unified_diff().header("expected", "actual").to_string();
            hunks.lines().filter(|line| !line.starts_with("@@")).map(str::to_owned).collect()
        }
        (None, Some(actual)) if actual.contains('\n') => actual.lines().map(|line| format!("| {line}")).collect(),
        _ => Vec::new(),
    };
    lines.into_iter().take(MAX_LINES).collect()
}
