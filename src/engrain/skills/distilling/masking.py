"""Taking a user's values out of a request or an error.

A word stays only if it is plain: letters alone, no proper noun, and in none of the run's values.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from engrain.search.terms import FUNCTION_WORDS
from engrain.skills.distilling import conventions
from engrain.skills.distilling.courses import Course
from engrain.skills.distilling.moves import shell_line
from engrain.skills.distilling.shell import Simple, simple_commands

GAP = "…"
NAME_WORDS = 4
"""A value of up to this many words is masked word by word, and a longer one as a phrase.
More protects long addresses, and strips a request of the words that it shares with prose."""
LONGEST_WORD = 20
"""A longer run of letters is more often a key than a word."""
_LONGEST_VALUE = 500

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|[^\s{_UNSPACED}]+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_EDGES = re.compile(r"([(\[*]*)(.*?)((?:'s)?[)\]*.,;:!?]*)")
_LETTERS = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'(?!\w)|`[^`]*`|\u201c[^\u201d]*\u201d)""")
_SECRET = re.compile(
    r"\b((?:pass(?:word|phrase|code|wd)|secret|token|key|pin)(?: is | to |\s?[:=]\s?)"
    r"|password )\S+",
    re.IGNORECASE,
)
_GAPS = re.compile(rf"{GAP}(?:[\s,]*{GAP})+")
_PROPER_VALUE = re.compile(r':\s?"((?:[A-Z][^\W\d_]+ ?){1,4})"')
_ERROR_NAME = re.compile(r"[A-Z][A-Za-z]*(?:Error|Exception)|E[A-Z]{4,12}|ERR(?:OR)?|FAIL(?:ED)?")
_PROSE_ARGUMENTS = frozenset({"description", "message", "thought", "activeForm"})
_COMMANDS = ("command", "cmd")
_DATES_AND_AMOUNTS = """
    january february april june july august september october november december monday tuesday
    wednesday thursday friday saturday sunday two three four five six seven eight nine ten eleven
    twelve fifteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
"""
_ALWAYS = frozenset(_DATES_AND_AMOUNTS.split())


class Mask:
    def __init__(self, course: Course) -> None:
        moves = (*course.moves, *(mishap.failure for mishap in course.mishaps))
        self._actions = {move.action for move in moves}
        self._known = {word for action in self._actions for word in conventions.words_of(action)}
        self._words: set[str] = set()
        self._phrases: set[str] = set()
        for call in course.run.calls:
            if not call.failed:  # a name that the user typed in lower case may show here
                self._note(set(_PROPER_VALUE.findall(call.result)), is_prose=False)
            for name, values in call.arguments.items():
                self._note(values, is_prose=name in _PROSE_ARGUMENTS or name in _COMMANDS)
            for simple in simple_commands(shell_line(call)):
                self._note_command(simple)

    def _note_command(self, simple: Simple) -> None:
        """Every word, for a value may also stand where no step shows it, as after `cd`."""
        for before, word in pairwise(("", *simple.words, simple.output)):
            if word.startswith("--"):
                word = word.partition("=")[2]
            elif word.startswith("-"):
                word = word[2:]
            if word not in conventions.OPERANDS:
                self._note([word], is_prose=before in ("-m", "-am", "--message"))

    def _note(self, values: Iterable[str], *, is_prose: bool) -> None:
        for value in values:
            if len(value) > _LONGEST_VALUE or value in ("true", "false"):
                continue
            words = (value := _folded(value)).split()
            is_phrase = len(words) > 1 or (not value.isascii() and _HAS_UNSPACED.search(value))
            if is_phrase and not conventions.COMMON_WORDS.issuperset(_LETTERS.findall(value)):
                self._phrases.add(" ".join(words).rstrip(".!?"))
            if len(words) <= (1 if is_prose else NAME_WORDS):
                self._words.update(_LETTERS.findall(value))

    def __call__(self, text: str, *, is_error: bool = False) -> str:
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("...", GAP)
        text = " ".join(text.split())
        folded = text.lower()
        present = [own for own in self._phrases if own and own in folded]
        for phrase in sorted(set(present) - self._actions, key=lambda own: (-len(own), own)):
            text = re.sub(re.escape(phrase), GAP, text, flags=re.IGNORECASE)
        text = _QUOTED.sub(
            lambda found: found[0][1:-1] if self._names(found[0][1:-1]) else GAP, text
        )
        opens = True

        def masked(token: re.Match[str]) -> str:
            nonlocal opens
            if token[1]:
                return _DIGITS.sub(GAP, token[1])
            before, word, after = (_EDGES.fullmatch(token[0]) or token).groups()
            stays = self._is_plain(word, opens) or (is_error and _ERROR_NAME.fullmatch(word))
            is_title = word.lower() in ("mr", "mrs", "ms", "dr", "st")
            opens = after.endswith((".", "!", "?", ":" if is_error else ".")) and not is_title
            return f"{before}{word if stays else GAP}{after}"

        return _GAPS.sub(GAP, _TOKEN.sub(masked, _SECRET.sub(rf"\1{GAP}", text)))

    def _names(self, text: str) -> bool:
        return text in self._actions or text.lower() in conventions.PROJECT_FILES

    def _is_plain(self, word: str, opens: bool) -> bool:
        lower = word.lower()
        if (
            word in ("", "-", "->", "&", "I")
            or lower in conventions.COMMON_WORDS
            or self._names(word)
        ):
            return True
        bare = word.replace("-", "").replace("'", "")
        if not (bare.isalpha() or all(unicodedata.category(own)[0] in "LM" for own in bare)):
            return False
        parts = _LETTERS.findall(lower)
        if any(len(part) > LONGEST_WORD or part in _ALWAYS for part in parts):
            return False
        if word != lower and not (word[1:] == lower[1:] and (opens or word.startswith("I'"))):
            return False
        return all(
            part not in self._words or part in FUNCTION_WORDS or part in self._known
            for part in parts
        )


def _folded(value: str) -> str:
    if value.isascii():
        return value.lower()
    return unicodedata.normalize("NFKC", value).replace("\u2019", "'").lower()
