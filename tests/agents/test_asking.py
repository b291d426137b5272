"""The model layer, through the real SDK."""

import json

import pytest
from scripted_model import KEY, Completion, Refusal, Silence

from modernize.agents import Models
from modernize.agents import server as server_module
from modernize.agents.asking import Asker, Reply, read_json
from modernize.agents.errors import BadReplyError, ContextFullError, RunStoppedError
from modernize.agents.journal import Journal
from modernize.agents.port import PortFolder

FULL = Refusal(400, "This model's maximum context length is 4096 tokens.", "context_length_exceeded", "messages")


class Count(Reply):
    count: int


@pytest.fixture
def ask(tmp_path):
    """Each call is a new run, which resumes the one before."""

    def asking(prompt=lambda room: "Count, in JSON.", **limits):
        journal = Journal(tmp_path, "migrate", "key", PortFolder(tmp_path / "modern", tmp_path, []))
        journal.prepare()
        asker = Asker(Models(default="m", **limits), journal)
        try:
            return asker.ask_json("analyzer", "step", prompt, Count, lambda reply: reply.count)
        finally:
            asker.close()

    return asking


def kept_calls(folder):
    return [json.loads(file.read_text()) for file in sorted(folder.glob("*/calls/*.json"))]


def test_a_bad_reply_is_asked_for_again_with_its_error_and_all_is_kept(server, ask, tmp_path):
    server.script("m", '{"count": 3', {"count": "many"}, Completion('Here:\n```json\n{"count": 3}\n```', tokens=None))
    assert (ask(), ask()) == (3, 3)
    _, malformed, mistyped = server.prompts("m")
    assert "not valid JSON" in malformed and "count" in mistyped.partition("could not be used")[2]
    assert [each["is_estimated"] for each in kept_calls(tmp_path)] == [False, False, True]


def test_a_model_has_three_tries(server, ask):
    server.script("m", *["No."] * 4)
    with pytest.raises(BadReplyError, match="no JSON"):
        ask()
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [Completion(None, refusal="I can't."), Completion("{", "content_filter"), Refusal(400, "No.", "content_filter")],
)
def test_a_refusal_is_not_repeated(server, ask, reply):
    server.script("m", reply)
    with pytest.raises(BadReplyError, match="refused"):
        ask()
    assert len(server.requests) == 1


def test_parameters_that_a_model_does_not_take_are_left_out(server, ask):
    server.script(
        "m",
        Refusal(400, "Unsupported value: 'temperature' does not support 0.2.", "unsupported_value", "temperature"),
        Refusal(400, "Unrecognized request argument supplied: max_completion_tokens"),
        Refusal(400, "'response_format' of type 'json_object' is not supported.", param="response_format"),
        {"count": 1},
    )
    assert ask(reply_tokens=500) == 1
    first, *_, last = server.requests
    assert (first["temperature"], first["max_completion_tokens"]) == (0.2, 500)
    assert last.keys() - {"model", "messages", "authorization"} == {"max_tokens"}


def test_a_full_context_gets_a_shorter_prompt_while_there_is_one(server, ask):
    server.script("m", FULL, FULL, {"count": 1}, FULL)
    assert ask(lambda room: "x" * room) == 1
    assert [len(each) for each in server.prompts("m")] == [96_000, 57_600, 34_560]
    with pytest.raises(ContextFullError):
        ask()


def test_a_reply_that_the_budget_cuts_short_stops_the_run_and_is_asked_for_again(server, ask):
    server.script("m", Completion('{"co', "length", tokens=500), {"count": 1})
    with pytest.raises(RunStoppedError, match="Raise --token-budget"):
        ask(token_budget=500)
    assert 400 < server.requests[0]["max_completion_tokens"] < 500
    assert ask() == 1


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([Refusal(401, f"Incorrect API key provided: {KEY}", "invalid_api_key")], "Check OPENAI_API_KEY"),
        ([Refusal(429, "Slow down."), Refusal(429, "Slow down.")], "answered 429"),
        ([Refusal(500, "Oops."), Silence()], "Raise --reply-time"),
        ([Refusal(200, "Not a completion.")], "not a chat completion"),
    ],
)
def test_a_server_that_keeps_failing_stops_the_run_with_the_mend(server, ask, monkeypatch, replies, said):
    monkeypatch.setattr(server_module, "_RETRIES", 1)
    server.script("m", *replies)
    with pytest.raises(RunStoppedError, match=said) as stop:
        ask(reply_time=1 if "time" in said else 60)
    assert KEY not in str(stop.value)


@pytest.mark.parametrize("reply", ['{"count": 1, "note": "\\ud800"}', '{"a":' * 100_000, "[1]"])
def test_hostile_json_is_a_bad_reply(reply):
    with pytest.raises(BadReplyError):
        read_json(reply, Count)
