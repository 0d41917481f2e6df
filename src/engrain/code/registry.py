"""The names that files of one family can find in each other without naming a file.

A name is a key within a space. The spaces are the packages; what has been added to the types of
one name, by extensions or by parts of an open class; and the three below.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from engrain.code.extraction import Declared
from engrain.code.languages.language import Language
from engrain.code.routes import PACKAGE

INTERFACES = "interfaces"  # each under the keys of its members, where they are met structurally
WILDCARDS = "wildcards"  # the shapes whose wildcard imports hold for other files too
PACKAGES = "packages"  # each package under its own name, with the files that declare it

BASES = "<bases>"
"""The key of an addition that brings bases."""
ANY = "<any>"
"""The key of every addition, where interfaces are met structurally."""
ADDITIONS = "+"
"""It starts the name of a space of additions, and counts as a package if there is any."""

Holder = tuple[str, str]
"""A file, and the shape in it that has the key as a member."""


def additions_to(shape: str) -> str:
    return ADDITIONS + shape.rpartition(".")[2].removeprefix("<+")


def package_of(language: Language, path: str, declared: str) -> str:
    return declared and language.package_name(path, declared)


class Registry:
    def __init__(self, language: Language, files: Iterable[tuple[str, list[Declared]]]) -> None:
        self._holders: dict[tuple[str, str], list[Holder]] = defaultdict(list)
        self._packages = {""}
        for path, declarations in files:
            for declared in declarations:
                space, holder = declared.space, (path, declared.shape)
                if space.startswith(PACKAGE):
                    package = package_of(language, path, space[1:])
                    space = PACKAGE + package
                    self._holders[PACKAGES, package].append(holder)
                    while package not in self._packages:
                        self._packages.add(package)
                        package = package.rpartition(".")[0]
                elif space.startswith(ADDITIONS):
                    self._packages.add(ADDITIONS)
                for key in declared.keys:
                    self._holders[space, key].append(holder)

    def holders(self, space: str, key: str) -> list[Holder]:
        return self._holders.get((space, key), [])

    def has_package(self, name: str) -> bool:
        return name in self._packages
