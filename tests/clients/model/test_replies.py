"""Runs against the script in leg.toml."""

import openai
import pytest

GREETING = 'Grüße, 世界! 👩‍👩‍👧 "quoted" \\ \n\ndata: [DONE]\n'


def test_text_and_usage_are_the_same_streamed_and_not(protocol):
    plain, streamed = protocol().ask("Greet"), protocol(streamed=True).ask("Greet")
    assert plain.text == streamed.text == "".join(streamed.deltas) == GREETING
    assert len(streamed.deltas) > 1
    assert plain.usage == streamed.usage
    assert min(plain.usage) > 0


def test_parallel_calls_are_answered(protocol, streamed):
    conversation = protocol(streamed)
    first = conversation.ask("Compare")
    assert first.text == "Checking both…"
    assert [call[1:] for call in first.calls] == [("weather", {"city": "Zürich"}), ("weather", {"city": "東京 🗼"})]
    last = conversation.answer([(id, f"Sunny in {args['city']}") for id, _, args in first.calls])
    assert (last.text, last.calls) == ("Both are sunny.", [])
    assert (first.stop, last.stop) == protocol.stops


def test_the_text_for_a_custom_tool_is_streamed():
    tools = [{"type": "custom", "name": "patch"}]
    with openai.OpenAI().responses.stream(model="gpt-5", input="Patch", tools=tools) as stream:
        deltas = [event.delta for event in stream if event.type == "response.custom_tool_call_input.delta"]
        (call,) = stream.get_final_response().output
    assert call.input == "".join(deltas) == "-Zurich\n+Zürich\n"
    assert len(deltas) > 1


def test_the_real_host_name_answers(protocol, streamed):
    assert protocol(streamed, base_url=protocol.real_url).ask("Greet").text == GREETING


def test_models_are_listed(protocol):
    models = protocol().client.models
    first, *_ = models.list()
    assert models.retrieve(first.id) == first


def test_a_429_is_a_rate_limit_error(protocol, streamed):
    with pytest.raises(protocol.sdk.RateLimitError, match="Slow down"):
        protocol(streamed, max_retries=0).ask("Overload")


def test_a_retry_succeeds(protocol):
    assert protocol().ask(f"Retry {protocol.name} in Python").text == "Second time lucky."


def test_a_stall_times_out(protocol, streamed):
    with pytest.raises(protocol.sdk.APITimeoutError):
        protocol(streamed, max_retries=0, timeout=0.2).ask("Stall")
