"""Scala 2 and 3."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, INVOKE, MAPPING, SEQUENCE

_KEEPING = """distinct drop dropRight dropWhile filter filterNot init iterator reverse slice sortBy
    sortWith sorted tail take takeRight takeWhile toArray toIndexedSeq toList toSeq toSet toVector
    view withFilter"""

LANGUAGES = (
    Language(
        name="Scala",
        suffixes=(".scala",),
        syntax="scala.syntax:ScalaSyntax",
        class_names="visible",
        declares_locals=True,
        later_bases_first=True,
        packages=True,
        relative_packages=True,
        container_members={
            SEQUENCE: yielding((), f"{INVOKE} dequeue head last maxBy minBy next pop top")
            | yielding((SEQUENCE,), _KEEPING)
            | yielding((BOX,), "find headOption lastOption"),
            MAPPING: yielding((), f"{INVOKE} getOrElse getOrElseUpdate")
            | yielding((BOX,), "get remove")
            | yielding((SEQUENCE,), "values valuesIterator"),
            BOX: yielding((), "get getOrElse orNull")
            | yielding((BOX,), "filter filterNot orElse toOption")
            | yielding((SEQUENCE,), "toList toSeq"),
        },
        container_callbacks={
            *("count", "dropWhile", "exists", "filter", "filterNot", "find", "flatMap", "forall"),
            *("foreach", "groupBy", "map", "maxBy", "minBy", "partition", "sortBy", "takeWhile"),
        },
    ),
)
