//! What a leg's types cannot say, checked before anything runs.

use regex::Regex;

use super::{
    Leg,
    file::{Act, Program, Step},
    values::{STUB_VARIABLES, Values, references},
};
use crate::{
    document::{FileError, Node, suggest},
    matcher::Matcher,
    seal::environment::Environment,
    stub::model::script,
    world::scripted::check_faults,
};

type Checked = Result<(), FileError>;

pub(super) fn check(leg: &Leg) -> Checked {
    let (file, tree) = (&leg.file, &leg.tree);
    let items =
        |path: &[&str]| path.iter().try_fold(tree, |node, key| node.get(key)).map(Node::children).unwrap_or_default();
    let sections = [
        ("vars", file.vars.keys().collect::<Vec<_>>()),
        ("secret", file.secret.keys().collect()),
        ("tls", file.tls.keys().collect()),
        ("file", file.file.keys().collect()),
        ("dotenv", file.dotenv.keys().collect()),
        ("image", file.image.keys().collect()),
    ];
    for (section, names) in sections {
        names.into_iter().try_for_each(|name| check_name(name, tree.nearest([section, name])))?;
    }
    for (name, entries) in &file.dotenv {
        entries.keys().try_for_each(|key| check_name(key, tree.nearest(["dotenv", name, key])))?;
    }
    check_faults(&file.fault, tree)?;
    script::check_all(&file.model, tree)?;
    for (service, node) in file.service.iter().zip(items(&["service"])) {
        check_program(leg, &service.program(), node)?;
        if service.ready.is_none() {
            return Err(
                node.error("a service needs `ready`, such as `ready.port = 3000` or `ready.log = \"listening\"`")
            );
        }
        if let Some(after) = &service.after {
            known("step", after, file.step.iter().filter_map(|step| step.name.as_deref()), node.nearest(["after"]))?;
        }
    }
    for (step, node) in file.step.iter().zip(items(&["step"])) {
        check_step(leg, step, node)?;
        for (name, regex) in &step.capture {
            let node = node.nearest(["capture", name]);
            check_name(name, node)?;
            Regex::new(regex).map_err(|error| node.error(error.to_string().lines().last().unwrap_or_default()))?;
        }
    }
    let step_expectations =
        items(&["step"]).into_iter().flat_map(|step| ["expect", "wait_for"].map(|key| step.get(key))).flatten();
    let others = ["request", "delivery", "tool_result", "sql"].into_iter().flat_map(|kind| items(&["expect", kind]));
    step_expectations.chain(others).flat_map(Node::children).try_for_each(check_pattern)?;
    if file.postgres.is_none() && !file.expect.sql.is_empty() {
        return Err(tree.nearest(["expect", "sql", "0"]).error("this needs a database; add `[postgres]`"));
    }
    if file.expect.delivery.as_ref().is_some_and(|listed| !listed.is_empty()) {
        check_has_webhook(leg, tree.nearest(["expect", "delivery", "0"]))?;
    }
    check_all_references(leg, &[])
}

fn check_name(name: &str, node: &Node) -> Checked {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
        return Ok(());
    }
    Err(node.error(format!("`{name}` is no valid name; start with a letter and use letters, digits, `_` and `-`")))
}

fn known<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone, node: &Node) -> Checked {
    if names.clone().any(|known| known == name) {
        return Ok(());
    }
    Err(node.error(format!("no {kind} is named `{name}`; {}", suggest(name, names))))
}

fn check_step(leg: &Leg, step: &Step, node: &Node) -> Checked {
    const OWN: [&str; 3] = ["act", "redeliver", "wait_for"];
    const OF_A_PROGRAM: [&str; 7] = ["run", "image", "env", "standard_env", "mounts", "podman", "stdin"];
    let mut stated = OWN.into_iter().chain(OF_A_PROGRAM).filter(|key| node.get(key).is_some());
    let Some(kind) = stated.next().filter(|key| OWN.contains(key)) else {
        return check_program(leg, &step.program(), node);
    };
    if let Some(other) = stated.next() {
        return Err(node
            .nearest([other])
            .error(format!("a step with `{kind}` cannot have `{other}`; split it in two")));
    }
    let node = node.nearest([kind]);
    match &step.act {
        Some(act) => check_act(leg, act, node),
        None if step.redeliver.is_some() => check_has_webhook(leg, node),
        None => node.get("unordered").map_or(Ok(()), |node| Err(node.error("a wait is for one request; remove this"))),
    }
}

fn check_act(leg: &Leg, act: &Act, node: &Node) -> Checked {
    let bots = leg.world.app.named().map(|(_, app)| app.bot_login());
    if let Some(login) = act.user.as_ref().filter(|login| references(login).next().is_none()) {
        known("user", login, leg.world.user.keys().chain(&bots).map(String::as_str), node.nearest(["user"]))?;
    }
    if !act.path.starts_with(['/', '{']) {
        return Err(node.nearest(["path"]).error("a path starts with `/`, as in \"/repos/acme/app/issues\""));
    }
    Ok(())
}

fn check_has_webhook(leg: &Leg, node: &Node) -> Checked {
    if leg.world.app.named().iter().any(|(_, app)| app.webhook.is_some()) {
        return Ok(());
    }
    Err(node.error("no App has a webhook; add `world.app.primary.webhook.url`"))
}

fn check_program(leg: &Leg, program: &Program<'_>, node: &Node) -> Checked {
    if let Some(name) = program.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(node.nearest(["env", name]).error("a variable's name cannot be empty or hold `=`"));
    }
    match program.image {
        Some(image) => known("image", image, leg.file.image.keys().map(String::as_str), node.nearest(["image"])),
        None if program.run.is_empty() => {
            Err(node.error("this needs `run`, such as `run = [\"python3\", \"bot.py\"]`"))
        }
        None if !program.mounts.is_empty() => Err(node.nearest(["mounts"]).error("`mounts` needs an `image`")),
        None => Ok(()),
    }
}

fn check_pattern(node: &Node) -> Checked {
    let parsed = Matcher::parse(&Values::default().expand_pattern(&node.to_value()));
    parsed.map(drop).map_err(|error| node.nearest(&error.path).error(error.cause))
}

fn declared_values(leg: &Leg) -> Vec<String> {
    let file = &leg.file;
    let mut names: Vec<String> =
        ["run.binary", "run.dir", "run.out", "run.scratch", "app_key.primary", "app_key.reviewer"]
            .map(str::to_owned)
            .into();
    let variables = STUB_VARIABLES.into_iter().chain(["PATH", "HOME"]).chain(file.pass_env.iter().map(String::as_str));
    names.extend(variables.map(|name| format!("env.{name}")));
    names.extend(leg.world.user.keys().map(|login| format!("token.{login}")));
    names.extend(file.vars.keys().map(|name| format!("var.{name}")));
    names.extend(file.secret.keys().map(|name| format!("secret.{name}")));
    names.extend(file.tls.keys().flat_map(|name| ["ca", "cert", "key"].map(|part| format!("tls.{name}.{part}"))));
    names.extend(file.file.keys().map(|name| format!("file.{name}")));
    names.extend(file.dotenv.keys().map(|name| format!("dotenv.{name}")));
    names.extend(file.image.keys().map(|name| format!("image.{name}")));
    names.extend(file.postgres.iter().map(|_| "postgres.url".to_owned()));
    names.extend(file.step.iter().flat_map(|step| step.capture.keys().cloned()));
    names
}

/// Each section can use only the values that exist by the time it is expanded.
fn check_all_references(leg: &Leg, unset: &[String]) -> Checked {
    let (file, declared) = (&leg.file, declared_values(leg));
    let captured_by = |steps: usize| file.step[..steps].iter().flat_map(|step| step.capture.keys());
    let check = |path: &[&str], kinds: &[&str], steps: usize| {
        let is_ready = |name: &str| match name.split_once('.') {
            Some((kind, _)) => kinds.is_empty() || kinds.contains(&kind),
            None => captured_by(steps).any(|captured| captured == name),
        };
        let node = path.iter().try_fold(&leg.tree, |node, key| node.get(key));
        node.map_or(Ok(()), |node| check_references(node, &declared, unset, &is_ready))
    };
    check(&["vars"], &["run", "var"], 0)?;
    check(&["image"], &["run", "var"], 0)?;
    check(&["model"], &["run", "var", "env"], 0)?;
    check(&["fault"], &["run", "var", "env"], 0)?;
    check(&["file"], &[], 0)?;
    check(&["dotenv"], &[], 0)?;
    for (index, service) in file.service.iter().enumerate() {
        let after = file.step.iter().position(|step| service.after.is_some() && step.name == service.after);
        check(&["service", &index.to_string()], &[], after.map_or(0, |step| step + 1))?;
    }
    for index in 0..file.step.len() {
        for key in ["run", "env", "mounts", "stdin", "act", "wait_for", "expect"] {
            check(&["step", &index.to_string(), key], &[], if key == "expect" { file.step.len() } else { index })?;
        }
    }
    check(&["expect"], &[], file.step.len())
}

impl Leg {
    /// Refuses a reference to a variable in `pass_env` that the caller has not set.
    pub(crate) fn check_environment(&self, environment: &Environment) -> Checked {
        let unset = self.file.pass_env.iter().filter(|name| !environment.contains_key(*name));
        let unset: Vec<String> = unset.map(|name| format!("env.{name}")).collect();
        if unset.is_empty() { Ok(()) } else { check_all_references(self, &unset) }
    }
}

fn check_references(node: &Node, declared: &[String], unset: &[String], is_ready: &dyn Fn(&str) -> bool) -> Checked {
    for name in references(node.as_str().unwrap_or_default()) {
        let cause = if !declared.iter().any(|known| known == name) {
            let closest = suggest(name, declared.iter().map(String::as_str));
            let closest = if closest.ends_with('?') { closest } else { "declare or capture it.".to_owned() };
            format!("no value is named `{name}`; {closest} For the text itself, write `{{{{!{name}}}}}`")
        } else if unset.iter().any(|variable| variable == name) {
            format!("`{name}` has no value, since that variable is not set")
        } else if !is_ready(name) {
            format!("`{name}` has no value yet when this is needed")
        } else {
            continue;
        };
        return Err(node.error(cause));
    }
    node.children().into_iter().try_for_each(|child| check_references(child, declared, unset, is_ready))
}
