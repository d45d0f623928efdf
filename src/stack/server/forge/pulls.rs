//! The pull request operations.

use super::error::CallError;
use super::operations::{Result, Scope};
use super::stamp;
use crate::stack::proto::forge_result::Outcome;
use crate::stack::proto::{self, ArtifactKind};
use crate::stack::provider::{
    InlineComment, NewPullRequest, NewReview, PullRequest, PullRequestDetail, Review, Verdict,
};

impl Scope<'_> {
    pub(super) async fn create_pull_request(&self, request: proto::CreatePullRequest) -> Result<Outcome> {
        let pull = NewPullRequest {
            title: request.title,
            body: self.stamped(&request.body)?,
            head: request.head_ref,
            base: Some(request.base_ref).filter(|base| !base.is_empty()),
            draft: request.draft,
        };
        let create = self.target.client.create_pull_request(self.repo, pull);
        self.create_once(ArtifactKind::PullRequest, create).await
    }

    pub(super) async fn get_pull_request(&self, request: proto::GetPullRequest) -> Result<Outcome> {
        let PullRequestDetail { pull, reviews, checks } =
            self.target.client.get_pull_request(self.repo, request.number).await?;
        Ok(Outcome::PullRequest(proto::PullRequest {
            checks: Some(checks.as_str().to_owned()),
            reviews: reviews.into_iter().map(present_review).collect(),
            ..self.present_pull(pull)
        }))
    }

    pub(super) async fn comment_on_pull_request(&self, request: proto::CommentOnPullRequest) -> Result<Outcome> {
        let number = request.number;
        let body = self.stamped(&request.body)?;
        let comment = self.target.client.comment_on_pull_request(self.repo, number, body).await?;
        Ok(Outcome::Comment(proto::Comment { kind: ArtifactKind::PullRequest.into(), number, url: comment.url }))
    }

    pub(super) async fn submit_review(&self, request: proto::SubmitReview) -> Result<Outcome> {
        let verdict = request.verdict.parse()?;
        // The forge cannot check this, because the stamp makes every body look written.
        if verdict != Verdict::Approve && request.body.trim().is_empty() {
            return Err(CallError::invalid("body is required unless the verdict is approve"));
        }
        let comments = request.comments.into_iter().map(inline_comment).collect::<Result<_>>()?;
        let review = NewReview { verdict, body: self.stamped(&request.body)?, comments };
        let url = self.target.client.submit_review(self.repo, request.number, review).await?.url;
        Ok(Outcome::Review(proto::SubmittedReview { number: request.number, verdict: request.verdict, url }))
    }

    pub(super) async fn transition_pull_request(&self, request: proto::TransitionPullRequestState) -> Result<Outcome> {
        let state = request.state.parse()?;
        let _turn = self.begin_transition(request.number).await?;
        let pull = self.target.client.transition_pull_request(self.repo, request.number, state).await?;
        self.remember_transition(ArtifactKind::PullRequest, request.number, state).await?;
        Ok(Outcome::PullRequest(self.present_pull(pull)))
    }

    fn present_pull(&self, pull: PullRequest) -> proto::PullRequest {
        proto::PullRequest {
            repo: self.repo.to_owned(),
            number: pull.number,
            title: pull.title,
            state: if pull.merged { "merged" } else { pull.state.as_str() }.to_owned(),
            url: pull.url,
            forge_account: pull.author,
            agent: stamp::claimed_agent(&pull.body),
            head_ref: pull.head,
            base_ref: pull.base,
            draft: pull.draft,
            checks: None,
            reviews: Vec::new(),
        }
    }
}

fn present_review(review: Review) -> proto::Review {
    proto::Review { forge_account: review.author, verdict: review.verdict, body: stamp::strip(&review.body) }
}

/// The review's own stamp speaks for its comments, so they get none and may not bring one.
fn inline_comment(comment: proto::InlineComment) -> Result<InlineComment> {
    Ok(InlineComment {
        path: comment.path,
        line: comment.line,
        body: stamp::withhold(&comment.body)?,
        side: comment.side.as_deref().map(str::parse).transpose()?,
    })
}
