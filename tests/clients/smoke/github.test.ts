// An ordinary suite, for `forge-e2e exec -- npm test`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Octokit } from "@octokit/rest";

test("a filed issue can be read back", async () => {
  const { issues } = new Octokit({ auth: process.env.GITHUB_TOKEN }).rest;
  const repo = { owner: "acme", repo: "app" };
  const filed = await issues.create({ ...repo, title: "Filed by npm test" });
  const read = await issues.get({ ...repo, issue_number: filed.data.number });
  assert.equal(read.data.title, "Filed by npm test");
});
