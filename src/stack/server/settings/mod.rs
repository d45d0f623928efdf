//! The forge settings, from flags and `COMPASS_*` variables, and the gates that stop a boot.

#[cfg(test)]
mod tests;

use std::fmt;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use reqwest::Url;

use super::forge::{Registry, Role};
use super::secrets::Secrets;
use super::webhooks::Hook;
use crate::stack::proto::Provider;
use crate::stack::provider::github::{App, GitHub, Host, Repo};
use crate::stack::provider::linear::{self, Linear, OAuthApp};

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
    /// Where to take that App's webhooks, over plain HTTP at /webhooks/github [default: nowhere]
    #[arg(long, value_name = "ADDR")]
    forge_webhook_listen: Option<String>,
    /// The App that reviews, since GitHub lets no author approve its own work
    #[arg(long, value_name = "ID")]
    forge_reviewer_app_id: Option<String>,
    /// The reviewer App's installation
    #[arg(long, value_name = "ID")]
    forge_reviewer_app_installation_id: Option<String>,
    /// The secret that holds the reviewer App's private key
    #[arg(long, value_name = "NAME")]
    forge_reviewer_app_key_secret: Option<String>,
    /// The secret that holds the client id of Linear's OAuth application
    #[arg(long, value_name = "NAME")]
    forge_linear_client_id: Option<String>,
    /// The secret that holds that application's client secret
    #[arg(long, value_name = "NAME")]
    forge_linear_client_secret: Option<String>,
    /// Linear's GraphQL endpoint, if not the public one
    #[arg(long, value_name = "URL")]
    forge_linear_url: Option<String>,
    /// Linear's OAuth token endpoint, if not the public one
    #[arg(long, value_name = "URL")]
    forge_linear_token_url: Option<String>,
    /// PEM bundle that the forge clients trust instead of the system's roots
    #[arg(long, value_name = "FILE")]
    forge_ca: Option<String>,
}

pub(super) struct Settings {
    pub(super) host: Host,
    pub(super) repos: Vec<String>,
    /// `None` turns the forge tools off.
    pub(super) registry: Option<Registry>,
    /// `None` turns webhooks and the projection off.
    pub(super) hook: Option<Hook>,
    /// Outside the registry until `connect_linear` has proved its credentials.
    linear: Option<Linear>,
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
        let listen = setting("forge-webhook-listen", &flags.forge_webhook_listen);
        let hook = hook(&listen, &webhook, author.as_ref().filter(|_| reviewer.is_some()), &host, &secrets)?;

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

        let url = setting("forge-linear-url", &flags.forge_linear_url).url(linear::API_URL)?;
        let token_url = setting("forge-linear-token-url", &flags.forge_linear_token_url).url(linear::TOKEN_URL)?;
        let id = setting("forge-linear-client-id", &flags.forge_linear_client_id);
        let secret = setting("forge-linear-client-secret", &flags.forge_linear_client_secret);
        let linear = oauth_app(&id, &secret, token_url, &secrets)?
            .map(|app| Linear::new(url, app, ca.value.as_deref().map(Path::new)).with_context(|| ca.to_string()))
            .transpose()?;
        let half_set = (id.value.is_some() != secret.value.is_some())
            .then_some("Linear is off until both --forge-linear-client-id and --forge-linear-client-secret are set");
        Ok(Self { host, repos, registry, hook, linear, warning: warning.or(half_set) })
    }

    /// Mints Linear's first token, so that wrong credentials stop the boot and not an agent's turn.
    pub(super) async fn connect_linear(&mut self) -> Result<()> {
        let Some(client) = self.linear.take() else { return Ok(()) };
        client.authenticate().await.context(
            "cannot use --forge-linear-client-id and --forge-linear-client-secret at --forge-linear-token-url",
        )?;
        if let Some(registry) = &mut self.registry {
            registry.add_for_every_role(Provider::Linear, linear::HOST, client);
        }
        Ok(())
    }
}

/// `None` unless there is an address to listen on. `author` is `None` while the forge tools are off.
fn hook(listen: &Setting, key: &Setting, author: Option<&App>, host: &Host, secrets: &Secrets) -> Result<Option<Hook>> {
    let Some(address) = listen.address()? else { return Ok(None) };
    let author = author.with_context(|| format!("{listen} needs both --forge-app-id and --forge-reviewer-app-id"))?;
    let (name, secrets) = (key.required()?.to_owned(), secrets.clone());
    Ok(Some(Hook {
        listen: address,
        host: host.name().to_owned(),
        installation_id: author.installation_id,
        key: Box::new(move || secrets.get(&name)),
    }))
}

/// `None` unless both secrets are named.
fn oauth_app(id: &Setting, secret: &Setting, token_url: Url, secrets: &Secrets) -> Result<Option<OAuthApp>> {
    id.check_secret(secrets)?;
    secret.check_secret(secrets)?;
    let secrets = secrets.clone();
    Ok(id.value.clone().zip(secret.value.clone()).map(|(id, secret)| OAuthApp {
        token_url,
        credentials: Box::new(move || Ok((secrets.get(&id)?, secrets.get(&secret)?))),
    }))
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

    fn address(&self) -> Result<Option<SocketAddr>> {
        let parse = |text: &str| text.parse().ok().with_context(|| format!("{self} must be IP:PORT, not {text:?}"));
        self.value.as_deref().map(parse).transpose()
    }

    fn url(&self, default: &str) -> Result<Url> {
        let text = self.value.as_deref().unwrap_or(default);
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "https");
        url.with_context(|| format!("{self} must be an https URL, not {text:?}"))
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
