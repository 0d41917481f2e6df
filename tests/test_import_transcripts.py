"""Claude Code's transcripts, read as conversations."""

import json
from datetime import UTC, datetime

import pytest
from helpers import cli, texts

from engrain import EngrainError


def said(speaker, content, uuid=None, **more):
    return {
        "parentUuid": None,
        "type": speaker,
        "uuid": uuid or f"{speaker}-{str(content)[:20]!a}",
        "sessionId": "one",
        "timestamp": "2025-03-01T09:00:00.250Z",
        "message": {"role": speaker, "content": content},
    } | more


def text(words):
    return {"type": "text", "text": words}


def lines(*records):
    dumped = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return "".join(dumped).encode(errors="backslashreplace")


@pytest.fixture
def load(engine, tmp_path):
    def load(*records, data=None, into=engine, **options):
        (tmp_path / "t.jsonl").write_bytes(lines(*records) if data is None else data)
        return into.import_file(tmp_path / "t.jsonl", **options)

    return load


ASK, REPLY = said("user", "Is the café open?"), said("assistant", [text("Until five.")])
BOTH = ["Is the café open?", "Until five."]
SUMMARY = {"type": "summary", "summary": "Hours", "leafUuid": "x"}


def test_turns(engine, load):
    opening = [{"type": "new-kind"}, {"type": "queue-operation", "content": "Hi"}, SUMMARY]
    result = load(*opening, ASK, REPLY, into=engine.acting_as("agent"))
    assert (result.format, result.skipped) == ("chat", {"records that are not messages": 3})
    at = datetime(2025, 3, 1, 9, 0, 0, 250_000, UTC)
    assert [(t.speaker, t.text, t.session, t.at) for t in engine.memories()] == [
        ("user", BOTH[0], "one", at),
        ("assistant", BOTH[1], "one", at),
    ]


def test_session_and_time(engine, load):
    load(ASK, session="mine")
    load(REPLY, said("user", "Thanks", sessionId=7, timestamp="soon"))
    assert [(t.session, t.at.year) for t in engine.memories()] == [
        ("mine", 2025),
        *[("one", 2025)] * 2,
    ]


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (said("assistant", [{"type": "tool_use", "name": "Bash"}]), "tool calls"),
        (said("user", [{"type": "tool_result", "content": [text("x")]}]), "tool results"),
        (said("assistant", [{"type": "thinking", "thinking": "x"}]), "thinking"),
        (said("user", [{"type": "image"}]), "images and other blocks"),
        (said("user", "x", isMeta=True), "notes from the host"),
        (said("user", "x", isCompactSummary=True), "compaction summaries"),
        (said("user", "x", isSidechain=True), "subagents' records"),
        (said("user", "<command-name>/clear</command-name>\n x"), "commands and their output"),
        (
            said("user", "<local-command-stdout>x</local-command-stdout>"),
            "commands and their output",
        ),
        (said("user", "<bash-input>ls</bash-input>"), "commands and their output"),
        (said("user", "<system-reminder>\nx\n</system-reminder>"), "system reminders"),
        (said("user", "<session-start-hook>x</session-start-hook>"), "hook output"),
        (said("user", "Stop hook feedback:\nx"), "hook output"),
        (said("user", [text("[Request interrupted by user for tool use]")]), "interruptions"),
        (said("assistant", "x", isApiErrorMessage=True), "API errors and other stand-ins"),
        (
            REPLY | {"message": {"model": "<synthetic>", "content": "x"}},
            "API errors and other stand-ins",
        ),
        (said("user", []), "empty messages"),
        (said("user", None), "malformed records"),
        (said("user", [text(1)]), "malformed records"),
        (said("user", [1]), "malformed records"),
        (ASK | {"message": "x"}, "malformed records"),
        ({"type": []}, "malformed records"),
        (42, "malformed records"),
    ],
)
def test_left_out(engine, load, record, reason):
    assert load(record, ASK).skipped == {reason: 1}
    assert texts(engine.memories()) == BOTH[:1]


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("<system-reminder>a</system-reminder>Go<system-reminder>b</system-reminder>", "Go"),
        ([text("<ide_selection>a</ide_selection>"), text("Go"), text("on")], "Go\non"),
        ("Strip `<system-reminder>` up to `</system-reminder>`", None),
        ("Why is <command-name>x</command-name> or <system-reminder> shown?", None),
        ("a\u2028b", None),
        ("cut \ud83d", "cut \ufffd"),
    ],
    ids=ascii,
)
def test_the_users_words_are_kept(engine, load, content, kept):
    load(said("user", content))
    assert texts(engine.memories()) == [kept or content]


def test_our_own_context_does_not_come_back(engine, load):
    engine.ingest_fact("Deploys happen on Tuesdays")
    context = engine.build_context("when are deploys?").text
    result = load(
        said("user", f"<memory>\n{context}</memory>"), said("user", f"{context}\nWhen?", "b")
    )
    assert result.skipped == {"contexts made by Engrain": 2}
    assert texts(engine.memories())[1:] == ["When?"]


def test_a_long_message_is_cut(engine, load):
    assert load(said("user", "<system-reminder> " * 60_000)).skipped == {
        "ends of over-long messages": 1
    }
    assert len(engine.get("m1").text) == 1_000_000


def test_a_line_torn_within_a_character(engine, load):
    whole = lines(ASK, said("assistant", "Olé"))
    assert load(data=whole[: whole.rindex("é".encode()) + 1]).skipped == {"malformed records": 1}
    assert load(data=whole).added == 1
    assert texts(engine.memories()) == [BOTH[0], "Olé"]


def test_only_what_is_new_is_added(engine, load):
    load(ASK, REPLY)
    engine.forget("m1")
    resumed = [record | {"sessionId": "two"} for record in (ASK, REPLY)]
    result = load(
        *resumed, said("user", "Yes", "a"), said("user", "Yes", "b"), said("user", "No", "b")
    )
    assert (result.added, result.known) == (3, 2)
    assert texts(engine.memories()) == ["Until five.", "Yes", "Yes", "No"]


@pytest.mark.parametrize(
    "data",
    [
        lines(ASK, REPLY).decode().replace("\n", "\r\n").encode("utf-16"),
        lines(ASK, REPLY).decode().encode("cp1252"),
        lines(ASK, REPLY).replace(b"\n", b""),
        json.dumps([ASK, REPLY]).encode(),
        "".join(json.dumps(record, indent=2) for record in (ASK, REPLY)).encode(),
    ],
    ids=["utf-16", "cp1252", "joined", "list", "indented"],
)
def test_saved_another_way(engine, load, data):
    assert load(data=data).skipped == {} and texts(engine.memories()) == BOTH


def test_no_turns_is_an_error(tmp_path):
    (tmp_path / "t.jsonl").write_bytes(lines(SUMMARY, ASK | {"isSidechain": True}))
    done = cli("import", "t.jsonl", "--store", "m.db", cwd=tmp_path)
    assert done.returncode == 2
    assert "no prompt or reply" in done.stderr and "subagents' records (1)" in done.stderr


def test_codex_is_refused(load):
    with pytest.raises(EngrainError, match=r"Codex transcript.*not supported"):
        load({"timestamp": "2025-03-01T09:00Z", "type": "session_meta", "payload": {"id": "x"}})


def test_facts_with_like_fields_are_still_facts(load):
    assert load({"type": "user", "parentUuid": "x", "text": "Kim likes tea"}).format == "facts"
