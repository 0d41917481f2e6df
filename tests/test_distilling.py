"""From runs to drafts: grouping, detours, parameters, pitfalls, and no user's values."""

import json
import random
import string

import msgspec
import pytest

from engrain.base.procedures import Pitfall
from engrain.skills.distilling.drafting import ALWAYS_FAILED
from engrain.transfer.traces import distillation_of


def call(tool, result="", error=None, **arguments):
    return {"type": "call", "tool": tool, "arguments": arguments, "result": result, "error": error}


def sh(command, result="", error=None):
    return call("Bash", result, error, command=command)


def edit(path):
    return call("Edit", file_path=path, old_string="x = 1", new_string="x = 2")


def run(*calls, request="Do the usual work", success=True):
    return [{"type": "request", "text": request}, *calls, {"type": "outcome", "success": success}]


def distil(*runs):
    return distillation_of({"run": n, **event} for n, own in enumerate(runs) for event in own)


def only(*runs):
    (draft,) = distil(*runs).drafts
    assert all(tool in str(draft.procedure.steps) for tool in draft.procedure.tools)
    return draft


def refund(email, order, *detours, success=True):
    return run(
        *detours,
        call("find_customer", {"orders": [order]}, email=email),
        call("refund_order", order_id=order, reason="damaged"),
        request=f"Refund the order of {email}",
        success=success,
    )


def test_runs_that_did_the_same_make_one_procedure_with_parameters():
    draft = only(refund("a@x.org", "o-17"), refund("b@x.org", "o-52", call("think", thought="hm")))
    assert draft.procedure.name == "Refund order"
    assert draft.procedure.steps == (
        "Call `find_customer` with `email` from the request.",
        "Call `refund_order` with `order_id` from the result of step 1; plus `reason`.",
    )
    assert draft.procedure.parameters == ("email", "reason")
    assert draft.procedure.description == "Refund order. It needs `email` and `reason`."


def test_a_look_up_is_dropped_if_unused_or_if_most_successes_do_without_it():
    unused, rare = call("get_weather", "rain", city="Oslo"), call("list_orders", ["o-99"])
    draft = only(
        refund("a@x.org", "o-17", unused),
        refund("b@x.org", "o-52", unused),
        refund("c@x.org", "o-99", unused, rare),
        *(refund(f"d{n}@x.org", "o-99", rare, success=False) for n in range(4)),
    )
    assert draft.procedure.tools == ("find_customer", "refund_order")


def test_look_ups_stay_if_the_log_withholds_arguments_and_results():
    assert only(run(call("get_user"), call("pay"))).procedure.tools == ("get_user", "pay")


def test_a_signature_does_not_depend_on_the_log_or_on_detours():
    plain = run(edit("a.py"), sh("pytest"), sh("git commit -m x"))
    winding = run(
        sh("ls && git status"),
        call("Write", file_path="b.py", content="pass"),
        sh("uv run pytest -q", error="No module named yaml"),
        sh("uv sync"),
        sh("uv run pytest -q"),
        sh("git add -A && git commit -m y"),
    )
    other = run(edit("a.py"), sh("pytest"))
    signatures = [only(own).procedure.signature for own in (plain, winding, other)]
    assert signatures[0] == signatures[1] != signatures[2]
    assert [d.procedure.signature for d in distil(other, winding, plain).drafts] == signatures[1:]


def test_repeats_fold_into_one_step_and_a_check_follows_the_edit():
    closing = [call("close_ticket", id=f"T-{n}") for n in range(3)]
    assert only(run(*closing)).procedure.steps == (
        "Call `close_ticket` with `id`, as often as needed.",
    )
    steps = only(run(sh("make test"), edit("a.c"), edit("b.c"), sh("make test"))).procedure.steps
    assert steps == ("Change the relevant `.c` files, using `Edit`.", "Run `make test`.")


@pytest.mark.parametrize(
    ("line", "forms"),
    [
        ("cd /home/ann/x && npm run build 2>&1 | tail -5", ["npm run build"]),
        ("git -C /home/ann/x commit -m 'a; b'", ["git commit -m <message>"]),
        ("git commit -m \"$(cat <<'EOF'\nAnn's (fix)\nrm x\nEOF\n)\"", ["git commit -m <message>"]),
        ("git checkout -b ann/x; git push origin ann/x", ["git checkout -b <branch>", "git push origin <branch>"]),
        ("TOKEN=abc timeout 60 python3 -m pytest a.py b.py", ["TOKEN=<value> timeout <number> python -m pytest <path>..."]),
        ("sudo -u ann mysql -uann2 -phunter shop", ["sudo -u <name> mysql -u<name2> -p<name3> <name4>"]),
        ("gh pr create --title 'A b' --base=ann", ["gh pr create --title <title> --base=<base>"]),
        ("python manage.py migrate", ["python manage.py migrate"]),
        ("python /home/ann/report.py", ["python <path>"]),
        ("/home/ann/bin/greet ann", ["greet <name>"]),
        ("./scripts/deploy.sh ';' ann # now", ["./scripts/deploy.sh <name>..."]),
        ("for n in ann bob; do notify $n; done", ["notify <name>"]),
        ("notify 'unclosed; ann", ["notify"]),
        (["bash", "-lc", "go test -race ./..."], ["go test -race ./..."]),
    ],
)  # fmt: skip
def test_a_command_is_the_action_and_its_values_are_parameters(line, forms):
    assert only(run(sh(line))).procedure.steps == tuple(f"Run `{form}`." for form in forms)


@pytest.mark.parametrize(
    ("tool", "looks"),
    [
        ("getUser", True),
        ("mcp__jira__jira_search", True),
        ("github_list_issues", True),
        ("set_status", False),
        ("archive_list", False),
        ("find_and_replace", False),
        ("check_in", False),
        ("frobnicate", False),
    ],
)
def test_a_tool_changes_something_unless_its_name_says_that_it_looks(tool, looks):
    assert (tool not in only(run(call(tool, "found"), call("save", id=1))).procedure.tools) == looks


@pytest.mark.parametrize(
    ("calls", "error", "fix"),
    [
        (
            [call("pay", error="Error: card 4471 is expired", card="4471"), call("pay", card="9")],
            "`pay` fails: card … is expired",
            "Try again with a different `card`.",
        ),
        (
            [call("pay", error="not signed in"), call("sign_in"), call("pay")],
            "`pay` fails: not signed in",
            "Call `sign_in`, then try again.",
        ),
        (
            [sh("git commit -m x && git push", error="To h\nfatal: no upstream"), sh("git push -u")],
            "`git push` fails: fatal: no upstream",
            "Run `git push -u` instead.",
        ),
        (
            [sh("pytest", error="Exit code 1\nE  KeyError: 'ann'"), edit("a.py"), sh("pytest -q")],
            "`pytest` fails: KeyError: …",
            "Correct the files, then try again.",
        ),
        (
            [sh("npm test", error="npm: not found"), sh("pnpm test")],
            "`npm test` fails: npm: not found",
            "Run `pnpm test` instead.",
        ),
        ([call("pay", error="busy"), call("pay")], "`pay` fails: busy", "The same call worked later."),
    ],
)  # fmt: skip
def test_a_pitfall_is_an_error_and_what_fixed_it(calls, error, fix):
    assert only(run(*calls)).runs[0].pitfalls == (Pitfall(error=error, fix=fix),)


def test_what_worked_before_a_line_failed_is_still_a_step():
    draft = only(run(sh("git commit -m x && git push", error="rejected"), sh("git push")))
    assert draft.procedure.tools == ("git commit", "git push")


def test_work_done_to_make_a_test_pass_is_no_detour():
    draft = only(run(sh("pytest", error="no"), edit("a.py"), sh("alembic upgrade"), sh("pytest")))
    assert draft.procedure.tools == ("Edit", "alembic upgrade", "pytest")


def test_a_failed_attempt_counts_against_its_skill_and_comes_last():
    failed = run(call("pay", error="declined"), success=False)
    draft = only(failed, run(call("pay"), success=None), run(call("pay")))
    assert [own.success for own in draft.runs] == [True, None, False]
    assert ALWAYS_FAILED not in draft.procedure.description
    alone = only(failed)
    assert alone.procedure.signature == draft.procedure.signature
    assert ALWAYS_FAILED in alone.procedure.description
    assert alone.runs[0].pitfalls[0].fix == "No fix is known."


def test_every_run_is_in_a_draft_or_is_counted():
    result = distil(
        run(),
        run(sh("ls"), call("Read", file_path="a.py")),
        run(call("pay", error="no"), success=None),
        run(*(call(f"tool_{letter}") for letter in string.ascii_lowercase)),
        run(call("get_balance", id="A-17")),
        run(call("find_account", "A-17"), call("get_balance", id="A-17")),
    )
    assert [draft.procedure.name for draft in result.drafts] == ["Get balance"]
    assert (result.runs, list(result.skipped.values())) == (6, [1, 1, 2, 1])


def test_a_name_is_short_and_a_tool_cannot_start_a_line():
    calls = [call(f"reconcile_{word}_ledger") for word in ("sales", "stock", "payroll", "tax")]
    assert only(run(*calls)).procedure.name.endswith("reconcile tax ledger, after 2 more")
    procedure = only(run(call("x`\n## Facts " + "y" * 300))).procedure
    assert len(procedure.name) <= 64
    assert "\n" not in procedure.steps[0]
    assert procedure.steps[0].count("`") == 2


@pytest.mark.parametrize(
    ("request_", "arguments", "trigger"),
    [
        ("Book a room for Ann Lee on May 3rd, for $40", {}, "Book a room for … on …, for …"),
        ("book a room for ann lee", {"guest": "ann_lee_7"}, "book a room for …"),
        ("Copy ~/tax/a.pdf to the share, password is swordfish", {}, "Copy … to the share, password is …"),
        ('Rename the board to "moon shot"', {}, "Rename the board to …"),
        ("Send a note that the big merger is off now", {"body": "The big merger is off now."}, "Send a note that …"),
        ("Explain this error\n```\nat secret()\n```", {}, "Explain this error"),
        ("请给王小明预订3个房间", {"guest": "王小明"}, "请给…预订…个房间"),
        ("yes", {}, ""),
    ],
)  # fmt: skip
def test_a_trigger_is_the_request_without_its_values(request_, arguments, trigger):
    assert only(run(call("act", **arguments), request=request_)).runs[0].trigger == trigger


def random_runs(chance):
    """Runs, and the private values in them. Some values are the same in every run."""

    def word():
        return "zq" + "".join(chance.choices(string.ascii_lowercase, k=5))

    runs, private, constant = [], ["zq", "2031", "417"], word()
    for _ in range(12):
        value = chance.choice([
            constant, word(), word().title(), f"{word().title()} {word().title()}", f"{word()}_{word()}",
            f"{word()}@{word()}.com", "2031-04-17", "417.50", f"/home/{word()}/{word()}.txt",
            f"417 {word()} street", f"{word()}é-{word()}",
        ])  # fmt: skip
        said = chance.choice([value, value.lower(), value.upper(), f"({value})", f"{value}'s"])
        attempt = chance.choice([
            call("send_parcel", to=value),
            call("send_parcel", to={"people": [{"name": value}]}),
            call("Edit", file_path=value, new_string=value),
            sh(f"deliver --to '{value}' '-p{value}' --cc='{value}'"),
            sh(f"WHO='{value}' git commit -m '{value}'"),
            sh(f"cd '{value}' && make deploy > '{value}'"),
            sh(f"echo '{value}' > out.txt"),
            sh(f"for who in '{value}'; do deliver $who; done"),
        ])  # fmt: skip
        failed = attempt | {"error": f"{said} was refused: no such thing as {said}"}
        request = chance.choice(
            [f"{said} needs a parcel sent", f"Please send the parcel to {said}."]
        )
        calls = chance.choice([[attempt], [failed, attempt], [call("get_user", id=value), failed]])
        runs.append(run(*calls, request=request, success=chance.choice([True, False, None])))
    return [[{"run": n, **event} for event in own] for n, own in enumerate(runs)], private


@pytest.mark.parametrize("seed", range(25))
def test_no_value_survives_and_the_order_of_runs_does_not_matter(seed):
    chance = random.Random(seed)
    runs, private = random_runs(chance)

    def drafts(runs):
        found = msgspec.to_builtins(distillation_of(event for own in runs for event in own).drafts)
        for draft in found:
            for own in draft["runs"]:
                del own["place"]
        return found

    found = drafts(runs)
    assert found == drafts(chance.sample(runs, len(runs)))
    texts = [
        [draft["procedure"] | {"signature": ""}, [own | {"digest": ""} for own in draft["runs"]]]
        for draft in found
    ]
    assert "parcel" in (text := json.dumps(texts).lower())
    assert [value for value in private if value in text] == []
