"""The example agents, run as scripts against a scripted endpoint."""

import io
import json
import runpy
import sys
from pathlib import Path

import pytest
from endpoints import said, serving

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("ENGRAIN_STORE", str(tmp_path / "agent.db"))
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")

    def run(script, user, typed, *replies):
        """The messages of each call to the model."""
        waiting = iter(replies)
        with serving(lambda asked: said(asked, next(waiting))) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setattr(sys, "argv", [script, user])
            monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
            runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return [[own["content"] for own in asked.body["messages"]] for asked in server.asked]

    return run


def answer(reply, **facts):
    return json.dumps({"reply": reply, "facts": facts})


def test_the_loop_recalls_a_corrected_fact_in_a_later_run(run, capsys):
    noted = [answer("Noted", home=f"The user lives in {city}") for city in ("Oslo", "Bergen")]
    _, second = run("agent_loop.py", "kim", "I live in Oslo\n\nI moved to Bergen\n", *noted)
    assert "topics so far: home" in second[0] and "user: I live in Oslo" in second[0]

    [(system, _)] = run("agent_loop.py", "kim", "Where do I live?", answer("In Bergen"))
    context = system[system.index("## ") :]
    assert "The user lives in Bergen" in context and "Oslo" not in context
    assert capsys.readouterr().out == "Noted\nNoted\nIn Bergen\n"

    with pytest.raises(SystemExit, match="did not answer in the JSON"):
        run("agent_loop.py", "kim", "Hello", "Hello!")


def test_the_graph_carries_a_users_words_across_threads(run, capsys):
    typed = "I keep bees\nThree hives\n\nWhat do I keep?\n"
    _, same, new = run("langgraph_agent.py", "kim", typed, "Nice", "Good", "Bees")
    assert same[1:] == ["I keep bees", "Nice", "Three hives"]
    assert new[1:] == ["What do I keep?"] and "I keep bees" in new[0]

    [stranger] = run("langgraph_agent.py", "lee", "What do I keep?", "No idea")
    assert "bees" not in stranger[0]
    assert capsys.readouterr().out == "Nice\nGood\nBees\nNo idea\n"
