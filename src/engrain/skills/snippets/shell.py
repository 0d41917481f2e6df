"""The commands of a shell snippet, and its words without their layout."""

from __future__ import annotations

import re

from engrain.skills.snippets.parts import Reading

# shlex drops the quotes that tell '$x' from "$x", and takes the # in a URL for a comment.
_TOKEN = re.compile(
    r"""(?P<comment>\#(?!!)[^\n]*) | (?P<joint>\\\n)
      | (?P<document>(?<!<)<<-?[ ]?['"]?(?P<end>[A-Za-z_]\w*+).*?(?:\n\t*(?P=end)$|\Z))
      | (?P<mark>\n | && | \|\| | ;; | [;|&()])
      | (?:'[^']*+' | "(?:\\.|[^"\\])*+" | \\[^\n] | [<>]& | &> | <(?!<) | [^\s;|&()<\\])++ | \S""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_COMMAND = re.compile(r"(?:[\w.~$/-]*/)?([A-Za-z_][\w.+-]*)")
_SETTING = re.compile(r"\w+=")
_LEADING = "! { do elif else env exec if nohup sudo then time until while xargs"
_STANDARD = """alias break case cat cd chmod continue cp cut done echo esac eval exit export false
    fi for function grep head local ls mkdir mv printf pwd read return rm set shift sleep sort
    source tail tee test touch tr trap true uniq unset wait wc"""
_BEFORE_A_COMMAND, _BUILTINS = frozenset(_LEADING.split()), frozenset(_STANDARD.split())


def read(script: str) -> Reading:
    """In a transcript, what follows no prompt is output: it counts, but holds no command."""
    is_transcript = script.lstrip().startswith("$ ")
    tokens: list[str] = []
    commands, is_first, is_prompted = [], not is_transcript, False
    for found in _TOKEN.finditer(script):
        word, opens_line = found[0], not tokens or tokens[-1] == "\n"
        is_continued = opens_line or tokens[-1] in ("&&", "||", "|")
        if found["comment"] or found["joint"] or (word == "\n" and is_continued):
            continue
        if is_transcript and opens_line and word == "$":
            is_first = is_prompted = True
            continue
        is_prompted &= word != "\n"
        tokens.append(word)
        if found["mark"]:
            is_first = word != ")" and (is_prompted or not is_transcript)
        elif is_first and word not in _BEFORE_A_COMMAND and not _SETTING.match(word):
            is_first = False
            if (command := _COMMAND.fullmatch(word)) and command[1] not in _BUILTINS:
                commands.append(command[1])
    return Reading(tokens[:-1] if tokens[-1:] == ["\n"] else tokens, commands, [])
