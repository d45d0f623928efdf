//! Which settings win, and which stop a boot.

use std::collections::HashMap;

use super::*;

const BOTH_APPS: [(&str, &str); 7] = [
    ("FORGE_APP_ID", "1"),
    ("FORGE_INSTALLATION_ID", "1"),
    ("FORGE_APP_KEY_SECRET", "KEY"),
    ("FORGE_APP_WEBHOOK_SECRET", "KEY"),
    ("FORGE_REVIEWER_APP_ID", "2"),
    ("FORGE_REVIEWER_APP_INSTALLATION_ID", "2"),
    ("FORGE_REVIEWER_APP_KEY_SECRET", "KEY"),
];

/// Boots with both Apps configured, then `changes` applied to the environment.
fn boot(flags: &Flags, changes: &[(&str, &str)]) -> Result<Settings> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, format!("COMPASS_MASTER_KEY={}\nSERVER_KEY=pem", "a".repeat(64)))?;
    let provider = format!("dotenv://{}", file.path().display());
    let mut variables = HashMap::from(BOTH_APPS);
    variables.insert("SECRET_PROVIDER", &provider);
    variables.extend(changes.iter().copied());
    Settings::resolve(flags, &|name| Some((*variables.get(name.strip_prefix("COMPASS_")?)?).to_owned()))
}

#[test]
fn only_a_non_empty_flag_wins() {
    for (flag, expected) in [("flag.test", "flag.test"), ("", "variable.test")] {
        let flags = Flags { forge_host: Some(flag.into()), ..Flags::default() };
        let settings = boot(&flags, &[("FORGE_HOST", "variable.test")]).unwrap();
        assert_eq!(settings.host.name(), expected);
    }
}

#[test]
fn repos_are_lower_cased() {
    let settings = boot(&Flags::default(), &[("FORGE_REPOS", "Acme/App, a/b,")]).unwrap();
    assert_eq!(settings.repos, ["acme/app", "a/b"]);
}

#[test]
fn the_tools_need_both_apps() {
    let on_and_warned = |changes: &[_]| {
        let settings = boot(&Flags::default(), changes).unwrap();
        (settings.registry.is_some(), settings.warning.is_some())
    };
    let (no_author, no_reviewer) = (("FORGE_APP_ID", ""), ("FORGE_REVIEWER_APP_ID", "0"));
    assert_eq!(on_and_warned(&[]), (true, false));
    assert_eq!(on_and_warned(&[no_author]), (false, true));
    assert_eq!(on_and_warned(&[no_reviewer]), (false, true));
    assert_eq!(on_and_warned(&[no_author, no_reviewer]), (false, false));
}

#[test]
fn webhooks_need_an_address_and_both_apps() {
    let is_on = |changes: &[_]| boot(&Flags::default(), changes).map(|settings| settings.hook.is_some());
    let listen = ("FORGE_WEBHOOK_LISTEN", "127.0.0.1:7444");
    assert!(!is_on(&[]).unwrap());
    assert!(is_on(&[listen]).unwrap());
    for app in ["FORGE_APP_ID", "FORGE_REVIEWER_APP_ID"] {
        assert!(is_on(&[listen, (app, "")]).unwrap_err().to_string().contains("needs both"));
    }
}

#[test]
fn linear_needs_both_secrets() {
    let on_and_warned = |changes: &[_]| {
        let settings = boot(&Flags::default(), changes).unwrap();
        (settings.linear.is_some(), settings.warning.is_some())
    };
    let (id, secret) = (("FORGE_LINEAR_CLIENT_ID", "KEY"), ("FORGE_LINEAR_CLIENT_SECRET", "KEY"));
    assert_eq!(on_and_warned(&[]), (false, false));
    assert_eq!(on_and_warned(&[id]), (false, true));
    assert_eq!(on_and_warned(&[secret]), (false, true));
    assert_eq!(on_and_warned(&[id, secret]), (true, false));
}

#[test]
fn each_gate_names_its_setting() {
    for (variable, value, expected) in [
        ("FORGE_APP_ID", "one", "must be a number"),
        ("FORGE_HOST", "https://ghe.test", "HOST:PORT"),
        ("FORGE_REPOS", "acme", "owner/name"),
        ("FORGE_INSTALLATION_ID", "0", "App 1"),
        ("FORGE_REVIEWER_APP_INSTALLATION_ID", "", "App 2"),
        ("FORGE_APP_KEY_SECRET", "", "must be set"),
        ("FORGE_APP_WEBHOOK_SECRET", "", "must be set"),
        ("FORGE_APP_KEY_SECRET", "LOST", "secret LOST has no value; set SERVER_LOST"),
        ("FORGE_WEBHOOK_LISTEN", "7444", "IP:PORT"),
        ("FORGE_LINEAR_CLIENT_SECRET", "LOST", "set SERVER_LOST"),
        ("FORGE_LINEAR_URL", "http://linear.test", "https URL"),
        ("FORGE_LINEAR_TOKEN_URL", "linear.test", "https URL"),
        ("FORGE_CA", "/dev/null/ca.pem", "cannot read"),
        ("FORGE_CA", "/dev/null", "no PEM certificate"),
        ("SECRET_PROVIDER", "", "must be set"),
        ("SECRET_PROVIDER", "vault://x", "dotenv://"),
        ("SECRET_PROVIDER", "dotenv:///dev/null", "COMPASS_MASTER_KEY"),
    ] {
        let error = boot(&Flags::default(), &[(variable, value)]).err().expect(variable);
        let error = format!("{error:#}");
        assert!(error.contains(variable) && error.contains(expected), "{error}");
    }
}
