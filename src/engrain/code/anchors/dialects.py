"""The little that must be known of a language to tell its layout from its logic."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

COMMA, ASSIGNMENT, UNKNOWN, PREFIX, POSTFIX, ATOM = 1, 2, 3, 30, 40, 50
"""How tightly things bind. Each dialect's binary operators lie between UNKNOWN and PREFIX."""

_ASSIGNING = "= += -= *= /= %= &= |= ^= <<= >>= >>>= **= //= ||= &&= ??= := => -> ? : ..."
_REACHING = ". ?. :: &."

_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_DOUBLE, _SINGLE = r'"(?:\\(?s:.)|[^"\\\n])*+"', r"'(?:\\(?s:.)|[^'\\\n])*+'"
_LONG_DOUBLE, _LONG_SINGLE = r'"(?s:\\.|[^"\\])*+"', r"'(?s:\\.|[^'\\])*+'"
_TRIPLE_DOUBLE, _TRIPLE_SINGLE = r'"""(?s:\\.|[^\\])*?"""', r"'''(?s:\\.|[^\\])*?'''"
_RAW_TRIPLE = r'"""(?s:.*?)"""+'
_CHARACTER = r"'(?:\\.[^'\n]{0,9}|[^'\\\n])'"
_HEREDOC = r"""<<[<~-]['"]?(?P<end>[A-Za-z_]\w*)(?s:.*?)\n[ \t]*(?P=end)\b"""


def _ladder(steps: str, **words: int) -> dict[str, int]:
    """From operators in rising order of binding, with two spaces or a line between steps."""
    rungs = [rung for line in steps.splitlines() for rung in line.split("  ") if rung.strip()]
    return {
        **dict.fromkeys(_ASSIGNING.split(), ASSIGNMENT),
        **dict.fromkeys(_REACHING.split(), POSTFIX),
        **{sign: UNKNOWN + 1 + step for step, rung in enumerate(rungs) for sign in rung.split()},
        ",": COMMA,
        "**": PREFIX + 1,
        **words,
    }


_LIKE_C = "??  ||  &&  |  ^  &  == != === !==  < > <= >= instanceof {}  << >> >>>  + -  * / %"


@dataclass(frozen=True, kw_only=True, eq=False)
class Dialect:
    comment: str = _SLASHES
    string: str = f"{_TRIPLE_DOUBLE}|{_DOUBLE}|{_CHARACTER}"
    binding: Mapping[str, int] = field(default_factory=lambda: _ladder(_LIKE_C.format("")))
    keywords: frozenset[str] = frozenset(("return", "throw", "case", "else", "if", "while"))
    """The words after which a parenthesis groups, and does not call."""
    free_quotes: bool = False
    """Whether single and double quotes make the same string..."""
    expands: str = ""
    """...unless it has one of these characters, which double quotes expand."""
    optional_semicolons: bool = False
    has_patterns: bool = False  # between slashes
    joins_strings: bool = False  # that stand side by side


PLAIN = Dialect()
_TERSE = Dialect(string=f"{_RAW_TRIPLE}|{_DOUBLE}|{_CHARACTER}", optional_semicolons=True)
_C = Dialect(string=rf'R"(?P<end>\w*)\((?s:.*?)\)(?P=end)"|{PLAIN.string}', joins_strings=True)

PYTHON = Dialect(
    comment=r"#[^\n]*",
    string=rf"(?i:[rbuft]{{0,2}})(?:{_TRIPLE_DOUBLE}|{_TRIPLE_SINGLE}|{_DOUBLE}|{_SINGLE})",
    binding=_ladder(
        "or  and  not  in is < > <= >= == !=  |  ^  &  << >>  + -  * / // % @",
        **dict.fromkeys(("if", "else", "lambda", "yield", "as"), ASSIGNMENT),
        **{"for": COMMA, "await": PREFIX + 2},
    ),
    keywords=frozenset(
        ("return", "raise", "assert", "del", "elif", "while", "with", "except", "import", "from")
    ),
    free_quotes=True,
    joins_strings=True,
)
JAVASCRIPT = Dialect(
    # The text in JSX may hold an address, or a pattern such as image/*.
    comment=r"(?<!http:)(?<!https:)//[^\n]*"
    r"|(?:(?<![A-Za-z])|(?=/\*.{0,200}\*/))/\*(?s:.*?)(?:\*/|\Z)",
    string=rf"(?<!\w)(?:{_DOUBLE}|{_SINGLE})",  # in JSX, an apostrophe is text
    binding=_ladder(
        _LIKE_C.format("in as satisfies"),
        **dict.fromkeys(("await", "typeof", "keyof", "void", "delete"), PREFIX),
        **{"yield": ASSIGNMENT, "new": POSTFIX},
    ),
    keywords=PLAIN.keywords | {"async", "of", "default", "extends"},
    free_quotes=True,
    optional_semicolons=True,
    has_patterns=True,
)
RUST = Dialect(
    string=rf'b?r(?P<end>#*)"(?s:.*?)"(?P=end)|{_LONG_DOUBLE}|{_CHARACTER}',
    binding=_ladder(".. ..=  ||  &&  == != < > <= >=  |  ^  &  << >>  + -  * / %  as"),
    keywords=PLAIN.keywords | {"match", "in", "let", "for", "mut"},
)

_BY_LANGUAGE = {
    "Python": PYTHON,
    **dict.fromkeys(("JavaScript", "TypeScript", "TSX"), JAVASCRIPT),
    "Rust": RUST,
    "C": _C,
    "C++": _C,
    "C#": Dialect(string=rf'@\$?"(?:""|[^"])*+"|{_TERSE.string}'),
    "Kotlin": _TERSE,
    "Scala": _TERSE,
    "Go": replace(
        _TERSE,
        string=f"`[^`]*`|{_DOUBLE}|{_CHARACTER}",
        binding=_ladder("||  &&  == != < > <= >=  + - | ^  * / % << >> &"),
        keywords=PLAIN.keywords | {"switch", "for", "range"},
    ),
    "Groovy": replace(
        _TERSE,
        string=f"{_TRIPLE_DOUBLE}|{_TRIPLE_SINGLE}|{_DOUBLE}|{_SINGLE}",
        free_quotes=True,
        expands="$",
        has_patterns=True,
    ),
    "PHP": Dialect(
        comment=rf"{_SLASHES}|#(?!\[)[^\n]*",
        string=f"{_HEREDOC}|{_LONG_DOUBLE}|{_LONG_SINGLE}",
        binding={**PLAIN.binding, ".": PLAIN.binding["<<"], "->": POSTFIX, "new": POSTFIX},
        keywords=PLAIN.keywords | {"echo"},
        free_quotes=True,
        expands="$\\",
    ),
    "Ruby": replace(
        _TERSE,
        comment=r"#[^\n]*|(?m:^=begin\b(?s:.*?)^=end\b)",
        string=f"{_HEREDOC}|{_LONG_DOUBLE}|{_LONG_SINGLE}",
        binding=_ladder("||  &&  == != === =~  < > <= >=  | ^  &  << >>  + -  * / %"),
        keywords=PLAIN.keywords | {"unless", "until", "elsif", "when"},
        free_quotes=True,
        expands="#\\",
        has_patterns=True,
    ),
}


def dialect_of(language: str) -> Dialect:
    return _BY_LANGUAGE.get(language, PLAIN)
