"""One conversation per protocol, behind a common shape, so that each test runs on all three."""

import json
from dataclasses import dataclass

import anthropic
import openai

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}


@dataclass
class Reply:
    text: str
    calls: list[tuple[str, str, dict]]
    usage: tuple[int, int]
    stop: str
    deltas: list[str]


class Conversation:
    def __init__(self, streamed=False, **options):
        self.client = self.connect(**options)
        self.streamed = streamed
        self.history = []

    def ask(self, text):
        return self.send([{"role": "user", "content": text}])


class Chat(Conversation):
    name, sdk, connect = "chat", openai, openai.OpenAI
    real_url, stops = "https://api.openai.com/v1", ("tool_calls", "stop")

    def answer(self, results):
        return self.send([{"role": "tool", "tool_call_id": id, "content": text} for id, text in results])

    def send(self, messages):
        self.history += messages
        tool = {"type": "function", "function": {"name": "weather", "parameters": SCHEMA, "strict": True}}
        request, deltas = {"model": "gpt-5", "messages": self.history, "tools": [tool]}, []
        if self.streamed:
            with self.client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
                deltas = [event.delta for event in stream if event.type == "content.delta"]
                reply = stream.get_final_completion()
        else:
            reply = self.client.chat.completions.create(**request)
        (choice,) = reply.choices
        self.history.append(choice.message)
        calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in choice.message.tool_calls or []]
        usage = (reply.usage.prompt_tokens, reply.usage.completion_tokens)
        assert reply.usage.total_tokens == sum(usage)
        return Reply(choice.message.content, calls, usage, choice.finish_reason, deltas)


class Responses(Conversation):
    name, sdk, connect = "responses", openai, openai.OpenAI
    real_url, stops = "https://api.openai.com/v1", ("completed", "completed")
    previous = openai.omit

    def answer(self, results):
        return self.send([{"type": "function_call_output", "call_id": id, "output": text} for id, text in results])

    def send(self, items):
        tool = {"type": "function", "name": "weather", "parameters": SCHEMA, "strict": True}
        request, deltas = {"model": "gpt-5", "input": items, "tools": [tool], "previous_response_id": self.previous}, []
        if self.streamed:
            with self.client.responses.stream(**request) as stream:
                deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
                reply = stream.get_final_response()
        else:
            reply = self.client.responses.create(**request)
        self.previous = reply.id
        calls = [(c.call_id, c.name, json.loads(c.arguments)) for c in reply.output if c.type == "function_call"]
        usage = (reply.usage.input_tokens, reply.usage.output_tokens)
        assert reply.usage.total_tokens == sum(usage)
        return Reply(reply.output_text, calls, usage, reply.status, deltas)


class Messages(Conversation):
    name, sdk, connect = "messages", anthropic, anthropic.Anthropic
    real_url, stops = "https://api.anthropic.com", ("tool_use", "end_turn")

    def answer(self, results):
        return self.ask([{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results])

    def send(self, messages):
        self.history += messages
        tool = {"name": "weather", "input_schema": SCHEMA}
        request, deltas = {"model": "claude-opus-4-6", "max_tokens": 256, "messages": self.history, "tools": [tool]}, []
        if self.streamed:
            with self.client.messages.stream(**request) as stream:
                deltas = list(stream.text_stream)
                reply = stream.get_final_message()
        else:
            reply = self.client.messages.create(**request)
        self.history.append({"role": "assistant", "content": reply.content})
        text = "".join(block.text for block in reply.content if block.type == "text")
        calls = [(block.id, block.name, block.input) for block in reply.content if block.type == "tool_use"]
        return Reply(text, calls, (reply.usage.input_tokens, reply.usage.output_tokens), reply.stop_reason, deltas)
