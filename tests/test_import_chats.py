"""Chats from OpenAI's and Anthropic's message lists."""

import json

import pytest
from helpers import SHOP, WORDS, project, texts
from hypothesis import given
from hypothesis import strategies as st

from engrain import Engine, EngrainError


def saved(path, *documents):
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


@pytest.fixture
def load(engine, tmp_path):
    def load(*documents, name="chat", **options):
        return engine.import_file(saved(tmp_path / f"{name}.jsonl", *documents), **options)

    return load


def chat(turns):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": text} for n, text in enumerate(turns)]


def sessions(engine):
    found = {}
    for turn in engine.memories():
        found[turn.session] = found.get(turn.session, "") + turn.text
    return found


OPENAI = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Is it open?"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]},
    {"role": "tool", "tool_call_id": "1", "content": "8-17"},
    {"role": "assistant", "content": "Until five."},
]
ANTHROPIC = [
    {"role": "user", "content": "Is it open?"},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "hours"}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "8-17"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "Until five."}]},
]


@pytest.mark.parametrize(
    "wrap", [lambda m: m, lambda m: [m], lambda m: [{"messages": m}], lambda m: [[{"messages": m}]]]
)
@pytest.mark.parametrize(
    ("messages", "skipped"),
    [
        (OPENAI, {"system prompts": 1, "tool calls and other blocks": 1, "tool results": 1}),
        (ANTHROPIC, {"tool calls and other blocks": 2}),
    ],
)
def test_only_what_was_said_becomes_turns(engine, load, wrap, messages, skipped):
    done = load(*wrap(messages))
    assert (done.format, done.added, done.skipped) == ("chat", 2, skipped)
    said = [(turn.speaker, turn.text) for turn in engine.memories()]
    assert said == [("user", "Is it open?"), ("assistant", "Until five.")]
    assert (load(messages, name="copy").known, engine.frontier) == (2, 2)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([["abc", "abd"]], ["abc", "abd"]),
        ([["abc"], ["abd"], ["abd", "abc"]], ["abc", "abd"]),
        ([["a"], ["ab"], ["abcd"]], ["abcd"]),
        ([["abcd"], ["ab"]], ["abcd"]),
        ([["abc", "abd"], ["abde", "abcf"]], ["abcf", "abde"]),
        ([["aaaa"]], ["aaaa"]),
    ],
)
def test_chats_that_open_alike_stay_apart_and_one_that_grew_gains(engine, load, files, expected):
    for number, chats in enumerate(files):
        load(*map(chat, chats), name=f"export{number}")
    assert list(sessions(engine).values()) == expected


@given(st.lists(st.text("ab", min_size=1, max_size=5), min_size=1, max_size=8))
def test_each_chat_is_held_whole_and_once(tmp_path_factory, chats):
    path = tmp_path_factory.getbasetemp() / "chats.jsonl"
    longest = {one for one in chats if not any(c != one and c.startswith(one) for c in chats)}
    with Engine(config=WORDS) as engine:
        engine.import_file(saved(path, *map(chat, chats)))
        assert sorted(sessions(engine).values()) == sorted(longest)
        assert engine.import_file(saved(path, *map(chat, reversed(chats)))).added == 0


def test_named_chats(engine, load):
    load({"id": "one", "messages": chat("ab")}, {"id": "two", "messages": chat("ab")})
    load({"id": "one", "messages": chat("ac")})  # the answer was made again
    load(chat("ab"), session="three")
    assert sessions(engine) == {"one": "abc", "two": "ab", "three": "ab"}


def test_messages_that_name_their_conversations_are_sorted_into_them(engine, load):
    load(*({**m, "conversation_id": name} for m, name in zip(chat("abcd"), "xyxy", strict=True)))
    assert sessions(engine) == {"x": "ac", "y": "bd"}


def test_a_file_that_gains_a_chat_adds_only_that(load):
    load(chat("ab"), session="support")
    assert load(chat("ab"), chat("cd"), session="support").added == 2


def test_a_forgotten_chat_is_not_brought_back_nor_does_it_swallow_another(engine, load):
    load(chat("abc"))
    engine.forget(session=engine.get("m1").session)
    assert load(chat("abc")).added == 0
    load(chat("abd"), chat("abce"))
    assert list(sessions(engine).values()) == ["abd", "e"]


@pytest.mark.parametrize(
    ("details", "first", "second"),
    [
        ({}, {"timestamp": "2020-03-14T09:30:00Z"}, {}),
        ({}, {}, {"create_time": 1584178200.5}),
        ({"created_at": "14/03/2020"}, {}, {}),
    ],
)
def test_a_march_turn_imported_later_carries_its_march_date(engine, load, details, first, second):
    asked, answered = chat(["I moved yesterday", "Where did you move?"])
    load({**details, "messages": [asked | first, answered | second]})
    assert engine.build_context("move").text == (
        "## Conversation\n- [2020-03-14] user: I moved yesterday\n"
        "- [2020-03-14] assistant: Where did you move?\n"
    )


@pytest.fixture(scope="module")
def injected(tmp_path_factory):
    with project(tmp_path_factory.mktemp("shop"), SHOP) as engine:
        engine.ingest_fact("The user is Noor", "identity")
        engine.ingest_fact("The build is green", "environment", authority="tool")
        engine.ingest_fact("Never push to main", constraint=True)
        old = engine.ingest_fact("Vat is 19%", key="vat")
        engine.ingest_fact("With vat it costs 119", depends_on=old.id)
        engine.ingest_fact("Vat is 20%:\n\n  see the annex", key="vat")
        engine.ingest_turn("Why is the vat so high?", speaker="Noor")
        context = engine.build_context("vat")
    assert len(context.fingerprint.layers) == 7
    return context.text


@pytest.mark.parametrize(
    ("inject", "kept"),
    [
        (lambda text: text, []),
        (lambda text: text.replace("\n", "\r\n"), []),
        (lambda text: f'<reminder><memory from="x">\n{text}</memory></reminder>', []),
        (lambda text: f"<memory>{text.strip()}</memory>", []),
        (lambda text: f"<memory>\n{text}</memory>\nAnd on books?", ["And on books?"]),
        (lambda text: [{"type": "text", "text": t} for t in (text, "And tea?")], ["And tea?"]),
    ],
)
def test_our_own_context_adds_no_memories(engine, load, injected, inject, kept):
    for added in (len(kept), 0):
        done = load(chat([inject(injected)]))
        assert (done.added, done.skipped) == (added, {"contexts made by Engrain": 1})
    assert texts(engine.memories()) == kept


def test_a_persons_own_headings_are_kept(engine, load):
    notes = "## Facts\n- The shop is small\n\n## Code\n- is in Python"
    load(chat([notes]))
    assert texts(engine.memories()) == [notes]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"content": "b"}, "message 2 has no role"),
        ({"role": "user", "content": 7}, "the content of message 2 is not text"),
        ({"role": "model", "parts": [{"text": "b"}]}, "message 2 has no content"),
        ({"role": "user", "content": "b", "timestamp": "soon"}, "its time is not a date"),
    ],
)
def test_a_bad_message_is_named_by_line_and_nothing_is_imported(engine, tmp_path, bad, message):
    good = json.dumps({"role": "user", "content": "a", "timestamp": "2020-03-01"})
    for text in (f"\n{good}\n{json.dumps(bad)}", f'{{"messages": [\n{good},\n{json.dumps(bad)}]}}'):
        (tmp_path / "chat").write_text(text)
        with pytest.raises(EngrainError, match=f"line 3: {message}"):
            engine.import_file(tmp_path / "chat")
    assert engine.frontier == 0


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"text": "Tea"}, "expected a list of messages"),
        ({"id": "\ud800", "messages": chat("c")}, "its session is not valid Unicode"),
    ],
)
def test_a_bad_chat_is_named_by_line(engine, load, bad, message):
    with pytest.raises(EngrainError, match=f"line 2: {message}"):
        load({"messages": chat("ab")}, bad)
    assert engine.frontier == 0
