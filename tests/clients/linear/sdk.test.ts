// Issues from start to finish, through Linear's own SDK at its default address.
import assert from "node:assert/strict";
import { test } from "node:test";

import { AuthenticationLinearError, InvalidInputLinearError, LinearClient, type LinearError } from "@linear/sdk";

const linear = new LinearClient({ apiKey: process.env.LINEAR_API_KEY });

const identifiers = (page: { nodes: { identifier: string }[] }) => page.nodes.map((one) => one.identifier);
const names = (page: { nodes: { name: string }[] }) => page.nodes.map((one) => one.name).sort();

function only<T>(page: { nodes: T[] }): T {
  assert.equal(page.nodes.length, 1);
  return page.nodes[0];
}

const team = async (key: string) => only(await linear.teams({ filter: { key: { eq: key } } }));
const state = async (key: string, name: string) =>
  only(await linear.workflowStates({ filter: { team: { key: { eq: key } }, name: { eq: name } } }));

async function refused(call: Promise<unknown>, kind: new () => LinearError, status: number, message: RegExp) {
  await assert.rejects(call, (error) => {
    assert.ok(error instanceof kind, `${error} is not a ${kind.name}`);
    assert.equal(error.status, status);
    assert.match(error.message, message);
    return true;
  });
}

test("the workspace", async () => {
  const viewer = await linear.viewer;
  assert.deepEqual([viewer.displayName, viewer.isMe], ["octo", true]);
  assert.deepEqual((await linear.teams()).nodes.map((one) => one.key).sort(), ["ENG", "OPS"]);
  assert.deepEqual(names(await linear.issueLabels()), ["Bug", "Feature", "Improvement"]);
  const states = await linear.workflowStates({ filter: { team: { id: { eq: (await team("ENG")).id } } } });
  assert.deepEqual(names(states), ["Backlog", "Canceled", "Done", "In Progress", "Todo"]);
  assert.equal((await states.nodes[0].team)?.key, "ENG");
  assert.equal((await linear.workflowStates()).nodes.length, 10);
});

test("life cycle", async () => {
  const [viewer, eng, ops] = [await linear.viewer, await team("ENG"), await team("OPS")];
  const bug = only(await linear.issueLabels({ filter: { name: { eq: "Bug" } } }));

  const created = await linear.createIssue({ teamId: eng.id, title: "Flaky test", labelIds: [bug.id], priority: 2 });
  const issue = await created.issue;
  assert.ok(created.success && issue);
  assert.deepEqual([issue.identifier, issue.title, issue.priorityLabel], ["ENG-1", "Flaky test", "High"]);
  assert.equal((await issue.state)?.name, "Backlog");
  assert.equal((await issue.team)?.key, "ENG");
  assert.equal((await issue.creator)?.id, viewer.id);
  assert.equal(await issue.assignee, undefined);
  assert.deepEqual(names(await issue.labels()), ["Bug"]);

  for (const title of ["Slow test", "Dead link"]) await linear.createIssue({ teamId: eng.id, title });
  await linear.createIssue({ teamId: ops.id, title: "Disk full" });
  const page = await linear.issues({ first: 2, filter: { team: { id: { eq: eng.id } } } });
  assert.deepEqual([identifiers(page), page.pageInfo.hasNextPage], [["ENG-3", "ENG-2"], true]);
  await page.fetchNext();
  assert.deepEqual([identifiers(page), page.pageInfo.hasNextPage], [["ENG-3", "ENG-2", "ENG-1"], false]);
  const or = [{ labels: { some: { name: { eq: "Bug" } } } }, { title: { containsIgnoreCase: "DISK" } }];
  assert.deepEqual(identifiers(await linear.issues({ filter: { or } })), ["OPS-1", "ENG-1"]);
  assert.deepEqual(identifiers(await ops.issues()), ["OPS-1"]);

  const comment = await (await linear.createComment({ issueId: issue.id, body: "On it." })).comment;
  assert.equal((await comment?.user)?.id, viewer.id);
  assert.equal((await comment?.issue)?.identifier, "ENG-1");
  assert.equal(only(await issue.comments()).body, "On it.");

  await linear.updateIssue(issue.id, { stateId: (await state("ENG", "Done")).id, assigneeId: viewer.id });
  const closed = await linear.issue("ENG-1");
  assert.equal((await closed.state)?.type, "completed");
  assert.equal((await closed.assignee)?.id, viewer.id);
  assert.ok(closed.completedAt instanceof Date);
  const open = await linear.issues({ filter: { state: { type: { nin: ["completed", "canceled"] } } } });
  assert.deepEqual(identifiers(open), ["OPS-1", "ENG-3", "ENG-2"]);

  const stateId = (await state("OPS", "Todo")).id;
  await refused(linear.updateIssue(issue.id, { stateId }), InvalidInputLinearError, 200, /Discrepancy between issue team/);
});

test("typed errors", async () => {
  const stranger = new LinearClient({ apiKey: "lin_api_unknown" });
  await refused(stranger.viewer, AuthenticationLinearError, 401, /Authentication required, not authenticated/);
  await refused(linear.issue("ENG-99999"), InvalidInputLinearError, 200, /Entity not found: Issue - Could not find/);
  await refused(linear.issues({ first: 251 }), InvalidInputLinearError, 200, /Argument Validation Error/);
  await refused(linear.createIssue({ teamId: "ENG", title: "By key" }), InvalidInputLinearError, 200, /must be a UUID/);
});
