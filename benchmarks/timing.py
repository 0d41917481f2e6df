"""Timing work, and printing it as a row beside what it is measured against."""

import shutil
import statistics
import time
from pathlib import Path

HEADING = "| Work | Time | Against | Its time | Ratio |\n| --- | --- | --- | --- | --- |"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median(work, inputs):
    return statistics.median(seconds(lambda x=x: work(x)) for x in inputs)


def report(work, ours, against, theirs):
    print(
        f"| {work} | {1000 * ours:,.2f} ms | {against} | {1000 * theirs:,.2f} ms "
        f"| {ours / theirs:.2f} |",
        flush=True,
    )


def report_sizes(what, ours, against, theirs):
    print(
        f"| {what} | {ours / 1e6:,.0f} MB | {against} | {theirs / 1e6:,.0f} MB "
        f"| {ours / theirs:.2f} |",
        flush=True,
    )


def copy_of(tree, scratch, name):
    skip = shutil.ignore_patterns(".engrain", ".codegraph", ".git")
    root = shutil.copytree(tree, Path(scratch, name), symlinks=True, ignore=skip)
    time.sleep(2)  # files this fresh are always read again
    return root
