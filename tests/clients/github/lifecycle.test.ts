// An issue and a pull request from start to finish, through Octokit as two Apps.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";

function installation(prefix: string): Octokit {
  const setting = (name: string) => process.env[`${prefix}_${name}`] as string;
  const privateKey = readFileSync(setting("APP_KEY_FILE"), "utf8");
  const auth = { appId: setting("APP_ID"), installationId: setting("INSTALLATION_ID"), privateKey };
  return new Octokit({ authStrategy: createAppAuth, auth });
}

test("life cycle", async () => {
  const [author, reviewer] = [installation("FORGE_E2E"), installation("FORGE_E2E_REVIEWER")];
  const { issues, pulls, git, repos, checks, reactions, search } = author.rest;
  const app = { owner: "acme", repo: "app" };

  for (const title of ["Flaky test", "Slow test", "Dead link"]) await issues.create({ ...app, title, labels: ["bug"] });
  const issue = { ...app, issue_number: 1 };
  await issues.addLabels({ ...issue, labels: ["needs triage"] });
  await issues.removeLabel({ ...issue, name: "bug" });
  await issues.addAssignees({ ...issue, assignees: ["octo"] });
  const comment = await issues.createComment({ ...issue, body: "On it." });
  await issues.updateComment({ ...app, comment_id: comment.data.id, body: "On it now." });
  await reactions.createForIssue({ ...issue, content: "eyes" });
  const listed = await author.paginate(issues.listForRepo, { ...app, per_page: 2 });
  assert.deepEqual(listed.map((one) => one.number), [3, 2, 1]);
  const found = await search.issuesAndPullRequests({ q: 'repo:acme/app is:issue label:"needs triage" flaky' });
  assert.deepEqual(found.data.items.map((one) => one.number), [1]);

  const main = await git.getRef({ ...app, ref: "heads/main" });
  await git.createRef({ ...app, ref: "refs/heads/fix/flaky", sha: main.data.object.sha });
  const content = Buffer.from("retry\n").toString("base64");
  await repos.createOrUpdateFileContents({ ...app, branch: "fix/flaky", path: "src/fix.txt", message: "Fix", content });
  const opened = await pulls.create({ ...app, title: "Fix it", head: "fix/flaky", base: "main", body: "Fixes #1" });
  const [pull, sha] = [{ ...app, pull_number: opened.data.number }, opened.data.head.sha];
  await assert.rejects(pulls.create({ ...app, title: "Again", head: "fix/flaky", base: "main" }), /already exists/);
  assert.deepEqual((await pulls.listFiles(pull)).data.map((file) => file.filename), ["src/fix.txt"]);
  assert.match(String((await pulls.get({ ...pull, mediaType: { format: "diff" } })).data), /^\+retry$/m);
  await pulls.requestReviewers({ ...pull, reviewers: ["octo"] });
  await checks.create({ ...app, name: "tests", head_sha: sha, conclusion: "success" });
  assert.equal((await checks.listForRef({ ...app, ref: sha })).data.check_runs[0].status, "completed");

  await assert.rejects(pulls.createReview({ ...pull, event: "APPROVE" }), /approve your own/);
  const comments = [{ path: "src/fix.txt", line: 1, body: "Good." }];
  await reviewer.rest.pulls.createReview({ ...pull, event: "APPROVE", comments });
  const [remark] = (await pulls.listReviewComments(pull)).data;
  await pulls.createReplyForReviewComment({ ...pull, comment_id: remark.id, body: "Thanks." });
  await pulls.merge({ ...pull, sha, merge_method: "squash" });
  await git.deleteRef({ ...app, ref: "heads/fix/flaky" });

  assert.equal((await pulls.get(pull)).data.merged, true);
  assert.equal((await issues.get(issue)).data.state, "closed");
  assert.equal((await repos.getContent({ ...app, path: "src/fix.txt", mediaType: { format: "raw" } })).data, "retry\n");
});
