"""Reading logs of runs: each format, damage, outcomes, and what makes a run the same run."""

import json
from pathlib import Path

import pytest

from engrain import EngrainError
from engrain.transfer.traces import distillation_of

ROOT = Path(__file__).parents[1]
REQUEST = "Close the ticket of ann@example.com"
CALLS = [
    ("find_ticket", {"email": "ann@example.com"}, '{"id": "T-100"}'),
    ("close_ticket", {"id": "T-100"}, "Error: a reason is required"),
    ("close_ticket", {"id": "T-100", "reason": "done"}, "closed"),
]
USER = {"role": "user", "content": REQUEST}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def events():
    yield {"run": "a", "type": "request", "text": REQUEST}
    for tool, arguments, result in CALLS:
        field = "error" if result.startswith("Error") else "result"
        yield {"run": "a", "type": "call", "tool": tool, "arguments": arguments, field: result}
    yield {"run": "a", "type": "outcome", "success": True}


def openai():
    yield USER
    for id, (tool, arguments, result) in enumerate(CALLS):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        yield {"role": "assistant", "tool_calls": [{"id": f"c{id}", "function": function}]}
        yield {"role": "tool", "tool_call_id": f"c{id}", "content": result}


def responses():
    yield {"type": "message", "role": "user", "content": [{"type": "input_text", "text": REQUEST}]}
    for id, (tool, arguments, result) in enumerate(CALLS):
        yield {"type": "reasoning", "summary": []}
        yield {
            "type": "function_call",
            "call_id": id,
            "name": tool,
            "arguments": json.dumps(arguments),
        }
        yield {"type": "function_call_output", "call_id": id, "output": result}


def anthropic(calls=CALLS, request=REQUEST):
    yield {"role": "user", "content": request}
    for id, (tool, arguments, result) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{id}", "name": tool, "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": f"c{id}", "is_error": "Error" in result}
        yield {"role": "assistant", "content": [use]}
        yield {
            "role": "user",
            "content": [answer | {"content": [{"type": "text", "text": result}]}],
        }
    yield {"role": "assistant", "content": [{"type": "text", "text": "Done."}]}


def transcript(*messages):
    return [
        {"type": message["role"], "uuid": f"u{n}", "parentUuid": None, "message": message}
        for n, message in enumerate(messages)
    ]


def span_fields(root):
    said = [{"role": "user", "parts": [{"type": "text", "content": REQUEST}]}]
    yield (
        {"gen_ai.operation.name": "invoke_agent", "gen_ai.input.messages": json.dumps(said)} | root,
        "",
    )
    for tool, arguments, result in CALLS:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": tool,
            "gen_ai.tool.call.arguments": json.dumps(arguments),
        }
        failed = result.startswith("Error")
        yield attributes | ({} if failed else {"gen_ai.tool.call.result": result}), result * failed


def otlp_spans(root=None):
    return [
        {
            "traceId": f"{2**100:032x}",
            "spanId": f"{n + 1:016x}",
            "parentSpanId": f"{1:016x}" if n else "",
            "name": "span",
            "startTimeUnixNano": str(998 + n),
            "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
            "status": {"code": 2, "message": error} if error else {"code": 1},
        }
        for n, (attributes, error) in enumerate(span_fields(root or {}))
    ][::-1]


def otlp(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def sdk_spans():
    return [
        {
            "name": "span",
            "context": {"trace_id": 2**100, "span_id": n + 1},
            "parent": {"span_id": 1 if n else None},
            "start_time": n,
            "attributes": attributes,
            "status": {"status_code": "error" if error else "ok", "description": error},
        }
        for n, (attributes, error) in enumerate(span_fields({}))
    ]


def chat(messages, success=True):
    return {"messages": list(messages), "success": success}


@pytest.fixture
def distil(tmp_path):
    def distil(content, name="log.jsonl"):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return distillation_of(path)

    return distil


def evidence(distillation):
    return [run for draft in distillation.drafts for run in draft.runs]


FILES = {
    "events": (lines(events()), True),
    "events with no outcome": (lines(list(events())[:-1]), None),
    "openai": (lines([chat(openai())]), True),
    "responses": (lines([chat(responses(), False)]), False),
    "anthropic": (lines([chat(anthropic(), None)]), None),
    "an array": (json.dumps([chat(openai(), "true")], indent=2), True),
    "a wrapped array": (json.dumps({"runs": [chat(openai())]}), True),
    "bare messages": (json.dumps(list(openai()), indent=2), None),
    "utf-16": (lines([chat(openai())]).replace("\n", "\r\n").encode("utf-16"), True),
    "claude code": (lines(transcript(*anthropic())), None),
    "otlp": (json.dumps(otlp(otlp_spans()), indent=2), None),
    "collector": (lines(otlp([span]) for span in otlp_spans() * 2), None),
    "sdk": (json.dumps({"spans": sdk_spans()}, indent=2), None),
    "console": ("".join(json.dumps(span, indent=4) for span in sdk_spans()), None),
    "evaluated": (lines([otlp(otlp_spans({"gen_ai.evaluation.score.label": "pass"}))]), True),
    "raised": (lines([otlp(otlp_spans({"error.type": "Timeout"}))]), False),
}


@pytest.mark.parametrize(("content", "success"), FILES.values(), ids=FILES)
def test_every_format_gives_the_same_skill(distil, content, success):
    result = distil(content)
    (draft,), (run,) = result.drafts, evidence(result)
    assert (result.runs, result.skipped, run.success) == (1, {}, success)
    assert draft.procedure.steps == (
        "Call `find_ticket` with `email` from the request.",
        "Call `close_ticket` with `id` from the result of step 1; plus `reason`.",
    )
    assert run.trigger == "Close the ticket of …"
    assert [(own.error, own.fix) for own in run.pitfalls] == [
        ("`close_ticket` fails: a reason is required", "Try again with `reason`.")
    ]
    assert len(run.digest) == 16


def test_a_digest_is_the_same_in_any_file_and_position(distil):
    record, other = chat(openai()), chat(anthropic(), False)
    (first,), moved = evidence(distil(lines([record]))), distil(lines([other, record, record]), "b")
    assert (evidence(moved)[0].digest, evidence(moved)[0].place) == (first.digest, "b:2")
    assert moved.skipped == {"copies of a run": 1}
    assert evidence(distillation_of(iter([record])))[0].digest == first.digest
    exports = [otlp(otlp_spans()), {"spans": sdk_spans()}]
    assert len({evidence(distillation_of(export))[0].digest for export in exports}) == 1


def test_damage_is_counted_and_the_rest_is_read(distil):
    whole = lines([chat(openai())])
    odd = lines([{"note": 1}, 42, chat([USER, "?", {"role": "tool", "content": "?"}], "maybe")])
    result = distil(whole[40:] + whole + odd + whole[:40])
    assert [run.place for run in evidence(result)] == ["log.jsonl:2"]
    assert result.skipped == {
        "outcomes that are neither true nor false": 1,
        "results of no known call": 1,
        "runs with no tool call": 1,
        "torn lines": 2,
        "unknown records": 3,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("name,age\nann,3\n", "line 1: this is not valid JSON.*Give events"),
        ('{"text": "a fact"}', "not a log of an agent's runs. Give events"),
        (json.dumps(chat(openai()), indent=2)[:-30], "not valid JSON"),
        (lines([{"type": "session_meta", "payload": {}}]), "Codex"),
        (b"\x1f\x8b\x08\x00", "archive"),
    ],
)
def test_a_file_that_is_no_log_is_an_error(distil, content, message):
    with pytest.raises(EngrainError, match=rf"log\.jsonl.*{message}"):
        distil(content)


@pytest.mark.parametrize(
    ("source", "message"),
    [(3, "a path or a list"), (["a.jsonl"], "not a log"), ("missing.jsonl", "cannot be read")],
)
def test_a_source_that_is_no_log_is_an_error(source, message):
    with pytest.raises(EngrainError, match=message):
        distillation_of(source)


def test_a_folder_is_read_whole_and_other_files_are_counted(tmp_path):
    (folder := tmp_path / "logs" / "may").mkdir(parents=True)
    (folder / "settings.json").write_text("{}")
    with pytest.raises(EngrainError, match="holds no log of runs"):
        distillation_of(folder.parent)
    (folder / "a.jsonl").write_text(lines(events()))
    (folder.parent / "b.json").write_text(lines([chat(openai())]))
    result = distillation_of(folder.parent)
    assert {run.place for run in evidence(result)} == {"may/a.jsonl:1", "b.json:1"}
    assert result.skipped == {"files that are not logs of runs": 1}


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ('{"error": {"message": "no"}}', True),
        ('{"output": "no", "metadata": {"exit_code": 2}}', True),
        ("ValueError: no", True),
        ('{"error": null, "ok": true}', False),
        ("Errors found: none", False),
    ],
)
def test_a_result_with_no_flag_says_whether_its_call_failed(result, failed):
    call = {"role": "assistant", "function_call": {"name": "save", "arguments": "{"}}
    record = chat([USER, call, {"role": "function", "content": result}], None)
    assert (distillation_of(record).skipped == {"runs in which no step worked": 1}) == failed


EDIT = ("Edit", {"file_path": "a.py"}, "ok")


def sh(command, result="ok"):
    return "Bash", {"command": command}, result


@pytest.mark.parametrize(
    ("calls", "success"),
    [
        ([EDIT], None),
        ([EDIT, sh("git commit -m x")], None),
        ([sh("pytest", "Error"), EDIT, sh("pytest")], True),
        ([EDIT, sh("pytest", "Error")], False),
        ([sh("pytest"), EDIT], None),
        ([EDIT, sh("pytest", "Error"), sh("ruff check")], None),
        ([EDIT, sh("pytest || true")], None),
        ([EDIT, sh("pytest | tail", "3 passed")], True),
        ([EDIT, sh("pytest | tail", "1 failed, 2 passed")], False),
        ([EDIT, sh("pytest"), sh("git push", "Error")], None),
        ([EDIT, ("Bash", {"command": "pytest", "run_in_background": True}, "started")], None),
    ],
)
def test_only_a_check_after_the_last_edit_gives_a_transcript_an_outcome(calls, success):
    (run,) = evidence(distillation_of(transcript(*anthropic(calls))))
    assert run.success is success


def test_a_growing_transcript_gives_each_run_once_and_only_when_it_is_whole():
    records = transcript(
        {"role": "user", "content": "Fix the parser"},
        {"role": "assistant", "content": "Which one?"},
        *anthropic([EDIT, sh("pytest")], "The new one <system-reminder>x</system-reminder>"),
        *list(anthropic([sh("git push")], "Push the work"))[:-1],
        {"role": "user", "content": "[Request interrupted by user]"},
        *anthropic([sh("npm publish")], "<command-name>/release</command-name>"),
    )
    seen = {
        (run.digest, draft.procedure.name, run.trigger, run.success)
        for end in range(1, len(records) + 1)
        for draft in distillation_of(records[:end]).drafts
        for run in draft.runs
    }
    assert sorted(own[1:] for own in seen) == [
        ("Edit files and run pytest", "Fix the parser", True),
        ("Run npm publish", "release command", None),
    ]
    assert distillation_of(records).skipped == {"runs that were stopped or are under way": 1}


def test_the_manual_shows_what_the_example_gives():
    draft = distillation_of(ROOT / "examples" / "runs.jsonl").drafts[0]
    page = (ROOT / "docs" / "distillation.md").read_text(encoding="utf-8")
    pitfalls = [text for run in draft.runs for own in run.pitfalls for text in (own.error, own.fix)]
    shown = [draft.procedure.name, *draft.procedure.steps, *pitfalls]
    assert [text for text in shown + [run.trigger for run in draft.runs] if text not in page] == []


def test_an_engine_learns_from_a_log_once(engine):
    log = ROOT / "examples" / "runs.jsonl"
    assert engine.distill(log).added == 5
    frontier, again = engine.frontier, engine.distill(log)
    assert (again.added, again.known, engine.frontier) == (0, 5, frontier)
    skill = engine.find_skills("publish version 2.0.0 to npm")[0]
    assert (skill.tools[-1], skill.successes) == ("npm publish", 3)
