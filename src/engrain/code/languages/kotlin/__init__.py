"""Kotlin."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

_CALLBACKS_WORDS = """all any associate associateBy associateWith count filter filterNot find
    first firstOrNull flatMap forEach groupBy last lastOrNull let map mapNotNull maxByOrNull
    minByOrNull none onEach partition removeAll removeIf single singleOrNull sortedBy sumBy sumOf
    takeWhile"""
CALLBACKS = frozenset(_CALLBACKS_WORDS.split())
_ELEMENTS = """elementAt find first firstOrNull get getOrNull last lastOrNull maxByOrNull
    minByOrNull next peek poll pop random removeAt removeFirst removeLast single singleOrNull"""
_SELECTIONS = """asSequence distinct drop filter filterNot filterNotNull iterator onEach reversed
    sorted sortedBy subList take takeWhile toList toMutableList toSet toTypedArray"""

LANGUAGES = (
    Language(
        name="Kotlin",
        suffixes=(".kt", ".kts"),
        syntax="kotlin.syntax:KotlinSyntax",
        class_names="visible",
        declares_locals=True,
        packages=True,
        container_members={
            SEQUENCE: yielding((), _ELEMENTS) | yielding((SEQUENCE,), _SELECTIONS),
            MAPPING: yielding((), "get getOrDefault getOrElse getOrPut getValue put remove")
            | yielding((SEQUENCE,), "values"),
            BOX: yielding((), "await get getOrNull getOrThrow value"),
        },
        container_callbacks=CALLBACKS,
    ),
)
