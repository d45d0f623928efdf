"""Replays the exchanges with the real GitHub that @octokit/fixtures holds, and compares statuses."""

import json
import os
from collections import Counter
from pathlib import Path

import requests

SCENARIOS = Path(__file__).parent.parent / "node_modules/@octokit/fixtures/scenarios/api.github.com"
ORG = "/repos/octokit-fixture-org"


def send(method, path, body=None):
    headers = {"Authorization": f"token {os.environ['GH_TOKEN']}"}
    return requests.request(method, f"https://api.github.com{path}", json=body or None, headers=headers)


def stand_ins(scenario):
    """The recordings number their SHAs and ids; these are the stub's for the same things."""
    if scenario == "paginate-issues":
        return {"/repositories/1000": f"/repositories/{send('get', f'{ORG}/{scenario}').json()['id']}"}
    branches = {"create-status": ["main"], "git-refs": ["second", "main"]}.get(scenario, [])
    shas = [send("get", f"{ORG}/{scenario}/branches/{name}").json()["commit"]["sha"] for name in branches]
    return {f"{number:040}": sha for number, sha in enumerate(shas, 1)}


def replay(folder):
    text = (folder / "normalized-fixture.json").read_text()
    for recorded, ours in stand_ins(folder.name).items():
        text = text.replace(recorded, ours)
    state_is_lost = False
    for exchange in json.loads(text):
        method, path = exchange["method"], exchange["path"]
        if "api.github.com" not in exchange["scope"]:
            yield "on another host"
        elif path.startswith("/projects/"):
            yield "since removed from GitHub"
        elif state_is_lost:
            yield "after an unmodelled write"
        elif (status := send(method, path, exchange["body"]).status_code) == 501:
            state_is_lost = method != "get"
            yield "unmodelled"
        else:
            yield (
                "same status"
                if status == exchange["status"]
                else f"{method} {path}: {status}, not {exchange['status']}"
            )


def test_every_exchange_within_our_coverage_gives_the_recorded_status():
    outcomes = Counter(outcome for folder in sorted(SCENARIOS.iterdir()) for outcome in replay(folder))
    assert outcomes == {
        "same status": 31,
        "unmodelled": 14,
        "after an unmodelled write": 13,
        "since removed from GitHub": 9,
        "on another host": 4,
    }
