"""A language's rules for finding names, which the shared extractor and linker apply."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import dirname
from typing import Literal

from engrain.code.routes import Route


class Resolver:
    """Finds modules from the project's layout. A language that imports only packages needs none."""

    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        """Takes the family's source files, and the text of its manifests by path."""

    def resolve(self, importer: str, module: str) -> str | None:
        """The module's file; its folder and a slash if it has no file; or PACKAGE and a package.

        `module` is as an import spells it; or SUBMODULE and a name that the importer does not
        define; or, under `free_names`, FREE and a name that nothing in the importer binds.
        """
        return None

    @classmethod
    def also_reads(cls, manifests: Mapping[str, str]) -> Iterable[str]:
        """The paths of files that these manifests may include, to be read as manifests too."""
        return ()

    @classmethod
    def is_understood(cls, path: str, text: str) -> bool:
        """False for a manifest that is too broken to say anything, which is then reported."""
        return True


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    syntax: str
    """Its `Syntax` class, as "module:Class" within this package. Only workers load it."""
    resolver: str = "language:Resolver"
    manifests: tuple[str, ...] = ()
    """Patterns for the names of the files that its resolver reads."""
    family: str = ""
    """Languages that import each other's files name one family. No edge leaves a family."""

    # Scopes.
    class_names: Literal["hidden", "body", "visible"] = "hidden"
    """Whether a class's members, inherited ones too, can be named without `this`: nowhere, only
    in the class's own statements, or in its methods as well."""
    declares_locals: bool = False
    """Whether a local name means its latest declaration, rather than all that is assigned to it."""
    later_bases_first: bool = False
    delegate: str = ""
    """The key of a member that is asked for whatever an object lacks, though it is no base."""

    # Modules.
    free_names: bool = False
    """Whether the resolver is asked about a name that nothing binds."""
    exports_only: bool = False
    """Whether other files see only exports. Its wildcards then re-export, and bind nothing."""
    private_prefix: str | None = None
    """A wildcard import passes over names that start so, unless the file lists its exports."""

    # Packages, which span files.
    packages: bool = False
    """Whether top-level definitions are seen throughout their package, the root by default."""
    nested_packages: bool = False
    """Whether package a.b sees the names of package a."""
    includes: bool = False
    """Whether an imported file becomes part of the importer. What the two define in a package,
    even privately, then comes before what other files do."""
    relative_packages: bool = False
    """Whether package a.b is named b within package a, and where a is imported by wildcard."""
    package_name: Callable[[str, str], str] = lambda path, declared: declared
    """A package's identity, from a file's path and the name that the file declares."""
    structural: bool = False
    """Whether a class implements every interface all of whose keys it has."""

    # The standard library's containers.
    container_members: Mapping[str, Mapping[str, Route]] = field(default_factory=dict)
    """For SEQUENCE, MAPPING and BOX: the steps from the content to what each member yields."""
    container_callbacks: Collection[str] = ()
    """The members that pass the content to the first parameter of their first argument."""

    @property
    def kin(self) -> str:
        return self.family or self.name


def yielding(steps: Route, members: str) -> dict[str, Route]:
    """Part of a table for `container_members`, from names separated by spaces."""
    return dict.fromkeys(members.split(), steps)


def upwards(folder: str) -> Iterator[str]:
    """A folder and each one above it, ending with the root."""
    while folder:
        yield folder
        folder = dirname(folder)
    yield ""
