"""The languages that are indexed. Each folder here lists its own as `LANGUAGES`."""

from __future__ import annotations

import pkgutil
from importlib import import_module

from engrain.code.languages.language import Language

LANGUAGES: dict[str, Language] = {
    language.name: language
    for folder in pkgutil.iter_modules(__path__)
    if folder.ispkg
    for language in import_module(f"{__name__}.{folder.name}").LANGUAGES
}
_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}

_UNREAD = {
    "Assembly": ".asm .s",
    "Astro": ".astro",
    "Clojure": ".clj .cljc .cljs",
    "CUDA": ".cu .cuh",
    "Cython": ".pyx .pxd",
    "Dart": ".dart",
    "Elixir": ".ex .exs",
    "Elm": ".elm",
    "Erlang": ".erl .hrl",
    "F#": ".fs .fsx",
    "Fortran": ".f .f90 .f95",
    "Haskell": ".hs",
    "Julia": ".jl",
    "Jupyter": ".ipynb",
    "Lisp": ".el .lisp .scm .rkt",
    "Lua": ".lua",
    "Nim": ".nim",
    "Objective-C or MATLAB": ".m .mm",
    "OCaml": ".ml .mli",
    "Pascal": ".pas",
    "Perl": ".pl .pm",
    "PowerShell": ".ps1 .psm1",
    "Protocol Buffers": ".proto",
    "R": ".r",
    "Shell": ".sh .bash .zsh .fish .bat",
    "Solidity": ".sol",
    "SQL": ".sql",
    "Svelte": ".svelte",
    "Swift": ".swift",
    "Tcl": ".tcl",
    "Terraform": ".tf",
    "Visual Basic": ".vb",
    "Vue": ".vue",
    "Zig": ".zig",
}
_UNREAD_BY_SUFFIX = {suffix: name for name, own in _UNREAD.items() for suffix in own.split()}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :])


def unread_language_of(path: str) -> str | None:
    """The name of a file's programming language, if it is one that is not indexed."""
    return _UNREAD_BY_SUFFIX.get(path[path.rfind(".") :].lower())
