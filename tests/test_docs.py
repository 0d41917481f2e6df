"""The manual is true: its examples run, its links resolve, and it covers the command line."""

import argparse
import re
from pathlib import Path

import pytest

from engrain.interfaces.cli.arguments import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", read(page))


def examples():
    for page in PAGES:
        text = read(page)
        for block in FENCE.finditer(text):
            if block[1] == "python":
                above = text.count("\n", 0, block.start(2))  # so a traceback has the page's lines
                yield pytest.param(page, "\n" * above + block[2], id=f"{page.name}:{above}")


@pytest.mark.parametrize(("page", "source"), list(examples()))
def test_an_example_runs(page, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    exec(compile(source, str(page), "exec"), {"__name__": "__main__"})


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def commands_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                inner = {f"{name} {word}": own for word, own in commands_of(command)}
                yield from (inner or {name: command}).items()


PARSER = build_parser()
COMMANDS = dict(commands_of(PARSER))
REFERENCE = prose(ROOT / "docs" / "cli.md")
SECTIONS = dict(re.findall(r"^### ([\w ]+)\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL))


def options(parser):
    return {flag for action in parser._actions for flag in action.option_strings}


def test_the_reference_has_the_commands_and_options_that_exist():
    assert SECTIONS.keys() == COMMANDS.keys()
    assert set(OPTION.findall(REFERENCE)) == options(PARSER).union(*map(options, COMMANDS.values()))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_and_its_section_names_its_options(name):
    command = COMMANDS[name]
    assert command.description
    assert [action.dest for action in command._actions if not action.help] == []
    universal = set.intersection(*map(options, COMMANDS.values()))
    assert options(command) - universal <= set(OPTION.findall(SECTIONS[name]))
