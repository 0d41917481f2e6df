"""Java."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

LANGUAGES = (
    Language(
        name="Java",
        suffixes=(".java",),
        syntax="java.syntax:JavaSyntax",
        class_names="visible",
        declares_locals=True,
        packages=True,
        container_members={
            SEQUENCE: yielding(
                (), "get getFirst getLast next peek poll pop take removeFirst removeLast"
            )
            | yielding(
                (SEQUENCE,), "distinct filter iterator limit skip sorted stream subList toList"
            )
            | yielding((BOX,), "findAny findFirst max min"),
            MAPPING: yielding((), "computeIfAbsent get getOrDefault put remove")
            | yielding((SEQUENCE,), "values"),
            BOX: yielding((), "get join orElse orElseGet orElseThrow") | yielding((BOX,), "filter"),
        },
        container_callbacks={
            *("allMatch", "anyMatch", "filter", "flatMap", "ifPresent", "map", "noneMatch"),
            *("peek", "removeIf", "thenAccept", "thenApply", "forEach"),
        },
    ),
)
