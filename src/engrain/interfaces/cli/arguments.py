"""The argument parser, made from the table of operations."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, NoReturn

import msgspec
from msgspec import inspect

from engrain.base.errors import EngrainError
from engrain.base.version import VERSION
from engrain.interfaces.cli.commands import COMMANDS
from engrain.service.operation import Operation, Workplace

_PLACE_OPTIONS = {
    "root": ("FOLDER", "the project (default: the enclosing checkout)"),
    "store": (
        "FILE",
        "the memory file, or the URL of a database or a server (default: the project's own)",
    ),
    "namespace": ("NAME", "a separate memory within the store (default: default)"),
}
_SETTINGS: dict[str, dict[str, Any]] = {
    "include": {
        "action": "append",
        "metavar": "NAME",
        "help": "read this namespace as well; repeat for more",
    },
    "at": {"metavar": "POINT", "help": "read memory as it was at this frontier or time"},
    "no_update": {"action": "store_true", "help": "use the code graph as it was last indexed"},
    "no_redact": {"action": "store_true", "help": "store secrets and card numbers as they are"},
}
_GROUPS = {
    "skills": "Add, find, list, import and export skills, and report how they went.",
    "tokens": "Make, list and revoke the tokens for `engrain serve`.",
    "enrich": "Have a model describe the documents and modules.",
}


class Command(NamedTuple):
    operation: Operation[Any]
    place: Workplace
    as_json: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise EngrainError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str], environment: Mapping[str, str] = os.environ) -> Command:
    parser = build_parser()
    first = arguments[0].partition("=")[0] if arguments else ""
    if first in (f"--{option}" for option in (*_PLACE_OPTIONS, "json")):
        raise EngrainError(f"{first} goes after the command's name. Move it there.")
    parsed, strays = parser.parse_known_args(arguments)
    given = vars(parsed)
    name = " ".join(filter(None, [given.pop("command"), given.pop("word", None)])) or None
    if strays:
        raise EngrainError(
            f"unrecognized arguments: {' '.join(strays)}.{_hint(strays[0], name)} "
            f"See `{' '.join(filter(None, ['engrain', name]))} --help`."
        )
    if name is None:
        parser.print_help()
        parser.exit()
    where = {}
    for option in _PLACE_OPTIONS:
        value = given.pop(option, environment.get(f"ENGRAIN_{option.upper()}") or None)
        if value is not None:
            where[option] = value
    where |= {setting: given.pop(setting) for setting in COMMANDS[name].uses if setting in given}
    as_json = given.pop("json", False)
    values = {key: value for key, value in given.items() if value is not None}
    return Command(msgspec.convert(values, COMMANDS[name]), Workplace(**where), as_json)


def _hint(stray: str, command: str | None) -> str:
    if not stray.startswith("-"):
        return " Put a text of several words in quotes."
    if command not in COMMANDS:
        return ""
    from difflib import get_close_matches

    operation = COMMANDS[command]
    names = {*operation.__struct_fields__, *operation.uses, *_PLACE_OPTIONS, "json"}
    known = [name.replace("_", "-") for name in sorted(names.difference(operation.positional))]
    near = get_close_matches(stray.partition("=")[0].lstrip("-"), known, 1, 0.75)
    return f" Did you mean --{near[0]}?" if near else ""


@cache
def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="engrain",
        description="Memory for AI agents: facts, conversations and code in one graph.",
        allow_abbrev=False,  # or adding an option could break someone's script
    )
    parser.add_argument("--version", action="version", version=f"engrain {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    groups = {"": commands}
    for name, operation in COMMANDS.items():
        group, _, word = name.rpartition(" ")
        if group not in groups:
            text = _GROUPS[group]
            holder = commands.add_parser(group, help=text, description=text, allow_abbrev=False)
            groups[group] = holder.add_subparsers(dest="word", metavar="ACTION", required=True)
        command = groups[group].add_parser(
            word,
            help=operation.__doc__,
            description=operation.__doc__,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
        )
        described = inspect.type_info(operation)
        assert isinstance(described, inspect.StructType)
        for field in described.fields:
            _add_argument(command, field, positional=field.encode_name in operation.positional)
        for setting in operation.uses:
            command.add_argument(f"--{setting.replace('_', '-')}", **_SETTINGS[setting])
        shared = command.add_argument_group("for every command")
        for option, (placeholder, text) in _PLACE_OPTIONS.items():
            text = f"{text}; or set ENGRAIN_{option.upper()}"
            shared.add_argument(f"--{option}", metavar=placeholder, help=text)
        shared.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _add_argument(
    command: argparse.ArgumentParser, field: inspect.Field, *, positional: bool
) -> None:
    assert isinstance(field.type, inspect.Metadata)
    kind, text = field.type.type, (field.type.extra_json_schema or {})["description"]
    if isinstance(kind, inspect.UnionType):  # with None
        kind = kind.types[0]
    if positional:
        optional: dict[str, Any] = {} if field.required else {"nargs": "?", "default": None}
        if isinstance(kind, inspect.VarTupleType):
            optional["nargs"] = "+" if field.required else "*"
        elif isinstance(kind, inspect.LiteralType):
            optional["choices"] = kind.values
        name = field.encode_name
        command.add_argument(name, metavar=name.upper(), help=text, **optional)
        return
    options: dict[str, Any] = {"metavar": (field.type.extra or {})["placeholder"]}
    if isinstance(kind, inspect.BoolType):
        options = {"action": "store_true"}
    elif isinstance(kind, inspect.VarTupleType):
        options["action"], text = "append", f"{text}; repeat for more"
    elif isinstance(kind, inspect.LiteralType):
        options["choices"] = kind.values
    elif isinstance(kind, inspect.IntType):
        options["type"] = int
    if field.default:
        text = f"{text} (default: {field.default})"
    flags = [f"--{field.name.replace('_', '-')}"]
    if len(field.name) == 1:
        flags.insert(0, f"-{field.name}")
    command.add_argument(*flags, help=text, **options)
