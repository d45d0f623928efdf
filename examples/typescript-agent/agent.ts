// Opens a pull request, as a GitHub App. Usage: npm start -- OWNER/REPO "what to propose"

import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

const [repository, task] = process.argv.slice(2);
const [owner, repo] = repository.split("/");

const octokit = new Octokit({
  authStrategy: createAppAuth,
  auth: {
    appId: setting("APP_ID"),
    installationId: setting("INSTALLATION_ID"),
    privateKey: readFileSync(setting("PRIVATE_KEY_PATH"), "utf8"),
  },
});

const openPullRequest = betaTool({
  name: "open_pull_request",
  description: "Open a draft pull request from a branch into the default branch.",
  inputSchema: {
    type: "object",
    properties: { branch: { type: "string" }, title: { type: "string" }, body: { type: "string" } },
    required: ["branch", "title", "body"],
  },
  run: async ({ branch, title, body }) => {
    const base = (await octokit.rest.repos.get({ owner, repo })).data.default_branch;
    const { data } = await octokit.rest.pulls.create({ owner, repo, base, head: branch, title, body, draft: true });
    return `Opened #${data.number} (+${data.additions} -${data.deletions})`;
  },
});

const comment = betaTool({
  name: "comment",
  description: "Comment on a pull request, in Markdown.",
  inputSchema: {
    type: "object",
    properties: { number: { type: "integer" }, body: { type: "string" } },
    required: ["number", "body"],
  },
  run: async ({ number, body }) => {
    const { data } = await octokit.rest.issues.createComment({ owner, repo, issue_number: number, body });
    return `Posted as ${data.user?.login}`;
  },
});

const answer = await new Anthropic().beta.messages.toolRunner({
  model: "claude-opus-4-6",
  max_tokens: 1024,
  system: "Open the pull request that you are asked for, then tell the reviewers where to start.",
  messages: [{ role: "user", content: task }],
  tools: [openPullRequest, comment],
});

for (const block of answer.content) {
  if (block.type === "text") console.log(block.text);
}
