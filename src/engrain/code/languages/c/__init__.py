"""C and C++, which include each other's headers and share the linker's global names."""

from dataclasses import replace

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

_ITERATORS = "begin cbegin rbegin crbegin find lower_bound upper_bound"

_C = Language(
    name="C",
    suffixes=(".c",),
    syntax="c.syntax:CSyntax",
    resolver="c.includes:IncludeResolver",
    family="C",
    class_names="visible",
    declares_locals=True,
    packages=True,
    nested_packages=True,
    includes=True,
    relative_packages=True,
    # Smart pointers and iterators are boxes that `->` and `*` open, and a pair is a mapping.
    container_members={
        SEQUENCE: yielding((), "at back emplace_back front top") | yielding((BOX,), _ITERATORS),
        MAPPING: yielding((), "at second") | yielding((MAPPING, BOX), _ITERATORS),
        BOX: yielding((), "get load release value value_or") | yielding((BOX,), "lock"),
    },
)

LANGUAGES = (
    _C,
    replace(
        _C,
        name="C++",
        # A `.h` file may be in either language, and this grammar reads nearly all of C.
        suffixes=(
            *(".cc", ".cpp", ".cxx", ".c++"),
            *(".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp"),
        ),
        syntax="c.cpp:CppSyntax",
    ),
)
