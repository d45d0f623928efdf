//! Hosts, repository names and the URLs made from them.

use std::str::FromStr;

use anyhow::Context;
use reqwest::Url;

use crate::stack::provider::{Error, Result};

/// `github.com`, or the `HOST[:PORT]` of an Enterprise Server.
#[derive(Clone)]
pub(crate) struct Host {
    name: String,
    api: Url,
}

impl FromStr for Host {
    type Err = anyhow::Error;

    fn from_str(host: &str) -> anyhow::Result<Self> {
        let name = host.to_ascii_lowercase();
        let api = match name.as_str() {
            "github.com" => "https://api.github.com".to_owned(),
            _ => format!("https://{name}/api/v3"),
        };
        let is_bare = !name.is_empty() && is_made_of(&name, ".-_:[]");
        let api = Url::parse(&api).ok().filter(|_| is_bare);
        let api = api.with_context(|| format!("{host:?} is not HOST or HOST:PORT"))?;
        Ok(Self { name, api })
    }
}

impl Host {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Escapes each segment, so that none can add a segment or a query.
    pub(super) fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.api.clone();
        url.path_segments_mut().expect("an https URL has a path").pop_if_empty().extend(segments);
        url
    }

    pub(super) fn repo_url(&self, repo: &str, rest: &[&str]) -> Result<Url> {
        let Repo { owner, name } = Repo::parse(repo)?;
        Ok(self.url(&[&["repos", owner, name], rest].concat()))
    }
}

/// A well-formed `owner/name`.
pub(crate) struct Repo<'a> {
    owner: &'a str,
    name: &'a str,
}

impl<'a> Repo<'a> {
    pub(crate) fn parse(repo: &'a str) -> Result<Self> {
        let is_valid = |part: &str| !matches!(part, "" | "." | "..") && is_made_of(part, "._-");
        match repo.split_once('/') {
            Some((owner, name)) if is_valid(owner) && is_valid(name) => Ok(Self { owner, name }),
            _ => Err(Error::Invalid(format!("repo {repo:?} is not of the form owner/name"))),
        }
    }
}

fn is_made_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str) -> Host {
        name.parse().unwrap()
    }

    #[test]
    fn only_enterprise_hosts_have_a_prefix() {
        let url = |name| host(name).repo_url("Acme/.app", &["issues"]).unwrap().to_string();
        assert_eq!(url("GitHub.com"), "https://api.github.com/repos/Acme/.app/issues");
        assert_eq!(url("ghe.test:8443"), "https://ghe.test:8443/api/v3/repos/Acme/.app/issues");
    }

    #[test]
    fn a_host_is_not_a_url() {
        for name in ["", "https://ghe.test", "ghe.test/api", "me@ghe.test", "ghe.test:port"] {
            assert!(name.parse::<Host>().is_err(), "{name}");
        }
    }

    #[test]
    fn malformed_repos_are_refused() {
        for repo in ["", "app", "a/", "/b", "a/b/c", "a/..", "../b", "a/b?x", "a/b#", "a/%2e", "a/b\n"] {
            assert!(matches!(Repo::parse(repo), Err(Error::Invalid(_))), "{repo:?}");
        }
    }

    #[test]
    fn segments_are_escaped() {
        assert_eq!(host("github.com").url(&["a/b?c#d"]).path(), "/a%2Fb%3Fc%23d");
    }
}
