"""Measure recall on your own history: python benchmarks/recall.py REPO

An old commit, the base, is indexed in a temporary folder. Each later commit is a task: its message
is the query, and the functions that it changed should be in the context. Recall is the share of
them that is there, as a mean over the tasks. The repository is only read, and no embedder is used.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev

from mining.history import History
from mining.miner import mine
from mining.tasks import Task, read_tasks, write_tasks
from scoring import Method, Outcome, Outcomes, score

from engrain.base.errors import EngrainError
from engrain.base.text import counted, one_line
from engrain.code import settings
from engrain.code.checkout import Checkout
from engrain.code.discovery import discover

DEFAULT = Method("adaptive gather, knapsack")
RIVALS = (
    Method("greedy packing", packing="greedy"),
    Method("fixed gather, depth 2", gather="fixed", depth=2),
    Method("fixed gather, depth 3", gather="fixed", depth=3),
    Method("words alone, depth 0", depth=0),
)
FEW_TASKS = 30


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _arguments(argv)
    try:
        _measure(arguments)
    except EngrainError as error:
        _wipe_progress()
        raise SystemExit(str(error)) from None
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        raise SystemExit(1) from None
    except OSError as error:
        _wipe_progress()
        raise SystemExit(f"{error}. Check the path, its permissions and the free space.") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "folders",
        nargs="+",
        type=Path,
        metavar="REPO",
        help="a checkout or a folder in one; several are pooled",
    )
    add(
        "--base",
        metavar="REF",
        help="the commit to index (default: enough for 100 tasks, but at most half way back)",
    )
    add(
        "--budgets",
        nargs="+",
        type=int,
        default=[2000, 4000, 8000],
        metavar="TOKENS",
        help="default: 2000 4000 8000",
    )
    add(
        "--anchored",
        action="store_true",
        help="give the first changed function as the focus, free of charge, and seek the others",
    )
    add(
        "--compare",
        action="store_true",
        help="compare the ways to gather and to pack, on the same tasks",
    )
    add("--save", type=Path, metavar="FILE", help="write the mined tasks there, as JSON lines")
    add(
        "--tasks",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE",
        help="score these instead of mining: one for each REPO, which may be a plain folder",
    )
    arguments = parser.parse_args(argv)
    if arguments.tasks and len(arguments.tasks) != len(arguments.folders):
        parser.error("give one file of --tasks for each folder, in the same order")
    if arguments.base is not None or arguments.save:
        if arguments.tasks:
            parser.error("--base and --save are for mining, so leave them out with --tasks")
        if len(arguments.folders) > 1:
            parser.error("--base and --save are for one repository, so run each by itself")
    if min(arguments.budgets) < 1:
        parser.error("--budgets are numbers of tokens, such as 4000")
    if arguments.save and (arguments.save.is_dir() or not arguments.save.parent.is_dir()):
        parser.error(f"--save needs a file in a folder that exists, and {arguments.save} is not")
    return arguments


def _measure(arguments: argparse.Namespace) -> None:
    budgets = sorted(set(arguments.budgets))
    methods = (DEFAULT, *RIVALS) if arguments.compare else (DEFAULT,)
    checkouts = [Checkout(folder) for folder in arguments.folders]
    saved = [read_tasks(path) for path in arguments.tasks or ()]  # all input fails early
    results: list[tuple[str, Outcomes]] = []
    for number, checkout in enumerate(checkouts):
        name = one_line(checkout.root.name)
        with tempfile.TemporaryDirectory() as scratch:
            if saved:
                root, tasks = _base_of(saved[number], checkout, Path(scratch)), saved[number]
            else:
                root, tasks = _mined(checkout, arguments.base, Path(scratch))
            if arguments.save:
                write_tasks(arguments.save, tasks)
            if arguments.anchored:
                tasks = [task for task in tasks if len(task.gold) > 1]
            if not tasks:
                raise EngrainError(
                    f"No task of {name} changed two functions, so none can be anchored. "
                    "Leave out --anchored, or mine from an earlier --base."
                )
            outcomes = score(root, tasks, budgets, methods, arguments.anchored, _progress)
        results.append((name, outcomes))
    _wipe_progress()
    pooled = {key: [own for _, each in results for own in each[key]] for key in results[0][1]}
    _print_table(list(_recall_rows(results + [("All", pooled)] * (len(results) > 1), budgets)))
    if arguments.compare:
        _print_table(list(_comparison_rows(pooled)))
    print("Recall is in percent, ± one standard error.")
    if arguments.anchored:
        print("Only tasks with several functions count, and the first is the focus.")
    if len(pooled[budgets[0], DEFAULT]) < FEW_TASKS:
        print(f"Fewer than {FEW_TASKS} tasks make these figures rough.")


def _mined(checkout: Checkout, ref: str | None, scratch: Path) -> tuple[Path, list[Task]]:
    history = History(checkout)
    mined = mine(history, ref, scratch, _progress)
    _wipe_progress()
    commits = counted(len(mined.tasks) + mined.passed_over.total(), "commit")
    print(
        f"{one_line(checkout.root.name)}: {counted(len(mined.tasks), 'task')} from {commits} after "
        f"{mined.base[:10]} ({history.date(mined.base)}, {counted(mined.files, 'source file')})."
        + " Passed over:"
        * bool(mined.passed_over)
    )
    for reason, count in mined.passed_over.most_common():
        print(f"{count:7,}  {reason}")
    print(flush=True)
    if not mined.tasks:
        fix = "Try another --base, or a folder with code in a language that Engrain reads."
        raise EngrainError(f"No commit makes a task. {history.advice(fix)}")
    return mined.root, mined.tasks


def _base_of(tasks: list[Task], checkout: Checkout, scratch: Path) -> Path:
    """A copy of what saved tasks are scored against: their base commit, or else the folder."""
    if tasks[0].base and checkout.repository:
        history = History(checkout)
        if not (base := history.find(tasks[0].base)):
            raise EngrainError(
                f"{checkout.root} lacks the tasks' base, {one_line(tasks[0].base[:10])}. "
                + history.advice("Name the repository that they were mined from.")
            )
        history.export(base, scratch)
        return scratch
    listing = discover(checkout)
    for path in (*listing.sources, *listing.manifests, settings.FILE):
        if (checkout.root / path).exists():
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkout.root / path, scratch / path)
    return scratch


def _recall_rows(results: list[tuple[str, Outcomes]], budgets: list[int]) -> Iterator[list[str]]:
    yield ["Project", "Tasks", *(f"{budget:,} tokens" for budget in budgets)]
    for name, outcomes in results:
        recalls = [_recalls(outcomes[budget, DEFAULT]) for budget in budgets]
        yield [name, f"{len(recalls[0]):,}", *map(_estimate, recalls)]


def _comparison_rows(outcomes: Outcomes) -> Iterator[list[str]]:
    yield ["Method", "Budget", "Recall", "Paired difference", "Candidates", "Their tokens"]
    for (budget, method), own in outcomes.items():
        pairs = zip(_recalls(own), _recalls(outcomes[budget, DEFAULT]), strict=True)
        yield [
            method.label,
            f"{budget:,}",
            _estimate(_recalls(own)),
            "default" if method == DEFAULT else _estimate([a - b for a, b in pairs], sign="+"),
            f"{fmean(each.candidates for each in own):,.0f}",
            f"{fmean(each.candidate_tokens for each in own):,.0f}",
        ]


def _recalls(outcomes: list[Outcome]) -> list[float]:
    return [100 * outcome.recall for outcome in outcomes]


def _estimate(values: list[float], sign: str = "") -> str:
    error = f"{stdev(values) / len(values) ** 0.5:.1f}" if len(values) > 1 else "?"
    return f"{fmean(values):{sign}z.1f} ± {error}"


def _print_table(rows: list[list[str]]) -> None:
    """As Markdown that also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in (rows[0], ["-" * width for width in widths], *rows[1:]):
        cells = first.ljust(widths[0]), *map(str.rjust, others, widths[1:])
        print(f"| {' | '.join(cells)} |")
    print()


def _progress(stage: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{stage}: {done:,} of {total:,}", end="", file=sys.stderr, flush=True)


def _wipe_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
