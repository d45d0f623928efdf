//! Subscriptions, which live in the store and never reach a forge.

use super::error::CallError;
use super::operations::{Result, Scope};
use super::{Caller, ForgeService};
use crate::stack::proto::forge_result::Outcome;
use crate::stack::proto::{self, ArtifactKind, ErrorCode, Named};

impl Scope<'_> {
    pub(super) async fn subscribe(&self, proto::Subscribe { kind, number }: proto::Subscribe) -> Result<Outcome> {
        let kind = ArtifactKind::from_name(&kind)
            .ok_or_else(|| CallError::invalid(format!("kind {kind:?} is neither issue nor pull_request")))?;
        if number == 0 {
            return Err(CallError::invalid("number must be 1 or more"));
        }
        self.target.client.check_repo(self.repo)?;
        let id = self.service.store.subscribe(&self.coordinate(kind, number), &self.caller.agent).await?;
        Ok(Outcome::Subscribed(proto::Subscription { id: id.to_string(), repo: self.repo.to_owned(), number }))
    }
}

impl ForgeService {
    /// Another agent's subscription looks the same as one that does not exist.
    pub(super) async fn unsubscribe(&self, caller: &Caller, request: proto::Unsubscribe) -> Result<Outcome> {
        match request.subscription_id.parse() {
            Ok(id) if self.store.unsubscribe(id, &caller.agent).await? => {
                Ok(Outcome::Unsubscribed(proto::Unsubscribed { id: id.to_string() }))
            }
            _ => Err(CallError::new(ErrorCode::NotFound, "you have no such subscription")),
        }
    }
}
