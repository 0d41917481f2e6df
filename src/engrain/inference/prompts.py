"""What a model expects before a question and before a memory."""

from __future__ import annotations

import re
from typing import NamedTuple


class Prompts(NamedTuple):
    question: str = ""
    memory: str = ""


_SEARCH = Prompts("Represent this sentence for searching relevant passages: ")

# Families that give theirs only in prose, or are mostly served by endpoints, which give none.
_FAMILIES = {
    r"\be5-(small|base|large)\b(?!-instruct)": Prompts("query: ", "passage: "),
    r"\bnomic-embed-text\b": Prompts("search_query: ", "search_document: "),
    r"\bbge-(small|base|large)-en\b|\bmxbai-embed-large\b": _SEARCH,
    r"\bembeddinggemma\b": Prompts("task: search result | query: ", "title: none | text: "),
}


def usual_prompts(name: str) -> Prompts:
    found = (prompts for family, prompts in _FAMILIES.items() if re.search(family, name.lower()))
    return next(found, Prompts())
