"""Secrets and card numbers are taken out before anything is stored, and nothing else is."""

from dataclasses import replace

import pytest
from helpers import WORDS, cli

from engrain import Engine

# Made up, and in pieces so that no scanner takes this file for a leak.
BODY = "Zq7Lm2Xv9Rt4Bn6Kp1Wd8Hs3Jf5Gc0YaEuTi"
TOKEN, CARD = "ghp_" + BODY, "4111111111111111"
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))

# The kind, the secret, and a text around it.
SECRETS = [
    ("GitHub token", TOKEN, "export GH={} # ci"),
    ("GitHub token", TOKEN, '{{"out": "ok\\n{}"}}'),
    ("GitHub token", TOKEN, "\x1b[32m{}\x1b[0m"),
    ("GitHub token", TOKEN, "/login?next=token%3D{}"),
    ("GitHub token", TOKEN, "令牌是{}。"),
    ("GitLab token", "glpat-" + BODY, "{}"),
    ("AWS key", "AKIA" + BODY[:16].upper(), "id={}"),
    ("AWS key", BODY + "a/b+", "aws_secret_access_key = {}"),
    ("Slack token", "xoxb-" + "1234-" + BODY, "use {}."),
    ("Stripe key", "sk_live_" + BODY, "({})"),
    ("API key", "sk-ant-" + "api03-" + BODY, "key: '{}'"),
    ("Google key", "AIza" + BODY[:35], "?key={}&q=1"),
    ("Hugging Face token", "hf_" + BODY, "{}"),
    ("package registry token", "npm_" + BODY, "_authToken={}"),
    ("JSON web token", f"eyJ{BODY}.eyJ{BODY}.{BODY}", "cookie {};"),
    ("bearer token", BODY, "Authorization: Bearer {}"),
    ("password", "p@ss#1", "postgresql://app:{}@db/shop"),
    ("private key", f"{BEGIN}\n{BODY}\n{BODY}\n{END}", "cat id_rsa\n{}\ndone"),
    ("private key", f"{BEGIN}\\n{BODY}\\n{END}", '{{"key": "{}"}}'),
    ("private key", f"{BEGIN}\n{BODY}", "{} (cut off)"),
    ("card number", CARD, "My card is {}."),
    ("card number", CARD, '"card:\\n{}"'),
    ("card number", "4111 1111 1111 1111", "{} 12/29"),
    ("card number", "5555-5555-5555-4444", "pay with {}, please"),
    ("card number", "3782 822463 10005", "amex {}"),
]


@pytest.mark.parametrize(("kind", "secret", "form"), SECRETS)
def test_a_secret_is_replaced_and_the_write_says_so(engine, kind, secret, form):
    written = engine.ingest_fact(form.format(secret))
    assert written.redacted == (kind,)
    assert engine.get(written.id).text == form.format(f"[redacted {kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9b9945f3c1d2e4a5b6c7d8e9f0a1b2c3d4e5f6a7",
        "Request 41111111-1111-1111-8111-111111111111 failed",
        "Order 4111111111111112 has shipped",  # its check digit is wrong
        f"Order ORD-{CARD} and invoice_{CARD}",
        f"The ratio is 0.{CARD}",
        "At 1700000000000 ms, call +44 20 7946 0958 about ISBN 978-0-306-40615-7",
        "Use sk-learn for the task-scheduling-and-monitoring work",
        "The bearer responsibilities-and-obligations apply",
        "postgresql://app:${PASSWORD}@db/shop and ssh://git@example.com:22/shop",
        "http://localhost:8080?email=kim@example.com",
        f"-----BEGIN PUBLIC KEY-----\n{BODY}\n-----END PUBLIC KEY-----",
    ],
)
def test_ordinary_text_is_left_alone(engine, text):
    written = engine.ingest_fact(text)
    assert (engine.get(written.id).text, written.redacted) == (text, ())


def test_no_byte_of_a_secret_reaches_the_disk(tmp_path):
    output = "\n".join(form.format(secret) for _, secret, form in SECRETS)
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        engine.ingest_fact(output, key=f"key {TOKEN}", source=f"https://kim:{BODY}@example.com")
        for _ in range(3):
            assert "private key" in engine.ingest_turn(output, speaker=f"bot {TOKEN}").redacted
        assert engine.compact(keep=0).summaries
        engine.export("log", tmp_path / "log.jsonl")
        stored = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert b"[redacted private key]" in stored["m.db-wal"]
    everything = b"".join(stored.values()) + (tmp_path / "m.db").read_bytes()
    secrets = [BODY[:16], *(secret for _, secret, _ in SECRETS)]
    assert [secret for secret in secrets if secret.encode() in everything] == []


def test_it_can_be_turned_off():
    with Engine(config=replace(WORDS, redact=False)) as engine:
        assert engine.ingest_fact(f"{TOKEN} {CARD}").redacted == ()
        assert engine.get("m1").text == f"{TOKEN} {CARD}"


def test_the_command_says_so_and_can_turn_it_off(tmp_path):
    said = cli("remember", f"Card {CARD}", cwd=tmp_path).stdout
    assert "Redacted before storing: card number." in said
    assert "Redacted" not in cli("remember", TOKEN, "--no-redact", cwd=tmp_path).stdout
    with Engine.for_project(tmp_path, config=WORDS) as engine:
        assert [memory.text for memory in engine.memories()] == [
            "Card [redacted card number]",
            TOKEN,
        ]
