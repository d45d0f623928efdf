// Runs against the script in leg.toml.

import assert from "node:assert/strict";
import { test } from "node:test";
import { protocols } from "./protocols.js";

const greeting = 'Grüße, 世界! 👩‍👩‍👧 "quoted" \\ \n\ndata: [DONE]\n';

for (const { start, sdk, realUrl, stops } of protocols) {
  test(`${start.name}: text and usage are the same streamed and not`, async () => {
    const plain = await start(false).ask("Greet");
    const streamed = await start(true).ask("Greet");
    assert.deepEqual([plain.text, streamed.text, streamed.deltas.join("")], [greeting, greeting, greeting]);
    assert(streamed.deltas.length > 1);
    assert.deepEqual(streamed.usage, plain.usage);
    assert(Math.min(...plain.usage) > 0);
  });

  test(`${start.name}: models are listed`, async () => {
    const { models } = new sdk();
    const listed = [];
    for await (const model of models.list()) listed.push(model);
    assert.deepEqual(await models.retrieve(listed[0].id), listed[0]);
  });

  test(`${start.name}: a retry succeeds`, async () => {
    assert.equal((await start(false).ask(`Retry ${start.name} in TypeScript`)).text, "Second time lucky.");
  });

  for (const streamed of [false, true]) {
    const name = `${start.name}, ${streamed ? "streamed" : "plain"}`;

    test(`${name}: parallel calls are answered`, async () => {
      const conversation = start(streamed);
      const cities = ["Zürich", "東京 🗼"];
      const first = await conversation.ask("Compare");
      assert.equal(first.text, "Checking both…");
      assert.deepEqual(
        first.calls.map((call) => [call.name, call.args]),
        cities.map((city) => ["weather", { city }]),
      );
      const last = await conversation.answer(first.calls.map((call, index) => [call.id, `Sunny in ${cities[index]}`]));
      assert.deepEqual([last.text, last.calls], ["Both are sunny.", []]);
      assert.deepEqual([first.stop, last.stop], stops);
    });

    test(`${name}: the real host name answers`, async () => {
      assert.equal((await start(streamed, { baseURL: realUrl }).ask("Greet")).text, greeting);
    });

    test(`${name}: a 429 is a rate limit error`, async () => {
      const reply = start(streamed, { maxRetries: 0 }).ask("Overload");
      await assert.rejects(reply, sdk.RateLimitError);
      await assert.rejects(reply, /Slow down/);
    });

    test(`${name}: a stall times out`, async () => {
      await assert.rejects(start(streamed, { maxRetries: 0, timeout: 200 }).ask("Stall"), sdk.APIConnectionTimeoutError);
    });
  }
}
