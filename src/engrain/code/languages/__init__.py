"""The languages that are indexed, one folder each."""

from __future__ import annotations

from engrain.code.languages.language import Language
from engrain.code.languages.python import PYTHON

LANGUAGES = {language.name: language for language in (PYTHON,)}
MANIFESTS = frozenset(name for language in LANGUAGES.values() for name in language.manifests)
_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :])
