"""The clients for language models: what they send, and how each failure is told."""

import json
import os
import sys
import threading
from dataclasses import replace

import msgspec
import pytest
from endpoints import said, serving

from engrain import Config, EngrainError
from engrain.config import configured
from engrain.inference.endpoint import Endpoint
from engrain.interfaces.daemon.client import request
from engrain.service.checkup import Finding, check_language_model
from engrain.service.operation import Workplace

KEY, PROMPT = "sk-0123456789", "Maria moved to Lisbon"
REAL_SERVER = os.environ.get("TEST_CHAT_URL")


class Move(msgspec.Struct, forbid_unknown_fields=True):
    city: str


SCHEMA = msgspec.json.schema(Move)
both_vendors = pytest.mark.parametrize("vendor", ["openai", "anthropic"])


def model(vendor, url, **settings):
    given = {"URL": f"{url}/v1", "KEY": KEY, **settings}
    environment = {f"ENGRAIN_LLM_{name}": value for name, value in given.items()}
    return configured({"ENGRAIN_LLM": f"{vendor}:tiny", **environment}).llm


def ask(llm):
    return llm.complete("Name the city.", PROMPT, SCHEMA)


def failure(llm):
    with pytest.raises(EngrainError) as raised:
        ask(llm)
    message = str(raised.value)
    assert KEY not in message and PROMPT not in message and "\n" not in message
    return message


@both_vendors
def test_the_schema_is_asked_for(vendor):
    with serving(lambda asked: said(asked, '{"city": "Lisbon"}')) as server:
        llm = model(vendor, server.url)
        assert (llm.name, ask(llm)) == (f"{vendor}:tiny", '{"city": "Lisbon"}')
    ((path, headers, body),) = server.asked
    if vendor == "openai":
        assert (path, headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
        schema = body["response_format"]["json_schema"]["schema"]
    else:
        assert (path, headers["x-api-key"]) == ("/v1/messages", KEY)
        schema = body["output_config"]["format"]["schema"]
    assert (schema["type"], schema["required"]) == ("object", ["city"])
    assert body["messages"][-1] == {"role": "user", "content": PROMPT}
    assert KEY not in repr(Config(llm=llm))


@both_vendors
def test_a_server_that_refuses_schemas_is_asked_plainly_from_then_on(vendor):
    def answer(asked):
        if {"response_format", "output_config"} & asked.body.keys():
            return 400, {"error": {"message": "unsupported"}}
        return said(asked, '<think>Hm.</think>\n```json\n{"city": "Lisbon"}\n```')

    with serving(answer) as server:
        llm = model(vendor, server.url)
        assert ask(llm) == '{"city": "Lisbon"}'
        server.asked.clear()
        ask(llm)
    (asked,) = server.asked
    assert '"city"' in (asked.body.get("system") or asked.body["messages"][0]["content"])


@both_vendors
def test_each_failure_names_its_cause_and_quotes_nothing(vendor):
    def error(status, words=""):
        return lambda asked: (status, {"error": {"message": f"{words} {KEY} {PROMPT}"}})

    cases = [
        (error(401), "refused its key (HTTP 401). Check ENGRAIN_LLM_KEY"),
        (error(404), "is unknown to 127.0.0.1"),
        (error(429), "rate limit"),
        (error(429, "insufficient_quota"), "run out of credit"),
        (error(503), "(HTTP 503). Try later"),
        (lambda asked: (307, {}, {"location": "/elsewhere"}), "redirected"),
        (lambda asked: said(asked, '{"ci', is_cut=True), "truncated"),
        (lambda asked: said(asked, " "), "empty answer"),
        (lambda asked: (200, b"<html>", {"content-type": "text/html"}), "cannot be read"),
        (lambda asked: (200, {}), "cannot be read"),
    ]
    with serving(None) as server:
        llm = model(vendor, server.url)
        for count, (server.answer, expected) in enumerate(cases, 1):
            assert expected in failure(llm)
            assert len(server.asked) == count  # none is tried again
        server.answer = error(400, "exceeds the context length")
        assert "larger context" in failure(llm)
        server.answer = error(400)
        assert "refused the request" in failure(llm)
    assert "no connection to 127.0.0.1" in failure(llm)


@both_vendors
def test_a_slow_server_is_given_up_on(vendor):
    done = threading.Event()
    with serving(lambda asked: done.wait(60) and said(asked, "{}")) as server:
        message = failure(model(vendor, server.url, TIMEOUT="0.05"))
        done.set()
    assert "timed out after 0.05 seconds. Raise ENGRAIN_LLM_TIMEOUT" in message


@both_vendors
def test_a_vendors_credentials_go_to_no_other_url(vendor, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID"):
        monkeypatch.setenv(f"{vendor.upper()}_{name}", KEY)
    monkeypatch.setenv(f"{vendor.upper()}_CUSTOM_HEADERS", f"Authorization: {KEY}\nX-Pass: {KEY}")
    with serving(lambda asked: said(asked, "{}")) as server:
        monkeypatch.setenv("ENGRAIN_LLM_URL", server.url)
        ask(Config(llm=f"{vendor}:tiny").llm)
    assert KEY not in repr(server.asked)


def test_the_vendors_own_url_takes_its_usual_key_and_needs_one():
    def read(**environment):
        return Endpoint.read("ENGRAIN_LLM", "openai", "/home/me/tiny.gguf", environment)

    assert (read(OPENAI_API_KEY=KEY).key, read().name) == (KEY, "openai:tiny.gguf")
    assert read(OPENAI_API_KEY=KEY, ENGRAIN_LLM_KEY="own").key == "own"
    assert "has no key" in read().unusable
    elsewhere = read(OPENAI_API_KEY=KEY, OPENAI_BASE_URL="http://127.0.0.1:1")
    assert "Set ENGRAIN_LLM_URL" in elsewhere.unusable


def test_the_daemon_is_told_of_a_callers_model_and_of_no_other_vendors_key(monkeypatch):
    given = {"ENGRAIN_LLM": "openai:tiny", "ENGRAIN_LLM_URL": "http://127.0.0.1:1"}
    given |= {"ENGRAIN_LLM_KEY": "own", "ENGRAIN_LLM_TIMEOUT": "9", "OPENAI_API_KEY": "usual"}
    for name, value in {**given, "ANTHROPIC_API_KEY": KEY}.items():
        monkeypatch.setenv(name, value)
    assert request("hello", "/")["environment"] == given
    assert configured(given).llm is Config().llm
    assert configured({}).llm is None  # whatever the daemon's own environment says


def test_a_missing_extra_and_a_mangled_key_are_named(monkeypatch):
    with serving(None) as server:
        assert "characters that no key has" in failure(model("openai", server.url, KEY="a\nb"))
        monkeypatch.setitem(sys.modules, "openai", None)
        assert "llm extra" in failure(model("openai", server.url))


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("LLM", KEY, "openai:MODEL, anthropic:MODEL or none"),
        ("LLM", "anthropic:", "names no model"),
        ("LLM_URL", "localhost:11434", "must be like http://"),
        ("LLM_URL", f"http://me:{KEY}@127.0.0.1", "A key goes in ENGRAIN_LLM_KEY"),
        ("LLM_TIMEOUT", "soon", "number of seconds"),
        ("LLM_TIMEOUT", "inf", "number of seconds"),
        ("EMBEDDER", "minilm", "OWNER/MODEL"),
        ("EMBEDDER", "./absent", "not a folder"),
        ("DEVICE", "gpu", "auto, cpu, cuda"),
        ("DEVICE", "cuda", "default embedder runs on the CPU"),
    ],
)
def test_a_bad_setting_is_refused(name, value, expected, monkeypatch):
    monkeypatch.setenv("ENGRAIN_LLM", "openai:tiny")
    monkeypatch.setenv("ENGRAIN_LLM_URL", "http://127.0.0.1:1")
    monkeypatch.setenv(f"ENGRAIN_{name}", value)
    with pytest.raises(EngrainError, match=expected) as raised:
        Config()
    assert KEY not in str(raised.value)


def test_the_environment_gives_the_default_and_doctor_asks_it(monkeypatch):
    assert Config().llm is None and not list(check_language_model(Workplace()))
    with serving(lambda asked: said(asked, '{"ready": true}')) as server:
        monkeypatch.setenv("ENGRAIN_LLM", "openai:tiny")
        monkeypatch.setenv("ENGRAIN_LLM_URL", server.url)
        assert replace(Config(), redact=False).llm is Config(llm="openai:tiny").llm
        assert Config(llm=None).llm is None is Config(llm="none").llm
        assert list(check_language_model(Workplace())) == [Finding("LLM", "ok", "openai:tiny")]
        server.answer = lambda asked: said(asked, "Yes!")
        with pytest.raises(EngrainError, match="did not answer in JSON"):
            list(check_language_model(Workplace()))
    with pytest.raises(EngrainError, match="llm must be"):
        Config(llm=object())


@pytest.mark.skipif(
    not REAL_SERVER, reason="set TEST_CHAT_URL to a local server's, such as llama.cpp's"
)
def test_a_real_server_answers_in_the_schema():
    answer = ask(model("openai", REAL_SERVER.removesuffix("/v1")))
    assert json.loads(answer).keys() == {"city"}
