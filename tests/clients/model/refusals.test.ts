// Runs under `forge-e2e exec`, since a refusal makes a leg red.

import assert from "node:assert/strict";
import { test } from "node:test";
import { protocols } from "./protocols.js";

for (const { start, sdk, realUrl } of protocols) {
  for (const streamed of [false, true]) {
    const name = `${start.name}, ${streamed ? "streamed" : "plain"}`;

    test(`${name}: a result that answers no call is a bad request`, async () => {
      const reply = start(streamed).answer([["call_unknown", "Sunny"]]);
      await assert.rejects(reply, sdk.BadRequestError);
      await assert.rejects(reply, /tool/i);
    });

    test(`${name}: a wrong key is an authentication error`, async () => {
      await assert.rejects(start(streamed, { baseURL: realUrl, apiKey: "wrong" }).ask("Greet"), sdk.AuthenticationError);
    });
  }
}
