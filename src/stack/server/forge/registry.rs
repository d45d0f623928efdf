//! The configured forge clients, by provider, host and role.

use super::error::CallError;
use crate::stack::proto::{ErrorCode, Named, Provider};
use crate::stack::provider::Forge;

/// Which identity a client acts as. Each has its own token and rate limit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Author,
    Reviewer,
}

#[derive(Default)]
pub(crate) struct Registry {
    targets: Vec<Target>,
}

pub(super) struct Target {
    pub(super) provider: Provider,
    pub(super) host: String,
    /// `None` serves every role.
    role: Option<Role>,
    pub(super) client: Box<dyn Forge>,
}

impl Registry {
    /// The first host added for a provider is its default.
    pub(crate) fn add(&mut self, provider: Provider, host: &str, role: Role, client: impl Forge + 'static) {
        self.targets.push(Target { provider, host: host.to_owned(), role: Some(role), client: Box::new(client) });
    }

    /// For a forge that has one identity.
    pub(crate) fn add_for_every_role(&mut self, provider: Provider, host: &str, client: impl Forge + 'static) {
        self.targets.push(Target { provider, host: host.to_owned(), role: None, client: Box::new(client) });
    }

    /// An empty `host` is the provider's default.
    pub(super) fn resolve(&self, provider: Provider, host: &str, role: Role) -> Result<&Target, CallError> {
        self.targets
            .iter()
            .filter(|target| target.provider == provider && target.role.is_none_or(|own| own == role))
            .find(|target| host.is_empty() || target.host.eq_ignore_ascii_case(host))
            .ok_or_else(|| {
                let place = if host.is_empty() { String::new() } else { format!(" at {host}") };
                let message = format!("no {} forge is configured{place}", provider.name());
                CallError::new(ErrorCode::NotFound, message)
            })
    }
}
