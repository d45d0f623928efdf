// One conversation per protocol, behind a common shape, so that each test runs on all three.

import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

type Options = { baseURL?: string; apiKey?: string; maxRetries?: number; timeout?: number };
type Call = { id: string; name: string; args: unknown };
type Reply = { text: string | null; calls: Call[]; usage: number[]; stop: unknown; deltas: string[] };

interface Conversation {
  ask(text: string): Promise<Reply>;
  answer(results: [id: string, text: string][]): Promise<Reply>;
}

const schema = {
  type: "object" as const,
  properties: { city: { type: "string" } },
  required: ["city"],
  additionalProperties: false,
};

function chat(streamed: boolean, options: Options = {}): Conversation {
  const { completions } = new OpenAI(options).chat;
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  const tools = [{ type: "function" as const, function: { name: "weather", parameters: schema, strict: true } }];

  async function send(added: typeof messages): Promise<Reply> {
    messages.push(...added);
    const request = { model: "gpt-5", messages, tools };
    const deltas: string[] = [];
    const reply: OpenAI.ChatCompletion = streamed
      ? await completions
          .stream({ ...request, stream_options: { include_usage: true } })
          .on("content", (delta) => deltas.push(delta))
          .finalChatCompletion()
      : await completions.create(request);
    const [{ message, finish_reason }] = reply.choices;
    messages.push(message);
    const calls = (message.tool_calls ?? [])
      .filter((call) => call.type === "function")
      .map((call) => ({ id: call.id, name: call.function.name, args: JSON.parse(call.function.arguments) }));
    assert(reply.usage);
    const usage = [reply.usage.prompt_tokens, reply.usage.completion_tokens];
    return { text: message.content, calls, usage, stop: finish_reason, deltas };
  }

  return {
    ask: (content) => send([{ role: "user", content }]),
    answer: (results) => send(results.map(([tool_call_id, content]) => ({ role: "tool", tool_call_id, content }))),
  };
}

function responses(streamed: boolean, options: Options = {}): Conversation {
  const client = new OpenAI(options);
  const tools = [{ type: "function" as const, name: "weather", parameters: schema, strict: true }];
  let previous: string | undefined;

  async function send(input: string | OpenAI.Responses.ResponseInput): Promise<Reply> {
    const request = { model: "gpt-5", input, tools, previous_response_id: previous };
    const deltas: string[] = [];
    const reply: OpenAI.Responses.Response = streamed
      ? await client.responses
          .stream(request)
          .on("response.output_text.delta", (event) => deltas.push(event.delta))
          .finalResponse()
      : await client.responses.create(request);
    previous = reply.id;
    const calls = reply.output
      .filter((item) => item.type === "function_call")
      .map((call) => ({ id: call.call_id, name: call.name, args: JSON.parse(call.arguments) }));
    assert(reply.usage);
    const usage = [reply.usage.input_tokens, reply.usage.output_tokens];
    return { text: reply.output_text, calls, usage, stop: reply.status, deltas };
  }

  return {
    ask: send,
    answer: (results) => send(results.map(([call_id, output]) => ({ type: "function_call_output", call_id, output }))),
  };
}

function messages(streamed: boolean, options: Options = {}): Conversation {
  const client = new Anthropic(options);
  const history: Anthropic.MessageParam[] = [];
  const tools = [{ name: "weather", input_schema: schema }];

  async function send(content: Anthropic.MessageParam["content"]): Promise<Reply> {
    history.push({ role: "user", content });
    const request = { model: "claude-opus-4-6", max_tokens: 256, messages: history, tools };
    const deltas: string[] = [];
    const reply: Anthropic.Message = streamed
      ? await client.messages
          .stream(request)
          .on("text", (delta) => deltas.push(delta))
          .finalMessage()
      : await client.messages.create(request);
    history.push({ role: "assistant", content: reply.content });
    const text = reply.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const calls = reply.content
      .filter((block) => block.type === "tool_use")
      .map(({ id, name, input }) => ({ id, name, args: input }));
    const usage = [reply.usage.input_tokens, reply.usage.output_tokens];
    return { text, calls, usage, stop: reply.stop_reason, deltas };
  }

  return {
    ask: send,
    answer: (results) => send(results.map(([tool_use_id, content]) => ({ type: "tool_result", tool_use_id, content }))),
  };
}

export const protocols = [
  { start: chat, sdk: OpenAI, realUrl: "https://api.openai.com/v1", stops: ["tool_calls", "stop"] },
  { start: responses, sdk: OpenAI, realUrl: "https://api.openai.com/v1", stops: ["completed", "completed"] },
  { start: messages, sdk: Anthropic, realUrl: "https://api.anthropic.com", stops: ["tool_use", "end_turn"] },
];
