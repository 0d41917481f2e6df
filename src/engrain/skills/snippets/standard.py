"""The names that belong to a language, and so say nothing of what a skill is for."""

from __future__ import annotations

import builtins
import re
import sys

from engrain.code.languages import LANGUAGES
from engrain.code.languages.c.standard import FUNCTIONS, HEADER_FOLDERS, HEADERS

_JVM = """ArrayList Arrays Boolean Collections Collectors Double Exception File Files HashMap
    HashSet IllegalArgumentException IllegalStateException Integer List Long Map Math Object Objects
    Optional Path Paths RuntimeException Set Stream String StringBuilder System Thread print printf
    println"""
_C = f"{' '.join(FUNCTIONS)} std sizeof static_cast dynamic_cast make_shared make_unique move"
_GLOBALS = {
    "Python": " ".join(name for name in dir(builtins) if name[0] != "_"),
    "JavaScript": """Array BigInt Boolean Buffer Date Error Intl JSON Map Math Number Object Promise
        Reflect RegExp Set String Symbol TypeError URL URLSearchParams alert clearInterval
        clearTimeout console decodeURIComponent document encodeURIComponent fetch isNaN parseFloat
        parseInt process require setInterval setTimeout structuredClone window""",
    "Go": """append bool byte cap clear close copy delete float32 float64 int int32 int64 len make
        max min new panic print println recover rune string uint uint32 uint64""",
    "Rust": """Arc Box Default Err HashMap HashSet Mutex None Ok Option Rc Result Some String Vec
        assert assert_eq assert_ne dbg drop eprintln format matches panic print println todo
        unreachable vec write writeln""",
    "C": _C,
    "C++": _C,
    "C#": """ArgumentException Console Convert DateTime Dictionary Directory Enumerable Environment
        Exception File Guid HashSet InvalidOperationException List Math Path String StringBuilder
        Task TimeSpan nameof""",
    "Java": _JVM,
    "Groovy": _JVM,
    "Kotlin": f"""{_JVM} Pair TODO arrayOf check emptyList error lazy listOf mapOf mutableListOf
        mutableMapOf repeat require requireNotNull setOf with""",
    "Scala": f"{_JVM} Array Either Future Left Option Right Seq Some Try Vector assert require",
    "PHP": """DateTime Exception InvalidArgumentException RuntimeException array_filter array_keys
        array_map array_merge array_sum array_values compact count date define die empty explode
        file_get_contents file_put_contents implode in_array is_array is_null is_string isset
        json_decode json_encode preg_match preg_replace print_r printf round sprintf str_replace
        strlen strpos strtolower substr time trim unset var_dump""",
    "Ruby": """ArgumentError Array Dir File Float Hash Integer JSON Set StandardError String Struct
        Time attr_accessor attr_reader attr_writer extend format include lambda loop pp print
        private proc puts raise require require_relative sleep""",
}
_JVM_MODULES = "java javax groovy kotlin scala"
_MODULES = {
    "Python": " ".join(sys.stdlib_module_names),
    "JavaScript": """assert buffer child_process crypto events fs http https net os path process
        readline stream url util zlib""",
    "Go": """bufio bytes context crypto database encoding errors flag fmt io log maps math net os
        path reflect regexp runtime slices sort strconv strings sync testing time unicode""",
    "Rust": "alloc core std",
    "C++": "std",
    "C#": "System",
    **dict.fromkeys(("Java", "Groovy", "Kotlin", "Scala"), _JVM_MODULES),
}
_ANYWHERE = """add all any append apply as_str build call catch clear clone close collect concat
    contains copy count create decode delete each encode endswith entries equals error exec execute
    exists expect extend filter finally find first flush foreach format get getmessage handle has
    includes index indexof info init insert into is_empty isempty items iter join keys last len
    length list load log lower main map max min new next of open parse pop post print push put read
    reduce remove replace reverse run save select send set setdefault setup size slice sort split
    start startswith stop stream strip substring sum test then to_a to_i to_s to_string tolist
    tolowercase tostring touppercase trim unwrap update upper values warn where write"""
_COMMON = frozenset((*_ANYWHERE.split(), *dir(str), *dir(list), *dir(dict), *dir(set)))
_HOOKS = ("constructor", "initialize", "main")


def _by_language(table: dict[str, str]) -> dict[str, frozenset[str]]:
    table = table | dict.fromkeys(("TypeScript", "TSX"), table["JavaScript"])
    return {name: frozenset(table.get(name, "").split()) for name in LANGUAGES}


_GLOBALS_OF, _MODULES_OF = _by_language(_GLOBALS), _by_language(_MODULES)


def is_global(language: str, name: str) -> bool:
    """A snippet often leaves out its imports, so the standard modules count too."""
    return name in _GLOBALS_OF[language] or name in _MODULES_OF[language]


def is_module(language: str, module: str) -> bool:
    if module.startswith("<"):
        header = module.strip("<>")
        return header in HEADERS or header.startswith(HEADER_FOLDERS) or header.isidentifier()
    first = module.partition("/")[0] if language == "Go" else re.split(r"[./:]", module)[0]
    return first in _MODULES_OF[language] or module.startswith("node:")


def is_common(language: str, name: str) -> bool:
    """Whether any class or library might have a member of this name."""
    members = LANGUAGES[language].container_members.values()
    return name.lower() in _COMMON or is_hook(name) or any(name in own for own in members)


def is_hook(name: str) -> bool:
    """Whether it is the language that calls it."""
    return name in _HOOKS or name.startswith("__")
