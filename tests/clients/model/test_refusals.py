"""Runs under `forge-e2e exec`, since a refusal makes a leg red."""

import pytest


def test_a_result_that_answers_no_call_is_a_bad_request(protocol, streamed):
    with pytest.raises(protocol.sdk.BadRequestError, match="(?i)tool"):
        protocol(streamed).answer([("call_unknown", "Sunny")])


def test_a_wrong_key_is_an_authentication_error(protocol, streamed):
    with pytest.raises(protocol.sdk.AuthenticationError):
        protocol(streamed, base_url=protocol.real_url, api_key="wrong").ask("Greet")
