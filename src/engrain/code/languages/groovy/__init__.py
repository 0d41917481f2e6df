"""Groovy, and Gradle's scripts in it."""

from engrain.code.languages.java import LANGUAGES as _JAVA
from engrain.code.languages.language import Language, yielding
from engrain.code.routes import SEQUENCE

_MEMBERS = _JAVA[0].container_members

LANGUAGES = (
    Language(
        name="Groovy",
        suffixes=(".groovy", ".gradle"),
        syntax="groovy.syntax:GroovySyntax",
        class_names="visible",
        declares_locals=True,
        packages=True,
        container_members={
            **_MEMBERS,
            SEQUENCE: {
                **_MEMBERS[SEQUENCE],
                **yielding((), "find first head last max min"),
                **yielding((SEQUENCE,), "drop each findAll grep reverse sort tail take unique"),
            },
        },
        container_callbacks={
            *_JAVA[0].container_callbacks,
            *("any", "collect", "collectEntries", "collectMany", "count", "each", "eachWithIndex"),
            *("every", "find", "findAll", "findResult", "groupBy", "sort", "sum"),
        },
    ),
)
