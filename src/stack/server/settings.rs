//! The forge settings, from flags and `COMPASS_*` variables, and the gates that stop a boot.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::forge::{Registry, Role};
use super::secrets::Secrets;
use crate::stack::proto::Provider;
use crate::stack::provider::github::{App, GitHub, Host, Repo};

// Not clap's `env`, under which an empty flag would hide the variable.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "Settings (--some-name defaults to COMPASS_SOME_NAME)")]
pub(super) struct Flags {
    /// Where secrets come from, as dotenv:///path/to/file
    #[arg(long, value_name = "URI")]
    secret_provider: Option<String>,
    /// GitHub's HOST or HOST:PORT [default: github.com]
    #[arg(long, value_name = "HOST")]
    forge_host: Option<String>,
    /// Comma-separated owner/name repositories to record as ingestion targets
    #[arg(long, value_name = "LIST")]
    forge_repos: Option<String>,
    /// The App that agents act as
    #[arg(long, value_name = "ID")]
    forge_app_id: Option<String>,
    /// That App's installation
    #[arg(long, value_name = "ID")]
    forge_installation_id: Option<String>,
    /// The secret that holds that App's private key
    #[arg(long, value_name = "NAME")]
    forge_app_key_secret: Option<String>,
    /// The secret that holds that App's webhook key
    #[arg(long, value_name = "NAME")]
    forge_app_webhook_secret: Option<String>,
    /// The App that reviews, since GitHub lets no author approve its own work
    #[arg(long, value_name = "ID")]
    forge_reviewer_app_id: Option<String>,
    /// The reviewer App's installation
    #[arg(long, value_name = "ID")]
    forge_reviewer_app_installation_id: Option<String>,
    /// The secret that holds the reviewer App's private key
    #[arg(long, value_name = "NAME")]
    forge_reviewer_app_key_secret: Option<String>,
    /// PEM bundle that the forge clients trust instead of the system's roots
    #[arg(long, value_name = "FILE")]
    forge_ca: Option<String>,
}

pub(super) struct Settings {
    pub(super) host: Host,
    pub(super) repos: Vec<String>,
    /// `None` turns the forge tools off.
    pub(super) registry: Option<Registry>,
    pub(super) warning: Option<&'static str>,
}

impl Settings {
    pub(super) fn resolve(flags: &Flags, environment: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let setting = |name, flag: &Option<String>| Setting::new(name, flag.clone(), environment);

        let host = setting("forge-host", &flags.forge_host);
        let host: Host = host.value.as_deref().unwrap_or("github.com").parse().context(host)?;
        let repos = setting("forge-repos", &flags.forge_repos).repos()?;
        let provider = setting("secret-provider", &flags.secret_provider);
        let secrets = Secrets::open(provider.required()?).context(provider)?;

        let author = app(
            &setting("forge-app-id", &flags.forge_app_id),
            &setting("forge-installation-id", &flags.forge_installation_id),
            &setting("forge-app-key-secret", &flags.forge_app_key_secret),
            &secrets,
        )?;
        let reviewer = app(
            &setting("forge-reviewer-app-id", &flags.forge_reviewer_app_id),
            &setting("forge-reviewer-app-installation-id", &flags.forge_reviewer_app_installation_id),
            &setting("forge-reviewer-app-key-secret", &flags.forge_reviewer_app_key_secret),
            &secrets,
        )?;
        let webhook = setting("forge-app-webhook-secret", &flags.forge_app_webhook_secret);
        webhook.check_secret(&secrets)?;
        if author.is_some() {
            webhook.required()?;
        }

        let ca = setting("forge-ca", &flags.forge_ca);
        let client =
            |app| GitHub::new(host.clone(), app, ca.value.as_deref().map(Path::new)).with_context(|| ca.to_string());
        let (registry, warning) = match (author.map(client).transpose()?, reviewer) {
            (Some(author), Some(reviewer)) => {
                let mut registry = Registry::default();
                registry.add(Provider::Github, host.name(), Role::Author, author);
                registry.add(Provider::Github, host.name(), Role::Reviewer, client(reviewer)?);
                (Some(registry), None)
            }
            (Some(_), None) => (None, Some("forge tools are off until --forge-reviewer-app-id is set")),
            (None, Some(_)) => (None, Some("forge tools are off until --forge-app-id is set")),
            (None, None) => (None, None),
        };
        Ok(Self { host, repos, registry, warning })
    }
}

/// `None` when the App's id is unset or zero.
fn app(id: &Setting, installation: &Setting, key: &Setting, secrets: &Secrets) -> Result<Option<App>> {
    let (app_id, installation_id) = (id.number()?, installation.number()?);
    key.check_secret(secrets)?;
    if app_id == 0 {
        return Ok(None);
    }
    ensure!(installation_id != 0, "set {installation} to the installation of App {app_id}");
    let (name, secrets) = (key.required()?.to_owned(), secrets.clone());
    Ok(Some(App { id: app_id, installation_id, key: Box::new(move || secrets.get(&name)) }))
}

/// One value, which shows as its flag and variable in errors.
struct Setting {
    flag: &'static str,
    variable: String,
    value: Option<String>,
}

impl Setting {
    fn new(flag: &'static str, given: Option<String>, environment: &dyn Fn(&str) -> Option<String>) -> Self {
        let variable = format!("COMPASS_{}", flag.to_ascii_uppercase().replace('-', "_"));
        let value = [given, environment(&variable)].into_iter().flatten().find(|value| !value.is_empty());
        Self { flag, variable, value }
    }

    fn required(&self) -> Result<&str> {
        self.value.as_deref().with_context(|| format!("{self} must be set"))
    }

    fn number(&self) -> Result<u64> {
        let text = self.value.as_deref().unwrap_or("0");
        text.parse().ok().with_context(|| format!("{self} must be a number, not {text:?}"))
    }

    fn repos(&self) -> Result<Vec<String>> {
        let list = self.value.as_deref().unwrap_or_default();
        list.split(',')
            .map(str::trim)
            .filter(|repo| !repo.is_empty())
            .map(|repo| Repo::parse(repo).map(|_| repo.to_ascii_lowercase()))
            .collect::<Result<_, _>>()
            .with_context(|| self.to_string())
    }

    /// A secret that is named must have a value, whether or not it is in use.
    fn check_secret(&self, secrets: &Secrets) -> Result<()> {
        if let Some(name) = &self.value {
            secrets.get(name).with_context(|| self.to_string())?;
        }
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--{} ({})", self.flag, self.variable)
    }
}

#[cfg(test)]
mod tests {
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
}
