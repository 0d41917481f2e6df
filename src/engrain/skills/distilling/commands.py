"""A simple command as an action, such as `git commit`, and a form that holds none of its values."""

from __future__ import annotations

import re
from typing import NamedTuple

from engrain.skills.distilling import conventions

_MAX_WORDS = 40
_FILE = re.compile(r"\.[A-Za-z]{1,4}$")
_KEYWORDS = frozenset({"for", "select", "function", "done", "fi", "esac"})
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w{0,60})=(.*)", re.S)
_PROGRAM = re.compile(r"[A-Za-z][\w.+-]{0,40}", re.ASCII)
_VERSIONED = re.compile(r"(python|pip)[\d.]*")
_SCRIPT = re.compile(r"(?:\./)?(?:[a-z_-]{1,30}/){0,2}[a-z_-]{1,40}(?:\.[a-z]{1,4})?")
_SUBCOMMAND = re.compile(r"[a-z][A-Za-z:_-]{0,30}|s3|ec2|(?:test:)?e2e")
_OPTION = re.compile(r"--[a-z][a-z-]{0,40}|-[A-Za-z]{1,3}|--?")
_WORD_OPTION = re.compile(r"-[a-z][a-z-]{0,20}")
_BARE_OPTIONS = frozenset({"--no-pager", "--quiet", "--silent", "--yes", "-q", "-s", "-y"})
_SHAPES = {
    "text": re.compile(r".*\s", re.S),
    "url": re.compile(r"\w+://|\w+@[\w.-]+:"),
    "version": re.compile(r"v?\d+(?:\.\d+)+\S*$"),
    "number": re.compile(r"\d+$"),
    "path": re.compile(r".*[/\\]|.*\.[A-Za-z]\w{0,4}(?:::.*)?$"),
}


class Command(NamedTuple):
    action: str
    form: str
    """The action with its options, and a `<name>` for each value."""
    values: dict[str, tuple[str, ...]]


def command_of(words: tuple[str, ...]) -> Command | None:
    """None if it runs no program that can be named."""
    form, rest = _Form(), list(words)
    _unwrap(rest, form)
    if not rest or rest[0] in _KEYWORDS or not (action := _action(rest)):
        return None
    form.action = action
    form.words.append(action)
    for word in rest[:_MAX_WORDS]:
        form.add(word)
    values = {name: tuple(own) for name, own in form.values.items()}
    return Command(action, " ".join(form.words), values)


class _Form:
    def __init__(self) -> None:
        self.action = ""
        self.words: list[str] = []
        self.values: dict[str, list[str]] = {}

    def add(self, word: str) -> None:
        option, equals, value = word.partition("=")
        word_options = self.action.partition(" ")[0] in conventions.WORD_OPTIONS
        if _OPTION.fullmatch(option) or (word_options and _WORD_OPTION.fullmatch(option)):
            self.words.append(f"{option}={self.slot(value, option)}" if equals else option)
        elif word[:1] == "-" and word[1:2].isalpha():
            self.words.append(word[:2] + self.slot(word[2:], word[:2]))
        elif word in conventions.OPERANDS or word.lower() in conventions.PROJECT_FILES:
            self.words.append(word)
        elif (last := "".join(self.words[-1:])).rstrip(".") == f"<{(name := self._name(word))}>":
            self.words[-1] = f"<{name}>..."
            self.values[name].append(word)
        else:
            self.words.append(self.slot(word, last))

    def slot(self, value: str, after: str = "", name: str = "") -> str:
        """A placeholder that no other value of the command has."""
        if after in ("-m", "-am") and " " in value:
            name = "message"
        elif after[:2] == "--" and after[2:].isalpha() and after not in conventions.SWITCHES:
            name = after[2:]
        stem = name = name or self._name(value)
        if name in self.values:
            name += str(1 + sum(own.rstrip("0123456789") == stem for own in self.values))
        self.values[name] = [value]
        return f"<{name}>"

    def _name(self, value: str) -> str:
        shape = next((name for name, shape in _SHAPES.items() if shape.match(value)), "name")
        is_file = _FILE.search(value)
        if shape in ("name", "path") and not is_file:
            return conventions.OPERAND_NAMES.get(self.action, shape)
        return shape


def _name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    return found[1] if (found := _VERSIONED.fullmatch(name)) else name


def _unwrap(rest: list[str], form: _Form) -> None:
    """Move past variables and the likes of `sudo` and `uv run`."""
    while len(rest) > 1 and len(form.words) < _MAX_WORDS:
        if found := _ASSIGNMENT.fullmatch(rest[0]):
            form.words.append(f"{found[1]}={form.slot(found[2], name='value')}")
            del rest[0]
        elif (pair := f"{_name(rest[0])} {rest[1]}") in conventions.WRAPPERS and rest[2:]:
            form.words.append(pair)
            del rest[:2]
        elif rest[0] in conventions.WRAPPERS:
            form.words.append(rest.pop(0))
        elif form.words and (rest[0].startswith("-") or rest[0][:1].isdigit()):
            for word in _option(rest):
                form.add(word)
        else:
            return


def _option(rest: list[str]) -> list[str]:
    """Take an option, and the next word if that may be its value."""
    alone = rest[0] in _BARE_OPTIONS or "=" in rest[0] or rest[0][0] != "-" or len(rest) < 3
    count = 1 if alone or rest[1].startswith("-") or rest[1] in conventions.CHECKS else 2
    taken, rest[:count] = rest[:count], []
    return taken


def _action(rest: list[str]) -> str:
    first = rest.pop(0)
    name = "source" if first == "." else _name(first)
    if not _PROGRAM.fullmatch(name) or _ASSIGNMENT.fullmatch(first):
        return ""
    is_known = name in conventions.INTERPRETERS or name in conventions.CHECKS
    action = first if not is_known and "/" in first and _SCRIPT.fullmatch(first) else name
    if name in conventions.INTERPRETERS and rest and _SCRIPT.fullmatch(rest[0]):
        if rest[0].startswith("-"):
            return action
        name = _name(rest[0])
        action += f" {rest.pop(0)}"
    if name not in conventions.WITH_SUBCOMMANDS:
        return action
    while len(rest) > 1 and rest[0].startswith("-"):  # as in `git -C folder commit`
        _option(rest)
    if rest and _SUBCOMMAND.fullmatch(rest[0]):
        action += f" {rest.pop(0)}"
        grouped = not conventions.COMMAND_GROUPS.isdisjoint((name, action))
        if grouped and rest and _SUBCOMMAND.fullmatch(rest[0]):
            action += f" {rest.pop(0)}"
    return action
