"""An issue and a pull request from start to finish, through PyGithub as two Apps."""

import os
from pathlib import Path

import pytest
from github import Auth, GithubException, GithubIntegration


def installation(prefix):
    auth = Auth.AppAuth(os.environ[f"{prefix}_APP_ID"], Path(os.environ[f"{prefix}_APP_KEY_FILE"]).read_text())
    return GithubIntegration(auth=auth).get_repo_installation("acme", "app").get_github_for_installation()


def test_life_cycle():
    author, reviewer = installation("FORGE_E2E"), installation("FORGE_E2E_REVIEWER")
    repo = author.get_repo("acme/app")

    issue = repo.create_issue("Flaky test", labels=[repo.create_label("needs triage", "ff0000")])
    issue.add_to_assignees("octo")
    issue.create_comment("On it.").edit("On it now.")
    issue.create_reaction("eyes")
    assert [comment.body for comment in issue.get_comments()] == ["On it now."]
    assert [found.number for found in author.search_issues("flaky repo:acme/app is:issue is:open")] == [1]
    assert repo.get_issues(labels=["needs triage"]).totalCount == 1

    repo.create_git_ref("refs/heads/fix/flaky", repo.get_branch("main").commit.sha)
    readme = repo.get_contents("README.md")
    repo.update_file(readme.path, "Fix", readme.decoded_content + b"retry\n", readme.sha, branch="fix/flaky")
    pull = repo.create_pull(base="main", head="fix/flaky", title="Fix it", body="Closes #1")
    assert [(file.filename, file.additions) for file in pull.get_files()] == [("README.md", 1)]
    assert repo.compare("main", "fix/flaky").ahead_by == 1
    head = list(pull.get_commits())[-1]
    repo.create_check_run("tests", head.sha, conclusion="success")
    assert [run.conclusion for run in head.get_check_runs()] == ["success"]

    with pytest.raises(GithubException, match="approve your own"):
        pull.create_review(event="APPROVE")
    reviewed = reviewer.get_repo("acme/app").get_pull(pull.number)
    remark = reviewed.create_review_comment("Good.", head, "README.md", line=2)
    reviewed.create_review(event="APPROVE")
    pull.create_review_comment_reply(remark.id, "Thanks.")
    assert pull.merge(merge_method="rebase").merged
    repo.get_git_ref("heads/fix/flaky").delete()

    assert pull.is_merged()
    assert issue.update() and issue.state == "closed"
    assert not issue.update()
    assert repo.get_readme().decoded_content == b"# app\nretry\n"
