//! The dotenv secret provider. Values are taken literally, with no variable substitution, and
//! never enter the process's environment.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

const MASTER_KEY: &str = "COMPASS_MASTER_KEY";

/// Reads its file at each look-up, so that a secret can be rotated without a restart.
#[derive(Clone)]
pub(super) struct Secrets {
    path: PathBuf,
}

impl Secrets {
    pub(super) fn open(provider: &str) -> Result<Self> {
        let path = provider.strip_prefix("dotenv://").filter(|path| !path.is_empty());
        let path = path.context("expected dotenv:///path/to/file")?;
        let secrets = Self { path: path.into() };
        let key = secrets.look_up(MASTER_KEY)?.unwrap_or_default();
        ensure!(
            key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "{path} must set {MASTER_KEY} to 64 hex digits"
        );
        Ok(secrets)
    }

    pub(super) fn get(&self, name: &str) -> Result<String> {
        self.look_up(&format!("SERVER_{name}"))?
            .with_context(|| format!("secret {name} has no value; set SERVER_{name} in {}", self.path.display()))
    }

    fn look_up(&self, key: &str) -> Result<Option<String>> {
        let unreadable = || format!("cannot read {}", self.path.display());
        let text = std::fs::read_to_string(&self.path).with_context(unreadable)?;
        let mut entries = parse(&text).with_context(unreadable)?;
        Ok(entries.remove(key).filter(|value| !value.is_empty()))
    }
}

/// Errors give a line's number and never its text, which is secret.
fn parse(text: &str) -> Result<HashMap<&str, String>> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .map(|(number, line)| parse_line(line).with_context(|| format!("line {number}")))
        .collect()
}

fn parse_line(line: &str) -> Result<(&str, String)> {
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (key, value) = line.split_once('=').context(r#"expected KEY="value""#)?;
    let value = value.trim_start();
    let (value, rest) = if let Some(quoted) = value.strip_prefix('"') {
        unescape(quoted)?
    } else if let Some(quoted) = value.strip_prefix('\'') {
        let (value, rest) = quoted.split_once('\'').context("the quote is not closed")?;
        (value.to_owned(), rest)
    } else {
        let value = value.split_once(" #").map_or(value, |(value, _)| value);
        (value.trim_end().to_owned(), "")
    };
    let rest = rest.trim_start();
    ensure!(rest.is_empty() || rest.starts_with('#'), "text follows the closing quote");
    Ok((key.trim(), value))
}

/// The value up to its closing quote, and what follows that.
fn unescape(quoted: &str) -> Result<(String, &str)> {
    let mut value = String::new();
    let mut chars = quoted.chars();
    while let Some(next) = chars.next() {
        value.push(match next {
            '"' => return Ok((value, chars.as_str())),
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some(literal @ ('\\' | '"' | '$')) => literal,
                _ => bail!(r"unknown escape; write a backslash as \\"),
            },
            literal => literal,
        });
    }
    bail!(r"the quote is not closed; write a newline as \n")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn values_are_unescaped_and_never_substituted() {
        let text = r#"
            # A comment.
            A="one\n\"two\" \\n" # Another.
            export B = $HOME # And another.
            C="${B}\$"
            D='\n'
        "#;
        let expected = [("A", "one\n\"two\" \\n"), ("B", "$HOME"), ("C", "${B}$"), ("D", r"\n")];
        assert_eq!(parse(text).unwrap(), expected.map(|(key, value)| (key, value.to_owned())).into());
    }

    #[test]
    fn an_error_gives_the_line_and_not_the_secret() {
        for line in ["hunter2", r#"A="hunter2"#, "A='hunter2", r#"A="\hunter2""#, r#"A=""hunter2"#] {
            let error = format!("{:#}", parse(&format!("OK=1\n{line}")).unwrap_err());
            assert!(error.starts_with("line 2: ") && !error.contains("hunter2"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        // JSON escapes these characters as a dotenv file does.
        #[test]
        fn any_escaped_value_is_read_back(value in r#"([\\"'\n\r$#= n]|[^\x00-\x1f]){0,40}"#) {
            let text = format!("A={}\nB=after", serde_json::Value::from(value.clone()));
            prop_assert_eq!(parse(&text).unwrap(), [("A", value), ("B", "after".to_owned())].into());
        }
    }
}
