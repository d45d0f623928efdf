//! Where webhooks meet the agents' calls: deliveries fill the projection, reads use it, and
//! transitions keep it and the memos in step.

use tokio::sync::OwnedMutexGuard;

use super::ForgeService;
use super::operations::{Result, Scope};
use crate::stack::proto::{ArtifactKind, Provider};
use crate::stack::provider::Issue;
use crate::stack::provider::github::{Event, Subject};
use crate::stack::server::store::{self, Coordinate};

impl ForgeService {
    /// `false` if the delivery `id` has been applied before.
    pub(crate) async fn ingest(&self, host: &str, id: &str, event: &Event) -> std::result::Result<bool, store::Error> {
        let kind = match event.subject {
            Subject::Issue(_) | Subject::RemovedIssue(_) => ArtifactKind::Issue,
            Subject::PullRequest => ArtifactKind::PullRequest,
        };
        let at = Coordinate { provider: Provider::Github, host, repo: &event.repo, kind, number: event.number };
        // A transition's webhook can overtake its reply, and must then wait for its memo.
        let _turn = self.lock_artifact(&event.repo, event.number).await;
        self.store.apply_delivery(id, &at, event).await
    }

    async fn lock_artifact(&self, repo: &str, number: u32) -> OwnedMutexGuard<()> {
        self.artifacts.lock(repo, &number.to_string()).await
    }
}

impl Scope<'_> {
    /// Without webhooks, nothing would keep a projection current or consume a memo.
    pub(super) fn has_webhooks(&self) -> bool {
        self.service.has_webhooks && self.target.provider == Provider::Github
    }

    /// The repository as deliveries are stored under it, if there are any.
    fn projected_repo(&self) -> Result<Option<String>> {
        if !self.has_webhooks() {
            return Ok(None);
        }
        self.target.client.check_repo(self.repo)?;
        Ok(Some(self.repo.to_ascii_lowercase()))
    }

    fn issue_in<'a>(&'a self, repo: &'a str, number: u32) -> Coordinate<'a> {
        Coordinate { repo, ..self.coordinate(ArtifactKind::Issue, number) }
    }

    pub(super) async fn projected_issue(&self, number: u32) -> Result<Option<Issue>> {
        let Some(repo) = self.projected_repo()? else { return Ok(None) };
        Ok(self.service.store.projected_issue(&self.issue_in(&repo, number)).await?)
    }

    /// Holds the artifact's deliveries back until the guard is dropped. Its row is in doubt from now
    /// on, since the forge may make the change and lose the reply.
    pub(super) async fn begin_transition(&self, number: u32) -> Result<Option<OwnedMutexGuard<()>>> {
        let Some(repo) = self.projected_repo()? else { return Ok(None) };
        let turn = self.service.lock_artifact(&repo, number).await;
        self.service.store.doubt_issue(&self.issue_in(&repo, number)).await?;
        Ok(Some(turn))
    }

    /// Lets the agent read its own write before the webhook comes.
    pub(super) async fn project_reply(&self, issue: &Issue) {
        let Ok(Some(repo)) = self.projected_repo() else { return };
        // The call has succeeded all the same: the row stays in doubt, so reads go to the forge.
        if let Err(error) = self.service.store.project_reply(&self.issue_in(&repo, issue.number), issue).await {
            eprintln!("cannot project {repo}#{}: {error}", issue.number);
        }
    }
}
