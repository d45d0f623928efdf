//! An issue and a pull request from start to finish, through octocrab. Run it under `forge-e2e exec`.

use octocrab::{
    Octocrab,
    models::{IssueState, repos::Object},
    params::{State, pulls::MergeMethod, repos::Reference},
};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // Stock settings lead to the real GitHub anywhere else.
    anyhow::ensure!(std::env::var_os("FORGE_E2E_HOST").is_some(), "run this under `forge-e2e exec`");
    let github = Octocrab::builder().personal_token(std::env::var("GH_TOKEN")?).build()?;
    let (repo, issues, pulls) =
        (github.repos("acme", "app"), github.issues("acme", "app"), github.pulls("acme", "app"));
    assert_eq!(github.current().user().await?.login, "octo");
    assert_eq!(repo.get().await?.default_branch.as_deref(), Some("main"));

    for title in ["Flaky test", "Slow test", "Dead link"] {
        issues.create(title).labels(vec!["bug".to_owned()]).send().await?;
    }
    issues.add_labels(1, &["needs triage".to_owned()]).await?;
    issues.add_assignees(1, &["octo"]).await?;
    issues.create_comment(1, "On it.").await?;
    issues.update(3).state(IssueState::Closed).send().await?;
    let open = github.all_pages(issues.list().state(State::Open).per_page(1).send().await?).await?;
    assert_eq!(open.iter().map(|issue| issue.number).collect::<Vec<_>>(), [2, 1]);
    assert_eq!(github.search().issues_and_pull_requests("repo:acme/app is:issue flaky").send().await?.items.len(), 1);

    let Object::Commit { sha, .. } = repo.get_ref(&Reference::Branch("main".to_owned())).await?.object else {
        anyhow::bail!("main is no commit");
    };
    let branch = Reference::Branch("fix".to_owned());
    repo.create_ref(&branch, sha).await?;
    repo.create_file("fix.txt", "Fix", "retry\n").branch("fix").send().await?;
    let number = pulls.create("Fix it", "fix", "main").body("Resolves #1").send().await?.number;
    assert!(pulls.create("Again", "fix", "main").send().await.is_err());
    pulls.update(number).title("Fix the flaky test").send().await?;
    assert_eq!(pulls.list().send().await?.items.len(), 1);
    assert_eq!(pulls.list_files(number).await?.items[0].filename, "fix.txt");
    assert!(pulls.get_diff(number).await?.contains("\n+retry\n"));
    assert!(pulls.list_reviews(number).send().await?.items.is_empty());
    assert!(pulls.merge(number).method(MergeMethod::Merge).send().await?.merged);
    repo.delete_ref(&branch).await?;

    assert!(pulls.is_merged(number).await?);
    assert_eq!(issues.get(1).await?.state, IssueState::Closed);
    let file = repo.get_content().path("fix.txt").send().await?.items.remove(0);
    assert_eq!(file.decoded_content().as_deref(), Some("retry\n"));
    Ok(())
}
