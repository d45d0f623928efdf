//! What a leg's types cannot say, checked before anything runs.

use regex::Regex;

use super::{
    Leg,
    file::Program,
    values::{STUB_VARIABLES, Values, references},
};
use crate::{
    document::{FileError, Node, suggest},
    matcher::Matcher,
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
    for (entry, node) in file.model.iter().zip(items(&["model"])) {
        entry.check().map_err(|(key, cause)| node.nearest([key]).error(cause))?;
    }
    for (service, node) in file.service.iter().zip(items(&["service"])) {
        check_program(leg, &service.program(), node)?;
        if let Some(after) = &service.after {
            known("step", after, file.step.iter().filter_map(|step| step.name.as_deref()), node.nearest(["after"]))?;
        }
    }
    for (step, node) in file.step.iter().zip(items(&["step"])) {
        check_program(leg, &step.program(), node)?;
        for (name, regex) in &step.capture {
            let node = node.nearest(["capture", name]);
            check_name(name, node)?;
            Regex::new(regex).map_err(|error| node.error(error.to_string().lines().last().unwrap_or_default()))?;
        }
    }
    let step_expectations = items(&["step"]).into_iter().filter_map(|step| step.get("expect"));
    let others = ["request", "tool_result", "sql"].into_iter().flat_map(|kind| items(&["expect", kind]));
    step_expectations.chain(others).flat_map(Node::children).try_for_each(check_pattern)?;
    if file.postgres.is_none() && !file.expect.sql.is_empty() {
        return Err(tree.nearest(["expect", "sql", "0"]).error("this needs a database; add `[postgres]`"));
    }
    check_references(tree, &declared_values(leg))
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

fn check_references(node: &Node, declared: &[String]) -> Checked {
    let text = node.as_str().unwrap_or_default();
    if let Some(name) = references(text).find(|name| !declared.iter().any(|known| known == name)) {
        let closest = suggest(name, declared.iter().map(String::as_str));
        let closest = if closest.ends_with('?') { closest } else { "declare or capture it.".to_owned() };
        return Err(
            node.error(format!("no value is named `{name}`; {closest} For the text itself, write `{{{{!{name}}}}}`"))
        );
    }
    node.children().into_iter().try_for_each(|child| check_references(child, declared))
}
