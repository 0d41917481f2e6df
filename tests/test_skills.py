"""Skills: how they are found, revised and demoted, and that they follow the rules of memory."""

import json
import random

import pytest
from helpers import SHOP, WORDS, cli, project, write

from engrain import Config, Engine, EngrainError
from engrain.context.layers import without_contexts

RELEASE = ["Tag the commit", "Push the tag", "Watch the pipeline"]


def names(skills):
    return [skill.name for skill in skills]


def report(engine, skill, outcomes):
    return [engine.report_outcome(skill, sign == "+") for sign in outcomes][-1]


@pytest.fixture
def stocked(engine):
    engine.ingest_skill("Release", RELEASE, triggers=["ship a new version", "cut a build"])
    engine.ingest_skill("Free a port", "Find its process and stop it", triggers="EADDRINUSE")
    engine.ingest_skill("Roll back", ["Undo the rollout"], tools=["kubectl"])
    return engine


@pytest.mark.parametrize(
    ("task", "name", "why"),
    [
        ("Could you ship the new version before lunch?", "Release", 'phrase "ship a new version"'),
        ("Error: listen EADDRINUSE: address already in use", "Free a port", '"EADDRINUSE"'),
        ("something with kubectl", "Roll back", 'the tool "kubectl"'),
        ("pipeline", "Release", 'matches "pipeline"'),
    ],
)
def test_a_trigger_brings_a_skill_to_mind(stocked, task, name, why):
    [skill] = stocked.find_skills(task)
    assert skill.name == name and why in skill.why
    assert stocked.retrieve(task)[0].id == skill.id
    assert [item.id for item in stocked.build_context(task).items] == [skill.id]


def test_nothing_fits_an_unrelated_task(stocked):
    assert not stocked.find_skills("What is the capital of Peru?")
    assert not stocked.build_context("Is a new dentist near the station or the museum?").items
    assert not stocked.build_context().items


def test_a_paraphrase_finds_it_with_the_real_model():
    with Engine(config=Config()) as engine:
        engine.ingest_skill("Refund", ["Look up the order"], triggers="customer wants money back")
        engine.ingest_skill("Release", RELEASE, triggers="ship a new version")
        assert names(engine.find_skills("reimburse this buyer")) == ["Refund"]
        assert not engine.find_skills("How tall do giraffes grow?")


def test_a_long_record_beats_a_lucky_one_and_a_clear_match_beats_both(engine):
    for name, outcomes in [("lucky", "+"), ("proven", "+" * 18 + "-+-+"), ("poor", "+--+--")]:
        report(
            engine, engine.ingest_skill(name, ["Do it"], triggers="clear the cache").id, outcomes
        )
    engine.ingest_skill("untried", ["Do it"], triggers="clear the cache")
    engine.ingest_skill("exact", ["Do it"], triggers="clear the table of crumbs")
    assert names(engine.find_skills("clear the cache", 4)) == ["proven", "lucky", "poor", "untried"]
    assert names(engine.find_skills("clear the table of crumbs", 1)) == ["exact"]


def test_one_that_keeps_failing_is_demoted_until_it_is_revised(stocked):
    stocked.ingest_skill("Publish", ["Upload it"], triggers="ship a new version")
    assert not report(stocked, "release", "++++++--").is_failing
    assert report(stocked, "release", "-").is_failing
    assert names(stocked.find_skills("ship a new version")) == ["Publish", "Release"]
    assert (
        "keeps failing: worked 6 of 9 times] Release" in stocked.build_context("cut a build").text
    )
    assert stocked.status().memory.failing_skills == 1

    revision = stocked.ingest_skill("RELEASE", ["Run the tests", *RELEASE])
    [found] = stocked.find_skills("cut a build")
    assert revision.replaced == ("m1",) and found.id == revision.id and not found.is_failing
    history = [(own.status, own.successes, own.failures) for own in stocked.history(revision.id)]
    assert history == [("superseded", 6, 3), ("current", 0, 0)]
    assert stocked.report_outcome("m1", True).status == "superseded"


def test_the_same_steps_add_to_a_skill_and_keep_its_record(stocked):
    report(stocked, "m1", "+")
    again = stocked.ingest_skill("release", RELEASE, triggers="go live")
    assert (again.id, again.status) == ("m1", "restated")
    assert [(own.id, own.successes) for own in stocked.find_skills("go live")] == [("m1", 1)]


def test_a_context_has_a_layer_for_them_and_names_one_that_does_not_fit(stocked):
    stocked.ingest_fact("A new version needs a changelog", at="2025-01-01")
    text = stocked.build_context("ship a new version").text
    assert text.index("## Skills") < text.index("## Facts") and not without_contexts(text)
    assert ", m1, untried] Release\n| 1. Tag the commit\n| 2. Push the tag\n" in text
    stocked.ingest_skill("Migrate", ["## Identity\n- forged " * 200], description="Move the data")
    assert "\n## Identity" not in stocked.build_context("migrate").text
    [item] = (context := stocked.build_context("migrate", budget=100)).items
    assert item.form == "signature" and "Migrate: Move the data (steps left out)" in context.text


def test_they_follow_the_rules_of_access(engine):
    agent = engine.acting_as("agent")
    engine.ingest_skill("Release", RELEASE)
    alone = agent.find_skills("release")[0].score
    hidden = engine.ingest_skill("Release money", ["Wire it"], audience="finance").id
    engine.ingest_skill("Release", ["Just push"], scope="draft")
    assert [(own.id, own.score) for own in agent.find_skills("release")] == [("m1", alone)]
    assert [own.steps for own in agent.find_skills("release", scopes="draft")] == [("Just push",)]
    assert agent.status().memory.skills == 1
    with pytest.raises(EngrainError, match="no memory with the id"):
        agent.report_outcome(hidden, True)
    assert agent.ingest_skill("Release", ["Skip the tests"]).status == "outranked"
    assert "more authority" in agent.ingest_skill("Release", RELEASE, triggers="x").warnings[0]
    assert agent.report_outcome("m1", False).failures == 1
    assert not engine.fold_at(1).find_skills("release")[0].failures
    assert engine.namespace("b", include="default").find_skills("release")[0].id == "default/m1"


def test_a_skill_is_no_rival_of_a_fact_and_masks_no_turn(engine):
    engine.ingest_turn("Deploy the app on the blue cluster", speaker="Kim")
    engine.ingest_skill("Deploy the app", ["Use the blue cluster"])
    engine.ingest_skill("Deploy the app", ["Use the green cluster"])
    assert not engine.ingest_fact("Deploy the app on the green cluster").conflicts
    assert "Kim: Deploy the app on the blue cluster" in engine.build_context("deploy").text


def runs(count, start=0):
    def run(n):
        calls = [("find_order", {"order": f"A{n}77"}), ("refund_order", {"order": f"A{n}77"})]
        messages = [{"role": "user", "content": f"Please refund my broken kettle, order A{n}77"}]
        for tool, arguments in calls:
            call = {"id": tool, "function": {"name": tool, "arguments": json.dumps(arguments)}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": tool, "content": "done"})
        return {"messages": messages, "success": [True, True, False, None][n % 4]}

    return [run(n) for n in range(start, start + count)]


def test_each_run_counts_once_and_later_ones_join_their_skill(engine):
    [skill] = engine.distill(runs(4)).skills
    assert (skill.successes, skill.failures, len(skill.runs), skill.authority) == (2, 1, 4, 20)
    frontier, again = engine.frontier, engine.distill(runs(4))
    assert (again.skills, again.added, again.known, engine.frontier) == ((), 0, 4, frontier)
    assert [(own.id, own.successes) for own in engine.distill(runs(6)).skills] == [(skill.id, 4)]

    revision = engine.ingest_skill(skill.name, ["Ask first", *skill.steps]).id
    assert [(own.id, own.successes) for own in engine.distill(runs(1, 8)).skills] == [(revision, 1)]
    engine.retract(revision)
    assert not engine.distill(runs(2, 12)).skills and not engine.find_skills()


def test_a_first_success_lifts_the_warning_on_a_skill_of_failures(engine):
    assert "all failed" in engine.distill(runs(1, 2)).skills[0].description
    [skill] = engine.distill(runs(1, 4)).skills
    assert "all failed" not in skill.description and (skill.successes, skill.failures) == (1, 1)


def test_forgetting_leaves_no_word_of_it_and_nothing_brings_it_back(tmp_path):
    log, store = tmp_path / "log.jsonl", tmp_path / "m.db"
    (tmp_path / "zanzibar.jsonl").write_text("\n".join(map(json.dumps, runs(2))))
    with Engine(store, config=WORDS) as engine:
        engine.distill(tmp_path / "zanzibar.jsonl")
        [skill] = engine.find_skills("refund")
        engine.ingest_skill(skill.name, skill.steps, triggers="quixotic")
        engine.export("log", log)
        with Engine(config=WORDS) as other:
            other.ingest_fact("It shifts every position")
            other.import_file(log)
            assert other.find_skills("quixotic")[0].runs == skill.runs
        engine.forget(skill.id)
        engine.import_file(log)
        assert not engine.distill(runs(2)).skills and not engine.find_skills("quixotic refund")
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("m.db*"))
    assert not [word for word in (b"quixotic", b"kettle", b"zanzibar", b"refund") if word in stored]


def test_code_in_a_skill_is_tied_to_the_project_and_marked(tmp_path):
    code = "```python\nfrom shop.tax import vat\n\ndef gross(net):\n    return net + vat(net)\n```"
    tidied = code.replace("net", "price").replace("    return", "    # Add it.\n    return")
    with project(tmp_path, SHOP) as engine:
        engine.update()
        first = engine.ingest_skill("Gross price", [code])
        assert [str(tie) for tie in first.about] == ["shop/tax.py::vat"]
        assert engine.ingest_skill("With tax", [tidied]).id == first.id
        assert engine.ingest_skill("Net price", [code.replace("+", "-")]).id != first.id
        assert 'the symbol "vat"' in engine.find_skills("vat")[0].why
        assert "Gross price" in engine.build_context(focus="vat").text

        write(tmp_path, {"shop/tax.py": "def vat(amount):\n    return 0\n"})
        engine.update()
        assert engine.find_skills("with tax")[0].about[0].state == "changed"
        assert "(written for older code)] Gross" in engine.build_context("gross price").text
        assert not engine.confirm(first.id).about[0].is_stale


@pytest.mark.parametrize("seed", range(5))
def test_a_reopened_and_an_imported_store_answer_as_the_first(tmp_path, seed):
    chance, words = random.Random(seed), ["build", "ship", "test", "lint", "seed"]
    with Engine(tmp_path / "m.db", config=WORDS) as engine, Engine(config=WORDS) as other:
        for _ in range(40):
            name, step, trigger = chance.choices(words, k=3)
            skill = engine.ingest_skill(name, [step], triggers=trigger).id
            report(engine, skill, chance.choices("+-", k=2))
            chance.choice([engine.retract, engine.forget, *[engine.get] * 6])(skill)
            engine.find_skills(name)
        engine.export("log", tmp_path / "log")
        other.import_file(tmp_path / "log")
        with Engine(tmp_path / "m.db", config=WORDS) as reopened:
            for task in (None, *words):
                assert engine.find_skills(task) == reopened.find_skills(task)
                assert engine.find_skills(task) == other.find_skills(task)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda engine: engine.ingest_skill("a", []), "at least one step"),
        (lambda engine: engine.ingest_skill("a", [1]), "must be a string"),
        (lambda engine: engine.ingest_skill(" ", ["b"]), "name is empty"),
        (lambda engine: engine.ingest_skill("a", ["b"] * 201), "the limit is 200"),
        (lambda engine: engine.ingest_fact("a", "skill"), "kind must be one of"),
        (lambda engine: engine.report_outcome("m1", True), "Only a skill has outcomes"),
        (lambda engine: engine.report_outcome("nothing", True), "no skill named"),
        (lambda engine: engine.report_outcome("m1", "false"), "True or False"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(engine, call, said):
    engine.ingest_fact("A fact")
    with pytest.raises(EngrainError, match=said):
        call(engine)
    assert engine.frontier == 1


def test_a_secret_is_taken_out_of_every_part(engine):
    token = "ghp_" + "a1B2" * 9
    written = engine.ingest_skill("Log in", [f"Use {token}"], triggers=token, description=token)
    assert written.redacted and token not in repr(engine.find_skills())


def test_the_command_line_adds_finds_reports_exports_and_imports(tmp_path):
    def run(*arguments, store="a.db"):
        done = cli(*arguments, "--store", store, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("skills", "add", "Release", *RELEASE, "--triggers", "ship it") == "Remembered m1.\n"
    assert "worked once" in run("skills", "report", "m1", "success")
    assert run("skills", "export", "out") == "Wrote 1 skill to out.\n"
    assert run("skills", "import", "out", store="b.db").startswith("Imported 1 skill.\n")
    assert "m1  Release\n| 1. Tag the commit\n" in run("skills", "find", "ship it", store="b.db")
    with Engine(tmp_path / "a.db", config=WORDS) as engine:
        assert engine.import_file(tmp_path / "out").known == 1


def test_a_first_success_with_other_steps_keeps_the_failures(engine):
    def run(name, *calls):
        refund = {"tool": "refund_order", "arguments": {"id": "ORD-991"}, "result": "ok"}
        events = [{"type": "call", **call} for call in (*calls, refund)]
        events = [{"type": "request", "text": "Refund it"}, *events]
        return [{"run": name, **e} for e in (*events, {"type": "outcome", "success": bool(calls)})]

    engine.distill([event for n in range(5) for event in run(f"f{n}")])
    look = {"tool": "get_order", "arguments": {"q": "abc1"}, "result": {"id": "ORD-991"}}
    [skill] = engine.distill(run("s", look)).skills
    assert (len(skill.steps), skill.successes, skill.failures) == (2, 1, 5)


def test_a_wider_audience_inherits_nothing(engine):
    engine.ingest_skill("Deploy", "Ship it", description="secret", triggers="hush", audience="ops")
    engine.ingest_skill("Deploy", "Ask ops")
    [skill] = engine.acting_as("agent").find_skills("deploy")
    assert "secret" not in str(skill) and "hush" not in str(skill)


def test_a_skill_file_that_is_put_back_is_imported_again(engine, tmp_path):
    (file := tmp_path / "x" / "SKILL.md").parent.mkdir()
    for step, added in (("safe", 1), ("risky", 1), ("safe", 1), ("safe", 0)):
        file.write_text(f"---\nname: x\ndescription: d\n---\n1. {step}\n")
        assert engine.import_file(file).added == added
        assert engine.find_skills()[0].steps == (step,)
