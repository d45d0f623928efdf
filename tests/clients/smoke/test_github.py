"""An ordinary suite, for `forge-e2e exec -- pytest`."""

import os

from github import Auth, Github


def test_a_filed_issue_can_be_read_back():
    repo = Github(auth=Auth.Token(os.environ["GITHUB_TOKEN"])).get_repo("acme/app")
    number = repo.create_issue("Filed by pytest").number
    assert repo.get_issue(number).title == "Filed by pytest"
